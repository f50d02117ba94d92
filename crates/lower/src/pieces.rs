//! Cuts a loop's iterations into pieces, and gives the code for one of them.

use accc_ir::BinaryOp::{Add, Divide, Less, Max, Min, Multiply, Subtract};
use accc_ir::{Block, Expr, Loop, LoopTest, Module, Parallelism, Stmt, StmtKind, Type};

use crate::build::{around, counting, index_at, long, when, wide};

/// Which piece, of how many, is running.
#[derive(Clone)]
pub struct Piece {
    pub number: Expr,
    pub count: Expr,
}

impl Piece {
    /// One run of neighbouring iterations.
    pub fn of(&self, module: &mut Module, counted: Loop) -> Block {
        let mut block = Vec::new();
        let (first, end) = self.range(module, &mut block, counted.trip_count());
        block.push(when(
            wide(Less, &first, &end),
            vec![run(counted, &first, &end)],
        ));
        block
    }

    /// Declares the number of this piece's first iteration, and of the one after its last.
    pub fn range(&self, module: &mut Module, block: &mut Block, count: Expr) -> (Expr, Expr) {
        let count = module.define(block, "count", count);
        let share = |pieces: &Expr| wide(Divide, &wide(Multiply, &count, pieces), &self.count);
        let first = module.define(block, "first", share(&self.number));
        let next = wide(Add, &self.number, &long(1, count.span));
        (first, module.define(block, "end", share(&next)))
    }

    /// Runs of `size` iterations, dealt out to the pieces in turn.
    pub fn chunks_of(&self, module: &mut Module, counted: Loop, size: &Expr) -> Block {
        let mut block = Vec::new();
        let size = wide(Max, size, &long(1, size.span));
        let size = module.define(&mut block, "chunk", size);
        let count = module.define(&mut block, "count", counted.trip_count());
        let (mut header, first) = counting(module, "first", &count, Parallelism::Sequential);
        header.start = wide(Multiply, &self.number, &size);
        header.step = wide(Multiply, &self.count, &size);
        header.facts.reductions = counted.facts.reductions.clone();
        let end = wide(Min, &wide(Add, &first, &size), &count);
        block.extend(around(header, vec![run(counted, &first, &end)]));
        block
    }
}

/// The iterations numbered from `first` up to `end`, of which there is at least one.
pub fn run(counted: Loop, first: &Expr, end: &Expr) -> Stmt {
    let span = counted.start.span;
    let last = wide(Subtract, end, &long(1, span));
    let is_unsigned = matches!(counted.start.ty, Type::Int { signed: false, .. });
    // A step past the last index may overflow, unless it is 1. gcc does not vectorise an unsigned `<=`.
    let (test, limit) = match counted.test {
        LoopTest::Less if is_unsigned && counted.step.as_int() == Some(1) => (LoopTest::Less, end),
        LoopTest::Less => (LoopTest::LessEqual, &last),
        LoopTest::Greater => (LoopTest::GreaterEqual, &last),
        inclusive => (inclusive, &last),
    };
    let part = Loop {
        // The schedule knows a loop by this span.
        start: Expr {
            span,
            ..index_at(&counted, first)
        },
        bound: index_at(&counted, limit),
        test,
        rereads_bound: false,
        ..counted
    };
    Stmt::new(StmtKind::Loop(Box::new(part)), span)
}
