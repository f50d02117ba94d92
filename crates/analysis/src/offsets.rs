//! Pointers that lie a constant number of bytes from another.

use accc_ir::{Expr, ExprKind, Module, Subscript, Type};

fn elements(subscript: &Subscript) -> Option<i128> {
    let Subscript { index, dimension } = subscript;
    Some((index.as_int()? - dimension.lower.as_int()?) * dimension.stride.as_int()?)
}

/// The pointer from which this one is directly made, and how far that is before it.
fn step_back(module: &Module, pointer: &Expr) -> Option<(Expr, i128)> {
    match &pointer.kind {
        ExprKind::Convert(operand) if operand.ty.is_pointer() => Some((Expr::clone(operand), 0)),
        ExprKind::AddressOf(place) => match &place.kind {
            ExprKind::Member { record, field } => {
                let Type::Record(id) = record.ty else {
                    return None;
                };
                let offset = module.records[id].fields[*field].offset;
                Some((Expr::clone(record).address(), offset.into()))
            }
            ExprKind::Element { base, subscripts } => {
                let elements: i128 = subscripts.iter().map(elements).sum::<Option<_>>()?;
                let bytes = i128::from(place.ty.bytes(&module.records)?);
                Some((Expr::clone(base), elements * bytes))
            }
            _ => None,
        },
        _ => None,
    }
}

/// The pointer itself, and then each that it is made from, with the bytes from there to it.
pub fn origins(module: &Module, pointer: &Expr) -> impl Iterator<Item = (Expr, i128)> {
    std::iter::successors(Some((pointer.clone(), 0)), |(inner, bytes)| {
        step_back(module, inner).map(|(outer, step)| (outer, bytes + step))
    })
}

/// Whether two pointers are surely equal, however they are spelt.
pub fn are_same(module: &Module, one: &Expr, other: &Expr) -> bool {
    origins(module, one).last() == origins(module, other).last()
}

/// Turns a cast that leads from a part of a record back to that record into the record's own pointer.
pub fn cancel_casts(module: &Module, expr: &mut Expr) {
    if matches!(expr.kind, ExprKind::Convert(_))
        && expr.ty.is_pointer()
        && matches!(expr.ty.element(), Some(Type::Record(_)))
    {
        let same = origins(module, expr).filter(|(it, bytes)| *bytes == 0 && it.ty == expr.ty);
        if let Some((whole, _)) = same.last() {
            expr.kind = whole.kind;
        }
    }
}
