//! Pointers inside the objects that a region uses whole, as when it hands one to a function.
//!
//! The type of a container or a reference tells what it leads to, so the region copies that too and
//! attaches it. A plain pointer in an object that no clause names is attached if its target is present.

mod search;
mod tables;
mod uses;

use accc_ir::{
    DataAction, DataItem, DefaultClause, Expr, Extent, Length, Module, Notation, Type, VarId,
};

use crate::address::Access;
use crate::region::Region;
use crate::survey::Survey;
use crate::{footprint, offsets, parted, syntax};
use search::{Found, LONGEST_ARRAY, pointers_in};
pub use tables::tables;
use uses::{Uses, record_of};

/// Such a pointer may be taken to lead to one object, if no other is seen in use. The elements of any
/// other's containers would be absent in any case.
pub fn leads_to_containers(module: &Module, pointer: &Type) -> bool {
    pointer
        .element()
        .is_some_and(|it| has_containers(module, it))
}

fn has_containers(module: &Module, ty: &Type) -> bool {
    let record = record_of(ty).filter(|_| ty.is_aggregate());
    record.is_some_and(|id| {
        let mut fields = module.records[id].fields.iter();
        module.sized_pointers.contains_key(&id) || fields.any(|it| has_containers(module, &it.ty))
    })
}

/// The object that the variable is or leads to, unless there may be many.
fn sole_object(region: &Region, survey: &Survey, item: &DataItem) -> Option<Expr> {
    let root = syntax::original(region.module, item.variable, item.span);
    match root.ty {
        Type::Pointer(_) => {
            footprint::leads_to_one(region, survey, item.variable).then(|| root.element(Vec::new()))
        }
        Type::Array { length, .. } => (length? <= LONGEST_ARRAY).then_some(root),
        _ => Some(root),
    }
}

/// The places of the pointers to attach, each with the action for what it leads to. Marks the items
/// that are arrays of objects, whose pointers only the runtime can list.
pub fn find(region: &Region, survey: &Survey, items: &mut [DataItem]) -> Vec<(Expr, DataAction)> {
    let (module, body) = (region.module, &region.compute.body[..]);
    let (mut used, mut found) = (syntax::mentioned(body), Vec::new());
    used.retain(|&it| record_of(&module.variables[it].ty).is_some());
    // A Fortran pointer has a descriptor, and its front end gives it items of its own.
    if used.is_empty() || module.notation != Notation::C {
        return found;
    }
    let uses = Uses::of(module, [body]);
    for item in items.iter_mut().filter(|it| it.is_direct) {
        let is_mapped = !matches!(
            item.action,
            DataAction::DevicePointer | DataAction::NoCreate
        );
        if !is_mapped || !used.remove(&item.variable) {
            continue;
        }
        let Some(object) = sole_object(region, survey, item).filter(|it| it.ty.is_aggregate())
        else {
            if region.compute.default != Some(DefaultClause::Present) {
                deepen(region, item);
            } else if surely_follows(region, survey, item.variable) {
                item.modifiers.has_present_members = true;
                deepen(region, item);
            }
            continue;
        };
        let is_unnamed = item.implicit && item.action != DataAction::Present;
        for pointer in pointers_in(module, &uses, &object, true) {
            let action = match pointer.length {
                Some(_) => action(region, survey, item.variable),
                None if is_unnamed => DataAction::NoCreate,
                None => continue,
            };
            if (!uses.assigns(&pointer.place) || is_spent(region, &pointer))
                && !is_in_own_clause(region, &pointer.place)
            {
                found.push((pointer.place, action));
            }
        }
    }
    found
}

/// Has the runtime follow the containers in the item's elements, if those are surely all objects.
pub fn deepen(region: &Region, item: &mut DataItem) {
    use DataAction::{Copy, CopyIn, CopyOut, Present};
    let module = region.module;
    let is_used = |record| {
        let uses = Uses::of(module, [&region.compute.body[..]]);
        !tables::table(module, &uses, record).is_empty()
    };
    let record = record_of(&module.variables[item.variable].ty);
    if !matches!(item.action, Copy | CopyIn | CopyOut | Present)
        || !record.is_some_and(|it| module.deep_members.contains_key(&it) && is_used(it))
    {
        return;
    }
    if item.section.extent == Extent::UpperBound {
        // A clause's own bounds stay. The runtime measures what is present, and a plain pointer has one object.
        match footprint::whole(region, item.variable).filter(|_| item.implicit) {
            Some(whole) => item.section = whole.section,
            None if item.action == Present || item.modifiers.may_dangle => {}
            None => return,
        }
    }
    item.modifiers.follows_containers = true;
}

/// Whether the region goes through a pointer in the variable's elements under no condition.
fn surely_follows(region: &Region, survey: &Survey, variable: VarId) -> bool {
    let root = footprint::root_of(region, variable);
    survey.accesses.iter().any(|it| {
        it.address.root == root
            && !it.address.hops.is_empty()
            && it.guards.0.iter().all(|guard| guard.is_range)
    })
}

/// No copy brings an attached pointer back, so the host must have no need of a new value. The front
/// end has seen to that for a view that is a variable in no clause.
fn is_spent(region: &Region, pointer: &Found) -> bool {
    let view = parted::records_around(&pointer.place).next();
    matches!(pointer.length, Some(Length::Count(_)))
        && (view.and_then(Expr::as_variable))
            .is_some_and(|it| !region.unit.may_have_copy(region.module, it))
}

/// Such a clause attaches it, and says which way its elements go.
fn is_in_own_clause(region: &Region, pointer: &Expr) -> bool {
    let address = pointer.clone().address();
    let mut named = (region.construct.data.iter()).filter_map(|it| it.pointer.as_ref());
    named.any(|it| offsets::are_same(region.module, it, &address))
}

fn action(region: &Region, survey: &Survey, variable: VarId) -> DataAction {
    let root = footprint::root_of(region, variable);
    let may_write = |Access {
                         address, writes, ..
                     }: &Access| {
        *writes && (!address.root.is_known() || !address.hops.is_empty() && address.root == root)
    };
    match region.compute.default {
        // The region may never come to use it.
        Some(DefaultClause::Present) => DataAction::NoCreate,
        _ if survey.accesses.iter().any(may_write) => DataAction::Copy,
        _ => DataAction::CopyIn,
    }
}
