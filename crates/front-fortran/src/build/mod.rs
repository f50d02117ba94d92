//! Builds the IR of a file's constructs, typing only the names that they reach.

mod arithmetic;
mod arrays;
mod assignments;
mod atomic;
mod bits;
mod characters;
mod clauses;
mod concurrent;
mod constructors;
mod evaluate;
mod expressions;
mod inquiries;
mod intrinsics;
mod jumps;
mod masked;
mod models;
mod nests;
mod output;
mod privates;
mod real_index;
mod reductions;
mod statements;
mod tables;
mod transformations;
mod values;
mod variables;

use std::collections::HashMap;

use accc_directive::{Kind, Result};
use accc_ir::{Block, Construct, ConstructKind, Label, Module, Notation, StmtKind, VarId, visit};
use accc_source::{Report, SourceMap};

use crate::outline::Outline;
use crate::outline::liveness::Liveness;
use crate::outline::regions::Region;
use crate::outline::scopes::{Entity, EntityKey, ScopeId};
use crate::splice::{HostVariable, Word};
use values::Value;

pub use intrinsics::is_intrinsic;
pub use variables::host_variable;

/// Whether a jump goes past the end of a construct or to the end of a loop's body.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Jump {
    Exit,
    Cycle,
}

pub struct Builder<'a, 'r> {
    outline: &'a Outline<'a>,
    map: &'a SourceMap,
    report: &'r mut Report,
    pub module: Module,
    /// How the host computes the word for each of its variables.
    pub words: HashMap<VarId, Word>,
    /// The variables that the current construct uses, as it names them.
    named: HashMap<VarId, HostVariable>,
    variables: HashMap<EntityKey<'a>, VarId>,
    entities: HashMap<VarId, Entity<'a>>,
    parameters: HashMap<EntityKey<'a>, Value>,
    /// By the first statement of the construct that they belong to.
    labels: HashMap<(usize, Jump), Label>,
    destinations: HashMap<ScopeId<'a>, jumps::Destinations>,
    /// What must run before the statement being built; none outside statements.
    pending: Option<Block>,
    /// The indices of the `forall`, `do concurrent` and implied `do` loops around, innermost last.
    indices: Vec<(&'a str, Value)>,
    /// The scope of the current construct.
    construct_scope: ScopeId<'a>,
    /// Where names are looked up: there, or where a declaration being read stands.
    scope: ScopeId<'a>,
    expression_depth: usize,
    block_depth: usize,
}

impl<'a, 'r> Builder<'a, 'r> {
    pub fn new(
        outline: &'a Outline<'a>,
        map: &'a SourceMap,
        scope: ScopeId<'a>,
        report: &'r mut Report,
    ) -> Self {
        Self {
            outline,
            map,
            report,
            module: Module::new(Notation::Fortran),
            words: HashMap::new(),
            named: HashMap::new(),
            variables: HashMap::new(),
            entities: HashMap::new(),
            parameters: HashMap::new(),
            labels: HashMap::new(),
            destinations: HashMap::new(),
            pending: None,
            indices: Vec::new(),
            construct_scope: scope,
            scope,
            expression_depth: 0,
            block_depth: 0,
        }
    }

    /// Adds the region's construct to the module, or reports why not. Gives the names that it uses.
    pub fn add(
        &mut self,
        region: &Region<'a>,
        liveness: &mut Liveness<'a>,
    ) -> HashMap<VarId, HostVariable> {
        (self.scope, self.construct_scope) = (region.scope, region.scope);
        match self.construct(region, liveness) {
            Ok(construct) => self.module.constructs.push(construct),
            Err(fault) => self.report.push(fault),
        }
        std::mem::take(&mut self.named)
    }

    fn construct(&mut self, region: &Region<'a>, liveness: &mut Liveness<'a>) -> Result<Construct> {
        let scopes = &self.outline.scopes;
        let function = scopes.all[scopes.unit(region.scope)].name;
        let mut construct = region
            .directive
            .construct(function, &mut self.clauses(region.first))?;
        if let ConstructKind::Compute(compute) = &mut construct.kind {
            compute.body = match region.directive.kind {
                Kind::Combined(_) => self.directed_loop(region.directive, region.first)?,
                _ => self.block(region.first + 1..region.last),
            };
            self.pack_private_arrays(&mut compute.body, &compute.private);
            compute.enclosing_data.clone_from(&region.enclosing_data);
            compute.dead_after = assigned_variables(&compute.body);
            compute.dead_after.retain(|variable| {
                self.entities
                    .get(variable)
                    .is_some_and(|entity| liveness.is_dead_after(entity, region.last))
            });
        }
        Ok(construct)
    }

    /// Runs `read` on a declaration that stands in `scope`.
    fn in_scope<T>(&mut self, scope: ScopeId<'a>, read: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.scope, scope);
        let statement = (self.pending.take(), std::mem::take(&mut self.indices));
        let result = read(self);
        (self.pending, self.indices) = statement;
        self.scope = outer;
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
