//! The names that `associate` and `select type` give in host code.

use accc_directive::{Result, unsupported};
use accc_ir::Span;

use super::Builder;
use super::characters::LETTER;
use super::designators::links;
use super::expressions::needed_by;
use super::values::Scalar;
use super::variables::{Bounds, Naming, declared_bounds};
use crate::outline::scopes::{Entity, Meaning, TypeSpec};
use crate::syntax::expression::{self, Argument};
use crate::syntax::piece::Piece;

impl<'a> Builder<'a, '_> {
    /// The type and rank of the selector of an `associate` name, and whether it is known to be packed.
    pub(super) fn selected(
        &mut self,
        name: &Entity<'a>,
        selector: Piece<'a>,
        span: Span,
    ) -> Result<(Scalar, usize, bool)> {
        if let Some(&known) = self.selectors.get(&name.key()) {
            return Ok(known);
        }
        let outer = self.outline.scopes.all[name.scope]
            .parent
            .unwrap_or(name.scope);
        if let Some((class, rank)) = self.in_scope(outer, |this| this.class_selector(selector)) {
            let ty = match (name.symbol.ty, class.symbol.ty) {
                (Some(_), _) => self.declared_type(name, span)?,
                // With no guard, as under `class default`, it has its declared type.
                (None, Some(TypeSpec::Polymorphic(declared))) if declared != "*" => {
                    let record = self.record_named(class.scope, declared, span)?;
                    self.derived(record)
                }
                (None, _) => self.declared_type(&class, span)?,
            };
            return match ty {
                LETTER => Err(unsupported(span, "`type is (character(*))`")),
                ty => Ok((ty, rank, rank == 0)),
            };
        }
        let (_, actual) = self.in_scope(outer, |this| {
            this.with_pending(|this| this.actual(&expression::parse(selector)?))
        });
        let actual = actual.map_err(|fault| needed_by(fault, span))?;
        let known = (actual.ty(), actual.rank(), actual.is_packed());
        self.selectors.insert(name.key(), known);
        Ok(known)
    }

    /// An `associate` name in host code is a variable of its own, which overlaps its selector.
    pub(super) fn associate(
        &mut self,
        naming: &mut Naming<'a>,
        selector: Piece<'a>,
        span: Span,
    ) -> Result<()> {
        let (_, rank, is_packed) = self.selected(&naming.first, selector, span)?;
        (naming.bounds, naming.counts_from_one) = (vec![Bounds::default(); rank], false);
        (
            naming.host.rank,
            naming.host.may_have_strides,
            naming.is_packed,
        ) = (rank, rank > 0, is_packed);
        let scopes = &self.outline.scopes;
        let is_name = |mut part: Piece<'a>| {
            let name = part.name()?;
            part.group();
            part.is_empty().then(|| name.code())
        };
        let names: Option<Vec<_>> = selector.split(b'%').into_iter().map(is_name).collect();
        if let (Some([first, components @ ..]), Some(outer)) =
            (names.as_deref(), scopes.all[naming.first.scope].parent)
            && let (Meaning::Declared(entity), _) | (Meaning::Undeclared(entity), true) =
                (scopes.look_up(outer, first), selector.code() == *first)
            && (entity.symbol.unsupported.is_none() || entity.symbol.selector().is_some())
        {
            let guarded = components.is_empty().then_some(naming.ty);
            let mut whole = self.root_naming_as(first, entity, guarded, span)?;
            let mut parent: Option<Entity> = None;
            naming.selector_hops = whole.hops();
            for name in components {
                let ty = parent.map_or(Ok(whole.ty), |it| self.declared_type(&it, span))?;
                let component = self.component_named(ty, name, span)?.entity;
                whole.is_pointed_to |= component.symbol.is_pointer;
                whole.is_unplaced = component.symbol.is_pointer;
                naming.selector_hops += usize::from(component.symbol.is_deferred());
                (whole.lineage.components).extend(self.name_in_lineage(&component));
                parent = Some(component);
            }
            naming.is_part = whole.is_part || selector.code() != *first;
            naming.is_unplaced = whole.is_unplaced || selector.code().ends_with(')');
            (naming.root, naming.is_overlaid) = (whole.root, whole.is_overlaid);
            (naming.lineage, naming.is_pointed_to, naming.is_target) =
                (whole.lineage, whole.is_pointed_to, whole.is_target);
        }
        Ok(())
    }

    /// The declaration and rank of a selector that device code cannot use under its own name.
    fn class_selector(&mut self, selector: Piece<'a>) -> Option<(Entity<'a>, usize)> {
        let links = links(selector).ok()?;
        let (last, parents) = links.split_last()?;
        let entity = match parents {
            [] => self.entity(last.name, last.span).ok()?,
            _ => {
                let parent = self.type_along(parents).ok()?;
                self.find_component(parent, last.name, last.span)?.entity
            }
        };
        entity.symbol.needs_type_guard().then_some(())?;
        let Some(subscripts) = &last.subscripts else {
            return Some((entity, declared_bounds(&entity.symbol).len()));
        };
        let mut rank = 0;
        for subscript in subscripts {
            match subscript {
                Argument::Triplet(_) => rank += 1,
                Argument::Value(index) | Argument::Keyword(_, index) => {
                    self.with_pending(|this| this.integer(index)).1.ok()?;
                }
            }
        }
        Some((entity, rank))
    }
}
