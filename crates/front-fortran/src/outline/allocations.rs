//! The statements at which the data in `declare` comes and goes.
//!
//! A *spare* is an allocatable outside `declare` that may hold such data's memory for a while, as
//! in a swap. The device copy stays with that memory until the spare frees it.

use std::collections::HashSet;

use super::Outline;
use super::scopes::{Entity, EntityKey, Meaning, ScopeId, ScopeKind, Symbol, TypeSpec};
use crate::syntax::piece::Piece;
use crate::syntax::statement::{Control, Form};

/// A whole variable, as a statement names it.
pub type Named<'a> = (Piece<'a>, Entity<'a>);

/// A statement that allocates or frees variables whose device copies follow it.
pub struct Allocation<'a> {
    pub statement: usize,
    pub scope: ScopeId<'a>,
    pub is_release: bool,
    pub variables: Vec<Named<'a>>,
}

/// A statement of which only running it tells whether it reallocates these variables.
pub struct Reallocation<'a> {
    pub statement: usize,
    pub scope: ScopeId<'a>,
    pub variables: Vec<Named<'a>>,
    pub part: Part,
}

/// Where in its statement something may happen.
#[derive(Clone, Copy)]
pub enum Part {
    Action,
    /// Of `if`, `else if` or `do while`.
    Condition,
    /// Where no statement can be put straight after it.
    Elsewhere,
}

/// The statements besides assignments and calls that others can be put around.
const SIMPLE: [&str; 7] = ["print", "write", "read", "open", "close", "inquire", "=>"];

/// A `move_alloc`.
struct Move<'a> {
    statement: usize,
    scope: ScopeId<'a>,
    from: Option<Named<'a>>,
    to: Option<Named<'a>>,
}

pub fn is_lasting((_, entity): &Named) -> bool {
    entity.symbol.lasting_action().is_some()
}

fn can_be_watched((_, Entity { symbol, .. }): &Named) -> bool {
    symbol.is_allocatable
        && symbol.unsupported.is_none()
        && !symbol.is_read_only
        && !matches!(symbol.ty, Some(TypeSpec::Polymorphic(_)))
        && symbol.dimensions.is_none_or(|list| list.code() != "..")
}

impl<'a> Outline<'a> {
    /// The file's statements that stand in a scope.
    pub fn own_statements(&self) -> impl Iterator<Item = (usize, ScopeId<'a>)> {
        (self.own_start..self.statements.len())
            .filter_map(|index| Some((index, self.statements[index].scope?)))
    }

    /// The same, and whether each is inside a `where` or `forall` construct.
    pub fn own_statements_with_masks(&self) -> impl Iterator<Item = (usize, ScopeId<'a>, bool)> {
        let mut masks = 0_usize;
        self.own_statements().map(move |(index, scope)| {
            let (mut text, form) = (self.statements[index].text, &self.statements[index].form);
            if matches!(form, Form::Other { .. }) {
                if text.any_keyword(&["end where", "end forall"]).is_some() {
                    masks = masks.saturating_sub(1);
                } else if text.any_keyword(&["where", "forall"]).is_some() {
                    masks += usize::from(text.group().is_some() && text.is_empty());
                }
            }
            (index, scope, masks > 0)
        })
    }

