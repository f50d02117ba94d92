//! Writes the statements that work out where an array's elements lie, with no copy of it.
//!
//! The answers go into an array of words, which is the runtime's `Layout`.

use super::arrays::Array;
use super::designators::is_range;
use crate::host_data::Spell;
use crate::outline::scopes::TypeSpec;
use crate::syntax::piece::Piece;

/// The intrinsics that these statements apply to the user's text.
pub const INQUIRIES: [&str; 11] = [
    "allocated",
    "associated",
    "int",
    "kind",
    "lbound",
    "len",
    "loc",
    "max",
    "present",
    "storage_size",
    "ubound",
];

/// How the runtime's entry points declare the words.
pub const DUMMY: &str = "integer(8), dimension(*)";

/// The position of each word. An extent and a stride in bytes follow for each dimension.
#[derive(Clone, Copy)]
pub enum Fact {
    /// Zero if there is no such array.
    First = 1,
    ElementBytes,
    Rank,
    MustBePacked,
    HasGaps,
    /// The runtime's answer.
    Reply,
}

/// The name of an array's words, and what they describe.
pub struct Layout<'l, 'a> {
    pub name: String,
    pub array: &'l Array<'a>,
}

pub fn text_of<'a>(piece: Piece<'a>, spell: Spell<'_, 'a>) -> String {
    String::from_utf8_lossy(&spell(piece)).into_owned()
}

/// A block in which the intrinsics have their own meaning.
pub fn with_inquiries(statements: Vec<String>) -> Vec<String> {
    let opening = [
        "block".to_owned(),
        format!("intrinsic :: {}", INQUIRIES.join(", ")),
    ];
    [&opening[..], &statements, &["end block".to_owned()]].concat()
}

impl<'a> Layout<'_, 'a> {
    pub fn word(&self, fact: Fact) -> String {
        format!("{}({})", self.name, fact as usize)
    }

    /// The words for the extent and the stride of each dimension.
    pub fn dimensions(&self) -> impl Iterator<Item = [String; 2]> {
        let word = |it: usize| format!("{}({})", self.name, Fact::Reply as usize + it);
        (0..self.array.designated.rank).map(move |it| [word(2 * it + 1), word(2 * it + 2)])
    }

    pub fn declaration(&self) -> String {
        let count = Fact::Reply as usize + 2 * self.array.designated.rank;
        format!("integer(8) :: {}({count})", self.name)
    }

    /// The size of an element, by its dynamic type.
    pub fn element_bytes(&self, spell: Spell<'_, 'a>) -> String {
        let designated = &self.array.designated;
        let [text, named] = [self.array.text, designated.named].map(|it| text_of(it, spell));
        match self.array.ty {
            TypeSpec::Character => format!("len({text}, 8) * kind({named})"),
            // gfortran 12 crashes on the size of a whole `class` array's elements.
            TypeSpec::Polymorphic(_) => {
                let starts = Vec::from_iter(self.subscripts(spell).into_iter().map(|it| it.0));
                format!("storage_size({named}({}), 8) / 8", starts.join(", "))
            }
            _ if designated.is_complex_part && !designated.rest.is_empty() => {
                format!("storage_size({named}, 8) / 16")
            }
            _ => format!("storage_size({named}, 8) / 8"),
        }
    }

    /// For each subscript of the whole array: its first value, and for a range its last and its step.
    fn subscripts(&self, spell: Spell<'_, 'a>) -> Vec<(String, Option<[String; 2]>)> {
        let designated = &self.array.designated;
        let (whole, rank) = (text_of(designated.whole.0, spell), designated.whole.1);
        let written = designated
            .subscripts
            .map_or(Vec::new(), |it| it.split(b','));
        let subscript = |dimension: usize| {
            let written = written.get(dimension - 1);
            let values = written.map_or(Vec::new(), |it| it.split(b':'));
            let value = |position: usize, default: String| {
                let value = values.get(position).filter(|it| !it.is_empty());
                // gfortran takes a real subscript, and truncates it.
                value.map_or(default, |it| format!("int({}, 8)", text_of(*it, spell)))
            };
            let bound = |name| format!("{name}({whole}, {dimension}, 8)");
            let range = [value(1, bound("ubound")), value(2, "1".to_owned())];
            let range = written.is_none_or(is_range).then_some(range);
            (value(0, bound("lbound")), range)
        };
        (1..=rank).map(subscript).collect()
    }

    /// Sets the words. These statements need [`with_inquiries`].
    pub fn describe(&self, element_bytes: &str, spell: Spell<'_, 'a>) -> Vec<String> {
        let designated = &self.array.designated;
        let [whole, rest] = [designated.whole.0, designated.rest].map(|it| text_of(it, spell));
        let subscripts = self.subscripts(spell);
        let starts = Vec::from_iter(subscripts.iter().map(|it| it.0.clone()));
        let address = |at: &[String]| format!("loc({whole}({}){rest})", at.join(", "));
        let [first, bytes, has_gaps] =
            [Fact::First, Fact::ElementBytes, Fact::HasGaps].map(|it| self.word(it));

        let ranges = subscripts.iter().enumerate();
        let ranges = ranges.filter_map(|(at, it)| Some((at, it.1.as_ref()?)));
        let (mut extents, mut strides, mut packed) = (Vec::new(), Vec::new(), bytes.clone());
        for ((at, [last, step]), [extent, stride]) in ranges.zip(self.dimensions()) {
            let start = &starts[at];
            extents.push(format!(
                "{extent} = max((0_8 + {last} - {start} + {step}) / {step}, 0_8)"
            ));
            let mut next = starts.clone();
            next[at] = format!("{start} + {step}");
            strides.extend([
                format!("{stride} = {packed}"),
                format!("if ({extent} > 1) {stride} = {} - {first}", address(&next)),
                format!("if ({stride} /= {packed}) {has_gaps} = 1"),
            ]);
            packed = format!("{packed} * {extent}");
        }

        let mut guards = Vec::from_iter(designated.optional.map(|it| format!("present({it})")));
        guards.extend(designated.inquiry.map(|it| format!("{it}({whole})")));
        let mut statements = vec![
            format!("{} = 0", self.name),
            format!("{} = {}", self.word(Fact::Rank), designated.rank),
            format!(
                "{} = {}",
                self.word(Fact::MustBePacked),
                u8::from(self.array.must_be_packed)
            ),
        ];
        statements.extend(guards.iter().map(|it| format!("if ({it}) then")));
        statements.extend(extents);
        let count = Vec::from_iter(self.dimensions().map(|[extent, _]| extent)).join(" * ");
        statements.extend([
            match designated.is_class() {
                true => format!("if ({count} > 0) {bytes} = {element_bytes}"),
                false => format!("{bytes} = {element_bytes}"),
            },
            // An empty array may have no address, and yet is present.
            format!("{first} = 16"),
            format!("if ({packed} > 0) then"),
            format!("{first} = {}", address(&starts)),
        ]);
        statements.extend(strides);
        statements.extend(vec!["end if".to_owned(); guards.len() + 1]);
        statements
    }
}
