//! Draws diagnostics against the user's own files.

use std::collections::HashMap;
use std::io::{IsTerminal, Write};
use std::ops::Range;
use std::path::Path;

use accc_source::{Diagnostic, Severity, SourceMap, Span};
use codespan_reporting::diagnostic::{self as drawn, Label};
use codespan_reporting::files::{Files, SimpleFiles};
use codespan_reporting::term::termcolor::{BufferWriter, ColorChoice};
use codespan_reporting::term::{self, Chars, Config};

use super::align;

pub fn render(map: &SourceMap, diagnostics: &[Diagnostic]) -> Vec<u8> {
    let colour = if std::io::stderr().is_terminal() {
        ColorChoice::Auto
    } else {
        ColorChoice::Never
    };
    let mut text = BufferWriter::stderr(colour).buffer();
    let config = Config {
        chars: Chars::ascii(),
        ..Config::default()
    };
    let mut originals = Originals {
        map,
        files: SimpleFiles::new(),
        ids: HashMap::new(),
    };
    for diagnostic in diagnostics {
        let drawing = originals.draw(diagnostic);
        if term::emit_to_write_style(&mut text, &config, &originals.files, &drawing).is_err() {
            let _ = writeln!(
                text,
                "{}: {}",
                originals.place(diagnostic.span),
                diagnostic.message
            );
        }
    }
    text.into_inner()
}

/// The user's files, each read when a diagnostic first points into it.
struct Originals<'a> {
    map: &'a SourceMap,
    files: SimpleFiles<&'a str, String>,
    ids: HashMap<&'a str, Option<usize>>,
}

impl<'a> Originals<'a> {
    fn draw(&mut self, diagnostic: &Diagnostic) -> drawn::Diagnostic<usize> {
        let mut drawing = match diagnostic.severity {
            Severity::Error => drawn::Diagnostic::error(),
            Severity::Warning => drawn::Diagnostic::warning(),
        };
        // A `#line` may name a file that is not there; then the place is given in words.
        match self.find(diagnostic.span) {
            Some((file, range)) => drawing.labels.push(Label::primary(file, range)),
            None => drawing
                .notes
                .push(format!("at {}", self.place(diagnostic.span))),
        }
        for (span, caption) in &diagnostic.labels {
            match self.find(*span) {
                Some(_) if *span == diagnostic.span && drawing.labels[0].message.is_empty() => {
                    drawing.labels[0].message.clone_from(caption);
                }
                Some((file, range)) => drawing
                    .labels
                    .push(Label::secondary(file, range).with_message(caption)),
                None => drawing
                    .notes
                    .push(format!("{}: {caption}", self.place(*span))),
            }
        }
        drawing.notes.extend_from_slice(&diagnostic.notes);
        drawing
            .with_code(diagnostic.code)
            .with_message(&diagnostic.message)
    }

    fn place(&self, span: Span) -> String {
        let location = self.map.locate(span);
        format!("{}:{}", location.file, location.line)
    }

    /// The file and range that the span's first line came from.
    fn find(&mut self, span: Span) -> Option<(usize, Range<usize>)> {
        let location = self.map.locate(span);
        let file = self.open(location.file)?;
        let start = self
            .files
            .line_range(file, (location.line as usize).checked_sub(1)?)
            .ok()?
            .start;
        let original = align::logical_line(&self.files.source(file).ok()?[start..]);

        let line = self.map.line_of(span);
        let offset = |end: u32| {
            let end = end.clamp(line.start, line.end);
            self.map
                .snippet(Span {
                    start: line.start,
                    end,
                })
                .len()
        };
        let range = align::find(
            original,
            &self.map.snippet(line),
            offset(span.start)..offset(span.end),
        );
        Some((file, start + range.start..start + range.end))
    }

    fn open(&mut self, name: &'a str) -> Option<usize> {
        *self.ids.entry(name).or_insert_with(|| {
            let bytes = Path::new(name)
                .is_file()
                .then(|| std::fs::read(name).ok())??;
            let text = String::from_utf8_lossy(&bytes);
            Some(
                self.files
                    .add(name, text.trim_start_matches('\u{feff}').to_owned()),
            )
        })
    }
}
