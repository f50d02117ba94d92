//! The statements of a compute construct.

use std::ops::Range;

use accc_directive::{Directive, Kind, Result, attach_to_loop, unsupported};
use accc_ir::{
    Block, Expr, Loop, LoopDirective, LoopFacts, LoopMode, LoopTest, Span, Stmt, StmtKind, Type,
    UnaryOp, VarId,
};
use accc_source::Diagnostic;

use super::assignments::Selected;
use super::values::{Scalar, like, unary};
use super::{Builder, Jump};
use crate::outline::regions::{misplaced, unmatched_end};
use crate::outline::scopes::Category;
use crate::syntax::piece::Piece;
use crate::syntax::statement::{Control, Form};

/// The deepest nest of blocks, where each `else if` or `case` counts as one. Passes recurse on it.
const MAX_BLOCK_DEPTH: usize = 250;

pub fn counted_loop(
    index: VarId,
    [start, bound, step]: [Expr; 3],
    body: Block,
    span: Span,
) -> Stmt {
    let test = match step.as_int() {
        Some(..0) => LoopTest::GreaterEqual,
        Some(_) => LoopTest::LessEqual,
        None => LoopTest::Towards,
    };
    let counted = Loop {
        index,
        start,
        test,
        bound,
        step,
        rereads_bound: false,
        body,
        directive: None,
        facts: LoopFacts::default(),
    };
    Stmt::new(StmtKind::Loop(Box::new(counted)), span)
}

pub fn branch(condition: Expr, then: Block, otherwise: Block, span: Span) -> Block {
    vec![Stmt::new(
        StmtKind::If {
            condition,
            then,
            otherwise,
        },
        span,
    )]
}

/// The loop that a block is built for, after any that compute its bounds.
pub fn last_loop(block: &mut Block) -> Option<&mut Loop> {
    let mut last_first = block.iter_mut().rev();
    last_first.find_map(|statement| match &mut statement.kind {
        StmtKind::Loop(counted) => Some(&mut **counted),
        _ => None,
    })
}

/// Marks the statement `loop seq`, if it is a loop.
pub fn keep_sequential(statement: &mut Stmt) {
    if let StmtKind::Loop(counted) = &mut statement.kind {
        counted.directive = Some(LoopDirective {
            span: statement.span,
            mode: Some(LoopMode::Seq),
            ..LoopDirective::default()
        });
    }
}

/// Ends the life of any array sized at run time, so that no jump passes its declaration.
fn enclosed(block: Block, span: Span) -> Block {
    let is_sized = |statement: &Stmt| {
        matches!(
            statement.kind,
            StmtKind::Declare {
                length: Some(_),
                ..
            }
        )
    };
    match block.iter().any(is_sized) {
        true => branch(Expr::int(true, Type::Bool, span), block, Vec::new(), span),
        false => block,
    }
}

fn in_region(span: Span, what: &str) -> Diagnostic {
    unsupported(span, format!("{what} in a compute construct"))
}

