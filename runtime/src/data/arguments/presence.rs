//! Whether an array argument is on a device. Host code asks at each call, so a no must be quick.

use std::cell::Cell;

use accc_abi::QUEUE_SYNC;

use super::layout::{Layout, Words};
use crate::message::Place;
use crate::session::on_device;
use crate::{devices, table};

/// Addresses that no mapping held, and the count of insertions at that time.
type Gap = (usize, usize, u64);

thread_local!(static RECENT_GAPS: [Cell<Gap>; 4] = const { [const { Cell::new((0, 0, 0)) }; 4] });

pub const PLACE: &std::ffi::CStr = c"the passing of an array";

/// # Safety
/// The front end has filled in the words, for an array that has elements.
pub unsafe fn is_on_device(words: *const Words) -> bool {
    // SAFETY: the caller's promise.
    let (hull, now) = (unsafe { Words::hull(words) }, table::insertions());
    let holds_it = |(start, end, then): Gap| then == now && start <= hull.start && hull.end <= end;
    if RECENT_GAPS.with(|gaps| gaps.iter().map(Cell::get).any(holds_it)) {
        return false;
    }
    // SAFETY: as above.
    search(&unsafe { Layout::of(words) }, now)
}

/// Other components of the elements may be mapped by themselves, so only these elements count.
#[inline(never)]
fn search(layout: &Layout, now: u64) -> bool {
    let (mut is_found, mut gap) = (false, (0, usize::MAX, now));
    devices::on_each(|| {
        on_device(Place::call(PLACE), QUEUE_SYNC, |work| {
            let table = &work.state.table;
            let mut samples = (0..=2).filter_map(|it| table.holding(layout.partway(it)));
            is_found |= samples.any(|it| !it.is_managed);
            let own = table.gap_around(layout.first);
            gap = (gap.0.max(own.start), gap.1.min(own.end), now);
            Ok(())
        });
    });
    if !is_found {
        RECENT_GAPS.with(|gaps| gaps.iter().fold(gap, |newer, older| older.replace(newer)));
    }
    is_found
}

/// Replies whether the array, which has elements, is on a device.
#[unsafe(no_mangle)]
unsafe extern "C" fn accc_f_look_for(words: *mut Words) {
    // SAFETY: the front end has filled in the words.
    unsafe { (*words).reply = is_on_device(words).into() }
}
