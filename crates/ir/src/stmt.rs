//! Statements.

use crate::{Expr, Loop, Span, VarId};

pub type Block = Vec<Stmt>;

#[derive(Clone, Debug)]
pub struct Stmt {
    pub kind: StmtKind,
    pub span: Span,
}

/// A jump target, unique in its module.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Label(pub u32);

/// There is no nested block: variables are unique, so a front end flattens `{ }` into its parent.
#[derive(Clone, Debug)]
pub enum StmtKind {
    /// Starts the life of an [`crate::Origin::Local`], to the end of the block, with no value.
    /// `length` counts the elements of an array sized at run time.
    Declare {
        variable: VarId,
        length: Option<Expr>,
    },
    /// Both sides have one type, which may be a record but not an array.
    Assign {
        place: Expr,
        value: Expr,
    },
    /// A call whose result is dropped.
    Evaluate(Expr),
    If {
        condition: Expr,
        then: Block,
        otherwise: Block,
    },
    Loop(Box<Loop>),
    /// Any loop that is not counted.
    While {
        condition: Expr,
        body: Block,
    },
    /// Jumps to the case that holds the value; the labels follow in the same block or below it.
    Switch {
        value: Expr,
        cases: Vec<Case>,
        default: Label,
    },
    Goto(Label),
    Label(Label),
    /// Only in a function.
    Return(Option<Expr>),
    Atomic(Box<Atomic>),
}

#[derive(Clone, Debug)]
pub struct Case {
    pub values: std::ops::RangeInclusive<i128>,
    pub label: Label,
}

/// Reads `target` into `old` and stores `new` there, as one indivisible step.
///
/// A capture is an ordinary assignment after this statement, of `old` or of `new` again.
#[derive(Clone, Debug)]
pub struct Atomic {
    pub target: Expr,
    /// A local of the target's type, declared just before.
    pub old: VarId,
    /// `None` for `atomic read`. It reads only `old`, constants and locals assigned just before,
    /// so it may be evaluated many times. `atomic write` and a swap do not mention `old`.
    pub new: Option<Expr>,
}

impl Stmt {
    pub fn new(kind: StmtKind, span: Span) -> Self {
        Self { kind, span }
    }

    pub fn assign(place: Expr, value: Expr) -> Self {
        let span = place.span;
        Self::new(StmtKind::Assign { place, value }, span)
    }

    pub fn jump_targets(&self) -> Vec<Label> {
        match &self.kind {
            StmtKind::Goto(label) => vec![*label],
            StmtKind::Switch { cases, default, .. } => cases
                .iter()
                .map(|case| case.label)
                .chain([*default])
                .collect(),
            _ => Vec::new(),
        }
    }

    pub fn declare(variable: VarId, span: Span) -> Self {
        Self::new(
            StmtKind::Declare {
                variable,
                length: None,
            },
            span,
        )
    }
}
