//! Questions about the IR that need no more than a walk.

use std::collections::{BTreeSet, HashMap};

pub use accc_ir::visit::{find_statement, jump_out_of, labels};
use accc_ir::{Block, Expr, ExprKind, Loop, Module, Origin, Span, Stmt, StmtKind, VarId, visit};

pub type Variables = BTreeSet<VarId>;

/// The variable, not a part of one, that this statement itself assigns.
pub fn assigned_variable(stmt: &Stmt) -> Option<VarId> {
    match &stmt.kind {
        StmtKind::Assign { place, .. } => place.as_variable(),
        StmtKind::Loop(counted) => Some(counted.index),
        StmtKind::Atomic(atomic) => Some(atomic.old),
        _ => None,
    }
}

/// The place that this statement itself stores to.
pub fn stored_place(stmt: &Stmt) -> Option<&Expr> {
    match &stmt.kind {
        StmtKind::Assign { place, .. } => Some(place),
        StmtKind::Atomic(atomic) if atomic.new.is_some() => Some(&atomic.target),
        _ => None,
    }
}

pub fn assigned_variables(block: &[Stmt]) -> Variables {
    let mut assigned = Variables::new();
    visit::statements(block, &mut |stmt| assigned.extend(assigned_variable(stmt)));
    assigned
}

pub fn mentioned(body: &[Stmt]) -> Variables {
    let mut found = Variables::new();
    visit::expressions(body, &mut |expr| found.extend(expr.as_variable()));
    found
}

/// The host's own place for the variable.
pub fn original(module: &Module, variable: VarId, span: Span) -> Expr {
    match &module.variables[variable].origin {
        Origin::Path(place) => place.clone(),
        _ => module.place(variable, span),
    }
}

pub fn declared_variables(block: &[Stmt]) -> Variables {
    let mut declared = Variables::new();
    visit::statements(block, &mut |stmt| {
        if let StmtKind::Declare { variable, .. } = stmt.kind {
            declared.insert(variable);
        }
    });
    declared
}

/// The scalar variable whose address this expression is.
pub fn addressed_scalar(expr: &Expr) -> Option<VarId> {
    match &expr.kind {
        ExprKind::AddressOf(place) if !place.ty.is_aggregate() => place.as_variable(),
        _ => None,
    }
}

/// Scalars that can change other than by assignment: through their address, or atomically.
pub fn scalars_in_memory(block: &[Stmt]) -> Variables {
    let mut found = Variables::new();
    visit::expressions(block, &mut |expr| found.extend(addressed_scalar(expr)));
    visit::statements(block, &mut |stmt| {
        if let StmtKind::Atomic(atomic) = &stmt.kind {
            found.extend(atomic.target.as_variable());
        }
    });
    found
}

/// Every variable that the block may give a new value as a whole.
pub fn changed_variables(block: &[Stmt]) -> Variables {
    &assigned_variables(block) | &scalars_in_memory(block)
}

/// The value of each variable that the block assigns in just one place.
pub fn single_assignments(block: &[Stmt]) -> HashMap<VarId, &Expr> {
    let mut values = HashMap::new();
    visit::statements(block, &mut |stmt| {
        let value = match &stmt.kind {
            StmtKind::Assign { value, .. } => Some(value),
            _ => None,
        };
        if let Some(variable) = assigned_variable(stmt) {
            values
                .entry(variable)
                .and_modify(|known| *known = None)
                .or_insert(value);
        }
    });
    let in_memory = scalars_in_memory(block);
    let direct = values
        .into_iter()
        .filter(|(variable, _)| !in_memory.contains(variable));
    direct
        .filter_map(|(variable, value)| Some((variable, value?)))
        .collect()
}

pub fn as_loop(stmt: &Stmt) -> Option<&Loop> {
    match &stmt.kind {
        StmtKind::Loop(counted) => Some(counted),
        _ => None,
    }
}

pub fn header(counted: &Loop) -> [&Expr; 3] {
    [&counted.start, &counted.bound, &counted.step]
}

/// Whether the expression is made of constants and scalar variables that are not in `changed`.
pub fn is_invariant(expr: &Expr, changed: &Variables) -> bool {
    !expr.any(&|part| match &part.kind {
        ExprKind::Variable(variable) => changed.contains(variable),
        ExprKind::Element { .. } | ExprKind::Member { .. } | ExprKind::Call { .. } => true,
        _ => false,
    })
}

/// The variable from which a place or a pointer is reached.
pub fn root_variable(expr: &Expr) -> Option<VarId> {
    match &expr.kind {
        ExprKind::Element { base: inner, .. }
        | ExprKind::Member { record: inner, .. }
        | ExprKind::AddressOf(inner)
        | ExprKind::Convert(inner) => root_variable(inner),
        _ => expr.as_variable(),
    }
}

/// The loop that is all of this body, apart from declarations.
pub fn only_loop(body: &[Stmt]) -> Option<&Loop> {
    let mut statements = body
        .iter()
        .filter(|stmt| !matches!(stmt.kind, StmtKind::Declare { length: None, .. }));
    as_loop(statements.next()?).filter(|_| statements.next().is_none())
}

/// The body of the last of `levels` tightly nested loops.
pub fn innermost_body(counted: &mut Loop, levels: usize) -> &mut Block {
    if levels < 2 || only_loop(&counted.body).is_none() {
        return &mut counted.body;
    }
    let inner = counted
        .body
        .iter_mut()
        .find_map(|stmt| match &mut stmt.kind {
            StmtKind::Loop(inner) => Some(inner),
            _ => None,
        });
    innermost_body(inner.expect("the body is a loop"), levels - 1)
}

/// Statements to go before and after a loop.
pub type Surround = (Block, Block);

/// Calls `edit` on each loop with its number, inner loops first, and adds what it returns.
pub fn edit_loops(
    block: &mut Block,
    next: &mut usize,
    edit: &mut impl FnMut(usize, &mut Loop) -> Surround,
) {
    for mut stmt in std::mem::take(block) {
        let number = *next;
        *next += usize::from(as_loop(&stmt).is_some());
        stmt.blocks_mut()
            .into_iter()
            .for_each(|inner| edit_loops(inner, next, edit));
        let (before, after) = match &mut stmt.kind {
            StmtKind::Loop(counted) => edit(number, counted),
            _ => Surround::default(),
        };
        block.extend(before.into_iter().chain([stmt]).chain(after));
    }
}
