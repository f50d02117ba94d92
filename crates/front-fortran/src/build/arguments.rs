//! Actual arguments, and the values that each gives to its dummy argument.

use accc_directive::{Result, unsupported};
use accc_ir::{BinaryOp, Block, Expr, ExprKind, Span, Stmt, Type, UnaryOp, visit};

use super::Builder;
use super::arrays::{Array, Axis};
use super::characters::LETTER;
use super::constructors::flat;
use super::designators::{Link, links};
use super::nests::root;
use super::objects::{Object, null, packed};
use super::routines::{Dummy, Passing};
use super::statements::{branch, keep_sequential};
use super::values::{Scalar, Value, binary, wide, wide_constant, wrong_type};
use super::variables::element_count;
use crate::outline::scopes::{Category, Entity, Meaning, TypeSpec};
use crate::syntax::expression::{Argument, Expression, Kind};
use crate::words::Query;

/// The address that is passed for an empty array, through which nothing is ever read.
const NO_ELEMENTS: i32 = 256;

/// An actual argument.
#[derive(Clone)]
pub enum Actual {
    Variable(Object),
    Value(Array),
    /// `null()`, with the type and rank of its mold if it has one.
    Null(Option<(Scalar, usize)>),
}

#[derive(Clone)]
pub struct Given<'a> {
    pub keyword: Option<&'a str>,
    pub actual: Actual,
    pub is_polymorphic: bool,
}

impl Actual {
    pub fn scalar(element: Value) -> Self {
        Self::Value(Array {
            levels: Vec::new(),
            inner: Vec::new(),
            element,
        })
    }

    pub fn ty(&self) -> Scalar {
        match self {
            Self::Variable(object) => object.ty,
            Self::Value(array) => array.element.ty,
            Self::Null(mold) => mold.map_or(Scalar::INTEGER, |(ty, _)| ty),
        }
    }

    pub fn rank(&self) -> usize {
        match self {
            Self::Variable(object) => object.rank(),
            Self::Value(array) => array.split_levels().1.len(),
            Self::Null(mold) => mold.map_or(0, |(_, rank)| rank),
        }
    }

    pub fn is_packed(&self) -> bool {
        matches!(self, Self::Variable(object) if object.is_packed())
    }
}

impl Given<'_> {
    /// For each dummy argument, which of these it gets.
    pub fn positions(given: &[Self], dummies: &[&str]) -> Option<Vec<Option<usize>>> {
        let mut positions = vec![None; dummies.len()];
        for (position, given) in given.iter().enumerate() {
            let dummy = given.keyword.map_or(Some(position), |keyword| {
                dummies.iter().position(|dummy| *dummy == keyword)
            })?;
            *positions.get_mut(dummy)? = Some(position);
        }
        Some(positions)
    }
}

pub fn not_contiguous(span: Span) -> accc_source::Diagnostic {
    unsupported(
        span,
        "passing an array that may have gaps to this procedure",
    )
    .with_note("declare it `contiguous`, or make the dummy argument assumed-shape")
}

fn misplaced_null(span: Span) -> accc_source::Diagnostic {
    let what = "`null` for anything but a pointer, allocatable or optional dummy argument";
    unsupported(span, what)
}

