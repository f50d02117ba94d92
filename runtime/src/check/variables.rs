//! Turns an address back into the source's name and subscripts.

use accc_abi::{FLAG_FORTRAN, FLAG_IMPLICIT, Item};
use rustc_hash::FxHashMap;

use super::boxes::Section;
use super::sites::SiteId;
use crate::Span;
use crate::message::Name;
use crate::section::Part;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Dimension {
    lower: i64,
    /// Counted from zero.
    start: i64,
    count: usize,
    stride: i64,
    holds_pointers: bool,
}

/// What an item of a data clause says about its variable.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Layout {
    /// As the clause has it.
    text: Name,
    base: usize,
    element_bytes: usize,
    /// Slowest first.
    dimensions: Vec<Dimension>,
    is_fortran: bool,
    /// For `enter data`, this means that `declare` made it.
    is_implicit: bool,
}

impl Layout {
    /// `None` for an argument of the API, whose name is not known.
    ///
    /// # Safety
    /// The item's name and ranges are valid.
    pub unsafe fn of(item: &Item) -> Option<Layout> {
        // SAFETY: the caller's promise.
        let (text, ranges) = unsafe {
            (
                Name::new(item.name),
                crate::c_array(item.ranges, item.rank as usize),
            )
        };
        let dimensions = ranges.iter().map(|range| Dimension {
            lower: range.lower.into(),
            start: range.start,
            count: range.count as usize,
            stride: range.stride,
            holds_pointers: range.holds_pointers != 0,
        });
        (text.text() != c"(argument)").then(|| Layout {
            text,
            base: item.base as usize,
            element_bytes: item.element_bytes as usize,
            dimensions: dimensions.collect(),
            is_implicit: item.flags & FLAG_IMPLICIT != 0,
            is_fortran: item.flags & FLAG_FORTRAN != 0,
        })
    }

    pub fn name(&self) -> String {
        without_section(
            &self.text.to_string(),
            self.dimensions.len(),
            self.is_fortran,
        )
        .to_owned()
    }

    /// What C++ calls it, if it is `this` or a reference, which are mapped as arrays of one.
    fn single_object(&self) -> Option<String> {
        let is_single = matches!(
            self.dimensions[..],
            [Dimension {
                start: 0,
                count: 1,
                ..
            }]
        );
        match self.name() {
            _ if !is_single || self.is_fortran => None,
            name if name == "this" => Some("*this".to_owned()),
            name => (name == self.text.to_string()).then_some(name),
        }
    }

    /// The name with these subscripts, which are given slowest first.
    fn subscripted(&self, mut subscripts: Vec<String>) -> String {
        if subscripts.is_empty() {
            self.name()
        } else if self.is_fortran {
            subscripts.reverse();
            format!("{}({})", self.name(), subscripts.join(","))
        } else {
            format!("{}[{}]", self.name(), subscripts.join("]["))
        }
    }

    /// The dimensions of the tables, or of the rows, at this depth.
    fn level(&self, level: usize) -> &[Dimension] {
        let mut levels = self.dimensions.split_inclusive(|it| it.holds_pointers);
        levels.nth(level).unwrap_or_default()
    }
}

/// A mapping, or what `acc_malloc` gave.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Variable {
    /// `None` if a call of the API made it, which knows no name.
    layout: Option<Layout>,
    /// From which its subscripts count: a host address, if it has any.
    base: usize,
    /// How many tables of pointers lead to it, and its entry in the last.
    level: usize,
    pointer: usize,
    pub origin: SiteId,
}

/// The subscripts that lead `offset` bytes from the base, and the bytes that are left over.
fn subscripts(dimensions: &[Dimension], mut offset: i64) -> (Vec<String>, i64) {
    let mut found = Vec::new();
    for dimension in dimensions {
        let steps = offset.checked_div_euclid(dimension.stride).unwrap_or(0);
        offset -= steps * dimension.stride;
        found.push((dimension.lower + steps).to_string());
    }
    (found, offset)
}

/// The address of each element of the section that these dimensions cut from `base`.
fn addresses(base: usize, dimensions: &[Dimension]) -> impl Iterator<Item = usize> {
    (0..dimensions.iter().map(|it| it.count).product()).map(move |mut rest: usize| {
        dimensions.iter().rev().fold(base, |address, it| {
            let steps = it.start + (rest % it.count) as i64;
            rest /= it.count;
            address.wrapping_add_signed((steps * it.stride) as isize)
        })
    })
}

/// `s->a` of `s->a[0:n][0:m]`, taking off at most `rank` subscripts.
fn without_section(mut text: &str, rank: usize, is_fortran: bool) -> &str {
    let (open, close, groups) = match is_fortran {
        true => ('(', ')', rank.min(1)),
        false => ('[', ']', rank),
    };
    for _ in 0..groups {
        let mut depth = 0;
        let start = text.rfind(|letter| {
            depth += i32::from(letter == close) - i32::from(letter == open);
            depth == 0
        });
        match start.filter(|_| text.ends_with(close)) {
            Some(start) => text = &text[..start],
            None => break,
        }
    }
    text
}

