//! Chooses how threads take each piece of a region. Where the best way depends on sizes that are
//! known only at launch, there is a kernel for each way and the stub picks.

use accc_analysis::stride::{Stride, Strides};
use accc_ir::{BinaryOp, Block, Callee, Expr, ExprKind, Loop, Module, Span, Stmt, Type, visit};

use super::Planner;
use super::launch::Draft;
use super::restructure::accesses::Accesses;
use super::restructure::rebuilt;
use super::short::is_window;
use super::staging::SHORTEST_LOOP;
use super::team::Team;
use crate::build::{long, wide};
use crate::nest::Nest;
use crate::privatise::replace_with_local;
use crate::program::{Node, Partial, Shape, Walk, Workers, plain};
use crate::reduction::split_off;
use crate::schedule::GPU_CODE;
use crate::sharing::reductions_of;
use crate::uses::{as_parallel, has_loop, has_parallel_loop, is_small};

/// With fewer iterations than this, a thread for each leaves most of a card idle.
const ENOUGH_THREADS: i32 = 16384;

/// An outermost parallel loop, ready to be made into kernels.
pub(super) struct Work {
    pub span: Span,
    /// The loop as it was written, on which remarks are made.
    pub outer: Loop,
    pub source: Block,
    pub nest: Nest,
    pub results: Vec<Partial>,
    pub iterations: Option<Expr>,
}

/// One thread starts the totals of an intrinsic such as `maxval` and uses them, and no loop is lost by that.
fn serial_heading(module: &Module, block: &Block) -> &'static str {
    let is_total = |it: &Expr| {
        it.as_variable()
            .is_some_and(|id| module.variables[id].is_implied)
    };
    let uses_total = |stmt: &Stmt| stmt.expressions().iter().any(|it| it.any(&is_total));
    let is_declaration = |stmt: &Stmt| matches!(stmt.kind, accc_ir::StmtKind::Declare { .. });
    let is_helper =
        block.iter().any(uses_total) && block.iter().all(|it| uses_total(it) || is_declaration(it));
    match is_helper && !has_loop(block) {
        true => "A small kernel starts or finishes the reduction",
        false => "Accelerator serial kernel generated",
    }
}

