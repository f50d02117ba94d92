//! Code that a team of lanes runs together, sharing out the loops inside it.
//!
//! Between those loops every lane runs the same statements on its own copy of the scalars, so
//! control flow stays uniform. A statement that changes memory is left to the first lane, between
//! barriers. An inner loop may always stay sequential, which is the way out of every hard case.

use std::collections::BTreeSet;

use accc_ir::{
    BinaryOp, Block, Expr, ExprKind, Loop, Reduction, Stmt, StmtKind, Type, VarId, visit,
};

use super::Planner;
use super::launch::Draft;
use super::rows;
use super::short::is_short;
use super::team_calls::Calls;
use crate::gangs::is_shared_among_gangs;
use crate::nest::{Nest, SCATTERED, stride_cost};
use crate::program::{Node, Shape, TeamRoutine, Walk, Workers, forget_index, plain, structured};
use crate::reduction::split_off;
use crate::uses::{Uses, any_statement, as_parallel, has_loop, is_small, only_declares};

/// A loop known to be no longer than this is not worth the lanes that it would leave idle.
const TOO_SHORT_FOR_LANES: i128 = 8;

pub(super) struct Team<'t, 'a, 'm> {
    planner: &'t mut Planner<'a, 'm>,
    kernel: Uses,
    storage: BTreeSet<VarId>,
    /// False for a team of one lane, which shares nothing and needs no barrier.
    has_lanes: bool,
    /// Whether a gang loop met now is still to be shared among the teams.
    is_gang_redundant: bool,
    /// Set on meeting something that lanes cannot do together.
    is_stuck: bool,
    lane_nests: Vec<Nest>,
    calls: Calls,
    /// The statements with loops in them that the lanes do not share out.
    unshared_loops: Block,
    /// The kernel's sums that only lanes add to, and that wait for its end to be combined.
    kept_by_lanes: BTreeSet<VarId>,
}

impl<'t, 'a, 'm> Team<'t, 'a, 'm> {
    fn new(
        planner: &'t mut Planner<'a, 'm>,
        source: &[Stmt],
        has_lanes: bool,
        is_gang_redundant: bool,
    ) -> Self {
        let kernel = planner.uses(source);
        Self {
            planner,
            kernel,
            storage: BTreeSet::new(),
            has_lanes,
            is_gang_redundant,
            is_stuck: false,
            lane_nests: Vec::new(),
            calls: Calls::default(),
            unshared_loops: Vec::new(),
            kept_by_lanes: BTreeSet::new(),
        }
    }

    /// A team for each iteration of the nest, if there are loops inside for its lanes; and
    /// whether that suits memory better than a thread for each.
    pub fn for_nest(
        planner: &'t mut Planner<'a, 'm>,
        source: &[Stmt],
        nest: &Nest,
        iterations: Option<Expr>,
    ) -> Option<(Draft, bool)> {
        let mut team = Self::new(planner, source, true, false);
        let mut directives = nest.loops.iter().flat_map(|header| &header.directive);
        team.calls.are_left_to_threads = directives.any(|directive| directive.vector);
        let sums = nest.reductions.iter().map(|it| it.variable);
        team.kept_by_lanes = sums.filter(|&it| team.only_lanes_add(nest, it)).collect();
        let body = team.block(nest.body.clone());
        if team.is_stuck || (team.lane_nests.is_empty() && team.calls.space.is_none()) {
            return None;
        }
        team.planner
            .lowerer
            .schedule
            .note_spread(Workers::Teams, &nest.loops);
        let is_preferred = team.calls.space.is_some() || team.lanes_coalesce_better(nest);
        let shape = Shape::Teams {
            iterations: team.calls.limit(iterations, team.planner.span),
            lanes: team.lanes_wanted(),
            rows: rows::classify(team.planner.lowerer, &team.lane_nests),
        };
        let spread = Node::Spread {
            over: Workers::Teams,
            loops: nest.loops.clone(),
            walk: Walk::Single,
            body,
        };
        Some((team.finish(Draft::new(shape, vec![spread])), is_preferred))
    }

    /// A team for each gang of a whole region.
    pub fn for_region(
        planner: &'t mut Planner<'a, 'm>,
        source: &[Stmt],
        gangs: Option<Expr>,
    ) -> Draft {
        let before = planner.lowerer.schedule.clone();
        let mut team = Self::new(planner, source, true, true);
        let mut body = team.block(source.to_vec());
        if team.is_stuck {
            team.planner.lowerer.schedule = before;
            team = Self::new(team.planner, source, false, true);
            body = team.block(source.to_vec());
        }
        let shape = Shape::Gangs {
            gangs,
            lanes: team.lanes_wanted(),
        };
        team.finish(Draft::new(shape, body))
    }

