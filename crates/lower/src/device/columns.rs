//! Tunes a kernel whose threads each run a long loop of special functions, as column physics does.
//! Its time goes on waiting for each result in turn, which only more resident warps hide, so
//! whatever holds registers throughout is taken out of them.

use accc_ir::{Callee, ExprKind, Stmt, StmtKind, Type, visit};

use super::Planner;
use crate::program::{Launch, Node, Passing, Residence, Shape};
use crate::uses::{any_statement, as_parallel};

/// Counted in parts of expressions. A shorter loop leaves registers to spare.
const SHORTEST_BODY: usize = 4000;
const FEWEST_FUNCTIONS: usize = 8;

impl Planner<'_, '_> {
    /// Gives what the stub must do before the launch.
    pub(super) fn tune_columns(&mut self, source: &[Stmt], launch: &mut Launch) -> Vec<Node> {
        let is_wide = matches!(launch.shape, Shape::Threads { .. } | Shape::Teams { .. });
        if !self.lowerer.restructures || !is_wide || !any_statement(source, is_long_loop) {
            return Vec::new();
        }
        launch.wants_warps = true;
        let fetches = self.pass_by_value(launch);
        if let Some(outer) = source.iter().find_map(as_parallel) {
            let mut text = "Long loop of special functions: 128 registers a thread".to_owned();
            if !fetches.is_empty() {
                text += ", and real scalars passed by value";
            }
            self.lowerer.schedule.note(outer, text);
        }
        fetches
    }

    /// A parameter costs no register, as a scalar that the kernel loads does. Fetching the device's
    /// copy waits for the queue, which an `async` region must not.
    fn pass_by_value(&self, launch: &mut Launch) -> Vec<Node> {
        let module = &*self.lowerer.module;
        let mut constructs = module.constructs.iter();
        if constructs.any(|it| it.span == self.span && it.queue.is_some()) {
            return Vec::new();
        }
        let mut fetches = Vec::new();
        for (variable, passing) in &mut launch.parameters {
            if *passing == Passing::Loaded
                && matches!(module.variables[*variable].ty, Type::Float(_))
                && matches!(self.residence.get(variable), Some(Residence::Either(_)))
            {
                *passing = Passing::Value;
                fetches.push(Node::Fetch(*variable));
            }
        }
        fetches
    }
}

fn is_long_loop(stmt: &Stmt) -> bool {
    let (StmtKind::Loop(counted), None) = (&stmt.kind, as_parallel(stmt)) else {
        return false;
    };
    let (mut size, mut functions) = (0, 0);
    visit::expressions(&counted.body, &mut |expr| {
        size += 1;
        if let ExprKind::Call {
            callee: Callee::Library(name),
            ..
        } = expr.kind
        {
            functions += usize::from(super::mapping::is_long_function(name));
        }
    });
    size >= SHORTEST_BODY && functions >= FEWEST_FUNCTIONS
}
