//! The flags and comments that silence a warning, or make it an error.

use std::ffi::OsStr;

use accc_source::{Diagnostic, Severity};

use super::diagnostics::Originals;
use super::pages;
use crate::options::{Group, Options};

/// The user's `-W` flags, without those that name one of accc's codes.
pub fn host_flags(options: &Options) -> impl Iterator<Item = &OsStr> {
    options.flags(Group::Warning).filter(|flag| {
        let name = flag
            .to_str()
            .and_then(|flag| flag.strip_prefix("-W"))
            .unwrap_or_default();
        let name = name.strip_prefix("no-").unwrap_or(name);
        pages::find(name.strip_prefix("error=").unwrap_or(name)).is_none()
    })
}

/// The diagnostic as it is to be shown, if it is.
pub fn apply(
    options: &Options,
    originals: &mut Originals,
    diagnostic: &Diagnostic,
) -> Option<Diagnostic> {
    let code = diagnostic.code;
    if diagnostic.severity == Severity::Error {
        return Some(diagnostic.clone());
    }
    let (mut is_on, mut is_error) = (!options.has("-w"), None);
    let mut is_enabled =
        code != "non-standard" && (!options.shares_heap() || !is_about_copies(diagnostic));
    for flag in options.flags(Group::Warning).filter_map(OsStr::to_str) {
        match flag.strip_suffix(code) {
            Some("-W") => is_enabled = true,
            Some("-Wno-") => is_enabled = false,
            Some("-Werror=") => (is_enabled, is_error) = (true, Some(true)),
            Some("-Wno-error=") => is_error = Some(false),
            _ => {}
        }
    }
    is_on &= is_enabled && !is_allowed(originals, diagnostic);
    let cause = match is_error {
        _ if diagnostic.severity == Severity::Remark => None,
        Some(is_error) => is_error.then(|| format!("-Werror={code}")),
        None => (options.switch("-Werror", "-Wno-error") == Some(true)).then(|| "-Werror".into()),
    };
    is_on.then(|| match cause {
        Some(flag) => Diagnostic {
            severity: Severity::Error,
            ..diagnostic.clone()
        }
        .with_note(format!("{flag} makes this warning an error")),
        None => diagnostic.clone(),
    })
}

/// These say nothing of an array that the host and the device share.
fn is_about_copies(diagnostic: &Diagnostic) -> bool {
    match diagnostic.code {
        "result-discarded" => diagnostic.message.contains("not copied back"),
        "section-too-small" | "transfer-in-loop" | "uninitialised-on-device" | "unknown-extent" => {
            true
        }
        _ => false,
    }
}

/// Whether the line holds `accc: WORD(…)` with the code in its list.
fn lists(line: &str, word: &str, code: &str) -> bool {
    let comment = line.split_once("accc:").map(|(_, rest)| rest.trim_start());
    let list = comment.and_then(|rest| rest.strip_prefix(word)?.strip_prefix('(')?.split_once(')'));
    list.is_some_and(|(list, _)| list.split(',').any(|item| item.trim() == code))
}

/// A comment counts on a line that the warning points at, or above that line and its directives.
fn is_allowed(originals: &mut Originals, diagnostic: &Diagnostic) -> bool {
    let code = diagnostic.code;
    let labels = diagnostic.labels.iter().map(|(span, _)| *span);
    [diagnostic.span].into_iter().chain(labels).any(|span| {
        let Some(file) = originals
            .file_of(span)
            .filter(|file| !file.controls.is_empty())
        else {
            return false;
        };
        let Some(own) = (originals.map.locate(span).line as usize).checked_sub(1) else {
            return false;
        };
        let is_heading = |index: &usize| {
            let line = file.line(*index);
            line.trim_start().starts_with(['#', '!', '/'])
                || line.trim_end().ends_with('\\')
                || file.line(index.wrapping_sub(1)).trim_end().ends_with('\\')
                || line.starts_with(['c', 'C', '*']) && line[1..].starts_with([' ', '$'])
        };
        let mut near = [own]
            .into_iter()
            .chain((0..own).rev().take_while(is_heading));
        near.any(|index| lists(file.line(index), "allow", code))
            || (file.controls.iter()).any(|&index| lists(file.line(index), "allow-file", code))
    })
}
