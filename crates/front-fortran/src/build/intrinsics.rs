//! Calls of intrinsic functions: their arguments, and the elemental ones as IR.

use accc_directive::Result;
use accc_ir::BinaryOp::{
    self, Add, BitAnd, BitOr, BitXor, Less, NotEqual, ShiftLeft, ShiftRight, Subtract,
};
use accc_ir::{Expr, Span, Type, UnaryOp};

use super::Builder;
use super::arrays::Axis;
use super::expressions::unsupported_call;
use super::values::{Scalar, Value, binary, call, like, select, unary, wrong_type};
use crate::outline::scopes::Category::{self, Complex, Integer, Logical, Real};
use crate::syntax::expression::{Argument, Expression, MAX_DEPTH, too_deep};

/// Each intrinsic's name, then its older specific names; and the keywords of its arguments.
#[rustfmt::skip]
const INTRINSICS: &[(&[&str], &[&str])] = &[
    (&["abs iabs dabs cabs", "aint dint", "anint dnint", "int ifix idint", "nint idnint", "floor",
       "ceiling", "real float sngl", "dble dfloat"], &["a", "kind"]),
    (&["sqrt dsqrt csqrt", "exp dexp cexp", "log alog dlog clog", "log10 alog10 dlog10",
       "sin dsin csin", "cos dcos ccos", "tan dtan", "asin dasin", "acos dacos", "atan datan",
       "sinh dsinh", "cosh dcosh", "tanh dtanh", "asinh", "acosh", "atanh", "erf derf",
       "erfc derfc", "gamma", "log_gamma", "isnan", "kind", "huge", "tiny", "epsilon"], &["x"]),
    (&["atan2 datan2"], &["y", "x"]),
    (&["hypot", "dim idim ddim", "cmplx", "dcmplx"], &["x", "y", "kind"]),
    (&["aimag dimag", "conjg dconjg"], &["z"]),
    (&["mod amod dmod", "modulo"], &["a", "p"]),
    (&["sign isign dsign"], &["a", "b"]),
    (&["max max0 amax1 dmax1", "min min0 amin1 dmin1"], &["a1", "a2", "a3"]),
    (&["merge"], &["tsource", "fsource", "mask"]),
    (&["iand", "ior", "ieor", "not"], &["i", "j"]),
    (&["ishft", "shiftl", "shiftr", "shifta"], &["i", "shift"]),
    (&["btest", "ibset", "ibclr"], &["i", "pos"]),
    (&["size", "lbound", "ubound"], &["array", "dim", "kind"]),
    (&["selected_int_kind"], &["r"]),
    (&["selected_real_kind"], &["p", "r"]),
];

/// The generic name, and the keywords.
fn find(name: &str) -> Option<(&'static str, &'static [&'static str])> {
    INTRINSICS.iter().find_map(|(functions, keywords)| {
        let names = functions
            .iter()
            .find(|names| names.split(' ').any(|known| known == name))?;
        Some((names.split(' ').next()?, *keywords))
    })
}

/// Puts the arguments in the order of their keywords, with a gap for each that is absent.
fn in_order<'e, 'a>(
    arguments: &'e [Argument<'a>],
    keywords: &[&str],
) -> Option<Vec<Option<&'e Expression<'a>>>> {
    let mut ordered = vec![None; arguments.len().max(keywords.len())];
    for (position, argument) in arguments.iter().enumerate() {
        match argument {
            Argument::Value(value) => ordered[position] = Some(value),
            Argument::Keyword(keyword, value) => {
                ordered[keywords.iter().position(|known| known == keyword)?] = Some(value)
            }
            Argument::Triplet(_) => return None,
        }
    }
    Some(ordered)
}

impl<'a> Builder<'a, '_> {
    pub(super) fn intrinsic(
        &mut self,
        written: &str,
        arguments: &[Argument<'a>],
        axes: &[Axis],
        span: Span,
    ) -> Result<Value> {
        let (name, keywords) = find(written).ok_or_else(|| unsupported_call(written, span))?;
        let mismatch = || wrong_type(span, format!("accc has no `{written}` for these arguments"));
        if self.expression_depth + arguments.len() > MAX_DEPTH {
            return Err(too_deep(span));
        }
        let mut arguments = in_order(arguments, keywords).ok_or_else(mismatch)?;
        let kind = keywords
            .iter()
            .position(|keyword| *keyword == "kind")
            .and_then(|position| arguments[position].take());
        let kind = kind.map(|kind| self.constant(kind)).transpose()?;
        let result =
            |category, default: u8| Scalar::new(category, kind.unwrap_or(default.into()), span);
        match (name, &arguments[..]) {
            ("kind" | "huge" | "tiny" | "epsilon", [Some(argument)]) => {
                return self.type_inquiry(name, argument, span);
            }
            ("selected_int_kind", &[range]) => {
                return self.selected_kind(Integer, [None, range], span);
            }
            ("selected_real_kind", &[precision, range]) => {
                return self.selected_kind(Real, [precision, range], span);
            }
            ("size" | "lbound" | "ubound", &[Some(array), dimension, _]) => {
                return self.bound_inquiry(name, array, dimension, result(Integer, 4)?);
            }
            _ => {}
        }
        let mut values = Vec::new();
        for argument in arguments.into_iter().flatten() {
            values.push(self.value(argument, axes)?);
        }
        elemental(name, values, &result)?.ok_or_else(mismatch)
    }
}

