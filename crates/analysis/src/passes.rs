//! The passes over one compute region, in order.

use std::collections::BTreeSet;

use accc_ir::{Block, Construct, DataAction, Expr, Module, Parallelism};
use accc_source::{Report, SourceMap};

use crate::decide::{Decisions, decide};
use crate::lint::{self, Digest};
use crate::region::{self, Region};
use crate::scalars::Published;
use crate::syntax::{self, Surround};
use crate::unit::Unit;
use crate::{
    clash, copies, distances, implicit, induction, last_value, members, nesting, owned, remarks,
    scratch,
};

/// Each round of last-value rewrites goes one loop deeper.
const MAX_ROUNDS: usize = 12;

pub struct Passes<'a> {
    pub module: &'a mut Module,
    pub unit: &'a Unit,
    pub map: &'a SourceMap,
    pub report: &'a mut Report,
    /// A working copy of one of the module's constructs.
    pub construct: Construct,
}

fn body(construct: &mut Construct) -> &mut Block {
    &mut region::compute_mut(construct)
        .expect("only compute constructs are analysed")
        .body
}

/// A checked loop runs in order, which keeps its last values. Rewriting it would hide a race.
fn leave_last_values(region: &Region, decisions: &mut Decisions) {
    for (site, decision) in region.sites.iter().zip(&mut decisions.loops) {
        let is_dropped = decision
            .rewrite
            .take_if(|it| !matches!(it, last_value::Rewrite::FinalIndex));
        if is_dropped.is_some() && site.directive.is_none() {
            decision.facts.parallelism = Parallelism::Sequential;
        }
    }
}

