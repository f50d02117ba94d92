//! Shows the user what the passes had to say.

mod align;
mod diagnostics;
mod minfo;

use accc_source::{Report, Severity, SourceMap};

use crate::error::{self, Error, Result};
use crate::options::Options;

/// Prints diagnostics in source order, then `-Minfo`. Fails if any is, or counts as, an error.
pub fn print(options: &Options, map: &SourceMap, report: &Report) -> Result<()> {
    let is_silenced = |code| options.has("-w") || options.has(&format!("-Wno-{code}"));
    let mut shown: Vec<_> = (report.diagnostics.iter())
        .filter(|diagnostic| {
            diagnostic.severity == Severity::Error || !is_silenced(diagnostic.code)
        })
        .cloned()
        .collect();
    shown.sort_by_key(|diagnostic| diagnostic.span.start);
    if options.switch("-Werror", "-Wno-error") == Some(true) {
        for diagnostic in &mut shown {
            if diagnostic.severity == Severity::Warning {
                diagnostic.severity = Severity::Error;
                diagnostic
                    .notes
                    .push("-Werror makes this warning an error".to_owned());
            }
        }
    }
    error::print_to_stderr(&diagnostics::render(map, &shown));
    if shown
        .iter()
        .any(|diagnostic| diagnostic.severity == Severity::Error)
    {
        return Err(Error::Reported);
    }
    if options.remarks {
        error::print_to_stderr(minfo::render(map, &report.remarks).as_bytes());
    }
    Ok(())
}
