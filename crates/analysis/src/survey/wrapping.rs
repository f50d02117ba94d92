//! Subscripts of type `unsigned`, which are followed on the condition that they do not wrap around.
//!
//! The host tests that condition as the region starts; see [`super::Survey::no_wrap`].

use accc_ir::{BinaryOp, Expr, ExprKind, Type};

use super::Surveyor;
use crate::address::Root;
use crate::guard::Doubt;
use crate::hull::{self, Hull};
use crate::poly::{Atom, Poly};
use crate::{footprint, make};

const UNSIGNED: Type = Type::Int {
    bytes: 4,
    signed: false,
};
/// How many conditions one array may rest on.
const MAX_CONDITIONS: usize = 32;

impl Surveyor<'_, '_> {
    /// Records the polynomial that `result` equals modulo 2^32, if there is one.
    pub(super) fn note_wrapping(&mut self, expr: &Expr, operands: &[Poly], result: &Poly) {
        let is_wanted =
            |atom: &Atom| expr.ty == UNSIGNED && self.survey.symbols[*atom].host.is_none();
        let Some(atom) = result.as_atom().filter(is_wanted) else {
            return;
        };
        let unwrapped = |poly: &Poly| poly.substitute(|atom| self.unwrapped.get(&atom));
        let Some(operands) = operands.iter().map(unwrapped).collect::<Option<Vec<_>>>() else {
            return;
        };
        let value = match (&expr.kind, operands.as_slice()) {
            (ExprKind::Convert(_), [value]) => value.clone(),
            (ExprKind::Binary(BinaryOp::Add, ..), [a, b]) => a + b,
            (ExprKind::Binary(BinaryOp::Subtract, ..), [a, b]) => a - b,
            (ExprKind::Binary(BinaryOp::Multiply, ..), [a, b]) => a * b,
            (ExprKind::Binary(BinaryOp::ShiftLeft, ..), [a, b]) => match b.as_constant() {
                Some(count @ 0..32) => a.times(1 << count),
                _ => return,
            },
            _ => return,
        };
        self.unwrapped
            .extend(value.is_tame().then_some((atom, value)));
    }

    /// A subscript of `root`, without the wrapping that the host can rule out.
    pub(super) fn without_wrapping(&mut self, subscript: Poly, root: Root) -> Poly {
        let wrapped = |atom| self.unwrapped.get(&atom);
        let values: Vec<Poly> = subscript.atoms().filter_map(wrapped).cloned().collect();
        let known = self.survey.no_wrap.get(&root).map_or(0, Vec::len);
        if values.is_empty()
            || known >= MAX_CONDITIONS
            || !matches!(root, Root::Object(_) | Root::Pointee(_))
        {
            return subscript;
        }
        let plain = subscript.substitute(wrapped);
        let conditions: Option<Vec<Expr>> = values
            .iter()
            .map(|value| self.stays_in_range(value))
            .collect();
        let Some((plain, conditions)) = plain.zip(conditions) else {
            return subscript;
        };
        let known = self.survey.no_wrap.entry(root).or_default();
        for condition in conditions {
            if !known.contains(&condition) {
                known.push(condition);
            }
        }
        plain
    }

    fn stays_in_range(&mut self, value: &Poly) -> Option<Expr> {
        use BinaryOp::{Add, And, GreaterEqual, LessEqual, Or};
        let facts = self.facts();
        let symbols = &mut self.survey.symbols;
        let piece = hull::piece(symbols, value, &facts, Doubt::None)?;
        let (start, count) = footprint::ends(
            symbols,
            &Hull {
                pieces: vec![piece],
            },
        )?;
        let compare = |op, value: &Expr, limit| {
            Expr::binary(op, value.clone(), make::integer(limit, symbols.span))
        };
        let end = Expr::binary(Add, start.clone(), count.clone());
        let fits = Expr::binary(
            And,
            compare(GreaterEqual, &start, 0),
            compare(LessEqual, &end, 1 << 32),
        );
        Some(Expr::binary(Or, compare(LessEqual, &count, 0), fits))
    }
}
