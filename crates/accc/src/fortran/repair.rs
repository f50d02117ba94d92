//! Gives gfortran a rewritten copy of a source that only NVIDIA's compiler would take as it is.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Output;

use accc_front_fortran::dialect::{self, Logicals};
use accc_source::{Diagnostic, Report, SourceMap};

use super::include::{heading, with_marker};
use crate::compile::Job;
use crate::error::{Context, Result};
use crate::{language, report};

/// gfortran reports only the first of the comparisons that are nested in each other.
const MAX_ROUNDS: usize = 16;

/// Preprocessed text that gfortran reads in place of the source.
pub struct StandIn {
    pub path: PathBuf,
    pub has_long_lines: bool,
}

/// Places in the text that gfortran refuses.
struct Complaints {
    /// Logicals are compared as numbers are.
    logicals: Vec<(usize, Logicals)>,
    /// A type with procedures is passed as `type(*)`.
    objects: Vec<usize>,
}

impl Job<'_> {
    /// From now on gfortran reads `text`.
    pub fn substitute(&mut self, text: &[u8], has_long_lines: bool) -> Result<()> {
        self.write_stand_in(&self.source.path, text, has_long_lines)
    }

    /// Gives the preprocessor a copy of the source, if it would miss directives in the original.
    pub fn unindent(&mut self, original: &[u8]) -> Result<()> {
        if let Some(text) = dialect::unindent_preprocessor(original, self.form()) {
            self.unindented = Some(self.write_copy(&with_marker(&self.source.path, &text))?);
        }
        Ok(())
    }

    fn write_copy(&self, text: &[u8]) -> Result<PathBuf> {
        let path = self.session.new_folder()?.join("source");
        fs::write(&path, text).cannot("write", &path)?;
        Ok(path)
    }

    /// gfortran's messages call the text `name`.
    fn write_stand_in(&mut self, name: &Path, text: &[u8], has_long_lines: bool) -> Result<()> {
        let path = self.write_copy(&[heading(name), with_marker(name, text)].concat())?;
        self.stand_in = Some(StandIn {
            path,
            has_long_lines,
        });
        Ok(())
    }

    /// After gfortran's refusal: names any CUDA Fortran, or mends the text and says that it did.
    pub fn repair(&mut self, map: &mut SourceMap, refusal: &Output) -> Result<bool> {
        self.refuse(map, dialect::cuda_statement(map.text(), self.form()))?;
        let log = String::from_utf8_lossy(&refusal.stderr);
        let is_spliced = self.session.options.targets() != 0;
        let form = self.form();
        let without_locality = |map: &SourceMap| {
            is_spliced
                .then(|| dialect::without_locality(map, form))
                .flatten()
        };
        let has_locality = without_locality(map).is_some();
        if self.unindented.is_none()
            && !has_locality
            && !log.lines().any(|line| compared_logicals(line).is_some())
            && !is_about_objects(&log)
        {
            return Ok(false);
        }
        let mut has_long_lines = false;
        for _ in 0..MAX_ROUNDS {
            let Complaints { logicals, objects } = self.complaints(map, has_long_lines)?;
            let mended = dialect::compare_as_logicals(map.text(), self.form(), &logicals)
                .or_else(|| dialect::pass_as_bytes(map.text(), self.form(), &objects));
            let Some(text) = mended else {
                break;
            };
            *map = SourceMap::new(map.path(), text);
            has_long_lines = true;
        }
        let checked = without_locality(map);
        self.substitute(checked.as_deref().unwrap_or(map.text()), has_long_lines)?;
        Ok(true)
    }

    pub fn refuse(&self, map: &SourceMap, fault: Option<Diagnostic>) -> Result<()> {
        let mut report = Report::default();
        fault.into_iter().for_each(|fault| report.push(fault));
        report::print(self.session, map, &report)
    }

    fn complaints(&mut self, map: &SourceMap, has_long_lines: bool) -> Result<Complaints> {
        // Without line markers, a line's number tells its place in the text.
        let (lines, starts): (Vec<_>, Vec<_>) = language::lines(map)
            .filter(|(line, _)| !line.starts_with(b"#"))
            .map(|(line, span)| (line, span.range().start))
            .unzip();
        self.write_stand_in(Path::new("source"), &lines.concat(), has_long_lines)?;
        let output = self.session.capture(self.on_original(&[]).args([
            "-fsyntax-only",
            "-w",
            "-fmax-errors=0",
            "-fno-diagnostics-show-caret",
            "-fdiagnostics-color=never",
        ]))?;
        let offset = |message: &str| {
            let mut fields = message.split_once("source:")?.1.split([':', '-']);
            let mut number = || fields.next()?.parse::<usize>().ok();
            Some(starts.get(number()?.checked_sub(1)?)? + number()?)
        };
        let log = String::from_utf8_lossy(&output.stderr);
        Ok(Complaints {
            logicals: (log
                .lines()
                .filter_map(|line| offset(line).zip(compared_logicals(line))))
            .collect(),
            objects: (log
                .lines()
                .filter(|line| is_about_objects(line))
                .filter_map(offset))
            .collect(),
        })
    }
}

/// This keyword is the same in every language that gfortran speaks.
fn is_about_objects(message: &str) -> bool {
    message.contains("FINAL")
}

/// Operators and types are the same in every language that gfortran speaks.
fn compared_logicals(message: &str) -> Option<Logicals> {
    let has_any = |words: &[&str]| words.iter().any(|word| message.contains(word));
    if has_any(&[" .eqv. ", " .neqv. "]) {
        return Some(Logicals::Both);
    } else if !has_any(&[".eq.", ".ne.", "==", "/="]) || !has_any(&["LOGICAL("]) {
        return None;
    }
    let is_left = has_any(&[")/INTEGER("]);
    let is_right = has_any(&[")/LOGICAL("]) && has_any(&["INTEGER("]);
    (is_left.then_some(Logicals::Left)).or(is_right.then_some(Logicals::Right))
}
