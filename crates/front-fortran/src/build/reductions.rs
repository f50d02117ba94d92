//! The intrinsics that reduce an array, whole or along one dimension.
//!
//! Each is a loop that only accumulates into a scalar, which analysis can share out. A location is
//! found in two such passes: the extreme value, and then the first place that has it.

use accc_directive::{Result, unsupported};
use accc_ir::BinaryOp::{
    self, Add, And, BitAnd, BitOr, BitXor, Divide, Equal, Greater, Less, Max, Min, Multiply, Or,
    Remainder,
};
use accc_ir::{Callee, Expr, ExprKind, Stmt, Type, UnaryOp};

use super::Builder;
use super::arrays::Array;
use super::intrinsics::Call;
use super::nests::{Level, Step, product};
use super::values::{Scalar, Value, binary, call, like, unary, wide_constant, wrong_type};
use crate::outline::scopes::Category::{Complex, Integer, Logical, Real};

/// The elements that go into one result.
struct Source {
    /// Only the levels that are reduced.
    array: Array,
    steps: Vec<Step>,
}

/// Whether computing the value twice is sure to give the same bits, whatever is fused.
fn is_exact(value: &Expr) -> bool {
    !value.any(&|part| match part.kind {
        ExprKind::Binary(..) => !part.ty.is_integer() && part.ty != Type::Bool,
        ExprKind::Call { callee, .. } => !matches!(callee, Callee::Library("fabs" | "fabsf")),
        _ => false,
    })
}

/// `Max` or `Min`, and the value that any other replaces.
fn order(call: &Call, ty: Scalar) -> Result<(BinaryOp, Expr)> {
    let op = if call.name.starts_with("max") {
        Max
    } else {
        Min
    };
    let least = -1_i128 << (8 * ty.kind - 1);
    let start = match (ty.category, op) {
        (Real, Max) => ExprKind::Float(f64::NEG_INFINITY),
        (Real, _) => ExprKind::Float(f64::INFINITY),
        (Integer, Max) => ExprKind::Int(least),
        (Integer, _) => ExprKind::Int(!least),
        _ => return Err(call.mismatch()),
    };
    Ok((op, Expr::new(start, ty.ir(), call.span)))
}

fn position_of(dim: &Expr, rank: usize) -> Result<usize> {
    let known = dim.as_int().or((rank == 1).then_some(1));
    let known = known.ok_or_else(|| unsupported(dim.span, "a `dim` that is not constant"))?;
    let position = usize::try_from(known - 1).ok().filter(|at| *at < rank);
    position.ok_or_else(|| wrong_type(dim.span, "the array has no such dimension"))
}

