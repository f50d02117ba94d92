//! Finds the arguments and operands in a statement that gfortran would copy.

use std::collections::HashSet;

use super::demands::{Demand, Shaped};
use super::designators::{Designated, all_subscripts, is_range};
use super::layout::INQUIRIES;
use crate::outline::Outline;
use crate::outline::scopes::{EntityKey, Meaning, ScopeId, TypeSpec};
use crate::syntax::piece::Piece;
use crate::syntax::statement::Form;

/// An actual argument that gfortran would copy.
#[derive(Clone)]
pub struct Array<'a> {
    pub text: Piece<'a>,
    pub designated: Designated<'a>,
    pub ty: TypeSpec<'a>,
    /// Whether its dummy is `contiguous`.
    pub must_be_packed: bool,
    /// Whether it may be an operand of an intrinsic operation after all.
    pub is_operand: bool,
    /// The expressions in its subscripts that may be worked out only once.
    pub calls: Vec<Piece<'a>>,
}

pub struct Finder<'o, 'a> {
    outline: &'o Outline<'a>,
    /// The variables that hold a pointer to a scattered array. gfortran copies all their arrays.
    scattered_roots: HashSet<EntityKey<'a>>,
    /// The program's own operators, as they are written, with what they ask of any operand.
    operators: Vec<(String, Vec<Demand>)>,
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

/// The designator that starts with the name at `start`.
fn designator_at(text: Piece<'_>, start: usize) -> Piece<'_> {
    let mut rest = text.slice(start..text.code().len());
    rest.name();
    while rest.group().is_some() || (rest.eat("%") && rest.name().is_some()) {}
    text.slice(start..text.code().len() - rest.code().len())
}

impl<'o, 'a> Finder<'o, 'a> {
    pub fn new(outline: &'o Outline<'a>) -> Self {
        let mut scattered_roots = HashSet::new();
        for (index, scope) in outline.own_statements() {
            let statement = &outline.statements[index];
            if let Form::Other { keyword: "=>", .. } = statement.form.action()
                && let mut target = statement.action_text()
                && let Some(mut pointer) = target.until(b'>')
                && let Some(target) = outline.designated(target, scope)
                && (target.is_scattered && target.rank > 0
                    || scattered_roots.contains(&target.root))
            {
                let pointer = pointer.name().and_then(|it| outline.designated(it, scope));
                scattered_roots.extend(pointer.map(|it| it.root));
            }
        }
        Self {
            outline,
            scattered_roots,
            operators: outline.operator_demands(),
        }
    }

    pub fn arrays(&self, text: Piece<'a>, scope: ScopeId<'a>) -> Vec<Array<'a>> {
        let mut arrays = self.arguments(text, scope);
        if (self.operators.iter()).any(|it| text.code().contains(&it.0)) {
            arrays.extend(self.operands(text, scope));
        }
        arrays
    }

    fn arguments(&self, text: Piece<'a>, scope: ScopeId<'a>) -> Vec<Array<'a>> {
        let (code, mut arrays) = (text.code(), Vec::new());
        for name in text.name_ranges() {
            let Some(arguments) = text.slice(name.end..code.len()).group() else {
                continue;
            };
            let object = object_before(text, name.start);
            let lists = self.outline.demands_of(object, &code[name], scope);
            for (position, mut argument) in arguments.split(b',').into_iter().enumerate() {
                let keyword = argument.name_and_equals().map(Piece::code);
                let demands = lists.iter().filter_map(|list| match keyword {
                    Some(keyword) => list.iter().find(|it| it.0 == keyword),
                    None => list.get(position),
                });
                let demands = Vec::from_iter(demands.map(|it| it.1));
                arrays.extend(self.copied(argument, &demands, scope));
            }
        }
        arrays
    }

    fn operands(&self, text: Piece<'a>, scope: ScopeId<'a>) -> Vec<Array<'a>> {
        let (code, scopes) = (text.code(), &self.outline.scopes);
        // An intrinsic operator's symbol is taken for the intrinsic unless a derived type is near.
        let has_derived_type = text.names().any(|name| match scopes.look_up(scope, name) {
            Meaning::Declared(it) => match it.symbol.ty {
                Some(ty) => matches!(ty, TypeSpec::Derived(_) | TypeSpec::Polymorphic(_)),
                // A constructor, a function or an `associate` name.
                None => true,
            },
            _ => false,
        });
        let operand = |start: usize| {
            let operand = designator_at(text, start);
            let before = code[..start].trim_end();
            let after = code[text.range_of(operand).end..].trim_start();
            let is_beside = |symbol: &str| match symbol {
                "=" => {
                    before.is_empty() && after.starts_with('=')
                        || before.ends_with('=') && after.is_empty()
                }
                _ => before.ends_with(symbol) || after.starts_with(symbol),
            };
            let beside = (self.operators.iter())
                .filter(|it| (has_derived_type || it.0.starts_with('.')) && is_beside(&it.0));
            // The specifics do not tell the operand's rank.
            let demands = beside.flat_map(|it| it.1.clone()).chain([Demand::Nothing]);
            let array = self.copied(operand, &Vec::from_iter(demands), scope)?;
            (!before.ends_with('%')).then_some(Array {
                is_operand: true,
                ..array
            })
        };
        (text.name_ranges().filter_map(|name| operand(name.start))).collect()
    }

    /// `demands` are those of each dummy that the text may be passed to.
    fn copied(&self, text: Piece<'a>, demands: &[Demand], scope: ScopeId<'a>) -> Option<Array<'a>> {
        let outline = self.outline;
        let shaped = demands.iter().filter_map(Demand::shaped);
        shaped.clone().next()?;
        let designated = outline.designated(text, scope)?;
        let is_scattered =
            designated.is_scattered || self.scattered_roots.contains(&designated.root);
        // An assumed rank shows the bounds of a whole array, which its stand-in would not have.
        let has_own_bounds = designated.subscripts.is_none() && designated.rest.is_empty();
        let dummies =
            shaped.filter(|it| it.rank.map_or(!has_own_bounds, |it| it == designated.rank));
        if designated.rank == 0
            || designated.entity.symbol.unsupported.is_some()
            || demands.contains(&Demand::Itself)
            || designated.is_class() && dummies.clone().any(|it| it.is_class)
        {
            return None;
        }
        let is_copied = |dummy: &Shaped| {
            is_scattered || designated.is_class() || dummy.is_contiguous && !designated.is_packed
        };
        let copying = Vec::from_iter(dummies.filter(is_copied));
        copying.first()?;

        let is_hidden = |name| INQUIRIES.contains(&name) && outline.is_taken(name, scope);
        let has_rank = |it: &Demand| {
            it.shaped()
                .is_some_and(|it| it.rank == Some(designated.rank))
        };
        let mut calls = Vec::new();
        for subscript in all_subscripts(text) {
            for value in subscript.split(b':') {
                if !outline.gives_scalars(value, scope) || value.names().any(is_hidden) {
                    // It may be a vector, unless that would fit no dummy.
                    (is_range(&subscript) || demands.iter().all(has_rank)).then_some(())?;
                    calls.push(value);
                }
            }
        }
        (!is_hidden(text.names().next()?)).then_some(Array {
            text,
            designated,
            ty: outline.scopes.type_spec(&designated.entity)?,
            must_be_packed: copying.iter().all(|it| it.is_contiguous),
            is_operand: false,
            calls,
        })
    }
}
