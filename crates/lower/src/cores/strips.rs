//! Vectorises a parallel loop that has loops inside it, by taking a strip of its iterations through
//! them together. Each iteration still does its own steps in their order.
//!
//! `for (i…) { s = 0; for (k…) s += a[k][i]; b[i] = s; }` becomes, for each strip,
//! `for (lane…) s[lane] = 0; for (k…) for (lane…) s[lane] += a[k][i]; for (lane…) b[i] = s[lane];`.

use std::collections::{BTreeMap, BTreeSet};

use accc_ir::BinaryOp::{Add, Divide, Max, Min, Multiply, Subtract};
use accc_ir::rename::Renaming;
use accc_ir::{
    Block, Expr, ExprKind, Loop, LoopMode, Parallelism, Stmt, StmtKind, Subscript, Type, VarId,
    visit,
};

use super::Planner;
use super::shares::is_short;
use super::vectors::{calls_routine, has_plain_steps, statement};
use crate::build::{around, array, counting, index_at, long, set, wide};
use crate::device::restructure::accesses::array_of;
use crate::privatise::bytes_of_elements;
use crate::uses::{any_statement, has_loop, size};

/// Long runs of memory suit the prefetcher. A strip with several private variables is that many
/// times narrower, so that they fit the nearest cache.
const WIDEST: i32 = 2048;
/// Lanes that each read a row of their own should be few, or the rows evict each other.
const WIDEST_SCATTERED: i32 = 8;
/// What a strip's private variables may take, so that they stay in the cache.
const PRIVATE_BYTES: i32 = 128 << 10;

/// The iterations of an inner loop that a lane takes at once, if its body has no more parts than this.
const GROUP: i32 = 4;
const LARGEST_GROUPED: usize = 80;

enum Step {
    /// Statements that each lane runs by itself.
    Run(Block),
    /// A loop or `if` that goes the same way in all lanes, and the steps of its blocks.
    Joint(Stmt, Vec<Vec<Step>>),
}

/// What all the loops over a strip's lanes share.
struct Lanes {
    header: Loop,
    /// Sets the index of the loop as it was written, and declares those that several runs use.
    start: Block,
    lane: Expr,
    width: Expr,
    /// The arrays that hold, for each lane, what lives from one run to another.
    widened: BTreeMap<VarId, Expr>,
}

