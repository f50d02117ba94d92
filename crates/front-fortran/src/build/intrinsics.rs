//! Calls of intrinsic functions: their arguments, and the elemental ones as IR.

use accc_directive::Result;
use accc_ir::BinaryOp::{self, Add, Less, NotEqual, Subtract};
use accc_ir::{Block, Expr, Span, Stmt, Type, UnaryOp};
use accc_source::Diagnostic;

use super::Builder;
use super::arrays::Axis;
use super::expressions::unsupported_call;
use super::statements::branch;
use super::values::{Scalar, Value, binary, call, like, unary, wrong_type};
use super::{bits, models};
use crate::Kinds;
use crate::outline::scopes::Category::{self, Complex, Integer, Logical, Real};
use crate::syntax::expression::{Argument, Expression, MAX_DEPTH, too_deep};

#[derive(Clone, Copy, PartialEq)]
enum Family {
    Elemental,
    /// Elemental, and the C library has it under the same name.
    Library,
    Bits,
    /// Elemental, on the parts of a real number.
    Model,
    /// Elemental, and made of several of the C library's functions.
    Composed,
    /// `ieee_value`.
    Class,
    Type,
    Kind,
    Bounds,
    Reduction,
    Transformation,
    Transfer,
    Address,
    Text,
}

/// The keywords of the arguments; and each intrinsic's name, then its older specific names.
#[rustfmt::skip]
const INTRINSICS: &[(Family, &str, &[&str])] = &[
    (Family::Elemental, "a kind", &["abs iabs dabs cabs cdabs zabs", "aint dint", "anint dnint",
        "int ifix idint", "nint idnint", "floor", "ceiling", "real float sngl", "dble dfloat dreal"]),
    (Family::Elemental, "l kind", &["logical"]),
    (Family::Library, "x", &["sqrt dsqrt csqrt cdsqrt zsqrt", "exp dexp cexp cdexp zexp",
        "log alog dlog clog cdlog zlog", "log10 alog10 dlog10", "sin dsin csin cdsin zsin",
        "cos dcos ccos cdcos zcos", "tan dtan", "asin dasin", "acos dacos", "sinh dsinh",
        "cosh dcosh", "tanh dtanh", "asinh dasinh", "acosh dacosh", "atanh datanh", "erf derf",
        "erfc derfc", "j0 bessel_j0 besj0", "j1 bessel_j1 besj1", "y0 bessel_y0 besy0",
        "y1 bessel_y1 besy1", "tgamma gamma dgamma", "lgamma log_gamma algama dlgama"]),
    (Family::Elemental, "x", &["isnan ieee_is_nan", "ieee_is_finite"]),
    (Family::Composed, "x", &["sind dsind", "cosd dcosd", "tand dtand", "cotand dcotand", "cotan dcotan",
        "asind dasind", "acosd dacosd", "erfc_scaled", "ieee_is_normal", "ieee_is_negative"]),
    (Family::Composed, "y x", &["atand datand atan2d datan2d"]),
    (Family::Composed, "x y", &["ieee_copy_sign"]),
    (Family::Class, "x class", &["ieee_value"]),
    (Family::Elemental, "dev_type", &["acc_on_device"]),
    (Family::Elemental, "n x", &["bessel_jn besjn", "bessel_yn besyn"]),
    (Family::Elemental, "y x", &["atan datan atan2 datan2"]),
    (Family::Elemental, "x y kind", &["hypot", "dim idim ddim", "cmplx", "dcmplx", "dprod"]),
    (Family::Elemental, "z", &["aimag dimag imag", "conjg dconjg"]),
    (Family::Elemental, "a p", &["mod amod dmod", "modulo"]),
    (Family::Elemental, "a b", &["sign isign dsign"]),
    (Family::Elemental, "a1 a2 a3", &["max max0 amax1 dmax1", "min min0 amin1 dmin1", "amax0", "amin0", "max1", "min1"]),
    (Family::Elemental, "tsource fsource mask", &["merge"]),
    (Family::Bits, "i", &["not", "popcnt", "poppar", "leadz", "trailz"]),
    (Family::Bits, "i kind", &["maskl", "maskr"]),
    (Family::Bits, "i j mask", &["iand and", "ior or", "ieor xor", "bge", "bgt", "ble", "blt", "merge_bits"]),
    (Family::Bits, "i shift size", &["ishft", "shiftl lshift", "shiftr", "shifta rshift", "ishftc"]),
    (Family::Bits, "i j shift", &["dshiftl", "dshiftr"]),
    (Family::Bits, "i pos len", &["btest", "ibset", "ibclr", "ibits"]),
    (Family::Model, "x", &["exponent", "fraction", "spacing", "rrspacing"]),
    (Family::Model, "x i", &["scale", "set_exponent"]),
    (Family::Model, "x s", &["nearest"]),
    (Family::Type, "x", &["kind", "huge", "tiny", "epsilon", "digits", "precision", "range", "radix",
        "maxexponent", "minexponent"]),
    (Family::Type, "i", &["bit_size"]),
    (Family::Type, "a kind", &["storage_size"]),
    (Family::Kind, "r", &["selected_int_kind"]),
    (Family::Kind, "p r", &["selected_real_kind"]),
    (Family::Bounds, "array dim kind", &["size", "lbound", "ubound"]),
    (Family::Bounds, "source kind", &["shape"]),
    (Family::Bounds, "a", &["rank"]),
    (Family::Reduction, "array dim mask", &["sum", "product", "maxval", "minval", "iall", "iany", "iparity"]),
    (Family::Reduction, "mask dim kind", &["all", "any", "count", "parity"]),
    (Family::Reduction, "x dim", &["norm2"]),
    (Family::Reduction, "array dim mask kind back", &["maxloc", "minloc"]),
    (Family::Reduction, "array value dim mask kind back", &["findloc"]),
    (Family::Transformation, "vector_a vector_b", &["dot_product"]),
    (Family::Transformation, "matrix_a matrix_b", &["matmul"]),
    (Family::Transformation, "matrix", &["transpose"]),
    (Family::Transformation, "source dim ncopies", &["spread"]),
    (Family::Transformation, "source shape pad order", &["reshape"]),
    (Family::Transformation, "array shift dim", &["cshift"]),
    (Family::Transformation, "array shift boundary dim", &["eoshift"]),
    (Family::Transformation, "array mask vector", &["pack"]),
    (Family::Transformation, "vector mask field", &["unpack"]),
    (Family::Text, "string kind", &["len", "len_trim"]),
    (Family::Text, "string substring back kind", &["index"]),
    (Family::Text, "string set back kind", &["scan", "verify"]),
    (Family::Text, "c kind", &["ichar iachar"]),
    (Family::Text, "string_a string_b", &["lge", "lgt", "lle", "llt"]),
    (Family::Address, "x", &["loc", "sizeof c_sizeof"]),
    (Family::Transfer, "source mold", &["transfer"]),
];

