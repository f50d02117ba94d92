//! The actual arguments for which a contiguous pointer can stand.

use super::second_form::INQUIRIES;
use crate::build::is_intrinsic;
use crate::outline::Outline;
use crate::outline::scopes::{Category, Entity, Meaning, ScopeId, TypeSpec};
use crate::syntax::piece::Piece;

/// A faulty file may have a type extend itself.
const MAX_ANCESTORS: usize = 256;

/// A variable, or a part of one that no array of parents holds.
#[derive(Clone, Copy)]
pub struct Designated<'a> {
    /// Its last name's declaration, or that of the selector behind it.
    pub entity: Entity<'a>,
    pub rank: usize,
    /// Whether gfortran can tell that it has no gaps.
    is_packed: bool,
    /// Its text up to the last subscripts, and the rank of that.
    pub whole: (Piece<'a>, usize),
    pub is_pointer: bool,
    /// Whether it starts with an `associate` name.
    pub is_alias: bool,
    /// The optional dummy that it starts with.
    pub optional: Option<&'a str>,
}

/// An actual argument that may have gaps.
pub struct Array<'a> {
    pub text: Piece<'a>,
    pub designated: Designated<'a>,
    pub ty: ElementType<'a>,
}

pub enum ElementType<'a> {
    Intrinsic(&'static str),
    Character,
    Derived(&'a str),
}

fn is_range(subscript: &Piece) -> bool {
    { *subscript }.until(b':').is_some()
}

/// Whether gfortran can tell that this section of an array without gaps has none.
fn is_simple(subscripts: &[Piece]) -> bool {
    let mut rest = subscripts.iter().skip_while(|it| it.code() == ":");
    rest.next().is_none_or(|it| it.split(b':').len() < 3) && !rest.any(is_range)
}

impl<'a> Outline<'a> {
    pub(super) fn designated(&self, text: Piece<'a>, scope: ScopeId<'a>) -> Option<Designated<'a>> {
        let mut found = None::<Designated>;
        for mut part in text.split(b'%') {
            let name = part.name()?;
            let whole = text.slice(0..text.range_of(name).end);
            let mut next = match found {
                Some(parent) if parent.rank == 0 => Designated {
                    is_alias: parent.is_alias,
                    optional: parent.optional,
                    ..declared(self.component(&parent.entity, name.code())?, whole)
                },
                Some(_) => return None,
                None => self.variable(name, scope)?,
            };
            if let Some(subscripts) = part.group() {
                let subscripts = subscripts.split(b',');
                // That would be a substring, or a function's arguments.
                (next.rank > 0).then_some(())?;
                next.rank = subscripts.iter().filter(|it| is_range(it)).count();
                next.is_packed &= is_simple(&subscripts);
            }
            found = Some(part.is_empty().then_some(next)?);
        }
        found
    }

    fn variable(&self, name: Piece<'a>, scope: ScopeId<'a>) -> Option<Designated<'a>> {
        let Meaning::Declared(entity) = self.scopes.look_up(scope, name.code()) else {
            return None;
        };
        let Some(selector) = entity.symbol.selector() else {
            return (!entity.symbol.is_parameter).then(|| Designated {
                optional: entity.symbol.is_optional.then_some(name.code()),
                ..declared(entity, name)
            });
        };
        let outer = self.scopes.all[entity.scope].parent?;
        let mut target = self.designated(selector, outer)?;
        self.has_plain_subscripts(selector, outer).then_some(())?;
        // The guard of a `select type` gives the type, though an array keeps the class's spacing.
        if entity.symbol.ty.is_some() {
            target.entity = (target.rank == 0).then_some(entity)?;
            target.entity.symbol.unsupported = None;
        }
        Some(Designated {
            whole: (name, target.rank),
            is_packed: false,
            is_pointer: false,
            is_alias: true,
            optional: None,
            ..target
        })
    }

    pub(super) fn array_with_gaps(&self, text: Piece<'a>, scope: ScopeId<'a>) -> Option<Array<'a>> {
        let designated = self.designated(text, scope)?;
        let entity = designated.entity;
        if designated.is_packed
            || entity.symbol.unsupported.is_some()
            || !self.has_plain_subscripts(text, scope)
            || self.hides_inquiry(text, scope)
        {
            return None;
        }
        let ty = match self.scopes.type_spec(&entity)? {
            TypeSpec::Intrinsic(Category::Integer, _) => ElementType::Intrinsic("integer"),
            TypeSpec::Intrinsic(Category::Real, _) => ElementType::Intrinsic("real"),
            TypeSpec::Intrinsic(Category::Complex, _) => ElementType::Intrinsic("complex"),
            TypeSpec::Intrinsic(Category::Logical, _) => ElementType::Intrinsic("logical"),
            // A declaration may not ask for the length of an optional dummy.
            TypeSpec::Character
                if designated.optional.is_none() && !self.is_taken("len", scope) =>
            {
                ElementType::Character
            }
            TypeSpec::Derived(name) => {
                let key = |scope| Some(self.scopes.type_named(scope, name)?.0.key());
                (key(scope)? == key(entity.scope)?).then_some(ElementType::Derived(name))?
            }
            _ => return None,
        };
        Some(Array {
            text,
            designated,
            ty,
        })
    }

    /// Whether the text, or a declaration of its kind, needs an inquiry's name for something else.
    fn hides_inquiry(&self, text: Piece<'a>, scope: ScopeId<'a>) -> bool {
        let names = text
            .names()
            .filter(|name| INQUIRIES.split(", ").any(|it| it == *name));
        names.chain(["kind"]).any(|name| self.is_taken(name, scope))
    }

    fn is_taken(&self, intrinsic: &'a str, scope: ScopeId<'a>) -> bool {
        match self.scopes.look_up(scope, intrinsic) {
            Meaning::Undeclared(it) => self.scopes.type_spec(&it).is_some() && self.may_define(&it),
            meaning => matches!(meaning, Meaning::Declared(_)),
        }
    }

    /// The definitions of the entity's type, and of those that it extends.
    pub(super) fn ancestry(&self, entity: &Entity<'a>) -> impl Iterator<Item = ScopeId<'a>> {
        let definition = |entity: &Entity<'a>| match self.scopes.type_spec(entity)? {
            TypeSpec::Derived(ty) | TypeSpec::Polymorphic(ty) => {
                Some(self.scopes.type_named(entity.scope, ty)?.1)
            }
            _ => None,
        };
        let parent = move |&it: &ScopeId<'a>| {
            definition(&self.scopes.own(it, self.scopes.all[it].extends?)?)
        };
        std::iter::successors(definition(entity), parent).take(MAX_ANCESTORS)
    }

    pub(super) fn component(&self, parent: &Entity<'a>, name: &str) -> Option<Entity<'a>> {
        self.ancestry(parent)
            .find_map(|it| self.scopes.own(it, name))
    }

    fn has_plain_subscripts(&self, text: Piece<'a>, scope: ScopeId<'a>) -> bool {
        text.split(b'%').into_iter().all(|mut part| {
            part.name();
            part.group().is_none_or(|it| self.gives_scalars(it, scope))
        })
    }

    /// Whether the subscripts hold no vector, and may be worked out more than once.
    fn gives_scalars(&self, subscripts: Piece<'a>, scope: ScopeId<'a>) -> bool {
        let code = subscripts.code();
        !code.contains('[')
            && !code.contains("(/")
            && subscripts.name_ranges().all(|range| {
                let name = &code[range.clone()];
                let group = subscripts.slice(range.end..code.len()).group();
                let (before, after) = (&code[..range.start], &code[range.end..]);
                let is_asked_about = before.ends_with("size(")
                    || before.ends_with("bound(") && after.starts_with(',');
                let is_array = match self.scopes.look_up(scope, name) {
                    _ if before.trim_end().ends_with('%') => self.is_array_component(name),
                    Meaning::Declared(it) => {
                        it.symbol.dimensions.or(it.symbol.selector()).is_some()
                    }
                    _ => return group.is_none() || is_intrinsic(name),
                };
                match group {
                    Some(group) => is_array && !group.code().contains(':'),
                    None => !is_array || is_asked_about,
                }
            })
    }
}

fn declared<'a>(entity: Entity<'a>, text: Piece<'a>) -> Designated<'a> {
    let rank = entity
        .symbol
        .dimensions
        .map_or(0, |it| it.split(b',').len());
    Designated {
        entity,
        rank,
        is_packed: entity.symbol.is_packed(),
        whole: (text, rank),
        is_pointer: entity.symbol.is_pointer,
        is_alias: false,
        optional: None,
    }
}
