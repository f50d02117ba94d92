//! Which dummies the arguments of a call, or the operands of an operator, may go to.

use super::actuals::Actual;
use super::dummies::Dummy;
use crate::build::{is_intrinsic, is_intrinsic_subroutine};
use crate::outline::Outline;
use crate::outline::scopes::{Definition, Entity, Meaning, Passed, ScopeId};
use crate::syntax::piece::Piece;

/// How many `procedure(name)` declarations are followed to an interface.
const MAX_MODELS: usize = 16;

pub struct Reference<'a> {
    pub actuals: Vec<Actual<'a>>,
    /// For each procedure that it may reach, the dummy of each actual.
    pub receivers: Vec<Vec<Dummy<'a>>>,
    /// Whether it may reach none of them, being an intrinsic or a structure constructor.
    pub may_be_built_in: bool,
    pub is_operation: bool,
}

type Procedures<'a> = Vec<(Entity<'a>, Passed<'a>)>;

impl<'a> Outline<'a> {
    /// `object` is what comes before the name's `%`. None if no dummy assumes a shape.
    pub(super) fn call(
        &self,
        object: Option<Piece<'a>>,
        name: &'a str,
        arguments: Piece<'a>,
        scope: ScopeId<'a>,
    ) -> Option<Reference<'a>> {
        let (procedures, may_be_built_in) = match (object, self.scopes.look_up(scope, name)) {
            (Some(object), _) => {
                let object = self.designated(object, scope)?.entity;
                (self.members_called(&object, name), false)
            }
            (_, Meaning::Declared(own)) if own.symbol.dimensions.is_none() => {
                let specifics = self.scopes.specifics(scope, name);
                let may_be_built_in = !specifics.is_empty()
                    && (is_intrinsic(name)
                        || is_intrinsic_subroutine(name)
                        || self.scopes.type_named(scope, name).is_some());
                let all = specifics.into_iter().chain([own]);
                (
                    all.map(|it| (it, Passed::Nothing)).collect(),
                    may_be_built_in,
                )
            }
            _ => return None,
        };
        let lists = self.dummy_lists(procedures)?;
        let arguments = arguments.split(b',').into_iter();
        let actuals = Vec::from_iter(arguments.map(|it| self.actual(it, scope)));
        Some(Reference {
            receivers: self.receivers(&lists, &actuals),
            actuals,
            may_be_built_in,
            is_operation: false,
        })
    }

    /// `key` is that of the generic, as in `operator(+)`.
    pub(super) fn operation(
        &self,
        key: &str,
        actuals: Vec<Actual<'a>>,
        may_be_built_in: bool,
        scope: ScopeId<'a>,
    ) -> Option<Reference<'a>> {
        let objects = (actuals.iter()).filter_map(|it| self.designated(it.text?, scope));
        let bound = objects.flat_map(|it| self.members_called(&it.entity, key));
        let all = (self.scopes.specifics(scope, key).into_iter()).chain(bound.map(|it| it.0));
        let lists = self.dummy_lists(all.map(|it| (it, Passed::Nothing)).collect())?;
        Some(Reference {
            receivers: self.receivers(&lists, &actuals),
            actuals,
            may_be_built_in,
            is_operation: true,
        })
    }

    /// The dummies that an argument list provides for, if any of them assumes a shape.
    fn dummy_lists(&self, procedures: Procedures<'a>) -> Option<Vec<Vec<Dummy<'a>>>> {
        let list = |(procedure, passed)| {
            let mut dummies = self.dummies_of(&self.model_of(procedure));
            match passed {
                Passed::Nothing => {}
                Passed::First => _ = dummies.drain(..dummies.len().min(1)),
                Passed::Named(object) => dummies.retain(|it| it.name != object),
            }
            dummies
        };
        let lists = Vec::from_iter(procedures.into_iter().map(list));
        (lists.iter().flatten().any(|it| it.is_shaped)).then_some(lists)
    }

    /// Leaves out the lists that certainly do not fit.
    fn receivers(&self, lists: &[Vec<Dummy<'a>>], actuals: &[Actual<'a>]) -> Vec<Vec<Dummy<'a>>> {
        let fit = |list: &Vec<Dummy<'a>>| {
            let receiver = |(position, actual): (usize, &Actual<'a>)| {
                let dummy = match actual.keyword {
                    Some(keyword) => list.iter().find(|it| it.name == keyword),
                    None => list.get(position),
                };
                dummy.copied().filter(|it| self.may_take(it, actual))
            };
            let taken: Vec<_> =
                (actuals.iter().enumerate().map(receiver)).collect::<Option<_>>()?;
            let is_served = |it: &Dummy| taken.iter().any(|other| other.name == it.name);
            (list.iter().all(|it| it.is_optional || is_served(it))).then_some(taken)
        };
        lists.iter().filter_map(fit).collect()
    }

    /// The procedures behind a binding, a generic binding or a procedure pointer component.
    fn members_called(&self, object: &Entity<'a>, name: &str) -> Procedures<'a> {
        let generics =
            (self.ancestry(object)).filter_map(|it| self.scopes.all[it].generics.get(name));
        let member = |name: &str| {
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
}
