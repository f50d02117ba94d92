//! Has the host compute the distance between two of its pointers, as in `for (p = a; p < end; p++)`.
//! The end of an array then needs no device address, and the loop's length is known.

use accc_ir::{BinaryOp, Block, Expr, ExprKind, Module, Origin, Type, Variable, visit};

use crate::region::Region;
use crate::{members, notation, syntax};

/// Each is compared with every subtraction of the region.
const MAX_DISTANCES: usize = 32;

/// Each distance as the region has it, and in terms of the host's variables.
pub fn find(region: &Region) -> Vec<(Expr, Expr)> {
    let copies = syntax::single_assignments(&region.compute.body);
    let on_host = |side: &Expr| {
        let ExprKind::Convert(pointer) = &side.kind else {
            return None;
        };
        let variable = pointer.as_variable().filter(|_| pointer.ty.is_pointer())?;
        let source = match region.module.variables[variable].origin {
            Origin::Local => *copies.get(&variable)?,
            _ => pointer,
        };
        members::is_steady(region, source.as_variable()?)
            .then(|| source.clone().convert(&Type::I64))
    };
    let mut found = Vec::new();
    visit::expressions(&region.compute.body, &mut |expr| {
        if let (ExprKind::Binary(BinaryOp::Subtract, to, from), &Type::I64) = (&expr.kind, &expr.ty)
            && found.len() < MAX_DISTANCES
            && let Some((to, from)) = on_host(to).zip(on_host(from))
            && to != from
        {
            let distance = (expr.clone(), Expr::binary(BinaryOp::Subtract, to, from));
            found.extend((!found.contains(&distance)).then_some(distance));
        }
    });
    found
}

pub fn replace(module: &mut Module, body: &mut Block, distances: Vec<(Expr, Expr)>) {
    for (written, on_host) in distances {
        let name = format!("bytes({})", notation::expression(module, &on_host));
        let variable = Variable::new(name, Type::I64, Origin::Path(on_host), written.span);
        let variable = module.variables.add(variable);
        visit::rewrite_expressions(body, &mut |expr| {
            if *expr == written {
                expr.kind = ExprKind::Variable(variable);
            }
        });
    }
}
