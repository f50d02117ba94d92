//! A record whose arrays have clauses of their own may be on the device only in those parts. A region
//! then reaches each member that it uses through a pointer of its own, and never asks for the record.

use accc_ir::{DataAction, DataItem, Expr, ExprKind, Module, RecordId, Type, VarId};

use crate::region::Region;

/// The records that the member lies in, innermost first, as far as no pointer or subscript intervenes.
pub fn records_around(member: &Expr) -> impl Iterator<Item = &Expr> {
    let outer = |place: &'_ Expr| matches!(place.kind, ExprKind::Member { .. });
    std::iter::successors(Some(member), move |it| outer(it).then(|| it.operands()[0])).skip(1)
}

fn id(record: &Expr) -> Option<RecordId> {
    match record.ty {
        Type::Record(id) => Some(id),
        _ => None,
    }
}

/// The array in a record that the item names.
fn array_of(item: &DataItem) -> Option<&Expr> {
    match &item.section.base.without_conversions().kind {
        ExprKind::AddressOf(array) if matches!(array.ty, Type::Array { .. }) => Some(array),
        _ => None,
    }
}

/// The types of the records of which some clause in the file may put just an array on the device.
pub fn types(module: &Module) -> impl Iterator<Item = RecordId> {
    use DataAction::{Copy, CopyIn, CopyOut, Create};
    let items = module.constructs.iter().flat_map(|it| &it.data);
    let creating = items.filter(|it| matches!(it.action, Copy | CopyIn | CopyOut | Create));
    creating
        .filter_map(array_of)
        .flat_map(records_around)
        .filter_map(id)
}

/// The variable that is the record, holds it as an element, or points to it.
pub fn holder(record: &Expr) -> Option<VarId> {
    match &record.kind {
        ExprKind::Element { base: inner, .. } | ExprKind::AddressOf(inner) => holder(inner),
        _ => record.as_variable(),
    }
}

/// Whether the member lies in such a record, which no visible clause names whole.
pub fn is_part(region: &Region, member: &Expr) -> bool {
    let Some(whole) = records_around(member).last() else {
        return false;
    };
    let mut named = region.visible_items().filter_map(array_of);
    let is_in_parts = id(whole).is_some_and(|it| region.unit.parted.contains(&it))
        || named.any(|it| records_around(it).last() == Some(whole));
    let is_union = |it| region.module.has_alternatives(it);
    is_in_parts
        && holder(whole).is_none_or(|it| region.item_for(it).is_none())
        && !records_around(member).filter_map(id).any(is_union)
}