impl<'a> Builder<'a, '_> {
    /// The position of the dimension that `dim` names.
    pub(super) fn dimension(&mut self, call: &Call<'_, 'a>, rank: usize) -> Result<Option<usize>> {
        let dim = call.get("dim").map(|dim| self.integer(dim)).transpose()?;
        dim.map(|dim| position_of(&dim, rank)).transpose()
    }

    pub(super) fn reduction(&mut self, call: &Call<'_, 'a>) -> Result<Array> {
        let span = call.span;
        let mut array = self.array(call.nth(0)?)?;
        let is_located = call.name.ends_with("loc");
        if is_located && !(array.inner.is_empty() && is_exact(&array.element.expr)) {
            array = self.stored(array)?;
        }
        let (mut guard, mut dim) = (None, None);
        // `sum(a, m)` leaves out `dim`, so only its type tells what the second argument is.
        for argument in [call.get("dim"), call.get("mask")].into_iter().flatten() {
            let mut given = self.array(argument)?;
            match given.element.ty.category {
                Logical => {
                    let all = Expr::int(true, Type::Bool, span);
                    given.element = self.value_or(argument, given.element, all)?;
                    guard = Some(self.guard(&given, &array.levels)?)
                }
                _ if dim.is_some() || guard.is_some() => return Err(call.mismatch()),
                _ => dim = Some(position_of(&given.element.expr, array.levels.len())?),
            }
        }
        let mut kept = Vec::new();
        if let Some(dim) = dim {
            kept = std::mem::take(&mut array.levels);
            array.levels.push(kept.remove(dim));
        }
        let mut steps = Step::loops(&array.levels);
        steps.extend(guard.into_iter().flatten());
        steps.push(Step::Run(array.inner.clone()));
        let source = Source { array, steps };
        if is_located && dim.is_none() {
            let position = self.locate(call, &source)?;
            let subscripts = subscripts_at(&position, &source.array.levels);
            return self.vector(subscripts, call.result(Integer, None)?, span);
        }
        self.computed(kept, |this| match is_located {
            true => Ok(Value::new(
                this.locate(call, &source)?,
                call.result(Integer, None)?,
            )),
            false => this.reduce(call, &source),
        })
    }

    /// The array whose element is computed by the statements that `element` emits.
    pub(super) fn computed(
        &mut self,
        levels: Vec<Level>,
        element: impl FnOnce(&mut Self) -> Result<Value>,
    ) -> Result<Array> {
        let (inner, element) = self.with_pending(element);
        Ok(Array {
            levels,
            inner,
            element: element?,
        })
    }

    /// A local that starts at `start` and takes in `term` throughout the nest.
    pub(super) fn fold(
        &mut self,
        name: &str,
        steps: &[Step],
        op: BinaryOp,
        [start, term]: [Expr; 2],
    ) -> Result<Expr> {
        Ok(self
            .fold_together(name, steps, vec![(op, [start, term])])?
            .remove(0))
    }

    /// A local that serves the intrinsic of this name, by which remarks call it.
    fn implied_local(&mut self, name: &str, start: Expr) -> Result<Expr> {
        let local = self.saved(name, start)?;
        if let Some(variable) = local.as_variable() {
            self.module.variables[variable].is_implied = true;
        }
        Ok(local)
    }

    fn fold_together(
        &mut self,
        name: &str,
        steps: &[Step],
        folds: Vec<(BinaryOp, [Expr; 2])>,
    ) -> Result<Vec<Expr>> {
        let (mut totals, mut updates) = (Vec::new(), Vec::new());
        for (op, [start, term]) in folds {
            let span = term.span;
            let total = self.implied_local(name, Expr { span, ..start })?;
            updates.push(Stmt::assign(total.clone(), binary(op, total.clone(), term)));
            totals.push(total);
        }
        let nest = self.nest(steps, updates);
        self.emit(nest, totals[0].span)?;
        Ok(totals)
    }

    fn reduce(&mut self, call: &Call<'_, 'a>, source: &Source) -> Result<Value> {
        let element = source.array.element.clone();
        let ty = element.ty;
        let (op, start, term, ty) = match (call.name, ty.category) {
            ("sum", Integer | Real | Complex) => (Add, 0, element.expr, ty),
            ("product", Integer | Real | Complex) => (Multiply, 1, element.expr, ty),
            ("iall", Integer) => (BitAnd, -1, element.expr, ty),
            ("iany", Integer) => (BitOr, 0, element.expr, ty),
            ("iparity", Integer) => (BitXor, 0, element.expr, ty),
            ("all", Logical) => (And, 1, element.condition(), ty),
            ("any", Logical) => (Or, 0, element.condition(), ty),
            ("parity", Logical) => (BitXor, 0, element.condition().convert(&ty.ir()), ty),
            ("count", Logical) => {
                let ty = call.result(Integer, None)?;
                (Add, 0, element.condition().convert(&ty.ir()), ty)
            }
            ("maxval" | "minval", Integer) => {
                return Ok(Value::new(self.extreme(call, source)?, ty));
            }
            ("maxval" | "minval", Real) => return self.real_extreme(call, source),
            ("norm2", Real) => return self.norm(source),
            _ => return Err(call.mismatch()),
        };
        let total = self.fold(call.name, &source.steps, op, [like(&term, start), term])?;
        Ok(Value::new(total, ty))
    }

    /// The extreme of no numbers is NaN if there are NaNs, and else the opposite end of the range.
    fn real_extreme(&mut self, call: &Call<'_, 'a>, source: &Source) -> Result<Value> {
        let (Value { expr, ty }, span) = (source.array.element.clone().repeatable(3)?, call.span);
        let (op, start) = order(call, ty)?;
        let [nothing, nans, numbers] = [0, 1, 2].map(|rank| Expr::int(rank, Type::I32, span));
        let rank = Expr::select(
            binary(Equal, expr.clone(), expr.clone()),
            numbers,
            nans.clone(),
        );
        let folds = vec![(op, [start, expr]), (Max, [nothing.clone(), rank])];
        let totals = self.fold_together(call.name, &source.steps, folds)?;
        let has_seen = |rank| binary(Equal, totals[1].clone(), rank);
        let huge = Value::huge(ty, span).expr;
        let of_none = if op == Max {
            unary(UnaryOp::Negate, huge)
        } else {
            huge
        };
        let nan = Expr::new(ExprKind::Float(f64::NAN), ty.ir(), span);
        let of_some = Expr::select(has_seen(nans), nan, totals[0].clone());
        Ok(Value::new(
            Expr::select(has_seen(nothing), of_none, of_some),
            ty,
        ))
    }

    fn extreme(&mut self, call: &Call<'_, 'a>, source: &Source) -> Result<Expr> {
        let Value { expr, ty } = source.array.element.clone();
        let (op, start) = order(call, ty)?;
        self.fold(call.name, &source.steps, op, [start, expr])
    }

    /// Scales by the largest element, so that no square overflows or vanishes.
    fn norm(&mut self, source: &Source) -> Result<Value> {
        let Value { expr, ty } = source.array.element.clone().repeatable(3)?;
        let (zero, span) = (like(&expr, 0), expr.span);
        let size = call("fabs", vec![expr.clone()], ty.ir())?;
        let largest = self.fold("norm2", &source.steps, Max, [zero.clone(), size])?;
        let largest = binary(Min, largest, Value::huge(ty, span).expr);
        let is_positive = binary(Greater, largest.clone(), zero.clone());
        let scale = self.saved("scale", Expr::select(is_positive, largest, like(&expr, 1)))?;
        let scaled = binary(Divide, expr, scale.clone());
        let square = binary(Multiply, scaled.clone(), scaled);
        let total = self.fold("norm2", &source.steps, Add, [zero, square])?;
        let root = call("sqrt", vec![total], ty.ir())?;
        Ok(Value::new(binary(Multiply, scale, root), ty))
    }

    /// Counts from 1 in array element order. It is 0 if nothing is found.
    fn locate(&mut self, call: &Call<'_, 'a>, source: &Source) -> Result<Expr> {
        let (element, span) = (source.array.element.clone(), call.span);
        let is_back = self.is_back(call, &[])?;
        let wanted = match call.get("value") {
            Some(value) => self.value(value, &[])?,
            None => Value::new(self.extreme(call, source)?, element.ty),
        };
        let may_be_unordered = element.ty.category == Real && call.name != "findloc";
        let common = element.ty.common(wanted.ty);
        let is_wanted = binary(Equal, element.to(common), wanted.to(common));
        // Places are ranked so that the least wins. Where all values are NaN, the first counts.
        let constant = |value| wide_constant(value, span);
        let size = self.implied_local("size", source.array.size())?;
        let from_end = |position| {
            let last = binary(BinaryOp::Subtract, size.clone(), constant(1));
            binary(BinaryOp::Subtract, last, position)
        };
        let position = source.array.position();
        let rank = Expr::select(
            is_back.clone(),
            from_end(position.clone()),
            position.clone(),
        );
        let none = binary(Multiply, size.clone(), constant(2));
        let otherwise = match may_be_unordered {
            true => binary(Add, position, size.clone()),
            false => none.clone(),
        };
        let term = Expr::select(is_wanted, rank, otherwise);
        let best = self.fold(call.name, &source.steps, Min, [none.clone(), term])?;
        let found = Expr::select(
            binary(Less, best.clone(), size.clone()),
            Expr::select(is_back, from_end(best.clone()), best.clone()),
            binary(BinaryOp::Subtract, best.clone(), size.clone()),
        );
        let found = binary(Add, found, constant(1));
        self.implied_local(
            "place",
            Expr::select(binary(Less, best, none), found, constant(0)),
        )
    }
}

