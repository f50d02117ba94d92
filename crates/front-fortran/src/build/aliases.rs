//! Finds what a compute construct may reach under two names, through a pointer or a `target` dummy.
//!
//! The IR takes each scalar and each array for storage of its own, so these become pointers instead.

use std::collections::{BTreeMap, HashSet};

use accc_directive::{Result, unsupported};
use accc_ir::captures::changed_variables;
use accc_ir::{
    Compute, ComputeKind, DataItem, Expr, ExprKind, LoopMode, Span, Stmt, StmtKind, Type, VarId,
    visit,
};

use super::Builder;
use super::variables::Naming;

/// The variable in which, or through which, the place is found.
pub fn source_of(mut place: &Expr) -> Option<VarId> {
    while place.as_variable().is_none() {
        place = place.operands().first()?;
    }
    place.as_variable()
}

/// The variables in or through which the construct may store.
pub fn written_variables(compute: &Compute) -> HashSet<VarId> {
    let mut written = changed_variables(&compute.body);
    visit::statements(&compute.body, &mut |statement| match &statement.kind {
        StmtKind::Assign { place, .. } => written.extend(source_of(place)),
        StmtKind::Atomic(atomic) => written.extend(source_of(&atomic.target)),
        _ => {}
    });
    visit::expressions(&compute.body, &mut |expr| {
        if let ExprKind::Call { arguments, .. } = &expr.kind {
            let lent = arguments.iter().filter(|argument| argument.ty.is_pointer());
            written.extend(lent.filter_map(source_of));
        }
    });
    written
}

/// The scalars of which threads have, or may get, copies of their own.
fn copied_variables(compute: &Compute) -> HashSet<VarId> {
    let mut copied: HashSet<_> = compute.private.iter().map(|it| it.variable).collect();
    copied.extend(compute.reductions.iter().map(|it| it.variable));
    visit::statements(&compute.body, &mut |statement| {
        let StmtKind::Loop(counted) = &statement.kind else {
            return;
        };
        copied.insert(counted.index);
        let Some(directive) = &counted.directive else {
            return;
        };
        copied.extend(directive.private.iter().map(|it| it.variable));
        copied.extend(directive.reductions.iter().map(|it| it.variable));
        let is_shared_out = matches!(directive.mode, None | Some(LoopMode::Independent));
        if is_shared_out && compute.kind == ComputeKind::Parallel {
            copied.extend(self_updating(&counted.body));
        }
    });
    copied
}

/// The scalars that may be reductions with no clause.
fn self_updating(body: &[Stmt]) -> Vec<VarId> {
    let mut found = Vec::new();
    visit::statements(body, &mut |statement| {
        if let StmtKind::Assign { place, value } = &statement.kind {
            found.extend(place.as_variable().filter(|&own| value.mentions(own)));
        }
    });
    found
}

