//! Finds inner loops in which every thread reads the same elements, as in an all-pairs sum. Such a
//! loop is bound by its number of loads, so a warp fetches the elements into shared memory together.
//!
//! No iteration can be writing those elements, since all the others read them.

use std::collections::BTreeSet;

use accc_ir::{BinaryOp, Expr, ExprKind, Loop, Stmt, StmtKind, Type, VarId, visit};

use super::Planner;
use super::short::unrolled;
use crate::nest::Nest;
use crate::program::{Node, Staged, plain};
use crate::uses::{Root, any_statement, is_small, root};

/// With fewer, loads are not what limits the loop; with more, too few iterations fit the buffer.
const LOADS: std::ops::RangeInclusive<usize> = 2..=12;
/// A shorter loop would not pay for the trip through shared memory.
pub(super) const SHORTEST_LOOP: i32 = 64;

impl Planner<'_, '_> {
    /// The nest's body with its first such loop staged, that loop's trip count, and the arrays.
    pub(super) fn stage(&mut self, nest: &Nest) -> Option<(Vec<Node>, Expr, Vec<VarId>)> {
        // Every lane of a warp must reach the loop, and stay in it to the end.
        if (nest.body.iter()).any(|stmt| matches!(stmt.kind, StmtKind::Label(_))) {
            return None;
        }
        // A loop over a point's coordinates hides how few elements there are.
        let mut nest = nest.clone();
        for stmt in &mut nest.body {
            if let StmtKind::Loop(inner) = &mut stmt.kind {
                inner.body = unrolled(self.lowerer.module, &inner.body);
            }
        }
        let (uses, nest) = (self.uses(&nest.body), &nest);
        let mut varying: BTreeSet<VarId> = &uses.declared | &uses.written;
        varying.extend(nest.loops.iter().map(|header| header.index));
        let (position, inner, elements) =
            nest.body.iter().enumerate().find_map(|(position, stmt)| {
                let StmtKind::Loop(inner) = &stmt.kind else {
                    return None;
                };
                let is_uniform = |limit: &Expr| limit.variables().is_disjoint(&varying);
                let elements = read_alike(nest, inner, &varying);
                let suits = is_small(&inner.body)
                    && stmt.expressions().into_iter().all(is_uniform)
                    && LOADS.contains(&elements.len());
                suits.then_some((position, inner, elements))
            })?;
        let count = self.hint(inner.trip_count())?;

        let mut header = Loop::clone(inner);
        let mut body = std::mem::take(&mut header.body);
        let (module, mut arrays) = (&mut *self.lowerer.module, BTreeSet::new());
        let mut loads = Vec::new();
        for element in elements {
            if let Root::Variable(array) | Root::Through(array) = root(&element) {
                arrays.insert(array);
            }
            let local = module.new_local("staged", element.ty.clone(), element.span);
            let place = module.place(local, element.span);
            visit::statements_mut(&mut body, &mut |stmt| {
                for expr in stmt.expressions_mut() {
                    replace_reads(expr, &element, &place);
                }
            });
            loads.push((local, element));
        }
        let (index, count_so_far) = (module.place(header.index, count.span), header.trip_count());
        let distance = Expr::binary(
            BinaryOp::Multiply,
            count_so_far.convert(&index.ty),
            header.step.clone().convert(&index.ty),
        );
        let last_value = Expr::binary(BinaryOp::Add, header.start.clone(), distance);

        let mut nodes = plain(nest.body[..position].to_vec());
        nodes.push(Node::Staged(Box::new(Staged {
            header,
            loads,
            body,
        })));
        nodes.push(Node::Plain(Stmt::assign(index, last_value)));
        nodes.extend(plain(nest.body[position + 1..].to_vec()));
        Some((nodes, count, arrays.into_iter().collect()))
    }
}

/// The numbers in memory that depend on the inner index alone, and that are sure to be read.
fn read_alike(nest: &Nest, inner: &Loop, varying: &BTreeSet<VarId>) -> Vec<Expr> {
    let mut certain = Vec::new();
    let is_diagonal = |op, condition: &Expr| {
        let ExprKind::Binary(found, left, right) = &condition.kind else {
            return false;
        };
        let is_pair = |one: &Expr, other: &Expr| {
            one.as_variable() == Some(inner.index)
                && matches!(&nest.loops[..], [outer] if other.as_variable() == Some(outer.index))
        };
        *found == op && (is_pair(left, right) || is_pair(right, left))
    };
    collect_certain(&inner.body, &is_diagonal, &mut certain);
    let mut elements: Vec<Expr> = Vec::new();
    for element in certain {
        let mut variables = element.variables();
        let is_alike = variables.remove(&inner.index) && variables.is_disjoint(varying);
        let is_stored = any_statement(&inner.body, |stmt| match &stmt.kind {
            StmtKind::Assign { place, .. } => place == element,
            StmtKind::Atomic(atomic) => atomic.target == *element,
            _ => false,
        });
        let calls = element.any(&|part| matches!(part.kind, ExprKind::Call { .. }));
        let is_word = matches!(
            element.ty,
            Type::Int { bytes: ..=8, .. } | Type::F32 | Type::F64
        );
        if is_alike && is_word && !is_stored && !calls && !elements.contains(element) {
            elements.push(element.clone());
        }
    }
    elements
}

/// Lists the loads that some thread makes in each iteration of the block's loop, and says whether
/// that holds for what follows. Only one thread skips an iteration because it is on the diagonal.
fn collect_certain<'a>(
    block: &'a [Stmt],
    is_diagonal: &impl Fn(BinaryOp, &Expr) -> bool,
    loads: &mut Vec<&'a Expr>,
) -> bool {
    block.iter().all(|stmt| match &stmt.kind {
        StmtKind::If {
            condition, then, ..
        } if is_diagonal(BinaryOp::NotEqual, condition) => {
            collect_certain(then, is_diagonal, loads)
        }
        StmtKind::If {
            condition,
            otherwise,
            ..
        } if is_diagonal(BinaryOp::Equal, condition) => {
            collect_certain(otherwise, is_diagonal, loads)
        }
        _ => {
            (stmt.expressions().into_iter()).for_each(|expr| collect_loads(expr, loads));
            !any_statement(std::slice::from_ref(stmt), |it| {
                !it.jump_targets().is_empty()
            })
        }
    })
}

pub(super) fn collect_loads<'a>(expr: &'a Expr, loads: &mut Vec<&'a Expr>) {
    match &expr.kind {
        ExprKind::Element { .. } | ExprKind::Member { .. } if expr.ty.is_arithmetic() => {
            loads.push(expr);
        }
        ExprKind::AddressOf(_) => {}
        ExprKind::Select {
            condition: first, ..
        }
        | ExprKind::Binary(BinaryOp::And | BinaryOp::Or, first, _) => collect_loads(first, loads),
        _ => (expr.operands().into_iter()).for_each(|operand| collect_loads(operand, loads)),
    }
}

fn replace_reads(expr: &mut Expr, element: &Expr, value: &Expr) {
    if expr == element {
        *expr = value.clone();
    } else if !matches!(expr.kind, ExprKind::AddressOf(_)) {
        (expr.operands_mut().into_iter()).for_each(|part| replace_reads(part, element, value));
    }
}
