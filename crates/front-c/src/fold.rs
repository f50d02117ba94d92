//! Builds IR expressions, computing those whose operands are constants.

use std::cmp::Ordering;

use accc_ir::{BinaryOp, Expr, ExprKind, Precision, Span, Type, UnaryOp};
use rustc_apfloat::ieee::{Double, Single, X87DoubleExtended as Extended};
use rustc_apfloat::{Float, FloatConvert, Status};

const U128: Type = Type::Int {
    bytes: 16,
    signed: false,
};

fn resize<From: FloatConvert<To>, To: Float>(value: From) -> To {
    value.convert(&mut false).value
}

fn widen(value: f64) -> Extended {
    resize(Double::from_bits(value.to_bits().into()))
}

fn rounded(value: Extended, precision: Precision, span: Span) -> Expr {
    let kind = match precision {
        Precision::Single => {
            ExprKind::Float(f32::from_bits(resize::<_, Single>(value).to_bits() as u32).into())
        }
        Precision::Double => {
            ExprKind::Float(f64::from_bits(resize::<_, Double>(value).to_bits() as u64))
        }
        Precision::Extended => ExprKind::Extended(value.to_bits()),
    };
    Expr::new(kind, Type::Float(precision), span)
}

pub fn float(value: f64, precision: Precision, span: Span) -> Expr {
    rounded(widen(value), precision, span)
}

fn as_real(expr: &Expr) -> Option<Extended> {
    match expr.kind {
        ExprKind::Float(value) => Some(widen(value)),
        ExprKind::Extended(bits) => Some(Extended::from_bits(bits)),
        _ => None,
    }
}

/// The parts of a complex constant.
pub fn as_complex(expr: &Expr) -> Option<(Expr, Expr)> {
    match &expr.kind {
        ExprKind::Binary(BinaryOp::MakeComplex, real, imaginary)
            if is_constant(real) && is_constant(imaginary) =>
        {
            Some((Expr::clone(real), Expr::clone(imaginary)))
        }
        _ => None,
    }
}

pub fn is_constant(expr: &Expr) -> bool {
    matches!(
        expr.kind,
        ExprKind::Int(_) | ExprKind::Float(_) | ExprKind::Extended(_)
    ) || as_complex(expr).is_some()
}

pub fn convert(expr: Expr, ty: &Type) -> Expr {
    if expr.ty == *ty {
        return expr;
    }
    let span = expr.span;
    match (expr.as_int(), as_real(&expr), ty) {
        (Some(value), _, Type::Pointer(_)) => Expr::int(value as u64, ty.clone(), span),
        // Wider integers would be rounded twice.
        (Some(value), _, Type::Float(precision))
            if value.unsigned_abs() >> 64 == 0 && (value >= 0 || expr.ty != U128) =>
        {
            rounded(Extended::from_i128(value).value, *precision, span)
        }
        (_, Some(value), Type::Float(precision)) => rounded(value, *precision, span),
        (_, Some(value), Type::Bool) => Expr::int(!value.is_zero(), Type::Bool, span),
        (_, Some(value), Type::Int { .. }) => {
            let truncated = value.to_i128(128);
            let result = Expr::wrapped(truncated.value, ty, span);
            let fits = !truncated.status.contains(Status::INVALID_OP)
                && result.as_int() == Some(truncated.value);
            if fits { result } else { expr.convert(ty) }
        }
        (_, _, Type::Complex(precision)) if is_constant(&expr) => {
            let (real, imaginary) =
                as_complex(&expr).unwrap_or_else(|| (expr, float(0.0, *precision, span)));
            let part = Type::Float(*precision);
            Expr::binary(
                BinaryOp::MakeComplex,
                convert(real, &part),
                convert(imaginary, &part),
            )
        }
        _ => match expr.kind {
            // A comparison is an `int` in C, and is most often used as a condition.
            ExprKind::Convert(inner) if inner.ty == Type::Bool && *ty == Type::Bool => *inner,
            _ => expr.convert(ty),
        },
    }
}

pub fn unary(op: UnaryOp, operand: Expr) -> Expr {
    let span = operand.span;
    let ty = match (op, &operand.ty) {
        (UnaryOp::RealPart | UnaryOp::ImaginaryPart, Type::Complex(precision)) => {
            Type::Float(*precision)
        }
        _ => operand.ty.clone(),
    };
    match (op, &operand.kind, as_complex(&operand)) {
        (UnaryOp::Negate, ExprKind::Int(value), _) => {
            Expr::wrapped(value.wrapping_neg(), &ty, span)
        }
        (UnaryOp::BitNot, ExprKind::Int(value), _) => Expr::wrapped(!value, &ty, span),
        (UnaryOp::Not, ExprKind::Int(value), _) => Expr::int(*value == 0, ty, span),
        (UnaryOp::Negate, ExprKind::Float(value), _) => {
            Expr::new(ExprKind::Float(-value), ty, span)
        }
        (UnaryOp::Negate, ExprKind::Extended(bits), _) => {
            Expr::new(ExprKind::Extended(bits ^ (1 << 79)), ty, span)
        }
        (UnaryOp::Negate, _, Some((real, imaginary))) => {
            Expr::binary(BinaryOp::MakeComplex, unary(op, real), unary(op, imaginary))
        }
        (UnaryOp::RealPart, _, Some((part, _))) | (UnaryOp::ImaginaryPart, _, Some((_, part))) => {
            part
        }
        _ => Expr::new(ExprKind::Unary(op, Box::new(operand)), ty, span),
    }
}

