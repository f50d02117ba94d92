//! Which variables a piece of code reads, writes and declares, and simple questions about loops.

use std::collections::BTreeSet;

use accc_analysis::effects::Effects;
use accc_ir::{Expr, ExprKind, Label, Loop, Parallelism, Stmt, StmtKind, VarId, visit};

#[derive(Debug, Default)]
pub struct Uses {
    pub mentioned: BTreeSet<VarId>,
    pub declared: BTreeSet<VarId>,
    /// Assigned whole or in part, or escaped.
    pub written: BTreeSet<VarId>,
    /// Its address is used for more than subscripting it, so it has to be in memory.
    pub escaped: BTreeSet<VarId>,
    /// Pointers through which something is stored.
    pub stored_through: BTreeSet<VarId>,
    /// There is a store, or other effect, that neither `written` nor `stored_through` covers.
    pub has_other_effects: bool,
}

/// What holds a place.
pub enum Root {
    Variable(VarId),
    Through(VarId),
    Unknown,
}

pub fn root(place: &Expr) -> Root {
    match &place.kind {
        ExprKind::Variable(variable) => Root::Variable(*variable),
        ExprKind::Member { record, .. } => root(record),
        ExprKind::Element { base, .. } => match &base.kind {
            ExprKind::AddressOf(inner) => root(inner),
            ExprKind::Variable(pointer) => Root::Through(*pointer),
            _ => Root::Unknown,
        },
        _ => Root::Unknown,
    }
}

impl Uses {
    pub fn of(block: &[Stmt], effects: &Effects) -> Self {
        let mut uses = Self::default();
        visit::statements(block, &mut |stmt| uses.add_own(stmt, effects));
        uses
    }

    pub fn of_one(stmt: &Stmt, effects: &Effects) -> Self {
        Self::of(std::slice::from_ref(stmt), effects)
    }

    /// Mentioned here, but declared outside.
    pub fn free(&self) -> impl Iterator<Item = VarId> {
        self.mentioned.difference(&self.declared).copied()
    }

    /// Written here, but declared outside.
    pub fn written_outside(&self) -> impl Iterator<Item = VarId> {
        self.written.difference(&self.declared).copied()
    }

    pub fn stores_indirectly(&self) -> bool {
        self.has_other_effects || !self.stored_through.is_empty()
    }

    /// Adds a statement without those inside it.
    pub fn add_own(&mut self, stmt: &Stmt, effects: &Effects) {
        match &stmt.kind {
            StmtKind::Declare { variable, .. } => _ = self.declared.insert(*variable),
            StmtKind::Assign { place, .. } => self.add_store(place),
            StmtKind::Loop(counted) => {
                self.add_written(counted.index);
                // A reduction stores its result even if the body never names the variable.
                for reduction in &counted.facts.reductions {
                    self.add_written(reduction.variable);
                }
            }
            StmtKind::Atomic(atomic) => {
                self.add_written(atomic.old);
                self.add_escape(&atomic.target);
                self.has_other_effects = true;
            }
            _ => {}
        }
        for expr in stmt.expressions() {
            self.has_other_effects |= effects.expr_writes(expr);
            self.add_reads(expr);
        }
    }

    pub fn add_written(&mut self, variable: VarId) {
        self.mentioned.insert(variable);
        self.written.insert(variable);
    }

    fn add_store(&mut self, place: &Expr) {
        match root(place) {
            Root::Variable(variable) => self.add_written(variable),
            Root::Through(pointer) => _ = self.stored_through.insert(pointer),
            Root::Unknown => self.has_other_effects = true,
        }
    }

    fn add_escape(&mut self, place: &Expr) {
        if let Root::Variable(variable) = root(place) {
            self.add_written(variable);
            self.escaped.insert(variable);
        }
    }

    fn add_reads(&mut self, expr: &Expr) {
        let mut operands = expr.operands();
        match &expr.kind {
            ExprKind::Variable(variable) => _ = self.mentioned.insert(*variable),
            ExprKind::AddressOf(place) => self.add_escape(place),
            ExprKind::Element { base, .. } => match &base.kind {
                ExprKind::AddressOf(array) if array.ty.is_aggregate() => operands[0] = array,
                _ => {}
            },
            _ => {}
        }
        operands
            .into_iter()
            .for_each(|operand| self.add_reads(operand));
    }
}

pub fn as_parallel(stmt: &Stmt) -> Option<&Loop> {
    match &stmt.kind {
        StmtKind::Loop(counted) if counted.facts.parallelism != Parallelism::Sequential => {
            Some(counted)
        }
        _ => None,
    }
}

pub fn any_statement(block: &[Stmt], test: impl Fn(&Stmt) -> bool) -> bool {
    let mut found = false;
    visit::statements(block, &mut |stmt| found |= test(stmt));
    found
}

pub fn has_parallel_loop(block: &[Stmt]) -> bool {
    any_statement(block, |stmt| as_parallel(stmt).is_some())
}

pub fn has_loop(block: &[Stmt]) -> bool {
    any_statement(block, |stmt| {
        matches!(stmt.kind, StmtKind::Loop(_) | StmtKind::While { .. })
    })
}

/// Whether the block is short and straight enough to be unrolled, which keeps more loads in flight.
pub fn is_small(block: &[Stmt]) -> bool {
    const MOST_NODES: usize = 400;
    let (mut size, mut has_calls) = (0, false);
    visit::expressions(block, &mut |expr| {
        size += 1;
        has_calls |= matches!(
            expr.kind,
            ExprKind::Call {
                callee: accc_ir::Callee::Function(_),
                ..
            }
        );
    });
    size <= MOST_NODES && !has_calls && !has_loop(block)
}

/// Counted in parts of expressions.
pub fn size(block: &[Stmt]) -> usize {
    let mut parts = 0;
    visit::expressions(block, &mut |_| parts += 1);
    parts
}

/// Whether it declares a variable of fixed size, and so evaluates nothing.
pub fn only_declares(stmt: &Stmt) -> bool {
    matches!(stmt.kind, StmtKind::Declare { length: None, .. })
}

/// How many jumps go to each label of a region, to tell whether a part of it can stand alone.
pub struct Jumps(std::collections::BTreeMap<Label, usize>);

impl Jumps {
    pub fn of(block: &[Stmt]) -> Self {
        let mut counts = std::collections::BTreeMap::new();
        visit::statements(block, &mut |stmt| {
            stmt.jump_targets()
                .into_iter()
                .for_each(|label| *counts.entry(label).or_default() += 1);
        });
        Self(counts)
    }

    /// Whether a jump enters or leaves the statement.
    pub fn cross(&self, stmt: &Stmt) -> bool {
        let block = std::slice::from_ref(stmt);
        let mut inner = Self::of(block).0;
        let mut entered = false;
        visit::statements(block, &mut |stmt| {
            if let StmtKind::Label(label) = &stmt.kind {
                entered |= inner.remove(label).as_ref() != self.0.get(label);
            }
        });
        entered || !inner.is_empty()
    }
}