impl<'a> Builder<'a, '_> {
    pub(super) fn actual(&mut self, expression: &Expression<'a>) -> Result<Actual> {
        let span = expression.span;
        let variable = match &expression.kind {
            _ if self.is_text(expression) => {
                return Err(unsupported(span, "a character selector or operand"));
            }
            Kind::Reference(name, None) if self.is_variable(name) => Some(self.object(name, span)?),
            Kind::Reference(name, Some(subscripts)) if self.is_array(name) => {
                let object = self.object(name, span)?;
                self.subscripted(object, name, Some(subscripts), span)?
            }
            Kind::Component(designator) => self.linked_variable(&links(*designator)?, span),
            _ => return self.computed_actual(expression),
        };
        variable.map_or_else(
            || self.array(expression).map(Actual::Value),
            |object| Ok(Actual::Variable(object)),
        )
    }

    /// An expression such as `(a)` or `transpose(a)`, whose element must not pass for a part of `a`.
    fn computed_actual(&mut self, expression: &Expression<'a>) -> Result<Actual> {
        let array = self.array_along(&[], expression.span, |this, axes| {
            let value = this.value(expression, axes)?;
            Ok(match this.is_users(&value.expr) {
                true => Value::new(this.saved("copy", value.clone().to(value.ty))?, value.ty),
                false => value,
            })
        });
        array.map(Actual::Value)
    }

    pub(super) fn is_parameter(&self, name: &'a str) -> bool {
        matches!(self.meaning(name), Meaning::Declared(it) if it.symbol.is_parameter)
    }

    fn subscripted(
        &mut self,
        object: Object,
        name: &str,
        subscripts: Option<&[Argument<'a>]>,
        span: Span,
    ) -> Result<Option<Object>> {
        if subscripts.is_none() {
            return Ok(Some(object));
        }
        let selections = self.selections(object.shape.clone(), subscripts, name, span)?;
        Ok(object.section(selections, span))
    }

    /// None for what is no plain variable, such as a component of each element of an array.
    fn linked_variable(&mut self, links: &[Link<'a>], span: Span) -> Option<Object> {
        let (last, parents) = links.split_last()?;
        if let part @ ("re" | "im") = last.name
            && parents
                .first()
                .is_some_and(|it| !self.is_parameter(it.name))
            && self
                .type_along(parents)
                .is_ok_and(|it| it.category == Category::Complex)
        {
            return Some(
                self.linked_variable(parents, span)?
                    .complex_part(part == "im"),
            );
        }
        let (needed, object) = self.with_pending(|this| {
            let object = this.follow(links, &[], span).ok()?.object;
            this.subscripted(object, last.name, last.subscripts.as_deref(), span)
                .ok()?
        });
        object.filter(|_| self.emit(needed, span).is_ok())
    }

    pub(super) fn linked_actual(&mut self, links: &[Link<'a>], span: Span) -> Result<Actual> {
        match self.linked_variable(links, span) {
            Some(object) => Ok(Actual::Variable(object)),
            None => self
                .array_along(&[], span, |this, axes| this.linked_value(links, axes, span))
                .map(Actual::Value),
        }
    }

    pub(super) fn given(
        &mut self,
        arguments: &[Argument<'a>],
        span: Span,
    ) -> Result<Vec<Given<'a>>> {
        let one = |argument: &Argument<'a>| {
            let (keyword, value) = match argument {
                Argument::Value(value) => (None, value),
                Argument::Keyword(keyword, value) => (Some(*keyword), value),
                Argument::Triplet(_) => return Err(wrong_type(span, "a range is no argument")),
            };
            Ok(Given {
                keyword,
                ..self.argument(value)?
            })
        };
        arguments.iter().map(one).collect()
    }

    /// An argument with no keyword, or an operand of the program's own operator or assignment.
    pub(super) fn argument(&mut self, value: &Expression<'a>) -> Result<Given<'a>> {
        let actual = match self.null_argument(value)? {
            Some(null) => null,
            None if self.is_text(value) => self.text_argument(value)?,
            None => self.actual(value)?,
        };
        Ok(Given {
            keyword: None,
            actual,
            is_polymorphic: self.is_polymorphic(value),
        })
    }

    pub(super) fn is_polymorphic(&mut self, expression: &Expression<'a>) -> bool {
        match expression.kind {
            Kind::Copy(ref inner) => self.is_polymorphic(inner),
            Kind::Reference(name, None) => self.names_polymorphic(name),
            Kind::Reference(name, Some(_)) => self.is_array(name) && self.names_polymorphic(name),
            Kind::Component(designator) => {
                links(designator).is_ok_and(|links| self.ends_polymorphic(&links))
            }
            _ => false,
        }
    }

    pub(super) fn names_polymorphic(&mut self, name: &'a str) -> bool {
        let Meaning::Declared(Entity { symbol, scope, .. }) = self.meaning(name) else {
            return false;
        };
        match (
            symbol.ty,
            symbol.selector(),
            self.outline.scopes.all[scope].parent,
        ) {
            // A function's result is taken to be whatever it may be.
            (None, Some(selector), Some(outer)) => self.in_scope(outer, |this| {
                links(selector).map_or(true, |links| {
                    !this.is_variable(links[0].name)
                        || this.type_along(&links).is_err()
                        || this.ends_polymorphic(&links)
                })
            }),
            (ty, ..) => matches!(ty, Some(TypeSpec::Polymorphic(_))),
        }
    }

    pub(super) fn ends_polymorphic(&mut self, links: &[Link<'a>]) -> bool {
        match links {
            [] => false,
            [only] => self.names_polymorphic(only.name),
            [parents @ .., last] => (self.type_along(parents).ok())
                .and_then(|ty| self.find_component(ty, last.name, last.span))
                .is_some_and(|component| {
                    matches!(component.entity.symbol.ty, Some(TypeSpec::Polymorphic(_)))
                }),
        }
    }

    /// The element of the argument that `axes` select.
    pub(super) fn along_axes(
        &mut self,
        actual: &Actual,
        axes: &[Axis],
        span: Span,
    ) -> Result<Value> {
        match actual {
            Actual::Variable(object) => self.element(object.clone(), "argument", None, axes, span),
            Actual::Value(array) if array.levels.is_empty() => Ok(array.element.clone()),
            Actual::Value(array) => self.element_along(array, axes),
            Actual::Null(_) => Err(misplaced_null(span)),
        }
    }

    /// The variable itself, or a temporary that holds the value.
    pub(super) fn in_memory(&mut self, actual: Actual, span: Span) -> Result<Object> {
        match actual {
            Actual::Variable(object) => Ok(object),
            Actual::Value(array) => self.temporary(array),
            Actual::Null(_) => Err(misplaced_null(span)),
        }
    }

    /// A variable with no gaps that holds the value.
    pub(super) fn temporary(&mut self, array: Array) -> Result<Object> {
        let (ty, span) = (array.element.ty, array.element.expr.span);
        let value = array.element.clone().to(ty);
        if array.levels.is_empty() {
            return Ok(Object::scalar(self.saved("argument", value)?, ty));
        }
        let one = wide_constant(1, span);
        let base = self.storage(
            ty.ir(),
            Expr {
                span,
                ..array.size()
            },
        )?;
        let store = Stmt::assign(flat(&base, &array.size(), array.position()), value);
        let nest = self.nest(&array.steps(), vec![store]);
        self.emit(nest, span)?;
        let bounds = array
            .levels
            .iter()
            .map(|level| (one.clone(), Some(level.extent.clone())));
        Ok(Object::array(base, ty, packed(bounds, &one), true))
    }

    /// The values of one dummy argument's parameters. `after` gets what must follow the call.
    pub(super) fn pass(
        &mut self,
        dummy: &Dummy<'a>,
        actual: Option<Actual>,
        after: &mut Block,
        span: Span,
    ) -> Result<Vec<Expr>> {
        let is_present = match &actual {
            _ if !dummy.has_presence_flag() => None,
            Some(Actual::Variable(object)) => Some(self.is_present(object)),
            _ => Some(Expr::int(actual.is_some(), Type::Bool, span)),
        };
        let mut values = self.pass_data(dummy, actual, after, span)?;
        values.extend(is_present.map(wide));
        Ok(values)
    }

    fn pass_data(
        &mut self,
        dummy: &Dummy<'a>,
        actual: Option<Actual>,
        after: &mut Block,
        span: Span,
    ) -> Result<Vec<Expr>> {
        let (name, one) = (dummy.entity.name, wide_constant(1, span));
        let mismatch = || {
            wrong_type(
                span,
                format!("the argument for `{name}` does not fit its type or rank"),
            )
        };
        let symbol = dummy.entity.symbol;
        let actual = match actual {
            None if !symbol.is_optional => return Err(mismatch()),
            Some(Actual::Null(_)) if !symbol.may_be_null() => return Err(misplaced_null(span)),
            None | Some(Actual::Null(_)) => {
                let address = null(dummy.ty.ir().pointer_to(), span);
                return Ok([vec![address], vec![one; dummy.other_parameters().len()]].concat());
            }
            Some(actual) => actual,
        };
        let distance = self
            .extends(actual.ty(), dummy.ty, span)
            .ok_or_else(mismatch)?;
        let fits = match dummy.passing {
            Passing::Sequence | Passing::Packed => distance == 0,
            Passing::Text if dummy.rank > 0 => true,
            _ => actual.rank() == dummy.rank && (distance == 0 || dummy.rank == 0),
        };
        if !fits {
            return Err(mismatch());
        } else if distance > 0 && symbol.is_written_first {
            return Err(unsupported(
                span,
                format!("an extended type for the `intent(out)` argument `{name}`"),
            ));
        } else if dummy.passing == Passing::Value {
            return Ok(vec![self.along_axes(&actual, &[], span)?.to(dummy.ty)]);
        }
        let object = match (actual, dummy.passing) {
            (Actual::Value(array), _)
                if dummy.may_change
                    && matches!(array.element.expr.kind, ExprKind::Unary(..))
                    && self.is_users(&array.element.expr) =>
            {
                return Err(unsupported(
                    span,
                    format!(
                        "one part of a complex component of an array, for `{name}`, which may change,"
                    ),
                ));
            }
            (Actual::Variable(object), _) if symbol.is_value && !object.may_be_absent => {
                self.in_memory(Actual::scalar(Value::new(object.place(), object.ty)), span)?
            }
            (Actual::Variable(object), Passing::Address) if symbol.is_value => {
                let (exists, copy) = (
                    self.exists(&object, Query::Exists),
                    self.module.new_local(name, object.ty.ir(), span),
                );
                let place = self.module.place(copy, span);
                let fill = branch(
                    exists.clone(),
                    vec![Stmt::assign(place.clone(), object.place())],
                    Vec::new(),
                    span,
                );
                self.emit([vec![Stmt::declare(copy, span)], fill].concat(), span)?;
                let address = place.address();
                let absent = null(address.ty.clone(), span);
                return Ok(vec![Expr::select(exists, address, absent)]);
            }
            (Actual::Variable(object), Passing::Sequence) if object.step().is_none() => {
                self.without_gaps(object, dummy, after, span)?
            }
            (Actual::Variable(object), Passing::Packed) if !object.is_packed() => {
                self.without_gaps(object, dummy, after, span)?
            }
            (Actual::Variable(object), Passing::Described)
                if symbol.is_contiguous
                    && !symbol.is_pointer
                    && !object.is_packed()
                    && object.ty != LETTER =>
            {
                self.without_gaps(object, dummy, after, span)?
            }
            (Actual::Variable(object), Passing::Text)
                if object.rank() > 0 && !object.is_packed() =>
            {
                return Err(not_contiguous(span));
            }
            (Actual::Value(array), _)
                if dummy.may_change
                    && !array.levels.is_empty()
                    && self.is_part_of_variable(&array) =>
            {
                let copy = self.temporary(array.clone())?;
                after.extend(self.copy_back(&array, &copy.base));
                copy
            }
            (actual, _) => self.in_memory(actual, span)?,
        };
        let mut base = match distance {
            0 => object.base.clone(),
            _ => (0..distance)
                .fold(object.place(), |record, _| self.field(record, 0))
                .address(),
        };
        let is_hosts = object
            .variable
            .is_some_and(|variable| self.namings.contains_key(&variable));
        if (is_hosts || !object.may_be_absent) && symbol.may_be_null() {
            base = self.null_only_if_absent(&object, base);
        }
        let mut values = vec![base];
        match dummy.passing {
            Passing::Sequence => values.extend(object.step()),
            Passing::Text => values.extend(object.length()),
            Passing::Described => {
                for dimension in object.shape.into_iter().rev() {
                    values.extend([
                        dimension.lower,
                        dimension.extent.ok_or_else(mismatch)?,
                        dimension.stride,
                    ]);
                }
            }
            _ => {}
        }
        Ok(values)
    }

    /// Null means absent, but an empty array has no address on the device either.
    pub(super) fn null_only_if_absent(&mut self, object: &Object, mut base: Expr) -> Expr {
        let (absent, span) = (null(base.ty.clone(), base.span), base.span);
        if let Some(count) = element_count(&object.shape, span) {
            let has_elements = binary(BinaryOp::Greater, count, wide_constant(0, span));
            base = Expr::select(
                has_elements,
                base,
                Expr::int(NO_ELEMENTS, absent.ty.clone(), span),
            );
        }
        Expr::select(self.exists(object, Query::Exists), base, absent)
    }

    /// The array itself if its strides turn out to leave no gaps, or else a copy, as on the host.
    fn without_gaps(
        &mut self,
        object: Object,
        dummy: &Dummy<'a>,
        after: &mut Block,
        span: Span,
    ) -> Result<Object> {
        let one = wide_constant(1, span);
        let (shape, has_gaps) = (object.packed_shape(), object.has_gaps());
        let array = self.array_along(&[], span, |this, axes| {
            this.element(object.clone(), "argument", None, axes, span)
        })?;
        let length = Expr::select(has_gaps.clone(), array.size(), one);
        let copy = self.storage(object.ty.ir(), Expr { span, ..length })?;
        let element = flat(&copy, &array.size(), array.position());
        let fill = vec![Stmt::assign(element, array.element.expr.clone())];
        let if_gaps = |mut nest: Block| {
            // The caller's loops are mapped for the usual case, in which these do not run.
            visit::statements_mut(&mut nest, &mut |statement| keep_sequential(statement));
            branch(has_gaps.clone(), nest, Vec::new(), span)
        };
        let fill = if_gaps(self.nest(&array.steps(), fill));
        self.emit(fill, span)?;
        if dummy.may_change {
            after.extend(if_gaps(self.copy_back(&array, &copy)));
        }
        let base = Expr::select(has_gaps.clone(), copy, object.base.clone());
        Ok(Object {
            base,
            shape,
            unit: Some(wide_constant(1, span)),
            ..object
        })
    }

    pub(super) fn copy_back(&mut self, array: &Array, copy: &Expr) -> Block {
        let value = flat(copy, &array.size(), array.position());
        let store = Stmt::assign(array.element.expr.clone(), value);
        self.nest(&array.steps(), vec![store])
    }

    /// Whether its elements are places that a callee may change. Such characters are an [`Object`].
    pub(super) fn is_part_of_variable(&self, array: &Array) -> bool {
        array.element.ty != LETTER && self.is_users(&array.element.expr)
    }

    /// Whether it is a place in one of the program's variables, as opposed to a temporary.
    pub(super) fn is_users(&self, value: &Expr) -> bool {
        let is_declared = |id| {
            self.namings.contains_key(&id)
                || self
                    .bound
                    .values()
                    .any(|local| root(&local.base) == Some(id))
        };
        match &value.kind {
            ExprKind::Unary(UnaryOp::RealPart | UnaryOp::ImaginaryPart, whole) => {
                self.is_users(whole)
            }
            ExprKind::Element { .. } | ExprKind::Member { .. } => {
                root(value).is_some_and(is_declared)
            }
            _ => false,
        }
    }
}
