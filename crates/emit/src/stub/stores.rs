//! Finds the arrays and records in which a region, or a routine that it calls, may change integers
//! and pointers. The single ones at fixed places are [`super::ahead`]'s.

use std::collections::{BTreeMap, BTreeSet};

use accc_abi::{STORES_BEYOND, STORES_INTEGERS, STORES_POINTERS};
use accc_ir::{
    Callee, Compute, Construct, Expr, ExprKind, Module, Origin, RecordId, Stmt, Type, VarId, visit,
};
use accc_lower::{DevicePlan, ItemUse};

use super::ahead::{is_followed, stored_place};
use crate::functions::Callees;
use crate::printer::Printer;

/// Each of these sets has `STORES_` bits.
#[derive(Default)]
struct Stores {
    by_name: BTreeMap<VarId, u32>,
    /// Through other pointers: to members of these records, and to anything else.
    members: BTreeMap<RecordId, u32>,
    plain: u32,
    /// The records to whose members such a pointer may lead.
    opened: BTreeSet<RecordId>,
    /// Such a pointer may have been read from memory, and so lead outside the region's own data.
    reads_pointers: bool,
}

/// What a store to the whole of the type changes. Only members count as pointers.
fn contents(module: &Module, ty: &Type, is_member: bool) -> u32 {
    match ty {
        Type::Int { .. } => STORES_INTEGERS,
        Type::Pointer(_) if is_member => STORES_POINTERS,
        Type::Array { element, .. } => contents(module, element, false),
        Type::Record(id) => (module.records[*id].fields.iter())
            .fold(0, |all, it| all | contents(module, &it.ty, true)),
        _ => 0,
    }
}

/// The variable that holds the place, or that points to it and is the host's.
fn root(module: &Module, place: &Expr) -> Option<VarId> {
    match &place.kind {
        ExprKind::Variable(variable) => Some(*variable),
        ExprKind::Member { record, .. } => root(module, record),
        ExprKind::Element { base, .. } => match &base.without_conversions().kind {
            ExprKind::AddressOf(array) => root(module, array),
            ExprKind::Variable(it) if module.variables[*it].origin != Origin::Local => Some(*it),
            _ => None,
        },
        _ => None,
    }
}

/// The record that the place is a member of, or in an array of.
fn parent(place: &Expr) -> Option<RecordId> {
    match &place.kind {
        ExprKind::Member { record, .. } => match record.ty {
            Type::Record(id) => Some(id),
            _ => None,
        },
        ExprKind::Element { base, .. } => match &base.kind {
            ExprKind::AddressOf(array) => parent(array),
            _ => None,
        },
        _ => None,
    }
}

impl Stores {
    fn add(&mut self, module: &Module, body: &[Stmt], is_left_out: impl Fn(&Expr) -> bool) {
        visit::statements(body, &mut |stmt| {
            let Some(place) = stored_place(stmt).filter(|it| !is_left_out(it)) else {
                return;
            };
            let is_member = matches!(place.kind, ExprKind::Member { .. });
            let stores = contents(module, &place.ty, is_member);
            match root(module, place) {
                Some(root) => *self.by_name.entry(root).or_default() |= stores,
                None => self.add_indirect(&place.ty, parent(place), stores),
            }
        });
        let mut subscripted = BTreeSet::new();
        visit::expressions(body, &mut |expr| match &expr.kind {
            ExprKind::AddressOf(place) if !subscripted.contains(&std::ptr::from_ref(expr)) => {
                self.opened.extend(parent(place))
            }
            ExprKind::Element { .. } | ExprKind::Member { .. } => {
                subscripted.extend(expr.operands().first().map(|it| std::ptr::from_ref(*it)));
                self.reads_pointers |= expr.ty.is_pointer()
                    && (expr.ty.element()).is_some_and(|it| contents(module, it, false) != 0);
            }
            ExprKind::Call { callee, arguments } => {
                let is_unseen = match callee {
                    Callee::Function(id) => module.functions[*id].body.is_none(),
                    Callee::Library(name) => matches!(*name, "memcpy" | "memmove" | "memset"),
                };
                let pointers = arguments
                    .iter()
                    .filter(|it| is_unseen && it.ty.is_pointer());
                for pointee in pointers.filter_map(|it| it.without_conversions().ty.element()) {
                    self.add_indirect(pointee, None, contents(module, pointee, false));
                }
            }
            _ => {}
        });
    }

    fn add_indirect(&mut self, ty: &Type, parent: Option<RecordId>, stores: u32) {
        match (ty, parent) {
            (&Type::Record(id), _) | (_, Some(id)) => {
                *self.members.entry(id).or_default() |= stores
            }
            _ => self.plain |= stores,
        }
    }

    /// What the stores through other pointers may do to an object of this type.
    fn reaching(&self, module: &Module, ty: &Type) -> u32 {
        match ty {
            Type::Array { element, .. } => self.reaching(module, element),
            Type::Record(id) => {
                let fields = module.records[*id].fields.iter();
                let inner = fields.filter(|it| self.opened.contains(id) || holds_records(&it.ty));
                let own = self.members.get(id).copied().unwrap_or(0);
                inner.fold(own, |all, it| all | self.reaching(module, &it.ty))
            }
            _ => self.plain & contents(module, ty, false),
        }
    }
}

fn holds_records(ty: &Type) -> bool {
    match ty {
        Type::Array { element, .. } => holds_records(element),
        _ => matches!(ty, Type::Record(_)),
    }
}

impl Printer<'_> {
    /// Tells the runtime of them.
    pub(super) fn note_stores_within(
        &mut self,
        construct: &Construct,
        compute: &Compute,
        plan: &DevicePlan,
    ) {
        let (module, residence) = (self.module, &plan.versions[0].residence);
        let mut stores = Stores::default();
        stores.add(module, &compute.body, |it| {
            it.as_variable().is_some() && !it.ty.is_aggregate()
                || is_followed(module, it, residence)
        });
        for id in Callees::of(module, self.unit.program, [construct].into_iter(), false).functions {
            stores.add(
                module,
                module.functions[id].body.as_deref().unwrap_or_default(),
                |_| false,
            );
        }
        let mut notes = BTreeMap::<String, u32>::new();
        let shared = plan
            .items
            .iter()
            .filter(|it| it.1 == ItemUse::Clause && it.0.is_direct);
        for (item, _) in shared {
            let declared = &module.variables[item.variable];
            let ty = declared.ty.element().unwrap_or(&declared.ty);
            let indirect = if declared.read_only {
                0
            } else {
                stores.reaching(module, ty)
            };
            let bits = stores.by_name.get(&item.variable).copied().unwrap_or(0) | indirect;
            if bits != 0 && (declared.ty.is_pointer() || declared.ty.is_aggregate()) {
                *notes.entry(self.operand(&item.section.base)).or_default() |= bits;
            }
        }
        let indirect = stores
            .members
            .values()
            .fold(stores.plain, |all, it| all | it);
        // A routine reaches its `declare` variables with no item.
        let is_declared =
            |id: &VarId| module.variables[*id].resident && !residence.contains_key(id);
        let declared = stores.by_name.iter().filter(|it| is_declared(it.0));
        let beyond = declared.fold(indirect * u32::from(stores.reads_pointers), |all, it| {
            all | it.1
        });
        notes.extend((beyond != 0).then(|| ("0".to_owned(), beyond | STORES_BEYOND)));
        for (base, bits) in notes {
            self.line(format!(
                "if (accc_enabled) accc_rt_will_store_within(&accc_here, {base}, {bits});"
            ));
        }
    }
}