impl Planner<'_, '_> {
    pub(super) fn strips(&mut self, counted: &Loop, is_scattered: bool) -> Option<Block> {
        let (span, mut body) = (counted.start.span, counted.body.clone());
        let jumps = |it: &Stmt| matches!(it.kind, StmtKind::Label(_) | StmtKind::Return(_));
        if !has_plain_steps(counted) || any_statement(&body, jumps) {
            return None;
        }
        self.repeat_offsets(&mut body);
        let (uses, variables) = (self.uses(&body), &self.lowerer.module.variables);
        let is_shared_safely = |it: VarId| {
            variables[it].ty.is_aggregate()
                || (counted
                    .facts
                    .reductions
                    .iter()
                    .any(|own| own.variable == it)
                    && is_only_updated(it, &counted.body))
        };
        // A lane that waits for a lock would wait for ever if another took it in an earlier run.
        let first_effect =
            (body.iter()).position(|it| self.uses(std::slice::from_ref(it)).has_other_effects);
        let last = body.split_off(first_effect.unwrap_or(body.len()));
        let mut varying = &uses.written | &uses.declared;
        varying.insert(counted.index);
        let mut indices = BTreeSet::new();
        let mut steps = self.steps(body, &varying, &mut indices);
        last.iter()
            .cloned()
            .for_each(|stmt| add_to_run(&mut steps, stmt));

        let (mut mentions, mut is_sound) = (BTreeMap::<VarId, usize>::new(), true);
        for run in runs(&steps) {
            let own = self.uses(run);
            // A parallel loop that the lanes cannot share is likely to be the better one to vectorise.
            let is_rival = |it: &Stmt| {
                matches!(&it.kind, StmtKind::Loop(inner) if !is_short(inner) && could_be_parallel(inner))
                    && !self.uses(std::slice::from_ref(it)).has_other_effects
            };
            is_sound &= own.written.is_disjoint(&indices) && !any_statement(run, is_rival);
            for variable in &(&own.mentioned | &own.declared) & &uses.declared {
                *mentions.entry(variable).or_default() += 1;
            }
        }
        let has_escaped = |it: &VarId| self.escaped.contains(it);
        if indices.is_empty()
            || !is_sound
            || !indices.is_subset(&uses.declared)
            || uses.declared.iter().any(has_escaped)
            || !uses.written_outside().all(is_shared_safely)
        {
            return None;
        }
        mentions.retain(|variable, runs| *runs > 1 && !indices.contains(variable));
        // A loop's index cannot become an array, and need not if only its own loops use it.
        let mut inner_indices = BTreeSet::new();
        visit::statements(&counted.body, &mut |stmt| {
            if let StmtKind::Loop(inner) = &stmt.kind
                && mentions.remove(&inner.index).is_some()
            {
                inner_indices.insert(inner.index);
            }
        });
        if (inner_indices.iter()).any(|&index| is_used_outside_its_loops(index, &counted.body)) {
            return None;
        }
        let lengths: BTreeMap<VarId, Expr> = (mentions.keys())
            .map(|&it| Some((it, self.length_of(it, &counted.body, &varying)?)))
            .collect::<Option<_>>()?;

        let mut block = Vec::new();
        let vectors = (WIDEST / WIDEST_SCATTERED) as usize / lengths.len().max(1);
        let widest = if is_scattered {
            WIDEST_SCATTERED
        } else {
            WIDEST
        };
        let widest = long((vectors.max(1) as i32 * WIDEST_SCATTERED).min(widest), span);
        let (width, widened) = self.widen(&mut block, &lengths, widest);
        let module = &mut *self.lowerer.module;
        block.extend(indices.iter().map(|&index| Stmt::declare(index, span)));
        let count = module.define(&mut block, "count", counted.trip_count());
        let (mut strips, strip) = counting(module, "strip", &count, Parallelism::Sequential);
        strips.step = width.clone();

        let (mut each, ty) = (Vec::new(), &counted.start.ty);
        let lanes = wide(Min, &width, &wide(Subtract, &count, &strip)).convert(ty);
        let first = module.define(&mut each, "first", index_at(counted, &strip));
        let bound = module.define(&mut each, "lanes", lanes);
        let (mut header, _) = counting(module, "lane", &bound, Parallelism::Parallel);
        module.variables[header.index].ty = ty.clone();
        (header.start, header.bound) = (header.start.convert(ty), bound);
        header.facts.reductions = counted.facts.reductions.clone();
        let lane = module.place(header.index, span);
        let distance = Expr::binary(Multiply, lane.clone(), counted.step.clone().convert(ty));
        let mut start: Block =
            set(counted.index, module, Expr::binary(Add, first, distance)).into();
        start.extend(
            inner_indices
                .iter()
                .map(|&index| Stmt::declare(index, span)),
        );
        indices.extend(inner_indices);
        let lanes = Lanes {
            header,
            start,
            lane,
            width,
            widened,
        };
        each.extend(self.on_strip(steps, &lanes, &indices));
        block.extend(around(strips, each));
        Some(block)
    }

    /// Cuts the block at each statement that all lanes can go through together.
    fn steps(
        &self,
        block: Block,
        varying: &BTreeSet<VarId>,
        indices: &mut BTreeSet<VarId>,
    ) -> Vec<Step> {
        let mut steps = Vec::new();
        for mut stmt in block {
            let alone = std::slice::from_ref(&stmt);
            let is_long = |it: &Stmt| matches!(&it.kind, StmtKind::Loop(inner) if !is_short(inner));
            let is_uniform = |it: &Expr| it.variables().is_disjoint(varying);
            if !matches!(stmt.kind, StmtKind::Loop(_) | StmtKind::If { .. })
                || !any_statement(alone, is_long)
                || !stmt.expressions().into_iter().all(is_uniform)
                || calls_routine(alone)
            {
                add_to_run(&mut steps, stmt);
                continue;
            }
            let mut varying = varying.clone();
            if let StmtKind::Loop(inner) = &stmt.kind {
                varying.remove(&inner.index);
                indices.insert(inner.index);
            }
            let blocks = (stmt.blocks_mut().into_iter())
                .map(|inner| self.steps(std::mem::take(inner), &varying, indices))
                .collect();
            steps.push(Step::Joint(stmt, blocks));
        }
        steps
    }