/// Gives the type of a result from its category and the kind that it has by default.
type ResultType<'f> = &'f dyn Fn(Category, u8) -> Result<Scalar>;

fn elemental(name: &str, mut values: Vec<Value>, result: ResultType) -> Result<Option<Value>> {
    if name == "merge" {
        let Ok([then, otherwise, mask]) = <[Value; 3]>::try_from(values) else {
            return Ok(None);
        };
        let ty = then.ty;
        return Ok(Some(Value::new(
            select(mask.condition(), then.to(ty), otherwise.to(ty)),
            ty,
        )));
    }
    let Some(ty) = values.iter().map(|value| value.ty).reduce(Scalar::common) else {
        return Ok(None);
    };
    if values.iter().any(|value| value.ty.category == Logical) {
        return Ok(None);
    }
    if matches!(name, "max" | "min") && ty.category != Complex {
        let op = if name == "max" {
            BinaryOp::Max
        } else {
            BinaryOp::Min
        };
        let extreme = values
            .into_iter()
            .map(|value| value.to(ty))
            .reduce(|left, right| binary(op, left, right));
        return Ok(extreme.map(|extreme| Value::new(extreme, ty)));
    }
    let first = values.remove(0);
    match (values.pop(), values.is_empty()) {
        (None, _) => of_one(name, first, result),
        (Some(second), true) => of_two(name, first, second, result),
        _ => Ok(None),
    }
}

fn of_one(name: &str, value: Value, result: ResultType) -> Result<Option<Value>> {
    let ty = value.ty;
    let library = |name: &str, value: Value| call(name, vec![value.expr], ty.ir());
    let converted = |value: Value, ty| Value::new(value.to(ty), ty);
    Ok(Some(match (name, ty.category) {
        ("int", _) => converted(value, result(Integer, 4)?),
        ("real", category) => converted(
            value,
            result(Real, if category == Complex { ty.kind } else { 4 })?,
        ),
        ("dble", _) => converted(value, Scalar::DOUBLE),
        ("cmplx", _) => converted(value, result(Complex, 4)?),
        ("dcmplx", _) => converted(value, result(Complex, 8)?),
        ("nint", Real) => Value::new(library("round", value)?, result(Integer, 4)?),
        ("floor", Real) => Value::new(library("floor", value)?, result(Integer, 4)?),
        ("ceiling", Real) => Value::new(library("ceil", value)?, result(Integer, 4)?),
        ("aint", Real) => Value::new(library("trunc", value)?, result(Real, ty.kind)?),
        ("anint", Real) => Value::new(library("round", value)?, result(Real, ty.kind)?),
        ("abs", Integer) => Value::new(magnitude(value.expr)?, ty),
        ("abs", Real) => Value::new(library("fabs", value)?, ty),
        ("abs", Complex) => Value::new(
            call("cabs", vec![value.expr], ty.with(Real).ir())?,
            ty.with(Real),
        ),
        ("aimag", Complex) => value.part(UnaryOp::ImaginaryPart),
        ("conjg", Complex) => Value::new(library("conj", value)?, ty),
        ("not", Integer) => Value::new(unary(UnaryOp::BitNot, value.expr), ty),
        ("isnan", Real) => Value::logical(
            call("isnan", vec![value.to(Scalar::DOUBLE)], Type::I32)?.convert(&Type::Bool),
        ),
        ("gamma", Real) => Value::new(library("tgamma", value)?, ty),
        ("log_gamma", Real) => Value::new(library("lgamma", value)?, ty),
        _ if find(name).is_none_or(|(_, keywords)| keywords != ["x"]) => return Ok(None),
        (_, Real) => Value::new(library(name, value)?, ty),
        (_, Complex) => Value::new(library(&format!("c{name}"), value)?, ty),
        _ => return Ok(None),
    }))
}

