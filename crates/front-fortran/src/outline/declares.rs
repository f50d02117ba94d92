//! `declare`, and the variables that it names.

use accc_directive::{Directive, Result, unsupported};
use accc_ir::DataAction;

use super::regions::misplaced;
use super::scopes::{Entity, Residence, ScopeId, ScopeKind, TypeSpec};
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
            let is_lasting = matches!(
                action,
                DataAction::Create | DataAction::CopyIn | DataAction::Link
            );
            if action == DataAction::Link && !is_module && !text.code().starts_with('/') {
                return Err(misplaced(
                    span,
                    "`link` takes a module's variables, or a common block",
                ));
            }
            let is_own =
                !names.is_empty() && names.iter().all(|name| scope.symbols.contains_key(name));
            if is_module && !(is_lasting && is_own) {
                return Err(misplaced(
                    span,
                    "in a module, `declare` takes the module's own whole variables, in `create`, `copyin`, `device_resident` or `link`",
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
            && !matches!(symbol.ty, Some(TypeSpec::Character))
            && !self.scopes.is_public(entity.scope, entity.name)
            && module.body_end < module.statements.end;
        let (module, name) = symbol.origin.filter(|_| is_describable)?;
        Some(describer_name(module, name))
    }
}
