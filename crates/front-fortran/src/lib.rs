//! The Fortran front end: from a file's text to its IR, and back to text for gfortran.
//!
//! `syntax` reads text, `outline` gives every statement its scope and its place in the flow of
//! control, `build` types what the directives reach, and `edits` and `splice` rewrite the file.

mod build;
pub mod dialect;
mod edits;
mod outline;
mod overlap;
mod splice;
mod syntax;
#[cfg(test)]
mod tests;

use accc_directive::Result;
use accc_ir::{Module, Notation};
use accc_source::{Report, SourceMap};

use build::Builder;
use outline::Outline;
use outline::flow::Flow;
use outline::liveness::Liveness;
pub use splice::Host;
use splice::Names;
use syntax::lines;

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

/// Reads a file that gfortran accepts when it ignores directives. Gives none after errors.
pub fn parse(map: &SourceMap, form: Form, report: &mut Report) -> Option<(Module, Host)> {
    translate(map, form, report).unwrap_or_else(|fault| {
        report.push(fault);
        None
    })
}

fn translate(map: &SourceMap, form: Form, report: &mut Report) -> Result<Option<(Module, Host)>> {
    let lines = lines::normalise(map.text(), form)?;
    let outline = Outline::new(&lines, report);
    if report.has_errors() {
        return Ok(None);
    }
    let regions = outline.regions()?;
    let Some(first) = regions.first() else {
        return Ok(Some((Module::new(Notation::Fortran), Host::default())));
    };
    let flow = Flow::new(&outline, &regions);
    for region in &regions {
        flow.check_no_jump_crosses(&outline, region)?;
    }
    let mut liveness = Liveness::new(&outline, &flow);
    let mut builder = Builder::new(&outline, map, first.scope, report);
    let names = regions
        .iter()
        .map(|region| Names {
            own: builder.add(region, &mut liveness),
            enclosing_data: region.enclosing_data.clone(),
        })
        .collect();
    let Builder { module, words, .. } = builder;
    if report.has_errors() {
        return Ok(None);
    }
    let edits = edits::plan(&outline, &regions, &module, map, form);
    Ok(Some((
        module,
        Host {
            form,
            edits,
            names,
            words,
        },
    )))
}
