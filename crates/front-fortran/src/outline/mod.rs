//! The outline of a file: each statement with its form, its scope and the construct around it.
//!
//! gfortran has judged the program valid, so nothing here refuses host code. What is not
//! understood becomes a statement that may read every name in it.

pub mod allocations;
mod changes;
mod declarations;
pub mod declares;
pub mod definitions;
mod entered;
pub mod flow;
mod generics;
mod libraries;
pub mod liveness;
pub mod regions;
pub mod scopes;
pub mod type_specs;

use accc_directive::{Directive, Kind, Result};
use accc_ir::Notation;
use accc_source::Report;

use crate::syntax::lines::{Line, LineKind};
use crate::syntax::piece::Piece;
use crate::syntax::statement::{self, Form};
use definitions::OpenInterface;
use scopes::{Definition, Meaning, Scope, ScopeId, ScopeKind, Scopes};

#[derive(Debug)]
pub struct Statement<'a> {
    pub line: &'a Line,
    /// Without the label and the construct's name.
    pub text: Piece<'a>,
    pub label: Option<u32>,
    pub name: Option<&'a str>,
    pub form: Form<'a>,
    /// None between procedures, and in interface blocks and type definitions.
    pub scope: Option<ScopeId<'a>>,
    /// The statement that opens the block holding this one: a `do`, an `else`, a `case`.
    pub block: Option<usize>,
    /// For a construct or one of its branches: the next branch, or else the end.
    pub next_branch: usize,
    /// For a construct or one of its branches: the construct's last statement.
    pub end: usize,
}

impl Statement<'_> {
    pub fn directive(&self) -> Option<&Directive> {
        match &self.form {
            Form::Directive(directive) => Some(directive),
            _ => None,
        }
    }
}

/// Statements are named by their index.
#[derive(Debug, Default)]
pub struct Outline<'a> {
    pub statements: Vec<Statement<'a>>,
    pub scopes: Scopes<'a>,
    /// The first statement of the file itself. Those before it come from the modules that it uses.
    pub own_start: usize,
    /// The parents of submodules whose source is not at hand.
    pub missing_sources: Vec<String>,
    pub declares: Vec<declares::Declare<'a>>,
    /// The procedures with `nohost`, and their directives.
    pub device_only: std::collections::BTreeMap<String, accc_source::Span>,
    /// One could not be read at all, so the others may not pair up.
    pub has_lost_directive: bool,
}

/// The lines to outline, in the order in which they build on each other.
#[derive(Clone, Copy, Default)]
pub struct Lines<'a> {
    /// The declarations in module files.
    pub interfaces: &'a [Line],
    /// The source of other files' modules.
    pub summaries: &'a [Line],
    pub own: &'a [Line],
}

impl<'a> Outline<'a> {
    pub fn new(lines: Lines<'a>, report: &mut Report) -> Self {
        let mut walk = Walk::default();
        for (lines, is_usable, is_source) in [
            (lines.interfaces, true, false),
            (lines.summaries, false, true),
            (lines.own, true, true),
        ] {
            (walk.is_usable, walk.is_source) = (is_usable, is_source);
            walk.outline.own_start = walk.outline.statements.len();
            for line in lines {
                walk.line(line, report);
            }
            while !walk.units.is_empty() {
                walk.close_unit(walk.outline.statements.len() - 1);
            }
        }
        for position in 0..walk.outline.declares.len() {
            walk.outline
                .mark_declared(position)
                .unwrap_or_else(|fault| report.push(fault));
        }
        walk.outline
    }

