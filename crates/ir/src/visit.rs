//! Walks over statements and expressions, parents first.

use crate::{Block, Expr, ExprKind, Stmt, StmtKind, VarId};

/// Writes the shared and the mutable form of an accessor from one body.
macro_rules! accessors {
    ($operands:ident, $expressions:ident, $blocks:ident, $($mutable:tt)?) => {
        impl Expr {
            /// The direct operands. A subscript's extent is not evaluated, so it is not one.
            pub fn $operands(&$($mutable)? self) -> Vec<&$($mutable)? Expr> {
                match &$($mutable)? self.kind {
                    ExprKind::Int(_) | ExprKind::Float(_) | ExprKind::Extended(_) | ExprKind::String(_) | ExprKind::Variable(_) => Vec::new(),
                    ExprKind::Element { base, subscripts } => {
                        let mut operands: Vec<&$($mutable)? Expr> = vec![base];
                        for crate::Subscript { index, dimension } in subscripts {
                            operands.extend([index, &$($mutable)? dimension.lower, &$($mutable)? dimension.stride]);
                        }
                        operands
                    }
                    ExprKind::Member { record: operand, .. } | ExprKind::AddressOf(operand) | ExprKind::Unary(_, operand) | ExprKind::Convert(operand) => vec![operand],
                    ExprKind::Binary(_, left, right) => vec![left, right],
                    ExprKind::Select { condition, then, otherwise } => vec![condition, then, otherwise],
                    ExprKind::Call { arguments, .. } => arguments.into_iter().collect(),
                }
            }
        }

        impl Stmt {
            /// The expressions of this statement itself, places included.
            pub fn $expressions(&$($mutable)? self) -> Vec<&$($mutable)? Expr> {
                match &$($mutable)? self.kind {
                    StmtKind::Declare { length: value, .. } | StmtKind::Return(value) => value.into_iter().collect(),
                    StmtKind::Assign { place, value } => vec![place, value],
                    StmtKind::Evaluate(value) | StmtKind::If { condition: value, .. } | StmtKind::While { condition: value, .. } | StmtKind::Switch { value, .. } => vec![value],
                    StmtKind::Loop(counted) => vec![&$($mutable)? counted.start, &$($mutable)? counted.bound, &$($mutable)? counted.step],
                    StmtKind::Atomic(atomic) => std::iter::once(&$($mutable)? atomic.target).chain(&$($mutable)? atomic.new).collect(),
                    StmtKind::Goto(_) | StmtKind::Label(_) => Vec::new(),
                }
            }

            /// The blocks directly inside this statement.
            pub fn $blocks(&$($mutable)? self) -> Vec<&$($mutable)? Block> {
                match &$($mutable)? self.kind {
                    StmtKind::If { then, otherwise, .. } => vec![then, otherwise],
                    StmtKind::Loop(counted) => vec![&$($mutable)? counted.body],
                    StmtKind::While { body, .. } => vec![body],
                    _ => Vec::new(),
                }
            }
        }
    };
}

accessors!(operands, expressions, blocks,);
accessors!(operands_mut, expressions_mut, blocks_mut, mut);

impl Expr {
    pub fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Expr)) {
        visit(self);
        self.operands()
            .into_iter()
            .for_each(|operand| operand.walk(visit));
    }

    /// Children first, so that a replacement is not visited again.
    pub fn rewrite(&mut self, visit: &mut impl FnMut(&mut Expr)) {
        self.operands_mut()
            .into_iter()
            .for_each(|operand| operand.rewrite(visit));
        visit(self);
    }

    pub fn any(&self, test: &impl Fn(&Expr) -> bool) -> bool {
        test(self) || self.operands().into_iter().any(|operand| operand.any(test))
    }

    pub fn mentions(&self, variable: VarId) -> bool {
        self.any(&|expr| expr.as_variable() == Some(variable))
    }
}

pub fn statements<'a>(block: &'a [Stmt], visit: &mut impl FnMut(&'a Stmt)) {
    for stmt in block {
        visit(stmt);
        stmt.blocks()
            .into_iter()
            .for_each(|inner| statements(inner, visit));
    }
}

pub fn statements_mut(block: &mut [Stmt], visit: &mut impl FnMut(&mut Stmt)) {
    for stmt in block {
        visit(stmt);
        stmt.blocks_mut()
            .into_iter()
            .for_each(|inner| statements_mut(inner, visit));
    }
}

/// Every expression in the block, at any depth.
pub fn expressions<'a>(block: &'a [Stmt], visit: &mut impl FnMut(&'a Expr)) {
    statements(block, &mut |stmt| {
        stmt.expressions()
            .into_iter()
            .for_each(|expr| expr.walk(visit))
    });
}

/// Applies [`Expr::rewrite`] to every expression in the block.
pub fn rewrite_expressions(block: &mut [Stmt], visit: &mut impl FnMut(&mut Expr)) {
    statements_mut(block, &mut |stmt| {
        stmt.expressions_mut()
            .into_iter()
            .for_each(|expr| expr.rewrite(visit))
    });
}