impl<'a> Builder<'a, '_> {
    /// Reports each statement that cannot be built, and leaves it out.
    pub(super) fn block(&mut self, mut range: Range<usize>) -> Block {
        let mut block = Vec::new();
        self.block_depth += 1;
        while !range.is_empty() {
            let last = self.last_of(range.start);
            block.extend(self.statement_label(range.start));
            let span = self.outline.statements[range.start].text.span();
            match self.statement(range.start) {
                Ok(statements) => block.extend(enclosed(statements, span)),
                Err(fault) => self.report.push(fault),
            }
            range.start = last + 1;
        }
        self.block_depth -= 1;
        block
    }

    /// The last statement of the construct, or of what the directive covers, that starts at `index`.
    pub(super) fn last_of(&self, index: usize) -> usize {
        let statement = &self.outline.statements[index];
        match statement.directive().filter(|directive| !directive.is_end) {
            Some(directive) if directive.kind == Kind::Loop => {
                let end = self.outline.loop_end(directive, index).unwrap_or(index);
                self.outline.with_end_directive(end, &[Kind::Loop])
            }
            Some(directive) if directive.kind == Kind::Atomic => self.outline.with_end_directive(
                index + self.atomic_assignments(directive, index).len(),
                &[Kind::Atomic],
            ),
            _ => self.masked_end(index).unwrap_or(statement.end),
        }
    }

    fn statement(&mut self, index: usize) -> Result<Block> {
        let statement = &self.outline.statements[index];
        if self.block_depth > MAX_BLOCK_DEPTH {
            let message = format!(
                "nesting of blocks and branches passes the limit of {MAX_BLOCK_DEPTH} here"
            );
            return Err(Diagnostic::error(
                "too-complex",
                statement.text.span(),
                message,
            ));
        }
        let mut block = self.completed(|this| this.form(&statement.form, statement.text, index))?;
        if let Form::If(_) | Form::Select(_) | Form::Scoped { .. } = statement.form {
            block.extend(self.statement_label(statement.end));
        }
        block.extend(self.label(index, Jump::Exit));
        Ok(block)
    }

    /// Runs `build`, and gives the statements that it emitted.
    pub(super) fn with_pending<T>(&mut self, build: impl FnOnce(&mut Self) -> T) -> (Block, T) {
        let outer = self.pending.replace(Vec::new());
        let built = build(self);
        let emitted = std::mem::replace(&mut self.pending, outer);
        (emitted.unwrap_or_default(), built)
    }

    /// The block that `build` gives, after the statements that it emitted.
    pub(super) fn completed(
        &mut self,
        build: impl FnOnce(&mut Self) -> Result<Block>,
    ) -> Result<Block> {
        let (mut block, own) = self.with_pending(build);
        block.extend(own?);
        Ok(block)
    }

    /// Adds statements that must run before the one being built.
    pub(super) fn emit(&mut self, block: Block, span: Span) -> Result<()> {
        match &mut self.pending {
            Some(pending) => pending.extend(block),
            None if block.is_empty() => {}
            None => return Err(unsupported(span, "this expression outside a statement")),
        }
        Ok(())
    }

    /// A local that holds the value as it is now.
    pub(super) fn saved(&mut self, name: &str, value: Expr) -> Result<Expr> {
        let span = value.span;
        let variable = self.module.new_local(name, value.ty.clone(), span);
        let local = self.module.place(variable, span);
        let definition = vec![
            Stmt::declare(variable, span),
            Stmt::assign(local.clone(), value),
        ];
        self.emit(definition, span)?;
        Ok(local)
    }

    /// A condition, after the statements that it needs each time that it is tested.
    pub(super) fn condition(&mut self, text: Piece<'a>) -> Result<(Block, Expr)> {
        let (needed, value) = self.with_pending(|this| this.scalar(text));
        Ok((needed, value?.condition()))
    }

    /// The one-line `if`, whose whole text is given.
    fn guarded(
        &mut self,
        condition: Piece<'a>,
        action: &Form<'a>,
        mut text: Piece<'a>,
        index: usize,
    ) -> Result<Block> {
        let span = text.span();
        text.eat("if");
        text.group();
        if let Form::Other { targets, .. } = action
            && let (Some(_), &[negative, zero, positive]) = ({ text }.number(), &targets[..])
        {
            return self.arithmetic_if(condition, [negative, zero, positive], index);
        }
        let condition = self.scalar(condition)?.condition();
        let then = self.completed(|this| this.form(action, text, index))?;
        Ok(branch(condition, then, Vec::new(), span))
    }

    fn form(&mut self, form: &Form<'a>, mut text: Piece<'a>, index: usize) -> Result<Block> {
        let span = text.span();
        match form {
            Form::Assignment { target, value } => {
                self.assignment((*target, *value), Selected::default())
            }
            Form::Guarded { condition, action } => self.guarded(*condition, action, text, index),
            Form::If(_) => self.branches(index, None),
            Form::Select(selector) => self.select_case(*selector, index),
            Form::Do { control, .. } => self.do_loop(control, index),
            Form::Exit(name) => self.jump(index, *name, Jump::Exit),
            Form::Cycle(name) => self.jump(index, *name, Jump::Cycle),
            Form::Continue | Form::Specification => Ok(Vec::new()),
            Form::Directive(directive) => self.inner_directive(directive, index),
            Form::Scoped { keyword, .. } => self.scoped(keyword, index),
            Form::Return => self.return_statement(span),
            Form::Other {
                keyword: "call", ..
            } => self.call_statement(text),
            Form::Other {
                keyword: "where" | "forall",
                ..
            } => self.masked(text, index),
            Form::Other {
                keyword: "print" | "write",
                ..
            } => self.output(text, index),
            Form::Other {
                keyword: "stop" | "error" | "errorstop",
                ..
            } => Ok(self.stop(text)),
            Form::Other {
                keyword: "go to",
                targets,
            } => self.jump_to_label(text, targets, index),
            Form::Other { keyword: "=>", .. } => self.pointer_assignment(text),
            Form::Other {
                keyword: "nullify", ..
            } => self.nullify(text),
            Form::Other { keyword, .. } => {
                Err(in_region(span, &format!("the `{keyword}` statement")))
            }
            _ => Err(in_region(
                span,
                &format!("the `{}` statement", text.name().unwrap_or(text).code()),
            )),
        }
    }

    fn inner_directive(&mut self, directive: &Directive, index: usize) -> Result<Block> {
        match directive.kind {
            // Whatever a routine can reach is present.
            Kind::Data if self.in_routine() && directive.only_asserts_presence() => Ok(Vec::new()),
            _ if directive.is_end => Err(unmatched_end(directive)),
            Kind::Loop => self.directed_loop(directive, index),
            Kind::Atomic => {
                // A false condition only permits a plain access, so the atomic one serves for both.
                if let Some(condition) = directive.condition() {
                    accc_directive::Language::condition(&mut self.clauses(index), condition)?;
                }
                self.atomic(directive, index)
            }
            Kind::Cache => {
                let (names, scopes) = (
                    directive.cached(&mut self.clauses(index))?,
                    &self.outline.scopes,
                );
                let function = scopes.all[scopes.unit(self.scope)].name.to_owned();
                if index >= self.outline.own_start {
                    self.module
                        .cache_hints
                        .insert(directive.span, (function, names));
                }
                Ok(Vec::new())
            }
            _ => Err(misplaced(
                directive.span,
                format!(
                    "`{}` is not allowed inside a compute construct",
                    directive.name
                ),
            )),
        }
    }

    /// The loop after the directive at `index`.
    pub(super) fn directed_loop(&mut self, directive: &Directive, index: usize) -> Result<Block> {
        let statements = index..self.outline.loop_end(directive, index)? + 1;
        let (pointers, block) =
            self.with_stand_ins(statements, |this| this.loop_with_clauses(directive, index));
        Ok([pointers, block?].concat())
    }

    fn loop_with_clauses(&mut self, directive: &Directive, index: usize) -> Result<Block> {
        let clauses = directive.loop_directive(&mut self.clauses(index))?;
        let mut block = Vec::from_iter(self.statement_label(index + 1));
        if let Form::Do {
            control: Control::Concurrent,
            ..
        } = self.outline.statements[index + 1].form
        {
            block.extend(self.completed(|this| this.concurrent(index + 1, Some(clauses)))?);
            return Ok(block);
        }
        block.extend(self.statement(index + 1)?);
        // After a fault, an inner loop may be missing.
        if let Some(counted) = last_loop(&mut block).filter(|_| !self.report.has_errors()) {
            attach_to_loop(clauses, counted)?;
        }
        Ok(block)
    }

    fn do_loop(&mut self, control: &Control<'a>, first: usize) -> Result<Block> {
        let statement = &self.outline.statements[first];
        let span = statement.text.span();
        let (mut body, mut condition) = match *control {
            Control::Counted {
                index,
                start,
                bound,
                step,
            } => return self.counted(index, [Some(start), Some(bound), step], first),
            Control::While(condition) => self.condition(condition)?,
            Control::Forever => (Vec::new(), Expr::int(true, Type::Bool, span)),
            Control::Concurrent => return self.concurrent(first, None),
        };
        if !body.is_empty() {
            let always = Expr::int(true, Type::Bool, span);
            let is_done = unary(UnaryOp::Not, std::mem::replace(&mut condition, always));
            body.extend(branch(
                is_done,
                self.leave(first, Jump::Exit, span),
                Vec::new(),
                span,
            ));
        }
        body.extend(self.loop_body(first));
        Ok(vec![Stmt::new(StmtKind::While { condition, body }, span)])
    }

    fn counted(
        &mut self,
        name: Piece<'a>,
        control: [Option<Piece<'a>>; 3],
        first: usize,
    ) -> Result<Block> {
        let (index, ty, shared) = self.loop_index(name, first)?;
        if ty.category == Category::Real {
            return self.real_loop(self.module.place(index, name.span()), ty, control, first);
        }
        let one = like(&self.module.place(index, name.span()), 1);
        let [start, bound, step] = control.map(|text| {
            let Some(text) = text else {
                return Ok(one.clone());
            };
            let value = self.scalar(text)?.to(ty);
            match value.mentions(index) {
                true => self.saved("bound", value),
                false => Ok(value),
            }
        });
        let control = [start?, bound?, step?];
        let span = self.outline.statements[first].text.span();
        let publish = shared.map(|place| Stmt::assign(place, self.module.place(index, span)));
        let body = publish
            .iter()
            .cloned()
            .chain(self.loop_body(first))
            .collect();
        Ok([counted_loop(index, control, body, span)]
            .into_iter()
            .chain(publish)
            .collect())
    }

    /// The variable that counts the loop at `first`. If a routine shares the index with its caller,
    /// that is a new one, and the place to keep up to date comes too.
    fn loop_index(
        &mut self,
        name: Piece<'a>,
        first: usize,
    ) -> Result<(VarId, Scalar, Option<Expr>)> {
        let (name, span) = (name.code(), name.span());
        let fault = match self.variable(name, span) {
            Ok((index, ty)) => return Ok((index, ty, None)),
            Err(fault) => fault,
        };
        let (object, statements) = (self.object(name, span)?, &self.outline.statements);
        // `collapse` and `tile` reach down a nest, and the iterations that they share out have no order.
        let mut nest = (0..first).rev().map(|index| &statements[index]);
        let before = nest.find(|it| !matches!(it.form, Form::Do { .. }));
        let is_directed = before.is_some_and(|it| it.directive().is_some_and(|it| !it.is_end));
        let is_hosts = (object.variable).is_some_and(|it| self.namings.contains_key(&it));
        if is_directed || is_hosts || !self.in_routine() || object.ty.category != Category::Integer
        {
            return Err(fault);
        }
        let index = self.module.new_local(name, object.ty.ir(), span);
        self.emit(vec![Stmt::declare(index, span)], span)?;
        Ok((index, object.ty, Some(object.place())))
    }

    pub(super) fn loop_body(&mut self, first: usize) -> Block {
        let end = self.outline.statements[first].end;
        // A labelled loop may end on a statement of its body.
        let is_in_body = !matches!(self.outline.statements[end].form, Form::End);
        let mut body = self.block(first + 1..end + usize::from(is_in_body));
        if !is_in_body && self.outline.statements[end].block == Some(first) {
            body.extend(self.statement_label(end));
        }
        body.extend(self.label(first, Jump::Cycle));
        body
    }

    fn jump(&mut self, index: usize, name: Option<&str>, jump: Jump) -> Result<Block> {
        let span = self.outline.statements[index].text.span();
        let construct = self
            .outline
            .jump_construct(index, name)
            .ok_or_else(|| in_region(span, "this jump"))?;
        Ok(self.leave(construct, jump, span))
    }

    fn leave(&mut self, construct: usize, jump: Jump, span: Span) -> Block {
        let label = *self
            .labels
            .entry((construct, jump))
            .or_insert_with(|| self.module.new_label());
        vec![Stmt::new(StmtKind::Goto(label), span)]
    }

    /// The label of the construct that starts at `first`, if anything jumps to it.
    fn label(&mut self, first: usize, jump: Jump) -> Option<Stmt> {
        let end = &self.outline.statements[self.outline.statements[first].end];
        Some(Stmt::new(
            StmtKind::Label(self.labels.remove(&(first, jump))?),
            end.text.span(),
        ))
    }
}
