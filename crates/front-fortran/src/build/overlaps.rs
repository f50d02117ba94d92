//! Checks what the building of a compute construct took on trust, so that it can be built again.
//!
//! Each path that the host follows becomes a variable of its own. That is sound only if its
//! subscripts do not change, and if the construct reaches the same memory by no other variable.

use std::collections::{BTreeMap, HashMap, HashSet};

use accc_directive::{Result, unsupported};
use accc_ir::captures::changed_variables;
use accc_ir::{Compute, DataAction, DataItem, Extent, StmtKind, VarId, visit};

use super::Builder;
use super::aliases::written_variables;
use super::designators::Reached;
use super::variables::{Lineage, Naming};
use crate::outline::scopes::EntityKey;

#[derive(Default)]
pub struct Lessons<'a> {
    /// The scalars in subscripts that the host evaluates.
    pub trusted: Vec<VarId>,
    /// Scalars whose value on the device may not be the host's.
    pub changing: HashSet<VarId>,
    /// Device code finds the components of these in the device's copy.
    pub opened: HashSet<Lineage<'a>>,
    /// The arrays in these may be one and the same.
    pub aliased: HashSet<EntityKey<'a>>,
    /// Scalars that a pointer may reach under another name, so that neither name can have a copy.
    pub indirect: HashSet<Lineage<'a>>,
}

