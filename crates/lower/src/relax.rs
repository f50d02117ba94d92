//! Arithmetic that `-fast` allows to be up to 2 ulp from IEEE's.

use accc_ir::{BinaryOp, Callee, Expr, ExprKind, Stmt, visit};

/// Turns `1 / sqrt(x)` into the GPU's reciprocal square root.
pub fn relax(block: &mut [Stmt]) {
    visit::rewrite_expressions(block, &mut |expr| {
        let ExprKind::Binary(BinaryOp::Divide, numerator, denominator) = &expr.kind else {
            return;
        };
        let ExprKind::Call {
            callee: Callee::Library(root),
            arguments,
        } = &denominator.kind
        else {
            return;
        };
        let reciprocal = match *root {
            "sqrt" => "rsqrt",
            "sqrtf" => "rsqrtf",
            _ => return,
        };
        if is_one(numerator) {
            expr.kind = ExprKind::Call {
                callee: Callee::Library(reciprocal),
                arguments: arguments.clone(),
            };
        }
    });
}

fn is_one(expr: &Expr) -> bool {
    match &expr.kind {
        ExprKind::Convert(operand) => is_one(operand),
        kind => matches!(kind, ExprKind::Int(1) | ExprKind::Float(1.0)),
    }
}
