//! What is true of a whole source file's device code.

use std::collections::BTreeSet;

use accc_ir::{
    Callee, Expr, ExprKind, Module, Origin, RecordId, Stmt, StmtKind, Type, VarId, visit,
};

use crate::effects::Effects;
use crate::region::compute_of;
use crate::syntax::{self, Variables};

pub struct Unit {
    pub effects: Effects,
    /// What the file's functions do to records.
    in_functions: Stores,
    /// What all of its device code does to them.
    everywhere: Stores,
    /// The variables that some data clause names.
    mapped: Variables,
    /// Those scalars among them that some region assigns, so that the host's value may be out of date.
    pub changed_on_device: Variables,
    /// Among the aggregates that only regions read, those that may carry a value into one.
    pub carried: Variables,
    /// The records that may be on the device only in parts.
    pub parted: BTreeSet<RecordId>,
}

impl Unit {
    pub fn of(module: &Module) -> Self {
        let mut in_functions = Stores::default();
        for body in called_bodies(module) {
            in_functions.add(module, body);
        }
        // Another file's device code may pass anything.
        for (_, function) in module.functions.iter().filter(|(_, it)| it.exported) {
            in_functions.reads_tables |= function
                .parameters
                .iter()
                .any(|&it| is_table(&module.variables[it].ty));
        }
        let mut everywhere = in_functions.clone();
        let mut changed = Variables::new();
        for compute in module.constructs.iter().filter_map(compute_of) {
            everywhere.add(module, &compute.body);
            changed.extend(syntax::changed_variables(&compute.body));
        }
        let named = module
            .constructs
            .iter()
            .flat_map(|construct| &construct.data)
            .map(|item| item.variable);
        let resident = module
            .variables
            .iter()
            .filter(|(_, variable)| variable.resident);
        let mapped: Variables = named.chain(resident.map(|(id, _)| id)).collect();
        changed.retain(|variable| {
            mapped.contains(variable) && module.variables[*variable].ty.is_arithmetic()
        });
        let mut unit = Self {
            carried: Variables::new(),
            parted: crate::parted::types(module).collect(),
            effects: Effects::of(module),
            in_functions,
            changed_on_device: changed,
            mapped,
            everywhere,
        };
        unit.carried = crate::scratch::carried(module, &unit);
        unit
    }

    /// What a region's body, with the functions that it may call, does to records.
    pub fn stores_of(&self, module: &Module, body: &[Stmt]) -> Stores {
        let mut stores = if accc_ir::calls::callees(body).is_empty() {
            Stores::default()
        } else {
            self.in_functions.clone()
        };
        stores.add(module, body);
        stores
    }

    /// Whether the scalar may have a copy on the device, which need not agree with the host's.
    pub fn may_have_copy(&self, module: &Module, variable: VarId) -> bool {
        let root = match &module.variables[variable].origin {
            Origin::Path(place) => syntax::root_variable(place),
            _ => Some(variable),
        };
        root.is_some_and(|root| self.mapped.contains(&root))
    }

    /// Whether the host's value of this pointer member may be out of date, since device code stores pointers.
    pub fn may_repoint(&self, member: &Expr) -> bool {
        let stores = &self.everywhere;
        let is_spared = !(stores.unnamed_pointers
            || stores.indirect_pointers && stores.reads_tables)
            && matches!(&member.kind, ExprKind::Member { record, field }
            if matches!(record.ty, Type::Record(id) if !stores.may_change(id, *field)));
        stores.pointers && !is_spared
    }

    /// Whether a table of pointers may lead elsewhere on the device than on the host.
    pub fn may_move_rows(&self) -> bool {
        self.everywhere.rows
    }

