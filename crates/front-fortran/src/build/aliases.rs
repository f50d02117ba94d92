//! Finds the scalars that a compute construct may reach under two names, one of them a pointer's.
//!
//! The IR takes each scalar variable for storage of its own, so these become pointers instead.

use std::collections::{BTreeMap, HashSet};

use accc_ir::{Compute, ComputeKind, DataItem, Expr, ExprKind, Span, StmtKind, Type, VarId, visit};

use super::Builder;
use super::overlaps::changed_variables;
use super::variables::Naming;
use crate::words::Guard;

/// The variable in which, or through which, the place is found.
fn source_of(mut place: &Expr) -> Option<VarId> {
    while place.as_variable().is_none() {
        place = place.operands().first()?;
    }
    place.as_variable()
}

/// The variables in or through which the construct may store.
fn written_variables(compute: &Compute) -> HashSet<VarId> {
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
    visit::statements(&compute.body, &mut |statement| match &statement.kind {
        StmtKind::Loop(counted) => {
            copied.insert(counted.index);
            if let Some(directive) = &counted.directive {
                copied.extend(directive.private.iter().map(|it| it.variable));
                copied.extend(directive.reductions.iter().map(|it| it.variable));
            }
        }
        // This may be a reduction with no clause.
        StmtKind::Assign { place, value, .. } if compute.kind == ComputeKind::Parallel => value
            .walk(&mut |part| {
                copied.extend(
                    part.as_variable()
                        .filter(|&read| place.as_variable() == Some(read)),
                )
            }),
        _ => {}
    });
    copied
}

impl Naming<'_> {
    /// Whether it is itself a pointer to a scalar, and so may be anything of its type.
    fn is_scalar_pointer(&self) -> bool {
        !self.is_array()
            && matches!(self.host.guards.last(), Some(Guard::Associated(path)) if *path == self.host.path)
    }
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
            .map(|item| item.variable)
            .collect();
        let mut found = Vec::new();
        for &(variable, scalar) in &exposed {
            let declared = &self.module.variables[variable];
            let is_shared = declared.resident
                || compute.kind == ComputeKind::Kernels
                || in_clauses.contains(&variable);
            let is_plain = !declared.ty.is_pointer() && !declared.ty.is_aggregate();
            if is_plain
                && is_shared
                && !copied.contains(&variable)
                && exposed.iter().any(|&(other, naming)| {
                    other != variable
                        && (written.contains(&variable) || written.contains(&other))
                        && self.may_hold(naming, scalar)
                })
            {
                found.push(scalar.lineage.clone());
            }
        }
        let known = self.lessons.indirect.len();
        self.lessons.indirect.extend(found);
        self.lessons.indirect.len() > known
    }

    /// Whether `other` may be the scalar, or have it as an element or a component.
    fn may_hold(&self, other: &Naming<'a>, scalar: &Naming<'a>) -> bool {
        if other.lineage == scalar.lineage || !(other.is_pointed_to || scalar.is_pointed_to) {
            return false;
        }
        let name = scalar.lineage.components.last();
        if other.ty == scalar.ty {
            return scalar.is_scalar_pointer()
                || other.is_scalar_pointer()
                || name.is_some() && name == other.lineage.components.last();
        }
        let (mut pending, mut seen) = (Vec::from_iter(other.ty.record()), HashSet::new());
        while let Some(record) = pending.pop() {
            for field in &self.module.records[record].fields {
                let mut ty = &field.ty;
                while let Type::Array { element, .. } = ty {
                    ty = element;
                }
                if let Type::Record(inner) = *ty {
                    pending.extend(seen.insert(inner).then_some(inner));
                } else if *ty == scalar.ty.ir()
                    && (scalar.is_scalar_pointer() || name == Some(&field.name.as_str()))
                {
                    return true;
                }
            }
        }
        false
    }
}
