//! Keeps gfortran's copies of array arguments from hiding the arrays' data on the device.
//!
//! gfortran copies `a(:)%x` for any dummy, and any array that might have gaps for a `contiguous` one.
//! A statement that can be repeated gets a second form, which passes a pointer to the array itself.
//! That takes certainty about the dummy which receives it.
//! Any other tells the runtime what it copies, so that a directive which meets the copy can stop.

mod actuals;
mod arrays;
mod designators;
mod dummies;
mod layout;
mod led;
mod linked;
mod operands;
mod references;
mod second_form;
mod unevaluated;
mod watch;

use std::collections::HashSet;

use accc_source::SourceMap;

use crate::build::lifetimes::Lifetimes;
use crate::edits::has_room;
use crate::host_data::Renaming;
use crate::outline::Outline;
use crate::outline::allocations::Part;
use crate::outline::flow::Flow;
use crate::outline::regions::Region;
use crate::outline::scopes::{ScopeId, Symbol};
use crate::splice::{Edit, Insertion};
use crate::syntax::piece::Piece;
use crate::syntax::statement::Form;
use arrays::{Array, Finder};
use led::{Comments, Lead};
use second_form::SecondForm;
use watch::Watch;

/// The statements besides assignments that may stand after a one-line `if`, and take expressions.
const REPEATABLE: [&str; 11] = [
    "call", "print", "write", "read", "open", "close", "inquire", "allocate", "=>", "stop", "where",
];

/// A statement, or its condition, in which gfortran would copy arrays.
pub struct Site<'a> {
    /// The statement, or the start of the `where` construct that holds it.
    statement: usize,
    scope: ScopeId<'a>,
    part: Part,
    text: Piece<'a>,
    arrays: Vec<Array<'a>>,
}

fn may_assume_shape(symbol: &Symbol) -> bool {
    symbol.is_shared && symbol.dimensions.is_some()
        || (symbol.dummies).is_some_and(|it| it.code().contains("shaped"))
}

impl<'a> Outline<'a> {
    pub fn copying_sites(&self) -> Vec<Site<'a>> {
        let mut symbols = (self.scopes.all.iter()).flat_map(|(_, it)| it.symbols.values());
        if !symbols.any(may_assume_shape) {
            return Vec::new();
        }
        let (finder, mut sites, mut mask) = (Finder::new(self), Vec::new(), None);
        for (index, scope, is_masked) in self.own_statements_with_masks() {
            mask = is_masked.then(|| mask.unwrap_or(index));
            let statement = &self.statements[index];
            let condition = self.separable_condition(index);
            let action = match statement.form.action() {
                Form::Specification | Form::Directive(_) => None,
                _ if is_masked => Some(Part::Elsewhere),
                Form::Assignment { .. } => Some(Part::Action),
                Form::Other { keyword, .. } if REPEATABLE.contains(keyword) => Some(Part::Action),
                Form::Do { .. } | Form::Select(_) | Form::Scoped { .. } if condition.is_none() => {
                    Some(Part::Elsewhere)
                }
                _ => None,
            };
            let parts = [
                condition.map(|it| (Part::Condition, it)),
                action.map(|it| (it, statement.action_text())),
            ];
            // The selectors of a construct are worked out before its names exist.
            let scope = match statement.form {
                Form::Scoped { .. } if self.scopes.all[scope].statements.start == index => {
                    self.scopes.all[scope].parent.unwrap_or(scope)
                }
                _ => scope,
            };
            for (part, text) in parts.into_iter().flatten() {
                let form = (!matches!(part, Part::Condition)).then(|| statement.form.action());
                let mut arrays = finder.arrays(text, form, scope);
                arrays.retain(|it| {
                    !unevaluated::may_be_skipped(text, it) || self.can_always_describe(it, scope)
                });
                if !arrays.is_empty()
                    && !self.must_be_pure(index, scope)
                    && !self.may_assign_to_function(form, scope)
                    && !self.names_entry_result(text, scope)
                {
                    sites.push(Site {
                        statement: mask.unwrap_or(index),
                        scope,
                        part,
                        text,
                        arrays,
                    });
                }
            }
        }
        sites
    }

    /// gfortran cannot parse an assignment to a pointer function after a one-line `if`.
    fn may_assign_to_function(&self, form: Option<&Form<'a>>, scope: ScopeId<'a>) -> bool {
        matches!(form, Some(&Form::Assignment { target, .. })
            if target.code().trim_end().ends_with(')') && self.designated(target, scope).is_none())
    }

    /// Inside a `block`, gfortran takes the result of an `entry` for the function.
    fn names_entry_result(&self, text: Piece<'a>, scope: ScopeId<'a>) -> bool {
        let units = self.scopes.chain(scope).map(|it| &self.scopes.all[it]);
        let functions = units.filter(|it| it.has_unknown_flow && it.result.is_some());
        let statements =
            functions.flat_map(|it| &self.statements[it.statements.start..it.body_end]);
        let mut entries = statements.filter_map(|it| {
            let mut rest = it.text;
            (matches!(it.form, Form::Specification) && rest.keyword("entry")).then_some(())?;
            rest.name()
        });
        entries.any(|entry| text.names().any(|it| it == entry.code()))
    }
}

