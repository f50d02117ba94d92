//! `where` and `forall`, whose assignments each finish for every element before the next starts.

use accc_directive::{Result, unsupported};
use accc_ir::{BinaryOp, Block, Expr, Span, UnaryOp};

use super::Builder;
use super::arrays::Array;
use super::assignments::Selected;
use super::nests::{Level, Step};
use super::values::{Scalar, Value, binary, like, unary, wrong_type};
use crate::outline::scopes::Category;
use crate::syntax::expression;
use crate::syntax::piece::Piece;
use crate::syntax::statement::{self, Form};

/// The deepest nest of `where` and `forall`, counting each `elsewhere`.
const MAX_MASKS: usize = 32;

/// A statement that `where` and `forall` are made of. A one-line form has its action.
enum Line<'a> {
    Where(Piece<'a>, Option<Piece<'a>>),
    Forall(Piece<'a>, Option<Piece<'a>>),
    Elsewhere(Option<Piece<'a>>),
    End,
    Assignment(Piece<'a>, Piece<'a>),
}

fn read(mut text: Piece<'_>) -> Option<Line<'_>> {
    if let Some(Form::Assignment { target, value }) = statement::assignment(text) {
        return Some(Line::Assignment(target, value));
    }
    let keyword =
        text.any_keyword(&["where", "forall", "else where", "end where", "end forall"])?;
    let (header, action) = (text.group(), Some(text).filter(|rest| !rest.is_empty()));
    Some(match keyword {
        "where" => Line::Where(header?, action),
        "forall" => Line::Forall(header?, action),
        "else where" => Line::Elsewhere(header),
        _ => Line::End,
    })
}

/// What the constructs around a statement select.
#[derive(Clone, Default)]
struct Context {
    steps: Vec<Step>,
    mask: Option<Array>,
    depth: usize,
}

impl<'a> Builder<'a, '_> {
    /// The end of the `where` or `forall` construct that starts at `first`, if one does.
    pub(super) fn masked_end(&self, first: usize) -> Option<usize> {
        let mut depth = 0;
        for (index, statement) in self.outline.statements.iter().enumerate().skip(first) {
            match read(statement.text) {
                Some(Line::Where(_, None) | Line::Forall(_, None)) => depth += 1,
                _ if depth == 0 => return None,
                Some(Line::End) if depth == 1 => return Some(index),
                Some(Line::End) => depth -= 1,
                _ => {}
            }
        }
        None
    }

    /// The `where` or `forall` whose first statement, at `index`, has this text.
    pub(super) fn masked(&mut self, text: Piece<'a>, mut index: usize) -> Result<Block> {
        self.masked_line(text, &mut index, &Context::default())?;
        Ok(Vec::new())
    }

    /// Emits one statement or construct, and moves `index` to its last statement.
    fn masked_line(&mut self, text: Piece<'a>, index: &mut usize, outer: &Context) -> Result<()> {
        let span = text.span();
        if outer.depth > MAX_MASKS {
            let what = format!("a nest of more than {MAX_MASKS} masks");
            return Err(unsupported(span, what));
        }
        match read(text) {
            Some(Line::Assignment(target, value)) => {
                let (steps, mask) = (&outer.steps, outer.mask.as_ref());
                let block = self.assignment((target, value), Selected { steps, mask })?;
                self.emit(block, span)
            }
            Some(Line::Where(mask, Some(action))) => {
                let context = self.narrowed(outer, mask)?;
                self.masked_line(action, index, &context)
            }
            Some(Line::Where(mask, None)) => self.where_construct(mask, index, outer),
            Some(Line::Forall(header, action)) => {
                let named = self.indices.len();
                let result = self.forall(header, action, index, outer);
                self.indices.truncate(named);
                result
            }
            _ => Err(unsupported(span, "this statement in `where` or `forall`")),
        }
    }

    /// Emits the statements up to the next `elsewhere` or `end`, and gives that one.
    fn masked_block(&mut self, index: &mut usize, context: &Context) -> Result<Line<'a>> {
        loop {
            *index += 1;
            let Some(statement) = self.outline.statements.get(*index) else {
                return Ok(Line::End);
            };
            match read(statement.text) {
                Some(line @ (Line::Elsewhere(_) | Line::End)) => return Ok(line),
                _ => self.masked_line(statement.text, index, context)?,
            }
        }
    }

    /// The context with one more mask, which is yet to be computed.
    fn narrowed(&mut self, outer: &Context, text: Piece<'a>) -> Result<Context> {
        let (text, mut context) = (expression::parse(text)?, outer.clone());
        let levels = outer.mask.as_ref().map_or(&[][..], |mask| &mask.levels);
        let mut mask = self.before_steps(&mut context.steps, text.span, |this| {
            this.array_along(levels, text.span, |this, axes| this.value(&text, axes))
        })?;
        if let Some(outer) = &outer.mask {
            let is_selected = outer.element.clone().condition();
            if !mask.inner.is_empty() {
                let mut steps = context.steps.clone();
                steps.extend(Step::loops(levels));
                steps.extend([Step::Guard(is_selected.clone()), Step::Run(mask.inner)]);
                mask.element.expr = self.settle(&steps, mask.element.expr)?;
                mask.inner = Vec::new();
            }
            let both = binary(BinaryOp::And, is_selected, mask.element.condition());
            mask.element = Value::logical(both);
        }
        context.mask = Some(mask);
        context.depth += 1;
        Ok(context)
    }

    /// Runs `build`, and puts the statements that it needs inside the steps, if there are any.
    fn before_steps<T>(
        &mut self,
        steps: &mut Vec<Step>,
        span: Span,
        build: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        let (needed, built) = self.with_pending(build);
        match steps.is_empty() {
            true => self.emit(needed, span)?,
            false => steps.push(Step::Run(needed)),
        }
        built
    }

    fn where_construct(
        &mut self,
        mask: Piece<'a>,
        index: &mut usize,
        outer: &Context,
    ) -> Result<()> {
        let mut taken = self.narrowed(outer, mask)?;
        let mut rest = taken.clone();
        if let Some(mask) = &mut taken.mask {
            let steps = [taken.steps.clone(), mask.steps()].concat();
            let selected = self.settle(&steps, mask.element.clone().condition())?;
            let mut left = unary(UnaryOp::Not, selected.clone());
            if let Some(outer) = &outer.mask {
                left = binary(BinaryOp::And, outer.element.clone().condition(), left);
            }
            (mask.inner, mask.element) = (Vec::new(), Value::logical(selected));
            rest.mask = Some(Array {
                element: Value::logical(left),
                ..mask.clone()
            });
        }
        match self.masked_block(index, &taken)? {
            Line::Elsewhere(Some(mask)) if rest.depth <= MAX_MASKS => {
                self.where_construct(mask, index, &rest)
            }
            Line::Elsewhere(Some(mask)) => self.masked_line(mask, index, &rest),
            Line::Elsewhere(None) => self.masked_block(index, &rest).map(drop),
            _ => Ok(()),
        }
    }

    fn forall(
        &mut self,
        header: Piece<'a>,
        action: Option<Piece<'a>>,
        index: &mut usize,
        outer: &Context,
    ) -> Result<()> {
        let (span, mut context) = (header.span(), outer.clone());
        context.depth += 1;
        let (levels, mask) =
            self.before_steps(&mut context.steps, span, |this| this.index_ranges(header))?;
        context.steps.extend(Step::loops(&levels));
        if let Some(mask) = mask {
            let (needed, mut condition) = self.condition(mask)?;
            let mut steps = context.steps.clone();
            steps.push(Step::Run(needed));
            let reads_memory = steps.last().into_iter().flat_map(Step::expressions).count() > 0
                || condition.any(&|part| matches!(part.kind, accc_ir::ExprKind::Element { .. }));
            // A later assignment must not see what an earlier one did to the mask.
            match action.is_none() && reads_memory {
                true => condition = self.settle(&steps, condition)?,
                false => context.steps = steps,
            }
            context.steps.push(Step::Guard(condition));
        }
        match action {
            Some(action) => self.masked_line(action, index, &context),
            None => self.masked_block(index, &context).map(drop),
        }
    }

    /// Reads the header of `forall` or `do concurrent`, and names its indices. Gives its mask.
    pub(super) fn index_ranges(
        &mut self,
        mut header: Piece<'a>,
    ) -> Result<(Vec<Level>, Option<Piece<'a>>)> {
        let stated = self.stated_type(&mut header)?;
        let (mut ranges, mut mask) = (Vec::new(), None);
        for mut part in header.split(b',') {
            match part.name_and_equals() {
                Some(name) => ranges.push(self.index_range(name, &part.split(b':'), stated)?),
                None => mask = Some(part),
            }
        }
        let (levels, indices): (_, Vec<_>) = ranges.into_iter().unzip();
        self.indices.extend(indices);
        Ok((levels, mask))
    }

    /// The level over an index that belongs to a construct, and what its name stands for.
    pub(super) fn index_range(
        &mut self,
        name: Piece<'a>,
        control: &[Piece<'a>],
        stated: Option<Scalar>,
    ) -> Result<(Level, (&'a str, Value))> {
        let span = name.span();
        let ty = match stated {
            Some(ty) => ty,
            None => self.index_type(name.code(), span)?,
        };
        let mut parts = Vec::new();
        for &part in control {
            let part = self.scalar(part)?.to(ty);
            parts.push(self.stable(part)?);
        }
        if let [start, _] = &parts[..] {
            parts.push(like(start, 1));
        }
        let (Category::Integer, Ok(range)) = (ty.category, <[Expr; 3]>::try_from(parts)) else {
            return Err(wrong_type(span, "an index needs an integer range"));
        };
        let level = self.level(range.clone(), ty.ir(), span);
        self.name_index(&level, name.code());
        let [start, _, step] = range;
        let value = Value::new(level.following(start, step), ty);
        Ok((level, (name.code(), value)))
    }

    pub(super) fn index_named(&self, name: &str) -> Option<Value> {
        let (_, index) = self.indices.iter().rfind(|(known, _)| *known == name)?;
        Some(index.clone())
    }

    fn index_type(&mut self, name: &'a str, span: Span) -> Result<Scalar> {
        let entity = self.entity(name, span)?;
        self.declared_type(&entity, span)
    }

    fn name_index(&mut self, level: &Level, name: &str) {
        if let Some(placeholder) = level.index.as_variable() {
            name.clone_into(&mut self.module.variables[placeholder].name);
        }
    }

    /// The steps that pass only the elements which the mask selects, in pace with `levels`.
    pub(super) fn guard(&mut self, mask: &Array, levels: &[Level]) -> Result<[Step; 2]> {
        let indices = (mask.levels.iter().zip(levels)).map(|(own, level)| own.beside(level));
        let (needed, selected) = self.with_pending(|this| this.element_at(mask, indices));
        Ok([Step::Run(needed), Step::Guard(selected?.condition())])
    }
}
