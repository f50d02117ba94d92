//! `&&`, `||` and `?:`, which become an `if` where an operand that may not run has side effects.

use accc_ir::{self as ir, BinaryOp, Block, Stmt, StmtKind};

use super::{Lowerer, Operand};
use crate::syntax::ast::Expr;
use crate::types::{Kind, Type};
use crate::{Result, fold};

impl Lowerer<'_> {
    /// Runs one block or the other, and gives the value that goes with it.
    fn branch(
        &mut self,
        condition: ir::Expr,
        (mut then, first): (Block, ir::Expr),
        (mut otherwise, second): (Block, ir::Expr),
    ) -> ir::Expr {
        if let Some(known) = condition.as_int() {
            self.block.extend(if known != 0 { then } else { otherwise });
        } else if !then.is_empty() || !otherwise.is_empty() {
            // A compound literal outlives the operand that makes it.
            for block in [&mut then, &mut otherwise] {
                let is_declaration = |statement: &mut Stmt| {
                    matches!(statement.kind, StmtKind::Declare { length: None, .. })
                };
                self.block.extend(block.extract_if(.., is_declaration));
            }
            let span = condition.span;
            let mut result = first.clone();
            if first.ty != ir::Type::Void {
                result = self.temporary("choice", first.ty.clone(), span);
                then.push(Stmt::assign(result.clone(), first));
                otherwise.push(Stmt::assign(result.clone(), second));
            }
            self.emit(
                StmtKind::If {
                    condition,
                    then,
                    otherwise,
                },
                span,
            );
            return result;
        } else if first.ty == ir::Type::Void {
            self.discard(Operand::truth(condition));
            return first;
        }
        ir::Expr::select(condition, first, second)
    }

    pub(super) fn logical(&mut self, op: BinaryOp, [left, right]: &[Expr; 2]) -> Result<Operand> {
        let left = self.condition(left)?;
        let right = self.collect(|this| this.condition(right))?;
        let decided = (
            Vec::new(),
            ir::Expr::int(op == BinaryOp::Or, ir::Type::Bool, left.span),
        );
        Ok(Operand::truth(match op {
            _ if right.0.is_empty() && left.as_int().is_none() => fold::binary(op, left, right.1),
            BinaryOp::And => self.branch(left, right, decided),
            _ => self.branch(left, decided, right),
        }))
    }

    pub(super) fn conditional(
        &mut self,
        condition: &Expr,
        then: Option<&Expr>,
        otherwise: &Expr,
    ) -> Result<Operand> {
        let (condition, mut then) = match then {
            Some(then) => (
                self.condition(condition)?,
                self.collect(|this| this.value(then))?,
            ),
            None => {
                let value = self
                    .value(condition)
                    .map(|value| self.saved_operand(value))?;
                (
                    self.converted(value.clone(), &Type::BOOL)?.expr,
                    (Vec::new(), value),
                )
            }
        };
        let mut otherwise = self.collect(|this| this.value(otherwise))?;
        let is_null = |side: &Operand| side.expr.as_int() == Some(0);
        let (first, second) = (&then.1.ty, &otherwise.1.ty);
        let ty = match (&first.kind, &second.kind) {
            (Kind::Void, _) | (_, Kind::Void) => Type::VOID,
            (Kind::Pointer(_), Kind::Pointer(pointee))
                if is_null(&then.1) || (pointee.kind == Kind::Void && !is_null(&otherwise.1)) =>
            {
                second.clone()
            }
            (Kind::Int { .. }, Kind::Pointer(_)) => second.clone(),
            _ => first.common(second).unwrap_or_else(|| first.clone()),
        };
        let mut finish = |(block, value): &mut (Block, Operand)| -> Result<(Block, ir::Expr)> {
            let span = value.expr.span;
            let value = std::mem::replace(value, Operand::void(span));
            self.collect(|this| {
                this.block = std::mem::take(block);
                if ty.kind == Kind::Void {
                    this.discard(value);
                    return Ok(Operand::void(span).expr);
                }
                Ok(this.converted(value, &ty)?.expr)
            })
        };
        let (then, otherwise) = (finish(&mut then)?, finish(&mut otherwise)?);
        Ok(Operand::new(self.branch(condition, then, otherwise), ty))
    }
}