/// A call of an intrinsic, with its arguments in the order of their keywords.
pub struct Call<'e, 'a> {
    /// The generic name.
    pub name: &'static str,
    written: &'e str,
    keywords: Vec<&'static str>,
    arguments: Vec<Option<&'e Expression<'a>>>,
    kind: Option<i128>,
    kinds: Kinds,
    pub span: Span,
}

impl<'e, 'a> Call<'e, 'a> {
    pub fn nth(&self, position: usize) -> Result<&'e Expression<'a>> {
        let argument = self.arguments.get(position).copied().flatten();
        argument.ok_or_else(|| self.mismatch())
    }

    /// An optional argument, which the first never is.
    pub fn get(&self, keyword: &str) -> Option<&'e Expression<'a>> {
        let mut named = self.keywords.iter().zip(&self.arguments).skip(1);
        *named.find(|(known, _)| **known == keyword)?.1
    }

    pub fn needed(&self, keyword: &str) -> Result<&'e Expression<'a>> {
        self.get(keyword).ok_or_else(|| self.mismatch())
    }

    /// The type of the result, from its category and the kind that it has by default, if not the usual one.
    pub fn result(&self, category: Category, default: Option<u8>) -> Result<Scalar> {
        let default = default.unwrap_or(self.kinds.default_type(category).kind);
        Scalar::new(category, self.kind.unwrap_or(default.into()), self.span)
    }

