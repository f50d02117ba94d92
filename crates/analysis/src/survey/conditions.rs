//! Conditions as guards.

use accc_ir::{BinaryOp, Expr, ExprKind, Type, UnaryOp};

use super::{Surveyor, Value, is_integer};
use crate::guard::{Case, Doubt, Guard};
use crate::poly::Poly;
use crate::symbols::{Kind, Symbol, Symbols};

#[derive(Clone)]
pub(super) struct Outcome {
    pub holds: Guard,
    pub fails: Guard,
}

impl Outcome {
    /// What `result` is, given that it is the first side if the condition holds and else the second.
    pub fn choosing(&self, symbols: &Symbols, result: &Poly, sides: [&Poly; 2]) -> Guard {
        let is = |value: &Poly| vec![result - value, value - result];
        // The facts of a minimum bound it on one side only.
        let [then, otherwise] = sides.map(|side| {
            let cases = match side.as_atom().map(|atom| &symbols[atom]) {
                Some(Symbol {
                    kind:
                        Kind::Choice {
                            sign,
                            operands: [a, b],
                        },
                    host: None,
                    ..
                }) => [(a, b), (b, a)]
                    .map(|(winner, other)| {
                        [is(winner), vec![(winner - other).times(*sign)]].concat()
                    })
                    .into(),
                _ => vec![is(side)],
            };
            Guard::new(cases, Doubt::None)
        });
        self.holds.and(&then).or(&self.fails.and(&otherwise))
    }

    fn and(&self, other: &Self) -> Self {
        Self {
            holds: self.holds.and(&other.holds),
            fails: self.fails.or(&other.fails),
        }
    }

    fn or(&self, other: &Self) -> Self {
        Self {
            holds: self.holds.or(&other.holds),
            fails: self.fails.and(&other.fails),
        }
    }

    fn negated(self) -> Self {
        Self {
            holds: self.fails,
            fails: self.holds,
        }
    }
}

/// Whether the value is 0 or 1.
fn is_truth(expr: &Expr) -> bool {
    match &expr.kind {
        ExprKind::Convert(operand) if operand.ty == Type::Bool => true,
        ExprKind::Binary(BinaryOp::BitAnd | BinaryOp::BitOr, left, right) => {
            is_truth(left) && is_truth(right)
        }
        _ => expr.ty == Type::Bool,
    }
}

