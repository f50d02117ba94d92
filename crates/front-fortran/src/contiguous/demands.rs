//! What the procedures that a reference may reach ask of its arguments.

use crate::outline::Outline;
use crate::outline::scopes::{Definition, Entity, Meaning, Passed, ScopeId};
use crate::syntax::piece::Piece;

/// What a dummy asks of an array.
#[derive(Clone, Copy, PartialEq)]
pub enum Demand {
    Contiguous {
        rank: usize,
    },
    /// A pointer or an allocatable, for which nothing else can stand.
    Itself,
    Nothing,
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
                match item.group().map(|mut it| it.number()) {
                    Some(Some(rank)) => (
                        name,
                        Demand::Contiguous {
                            rank: rank as usize,
                        },
                    ),
                    Some(None) => (name, Demand::Itself),
                    None => (name, Demand::Nothing),
                }
            };
            return listed.into_iter().flatten().map(dummy).collect();
        };
        let dummy = |&name: &&'a str| {
            let symbol = self.scopes.own(body, name).map(|it| it.symbol);
            let symbol = symbol.unwrap_or_default();
            match symbol.dimensions.map(|it| it.split(b',').len()) {
                _ if symbol.is_deferred() => (name, Demand::Itself),
                Some(rank) if symbol.is_contiguous => (name, Demand::Contiguous { rank }),
                _ => (name, Demand::Nothing),
            }
        };
        self.scopes.all[body].members.iter().map(dummy).collect()
    }
}
