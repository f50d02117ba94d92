//! `declare`, and the statements at which the data that it names comes and goes.

use std::collections::HashSet;

use accc_directive::{Directive, Result, unsupported};
use accc_ir::DataAction;

use super::regions::misplaced;
use super::scopes::{Entity, Meaning, Residence, ScopeId, ScopeKind, TypeSpec};
use super::{Outline, Statement, Walk};
use crate::syntax::piece::Piece;
use crate::syntax::statement::Form;
use crate::words::describer_name;

#[derive(Debug)]
pub struct Declare<'a> {
    pub directive: Directive,
    pub statement: usize,
    pub scope: ScopeId<'a>,
}

/// An `allocate`, a `deallocate` or half a `move_alloc` of variables whose device copies follow it.
pub struct Allocation<'a> {
    pub statement: usize,
    pub scope: ScopeId<'a>,
    pub is_release: bool,
    pub variables: Vec<(Piece<'a>, Entity<'a>)>,
}

impl<'a> Statement<'a> {
    /// The text of what a one-line `if` does, or else of the whole statement.
    pub fn action_text(&self) -> Piece<'a> {
        let mut text = self.text;
        if matches!(self.form, Form::Guarded { .. }) {
            text.eat("if");
            text.group();
        }
        text
    }
}

impl Walk<'_> {
    pub(super) fn declare_directive(&mut self, directive: Directive) -> Result<()> {
        let is_open = |unit: &&super::OpenUnit| !unit.has_contains && !unit.has_executed;
        let unit = self.units.last().filter(is_open).ok_or_else(|| {
            misplaced(
                directive.span,
                "`declare` must stand among the declarations of a module, program or procedure",
            )
        })?;
        if self.interfaces.is_empty() {
            let (statement, scope) = (self.outline.statements.len(), unit.scope);
            self.outline.declares.push(Declare {
                directive,
                statement,
                scope,
            });
        }
        Ok(())
    }
}

impl<'a> Outline<'a> {
    /// Marks the variables of the `declare` at this position. It may come before their declarations.
    pub(super) fn mark_declared(&mut self, position: usize) -> Result<()> {
        let Declare {
            directive,
            statement,
            scope,
        } = &self.declares[position];
        let scope = &mut self.scopes.all[*scope];
        for (text, action) in directive.data_arguments() {
            let mut text = self.statements[*statement].text.slice(text.range.clone());
            let (span, is_module) = (text.span(), scope.kind == ScopeKind::Module);
            let names = match scope.commons.get(text.code().trim_matches(['/', ' '])) {
                Some(members) if text.code().starts_with('/') => members.clone(),
                _ => Vec::from_iter(text.name().map(Piece::code).filter(|_| text.is_empty())),
            };
            let is_lasting = matches!(action, DataAction::Create | DataAction::CopyIn);
            let is_own =
                !names.is_empty() && names.iter().all(|name| scope.symbols.contains_key(name));
            if is_module && !(is_lasting && is_own) {
                return Err(misplaced(
                    span,
                    "in a module, `declare` takes the module's own whole variables, in `create`, `copyin` or `device_resident`",
                ));
            }
            for name in names {
                let Some(symbol) = scope
                    .symbols
                    .get_mut(name)
                    .filter(|symbol| !symbol.is_parameter)
                else {
                    continue;
                };
                symbol.residence = Some(match action {
                    DataAction::Create
                        if symbol.is_deferred() && !is_module && scope.members.contains(&name) =>
                    {
                        return Err(unsupported(
                            span,
                            "`declare create` of an allocatable or pointer argument",
                        ));
                    }
                    DataAction::Create if is_module || symbol.is_deferred() || symbol.is_saved => {
                        Residence::Create
                    }
                    DataAction::CopyIn if is_module => Residence::CopyIn,
                    _ => Residence::WhileRunning,
                });
            }
        }
        Ok(())
    }

    /// The subroutine through which other files reach a private variable that a routine may use.
    pub fn describer(&self, entity: &Entity<'a>) -> Option<String> {
        let (symbol, module) = (entity.symbol, &self.scopes.all[entity.scope]);
        let is_describable = symbol.lasting_action().is_some()
            && !symbol.is_pointer
            && !matches!(symbol.ty, Some(TypeSpec::Character))
            && !self.scopes.is_public(entity.scope, entity.name)
            && module.body_end < module.statements.end;
        let (module, name) = symbol.origin.filter(|_| is_describable)?;
        Some(describer_name(module, name))
    }

