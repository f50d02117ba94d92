//! Gives a loop its own copy of an array or record that its iterations only use as scratch.
//!
//! That keeps the serial program's meaning if each read in the loop follows a write of the same
//! bytes in the same iteration, and nothing reads what the loop leaves. `V d; for (…) { d.x = …; }`
//! becomes `for (…) { V d'; d'.x = …; }`.

use std::collections::BTreeMap;

use accc_ir::rename::Renaming;
use accc_ir::{Block, ComputeKind, Module, Span, Stmt, StmtKind, Type, VarId};

use crate::address::{Access, Root};
use crate::poly::Poly;
use crate::region::{Region, compute_of};
use crate::survey::Survey;
use crate::syntax::{self, Surround, Variables};
use crate::unit::Unit;
use crate::written::{self, Run};

/// Larger storage is worth a copy for each iteration only where the user asked for a parallel loop.
const SMALL_BYTES: u64 = 8 << 10;
/// Every read is compared with every write.
const MAX_ACCESSES: usize = 400;

pub struct Scratch {
    pub variable: VarId,
    /// The loop, by number.
    pub number: usize,
    pub span: Span,
}

/// The host's aggregates whose contents some region may take from before it.
pub fn carried(module: &Module, unit: &Unit) -> Variables {
    let regions = || {
        let constructs = module.constructs.iter();
        constructs.filter_map(|construct| Some((construct, compute_of(construct)?)))
    };
    let candidates: Variables = regions()
        .flat_map(|(_, compute)| compute.dead_after.iter().copied())
        .filter(|variable| module.variables[*variable].ty.is_aggregate())
        .collect();
    let mut carried = Variables::new();
    for (construct, compute) in regions() {
        let copied = compute.private.iter().filter(|private| private.initialised);
        carried.extend(copied.map(|private| private.variable));
        let mut used = Variables::new();
        accc_ir::visit::expressions(&compute.body, &mut |expr| {
            used.extend(expr.as_variable().filter(|it| candidates.contains(it)))
        });
        if used.is_empty() {
            continue;
        }
        let region = Region::new(module, unit, construct);
        let listed = region.sites.iter().flat_map(|site| site.listed_private());
        carried.extend(listed.filter(|it| it.initialised).map(|it| it.variable));
        let survey = Survey::of(&region);
        let uses = uses_by_root(&region, &survey);
        carried.extend(used.into_iter().filter(|variable| {
            let root = Root::Object(*variable);
            survey.escaped.contains(&root)
                || uses.get(&root).is_some_and(|uses| {
                    feeding_depths(module, &survey, uses)
                        .is_none_or(|reads| reads.iter().any(|(_, depth)| *depth == 0))
                })
        }));
    }
    carried
}

pub fn find(region: &Region) -> Vec<Scratch> {
    let mut has_aggregate = false;
    accc_ir::visit::expressions(&region.compute.body, &mut |expr| {
        has_aggregate |= expr.as_variable().is_some_and(|variable| {
            let declared = &region.module.variables[variable];
            declared.ty.is_aggregate()
                && (declared.origin == accc_ir::Origin::Local
                    || region.lists_private(variable)
                    || region.compute.dead_after.contains(&variable))
        })
    });
    if !has_aggregate || region.compute.kind == ComputeKind::Serial {
        return Vec::new();
    }
    let survey = Survey::of(region);
    let mut found = Vec::new();
    for (root, uses) in uses_by_root(region, &survey) {
        let (variable, outer_loops) = match root {
            Root::Private { variable, depth } => (variable, depth),
            Root::Object(variable) if is_unseen_outside(region, variable) => (variable, 0),
            _ => continue,
        };
        let bytes = region.module.variables[variable]
            .ty
            .bytes(&region.module.records);
        let reads = feeding_depths(region.module, &survey, &uses)
            .filter(|_| !survey.escaped.contains(&root));
        let (Some(bytes), Some(reads)) = (bytes, reads) else {
            continue;
        };
        let writes = || uses.iter().filter(|access| access.writes);
        let mut loops: Vec<usize> = writes()
            .flat_map(|write| write.loops.iter().skip(outer_loops).copied())
            .collect();
        loops.sort_unstable();
        loops.dedup();
        for number in loops {
            let site = &region.sites[number];
            let around: Vec<usize> = region.ancestors(number).collect();
            let is_reused = writes()
                .filter(|write| write.loops.contains(&number))
                .all(|write| {
                    let mut polys = write.address.polys();
                    !polys.any(|poly| poly.mentions(survey.loops[number].index))
                });
            let is_self_contained = reads.iter().all(|(read, depth)| {
                if read.loops.contains(&number) {
                    *depth > site.depth
                } else {
                    *depth > 0 && !around.contains(&read.loops[depth - 1])
                }
            });
            let is_asserted = site.is_asserted()
                || around
                    .iter()
                    .any(|outer| region.sites[*outer].is_asserted());
            if is_reused
                && is_self_contained
                && (is_asserted || bytes <= SMALL_BYTES)
                && !is_pointed_to(region, &region.compute.body, variable, &around)
            {
                found.push(Scratch {
                    variable,
                    number,
                    span: site.span,
                });
            }
        }
    }
    found
}

fn is_unseen_outside(region: &Region, variable: VarId) -> bool {
    region.compute.dead_after.contains(&variable)
        && !region.unit.carried.contains(&variable)
        && !region.unit.may_have_copy(region.module, variable)
}

