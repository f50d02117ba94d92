//! Loops with no directive that are counted by a new index, from which their own variable is set.

use accc_ir::{self as ir, BinaryOp, Expr, LoopTest, Span, Stmt, StmtKind, Type};

use super::Lowerer;
use super::counted::{Parts, changes, comparison, increment, is_plain};

/// A counted loop, and the assignment that follows it unless it is left by `break`.
pub type Counted = (ir::Loop, Option<Stmt>);

impl Lowerer<'_> {
    /// As [`Self::count`], for a loop with no directive.
    pub(super) fn count_undirected(&mut self, parts: &mut Parts, span: Span) -> Option<Counted> {
        let Ok(mut counted) = self.count(parts, false) else {
            return self.count_down(parts, span);
        };
        if !counted.start.ty.is_pointer() {
            return Some((counted, None));
        }
        let pointer = self.module.place(counted.index, span);
        let first = self.count_elements(&mut parts.start, &mut counted);
        let step = counted.step.clone().convert(&Type::I64);
        let travelled = Expr::binary(BinaryOp::Multiply, counted.trip_count(), step);
        let last = first
            .element(vec![ir::Subscript::flat(travelled)])
            .address();
        Some((counted, Some(Stmt::assign(pointer, last))))
    }

    /// Whether the value is the same each time the loop tests it.
    pub(super) fn is_steady(&self, value: &Expr, parts: &Parts) -> bool {
        let may_change = |part: &Expr| {
            part.as_variable().is_some_and(|variable| {
                !part.ty.is_aggregate()
                    && (self.is_addressed(variable)
                        || [&parts.before_test, &parts.body, &parts.step]
                            .iter()
                            .any(|block| changes(block, variable)))
            })
        };
        is_plain(value) && !value.any(&may_change)
    }

    /// `while (k-- > bound)` and `while (k--)`.
    fn count_down(&mut self, parts: &mut Parts, span: Span) -> Option<Counted> {
        let kinds: Vec<&StmtKind> = parts.before_test.iter().map(|stmt| &stmt.kind).collect();
        let [
            StmtKind::Declare { variable: old, .. },
            StmtKind::Assign {
                place: copy,
                value: copied,
            },
            StmtKind::Assign { place, value },
        ] = kinds[..]
        else {
            return None;
        };
        let variable = place.as_variable()?;
        let (op, bound) = comparison(*old, &parts.condition)?;
        let is_countable = copy.as_variable() == Some(*old)
            && copied == place
            && increment(*old, value)?.as_int() == Some(-1)
            && (op == BinaryOp::Greater || (op == BinaryOp::NotEqual && bound.as_int() == Some(0)))
            && matches!(place.ty, Type::Int { bytes: 4 | 8, .. })
            && bound.ty == place.ty
            && self.is_steady(&bound, parts)
            && parts.step.is_empty()
            && !parts.is_entered
            && !changes(&parts.body, variable)
            && !self.is_addressed(variable);
        if !is_countable {
            return None;
        }
        let place = place.clone();
        let start = self.saved_in(&mut parts.start, "start", place.clone());
        let index = self.module.local_like(variable);
        parts.start.push(Stmt::declare(index, span));
        let one_below = |value| {
            let one = Expr::int(1, place.ty.clone(), span);
            Stmt::assign(place.clone(), Expr::binary(BinaryOp::Subtract, value, one))
        };
        let mut body = vec![one_below(self.module.place(index, span))];
        body.append(&mut parts.body);
        let after = one_below(Expr::binary(BinaryOp::Min, start.clone(), bound.clone()));
        let counted = ir::Loop {
            index,
            start,
            test: LoopTest::Greater,
            bound,
            step: Expr::int(-1, Type::I32, span),
            rereads_bound: false,
            body,
            directive: None,
            facts: Default::default(),
        };
        Some((counted, Some(after)))
    }
}
