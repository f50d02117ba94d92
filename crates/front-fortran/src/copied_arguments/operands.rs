//! Finds the operator that a designator is an operand of, and its other operand.

use std::ops::Range;

use super::actuals::Actual;
use super::designators::{designator_at, designator_before};
use super::references::Reference;
use crate::outline::Outline;
use crate::outline::definitions::generic_key;
use crate::outline::scopes::ScopeId;
use crate::syntax::piece::Piece;

/// Longer ones first. Those that are no operators are here to keep their letters from being taken for one.
const SYMBOLS: [&str; 15] = [
    "=>", "(/", "/)", "**", "//", "==", "/=", "<=", ">=", "*", "/", "+", "-", "<", ">",
];

/// The intrinsic operators, loosest first. The program's own lie below these if binary, and else above.
const LEVELS: [&[&str]; 9] = [
    &[".eqv.", ".neqv.", ".xor."],
    &[".or."],
    &[".and."],
    &[".not."],
    &["==", "/=", "<", "<=", ">", ">="],
    &["//"],
    &["+", "-"],
    &["*", "/"],
    &["**"],
];

#[derive(PartialEq)]
struct Operator {
    range: Range<usize>,
    symbol: String,
    is_unary: bool,
}

impl Operator {
    fn intrinsic_level(&self) -> Option<usize> {
        LEVELS.iter().position(|it| it.contains(&&*self.symbol))
    }

    fn precedence(&self) -> usize {
        let own = if self.is_unary { LEVELS.len() + 1 } else { 0 };
        self.intrinsic_level().map_or(own, |level| level + 1)
    }
}

/// The operators of a text, in order.
pub struct Operators<'a> {
    text: Piece<'a>,
    all: Vec<Operator>,
}

/// The operator or logical constant between dots that the code starts with.
fn dotted(code: &str) -> Option<&str> {
    let letters = code.strip_prefix('.')?.split_once('.')?.0;
    let is_word = !letters.is_empty() && letters.bytes().all(|it| it.is_ascii_alphabetic());
    is_word.then(|| &code[..letters.len() + 2])
}

impl<'a> Operators<'a> {
    /// `text` holds no keyword of a statement.
    pub fn of(text: Piece<'a>) -> Self {
        let (code, mut all) = (text.code(), Vec::new());
        let (mut at, mut follows_operand) = (0, false);
        while let Some(next) = code[at..].chars().next() {
            let rest = &code[at..];
            let symbol = dotted(rest).or(SYMBOLS.into_iter().find(|it| rest.starts_with(it)));
            let range = at..at + symbol.map_or(next.len_utf8(), str::len);
            at = range.end;
            follows_operand = match symbol {
                None if next == ' ' => follows_operand,
                None => !"([,=:".contains(next),
                Some(".true." | ".false." | "/)") => true,
                Some("=>" | "(/") => false,
                Some(symbol) => {
                    all.push(Operator {
                        range,
                        symbol: generic_key(symbol),
                        is_unary: !follows_operand,
                    });
                    false
                }
            };
        }
        Self { text, all }
    }

    /// The operator that takes this primary by itself.
    fn binding(&self, primary: Piece<'a>) -> Option<&Operator> {
        let (code, own) = (self.text.code(), self.text.range_of(primary));
        let next = self.all.partition_point(|it| it.range.start < own.end);
        let earlier = self.all.partition_point(|it| it.range.end <= own.start);
        let after =
            (self.all.get(next)).filter(|it| code[own.end..it.range.start].trim().is_empty());
        let before = (self.all[..earlier].last())
            .filter(|it| code[it.range.end..own.start].trim().is_empty());
        match (before, after) {
            (Some(left), Some(right))
                if left.precedence() < right.precedence()
                    || left.symbol == "**" && right.symbol == "**" =>
            {
                after
            }
            _ => before.or(after),
        }
    }

    /// Each operation that has a designator for an operand. Other operands have no known type.
    pub fn operations(&self, outline: &Outline<'a>, scope: ScopeId<'a>) -> Vec<Reference<'a>> {
        let operation = |operator: &Operator| {
            let (text, range) = (self.text, &operator.range);
            let sides = [
                designator_before(text, range.start),
                designator_at(text, range.end),
            ];
            let sides = sides.map(|it| it.filter(|it| self.binding(*it) == Some(operator)));
            sides.iter().flatten().next()?;
            let actual = |side: &Option<Piece<'a>>| {
                side.map_or(Actual::default(), |it| outline.actual(it, scope))
            };
            let actuals = Vec::from_iter(sides[operator.is_unary.into()..].iter().map(actual));
            let may_be_built_in =
                operator.intrinsic_level().is_some() && !actuals.iter().any(Actual::is_derived);
            let key = format!("operator({})", operator.symbol);
            outline.operation(&key, actuals, may_be_built_in, scope)
        };
        self.all.iter().filter_map(operation).collect()
    }
}
