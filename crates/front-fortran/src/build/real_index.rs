//! A `do` loop whose index is real, as implicit typing makes of `do z = 1, 10`.
//!
//! An integer counts the trips, and each starts by working out the index, so none depends on another.

use accc_directive::Result;
use accc_ir::BinaryOp::{Add, Divide, Max, Multiply, Subtract};
use accc_ir::{Block, Expr, Stmt, Type};

use super::Builder;
use super::statements::counted_loop;
use super::values::{Scalar, Value, binary, convert, wide_constant};
use crate::syntax::piece::Piece;

impl<'a> Builder<'a, '_> {
    pub(super) fn real_loop(
        &mut self,
        index: Expr,
        ty: Scalar,
        control: [Option<Piece<'a>>; 3],
        first: usize,
    ) -> Result<Block> {
        let span = self.outline.statements[first].text.span();
        let [start, bound, step] = control.map(|text| {
            let value = match text {
                Some(text) => self.scalar(text)?.to(ty),
                None => Value::real(1.0, ty, span).expr,
            };
            self.saved("control", value)
        });
        let (start, step) = (start?, step?);
        let distance = binary(Add, binary(Subtract, bound?, start.clone()), step.clone());
        let trips = convert(binary(Divide, distance, step.clone()), &Type::I64);
        let trips = self.saved("trips", binary(Max, trips, wide_constant(0, span)))?;
        let index_after = |trips| {
            let travelled = binary(Multiply, convert(trips, &ty.ir()), step.clone());
            Stmt::assign(index.clone(), binary(Add, start.clone(), travelled))
        };

        let counter = self.module.new_local("trip", Type::I64, span);
        let mut body = vec![index_after(self.module.place(counter, span))];
        body.extend(self.loop_body(first));
        let one = wide_constant(1, span);
        let last = binary(Subtract, trips.clone(), one.clone());
        Ok(vec![
            Stmt::declare(counter, span),
            counted_loop(counter, [wide_constant(0, span), last, one], body, span),
            index_after(trips),
        ])
    }
}
