//! What the text of an actual argument says of its array.

use crate::build::is_intrinsic;
use crate::outline::Outline;
use crate::outline::scopes::{Entity, EntityKey, Meaning, ScopeId, TypeSpec};
use crate::syntax::piece::Piece;

/// A faulty file may have a type extend itself.
const MAX_ANCESTORS: usize = 256;

/// A variable, or a part of one.
#[derive(Clone, Copy)]
pub struct Designated<'a> {
    /// Its last name's declaration, or that of the selector behind it.
    pub entity: Entity<'a>,
    /// Its text up to that name, and the subscripts of a component within elements.
    pub named: Piece<'a>,
    /// The variable that it starts with, or that the selector behind it does.
    pub root: EntityKey<'a>,
    pub rank: usize,
    /// Whether gfortran can tell that it has no gaps.
    pub is_packed: bool,
    /// Whether it is a part of each element of an array: a component, a substring, `%re` or `%im`.
    pub is_scattered: bool,
    pub is_complex_part: bool,
    /// The text up to the subscripts that give it its rank, and the rank of that.
    pub whole: (Piece<'a>, usize),
    /// Those subscripts.
    pub subscripts: Option<Piece<'a>>,
    /// What follows them.
    pub rest: Piece<'a>,
    /// The intrinsic that tells whether `whole` exists, if it may not.
    pub inquiry: Option<&'static str>,
    /// Whether it starts with an `associate` name or the target of a Cray pointer.
    pub is_alias: bool,
    /// Whether a pointer or `equivalence` may give it another name.
    pub is_exposed: bool,
    /// The optional dummy that it starts with.
    pub optional: Option<&'a str>,
}

impl Designated<'_> {
    pub fn is_class(&self) -> bool {
        matches!(self.entity.symbol.ty, Some(TypeSpec::Polymorphic(_)))
    }
}

pub fn is_range(subscript: &Piece) -> bool {
    { *subscript }.until(b':').is_some()
}

/// Whether gfortran can tell that this section of an array without gaps has none.
fn is_simple(subscripts: &[Piece]) -> bool {
    let mut rest = subscripts.iter().skip_while(|it| it.code() == ":");
    rest.next().is_none_or(|it| it.split(b':').len() < 3) && !rest.any(is_range)
}

