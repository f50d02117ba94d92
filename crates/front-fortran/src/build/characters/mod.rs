//! Character values, each an array of letters with one dimension.
//!
//! A character variable is an array of bytes whose fastest dimension runs over its letters.

mod functions;
mod searches;

use accc_directive::{Result, unsupported};
use accc_ir::BinaryOp::{Add, Less, Max, Min, NotEqual, Subtract};
use accc_ir::{Block, Dimension, Expr, Span, Stmt, Type};

use super::Builder;
use super::arguments::Actual;
use super::arrays::{Array, Axis};
use super::assignments::Selected;
use super::designators::{Link, links};
use super::expressions::needed_by;
use super::intrinsics::in_order;
use super::nests::{Level, Step, count, mentions_any, varying};
use super::objects::{Object, packed};
use super::output::literal;
use super::statements::keep_sequential;
use super::tables::literals;
use super::values::{Scalar, Value, binary, like, wide, wide_constant, wrong_type};
use crate::outline::scopes::{Category, Entity, Meaning, TypeSpec};
use crate::syntax::expression::{self, Argument, Binding, Expression, Kind, MAX_DEPTH, too_deep};
use crate::syntax::piece::Piece;

pub use functions::TextFunctions;

/// The intrinsics that give characters whatever their arguments are.
const TEXT_INTRINSICS: [&str; 6] = ["trim", "adjustl", "adjustr", "new_line", "char", "achar"];

pub const LETTER: Scalar = Scalar {
    category: Category::Character,
    kind: 1,
};

#[derive(Clone)]
pub struct Text {
    level: Level,
    letter: Expr,
}

impl Text {
    pub fn length(&self) -> Expr {
        self.level.extent.clone()
    }

    pub fn array(&self) -> Array {
        Array {
            levels: vec![self.level.clone()],
            inner: Vec::new(),
            element: Value::new(self.letter.clone(), LETTER),
        }
    }

    fn of(mut array: Array) -> Self {
        Self {
            level: array.levels.swap_remove(0),
            letter: array.element.expr,
        }
    }
}

/// The fastest dimension of a character variable.
pub fn letters(length: Expr) -> Dimension {
    let one = wide_constant(1, length.span);
    Dimension {
        lower: one.clone(),
        extent: Some(length),
        stride: one,
    }
}

/// The shape of a packed array whose elements are characters of this length.
pub fn with_letters(shape: Vec<Dimension>, length: Expr) -> Vec<Dimension> {
    let bounds = shape.into_iter().rev().map(|it| (it.lower, it.extent));
    [packed(bounds, &length), vec![letters(length)]].concat()
}

/// The links of a designator, and the range in `a%names(i)(1:3)`.
fn text_links(designator: Piece<'_>) -> Result<(Vec<Link<'_>>, Option<Vec<Argument<'_>>>)> {
    let mut last = *designator.split(b'%').last().unwrap_or(&designator);
    let written = last;
    last.name();
    last.group();
    let whole = designator.slice(0..designator.code().len() - last.code().len());
    let range = match last.is_empty() {
        false if let Kind::Substring(_, range) = expression::parse(written)?.kind => Some(range),
        _ => None,
    };
    Ok((links(whole)?, range))
}

/// The arguments of `merge`, in order.
fn merged<'e, 'a>(arguments: &'e [Argument<'a>]) -> Option<[&'e Expression<'a>; 3]> {
    let ordered = in_order(arguments, &["tsource", "fsource", "mask"])?;
    let ordered: Option<Vec<_>> = ordered.into_iter().collect();
    ordered?.try_into().ok()
}

/// The arguments of `max` or `min`, whose order does not matter.
fn compared<'e, 'a>(arguments: &'e [Argument<'a>]) -> impl Iterator<Item = &'e Expression<'a>> {
    arguments.iter().filter_map(|argument| match argument {
        Argument::Value(value) | Argument::Keyword(_, value) => Some(value),
        Argument::Triplet(_) => None,
    })
}

