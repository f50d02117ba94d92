//! Expressions: the dispatch, conversions, and whatever sequences side effects.

use accc_ir::{self as ir, BinaryOp, Span, Stmt, StmtKind, UnaryOp};

use super::{Lowerer, Operand, has_effects, invalid, long, place, unsupported};
use crate::syntax::ast::{self, Expr, ExprKind};
use crate::types::{Kind, Length, Type};
use crate::{Result, error, fold, literal};

/// Whether anything reads an expression's value.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Use {
    Value,
    Effect,
}

impl Lowerer<'_> {
    /// The expression as it stands: an array has not decayed, and a place has not been read.
    pub(super) fn operand(&mut self, expr: &Expr) -> Result<Operand> {
        self.lower(expr, Use::Value)
    }

    pub(super) fn value(&mut self, expr: &Expr) -> Result<Operand> {
        let operand = self.value_or_array(expr)?;
        self.load(operand)
    }

    /// Leaves an array whole, so that what indexes it knows its length.
    pub(super) fn value_or_array(&mut self, expr: &Expr) -> Result<Operand> {
        if let ExprKind::Name = expr.kind
            && let Some(constant) = self.constant_value(expr.span)
        {
            return Ok(constant);
        }
        let operand = self.operand(expr)?;
        if operand.ty.is_array() {
            Ok(operand)
        } else {
            self.load(operand)
        }
    }

    pub(super) fn load(&mut self, operand: Operand) -> Result<Operand> {
        let variable = operand.expr.as_variable();
        if operand.ty.qualifiers.is_volatile
            && self.context != super::Context::Unevaluated
            && variable.is_none_or(|it| self.module.variables[it].origin != ir::Origin::Local)
        {
            self.body.volatile_read = Some(operand.expr.span);
        }
        match operand.bits {
            Some(bits) => self.read_bits(operand.expr, &operand.ty, bits),
            None if operand.ty.is_array() => Ok(Operand::new(
                place::address(operand.expr),
                operand.ty.decayed(),
            )),
            None => Ok(Operand::new(operand.expr, operand.ty.unqualified())),
        }
    }

    pub(super) fn effect(&mut self, expr: &Expr) -> Result<()> {
        let operand = self.lower(expr, Use::Effect)?;
        self.discard(operand);
        Ok(())
    }

    pub(super) fn discard(&mut self, operand: Operand) {
        if has_effects(&operand.expr) {
            let (span, is_array) = (
                operand.expr.span,
                matches!(operand.expr.ty, ir::Type::Array { .. } | ir::Type::Void),
            );
            match operand.expr.kind {
                ir::ExprKind::Call { .. } => self.emit(StmtKind::Evaluate(operand.expr), span),
                _ => drop(self.saved(
                    "unused",
                    if is_array {
                        place::address(operand.expr)
                    } else {
                        operand.expr
                    },
                )),
            }
        }
    }

    pub(super) fn condition(&mut self, expr: &Expr) -> Result<ir::Expr> {
        let value = self.value(expr)?;
        Ok(self.converted(value, &Type::BOOL)?.expr)
    }

    pub(super) fn integer(&mut self, expr: &Expr) -> Result<ir::Expr> {
        let value = self.value(expr)?;
        if !value.ty.is_integer() {
            return Err(invalid(
                expr.span,
                format!("`{}` is not an integer", self.spelling(expr.span)),
            ));
        }
        self.promote(value).map(|value| value.expr)
    }

    pub(super) fn integer_constant(&mut self, expr: &Expr) -> Result<i128> {
        let value = self.unevaluated(|this| this.folding(|this| this.integer(expr)))?;
        value.as_int().ok_or_else(|| {
            invalid(
                expr.span,
                format!("`{}` is not an integer constant", self.spelling(expr.span)),
            )
        })
    }

    pub(super) fn constant(&mut self, value: i128, ty: Type, span: Span) -> Result<Operand> {
        Ok(Operand::new(
            fold::convert(
                ir::Expr::int(
                    value,
                    ir::Type::Int {
                        bytes: 16,
                        signed: true,
                    },
                    span,
                ),
                &self.ir_type(&ty, span)?,
            ),
            ty,
        ))
    }

    pub(super) fn promote(&mut self, value: Operand) -> Result<Operand> {
        let promoted = value.ty.promoted();
        self.converted(value, &promoted)
    }

    pub(super) fn converted(&mut self, value: Operand, ty: &Type) -> Result<Operand> {
        let (value, ty) = (self.load(value)?, ty.unqualified());
        let span = value.expr.span;
        let lowered = self.ir_type(&ty, span)?;
        let mixes_domains = |a: &Type, b: &Type| a.is_pointer() && b.precision().is_some();
        let is_allowed = value.ty.is_scalar()
            && ty.is_scalar()
            && !mixes_domains(&value.ty, &ty)
            && !mixes_domains(&ty, &value.ty);
        if !is_allowed && value.ty.kind != ty.kind {
            return Err(invalid(
                span,
                "this value cannot be converted to the type that is needed here",
            ));
        }
        Ok(Operand::new(fold::convert(value.expr, &lowered), ty))
    }

    pub(super) fn string(bytes: Vec<u8>, span: Span) -> Operand {
        let ty = Type::CHAR.array_of(Length::Fixed(bytes.len() as u64 + 1));
        let pointer = ir::Expr::new(
            ir::ExprKind::String(bytes),
            ir::Type::Int {
                bytes: 1,
                signed: true,
            }
            .pointer_to(),
            span,
        );
        Operand::new(pointer.element(Vec::new()), ty)
    }

    pub(super) fn string_bytes(&self, parts: &[Span]) -> Result<Vec<u8>> {
        let parts = parts.iter().map(|&part| {
            literal::string(self.syntax.text(part))
                .ok_or_else(|| unsupported(part, "a wide string"))
        });
        Ok(parts.collect::<Result<Vec<_>>>()?.concat())
    }

    fn lower(&mut self, expr: &Expr, usage: Use) -> Result<Operand> {
        let mut operand = self.deeper(expr.span, |this| this.lower_kind(expr, usage))?;
        operand.expr.span = expr.span;
        Ok(operand)
    }

    fn lower_kind(&mut self, expr: &Expr, usage: Use) -> Result<Operand> {
        let span = expr.span;
        let bad_literal = |this: &Self| {
            error(
                "syntax",
                span,
                format!("accc cannot read the constant `{}`", this.spelling(span)),
            )
        };
        match &expr.kind {
            ExprKind::Name => self.name(span),
            ExprKind::Number => literal::number(&self.spelling(span), span)
                .map(|(expr, ty)| Operand::new(expr, ty))
                .ok_or_else(|| bad_literal(self)),
            ExprKind::Character => {
                let (value, ty) =
                    literal::character(self.syntax.text(span)).ok_or_else(|| bad_literal(self))?;
                self.constant(value, ty, span)
            }
            ExprKind::Strings(parts) => Ok(Self::string(self.string_bytes(parts)?, span)),
            ExprKind::Type(_) => Err(invalid(
                span,
                format!("`{}` is a type, not a value", self.spelling(span)),
            )),
            ExprKind::Plus(operand) => self.value(operand).and_then(|value| self.promote(value)),
            ExprKind::Unary(op, operand) => {
                self.value(operand).and_then(|value| self.unary(*op, value))
            }
            ExprKind::Address(operand) => {
                self.place(operand).and_then(|place| self.address_of(place))
            }
            ExprKind::Dereference(pointer) => self
                .value_or_array(pointer)
                .and_then(|pointer| self.dereference(pointer)),
            ExprKind::Step {
                op,
                place,
                is_postfix,
            } => self.step(*op, place, *is_postfix, usage),
            ExprKind::Binary(op @ (BinaryOp::And | BinaryOp::Or), operands) => {
                self.logical(*op, operands)
            }
            ExprKind::Binary(op, operands) => {
                let (left, right) = (
                    self.value_or_array(&operands[0])?,
                    self.value_or_array(&operands[1])?,
                );
                self.binary(*op, left, right)
            }
            ExprKind::Assign(op, operands) => self.assignment(*op, operands, usage),
            ExprKind::Comma(operands) => {
                self.effect(&operands[0])?;
                if usage == Use::Value {
                    self.value(&operands[1])
                } else {
                    self.lower(&operands[1], usage)
                }
            }
            ExprKind::Index(operands) => {
                let (left, right) = (
                    self.value_or_array(&operands[0])?,
                    self.value_or_array(&operands[1])?,
                );
                let (base, index) = if left.ty.is_integer() {
                    (right, left)
                } else {
                    (left, right)
                };
                let index = self.subscript(index)?;
                self.index(base, index)
            }
            ExprKind::Conditional(condition, then, otherwise) => {
                self.conditional(condition, then.as_deref(), otherwise)
            }
            ExprKind::Cast(declared, operand) => {
                let ty = self.written_type(declared)?;
                match ty.kind {
                    Kind::Void => self.effect(operand).map(|()| Operand::void(span)),
                    _ => self
                        .value(operand)
                        .and_then(|value| self.converted(value, &ty)),
                }
            }
            ExprKind::Literal(declared, initializer) => self
                .written_type(declared)
                .and_then(|ty| self.initialised_local(None, ty, initializer, span)),
            ExprKind::Call(callee, arguments) => self.call(callee, arguments, span),
            ExprKind::Member(record, name) => self
                .operand(record)
                .and_then(|record| self.member(record, *name)),
            ExprKind::SizeOf(operand) => {
                let ty = self.type_of(operand)?;
                Ok(Operand::new(
                    self.size_of(&ty, span)?.convert(&ir::Type::U64),
                    Type::SIZE,
                ))
            }
            ExprKind::AlignOf(operand) => self
                .alignment_of(operand)
                .and_then(|bytes| self.constant(bytes.into(), Type::SIZE, span)),
            ExprKind::Generic(selector, associations) => self
                .generic(selector, associations)
                .and_then(|chosen| self.lower(chosen, usage)),
            ExprKind::Statements(statements) => self.statement_expression(statements, usage, span),
            ExprKind::Opaque => Err(self.opaque(span)),
        }
    }

    fn opaque(&self, span: Span) -> Box<accc_source::Diagnostic> {
        if self
            .syntax
            .tokens
            .attributes_within(span)
            .iter()
            .any(|attribute| attribute.name == b"asm")
        {
            return unsupported(span, "`asm`");
        }
        let text = self.spelling(span);
        let start: String = text
            .lines()
            .next()
            .unwrap_or_default()
            .chars()
            .take(40)
            .collect();
        unsupported(span, format!("the syntax of `{start}`"))
    }

    /// An operand that is assigned or whose address is taken.
    pub(super) fn place(&mut self, expr: &Expr) -> Result<Operand> {
        let ExprKind::Unary(part @ (UnaryOp::RealPart | UnaryOp::ImaginaryPart), whole) =
            &expr.kind
        else {
            let mut place = self.operand(expr)?;
            self.require_place(&place)?;
            self.pin(&mut place.expr);
            return Ok(place);
        };
        let whole = self.place(whole)?;
        let Kind::Complex(precision) = whole.ty.kind else {
            return Ok(whole);
        };
        let pointer = self.address_of(whole)?;
        let parts = self.converted(pointer, &Type::new(Kind::Float(precision)).pointer_to())?;
        self.index(parts, long(*part == UnaryOp::ImaginaryPart, expr.span))
    }

    pub(super) fn store(&mut self, place: Operand, value: Operand) -> Result<()> {
        if place.ty.is_array() || place.ty.kind == Kind::Void {
            return Err(invalid(place.expr.span, "this cannot be assigned"));
        }
        let value = self.converted(value, &place.ty)?.expr;
        match place.bits {
            Some(bits) => self.write_bits(place.expr, bits, value),
            None => self.block.push(Stmt::assign(place.expr, value)),
        }
        Ok(())
    }

    /// Stores, and gives what the place then holds.
    fn store_for(&mut self, place: Operand, value: Operand, usage: Use) -> Result<Operand> {
        let span = place.expr.span;
        if usage == Use::Effect {
            return self.store(place, value).map(|()| Operand::void(span));
        }
        if place.bits.is_some() {
            self.store(place.clone(), value)?;
            return self.load(place).map(|stored| self.saved_operand(stored));
        }
        let value = self.converted(value, &place.ty)?;
        let value = self.saved_operand(value);
        self.store(place, value.clone())?;
        Ok(value)
    }

    pub(super) fn saved_operand(&mut self, value: Operand) -> Operand {
        Operand::new(self.saved("value", value.expr), value.ty)
    }

    fn assignment(
        &mut self,
        op: Option<BinaryOp>,
        [place, value]: &[Expr; 2],
        usage: Use,
    ) -> Result<Operand> {
        let (place, mut value) = (self.place(place)?, self.value(value)?);
        if let Some(op) = op {
            // A call comes before the place is read, since it may change the place.
            if has_effects(&value.expr)
                && place
                    .expr
                    .as_variable()
                    .is_none_or(|variable| self.is_addressed(variable))
            {
                value = self.saved_operand(value);
            }
            value = self.binary(op, place.clone(), value)?;
        }
        self.store_for(place, value, usage)
    }

    /// Whether the region or function in hand takes the variable's address.
    pub(super) fn is_addressed(&self, variable: ir::VarId) -> bool {
        let entity = self
            .syntax
            .outline
            .names
            .declared_by(self.module.variables[variable].span);
        entity.is_some_and(|entity| self.body.usage.addressed.contains(&entity))
    }

    fn step(
        &mut self,
        op: BinaryOp,
        place: &Expr,
        is_postfix: bool,
        usage: Use,
    ) -> Result<Operand> {
        let one = self.constant(1, Type::INT, place.span)?;
        let place = self.place(place)?;
        let mut old = self.load(place.clone())?;
        let gives_old = is_postfix && usage == Use::Value;
        if gives_old {
            old = self.saved_operand(old);
        }
        let new = self.binary(op, old.clone(), one)?;
        if gives_old {
            self.store(place, new).map(|()| old)
        } else {
            self.store_for(place, new, usage)
        }
    }

    fn generic<'e>(
        &mut self,
        selector: &Expr,
        associations: &'e [(Option<std::rc::Rc<ast::Declared>>, Expr)],
    ) -> Result<&'e Expr> {
        let ty = self.type_of(selector)?.decayed();
        let mut default = None;
        for (declared, value) in associations {
            let Some(declared) = declared else {
                default = Some(value);
                continue;
            };
            let candidate = self.written_type(declared)?;
            if candidate.qualifiers == ty.qualifiers && candidate.is_compatible(&ty) {
                return Ok(value);
            }
        }
        default.ok_or_else(|| {
            invalid(
                selector.span,
                "no association of `_Generic` matches this type",
            )
        })
    }

    fn statement_expression(
        &mut self,
        statements: &[ast::Stmt],
        usage: Use,
        span: Span,
    ) -> Result<Operand> {
        match statements {
            [
                before @ ..,
                ast::Stmt {
                    kind: ast::StmtKind::Expression(last),
                    ..
                },
            ] if usage == Use::Value => {
                self.statements(before)?;
                let value = self.value(last)?;
                if value.ty.kind != Kind::Void {
                    return Ok(self.saved_operand(value));
                }
                self.discard(value);
            }
            _ => self.statements(statements)?,
        }
        Ok(Operand::void(span))
    }
}
