//! Runs independent nests side by side where they read the same arrays over nearly the same
//! iterations, as the updates of a staggered grid's faces do.
//!
//! All but the last few iterations of each loop run the bodies with no test between them, so that
//! their loads are in flight together.

use std::collections::BTreeSet;

use accc_ir::rename::{Renaming, rewrite_everywhere};
use accc_ir::{BinaryOp, Block, Expr, Loop, LoopTest, Type, VarId};

use super::accesses::{Accesses, subscripts_of};
use super::{Piece, rebuilt};
use crate::build::{all_of, either, index_at, long, when, wide};
use crate::device::Planner;
use crate::device::short::distance;
use crate::nest::Nest;
use crate::uses::{as_parallel, has_loop, only_declares, size};

/// By how many iterations the loops of one level may differ.
const MOST_SPARE: i128 = 4;
/// Counted in parts of expressions, for all the bodies.
const LARGEST: usize = 700;
/// One array in so many must be shared for the saved traffic to show.
const ARRAYS_FOR_EACH_SHARED: usize = 4;

struct Member {
    nest: Nest,
    accesses: Accesses,
    /// The arrays that it walks through, with the levels that each subscript follows.
    walked: BTreeSet<(VarId, Vec<Vec<bool>>)>,
}

impl Planner<'_, '_> {
    pub(super) fn put_abreast(&mut self, pieces: Vec<Piece>) -> Vec<Piece> {
        let (mut done, mut rest) = (Vec::new(), std::collections::VecDeque::from(pieces));
        while !rest.is_empty() {
            let (members, conditions, taken) = self.group(rest.make_contiguous());
            match members.len() {
                ..2 => done.extend(rest.pop_front()),
                _ => done.push(self.join(members, conditions, rest.drain(..taken).collect())),
            }
        }
        done
    }

    /// The nests that go with the first piece, what must hold for that to pay, and how many pieces they take.
    fn group(&self, pieces: &[Piece]) -> (Vec<Member>, Vec<Expr>, usize) {
        let (mut members, mut conditions, mut taken) = (Vec::new(), Vec::new(), 0);
        for (position, piece) in pieces.iter().enumerate() {
            if position > 0 && piece.rewritten.iter().all(only_declares) {
                continue;
            }
            let Some(next) = self.member(piece) else {
                break;
            };
            match self.admits(&members, &next) {
                Some(more) => conditions.extend(more),
                None => break,
            }
            members.push(next);
            taken = position + 1;
        }
        (members, conditions, taken)
    }

    fn member(&self, piece: &Piece) -> Option<Member> {
        let (last, before) = piece.rewritten.split_last()?;
        let nest = Nest::starting_at(self.lowerer, as_parallel(last)?, |_| true);
        let is_plain =
            |header: &Loop| header.step.as_int() == Some(1) && self.has_pure_limits(header);
        (before.iter().all(only_declares)
            && nest.loops.iter().all(is_plain)
            && nest.reductions.is_empty()
            && !has_loop(&nest.body))
        .then_some(())?;
        let accesses = Accesses::of(self.lowerer, std::slice::from_ref(last))?;
        let elements =
            (accesses.elements.iter()).flat_map(|(array, all)| all.iter().map(|it| (*array, it)));
        let walked = elements
            .filter(|(_, it)| nest.loops.iter().all(|header| it.mentions(header.index)))
            .map(|(array, element)| (array, levels_of(element, &nest.loops)))
            .collect();
        Some(Member {
            nest,
            accesses,
            walked,
        })
    }

    fn admits(&self, members: &[Member], next: &Member) -> Option<Vec<Expr>> {
        let Some(first) = members.first() else {
            return Some(Vec::new());
        };
        let all = || members.iter().chain([next]);
        let arrays = BTreeSet::from_iter(all().flat_map(|it| it.accesses.elements.keys()));
        let is_shared = |it: &&_| members.iter().any(|member| member.walked.contains(it));
        let shared = BTreeSet::from_iter(next.walked.iter().filter(is_shared).map(|it| it.0));
        let meets = |it: &Member| {
            self.disturbs(&it.accesses, &next.accesses)
                || self.disturbs(&next.accesses, &it.accesses)
        };
        (first.nest.loops.len() == next.nest.loops.len()
            && shared.len() * ARRAYS_FOR_EACH_SHARED >= arrays.len().max(1)
            && all().map(|it| size(&it.nest.body)).sum::<usize>() <= LARGEST
            && !members.iter().any(meets))
        .then_some(())?;
        let levels = first.nest.loops.iter().zip(&next.nest.loops);
        let tests = levels.map(|(one, other)| nearly_as_long(one, other));
        let conditions = tests.collect::<Option<Vec<_>>>()?.concat();
        self.are_fixed(&conditions).then_some(conditions)
    }

