//! Finds the quiet spans of Fortran procedures (see [`accc_directive::quiet`]). A statement's
//! index serves as its offset.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use accc_directive::quiet::{self, Fact, Procedures};
use accc_source::{SourceMap, Span};

use crate::build::is_intrinsic;
use crate::outline::flow::Flow;
use crate::outline::regions::Region;
use crate::outline::scopes::{Definition, Meaning, ScopeId, ScopeKind, Symbol, TypeSpec};
use crate::outline::{Outline, Statement};
use crate::syntax::openmp;
use crate::syntax::piece::Piece;
use crate::syntax::statement::{Control, Form};

/// No span starts inside more constructs than this.
const DEEPEST: usize = 100;
const OPERATORS: &str = "and eq eqv false ge gt le lt ne neqv not or true xor";
/// Intrinsics that only the host has.
const INQUIRIES: &str = "allocated associated len len_trim present";

fn lists(words: &str, word: &str) -> bool {
    words.split(' ').any(|known| known == word)
}

fn is_pure(name: &str) -> bool {
    is_intrinsic(name) || lists(INQUIRIES, name)
}

/// Whether it is data of an intrinsic type. An operation on anything else may be a call.
fn is_plain(symbol: &Symbol, ty: Option<TypeSpec>) -> bool {
    matches!(
        ty,
        None | Some(TypeSpec::Intrinsic(..) | TypeSpec::Character)
    ) && (symbol.unsupported.is_none()
        || symbol.is_optional
        || symbol.is_pointer && symbol.ty.is_some())
}

/// Whether there is an operator such as `.cross.`, which is a call.
fn has_defined_operator(code: &str) -> bool {
    let parts: Vec<&str> = code.split('.').collect();
    let mut at = 1;
    while at + 1 < parts.len() {
        let is_word = !parts[at].is_empty() && parts[at].bytes().all(|it| it.is_ascii_alphabetic());
        if is_word && !lists(OPERATORS, parts[at]) {
            return true;
        }
        at += 1 + usize::from(is_word);
    }
    false
}

/// The statements of each span.
pub fn spans(
    outline: &Outline,
    regions: &[Region],
    flow: &Flow,
    map: &SourceMap,
    form: crate::Form,
) -> Vec<Range<usize>> {
    let mut survey = Survey::new(outline, regions);
    for (index, statement) in outline
        .statements
        .iter()
        .enumerate()
        .skip(outline.own_start)
    {
        let Some(scope) = statement.scope else {
            continue;
        };
        let unit = survey.indices[&outline.scopes.unit(scope)];
        let next = outline.statements.get(index + 1);
        let end = statement.line.span.range().end;
        let gap = end..next.map_or(end, |next| next.line.span.range().start.max(end));
        survey.units[unit].is_opaque |= !openmp::directives(map.text(), gap, form).is_empty()
            || (statement.directive()).is_some_and(|it| it.may_share_memory_with_host());
        survey.statement(index, statement, scope, unit);
    }
    let facts = survey.units.iter_mut().map(|unit| {
        unit.facts.extend(unit.is_opaque.then_some((0, Fact::Loud)));
        std::mem::take(&mut unit.facts)
    });
    let procedures = Procedures::new(facts.collect());
    let mut spans = Vec::new();
    for (index, unit) in survey.units.iter().enumerate() {
        if procedures.computes(index) && !unit.is_opaque {
            let body = survey.block(unit.statements.clone(), 0);
            let jumps = flow.jumps_from(unit.statements.clone());
            let jumps = jumps.map(|(from, to)| (from as u32, to as u32));
            spans.extend(procedures.spans(index, &body, jumps));
        }
    }
    spans.into_iter().map(Span::range).collect()
}

#[derive(Default)]
struct Unit {
    /// Without those of the procedures that it contains.
    statements: Range<usize>,
    facts: Vec<(u32, Fact)>,
    /// No part of it can be taken for quiet.
    is_opaque: bool,
}

struct Survey<'o, 'a> {
    outline: &'o Outline<'a>,
    units: Vec<Unit>,
    indices: HashMap<ScopeId<'a>, usize>,
    /// Whether every component of this name, in any type, is plain data.
    components: HashMap<&'a str, bool>,
    /// The names that are volatile or generic anywhere in the file.
    suspect: HashSet<&'a str>,
    /// The last statement of each compute construct, by its first.
    computes: HashMap<usize, usize>,
    /// How many `where` constructs are open. No call can be put among their statements.
    masks: usize,
}

