//! Decides where the splice changes the user's text.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::ops::Range;

use accc_directive::{Kind, Result, unsupported};
use accc_ir::Module;
use accc_ir::outline::{Call, async_uploads};
use accc_source::{SourceMap, Span};

use crate::build::host_variable;
use crate::build::lifetimes::{HOLDS, Moment};
use crate::host_data::Renaming;
use crate::outline::flow::Flow;
use crate::outline::regions::Region;
use crate::outline::scopes::{Meaning, Scope, ScopeId, ScopeKind, TypeSpec};
use crate::outline::{Outline, Statement};
use crate::overlap;
use crate::splice::{Edit, Insertion, lines, mention};
use crate::syntax::lines::LineKind;
use crate::syntax::statement::Form;
use crate::words::HostVariable;

/// How the names of the library's routines that wait for a queue, or test one, start.
const WAITING_ROUTINES: [&str; 5] = [
    "acc_wait",
    "acc_async_wait",
    "acc_async_test",
    "cudadevicesynchronize",
    "cudathreadsynchronize",
];

/// In source order. `module` has a construct for each region.
pub fn plan<'a>(
    outline: &Outline<'a>,
    regions: &[Region<'a>],
    quiet_spans: &[Range<usize>],
    module: &Module,
    map: &SourceMap,
    form: crate::Form,
) -> Vec<Edit> {
    let start = |index: usize| outline.statements[index].line.span.range().start;
    let mut edits = Vec::new();
    let mut waits: Vec<usize> = (0..outline.statements.len())
        .filter(|&index| calls_wait(&outline.statements[index]))
        .collect();
    for (construct, region) in regions.iter().enumerate() {
        let mut replace = |first, last, insertion| {
            edits.push(Edit {
                replaces: start(first)..resume(outline, last, map),
                insertion,
            })
        };
        if region.directive.kind == Kind::Data {
            replace(region.first, region.first, Insertion::Call(construct));
            replace(region.last, region.last, Insertion::EndData(construct));
        } else if region.directive.kind == Kind::HostData {
            replace(region.first, region.first, Insertion::HostData(construct));
            let end = Insertion::Statement(b"end block".to_vec());
            replace(region.last, region.last, end);
        } else {
            replace(region.first, region.last, Insertion::Call(construct));
        }
        if region.is_compute() {
            let replaced = start(region.first)..resume(outline, region.last, map);
            edits.extend(overlap::edits(outline, region, replaced.clone(), map, form));
            let mut outer_loops = outline.loops_ending_with(region.first, region.last);
            if let (Some(_), Some(label)) =
                (outer_loops.next(), outline.statements[region.last].label)
            {
                edits.push(Edit {
                    replaces: replaced.end..replaced.end,
                    insertion: Insertion::Line(format!("{label:<5} continue")),
                });
            }
        }
        if module.constructs[construct].waits.is_some() {
            waits.push(region.first);
        }
    }
    for span in quiet_spans {
        // Ahead of any comment that is a directive for the first statement.
        let previous = span
            .start
            .checked_sub(1)
            .filter(|&it| it >= outline.own_start);
        let begin = previous.map_or(start(span.start), |it| resume(outline, it, map));
        let end = resume(outline, span.end - 1, map);
        for (at, name) in [(begin, "accc_rt_defer_begin"), (end, "accc_rt_defer_end")] {
            edits.push(Edit {
                replaces: at..at,
                insertion: Insertion::Runtime(name),
            });
        }
    }
    let mut passed = HashMap::new();
    for index in waits {
        let Some(scope) = outline.statements[index].scope else {
            continue;
        };
        let variables = passed
            .entry(scope)
            .or_insert_with(|| passed_variables(outline, scope));
        if !variables.is_empty() {
            edits.push(Edit {
                replaces: start(index)..start(index),
                insertion: Insertion::Escape(variables.clone()),
            });
        }
    }
    edits.sort_by_key(|edit| (edit.replaces.start, edit.replaces.end));
    edits
}

/// The API's async uploads, each with the statement that it is the action of.
pub fn uploads(outline: &Outline, flow: &Flow, module: &Module) -> Vec<(usize, Insertion)> {
    let place = |call: &Call| {
        let own = &outline.statements[outline.own_start..];
        let after = own.partition_point(|it| it.line.span.start <= call.span.start);
        let index = outline.own_start + after.checked_sub(1)?;
        has_room(outline, flow, index).then_some((index, Insertion::Upload(call.span)))
    };
    let calls = async_uploads(&module.outline);
    calls.into_iter().filter_map(place).collect()
}

/// Whether others can be put around the statement.
pub fn has_room(outline: &Outline, flow: &Flow, index: usize) -> bool {
    !(ends_loop(outline, index) && flow.is_jumped_to(index))
}

