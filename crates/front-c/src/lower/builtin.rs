//! gcc's built-in functions, which the macros of the standard headers expand to.

use accc_ir::{BinaryOp, Precision, Span, UnaryOp};

use super::call::stems;
use super::{Lowerer, Operand, invalid, unsupported};
use crate::syntax::ast::{Expr, ExprKind};
use crate::types::{Kind, Type};
use crate::{Result, fold};

fn real(value: f64, precision: Precision, span: Span) -> Operand {
    Operand::new(
        fold::float(value, precision, span),
        Type::new(Kind::Float(precision)),
    )
}

impl Lowerer<'_> {
    /// A call to a built-in or library function, named without `__builtin_`; `None` if it is neither.
    pub(super) fn builtin(
        &mut self,
        name: &str,
        arguments: &[Expr],
        span: Span,
    ) -> Result<Option<Operand>> {
        if let Some(result) = self.language_builtin(name, arguments, span)? {
            return Ok(Some(result));
        }
        for (stem, precision) in stems(name) {
            if let Some(result) = self.floating_builtin(stem, precision, arguments, span)? {
                return Ok(Some(result));
            }
        }
        let name = match name {
            "trap" | "unreachable" => "abort",
            "popcountl" => "popcountll",
            "clzl" => "clzll",
            "ctzl" => "ctzll",
            _ => name,
        };
        if !Self::is_library_function(name) {
            return Ok(None);
        }
        let arguments = self.values(arguments)?;
        self.call_library(name, arguments, span).map(Some)
    }

    fn language_builtin(
        &mut self,
        name: &str,
        arguments: &[Expr],
        span: Span,
    ) -> Result<Option<Operand>> {
        Ok(Some(match (name, arguments) {
            ("offsetof", [ty, designator]) => {
                let pointer = self.type_of(ty)?.pointer_to();
                let null = self.constant(0, pointer, span)?;
                let object = self.dereference(null)?;
                let place = self.designated(object, designator)?;
                match self.constant_offset(&place.expr) {
                    Some(offset) => self.constant(offset, Type::SIZE, span)?,
                    None => self
                        .address_of(place)
                        .and_then(|address| self.converted(address, &Type::SIZE))?,
                }
            }
            ("types_compatible_p", [first, second]) => {
                let is_compatible = self.type_of(first)?.is_compatible(&self.type_of(second)?);
                self.constant(is_compatible.into(), Type::INT, span)?
            }
            ("choose_expr", [condition, then, otherwise]) => {
                let chosen = if self.integer_constant(condition)? != 0 {
                    then
                } else {
                    otherwise
                };
                self.operand(chosen)?
            }
            ("constant_p", [value]) => {
                let is_constant =
                    fold::is_constant(&self.unevaluated(|this| this.value(value))?.expr);
                self.constant(is_constant.into(), Type::INT, span)?
            }
            ("expect" | "assume_aligned" | "prefetch", [first, hints @ ..]) => {
                let value = self.value(first)?;
                hints.iter().try_for_each(|hint| self.effect(hint))?;
                self.converted(
                    value,
                    &if name == "expect" {
                        Type::LONG
                    } else {
                        Type::VOID.pointer_to()
                    },
                )?
            }
            ("complex", [real, imaginary]) => {
                let (real, imaginary) = (self.value(real)?, self.value(imaginary)?);
                let Kind::Float(precision) = real.ty.kind else {
                    return Err(invalid(span, "the parts of a complex number must be real"));
                };
                let imaginary = self.converted(imaginary, &real.ty)?;
                Operand::new(
                    fold::binary(BinaryOp::MakeComplex, real.expr, imaginary.expr),
                    Type::new(Kind::Complex(precision)),
                )
            }
            ("tgmath", _) => self.type_generic(arguments, span)?,
            _ => return Ok(None),
        }))
    }

    /// Follows the second argument of `offsetof`.
    fn designated(&mut self, object: Operand, designator: &Expr) -> Result<Operand> {
        match &designator.kind {
            ExprKind::Name => self.member(object, designator.span),
            ExprKind::Member(outer, name) => self
                .designated(object, outer)
                .and_then(|outer| self.member(outer, *name)),
            ExprKind::Index(operands) => {
                let (array, index) = (
                    self.designated(object, &operands[0])?,
                    self.integer(&operands[1])?,
                );
                self.index(array, index)
            }
            _ => Err(invalid(designator.span, "expected a member's name")),
        }
    }

    /// `<tgmath.h>` lists a function's forms and then the arguments; the first form says how many.
    fn type_generic(&mut self, list: &[Expr], span: Span) -> Result<Operand> {
        let mut forms = Vec::new();
        for form in list
            .iter()
            .take_while(|form| matches!(form.kind, ExprKind::Name))
        {
            let Some(entity) = self.syntax.resolve(form.span) else {
                break;
            };
            let Some((_, signature)) = self.signature(entity, form.span)? else {
                break;
            };
            forms.push((form, signature.parameters.clone().unwrap_or_default()));
        }
        let (arguments, mut wanted) = (&list[forms.len()..], None::<Type>);
        let is_generic = |position: usize| {
            forms
                .windows(2)
                .any(|pair| pair[0].1.get(position) != pair[1].1.get(position))
        };
        let values = self.values(arguments)?;
        for (_, value) in values
            .iter()
            .enumerate()
            .filter(|(position, value)| is_generic(*position) && value.ty.is_arithmetic())
        {
            let ty = if value.ty.is_integer() {
                &Type::DOUBLE
            } else {
                &value.ty
            };
            wanted = wanted.as_ref().unwrap_or(ty).common(ty);
        }
        let wanted = wanted.unwrap_or(Type::DOUBLE);
        let takes = |kind: Option<Kind>| {
            let is_it = |(position, ty): (usize, &Type)| {
                is_generic(position) && Some(&ty.kind) == kind.as_ref()
            };
            forms
                .iter()
                .find(|(_, parameters)| parameters.iter().enumerate().any(is_it))
        };
        let (form, _) = takes(Some(wanted.kind.clone()))
            .or(takes(wanted.precision().map(Kind::Complex)))
            .ok_or_else(|| unsupported(span, "this type-generic call"))?;
        let name = self.spelling(form.span);
        match (
            stems(&name).find(|(stem, _)| matches!(*stem, "creal" | "cimag")),
            <[Operand; 1]>::try_from(values),
        ) {
            (Some((stem, precision)), Ok([value])) => self.complex_part(stem, precision, value),
            (_, values) => {
                self.call_library(&name, values.map_or_else(|values| values, Vec::from), span)
            }
        }
    }

    fn complex_part(
        &mut self,
        name: &str,
        precision: Precision,
        value: Operand,
    ) -> Result<Operand> {
        let whole = self.converted(value, &Type::new(Kind::Complex(precision)))?;
        self.unary(
            if name == "creal" {
                UnaryOp::RealPart
            } else {
                UnaryOp::ImaginaryPart
            },
            whole,
        )
    }

    fn floating_builtin(
        &mut self,
        stem: &str,
        precision: Precision,
        arguments: &[Expr],
        span: Span,
    ) -> Result<Option<Operand>> {
        Ok(Some(match (stem, arguments) {
            ("inf" | "huge_val", []) => real(f64::INFINITY, precision, span),
            (
                "nan",
                [
                    Expr {
                        kind: ExprKind::Strings(tag),
                        ..
                    },
                ],
            ) if self.string_bytes(tag)?.is_empty() => real(f64::NAN, precision, span),
            ("creal" | "cimag", [value]) => self
                .value(value)
                .and_then(|value| self.complex_part(stem, precision, value))?,
            ("conj", [value]) if precision == Precision::Extended => {
                let value = self.value(value).and_then(|value| {
                    self.converted(value, &Type::new(Kind::Complex(precision)))
                })?;
                self.unary(UnaryOp::BitNot, value)?
            }
            ("isnan" | "isinf" | "isfinite" | "finite" | "signbit", [value]) => {
                self.value(value)
                    .and_then(|value| self.classify(stem, value))?
            }
            ("isinf_sign", [value]) => {
                let value = self.real_once(value)?;
                let (above, below) = (
                    self.compared(BinaryOp::Equal, &value, f64::INFINITY)?,
                    self.compared(BinaryOp::Equal, &value, f64::NEG_INFINITY)?,
                );
                self.binary(BinaryOp::Subtract, above, below)?
            }
            ("isnormal", [value]) => {
                let [no, yes] = [0, 1].map(|answer| {
                    Operand::new(
                        accc_ir::Expr::int(answer, accc_ir::Type::I32, span),
                        Type::INT,
                    )
                });
                self.by_class(value, vec![no.clone(), no.clone(), yes, no.clone(), no])?
            }
            ("fpclassify", [answers @ .., value]) if answers.len() == 5 => self
                .values(answers)
                .and_then(|answers| self.by_class(value, answers))?,
            ("isgreater" | "isgreaterequal" | "isless" | "islessequal", [left, right]) => {
                let op = match stem {
                    "isgreater" => BinaryOp::Greater,
                    "isgreaterequal" => BinaryOp::GreaterEqual,
                    "isless" => BinaryOp::Less,
                    _ => BinaryOp::LessEqual,
                };
                let (left, right) = (self.value(left)?, self.value(right)?);
                self.binary(op, left, right)?
            }
            ("islessgreater" | "isunordered", [left, right]) => {
                let (left, right) = (self.real_once(left)?, self.real_once(right)?);
                let (first, second) = match stem {
                    "isunordered" => (
                        self.classify("isnan", left)?,
                        self.classify("isnan", right)?,
                    ),
                    _ => (
                        self.binary(BinaryOp::Less, left.clone(), right.clone())?,
                        self.binary(BinaryOp::Greater, left, right)?,
                    ),
                };
                self.binary(BinaryOp::BitOr, first, second)?
            }
            _ => return Ok(None),
        }))
    }

    /// A real value that may be read more than once.
    fn real_once(&mut self, value: &Expr) -> Result<Operand> {
        let value = self.value(value)?;
        let value = if matches!(value.ty.kind, Kind::Float(_)) {
            value
        } else {
            self.converted(value, &Type::DOUBLE)?
        };
        Ok(if value.expr.as_variable().is_some() {
            value
        } else {
            self.saved_operand(value)
        })
    }

    fn compared(&mut self, op: BinaryOp, value: &Operand, with: f64) -> Result<Operand> {
        self.binary(
            op,
            value.clone(),
            real(with, Precision::Single, value.expr.span),
        )
    }

    fn magnitude(&mut self, value: Operand) -> Result<Operand> {
        let span = value.expr.span;
        self.call_library(
            if value.ty.precision() == Some(Precision::Extended) {
                "fabsl"
            } else {
                "fabs"
            },
            vec![value],
            span,
        )
    }

    fn classify(&mut self, test: &str, value: Operand) -> Result<Operand> {
        let (span, test) = (
            value.expr.span,
            if test == "finite" { "isfinite" } else { test },
        );
        // The library takes a double, in which a large `long double` would be infinite.
        if value.ty.precision() == Some(Precision::Extended) && matches!(test, "isinf" | "isfinite")
        {
            let magnitude = self.magnitude(value)?;
            return self.compared(
                if test == "isinf" {
                    BinaryOp::Equal
                } else {
                    BinaryOp::Less
                },
                &magnitude,
                f64::INFINITY,
            );
        }
        self.call_library(test, vec![value], span)
    }

    /// Picks among the answers for a NaN, an infinity, a normal number, a subnormal and zero.
    fn by_class(&mut self, value: &Expr, mut answers: Vec<Operand>) -> Result<Operand> {
        let (span, value) = (value.span, self.real_once(value)?);
        let least_normal = match value.ty.precision() {
            Some(Precision::Single) => "0x1p-126",
            Some(Precision::Extended) => "0x1p-16382l",
            _ => "0x1p-1022",
        };
        let (least, ty) = crate::literal::number(least_normal, span)
            .ok_or_else(|| unsupported(span, "`fpclassify`"))?;
        let magnitude = self.magnitude(value.clone())?;
        let tests = [
            self.classify("isnan", value.clone())?,
            self.classify("isinf", value.clone())?,
            self.binary(BinaryOp::GreaterEqual, magnitude, Operand::new(least, ty))?,
            self.compared(BinaryOp::NotEqual, &value, 0.0)?,
        ];
        let mut result = self
            .converted(answers.remove(tests.len()), &Type::INT)?
            .expr;
        for (test, answer) in tests.into_iter().zip(answers).rev() {
            result = accc_ir::Expr::select(
                self.converted(test, &Type::BOOL)?.expr,
                self.converted(answer, &Type::INT)?.expr,
                result,
            );
        }
        Ok(Operand::new(result, Type::INT))
    }
}