    /// Whether device code may have changed this member since the host last saw it.
    pub fn may_be_stale(&self, module: &Module, member: &Expr) -> bool {
        // No device copy of it outlives a region. A Fortran dummy argument's might.
        let stays_on_host = matches!(&member.kind, ExprKind::Member { record, .. }
            if module.notation == accc_ir::Notation::C
                && record.as_variable().is_some_and(|root| module.variables[root].unaliased));
        !stays_on_host
            && matches!(&member.kind, ExprKind::Member { record, field } if matches!(record.ty, Type::Record(id) if self.everywhere.fields.contains(&(id, *field))))
    }
}

/// Those of the functions that can still run, now that some calls have been inlined.
fn called_bodies(module: &Module) -> Vec<&[Stmt]> {
    let used = module.used_functions().into_iter();
    Vec::from_iter(used.filter_map(|id| module.functions[id].body.as_deref()))
}

/// Whether the place is within one of device code's own variables, and so in no object of the host's.
pub fn is_local(module: &Module, place: &Expr) -> bool {
    match &place.kind {
        ExprKind::Variable(variable) => module.variables[*variable].origin == Origin::Local,
        ExprKind::Member { record, .. } => is_local(module, record),
        ExprKind::Element { base, .. } => points_to_local(module, base),
        _ => false,
    }
}

fn points_to_local(module: &Module, pointer: &Expr) -> bool {
    matches!(&pointer.kind, ExprKind::AddressOf(place) if is_local(module, place))
}

/// The parts of records that code may change, by type.
#[derive(Clone, Default)]
pub struct Stores {
    fields: BTreeSet<(RecordId, usize)>,
    records: BTreeSet<RecordId>,
    /// It may store a pointer somewhere other than in a pointer variable.
    pub pointers: bool,
    /// Such a pointer may be a member that `fields` and `records` do not cover.
    unnamed_pointers: bool,
    /// It stores a pointer through another. Only the host can have made that one lead to such a member.
    indirect_pointers: bool,
    /// It stores a pointer in an array of the host's.
    rows: bool,
    /// It uses a pointer to a pointer that may be the host's.
    reads_tables: bool,
    /// It calls a function whose body is in another file.
    calls_unknown: bool,
}

impl Stores {
    pub fn add(&mut self, module: &Module, block: &[Stmt]) {
        let mut subscripted = BTreeSet::new();
        visit::statements(block, &mut |stmt| match &stmt.kind {
            StmtKind::Assign { place, .. }
                if place.as_variable().is_none() || !place.ty.is_pointer() =>
            {
                self.place(module, place)
            }
            StmtKind::Atomic(atomic) => self.place(module, &atomic.target),
            _ => {}
        });
        visit::expressions(block, &mut |expr| {
            let is_read = matches!(
                expr.kind,
                ExprKind::Variable(_) | ExprKind::Member { .. } | ExprKind::Element { .. }
            );
            self.reads_tables |= is_read
                && is_table(&expr.ty)
                && !(expr.as_variable().is_some() && is_local(module, expr));
        });
        visit::expressions(block, &mut |expr| match &expr.kind {
            ExprKind::Element { base, .. } => drop(subscripted.insert(std::ptr::from_ref(&**base))),
            ExprKind::AddressOf(place) if is_local(module, place) => {
                if let ExprKind::Member { record, .. } = &place.kind {
                    let is_kept = !subscripted.contains(&std::ptr::from_ref(expr));
                    self.pointers |=
                        is_kept && !place.ty.is_aggregate() && holds_pointer(module, &record.ty);
                }
            }
            // A pointer to a member may be used to reach its neighbours.
            ExprKind::AddressOf(place) if !subscripted.contains(&std::ptr::from_ref(expr)) => {
                if let ExprKind::Member { record, .. } = &place.kind {
                    let is_contained = place.ty.is_aggregate();
                    if is_contained {
                        self.fields_of(module, place)
                    } else {
                        self.whole(module, &record.ty)
                    }
                }
            }
            ExprKind::Convert(operand)
                if operand.ty.is_pointer()
                    && expr.ty != Type::Bool
                    && operand.as_int().is_none() =>
            {
                for pointee in [&operand.ty, &expr.ty]
                    .into_iter()
                    .filter_map(Type::element)
                {
                    if points_to_local(module, operand) {
                        self.pointers |= holds_pointer(module, pointee);
                        continue;
                    }
                    self.unnamed_pointers |= is_bare_pointer(pointee);
                    self.whole(module, pointee);
                }
            }
            ExprKind::Call {
                callee: Callee::Function(id),
                arguments,
            } if module.functions[*id].body.is_none() => {
                self.calls_unknown |= arguments
                    .iter()
                    .any(|argument| holds_pointer(module, &argument.ty));
                let mut pointees = arguments
                    .iter()
                    .filter_map(|argument| argument.ty.element());
                let reaches_pointers = pointees.any(|pointee| holds_pointer(module, pointee));
                self.reads_tables |= is_table(&expr.ty);
                self.pointers |= reaches_pointers;
                self.unnamed_pointers |= reaches_pointers;
            }
            _ => {}
        });
    }

