//! What the procedures that a reference may reach ask of its arguments.

use crate::outline::scopes::{Definition, Entity, Meaning, Passed, ScopeId, TypeSpec};
use crate::outline::{OPERATOR_SPELLINGS, Outline};
use crate::syntax::piece::Piece;

/// A dummy that takes its shape from the actual argument.
#[derive(Clone, Copy, PartialEq)]
pub struct Shaped {
    /// None if that is assumed too.
    pub rank: Option<usize>,
    pub is_contiguous: bool,
    pub is_class: bool,
}

/// What a dummy asks of an array. A pure procedure reaches no directive, and so asks nothing.
#[derive(Clone, Copy, PartialEq)]
pub enum Demand {
    Shaped(Shaped),
    /// A pointer or an allocatable, for which nothing else can stand.
    Itself,
    Nothing,
}

impl Demand {
    pub fn shaped(&self) -> Option<Shaped> {
        match *self {
            Self::Shaped(shaped) => Some(shaped),
            _ => None,
        }
    }

    /// Reads one of `Symbol::dummies`, after its name.
    fn listed(mut text: Piece) -> Self {
        match text.group() {
            None => Self::Nothing,
            Some(traits) if traits.code() == ":" => Self::Itself,
            Some(mut traits) => Self::Shaped(Shaped {
                rank: traits.number().map(|it| it as usize),
                is_contiguous: traits.code().contains("contiguous"),
                is_class: traits.code().contains("class"),
            }),
        }
    }
}

/// For each dummy that an argument list provides for, its name and its demand.
pub type Demands<'a> = Vec<(&'a str, Demand)>;

/// How many `procedure(name)` declarations are followed to an interface.
const MAX_MODELS: usize = 16;

impl<'a> Outline<'a> {
    /// One list for each procedure that the name may stand for. `object` is what comes before its `%`.
    pub(super) fn demands_of(
        &self,
        object: Option<Piece<'a>>,
        name: &'a str,
        scope: ScopeId<'a>,
    ) -> Vec<Demands<'a>> {
        let procedures = match object {
            Some(object) => (self.designated(object, scope))
                .map_or(Vec::new(), |it| self.members_called(&it.entity, name)),
            None => match self.scopes.look_up(scope, name) {
                Meaning::Declared(own) if own.symbol.dimensions.is_none() => {
                    let all = self.scopes.specifics(scope, name).into_iter().chain([own]);
                    all.map(|it| (it, Passed::Nothing)).collect()
                }
                _ => Vec::new(),
            },
        };
        let list = |(procedure, passed)| {
            let mut demands = self.demands(&self.model_of(procedure));
            match passed {
                Passed::Nothing => {}
                Passed::First => _ = demands.drain(..demands.len().min(1)),
                Passed::Named(object) => demands.retain(|it| it.0 != object),
            }
            demands
        };
        procedures.into_iter().map(list).collect()
    }

    /// The program's own operators and `=`, as they are written, if they take an array's shape.
    pub(super) fn operator_demands(&self) -> Vec<(String, Vec<Demand>)> {
        let mut found = Vec::new();
        for (id, scope) in self.scopes.all.iter() {
            for (key, specifics) in &scope.generics {
                let symbol = (key.strip_prefix("operator(")).or(key.strip_prefix("assignment("));
                let Some(symbol) = symbol.and_then(|it| it.strip_suffix(')')) else {
                    continue;
                };
                let procedure = |&name: &&'a str| {
                    let own = self.scopes.own(id, name);
                    let name = match own.and_then(|it| it.symbol.definition) {
                        Some(Definition::Binding { procedure, .. }) => procedure,
                        _ => name,
                    };
                    match self.scopes.look_up(self.scopes.outside_type(id), name) {
                        Meaning::Declared(found) => Some(self.model_of(found)),
                        _ => None,
                    }
                };
                let dummies =
                    (specifics.iter().filter_map(procedure)).flat_map(|it| self.demands(&it));
                let demands = Vec::from_iter(dummies.map(|it| it.1));
                if demands.iter().any(|it| it.shaped().is_some()) {
                    let spellings = OPERATOR_SPELLINGS.iter().filter(|it| it.1 == symbol);
                    let symbols = spellings.map(|it| it.0).chain([symbol]);
                    found.extend(symbols.map(|it| (it.to_owned(), demands.clone())));
                }
            }
        }
        found
    }

    /// The procedures behind a binding, a generic binding or a procedure pointer component.
    fn members_called(&self, object: &Entity<'a>, name: &'a str) -> Vec<(Entity<'a>, Passed<'a>)> {
        let generics =
            (self.ancestry(object)).filter_map(|it| self.scopes.all[it].generics.get(name));
        let member = |name| {
            let member = self.component(object, name)?;
            match member.symbol.definition {
                Some(Definition::Binding {
                    procedure, passed, ..
                }) => Some((self.declared_beside(&member, procedure)?, passed)),
                _ => Some((member, member.symbol.passed.unwrap_or(Passed::First))),
            }
        };
        generics
            .flatten()
            .copied()
            .chain([name])
            .filter_map(member)
            .collect()
    }

    fn declared_beside(&self, entity: &Entity<'a>, name: &'a str) -> Option<Entity<'a>> {
        match self
            .scopes
            .look_up(self.scopes.outside_type(entity.scope), name)
        {
            Meaning::Declared(found) => Some(found),
            _ => None,
        }
    }

    /// The procedure whose interface this one has.
    fn model_of(&self, procedure: Entity<'a>) -> Entity<'a> {
        let next = |it: &Entity<'a>| self.declared_beside(it, it.symbol.model?);
        let models = std::iter::successors(Some(procedure), next);
        models.take(MAX_MODELS).last().unwrap_or(procedure)
    }

    fn demands(&self, procedure: &Entity<'a>) -> Demands<'a> {
        let Some(body) = procedure.symbol.interface() else {
            let listed = procedure.symbol.dummies.map(|it| it.split(b','));
            let dummy = |mut item: Piece<'a>| {
                let name = item.name().map_or("", Piece::code);
                (name, Demand::listed(item))
            };
            return listed.into_iter().flatten().map(dummy).collect();
        };
        let dummy = |&name: &&'a str| {
            let symbol = self.scopes.own(body, name).map(|it| it.symbol);
            let symbol = symbol.unwrap_or_default();
            let Some(dimensions) = symbol.dimensions else {
                return (name, Demand::Nothing);
            };
            let rank = (dimensions.code() != "..").then(|| dimensions.split(b',').len());
            if symbol.is_deferred() {
                (name, Demand::Itself)
            } else if self.scopes.all[body].is_pure || rank.is_some() && !symbol.has_descriptor() {
                (name, Demand::Nothing)
            } else {
                let shaped = Shaped {
                    rank,
                    is_contiguous: symbol.is_contiguous,
                    is_class: matches!(symbol.ty, Some(TypeSpec::Polymorphic(_))),
                };
                (name, Demand::Shaped(shaped))
            }
        };
        self.scopes.all[body].members.iter().map(dummy).collect()
    }
}
