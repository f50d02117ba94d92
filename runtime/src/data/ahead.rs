//! Integers and pointers that a region has changed on the device, and the host has not seen.
//!
//! A stub works out implicit sections and overlap tests on the host, and must do so from the values
//! that its kernels will read.

use std::cell::Cell;
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize, Ordering};

use accc_abi::{QUEUE_SYNC, STORES_INTEGERS, STORES_POINTERS};

use crate::device::Result;
use crate::message::{Name, Place};
use crate::section::{POINTER_BYTES, read_pointer};
use crate::session::{Work, on_device};
use crate::table::{self, Table};
use crate::transfer::Plan;

/// Spare most programs the session's lock.
static HAS_ANY: AtomicBool = AtomicBool::new(false);
static HAS_POINTERS: AtomicBool = AtomicBool::new(false);
/// The lowest and the highest address of all that `note_within` has covered.
static SUSPECT: [AtomicUsize; 2] = [AtomicUsize::new(usize::MAX), AtomicUsize::new(0)];
/// How many times a scalar has been found unchanged.
static LEVELLINGS: AtomicU64 = AtomicU64::new(0);

/// A session, a base and its `STORES_` bits, and the count of the events that undo such a note.
type Noted = (usize, usize, u32, u64);

thread_local!(static RECENT: [Cell<Noted>; 64] = const { [const { Cell::new((0, 0, 0, 0)) }; 64] });

/// Notes that a region is about to store to the scalar, if that is present.
pub fn note(place: Place, host: usize, is_pointer: bool) {
    on_device(place, QUEUE_SYNC, |mut work| {
        if work.state.table.set_ahead(host, is_pointer) {
            HAS_ANY.store(true, Ordering::Relaxed);
            HAS_POINTERS.fetch_or(is_pointer, Ordering::Relaxed);
        }
        Ok(())
    });
}

/// The same for anywhere in an array or a record. Ordinary regions do this, so a repeat takes no lock.
pub fn note_within(place: Place, base: usize, stores: u32) {
    let Some(session) = crate::devices::current(place) else {
        return;
    };
    let events = table::insertions() + LEVELLINGS.load(Ordering::Relaxed);
    let noted = (std::ptr::from_ref(session) as usize, base, stores, events);
    let slot = base.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 58;
    if RECENT.with(|recent| recent[slot].replace(noted)) != noted {
        on_device(place, QUEUE_SYNC, |mut work| {
            let Some(span) = work.state.table.set_ahead_within(base, stores) else {
                return Ok(());
            };
            SUSPECT[0].fetch_min(span.start, Ordering::Relaxed);
            SUSPECT[1].fetch_max(span.end, Ordering::Relaxed);
            HAS_POINTERS.fetch_or(stores & STORES_POINTERS != 0, Ordering::Relaxed);
            Ok(())
        });
    }
}

/// Whether a size can change what the region does: see `accc_rt_fetch_latest`.
fn matters(table: &Table, uses: &[[usize; 2]]) -> bool {
    let mapping = |base| table.reached_from(base).map(|it| it.host.start);
    uses.iter().any(|&[one, other]| {
        let own = mapping(one);
        own.is_none() || other != 0 && mapping(other).is_none_or(|it| Some(it) == own)
    })
}

/// Replaces `value` by the device's, if a region has stored to the integer at `host`.
pub fn fetch(
    place: Place,
    (host, name): (usize, Name),
    value: &mut [u8],
    uses: &[[usize; 2]],
    queue: i64,
) {
    let [start, end] = SUSPECT.each_ref().map(|it| it.load(Ordering::Relaxed));
    if !HAS_ANY.load(Ordering::Relaxed) && !(start..end).contains(&host) {
        return;
    }
    on_device(place, queue, |mut work| {
        let table = &work.state.table;
        if table.is_ahead(host) {
            work.read_device(host, name, value)?;
        } else if table.may_be_ahead(host, STORES_INTEGERS) && matters(table, uses) {
            let own = value.to_vec();
            work.read_device(host, name, value)?;
            if own == value {
                work.set_level(host, STORES_INTEGERS);
            }
        }
        Ok(())
    });
}

/// Aims `value` at the host's copy of what the device's pointer leads to. Fails if there is none.
pub fn fetch_pointer(
    place: Place,
    (host, name): (usize, Name),
    value: &mut usize,
    queue: i64,
) -> bool {
    if !HAS_POINTERS.load(Ordering::Relaxed) {
        return true;
    }
    let latest = on_device(place, queue, |mut work| {
        Ok(match work.moved_pointer(host, name)? {
            Some(moved) => work.state.table.host_pointer(moved),
            None => Some(*value),
        })
    });
    let latest = latest.unwrap_or(Some(*value));
    latest.inspect(|it| *value = *it).is_some()
}

impl Work<'_> {
    /// The device's value of the host's pointer, if a region has changed it.
    pub(super) fn moved_pointer(&mut self, host: usize, name: Name) -> Result<Option<usize>> {
        if !HAS_POINTERS.load(Ordering::Relaxed) || !self.state.table.is_pointer_ahead(host) {
            return Ok(None);
        }
        self.state.table.outdate();
        let moved = self.changed_pointer(host, name)?;
        if moved.is_none() {
            self.set_level(host, STORES_POINTERS);
        }
        Ok(moved)
    }

    /// The device's value of the host's pointer, if that is neither the host's nor its attachment's.
    pub(super) fn changed_pointer(&mut self, host: usize, name: Name) -> Result<Option<usize>> {
        let mut value = [0; POINTER_BYTES];
        if !self.read_device(host, name, &mut value)? {
            return Ok(None);
        }
        let attached = self.state.table.follow(host).map(|it| it.0.value);
        // SAFETY: the stub has read the same pointer.
        let unmoved = attached.unwrap_or_else(|| unsafe { read_pointer(host) });
        Ok(Some(usize::from_ne_bytes(value)).filter(|&it| it != unmoved))
    }

    fn set_level(&mut self, host: usize, bit: u32) {
        self.state.table.set_level(host, bit);
        LEVELLINGS.fetch_add(1, Ordering::Relaxed);
    }

    /// Says whether the scalar is present.
    fn read_device(&mut self, host: usize, name: Name, value: &mut [u8]) -> Result<bool> {
        let mapping = self.state.table.holding(host);
        let Some(mapping) = mapping.filter(|it| host + value.len() <= it.host.end) else {
            return Ok(false);
        };
        let plan = Plan::of_run(
            value.as_mut_ptr() as usize,
            mapping.device(host),
            value.len(),
        );
        let _event = crate::events::implicit_wait(self.call);
        // SAFETY: `value` is writable, and the mapping holds as many bytes.
        unsafe { self.download_now(&plan, name) }.map(|()| true)
    }
}
