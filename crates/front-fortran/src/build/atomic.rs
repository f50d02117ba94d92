//! The `atomic` construct.

use accc_directive::{AtomicKind, AtomicStep, Directive, Result};
use accc_ir::{Block, Expr, ExprKind, Stmt};
use accc_source::Diagnostic;

use super::Builder;
use super::values::Value;
use crate::syntax::expression;
use crate::syntax::piece::Piece;
use crate::syntax::statement::Form;

impl<'a> Builder<'a, '_> {
    /// The targets and values of the assignments that the directive at `index` covers.
    pub(super) fn atomic_assignments(
        &self,
        directive: &Directive,
        index: usize,
    ) -> Vec<(Piece<'a>, Piece<'a>)> {
        let count = if directive.atomic() == AtomicKind::Capture {
            2
        } else {
            1
        };
        let following = self.outline.statements[index + 1..].iter().take(count);
        following
            .map_while(|statement| match statement.form {
                Form::Assignment { target, value } => Some((target, value)),
                _ => None,
            })
            .collect()
    }

    pub(super) fn atomic(&mut self, directive: &Directive, index: usize) -> Result<Block> {
        let mut assignments = Vec::new();
        for (target, value) in self.atomic_assignments(directive, index) {
            assignments.push(self.sides(&expression::parse(target)?, value, &[])?);
        }
        let kind = directive.atomic();
        self.atomic_block(kind, &assignments).ok_or_else(|| {
            let form = match kind {
                AtomicKind::Read => "`v = x`",
                AtomicKind::Write => "`x = expr`",
                AtomicKind::Update => "an update of one variable, such as `x = x + expr`",
                AtomicKind::Capture => "an update of `x` and `v = x`, in either order",
            };
            Diagnostic::error(
                "invalid-atomic",
                directive.span,
                format!("this `atomic` must be followed by {form}"),
            )
        })
    }

    fn atomic_block(&mut self, kind: AtomicKind, assignments: &[(Value, Value)]) -> Option<Block> {
        match (kind, assignments) {
            (AtomicKind::Read, [capture @ (_, source)]) => {
                matches!(
                    source.expr.kind,
                    ExprKind::Variable(_) | ExprKind::Element { .. } | ExprKind::Member { .. }
                )
                .then_some(())?;
                let step = AtomicStep::new(&mut self.module, source.expr.clone(), None);
                Some(captured(step.statements, capture, step.old))
            }
            (AtomicKind::Write | AtomicKind::Update, [store]) => {
                let step = self.store(store);
                (step.reads_target == (kind == AtomicKind::Update)).then_some(step.statements)
            }
            (AtomicKind::Capture, [capture, store]) if capture.1.expr == store.0.expr => {
                let step = self.store(store);
                Some(captured(step.statements, capture, step.old))
            }
            (AtomicKind::Capture, [store, capture]) if capture.1.expr == store.0.expr => {
                let step = self.store(store);
                Some(captured(step.statements, capture, step.new))
            }
            _ => None,
        }
    }

    fn store(&mut self, (target, value): &(Value, Value)) -> AtomicStep {
        AtomicStep::new(
            &mut self.module,
            target.expr.clone(),
            Some(value.clone().to(target.ty)),
        )
    }
}

/// Follows the step with `v = x`, where `x` had the value `seen`.
fn captured(mut step: Block, (place, source): &(Value, Value), seen: Expr) -> Block {
    step.push(Stmt::assign(
        place.expr.clone(),
        Value::new(seen, source.ty).to(place.ty),
    ));
    step
}
