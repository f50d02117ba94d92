//! The Fortran front end: from a file's text to its IR, and back to text for gfortran.
//!
//! `syntax` reads text, `outline` gives every statement its scope and its place in the flow of
//! control, `build` types what the directives reach, and `edits` and `splice` rewrite the file.

mod build;
mod copied_arguments;
mod dependencies;
pub mod dialect;
mod edits;
mod host_data;
mod host_outline;
mod modules;
mod outline;
mod overlap;
mod quiet;
mod splice;
mod syntax;
#[cfg(test)]
mod tests;
pub mod undeclared_api;
mod words;

use accc_directive::Result;
use accc_ir::{Module, Notation};
use accc_source::{Report, SourceMap};

use crate::build::lifetimes::Moment;
use crate::dialect::attachments;
use build::Builder;
pub use dependencies::Dependencies;
use modules::Imports;
pub use modules::summary::Export;
pub use modules::{FindModule, ModuleFiles};
use outline::Outline;
use outline::flow::Flow;
use outline::liveness::Liveness;
pub use splice::Host;
use splice::Names;
use syntax::lines::{self, Line};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Form {
    #[default]
    Free,
    /// Text past the last of the columns is ignored.
    Fixed { columns: Option<usize> },
}

impl Form {
    /// Fixed form as the standard has it.
    pub const FIXED: Self = Self::Fixed { columns: Some(72) };
}

/// Whether any line starts with an OpenACC sentinel, of either source form.
pub fn has_directives(text: &[u8]) -> bool {
    lines::first_directive(text).is_some()
}

/// The kinds of default integers, which logicals share, and of default reals.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Kinds {
    pub integer: u8,
    pub real: u8,
}

/// How a file is to be read.
#[derive(Clone, Copy)]
pub struct Setting<'f> {
    pub form: Form,
    pub kinds: Kinds,
    pub find: FindModule<'f>,
    pub copies_deeply: bool,
    /// `-acc=routineseq`: an external procedure needs no `routine` directive.
    pub implies_routines: bool,
    /// Any procedure may be running several times at once, by recursion or on threads.
    pub is_reentrant: bool,
    /// `-Msave`, which the splice then spells out.
    pub saves_locals: bool,
}

/// Reads a file that gfortran accepts when it ignores directives. After errors, the module lacks
/// the constructs at fault.
///
/// The map gains the text of the modules that the file uses, into which spans may point.
pub fn parse(map: &mut SourceMap, setting: Setting, report: &mut Report) -> Option<(Module, Host)> {
    let lines = lines::normalise(map.text(), setting.form)
        .and_then(attachments::as_directives)
        .map_err(|fault| report.push(fault))
        .ok()?;
    let mut imports = Imports::new(map, setting.kinds, setting.find);
    // Only building tells which modules' sources are needed.
    loop {
        imports.complete(&lines, |_, _| ());
        let (mut attempt, mut wanted) = (Report::default(), Vec::new());
        let parsed = translate(
            &lines,
            &imports,
            map.text().len(),
            setting,
            &mut attempt,
            &mut wanted,
        );
        if !imports.open_sources(wanted) {
            (attempt.diagnostics.into_iter()).for_each(|diagnostic| report.push(diagnostic));
            report.remarks.append(&mut attempt.remarks);
            *map = imports.map;
            return parsed.map_err(|fault| report.push(fault)).ok();
        }
    }
}

/// What the driver needs to know of a file, short of translating it.
#[derive(Default)]
pub struct Survey {
    /// Its modules, for the files that use them.
    pub exports: Vec<Export>,
    /// Whether it attaches pointers, allocates variables that a module's `declare` keeps on the
    /// device, or defines a routine that a module declares. Then it needs translating even with no directive.
    pub needs_translation: bool,
    /// Whether it has arrays that gfortran would copy for a call, and that a translation looks after.
    pub has_copied_arguments: bool,
}

pub fn survey(map: &SourceMap, setting: Setting) -> Survey {
    let lines = lines::normalise(map.text(), setting.form).unwrap_or_default();
    let words = ["use", "module", "submodule"];
    let names_module = |line: &Line| words.iter().any(|word| line.code.starts_with(word));
    let mut survey = Survey::default();
    let has_interfaces = |line: &Line| {
        ["contains", "interface", "abstract"]
            .iter()
            .any(|word| line.code.starts_with(word))
    };
    if (lines.iter()).any(|line| names_module(line) || has_interfaces(line)) {
        let mut imports = Imports::new(map, setting.kinds, setting.find);
        survey = imports.complete(&lines, |imports, outline| {
            let (allocations, reallocations) = outline.allocations();
            Survey {
                exports: imports.exports(outline),
                needs_translation: !(allocations.is_empty() && reallocations.is_empty())
                    || outline.has_separate_routine(),
                has_copied_arguments: !outline.copying_sites().is_empty(),
            }
        });
    }
    survey.needs_translation |= attachments::has_attachments(&lines);
    survey
}

