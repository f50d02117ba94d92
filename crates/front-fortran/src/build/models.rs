//! The intrinsics on the exponent and the fraction of a real number.

use accc_directive::Result;
use accc_ir::BinaryOp::{Add, Equal, Max, Subtract};
use accc_ir::{Expr, ExprKind, Type, UnaryOp};

use super::values::{Scalar, Value, binary, call, like, unary};
use crate::outline::scopes::Category::Real;

pub fn intrinsic(name: &str, values: Vec<Value>) -> Result<Option<Value>> {
    let mut values = values.into_iter();
    let Some(first) = values.next().filter(|first| first.ty.category == Real) else {
        return Ok(None);
    };
    let Value { expr: x, ty } = first.repeatable(4)?;
    let integer = |value: i32| Expr::int(value, Type::I32, x.span);
    let (digits, least) = match ty.kind {
        4 => (f32::MANTISSA_DIGITS as i32, f32::MIN_EXP),
        _ => (f64::MANTISSA_DIGITS as i32, f64::MIN_EXP),
    };
    let is_zero = binary(Equal, x.clone(), like(&x, 0));
    let binade = binary(Add, call("ilogb", vec![x.clone()], Type::I32)?, integer(1));
    let exponent = Expr::select(is_zero.clone(), integer(0), binade);
    let scale = |value: Expr, power| call("ldexp", vec![value, power], ty.ir());
    let result = match (name, values.next()) {
        ("exponent", None) => return Ok(Some(Value::new(exponent, Scalar::INTEGER))),
        ("fraction", None) => scale(x.clone(), unary(UnaryOp::Negate, exponent))?,
        ("spacing", None) => {
            let power = binary(
                Max,
                binary(Subtract, exponent, integer(digits)),
                integer(least - 1),
            );
            scale(
                like(&x, 1),
                Expr::select(is_zero, integer(least - 1), power),
            )?
        }
        ("rrspacing", None) => {
            let size = call("fabs", vec![x.clone()], ty.ir())?;
            scale(size, binary(Subtract, integer(digits), exponent))?
        }
        ("scale", Some(power)) => scale(x.clone(), power.to(Scalar::INTEGER))?,
        ("set_exponent", Some(power)) => scale(
            x.clone(),
            binary(Subtract, power.to(Scalar::INTEGER), exponent),
        )?,
        ("nearest", Some(side)) => {
            let infinity = Expr::new(ExprKind::Float(f64::INFINITY), ty.ir(), x.span);
            let towards = call("copysign", vec![infinity, side.to(ty)], ty.ir())?;
            call("nextafter", vec![x.clone(), towards], ty.ir())?
        }
        _ => return Ok(None),
    };
    Ok(Some(Value::new(result, ty)))
}