    /// A routine's body, if lanes can run it together.
    pub fn for_routine(planner: &'t mut Planner<'a, 'm>, source: &[Stmt]) -> Option<TeamRoutine> {
        let mut team = Self::new(planner, source, true, false);
        team.calls.is_in_routine = true;
        let body = team.block(source.to_vec());
        (!team.is_stuck).then_some(TeamRoutine {
            storage: team.storage,
            body,
        })
    }

    fn finish(mut self, mut draft: Draft) -> Draft {
        if let Some(space) = self.calls.space {
            self.storage.insert(space);
            draft
                .body
                .insert(0, Node::Plain(Stmt::declare(space, self.planner.span)));
        }
        Draft {
            team_storage: self.storage,
            space: self.calls.space,
            kept_by_lanes: self.kept_by_lanes,
            ..draft
        }
    }

    fn only_lanes_add(&self, nest: &Nest, sum: VarId) -> bool {
        let adds = |reductions: &[Reduction]| {
            (reductions.iter()).any(|it| (it.variable, it.op) == (sum, BinaryOp::Add))
        };
        let is_lanes_sum = |stmt: &Stmt| {
            self.takes_lanes(stmt) && as_parallel(stmt).is_some_and(|it| adds(&it.facts.reductions))
        };
        let names_it =
            |it: &&Stmt| (self.planner.uses(std::slice::from_ref(*it)).mentioned).contains(&sum);
        adds(&nest.reductions)
            && !self.is_in_memory(sum)
            && nest.body.iter().filter(names_it).all(is_lanes_sum)
    }

    fn is_team_call(&self, stmt: &Stmt) -> bool {
        self.has_lanes && self.calls.admit(self.planner.lowerer, stmt)
    }

    /// The longest of the lanes' loops, if the stub can tell.
    fn lanes_wanted(&self) -> Option<Expr> {
        let one = self.calls.lanes(self.planner);
        let asked = self
            .planner
            .compute
            .vector_length
            .clone()
            .filter(|_| self.has_lanes && !self.lane_nests.is_empty());
        let longest = self.lane_nests.iter().try_fold(one, |longest, nest| {
            Some(Expr::binary(
                BinaryOp::Max,
                longest,
                rows::estimate(self.planner, nest)?,
            ))
        });
        longest.or(asked)
    }

    fn lanes_coalesce_better(&self, outer: &Nest) -> bool {
        let effects = &self.planner.lowerer.effects;
        let (mut by_lanes, mut by_threads, mut is_asked_for) = (0, 0, false);
        for inner in &self.lane_nests {
            let cost = stride_cost(&inner.body, inner.fastest_index());
            by_lanes += cost;
            // Rows that start wherever a table says lie far apart, whatever the subscripts show.
            let is_ragged = inner.loops.iter().any(|header| {
                effects.expr_reads_memory(&header.start) || self.starts_from_local(header)
            });
            let context: Block = outer
                .body
                .iter()
                .filter(|stmt| stmt.blocks().is_empty() && self.sets_scalar(stmt))
                .chain(&inner.body)
                .cloned()
                .collect();
            by_threads += stride_cost(&context, outer.fastest_index())
                + if is_ragged {
                    cost.max(SCATTERED) + 1
                } else {
                    0
                };
            is_asked_for |= inner.loops.iter().any(|header| {
                header
                    .directive
                    .as_ref()
                    .is_some_and(|directive| directive.vector)
            });
        }
        // In a loop that is not shared, a whole team does the work of one thread.
        if !is_asked_for {
            by_threads += stride_cost(&self.unshared_loops, outer.fastest_index());
            visit::expressions(&self.unshared_loops, &mut |expr| {
                by_lanes += 2 * SCATTERED * u32::from(matches!(expr.kind, ExprKind::Element { .. }))
            });
        }
        by_lanes < by_threads || (by_lanes == by_threads && is_asked_for)
    }

    fn starts_from_local(&self, header: &Loop) -> bool {
        header
            .start
            .as_variable()
            .is_some_and(|variable| self.kernel.declared.contains(&variable))
    }

    /// Subscripts are often built from such statements, so strides are judged with them in view.
    fn sets_scalar(&self, stmt: &Stmt) -> bool {
        match &stmt.kind {
            StmtKind::Declare { .. } => true,
            StmtKind::Assign { place, .. } => {
                place.as_variable().is_some()
                    && !matches!(place.ty, Type::Float(_) | Type::Complex(_))
            }
            _ => false,
        }
    }