/// `length` is that of the file's own text. `wanted` gets the modules whose source was missed.
fn translate(
    lines: &[Line],
    imports: &Imports,
    length: usize,
    Setting {
        form,
        kinds,
        copies_deeply,
        implies_routines,
        is_reentrant,
        saves_locals,
        ..
    }: Setting,
    report: &mut Report,
    wanted: &mut Vec<String>,
) -> Result<(Module, Host)> {
    let map = &imports.map;
    let outline = Outline::new(imports.lines(lines), report);
    let lost_by = (outline.has_lost_directive).then_some(report.diagnostics.len());
    let regions = outline.sound_regions(report);
    let Some((first, _)) = outline.scopes.all.iter().next() else {
        return Ok((
            Module::new(Notation::Fortran),
            Host {
                length,
                ..Host::default()
            },
        ));
    };
    let flow = Flow::new(&outline, &regions);
    let mut liveness = Liveness::new(&outline, &flow);
    let mut unmarked = Vec::new();
    if implies_routines {
        let mut unheard = Report::default();
        let mut trial = Builder::new(&outline, map, first, kinds, &mut unheard);
        unmarked = trial.exportable();
        wanted.append(&mut trial.wanted);
    }
    let mut builder = Builder::new(&outline, map, first, kinds, report);
    builder.implies_routines = implies_routines;
    let mut names: Vec<_> = regions
        .iter()
        .map(|region| Names {
            own: builder.add(region, &flow, &mut liveness),
            enclosing_data: region.enclosing_data.clone(),
        })
        .collect();
    builder.describe_neighbours(&regions, &liveness);
    let mut lifetimes = builder.add_lifetimes(&regions, form);
    builder.add_routines();
    for procedure in unmarked {
        builder.export_unmarked(procedure)?;
    }
    builder.add_publishers(&mut lifetimes);
    names.extend(lifetimes.names.drain(..).map(|own| Names {
        own,
        enclosing_data: Vec::new(),
    }));
    builder.publish_directory();
    builder.check_declared();
    if copies_deeply {
        builder.list_deep_members();
    }
    wanted.append(&mut builder.wanted);
    let stamps = imports.stamps(&outline, &builder.called);
    let Builder {
        mut module,
        words,
        views,
        ..
    } = builder;
    if report.has_errors() {
        let directives = outline.statements.iter().filter_map(|it| it.directive());
        accc_directive::forestall_echoes(directives, lost_by, &mut module, report);
        return Ok((module, Host::default()));
    }
    module.device_only = outline.device_only.clone();
    module.outline = host_outline::procedures(&outline, &regions);
    let spans = quiet::spans(&outline, &regions, &flow, map, form);
    for span in &spans {
        let [first, last] = [span.start, span.end - 1].map(|index| &outline.statements[index]);
        let unit = first
            .scope
            .map(|scope| outline.scopes.all[outline.scopes.unit(scope)].name);
        let stretch = first.line.span.to(last.line.span);
        accc_directive::quiet::remark(report, map, unit.unwrap_or_default(), stretch);
    }
    let mut edits = edits::plan(&outline, &regions, &spans, &module, map, form);
    if !is_reentrant {
        edits.splice(..0, edits::saves(&outline, map));
    }
    if saves_locals {
        edits.splice(..0, edits::blanket_saves(&outline, &regions, map));
    }
    edits.retain(|edit| edit.replaces.start < length);
    for (index, upload) in edits::uploads(&outline, &flow, &module) {
        let calls = lifetimes.calls.entry((index, Moment::Before));
        calls.or_default().push(upload);
    }
    let renaming = host_data::Renaming::new(&outline, &regions, &views);
    let watches = copied_arguments::add(&renaming, &regions, &flow, (map, form), &mut lifetimes);
    while let Some(((index, moment), calls)) = lifetimes.calls.pop_first() {
        let closing = match moment {
            Moment::Before => lifetimes.calls.remove(&(index, Moment::After)),
            _ => None,
        };
        edits.extend(edits::around(
            &renaming,
            &flow,
            (index, moment),
            calls,
            closing.unwrap_or_default(),
            lifetimes.tests.get(&index),
            map,
        )?);
    }
    edits.extend(watches);
    edits.sort_by_key(|edit| (edit.replaces.start, edit.replaces.end));
    renaming.add_edits(map, &mut edits);
    Ok((
        module,
        Host {
            stamps,
            length,
            form,
            edits,
            names,
            words,
            views,
        },
    ))
}
