//! The constructs that `declare` implies.
//!
//! In a procedure it is a `data` construct around the body. A module's variable is put on the
//! device before each directive that uses it, unless it is there already, and by `allocate`.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use accc_directive::{Result, unsupported};
use accc_ir::{Construct, ConstructKind, DataAction, DataItem, DataModifiers, Span, VarId};

use super::designators::Reached;
use super::values::Scalar;
use super::{Builder, Reader, host_variable};
use crate::outline::Outline;
use crate::outline::allocations::{Named, Part, Reallocation, is_lasting};
use crate::outline::declares::Declare;
use crate::outline::regions::Region;
use crate::outline::scopes::{Entity, ScopeId, ScopeKind};
use crate::splice::{Insertion, lines};
use crate::syntax::openmp;
use crate::syntax::statement::Form;
use crate::words::{HostVariable, describer, watch};

/// The variable that stands for a watched condition.
pub const HOLDS: &str = "accc_holds";

/// A variable, with the name and the place of a use.
pub type Mention<'a> = (Entity<'a>, &'a str, Span);

/// When a call runs, in relation to a statement.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Moment {
    /// Once, as control first falls through to it.
    Ahead,
    /// Whenever it is about to act.
    Before,
    After,
}

fn mention<'a>(&(name, entity): &Named<'a>) -> Mention<'a> {
    (entity, name.code(), name.span())
}

#[derive(Default)]
pub struct Lifetimes {
    pub calls: BTreeMap<(usize, Moment), Vec<Insertion>>,
    /// For a statement whose condition is worked out apart: what goes before and after setting [`HOLDS`].
    pub tests: HashMap<usize, [Vec<Insertion>; 2]>,
    /// For each construct that has been added, in order.
    pub names: Vec<HashMap<VarId, HostVariable>>,
}

impl Lifetimes {
    /// Puts statements around a part of the one at `index`, inside whatever else is there.
    pub fn surround(
        &mut self,
        outline: &Outline,
        (index, part): (usize, Part),
        [before, after]: [Vec<Insertion>; 2],
    ) {
        let opening = self.calls.entry((index, Moment::Before)).or_default();
        if !matches!(part, Part::Condition) {
            opening.extend(before);
            let closing = self.calls.entry((index, Moment::After)).or_default();
            closing.splice(..0, after);
            return;
        }
        if !self.tests.contains_key(&index) {
            let statement = &outline.statements[index];
            let (moment, ends) = match statement.form {
                Form::If(_) => (Moment::After, lines(["end block"])),
                Form::Else(_) => (Moment::Ahead, lines(["end if", "end block"])),
                _ => (Moment::Ahead, Vec::new()),
            };
            let closing = self.calls.entry((statement.end, moment)).or_default();
            closing.extend(ends.into_iter().map(Insertion::Statement));
            // It becomes an inner `if`, to which a name in the next branch would not belong.
            let (next, last) = (statement.next_branch, &outline.statements[statement.end]);
            let is_named = last.text.code().replace(' ', "") != "endif";
            if is_named && matches!(statement.form, Form::Else(_)) {
                match outline.statements[next].form {
                    Form::Else(Some(_)) => {
                        self.surround(outline, (next, Part::Condition), Default::default())
                    }
                    Form::Else(None) => _ = self.calls.entry((next, Moment::Before)).or_default(),
                    _ => {}
                }
            }
        }
        let [opening, closing] = self.tests.entry(index).or_default();
        opening.extend(before);
        closing.splice(..0, after);
    }
}

