//! Completes a kernel: its parameters, and where its private arrays live.

use std::collections::BTreeSet;

use accc_ir::{Callee, Expr, ExprKind, Origin, Span, Stmt, StmtKind, Type, VarId, visit};

use super::Planner;
use crate::memory::WARP_BINS;
use crate::privatise::bytes_of_elements;
use crate::program::{
    ItemUse, Launch, Layout, Node, Partial, Passing, Residence, Scratch, Shape, Walk, Workers,
    plain,
};
use crate::uses::Uses;

/// The driver reserves a thread's stack for every thread that could be resident, so anything
/// larger than this goes to the workspace, which is sized for the launch.
const LARGEST_ON_STACK: u64 = 8192;

/// A kernel before its parameters are worked out.
pub(super) struct Draft {
    pub shape: Shape,
    pub body: Vec<Node>,
    /// Locals that a whole team shares.
    pub team_storage: BTreeSet<VarId>,
    /// One of them that is not in the source: what the team lends to the routines that it calls.
    pub space: Option<VarId>,
    pub bins: Vec<VarId>,
    pub anchor: Option<Expr>,
    pub kept_by_lanes: BTreeSet<VarId>,
}

impl Draft {
    pub fn new(shape: Shape, body: Vec<Node>) -> Self {
        Self {
            shape,
            body,
            team_storage: BTreeSet::new(),
            space: None,
            bins: Vec::new(),
            anchor: None,
            kept_by_lanes: BTreeSet::new(),
        }
    }
}

impl Planner<'_, '_> {
    fn only_reduces(
        &self,
        results: &[Partial],
        parameters: &[(VarId, Passing)],
        uses: &Uses,
    ) -> bool {
        let [result] = results else { return false };
        let ty = &self.lowerer.module.variables[result.target].ty;
        matches!(*ty, Type::Int { bytes: ..=8, .. } | Type::F32 | Type::F64)
            && !uses.stores_indirectly()
            && (parameters.iter()).all(|(it, _)| *it == result.target || !uses.written.contains(it))
    }

    /// Completes a draft, given the statements that it was made from.
    pub(super) fn launch(
        &mut self,
        span: Span,
        source: &[Stmt],
        mut draft: Draft,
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
        let mut has_warp_calls = false;
        visit::expressions(source, &mut |expr| {
            has_warp_calls |= matches!(expr.kind, ExprKind::Call { callee: Callee::Library(name), .. } if name.starts_with(WARP_BINS));
        });
        let mut scratch = self.scratch(source, &draft);
        let in_block = self.keep_in_block(source, &draft, &mut scratch);
        if let Shape::Threads {
            iterations: Some(count),
            ..
        } = &draft.shape
            && let [
                Node::Spread {
                    walk: walk @ Walk::Single,
                    ..
                },
            ] = &mut draft.body[..]
            && self.fetches(count).is_empty()
            && scratch.is_empty()
            && results.is_empty()
            && draft.bins.is_empty()
        {
            *walk = Walk::Once;
        }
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
        let only_reduces = self.only_reduces(&results, &parameters, &uses);
        let mut launch = Launch {
            span,
            shape: draft.shape,
            parameters,
            restricted,
            apart,
            exchanged: Vec::new(),
            scratch,
            in_block,
            bins: draft.bins,
            has_warp_calls,
            wants_warps: false,
            anchor: draft.anchor,
            packets: Vec::new(),
            short_loops: None,
            body,
            results,
            kept_by_lanes: draft.kept_by_lanes,
            only_reduces,
        };
        drop_idle_barriers(&mut launch, |it| self.lowerer.effects.expr_reads_memory(it));
        self.use_packets(&mut launch);
        launch.short_loops = self.short_loops(&launch);
        self.prefetch_late_loads(source, &mut launch);
        nodes.extend(self.tune_columns(source, &mut launch));
        self.prefetch_in_loops(&mut launch);
        self.test_dividends(source, &mut launch);
        self.share_written_arrays(source, &uses, &mut launch);
        nodes.push(Node::Launch(Box::new(launch)));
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
            _ if self.escaped.contains(&variable) => Passing::Address,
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
    fn scratch(&self, source: &[Stmt], draft: &Draft) -> Vec<Scratch> {
        let Uses {
            written, escaped, ..
        } = self.uses(source);
        let mut scratch = Vec::from_iter(draft.space.map(|variable| Scratch {
            variable,
            bytes: Expr::int(crate::TEAM_SPACE, Type::I64, self.span),
            layout: Layout::PerTeam,
        }));
        visit::statements(source, &mut |stmt| {
            let StmtKind::Declare { variable, length } = &stmt.kind else {
                return;
            };
            let Some(bytes) = self.bytes_before_launch(*variable, length.as_ref(), &written) else {
                return;
            };
            let holds_numbers = self.lowerer.module.variables[*variable]
                .ty
                .element()
                .is_some_and(Type::is_arithmetic);
            let layout = match draft.shape {
                _ if draft.team_storage.contains(variable) => Layout::PerTeam,
                Shape::Threads { .. } if holds_numbers && !escaped.contains(variable) => {
                    Layout::Interleaved
                }
                _ => Layout::PerThread,
            };
            if layout == Layout::PerTeam
                || length.is_some()
                || bytes
                    .as_int()
                    .is_none_or(|bytes| bytes > LARGEST_ON_STACK.into())
            {
                scratch.push(Scratch {
                    variable: *variable,
                    bytes,
                    layout,
                });
            }
        });
        scratch
    }
}

/// A team that only works out scalars and then shares out one loop has nothing to wait for.
fn drop_idle_barriers(launch: &mut Launch, reads_memory: impl Fn(&Expr) -> bool) {
    let is_private = |node: &Node| match node {
        Node::Plain(stmt) => {
            stmt.blocks().is_empty() && !stmt.expressions().into_iter().any(&reads_memory)
        }
        _ => false,
    };
    if let [Node::Spread { body, .. }] = &mut launch.body[..]
        && let [
            before @ ..,
            Node::Sync,
            Node::Spread {
                over: Workers::Lanes,
                ..
            },
            Node::Sync,
        ] = &body[..]
        && before.iter().all(is_private)
        && launch.in_block.is_none()
        && launch.scratch.iter().all(|it| it.layout != Layout::PerTeam)
    {
        body.retain(|node| !matches!(node, Node::Sync));
    }
}