    /// Both lists are in source order, as far as one statement's entries go.
    pub fn allocations(&self) -> (Vec<Allocation<'a>>, Vec<Reallocation<'a>>) {
        let mut symbols = self
            .scopes
            .all
            .iter()
            .flat_map(|(_, it)| it.symbols.values());
        if !symbols.any(|symbol| symbol.lasting_action().is_some()) {
            return Default::default();
        }
        let moves: Vec<_> = self
            .own_statements()
            .filter_map(|(index, scope)| self.move_at(index, scope))
            .collect();
        let handing_back = moves
            .iter()
            .filter(|it| it.to.as_ref().is_some_and(is_lasting))
            .filter_map(|it| Some(it.from?.1.key()));
        let mut handing_back: HashSet<_> = handing_back.collect();
        let receiving = moves
            .iter()
            .filter(|it| it.from.as_ref().is_some_and(is_lasting))
            .filter_map(|it| it.to)
            .filter(|to| handing_back.remove(&to.1.key()));
        let lent = self.reallocations(&HashSet::new());
        let lent = lent.into_iter().flat_map(|it| it.variables);
        let mut keys = HashSet::new();
        let spares: Vec<_> = receiving
            .chain(lent)
            .filter(|spare| !is_lasting(spare) && keys.insert(spare.1.key()))
            .collect();
        let may_be_mapped = |named: &Named<'a>| is_lasting(named) || keys.contains(&named.1.key());

        let mut found = Vec::new();
        let mut add = |statement, scope, is_release, mut variables: Vec<Named<'a>>| {
            variables.retain(|it| is_lasting(it) || is_release && may_be_mapped(it));
            found.extend((!variables.is_empty()).then_some(Allocation {
                statement,
                scope,
                is_release,
                variables,
            }));
        };
        for (index, scope) in self.own_statements() {
            if let Some((is_release, variables)) = self.allocation_at(index, scope) {
                add(index, scope, is_release, variables);
            }
        }
        for it in moves {
            let is_kept = it.to.as_ref().is_some_and(may_be_mapped);
            let released = [it.from.filter(|_| !is_kept), it.to];
            add(
                it.statement,
                it.scope,
                true,
                released.into_iter().flatten().collect(),
            );
            add(it.statement, it.scope, false, Vec::from_iter(it.to));
        }
        for spare in spares {
            for exit in self.ends_of_life(&spare.1) {
                add(exit, spare.1.scope, true, vec![spare]);
            }
        }
        (found, self.reallocations(&keys))
    }

    /// The statements at which a local allocatable frees its memory by leaving its scope.
    pub fn ends_of_life(&self, entity: &Entity<'a>) -> Vec<usize> {
        let scope = &self.scopes.all[entity.scope];
        match scope.kind {
            _ if entity.symbol.is_saved || entity.symbol.is_shared || scope.saves_all => Vec::new(),
            ScopeKind::Procedure => self.exits(entity.scope).collect(),
            ScopeKind::Construct => vec![self.statements[scope.statements.start].end],
            _ => Vec::new(),
        }
    }

    /// Each `return` of a program or procedure, and the end of its body.
    pub fn exits(&self, unit: ScopeId<'a>) -> impl Iterator<Item = usize> {
        let scope = &self.scopes.all[unit];
        (scope.statements.start..scope.body_end)
            .filter(|&index| matches!(self.statements[index].form.action(), Form::Return))
            .chain([scope.body_end])
    }

    /// Whether the statement is a `deallocate` or an `allocate`, and its whole variables.
    fn allocation_at(&self, index: usize, scope: ScopeId<'a>) -> Option<(bool, Vec<Named<'a>>)> {
        let statement = &self.statements[index];
        let Form::Other {
            keyword: keyword @ ("allocate" | "deallocate"),
            ..
        } = statement.form.action()
        else {
            return None;
        };
        let mut text = statement.action_text();
        text.name();
        let mut list = text.group()?;
        // What comes before `::` is a type.
        if list.until(b':').is_some() {
            list.eat(":");
        }
        let variable = |mut item: Piece<'a>| {
            let name = item.name()?;
            item.group();
            self.whole_variable(scope, name).filter(|_| item.is_empty())
        };
        let variables = list.split(b',').into_iter().filter_map(variable);
        Some((*keyword == "deallocate", variables.collect()))
    }

    /// The variable that the text is the whole of.
    fn whole_variable(&self, scope: ScopeId<'a>, mut text: Piece<'a>) -> Option<Named<'a>> {
        let name = text.name().filter(|_| text.is_empty())?;
        match self.scopes.look_up(scope, name.code()) {
            Meaning::Declared(entity) => Some((name, entity)),
            _ => None,
        }
    }

    fn move_at(&self, statement: usize, scope: ScopeId<'a>) -> Option<Move<'a>> {
        let mut text = self.statements[statement].action_text();
        if !text.keyword("call") || text.name()?.code() != "move_alloc" {
            return None;
        }
        let (mut from, mut to) = (None, None);
        for (position, mut argument) in text.group()?.split(b',').into_iter().enumerate() {
            let end = match (argument.name_and_equals().map(Piece::code), position) {
                (Some("from"), _) | (None, 0) => &mut from,
                (Some("to"), _) | (None, 1) => &mut to,
                _ => continue,
            };
            *end = self.whole_variable(scope, argument);
        }
        Some(Move {
            statement,
            scope,
            from,
            to,
        })
    }

    /// The assignments and calls that may reallocate a variable in `declare`, or one of `spares`.
    fn reallocations(&self, spares: &HashSet<EntityKey<'a>>) -> Vec<Reallocation<'a>> {
        let may_be_mapped = |it: &Named<'a>| is_lasting(it) || spares.contains(&it.1.key());
        let mut found = Vec::new();
        for (index, scope, is_masked) in self.own_statements_with_masks() {
            let statement = &self.statements[index];
            let mut add = |part, text, mut variables: Vec<_>| {
                let lent = self.lent_to_reallocate(text, scope, part);
                variables.extend(lent.filter(|lent| lent.iter().any(may_be_mapped)).flatten());
                if !variables.is_empty() && !self.must_be_pure(index, scope) {
                    found.push(Reallocation {
                        statement: index,
                        scope,
                        variables,
                        part,
                    });
                }
            };
            if let Some(condition) = self.separable_condition(index) {
                add(Part::Condition, condition, Vec::new());
                if !matches!(statement.form, Form::Guarded { .. }) {
                    continue;
                }
            }
            let mut variables = Vec::new();
            let part = match statement.form.action() {
                Form::Specification => continue,
                Form::Assignment { target, .. } if !is_masked => {
                    let target = self.whole_variable(scope, *target);
                    variables.extend(target.filter(|it| it.1.symbol.dimensions.is_some()));
                    variables.retain(|it| can_be_watched(it) && may_be_mapped(it));
                    Part::Action
                }
                Form::Other { keyword, targets }
                    if *keyword == "call" || SIMPLE.contains(keyword) && targets.is_empty() =>
                {
                    Part::Action
                }
                _ => Part::Elsewhere,
            };
            add(part, statement.action_text(), variables);
        }
        found
    }

    /// The statement's condition, if the splice can work it out in a statement of its own.
    pub fn separable_condition(&self, index: usize) -> Option<Piece<'a>> {
        let statement = &self.statements[index];
        match &statement.form {
            // An arithmetic `if` tests a number.
            Form::Guarded { .. } if statement.action_text().number().is_some() => None,
            Form::Guarded { condition, .. }
            | Form::If(condition)
            | Form::Else(Some(condition))
            | Form::Do {
                control: Control::While(condition),
                ..
            } => Some(*condition),
            _ => None,
        }
    }

    pub fn must_be_pure(&self, index: usize, scope: ScopeId<'a>) -> bool {
        let mut blocks = std::iter::successors(self.statements[index].block, |&outer| {
            self.statements[outer].block
        });
        self.scopes.all[self.scopes.unit(scope)].is_pure
            || blocks.any(|block| {
                matches!(
                    self.statements[block].form,
                    Form::Do {
                        control: Control::Concurrent,
                        ..
                    }
                )
            })
    }

    /// For each call in the text that may reallocate its arguments: those that are allocatable.
    fn lent_to_reallocate(
        &self,
        text: Piece<'a>,
        scope: ScopeId<'a>,
        part: Part,
    ) -> impl Iterator<Item = Vec<Named<'a>>> {
        let code = text.code();
        text.name_ranges().filter_map(move |name| {
            let arguments = text.slice(name.end..code.len()).group()?.split(b',');
            let variable = |mut argument: Piece<'a>| {
                argument.name_and_equals();
                self.whole_variable(scope, argument).filter(can_be_watched)
            };
            let lent: Vec<_> = arguments.into_iter().filter_map(variable).collect();
            // After `%` may come a binding, whose procedure the dynamic type decides.
            let is_bound = || {
                code[..name.start].trim_end().ends_with('%')
                    && !(matches!(part, Part::Elsewhere)
                        && self.is_array_component(&code[name.clone()]))
            };
            (!lent.is_empty() && (is_bound() || self.may_reallocate(scope, &code[name.clone()])))
                .then_some(lent)
        })
    }

    pub fn is_array_component(&self, name: &str) -> bool {
        let types = self
            .scopes
            .all
            .iter()
            .filter(|(_, it)| it.kind == ScopeKind::Type);
        let mut components = types.filter_map(|(_, it)| it.symbols.get(name));
        components.any(|symbol| symbol.dimensions.is_some())
    }

    /// Whether a procedure of this name may have an allocatable argument that it can change.
    fn may_reallocate(&self, scope: ScopeId<'a>, name: &'a str) -> bool {
        let scopes = &self.scopes;
        let reallocates = |entity: Entity<'a>| match entity.symbol.interface() {
            Some(body) => {
                let is_open = |dummy: Symbol| dummy.is_allocatable && !dummy.is_read_only;
                (scopes.all[body].members.iter())
                    .filter_map(|dummy| scopes.own(body, dummy))
                    .any(|dummy| is_open(dummy.symbol))
            }
            None => entity.symbol.may_reallocate,
        };
        let own = match scopes.look_up(scope, name) {
            Meaning::Declared(entity) => entity,
            // Without an interface, no argument is allocatable.
            _ => return false,
        };
        let specifics = scopes.specifics(scope, name);
        specifics.into_iter().chain([own]).any(reallocates)
    }
}
