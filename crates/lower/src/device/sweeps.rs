//! Runs a thread's neighbouring sweeps along its column as one loop.
//!
//! The columns of all resident threads are far larger than the cache, so a later sweep would
//! fetch from memory again whatever an earlier one had just used.

use accc_ir::rename::rewrite_everywhere;
use accc_ir::{BinaryOp, Block, Expr, Loop, LoopTest, Parallelism, Stmt, StmtKind, Type, VarId};

use super::Planner;
use super::restructure::accesses::{Accesses, array_of, subscripts_of};
use super::short::{distance, is_short, shifted_variable};
use crate::build::{around, counting, index_at, long, when, wide};
use crate::uses::{any_statement, has_loop, size};

/// Counted in parts of expressions. A longer body needs its registers, and is slow to compile twice.
const LARGEST: usize = 3000;
/// By how many iterations the sweeps' ends may differ.
const MOST_SPARE: i128 = 4;
/// So few stay in the cache.
const SHORT: i128 = 8;

struct Sweep<'b> {
    counted: &'b Loop,
    /// Of its body.
    accesses: Accesses,
}

impl Planner<'_, '_> {
    /// `None` if there are none to merge. Different arrays must share no memory.
    pub(super) fn merge_sweeps(&mut self, body: &[Stmt]) -> Option<Block> {
        Accesses::of(self.lowerer, body).filter(|_| size(body) <= LARGEST)?;
        let (mut merged, mut rest, mut has_merged) = (Block::new(), body, false);
        while let [first, ..] = rest {
            let (sweeps, risen, taken) = self.sweeps_from(rest);
            if sweeps.len() < 2 {
                merged.push(first.clone());
                rest = &rest[1..];
                continue;
            }
            merged.extend(risen);
            merged.extend(self.as_one(&sweeps));
            (rest, has_merged) = (&rest[taken..], true);
        }
        has_merged.then_some(merged)
    }

    /// The sweeps that can join the first statement, what stands between them, and how many statements that is.
    fn sweeps_from<'b>(&self, block: &'b [Stmt]) -> (Vec<Sweep<'b>>, Block, usize) {
        let (mut sweeps, mut risen, mut taken) = (Vec::new(), Block::new(), 0);
        let mut between = Block::new();
        for (position, stmt) in block.iter().enumerate() {
            if let Some(next) = self.sweep(stmt).filter(|it| may_follow(&sweeps, it)) {
                sweeps.push(next);
                risen.append(&mut between);
                taken = position + 1;
            } else if !sweeps.is_empty() && self.can_rise(stmt, &block[..position]) {
                between.push(stmt.clone());
            } else {
                break;
            }
        }
        (sweeps, risen, taken)
    }

    fn sweep<'b>(&self, stmt: &'b Stmt) -> Option<Sweep<'b>> {
        let StmtKind::Loop(counted) = &stmt.kind else {
            return None;
        };
        let is_signed = |it: &&Expr| matches!(it.ty, Type::I32 | Type::I64);
        (matches!(counted.step.as_int(), Some(1 | -1))
            && [&counted.start, &counted.bound].iter().all(is_signed)
            && self.has_pure_limits(counted)
            && !has_loop(&counted.body)
            && !is_short(counted, SHORT))
        .then_some(())?;
        let accesses = Accesses::of(self.lowerer, &counted.body)?;
        let sweep = Sweep { counted, accesses };
        (!sweep.changes_limits_of(&sweep)).then_some(sweep)
    }

    /// Above the loops that come before it. The other statements there rise too.
    fn can_rise(&self, stmt: &Stmt, before: &[Stmt]) -> bool {
        let accesses = |it| Accesses::of(self.lowerer, std::slice::from_ref(it));
        let mut loops = before
            .iter()
            .filter(|it| matches!(it.kind, StmtKind::Loop(_)));
        let own = accesses(stmt).filter(|_| !has_loop(std::slice::from_ref(stmt)));
        own.is_some_and(|own| {
            loops.all(|it| {
                accesses(it)
                    .is_some_and(|it| !self.disturbs(&own, &it) && !self.disturbs(&it, &own))
            })
        })
    }

    fn as_one(&mut self, sweeps: &[Sweep]) -> Block {
        let (module, first) = (&mut *self.lowerer.module, sweeps[0].counted);
        let (span, is_upward) = (first.start.span, first.step.as_int() == Some(1));
        let (earliest, latest, is_before, test) = match is_upward {
            true => (BinaryOp::Min, BinaryOp::Max, BinaryOp::Less, LoopTest::Less),
            false => (
                BinaryOp::Max,
                BinaryOp::Min,
                BinaryOp::Greater,
                LoopTest::Greater,
            ),
        };
        let end_of = |it: &Loop| index_at(it, &it.trip_count());
        let extreme = |op, limit: &dyn Fn(&Loop) -> Expr| {
            let limits = sweeps.iter().map(|it| limit(it.counted));
            limits.fold(limit(first), |most, it| wide(op, &most, &it))
        };
        let name = module.variables[first.index].name.clone();
        let (header, level) = counting(module, &name, &long(0, span), Parallelism::Sequential);
        let header = Loop {
            start: extreme(earliest, &|it| it.start.clone()),
            bound: extreme(latest, &end_of),
            step: first.step.clone().convert(&Type::I64),
            test,
            ..header
        };
        let (mut body, mut ends) = (Block::new(), Block::new());
        for &Sweep { counted, .. } in sweeps {
            let mut own = counted.body.clone();
            rewrite_everywhere(&mut own, &mut |expr| {
                if expr.as_variable() == Some(counted.index) {
                    *expr = level.clone().convert(&expr.ty);
                }
            });
            let has_begun = wide(is_before, &index_at(counted, &long(-1, span)), &level);
            let goes_on = wide(is_before, &level, &end_of(counted));
            body.push(when(Expr::binary(BinaryOp::And, has_begun, goes_on), own));
            ends.push(Stmt::assign(
                module.place(counted.index, span),
                end_of(counted),
            ));
        }
        [around(header, body), ends].concat()
    }
}

