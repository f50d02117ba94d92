//! What the text of an argument or operand proves about its type and rank.

use super::designators::{all_subscripts, is_range};
use super::dummies::Dummy;
use crate::outline::Outline;
use crate::outline::scopes::{Category, Entity, Meaning, ScopeId, TypeSpec};
use crate::syntax::piece::Piece;

/// Kinds are left out, so two of these can prove types different but never the same.
#[derive(Clone, PartialEq)]
pub enum Type<'a> {
    Intrinsic(Category),
    /// Its name where it is defined, then those of the types that it extends.
    Derived(Vec<&'a str>),
}

#[derive(Clone, Default)]
pub struct Actual<'a> {
    pub keyword: Option<&'a str>,
    pub text: Option<Piece<'a>>,
    pub ty: Option<Type<'a>>,
    pub rank: Option<usize>,
}

impl Actual<'_> {
    pub fn is_derived(&self) -> bool {
        matches!(self.ty, Some(Type::Derived(_)))
    }

    /// Whether no intrinsic assignment can give this target that value.
    pub fn cannot_hold(&self, value: &Self) -> bool {
        match (&self.ty, &value.ty) {
            (Some(Type::Derived(own)), Some(Type::Derived(other))) => !other.contains(&own[0]),
            (Some(_), Some(_)) => self.is_derived() != value.is_derived(),
            _ => false,
        }
    }
}

impl<'a> Outline<'a> {
    fn type_of(&self, ty: TypeSpec<'a>, scope: ScopeId<'a>) -> Option<Type<'a>> {
        let name = match ty {
            TypeSpec::Intrinsic(category, _) => return Some(Type::Intrinsic(category)),
            TypeSpec::Character => return Some(Type::Intrinsic(Category::Character)),
            TypeSpec::Derived(name) | TypeSpec::Polymorphic(name) => name,
        };
        let own_name = |id: ScopeId<'a>| {
            let definition = &self.scopes.all[id];
            let entity = (definition.parent).and_then(|it| self.scopes.own(it, definition.name));
            (entity.and_then(|it| it.symbol.origin)).map_or(definition.name, |it| it.1)
        };
        let lineage = Vec::from_iter(self.lineage(self.scopes.type_named(scope, name)?.1));
        let is_whole = self.scopes.all[*lineage.last()?].extends.is_none();
        is_whole.then(|| Type::Derived(lineage.into_iter().map(own_name).collect()))
    }

    pub(super) fn actual(&self, mut text: Piece<'a>, scope: ScopeId<'a>) -> Actual<'a> {
        let keyword = text.name_and_equals().map(Piece::code);
        let (ty, rank) = (self.variable_facts(text, scope))
            .unwrap_or_else(|| (self.result_type(text, scope), None));
        Actual {
            keyword,
            text: Some(text),
            ty,
            rank,
        }
    }

    fn variable_facts(
        &self,
        text: Piece<'a>,
        scope: ScopeId<'a>,
    ) -> Option<(Option<Type<'a>>, Option<usize>)> {
        let designated = self.designated(text, scope)?;
        let (entity, symbol) = (designated.entity, designated.entity.symbol);
        // An implicit type may hide a procedure, and `select rank` changes an assumed rank.
        let is_plain = symbol.unsupported.is_none()
            && symbol.model.is_none()
            && symbol.dimensions.is_none_or(|it| it.code() != "..");
        is_plain.then_some(())?;
        let ty = match designated.is_complex_part {
            true => Some(Type::Intrinsic(Category::Real)),
            false => (self.scopes.type_spec(&entity)).and_then(|it| self.type_of(it, entity.scope)),
        };
        let is_no_vector = |it: &Piece<'a>| is_range(it) || self.gives_scalars(*it, scope);
        let has_no_vector = all_subscripts(text).iter().all(is_no_vector);
        Some((ty, has_no_vector.then_some(designated.rank)))
    }

    /// Of a structure constructor, or a reference to a function whose source is at hand.
    fn result_type(&self, text: Piece<'a>, scope: ScopeId<'a>) -> Option<Type<'a>> {
        let (name, entity) = self.referenced(text, scope)?;
        let Some(body) = entity.symbol.interface() else {
            return self.type_of(TypeSpec::Derived(name), scope);
        };
        self.type_of(self.scopes.result_variable(body)?.symbol.ty?, body)
    }

    /// The result variable, if the text is a reference to a function whose source is at hand.
    pub(super) fn function_result(
        &self,
        text: Piece<'a>,
        scope: ScopeId<'a>,
    ) -> Option<Entity<'a>> {
        let body = self.referenced(text, scope)?.1.symbol.interface()?;
        self.scopes.result_variable(body)
    }

    /// The name in `name(…)` and what it means, unless it is generic.
    fn referenced(&self, mut text: Piece<'a>, scope: ScopeId<'a>) -> Option<(&'a str, Entity<'a>)> {
        let name = text.name()?.code();
        text.group()?;
        (text.is_empty() && self.scopes.specifics(scope, name).is_empty()).then_some(())?;
        let Meaning::Declared(entity) = self.scopes.look_up(scope, name) else {
            return None;
        };
        Some((name, entity))
    }

    /// False only if the dummy certainly cannot take it.
    pub(super) fn may_take(&self, dummy: &Dummy<'a>, actual: &Actual<'a>) -> bool {
        let wanted = dummy.ty.and_then(|(ty, scope)| self.type_of(ty, scope));
        let may_have_type = match (&wanted, &actual.ty) {
            (Some(Type::Derived(wanted)), Some(Type::Derived(own))) if dummy.is_class() => {
                own.contains(&wanted[0])
            }
            (Some(Type::Derived(wanted)), Some(Type::Derived(own))) => own[0] == wanted[0],
            (Some(wanted), Some(own)) => wanted == own,
            _ => true,
        };
        may_have_type && (dummy.rank.zip(actual.rank)).is_none_or(|(wanted, own)| wanted == own)
    }
}
