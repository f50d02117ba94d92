//! Whether a procedure may change one of its variables, judged from its text alone.

use std::collections::BTreeSet;

use super::scopes::{Definition, Entity, Meaning, ScopeId};
use super::{Outline, Statement};
use crate::build::is_intrinsic;
use crate::syntax::piece::Piece;
use crate::syntax::statement::{Control, Form};

/// The bare names that the statement assigns, counts with, reads or passes.
fn receivers<'a>(statement: &Statement<'a>) -> Vec<&'a str> {
    let (text, code) = (statement.text, statement.text.code());
    let (mut found, mut is_read) = (Vec::new(), false);
    match *statement.form.action() {
        Form::Specification | Form::Directive(_) | Form::Case(_) => return found,
        Form::Assignment { target: name, .. }
        | Form::Do {
            control: Control::Counted { index: name, .. },
            ..
        } => found.push(name.code()),
        Form::Other { keyword, .. } => is_read = keyword == "read",
        _ => {}
    }
    let items = text.name_ranges().filter(|name| {
        let (before, after) = (code[..name.start].trim_end(), code[name.end..].trim_start());
        (before.ends_with(['(', ',', '=']) || is_read && before.ends_with(')'))
            && (after.starts_with([',', ')']) || is_read && after.is_empty())
    });
    found.extend(items.map(|name| &code[name]));
    found
}

impl<'a> Outline<'a> {
    /// The undeclared variables in these statements that their procedure may give a value.
    pub fn implicit_variables(
        &self,
        statements: &[Statement<'a>],
        scope: ScopeId<'a>,
    ) -> BTreeSet<&'a str> {
        let unit = &self.scopes.all[self.scopes.unit(scope)];
        // The name of a namelist looks like an argument.
        let is_implicit = |name: &&'a str| {
            matches!(self.scopes.look_up(scope, name), Meaning::Undeclared(it)
                if self.scopes.type_spec(&it).is_some()
                    && !self.scopes.chain(scope).any(|it| self.scopes.all[it].read_unseen.contains(name)))
        };
        let names = BTreeSet::from_iter(statements.iter().flat_map(|it| it.text.names()));
        let names = BTreeSet::from_iter(names.into_iter().filter(is_implicit));
        if names.is_empty() {
            return names;
        }
        let own = &self.statements[unit.statements.start..unit.body_end];
        own.iter()
            .flat_map(receivers)
            .filter(|it| names.contains(it))
            .collect()
    }

    /// Whether the pointer is aimed before any use, so that it needs nothing from an earlier call.
    pub fn aims_first(&self, pointer: &Entity<'a>) -> bool {
        let unit = &self.scopes.all[self.scopes.unit(pointer.scope)];
        let mut statements = self.statements[unit.statements.clone()].iter();
        let first = statements.find(|it| {
            !matches!(it.form, Form::Specification | Form::Directive(_))
                && it.text.names().any(|name| name == pointer.name)
        });
        first.is_none_or(|it| {
            matches!(
                it.form.action(),
                Form::Other {
                    keyword: "=>" | "nullify",
                    ..
                }
            ) && it.text.names().filter(|name| *name == pointer.name).count() == 1
        })
    }

    /// That of the one procedure that the name calls, if it is at hand.
    fn interface_of(&self, scope: ScopeId<'a>, name: &'a str) -> Option<ScopeId<'a>> {
        match self.scopes.look_up(scope, name) {
            Meaning::Declared(it) => {
                (it.symbol.interface()).filter(|_| self.scopes.specifics(scope, name).is_empty())
            }
            _ => None,
        }
    }

    /// It may if it assigns it, counts with it, associates it, or passes it to a dummy that may change.
    pub fn may_define(&self, entity: &Entity<'a>) -> bool {
        let unit = &self.scopes.all[self.scopes.unit(entity.scope)];
        self.statements[unit.statements.clone()]
            .iter()
            .any(|statement| {
                let (text, Some(scope)) = (statement.text, statement.scope) else {
                    return false;
                };
                let is_statement_function = |name| {
                    matches!(self.scopes.look_up(scope, name), Meaning::Declared(it)
                    if matches!(it.symbol.definition, Some(Definition::StatementFunction { .. })))
                };
                let is_defined = match *statement.form.action() {
                    Form::Specification
                        if text.names().next().is_some_and(is_statement_function) =>
                    {
                        false
                    }
                    Form::Specification | Form::Directive(_) => return false,
                    Form::Assignment { target, .. } => target.names().next() == Some(entity.name),
                    Form::Do {
                        control: Control::Counted { index, .. },
                        ..
                    } => index.code() == entity.name,
                    Form::Scoped { .. }
                    | Form::Other {
                        keyword: "where" | "forall" | "=>" | "nullify",
                        ..
                    } => text.names().any(|name| name == entity.name),
                    Form::Other {
                        keyword: "call", ..
                    } => {
                        let callee = statement.action_text().names().nth(1);
                        callee.is_none_or(|it| self.interface_of(scope, it).is_none())
                            && text.names().any(|name| name == entity.name)
                    }
                    _ => false,
                };
                let code = text.code();
                is_defined
                    || text.names().any(|name| name == entity.name)
                        && text.name_ranges().any(|range| {
                            let mut rest = text.slice(range.end..code.len());
                            let is_component = code[..range.start].trim_end().ends_with('%');
                            let name = &code[range];
                            let is_function = || match self.scopes.look_up(scope, name) {
                                _ if is_component && self.scopes.has_binding(name) => true,
                                Meaning::Declared(found) => {
                                    found.symbol.dimensions.is_none() && !found.symbol.is_intrinsic
                                }
                                _ => {
                                    (name == "loc" || !is_intrinsic(name))
                                        && !matches!(
                                            name,
                                            "if" | "elseif"
                                                | "while"
                                                | "case"
                                                | "selectcase"
                                                | "present"
                                        )
                                }
                            };
                            let is_passed = |(position, mut argument): (usize, Piece)| {
                                let keyword = argument.name_and_equals().map(Piece::code);
                                let only_reads = || {
                                    let body = self.interface_of(scope, name)?;
                                    let dummy = self.scopes.all[body].members.get(position);
                                    let dummy =
                                        self.scopes.own(body, keyword.or(dummy.copied())?)?;
                                    Some(dummy.symbol.is_read_only && !dummy.symbol.is_pointer)
                                };
                                argument
                                    .name()
                                    .is_some_and(|first| first.code() == entity.name)
                                    && (argument.is_empty()
                                        || argument.code().starts_with(['(', '%']))
                                    && (is_component || only_reads() != Some(true))
                            };
                            rest.group().is_some_and(|list| {
                                list.split(b',').into_iter().enumerate().any(is_passed)
                            }) && is_function()
                        })
            })
    }
}