    pub fn mismatch(&self) -> Diagnostic {
        let message = format!("accc has no `{}` for these arguments", self.written);
        wrong_type(self.span, message)
    }
}

pub fn is_intrinsic(name: &str) -> bool {
    find(name).is_some()
}

/// The family, the generic name and the keywords.
fn find(name: &str) -> Option<(Family, &'static str, &'static str)> {
    INTRINSICS.iter().find_map(|(family, keywords, functions)| {
        let names = functions
            .iter()
            .find(|names| names.split(' ').any(|known| known == name))?;
        Some((*family, names.split(' ').next()?, *keywords))
    })
}

/// Puts the arguments in the order of their keywords, with a gap for each that is absent.
pub fn in_order<'e, 'a>(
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
        let (family, name, keywords) =
            find(written).ok_or_else(|| unsupported_call(written, span))?;
        if self.expression_depth + arguments.len() > MAX_DEPTH {
            return Err(too_deep(span));
        }
        let mut call = Call {
            name,
            written,
            keywords: keywords.split(' ').collect(),
            arguments: Vec::new(),
            kind: None,
            kinds: self.kinds,
            span,
        };
        call.arguments = in_order(arguments, &call.keywords).ok_or_else(|| call.mismatch())?;
        let position = call.keywords.iter().position(|keyword| *keyword == "kind");
        if let Some(kind) = position.and_then(|position| call.arguments[position].take()) {
            call.kind = Some(self.constant(kind)?);
        }
        let array = match (family, &call.arguments[..]) {
            (Family::Type, _) => return self.type_inquiry(&call),
            (Family::Kind, &[range]) => return self.selected_kind(Integer, [None, range], span),
            (Family::Kind, &[precision, range]) => {
                return self.selected_kind(Real, [precision, range], span);
            }
            (Family::Text, _) => return self.text_inquiry(&call, axes),
            (Family::Address, _) => return self.address_inquiry(&call),
            (Family::Class, _) => return self.value_of_class(&call),
            (Family::Transfer, _) => return self.transfer(&call),
            (Family::Bounds, _) => self.bound_inquiry(&call)?,
            (Family::Reduction, _) => self.reduction(&call)?,
            (Family::Transformation, _) => self.transformation(&call)?,
            // Its bits would have to be read as those of a real number.
            (Family::Elemental, _)
                if name != "int" && (0..2).any(|at| bits::is_untyped(&call, at)) =>
            {
                return Err(call.mismatch());
            }
            _ => {
                let mut values = Vec::new();
                for argument in call.arguments.iter().flatten() {
                    values.push(self.elemental_argument(&call, (argument, &values), axes)?);
                }
                let value = match family {
                    Family::Bits => bits::intrinsic(&call, values)?,
                    Family::Model => models::intrinsic(name, values)?,
                    Family::Composed => self.composed(name, values)?,
                    Family::Library => from_library(name, values)?,
                    _ => elemental(name, values, &|category, kind| call.result(category, kind))?,
                };
                return value.ok_or_else(|| call.mismatch());
            }
        };
        self.element_along(&array, axes)
    }

    /// `call mvbits`, which is elemental.
    pub(super) fn move_bits(&mut self, arguments: &[Argument<'a>], span: Span) -> Result<Block> {
        let ordered = in_order(arguments, &["from", "frompos", "len", "to", "topos"]);
        let Some(
            &[
                Some(from),
                Some(start),
                Some(length),
                Some(to),
                Some(position),
            ],
        ) = ordered.as_deref()
        else {
            return Err(wrong_type(span, "accc has no `mvbits` for these arguments"));
        };
        let (mut place, mut parts) = (Expr::int(0, Type::U64, span), Vec::new());
        let each = self.array_along(&[], span, |this, axes| {
            for part in [from, start, length, position] {
                parts.push(this.value(part, axes)?.expr.convert(&Type::U64));
            }
            let target = this.value(to, axes)?;
            place = target.expr.clone();
            Ok(target)
        })?;
        let [from, start, length, position] = [0, 1, 2, 3].map(|it| parts[it].clone());
        let all = Expr::int(u64::MAX, Type::U64, span);
        let unused = binary(Subtract, like(&all, 64), length.clone());
        let mask = binary(BinaryOp::ShiftRight, all.clone(), unused);
        let moved = binary(BinaryOp::ShiftRight, from, start);
        let [mask, moved] =
            [mask, moved].map(|it| binary(BinaryOp::ShiftLeft, it, position.clone()));
        let old = place.clone().convert(&Type::U64);
        let changes = binary(
            BinaryOp::BitAnd,
            binary(BinaryOp::BitXor, old.clone(), moved),
            mask,
        );
        let new = binary(BinaryOp::BitXor, old, changes).convert(&place.ty);
        let store = vec![Stmt::assign(place, new)];
        let store = branch(length.convert(&Type::Bool), store, Vec::new(), span);
        Ok(self.nest(&each.steps(), store))
    }

    /// Between scalars of one size.
    fn transfer(&mut self, call: &Call<'_, 'a>) -> Result<Value> {
        let (source, span) = (self.value(call.nth(0)?, &[])?, call.span);
        let ty = self.value(call.nth(1)?, &[])?.ty;
        if ty.bytes() != source.ty.bytes() || call.arguments.len() > 2 {
            return Err(call.mismatch());
        }
        let from = self.saved("source", source.clone().to(source.ty))?;
        let to = self.saved("transfer", Value::integer(0, ty, span).expr)?;
        let untyped = Type::Void.pointer_to();
        let arguments = vec![
            to.clone().address().convert(&untyped),
            from.address().convert(&untyped),
            Expr::int(ty.bytes(), Type::U64, span),
        ];
        let copy = super::output::evaluate("memcpy", arguments, untyped, span);
        self.emit(vec![copy], span)?;
        Ok(Value::new(to, ty))
    }
}