    /// Whether there is one copy of the variable for the whole team, or more widely.
    fn is_in_memory(&self, variable: VarId) -> bool {
        self.planner.lowerer.module.variables[variable]
            .ty
            .is_aggregate()
            || self.kernel.escaped.contains(&variable)
            || self.planner.is_on_device(variable)
    }

    fn changes_memory(&self, uses: &Uses) -> bool {
        uses.stores_indirectly()
            || uses
                .written_outside()
                .any(|variable| self.is_in_memory(variable))
    }

    /// Whether it just sets a lane's own pointer. That an array's address is taken changes nothing yet.
    fn only_points(&self, stmt: &Stmt) -> bool {
        matches!(&stmt.kind, StmtKind::Assign { place, value }
            if place.as_variable().is_some_and(|it| !self.is_in_memory(it))
                && !self.planner.lowerer.effects.expr_writes(value))
    }

    /// Whether lanes may share out the loop: it changes none of their scalars, but by reduction.
    fn suits_lanes(&self, counted: &Loop) -> bool {
        let is_reduced = |variable| {
            counted
                .facts
                .reductions
                .iter()
                .any(|reduction| reduction.variable == variable)
        };
        self.has_lanes
            && !is_short(counted, TOO_SHORT_FOR_LANES)
            && self
                .planner
                .uses(&counted.body)
                .written_outside()
                .all(|variable| is_reduced(variable) || self.is_in_memory(variable))
    }

    /// Whether this loop, and not one inside it, should take the lanes.
    fn takes_lanes(&self, stmt: &Stmt) -> bool {
        let Some(counted) = as_parallel(stmt).filter(|counted| self.suits_lanes(counted)) else {
            return false;
        };
        let is_vector = counted.directive.as_ref().is_some_and(|it| it.vector);
        if !is_vector && any_statement(&counted.body, |inner| self.is_team_call(inner)) {
            return false;
        }
        let nest = Nest::starting_at(self.planner.lowerer, counted, |_| true);
        !any_statement(&nest.body, |inner| {
            as_parallel(inner).is_some_and(|inner| {
                self.suits_lanes(inner)
                    && stride_cost(&inner.body, inner.index)
                        < stride_cost(&inner.body, nest.fastest_index())
            })
        })
    }

    fn is_shared_out(&self, stmt: &Stmt) -> bool {
        (self.is_gang_redundant && is_shared_among_gangs(stmt))
            || as_parallel(stmt).is_some_and(|counted| self.suits_lanes(counted))
            || self.is_team_call(stmt)
    }

    fn block(&mut self, block: Block) -> Vec<Node> {
        let mut nodes = Vec::new();
        for stmt in block {
            self.statement(stmt, &mut nodes);
        }
        nodes
    }

    fn statement(&mut self, stmt: Stmt, nodes: &mut Vec<Node>) {
        let uses = Uses::of_one(&stmt, &self.planner.lowerer.effects);
        let holds_shared_loop = any_statement(std::slice::from_ref(&stmt), |inner| {
            self.is_shared_out(inner)
        });
        let needs_leader = self.has_lanes && self.changes_memory(&uses) && !self.only_points(&stmt);
        if !holds_shared_loop && has_loop(std::slice::from_ref(&stmt)) {
            self.unshared_loops.push(stmt.clone());
        }
        if let StmtKind::Declare { variable, length } = &stmt.kind {
            if self.has_lanes && self.is_in_memory(*variable) {
                self.is_stuck |= !self.calls.is_in_routine
                    && self
                        .planner
                        .bytes_before_launch(*variable, length.as_ref(), &self.kernel.written)
                        .is_none();
                self.storage.insert(*variable);
            }
            nodes.push(Node::Plain(stmt));
        } else if self.is_team_call(&stmt) {
            if let Some(store) = self.calls.make(self.planner.lowerer, &stmt, nodes) {
                self.statement(store, nodes);
            }
        } else if self.is_gang_redundant && is_shared_among_gangs(&stmt) {
            self.gang_loop(stmt, nodes);
        } else if !self.holds_gang_loop(&stmt) && self.takes_lanes(&stmt) {
            self.spread_with_lanes(Workers::Lanes, stmt, nodes);
        } else if !holds_shared_loop && !needs_leader {
            nodes.push(Node::Plain(stmt));
        } else if !holds_shared_loop && !self.planner.jumps.cross(&stmt) && !returns(&stmt) {
            let broadcast = uses
                .written_outside()
                .filter(|variable| !self.is_in_memory(*variable))
                .collect();
            push_for_leader(nodes, stmt, broadcast);
        } else {
            let mut header = Uses::default();
            header.add_own(&stmt, &self.planner.lowerer.effects);
            self.is_stuck |= self.has_lanes && self.changes_memory(&header);
            nodes.push(structured(stmt, &mut |inner| self.block(inner)));
        }
    }