    /// How many numbers a private variable has, if that is the same for all lanes.
    fn length_of(&self, variable: VarId, body: &[Stmt], varying: &BTreeSet<VarId>) -> Option<Expr> {
        let declared = &self.lowerer.module.variables[variable];
        match &declared.ty {
            Type::Array { element, .. } if element.is_aggregate() => None,
            Type::Array {
                length: Some(length),
                ..
            } => Some(long(*length, declared.span)),
            Type::Array { .. } => body.iter().find_map(|stmt| match &stmt.kind {
                StmtKind::Declare {
                    variable: it,
                    length: Some(length),
                } if *it == variable && length.variables().is_disjoint(varying) => {
                    Some(wide(Max, length, &long(0, length.span)))
                }
                _ => None,
            }),
            Type::Record(_) => None,
            _ => Some(long(1, declared.span)),
        }
    }

    /// Declares an array for each variable, and gives the width of a strip with the arrays' addresses.
    fn widen(
        &mut self,
        block: &mut Block,
        lengths: &BTreeMap<VarId, Expr>,
        widest: Expr,
    ) -> (Expr, BTreeMap<VarId, Expr>) {
        let (module, span) = (&mut *self.lowerer.module, widest.span);
        let is_array = |it: &&VarId| module.variables[**it].ty.is_aggregate();
        let bytes = (lengths.keys().filter(is_array))
            .map(|it| bytes_of_elements(module, &module.variables[*it].ty, lengths[it].clone()))
            .reduce(|all, next| wide(Add, &all, &next));
        let mut width = widest.clone();
        if let Some(bytes) = bytes {
            // Whole vectors, if there is room for one.
            let (one, vector) = (long(1, span), long(WIDEST_SCATTERED, span));
            let fitting = wide(Divide, &long(PRIVATE_BYTES, span), &wide(Max, &bytes, &one));
            let vectors = wide(Multiply, &wide(Divide, &fitting, &vector), &vector);
            width = module.define(
                block,
                "width",
                wide(Min, &wide(Max, &vectors, &one), &widest),
            );
        }
        let mut widened = BTreeMap::new();
        for (&variable, length) in lengths {
            let declared = module.variables[variable].clone();
            let (ty, count) = match &declared.ty {
                Type::Array { element, .. } => (&**element, wide(Multiply, length, &width)),
                scalar => (scalar, widest.clone()),
            };
            let name = format!("{}_lanes", declared.name);
            widened.insert(variable, array(module, block, &name, ty, &count));
        }
        (width, widened)
    }

    fn on_strip(&mut self, steps: Vec<Step>, lanes: &Lanes, indices: &BTreeSet<VarId>) -> Block {
        let mut block = Vec::new();
        for step in steps {
            match step {
                Step::Joint(mut stmt, blocks) => {
                    if let (StmtKind::Loop(inner), [Step::Run(run)]) =
                        (&mut stmt.kind, &blocks[0][..])
                    {
                        block.extend(self.in_groups(inner, run, lanes));
                    }
                    for (inner, steps) in stmt.blocks_mut().into_iter().zip(blocks) {
                        *inner = self.on_strip(steps, lanes, indices);
                    }
                    forget_reductions(&mut stmt);
                    block.push(stmt);
                }
                Step::Run(mut run) => {
                    run.retain(|stmt| {
                        !matches!(stmt.kind, StmtKind::Declare { variable, .. }
                        if lanes.widened.contains_key(&variable) || indices.contains(&variable))
                    });
                    if !run.is_empty() {
                        block.extend(self.for_each_lane(run, lanes));
                    }
                }
            }
        }
        block
    }

    /// Takes several iterations of a short inner loop in each pass over the lanes, which then load
    /// and store what they carry less often. The loop keeps the iterations that are left over.
    fn in_groups(&mut self, inner: &mut Loop, run: &Block, lanes: &Lanes) -> Block {
        let span = inner.start.span;
        if size(run) > LARGEST_GROUPED || has_loop(run) || !has_plain_steps(inner) {
            return Vec::new();
        }
        let (module, mut block) = (&mut *self.lowerer.module, Vec::new());
        let count = wide(Divide, &inner.trip_count(), &long(GROUP, span));
        let count = module.define(&mut block, "groups", count);
        let (groups, group) = counting(module, "group", &count, Parallelism::Sequential);
        let mut copies = Vec::new();
        for place in 0..GROUP {
            let mut copy = run.clone();
            let mut renaming = Renaming::for_copy(module, &copy);
            renaming
                .variables
                .retain(|it, _| !lanes.widened.contains_key(it));
            let index = module.local_like(inner.index);
            renaming.variables.insert(inner.index, index);
            renaming.apply(&mut copy);
            let number = wide(
                Add,
                &wide(Multiply, &group, &long(GROUP, span)),
                &long(place, span),
            );
            copies.extend(set(index, module, index_at(inner, &number)));
            copies.extend(copy);
        }
        inner.start = index_at(inner, &wide(Multiply, &count, &long(GROUP, span)));
        let body = self.on_strip(vec![Step::Run(copies)], lanes, &BTreeSet::new());
        block.extend(around(groups, body));
        block
    }

