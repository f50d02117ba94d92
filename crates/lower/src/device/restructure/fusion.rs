//! Joins neighbouring nests over the same iterations, where whatever one stores the other reaches
//! only in the same iteration.

use accc_ir::rename::rewrite_everywhere;
use accc_ir::{
    BinaryOp, Block, Expr, ExprKind, Loop, LoopTest, Origin, Stmt, StmtKind, Type, visit,
};

use super::accesses::{Accesses, is_own, is_unshared};
use super::{Piece, rebuilt};
use crate::device::Planner;
use crate::nest::Nest;
use crate::uses::{as_parallel, has_loop, size};

/// Counted in parts of expressions. A longer body would need too many registers.
const LARGEST_FUSED: usize = 1500;
/// The declarations and scalar assignments that may stand between two nests.
const MOST_BETWEEN: usize = 8;

impl Planner<'_, '_> {
    /// Adds a piece to those before it. Only the stub can test conditions.
    pub(super) fn fuse_or_push(&mut self, pieces: &mut Vec<Piece>, next: Piece, is_in_stub: bool) {
        let is_nest = |piece: &Piece| piece.rewritten.last().and_then(as_parallel).is_some();
        let between = pieces.iter().rev().take(MOST_BETWEEN).position(is_nest);
        let Some(first) = between
            .filter(|_| is_nest(&next))
            .map(|it| pieces.len() - 1 - it)
        else {
            return pieces.push(next);
        };
        pieces.push(next);
        let statements = |piece: &Piece| piece.rewritten.clone();
        let (earlier, later) = (statements(&pieces[first]), pieces[first + 1..].iter());
        let later: Block = later.flat_map(statements).collect();
        let span = later[later.len() - 1].span;
        let Some((rewritten, conditions)) = self.fuse(earlier, later, is_in_stub) else {
            return;
        };
        let mut fused = Piece {
            rewritten,
            conditions,
            ..Piece::default()
        };
        for piece in pieces.drain(first..) {
            fused.original.extend_from_slice(piece.as_written());
            fused.conditions.extend(piece.conditions);
            fused.remarks.extend(piece.remarks);
        }
        (fused.remarks).push((span, "Loop fused with the one before it".to_owned()));
        pieces.push(fused);
    }

    /// Each block ends in a nest. The other statements of the later one move above both.
    pub(super) fn fuse(
        &mut self,
        mut block: Block,
        mut between: Block,
        may_test: bool,
    ) -> Option<(Block, Vec<Expr>)> {
        let loops = [block.pop()?, between.pop()?];
        let mut nest = Nest::starting_at(self.lowerer, as_parallel(&loops[0])?, |_| true);
        let mut later = Nest::starting_at(self.lowerer, as_parallel(&loops[1])?, |_| true);
        let [one, other] = [&loops[..1], &loops[1..]].map(|it| Accesses::of(self.lowerer, it));
        let (one, other) = (one?, other?);
        let can_rise = |stmt: &Stmt| match &stmt.kind {
            StmtKind::Declare { length, .. } => length.is_none(),
            StmtKind::Assign { place, value } => {
                let effects = &self.lowerer.effects;
                let is_unseen =
                    |it| !one.uses.mentioned.contains(&it) && !self.escaped.contains(&it);
                place.as_variable().is_some_and(is_unseen)
                    && !effects.expr_reads_memory(value)
                    && !effects.expr_writes(value)
                    && value.variables().is_disjoint(&one.uses.written)
            }
            _ => false,
        };
        let meet_in_scalars = |writer: &Accesses, reader: &Accesses| {
            (writer.scalars_written()).any(|it| reader.uses.mentioned.contains(&it))
        };
        if nest.loops.len() != later.loops.len()
            || !between.iter().all(can_rise)
            || meet_in_scalars(&one, &other)
            || meet_in_scalars(&other, &one)
            || !is_worth_fusing(&nest.body, &later.body)
        {
            return None;
        }

        let mut conditions = Vec::new();
        for (kept, dropped) in nest.loops.iter().zip(&later.loops) {
            conditions.extend(self.same_iterations(kept, dropped)?);
            let index = self.lowerer.module.place(kept.index, kept.start.span);
            rewrite_everywhere(&mut later.body, &mut |expr| {
                if expr.as_variable() == Some(dropped.index) {
                    *expr = index.clone().convert(&expr.ty);
                }
            });
        }
        for body in [&mut nest.body, &mut later.body] {
            drop_index_conversions(body, &nest.loops);
        }
        let [one, other] = [&nest.body, &later.body].map(|it| Accesses::of(self.lowerer, it));
        let (one, other) = (one?, other?);
        let mut shares_element = false;
        for &array in one.elements.keys() {
            let Some(elements) = other.elements.get(&array) else {
                continue;
            };
            let element =
                (one.only_element(array)).filter(|&it| other.only_element(array) == Some(it));
            let is_private_to = |accesses: &Accesses, body: &Block| {
                !accesses.stored.contains(&array)
                    || element.is_some_and(|it| is_own(it, &nest.loops, body))
            };
            // In `b[i][j] = a[i + j]` and then `a[i + j] = 0`, all the loads must come first.
            let is_shown_by = |accesses: &Accesses, body: &Block| {
                element.is_some_and(|it| is_unshared(it, &nest.loops, body, &accesses.uses.written))
            };
            let is_stored_in_time = !other.stored.contains(&array)
                || is_shown_by(&one, &nest.body)
                || is_shown_by(&other, &later.body);
            if !is_private_to(&one, &nest.body)
                || !is_private_to(&other, &later.body)
                || !is_stored_in_time
            {
                return None;
            }
            shares_element |= elements.iter().any(|it| one.elements[&array].contains(it));
        }
        // Sizes are likely to be equal only if one array is walked by both loops.
        let can_test = may_test && shares_element && self.are_fixed(&conditions);
        if !conditions.is_empty() && !can_test {
            return None;
        }

        nest.body.append(&mut later.body);
        nest.reductions.append(&mut later.reductions);
        block.append(&mut between);
        let indices = loops
            .each_ref()
            .map(|it| as_parallel(it).map(|it| it.index));
        block.retain(|stmt| !matches!(stmt.kind, StmtKind::Declare { variable, .. } if indices.contains(&Some(variable))));
        block.extend(rebuilt(&nest));
        block.last_mut()?.span = loops[0].span;
        Some((block, conditions))
    }

