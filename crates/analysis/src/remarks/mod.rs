//! The `-Minfo` lines about data, routines and uncounted loops, in NVIDIA's wording.

pub mod choices;

use std::collections::BTreeSet;

use accc_ir::{
    ComputeKind, Construct, ConstructKind, DataAction, DataItem, Module, RoutineLevel, StmtKind,
    visit,
};
use accc_source::Report;

use crate::region;

/// One line for each action among the items. `origin` says who asked: `"implicit "`, for example.
pub fn data(construct: &Construct, items: &[DataItem], origin: &str, report: &mut Report) {
    let (directive, is_structured) = match construct.kind {
        ConstructKind::EnterData => ("enter data ", false),
        ConstructKind::ExitData { .. } => ("exit data ", false),
        ConstructKind::Update { .. } => ("update ", false),
        ConstructKind::Declare(_) => ("declare ", false),
        _ => ("", true),
    };
    let mut groups: Vec<(DataAction, Vec<&str>)> = Vec::new();
    for item in items {
        match groups.iter_mut().find(|(action, _)| *action == item.action) {
            Some((_, texts)) => texts.push(&item.text),
            None => groups.push((item.action, vec![&item.text])),
        }
    }
    for (action, texts) in groups {
        let (clause, allocates) = match action {
            DataAction::Copy => ("copy", true),
            DataAction::CopyIn => ("copyin", true),
            DataAction::CopyOut => ("copyout", true),
            DataAction::Create => ("create", true),
            DataAction::Present => ("present", false),
            DataAction::Delete => ("delete", false),
            DataAction::UpdateSelf => ("self", false),
            DataAction::UpdateDevice => ("device", false),
            DataAction::NoCreate => ("no_create", false),
            DataAction::Attach => ("attach", false),
            DataAction::Detach => ("detach", false),
            DataAction::Link => ("link", false),
            DataAction::DevicePointer | DataAction::UseDevice => continue,
        };
        let proviso = if allocates && is_structured {
            " [if not already present]"
        } else {
            ""
        };
        let text = format!(
            "Generating {origin}{directive}{clause}({}){proviso}",
            texts.join(",")
        );
        report.remark("data", &construct.function, construct.span, text);
    }
}

/// The items whose elements' containers the runtime copies.
pub fn containers(construct: &Construct, report: &mut Report) {
    let is_copied =
        |it: &&DataItem| it.modifiers.follows_containers && !it.modifiers.has_present_members;
    for item in construct.data.iter().filter(is_copied) {
        let text = format!(
            "Generating implicit copy of the containers in {} [if not already attached]",
            item.text
        );
        report.remark("data", &construct.function, construct.span, text);
    }
}

/// The loops that no other pass has a decision about.
pub fn uncounted_loops(construct: &Construct, report: &mut Report) {
    let compute = region::compute_of(construct).filter(|it| it.kind != ComputeKind::Serial);
    let mut spans = BTreeSet::new();
    visit::statements(compute.map_or(&[], |it| &it.body), &mut |stmt| {
        spans.extend(matches!(stmt.kind, StmtKind::While { .. }).then_some(stmt.span));
    });
    for span in spans {
        let text = "Loop not parallelized: its iterations cannot be counted before it starts";
        report.remark("dependence", &construct.function, span, text);
    }
}

pub fn cache_hints(module: &Module, report: &mut Report) {
    for (&span, (function, names)) in &module.cache_hints {
        let text = format!("Cached references to {names} are left to the hardware's cache");
        report.remark("data", function, span, text);
    }
}

pub fn routines(module: &Module, report: &mut Report) {
    let functions = module.reported.iter().map(|&id| &module.functions[id]);
    for function in functions.filter(|it| it.body.is_some()) {
        let text = match function.level {
            None => "implicit acc routine seq",
            Some(RoutineLevel::Seq) => "acc routine seq",
            Some(RoutineLevel::Vector) => "acc routine vector",
            Some(RoutineLevel::Worker) => "acc routine worker",
            Some(RoutineLevel::Gang) => "acc routine gang",
        };
        report.remark(
            "routine",
            &function.name,
            function.span,
            format!("Generating {text}"),
        );
    }
}
