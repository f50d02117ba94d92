//! Finds arrays that every thread reads alike in an inner loop, as in an all-pairs sum. Such a
//! loop is bound by its number of loads, and aligned arrays can be read 16 bytes at a time.

use std::collections::BTreeSet;

use accc_analysis::stride::{Stride, element_stride};
use accc_ir::{BinaryOp, Expr, ExprKind, StmtKind, Type, VarId, visit};

use super::Planner;
use crate::nest::Nest;
use crate::program::WIDE_LOAD;
use crate::uses::{Root, is_small, root};

/// With fewer, loads are not what limits the loop.
const FEWEST_ARRAYS: usize = 2;

impl Planner<'_, '_> {
    /// The arrays, the indices of the loops, and the test that the arrays are all aligned.
    pub(super) fn read_alike(&self, nest: &Nest) -> Option<(Vec<VarId>, Vec<VarId>, Expr)> {
        let declared = self.uses(&nest.body).declared;
        let module = &*self.lowerer.module;
        let (mut arrays, mut loops) = (BTreeSet::new(), Vec::new());
        visit::statements(&nest.body, &mut |stmt| {
            let StmtKind::Loop(inner) = &stmt.kind else {
                return;
            };
            if !is_small(&inner.body) {
                return;
            }
            visit::expressions(&inner.body, &mut |expr| {
                let (ExprKind::Element { .. }, Root::Variable(array) | Root::Through(array)) =
                    (&expr.kind, root(expr))
                else {
                    return;
                };
                if inner.start.as_int().is_some()
                    && !declared.contains(&array)
                    && self.residence.contains_key(&array)
                    && module.variables[array]
                        .ty
                        .element()
                        .is_some_and(Type::is_arithmetic)
                    && element_stride(expr, inner.index, &inner.body) == Stride::Constant(1)
                    && element_stride(expr, nest.fastest_index(), &nest.body) == Stride::Invariant
                {
                    arrays.insert(array);
                    loops.push(inner.index);
                }
            });
        });
        let constant = |value: i64| Expr::int(value, Type::I64, self.span);
        let addresses = arrays
            .iter()
            .map(|&array| module.place(array, self.span))
            .map(|place| {
                if place.ty.is_pointer() {
                    place
                } else {
                    place.address()
                }
                .convert(&Type::I64)
            });
        let bits =
            addresses.reduce(|bits, address| Expr::binary(BinaryOp::BitOr, bits, address))?;
        let offset = Expr::binary(BinaryOp::BitAnd, bits, constant(WIDE_LOAD - 1));
        (arrays.len() >= FEWEST_ARRAYS).then(|| {
            (
                arrays.into_iter().collect(),
                loops,
                Expr::binary(BinaryOp::Equal, offset, constant(0)),
            )
        })
    }
}
