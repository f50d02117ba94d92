//! Outlines the host code of each procedure for the warnings (see [`accc_ir::outline`]).

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use accc_directive::Kind;
use accc_ir::outline::{Argument, Call, Jump, Loop, Parameter, Procedure, Step, Usage, Use};

use crate::build::HOST_SUBROUTINES;
use crate::build::is_intrinsic;
use crate::outline::regions::Region;
use crate::outline::scopes::{Definition, Meaning, ScopeId, ScopeKind};
use crate::outline::{Outline, Statement};
use crate::syntax::piece::Piece;
use crate::syntax::statement::{Control, Form};

/// What is nested deeper than this, in constructs or in parentheses, is not looked at.
const DEEPEST: usize = 100;
/// Intrinsics that do not read their arguments' values.
const INQUIRIES: &str = "allocated associated bit_size digits epsilon huge is_contiguous kind lbound \
    len present rank shape size sizeof storage_size tiny ubound";
/// The dummy arguments of the API's routines for data and queues, in the order that they all keep.
const API_KEYWORDS: &str = "a dest data_dev src len bytes to from wait_arg async_arg dev_num";

fn lists(words: &str, word: &str) -> bool {
    words.split_whitespace().any(|known| known == word)
}

pub fn procedures<'a>(outline: &'a Outline<'a>, regions: &[Region]) -> Vec<Procedure> {
    let ends = regions
        .iter()
        .map(|it| (it.first, (it.last, it.is_compute())))
        .collect();
    let (mut procedures, ambiguous) = (Vec::new(), ambiguous_commons(outline));
    for (id, scope) in outline.scopes.all.iter() {
        let is_code = matches!(scope.kind, ScopeKind::Program | ScopeKind::Procedure);
        if !is_code || scope.is_interface || !outline.is_own(id) {
            continue;
        }
        let body = scope.statements.start..scope.body_end.min(outline.statements.len());
        let jumps =
            outline.statements[body.clone()]
                .iter()
                .filter_map(|it| match it.form.action() {
                    Form::Other { targets, .. } => Some(targets),
                    _ => None,
                });
        let mut outliner = Outliner {
            outline,
            ends: &ends,
            targets: jumps.flatten().copied().collect(),
            scope: id,
            steps: Vec::new(),
            depth: 0,
        };
        // Warnings know storage by its name, so nothing that they know holds on in here.
        if scope.commons.keys().any(|it| ambiguous.contains(it)) {
            outliner.steps.push(Step::Label);
        }
        outliner.block(body);
        let is_local = |name: &&&'a str| match outline.scopes.look_up(id, name) {
            Meaning::Declared(it) | Meaning::Undeclared(it) => {
                it.scope == id && !it.symbol.is_shared
            }
            _ => false,
        };
        let parameter = |name: &&str| Parameter {
            name: (*name).to_owned(),
            is_reference: scope.symbols.get(name).is_none_or(|it| !it.is_value),
        };
        let names = scope.symbols.keys().chain(&scope.mentioned);
        procedures.push(Procedure {
            steady_calls: Vec::new(),
            name: scope.name.to_owned(),
            is_main: scope.kind == ScopeKind::Program,
            parameters: scope.members.iter().map(parameter).collect(),
            locals: names
                .filter(is_local)
                .map(|name| (*name).to_owned())
                .collect(),
            body: outliner.steps,
        });
    }
    procedures
}

/// The common blocks whose members have other names, or whose names are other members, elsewhere in the file.
fn ambiguous_commons<'a>(outline: &Outline<'a>) -> HashSet<&'a str> {
    let (mut members, mut blocks, mut found) = (HashMap::new(), HashMap::new(), HashSet::new());
    for (&block, names) in outline.scopes.all.iter().flat_map(|it| &it.1.commons) {
        if *members.entry(block).or_insert(names) != names {
            found.insert(block);
        }
        for name in names {
            let first = *blocks.entry(name).or_insert(block);
            found.extend([first, block].into_iter().filter(|_| first != block));
        }
    }
    found
}