fn ends_loop(outline: &Outline, index: usize) -> bool {
    outline.loops_ending_with(index, index).next().is_some()
}

/// Gives static storage to the local arrays that stay on the device after their procedure returns.
pub fn saves(outline: &Outline, map: &SourceMap) -> Vec<Edit> {
    let save = |(declaration, name)| {
        let at = resume(outline, declaration, map);
        Edit {
            replaces: at..at,
            insertion: Insertion::Statement(format!("save :: {name}").into_bytes()),
        }
    };
    outline
        .arrays_left_on_device()
        .into_iter()
        .map(save)
        .collect()
}

/// Does for the user's own scopes what `-fno-automatic` would do for the splice's blocks too.
pub fn blanket_saves<'a>(outline: &Outline<'a>, regions: &[Region], map: &SourceMap) -> Vec<Edit> {
    let scopes = &outline.scopes;
    let computes = regions.iter().filter(|it| it.is_compute());
    let on_device: HashSet<usize> = computes.flat_map(Region::statements).collect();
    let save = |(id, scope): (ScopeId<'a>, &Scope)| {
        let (first, unit) = (scope.statements.start, scopes.unit(id));
        let is_block = matches!(
            outline.statements.get(first)?.form,
            Form::Scoped {
                keyword: "block",
                ..
            }
        );
        let interface = scopes.separate_interface(unit).map(|it| it.1);
        let mut headings = interface
            .into_iter()
            .chain([unit])
            .map(|it| &scopes.all[it]);
        let has_locals = match scope.kind {
            ScopeKind::Procedure => !scope.is_interface,
            kind => kind == ScopeKind::Construct && is_block,
        };
        (has_locals
            && first >= outline.own_start
            && !on_device.contains(&first)
            && !outline.must_be_pure(first, id)
            && !headings.any(|it| it.is_recursive || it.is_pure))
        .then_some(())?;
        let at = resume(outline, outline.prologue_end(id)?, map);
        Some(Edit {
            replaces: at..at,
            insertion: Insertion::Statement(b"save".to_vec()),
        })
    };
    scopes.all.iter().filter_map(save).collect()
}

/// The edits that put calls around the statement at `index`.
///
/// `closing` follows the statement's action, on the same condition as the calls before it.
/// `test` goes around its condition, which then becomes a statement of its own.
pub fn around(
    renaming: &Renaming,
    flow: &Flow,
    (index, moment): (usize, Moment),
    calls: Vec<Insertion>,
    closing: Vec<Insertion>,
    test: Option<&[Vec<Insertion>; 2]>,
    map: &SourceMap,
) -> Result<Vec<Edit>> {
    let (outline, spell) = (renaming.outline, |text| renaming.spell(index, text));
    let statement = &outline.statements[index];
    let (start, text) = (
        statement.line.span.range().start,
        statement.text.span().range().start,
    );
    let (mut edits, end) = (Vec::new(), resume(outline, index, map));
    let mut add = |replaces, insertion| {
        edits.push(Edit {
            replaces,
            insertion,
        })
    };
    if moment != Moment::Before {
        let at = if moment == Moment::Ahead { start } else { end };
        calls.into_iter().for_each(|call| add(at..at, call));
        return Ok(edits);
    }
    // A label that ends a loop moves behind what is added, and any other ahead of it.
    let mut loop_end = None;
    if let Some(label) = statement.label {
        let landing = Insertion::Line(format!("{label:<5} continue"));
        if !ends_loop(outline, index) {
            add(start..text, landing);
        } else if flow.is_jumped_to(index) {
            return Err(unsupported(
                statement.line.span,
                "a jump to a statement that ends both a loop and the life of `declare` data",
            ));
        } else {
            add(start..text, Insertion::Line(String::new()));
            loop_end = Some(landing);
        }
    }
    let at = if statement.label.is_some() {
        text
    } else {
        start
    };
    let line = |text: String| vec![Insertion::Statement(text.into_bytes())];
    let name = statement.name.map_or(String::new(), |it| format!("{it}: "));
    let opening = line(format!("{name}if ({HOLDS}) then"));
    let test = test.zip(outline.separable_condition(index));
    let test = test.map(|([before, after], condition)| {
        let head = [
            implicit_mentions(outline, index),
            lines(["block", &format!("logical :: {HOLDS}")]),
        ];
        let head = Vec::from_iter(head.concat().into_iter().map(Insertion::Statement));
        let setting = Insertion::Statement([HOLDS.as_bytes(), b" = ", &spell(condition)].concat());
        [head, before.clone(), vec![setting], after.clone()].concat()
    });
    let new = match (&statement.form, test) {
        (Form::Guarded { condition, .. }, test) => {
            let action = Insertion::Statement(spell(statement.action_text()));
            let body = [calls, vec![action], closing, line("end if".into())].concat();
            let own = Insertion::Statement([b"if (", &spell(*condition)[..], b") then"].concat());
            match test {
                Some(test) => [test, opening, body, line("end block".into())].concat(),
                None => [vec![own], body].concat(),
            }
        }
        (Form::Do { last_label, .. }, Some(test)) => {
            let label = last_label.map_or(String::new(), |it| it.to_string());
            let leave = line(format!("if (.not. {HOLDS}) exit"));
            [
                line(format!("{name}do {label}")),
                test,
                leave,
                line("end block".into()),
            ]
            .concat()
        }
        (Form::Else(_), Some(test)) => [line("else".into()), test, opening].concat(),
        (Form::Else(None), _) => [calls, line("else".into()), closing].concat(),
        (_, Some(test)) => [test, opening].concat(),
        (_, None) => {
            calls.into_iter().for_each(|call| add(at..at, call));
            (closing.into_iter().chain(loop_end)).for_each(|call| add(end..end, call));
            return Ok(edits);
        }
    };
    new.into_iter().for_each(|call| add(at..at, call));
    add(at..end, loop_end.unwrap_or(Insertion::Line(String::new())));
    Ok(edits)
}