    pub fn allocations(&self) -> Vec<Allocation<'a>> {
        let allocation = |index: usize| {
            let statement = &self.statements[index];
            let Form::Other {
                keyword: keyword @ ("allocate" | "deallocate"),
                ..
            } = statement.form.action()
            else {
                return None;
            };
            let (mut text, scope) = (statement.action_text(), statement.scope?);
            text.name();
            let mut list = text.group()?;
            // What comes before `::` is a type.
            if list.until(b':').is_some() {
                list.eat(":");
            }
            let variable = |mut item: Piece<'a>| {
                let name = item.name()?;
                item.group();
                let Meaning::Declared(entity) = self.scopes.look_up(scope, name.code()) else {
                    return None;
                };
                (item.is_empty() && entity.symbol.lasting_action().is_some())
                    .then_some((name, entity))
            };
            let variables: Vec<_> = list.split(b',').into_iter().filter_map(variable).collect();
            let is_release = *keyword == "deallocate";
            (!variables.is_empty()).then_some(Allocation {
                statement: index,
                scope,
                is_release,
                variables,
            })
        };
        (self.own_start..self.statements.len())
            .filter_map(allocation)
            .chain(self.moves())
            .collect()
    }

    /// The variable that the text is the whole of.
    fn whole_variable(
        &self,
        scope: ScopeId<'a>,
        mut text: Piece<'a>,
    ) -> Option<(Piece<'a>, Entity<'a>)> {
        let name = text.name().filter(|_| text.is_empty())?;
        match self.scopes.look_up(scope, name.code()) {
            Meaning::Declared(entity) => Some((name, entity)),
            _ => None,
        }
    }

    /// A device copy goes with its memory, unless `move_alloc` takes that out of `declare` for good.
    fn moves(&self) -> Vec<Allocation<'a>> {
        let parse = |index: usize| {
            let statement = &self.statements[index];
            let (mut text, scope) = (statement.action_text(), statement.scope?);
            if !text.keyword("call") || text.name()?.code() != "move_alloc" {
                return None;
            }
            let mut ends = [None, None];
            for (position, mut argument) in text.group()?.split(b',').into_iter().enumerate() {
                let position = match (argument.name_and_equals().map(Piece::code), position) {
                    (Some("from"), _) | (None, 0) => 0,
                    (Some("to"), _) | (None, 1) => 1,
                    _ => continue,
                };
                ends[position] = self.whole_variable(scope, argument);
            }
            Some((index, scope, ends))
        };
        let moves: Vec<_> = (self.own_start..self.statements.len())
            .filter_map(parse)
            .collect();
        let is_lasting = |(_, entity): &(Piece, Entity)| entity.symbol.lasting_action().is_some();
        // The spare variables of swaps.
        let handing_back: HashSet<_> = moves
            .iter()
            .filter(|(.., [_, to])| to.as_ref().is_some_and(is_lasting))
            .filter_map(|(.., [from, _])| Some(from.as_ref()?.1.key()))
            .collect();
        let mut found = Vec::new();
        for (statement, scope, [from, to]) in moves {
            let is_kept =
                to.is_some_and(|to| is_lasting(&to) || handing_back.contains(&to.1.key()));
            let released = [from.filter(|_| !is_kept), to];
            for (is_release, variables) in [(true, released), (false, [None, to])] {
                let variables: Vec<_> =
                    variables.into_iter().flatten().filter(is_lasting).collect();
                found.extend((!variables.is_empty()).then_some(Allocation {
                    statement,
                    scope,
                    is_release,
                    variables,
                }));
            }
        }
        found
    }

    /// The assignments that may reallocate an array whose device copy follows it, in order.
    pub fn reallocations(&self) -> Vec<Allocation<'a>> {
        let (mut found, mut masks) = (Vec::new(), 0_usize);
        for (index, statement) in self.statements.iter().enumerate().skip(self.own_start) {
            let mut text = statement.text;
            if let Form::Assignment { target, .. } = *statement.form.action() {
                let Some(scope) = statement.scope.filter(|_| masks == 0) else {
                    continue;
                };
                let array = self.whole_variable(scope, target).filter(|(_, entity)| {
                    let symbol = entity.symbol;
                    symbol.is_allocatable
                        && symbol.dimensions.is_some()
                        && symbol.lasting_action().is_some()
                });
                found.extend(array.map(|array| Allocation {
                    statement: index,
                    scope,
                    is_release: false,
                    variables: vec![array],
                }));
            } else if text.any_keyword(&["end where", "end forall"]).is_some() {
                masks = masks.saturating_sub(1);
            } else if text.any_keyword(&["where", "forall"]).is_some() {
                masks += usize::from(text.group().is_some() && text.is_empty());
            }
        }
        found
    }
}
