//! The values and types of numbers, characters and strings.

use accc_ir::{self as ir, BinaryOp, ExprKind, Precision, Span};
use rustc_apfloat::Float;
use rustc_apfloat::ieee::{Double, Single, X87DoubleExtended};

use crate::types::{Kind, Rank, Type};

pub fn number(text: &str, span: Span) -> Option<(ir::Expr, Type)> {
    let text = text.to_ascii_lowercase();
    let exponent = if text.starts_with("0x") { 'p' } else { 'e' };
    if text.contains(['.', exponent]) {
        floating(&text, exponent, span)
    } else {
        integer(&text, span)
    }
}

fn integer(text: &str, span: Span) -> Option<(ir::Expr, Type)> {
    let digits = text.trim_end_matches(['u', 'l']);
    let suffix = &text[digits.len()..];
    let (radix, digits) = match digits.split_at_checked(2) {
        Some(("0x", rest)) => (16, rest),
        Some(("0b", rest)) => (2, rest),
        _ => (if digits.starts_with('0') { 8 } else { 10 }, digits),
    };
    let value = u64::from_str_radix(digits, radix).ok()?;
    let is_unsigned = suffix.contains('u');
    let ranks = [Rank::Int, Rank::Long, Rank::LongLong, Rank::Int128]
        .into_iter()
        .skip(suffix.matches('l').count());
    let (rank, signed) = ranks
        .flat_map(|rank| [(rank, true), (rank, false)])
        .filter(|&(_, signed)| {
            if signed {
                !is_unsigned
            } else {
                is_unsigned || radix != 10
            }
        })
        .find(|&(rank, signed)| {
            u64::BITS - value.leading_zeros() + u32::from(signed) <= 8 * u32::from(rank.bytes())
        })?;
    Some((
        ir::Expr::int(
            value,
            ir::Type::Int {
                bytes: rank.bytes(),
                signed,
            },
            span,
        ),
        Type::int(rank, signed),
    ))
}

fn floating(text: &str, exponent: char, span: Span) -> Option<(ir::Expr, Type)> {
    // A hexadecimal constant always has an exponent, and its suffix comes after that.
    let from = text.find(exponent).unwrap_or(0);
    let length = text[from..]
        .find(|c: char| c.is_ascii_alphabetic() && c != exponent)
        .map_or(text.len(), |at| from + at);
    let (digits, suffix) = text.split_at(length);
    let precision = match suffix.trim_matches(['i', 'j']) {
        "f" | "f32" => Precision::Single,
        "" | "d" | "f64" | "f32x" => Precision::Double,
        "l" | "w" | "f64x" => Precision::Extended,
        _ => return None,
    };
    let kind = match precision {
        Precision::Single => {
            ExprKind::Float(f32::from_bits(digits.parse::<Single>().ok()?.to_bits() as u32).into())
        }
        Precision::Double => ExprKind::Float(f64::from_bits(
            digits.parse::<Double>().ok()?.to_bits() as u64,
        )),
        Precision::Extended => {
            ExprKind::Extended(digits.parse::<X87DoubleExtended>().ok()?.to_bits())
        }
    };
    let value = ir::Expr::new(kind, ir::Type::Float(precision), span);
    Some(if suffix.contains(['i', 'j']) {
        let zero = crate::fold::float(0.0, precision, span);
        (
            ir::Expr::binary(BinaryOp::MakeComplex, zero, value),
            Type::new(Kind::Complex(precision)),
        )
    } else {
        (value, Type::new(Kind::Float(precision)))
    })
}

/// What lies between the quotes: a byte or numeric escape, or a universal character name.
enum Unit {
    Code(u32),
    Universal(char),
}

/// The literal's prefix and its units.
fn unquote(text: &[u8]) -> Option<(&[u8], Vec<Unit>)> {
    let (prefix, quoted) = text.split_at(text.iter().position(|byte| b"'\"".contains(byte))?);
    let mut rest = quoted[1..].strip_suffix(&quoted[..1])?;
    let mut units = Vec::new();
    let digits = |text: &[u8], radix: u32, most: usize| {
        let digits = text
            .iter()
            .take(most)
            .map_while(|&byte| char::from(byte).to_digit(radix));
        digits.fold((0u32, 0), |(value, count), digit| {
            (value.wrapping_mul(radix).wrapping_add(digit), count + 1)
        })
    };
    while !rest.is_empty() {
        let (unit, length) = match *rest {
            [b'\\', b'0'..=b'7', ..] => {
                let (value, count) = digits(&rest[1..], 8, 3);
                (Unit::Code(value), 1 + count)
            }
            [b'\\', b'x', ..] => {
                let (value, count) = digits(&rest[2..], 16, usize::MAX);
                (Unit::Code(value), 2 + count)
            }
            [b'\\', letter @ (b'u' | b'U'), ..] => {
                let (value, count) = digits(&rest[2..], 16, if letter == b'u' { 4 } else { 8 });
                (Unit::Universal(char::from_u32(value)?), 2 + count)
            }
            [b'\\', letter, ..] => {
                let control = b"abtnvfreE"
                    .iter()
                    .zip([7, 8, 9, 10, 11, 12, 13, 27, 27])
                    .find(|(known, _)| **known == letter);
                (
                    Unit::Code(control.map_or(letter.into(), |(_, code)| code)),
                    2,
                )
            }
            _ => (Unit::Code(rest[0].into()), 1),
        };
        units.push(unit);
        rest = &rest[length..];
    }
    Some((prefix, units))
}

fn narrow(units: &[Unit]) -> Vec<u8> {
    let mut bytes = Vec::new();
    for unit in units {
        match unit {
            Unit::Code(code) => bytes.push(*code as u8),
            Unit::Universal(character) => bytes.extend(character.encode_utf8(&mut [0; 4]).bytes()),
        }
    }
    bytes
}

/// `None` for a wide string.
pub fn string(text: &[u8]) -> Option<Vec<u8>> {
    let (prefix, units) = unquote(text)?;
    matches!(prefix, b"" | b"u8").then(|| narrow(&units))
}

pub fn character(text: &[u8]) -> Option<(i128, Type)> {
    let (prefix, units) = unquote(text)?;
    let bytes = narrow(&units);
    let ty = match (prefix, bytes.as_slice()) {
        (b"", &[only]) => return Some(((only as i8).into(), Type::INT)),
        (b"", _) => {
            return Some((
                bytes
                    .iter()
                    .fold(0i32, |value, &byte| value << 8 | i32::from(byte))
                    .into(),
                Type::INT,
            ));
        }
        (b"L", _) => Type::INT,
        (b"u", _) => Type::int(Rank::Short, false),
        _ => Type::int(Rank::Int, false),
    };
    let code = match *units {
        [Unit::Code(code)] => code,
        _ => str::from_utf8(&bytes).ok()?.chars().next_back()?.into(),
    };
    Some((code.into(), ty))
}
