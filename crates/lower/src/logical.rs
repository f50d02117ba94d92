//! Reductions by `&&` and `||`.
//!
//! Combining makes 1 of any true value, but a loop that never updates its variable leaves a 7 as it
//! is. So where no clause asked for the reduction, a partial also tells whether it was updated.

use accc_ir::{BinaryOp, Expr, Module, Notation, Reduction, Stmt, StmtKind, Type, VarId, visit};

/// A partial that no iteration has updated.
const UNTOUCHED: i32 = 0x5a_5a5a;
/// A partial of `||` that combines an untouched one with false ones. It is not 0, so that a variable
/// which happens to hold one of these two values stays true.
const FALSE_SO_FAR: i32 = UNTOUCHED + 1;

pub fn combine(op: BinaryOp, left: Expr, right: Expr) -> Expr {
    let ty = left.ty.clone();
    Expr::binary(op, left.convert(&Type::Bool), right.convert(&Type::Bool)).convert(&ty)
}

pub fn must_keep_untouched(module: &Module, block: &[Stmt], reduction: &Reduction) -> bool {
    let mut is_found = reduction.implicit;
    visit::statements(block, &mut |stmt| {
        if let StmtKind::Loop(inner) = &stmt.kind {
            let mut own = inner.facts.reductions.iter();
            is_found &= own.all(|it| it.implicit || it.variable != reduction.variable);
        }
    });
    is_found
        && module.notation == Notation::C
        && matches!(reduction.op, BinaryOp::And | BinaryOp::Or)
        && matches!(
            module.variables[reduction.variable].ty,
            Type::Int { .. } | Type::Float(_)
        )
}

/// Makes the block's updates of `partial` start from the identity. Gives that, and the combination.
pub fn keep_untouched(
    block: &mut [Stmt],
    partial: VarId,
    op: BinaryOp,
    left: Expr,
    right: Expr,
) -> (Expr, Expr) {
    let (ty, span) = (left.ty.clone(), left.span);
    let constant = |value: i32| Expr::int(value, Type::I32, span).convert(&ty);
    let is = |value: &Expr, known| Expr::binary(BinaryOp::Equal, value.clone(), constant(known));
    let updated = if op == BinaryOp::And {
        combine(op, left.clone(), right.clone())
    } else {
        visit::statements_mut(block, &mut |stmt| {
            if let StmtKind::Assign { value, .. } = &mut stmt.kind {
                value.rewrite(&mut |part| {
                    if part.as_variable() == Some(partial) {
                        *part = is(part, 1).convert(&ty);
                    }
                });
            }
        });
        let is_marker = Expr::binary(op, is(&left, UNTOUCHED), is(&left, FALSE_SO_FAR));
        let truth = left.clone().convert(&Type::Bool).convert(&ty);
        Expr::select(
            is(&right, 1),
            constant(1),
            Expr::select(is_marker, constant(FALSE_SO_FAR), truth),
        )
    };
    (
        constant(UNTOUCHED),
        Expr::select(is(&right, UNTOUCHED), left, updated),
    )
}
