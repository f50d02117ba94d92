//! The intrinsics on the bits of an integer.

use accc_directive::{Result, unsupported};
use accc_ir::BinaryOp::{
    self, BitAnd, BitOr, BitXor, Equal, Greater, GreaterEqual, Less, LessEqual, Min, NotEqual,
    ShiftLeft, ShiftRight, Subtract,
};
use accc_ir::{Expr, Type, UnaryOp};

use super::intrinsics::Call;
use super::output::literal;
use super::values::{Scalar, Value, binary, call, like, unary};
use crate::outline::scopes::Category::Integer;
use crate::syntax::expression::Kind;
use crate::syntax::piece::Piece;

pub fn intrinsic(called: &Call, values: Vec<Value>) -> Result<Option<Value>> {
    if values.is_empty() || values.iter().any(|value| value.ty.category != Integer) {
        return Ok(None);
    }
    let ty = match (called.name, &values[..]) {
        ("maskl" | "maskr", _) => called.result(Integer, None)?,
        ("bge" | "bgt" | "ble" | "blt", [first, second]) => {
            return Ok(Some(compare(called.name, first, second)));
        }
        // A constant such as `z'ff'` takes the kind of the other argument.
        ("iand" | "ior" | "ieor" | "merge_bits" | "dshiftl" | "dshiftr", [first, second, ..]) => {
            match [0, 1].map(|position| is_untyped(called, position)) {
                [true, _] => second.ty,
                [_, true] => first.ty,
                _ => first.ty.common(second.ty),
            }
        }
        _ => values[0].ty,
    };
    let mut operands = Vec::new();
    for value in values {
        operands.push(value.repeatable(8)?.to(ty));
    }
    let constant = |value| Value::integer(value, ty, called.span).expr;
    let width = constant(8 * i128::from(ty.kind));
    let left = |bits: &Expr, count: &Expr| shift(ShiftLeft, bits, count, ty);
    let right = |bits: &Expr, count: &Expr| shift(ShiftRight, bits, count, ty);
    let not = |bits: Expr| unary(UnaryOp::BitNot, bits);
    let low = |count: &Expr| not(left(&constant(-1), count));
    let of = |op, a: &Expr, b: &Expr| binary(op, a.clone(), b.clone());
    let merge = |ones: &Expr, zeros: &Expr, mask: &Expr| {
        binary(
            BitOr,
            of(BitAnd, ones, mask),
            of(BitAnd, zeros, &not(mask.clone())),
        )
    };
    let bits = match (called.name, &operands[..]) {
        ("popcnt" | "poppar" | "leadz" | "trailz", [i]) => {
            return count(called.name, i, ty).map(Some);
        }
        ("btest", [i, position]) => {
            let bit = binary(BitAnd, of(ShiftRight, i, position), constant(1));
            return Ok(Some(Value::logical(binary(NotEqual, bit, constant(0)))));
        }
        ("not", [i]) => not(i.clone()),
        ("iand", [i, j]) => of(BitAnd, i, j),
        ("ior", [i, j]) => of(BitOr, i, j),
        ("ieor", [i, j]) => of(BitXor, i, j),
        ("ibset", [i, position]) => of(BitOr, i, &left(&constant(1), position)),
        ("ibclr", [i, position]) => of(BitAnd, i, &not(left(&constant(1), position))),
        ("ibits", [i, position, length]) => binary(BitAnd, right(i, position), low(length)),
        ("maskr", [count]) => low(count),
        ("maskl", [count]) => not(right(&constant(-1), count)),
        ("merge_bits", [i, j, mask]) => merge(i, j, mask),
        ("shiftl", [i, count]) => left(i, count),
        ("shiftr", [i, count]) => right(i, count),
        ("shifta", [i, count]) => {
            let most = of(Subtract, &width, &constant(1));
            of(ShiftRight, i, &of(Min, count, &most))
        }
        ("ishft", [i, count]) => Expr::select(
            of(Less, count, &constant(0)),
            right(i, &unary(UnaryOp::Negate, count.clone())),
            left(i, count),
        ),
        ("ishftc", [i, count, size @ ..]) => {
            let size = size.first().unwrap_or(&width);
            let wrapped = Expr::select(of(Less, count, &constant(0)), size.clone(), constant(0));
            let (count, field) = (of(BinaryOp::Add, count, &wrapped), low(size));
            let lost = right(&of(BitAnd, i, &field), &of(Subtract, size, &count));
            merge(&binary(BitOr, left(i, &count), lost), i, &field)
        }
        ("dshiftl", [i, j, count]) => binary(
            BitOr,
            left(i, count),
            right(j, &of(Subtract, &width, count)),
        ),
        ("dshiftr", [i, j, count]) => binary(
            BitOr,
            left(i, &of(Subtract, &width, count)),
            right(j, count),
        ),
        _ => return Ok(None),
    };
    Ok(Some(Value::new(bits, ty)))
}

