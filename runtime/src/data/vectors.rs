//! C++ vectors in mapped objects, whose lengths are distances between attached pointers.

use super::Hold;
use crate::device::Result;
use crate::message::Name;
use crate::section::{POINTER_BYTES, read_pointer};
use crate::session::Work;

/// The ends of a vector's elements and of its room, moved by `offset`.
///
/// # Safety
/// `vector` is the address of one.
pub(super) unsafe fn ends(vector: usize, offset: usize) -> [usize; 2] {
    // SAFETY: the caller's promise.
    [1, 2].map(|word| unsafe { read_pointer(vector + word * POINTER_BYTES) }.wrapping_add(offset))
}

impl Work<'_> {
    /// An upload skips attached pointers, and yet must carry a new length as it would a number.
    pub(super) fn send_lengths(&mut self, holds: &[Hold], name: Name) -> Result<()> {
        let mut writes = Vec::new();
        for hold in holds {
            for (vector, attachment) in self.state.table.vectors_mut(hold.span.clone()) {
                // SAFETY: the promise made to `Request::new`, and a vector was attached there.
                let (start, ends) =
                    unsafe { (read_pointer(vector), ends(vector, attachment.offset)) };
                if start == attachment.host_value() && attachment.ends.replace(ends) != Some(ends) {
                    writes.extend(attachment.words(vector));
                }
            }
        }
        if !writes.is_empty() {
            self.state.table.outdate();
        }
        self.write_pointers(&writes, name)
    }
}
