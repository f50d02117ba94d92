//! Shorthand for the IR that lowering writes itself.

use accc_ir::{
    BinaryOp, Block, Callee, Expr, ExprKind, Loop, LoopFacts, LoopTest, Module, Parallelism, Span,
    Stmt, StmtKind, Subscript, Type, VarId,
};

pub fn long(value: impl Into<i128>, span: Span) -> Expr {
    Expr::int(value, Type::I64, span)
}

/// Applies `op` in 64 bits.
pub fn wide(op: BinaryOp, left: &Expr, right: &Expr) -> Expr {
    let [left, right] = [left, right].map(|operand| operand.clone().convert(&Type::I64));
    Expr::binary(op, left, right)
}

/// `None` if there are no tests.
pub fn all_of(tests: impl IntoIterator<Item = Expr>) -> Option<Expr> {
    (tests.into_iter()).reduce(|all, it| Expr::binary(BinaryOp::And, all, it))
}

pub fn at(pointer: &Expr, offset: Expr) -> Expr {
    pointer.clone().element(vec![Subscript::flat(offset)])
}

pub fn when(condition: Expr, then: Block) -> Stmt {
    either(condition, then, Vec::new())
}

pub fn either(condition: Expr, then: Block, otherwise: Block) -> Stmt {
    let span = condition.span;
    Stmt::new(
        StmtKind::If {
            condition,
            then,
            otherwise,
        },
        span,
    )
}

/// Calls a function of the support headers, whose first argument says where.
pub fn support(name: &'static str, arguments: Vec<Expr>, ty: Type) -> Expr {
    let (callee, span) = (Callee::Library(name), arguments[0].span);
    Expr::new(ExprKind::Call { callee, arguments }, ty, span)
}

/// Declares an array at the end of the block, and gives its address.
pub fn array(module: &mut Module, block: &mut Block, name: &str, of: &Type, count: &Expr) -> Expr {
    let known = count
        .as_int()
        .and_then(|count| u64::try_from(count.max(1)).ok());
    let ty = Type::Array {
        element: of.clone().into(),
        length: known,
    };
    let variable = module.new_local(name, ty, count.span);
    let length = known.is_none().then(|| count.clone());
    block.push(Stmt::new(
        StmtKind::Declare { variable, length },
        count.span,
    ));
    module.place(variable, count.span).address()
}

/// A loop over a new index from 0 up to `count`, whose body is still to be given.
pub fn counting(module: &mut Module, name: &str, count: &Expr, how: Parallelism) -> (Loop, Expr) {
    let span = count.span;
    let index = module.new_local(name, Type::I64, span);
    let header = Loop {
        index,
        start: long(0, span),
        test: LoopTest::Less,
        bound: count.clone().convert(&Type::I64),
        step: long(1, span),
        rereads_bound: false,
        body: Vec::new(),
        directive: None,
        facts: LoopFacts {
            parallelism: how,
            ..LoopFacts::default()
        },
    };
    (header, module.place(index, span))
}

/// The loop with this body, after the declaration of its index.
pub fn around(header: Loop, body: Block) -> Block {
    let (index, span) = (header.index, header.start.span);
    let counted = Box::new(Loop { body, ..header });
    vec![
        Stmt::declare(index, span),
        Stmt::new(StmtKind::Loop(counted), span),
    ]
}

/// The value of the loop's index in the iteration of this number, counted from 0.
pub fn index_at(counted: &Loop, iteration: &Expr) -> Expr {
    let distance = wide(BinaryOp::Multiply, iteration, &counted.step);
    wide(BinaryOp::Add, &counted.start, &distance).convert(&counted.start.ty)
}

/// Declares the variable and gives it a value.
pub fn set(variable: VarId, module: &Module, value: Expr) -> [Stmt; 2] {
    let span = value.span;
    [
        Stmt::declare(variable, span),
        Stmt::assign(module.place(variable, span), value),
    ]
}

/// The entry with this number, counted flat through the [levels](accc_ir::Section::levels).
pub fn through_levels(top: &Expr, levels: &[(Expr, Expr)], number: &Expr) -> Expr {
    let (mut rest, mut indices) = (number.clone(), Vec::new());
    for (level, (first, count)) in levels.iter().enumerate().rev() {
        let count = wide(BinaryOp::Max, count, &long(1, number.span));
        let position = match level {
            0 => rest.clone(),
            _ => wide(BinaryOp::Remainder, &rest, &count),
        };
        indices.push(wide(BinaryOp::Add, first, &position));
        rest = wide(BinaryOp::Divide, &rest, &count);
    }
    (indices.into_iter().rev()).fold(top.clone(), |table, index| at(&table, index))
}

/// How many entries the last of the levels has in all.
pub fn entries<'e>(levels: impl IntoIterator<Item = &'e (Expr, Expr)>, span: Span) -> Expr {
    let counts = levels.into_iter().map(|(_, count)| count.clone());
    (counts.reduce(|product, count| wide(BinaryOp::Multiply, &product, &count)))
        .unwrap_or(long(1, span))
}
