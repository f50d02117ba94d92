//! Statements for each of the numbers that an array or a record holds.

use accc_ir::{
    BinaryOp, Block, Expr, ExprKind, MemoryReduction, Module, Parallelism, Span, Stmt, Subscript,
    Type,
};

use crate::build::{all_of, around, at, counting, entries, long, when, wide};
use crate::reduction::{combination, identity};

/// The distance of an element from its base.
pub fn offset(subscripts: &[Subscript], span: Span) -> Expr {
    subscripts
        .iter()
        .fold(long(0, span), |sum, Subscript { index, dimension }| {
            let steps = wide(BinaryOp::Subtract, index, &dimension.lower);
            wide(
                BinaryOp::Add,
                &sum,
                &wide(BinaryOp::Multiply, &steps, &dimension.stride),
            )
        })
}

pub fn member(module: &Module, record: &Expr, field: usize) -> Option<Expr> {
    let Type::Record(id) = record.ty else {
        return None;
    };
    let ty = module.records[id].fields.get(field)?.ty.clone();
    let (span, record) = (record.span, Box::new(record.clone()));
    Some(Expr::new(ExprKind::Member { record, field }, ty, span))
}

/// Joins what `each` gives for the corresponding numbers of places that have one type.
pub fn for_each<const N: usize>(
    module: &mut Module,
    places: [Expr; N],
    each: &mut dyn FnMut(&mut Module, [Expr; N]) -> Block,
) -> Block {
    match places[0].ty {
        Type::Array { length, .. } => {
            let count = long(length.unwrap_or(0), places[0].span);
            let (header, index) = counting(module, "element", &count, Parallelism::Sequential);
            let elements = places.map(|array| at(&array.address(), index.clone()));
            around(header, for_each(module, elements, each))
        }
        Type::Record(id) => (0..module.records[id].fields.len())
            .flat_map(|field| {
                let members = places.each_ref().map(|record| {
                    member(module, record, field).expect("the record has that field")
                });
                for_each(module, members, each)
            })
            .collect(),
        _ => each(module, places),
    }
}

/// Sets the elements to the operator's identity.
pub fn clear(module: &mut Module, op: BinaryOp, elements: &Expr, count: &Expr) -> Block {
    let (header, index) = counting(module, "element", count, Parallelism::Parallel);
    let body = for_each(module, [at(elements, index)], &mut |_, [number]| {
        let start = identity(op, &number.ty, number.span);
        vec![Stmt::assign(number, start)]
    });
    around(header, body)
}

/// The test that the element with this number lies in no gap of the section, if it may have any.
pub fn avoids_gaps(reduction: &MemoryReduction, number: &Expr) -> Option<Expr> {
    let (mut rest, mut tests, span) = (number.clone(), Vec::new(), number.span);
    for (stride, count) in &reduction.steps {
        tests.push(wide(
            BinaryOp::Less,
            &wide(BinaryOp::Divide, &rest, stride),
            count,
        ));
        rest = wide(BinaryOp::Remainder, &rest, stride);
    }
    let is_on_step = all_of(tests)?;
    let is_named = Expr::binary(
        BinaryOp::And,
        is_on_step,
        wide(BinaryOp::Equal, &rest, &long(0, span)),
    );
    // Most sections turn out to have none, which spares the divisions.
    let is_full = wide(
        BinaryOp::Equal,
        &entries(&reduction.steps, span),
        &entries(reduction.levels(), span),
    );
    Some(Expr::binary(BinaryOp::Or, is_full, is_named))
}

/// Combines a total into its target, the element with this number. A target that nothing updated is
/// not touched, since it may be absent from the device, or lie in a gap and be another thread's.
pub fn pass_on(reduction: &MemoryReduction, number: &Expr, target: Expr, total: Expr) -> Stmt {
    let op = reduction.op;
    let start = identity(op, &total.ty, total.span);
    let is_updated = Expr::binary(BinaryOp::NotEqual, total.clone(), start);
    let store = Stmt::assign(target.clone(), combination(op, target, total));
    match (reduction.makes_truth_values, avoids_gaps(reduction, number)) {
        (true, None) => store,
        (true, Some(is_named)) => when(is_named, vec![store]),
        (false, _) => when(is_updated, vec![store]),
    }
}