/// The positions along each level of the element that has `position` others before it.
pub fn positions_at(position: &Expr, levels: &[Level]) -> Vec<Expr> {
    let span = position.span;
    let divisor = |level: &Level| binary(Max, level.extent.clone(), wide_constant(1, span));
    let along = |(at, level): (usize, &Level)| {
        let rows = match at {
            0 => position.clone(),
            _ => binary(
                Divide,
                position.clone(),
                product(levels[..at].iter().map(divisor), span),
            ),
        };
        match at + 1 == levels.len() {
            true => rows,
            false => binary(Remainder, rows, divisor(level)),
        }
    };
    levels.iter().enumerate().map(along).collect()
}

/// The subscripts of the element at a place that counts from 1, or zeros for the place 0.
fn subscripts_at(place: &Expr, levels: &[Level]) -> Vec<Expr> {
    let (zero, one) = (like(place, 0), like(place, 1));
    let is_found = binary(Greater, place.clone(), zero.clone());
    let position = binary(BinaryOp::Subtract, place.clone(), one.clone());
    let subscript = |along| {
        Expr::select(
            is_found.clone(),
            binary(Add, along, one.clone()),
            zero.clone(),
        )
    };
    positions_at(&position, levels)
        .into_iter()
        .map(subscript)
        .collect()
}

impl Scalar {
    pub const WIDE: Self = Self {
        category: Integer,
        kind: 8,
    };
}