fn blank(span: Span) -> Expr {
    Expr::int(b' ', LETTER.ir(), span)
}

impl<'a> Builder<'a, '_> {
    pub(super) fn is_text(&mut self, expression: &Expression<'a>) -> bool {
        self.is_plainly_text(expression) || self.calls_text_function(expression)
    }

    /// Whether its form or a declaration tells so, with no call to resolve.
    fn is_plainly_text(&mut self, expression: &Expression<'a>) -> bool {
        match &expression.kind {
            Kind::Text(text) => literal(*text).is_some(),
            Kind::Binary("//", sides) => self.is_text_operation("//", sides),
            Kind::Substring(..) => true,
            Kind::Constructor(list) => literals(*list).is_some(),
            Kind::Copy(inner) => self.is_text(inner),
            Kind::Component(designator) => text_links(*designator)
                .is_ok_and(|(links, _)| self.type_along(&links).is_ok_and(|ty| ty == LETTER)),
            Kind::Reference(name, arguments) => match self.meaning(name) {
                Meaning::Undeclared(_) if let ("merge", Some(arguments)) = (*name, arguments) => {
                    merged(arguments).is_some_and(|[first, ..]| self.is_text(first))
                }
                Meaning::Undeclared(_)
                    if let ("max" | "min", Some(arguments)) = (*name, arguments) =>
                {
                    compared(arguments)
                        .next()
                        .is_some_and(|it| self.is_text(it))
                }
                Meaning::Undeclared(_) if arguments.is_some() => TEXT_INTRINSICS.contains(name),
                Meaning::Declared(entity) | Meaning::Undeclared(entity) => {
                    matches!(
                        self.outline.scopes.type_spec(&entity),
                        Some(TypeSpec::Character)
                    )
                }
                _ => false,
            },
            _ => false,
        }
    }

    /// Whether it is `//` or a comparison as the language defines them for characters.
    pub(super) fn is_text_operation(
        &mut self,
        operator: &str,
        sides: &[Expression<'a>; 2],
    ) -> bool {
        match (Binding::of(operator), self.may_be_overloaded(operator)) {
            (Binding::Concatenation, false) => true,
            (Binding::Concatenation | Binding::Comparison, true) => {
                sides.iter().all(|side| self.is_text(side))
            }
            (_, true) => false,
            (_, false) => self.is_text(&sides[0]),
        }
    }

    /// The element that `axes` select of a character expression.
    pub(super) fn text(&mut self, expression: &Expression<'a>, axes: &[Axis]) -> Result<Text> {
        if self.expression_depth > MAX_DEPTH {
            return Err(too_deep(expression.span));
        }
        self.expression_depth += 1;
        let text = self.text_of_kind(expression, axes);
        self.expression_depth -= 1;
        text
    }

    fn text_of_kind(&mut self, expression: &Expression<'a>, axes: &[Axis]) -> Result<Text> {
        let span = expression.span;
        match &expression.kind {
            Kind::Text(text) if let Some(letters) = literal(*text) => {
                let letter = |byte: u8| Expr::int(byte.cast_signed(), LETTER.ir(), span);
                let letters = letters.into_iter().map(letter).collect();
                self.vector(letters, LETTER, span).map(Text::of)
            }
            Kind::Binary("//", sides) if self.is_text_operation("//", sides) => {
                let (left, right) = (self.text(&sides[0], axes)?, self.text(&sides[1], axes)?);
                let level = self.counting(binary(Add, left.length(), right.length()), span);
                let position = level.position();
                let letter = Expr::select(
                    binary(Less, position.clone(), left.length()),
                    self.letter(&left, position.clone())?,
                    self.letter(&right, binary(Subtract, position, left.length()))?,
                );
                Ok(Text { level, letter })
            }
            Kind::Copy(inner) => self.text(inner, axes),
            Kind::Substring(whole, range) => {
                let whole = self.text(whole, axes)?;
                self.substring(&whole, range, span)
            }
            _ if self.is_function_reference(expression) => self.text_result(expression, axes),
            Kind::Reference(name, arguments) if self.is_plainly_text(expression) => {
                match (self.meaning(name), arguments.as_deref()) {
                    (Meaning::Undeclared(_), Some(arguments)) => {
                        self.text_function(name, arguments, axes, span)
                    }
                    (_, arguments) => self.named_text(name, arguments, axes, span),
                }
            }
            Kind::Component(designator) if self.is_plainly_text(expression) => {
                let (links, range) = text_links(*designator)?;
                let (object, last) = (
                    self.follow(&links, axes, span)?.object,
                    &links[links.len() - 1],
                );
                let whole =
                    self.object_text(object, last.name, last.subscripts.as_deref(), axes, span)?;
                range.map_or(Ok(whole.clone()), |range| {
                    self.substring(&whole, &range, span)
                })
            }
            Kind::Constructor(list) if let Some(table) = self.listed_texts(*list) => {
                self.object_text(table, "constructor", None, axes, span)
            }
            _ => self.text_result(expression, axes),
        }
    }

    fn named_text(
        &mut self,
        name: &'a str,
        arguments: Option<&[Argument<'a>]>,
        axes: &[Axis],
        span: Span,
    ) -> Result<Text> {
        let entity = self.entity(name, span)?;
        if !entity.symbol.is_parameter || entity.symbol.dimensions.is_some() {
            let object = self.object(name, span)?;
            return self.object_text(object, name, arguments, axes, span);
        }
        let whole = self
            .in_scope(entity.scope, |this| this.text_parameter(&entity, span))
            .map_err(|fault| needed_by(fault, span))?;
        match arguments {
            Some(range) => self.substring(&whole, range, span),
            None => Ok(whole),
        }
    }

    /// The arguments are an array's subscripts, or else the range of a substring.
    pub(super) fn object_text(
        &mut self,
        object: Object,
        name: &str,
        arguments: Option<&[Argument<'a>]>,
        axes: &[Axis],
        span: Span,
    ) -> Result<Text> {
        let (subscripts, range) = match object.rank() {
            0 => (None, arguments),
            _ => (arguments, None),
        };
        let mut selections = self.selections_of(&object, subscripts, name, span)?;
        let letters = selections.drain(..1).collect();
        let mut subscripts = self.subscripts(selections, axes, name, span)?;
        let whole = Text::of(self.array_along(&[], span, |this, own| {
            subscripts.extend(this.subscripts(letters, own, name, span)?);
            Ok(Value::new(object.base.element(subscripts), LETTER))
        })?);
        match range {
            Some(range) => self.substring(&whole, range, span),
            None => Ok(whole),
        }
    }

    /// All elements of a character expression, in pace with `levels` if there are any.
    pub(super) fn text_array(&mut self, texts: &Expression<'a>, levels: &[Level]) -> Result<Array> {
        let mut letters = Vec::new();
        let mut array = self.array_along(levels, texts.span, |this, axes| {
            let text = this.text(texts, axes)?.array();
            letters = text.levels;
            Ok(text.element)
        })?;
        let varying = varying(&array.steps());
        if letters.iter().any(|it| mentions_any(&it.extent, &varying)) {
            return Err(unsupported(
                texts.span,
                "an array of characters whose lengths differ",
            ));
        }
        array.levels.splice(0..0, letters);
        Ok(array)
    }

    /// A temporary that holds the element that `axes` select of such an array.
    pub(super) fn copy_of_element(&mut self, texts: &Array, axes: &[Axis]) -> Result<Object> {
        let (letters, levels) = texts.split_levels();
        let elements = Array {
            levels: levels.to_vec(),
            ..texts.clone()
        };
        let element = self.element_along(&elements, axes)?;
        self.temporary(Array {
            levels: letters.to_vec(),
            inner: Vec::new(),
            element,
        })
    }

    /// Characters as an actual argument. A scalar that is no variable is copied now.
    pub(super) fn text_argument(&mut self, argument: &Expression<'a>) -> Result<Actual> {
        if let Some(variable) = self.text_variable(argument)? {
            return Ok(Actual::Variable(variable));
        }
        let texts = self.text_array(argument, &[])?;
        match texts.split_levels() {
            (_, []) => self.temporary(texts).map(Actual::Variable),
            _ => Ok(Actual::Value(texts)),
        }
    }

    /// The letters where they lie, unless they have to be computed.
    fn text_variable(&mut self, argument: &Expression<'a>) -> Result<Option<Object>> {
        if let Some(whole) = self.named_whole(argument)? {
            return Ok(Some(whole));
        }
        let span = argument.span;
        if let Kind::Constructor(list) = argument.kind
            && let Some(table) = self.listed_texts(list)
        {
            return Ok(Some(table));
        }
        if let Kind::Reference(name, Some(subscripts)) = &argument.kind
            && self.is_array(name)
            && subscripts
                .iter()
                .any(|it| matches!(it, Argument::Triplet(_)))
        {
            let object = self.object(name, span)?;
            let selections = self.selections_of(&object, Some(subscripts), name, span)?;
            let section = object.section(selections, span);
            let section =
                section.ok_or_else(|| unsupported(span, "a vector subscript in this argument"));
            return section.map(Some);
        }
        let mut whole = argument;
        while let Kind::Substring(inner, _) = &whole.kind {
            whole = inner;
        }
        let is_variable = match whole.kind {
            _ if self.is_function_reference(whole) => false,
            Kind::Reference(name, _) => {
                matches!(self.meaning(name), Meaning::Declared(_))
                    && self.is_variable(name)
                    && !self.is_parameter(name)
            }
            Kind::Component(_) => self.is_plainly_text(whole),
            _ => false,
        };
        if !is_variable {
            return Ok(None);
        }
        let text = self.text(argument, &[])?;
        self.in_place(&text, span).map(Some)
    }

    /// The element that `axes` select of a character array, as an actual argument.
    pub(super) fn text_element(
        &mut self,
        array: Object,
        axes: &[Axis],
        span: Span,
    ) -> Result<Object> {
        let text = self.object_text(array, "argument", None, axes, span)?;
        self.in_place(&text, span)
    }

    /// Letters that follow each other in a variable.
    fn in_place(&mut self, text: &Text, span: Span) -> Result<Object> {
        let first = self.letter(text, wide_constant(0, span))?.address();
        let shape = vec![letters(text.length())];
        Ok(Object::array(first, LETTER, shape, true))
    }

    /// The length in a declaration of device code, as it is when the scope is entered.
    pub(super) fn declared_length(
        &mut self,
        entity: &Entity<'a>,
        passed: Option<Expr>,
        span: Span,
    ) -> Result<Expr> {
        let Some(length) = self.outline.scopes.length(entity) else {
            return Ok(wide_constant(1, span));
        };
        if let "*" | ":" = length.code() {
            let what = || format!("the length of `{}`", entity.name);
            return passed.ok_or_else(|| unsupported(span, what()));
        }
        let length = wide(self.integer(&expression::parse(length)?)?);
        self.fixed("length", binary(Max, length, wide_constant(0, span)))
    }

    fn text_parameter(&mut self, entity: &Entity<'a>, span: Span) -> Result<Text> {
        let value = (entity.symbol.value)
            .ok_or_else(|| unsupported(span, format!("the parameter `{}`", entity.name)))?;
        let value = self.text(&expression::parse(value)?, &[])?;
        let length = match self.outline.scopes.length(entity) {
            Some(length) if length.code() == "*" => return Ok(value),
            Some(length) => self.constant(&expression::parse(length)?)?.max(0),
            None => 1,
        };
        let level = self.counting(Expr::int(length, Type::I64, span), span);
        let letter = self.padded(&value, level.position())?;
        Ok(Text { level, letter })
    }

    fn substring(&mut self, whole: &Text, range: &[Argument<'a>], span: Span) -> Result<Text> {
        let [Argument::Triplet([start, end, None])] = range else {
            return Err(unsupported(span, "a call of a character function"));
        };
        let one = wide_constant(1, span);
        let mut bound = |written: &Option<Expression<'a>>, default| match written {
            Some(written) => self
                .integer(written)
                .and_then(|bound| self.stable(wide(bound))),
            None => Ok(default),
        };
        let (start, end) = (bound(start, one.clone())?, bound(end, whole.length())?);
        let length = match start == end {
            true => one.clone(),
            false => binary(Max, count([start.clone(), end, one.clone()]), like(&one, 0)),
        };
        self.part_of(whole, binary(Subtract, start, one), length)
    }

    pub(super) fn part_of(&mut self, whole: &Text, skipped: Expr, length: Expr) -> Result<Text> {
        let mut level = self.counting(length, whole.letter.span);
        level.capacity = whole.level.capacity.clone();
        let letter = self.letter(whole, binary(Add, level.position(), skipped))?;
        Ok(Text { level, letter })
    }

    fn text_function(
        &mut self,
        name: &str,
        arguments: &[Argument<'a>],
        axes: &[Axis],
        span: Span,
    ) -> Result<Text> {
        if let ("merge", Some([first, second, mask])) = (name, merged(arguments)) {
            let (first, second) = (self.text(first, axes)?, self.text(second, axes)?);
            let mask = self.value(mask, axes)?.condition();
            let (mask, other) = (
                self.stable(mask)?,
                self.letter(&second, first.level.position())?,
            );
            let letter = Expr::select(mask, first.letter.clone(), other);
            return Ok(Text { letter, ..first });
        }
        if let "max" | "min" = name {
            let operator = if name == "max" { ">" } else { "<" };
            return self.extreme_text(operator, arguments, axes, span);
        }
        let [Argument::Value(argument) | Argument::Keyword(_, argument)] = arguments else {
            return Err(wrong_type(
                span,
                format!("accc has no `{name}` for these arguments"),
            ));
        };
        if let "char" | "achar" = name {
            let code = self.value(argument, axes)?.expr;
            return self.vector(vec![code], LETTER, span).map(Text::of);
        }
        if name == "new_line" {
            let code = Expr::int(b'\n', LETTER.ir(), span);
            return self.vector(vec![code], LETTER, span).map(Text::of);
        }
        let text = self.text(argument, axes)?;
        if name == "adjustr" {
            let blanks = binary(Subtract, text.length(), wide(self.trimmed_length(&text)?));
            let is_blank = binary(Less, text.level.position(), blanks.clone());
            let moved = self.letter(&text, binary(Subtract, text.level.position(), blanks))?;
            let letter = Expr::select(is_blank, blank(span), moved);
            return Ok(Text { letter, ..text });
        }
        if name == "trim" {
            let length = self.trimmed_length(&text)?;
            return self.part_of(&text, like(&length, 0), length);
        }
        let is_written = binary(NotEqual, text.letter.clone(), blank(span));
        let first = Expr::select(is_written, text.level.position(), text.length());
        let blanks = self.scan("blanks", &text.level, text.length(), |found| {
            binary(Min, found, first)
        })?;
        let letter = self.padded(&text, binary(Add, text.level.position(), blanks))?;
        Ok(Text { letter, ..text })
    }

    /// The argument that stands in the relation to all others, padded to the length of the longest.
    fn extreme_text(
        &mut self,
        operator: &str,
        arguments: &[Argument<'a>],
        axes: &[Axis],
        span: Span,
    ) -> Result<Text> {
        let mut best = None;
        for (position, argument) in compared(arguments).enumerate() {
            let may_be_left_out =
                position > 1 || matches!(arguments[position], Argument::Keyword(..));
            if may_be_left_out && self.presence(argument)?.is_some() {
                let what = "an optional dummy among the characters of `max` or `min`";
                return Err(unsupported(argument.span, what));
            }
            let next = self.text(argument, axes)?;
            let Some(earlier) = best.replace(next.clone()) else {
                continue;
            };
            let wins = self.compare_texts(operator, [&next, &earlier], span)?;
            let wins = self.saved("order", wins.condition())?;
            let mut level = self.counting(binary(Max, earlier.length(), next.length()), span);
            let [first, second] = [&earlier, &next].map(|it| it.level.capacity.clone());
            level.capacity = binary(Max, first, second);
            let letter = Expr::select(
                wins,
                self.padded(&next, level.position())?,
                self.padded(&earlier, level.position())?,
            );
            best = Some(Text { level, letter });
        }
        best.ok_or_else(|| wrong_type(span, "`max` and `min` need arguments"))
    }

    pub(super) fn letter(&mut self, text: &Text, position: Expr) -> Result<Expr> {
        Ok(self
            .element_at(&text.array(), [text.level.at(position)])?
            .expr)
    }

    /// Beyond its end, a text is blank.
    fn padded(&mut self, text: &Text, position: Expr) -> Result<Expr> {
        let (span, is_inside) = (position.span, binary(Less, position.clone(), text.length()));
        Ok(Expr::select(
            is_inside,
            self.letter(text, position)?,
            blank(span),
        ))
    }

    /// A local that `next` updates at each letter, in a loop too short to share out.
    fn scan(
        &mut self,
        name: &str,
        level: &Level,
        start: Expr,
        next: impl FnOnce(Expr) -> Expr,
    ) -> Result<Expr> {
        let span = level.index.span;
        let found = self.saved(name, Expr { span, ..start })?;
        let update = Stmt::assign(found.clone(), next(found.clone()));
        let mut nest = self.nest(&[Step::Loop(level.clone().into())], vec![update]);
        nest.iter_mut().for_each(keep_sequential);
        self.emit(nest, span)?;
        Ok(found)
    }

    fn trimmed_length(&mut self, text: &Text) -> Result<Expr> {
        let (position, span) = (text.level.position(), text.letter.span);
        let is_written = binary(NotEqual, text.letter.clone(), blank(span));
        let through = binary(Add, position, wide_constant(1, span));
        let none = wide_constant(0, span);
        self.scan("length", &text.level, none, |length| {
            Expr::select(is_written, through, length)
        })
    }

    /// Assigns to all of a character object.
    pub(super) fn fill_text(
        &mut self,
        object: Object,
        value: &Expression<'a>,
        span: Span,
    ) -> Result<Block> {
        self.store_text(
            |this, axes| this.object_text(object, "", None, axes, span),
            value,
            Selected::default(),
            span,
        )
    }

    pub(super) fn store_text(
        &mut self,
        target: impl FnOnce(&mut Self, &[Axis]) -> Result<Text>,
        value: &Expression<'a>,
        selected: Selected,
        span: Span,
    ) -> Result<Block> {
        let mut letters = Vec::new();
        let (prepared, source) = self.with_pending(|this| {
            this.array_along(&[], span, |this, axes| {
                let (place, value) = (target(this, axes)?, this.text(value, axes)?);
                let letter = this.padded(&value, place.level.position())?;
                letters.push(place);
                Ok(Value::new(letter, LETTER))
            })
        });
        let (source, place) = (source?, letters.swap_remove(0));
        let mut steps = self.selecting_steps(selected, vec![prepared], &source.levels, span)?;
        steps.extend([Step::Run(source.inner), Step::Loop(place.level.into())]);
        self.store_throughout(steps, place.letter, source.element.expr)
    }
}