pub fn is_untyped(called: &Call, position: usize) -> bool {
    (called.nth(position)).is_ok_and(|argument| matches!(argument.kind, Kind::Text(_)))
}

fn unsigned(bits: &Expr, ty: Scalar) -> Expr {
    bits.clone().convert(&Type::Int {
        bytes: ty.kind,
        signed: false,
    })
}

/// Shifts zeros in. Unlike C's shift, it is defined for a count of the type's whole width.
fn shift(op: BinaryOp, bits: &Expr, count: &Expr, ty: Scalar) -> Expr {
    let is_partial = binary(Less, count.clone(), like(count, 8 * i32::from(ty.kind)));
    let shifted = binary(op, unsigned(bits, ty), count.clone());
    Expr::select(is_partial, shifted.convert(&ty.ir()), like(bits, 0))
}

fn compare(name: &str, first: &Value, second: &Value) -> Value {
    let op = match name {
        "bge" => GreaterEqual,
        "bgt" => Greater,
        "ble" => LessEqual,
        _ => Less,
    };
    let [first, second] =
        [first, second].map(|value| unsigned(&value.expr, value.ty).convert(&Type::U64));
    Value::logical(binary(op, first, second))
}

fn count(name: &str, bits: &Expr, ty: Scalar) -> Result<Value> {
    let constant = |value: i32| Expr::int(value, Type::I32, bits.span);
    let width = 8 * i32::from(ty.kind);
    let counted = |name| {
        call(
            name,
            vec![unsigned(bits, ty).convert(&Type::U64)],
            Type::I32,
        )
    };
    let unless_zero = |count| {
        Expr::select(
            binary(Equal, bits.clone(), like(bits, 0)),
            constant(width),
            count,
        )
    };
    let count = match name {
        "popcnt" => counted("popcountll")?,
        "poppar" => binary(BitAnd, counted("popcountll")?, constant(1)),
        "leadz" => unless_zero(binary(Subtract, counted("clzll")?, constant(64 - width))),
        _ => unless_zero(counted("ctzll")?),
    };
    Ok(Value::new(count, Scalar::INTEGER))
}

impl<'a> super::Builder<'a, '_> {
    /// A constant such as `z'ff'`, as the narrowest integer of kind 4 or 8 that has its bits.
    pub(super) fn quoted(&mut self, text: Piece<'a>) -> Result<Value> {
        let (span, mut rest) = (text.span(), text);
        let radix = match rest.name().map(Piece::code) {
            Some("b") => 2,
            Some("o") => 8,
            Some("z") => 16,
            _ => {
                return Err(unsupported(span, "a character constant with a kind"));
            }
        };
        let digits = literal(rest).and_then(|digits| String::from_utf8(digits).ok());
        let bits = digits.and_then(|digits| u64::from_str_radix(&digits, radix).ok());
        let bits = bits.ok_or_else(|| unsupported(span, "a constant of more than 64 bits"))?;
        let ty = if bits <= i32::MAX as u64 {
            Scalar::INTEGER
        } else {
            Scalar::WIDE
        };
        Ok(Value::integer(bits.cast_signed().into(), ty, span))
    }
}