fn compare(op: BinaryOp, order: Option<Ordering>, span: Span) -> Option<Expr> {
    let holds = match op {
        BinaryOp::Equal => order.is_some_and(Ordering::is_eq),
        BinaryOp::NotEqual => order.is_none_or(Ordering::is_ne),
        BinaryOp::Less => order.is_some_and(Ordering::is_lt),
        BinaryOp::LessEqual => order.is_some_and(Ordering::is_le),
        BinaryOp::Greater => order.is_some_and(Ordering::is_gt),
        BinaryOp::GreaterEqual => order.is_some_and(Ordering::is_ge),
        _ => return None,
    };
    Some(Expr::int(holds, Type::Bool, span))
}

fn integers(op: BinaryOp, left: &Expr, right: &Expr) -> Option<Expr> {
    let (a, b) = (left.as_int()?, right.as_int()?);
    let is_beyond_signed = left.ty == U128 && (a < 0 || b < 0);
    let value = match op {
        BinaryOp::BitAnd | BinaryOp::And => a & b,
        BinaryOp::BitOr | BinaryOp::Or => a | b,
        BinaryOp::BitXor => a ^ b,
        BinaryOp::ShiftLeft => a.checked_shl(b.try_into().ok()?)?,
        _ if is_beyond_signed => return None,
        BinaryOp::ShiftRight => a.checked_shr(b.try_into().ok()?)?,
        BinaryOp::Divide => a.checked_div(b)?,
        BinaryOp::Remainder => a.checked_rem(b)?,
        _ => return compare(op, Some(a.cmp(&b)), left.span),
    };
    Some(Expr::wrapped(value, &left.ty, left.span))
}

fn arithmetic<F: Float + FloatConvert<Extended>>(
    op: BinaryOp,
    a: Extended,
    b: Extended,
) -> Option<Extended>
where
    Extended: FloatConvert<F>,
{
    let (a, b): (F, F) = (resize(a), resize(b));
    let result = match op {
        BinaryOp::Add => a + b,
        BinaryOp::Subtract => a - b,
        BinaryOp::Multiply => a * b,
        BinaryOp::Divide => a / b,
        _ => return None,
    };
    Some(resize(result.value))
}

fn reals(op: BinaryOp, left: &Expr, right: &Expr) -> Option<Expr> {
    let (a, b, &Type::Float(precision)) = (as_real(left)?, as_real(right)?, &left.ty) else {
        return None;
    };
    let result = match precision {
        Precision::Single => arithmetic::<Single>(op, a, b),
        Precision::Double => arithmetic::<Double>(op, a, b),
        Precision::Extended => arithmetic::<Extended>(op, a, b),
    };
    result
        .map(|value| rounded(value, precision, left.span))
        .or_else(|| compare(op, a.partial_cmp(&b), left.span))
}

fn complexes(op: BinaryOp, left: &Expr, right: &Expr) -> Option<Expr> {
    use BinaryOp::{Add, Divide, MakeComplex, Multiply, Subtract};
    let ((a, b), (c, d)) = (as_complex(left)?, as_complex(right)?);
    let (real, imaginary) = match op {
        Add | Subtract => (reals(op, &a, &c)?, reals(op, &b, &d)?),
        Divide if as_real(&d)?.is_zero() => (reals(op, &a, &c)?, reals(op, &b, &c)?),
        Multiply => (
            reals(Subtract, &reals(op, &a, &c)?, &reals(op, &b, &d)?)?,
            reals(Add, &reals(op, &a, &d)?, &reals(op, &b, &c)?)?,
        ),
        _ => return None,
    };
    Some(Expr::binary(MakeComplex, real, imaginary))
}

pub fn binary(op: BinaryOp, left: Expr, right: Expr) -> Expr {
    let folded = [integers, reals, complexes]
        .iter()
        .find_map(|fold| fold(op, &left, &right));
    folded.unwrap_or_else(|| Expr::binary(op, left, right))
}

/// A constant's bytes in memory.
pub fn bytes(expr: &Expr) -> Option<Vec<u8>> {
    Some(match (&expr.kind, &expr.ty) {
        (ExprKind::Int(value), ty) => {
            value.to_le_bytes()[..ty.bytes(&Default::default())? as usize].to_vec()
        }
        (ExprKind::Float(value), &Type::F32) => (*value as f32).to_le_bytes().to_vec(),
        (ExprKind::Float(value), _) => value.to_le_bytes().to_vec(),
        (ExprKind::Extended(bits), _) => bits.to_le_bytes().to_vec(),
        _ => {
            let (real, imaginary) = as_complex(expr)?;
            [bytes(&real)?, bytes(&imaginary)?].concat()
        }
    })
}
