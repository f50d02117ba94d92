//! Builds the IR of a file's constructs, typing only the names that they reach.

mod absent;
mod addresses;
mod aliases;
mod arguments;
mod arithmetic;
mod arrays;
mod assignments;
mod atomic;
mod bind;
mod bits;
mod branches;
mod callees;
mod calls;
mod characters;
mod clauses;
mod commons;
mod composed;
mod concurrent;
mod constructors;
mod data_statements;
mod deep_copy;
mod defined_assignments;
mod designators;
mod evaluate;
mod expressions;
mod externals;
mod formatted;
mod frames;
mod host_bounds;
mod inquiries;
mod intrinsics;
mod jumps;
pub mod lifetimes;
mod masked;
mod missing_declare;
mod models;
mod neighbours;
mod nests;
mod objects;
mod output;
mod overlaps;
mod pointers;
mod privates;
mod published;
mod real_index;
mod reallocation;
mod records;
mod reductions;
mod routines;
mod selectors;
mod statements;
mod structures;
mod tables;
mod transformations;
mod values;
mod variables;
mod views;

use std::collections::{HashMap, HashSet};

use accc_directive::{Kind, Result};
use accc_ir::{
    Block, Construct, ConstructKind, DataAction, Label, Module, Notation, StmtKind, VarId, visit,
};
use accc_source::{Report, SourceMap, Span};

use crate::Kinds;
use crate::outline::Outline;
use crate::outline::flow::Flow;
use crate::outline::liveness::Liveness;
use crate::outline::regions::Region;
use crate::outline::scopes::{Entity, EntityKey, ScopeId};
use crate::splice::Word;
use crate::words::HostVariable;
use values::Value;

pub use intrinsics::{HOST_SUBROUTINES, is_intrinsic, is_intrinsic_subroutine};
pub use variables::host_variable;

/// Whether a jump goes past the end of a construct or to the end of a loop's body.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Jump {
    Exit,
    Cycle,
}

/// What the text being read belongs to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Reader {
    /// A clause of a directive in host code.
    Clause,
    /// The body of a compute construct.
    Region,
    Routine,
    Declaration,
}

impl Reader {
    fn names_host(self) -> bool {
        matches!(self, Self::Clause | Self::Region)
    }
}