    /// The statement after which a declaration can be added to the scope: its last `use`, `import` or
    /// `implicit`, or else its first line. A main program may have neither.
    pub fn prologue_end(&self, id: ScopeId<'a>) -> Option<usize> {
        let scope = &self.scopes.all[id];
        let starts_with = |index: usize, keywords: &[&'static str]| {
            let (mut text, form) = (self.statements[index].text, &self.statements[index].form);
            matches!(form, Form::Specification) && text.any_keyword(keywords).is_some()
        };
        let first = scope.statements.start;
        let has_heading = scope.kind != ScopeKind::Program || starts_with(first, &["program"]);
        let is_declaration = |&index: &usize| {
            let form = &self.statements[index].form;
            index == first || matches!(form, Form::Specification | Form::Directive(_))
        };
        // What comes after these may hold other scopes.
        let is_own = |&index: &usize| {
            index == first || !starts_with(index, &["interface", "abstract", "contains", "end"])
        };
        let own = (first..self.statements.len()).take_while(|it| is_declaration(it) && is_own(it));
        let prologue = own.filter(|&it| starts_with(it, &["use", "import", "implicit"]));
        prologue.last().or(has_heading.then_some(first))
    }

    /// Whether the file holds the body of a `routine` that a module declares.
    pub fn has_separate_routine(&self) -> bool {
        self.scopes.all.iter().any(|(id, scope)| {
            self.is_own(id)
                && !scope.is_interface
                && self.scopes.separate_interface(id).is_some()
                && self.scopes.routine_level(id).is_some()
        })
    }

    pub fn is_own(&self, scope: ScopeId<'a>) -> bool {
        self.scopes.all[scope].statements.start >= self.own_start
    }
}

/// A program unit or procedure whose `end` is yet to come.
struct OpenUnit<'a> {
    scope: ScopeId<'a>,
    has_executed: bool,
    has_contains: bool,
}

/// A construct whose end is yet to come.
struct OpenConstruct<'a> {
    /// Its first statement, and then each `else` or `case`.
    branches: Vec<usize>,
    last_label: Option<u32>,
    scope: ScopeId<'a>,
}

#[derive(Default)]
struct Walk<'a> {
    outline: Outline<'a>,
    units: Vec<OpenUnit<'a>>,
    constructs: Vec<OpenConstruct<'a>>,
    interfaces: Vec<OpenInterface>,
    type_definition: Option<definitions::OpenType<'a>>,
    /// Whether a module read now is what `use` finds, and whether it is that module's source.
    is_usable: bool,
    is_source: bool,
}