fn from_library(name: &str, values: Vec<Value>) -> Result<Option<Value>> {
    let Ok([Value { expr, ty }]) = <[Value; 1]>::try_from(values) else {
        return Ok(None);
    };
    let name = match ty.category {
        Real => name.to_owned(),
        Complex => format!("c{name}"),
        _ => return Ok(None),
    };
    Ok(Some(Value::new(call(&name, vec![expr], ty.ir())?, ty)))
}

/// Gives the type of a result from its category and the kind that it has by default.
type ResultType<'f> = &'f dyn Fn(Category, Option<u8>) -> Result<Scalar>;

fn elemental(name: &str, mut values: Vec<Value>, result: ResultType) -> Result<Option<Value>> {
    if let ("acc_on_device", [device_type]) = (name, &values[..]) {
        let answer = call(
            name,
            vec![device_type.clone().to(Scalar::INTEGER)],
            Type::I32,
        )?;
        return Ok(Some(Value::logical(answer.convert(&Type::Bool))));
    }
    if name == "merge" {
        let Ok([then, otherwise, mask]) = <[Value; 3]>::try_from(values) else {
            return Ok(None);
        };
        let ty = then.ty;
        return Ok(Some(Value::new(
            Expr::select(mask.condition(), then.to(ty), otherwise.to(ty)),
            ty,
        )));
    }
    let Some(ty) = values.iter().map(|value| value.ty).reduce(Scalar::common) else {
        return Ok(None);
    };
    if let ("logical", [value]) = (name, &values[..]) {
        return Ok(Some(Value::new(value.expr.clone(), result(Logical, None)?)));
    }
    if values.iter().any(|value| value.ty.category == Logical) {
        return Ok(None);
    }
    if let "amax0" | "amin0" | "max1" | "min1" = name {
        let ty = result(if name.ends_with('0') { Real } else { Integer }, None)?;
        let extreme = elemental(name.trim_matches(['a', '0', '1']), values, result)?;
        return Ok(extreme.map(|extreme| Value::new(extreme.to(ty), ty)));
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
        ("int", _) => converted(value, result(Integer, None)?),
        ("real", category) => converted(
            value,
            result(Real, (category == Complex).then_some(ty.kind))?,
        ),
        ("dble", _) => converted(value, Scalar::DOUBLE),
        ("cmplx", _) => converted(value, result(Complex, None)?),
        ("dcmplx", _) => converted(value, result(Complex, Some(8))?),
        ("nint", Real) => Value::new(library("round", value)?, result(Integer, None)?),
        ("floor", Real) => Value::new(library("floor", value)?, result(Integer, None)?),
        ("ceiling", Real) => Value::new(library("ceil", value)?, result(Integer, None)?),
        ("aint", Real) => Value::new(library("trunc", value)?, result(Real, Some(ty.kind))?),
        ("anint", Real) => Value::new(library("round", value)?, result(Real, Some(ty.kind))?),
        ("abs", Integer) => Value::new(magnitude(value.expr)?, ty),
        ("abs", Real) => Value::new(library("fabs", value)?, ty),
        ("abs", Complex) => Value::new(
            call("cabs", vec![value.expr], ty.with(Real).ir())?,
            ty.with(Real),
        ),
        ("aimag", Complex) => value.part(UnaryOp::ImaginaryPart),
        ("conjg", Complex) => Value::new(library("conj", value)?, ty),
        ("isnan", Real) => Value::logical(
            call("isnan", vec![value.to(Scalar::DOUBLE)], Type::I32)?.convert(&Type::Bool),
        ),
        ("ieee_is_finite", Real) => Value::logical(
            call("isfinite", vec![value.to(Scalar::DOUBLE)], Type::I32)?.convert(&Type::Bool),
        ),
        ("atan", Real) => Value::new(library("atan", value)?, ty),
        ("atan", Complex) => Value::new(library("catan", value)?, ty),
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
    Ok(call(name, vec![integer.convert(&working)], working)?.convert(&ty))
}

fn of_two(name: &str, first: Value, second: Value, result: ResultType) -> Result<Option<Value>> {
    if matches!(name, "cmplx" | "dcmplx") {
        let part = result(Real, (name == "dcmplx").then_some(8))?;
        return Ok(Some(Value::new(
            binary(BinaryOp::MakeComplex, first.to(part), second.to(part)),
            part.with(Complex),
        )));
    }
    if let Some(kind) = name.strip_prefix("bessel_") {
        let (ty, order) = (second.ty, first.to(Scalar::INTEGER));
        let arguments = vec![order, second.to(Scalar::DOUBLE)];
        return Ok(Some(Value::new(call(kind, arguments, Type::F64)?, ty)));
    }
    let ty = match name {
        "dprod" => Scalar::DOUBLE,
        _ => first.ty.common(second.ty),
    };
    let (a, b) = (first.repeatable(4)?.to(ty), second.repeatable(4)?.to(ty));
    let zero = like(&a, 0);
    let expr = match (name, ty.category) {
        ("atan", Real) => call("atan2", vec![a, b], ty.ir())?,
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
            binary(Add, rest, Expr::select(is_off, b, zero))
        }
        ("sign", Real) => call("copysign", vec![a, b], ty.ir())?,
        ("sign", Integer) => {
            let magnitude = magnitude(a)?;
            Expr::select(
                binary(Less, b, zero),
                unary(UnaryOp::Negate, magnitude.clone()),
                magnitude,
            )
        }
        ("dprod", _) => binary(BinaryOp::Multiply, a, b),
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

/// Those that only the host has.
pub fn is_intrinsic_subroutine(name: &str) -> bool {
    const OTHERS: &str = "execute_command_line get_command move_alloc random_init";
    [HOST_SUBROUTINES, OTHERS]
        .iter()
        .any(|list| list.split(' ').any(|it| it == name))
}

/// The intrinsic subroutines whose only effect on the program's data is on their arguments' values.
pub const HOST_SUBROUTINES: &str = "cpu_time date_and_time flush get_command_argument get_environment_variable \
    getarg random_number random_seed system_clock";