fn may_follow(sweeps: &[Sweep], next: &Sweep) -> bool {
    let shares = |it: &Sweep| {
        let mut arrays = next.accesses.elements.keys();
        arrays.any(|&array| it.walks(array) && next.walks(array))
    };
    sweeps.is_empty() || sweeps.iter().any(shares) && sweeps.iter().all(|it| it.may_lead(next))
}

impl Sweep<'_> {
    fn walks(&self, array: VarId) -> bool {
        let mut elements = self.accesses.elements.get(&array).into_iter().flatten();
        elements.any(|it| it.mentions(self.counted.index))
    }

    fn stores_to(&self, element: &Expr) -> bool {
        let is_stored = array_of(element).is_some_and(|it| self.accesses.stored.contains(&it));
        is_stored
            && any_statement(&self.counted.body, |stmt| match &stmt.kind {
                StmtKind::Assign { place, .. } => place.any(&|part| part == element),
                kind => matches!(kind, StmtKind::Atomic(_)),
            })
    }

    fn changes_limits_of(&self, other: &Sweep) -> bool {
        let limits = [&other.counted.start, &other.counted.bound];
        let mut read = limits.into_iter().flat_map(Expr::variables);
        read.any(|it| it == self.counted.index || self.accesses.uses.written.contains(&it))
    }

    /// Whether it uses a scalar that the other changes, but for an index that both have.
    fn sees_scalars_of(&self, other: &Sweep) -> bool {
        let index = Some(other.counted.index).filter(|&it| it != self.counted.index);
        let mut changed = other.accesses.scalars_written().chain(index);
        changed.any(|it| self.accesses.uses.mentioned.contains(&it))
            || other.changes_limits_of(self)
    }

    /// Whether each iteration of `later` may run straight after the same one of this.
    fn may_lead(&self, later: &Sweep) -> bool {
        let (ours, theirs) = (self.counted, later.counted);
        let is_near = |one, other| distance(one, other).is_some_and(|it| it.abs() <= MOST_SPARE);
        let is_in_order = |(array, elements): (&VarId, &Vec<Expr>)| {
            let mut others = later.accesses.elements.get(array).into_iter().flatten();
            others.all(|other| {
                let mut clashing = elements
                    .iter()
                    .filter(|it| self.stores_to(it) || later.stores_to(other));
                clashing.all(|it| self.reaches_first(it, later, other))
            })
        };
        ours.step.as_int() == theirs.step.as_int()
            && is_near(&ours.start, &theirs.start)
            && is_near(&ours.bound, &theirs.bound)
            && !self.sees_scalars_of(later)
            && !later.sees_scalars_of(self)
            && self.accesses.elements.iter().all(is_in_order)
    }

    /// Whether one subscript shows that `later` comes to an element no sooner than this does.
    fn reaches_first(&self, ours: &Expr, later: &Sweep, theirs: &Expr) -> bool {
        let [ours, theirs] = [ours, theirs].map(subscripts_of);
        let lead = |index: &Expr, sweep: &Sweep| {
            let (_, shift) = shifted_variable(index).filter(|it| it.0 == sweep.counted.index)?;
            Some(shift * sweep.counted.step.as_int()?)
        };
        let [one, other] = [ours, theirs].map(|all| all.iter().map(|it| &it.dimension));
        one.eq(other)
            && ours.iter().zip(theirs).any(|(ours, theirs)| {
                let leads = lead(&ours.index, self).zip(lead(&theirs.index, later));
                leads.is_some_and(|(ours, theirs)| theirs <= ours)
            })
    }
}