struct Outliner<'o, 'a> {
    outline: &'a Outline<'a>,
    /// The last statement of each construct, by its first, and whether it is a compute construct.
    ends: &'o HashMap<usize, (usize, bool)>,
    /// The labels that are jumped to.
    targets: HashSet<u32>,
    scope: ScopeId<'a>,
    steps: Vec<Step>,
    depth: usize,
}

/// A name with its components, up to and with the first parentheses, and then all that follows.
struct Designator<'a> {
    root: &'a str,
    path: String,
    groups: Vec<Piece<'a>>,
    text: Piece<'a>,
}

/// Takes the designator that starts the text.
fn designator<'a>(rest: &mut Piece<'a>) -> Option<Designator<'a>> {
    let (whole, root) = (*rest, rest.name()?.code());
    let (mut path, mut groups) = (root.to_owned(), Vec::new());
    loop {
        if let Some(group) = rest.group() {
            groups.push(group);
        } else if let Some(component) = rest.eat("%").then(|| rest.name()).flatten() {
            if groups.is_empty() {
                path = format!("{path}.{}", component.code());
            }
        } else {
            let text = whole.slice(0..whole.code().len() - rest.code().len());
            return Some(Designator {
                root,
                path,
                groups,
                text,
            });
        }
    }
}

impl<'a> Outliner<'_, 'a> {
    fn nested(&mut self, fill: impl FnOnce(&mut Self)) -> Vec<Step> {
        let outer = std::mem::take(&mut self.steps);
        self.deeper(fill);
        std::mem::replace(&mut self.steps, outer)
    }

    fn deeper(&mut self, fill: impl FnOnce(&mut Self)) {
        self.depth += 1;
        if self.depth < DEEPEST {
            fill(self)
        } else {
            self.steps.push(Step::Label)
        }
        self.depth -= 1;
    }

    fn note(&mut self, designator: &Designator, usage: Usage) {
        self.steps.push(Step::Use(Use {
            name: designator.path.clone(),
            usage,
            span: designator.text.span(),
        }));
    }

    fn block(&mut self, statements: Range<usize>) {
        let (mut index, mut masks) = (statements.start, 0_usize);
        while index < statements.end {
            let statement = &self.outline.statements[index];
            self.scope = statement.scope.unwrap_or(self.scope);
            if statement
                .label
                .is_some_and(|label| self.targets.contains(&label))
            {
                self.steps.push(Step::Label);
            } else if masks == 0 && !matches!(statement.form, Form::Specification | Form::End) {
                self.steps.push(Step::Statement(statement.line.span));
            }
            // No directive may stand inside `where` or `forall`.
            let mut text = statement.text;
            if text.any_keyword(&["end where", "end forall"]).is_some() {
                masks = masks.saturating_sub(1);
            } else if text
                .any_keyword(&["where", "forall"])
                .and(text.group())
                .is_some()
            {
                masks += usize::from(text.is_empty());
            }
            index = 1 + self.statement(index, statement).max(index);
        }
    }

    /// Gives the last statement that it has dealt with.
    fn statement(&mut self, index: usize, statement: &'a Statement<'a>) -> usize {
        match &statement.form {
            Form::Directive(directive) => {
                let Some(&(last, is_compute)) = self.ends.get(&index) else {
                    return index;
                };
                let is_host = !is_compute && directive.kind != Kind::Atomic;
                let body =
                    self.nested(|this| this.block(index + 1..if is_host { last } else { 0 }));
                self.steps.push(Step::Directive(directive.span, body));
                last
            }
            Form::If(_) | Form::Select(_) | Form::Scoped { .. } => self.construct(index, statement),
            Form::Do { control, .. } => self.repeat(index, statement, control),
            Form::Guarded { condition, action } => {
                self.read(*condition);
                let mut text = statement.text;
                text.keyword("if");
                text.group();
                let then = self.nested(|this| this.action(action, text));
                self.steps.push(Step::Branch(vec![then, Vec::new()]));
                index
            }
            form => {
                self.action(form, statement.text);
                index
            }
        }
    }

    fn construct(&mut self, first: usize, statement: &'a Statement<'a>) -> usize {
        let (all, mut arms, mut branch) = (&self.outline.statements, Vec::new(), first);
        match statement.form {
            Form::If(value) | Form::Select(value) => self.read(value),
            Form::Scoped {
                associations: Some(list),
                ..
            } => self.each_name(list, &[Usage::Expose, Usage::Share]),
            _ => {}
        }
        let mut is_complete = matches!(
            statement.form,
            Form::Scoped {
                keyword: "block" | "associate",
                ..
            }
        );
        let has_one_arm = is_complete;
        while all[branch].next_branch > branch {
            let next = all[branch].next_branch;
            is_complete |= matches!(all[branch].form, Form::Else(None));
            arms.push(self.nested(|this| {
                if let Form::Else(Some(condition)) = all[branch].form {
                    this.read(condition);
                }
                this.block(branch + 1..next);
            }));
            branch = next;
        }
        arms.extend((!is_complete).then(Vec::new));
        match has_one_arm {
            true => self.steps.extend(arms.into_iter().flatten()),
            false => self.steps.push(Step::Branch(arms)),
        }
        // A named `exit` may arrive here.
        self.steps.extend(statement.name.map(|_| Step::Label));
        statement.end
    }

    fn repeat(
        &mut self,
        index: usize,
        statement: &'a Statement<'a>,
        control: &Control<'a>,
    ) -> usize {
        let mut starts_late = false;
        if let Control::Counted { start, bound, .. } = *control {
            self.read(start);
            self.read(bound);
            starts_late = start.names().next().is_some();
        }
        let body = self.nested(|this| {
            match *control {
                Control::Counted { index, .. } => this.each_name(index, &[Usage::Write]),
                Control::While(condition) => this.read(condition),
                Control::Concurrent => this.each_name(statement.text, &[Usage::Expose]),
                Control::Forever => {}
            }
            this.block(index + 1..statement.end + 1);
        });
        self.steps.push(Step::Loop(Loop {
            span: statement.text.span(),
            starts_late,
            body,
        }));
        statement.end
    }

    fn action(&mut self, form: &Form<'a>, mut text: Piece<'a>) {
        match *form {
            Form::Assignment { mut target, value } => {
                self.read(value);
                if let Some(target) = designator(&mut target) {
                    target.groups.iter().for_each(|it| self.read(*it));
                    self.note(&target, Usage::Write);
                }
            }
            Form::Exit(_) => self.steps.push(Step::Jump(Jump::Exit)),
            Form::Cycle(_) => self.steps.push(Step::Jump(Jump::Away)),
            Form::Return => self.steps.push(Step::Jump(Jump::Return)),
            Form::Specification if text.keyword("equivalence") => {
                self.each_name(text, &[Usage::Share])
            }
            Form::Other { keyword: "=>", .. } => {
                self.each_name(text, &[Usage::Replace, Usage::Share])
            }
            Form::Other {
                keyword: "go to" | "stop" | "error",
                ..
            } => self.steps.push(Step::Jump(Jump::Away)),
            Form::Other { keyword, .. } => {
                text.name();
                self.other(keyword, text);
            }
            _ => {}
        }
    }

    /// `text` follows the keyword.
    fn other(&mut self, keyword: &str, mut text: Piece<'a>) {
        match keyword {
            "call" => match designator(&mut text) {
                Some(callee) if lists(HOST_SUBROUTINES, &callee.path) => {
                    callee
                        .groups
                        .iter()
                        .for_each(|it| self.each_name(*it, &[Usage::Expose]));
                }
                Some(callee) => self.call(&callee),
                None => {}
            },
            "print" => self.read(text),
            "write" => {
                text.group();
                self.read(text);
            }
            "allocate" | "deallocate" => {
                for mut object in text.group().map_or(Vec::new(), |list| list.split(b',')) {
                    designator(&mut object)
                        .iter()
                        .for_each(|it| self.note(it, Usage::Replace));
                }
            }
            "format" => {}
            _ => self.each_name(text, &[Usage::Expose]),
        }
    }

    fn each_name(&mut self, text: Piece<'a>, usages: &[Usage]) {
        self.each_designator(text, |this, designator| {
            usages
                .iter()
                .for_each(|usage| this.note(&designator, *usage));
            for &group in &designator.groups {
                this.deeper(|this| this.each_name(group, &[Usage::Expose]));
            }
        });
    }

    fn each_designator(
        &mut self,
        mut text: Piece<'a>,
        mut visit: impl FnMut(&mut Self, Designator<'a>),
    ) {
        while let Some(range) = text.name_ranges().next() {
            text = text.slice(range.start..text.code().len());
            // A keyword argument's name, or the index of an implied loop.
            if text.name_and_equals().is_none() {
                designator(&mut text)
                    .into_iter()
                    .for_each(|it| visit(self, it));
            }
        }
    }

    fn read(&mut self, text: Piece<'a>) {
        self.deeper(|this| this.each_designator(text, Self::read_designator));
    }

    fn read_designator(&mut self, designator: Designator<'a>) {
        let is_applied = !designator.groups.is_empty() && designator.path == designator.root;
        match self.outline.scopes.look_up(self.scope, designator.root) {
            _ if !is_applied => self.note(&designator, Usage::READ_CONTENTS),
            Meaning::Declared(it)
                if it.symbol.dimensions.is_some() || it.symbol.selector().is_some() =>
            {
                self.note(&designator, Usage::READ_CONTENTS);
            }
            _ if lists(INQUIRIES, designator.root) => return,
            _ if is_intrinsic(designator.root)
                || lists("trim adjustl len_trim", designator.root) => {}
            Meaning::Declared(it)
                if it.symbol.length.is_some()
                    || matches!(
                        it.symbol.definition,
                        Some(Definition::StatementFunction { .. })
                    ) => {}
            _ => return self.call(&designator),
        }
        designator.groups.iter().for_each(|it| self.read(*it));
    }

    fn call(&mut self, callee: &Designator<'a>) {
        let mut written = callee
            .groups
            .last()
            .map_or(Vec::new(), |list| list.split(b','));
        if callee.root.starts_with("acc_") {
            written.sort_by_key(|&(mut argument)| {
                let keyword = argument.name_and_equals()?.code();
                API_KEYWORDS.split(' ').position(|known| known == keyword)
            });
        }
        // Neither keywords nor a passed object keep to the order of the dummy arguments.
        let mut is_in_order = callee.path == callee.root && callee.groups.len() < 2;
        let mut arguments = Vec::new();
        for mut text in written {
            is_in_order &= text.name_and_equals().is_none();
            arguments.push(self.argument(text));
        }
        arguments
            .extend((callee.path != callee.root).then(|| Argument::Part(callee.root.to_owned())));
        let is_generic = matches!(self.outline.scopes.look_up(self.scope, callee.root),
            Meaning::Declared(it) if matches!(it.symbol.definition, Some(Definition::Generic)));
        let is_library = ["mpi_", "omp_"]
            .iter()
            .any(|it| callee.root.starts_with(it));
        let is_known =
            is_in_order && (!is_generic || is_library) || callee.root.starts_with("acc_");
        let name = if is_known { callee.root } else { "" };
        self.steps.push(Step::Call(Call {
            callee: name.to_owned(),
            arguments,
            span: callee.text.span(),
        }));
    }

    fn argument(&mut self, text: Piece<'a>) -> Argument {
        let mut rest = text;
        let variable = designator(&mut rest).filter(|it| {
            let meaning = self.outline.scopes.look_up(self.scope, it.root);
            let is_array =
                matches!(meaning, Meaning::Declared(it) if it.symbol.dimensions.is_some());
            rest.is_empty() && (is_array || it.groups.is_empty() || it.path != it.root)
        });
        match variable {
            Some(variable) if variable.groups.is_empty() => Argument::Whole(variable.path),
            Some(variable) => Argument::Part(variable.path),
            None if text.names().next().is_none() => Argument::Constant(text.span()),
            None => {
                self.read(text);
                Argument::Computed
            }
        }
    }
}