impl<'o, 'a> Survey<'o, 'a> {
    fn new(outline: &'o Outline<'a>, regions: &[Region]) -> Self {
        let computes = regions.iter().filter(|region| region.is_compute());
        let mut survey = Self {
            outline,
            units: Vec::new(),
            indices: HashMap::new(),
            components: HashMap::new(),
            suspect: HashSet::new(),
            computes: computes.map(|it| (it.first, it.last)).collect(),
            masks: 0,
        };
        for (index, statement) in outline.statements.iter().enumerate() {
            let names = statement.text.names();
            if matches!(statement.form, Form::Specification)
                && (statement.text.names()).any(|name| matches!(name, "volatile" | "interface"))
            {
                survey.suspect.extend(names);
            }
            if let Some(scope) = statement.scope.filter(|_| index >= outline.own_start) {
                let unit = survey.unit(outline.scopes.unit(scope), index);
                survey.units[unit].statements.end = index + 1;
            }
        }
        for (_, scope) in outline.scopes.all.iter() {
            for (name, symbol) in scope
                .symbols
                .iter()
                .filter(|_| scope.kind == ScopeKind::Type)
            {
                *survey.components.entry(name).or_insert(true) &= is_plain(symbol, symbol.ty);
            }
        }
        survey
    }

    /// The index of a program unit or procedure, one of whose statements is `statement`.
    fn unit(&mut self, id: ScopeId<'a>, statement: usize) -> usize {
        *self.indices.entry(id).or_insert_with(|| {
            self.units.push(Unit {
                statements: statement..statement,
                is_opaque: self.outline.scopes.all[id].has_unknown_flow,
                ..Unit::default()
            });
            self.units.len() - 1
        })
    }

    fn statement(
        &mut self,
        index: usize,
        statement: &Statement<'a>,
        scope: ScopeId<'a>,
        unit: usize,
    ) {
        let mut facts = Vec::new();
        match self.operands(statement, scope, &mut facts) {
            Some(operands) => {
                (operands.into_iter()).for_each(|it| self.scan(it, scope, &mut facts))
            }
            None => facts.push(Fact::Loud),
        }
        if self.masks > 0 {
            facts.fill(Fact::Loud);
        }
        facts.extend(self.computes.contains_key(&index).then_some(Fact::Compute));
        let all = &mut self.units[unit].facts;
        all.extend(facts.into_iter().map(|fact| (index as u32, fact)));
        if let Form::Do { .. } = statement.form {
            // A labelled loop may end with any statement, and nothing can be put after that one.
            all.push((statement.end as u32, Fact::Jump(index as u32)));
        }
    }

