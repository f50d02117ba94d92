//! Builds the IR of an `atomic` construct from the place and value that a front end found in it.

use accc_ir::{Atomic, Block, Expr, ExprKind, Module, Stmt, StmtKind};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AtomicKind {
    Read,
    Write,
    Update,
    Capture,
}

/// One indivisible access. To capture, follow `statements` with an assignment of `old` or `new`.
#[derive(Clone, Debug)]
pub struct AtomicStep {
    pub statements: Block,
    pub old: Expr,
    /// What the target holds afterwards.
    pub new: Expr,
    /// Whether the value mentions the target, as that of an update must.
    pub reads_target: bool,
}

impl AtomicStep {
    /// `target = value`, or a read of `target` where there is no value. Both have one type.
    pub fn new(module: &mut Module, target: Expr, mut value: Option<Expr>) -> Self {
        let span = target.span;
        let variable = module.new_local("old", target.ty.clone(), span);
        let old = module.place(variable, span);
        let reads_target = value
            .as_ref()
            .is_some_and(|value| value.any(&|part| *part == target));
        let mut statements = Vec::new();
        if let Some(value) = &mut value {
            isolate(value, &target, &old, module, &mut statements);
        }
        let new = value.clone().unwrap_or_else(|| old.clone());
        let atomic = Atomic {
            target,
            old: variable,
            new: value,
        };
        statements.push(Stmt::declare(variable, span));
        statements.push(Stmt::new(StmtKind::Atomic(Box::new(atomic)), span));
        Self {
            statements,
            old,
            new,
            reads_target,
        }
    }
}

/// Replaces the target by `old`, and computes every other operand once, beforehand.
fn isolate(value: &mut Expr, target: &Expr, old: &Expr, module: &mut Module, before: &mut Block) {
    if value == target {
        *value = old.clone();
    } else if value.any(&|part| part == target) {
        for operand in value.operands_mut() {
            isolate(operand, target, old, module, before);
        }
    } else if !matches!(value.kind, ExprKind::Int(_) | ExprKind::Float(_)) {
        let variable = module.new_local("operand", value.ty.clone(), value.span);
        let local = module.place(variable, value.span);
        before.push(Stmt::declare(variable, value.span));
        before.push(Stmt::assign(local.clone(), std::mem::replace(value, local)));
    }
}
