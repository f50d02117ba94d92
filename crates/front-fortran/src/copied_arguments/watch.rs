//! Tells the runtime of the arrays that gfortran copies, for as long as it works out their statement.

use std::ops::Range;

use accc_source::SourceMap;

use super::arrays::Array;
use super::layout::{DUMMY, Layout, text_of, with_inquiries};
use super::linked::call_if_linked;
use super::{Site, statements};
use crate::build::is_intrinsic;
use crate::build::lifetimes::{Lifetimes, Moment};
use crate::host_data::Spell;
use crate::outline::Outline;
use crate::outline::allocations::Part;
use crate::outline::scopes::{Category, Meaning, TypeSpec};
use crate::splice::{Edit, Insertion, lines, mention};
use crate::syntax::piece::Piece;
use crate::syntax::statement::Form;

pub struct Watch {
    before: Vec<Insertion>,
    after: Vec<Insertion>,
}

impl Watch {
    pub fn of<'a>(
        outline: &Outline<'a>,
        site: &Site<'a>,
        copied: &[&Array<'a>],
        spell: Spell<'_, 'a>,
        map: &SourceMap,
    ) -> Option<Self> {
        let line = format!("{}_8", map.locate(site.text.span()).line);
        let line = (line.as_str(), "integer(8), value");
        let notes = (copied.iter()).filter_map(|it| note(outline, site, it, spell, map, line));
        let mut before = notes.collect::<Vec<_>>().concat();
        if before.is_empty() || site.may_jump(outline) {
            return None;
        }
        let statement = &outline.statements[site.statement..=site.statement];
        let variables = outline.implicit_variables(statement, site.scope);
        before.splice(..0, variables.into_iter().map(mention));
        Some(Self {
            before: statements(before),
            after: statements(call_if_linked("accc_f_end_copies", &[line])),
        })
    }

    pub fn add(self, outline: &Outline, site: &Site, lifetimes: &mut Lifetimes) {
        let index = site.statement;
        if !matches!(site.part, Part::Elsewhere) {
            return lifetimes.surround(outline, (index, site.part), [self.before, self.after]);
        }
        let opening = lifetimes.calls.entry((index, Moment::Before));
        opening.or_default().extend(self.before);
        for last in sequels(outline, index) {
            let closing = lifetimes.calls.entry((last, Moment::After));
            closing.or_default().extend(self.after.clone());
        }
    }

    pub fn around(self, whole: Range<usize>) -> impl Iterator<Item = Edit> {
        let ends = [(whole.start, self.before), (whole.end, self.after)];
        ends.into_iter().flat_map(|(at, insertions)| {
            insertions.into_iter().map(move |insertion| Edit {
                replaces: at..at,
                insertion,
            })
        })
    }
}

/// The statements after which control goes on, once the head of the construct has been worked out.
fn sequels(outline: &Outline, head: usize) -> Vec<usize> {
    let (all, end) = (&outline.statements, outline.statements[head].end);
    match all[head].form {
        Form::Do { .. } => {
            // A call in a loop that only computes would slow it for nothing.
            let only_computes = all[head + 1..=end].iter().all(|it| {
                let form = it.form.action();
                matches!(form, Form::Assignment { .. } | Form::If(_) | Form::Else(_))
                    || matches!(form, Form::Do { .. } | Form::End | Form::Continue)
            });
            let is_shared = outline.loops_ending_with(head, end).next().is_some();
            let inside = (is_shared || !only_computes).then_some(head);
            inside
                .into_iter()
                .chain((!is_shared).then_some(end))
                .collect()
        }
        Form::Scoped {
            keyword: "associate",
            ..
        } => vec![head],
        Form::Select(_) | Form::Scoped { .. } => {
            let next = |&it: &usize| (it < end).then(|| all[it].next_branch.max(it + 1));
            std::iter::successors(Some(head), next).skip(1).collect()
        }
        _ => {
            let mut later = outline.own_statements_with_masks();
            Vec::from_iter(later.find(|it| it.0 > head && !it.2).map(|it| it.0))
        }
    }
}

/// Whether an `integer(8)` may stand for the index: it is an integer, and no intrinsic sees its kind.
fn may_widen<'a>(
    outline: &Outline<'a>,
    site: &Site<'a>,
    array: &Array<'a>,
    loops: &[Vec<Piece<'a>>],
    index: &'a str,
) -> bool {
    let ty = match outline.scopes.look_up(site.scope, index) {
        Meaning::Declared(it) | Meaning::Undeclared(it) => outline.scopes.type_spec(&it),
        _ => None,
    };
    let passes_index = |text: &Piece<'a>| {
        text.name_ranges().any(|name| {
            let arguments = text.slice(name.end..text.code().len()).group();
            let name = &text.code()[name];
            is_intrinsic(name)
                && !outline.is_taken(name, site.scope)
                && arguments.is_some_and(|it| it.names().any(|it| it == index))
        })
    };
    matches!(ty, Some(TypeSpec::Intrinsic(Category::Integer, _)))
        && !(loops.iter().flatten().chain([&array.text])).any(passes_index)
}

/// Describes the array, for each trip of the implied loops around it, if that calls nothing.
fn note<'a>(
    outline: &Outline<'a>,
    site: &Site<'a>,
    array: &Array<'a>,
    spell: Spell<'_, 'a>,
    map: &SourceMap,
    line: (&str, &str),
) -> Option<Vec<Vec<u8>>> {
    let loops = site.implied_loops(array);
    let mut bounds = loops.iter().flatten();
    (array.calls.is_empty()
        && !site.may_set_first(outline, array)
        && (loops.iter()).all(|it| may_widen(outline, site, array, &loops, it[0].code()))
        && bounds.all(|it| outline.gives_scalars(*it, site.scope)))
    .then_some(())?;
    let name = "accc_layout".to_owned();
    let layout = Layout { name, array };
    let mut opening = vec!["block".to_owned(), layout.declaration()];
    opening.extend(
        loops
            .iter()
            .map(|it| format!("integer(8) :: {}", it[0].code())),
    );
    opening.extend(loops.iter().map(|control| {
        let bounds = Vec::from_iter(control[1..].iter().map(|it| text_of(*it, spell)));
        format!("do {} = {}", control[0].code(), bounds.join(", "))
    }));
    opening.extend(with_inquiries(
        layout.describe(&layout.element_bytes(spell), spell),
    ));
    let place = map.locate(array.text.span());
    let label = format!("'{}' at {}:{}", array.text.code(), place.file, place.line);
    let label = label.replace('"', "\"\"").replace(['\\', '\n', '\r'], "?");
    let length = format!("{}_8", label.replace("\"\"", "\"").len());
    let arguments = [
        (&*layout.name, DUMMY),
        line,
        (&format!("\"{label}\""), "character, dimension(*)"),
        (&length, line.1),
    ];
    let parts = [
        opening.into_iter().map(String::into_bytes).collect(),
        call_if_linked("accc_f_note_copy", &arguments),
        vec![b"end do".to_vec(); loops.len()],
        lines(["end block"]),
    ];
    Some(parts.concat())
}