    fn holds_gang_loop(&self, stmt: &Stmt) -> bool {
        self.is_gang_redundant && any_statement(std::slice::from_ref(stmt), is_shared_among_gangs)
    }

    fn gang_loop(&mut self, stmt: Stmt, nodes: &mut Vec<Node>) {
        let Some(counted) = as_parallel(&stmt) else {
            return;
        };
        forget_index(nodes, counted);
        let on_lanes_too = counted
            .directive
            .as_ref()
            .is_some_and(|directive| directive.vector || directive.worker);
        let has_inner_level = any_statement(&counted.body, |inner| {
            as_parallel(inner).is_some_and(|inner| inner.directive.is_some())
                || self.is_team_call(inner)
        });
        if on_lanes_too && !has_inner_level && self.suits_lanes(counted) {
            return self.spread_with_lanes(Workers::Threads, stmt, nodes);
        }
        let depth = counted
            .directive
            .as_ref()
            .map_or(1, |directive| directive.depth);
        let nest = Nest::starting_at(self.planner.lowerer, counted, |inner| {
            depth > 1 && inner.directive.is_none()
        });
        self.planner
            .lowerer
            .schedule
            .note_spread(Workers::Teams, &nest.loops);
        self.planner
            .lowerer
            .schedule
            .note_reductions(counted, self.planner.lowerer.module);
        self.is_gang_redundant = false;
        let body = self.block(nest.body);
        self.is_gang_redundant = true;
        nodes.push(Node::Spread {
            over: Workers::Teams,
            loops: nest.loops,
            walk: Walk::Single,
            body,
        });
    }

    fn spread_with_lanes(&mut self, over: Workers, mut stmt: Stmt, nodes: &mut Vec<Node>) {
        let Some(counted) = as_parallel(&stmt) else {
            return;
        };
        forget_index(nodes, counted);
        let lowerer = &mut *self.planner.lowerer;
        lowerer.schedule.note_reductions(counted, lowerer.module);
        let reductions = counted.facts.reductions.clone();
        let partials: Vec<_> = reductions
            .iter()
            .map(|reduction| split_off(lowerer.module, std::slice::from_mut(&mut stmt), reduction))
            .collect();
        let Some(counted) = as_parallel(&stmt) else {
            return;
        };
        let nest = Nest::starting_at(lowerer, counted, |_| true);
        lowerer.schedule.note_spread(over, &nest.loops);
        nodes.extend(plain(
            partials
                .iter()
                .flat_map(|partial| partial.start(lowerer.module))
                .collect(),
        ));

        let walk = if over == Workers::Lanes && is_small(&nest.body) {
            Walk::Runs
        } else {
            Walk::Single
        };
        let needs_barriers = self.changes_memory(&self.planner.uses(&nest.body));
        let previous = nodes
            .iter()
            .rfind(|node| !matches!(node, Node::Plain(it) if only_declares(it)));
        if needs_barriers && !matches!(previous, Some(Node::Sync)) {
            nodes.push(Node::Sync);
        }
        nodes.push(Node::Spread {
            over,
            loops: nest.loops.clone(),
            walk,
            body: plain(nest.body.clone()),
        });
        nodes.extend(needs_barriers.then_some(Node::Sync));
        self.lane_nests.push(nest);
        for partial in partials {
            let finish = partial.finish(self.planner.lowerer.module);
            if !self.kept_by_lanes.contains(&partial.target) {
                nodes.push(Node::TeamReduce(partial));
            }
            self.statement(finish, nodes);
        }
    }
}

fn returns(stmt: &Stmt) -> bool {
    any_statement(std::slice::from_ref(stmt), |inner| {
        matches!(inner.kind, StmtKind::Return(_))
    })
}

/// Neighbouring statements share one pair of barriers.
fn push_for_leader(nodes: &mut Vec<Node>, stmt: Stmt, variables: Vec<VarId>) {
    match nodes.as_mut_slice() {
        [.., Node::Leader { body, broadcast }, Node::Sync] => {
            body.push(stmt);
            broadcast.extend(variables);
            return;
        }
        [.., Node::Sync] => {}
        _ => nodes.push(Node::Sync),
    }
    nodes.extend([
        Node::Leader {
            body: vec![stmt],
            broadcast: variables,
        },
        Node::Sync,
    ]);
}
