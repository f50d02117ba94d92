//! Hands an array to a `contiguous` dummy as itself, whenever it turns out to have no gaps.
//!
//! gfortran makes a copy unless the declaration rules gaps out, and the callee would then not find
//! the array on the device. So the statement gets a second form, which passes a contiguous pointer.

mod arrays;
mod demands;
mod second_form;

use crate::outline::Outline;
use crate::outline::allocations::Part;
use crate::outline::scopes::{ScopeId, Symbol};
use crate::syntax::piece::Piece;
use crate::syntax::statement::Form;
use arrays::Array;
use demands::Demand;

/// The statements besides assignments that can be repeated, and change no subscript as they go.
const REPEATABLE: [&str; 6] = ["call", "print", "write", "allocate", "=>", "stop"];

/// An action or a condition in which gfortran would copy arrays.
pub struct Site<'a> {
    pub statement: usize,
    pub part: Part,
    text: Piece<'a>,
    arrays: Vec<Array<'a>>,
    /// The value of an assignment to one of the arrays. Seeing only the pointer, gfortran would
    /// let a function write its result straight into its own argument.
    dependent_value: Option<Piece<'a>>,
}

fn may_be_contiguous_dummy(symbol: &Symbol) -> bool {
    symbol.is_contiguous && symbol.is_shared || symbol.dummies.is_some()
}

/// What comes before the `%` of the name at `start`, if it has one.
fn object_before(text: Piece<'_>, start: usize) -> Option<Piece<'_>> {
    let code = text.code();
    let end = code[..start].trim_end().strip_suffix('%')?.len();
    let (mut depth, mut first) = (0_usize, end);
    for (at, byte) in code[..end].bytes().enumerate().rev() {
        match byte {
            b')' => depth += 1,
            b'(' if depth > 0 => depth -= 1,
            _ if depth > 0 => {}
            b'%' | b'_' | b'$' | b' ' | b'a'..=b'z' | b'0'..=b'9' => {}
            _ => break,
        }
        first = at;
    }
    // A keyword may lead, as in `call`, `stop` and `write (…)`.
    let starts = text.name_ranges().map(|it| it.start);
    let objects = starts.filter(|it| (first..end).contains(it));
    objects.map(|it| text.slice(it..end)).find(|object| {
        let is_part = |mut part: Piece| {
            part.name();
            part.group();
            part.is_empty()
        };
        object.split(b'%').into_iter().all(is_part)
    })
}

/// The indices of the implied `do` loops in the text.
fn implied_indices(text: Piece<'_>) -> Vec<&str> {
    let code = text.code();
    let follows_name = |at: usize| {
        (code[..at].trim_end()).ends_with(|last: char| last.is_ascii_alphanumeric() || last == '_')
    };
    let openings = code.match_indices('(').filter(|(at, _)| !follows_name(*at));
    let groups = openings.filter_map(|(at, _)| text.slice(at..code.len()).group());
    let items = groups.flat_map(|group| group.split(b','));
    items
        .filter_map(|mut it| Some(it.name_and_equals()?.code()))
        .collect()
}

impl<'a> Outline<'a> {
    /// Where in the file gfortran would copy an array for a `contiguous` dummy.
    pub fn packing_sites(&self) -> Vec<Site<'a>> {
        let mut symbols = self
            .scopes
            .all
            .iter()
            .flat_map(|(_, it)| it.symbols.values());
        if !symbols.any(may_be_contiguous_dummy) {
            return Vec::new();
        }
        let mut sites = Vec::new();
        for (index, scope, is_masked) in self.own_statements_with_masks() {
            let statement = &self.statements[index];
            let is_repeatable = match statement.form.action() {
                Form::Assignment { .. } => !is_masked,
                Form::Other { keyword, .. } => REPEATABLE.contains(keyword),
                _ => false,
            };
            let condition = self.separable_condition(index);
            let action = is_repeatable.then(|| (Part::Action, statement.action_text()));
            for (part, text) in condition
                .map(|it| (Part::Condition, it))
                .into_iter()
                .chain(action)
            {
                let arrays = self.packed_arrays(text, scope);
                if arrays.is_empty() || self.must_be_pure(index, scope) {
                    continue;
                }
                let dependent_value = match (part, statement.form.action()) {
                    (Part::Action, &Form::Assignment { target, value }) => {
                        self.may_overlap(target, &arrays, scope).then_some(value)
                    }
                    _ => None,
                };
                sites.push(Site {
                    statement: index,
                    part,
                    text,
                    arrays,
                    dependent_value,
                });
            }
        }
        sites
    }

    fn may_overlap(&self, target: Piece<'a>, arrays: &[Array<'a>], scope: ScopeId<'a>) -> bool {
        let root = |text: Piece<'a>| text.names().next();
        self.designated(target, scope).is_some_and(|it| it.is_alias)
            || arrays
                .iter()
                .any(|it| it.designated.is_alias || root(it.text) == root(target))
    }

    /// The arguments in the text that gfortran would copy, and that can be worked out ahead of it.
    fn packed_arrays(&self, text: Piece<'a>, scope: ScopeId<'a>) -> Vec<Array<'a>> {
        let (code, mut arrays) = (text.code(), Vec::new());
        for name in text.name_ranges() {
            let Some(arguments) = text.slice(name.end..code.len()).group() else {
                continue;
            };
            let lists = self.demands_of(object_before(text, name.start), &code[name], scope);
            for (position, mut argument) in arguments.split(b',').into_iter().enumerate() {
                let keyword = argument.name_and_equals().map(Piece::code);
                let demands = lists.iter().filter_map(|list| match keyword {
                    Some(keyword) => list.iter().find(|it| it.0 == keyword),
                    None => list.get(position),
                });
                let demands = Vec::from_iter(demands.map(|it| it.1));
                if demands.iter().any(|it| *it != Demand::Nothing)
                    && !demands.contains(&Demand::Itself)
                    && let Some(array) = self.array_with_gaps(argument, scope)
                    && demands.contains(&Demand::Contiguous {
                        rank: array.designated.rank,
                    })
                {
                    arrays.push(array);
                }
            }
        }
        if !arrays.is_empty() {
            let indices = implied_indices(text);
            arrays.retain(|it| !it.text.names().any(|name| indices.contains(&name)));
        }
        arrays
    }
}
