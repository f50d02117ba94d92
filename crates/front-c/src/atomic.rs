//! Reads the statement of an `atomic` construct, for the device and for the host alike.

use accc_directive::AtomicKind;
use accc_ir::BinaryOp;

use crate::syntax::Syntax;
use crate::syntax::ast::{Directed, Expr, ExprKind, Stmt, StmtKind};
use crate::{Result, error};

pub struct Access<'e> {
    pub target: &'e Expr,
    pub change: Change<'e>,
    pub capture: Option<Capture<'e>>,
}

pub enum Change<'e> {
    None,
    Write(&'e Expr),
    /// Applied to the target's value in order: `x = x + a - b` has two.
    Update(Vec<Operation<'e>>),
}

pub struct Operation<'e> {
    pub op: BinaryOp,
    /// `None` for the 1 of `++` and `--`.
    pub operand: Option<&'e Expr>,
    pub is_operand_first: bool,
}

pub struct Capture<'e> {
    pub place: &'e Expr,
    pub takes_old: bool,
}

fn assignment(expr: &Expr) -> Option<(&Expr, &Expr)> {
    match &expr.kind {
        ExprKind::Assign(None, operands) => Some((&operands[0], &operands[1])),
        _ => None,
    }
}

fn is_place(expr: &Expr) -> bool {
    matches!(
        expr.kind,
        ExprKind::Name | ExprKind::Dereference(_) | ExprKind::Index(_) | ExprKind::Member(..)
    )
}

/// The statement's expressions, if it is one or a block of them.
fn expressions(statement: &Stmt) -> Option<Vec<&Expr>> {
    match &statement.kind {
        StmtKind::Expression(expr) => Some(vec![expr]),
        StmtKind::Block(inner) => Some(
            inner
                .iter()
                .map(expressions)
                .collect::<Option<Vec<_>>>()?
                .concat(),
        ),
        _ => None,
    }
}

struct Reader<'s, 'a>(&'s Syntax<'a>);

impl Reader<'_, '_> {
    fn same(&self, first: &Expr, second: &Expr) -> bool {
        let spelling = |expr: &Expr| {
            self.0
                .tokens
                .within(expr.span)
                .iter()
                .map(|token| self.0.text(token.span))
        };
        spelling(first).eq(spelling(second))
    }

    fn operations<'e>(&self, target: &Expr, value: &'e Expr) -> Option<Vec<Operation<'e>>> {
        if self.same(target, value) {
            return Some(Vec::new());
        }
        let ExprKind::Binary(op, operands) = &value.kind else {
            return None;
        };
        if op.is_comparison() || matches!(op, BinaryOp::And | BinaryOp::Or) {
            return None;
        }
        [false, true].into_iter().find_map(|is_operand_first| {
            let mut operations =
                self.operations(target, &operands[usize::from(is_operand_first)])?;
            operations.push(Operation {
                op: *op,
                operand: Some(&operands[usize::from(!is_operand_first)]),
                is_operand_first,
            });
            Some(operations)
        })
    }

    fn update<'e>(&self, expr: &'e Expr) -> Option<Access<'e>> {
        let single = |op, operand| {
            vec![Operation {
                op,
                operand,
                is_operand_first: false,
            }]
        };
        let (target, operations) = match &expr.kind {
            ExprKind::Step { op, place, .. } => (&**place, single(*op, None)),
            ExprKind::Assign(Some(op), operands) => (&operands[0], single(*op, Some(&operands[1]))),
            ExprKind::Assign(None, operands) => {
                (&operands[0], self.operations(&operands[0], &operands[1])?)
            }
            _ => return None,
        };
        Some(Access {
            target,
            change: Change::Update(operations),
            capture: None,
        })
    }

    fn write<'e>(&self, expr: &'e Expr) -> Option<Access<'e>> {
        let (target, value) = assignment(expr)?;
        Some(Access {
            target,
            change: Change::Write(value),
            capture: None,
        })
    }

    /// Adds the capture that `v = x` makes of the access's target.
    fn captured_by<'e>(
        &self,
        access: Option<Access<'e>>,
        read: &'e Expr,
        takes_old: bool,
    ) -> Option<Access<'e>> {
        let ((place, source), access) = (assignment(read)?, access?);
        self.same(access.target, source).then_some(Access {
            capture: Some(Capture { place, takes_old }),
            ..access
        })
    }

    fn access<'e>(&self, kind: AtomicKind, statement: &'e Stmt) -> Option<Access<'e>> {
        match (kind, expressions(statement)?.as_slice()) {
            (AtomicKind::Read, [only]) => {
                let (place, target) = assignment(only)?;
                Some(Access {
                    target,
                    change: Change::None,
                    capture: Some(Capture {
                        place,
                        takes_old: true,
                    }),
                })
            }
            (AtomicKind::Write, [only]) => self.write(only),
            (AtomicKind::Update, [only]) => self.update(only),
            (AtomicKind::Capture, [only]) => {
                let (place, update) = assignment(only)?;
                let takes_old = matches!(
                    update.kind,
                    ExprKind::Step {
                        is_postfix: true,
                        ..
                    }
                );
                Some(Access {
                    capture: Some(Capture { place, takes_old }),
                    ..self.update(update)?
                })
            }
            (AtomicKind::Capture, [first, second]) => self
                .captured_by(
                    self.update(second).or_else(|| self.write(second)),
                    first,
                    true,
                )
                .or_else(|| self.captured_by(self.update(first), second, false)),
            _ => None,
        }
    }
}

pub fn access<'e>(syntax: &Syntax, kind: AtomicKind, directed: &'e Directed) -> Result<Access<'e>> {
    let statement = directed.statement("atomic")?;
    Reader(syntax)
        .access(kind, statement)
        .filter(|access| is_place(access.target))
        .ok_or_else(|| {
            let (clause, forms) = match kind {
                AtomicKind::Read => ("read", "`v = x;`"),
                AtomicKind::Write => ("write", "`x = expr;`"),
                AtomicKind::Update => (
                    "update",
                    "`x++;`, `x op= expr;`, `x = x op expr;` or `x = expr op x;`",
                ),
                AtomicKind::Capture => (
                    "capture",
                    "`v = x++;`, `v = x op= expr;`, or `v = x;` and an update of `x` in braces",
                ),
            };
            error(
                "invalid-atomic",
                statement.span,
                format!("`atomic {clause}` needs a statement of the form {forms}"),
            )
        })
}