impl<'a> Builder<'a, '_> {
    /// Says whether it found any that were not known.
    pub(super) fn learn_aliases(
        &mut self,
        compute: &Compute,
        items: &[DataItem],
        used: &BTreeMap<VarId, Span>,
    ) -> bool {
        let exposed: Vec<_> = used
            .keys()
            .filter_map(|variable| Some((*variable, self.namings.get(variable)?)))
            .filter(|(_, naming)| naming.is_pointed_to || naming.is_target)
            .collect();
        let (written, copied) = (written_variables(compute), copied_variables(compute));
        let enclosing = compute.enclosing_data.iter();
        let enclosing = enclosing.filter_map(|&data| self.module.constructs.get(data));
        let in_clauses: HashSet<_> = enclosing
            .flat_map(|construct| &construct.data)
            .chain(items)
            .filter_map(|item| Some(&self.namings.get(&item.variable)?.lineage))
            .collect();
        let (mut found, mut roots) = (Vec::new(), Vec::new());
        for &(variable, naming) in &exposed {
            let declared = &self.module.variables[variable];
            let is_shared = declared.resident
                || compute.kind == ComputeKind::Kernels
                || naming.root.symbol.residence.is_some()
                || in_clauses.contains(&naming.lineage);
            let is_plain = !declared.ty.is_pointer() && !declared.ty.is_aggregate();
            let mut rivals = exposed
                .iter()
                .filter(|(other, _)| {
                    !copied.contains(&variable)
                        && (written.contains(&variable) || written.contains(other))
                })
                .map(|&(_, other)| other)
                .filter(|other| other.lineage != naming.lineage);
            if is_plain && is_shared && rivals.any(|other| self.may_hold(other, naming)) {
                found.push(naming.lineage.clone());
            } else if !naming.is_pointed_to
                && naming.is_array()
                && rivals.any(|other| self.may_be_one_argument(other, naming))
            {
                roots.push(naming.lineage.root);
            }
        }
        // Analysis would read such a component of a whole record once, before the pointer changes it.
        let pointers = exposed.iter().filter(|(_, it)| self.may_be_anywhere(it));
        let mut members = Vec::new();
        for (_, pointer) in pointers.filter(|(variable, _)| written.contains(variable)) {
            let fields = |it: &(_, &Naming<'a>)| self.fields_of_type(it.1, &pointer.ty.ir());
            members.extend(exposed.iter().flat_map(fields).map(str::to_owned));
        }
        self.module.pointed_members.extend(members);
        let lessons = &mut self.lessons;
        let known = lessons.indirect.len() + lessons.aliased.len();
        lessons.indirect.extend(found);
        lessons.aliased.extend(roots);
        lessons.indirect.len() + lessons.aliased.len() > known
    }

    /// Device compilers take it that a store of one type changes no value of another.
    pub(super) fn check_overlays(
        &self,
        compute: &Compute,
        used: &BTreeMap<VarId, Span>,
    ) -> Result<()> {
        let overlaid: Vec<_> = used
            .iter()
            .filter_map(|(variable, span)| Some((variable, self.namings.get(variable)?, *span)))
            .filter(|(_, naming, _)| naming.root.symbol.is_overlaid)
            .collect();
        let written = written_variables(compute);
        for (_, one, span) in overlaid.iter().filter(|it| written.contains(it.0)) {
            if let Some((_, other, _)) = overlaid.iter().find(|it| it.1.ty != one.ty) {
                let (one, other) = (one.written, other.written);
                let what = format!(
                    "changing `{one}` beside `{other}`, an equivalenced variable of another type,"
                );
                return Err(unsupported(*span, what));
            }
        }
        Ok(())
    }

    /// Whether it lies in a dummy argument that the standard lets change under another name.
    fn is_in_shared_dummy(&self, naming: &Naming<'a>) -> bool {
        let (root, symbol) = (naming.root, naming.root.symbol);
        symbol.is_target
            && !symbol.is_read_only
            && (symbol.dimensions.is_none() || !symbol.is_packed())
            && self.outline.scopes.all[root.scope]
                .members
                .contains(&root.name)
    }

    /// Whether it is a scalar that may be any variable, element or component of its type.
    fn may_be_anywhere(&self, naming: &Naming<'a>) -> bool {
        let is_dummy = naming.lineage.components.is_empty() && self.is_in_shared_dummy(naming);
        !naming.is_array() && (naming.is_unplaced || naming.is_overlaid || is_dummy)
    }

    /// Whether a caller may have passed a part of either's variable for the other's.
    fn may_share_argument(&self, one: &Naming<'a>, other: &Naming<'a>) -> bool {
        one.lineage.root != other.lineage.root
            && (self.is_in_shared_dummy(one) || self.is_in_shared_dummy(other))
    }

    fn may_be_one_argument(&self, one: &Naming<'a>, other: &Naming<'a>) -> bool {
        let [name, others] = [one, other].map(|it| it.lineage.components.last());
        let may_be_same = match one.ty == other.ty {
            true => name.is_none() || others.is_none() || name == others,
            false => {
                self.may_have_component(one, other, others.is_none())
                    || self.may_have_component(other, one, name.is_none())
            }
        };
        may_be_same && self.may_share_argument(one, other)
    }

    /// Whether `other` may be the scalar, or have it as an element or a component.
    fn may_hold(&self, other: &Naming<'a>, scalar: &Naming<'a>) -> bool {
        if !(other.is_pointed_to || scalar.is_pointed_to || self.may_share_argument(other, scalar))
        {
            return false;
        }
        if other.ty != scalar.ty {
            return self.may_have_component(other, scalar, self.may_be_anywhere(scalar));
        }
        let name = scalar.lineage.components.last();
        self.may_be_anywhere(scalar)
            || self.may_be_anywhere(other)
            || name.is_some() && name == other.lineage.components.last()
    }

    /// Whether `whole` has a component of the part's type, and of its name unless any will do.
    fn may_have_component(&self, whole: &Naming<'a>, part: &Naming<'a>, by_any_name: bool) -> bool {
        let mut fields = self.fields_of_type(whole, &part.ty.ir()).into_iter();
        fields.any(|field| by_any_name || part.lineage.components.last() == Some(&field))
    }

    /// The names of the components, at any depth, whose elements have the type.
    fn fields_of_type(&self, whole: &Naming<'a>, wanted: &Type) -> Vec<&str> {
        let (mut pending, mut seen) = (Vec::from_iter(whole.ty.record()), HashSet::new());
        let mut found = Vec::new();
        while let Some(record) = pending.pop() {
            for field in &self.module.records[record].fields {
                let mut ty = &field.ty;
                while let Type::Array { element, .. } = ty {
                    ty = element;
                }
                if let Type::Record(inner) = *ty {
                    pending.extend(seen.insert(inner).then_some(inner));
                }
                if ty == wanted {
                    found.push(field.name.as_str());
                }
            }
        }
        found
    }
}