impl Variable {
    pub fn new(layout: Option<Layout>, part: Part, origin: SiteId) -> Variable {
        Variable {
            layout,
            base: part.base,
            level: part.level,
            pointer: part.pointer,
            origin,
        }
    }

    /// As a clause would name it.
    pub fn section(&self) -> Option<String> {
        self.layout.as_ref().map(|layout| layout.text.to_string())
    }

    pub fn is_fortran(&self) -> bool {
        self.layout.as_ref().is_some_and(|it| it.is_fortran)
    }

    /// Whether the compiler, and not the program, will take it off the device.
    pub fn is_implicit(&self) -> bool {
        self.layout.as_ref().is_some_and(|it| it.is_implicit)
    }

    pub fn element_bytes(&self) -> usize {
        self.layout.as_ref().map_or(8, |it| it.element_bytes)
    }

    /// How far the address lies from the base.
    pub fn offset(&self, address: usize) -> i64 {
        address.wrapping_sub(self.base) as i64
    }

    fn dimensions(&self) -> &[Dimension] {
        self.layout.as_ref().map_or(&[], |it| &it.dimensions)
    }

    /// Of the clause's section, slowest first.
    pub fn extents(&self) -> Vec<usize> {
        self.dimensions().iter().map(|it| it.count).collect()
    }

    /// All of the clause's section, in order, unless a pointer that leads to it is no longer mapped.
    pub fn elements(
        &self,
        is_mapped: &mut dyn FnMut(usize) -> bool,
    ) -> Option<impl Iterator<Item = Span> + use<'_>> {
        let layout = self.layout.as_ref()?;
        let depth = layout
            .dimensions
            .iter()
            .filter(|it| it.holds_pointers)
            .count();
        let mut rows = vec![layout.base];
        for level in 0..depth {
            let pointers = (rows.into_iter()).flat_map(|base| addresses(base, layout.level(level)));
            // SAFETY: memory that is freed stops counting as mapped.
            let follow =
                |it| is_mapped(it).then(|| unsafe { (it as *const usize).read_unaligned() });
            rows = pointers.map(follow).collect::<Option<_>>()?;
        }
        let starts = (rows.into_iter()).flat_map(move |base| addresses(base, layout.level(depth)));
        Some(starts.map(|start| start..start + layout.element_bytes))
    }

    /// A part of the clause's section, as another clause would name it.
    pub fn spell(&self, section: &Section) -> String {
        let ranges = self
            .dimensions()
            .iter()
            .zip(section)
            .map(|(dimension, range)| {
                let first = dimension.lower + dimension.start + range.start as i64;
                match (self.is_fortran(), range.len() as i64) {
                    (true, 1) => first.to_string(),
                    (true, count) => format!("{first}:{}", first + count - 1),
                    (false, count) => format!("{first}:{count}"),
                }
            });
        (self.layout.as_ref()).map_or(String::new(), |it| it.subscripted(ranges.collect()))
    }

    /// The element at this address, in quotation marks.
    pub fn element(&self, address: usize) -> Option<String> {
        let layout = self.layout.as_ref()?;
        let mut all = match self.level {
            0 => Vec::new(),
            1 => {
                subscripts(
                    layout.level(0),
                    self.pointer.wrapping_sub(layout.base) as i64,
                )
                .0
            }
            depth => vec!["*".to_owned(); depth],
        };
        let (own, rest) = subscripts(layout.level(self.level), self.offset(address));
        all.extend(own);
        let element = match layout.single_object() {
            Some(object) => format!("`{object}`"),
            None => format!("`{}`", layout.subscripted(all)),
        };
        Some(match rest {
            _ if layout.element_bytes <= 8 && (rest as usize) < layout.element_bytes => element,
            0 => element,
            _ => format!("byte {rest} of {element}"),
        })
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct VariableId(u32);

impl VariableId {
    pub const NONE: VariableId = VariableId(u32::MAX);
}

#[derive(Default)]
pub struct Variables {
    variables: Vec<Variable>,
    known: FxHashMap<Variable, VariableId>,
}

impl Variables {
    pub fn add(&mut self, variable: Variable) -> VariableId {
        *self.known.entry(variable).or_insert_with_key(|variable| {
            self.variables.push(variable.clone());
            VariableId(self.variables.len() as u32 - 1)
        })
    }

    pub fn get(&self, id: VariableId) -> Option<&Variable> {
        self.variables.get(id.0 as usize)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_section_is_taken_off_its_name() {
        assert_eq!(
            without_section("s[k[1]].a[0:n[2]][:m]", 2, false),
            "s[k[1]].a"
        );
        assert_eq!(without_section("rows[i][0:m]", 1, false), "rows[i]");
        assert_eq!(without_section("t(2)%u(1:f(n),:)", 2, true), "t(2)%u");
        assert_eq!(without_section("t(2)%u", 2, true), "t(2)%u");
    }
}
