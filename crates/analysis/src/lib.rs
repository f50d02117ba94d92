//! Dependences, scalar roles and implicit data.
//!
//! [`analyse`] records what later stages may rely on: each loop's [`accc_ir::LoopFacts`], each
//! region's overlap tests, and a data item for all that a region uses. In doubt, a loop stays
//! sequential and a remark says why.

pub mod effects;
pub mod routine_loops;
pub mod stride;

mod accumulators;
mod address;
mod clash;
mod conflicts;
mod copies;
mod coverage;
mod decide;
mod dependence;
mod distances;
mod footprint;
mod guard;
mod hull;
mod idle_private;
mod implicit;
mod induction;
mod inline;
mod last_value;
mod lint;
mod liveness;
mod make;
mod members;
mod nesting;
mod notation;
mod offsets;
mod owned;
mod parted;
mod passes;
mod pitch;
mod poly;
mod reduced_memory;
mod reduction;
mod references;
mod region;
mod remarks;
mod rules;
mod scalars;
mod scratch;
mod shared_scratch;
mod short_circuit;
mod solver;
mod steady;
mod survey;
mod symbols;
mod syntax;
mod unit;
mod written;

use accc_ir::Module;
use accc_source::{Report, Severity, SourceMap};

pub use lint::check_coalescing;

/// Adds the errors in the constructs that a front end could build, after it has found others.
pub fn check_rest(mut module: Module, map: &SourceMap, report: &mut Report) {
    // A function may be only half built.
    for id in Vec::from_iter(module.functions.iter().map(|(id, _)| id)) {
        module.functions[id].body = None;
    }
    module.outline = Default::default();
    let mut found = Report::default();
    analyse(&mut module, map, &mut found);
    let errors = (found.diagnostics.into_iter()).filter(|it| it.severity == Severity::Error);
    errors.for_each(|error| report.push(error));
}

pub fn analyse(module: &mut Module, map: &SourceMap, report: &mut Report) {
    rules::check(module, report);
    lint::check_calls(module, report);
    module.inherit_defaults();
    remarks::cache_hints(module, report);
    routine_loops::hoist_calls(module);
    module.reported = module.used_functions();
    inline::inline(module, report);
    idle_private::drop_all(module);
    if !module.sized_pointers.is_empty() {
        module.deep_members = owned::tables(module);
    }
    let unit = unit::Unit::of(module);
    remarks::routines(module, report);
    for (_, function) in module.functions.iter() {
        nesting::check(
            function.body.as_deref().unwrap_or_default(),
            None,
            false,
            report,
        );
    }
    let fallbacks = references::fallbacks(module, &unit);
    let mut digests = std::collections::HashMap::new();
    for position in 0..module.constructs.len() {
        let construct = &module.constructs[position];
        if region::compute_of(construct).is_none() {
            if !construct.data.iter().all(|item| item.implicit) {
                remarks::data(construct, &construct.data, "", report);
            }
            continue;
        }
        let construct = construct.clone();
        let (construct, digest) = passes::Passes {
            module,
            unit: &unit,
            report,
            map,
            construct,
        }
        .run();
        module.constructs[position] = construct;
        digests.insert(position, digest);
    }
    steady::mark(module, map);
    lint::check_host(module, &digests, map, report);
    for construct in fallbacks {
        // Its region has said all that there is to say.
        let report = &mut Report::default();
        let (construct, _) = passes::Passes {
            module,
            unit: &unit,
            report,
            map,
            construct,
        }
        .run();
        module.constructs.push(construct);
    }
    routine_loops::decide_all(module, &unit, report);
}
