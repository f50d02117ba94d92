//! An argument that gfortran never works out need not exist, so describing it could crash.

use super::arrays::Array;
use super::designators::all_subscripts;
use crate::outline::Outline;
use crate::outline::scopes::ScopeId;
use crate::syntax::piece::Piece;

/// The intrinsics that may do without the value of an argument.
const SPARING: &str = "bit_size digits epsilon extends_type_of huge is_contiguous kind lbound len \
    maxexponent merge minexponent new_line precision radix range rank same_type_as shape size \
    sizeof c_sizeof storage_size tiny transfer ubound";

/// Whether gfortran may work out the text without the array, other than by a loop of no trips.
pub fn may_be_skipped<'a>(text: Piece<'a>, array: &Array<'a>) -> bool {
    let (code, own) = (text.code(), text.range_of(array.text));
    let earlier = text.slice(0..own.start);
    let spares = |name: std::ops::Range<usize>| {
        let mut rest = text.slice(name.end..code.len());
        match &code[name] {
            "mold" => rest.equals(),
            name => {
                SPARING.split_whitespace().any(|it| it == name)
                    && (rest.group()).is_some_and(|it| text.range_of(it).end >= own.end)
            }
        }
    };
    // When it optimises, it stops at the operand that decides.
    [".and.", ".or."]
        .iter()
        .any(|it| earlier.code().contains(it))
        || earlier.name_ranges().any(spares)
}

impl<'a> Outline<'a> {
    /// Whether no subscript can be out of bounds, no pointer undefined, and no parent missing.
    pub(super) fn can_always_describe(&self, array: &Array<'a>, scope: ScopeId<'a>) -> bool {
        let whole = array.designated.whole.0;
        let mut parents = (whole.code().match_indices('%')).map(|it| whole.slice(0..it.0));
        (all_subscripts(array.text).iter()).all(|it| it.code() == ":")
            && array.designated.inquiry != Some("associated")
            && parents.all(|it| (self.designated(it, scope)).is_some_and(|it| it.inquiry.is_none()))
    }
}
