//! Starts a thread's late loads early. The CUDA compiler moves no load above a branch, and each
//! division or root of doubles holds one, so a body with those waits for memory several times over.
//!
//! A prefetch changes no value and cannot fault, so its address need only be likely.

use std::collections::{BTreeMap, BTreeSet};

use accc_analysis::stride::{Stride, element_stride};
use accc_ir::{BinaryOp, Callee, Expr, ExprKind, Loop, Stmt, StmtKind, Type, VarId, visit};

use super::Planner;
use super::restructure::accesses::array_of;
use crate::build::{long, wide};
use crate::program::{Launch, Node, Shape, Walk, Workers};
use crate::uses::{any_statement, as_parallel, has_loop};

/// More would crowd out the loads themselves.
const MOST_ARRAYS: usize = 16;
const MOST_IN_LOOP: usize = 4;
/// Fewer leave a card waiting for memory.
const FEW_THREADS: i128 = 16384;
/// Counted in parts of expressions.
const LONGEST_ADDRESS: usize = 200;

impl Planner<'_, '_> {
    pub(super) fn prefetch_late_loads(&mut self, source: &[Stmt], launch: &mut Launch) {
        let Some(Node::Spread {
            over: Workers::Threads,
            walk: Walk::Single | Walk::Once,
            loops,
            body,
        }) = launch.body.last_mut()
        else {
            return;
        };
        let statements = crate::program::statements_of(body);
        let Some(statements) = statements.filter(|it| self.lowerer.restructures && !has_loop(it))
        else {
            return;
        };
        let late = self.late_elements(&statements, loops);
        let variables = &self.lowerer.module.variables;
        let names: Vec<&str> = late.keys().map(|it| variables[*it].name.as_str()).collect();
        if let Some(outer) = source
            .iter()
            .find_map(as_parallel)
            .filter(|_| !late.is_empty())
        {
            let text = format!(
                "Prefetched, since a branch comes before their loads: {}",
                names.join(",")
            );
            self.lowerer.schedule.note(outer, text);
        }
        body.splice(0..0, late.into_values().map(|it| Node::Plain(prefetch(it))));
    }

    /// With few threads, nothing else hides the wait for each turn's loads in a loop that branches.
    pub(super) fn prefetch_in_loops(&mut self, launch: &mut Launch) {
        let (
            Shape::Threads {
                iterations: Some(threads),
                ..
            },
            Some(Node::Spread { body, .. }),
        ) = (&launch.shape, launch.body.last_mut())
        else {
            return;
        };
        if !self.lowerer.restructures || launch.wants_warps || threads.as_int() >= Some(FEW_THREADS)
        {
            return;
        }
        let are_few = wide(BinaryOp::Less, threads, &long(FEW_THREADS, threads.span));
        let is_parameter = |it: VarId| launch.parameters.iter().any(|(own, _)| *own == it);
        for node in body {
            let Node::Plain(stmt) = node else {
                continue;
            };
            let mut starved = stmt.clone();
            let StmtKind::Loop(counted) = &mut starved.kind else {
                continue;
            };
            let mut ahead = self.elements_ahead(counted);
            ahead.retain(|it| array_of(it).is_some_and(is_parameter));
            if (1..=MOST_IN_LOOP).contains(&ahead.len())
                && threads.variables().into_iter().all(is_parameter)
                && !any_statement(&counted.body, |it| matches!(it.kind, StmtKind::Label(_)))
            {
                let text = format!(
                    "With fewer than {FEW_THREADS} threads, each turn prefetches for a later one"
                );
                self.lowerer.schedule.note(counted, text);
                counted.body.splice(0..0, ahead.into_iter().map(prefetch));
                // A test inside the loop would keep the compiler from overlapping its turns.
                stmt.kind = StmtKind::If {
                    condition: are_few.clone(),
                    then: vec![starved],
                    otherwise: vec![stmt.clone()],
                };
            }
        }
    }

    /// What the loop is sure to load two turns on, from other lines of the cache.
    fn elements_ahead(&self, counted: &Loop) -> Vec<Expr> {
        let (uses, mut branches) = (self.uses(&counted.body), false);
        visit::expressions(&counted.body, &mut |it| branches |= holds_branch(it));
        let step = counted
            .step
            .as_int()
            .filter(|_| branches && !has_loop(&counted.body));
        let index = self.lowerer.module.place(counted.index, counted.start.span);
        let Some(step) = step.filter(|_| matches!(index.ty, Type::I32 | Type::I64)) else {
            return Vec::new();
        };
        let distance = Expr::int(2 * step, index.ty.clone(), index.span);
        let later = [(counted.index, Expr::binary(BinaryOp::Add, index, distance))].into();
        let is_fixed = |it: &VarId| !uses.declared.contains(it) && !uses.written.contains(it);
        let mut ahead = Vec::new();
        for element in counted.body.iter().flat_map(sure_loads) {
            let strides = matches!(
                element_stride(element, counted.index, &[]),
                Stride::Symbolic { .. } | Stride::Constant(..=-16 | 16..)
            );
            let element = substituted(element, &later);
            if strides && has_address_from(&element, is_fixed) && !ahead.contains(&element) {
                ahead.push(element);
            }
        }
        ahead
    }

