//! Writes the form of a statement that passes contiguous pointers, and the test that chooses it.

use super::Site;
use super::arrays::{Array, ElementType};
use crate::build::lifetimes::HOLDS;
use crate::host_data::Spell;
use crate::outline::allocations::Part;
use crate::splice::lines;
use crate::syntax::piece::Piece;

/// The intrinsics that the second form applies to the user's text.
pub const INQUIRIES: &str = "associated, is_contiguous, kind, lbound, loc, max, present, shape, size, \
                         storage_size, transfer, ubound";

impl<'a> Array<'a> {
    fn declaration(&self, pointer: &str, spell: Spell<'_, 'a>) -> Vec<u8> {
        let text = String::from_utf8_lossy(&spell(self.text)).into_owned();
        let ty = match self.ty {
            ElementType::Intrinsic(name) => format!("{name}(kind({text}))"),
            ElementType::Character => format!("character(len({text}), kind({text}))"),
            ElementType::Derived(name) => format!("type({name})"),
        };
        let shape = vec![":"; self.designated.rank].join(",");
        format!("{ty}, pointer, contiguous :: {pointer}({shape})").into_bytes()
    }

    /// Aims the pointer at the array, if there is one, or clears `accc_whole`.
    fn aim(&self, pointer: &str, spell: Spell<'_, 'a>) -> Vec<String> {
        let (designated, (whole, rank)) = (self.designated, self.designated.whole);
        let [text, whole] =
            [self.text, whole].map(|it| String::from_utf8_lossy(&spell(it)).into_owned());
        let mut statements = vec![
            format!("if (size({text}, kind=8) > 0) then"),
            format!("accc_whole = accc_whole .and. is_contiguous({text})"),
        ];
        let mut guards = Vec::from_iter(designated.optional.map(|it| format!("present({it})")));
        guards.extend(
            designated
                .is_pointer
                .then(|| format!("associated({whole})")),
        );
        // `is_contiguous` overlooks the gaps of a pointer to one component of an array's elements.
        if designated.is_pointer || designated.is_alias {
            let [first, last] = ["lbound", "ubound"].map(|bound| {
                let each = (1..=rank).map(|it| format!("{bound}({whole}, {it}, 8)"));
                format!("loc({whole}({}))", Vec::from_iter(each).join(", "))
            });
            let reach = format!("(size({whole}, kind=8) - 1) * (storage_size({whole}) / 8)");
            statements.push(format!(
                "accc_whole = accc_whole .and. {last} - {first} == {reach}"
            ));
        }
        // An empty array may have no address, and yet is present.
        let address = format!("transfer(max(loc({text}), 16_8), accc_null)");
        statements.extend([
            "end if".to_owned(),
            format!("if (accc_whole) call accc_aim({address}, {pointer}, shape({text}, 8))"),
        ]);
        let openings = guards.iter().map(|it| format!("if ({it}) then"));
        let closings = guards.iter().map(|_| "end if".to_owned());
        openings.chain(statements).chain(closings).collect()
    }
}

impl<'a> Site<'a> {
    /// The text with a pointer in place of each array, and the text as it is.
    fn forms(&self, spell: Spell<'_, 'a>) -> [Vec<u8>; 2] {
        let mut changes = Vec::new();
        for (number, array) in self.arrays.iter().enumerate() {
            changes.push((self.text.range_of(array.text), pointer_name(number)));
        }
        let length = self.text.code().len();
        if let Some(start) = self.dependent_value.map(|it| self.text.range_of(it).start) {
            changes.push((start..start, "(".to_owned()));
            changes.push((length..length, ")".to_owned()));
        }
        changes.sort_by_key(|(range, _)| range.start);
        let (mut changed, mut copied) = (Vec::new(), 0);
        let stretch = |range| -> Piece<'a> { self.text.slice(range) };
        for (range, new) in changes {
            changed.extend(spell(stretch(copied..range.start)));
            changed.extend(new.bytes());
            copied = range.end;
        }
        changed.extend(spell(stretch(copied..length)));
        [changed, spell(self.text)].map(|text| match self.part {
            Part::Condition => [HOLDS.as_bytes(), b" = ", &text].concat(),
            _ => text,
        })
    }

    /// What goes before the text as it was written, and what after it.
    pub fn alternative(&self, spell: Spell<'_, 'a>) -> [Vec<Vec<u8>>; 2] {
        let (mut declarations, mut aims) = (Vec::new(), Vec::new());
        for (number, array) in self.arrays.iter().enumerate() {
            let pointer = pointer_name(number);
            declarations.push(array.declaration(&pointer, spell));
            aims.push(format!("nullify({pointer})"));
            aims.extend(array.aim(&pointer, spell));
        }
        let [changed, written] = self.forms(spell);
        let before = [
            // gfortran would give the block a variable that only blocks name.
            vec![[b"if (.false.) ", &written[..]].concat()],
            lines(["block", "logical :: accc_whole"]),
            declarations,
            lines([
                "block",
                "use, intrinsic :: iso_c_binding, only: accc_aim => c_f_pointer, accc_null => c_null_ptr",
                &format!("intrinsic :: {INQUIRIES}"),
                "accc_whole = .true.",
            ]),
            aims.into_iter().map(String::into_bytes).collect(),
            lines(["end block", "if (accc_whole) then"]),
            vec![changed, b"else".to_vec()],
        ];
        [before.concat(), lines(["end if", "end block"])]
    }
}

fn pointer_name(number: usize) -> String {
    format!("accc_array{number}")
}