impl<'a> Builder<'a, '_> {
    /// The variables in a module's `declare` that the construct just built uses.
    pub(super) fn lasting_mentions(&self) -> Vec<Mention<'a>> {
        let mut found = BTreeMap::new();
        for (variable, &(written, span)) in &self.named {
            let first = self.namings[variable].first;
            if first.symbol.lasting_action().is_some() {
                found.insert((first.symbol.origin, first.name), (first, written, span));
            }
        }
        found.into_values().collect()
    }

    /// The same, less the pointers whose targets the construct's own clauses provide for.
    pub(super) fn lasting_needs(&self, construct: &Construct) -> Vec<Mention<'a>> {
        let needs_present = |item: &DataItem| match construct.kind {
            ConstructKind::Update { if_present } | ConstructKind::HostData { if_present, .. } => {
                !if_present
            }
            _ => item.action == DataAction::Present,
        };
        let provided: HashSet<_> = (construct.data.iter())
            .filter(|item| !needs_present(item))
            .filter_map(|item| self.namings.get(&item.variable))
            .filter(|naming| naming.first.symbol.is_pointer && naming.host.path.is_empty())
            .map(|naming| naming.first.key())
            .collect();
        let mut mentions = self.lasting_mentions();
        mentions.retain(|(entity, ..)| !provided.contains(&entity.key()));
        mentions
    }

    /// Runs after the regions have been added.
    pub fn add_lifetimes(&mut self, regions: &[Region<'a>], form: crate::Form) -> Lifetimes {
        let (outline, mut lifetimes) = (self.outline, Lifetimes::default());
        for declare in &outline.declares {
            if outline.is_own(declare.scope)
                && outline.scopes.all[declare.scope].kind != ScopeKind::Module
            {
                let added = self.add_declare(declare, &mut lifetimes);
                added.unwrap_or_else(|fault| self.report.push(fault));
            }
        }
        for (id, module) in outline
            .scopes
            .all
            .iter()
            .filter(|(id, _)| outline.is_own(*id))
        {
            let names: BTreeSet<_> = module.symbols.keys().collect();
            for entity in names
                .into_iter()
                .filter_map(|name| outline.scopes.own(id, name))
            {
                if let Some(name) = outline.describer(&entity) {
                    // Device code is refused a variable whose type is not known, and so never asks.
                    let ty = self.declared_type(&entity, entity.symbol.span.unwrap_or_default());
                    let variable = host_variable(entity.name, &entity.symbol);
                    let text = describer(&name, &variable, ty.map_or(1, Scalar::bytes));
                    let calls = lifetimes
                        .calls
                        .entry((module.statements.end, Moment::Ahead))
                        .or_default();
                    calls.extend(text.into_iter().map(Insertion::Statement));
                }
            }
        }
        for (region, used) in regions.iter().zip(std::mem::take(&mut self.lasting)) {
            let call = self.add_transition(&used, false, Some(region.scope), &mut lifetimes);
            lifetimes
                .calls
                .entry((region.first, Moment::Ahead))
                .or_default()
                .extend(call);
        }
        let (allocations, reallocations) = outline.allocations();
        for allocation in allocations {
            let variables: Vec<_> = allocation.variables.iter().map(mention).collect();
            let call = self.add_transition(
                &variables,
                allocation.is_release,
                Some(allocation.scope),
                &mut lifetimes,
            );
            let moment = if allocation.is_release {
                Moment::Before
            } else {
                Moment::After
            };
            lifetimes
                .calls
                .entry((allocation.statement, moment))
                .or_default()
                .extend(call);
        }
        self.watch_reallocations(reallocations, regions, form, &mut lifetimes);
        lifetimes
    }

    /// An assignment never reallocates in a compute construct, and may not in OpenMP's `workshare`.
    fn watch_reallocations(
        &mut self,
        reallocations: Vec<Reallocation<'a>>,
        regions: &[Region<'a>],
        form: crate::Form,
        lifetimes: &mut Lifetimes,
    ) {
        let outline = self.outline;
        let on_device: HashSet<_> = regions
            .iter()
            .filter(|region| region.is_compute())
            .flat_map(|region| region.first..=region.last)
            .collect();
        let (mut scanned, mut is_shared) = (0, false);
        for reallocation in reallocations {
            let index = reallocation.statement;
            let start = outline.statements[index].line.span.range().start;
            let directives = openmp::directives(self.map.text(), scanned..start, form);
            if let Some(last) = directives
                .iter()
                .rfind(|it| it.sharing == Some("workshare"))
            {
                is_shared = !last.is_end;
            }
            scanned = start;
            if is_shared || on_device.contains(&index) {
                continue;
            }
            let variables = reallocation.variables.iter();
            let watched = variables.clone();
            let watched = watched.map(|(name, entity)| host_variable(name.code(), &entity.symbol));
            let watch = watch(&watched.collect::<Vec<_>>());
            let lasting: Vec<_> = variables.filter(|it| is_lasting(it)).map(mention).collect();
            let call = self.add_transition(&lasting, false, Some(reallocation.scope), lifetimes);
            let text = |statements: Vec<_>| statements.into_iter().map(Insertion::Statement);
            let (before, after) = (text(watch.before), text(watch.after));
            let after = after.chain(call).chain(text(watch.end));
            match reallocation.part {
                part @ (Part::Action | Part::Condition) => {
                    lifetimes.surround(outline, (index, part), [before.collect(), after.collect()])
                }
                Part::Elsewhere => {
                    let name = reallocation.variables[0].0;
                    let what = format!(
                        "in this statement, a function that may reallocate the `declare` data `{}`",
                        name.code()
                    );
                    let note = "assign the function's result to a variable first";
                    self.report
                        .push(unsupported(name.span(), what).with_note(note));
                }
            }
        }
    }

    fn add_declare(&mut self, declare: &Declare<'a>, lifetimes: &mut Lifetimes) -> Result<()> {
        let (outline, span) = (self.outline, declare.directive.span);
        let scope = &outline.scopes.all[declare.scope];
        if scope.has_unknown_flow {
            return Err(unsupported(
                span,
                "`declare` in a procedure with `entry` or `assign`",
            ));
        }
        (self.scope, self.reader) = (declare.scope, Reader::Clause);
        let construct = declare
            .directive
            .construct(scope.name, &mut self.clauses(declare.statement));
        let (lasting, names) = (self.lasting_mentions(), self.spellings(Some(declare.scope)));
        let (ahead, region) = (
            self.add_transition(&lasting, false, Some(declare.scope), lifetimes),
            self.module.constructs.len(),
        );
        self.module.constructs.push(construct?);
        lifetimes.names.push(names);

        let body = scope.statements.start..scope.body_end;
        let first = body
            .clone()
            .find(|&index| !matches!(outline.statements[index].form, Form::Specification));
        let start = lifetimes
            .calls
            .entry((first.unwrap_or(body.end), Moment::Ahead))
            .or_default();
        start.extend(ahead.into_iter().chain([Insertion::Call(region)]));
        // Leaving the procedure deallocates its own variables.
        let is_freed = |(entity, ..): &Mention| {
            entity.scope == declare.scope
                && entity.symbol.is_allocatable
                && !entity.symbol.is_saved
                && !scope.saves_all
        };
        let freed: Vec<_> = lasting.into_iter().filter(is_freed).collect();
        let release = self.add_transition(&freed, true, Some(declare.scope), lifetimes);
        for exit in outline.exits(declare.scope) {
            let calls = lifetimes.calls.entry((exit, Moment::Before)).or_default();
            calls.splice(
                0..0,
                [Insertion::EndData(region)]
                    .into_iter()
                    .chain(release.clone()),
            );
        }
        Ok(())
    }

    /// Adds an `enter data` for the variables, or an `exit data` that leaves none of them behind.
    pub(super) fn add_transition(
        &mut self,
        variables: &[Mention<'a>],
        is_release: bool,
        scope: Option<ScopeId<'a>>,
        lifetimes: &mut Lifetimes,
    ) -> Option<Insertion> {
        let &(first, _, span) = variables.first()?;
        (self.scope, self.reader) = (scope.unwrap_or(first.scope), Reader::Clause);
        let mut data = Vec::new();
        for &(entity, written, span) in variables {
            let action = entity
                .symbol
                .lasting_action()
                .filter(|_| !is_release)
                .unwrap_or(DataAction::Delete);
            let object = self
                .root_naming(written, entity, span)
                .and_then(|naming| self.host_object(naming, span));
            match object.and_then(|object| {
                self.data_item(
                    Reached {
                        object,
                        holder: None,
                    },
                    None,
                    written,
                    action,
                    span,
                )
            }) {
                Ok(item) => data.push(DataItem {
                    implicit: true,
                    // A pointer's target may belong to the program's own directives.
                    modifiers: DataModifiers {
                        only_if_absent: entity.symbol.is_pointer && !is_release,
                        ..item.modifiers
                    },
                    ..item
                }),
                Err(fault) => self.report.push(fault),
            }
        }
        let scopes = &self.outline.scopes;
        self.module.constructs.push(Construct {
            kind: if is_release {
                ConstructKind::ExitData { finalize: true }
            } else {
                ConstructKind::EnterData
            },
            span,
            function: scopes.all[scopes.unit(self.scope)].name.to_owned(),
            condition: None,
            queue: None,
            waits: None,
            data,
        });
        lifetimes.names.push(self.spellings(scope));
        Some(Insertion::Call(self.module.constructs.len() - 1))
    }
}