impl Planner<'_, '_> {
    pub(super) fn launch_serial(&mut self, mut block: Block) -> Vec<Node> {
        let Some(span) = block.first().map(|first| first.span) else {
            return Vec::new();
        };
        let helpers = &self.lowerer.helper_kernels;
        let is_users = |it: &&Stmt| {
            !matches!(it.kind, accc_ir::StmtKind::Declare { .. }) && !helpers.contains_key(&it.span)
        };
        let shown = block
            .iter()
            .find(is_users)
            .filter(|_| helpers.contains_key(&span));
        let heading = serial_heading(self.lowerer.module, &block);
        self.report_kernel(&block, shown.map_or(span, |it| it.span), heading);
        // One thread can keep the device's scalars in registers until it is done.
        let (uses, is_checked) = (self.uses(&block), self.lowerer.module.is_checked);
        // What a clause reduces is added to the original, which a pointer may have changed meanwhile.
        let mut reduced = Vec::from_iter(self.compute.reductions.iter().cloned());
        visit::statements(&block, &mut |stmt| {
            if let accc_ir::StmtKind::Loop(counted) = &stmt.kind {
                reduced.extend(reductions_of(counted).cloned());
            }
        });
        reduced.retain(|it| !it.implicit && !uses.stored_through.is_empty());
        for variable in uses.written_outside().filter(|variable| {
            !self.escaped.contains(variable)
                && !is_checked
                && reduced.iter().all(|it| it.variable != *variable)
        }) {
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
        let draft = Draft::new(Shape::Serial, plain(block.clone()));
        self.launch(span, &block, draft, Vec::new())
    }

    pub(super) fn launch_nest(&mut self, stmt: Stmt) -> Vec<Node> {
        let Some(work) = self.prepare(stmt) else {
            return Vec::new();
        };
        let mut nodes = self.threads_or_teams(&work);
        if self.is_main && self.lowerer.restructures {
            nodes = self.specialise(&work, nodes);
        }
        self.report_kernel(
            &work.source,
            self.lowerer.lone_nest.unwrap_or(work.span),
            GPU_CODE,
        );
        nodes
    }

    fn prepare(&mut self, stmt: Stmt) -> Option<Work> {
        let (span, outer) = (stmt.span, as_parallel(&stmt)?.clone());
        self.lowerer
            .schedule
            .note_reductions(&outer, self.lowerer.module);
        let mut source = vec![Stmt::declare(outer.index, span), stmt];
        let results = outer
            .facts
            .reductions
            .iter()
            .map(|reduction| split_off(self.lowerer.module, &mut source, reduction))
            .collect();
        let nest = Nest::starting_at(self.lowerer, as_parallel(&source[1])?, |_| true);
        Some(Work {
            span,
            outer,
            source,
            iterations: self.hint(nest.iterations()),
            nest,
            results,
        })
    }

    /// The work, with another nest.
    pub(super) fn work_like(&self, work: &Work, loops: Vec<Loop>, body: Block) -> Work {
        let nest = Nest {
            loops,
            body,
            reductions: work.nest.reductions.clone(),
        };
        Work {
            span: work.span,
            outer: work.outer.clone(),
            source: rebuilt(&nest),
            results: work.results.clone(),
            iterations: self.hint(nest.iterations()),
            nest,
        }
    }

    pub(super) fn launch_work(&mut self, work: &Work, draft: Draft) -> Vec<Node> {
        self.launch(work.span, &work.source, draft, work.results.clone())
    }

    pub(super) fn threads_or_teams(&mut self, work: &Work) -> Vec<Node> {
        let before_teams = self.lowerer.schedule.clone();
        let known = work.iterations.as_ref().and_then(Expr::as_int);
        let teams = match Team::for_nest(self, &work.source, &work.nest, work.iterations.clone()) {
            Some((teams, true)) => return self.launch_work(work, teams),
            Some((teams, _)) if known.is_some_and(|count| count < ENOUGH_THREADS.into()) => {
                return self
                    .distribute(work)
                    .unwrap_or_else(|| self.launch_work(work, teams));
            }
            teams => teams.filter(|_| known.is_none() && self.is_main),
        };
        self.lowerer.schedule = before_teams;
        let threads = self.thread_for_each(work);
        let threads = self.launch_work(work, threads);
        let Some(((teams, _), count)) = teams.zip(work.iterations.clone()) else {
            return threads;
        };
        let as_threads = self.lowerer.schedule.clone();
        let (then, how) = match self.distribute(work) {
            Some(kernels) => (kernels, "have a kernel each"),
            None => (self.launch_work(work, teams), "take the vector lanes"),
        };
        self.lowerer.schedule = as_threads;
        let note = format!("With fewer than {ENOUGH_THREADS} iterations, the loops inside {how}");
        self.lowerer.schedule.note(&work.outer, note);
        let condition = Expr::binary(
            BinaryOp::Less,
            count,
            Expr::int(ENOUGH_THREADS, Type::I64, work.span),
        );
        vec![Node::If {
            condition,
            then,
            otherwise: threads,
        }]
    }

    pub(super) fn thread_for_each(&mut self, work: &Work) -> Draft {
        // A stencil's kernel with 64-bit offsets is only held in reserve.
        let body = &work.nest.body;
        let is_small = suits_runs(&work.nest) && self.is_main && !self.is_narrow_stencil(work);
        self.walk_threads(work, body, is_small)
    }

    fn is_narrow_stencil(&self, work: &Work) -> bool {
        let body = &work.nest.body;
        self.lowerer.restructures
            && !has_loop(body)
            && Accesses::of(self.lowerer, body).is_some()
            && self.narrow_offsets(body).is_some()
    }

    /// `body` does what the nest's does.
    fn walk_threads(&mut self, work: &Work, body: &Block, is_small: bool) -> Draft {
        let mut loops = work.nest.loops.clone();
        let walk = match work.nest.crossing_loop() {
            _ if !is_small => Walk::Single,
            None => Walk::Runs,
            Some(level) => {
                let last = loops.len() - 1;
                loops[level..last].rotate_left(1);
                self.lowerer.schedule.note(
                    &work.outer,
                    "Threads take 32 x 32 tiles, since accesses run along two loops".to_owned(),
                );
                Walk::Squares
            }
        };
        Draft {
            anchor: self.anchor(&work.nest).filter(|_| walk == Walk::Runs),
            ..self.over_threads(work, loops, walk, plain(body.clone()))
        }
    }

    fn over_threads(
        &mut self,
        work: &Work,
        loops: Vec<Loop>,
        walk: Walk,
        body: Vec<Node>,
    ) -> Draft {
        self.lowerer.schedule.note_spread(Workers::Threads, &loops);
        let (over, iterations) = (Workers::Threads, work.iterations.clone());
        let spread = Node::Spread {
            over,
            loops,
            walk,
            body,
        };
        Draft::new(Shape::Threads { iterations, walk }, vec![spread])
    }

    /// Puts a faster kernel, which is right only for arrays that lie apart, before the general ones.
    fn specialise(&mut self, work: &Work, general: Vec<Node>) -> Vec<Node> {
        let at_least = |count, least| {
            let least = Expr::int(least, Type::I64, work.span);
            Expr::binary(BinaryOp::GreaterEqual, count, least)
        };
        let bins = self.lowerer.bins(&work.nest);
        let prefers_teams =
            matches!(general.last(), Some(Node::Launch(launch)) if launch.shape.has_teams());
        let (draft, condition, note) = if let Some((draft, condition)) =
            self.contraction(&work.nest)
        {
            (
                draft,
                condition,
                "Matrix product: large ones run on tiles in shared memory and registers".to_owned(),
            )
        } else if !bins.is_empty() && !prefers_teams {
            let note = format!(
                "CUDA shared memory used for atomic additions to {}",
                self.names_of(&bins)
            );
            // With few iterations, teams may take the loops inside.
            let has_choice = has_parallel_loop(&work.nest.body);
            let condition = match work.iterations.clone().filter(|_| has_choice) {
                Some(count) => at_least(count, ENOUGH_THREADS),
                None => Expr::int(1, Type::Bool, work.span),
            };
            (
                Draft {
                    bins,
                    ..self.thread_for_each(work)
                },
                condition,
                note,
            )
        } else if !prefers_teams
            && let Some(count) = work.iterations.clone()
            && let Some((body, inner_count, arrays)) = self.stage(&work.nest)
            && inner_count
                .as_int()
                .is_none_or(|it| it >= SHORTEST_LOOP.into())
        {
            let (is_wide, is_long) = (
                at_least(count, ENOUGH_THREADS),
                at_least(inner_count.clone(), SHORTEST_LOOP),
            );
            let fits = Expr::binary(
                BinaryOp::Less,
                inner_count,
                Expr::int(i32::MAX, Type::I64, work.span),
            );
            let is_long = Expr::binary(BinaryOp::And, is_long, fits);
            (
                self.over_threads(work, work.nest.loops.clone(), Walk::InWarps, body),
                Expr::binary(BinaryOp::And, is_wide, is_long),
                format!(
                    "CUDA shared memory used for {}, which all threads read alike",
                    self.names_of(&arrays)
                ),
            )
        } else {
            let general = match prefers_teams {
                true => self.copy_tables(work, general),
                false => self.lighten(work, general),
            };
            let general = self.share_sums(work, general);
            return self.single_out_product(work, general);
        };
        let mut nodes = self.fetches(&condition);
        nodes.extend(self.launch_work(work, draft));
        match nodes.pop() {
            Some(Node::Launch(launch))
                if !launch.restricted.is_empty() && launch.scratch.is_empty() =>
            {
                self.lowerer.schedule.note(&work.outer, note);
                nodes.push(Node::Specialised {
                    condition,
                    launch,
                    otherwise: general,
                });
                nodes
            }
            _ => general,
        }
    }

    /// Puts a kernel that needs fewer loads, or less arithmetic for its addresses, before the general ones.
    fn lighten(&mut self, work: &Work, general: Vec<Node>) -> Vec<Node> {
        let (restricted, apart) = self.restrictable(&work.source, &self.uses(&work.source));
        let is_small = suits_runs(&work.nest);
        if is_small && !self.is_narrow_stencil(work) {
            return general;
        }
        let jammed = (!restricted.is_empty()).then(|| self.jam(&work.nest));
        let (draft, mut conditions, note) = if let Some((loops, body, tests)) = jammed.flatten() {
            let jammed = self.work_like(work, loops, body);
            let schedule = self.lowerer.schedule.clone();
            let draft = self.walk_threads(&jammed, &jammed.nest.body, false);
            self.lowerer.schedule = schedule;
            let note = "In large nests, each thread runs the inner loops of four iterations as one";
            (draft, tests, note)
        } else if !restricted.is_empty()
            && let Some(body) = self.merge_sweeps(&work.nest.body)
        {
            let note = "Each thread runs neighbouring inner loops over the same arrays as one";
            (self.walk_threads(work, &body, false), Vec::new(), note)
        } else if let Some((body, tests)) = self.narrow_offsets(&work.nest.body) {
            let note = "Offsets have 32 bits, if the arrays are contiguous and small enough";
            (self.walk_threads(work, &body, is_small), tests, note)
        } else {
            return general;
        };
        if has_parallel_loop(&work.nest.body) {
            let enough = long(ENOUGH_THREADS, work.span);
            conditions.extend(
                work.iterations
                    .iter()
                    .map(|it| wide(BinaryOp::GreaterEqual, it, &enough)),
            );
        }
        self.lowerer.schedule.note(&work.outer, note.to_owned());
        let lighter = self.assuming_apart(&apart, |it| it.launch_work(work, draft));
        self.choose(conditions, apart, lighter, general)
    }

    pub(super) fn names_of(&self, arrays: &[accc_ir::VarId]) -> String {
        let names: Vec<&str> = arrays
            .iter()
            .map(|&array| self.lowerer.module.variables[array].name.as_str())
            .collect();
        names.join(",")
    }

    /// Launches a whole region, once for each gang.
    pub(super) fn launch_gangs(&mut self, body: Block, gangs: crate::Gangs) -> Vec<Node> {
        for stmt in gangs.before {
            if let accc_ir::StmtKind::Declare { variable, length } = stmt.kind {
                self.move_to_device(variable, length);
            }
        }
        let mut nodes = self.launch_whole(body, gangs.count, gangs.results);
        nodes.extend(self.steer(gangs.after));
        nodes
    }

    pub(super) fn launch_whole(
        &mut self,
        body: Block,
        gangs: Option<Expr>,
        results: Vec<Partial>,
    ) -> Vec<Node> {
        let draft = Team::for_region(self, &body, gangs);
        self.report_kernel(&body, self.span, GPU_CODE);
        self.launch(self.span, &body, draft, results)
    }
}

pub(super) fn is_long_function(name: &str) -> bool {
    const LONG: [&str; 9] = [
        "exp", "log", "pow", "sin", "cos", "tan", "erf", "atan", "acos",
    ];
    LONG.iter().any(|it| name.starts_with(it))
}

/// Whether a thread gains by taking several iterations, whose loads it overlaps or shares.
fn suits_runs(nest: &Nest) -> bool {
    const MOST_LONG_CALLS: usize = 1;
    // Each has a branch, past which no load of the next iteration moves.
    const MOST_DIVISIONS: usize = 2;
    let (body, strides) = (&nest.body, Strides::within(&nest.body));
    let (mut long_calls, mut divisions, mut gathers) = (0, 0, false);
    visit::expressions(body, &mut |expr| {
        // Windows at places that the data chooses share no loads.
        gathers |= matches!(expr.kind, ExprKind::Element { .. })
            && has_loop(body)
            && matches!(strides.of(expr, nest.fastest_index()), Stride::Irregular);
        let is_division = matches!(expr.kind, ExprKind::Binary(BinaryOp::Divide, ..));
        divisions += usize::from(is_division && expr.ty == Type::F64);
        if let ExprKind::Call {
            callee: Callee::Library(name),
            ..
        } = expr.kind
        {
            long_calls += usize::from(is_long_function(name));
        }
    });
    long_calls <= MOST_LONG_CALLS
        && divisions <= MOST_DIVISIONS
        && (is_small(body) || is_window(body) && !gathers)
}
