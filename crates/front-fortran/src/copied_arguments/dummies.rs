//! The dummies of a procedure, from its source or from a module file.

use crate::outline::Outline;
use crate::outline::scopes::{Category, Entity, KindSpec, ScopeId, TypeSpec};
use crate::syntax::piece::Piece;

#[derive(Clone, Copy, Default)]
pub struct Dummy<'a> {
    pub name: &'a str,
    /// With the scope that names it. None if it is not known.
    pub ty: Option<(TypeSpec<'a>, ScopeId<'a>)>,
    /// None if it takes any, being elemental or of assumed rank.
    pub rank: Option<usize>,
    /// Whether it takes its shape from the actual argument, in a procedure that may reach a directive.
    pub is_shaped: bool,
    pub is_contiguous: bool,
    pub is_optional: bool,
    pub is_target: bool,
}

impl<'a> Dummy<'a> {
    pub fn is_class(&self) -> bool {
        matches!(self.ty, Some((TypeSpec::Polymorphic(_), _)))
    }

    /// Reads one of `Symbol::dummies`.
    fn listed(mut text: Piece<'a>, scope: ScopeId<'a>) -> Self {
        let mut dummy = Self {
            name: text.name().map_or("", Piece::code),
            ..Self::default()
        };
        let intrinsic = |category| Some((TypeSpec::Intrinsic(category, KindSpec::Default), scope));
        for mut item in text.group().map_or(Vec::new(), |it| it.split(b',')) {
            match (item.name().map(Piece::code), item.group().map(Piece::code)) {
                (None, _) => dummy.rank = item.number().map(|it| it as usize),
                (Some("shaped"), _) => dummy.is_shaped = true,
                (Some("contiguous"), _) => dummy.is_contiguous = true,
                (Some("optional"), _) => dummy.is_optional = true,
                (Some("target"), _) => dummy.is_target = true,
                (Some("integer"), _) => dummy.ty = intrinsic(Category::Integer),
                (Some("real"), _) => dummy.ty = intrinsic(Category::Real),
                (Some("complex"), _) => dummy.ty = intrinsic(Category::Complex),
                (Some("logical"), _) => dummy.ty = intrinsic(Category::Logical),
                (Some("character"), _) => dummy.ty = Some((TypeSpec::Character, scope)),
                (Some("type"), Some(name)) => dummy.ty = Some((TypeSpec::Derived(name), scope)),
                (Some("class"), Some(name)) => {
                    dummy.ty = Some((TypeSpec::Polymorphic(name), scope))
                }
                _ => {}
            }
        }
        dummy
    }
}

impl<'a> Outline<'a> {
    pub(super) fn dummies_of(&self, procedure: &Entity<'a>) -> Vec<Dummy<'a>> {
        let Some(id) = procedure.symbol.interface() else {
            let listed = procedure.symbol.dummies.map(|it| it.split(b','));
            let dummy = |item| Dummy::listed(item, procedure.scope);
            return listed.into_iter().flatten().map(dummy).collect();
        };
        let body = &self.scopes.all[id];
        let dummy = |&name: &&'a str| {
            let entity = self.scopes.own(id, name);
            let symbol = entity.map(|it| it.symbol).unwrap_or_default();
            let rank = match symbol.dimensions {
                Some(it) => (it.code() != "..").then(|| it.split(b',').len()),
                None => (!body.is_elemental).then_some(0),
            };
            let assumes_shape = symbol.dimensions.is_some()
                && !symbol.is_deferred()
                && (rank.is_none() || symbol.has_descriptor());
            Dummy {
                name,
                ty: entity.and_then(|it| Some((self.scopes.type_spec(&it)?, id))),
                rank,
                is_shaped: assumes_shape && !body.is_pure,
                is_contiguous: symbol.is_contiguous,
                is_optional: symbol.is_optional,
                is_target: symbol.is_target,
            }
        };
        body.members.iter().map(dummy).collect()
    }
}
