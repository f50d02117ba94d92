//! Settles a loop that has both OpenMP and OpenACC directives: OpenACC gets it.
//!
//! OpenMP's directives inside a compute construct go with its text, and those that stand right
//! around it and apply to its loop are dropped. Where they would have shared the loop among a team
//! that is already running, one thread of that team runs the construct.

use std::ops::Range;

use accc_directive::Kind;
use accc_source::SourceMap;

use crate::Form;
use crate::outline::regions::Region;
use crate::outline::{Outline, Statement};
use crate::splice::{Edit, Insertion};
use crate::syntax::openmp::{self, OpenMp};

/// `replaced` is the text of a compute construct.
pub fn edits(
    outline: &Outline,
    region: &Region,
    replaced: Range<usize>,
    map: &SourceMap,
    form: Form,
) -> Vec<Edit> {
    let text = map.text();
    // A data region may stand between the construct and OpenMP's directives.
    let is_data = |statement: &Statement, is_end| {
        (statement.directive()).is_some_and(|it| it.kind == Kind::Data && it.is_end == is_end)
    };
    let mut earlier = outline.statements[..region.first].iter().rev();
    let previous = earlier.find(|statement| !is_data(statement, false));
    let mut later = outline.statements[region.last + 1..].iter();
    let next = later.find(|statement| !is_data(statement, true));
    let start = previous.map_or(0, |statement| statement.line.span.range().end);
    let end = next.map_or(text.len(), |statement| statement.line.span.range().start);
    let before = openmp::directives(text, start..replaced.start, form);
    let inside = openmp::directives(text, replaced.clone(), form);
    let after = openmp::directives(text, replaced.end..end.max(replaced.end), form);

    let opening = (before.last()).filter(|last| !last.is_end && last.sharing.is_some());
    let (mut open, mut teams, mut uses_team) = (Vec::<&OpenMp>::new(), 0_usize, false);
    let mut ends_outer_team = false;
    for directive in opening.into_iter().chain(&inside) {
        if directive.is_end {
            close(&mut open, directive);
            ends_outer_team |= teams == 0 && directive.is_parallel && directive.sharing.is_none();
            teams = teams.saturating_sub(directive.is_parallel.into());
        } else {
            uses_team |= teams == 0 && directive.uses_running_team();
            teams += usize::from(directive.is_parallel);
            open.push(directive);
        }
    }
    let closing = (after.iter()).take_while(|it| it.is_end && close(&mut open, it));
    let mut edits: Vec<_> = (opening.into_iter().chain(closing))
        .map(|directive| (directive.lines.clone(), ""))
        .collect();
    if uses_team {
        edits.push((replaced.start..replaced.start, "!$omp single"));
        edits.push((replaced.end..replaced.end, "!$omp end single"));
    }
    if ends_outer_team {
        edits.push((replaced.end..replaced.end, "!$omp end parallel"));
    }
    let edit = |(replaces, line): (_, &str)| Edit {
        replaces,
        insertion: Insertion::Line(line.to_owned()),
    };
    edits.into_iter().map(edit).collect()
}

/// Whether `end` closes an open directive. The loop constructs inside that one need no end of their own.
fn close(open: &mut Vec<&OpenMp>, end: &OpenMp) -> bool {
    let is_closed = |it: &OpenMp| (end.is_parallel, end.sharing) == (it.is_parallel, it.sharing);
    let needs_end =
        |it: &OpenMp| it.atomic_statements == 0 && it.sharing.is_none_or(|it| it == "workshare");
    let last = open.iter().rposition(|it| is_closed(it) || needs_end(it));
    let start = last.filter(|&it| is_closed(open[it]));
    start.inspect(|&it| open.truncate(it)).is_some()
}