pub struct Builder<'a, 'r> {
    outline: &'a Outline<'a>,
    map: &'a SourceMap,
    declared_bounds: host_bounds::DeclaredBounds<'a>,
    report: &'r mut Report,
    pub module: Module,
    /// How the host computes the word for each of its variables.
    pub words: HashMap<VarId, Word>,
    /// For each `host_data` construct.
    pub views: HashMap<usize, Vec<crate::host_data::View>>,
    kinds: Kinds,
    reader: Reader,
    /// The host's variables that the current construct uses, with the name and place of a use.
    named: HashMap<VarId, (&'a str, Span)>,
    /// For each region: the variables that `declare` keeps on the device.
    lasting: Vec<Vec<lifetimes::Mention<'a>>>,
    /// By their first name, their path, and whether they are pointers.
    variables: HashMap<(EntityKey<'a>, String, bool), VarId>,
    namings: HashMap<VarId, variables::Naming<'a>>,
    selectors: HashMap<EntityKey<'a>, (values::Scalar, usize, bool)>,
    lessons: overlaps::Lessons<'a>,
    /// The scalars that a directive has put on the device, where they may have changed since.
    mapped: HashSet<VarId>,
    records: records::Records<'a>,
    frames: Vec<frames::Frame<'a>>,
    /// The variables of the frames.
    bound: HashMap<EntityKey<'a>, objects::Object>,
    pointers: pointers::Pointers<'a>,
    routines: routines::Routines<'a>,
    /// Another file's procedure with no directive counts as `routine seq`.
    pub implies_routines: bool,
    published: published::Published<'a>,
    bindings: bind::Bindings<'a>,
    captures: accc_ir::captures::Captures,
    overloads: HashMap<(ScopeId<'a>, String), Vec<Entity<'a>>>,
    /// The keys of all generics in reach, among which are those that types bind.
    bound_operators: HashSet<String>,
    text_functions: characters::TextFunctions<'a>,
    /// The procedures whose source device code holds.
    pub called: Vec<ScopeId<'a>>,
    /// The modules whose source was needed and is not at hand.
    pub wanted: Vec<String>,
    tables: HashMap<EntityKey<'a>, VarId>,
    parameters: HashMap<EntityKey<'a>, Value>,
    /// By the first statement of the construct that they belong to.
    labels: HashMap<(usize, Jump), Label>,
    destinations: HashMap<ScopeId<'a>, jumps::Destinations>,
    /// What must run before the statement being built; none outside statements.
    pending: Option<Block>,
    /// The indices of the `forall`, `do concurrent` and implied `do` loops around, innermost last.
    indices: Vec<(&'a str, Value)>,
    /// Where names are looked up: in the code being built, or where a declaration being read stands.
    scope: ScopeId<'a>,
    expression_depth: usize,
    /// How many calls have been built of functions that are not `pure`.
    impure_calls: usize,
    block_depth: usize,
}

impl<'a, 'r> Builder<'a, 'r> {
    pub fn new(
        outline: &'a Outline<'a>,
        map: &'a SourceMap,
        scope: ScopeId<'a>,
        kinds: Kinds,
        report: &'r mut Report,
    ) -> Self {
        Self {
            outline,
            map,
            declared_bounds: HashMap::new(),
            report,
            module: Module::new(Notation::Fortran),
            words: HashMap::new(),
            views: HashMap::new(),
            named: HashMap::new(),
            variables: HashMap::new(),
            kinds,
            lasting: Vec::new(),
            reader: Reader::Declaration,
            namings: HashMap::new(),
            selectors: HashMap::new(),
            lessons: Default::default(),
            mapped: HashSet::new(),
            records: Default::default(),
            frames: Vec::new(),
            bound: HashMap::new(),
            pointers: Default::default(),
            routines: Default::default(),
            implies_routines: false,
            published: Default::default(),
            bindings: Default::default(),
            captures: Default::default(),
            overloads: HashMap::new(),
            bound_operators: (outline.scopes.all.iter())
                .flat_map(|(_, it)| it.generics.keys().cloned())
                .collect(),
            text_functions: characters::TextFunctions::new(&outline.scopes),
            called: Vec::new(),
            wanted: Vec::new(),
            tables: HashMap::new(),
            parameters: HashMap::new(),
            labels: HashMap::new(),
            destinations: HashMap::new(),
            pending: None,
            indices: Vec::new(),
            scope,
            expression_depth: 0,
            impure_calls: 0,
            block_depth: 0,
        }
    }

    /// Adds the region's construct to the module, or reports why not. Gives the names that it uses.
    pub fn add(
        &mut self,
        region: &Region<'a>,
        flow: &Flow,
        liveness: &mut Liveness<'a>,
    ) -> HashMap<VarId, HostVariable> {
        let reported = self.report.diagnostics.len();
        let built = (flow.check_no_jump_crosses(self.outline, region))
            .and_then(|()| self.settled_construct(region, flow, liveness))
            .map_err(|fault| self.report.push(fault));
        let mut said = self.report.diagnostics[reported..].iter();
        let is_sound = said.all(|it| it.severity != accc_source::Severity::Error);
        // Regions and constructs share their numbers, so one at fault leaves a stand-in.
        let stand_in = || Construct {
            kind: ConstructKind::Wait,
            span: region.directive.span,
            function: String::new(),
            condition: None,
            queue: None,
            waits: None,
            data: Vec::new(),
        };
        let construct = built.ok().filter(|_| is_sound).unwrap_or_else(stand_in);
        self.lasting.push(self.lasting_needs(&construct));
        self.module.constructs.push(construct);
        self.spellings(Some(region.scope))
    }

    /// How the directive that has just been built can write each of its variables.
    fn spellings(&mut self, scope: Option<ScopeId<'a>>) -> HashMap<VarId, HostVariable> {
        let mut named: Vec<_> = self.named.drain().collect();
        named.sort_by_key(|(variable, _)| *variable);
        let spell = |(variable, (written, span)): (VarId, (&str, Span))| {
            let spelling = self.spelling(variable, written, scope, span);
            Some((
                variable,
                spelling.map_err(|fault| self.report.push(fault)).ok()?,
            ))
        };
        named.into_iter().filter_map(spell).collect()
    }

    /// Builds the construct until what it took on trust holds.
    fn settled_construct(
        &mut self,
        region: &Region<'a>,
        flow: &Flow,
        liveness: &mut Liveness<'a>,
    ) -> Result<Construct> {
        self.lessons = overlaps::Lessons {
            changing: self.mapped.clone(),
            ..Default::default()
        };
        loop {
            let reported = self.report.diagnostics.len();
            let (pointers, construct) = self.with_stand_ins(region.statements(), |this| {
                this.construct(region, flow, liveness)
            });
            let mut construct = construct?;
            if let ConstructKind::Compute(compute) = &mut construct.kind {
                compute.body.splice(0..0, pointers);
            }
            let may_change = construct
                .data
                .iter()
                .filter(|item| item.section.ranges.is_empty() && item.action != DataAction::CopyIn);
            self.mapped.extend(may_change.map(|item| item.variable));
            self.lessons.changing.extend(&self.mapped);
            match &construct.kind {
                ConstructKind::Compute(compute)
                    if self.report.diagnostics.len() == reported
                        && self.learn_from(compute, &construct.data)? =>
                {
                    self.named.clear()
                }
                _ => return Ok(construct),
            }
        }
    }

    /// The declaration of a variable that is all of one, under a name of its own.
    fn entity_of(&self, variable: VarId) -> Option<&Entity<'a>> {
        let naming = self.namings.get(&variable)?;
        (!naming.is_part && naming.first.symbol.selector().is_none()).then_some(&naming.first)
    }

    fn construct(
        &mut self,
        region: &Region<'a>,
        flow: &Flow,
        liveness: &mut Liveness<'a>,
    ) -> Result<Construct> {
        let scopes = &self.outline.scopes;
        let function = scopes.all[scopes.unit(region.scope)].name;
        (self.scope, self.reader) = (region.scope, Reader::Clause);
        let mut construct = region
            .directive
            .construct(function, &mut self.clauses(region.first))?;
        self.apply_host_data(region, &mut construct)?;
        if let ConstructKind::Compute(compute) = &mut construct.kind {
            self.reader = Reader::Region;
            compute.body = match region.directive.kind {
                Kind::Combined(_) => self.directed_loop(region.directive, region.first)?,
                _ => self.block(region.first + 1..region.last),
            };
            if !self.report.has_errors() {
                compute.obstacles = self.reallocations(region, flow);
            }
            self.pack_private_arrays(&mut compute.body, &compute.private);
            self.cover_parts(&mut construct.data, &region.enclosing_data)?;
            compute.enclosing_data.clone_from(&region.enclosing_data);
            (compute.enclosing_data).retain(|outer| !self.views.contains_key(outer));
            for variable in assigned_variables(&compute.body) {
                match self.entity_of(variable) {
                    Some(entity) if liveness.is_dead_after(entity, region.last) => {
                        compute.dead_after.push(variable);
                    }
                    Some(entity) if liveness.is_read_next(entity, region.last) => {
                        compute.read_after.push(variable);
                    }
                    _ => {}
                }
            }
        }
        Ok(construct)
    }

    /// Runs `read` on a declaration that stands in `scope`.
    fn in_scope<T>(&mut self, scope: ScopeId<'a>, read: impl FnOnce(&mut Self) -> T) -> T {
        let outer = (
            self.pending.take(),
            std::mem::replace(&mut self.reader, Reader::Declaration),
        );
        let result = self.in_statement_of(scope, read);
        (self.pending, self.reader) = outer;
        result
    }

    /// Runs `read` on text that stands in `scope`, as a part of the statement being built.
    fn in_statement_of<T>(&mut self, scope: ScopeId<'a>, read: impl FnOnce(&mut Self) -> T) -> T {
        let scope = self.outline.scopes.outside_type(scope);
        let outer = (
            std::mem::replace(&mut self.scope, scope),
            std::mem::take(&mut self.indices),
        );
        let result = read(self);
        (self.scope, self.indices) = outer;
        result
    }
}

/// The variable in whose own storage the place lies.
fn object_of(place: &accc_ir::Expr) -> Option<VarId> {
    use accc_ir::ExprKind::{AddressOf, Element, Member};
    match &place.kind {
        Member { record, .. } => object_of(record),
        Element { base, .. } => match &base.kind {
            AddressOf(array) => object_of(array),
            _ => None,
        },
        _ => place.as_variable(),
    }
}

fn assigned_variables(body: &Block) -> Vec<VarId> {
    let mut assigned = Vec::new();
    visit::statements(body, &mut |statement| match &statement.kind {
        StmtKind::Assign { place, .. } => assigned.extend(object_of(place)),
        StmtKind::Loop(counted) => assigned.push(counted.index),
        _ => {}
    });
    assigned.sort_unstable();
    assigned.dedup();
    assigned
}
