//! Gives each thread several iterations whose inner loops it runs as one, where those loops load
//! something that all the iterations share, as a filter's weights are.

use std::collections::BTreeSet;

use accc_ir::BinaryOp::{Add, Divide, GreaterEqual, Less, Min, Multiply, Subtract};
use accc_ir::rename::Renaming;
use accc_ir::{Block, Expr, ExprKind, Loop, Parallelism, Stmt, StmtKind, VarId};

use super::Planner;
use super::restructure::accesses::Accesses;
use crate::build::{counting, index_at, long, set, when, wide};
use crate::nest::Nest;
use crate::uses::{has_loop, size};

const COPIES: i32 = 4;
/// With fewer iterations, the threads that are left would not fill the card.
const FEWEST_ITERATIONS: i32 = 1 << 19;
/// Counted in parts of expressions. Copies of a longer body would need too many registers.
const LARGEST: usize = 200;

impl Planner<'_, '_> {
    /// The nest's new loops and body, and the conditions under which they pay.
    pub(super) fn jam(&mut self, nest: &Nest) -> Option<(Vec<Loop>, Block, Vec<Expr>)> {
        let whole = Accesses::of(self.lowerer, &nest.body)?;
        let end = 1 + nest
            .body
            .iter()
            .rposition(|it| has_loop(std::slice::from_ref(it)))?;
        let ahead = Accesses::of(self.lowerer, &nest.body[..end])?;
        let mut varying: BTreeSet<VarId> = &whole.uses.declared | &whole.uses.written;
        varying.extend(
            whole
                .stored
                .iter()
                .chain(nest.loops.iter().map(|it| &it.index)),
        );
        let is_array = |&it: &VarId| self.lowerer.module.variables[it].ty.is_aggregate();
        if size(&nest.body) > LARGEST
            || !ahead.stored.is_empty()
            || ahead.scalars_written().next().is_some()
            || whole.uses.declared.iter().any(is_array)
        {
            return None;
        }
        let mut shared = BTreeSet::new();
        self.find_uniform_loops(&nest.body[..end], &varying, &mut shared)?;
        let slowest = &nest.loops[0];
        let is_shared_load = |element: &Expr| {
            let variables = element.variables();
            !variables.is_disjoint(&shared)
                && variables
                    .intersection(&varying)
                    .all(|it| shared.contains(it))
        };
        if !ahead.elements.values().flatten().any(is_shared_load) {
            return None;
        }
        let (span, count) = (slowest.start.span, self.hint(slowest.trip_count())?);
        let conditions = vec![
            wide(
                GreaterEqual,
                &self.hint(nest.iterations())?,
                &long(FEWEST_ITERATIONS, span),
            ),
            wide(GreaterEqual, &count, &long(8 * COPIES, span)),
        ];

        let module = &mut *self.lowerer.module;
        let groups = wide(
            Divide,
            &wide(Add, &count, &long(COPIES - 1, span)),
            &long(COPIES, span),
        );
        let (header, group) = counting(module, "group", &groups, Parallelism::Parallel);
        let (mut body, mut copies, mut ends) = (Vec::new(), Vec::new(), Vec::new());
        for copy in 0..COPIES {
            // Neighbouring threads keep neighbouring iterations of the fastest loop.
            let number = match nest.loops.len() {
                1 => wide(Add, &group, &wide(Multiply, &groups, &long(copy, span))),
                _ => wide(
                    Add,
                    &wide(Multiply, &group, &long(COPIES, span)),
                    &long(copy, span),
                ),
            };
            let mut own = nest.body.clone();
            let mut renaming = Renaming::for_copy(module, &own);
            renaming.variables.retain(|it, _| !shared.contains(it));
            let index = module.local_like(slowest.index);
            renaming.variables.insert(slowest.index, index);
            renaming.apply(&mut own);
            // A copy past the end repeats one of the thread's own iterations, as far as its first
            // store. Another thread's may have run, and changed what it reads.
            let is_inside = wide(Less, &number, &count);
            let taken = match nest.loops.len() {
                1 if copy > 0 => Expr::select(is_inside.clone(), number, group.clone()),
                _ => wide(Min, &number, &wide(Subtract, &count, &long(1, span))),
            };
            body.extend(set(index, module, index_at(slowest, &taken)));
            ends.push(when(is_inside, own.split_off(end)));
            copies.push(own);
        }
        body.extend(side_by_side(copies, &shared));
        body.extend(ends);
        let loops = [header].into_iter().chain(nest.loops[1..].iter().cloned());
        Some((loops.collect(), body, conditions))
    }

    /// Collects the loops' indices, if every loop is the same in all iterations and under no condition.
    fn find_uniform_loops(
        &self,
        block: &[Stmt],
        varying: &BTreeSet<VarId>,
        indices: &mut BTreeSet<VarId>,
    ) -> Option<()> {
        for stmt in block.iter().filter(|it| has_loop(std::slice::from_ref(it))) {
            let StmtKind::Loop(inner) = &stmt.kind else {
                return None;
            };
            let is_uniform = |limit: &Expr| {
                limit.variables().is_disjoint(varying)
                    && !limit.any(&|it| matches!(it.kind, ExprKind::Call { .. }))
            };
            let is_uniform = stmt.expressions().into_iter().all(is_uniform);
            (is_uniform && self.reads.is_only_an_index(inner.index)).then_some(())?;
            indices.insert(inner.index);
            self.find_uniform_loops(&inner.body, varying, indices)?;
        }
        Some(())
    }
}

/// Each statement of the first copy, then of the others; but one loop for them all.
fn side_by_side(copies: Vec<Block>, indices: &BTreeSet<VarId>) -> Block {
    let mut copies: Vec<_> = copies.into_iter().map(Vec::into_iter).collect();
    let mut block = Vec::new();
    while let Some(mut alike) = copies
        .iter_mut()
        .map(Iterator::next)
        .collect::<Option<Block>>()
    {
        let bodies: Vec<Block> = (alike.iter_mut())
            .filter_map(|stmt| match &mut stmt.kind {
                StmtKind::Loop(inner) => Some(std::mem::take(&mut inner.body)),
                _ => None,
            })
            .collect();
        match &mut alike[0].kind {
            StmtKind::Loop(inner) => {
                inner.body = side_by_side(bodies, indices);
                alike.truncate(1);
            }
            StmtKind::Declare { variable, .. } if indices.contains(variable) => alike.truncate(1),
            _ => {}
        }
        block.extend(alike);
    }
    block
}
