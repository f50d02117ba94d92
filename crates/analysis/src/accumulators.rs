//! Finds places in memory that a loop only accumulates into, as in `*total += a[i]`.

use accc_ir::{Accumulator, BinaryOp, Expr, ExprKind, StmtKind, Type, visit};

use crate::address::{Access, Address, Root};
use crate::region::Region;
use crate::survey::Survey;
use crate::{reduction, syntax};

/// Each place is compared with every statement and access of the loop.
const MAX_PLACES: usize = 16;

/// No other access of the loop reaches one of them through the same root.
pub fn find(region: &Region, survey: &Survey, number: usize) -> Vec<(Accumulator, Address)> {
    let site = &region.sites[number];
    let mut stores = Vec::new();
    visit::statements(&site.counted.body, &mut |stmt| {
        if let StmtKind::Assign { place, value } = &stmt.kind {
            stores.push((place, value));
        }
    });
    let is_fixed = |place: &Expr| {
        matches!(
            place.kind,
            ExprKind::Element { .. } | ExprKind::Member { .. }
        ) && matches!(place.ty, Type::Int { .. } | Type::Float(_))
            && !place.mentions(site.counted.index)
            && syntax::variables_of(place).is_disjoint(&site.changed)
            && !region
                .unit
                .effects
                .expr_reads_memory(&place.clone().address())
            && !region.unit.effects.expr_writes(place)
    };
    let mut places: Vec<&Expr> = Vec::new();
    for (place, _) in &stores {
        if places.len() < MAX_PLACES && !places.contains(place) && is_fixed(place) {
            places.push(place);
        }
    }
    let accesses = &survey.accesses[survey.loops[number].accesses.clone()];
    let accumulator = |place: &Expr| {
        let values: Vec<&Expr> = stores
            .iter()
            .filter(|(own, _)| *own == place)
            .map(|(_, value)| *value)
            .collect();
        let op = operator(region, place, values[0])?;
        let mut all = accesses.iter();
        let write = all.find(|access| {
            access
                .stored
                .is_some_and(|stored| std::ptr::eq(stored, values[0]))
        })?;
        let in_area = accesses
            .iter()
            .filter(|access| access.address.area() == write.address.area());
        let mut mentions = 0;
        visit::expressions(&site.counted.body, &mut |expr| {
            mentions += usize::from(expr == place)
        });
        let is_only_updated = mentions == 2 * values.len()
            && values
                .iter()
                .all(|value| operator(region, place, value) == Some(op))
            && in_area.filter(|other| !is_apart(write, other)).count() == 2 * values.len();
        // Inlined copies of one statement share a span.
        let is_named_by_span = stores
            .iter()
            .all(|(other, _)| other.span != place.span || *other == place);
        let is_shared = matches!(write.address.root, Root::Object(_) | Root::Pointee(_))
            && write.address.hops.is_empty()
            && write.address.offset.is_some();
        (is_only_updated && is_named_by_span && is_shared).then(|| {
            (
                Accumulator {
                    op,
                    place: place.span,
                },
                write.address.clone(),
            )
        })
    };
    places.into_iter().filter_map(accumulator).collect()
}

/// The operator by which `value` combines one reading of the place with other terms.
fn operator(region: &Region, place: &Expr, value: &Expr) -> Option<BinaryOp> {
    let stand_in = syntax::root_variable(place)?;
    let (mut value, mut readings) = (value.clone(), 0);
    value.rewrite(&mut |part| {
        if part == place {
            part.kind = ExprKind::Variable(stand_in);
            readings += 1;
        }
    });
    let op = reduction::operator(&value, stand_in, &place.ty, region)?;
    (readings == 1 && !matches!(op, BinaryOp::And | BinaryOp::Or)).then_some(op)
}

/// Whether two accesses to one area lie a fixed distance apart and share no byte.
fn is_apart(first: &Access, second: &Access) -> bool {
    let offsets = first
        .address
        .offset
        .as_ref()
        .zip(second.address.offset.as_ref());
    let gap = offsets
        .and_then(|(first, second)| (&second.total_bytes() - &first.total_bytes()).as_constant());
    gap.is_some_and(|gap| gap >= first.bytes || -gap >= second.bytes)
}
