//! `atomic` in device code.

use accc_directive::{AtomicKind, AtomicStep};

use super::{Lowerer, Operand};
use crate::atomic::{self, Change};
use crate::syntax::ast::Directed;
use crate::types::Type;
use crate::{Result, error};

impl Lowerer<'_> {
    pub(super) fn atomic(&mut self, kind: AtomicKind, directed: &Directed) -> Result<()> {
        let access = atomic::access(&self.syntax, kind, directed)?;
        let (span, target) = (access.target.span, self.place(access.target)?);
        if !target.ty.is_scalar() || target.bits.is_some() {
            let message = format!(
                "`atomic` needs a scalar that is not a bit-field, which `{}` is not",
                self.spelling(span)
            );
            return Err(error("invalid-atomic", span, message));
        }
        let new = match access.change {
            Change::None => None,
            Change::Write(value) => Some(self.value(value)?),
            Change::Update(operations) => {
                let mut value = target.clone();
                for operation in operations {
                    let operand = match operation.operand {
                        Some(operand) => self.value(operand)?,
                        None => self.constant(1, Type::INT, span)?,
                    };
                    let (left, right) = if operation.is_operand_first {
                        (operand, value)
                    } else {
                        (value, operand)
                    };
                    value = self.binary(operation.op, left, right)?;
                }
                Some(value)
            }
        };
        let new = new.map(|new| self.converted(new, &target.ty)).transpose()?;
        let step = AtomicStep::new(&mut self.module, target.expr, new.map(|new| new.expr));
        self.block.extend(step.statements);
        if let Some(capture) = access.capture {
            let place = self.place(capture.place)?;
            self.store(
                place,
                Operand::new(
                    if capture.takes_old {
                        step.old
                    } else {
                        step.new
                    },
                    target.ty,
                ),
            )?;
        }
        Ok(())
    }
}
