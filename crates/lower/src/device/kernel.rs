//! Builds one launch from one piece of a region, choosing how threads take its loops.

use std::collections::BTreeSet;

use accc_ir::{BinaryOp, Block, Expr, Origin, Span, Stmt, StmtKind, Type, VarId, visit};

use super::Planner;
use super::team::Team;
use crate::nest::Nest;
use crate::privatise::{bytes_of_elements, replace_with_local};
use crate::program::{
    ItemUse, Launch, Node, Partial, Passing, Residence, Scratch, Shape, Workers, plain,
};
use crate::reduction::split_off;
use crate::uses::{Uses, as_parallel, has_loop};

const GPU_CODE: &str = "Generating NVIDIA GPU code";
/// With fewer iterations than this, a thread for each leaves most of a card idle.
const ENOUGH_THREADS: i32 = 16384;
/// A body with at most this many expression nodes runs several iterations a thread, so that
/// enough loads are in flight.
const SMALL_BODY: usize = 400;
const ITERATIONS_A_THREAD: u32 = 4;
/// The driver reserves a thread's stack for every thread that could be resident, so anything
/// larger than this goes to the workspace, which is sized for the launch.
const LARGEST_ON_STACK: u64 = 8192;

/// A kernel before its parameters are worked out.
pub(super) struct Draft {
    pub shape: Shape,
    pub body: Vec<Node>,
    /// Locals that a whole team shares.
    pub team_storage: BTreeSet<VarId>,
}

impl Planner<'_, '_> {
    pub(super) fn launch_serial(&mut self, mut block: Block) -> Vec<Node> {
        let Some(span) = block.first().map(|first| first.span) else {
            return Vec::new();
        };
        self.report_kernel(&block, span, "Accelerator serial kernel generated");
        // One thread can keep the device's scalars in registers until it is done.
        let uses = self.uses(&block);
        for variable in uses
            .written_outside()
            .filter(|variable| !uses.escaped.contains(variable))
        {
            let outer = self.lowerer.module.place(variable, span);
            if self.is_on_device(variable) && !outer.ty.is_aggregate() && has_loop(&block) {
                let local = replace_with_local(self.lowerer.module, &mut block, variable);
                let copy = self.lowerer.module.place(local, span);
                block.splice(
                    0..0,
                    [
                        Stmt::declare(local, span),
                        Stmt::assign(copy.clone(), outer.clone()),
                    ],
                );
                block.push(Stmt::assign(outer, copy));
            }
        }
        let draft = Draft {
            shape: Shape::Serial,
            body: plain(block.clone()),
            team_storage: BTreeSet::new(),
        };
        self.launch(span, &block, draft, Vec::new())
    }

    /// Launches a parallel loop, as a thread for each iteration or as a team for each.
    pub(super) fn launch_nest(&mut self, stmt: Stmt) -> Vec<Node> {
        let span = stmt.span;
        let Some(outer) = as_parallel(&stmt).cloned() else {
            return Vec::new();
        };
        self.lowerer
            .schedule
            .note_reductions(&outer, self.lowerer.module);
        let mut source = vec![Stmt::declare(outer.index, span), stmt];
        let results: Vec<Partial> = outer
            .facts
            .reductions
            .iter()
            .map(|reduction| split_off(self.lowerer.module, &mut source, reduction))
            .collect();
        let Some(renamed) = as_parallel(&source[1]) else {
            return Vec::new();
        };
        let nest = Nest::starting_at(self.lowerer, renamed, |_| true);
        let iterations = self.hint(nest.iterations());

        let before_teams = self.lowerer.schedule.clone();
        let teams = Team::for_nest(self, &source, &nest, iterations.clone());
        let nodes = match teams {
            Some((teams, is_preferred))
                if is_preferred
                    || iterations
                        .as_ref()
                        .and_then(Expr::as_int)
                        .is_some_and(|count| count < ENOUGH_THREADS.into()) =>
            {
                self.launch(span, &source, teams, results)
            }
            teams => {
                self.lowerer.schedule = before_teams;
                let threads = self.thread_for_each(&nest, iterations.clone());
                let threads = self.launch(span, &source, threads, results.clone());
                match (
                    teams,
                    iterations.filter(|count| count.as_int().is_none() && self.is_main),
                ) {
                    (Some((teams, _)), Some(count)) => {
                        let note = format!(
                            "With fewer than {ENOUGH_THREADS} iterations, the loops inside take the vector lanes"
                        );
                        self.lowerer.schedule.note(&outer, note);
                        let condition = Expr::binary(
                            BinaryOp::Less,
                            count,
                            Expr::int(ENOUGH_THREADS, Type::I64, span),
                        );
                        vec![Node::If {
                            condition,
                            then: self.launch(span, &source, teams, results),
                            otherwise: threads,
                        }]
                    }
                    _ => threads,
                }
            }
        };
        // NVIDIA lists a lone nest under its directive, and each nest of `kernels` under its loop.
        let is_lone =
            self.compute.kind != accc_ir::ComputeKind::Kernels
                && self.compute.body.iter().all(|other| {
                    other.span == span || matches!(other.kind, StmtKind::Declare { .. })
                });
        self.report_kernel(&source, if is_lone { self.span } else { span }, GPU_CODE);
        nodes
    }

