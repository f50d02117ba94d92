//! Takes out of a loop's `private` clause the scalars that the loop never assigns.
//!
//! Such a copy could only be read undefined. Programs list an outer loop's index there, and count
//! on seeing its value.

use accc_ir::{Arena, Block, Module, StmtKind, Variable, visit};

use crate::{region, syntax};

pub fn drop_all(module: &mut Module) {
    for compute in module.constructs.iter_mut().filter_map(region::compute_mut) {
        drop_in(&mut compute.body, &module.variables);
    }
    let functions: Vec<_> = module.functions.iter().map(|(id, _)| id).collect();
    for id in functions {
        if let Some(body) = &mut module.functions[id].body {
            drop_in(body, &module.variables);
        }
    }
}

fn drop_in(body: &mut Block, variables: &Arena<Variable>) {
    visit::statements_mut(body, &mut |stmt| {
        if let StmtKind::Loop(counted) = &mut stmt.kind
            && let Some(directive) = &mut counted.directive
            && !directive.private.is_empty()
        {
            let changed = syntax::changed_variables(&counted.body);
            directive.private.retain(|private| {
                private.initialised
                    || changed.contains(&private.variable)
                    || !variables[private.variable].ty.is_arithmetic()
            });
        }
    });
}