impl<'a> Surveyor<'_, 'a> {
    pub(super) fn condition(&mut self, expr: &'a Expr) -> Outcome {
        match &expr.kind {
            ExprKind::Unary(UnaryOp::Not, operand) => self.condition(operand).negated(),
            ExprKind::Binary(BinaryOp::And, left, right) => {
                let left = self.condition(left);
                let right = self.guarded(left.holds.clone(), |this| this.condition(right));
                left.and(&right)
            }
            ExprKind::Binary(BinaryOp::Or, left, right) => {
                let left = self.condition(left);
                let right = self.guarded(left.fails.clone(), |this| this.condition(right));
                left.or(&right)
            }
            ExprKind::Binary(op @ (BinaryOp::BitAnd | BinaryOp::BitOr), left, right)
                if is_truth(expr) =>
            {
                let (left, right) = (self.condition(left), self.condition(right));
                match op {
                    BinaryOp::BitAnd => left.and(&right),
                    _ => left.or(&right),
                }
            }
            ExprKind::Binary(BinaryOp::NotEqual, left, right)
                if right.as_int() == Some(0) && is_integer(&left.ty) =>
            {
                self.condition(left)
            }
            ExprKind::Convert(operand)
                if is_integer(&operand.ty)
                    && (operand.ty == Type::Bool || expr.ty == Type::Bool) =>
            {
                self.condition(operand)
            }
            ExprKind::Binary(op, left, right) if op.is_comparison() && is_integer(&left.ty) => {
                let (a, b) = (self.integer(left), self.integer(right));
                self.compare(*op, &a, &b, &left.ty)
            }
            _ => {
                let value = self.integer(expr);
                let stored = value
                    .as_atom()
                    .and_then(|atom| self.truths.get(&atom))
                    .cloned();
                stored.unwrap_or_else(|| {
                    self.compare(BinaryOp::NotEqual, &value, &Poly::default(), &expr.ty)
                })
            }
        }
    }

    /// A condition as a value, which remembers what it tested.
    pub(super) fn truth(&mut self, expr: &'a Expr) -> Poly {
        let outcome = self.condition(expr);
        let value = self.unfollowed(expr);
        self.truths.extend(
            value
                .as_atom()
                .filter(|atom| self.survey.symbols[*atom].host.is_none())
                .map(|atom| (atom, outcome)),
        );
        value
    }

    /// A guard for each case of a switch, and then one for its default.
    pub(super) fn case_guards(&mut self, value: &'a Expr, cases: &[accc_ir::Case]) -> Vec<Guard> {
        let vague = Guard::unknown(self.doubt_about(value));
        let tested = self.integer(value);
        let doubt = self.doubt_in([&tested]);
        let mut ends: Vec<(i128, i128)> = cases
            .iter()
            .map(|case| case.values.clone().into_inner())
            .collect();
        let is_small =
            |(low, high): &(i128, i128)| Poly::from(*low).is_tame() && Poly::from(*high).is_tame();
        if doubt == Doubt::Data || !is_integer(&value.ty) || !ends.iter().all(is_small) {
            return vec![vague; cases.len() + 1];
        }
        let between = |low: Option<i128>, high: Option<i128>| -> Case {
            let above = low.map(|low| tested.plus(-low));
            above
                .into_iter()
                .chain(high.map(|high| (-&tested).plus(high)))
                .collect()
        };
        let mut guards: Vec<Guard> = ends
            .iter()
            .map(|(low, high)| Guard::new(vec![between(Some(*low), Some(*high))], doubt))
            .collect();
        ends.sort_unstable();
        let (mut gaps, mut next) = (Vec::new(), None);
        for (low, high) in ends {
            gaps.extend((next != Some(low)).then(|| between(next, Some(low - 1))));
            next = Some(high + 1);
        }
        gaps.push(between(next, None));
        guards.push(Guard::new(gaps, doubt));
        guards
    }

    pub(super) fn guarded<T>(&mut self, guard: Guard, run: impl FnOnce(&mut Self) -> T) -> T {
        self.state.guards.push(guard);
        let result = run(self);
        self.state.guards.0.pop();
        result
    }

    fn compare(&self, op: BinaryOp, a: &Poly, b: &Poly, ty: &Type) -> Outcome {
        let less = |a: &Poly, b: &Poly| (b - a).plus(-1);
        let negative = |value: &Poly| (-value).plus(-1);
        // To an unsigned comparison, negative values are greater than all others.
        let ordered = |a: &Poly, b: &Poly, fact: Poly| match *ty {
            Type::U64 => vec![
                vec![fact.clone(), a.clone()],
                vec![fact, negative(b)],
                vec![a.clone(), negative(b)],
            ],
            _ => vec![vec![fact]],
        };
        let (holds, fails) = match op {
            BinaryOp::Less => (ordered(a, b, less(a, b)), ordered(b, a, a - b)),
            BinaryOp::Equal => (
                vec![vec![a - b, b - a]],
                vec![vec![less(a, b)], vec![less(b, a)]],
            ),
            BinaryOp::Greater => return self.compare(BinaryOp::Less, b, a, ty),
            BinaryOp::LessEqual => return self.compare(BinaryOp::Less, b, a, ty).negated(),
            BinaryOp::GreaterEqual => return self.compare(BinaryOp::Less, a, b, ty).negated(),
            _ => return self.compare(BinaryOp::Equal, a, b, ty).negated(),
        };
        let difference = a - b;
        let doubt = self.doubt_in([&difference]);
        let symbols = &self.survey.symbols;
        let says_nothing = difference.as_atom().is_some_and(|atom| {
            symbols[atom].host.is_none() && doubt != Doubt::None && *ty == Type::Bool
        });
        let guard = |mut cases: Vec<Case>| {
            if says_nothing {
                return Guard::unknown(doubt);
            }
            if cases.len() > 1 {
                let facts = self.facts();
                cases.retain(|case| symbols.is_possible(&[facts.as_slice(), case].concat()));
            }
            Guard::new(cases, doubt)
        };
        Outcome {
            holds: guard(holds),
            fails: guard(fails),
        }
    }

    /// How far facts about these values fall short of saying which iterations they hold in.
    pub(super) fn doubt_in<'p>(&self, polys: impl IntoIterator<Item = &'p Poly>) -> Doubt {
        let symbols = &self.survey.symbols;
        let doubts = symbols
            .reachable(polys)
            .into_iter()
            .map(|atom| match symbols[atom].kind {
                _ if symbols[atom].host.is_some() => Doubt::None,
                Kind::Data => Doubt::Data,
                Kind::Remainder => Doubt::Periodic,
                Kind::Obscure => Doubt::Index,
                _ => Doubt::None,
            });
        doubts.max().unwrap_or_default()
    }

    /// Whether an expression that is not followed depends on an index, other than through memory.
    pub(super) fn doubt_about(&self, expr: &Expr) -> Doubt {
        match &expr.kind {
            ExprKind::Element { .. } | ExprKind::Member { .. } => Doubt::Data,
            ExprKind::Variable(variable) => {
                match self.state.values.get(variable).map(|value| &**value) {
                    Some(Value::Integer(value))
                        if self.survey.symbols.depth([value]) > 0
                            && self.doubt_in([value]) != Doubt::Data =>
                    {
                        Doubt::Index
                    }
                    _ => Doubt::Data,
                }
            }
            _ => expr
                .operands()
                .into_iter()
                .map(|operand| self.doubt_about(operand))
                .fold(Doubt::Data, Doubt::max),
        }
    }
}