impl Passes<'_> {
    pub fn run(mut self) -> (Construct, Digest) {
        let bounds = lint::bounds(&self.region());
        let is_kernels = region::compute_of(&self.construct)
            .is_some_and(|it| it.kind == accc_ir::ComputeKind::Kernels);
        nesting::check(body(&mut self.construct), None, is_kernels, self.report);
        if let Some(compute) = region::compute_mut(&mut self.construct) {
            crate::reduced_memory::inherit(&mut compute.body, &compute.memory_reductions);
        }
        copies::fold(body(&mut self.construct), &self.unit.effects);
        self.name_members();
        self.name_distances();
        self.privatise_scratch();
        self.close_inductions();
        // Before any loop is split, while the subscripts are as plain as they will be.
        let region = Region::new(self.module, self.unit, &self.construct);
        let (mut items, mut survey) = implicit::data_items(&region, self.report);
        let mut touches = lint::array_touches(&region, &mut survey);
        let owned = owned::find(&region, &survey, &mut items);
        self.construct.data = items;
        self.attach(owned);
        let decisions = self.keep_last_values();
        self.record(decisions);
        remarks::choices::report(self.module, &self.construct, self.report);
        remarks::uncounted_loops(&self.construct, self.report);
        let region = Region::new(self.module, self.unit, &self.construct);
        lint::check_region(&region, self.report);
        touches.extend(lint::scalar_touches(&region));
        (self.construct, Digest { bounds, touches })
    }

    fn region(&self) -> Region<'_> {
        Region::new(self.module, self.unit, &self.construct)
    }

    fn name_members(&mut self) {
        let places = members::find(&self.region());
        if let Some(compute) = region::compute_mut(&mut self.construct) {
            members::replace(self.module, compute, places);
        }
    }

    fn attach(&mut self, pointers: Vec<(Expr, DataAction)>) {
        let mut items = Vec::new();
        for (place, action) in pointers {
            let variable = members::variable_for(self.module, place);
            items.push(implicit::attached(&self.region(), variable, action));
        }
        let mut announced = items.clone();
        announced.retain(|it| it.action != DataAction::NoCreate);
        announced.dedup_by(|one, other| one.text == other.text);
        remarks::data(&self.construct, &announced, "implicit ", self.report);
        self.construct.data.extend(items);
        remarks::containers(&self.construct, self.report);
    }

    fn name_distances(&mut self) {
        let found = distances::find(&self.region());
        distances::replace(self.module, body(&mut self.construct), found);
    }

    /// Keeps the copies that a parallel loop needs.
    fn privatise_scratch(&mut self) {
        let mut found = scratch::find(&self.region());
        if found.is_empty() {
            return;
        }
        let mut trial = self.construct.clone();
        scratch::apply(self.module, body(&mut trial), &found);
        let inductions = induction::find(&Region::new(self.module, self.unit, &trial));
        induction::apply(self.module, body(&mut trial), &inductions);
        let region = Region::new(self.module, self.unit, &trial);
        let decisions = decide(&region, &Published::new(), true);
        found.retain(|scratch| {
            let mut loops = region.ancestors(scratch.number).chain([scratch.number]);
            loops.any(|number| decisions.loops[number].facts.parallelism != Parallelism::Sequential)
        });
        for scratch in scratch::apply(self.module, body(&mut self.construct), &found) {
            let name = &self.module.variables[scratch.variable].name;
            let text = format!("Generating implicit private({name})");
            self.report
                .remark("private", &self.construct.function, scratch.span, text);
        }
    }

    /// Tries every induction variable, and keeps those whose loops then run in parallel.
    fn close_inductions(&mut self) {
        let mut inductions = induction::find(&self.region());
        if inductions.is_empty() {
            return;
        }
        let mut trial = self.construct.clone();
        induction::apply(self.module, body(&mut trial), &inductions);
        let decisions = decide(
            &Region::new(self.module, self.unit, &trial),
            &Published::new(),
            true,
        );
        inductions.retain(|induction| {
            let nest = &decisions.loops[induction.number..][..induction.levels];
            nest.iter()
                .any(|decision| decision.facts.parallelism != Parallelism::Sequential)
        });
        induction::apply(self.module, body(&mut self.construct), &inductions);
        for induction in inductions {
            let text = format!(
                "Induction variable {} replaced by its closed form",
                self.module.variables[induction.variable].name
            );
            self.report
                .remark("induction", &self.construct.function, induction.span, text);
        }
    }

    /// Decides the loops, rewriting the outermost that need it until none does.
    fn keep_last_values(&mut self) -> Decisions {
        let (mut published, function) = (Published::new(), self.construct.function.clone());
        for _ in 0..MAX_ROUNDS {
            let region = self.region();
            let mut decisions = decide(&region, &published, true);
            if self.module.is_checked {
                leave_last_values(&region, &mut decisions);
            }
            let has_rewrite = |number: usize| decisions.loops[number].rewrite.is_some();
            let outermost: BTreeSet<usize> = (0..region.sites.len())
                .filter(|number| {
                    has_rewrite(*number) && !region.ancestors(*number).any(has_rewrite)
                })
                .collect();
            if outermost.is_empty() {
                return decisions;
            }
            syntax::edit_loops(body(&mut self.construct), &mut 0, &mut |number, counted| {
                match &decisions.loops[number].rewrite {
                    Some(rewrite) if outermost.contains(&number) => {
                        let text = "Last iteration's values kept for use after the loop";
                        let span = decisions.loops[number].span;
                        (self.report).remark("last-value", &function, span, text);
                        last_value::apply(self.module, counted, rewrite, &mut published)
                    }
                    _ => Surround::default(),
                }
            });
        }
        decide(&self.region(), &published, false)
    }

    fn record(&mut self, decisions: Decisions) {
        let Decisions {
            mut loops,
            overlap_tests,
        } = decisions;
        syntax::edit_loops(body(&mut self.construct), &mut 0, &mut |number, counted| {
            counted.facts = std::mem::take(&mut loops[number].facts);
            Surround::default()
        });
        // A peeled iteration repeats the loops inside it; only the first of each is reported.
        let mut reported = BTreeSet::new();
        for mut decision in loops {
            clash::describe(&mut decision, self.map);
            decision
                .warning
                .into_iter()
                .for_each(|warning| self.report.push(warning));
            for (code, text) in decision
                .remarks
                .into_iter()
                .filter(|(_, text)| reported.insert((decision.span, text.clone())))
            {
                self.report
                    .remark(code, &self.construct.function, decision.span, text);
            }
        }
        if let Some(compute) = region::compute_mut(&mut self.construct) {
            compute.overlap_tests = overlap_tests;
        }
    }
}