fn magnitude(integer: Expr) -> Result<Expr> {
    let ty = integer.ty.clone();
    let (name, working) = if ty == Type::I64 {
        ("labs", Type::I64)
    } else {
        ("abs", Type::I32)
    };
    Ok(match integer.as_int() {
        Some(known) => Expr::int(known.abs(), ty, integer.span),
        None => call(name, vec![integer.convert(&working)], working)?.convert(&ty),
    })
}

fn of_two(name: &str, first: Value, second: Value, result: ResultType) -> Result<Option<Value>> {
    if matches!(name, "cmplx" | "dcmplx") {
        let part = result(Real, if name == "cmplx" { 4 } else { 8 })?;
        return Ok(Some(Value::new(
            binary(BinaryOp::MakeComplex, first.to(part), second.to(part)),
            part.with(Complex),
        )));
    }
    let is_positional =
        find(name).is_some_and(|(_, keywords)| matches!(keywords, [_, "shift" | "pos"]));
    let ty = if is_positional {
        first.ty
    } else {
        first.ty.common(second.ty)
    };
    let (a, b) = (first.repeatable(4)?.to(ty), second.repeatable(4)?.to(ty));
    let (zero, one) = (like(&a, 0), like(&a, 1));
    let expr = match (name, ty.category) {
        ("atan" | "atan2", Real) => call("atan2", vec![a, b], ty.ir())?,
        ("hypot", Real) => call("hypot", vec![a, b], ty.ir())?,
        ("dim", Integer | Real) => binary(BinaryOp::Max, binary(Subtract, a, b), zero),
        ("mod", Integer | Real) => remainder(a, b)?,
        ("modulo", Integer | Real) => {
            let rest = remainder(a, b.clone())?;
            let signs_differ = binary(
                NotEqual,
                binary(Less, rest.clone(), zero.clone()),
                binary(Less, b.clone(), zero.clone()),
            );
            let is_off = binary(
                BinaryOp::And,
                binary(NotEqual, rest.clone(), zero.clone()),
                signs_differ,
            );
            binary(Add, rest, select(is_off, b, zero))
        }
        ("sign", Real) => call("copysign", vec![a, b], ty.ir())?,
        ("sign", Integer) => {
            let magnitude = magnitude(a)?;
            select(
                binary(Less, b, zero),
                unary(UnaryOp::Negate, magnitude.clone()),
                magnitude,
            )
        }
        ("iand", Integer) => binary(BitAnd, a, b),
        ("ior", Integer) => binary(BitOr, a, b),
        ("ieor", Integer) => binary(BitXor, a, b),
        ("ibset", Integer) => binary(BitOr, a, shift(ShiftLeft, one, b, ty)),
        ("ibclr", Integer) => binary(
            BitAnd,
            a,
            unary(UnaryOp::BitNot, shift(ShiftLeft, one, b, ty)),
        ),
        ("btest", Integer) => {
            return Ok(Some(Value::logical(binary(
                NotEqual,
                binary(BitAnd, binary(ShiftRight, a, b), one),
                zero,
            ))));
        }
        ("shiftl", Integer) => shift(ShiftLeft, a, b, ty),
        ("shiftr", Integer) => shift(ShiftRight, a, b, ty),
        ("shifta", Integer) => {
            let most = like(&b, 8 * i32::from(ty.kind) - 1);
            binary(ShiftRight, a, binary(BinaryOp::Min, b, most))
        }
        ("ishft", Integer) => {
            let right = shift(ShiftRight, a.clone(), unary(UnaryOp::Negate, b.clone()), ty);
            select(
                binary(Less, b.clone(), zero),
                right,
                shift(ShiftLeft, a, b, ty),
            )
        }
        _ => return Ok(None),
    };
    Ok(Some(Value::new(expr, ty)))
}

fn remainder(dividend: Expr, divisor: Expr) -> Result<Expr> {
    match dividend.ty.clone() {
        Type::Int { .. } => Ok(binary(BinaryOp::Remainder, dividend, divisor)),
        real => call("fmod", vec![dividend, divisor], real),
    }
}

/// Shifts zeros in. Unlike C's shift, it is defined for a count of the type's whole width.
fn shift(op: BinaryOp, bits: Expr, count: Expr, ty: Scalar) -> Expr {
    let is_partial = binary(Less, count.clone(), like(&count, 8 * i32::from(ty.kind)));
    let zero = like(&bits, 0);
    let unsigned = bits.convert(&Type::Int {
        bytes: ty.kind,
        signed: false,
    });
    select(
        is_partial,
        binary(op, unsigned, count).convert(&ty.ir()),
        zero,
    )
}