impl<'a> Builder<'a, '_> {
    /// Makes `present` each array that lies within a record in one of the construct's own clauses,
    /// where an implicit `copy` would overrule that clause. A scalar that has become indirect keeps
    /// its implicit `copy`, whatever the `default`, and an array the clause of a `data` construct.
    pub(super) fn cover_parts(
        &mut self,
        items: &mut Vec<DataItem>,
        enclosing_data: &[usize],
    ) -> Result<()> {
        let lies_in = |part: &Naming<'a>, whole: &Naming<'a>| {
            let (inner, outer) = (&part.lineage.components, &whole.lineage.components);
            part.lineage.root == whole.lineage.root
                && inner.len() > outer.len()
                && inner.starts_with(outer)
                && part.hops() == whole.hops()
        };
        let enclosing_action = |array: &Naming<'a>| {
            let enclosing = enclosing_data.iter().rev();
            let enclosing = enclosing.filter_map(|&data| self.module.constructs.get(data));
            let item = enclosing.flat_map(|data| &data.data).find(|item| {
                self.namings.get(&item.variable).is_some_and(|named| {
                    !named.is_pointed_to
                        && named.first.key() == array.first.key()
                        && named.host.path == array.host.path
                })
            })?;
            Some(match item.action {
                DataAction::DevicePointer => item.action,
                _ => DataAction::Present,
            })
        };
        let action = |variable: &VarId| {
            let part = &self.namings[variable];
            let is_indirect = self.lessons.indirect.contains(&part.lineage);
            if !(part.is_array() || is_indirect)
                || items.iter().any(|item| item.variable == *variable)
            {
                return None;
            }
            let mut wholes = items
                .iter()
                .filter_map(|item| self.namings.get(&item.variable));
            if wholes.any(|whole| lies_in(part, whole)) {
                Some(DataAction::Present)
            } else if part.is_array() && self.lessons.aliased.contains(&part.lineage.root) {
                enclosing_action(part)
            } else if self.module.variables[*variable].read_only {
                is_indirect.then_some(DataAction::CopyIn)
            } else {
                is_indirect.then_some(DataAction::Copy)
            }
        };
        let covered: BTreeMap<_, _> = self
            .named
            .iter()
            .filter_map(|(variable, &(_, span))| Some((*variable, (span, action(variable)?))))
            .collect();
        for (variable, (span, action)) in covered {
            let (ty, name) = (
                self.namings[&variable].ty,
                self.module.variables[variable].name.clone(),
            );
            let reached = Reached {
                object: self.whole(variable, ty, self.namings[&variable].is_packed, span),
                holder: None,
            };
            let mut item = self.data_item(reached, None, &name, action, span)?;
            item.implicit = true;
            if action == DataAction::Present {
                item.section.extent = Extent::UpperBound;
            }
            items.push(item);
        }
        Ok(())
    }

    /// Says whether the construct must be built again.
    pub(super) fn learn_from(&mut self, compute: &Compute, items: &[DataItem]) -> Result<bool> {
        let mut private: Vec<_> = compute.private.iter().collect();
        visit::statements(&compute.body, &mut |statement| {
            if let StmtKind::Loop(counted) = &statement.kind {
                private.extend(
                    counted
                        .directive
                        .iter()
                        .flat_map(|directive| &directive.private),
                );
            }
        });
        let mut used: BTreeMap<_, _> = private
            .iter()
            .map(|private| (private.variable, private.span))
            .collect();
        let mut changed = changed_variables(&compute.body);
        changed.extend(used.keys());
        visit::expressions(&compute.body, &mut |expr| {
            used.extend(expr.as_variable().map(|variable| (variable, expr.span)))
        });
        // A record that is reduced whole must be reached whole.
        let mut reduced: Vec<_> = compute.memory_reductions.iter().collect();
        visit::statements(&compute.body, &mut |stmt| {
            if let accc_ir::StmtKind::Loop(counted) = &stmt.kind {
                reduced.extend(
                    counted
                        .directive
                        .iter()
                        .flat_map(|it| &it.memory_reductions),
                );
            }
        });
        used.extend(reduced.iter().filter_map(|it| Some((it.root()?, it.span))));

        let lessons = &mut self.lessons;
        let has_trusted_wrongly = lessons
            .trusted
            .drain(..)
            .any(|variable| changed.contains(&variable) || lessons.changing.contains(&variable));
        lessons.changing.extend(&changed);
        if has_trusted_wrongly {
            return Ok(true);
        }
        self.check_overlays(compute, &used)?;
        if self.learn_aliases(compute, items, &used) {
            return Ok(true);
        }
        let lessons = &mut self.lessons;
        let written = written_variables(compute);
        let mut families: HashMap<_, Vec<_>> = HashMap::new();
        for (variable, span) in used {
            if let Some(naming) = self.namings.get(&variable) {
                families
                    .entry(naming.lineage.root)
                    .or_default()
                    .push((variable, naming, span));
            }
        }
        let (mut has_learnt, mut clashes) = (false, Vec::new());
        for family in families.values() {
            for ((outer, whole, _), (inner, part, span)) in family
                .iter()
                .flat_map(|one| family.iter().map(move |other| (one, other)))
            {
                let (root, variables) = (
                    whole.lineage.root,
                    [outer, inner].map(|id| &self.module.variables[*id]),
                );
                if outer == inner
                    || !part
                        .lineage
                        .components
                        .starts_with(&whole.lineage.components)
                {
                    continue;
                }
                let is_renamed = whole.first.key() != part.first.key();
                if is_renamed && whole.lineage != part.lineage && written.contains(inner) {
                    let component = part.lineage.components.last().map(|&it| it.to_owned());
                    self.module.pointed_members.extend(component);
                }
                has_learnt |= if whole.lineage != part.lineage && !is_renamed {
                    lessons.opened.insert(whole.lineage.clone())
                } else if variables.iter().all(|variable| variable.ty.is_pointer()) {
                    continue;
                } else if is_renamed {
                    // No opening joins an `associate` name to what holds it, so both become pointers.
                    let is_written = written.contains(outer) || written.contains(inner);
                    let scalars = [whole, part].into_iter().filter(|it| !it.is_array());
                    let scalars = Vec::from_iter(scalars.map(|it| it.lineage.clone()));
                    if !is_written && !scalars.is_empty() && whole.ty.record().is_none() {
                        continue;
                    }
                    let known = lessons.indirect.len();
                    lessons.indirect.extend(scalars);
                    lessons.aliased.insert(root) || lessons.indirect.len() > known
                } else if whole.is_array() && part.is_array() {
                    lessons.aliased.insert(root)
                } else if changed.contains(outer) || variables[0].ty.is_aggregate() {
                    lessons.opened.insert(Lineage {
                        root,
                        components: Vec::new(),
                    })
                } else {
                    continue;
                };
                clashes.push((*span, variables.map(|variable| &variable.name)));
            }
        }
        match clashes
            .into_iter()
            .min_by_key(|(span, names)| (span.start, *names))
        {
            Some((span, [outer, inner])) if !has_learnt => Err(unsupported(
                span,
                format!("using both `{inner}` and `{outer}`, which may overlap, in one construct"),
            )),
            _ => Ok(has_learnt),
        }
    }
}