    fn join(&mut self, members: Vec<Member>, conditions: Vec<Expr>, pieces: Vec<Piece>) -> Piece {
        let mut joined = Piece {
            conditions,
            ..Piece::default()
        };
        let mut spans = Vec::new();
        for mut piece in pieces {
            joined.original.extend_from_slice(piece.as_written());
            spans.extend(
                piece
                    .rewritten
                    .pop_if(|it| !only_declares(it))
                    .map(|it| it.span),
            );
            joined.rewritten.append(&mut piece.rewritten);
            joined.conditions.append(&mut piece.conditions);
            joined.remarks.append(&mut piece.remarks);
        }
        let text = "Loop runs beside the one before it, which reads the same arrays";
        (joined.remarks).extend(spans[1..].iter().map(|&span| (span, text.to_owned())));
        joined.rewritten.extend(rebuilt(&self.common_nest(members)));
        (joined.rewritten.last_mut().into_iter()).for_each(|it| it.span = spans[0]);
        joined
    }

    fn common_nest(&mut self, members: Vec<Member>) -> Nest {
        let module = &mut *self.lowerer.module;
        let (mut loops, mut counters) = (members[0].nest.loops.clone(), Vec::new());
        for (level, header) in loops.iter_mut().enumerate() {
            let (span, name) = (
                header.start.span,
                module.variables[header.index].name.clone(),
            );
            let counts = members.iter().map(|it| it.nest.loops[level].trip_count());
            header.bound = counts.fold(long(0, span), |most, it| wide(BinaryOp::Max, &most, &it));
            header.index = module.new_local(&name, Type::I64, span);
            (header.start, header.step, header.test) =
                (long(0, span), long(1, span), LoopTest::Less);
            counters.push(module.place(header.index, span));
        }
        let (mut tests, mut inside, mut edge) = (Vec::new(), Block::new(), Block::new());
        for Member { mut nest, .. } in members {
            let levels = || nest.loops.iter().zip(&counters);
            rewrite_everywhere(&mut nest.body, &mut |expr| {
                if let Some((header, counter)) =
                    levels().find(|it| expr.as_variable() == Some(it.0.index))
                {
                    *expr = index_at(header, counter).convert(&expr.ty);
                }
            });
            let own = levels().map(|(header, it)| wide(BinaryOp::Less, it, &header.trip_count()));
            tests.push(all_of(own).expect("a nest has loops"));
            let mut copy = nest.body.clone();
            Renaming::for_copy(module, &copy).apply(&mut copy);
            edge.push(when(tests[tests.len() - 1].clone(), copy));
            inside.append(&mut nest.body);
        }
        Nest {
            loops,
            body: vec![either(
                all_of(tests).expect("a group has nests"),
                inside,
                edge,
            )],
            reductions: Vec::new(),
        }
    }
}

fn levels_of(element: &Expr, loops: &[Loop]) -> Vec<Vec<bool>> {
    let follows = |index: &Expr| loops.iter().map(|it| index.mentions(it.index)).collect();
    subscripts_of(element)
        .iter()
        .map(|it| follows(&it.index))
        .collect()
}

/// What the stub must test to know that, if it is likely at all.
fn nearly_as_long(one: &Loop, other: &Loop) -> Option<Vec<Expr>> {
    let starts = distance(&one.start, &other.start)?;
    if let Some(ends) = distance(&one.bound, &other.bound) {
        return ((ends - starts).abs() <= MOST_SPARE).then(Vec::new);
    }
    let counts = [one, other].map(Loop::trip_count);
    let is_within = |[first, second]: [&Expr; 2]| {
        let spare = wide(BinaryOp::Subtract, first, second);
        wide(BinaryOp::LessEqual, &spare, &long(MOST_SPARE, spare.span))
    };
    let [first, second] = &counts;
    (counts.iter().all(|it| it.as_int().is_none()))
        .then(|| vec![is_within([first, second]), is_within([second, first])])
}