    fn place(&mut self, module: &Module, place: &Expr) {
        if is_local(module, place) {
            let is_in_union = place.any(&|part| matches!(part.ty, Type::Record(id) if module.has_alternatives(id) && holds_pointer(module, &part.ty)));
            self.pointers |= is_in_union || holds_pointer(module, &place.ty);
            return;
        }
        let is_named = match &place.kind {
            ExprKind::Member { .. } | ExprKind::Variable(_) => true,
            ExprKind::Element { base, .. } => {
                matches!(&base.kind, ExprKind::AddressOf(array) if array.as_variable().is_some())
            }
            _ => false,
        };
        self.rows |= matches!(place.kind, ExprKind::Element { .. }) && is_bare_pointer(&place.ty);
        self.indirect_pointers |= !is_named && is_bare_pointer(&place.ty);
        self.whole(module, &place.ty);
        self.fields_of(module, place);
    }

    fn fields_of(&mut self, module: &Module, place: &Expr) {
        if let ExprKind::Member { record, field } = &place.kind
            && let Type::Record(id) = record.ty
        {
            self.fields.insert((id, *field));
            if module.has_alternatives(id) {
                self.whole(module, &record.ty);
            }
        }
        match &place.kind {
            ExprKind::Member { record: outer, .. }
            | ExprKind::AddressOf(outer)
            | ExprKind::Element { base: outer, .. } => {
                let leaves_object =
                    outer.ty.is_pointer() && !matches!(outer.kind, ExprKind::AddressOf(_));
                if !leaves_object {
                    self.fields_of(module, outer);
                }
            }
            _ => {}
        }
    }

    fn whole(&mut self, module: &Module, ty: &Type) {
        match ty {
            Type::Pointer(_) => self.pointers = true,
            Type::Array { element, .. } => self.whole(module, element),
            Type::Record(id) if self.records.insert(*id) => {
                module.records[*id]
                    .fields
                    .iter()
                    .for_each(|field| self.whole(module, &field.ty));
            }
            _ => {}
        }
    }

    pub fn may_change(&self, record: RecordId, field: usize) -> bool {
        self.calls_unknown
            || self.records.contains(&record)
            || self.fields.contains(&(record, field))
    }
}

/// A pointer or an array of them, which as far as its type tells may lie in any record.
fn is_bare_pointer(ty: &Type) -> bool {
    match ty {
        Type::Array { element, .. } => is_bare_pointer(element),
        other => other.is_pointer(),
    }
}

fn is_table(ty: &Type) -> bool {
    ty.is_pointer() && ty.element().is_some_and(is_bare_pointer)
}

pub fn holds_pointer(module: &Module, ty: &Type) -> bool {
    match ty {
        Type::Array { element, .. } => holds_pointer(module, element),
        Type::Record(id) => module.records[*id]
            .fields
            .iter()
            .any(|field| holds_pointer(module, &field.ty)),
        other => other.is_pointer(),
    }
}