    /// An element of each array that every iteration streams through, but only after a branch.
    fn late_elements(&self, body: &[Stmt], loops: &[Loop]) -> BTreeMap<VarId, Expr> {
        let uses = self.uses(body);
        let (mut late, mut seen) = (BTreeMap::new(), BTreeSet::new());
        // For each integer that the body sets, one of the values that it may have by now.
        let (mut guesses, mut has_branched) = (BTreeMap::new(), false);
        let is_known = |it: &VarId| !uses.declared.contains(it) && !uses.written.contains(it);
        let is_streamed = |element: &Expr| {
            let fastest = loops
                .last()
                .map(|it| element_stride(element, it.index, &[]));
            matches!(fastest, Some(Stride::Constant(1 | -1)))
                && loops.iter().all(|it| element.mentions(it.index))
        };
        for stmt in body {
            for element in sure_loads(stmt) {
                let array = array_of(element).filter(|it| !uses.declared.contains(it));
                if let Some(array) = array.filter(|it| seen.insert(*it) && has_branched) {
                    let element = substituted(element, &guesses);
                    if has_address_from(&element, is_known)
                        && is_streamed(&element)
                        && late.len() < MOST_ARRAYS
                    {
                        late.insert(array, element);
                    }
                }
            }
            // What follows a jump may be rare.
            let mut jumps = false;
            visit::statements(std::slice::from_ref(stmt), &mut |inner| {
                jumps |= !inner.jump_targets().is_empty();
                has_branched |= matches!(inner.kind, StmtKind::If { .. })
                    || inner
                        .expressions()
                        .into_iter()
                        .any(|it| it.any(&holds_branch));
                if let StmtKind::Assign { place, value } = &inner.kind {
                    seen.extend(array_of(place));
                    if let Some(local) = place.as_variable().filter(|_| place.ty.is_integer()) {
                        guesses.insert(local, substituted(value, &guesses));
                        guesses.retain(|it, guess| *it != local || is_arithmetic(guess));
                    }
                }
            });
            if jumps {
                break;
            }
        }
        late
    }
}

/// Those of the statement itself, and not of its branches.
pub(super) fn sure_loads(stmt: &Stmt) -> Vec<&Expr> {
    let is_assignment = matches!(stmt.kind, StmtKind::Assign { .. });
    let mut loads = Vec::new();
    for value in stmt.expressions().into_iter().skip(is_assignment.into()) {
        super::staging::collect_loads(value, &mut loads);
    }
    loads.retain(|it| array_of(it).is_some());
    loads
}

fn has_address_from(element: &Expr, is_known: impl Fn(&VarId) -> bool) -> bool {
    let mut subscripts = element.operands().into_iter().skip(1);
    subscripts.all(|it| is_arithmetic(it) && it.variables().iter().all(&is_known))
}

pub(super) fn substituted(expr: &Expr, values: &BTreeMap<VarId, Expr>) -> Expr {
    let mut expr = expr.clone();
    expr.rewrite(&mut |part| {
        if let Some(value) = part.as_variable().and_then(|it| values.get(&it)) {
            *part = value.clone();
        }
    });
    expr
}

/// Whether it is short, reads no memory and cannot trap.
pub(super) fn is_arithmetic(expr: &Expr) -> bool {
    use BinaryOp::{Add, Max, Min, Multiply, Subtract};
    let mut size = 0;
    expr.walk(&mut |_| size += 1);
    size <= LONGEST_ADDRESS
        && !expr.any(&|part| {
            !matches!(
                part.kind,
                ExprKind::Int(_)
                    | ExprKind::Variable(_)
                    | ExprKind::Convert(_)
                    | ExprKind::Binary(Add | Subtract | Multiply | Min | Max, ..)
            )
        })
}

fn holds_branch(expr: &Expr) -> bool {
    expr.ty == Type::F64
        && matches!(
            expr.kind,
            ExprKind::Binary(BinaryOp::Divide, ..)
                | ExprKind::Call {
                    callee: Callee::Library("sqrt" | "log" | "pow"),
                    ..
                }
        )
}

fn prefetch(element: Expr) -> Stmt {
    let span = element.span;
    let call = ExprKind::Call {
        callee: Callee::Library("__prefetch"),
        arguments: vec![element.address()],
    };
    Stmt::new(StmtKind::Evaluate(Expr::new(call, Type::Void, span)), span)
}