impl<'a> Walk<'a> {
    fn scope(&self) -> Option<ScopeId<'a>> {
        self.constructs
            .last()
            .map(|open| open.scope)
            .or(self.units.last().map(|unit| unit.scope))
    }

    fn line(&mut self, line: &'a Line, report: &mut Report) {
        let index = self.outline.statements.len();
        let mut text = Piece::whole(line);
        let (label, name) = match line.kind {
            LineKind::Code => (text.number(), statement::construct_name(&mut text)),
            _ => (None, None),
        };
        let form = match line.kind {
            LineKind::Code => self.code(text),
            LineKind::Directive => {
                let locate = |range| line.locate(range);
                let read = Directive::parse_reporting(
                    &line.text,
                    Notation::Fortran,
                    line.span,
                    &locate,
                    report,
                );
                let form = read.and_then(|it| {
                    self.directive(it, text)
                        .map_err(|fault| report.push(fault))
                        .ok()
                });
                self.outline.has_lost_directive |= form.is_none();
                form.unwrap_or(Form::Specification)
            }
        };
        let block = self
            .constructs
            .last()
            .and_then(|open| open.branches.last().copied());
        let is_between = !self.interfaces.is_empty()
            || self.type_definition.is_some()
            || self.units.last().is_some_and(|unit| unit.has_contains);
        let scope = self.scope().filter(|_| !is_between);
        let statement = Statement {
            line,
            text,
            label,
            name,
            form,
            scope,
            block,
            next_branch: index,
            end: index,
        };
        self.note_mentions(&statement);
        self.outline.statements.push(statement);
        self.nest(index);
    }

    fn directive(&mut self, directive: Directive, text: Piece<'a>) -> Result<Form<'a>> {
        match directive.kind {
            Kind::Routine => self.routine_directive(&directive, text)?,
            Kind::Declare => self.declare_directive(directive)?,
            _ => return Ok(Form::Directive(Box::new(directive))),
        }
        Ok(Form::Specification)
    }

    fn note_mentions(&mut self, statement: &Statement<'a>) {
        let Some(unit) = self.units.last_mut() else {
            return;
        };
        let scope = &mut self.outline.scopes.all[unit.scope];
        match statement.form {
            Form::Specification | Form::Directive(_) => return,
            Form::Other {
                keyword: "assign", ..
            } => scope.has_unknown_flow = true,
            _ => {}
        }
        unit.has_executed = true;
        scope.mentioned.extend(statement.text.names());
    }

    fn code(&mut self, text: Piece<'a>) -> Form<'a> {
        let assignment = statement::assignment(text);
        if assignment.is_none() && (self.nested_definition(text) || self.unit_boundary(text)) {
            return Form::Specification;
        }
        let scope = self.scope().unwrap_or_else(|| self.open_main_program());
        if let Some(form) = assignment {
            return if self.statement_function(&form, scope) {
                Form::Specification
            } else {
                form
            };
        }
        if self.is_type_guard(text) {
            return Form::Case(None);
        }
        if self.open_definition(text, scope)
            || declarations::specification(&mut self.outline.scopes, scope, text)
        {
            return Form::Specification;
        }
        statement::executable(text)
    }

    /// `f(x) = …` before the first executable statement defines a function, unless `f` is an array.
    fn statement_function(&mut self, form: &Form<'a>, scope: ScopeId<'a>) -> bool {
        let (&Form::Assignment { mut target, value }, Some(unit)) = (form, self.units.last())
        else {
            return false;
        };
        let (false, Some(name), Some(arguments)) =
            (unit.has_executed, target.name(), target.group())
        else {
            return false;
        };
        if !target.is_empty() || arguments.code().contains(':') {
            return false;
        }
        let scopes = &mut self.outline.scopes;
        let meaning = scopes.look_up(scope, name.code());
        if matches!(&meaning, Meaning::Declared(entity) if entity.symbol.dimensions.is_some()) {
            return false;
        }
        scopes.all[scope].read_unseen.extend(value.names());
        if matches!(meaning, Meaning::Unseen(_)) {
            return false;
        }
        let definition = Definition::StatementFunction {
            dummies: arguments,
            value,
        };
        scopes.all[scope].define(name, "statement function", definition);
        true
    }

    fn is_type_guard(&self, mut text: Piece<'a>) -> bool {
        let first = self
            .constructs
            .last()
            .map(|open| &self.outline.statements[open.branches[0]].form);
        matches!(
            first,
            Some(Form::Scoped {
                keyword: "select type" | "select rank",
                ..
            })
        ) && text
            .any_keyword(&["type is", "class is", "class default", "rank"])
            .is_some()
    }

    /// Handles a statement that starts, divides or ends a program unit or procedure.
    fn unit_boundary(&mut self, text: Piece<'a>) -> bool {
        const ENDS: &[&str] = &[
            "end subroutine",
            "end function",
            "end program",
            "end module",
            "end submodule",
            "end procedure",
        ];
        let mut rest = text;
        let ends_block_data = self.constructs.is_empty() && { text }.keyword("end block data");
        if text.code() == "end" || ends_block_data || rest.any_keyword(ENDS).is_some() {
            self.close_unit(self.outline.statements.len());
            return true;
        }
        match self.units.last_mut() {
            Some(unit) if text.code() == "contains" => {
                unit.has_contains = true;
                self.outline.scopes.all[unit.scope].body_end = self.outline.statements.len();
            }
            Some(unit) if !unit.has_contains => return false,
            _ => return self.heading(text),
        }
        true
    }

    /// For a program with no `program` statement, whose first lines may have been directives.
    fn open_main_program(&mut self) -> ScopeId<'a> {
        let main = self.open_unit(Scope {
            kind: ScopeKind::Program,
            name: "main",
            ..Scope::default()
        });
        let earlier = self.outline.statements.iter_mut().rev();
        for directive in earlier.take_while(|it| it.directive().is_some()) {
            directive.scope = Some(main);
            self.outline.scopes.all[main].statements.start -= 1;
        }
        main
    }

    fn open_unit(&mut self, scope: Scope<'a>) -> ScopeId<'a> {
        let start = self.outline.statements.len();
        let scope = Scope {
            parent: scope.parent.or(self.scope()),
            statements: start..start,
            ..scope
        };
        let scope = self.outline.scopes.all.add(scope);
        self.units.push(OpenUnit {
            scope,
            has_executed: false,
            has_contains: false,
        });
        scope
    }

    fn close_unit(&mut self, end: usize) {
        let Some(unit) = self.units.pop() else { return };
        let is_unbalanced = !self.constructs.is_empty();
        while !self.constructs.is_empty() {
            self.close_construct(self.outline.statements.len() - 1);
        }
        let scope = &mut self.outline.scopes.all[unit.scope];
        scope.statements.end = end;
        scope.has_unknown_flow |= is_unbalanced;
        if !unit.has_contains {
            scope.body_end = end;
        }
    }

    /// Opens, continues or closes the constructs that the statement belongs to.
    fn nest(&mut self, index: usize) {
        let statement = &self.outline.statements[index];
        let (Some(scope), label) = (statement.scope, statement.label) else {
            return;
        };
        let open = |last_label, scope| OpenConstruct {
            branches: vec![index],
            last_label,
            scope,
        };
        match statement.form {
            Form::If(_) | Form::Select(_) => self.constructs.push(open(None, scope)),
            Form::Do { last_label, .. } => self.constructs.push(open(last_label, scope)),
            Form::Scoped {
                keyword,
                associations,
            } => {
                let inner = self.construct_scope(scope, keyword, associations);
                self.constructs.push(open(None, inner));
            }
            Form::Else(_) | Form::Case(_) => {
                self.enter_type_guard(index);
                self.constructs
                    .last_mut()
                    .into_iter()
                    .for_each(|open| open.branches.push(index));
            }
            Form::End => self.close_construct(index),
            _ => {}
        }
        while label.is_some()
            && self
                .constructs
                .last()
                .is_some_and(|open| open.last_label == label)
        {
            self.close_construct(index);
        }
    }

    fn construct_scope(
        &mut self,
        parent: ScopeId<'a>,
        keyword: &str,
        associations: Option<Piece<'a>>,
    ) -> ScopeId<'a> {
        let mut scope = Scope {
            kind: ScopeKind::Construct,
            statements: self.outline.statements.len() - 1..self.outline.statements.len(),
            parent: Some(parent),
            ..Scope::default()
        };
        let scopes = &mut self.outline.scopes;
        let unit = scopes.unit(parent);
        for mut association in associations.iter().flat_map(|list| list.split(b',')) {
            scopes.all[unit].read_unseen.extend(association.names());
            match association.name() {
                Some(name) if keyword == "associate" && association.eat("=>") => {
                    scope.define(name, "associate name", Definition::Selector(association))
                }
                Some(name) => scope.declare_unsupported(name, "`select rank` name"),
                None => {}
            }
        }
        scopes.all.add(scope)
    }

    /// In each branch of `select type`, its name stands for the selector with the guard's type.
    fn enter_type_guard(&mut self, index: usize) {
        let (statements, scopes) = (&self.outline.statements, &mut self.outline.scopes);
        let Some(open) = self.constructs.last_mut() else {
            return;
        };
        let Form::Scoped {
            keyword: "select type",
            associations: Some(mut selector),
        } = statements[open.branches[0]].form
        else {
            return;
        };
        let whole = selector;
        let Some(name) = selector.name() else { return };
        let selector = if selector.eat("=>") { selector } else { whole };
        let mut scope = Scope {
            kind: ScopeKind::Construct,
            statements: index..index + 1,
            parent: scopes.all[open.scope].parent,
            ..Scope::default()
        };
        scope.define(name, "`select type` name", Definition::Selector(selector));
        scope.declare(name).ty = type_specs::guarded_type(statements[index].text);
        open.scope = scopes.all.add(scope);
    }

    fn close_construct(&mut self, end: usize) {
        let Some(open) = self.constructs.pop() else {
            return;
        };
        let mut next_branch = end;
        for &branch in open.branches.iter().rev() {
            let statement = &mut self.outline.statements[branch];
            (statement.next_branch, statement.end) = (next_branch, end);
            next_branch = branch;
        }
    }
}