    fn for_each_lane(&mut self, mut run: Block, lanes: &Lanes) -> Block {
        visit::statements_mut(&mut run, &mut forget_reductions);
        visit::rewrite_expressions(&mut run, &mut |expr| {
            let array =
                array_of(expr).filter(|it| self.lowerer.module.variables[*it].ty.is_aggregate());
            let scalar = expr.as_variable().filter(|_| !expr.ty.is_aggregate());
            let Some(storage) = array.or(scalar).and_then(|it| lanes.widened.get(&it)) else {
                return;
            };
            let mut subscripts = match &mut expr.kind {
                ExprKind::Element { subscripts, .. } => std::mem::take(subscripts),
                _ => Vec::new(),
            };
            for Subscript { dimension, .. } in &mut subscripts {
                dimension.stride = wide(Multiply, &dimension.stride, &lanes.width);
            }
            subscripts.push(Subscript::flat(lanes.lane.clone()));
            *expr = storage.clone().element(subscripts);
        });
        let each = statement(Loop {
            body: [lanes.start.clone(), run].concat(),
            ..lanes.header.clone()
        });
        let declaration = Stmt::declare(lanes.header.index, each.span);
        let loops = (self.vector_loop(each.clone())).unwrap_or_else(|| vec![each]);
        [declaration].into_iter().chain(loops).collect()
    }
}

/// An inner loop runs in order, and what it reduces may have become an array.
fn forget_reductions(stmt: &mut Stmt) {
    if let StmtKind::Loop(counted) = &mut stmt.kind {
        counted.facts.reductions.clear();
    }
}

fn is_used_outside_its_loops(index: VarId, block: &[Stmt]) -> bool {
    block.iter().any(|stmt| {
        let is_own_loop = matches!(&stmt.kind, StmtKind::Loop(inner) if inner.index == index);
        stmt.expressions()
            .into_iter()
            .any(|it| it.variables().contains(&index))
            || !is_own_loop
                && stmt
                    .blocks()
                    .into_iter()
                    .any(|inner| is_used_outside_its_loops(index, inner))
    })
}

fn could_be_parallel(counted: &Loop) -> bool {
    counted.facts.parallelism != Parallelism::Sequential
        || (counted.directive.as_ref()).is_some_and(|it| it.mode != Some(LoopMode::Seq))
}

fn add_to_run(steps: &mut Vec<Step>, stmt: Stmt) {
    match steps.last_mut() {
        Some(Step::Run(run)) => run.push(stmt),
        _ => steps.push(Step::Run(vec![stmt])),
    }
}

fn runs(steps: &[Step]) -> Vec<&Block> {
    let mut all = Vec::new();
    for step in steps {
        match step {
            Step::Run(run) => all.push(run),
            Step::Joint(_, blocks) => all.extend(blocks.iter().flat_map(|it| runs(it))),
        }
    }
    all
}

/// A reduction's variable may also be set and read like a private one, which lanes cannot share.
fn is_only_updated(variable: VarId, block: &[Stmt]) -> bool {
    let sets = |stmt: &Stmt| matches!(&stmt.kind, StmtKind::Assign { place, .. } if place.as_variable() == Some(variable));
    block.iter().all(|stmt| match &stmt.kind {
        StmtKind::Assign { value, .. } if sets(stmt) => value.mentions(variable),
        StmtKind::If {
            condition,
            then,
            otherwise,
        } if condition.mentions(variable) => otherwise.is_empty() && then.iter().all(sets),
        _ => {
            !stmt.expressions().iter().any(|it| it.mentions(variable))
                && stmt.blocks().iter().all(|it| is_only_updated(variable, it))
        }
    })
}