    fn thread_for_each(&mut self, nest: &Nest, iterations: Option<Expr>) -> Draft {
        let mut size = 0;
        let mut has_calls = false;
        visit::expressions(&nest.body, &mut |expr| {
            size += 1;
            has_calls |= matches!(
                expr.kind,
                accc_ir::ExprKind::Call {
                    callee: accc_ir::Callee::Function(_),
                    ..
                }
            );
        });
        let is_small = size <= SMALL_BODY && !has_calls && !has_loop(&nest.body);
        let per_thread = if is_small && self.is_main {
            ITERATIONS_A_THREAD
        } else {
            1
        };
        self.lowerer
            .schedule
            .note_spread(Workers::Threads, &nest.loops);
        let spread = Node::Spread {
            over: Workers::Threads,
            loops: nest.loops.clone(),
            per_thread,
            body: plain(nest.body.clone()),
        };
        Draft {
            shape: Shape::Threads {
                iterations,
                per_thread,
            },
            body: vec![spread],
            team_storage: BTreeSet::new(),
        }
    }

    /// Launches a whole region, once for each gang.
    pub(super) fn launch_gangs(&mut self, body: Block, results: Vec<Partial>) -> Vec<Node> {
        let has_gang_loop = crate::uses::any_statement(&body, crate::gangs::is_shared_among_gangs);
        let gangs = self
            .compute
            .num_gangs
            .clone()
            .or_else(|| (!has_gang_loop).then(|| Expr::int(1, Type::I64, self.span)));
        let draft = Team::for_region(self, &body, gangs);
        self.report_kernel(&body, self.span, GPU_CODE);
        self.launch(self.span, &body, draft, results)
    }

    pub(super) fn launch_one_gang(&mut self, body: Block) -> Vec<Node> {
        let draft = Team::for_region(self, &body, Some(Expr::int(1, Type::I64, self.span)));
        self.report_kernel(&body, self.span, GPU_CODE);
        self.launch(self.span, &body, draft, Vec::new())
    }

    /// Completes a draft, given the statements that it was made from.
    fn launch(
        &mut self,
        span: Span,
        source: &[Stmt],
        draft: Draft,
        results: Vec<Partial>,
    ) -> Vec<Node> {
        let mut uses = self.uses(source);
        for partial in &results {
            uses.declared.insert(partial.variable);
        }
        self.note_direct_use(&uses);
        for partial in &results {
            uses.mentioned.insert(partial.target);
            uses.written.insert(partial.target);
        }
        let parameters: Vec<_> = uses
            .free()
            .filter_map(|variable| Some((variable, self.passing(variable, &uses)?)))
            .collect();
        let (restricted, apart) = match draft.shape {
            Shape::Serial => Default::default(),
            _ => self.restrictable(source, &uses),
        };
        let scratch = self.scratch(source, &draft.team_storage);
        let mut nodes: Vec<Node> = scratch
            .iter()
            .flat_map(|storage| self.fetches(&storage.bytes))
            .collect();
        let mut body = plain(
            results
                .iter()
                .flat_map(|partial| partial.start(self.lowerer.module))
                .collect(),
        );
        body.extend(draft.body);
        nodes.push(Node::Launch(Box::new(Launch {
            span,
            shape: draft.shape,
            parameters,
            restricted,
            apart,
            scratch,
            body,
            results,
        })));
        nodes
    }

    /// A scalar that kernels work on directly is too slow to reach in the host's memory.
    fn note_direct_use(&mut self, uses: &Uses) {
        for variable in uses.free() {
            if let Some(&Residence::Device(item)) = self.residence.get(&variable)
                && self.items[item].1 == ItemUse::Result
            {
                self.items[item].1 = ItemUse::Clause;
            }
        }
    }

    fn passing(&self, variable: VarId, uses: &Uses) -> Option<Passing> {
        let declared = &self.lowerer.module.variables[variable];
        Some(match self.residence.get(&variable) {
            _ if matches!(declared.origin, Origin::Constant(_)) => return None,
            _ if declared.ty.is_aggregate() || uses.written.contains(&variable) => Passing::Address,
            Some(Residence::Device(_) | Residence::Either(_)) => Passing::Loaded,
            Some(Residence::Translated(_)) | None => Passing::Value,
        })
    }

    /// The size of a local, if the stub can tell it before the launch.
    pub(super) fn bytes_before_launch(
        &self,
        variable: VarId,
        length: Option<&Expr>,
        written: &BTreeSet<VarId>,
    ) -> Option<Expr> {
        let module = &*self.lowerer.module;
        let ty = &module.variables[variable].ty;
        match length {
            Some(length) => self
                .is_computable(length, &|operand| !written.contains(&operand))
                .then(|| bytes_of_elements(module, ty, length.clone())),
            None => Some(Expr::int(ty.bytes(&module.records)?, Type::I64, self.span)),
        }
    }

    /// Any local sized at run time that is left out of this comes from the device's heap.
    fn scratch(&self, source: &[Stmt], team_storage: &BTreeSet<VarId>) -> Vec<Scratch> {
        let written = self.uses(source).written;
        let mut scratch = Vec::new();
        visit::statements(source, &mut |stmt| {
            let StmtKind::Declare { variable, length } = &stmt.kind else {
                return;
            };
            let Some(bytes) = self.bytes_before_launch(*variable, length.as_ref(), &written) else {
                return;
            };
            let per_team = team_storage.contains(variable);
            if per_team
                || length.is_some()
                || bytes
                    .as_int()
                    .is_none_or(|bytes| bytes > LARGEST_ON_STACK.into())
            {
                scratch.push(Scratch {
                    variable: *variable,
                    bytes,
                    per_team,
                });
            }
        });
        scratch
    }
}