/// The accesses to the storage of each array and record.
fn uses_by_root<'s>(region: &Region, survey: &'s Survey) -> BTreeMap<Root, Vec<&'s Access<'s>>> {
    let mut uses = BTreeMap::<Root, Vec<_>>::new();
    for access in &survey.accesses {
        if let Root::Object(variable) | Root::Private { variable, .. } = access.address.root
            && region.module.variables[variable].ty.is_aggregate()
            && access.address.hops.is_empty()
        {
            uses.entry(access.address.root).or_default().push(access);
        }
    }
    uses
}

/// Each read, with the most loops, outermost first, in one iteration of which it is surely fed.
fn feeding_depths<'s>(
    module: &Module,
    survey: &Survey,
    uses: &[&'s Access<'s>],
) -> Option<Vec<(&'s Access<'s>, usize)>> {
    if uses.len() > MAX_ACCESSES || uses.iter().any(|access| access.is_atomic) {
        return None;
    }
    let root = uses.first()?.address.root;
    let variable = root
        .variable()
        .filter(|_| !survey.no_wrap.contains_key(&root))?;
    let ty = &module.variables[variable].ty;
    let (size, mut gaps) = (ty.bytes(&module.records), Vec::new());
    add_padding(module, ty, 0, &mut gaps);
    let reads = uses.iter().enumerate().filter(|(_, access)| access.reads);
    let depths = reads.map(|(position, read)| {
        let runs = written::before(survey, &uses[..position], read);
        let mut depths = (1..=read.loops.len()).rev();
        let depth = depths.find(|depth| {
            let inside = runs.iter().filter(|run| run.depth >= *depth);
            is_covered(survey, read, size, inside.chain(&gaps).collect())
        });
        (*read, depth.unwrap_or(0))
    });
    Some(depths.collect())
}

/// The padding of a structure at `start`, which nothing needs to write.
fn add_padding(module: &Module, ty: &Type, start: u64, runs: &mut Vec<Run>) {
    let record = match ty {
        Type::Record(id) if !module.records[*id].is_union && runs.len() < MAX_ACCESSES => {
            &module.records[*id]
        }
        _ => return,
    };
    let ends = record
        .fields
        .iter()
        .skip(1)
        .map(|next| next.offset)
        .chain([record.bytes]);
    for (field, end) in record.fields.iter().zip(ends) {
        add_padding(module, &field.ty, start + field.offset, runs);
        let first = field
            .ty
            .bytes(&module.records)
            .map_or(end, |bytes| field.offset + bytes);
        let [first, end] = [first, end].map(|at| Poly::from(i128::from(start + at)));
        runs.push(Run {
            first,
            end,
            depth: usize::MAX,
        });
    }
}

/// `size` is that of the whole variable.
fn is_covered(survey: &Survey, read: &Access, size: Option<u64>, mut runs: Vec<&Run>) -> bool {
    let facts = read.guards.facts();
    let holds = |first: &Poly, end: &Poly| {
        let (start, bytes) = match &read.address.offset {
            Some(offset) => (offset.total_bytes(), read.bytes),
            None => return false,
        };
        survey.symbols.proves(&facts, &(&start - first))
            && survey.symbols.proves(&facts, &(end - &start).plus(-bytes))
    };
    if runs.iter().rev().any(|run| holds(&run.first, &run.end)) {
        return true;
    }
    runs.sort_by_key(|run| run.first.as_constant());
    let mut reach = 0;
    for run in runs {
        if let (Some(first), Some(end)) = (run.first.as_constant(), run.end.as_constant())
            && first <= reach
        {
            reach = reach.max(end);
        }
    }
    size.is_some_and(|size| reach >= size.into()) || holds(&Poly::default(), &reach.into())
}

/// Whether a pointer to the variable is made where a loop inside `around` could go on to use it.
fn is_pointed_to(region: &Region, block: &[Stmt], variable: VarId, around: &[usize]) -> bool {
    block.iter().any(|stmt| match &stmt.kind {
        StmtKind::Assign { value, .. } => value.ty.is_pointer() && value.mentions(variable),
        StmtKind::Loop(counted) if !around.contains(&region.number(counted)) => false,
        _ => {
            let mut inner = stmt.blocks().into_iter();
            inner.any(|inner| is_pointed_to(region, inner, variable, around))
        }
    })
}

/// Each variable goes to the innermost of its loops. Gives those that were needed.
pub fn apply<'f>(module: &mut Module, body: &mut Block, found: &'f [Scratch]) -> Vec<&'f Scratch> {
    let mut applied = Vec::new();
    syntax::edit_loops(body, &mut 0, &mut |number, counted| {
        for scratch in found.iter().filter(|scratch| scratch.number == number) {
            let is_used = syntax::find_statement(&counted.body, |stmt| {
                stmt.expressions()
                    .iter()
                    .any(|expr| expr.mentions(scratch.variable))
            });
            if is_used.is_some() {
                let local = module.local_like(scratch.variable);
                let renaming = Renaming {
                    variables: [(scratch.variable, local)].into(),
                    ..Renaming::default()
                };
                renaming.apply(&mut counted.body);
                counted.body.insert(0, Stmt::declare(local, scratch.span));
                applied.push(scratch);
            }
        }
        Surround::default()
    });
    applied
}