/// The subscripts and substring ranges of all the parts of a designator.
pub fn all_subscripts(text: Piece<'_>) -> Vec<Piece<'_>> {
    let groups = text.split(b'%').into_iter().flat_map(|mut part| {
        part.name();
        std::iter::from_fn(move || part.group())
    });
    groups.flat_map(|it| it.split(b',')).collect()
}

/// The designator or function reference that ends at `end`.
pub fn designator_before(text: Piece<'_>, end: usize) -> Option<Piece<'_>> {
    let code = text.code();
    let (mut depth, mut first) = (0_usize, end);
    for (at, byte) in code[..end].bytes().enumerate().rev() {
        match byte {
            b')' => depth += 1,
            b'(' if depth > 0 => depth -= 1,
            _ if depth > 0 => {}
            b'%' | b'_' | b'$' | b' ' | b'a'..=b'z' | b'0'..=b'9' => {}
            _ => break,
        }
        first = at;
    }
    // A keyword may lead, as in `call`, `stop` and `write (…)`.
    let starts = text.name_ranges().map(|it| it.start);
    let objects = starts.filter(|it| (first..end).contains(it));
    objects.map(|it| text.slice(it..end)).find(|object| {
        let is_part = |mut part: Piece| {
            part.name();
            while part.group().is_some() {}
            part.is_empty()
        };
        object.split(b'%').into_iter().all(is_part)
    })
}

/// The designator or function reference that starts at `start`.
pub fn designator_at(text: Piece<'_>, start: usize) -> Option<Piece<'_>> {
    let mut rest = text.slice(start..text.code().len());
    rest.name()?;
    while rest.group().is_some() || (rest.eat("%") && rest.name().is_some()) {}
    Some(text.slice(start..text.code().len() - rest.code().len()))
}

impl<'a> Outline<'a> {
    pub(super) fn designated(&self, text: Piece<'a>, scope: ScopeId<'a>) -> Option<Designated<'a>> {
        let mut found = None::<Designated>;
        for mut part in text.split(b'%') {
            let name = part.name()?;
            let named = text.slice(0..text.range_of(name).end);
            let mut next = match found {
                None => self.variable(name, scope)?,
                Some(parent) => self.part_of(parent, name.code(), named)?,
            };
            let is_in_elements = found.is_some_and(|it| it.rank > 0);
            let mut end = text.range_of(name).end;
            if is_in_elements && next.entity.symbol.dimensions.is_some() && !next.is_complex_part {
                part.group()?;
                let after = text.range_of(part).start;
                next.named = text.slice(0..after);
            } else if !is_in_elements
                && next.rank > 0
                && let Some(group) = part.group()
            {
                let subscripts = group.split(b',');
                (subscripts.len() == next.rank).then_some(())?;
                next.rank = subscripts.iter().filter(|it| is_range(it)).count();
                next.is_packed &= is_simple(&subscripts);
                next.subscripts = Some(group);
                end = text.range_of(group).end;
                end += text.code()[end..].find(')')? + 1;
            }
            if !is_in_elements {
                next.rest = text.slice(end..text.code().len());
            }
            // Anything but a substring would be a function's arguments.
            if let Some(range) = part.group() {
                is_range(&range).then_some(())?;
                (next.is_scattered, next.is_packed) = (true, false);
            }
            found = Some(part.is_empty().then_some(next)?);
        }
        found
    }

    fn part_of(
        &self,
        parent: Designated<'a>,
        name: &str,
        named: Piece<'a>,
    ) -> Option<Designated<'a>> {
        let scattered = Designated {
            is_scattered: true,
            is_packed: false,
            ..parent
        };
        match self.component(&parent.entity, name) {
            Some(entity) if parent.rank == 0 => Some(Designated {
                root: parent.root,
                is_alias: parent.is_alias,
                is_exposed: parent.is_exposed || entity.symbol.is_pointer,
                optional: parent.optional,
                ..declared(entity, named)
            }),
            Some(entity) => Some(Designated {
                entity,
                named,
                ..scattered
            }),
            None => matches!(name, "re" | "im").then_some(Designated {
                is_complex_part: true,
                ..scattered
            }),
        }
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
        let mut singles = all_subscripts(selector).into_iter();
        (singles.all(|it| is_range(&it) || self.gives_scalars(it, outer))).then_some(())?;
        // The guard of a `select type` gives the type.
        if entity.symbol.ty.is_some() {
            target.entity = entity;
            target.entity.symbol.unsupported = None;
        }
        Some(Designated {
            named: name,
            whole: (name, target.rank),
            subscripts: None,
            is_packed: false,
            inquiry: None,
            is_alias: true,
            optional: None,
            ..target
        })
    }

    /// Whether the program uses an intrinsic's name for something else.
    pub(super) fn is_taken(&self, intrinsic: &'a str, scope: ScopeId<'a>) -> bool {
        match self.scopes.look_up(scope, intrinsic) {
            Meaning::Undeclared(it) => self.scopes.type_spec(&it).is_some() && self.may_define(&it),
            meaning => matches!(meaning, Meaning::Declared(_)),
        }
    }

    /// The definitions of the entity's type, and of those that it extends.
    pub(super) fn ancestry(&self, entity: &Entity<'a>) -> impl Iterator<Item = ScopeId<'a>> {
        (self.definition_of(entity).into_iter()).flat_map(|it| self.lineage(it))
    }

    /// A type's definition, and those of the types that it extends.
    pub(super) fn lineage(&self, own: ScopeId<'a>) -> impl Iterator<Item = ScopeId<'a>> {
        let parent = |&it: &ScopeId<'a>| {
            self.definition_of(&self.scopes.own(it, self.scopes.all[it].extends?)?)
        };
        std::iter::successors(Some(own), parent).take(MAX_ANCESTORS)
    }

    fn definition_of(&self, entity: &Entity<'a>) -> Option<ScopeId<'a>> {
        match self.scopes.type_spec(entity)? {
            TypeSpec::Derived(ty) | TypeSpec::Polymorphic(ty) => {
                Some(self.scopes.type_named(entity.scope, ty)?.1)
            }
            _ => None,
        }
    }

    pub(super) fn component(&self, parent: &Entity<'a>, name: &str) -> Option<Entity<'a>> {
        self.ancestry(parent)
            .find_map(|it| self.scopes.own(it, name))
    }

    /// Whether the subscripts hold no vector, and may be worked out more than once.
    pub(super) fn gives_scalars(&self, subscripts: Piece<'a>, scope: ScopeId<'a>) -> bool {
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
        named: text,
        root: entity.key(),
        rank,
        is_scattered: false,
        is_complex_part: false,
        subscripts: None,
        rest: text.slice(0..0),
        is_packed: entity.symbol.is_packed(),
        whole: (text, rank),
        inquiry: (entity.symbol.is_pointer.then_some("associated"))
            .or(entity.symbol.is_allocatable.then_some("allocated")),
        is_alias: entity.symbol.is_pointee,
        is_exposed: entity.symbol.is_pointer
            || entity.symbol.is_target
            || entity.symbol.is_overlaid,
        optional: None,
    }
}