    /// The expressions in a statement, or `None` if it is loud whatever they are.
    fn operands(
        &mut self,
        statement: &Statement<'a>,
        scope: ScopeId<'a>,
        facts: &mut Vec<Fact>,
    ) -> Option<Vec<Piece<'a>>> {
        let (mut text, mut operands) = (statement.text, Vec::new());
        if let Form::Guarded { .. } = statement.form {
            text.keyword("if");
            operands.push(text.group()?);
        }
        match statement.form.action() {
            Form::Assignment { .. } => operands.push(text),
            // A final procedure may run for an object that the procedure owns.
            Form::Specification if text.any_keyword(&["type", "class"]).is_some() => {
                text.code()
                    .replace(' ', "")
                    .contains("intent(in")
                    .then_some(())?;
            }
            Form::Specification | Form::End | Form::Exit(_) | Form::Cycle(_) | Form::Continue => {}
            Form::Do {
                control: Control::Counted { .. },
                ..
            } => operands.push(text.until(b'=').map(|_| text)?),
            Form::Directive(directive) if directive.kind.exposes_device() => return None,
            Form::Directive(_)
            | Form::If(_)
            | Form::Else(_)
            | Form::Do { .. }
            | Form::Select(_)
            | Form::Case(_)
            | Form::Scoped { .. } => {
                while let Some(open) = text.code().find('(') {
                    text = text.slice(open..text.code().len());
                    operands.push(text.group()?);
                }
                if let Form::Directive(_) = statement.form {
                    let items = operands.into_iter().flat_map(|list| list.split(b','));
                    let computed = |item: Piece<'a>| match self.suspect.contains(item.code()) {
                        true => Some(item),
                        false => self.computed(item, scope),
                    };
                    operands = items.filter_map(computed).collect();
                }
            }
            _ => {
                const QUIET: &[&str] = &[
                    "call",
                    "go to",
                    "return",
                    "where",
                    "else where",
                    "end where",
                    "forall",
                    "end forall",
                ];
                match text.any_keyword(QUIET)? {
                    "call" => {
                        facts.push(self.call(text.name()?.code(), scope));
                        let arguments = text.group().map_or(Vec::new(), |list| list.split(b','));
                        operands.extend(
                            arguments
                                .into_iter()
                                .filter_map(|it| self.computed(it, scope)),
                        );
                        text.is_empty().then_some(())?;
                    }
                    "where" => {
                        operands.push(text.group()?);
                        self.masks += usize::from(text.is_empty());
                    }
                    "end where" => self.masks = self.masks.saturating_sub(1),
                    _ => {}
                }
                operands.push(text);
            }
        }
        Some(operands)
    }

    /// What is worked out for an argument or a clause's item. To name a variable, or part of an
    /// array, does nothing with it.
    fn computed(&self, argument: Piece<'a>, scope: ScopeId<'a>) -> Option<Piece<'a>> {
        let mut rest = argument;
        let Some(name) = rest.name() else {
            return Some(argument);
        };
        let is_array = matches!(self.outline.scopes.look_up(scope, name.code()),
            Meaning::Declared(entity) if entity.symbol.dimensions.is_some()
                && entity.symbol.definition.is_none()
                && !self.suspect.contains(entity.name));
        match rest.group() {
            None if rest.is_empty() => None,
            Some(subscripts) if is_array && rest.is_empty() => Some(subscripts),
            _ => Some(argument),
        }
    }

    fn scan(&self, text: Piece<'a>, scope: ScopeId<'a>, facts: &mut Vec<Fact>) {
        let code = text.code();
        facts.extend(has_defined_operator(code).then_some(Fact::Loud));
        for range in text.name_ranges() {
            let (name, mut rest) = (&code[range.clone()], text.slice(range.end..code.len()));
            let is_component = code[..range.start].trim_end().ends_with('%');
            let is_applied = rest.group().is_some();
            let is_quiet = if self.suspect.contains(name) {
                false
            } else if is_component {
                rest.eat("%") || self.components.get(name) == Some(&true)
            } else {
                match self.outline.scopes.look_up(scope, name) {
                    Meaning::Constant(_) => true,
                    Meaning::Unseen(_) => false,
                    Meaning::Declared(entity) | Meaning::Undeclared(entity)
                        if !is_applied || entity.symbol.dimensions.is_some() =>
                    {
                        !self.suspect.contains(entity.name)
                            && (rest.eat("%")
                                || is_plain(&entity.symbol, self.outline.scopes.type_spec(&entity)))
                    }
                    Meaning::Declared(entity) if entity.symbol.is_intrinsic => is_pure(name),
                    Meaning::Undeclared(_) if is_pure(name) => true,
                    _ => {
                        facts.push(self.call(name, scope));
                        true
                    }
                }
            };
            facts.extend((!is_quiet).then_some(Fact::Loud));
        }
    }

    fn call(&self, name: &'a str, scope: ScopeId<'a>) -> Fact {
        let scopes = &self.outline.scopes;
        let (Meaning::Declared(entity) | Meaning::Undeclared(entity)) = scopes.look_up(scope, name)
        else {
            return Fact::Loud;
        };
        let symbol = entity.symbol;
        let callee = match symbol.definition {
            _ if self.suspect.contains(name) || self.suspect.contains(entity.name) => None,
            Some(Definition::Procedure(body)) => Some(body),
            // A dummy procedure or a pointer could be any.
            _ if symbol.is_shared || symbol.is_pointer || symbol.is_intrinsic => None,
            Some(Definition::Interface(body)) if scopes.all[body].has_other_symbol => None,
            None | Some(Definition::Interface(_)) => scopes.externals.get(entity.name).copied(),
            Some(_) => None,
        };
        let index = callee.and_then(|callee| self.indices.get(&callee));
        index.map_or(Fact::Loud, |&index| Fact::Call(index))
    }

    fn block(&self, statements: Range<usize>, depth: usize) -> Vec<quiet::Statement> {
        let (all, mut block) = (&self.outline.statements, Vec::new());
        let mut first = statements.start;
        while first < statements.end {
            let last = self.computes.get(&first).copied().unwrap_or(all[first].end);
            let is_loop = matches!(all[first].form, Form::Do { .. });
            let (mut branch, mut blocks) = (first, Vec::new());
            while depth < DEEPEST && all[branch].next_branch > branch && branch < last {
                let next = all[branch].next_branch;
                blocks.push(self.block(branch + 1..next + usize::from(is_loop), depth + 1));
                branch = next;
            }
            block.push(quiet::Statement {
                span: Span::new(first..last + 1),
                is_loop,
                blocks,
            });
            first = last + 1;
        }
        block
    }
}
