//! Finds the OpenMP directives between statements, which are comments to everything else.

use std::ops::Range;

use super::lines::{physical_lines, starts_with_sentinel};
use crate::Form;

const SENTINEL: &str = "$omp";
/// The constructs that apply to the loop or the array assignments that follow.
const SHARING: [&str; 5] = ["do", "workshare", "simd", "loop", "taskloop"];

#[derive(Debug)]
pub struct OpenMp {
    /// Its whole lines.
    pub lines: Range<usize>,
    pub is_end: bool,
    /// Whether it starts, or ends, a team of threads.
    pub is_parallel: bool,
    pub sharing: Option<&'static str>,
    /// How many of the statements after it an `atomic` covers.
    pub atomic_statements: usize,
}

impl OpenMp {
    /// Whether it divides work among the threads of a team that is already running.
    pub fn uses_running_team(&self) -> bool {
        !self.is_parallel
            && self
                .sharing
                .is_some_and(|it| !matches!(it, "simd" | "taskloop"))
    }
}

pub fn directives(source: &[u8], range: Range<usize>, form: Form) -> Vec<OpenMp> {
    let mut found: Vec<(Range<usize>, String)> = Vec::new();
    let mut is_continued = false;
    for (offset, line) in physical_lines(&source[range.clone()]) {
        if !starts_with_sentinel(line, SENTINEL, form) {
            continue;
        }
        let text = String::from_utf8_lossy(&line.trim_ascii_start()[1 + SENTINEL.len()..]);
        let text = text.split('!').next().unwrap_or_default().trim_end();
        let (is_continuation, text) = match form {
            Form::Free => (is_continued, text),
            Form::Fixed { .. } => (
                text.starts_with(|mark| !matches!(mark, ' ' | '\t' | '0')),
                text.get(1..).unwrap_or_default(),
            ),
        };
        is_continued = text.ends_with('&');
        let words = text.to_ascii_lowercase().replace([' ', '\t', '&'], "");
        let lines = range.start + offset..range.start + offset + line.len();
        match found.last_mut() {
            Some((earlier, all)) if is_continuation => {
                earlier.end = lines.end;
                all.push_str(&words);
            }
            _ => found.push((lines, words)),
        }
    }
    found.into_iter().map(classify).collect()
}

fn classify((lines, words): (Range<usize>, String)) -> OpenMp {
    let after_end = words.strip_prefix("end");
    let mut words = after_end.unwrap_or(&words);
    let (mut is_parallel, mut distributes) = (false, false);
    for outer in [
        "target",
        "teams",
        "distribute",
        "parallel",
        "master",
        "masked",
    ] {
        if let Some(rest) = words.strip_prefix(outer) {
            words = rest;
            is_parallel |= matches!(outer, "teams" | "parallel");
            distributes |= outer == "distribute";
        }
    }
    let sharing = SHARING.into_iter().find(|name| words.starts_with(name));
    OpenMp {
        lines,
        is_end: after_end.is_some(),
        is_parallel,
        sharing: sharing.or(distributes.then_some("distribute")),
        atomic_statements: match after_end.is_none() && words.starts_with("atomic") {
            true => 1 + usize::from(words.contains("capture")),
            false => 0,
        },
    }
}
