//! Loops that are known to be short: too short for a team's lanes, or short enough to write out.

use accc_ir::rename::{Renaming, rewrite_everywhere};
use accc_ir::{BinaryOp, Block, Expr, ExprKind, Loop, Module, Stmt, StmtKind, Type, VarId, visit};

use crate::build::{index_at, long};
use crate::uses::{any_statement, as_parallel, has_loop, is_small};

/// Whether the loop, with the parallel ones inside it, is known to have at most so many iterations.
pub fn is_short(counted: &Loop, most: i128) -> bool {
    let count = known_trip_count(counted).filter(|count| *count <= most);
    count.is_some_and(|count| {
        !any_statement(&counted.body, |stmt| {
            as_parallel(stmt).is_some_and(|inner| !is_short(inner, most / count.max(1)))
        })
    })
}

/// Whether the block's loops are short and fixed, as a filter's are, and set only scalars. The CUDA
/// compiler unrolls them, and can then share loads between neighbouring iterations.
pub fn is_window(block: &[Stmt]) -> bool {
    const MOST_NODES: i128 = 2000;
    has_loop(block) && unrolled_size(block, false).is_some_and(|size| size <= MOST_NODES)
}

fn unrolled_size(block: &[Stmt], is_in_loop: bool) -> Option<i128> {
    const LONGEST: i128 = 9;
    block.iter().try_fold(0, |size: i128, stmt| {
        let own = match &stmt.kind {
            StmtKind::Loop(inner) => {
                let count = known_trip_count(inner).filter(|count| *count <= LONGEST)?;
                count.checked_mul(unrolled_size(&inner.body, true)?)?
            }
            StmtKind::Assign { place, .. } if is_in_loop && place.as_variable().is_none() => {
                return None;
            }
            _ if !is_small(std::slice::from_ref(stmt)) => return None,
            _ => {
                let mut nodes = 0;
                visit::expressions(std::slice::from_ref(stmt), &mut |_| nodes += 1);
                nodes
            }
        };
        size.checked_add(own)
    })
}

/// Also for a window such as `i - 1` to `i + 1`.
fn known_trip_count(counted: &Loop) -> Option<i128> {
    let ((first_base, first), (last_base, last)) = (offset(&counted.start), offset(&counted.bound));
    if first_base != last_base {
        return counted.trip_count().as_int();
    }
    let constant = |value| Expr::int(value, Type::I64, counted.start.span);
    let window = Loop {
        start: constant(first),
        bound: constant(last),
        step: counted.step.clone(),
        body: Vec::new(),
        directive: None,
        facts: Default::default(),
        ..*counted
    };
    window.trip_count().as_int()
}

/// The expression as a base and the constant that is added to it.
pub fn offset(expr: &Expr) -> (&Expr, i128) {
    match &expr.kind {
        ExprKind::Convert(operand) => offset(operand),
        ExprKind::Binary(op @ (BinaryOp::Add | BinaryOp::Subtract), left, right)
            if let Some(term) = right.as_int() =>
        {
            let (base, rest) = offset(left);
            (
                base,
                if *op == BinaryOp::Add {
                    rest + term
                } else {
                    rest - term
                },
            )
        }
        _ => (expr, 0),
    }
}

/// The variable, and the constant that is added to it in arithmetic that cannot wrap.
pub fn shifted_variable(expr: &Expr) -> Option<(VarId, i128)> {
    let (base, shift) = offset(expr);
    let may_wrap = expr.any(&|part| !matches!(part.ty, Type::I32 | Type::I64));
    base.as_variable().filter(|_| !may_wrap).zip(Some(shift))
}

/// How much greater the first is, if they differ by a constant.
pub fn distance(first: &Expr, second: &Expr) -> Option<i128> {
    let constants = first.as_int().zip(second.as_int());
    let (first, second) = (offset(first), offset(second));
    (constants.or((first.0 == second.0).then_some((first.1, second.1)))).map(|(a, b)| a - b)
}

/// The block with its tiny loops of constant length written out.
pub fn unrolled(module: &mut Module, block: &[Stmt]) -> Block {
    const LONGEST: i128 = 4;
    let mut done = Block::new();
    for stmt in block {
        let StmtKind::Loop(counted) = &stmt.kind else {
            done.push(stmt.clone());
            continue;
        };
        let is_constant = counted.start.as_int().and(counted.step.as_int()).is_some();
        let count = counted
            .trip_count()
            .as_int()
            .filter(|it| is_constant && *it <= LONGEST);
        let Some(count) =
            count.filter(|_| !any_statement(&counted.body, |it| !it.jump_targets().is_empty()))
        else {
            done.push(stmt.clone());
            continue;
        };
        let value = |trip| index_at(counted, &long(trip, stmt.span));
        for trip in 0..count {
            let mut copy = counted.body.clone();
            Renaming::for_copy(module, &copy).apply(&mut copy);
            rewrite_everywhere(&mut copy, &mut |expr| {
                if expr.as_variable() == Some(counted.index) {
                    *expr = value(trip);
                }
            });
            done.append(&mut copy);
        }
        done.push(Stmt::assign(
            module.place(counted.index, stmt.span),
            value(count),
        ));
    }
    done
}
