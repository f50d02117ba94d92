//! Common blocks in clauses and routines.
//!
//! A routine's member stands for the one in the same place of the block as the calling procedure
//! declares it, so that the compute construct knows the memory by one variable.

use accc_directive::{Result, unsupported};
use accc_ir::BinaryOp::{Add, Max, Multiply, Subtract};
use accc_ir::{DataAction, DataItem, Expr, Extent, Range, Section, Span, Type, VarId};

use super::Builder;
use super::designators::Reached;
use super::values::{Scalar, binary, wide, wide_constant, wrong_type};
use super::variables::element_count;
use crate::outline::scopes::{Entity, ScopeId};

/// The address just past a whole variable's section.
fn end_of(section: &Section, span: Span) -> Expr {
    let bytes = match section.ranges.first() {
        Some(it) => binary(
            Multiply,
            wide(it.count.clone()),
            wide(it.stride_bytes.clone()),
        ),
        None => Expr::int(section.element_bytes, Type::I64, span),
    };
    binary(Add, section.base.clone().convert(&Type::I64), bytes)
}

impl<'a> Builder<'a, '_> {
    /// The items for `/block/` in a data clause. Each member has counts of its own, unless a construct
    /// must hold the storage in one piece because `equivalence` may lengthen it.
    pub(super) fn common_items(
        &mut self,
        block: &str,
        action: DataAction,
        is_unstructured: bool,
        span: Span,
    ) -> Result<Vec<DataItem>> {
        use DataAction::{Copy, CopyIn, CopyOut, Create};
        let scopes = &self.outline.scopes;
        let mut declarations = scopes
            .chain(self.scope)
            .map(|it| (it, scopes.all[it].commons.get(block)));
        let Some((scope, Some(names))) = declarations.find(|it| it.1.is_some()) else {
            return Err(wrong_type(
                span,
                format!("no common block `/{block}/` is declared here"),
            ));
        };
        let members = Vec::from_iter(names.iter().filter_map(|name| scopes.own(scope, name)));
        let items = members.iter().map(|&it| self.whole_item(it, action, span));
        let mut items = items.collect::<Result<Vec<_>>>()?;
        for (item, member) in items.iter_mut().zip(&members) {
            item.modifiers.keeps_neighbours = !member.symbol.is_pointer;
        }
        // A pointer's item is its target, which lies outside the block, and a module's `declare` has
        // mapped each member already.
        let is_storage = matches!(action, Copy | CopyIn | CopyOut | Create)
            && members
                .iter()
                .all(|it| !it.symbol.is_pointer && it.symbol.lasting_action().is_none());
        let overlays = self.overlays(scope, names);
        let is_one_piece = is_storage && !overlays.is_empty() && !is_unstructured;
        let (Some(first), Some(last), true) = (items.first(), items.last(), is_one_piece) else {
            return Ok(items);
        };
        let mut end = end_of(&last.section, span);
        for &overlay in &overlays {
            if let Ok(item) = self.whole_item(overlay, action, span) {
                end = binary(Max, end, end_of(&item.section, span));
            }
        }
        let base = first.section.base.clone();
        let bytes = Range {
            start: wide_constant(0, span),
            count: binary(Subtract, end, base.clone().convert(&Type::I64)),
            stride_bytes: wide_constant(1, span),
            holds_pointers: false,
            lower: None,
        };
        let whole = DataItem {
            text: format!("/{block}/"),
            is_direct: false,
            section: Section {
                base,
                element_bytes: 1,
                ranges: vec![bytes],
                extent: Extent::UpperBound,
            },
            ..first.clone()
        };
        items.insert(0, whole);
        Ok(items)
    }

    fn whole_item(
        &mut self,
        entity: Entity<'a>,
        action: DataAction,
        span: Span,
    ) -> Result<DataItem> {
        let naming = self.root_naming(entity.name, entity, span)?;
        let reached = Reached {
            object: self.host_object(naming, span)?,
            holder: None,
        };
        self.data_item(reached, None, entity.name, action, span)
    }

    /// The variables that `equivalence` lays over these, and which may lengthen their block.
    fn overlays(&self, scope: ScopeId<'a>, members: &[&'a str]) -> Vec<Entity<'a>> {
        let (scopes, mut names) = (&self.outline.scopes, members.to_vec());
        let sets = &scopes.all[scope].equivalences;
        while let Some(name) = (sets.iter())
            .filter(|set| set.iter().any(|it| names.contains(it)))
            .find_map(|set| set.iter().find(|it| !names.contains(it)))
        {
            names.push(name);
        }
        names[members.len()..]
            .iter()
            .filter_map(|name| scopes.own(scope, name))
            .collect()
    }

    /// The block that holds the entity, and its position there.
    pub(super) fn common_place(&self, entity: &Entity<'a>) -> Option<(&'a str, usize)> {
        let mut blocks = self.outline.scopes.all[entity.scope].commons.iter();
        blocks.find_map(|(block, members)| {
            Some((
                *block,
                members.iter().position(|member| *member == entity.name)?,
            ))
        })
    }

    /// One member that is equivalenced to a longer array may put that over the others.
    pub(super) fn is_overlaid(&self, entity: &Entity<'a>) -> bool {
        let scope = &self.outline.scopes.all[entity.scope];
        let block = self.common_place(entity).map(|(block, _)| block);
        let members = block.iter().flat_map(|block| &scope.commons[block]);
        let mut members = members.filter_map(|member| scope.symbols.get(member));
        entity.symbol.is_overlaid || members.any(|member| member.is_overlaid)
    }

    /// The type and number of elements of each member, up to the one at `last`.
    pub(super) fn common_layout(
        &mut self,
        scope: ScopeId<'a>,
        block: &str,
        last: usize,
        span: Span,
    ) -> Option<Vec<(Scalar, i128)>> {
        let scopes = &self.outline.scopes;
        let member = |name: &&str| {
            let entity = scopes
                .own(scope, name)
                .filter(|entity| !entity.symbol.is_pointer && entity.symbol.length.is_none())?;
            let count = element_count(&self.fixed_shape(&entity, span).ok()?, span)?.as_int()?;
            Some((self.declared_type(&entity, span).ok()?, count))
        };
        scopes.all[scope]
            .commons
            .get(block)?
            .get(..=last)?
            .iter()
            .map(member)
            .collect()
    }

    /// The calling procedure's variable for one that a routine uses.
    pub(super) fn callers_variable(
        &mut self,
        variable: VarId,
        may_change: bool,
        span: Span,
    ) -> Result<VarId> {
        let first = self.namings.get(&variable).map(|naming| naming.first);
        let Some((first, (block, position))) =
            first.and_then(|first| Some((first, self.common_place(&first)?)))
        else {
            return Ok(variable);
        };
        let scopes = &self.outline.scopes;
        if first.symbol.origin.is_some()
            || scopes.chain(self.scope).any(|scope| scope == first.scope)
        {
            return Ok(variable);
        }
        let layout = self.common_layout(first.scope, block, position, span);
        let own = scopes
            .chain(self.scope)
            .find(|&scope| scopes.all[scope].commons.contains_key(block));
        let own = own.filter(|&own| {
            layout.is_some() && self.common_layout(own, block, position, span) == layout
        });
        if let Some(entity) =
            own.and_then(|own| scopes.own(own, scopes.all[own].commons[block][position]))
            && entity.symbol.unsupported.is_none()
            && let naming = self.root_naming(entity.name, entity, span)?
            && let Some(own) = self.host_object(naming, span)?.variable
            && self.module.variables[own].ty == self.module.variables[variable].ty
        {
            let what = format!("a routine that changes the common scalar `{}`", first.name);
            return match may_change && !self.module.variables[own].resident {
                true => Err(unsupported(span, what).with_note("put its block in `declare`")),
                false => Ok(own),
            };
        }
        let what = format!(
            "a routine's use of `{}` in `/{block}/`, which this procedure does not declare alike,",
            first.name
        );
        Err(unsupported(span, what))
    }
}