/// Adds what the sites need that the host runs. Gives the edits that belong to no one statement.
pub fn add<'a>(
    renaming: &Renaming<'_, 'a>,
    regions: &[Region],
    flow: &Flow,
    (map, form): (&SourceMap, crate::Form),
    lifetimes: &mut Lifetimes,
) -> Vec<Edit> {
    let outline = renaming.outline;
    let computes = regions.iter().filter(|it| it.is_compute());
    let on_device: HashSet<usize> = computes.flat_map(Region::statements).collect();
    let (comments, mut edits) = (Comments { outline, map, form }, Vec::new());
    let sites = outline.copying_sites();
    let workshared = sites
        .first()
        .map(|_| comments.workshared())
        .unwrap_or_default();
    for site in sites {
        let index = site.statement;
        if on_device.contains(&index) || workshared.contains(&index) {
            continue;
        }
        let spell = &|text| renaming.spell(index, text);
        let watch = |copied: &[&Array<'a>]| Watch::of(outline, &site, copied, spell, map);
        match comments.lead_of(index) {
            Lead::Led(whole) => {
                let both = watch(&Vec::from_iter(&site.arrays)).zip(whole);
                edits.extend(both.into_iter().flat_map(|(it, whole)| it.around(whole)));
            }
            Lead::Free if has_room(outline, flow, index) => {
                let (second_form, copied) = SecondForm::of(outline, &site);
                if let Some(watch) = watch(&copied) {
                    watch.add(outline, &site, lifetimes);
                }
                if let Some(added) = second_form.map(|it| it.alternative(spell)) {
                    lifetimes.surround(outline, (index, site.part), added.map(statements));
                }
            }
            Lead::Free => {}
        }
    }
    edits
}

fn statements(lines: Vec<Vec<u8>>) -> Vec<Insertion> {
    lines.into_iter().map(Insertion::Statement).collect()
}

impl<'a> Site<'a> {
    /// The controls of the implied `do` loops around an array, outermost first: the index, then its bounds.
    fn implied_loops(&self, array: &Array<'a>) -> Vec<Vec<Piece<'a>>> {
        let (text, inside) = (self.text, self.text.range_of(array.text));
        let code = text.code();
        let follows_name = |at: usize| {
            let before = code[..at].trim_end();
            before.ends_with(|last: char| last.is_ascii_alphanumeric() || last == '_')
        };
        let openings = code[..inside.start].match_indices('(');
        let openings = openings.filter(|(at, _)| !follows_name(*at));
        let groups = openings.filter_map(|(at, _)| text.slice(at..code.len()).group());
        let control = |group: Piece<'a>| {
            let items = group.split(b',');
            let first = (items.iter()).position(|it| { *it }.name_and_equals().is_some())?;
            let mut start = items[first];
            Some([&[start.name_and_equals()?, start], &items[first + 1..]].concat())
        };
        let around = groups.filter(|it| text.range_of(*it).end >= inside.end);
        around.filter_map(control).collect()
    }

    /// Whether a `read` or an implied `do` may set the array or a subscript before it gets there.
    fn may_set_first(&self, outline: &Outline, array: &Array) -> bool {
        let form = outline.statements[self.statement].form.action();
        let (Part::Action, Form::Other { keyword, .. }) = (self.part, form) else {
            return false;
        };
        let earlier = self.text.slice(0..self.text.range_of(array.text).start);
        let code = earlier.code();
        let mut set = earlier.name_ranges().filter(|name| match *keyword {
            "read" => true,
            "print" | "write" => earlier.slice(name.end..code.len()).equals(),
            _ => false,
        });
        set.any(|name| array.text.names().any(|it| it == &code[name.clone()]))
    }

    /// Whether control may leave from the middle of it, by `err=` or an alternate return.
    fn may_jump(&self, outline: &Outline) -> bool {
        let form = outline.statements[self.statement].form.action();
        matches!((self.part, form), (Part::Action, Form::Other { targets, .. }) if !targets.is_empty())
    }
}
