//! Integer expressions as polynomials. What may wrap around gets an atom of its own.

use accc_ir::{BinaryOp, Expr, ExprKind, Type, UnaryOp};

use super::conditions::Outcome;
use super::{Surveyor, Value, is_integer};
use crate::guard::Doubt;
use crate::make;
use crate::poly::Poly;
use crate::symbols::{Kind, Symbol};

/// A larger factor in 64-bit unsigned arithmetic is taken for hashing, which is meant to wrap.
const MAX_UNSIGNED_FACTOR: u128 = 1 << 24;

impl<'a> Surveyor<'_, 'a> {
    pub(super) fn integer(&mut self, expr: &'a Expr) -> Poly {
        if !is_integer(&expr.ty) {
            self.evaluate(expr);
            return self.unfollowed(expr);
        }
        match &expr.kind {
            ExprKind::Int(value) => {
                let value = Poly::from(i128::from(*value as i64));
                if value.is_tame() {
                    value
                } else {
                    self.unfollowed(expr)
                }
            }
            ExprKind::Variable(variable) if !self.is_in_memory(*variable) => {
                match self.state.values.get(variable).map(|value| &**value) {
                    Some(Value::Integer(value)) => value.clone(),
                    _ => self.fresh(Kind::Data, &expr.ty),
                }
            }
            ExprKind::Variable(_) | ExprKind::Element { .. } | ExprKind::Member { .. } => {
                self.load_integer(expr)
            }
            ExprKind::Select { .. } => self.select(expr),
            ExprKind::Binary(BinaryOp::Subtract, left, right)
                if expr.ty == Type::I64
                    && let (ExprKind::Convert(to), ExprKind::Convert(from)) =
                        (&left.kind, &right.kind)
                    && to.ty.is_pointer()
                    && from.ty.is_pointer() =>
            {
                self.distance(from, to)
                    .unwrap_or_else(|| self.unfollowed(expr))
            }
            ExprKind::Binary(BinaryOp::And | BinaryOp::Or, ..)
            | ExprKind::Unary(UnaryOp::Not, _) => self.truth(expr),
            ExprKind::Binary(op, left, _) if op.is_comparison() && is_integer(&left.ty) => {
                self.truth(expr)
            }
            ExprKind::Convert(_) | ExprKind::Unary(..) | ExprKind::Binary(..)
                if expr
                    .operands()
                    .iter()
                    .all(|operand| is_integer(&operand.ty)) =>
            {
                let operands: Vec<Poly> = expr
                    .operands()
                    .into_iter()
                    .map(|operand| self.integer(operand))
                    .collect();
                self.exact(expr, &operands)
                    .filter(Poly::is_tame)
                    .unwrap_or_else(|| {
                        let result = self.inexact(expr, &operands);
                        self.note_wrapping(expr, &operands, &result);
                        result
                    })
            }
            _ => {
                self.evaluate_operands(expr);
                self.unfollowed(expr)
            }
        }
    }

    fn exact(&mut self, expr: &Expr, operands: &[Poly]) -> Option<Poly> {
        use BinaryOp::*;
        let power = |count: &Poly| {
            count
                .as_constant()
                .filter(|count| (0..40).contains(count))
                .map(|count| 1i128 << count)
        };
        let value = match (&expr.kind, operands) {
            (ExprKind::Convert(operand), [value]) if widens(&operand.ty, &expr.ty) => {
                return Some(value.clone());
            }
            (ExprKind::Convert(_), [value]) => value.clone(),
            (ExprKind::Unary(UnaryOp::Negate, _), [value]) => -value,
            (ExprKind::Binary(op, ..), [a, b]) => match op {
                Add => a + b,
                Subtract => a - b,
                Multiply => a * b,
                ShiftLeft => a.times(power(b)?),
                Min | Max => return self.choose(*op, a, b, &expr.ty),
                Divide | Remainder => return self.divide(*op, a, b, &expr.ty),
                ShiftRight => {
                    return self
                        .divide(Divide, a, &power(b)?.into(), &expr.ty)
                        .filter(|_| self.is_natural(a));
                }
                BitAnd => {
                    let modulus = b
                        .as_constant()
                        .map(|mask| mask + 1)
                        .filter(|modulus| *modulus > 0 && modulus.count_ones() == 1)?;
                    return self.divide(Remainder, a, &modulus.into(), &expr.ty);
                }
                _ => return None,
            },
            _ => return None,
        };
        // Signed arithmetic of the width of `int` or more may not overflow.
        let is_safe = match expr.ty {
            Type::Int {
                bytes: 4..,
                signed: true,
            } if !matches!(expr.kind, ExprKind::Convert(_)) => true,
            Type::U64 => value.terms().all(|(atoms, factor)| {
                atoms.is_empty() || factor.unsigned_abs() <= MAX_UNSIGNED_FACTOR
            }),
            _ => self.survey.symbols.fits(&self.facts(), &value, &expr.ty),
        };
        is_safe.then_some(value)
    }

    pub(super) fn is_natural(&self, value: &Poly) -> bool {
        self.survey.symbols.proves(&self.facts(), value)
    }

    fn choose(&mut self, op: BinaryOp, a: &Poly, b: &Poly, ty: &Type) -> Option<Poly> {
        let facts = self.facts();
        let orders_as_signed = *ty != Type::U64 || (self.is_natural(a) && self.is_natural(b));
        orders_as_signed.then(|| self.survey.symbols.choice(op, a, b, &facts))
    }

    fn divide(&mut self, op: BinaryOp, a: &Poly, b: &Poly, ty: &Type) -> Option<Poly> {
        let is_natural = self.is_natural(a);
        let divisor = b.as_constant().filter(|divisor| *divisor > 0);
        if let Some(divisor) = divisor
            && (is_natural || (*ty != Type::U64 && a.divide_exactly(b).is_some()))
        {
            let quotient = self.survey.symbols.floor_quotient(a, divisor);
            return Some(if op == BinaryOp::Divide {
                quotient
            } else {
                a - &quotient.times(divisor)
            });
        }
        let is_on_host = [a, b]
            .iter()
            .all(|operand| self.survey.symbols.device_atoms(operand).is_empty());
        if is_on_host || !is_natural || !self.is_natural(&b.plus(-1)) {
            return None;
        }
        let operands = [a.clone(), b.clone()];
        Some(
            self.survey
                .symbols
                .result(format!("natural {op:?}"), &operands, |symbols, result| {
                    let mut facts = vec![result.clone(), a - &result];
                    if op == BinaryOp::Remainder {
                        facts.push((b - &result).plus(-1));
                    }
                    let kind = if op == BinaryOp::Remainder {
                        Kind::Remainder
                    } else {
                        Kind::Obscure
                    };
                    Symbol {
                        facts,
                        ..Symbol::new(kind, symbols.depth(&operands), ty)
                    }
                }),
        )
    }

    /// An atom for an operation on known operands whose result is no polynomial in them.
    fn inexact(&mut self, expr: &Expr, operands: &[Poly]) -> Poly {
        let operation = match &expr.kind {
            ExprKind::Unary(op, _) => format!("{op:?}"),
            ExprKind::Binary(op, left, _) => format!("{op:?} {:?}", left.ty),
            _ => String::new(),
        };
        let kind = match (self.doubt_in(operands), &expr.kind) {
            (Doubt::Data, _) => Kind::Data,
            (Doubt::None, ExprKind::Binary(BinaryOp::Remainder, ..)) => Kind::Remainder,
            _ => Kind::Obscure,
        };
        let divisor = match (&expr.kind, operands) {
            (ExprKind::Binary(BinaryOp::Divide, ..), [_, divisor]) if expr.ty != Type::U64 => {
                divisor.as_constant().filter(|divisor| *divisor > 0)
            }
            _ => None,
        };
        self.survey.symbols.result(
            format!("{operation} {:?}", expr.ty),
            operands,
            |symbols, result| {
                let values: Option<Vec<Expr>> = operands
                    .iter()
                    .map(|operand| symbols.on_host(operand))
                    .collect();
                let host = values.map(|values| {
                    let mut host = expr.clone();
                    for (slot, value) in host.operands_mut().into_iter().zip(values) {
                        *slot = value.convert(&slot.ty);
                    }
                    match host.kind {
                        ExprKind::Binary(op @ (BinaryOp::Divide | BinaryOp::Remainder), a, b) => {
                            make::divide(op, *a, *b)
                        }
                        _ => host,
                    }
                });
                // A quotient of unknown sign is rounded towards zero.
                let rest = divisor
                    .filter(|_| host.is_some())
                    .map(|divisor| (&operands[0] - &result.times(divisor), divisor - 1));
                Symbol {
                    facts: rest
                        .iter()
                        .flat_map(|(rest, most)| [rest.plus(*most), (-rest).plus(*most)])
                        .collect(),
                    if_positive: rest.map(|(rest, _)| rest),
                    host: host.as_ref().map(make::wide),
                    ..Symbol::new(kind, symbols.depth(operands), &expr.ty)
                }
            },
        )
    }

    /// An atom for an expression whose accesses have been recorded, but whose value is not followed.
    pub(super) fn unfollowed(&mut self, expr: &Expr) -> Poly {
        if !self.is_steady(expr) {
            return self.fresh(self.doubt_about(expr).kind(), &expr.ty);
        }
        let known = self
            .host_values
            .iter()
            .find(|(other, _)| other == expr)
            .map(|(_, atom)| *atom);
        let atom = known.unwrap_or_else(|| {
            let atom = self.survey.symbols.add(Symbol {
                host: Some(make::wide(expr)),
                ..Symbol::new(Kind::Data, 0, &expr.ty)
            });
            self.host_values.push((expr.clone(), atom));
            atom
        });
        atom.into()
    }

    /// Whether the host can safely compute the value before the region starts.
    pub(super) fn is_steady(&self, expr: &Expr) -> bool {
        !expr.any(&|part| match &part.kind {
            ExprKind::Variable(variable) => {
                !self.steady.contains(variable) || self.private.contains_key(variable)
            }
            ExprKind::Binary(BinaryOp::Divide | BinaryOp::Remainder, _, divisor) => {
                part.ty.is_integer() && divisor.as_int().is_none_or(|divisor| divisor <= 0)
            }
            ExprKind::Element { .. }
            | ExprKind::Member { .. }
            | ExprKind::Call { .. }
            | ExprKind::AddressOf(_)
            | ExprKind::String(_) => true,
            _ => false,
        })
    }

    fn select(&mut self, expr: &'a Expr) -> Poly {
        let [condition, then, otherwise] = expr.operands()[..] else {
            return self.unfollowed(expr);
        };
        let outcome = self.condition(condition);
        let then_value = self.guarded(outcome.holds.clone(), |this| this.integer(then));
        let other_value = self.guarded(outcome.fails.clone(), |this| this.integer(otherwise));
        // `a < b ? a : b` in any spelling: each side is the lesser, or the greater, when chosen.
        let lead = &then_value - &other_value;
        let symbols = &self.survey.symbols;
        let ensures = |guard: &crate::guard::Guard, goal: Poly| {
            guard.cases.iter().all(|case| symbols.proves(case, &goal))
        };
        // A side that is not chosen is not computed, so what is known of its atoms might be false.
        let tested = symbols.reachable(outcome.holds.cases.iter().flatten());
        let is_computed = lead
            .atoms()
            .all(|atom| symbols[atom].facts.is_empty() || tested.contains(&atom));
        let found = [(BinaryOp::Max, 1), (BinaryOp::Min, -1)]
            .into_iter()
            .find(|(_, sign)| {
                is_computed
                    && ensures(&outcome.holds, lead.times(*sign))
                    && ensures(&outcome.fails, lead.times(-sign))
            });
        match found {
            Some((op, _)) => {
                let facts = self.facts();
                self.survey
                    .symbols
                    .choice(op, &then_value, &other_value, &facts)
            }
            None if self.is_steady(expr) => self.unfollowed(expr),
            None => self.either(
                &outcome,
                [&then_value, &other_value],
                self.doubt_about(expr).kind(),
                &expr.ty,
            ),
        }
    }

    pub(super) fn either(
        &mut self,
        outcome: &Outcome,
        sides: [&Poly; 2],
        kind: Kind,
        ty: &Type,
    ) -> Poly {
        let symbols = &self.survey.symbols;
        let alternatives = Some(outcome.choosing(symbols, &symbols.next_atom().into(), sides));
        let symbol = Symbol {
            alternatives,
            ..Symbol::new(kind, self.depth(), ty)
        };
        self.survey.symbols.add(symbol).into()
    }
}

/// Whether the conversion keeps every value, reading 64-bit types as signed.
fn widens(from: &Type, to: &Type) -> bool {
    match (crate::symbols::range_of(from), crate::symbols::range_of(to)) {
        (_, None) => true,
        (Some(from), Some(to)) => to.contains(from.start()) && to.contains(from.end()),
        (None, Some(_)) => false,
    }
}
