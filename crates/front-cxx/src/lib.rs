//! The C++ front end. clang resolves types, overloads and template instances; what the directives
//! reach is then written out as C, which the C front end turns into the IR. The calls to the stubs
//! go back into the C++ text, for g++.

mod clang;
mod instances;
mod neighbours;
mod privates;
mod quiet;
mod render;
mod shadow;
mod splice;
mod steady;
mod survey;
#[cfg(test)]
mod tests;
mod tree;
mod wording;

use accc_ir::Module;
use accc_source::{Diagnostic, Report, SourceMap, Span};

pub use clang::version as clang_version;
pub use splice::Host;

type Result<T> = std::result::Result<T, Box<Diagnostic>>;

/// What to do where [`clang_version`] finds nothing.
pub fn how_to_get_clang() -> String {
    format!(
        "install libclang {} or later: `apt install libclang1-22`, or conda-forge's `libclang13`; ACCC_LIBCLANG may name the library",
        clang::OLDEST_RELEASE
    )
}

fn error(code: &'static str, span: Span, message: impl Into<String>) -> Box<Diagnostic> {
    Box::new(Diagnostic::error(code, span, message))
}

/// Reads the output of `g++ -E -fopenacc`; `standard` is the user's `-std=` flag. Gives `None`
/// after reporting errors. All spans are in what `source` is afterwards, which may be the C.
pub fn parse(
    source: &mut SourceMap,
    standard: Option<&str>,
    report: &mut Report,
) -> Option<(Module, Host)> {
    let (text, mut plan) =
        accc_front_c::on_large_stack(report, |report| translate(source, standard, report))?;
    let rendering = SourceMap::new(source.path(), text.into_bytes());
    let original = std::mem::replace(source, rendering);
    let parsed = accc_front_c::parse(source, report);
    let module = parsed.map(|(mut module, _)| {
        render::tell_sizes(&mut module, &plan);
        module
    });
    source.wording = Some(Box::new(std::mem::take(&mut plan.wording)));
    let mut module = module?;
    privates::initialise(&mut module, &plan.constructed);
    render::tell_overlays(&mut module);
    module.vectors = render::vector_records(&module);
    module.weak_symbols = std::mem::take(&mut plan.exported_instances);
    plan.quiet = quiet::spans(source, report);
    let host = Host::new(original, plan, source, &mut module);
    Some((module, host))
}

fn translate(
    source: &SourceMap,
    standard: Option<&str>,
    report: &mut Report,
) -> Option<(String, splice::Plan)> {
    let mut shadow = shadow::Shadow::new(source, report)?;
    let flags = [
        "-xc++",
        "-undef",
        "-nostdinc",
        "-Wno-everything",
        "-ferror-limit=0",
        standard.unwrap_or("-std=gnu++17"),
    ];
    let mut unit = clang::Unit::parse(&shadow.text, &flags);
    let mut faults = Vec::from_iter(unit.iter().flat_map(clang::Unit::faults));
    faults.retain(|it| it.message == "variable-sized object may not be initialized");
    if !faults.is_empty() {
        faults.iter().for_each(|it| shadow.blank_list(it.offset));
        unit = clang::Unit::parse(&shadow.text, &flags);
    }
    let Some(unit) = unit else {
        let first = shadow.sites.first().map(|site| site.line);
        let fault = |message| Diagnostic::error("unsupported", first.unwrap_or_default(), message);
        report.push(match clang_version() {
            Some(version) => fault(format!("{version} cannot read this file")),
            None => fault("directives in C++ need libclang, which was not found".to_owned())
                .with_note(how_to_get_clang()),
        });
        return None;
    };
    // clang drops what it cannot read, which might be part of a region or the use of a template.
    let (in_system, in_program): (Vec<_>, Vec<_>) =
        (unit.faults().into_iter()).partition(|fault| fault.is_in_system_header);
    // g++ takes this through `using namespace`, and clang makes the instance all the same.
    let is_harmless =
        |it: &str| it.starts_with("explicit instantiation of") && it.contains("must occur in");
    let mut faults: Vec<_> = in_program
        .iter()
        .filter(|it| !is_harmless(&it.message))
        .map(|it| fault_of_clang(&shadow, unit.root(), it))
        .collect();
    // A misplaced directive draws several.
    faults.dedup_by_key(|fault| source.line_of(fault.span));
    faults.into_iter().for_each(|fault| report.push(*fault));
    if report.has_errors() {
        return None;
    }
    let survey = survey::Survey::new(&shadow, unit.root());
    render::render(&shadow, &survey, &in_system, report)
}

/// A template does not see the members of a base class that depends on its parameters.
fn cure_for_hidden_member(root: clang::Cursor, fault: &clang::Fault) -> Option<String> {
    let name = fault
        .message
        .strip_prefix("use of undeclared identifier '")?
        .split('\'')
        .next()?;
    let holds_fault = |it: &clang::Cursor| it.extent().range().contains(&(fault.offset as usize));
    let around =
        std::iter::successors(Some(root), |it| it.children().into_iter().find(holds_fault));
    let mut classes = around
        .filter_map(|it| it.parent())
        .filter(|it| it.is_template());
    classes
        .any(|class| class.children().iter().any(|it| it.kind() == "C++ base class specifier"))
        .then(|| format!("if it is a member of a base class that depends on a template parameter, write `this->{name}`"))
}

fn fault_of_clang(
    shadow: &shadow::Shadow,
    root: clang::Cursor,
    fault: &clang::Fault,
) -> Box<Diagnostic> {
    let (start, end) = (fault.offset, fault.offset + 1);
    let span = shadow.original(Span { start, end });
    let mut lines = shadow.sites.iter().map(|site| site.line);
    if lines.any(|line| line.start < span.start && span.end < line.end) {
        let error = error("invalid-expression", span, &fault.message);
        return match cure_for_hidden_member(root, fault) {
            Some(cure) => Box::new(error.with_note(cure)),
            None => error,
        };
    }
    if let Some(site) = shadow.sites.iter().find(|it| it.line.start == span.start) {
        let name = site.directive.name;
        let message = format!("`{name}` must stand among the statements of a function");
        return error("misplaced-directive", site.line, message);
    }
    let note = "accc takes the types in a C++ file with directives from clang, so clang must accept it too";
    Box::new(error("unsupported", span, &fault.message).with_note(note))
}