    /// What must hold for two loops to have the same iterations, if that is likely. An array
    /// statement's limit is its own array's size, which only the running program can compare.
    fn same_iterations(&self, one: &Loop, other: &Loop) -> Option<Vec<Expr>> {
        let test_of = |header: &Loop| match (header.test, header.step.as_int()) {
            (LoopTest::Towards, Some(0..)) => Some(LoopTest::LessEqual),
            (LoopTest::Towards, step) => step.and(Some(LoopTest::GreaterEqual)),
            (test, _) => Some(test),
        };
        let is_alike = test_of(one).is_some_and(|it| Some(it) == test_of(other))
            && self.has_pure_limits(one)
            && self.has_pure_limits(other);
        let is_size = |limit: &Expr| {
            let origin = limit
                .as_variable()
                .map(|it| &self.lowerer.module.variables[it].origin);
            matches!(origin, Some(Origin::HostValue(_)))
        };
        let mut conditions = Vec::new();
        let limits = [&one.start, &one.bound, &one.step].into_iter();
        for (first, second) in limits.zip([&other.start, &other.bound, &other.step]) {
            let is_signed = |it: &Expr| matches!(it.ty, Type::I32 | Type::I64);
            let wide = [first, second].map(|it| it.clone().convert(&Type::I64));
            let are_comparable = is_signed(first) && is_signed(second);
            if first == second || (are_comparable && wide[0] == wide[1]) {
                continue;
            }
            let are_names = first.as_variable().and(second.as_variable()).is_some();
            if !(are_comparable && are_names && (is_size(first) || is_size(second))) {
                return None;
            }
            let [first, second] = wide;
            conditions.push(Expr::binary(BinaryOp::Equal, first, second));
        }
        is_alike.then_some(conditions)
    }

    /// Whether the stub knows them, and they stay the same throughout the region.
    pub(super) fn are_fixed(&self, conditions: &[Expr]) -> bool {
        conditions.iter().all(|condition| {
            self.is_computable(condition, &|it| {
                self.lowerer.module.variables[it].origin != Origin::Local && !self.is_on_device(it)
            })
        })
    }
}

/// Straight bodies share their loads. A body with loops gains only by taking in what starts its sum.
fn is_worth_fusing(first: &[Stmt], second: &[Stmt]) -> bool {
    let starts_sum = matches!(
        first,
        [Stmt {
            kind: StmtKind::Assign { .. },
            ..
        }]
    ) && {
        let is_sequential_loop =
            |it: &Stmt| matches!(it.kind, StmtKind::Loop(_)) && as_parallel(it).is_none();
        second.iter().any(is_sequential_loop)
    };
    size(first) + size(second) <= LARGEST_FUSED
        && !has_loop(first)
        && (!has_loop(second) || starts_sum)
}

/// Makes `a[(long)i]` and `a[i]` compare equal. The indices have the same values in either type.
fn drop_index_conversions(body: &mut [Stmt], loops: &[Loop]) {
    let is_index = |it: &Expr| {
        loops
            .iter()
            .any(|header| it.as_variable() == Some(header.index))
    };
    visit::rewrite_expressions(body, &mut |expr| {
        let ExprKind::Element { subscripts, .. } = &mut expr.kind else {
            return;
        };
        for subscript in subscripts {
            if let ExprKind::Convert(index) = &subscript.index.kind
                && subscript.index.ty == Type::I64
                && is_index(index)
            {
                subscript.index = Expr::clone(index);
            }
        }
    });
}
