//! Types an expression, or one element of an array expression.

use accc_directive::{Result, unsupported};
use accc_ir::{BinaryOp, Expr, Span, UnaryOp};
use accc_source::Diagnostic;

use super::Builder;
use super::arithmetic::operation;
use super::arrays::Axis;
use super::calls::no_specific;
use super::intrinsics::is_intrinsic;
use super::values::{Scalar, Value, binary, unary, wrong_type};
use crate::outline::scopes::{Category, Definition, Entity, Meaning, TypeSpec};
use crate::syntax::expression::{self, Argument, Expression, Kind, MAX_DEPTH};
use crate::syntax::piece::Piece;

const STATUS_INTRINSICS: [&str; 4] = ["present", "allocated", "associated", "is_contiguous"];

/// A type alone does not hide an intrinsic.
pub fn may_be_intrinsic(Entity { name, symbol, .. }: &Entity) -> bool {
    let is_known = STATUS_INTRINSICS.contains(name) || is_intrinsic(name);
    symbol.is_intrinsic || is_known && symbol.unsupported.is_none() && !symbol.is_shared
}

impl<'a> Builder<'a, '_> {
    pub(super) fn scalar(&mut self, text: Piece<'a>) -> Result<Value> {
        self.value(&expression::parse(text)?, &[])
    }

    pub(super) fn integer(&mut self, expression: &Expression<'a>) -> Result<Expr> {
        let value = self.value(expression, &[])?;
        match value.ty.category {
            Category::Integer => Ok(value.expr),
            _ => Err(wrong_type(expression.span, "an integer is needed here")),
        }
    }

    pub(super) fn constant(&mut self, expression: &Expression<'a>) -> Result<i128> {
        let value = self.integer(expression)?.as_int();
        value.ok_or_else(|| {
            wrong_type(
                expression.span,
                "an integer constant that accc can evaluate is needed here",
            )
        })
    }

    /// The element that `axes` select; with none, the expression must be a scalar.
    pub(super) fn value(&mut self, expression: &Expression<'a>, axes: &[Axis]) -> Result<Value> {
        // The declarations that an expression needs are read from inside it, and count as well.
        if self.expression_depth > MAX_DEPTH {
            return Err(expression::too_deep(expression.span));
        }
        self.expression_depth += 1;
        let value = self.value_of_kind(expression, axes);
        self.expression_depth -= 1;
        let mut value = value?;
        value.expr.span = expression.span;
        Ok(value)
    }

    fn value_of_kind(&mut self, expression: &Expression<'a>, axes: &[Axis]) -> Result<Value> {
        let span = expression.span;
        match &expression.kind {
            Kind::Substring(..) => Err(unsupported(span, "a substring here")),
            _ if self.is_text(expression) => Err(unsupported(span, "a character value here")),
            Kind::Binary(operator, sides) if self.is_text_operation(operator, sides) => {
                self.text_operation(operator, sides.each_ref(), axes, span)
            }
            Kind::Number(text) | Kind::Logical(text) => self.literal(*text),
            Kind::Constructor(list) => self.constructor(*list, axes, span),
            Kind::Text(text) => self.quoted(*text),
            Kind::Reference(name, None) if let Some(index) = self.index_named(name) => Ok(index),
            Kind::Complex(parts) => self.complex(parts),
            Kind::Reference(name, arguments) => {
                self.reference(name, arguments.as_deref(), axes, span)
            }
            Kind::Component(designator) => self.component(*designator, axes),
            Kind::Copy(inner) => self.value(inner, axes),
            Kind::Negate(operand) => self.prefix("-", operand, axes, span),
            Kind::Not(operand) => self.prefix(".not.", operand, axes, span),
            Kind::Defined(operator, operand) => self.prefix(operator, operand, axes, span),
            Kind::Binary(operator, sides) => self.infix(operator, sides, axes, span),
        }
    }

    fn prefix(
        &mut self,
        operator: &str,
        operand: &Expression<'a>,
        axes: &[Axis],
        span: Span,
    ) -> Result<Value> {
        self.operator(
            operator,
            std::slice::from_ref(operand),
            axes,
            span,
            |mut values| prefixed(operator, values.remove(0)),
        )
    }

    fn infix(
        &mut self,
        operator: &str,
        sides: &[Expression<'a>; 2],
        axes: &[Axis],
        span: Span,
    ) -> Result<Value> {
        let logical = self.default_type(Category::Logical);
        self.operator(operator, sides, axes, span, |mut values| {
            let compares = values[0].ty.category != Category::Logical;
            let value = operation(operator, values.remove(0), values.remove(0), span)?;
            Ok(if compares && value.ty.category == Category::Logical {
                Value {
                    ty: logical,
                    ..value
                }
            } else {
                value
            })
        })
    }

    pub(super) fn default_type(&self, category: Category) -> Scalar {
        self.kinds.default_type(category)
    }

    fn literal(&mut self, mut text: Piece<'a>) -> Result<Value> {
        let span = text.span();
        let (digits, kind) = match text.until(b'_') {
            Some(digits) => (
                digits.code(),
                Some(self.constant(&expression::parse(text)?)?),
            ),
            None => (text.code(), None),
        };
        if let ".true." | ".false." = digits {
            let ty = Scalar::new(
                Category::Logical,
                kind.unwrap_or(self.kinds.integer.into()),
                span,
            )?;
            return Ok(Value::integer((digits == ".true.").into(), ty, span));
        }
        if let Ok(value) = digits.parse::<u64>() {
            return Ok(Value::integer(
                value.into(),
                Scalar::new(
                    Category::Integer,
                    kind.unwrap_or(self.kinds.integer.into()),
                    span,
                )?,
                span,
            ));
        }
        let ty = Scalar::new(
            Category::Real,
            kind.unwrap_or(if digits.contains('d') {
                8
            } else {
                self.kinds.real.into()
            }),
            span,
        )?;
        let decimal = digits.replace('d', "e");
        let value = if ty.kind == 4 {
            decimal.parse::<f32>().map(f64::from)
        } else {
            decimal.parse()
        };
        let value = value.map_err(|_| unsupported(span, format!("the constant `{digits}`")))?;
        Ok(Value::real(value, ty, span))
    }

    fn complex(&mut self, [real, imaginary]: &[Expression<'a>; 2]) -> Result<Value> {
        let (real, imaginary) = (self.value(real, &[])?, self.value(imaginary, &[])?);
        let part = real.ty.common(imaginary.ty);
        let part = if part.category == Category::Real {
            part
        } else {
            self.default_type(Category::Real)
        };
        let expr = binary(BinaryOp::MakeComplex, real.to(part), imaginary.to(part));
        Ok(Value::new(expr, part.with(Category::Complex)))
    }

    pub(super) fn meaning(&self, name: &'a str) -> Meaning<'a> {
        self.outline.scopes.look_up(self.scope, name)
    }

    /// What a name stands for where it must be a variable or a parameter.
    pub(super) fn entity(&self, name: &'a str, span: Span) -> Result<Entity<'a>> {
        match self.meaning(name) {
            Meaning::Declared(entity) | Meaning::Undeclared(entity) => match entity.symbol.unsupported {
                Some(what) if entity.symbol.selector().is_none() => Err(unsupported(span, format!("the {what} `{name}`"))),
                // The host's holds a host address, and its target is found before the launch.
                _ if entity.symbol.is_cray_pointer && !self.is_on_device(&entity) => {
                    Err(unsupported(span, format!("the Cray pointer `{name}`, which is not a routine's own,")))
                }
                _ => Ok(entity),
            },
            Meaning::Constant(_) => Err(not_a_variable(name, span)),
            Meaning::Unseen(place) => Err(unsupported(span, format!("`{name}`, which may come from {place},"))
                .with_note("accc cannot read its declarations; `use …, only:` tells it which names a module gives")),
        }
    }

    fn reference(
        &mut self,
        name: &'a str,
        arguments: Option<&[Argument<'a>]>,
        axes: &[Axis],
        span: Span,
    ) -> Result<Value> {
        let entity = match (self.meaning(name), arguments) {
            (Meaning::Constant(value), None) => {
                return Ok(Value::integer(value.into(), Scalar::INTEGER, span));
            }
            (Meaning::Declared(entity) | Meaning::Undeclared(entity), Some(arguments))
                if !self.is_array(name) =>
            {
                return self.function(name, entity, arguments, axes, span);
            }
            (Meaning::Unseen(_), Some(arguments))
                if is_intrinsic(name) && name.starts_with("ieee_")
                    || matches!(name, "acc_on_device" | "c_sizeof") =>
            {
                return self.intrinsic(name, arguments, axes, span);
            }
            _ => self.entity(name, span)?,
        };
        if entity.symbol.is_parameter && entity.symbol.dimensions.is_none() {
            return self.parameter(&entity, span);
        }
        let object = self.object(name, span)?;
        self.element(object, name, arguments, axes, span)
    }

    /// A name with arguments that is no array.
    fn function(
        &mut self,
        name: &'a str,
        entity: Entity<'a>,
        arguments: &[Argument<'a>],
        axes: &[Axis],
        span: Span,
    ) -> Result<Value> {
        let symbol = entity.symbol;
        let is_status = STATUS_INTRINSICS.contains(&entity.name);
        let is_known = is_status || is_intrinsic(entity.name);
        match symbol.definition {
            Some(Definition::StatementFunction { dummies, value }) => {
                return self.statement_function(&entity, dummies, value, arguments, span);
            }
            _ if may_be_intrinsic(&entity) => {}
            _ if symbol.dimensions.is_some() => _ = self.entity(name, span)?,
            definition => match self.resolve(name, entity, arguments, span)? {
                Some((procedure, given)) => {
                    return self.function_value(procedure, given, axes, span);
                }
                None if matches!(definition, Some(Definition::Type(_))) => {
                    return self.structure(name, arguments, span);
                }
                None if is_known => {}
                None => return Err(no_specific(name, span)),
            },
        }
        match is_status {
            true => self.status(entity.name, arguments, span),
            false => self.intrinsic(entity.name, arguments, axes, span),
        }
    }

    pub(super) fn parameter(&mut self, entity: &Entity<'a>, span: Span) -> Result<Value> {
        if let Some(Definition::Enumerator(base, offset)) = entity.symbol.definition {
            let base = base.map_or(Ok(0), |base| {
                self.declared_constant(base, entity.scope, span)
            })?;
            return Ok(Value::integer(
                base + i128::from(offset),
                Scalar::INTEGER,
                span,
            ));
        }
        // A structure is put together wherever it is used.
        if let (Some(TypeSpec::Derived(_)), Some(text)) = (entity.symbol.ty, entity.symbol.value) {
            return self
                .in_statement_of(entity.scope, |this| this.scalar(text))
                .map_err(|fault| needed_by(fault, span));
        }
        if !self.parameters.contains_key(&entity.key()) {
            let ty = self.declared_type(entity, span)?;
            let text = entity
                .symbol
                .value
                .ok_or_else(|| unsupported(span, format!("the parameter `{}`", entity.name)))?;
            let value = self.in_scope(entity.scope, |this| this.folded(text)?.repeatable(1));
            let value = value.map_err(|fault| needed_by(fault, span))?;
            self.parameters
                .insert(entity.key(), Value::new(value.to(ty), ty));
        }
        let mut value = self.parameters[&entity.key()].clone();
        value.expr.rewrite(&mut |part| part.span = span);
        Ok(value)
    }
}

fn prefixed(operator: &str, operand: Value) -> Result<Value> {
    match (operator, operand.ty.category == Category::Logical) {
        (".not.", true) => Ok(Value {
            ty: operand.ty,
            expr: unary(UnaryOp::Not, operand.condition()),
        }),
        ("+", false) => Ok(operand),
        ("-", false) => Ok(Value::new(unary(UnaryOp::Negate, operand.expr), operand.ty)),
        _ => Err(wrong_type(
            operand.expr.span,
            "the intrinsic operator does not take an operand of this type",
        )),
    }
}

/// Moves a fault in a declaration to the use that made it matter.
pub fn needed_by(mut fault: Diagnostic, user: Span) -> Diagnostic {
    let declaration = std::mem::replace(&mut fault.span, user);
    if fault.labels.is_empty() {
        fault = fault.with_label(declaration, "in this declaration");
    }
    fault
}

pub fn unsupported_call(name: &str, span: Span) -> Diagnostic {
    unsupported(span, format!("a call of `{name}` from device code"))
}

pub fn not_a_variable(name: &str, span: Span) -> Diagnostic {
    wrong_type(
        span,
        format!("`{name}` is a named constant, and a variable is needed here"),
    )
}
