//! Where the elements of an array argument lie.

use smallvec::SmallVec;

use crate::message::Name;
use crate::table::Table;
use crate::transfer::Plan;
use crate::{Span, c_array};

/// What the host code has worked out. The dimensions follow it.
#[repr(C)]
pub struct Words {
    first: usize,
    element_bytes: usize,
    rank: usize,
    pub must_be_packed: usize,
    pub has_gaps: usize,
    pub reply: usize,
}

#[derive(Clone, Copy)]
#[repr(C)]
pub struct Dimension {
    pub extent: usize,
    pub stride_bytes: isize,
}

#[derive(Clone)]
pub struct Layout {
    pub first: usize,
    pub element_bytes: usize,
    /// The fastest comes first.
    pub dimensions: SmallVec<[Dimension; 4]>,
}

pub fn name() -> Name {
    c"(array argument)".into()
}

impl Words {
    /// # Safety
    /// As many dimensions follow the words as they say.
    unsafe fn dimensions<'w>(words: *const Words) -> &'w [Dimension] {
        // SAFETY: the caller's promise.
        unsafe { c_array(words.add(1).cast(), (*words).rank) }
    }

    /// # Safety
    /// The same, and the array has elements.
    pub unsafe fn hull(words: *const Words) -> Span {
        // SAFETY: the caller's promise.
        let (dimensions, words) = unsafe { (Self::dimensions(words), &*words) };
        let element = words.first..words.first + words.element_bytes;
        dimensions.iter().fold(element, |hull, it| {
            let reach = (it.extent - 1) as isize * it.stride_bytes;
            hull.start.wrapping_add_signed(reach.min(0))..hull.end.wrapping_add_signed(reach.max(0))
        })
    }
}

impl Layout {
    /// # Safety
    /// As many dimensions follow the words as they say.
    pub unsafe fn of(words: *const Words) -> Layout {
        // SAFETY: the caller's promise.
        unsafe {
            Layout {
                first: (*words).first,
                element_bytes: (*words).element_bytes,
                dimensions: SmallVec::from_slice(Words::dimensions(words)),
            }
        }
    }

    /// Of a packed copy.
    pub fn bytes(&self) -> usize {
        (self.dimensions.iter()).fold(self.element_bytes, |bytes, it| bytes * it.extent)
    }

    /// The address of the element that is this many halves of the way along each dimension.
    pub fn partway(&self, halves: usize) -> usize {
        let step = |it: &Dimension| ((it.extent - 1) * halves / 2) as isize * it.stride_bytes;
        (self.first).wrapping_add_signed(self.dimensions.iter().map(step).sum())
    }

    /// Visits the address of each element, with its offset in a packed copy. It has elements.
    fn for_each(&self, mut visit: impl FnMut(usize, usize)) {
        let Some((row, others)) = self.dimensions.split_first() else {
            return;
        };
        let row_bytes = row.extent * self.element_bytes;
        for number in 0..self.bytes() / row_bytes {
            let (mut start, mut rest) = (self.first, number);
            for it in others {
                start = start.wrapping_add_signed((rest % it.extent) as isize * it.stride_bytes);
                rest /= it.extent;
            }
            for at in 0..row.extent {
                let address = start.wrapping_add_signed(at as isize * row.stride_bytes);
                visit(address, number * row_bytes + at * self.element_bytes);
            }
        }
    }

    /// # Safety
    /// The elements are readable.
    pub unsafe fn packed(&self) -> Vec<u8> {
        let mut copy = vec![0_u8; self.bytes()];
        let to = copy.as_mut_ptr();
        // A constant size spares a call for each element.
        macro_rules! gather {
            ($bytes:expr) => {
                // SAFETY: the caller's promise, and the offsets lie in the copy.
                self.for_each(|from, at| unsafe {
                    std::ptr::copy_nonoverlapping(from as *const u8, to.add(at), $bytes)
                })
            };
        }
        match self.element_bytes {
            4 => gather!(4),
            8 => gather!(8),
            other => gather!(other),
        }
        copy
    }

    /// Stores the elements of a packed copy that are no longer what they were.
    ///
    /// # Safety
    /// Those elements are writable.
    pub unsafe fn store_changes(&self, old: &[u8], new: &[u8]) {
        let bytes = self.element_bytes;
        if old != new {
            self.for_each(|to, at| {
                let element = &new[at..at + bytes];
                if *element != old[at..at + bytes] {
                    // SAFETY: the caller's promise.
                    unsafe { std::ptr::copy_nonoverlapping(element.as_ptr(), to as *mut u8, bytes) }
                }
            });
        }
    }

    /// Joins a packed copy on the host to the device's copies of those elements that are present.
    pub fn plan(&self, table: &Table, packed: &mut [u8]) -> Plan {
        let (mut plan, bytes) = (Plan::default(), self.element_bytes);
        let packed = packed.as_mut_ptr() as usize;
        self.for_each(|address, at| {
            if let Some(it) = table
                .holding(address)
                .filter(|it| address + bytes <= it.host.end)
            {
                plan.push(packed + at, it.device(address), bytes, it.allocation());
            }
        });
        plan
    }
}
