//! The warning `bound-in-data-clause`.

use accc_ir::{ConstructKind, DataAction, DataItem, VarId};
use accc_source::{Diagnostic, Report};

use crate::region::{Promise, Region, Site};
use crate::syntax::{self, Variables};

/// `position` is the region's index among the module's constructs.
pub fn check(region: &Region, position: usize, report: &mut Report) {
    let candidates = || {
        region
            .sites
            .iter()
            .filter(|site| site.promise != Promise::Sequential)
    };
    let bounds = |site: &Site| -> Variables {
        [&site.counted.start, &site.counted.bound]
            .into_iter()
            .flat_map(scalars_read)
            .collect()
    };
    let indices: Variables = region.sites.iter().map(|site| site.counted.index).collect();
    for variable in &candidates().flat_map(bounds).collect::<Variables>() - &indices {
        let Some(item) = clause_naming(region, position, variable) else {
            continue;
        };
        let loops = || candidates().filter(|site| bounds(site).contains(&variable));
        let blocked = loops().find(|site| region.change_to(&site.counted.body, variable).is_some());
        if let Some(site) = blocked.or_else(|| loops().next()) {
            report.push(warning(region, site, item));
        }
    }
}

/// The scalars that a bound is computed from, not counting its subscripts.
fn scalars_read(expr: &accc_ir::Expr) -> Variables {
    match syntax::root_variable(expr) {
        Some(_) => syntax::without_conversions(expr)
            .as_variable()
            .into_iter()
            .collect(),
        None => expr.operands().into_iter().flat_map(scalars_read).collect(),
    }
}

fn clause_naming<'a>(
    region: &Region<'a>,
    position: usize,
    variable: VarId,
) -> Option<&'a DataItem> {
    if !region.module.variables[variable].ty.is_arithmetic() || region.lists_private(variable) {
        return None;
    }
    let names =
        |item: &&DataItem| item.variable == variable && item.action != DataAction::DevicePointer;
    region.visible_items().find(names).or_else(|| {
        let earlier = region.module.constructs[..position]
            .iter()
            .rev()
            .take_while(|earlier| earlier.function == region.construct.function);
        let mut dynamic = earlier.filter(|earlier| {
            matches!(
                earlier.kind,
                ConstructKind::EnterData | ConstructKind::ExitData { .. }
            )
        });
        let (latest, item) =
            dynamic.find_map(|earlier| Some((earlier, earlier.data.iter().find(names)?)))?;
        matches!(latest.kind, ConstructKind::EnterData).then_some(item)
    })
}

fn warning(region: &Region, site: &Site, item: &DataItem) -> Diagnostic {
    let name = region.name(item.variable);
    let start = |consequence: &str| {
        Diagnostic::warning(
            "bound-in-data-clause",
            item.span,
            format!("the loop bound `{name}` is in a data clause{consequence}"),
        )
        .with_label(
            site.span,
            format!("this loop now reads the device's copy of `{name}`"),
        )
    };
    let write = format!("`{name}` may be written here");
    if let Some(span) = region.change_to(&site.counted.body, item.variable) {
        return start(" and the loop may write it, which blocks parallelisation")
            .with_label(span, write)
            .with_note(
                "the loop runs sequentially, because its trip count is not known as it starts",
            )
            .with_note(format!(
                "drop `{name}` from the clause, and write the new value to another variable"
            ));
    }
    let warning = start("").with_note("PGI runs such a loop sequentially; in accc the clause does not keep it from running in parallel");
    match region.change_to(&region.compute.body, item.variable) {
        Some(span) => warning.with_label(span, write).with_note(format!("the write blocks parallelisation under PGI; unless the host needs the new value, drop `{name}` from the clause")),
        None => warning.with_note(format!("drop `{name}` from the clause: a scalar that is only read is passed to the kernel by value")),
    }
}