/// Names the implicitly typed variables from the statement at `index` to the end of its construct,
/// which gfortran would otherwise give to a block around them.
fn implicit_mentions(outline: &Outline, index: usize) -> Vec<Vec<u8>> {
    let statement = &outline.statements[index];
    let inside = &outline.statements[index..=statement.end];
    let names = statement
        .scope
        .map(|it| outline.implicit_variables(inside, it));
    names.into_iter().flatten().map(mention).collect()
}

/// Where the user's text goes on after a statement: at the next on its line, or else on the next line.
pub fn resume(outline: &Outline, last: usize, map: &SourceMap) -> usize {
    let end = outline.statements[last].line.span.range().end;
    let line_end = map.line_of(Span::new(end - 1..end)).range().end;
    let next = outline
        .statements
        .get(last + 1)
        .map(|next| next.line.span.range().start);
    next.map_or(line_end, |next| next.clamp(end, line_end))
}

/// Whether the statement calls a waiting routine, and others can be put just before it.
fn calls_wait(statement: &Statement) -> bool {
    let Statement {
        line, text, form, ..
    } = statement;
    line.kind == LineKind::Code
        && !matches!(form, Form::Specification | Form::Else(_) | Form::Case(_))
        && text.names().any(|name| {
            WAITING_ROUTINES
                .iter()
                .any(|routine| name.starts_with(routine))
        })
}

/// The variables that a procedure may have queued a transfer into: those of this procedure and
/// its host that are arrays or are named in a call. A module's variables escape in any case.
fn passed_variables<'a>(outline: &Outline<'a>, scope: ScopeId<'a>) -> Vec<HostVariable> {
    let scopes = &outline.scopes;
    let owners: Vec<_> = scopes
        .chain(scope)
        .take_while(|&outer| scopes.all[outer].kind != ScopeKind::Module)
        .collect();
    let Some(&outermost) = owners.last() else {
        return Vec::new();
    };
    let (mut in_calls, mut applied) = (HashSet::new(), HashSet::new());
    for statement in &outline.statements[scopes.all[outermost].statements.clone()] {
        let code = statement.text.code();
        let with_arguments = statement
            .text
            .name_ranges()
            .filter(|name| code[name.end..].trim_start().starts_with('('));
        applied.extend(with_arguments.map(|name| &code[name]));
        if matches!(
            statement.form.action(),
            Form::Other {
                keyword: "call",
                ..
            }
        ) {
            in_calls.extend(statement.text.names());
        }
    }
    let names: BTreeSet<_> = owners
        .iter()
        .flat_map(|&owner| scopes.all[owner].symbols.keys().copied())
        .collect();
    let variable = |name| {
        let Meaning::Declared(entity) = scopes.look_up(scope, name) else {
            return None;
        };
        let symbol = entity.symbol;
        let is_data =
            matches!(
                scopes.type_spec(&entity)?,
                TypeSpec::Intrinsic(..) | TypeSpec::Derived(_)
            ) && !(symbol.is_parameter || symbol.is_intrinsic || symbol.unsupported.is_some());
        let is_passed = match symbol.dimensions {
            Some(dimensions) => dimensions.code() != "..",
            // A typed name may be a function, and an untyped dummy argument a subroutine.
            None => symbol.ty.is_some() && in_calls.contains(name) && !applied.contains(name),
        };
        (is_data && is_passed && owners.contains(&entity.scope))
            .then(|| host_variable(name, &symbol))
    };
    names.into_iter().filter_map(variable).collect()
}
