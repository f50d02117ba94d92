//! Fortran's array arguments that gfortran would copy, and so hide from the present table.
//!
//! The front end's `copied_arguments` writes the calls of these entry points.

mod layout;
mod loans;
mod notes;
mod presence;

use std::sync::atomic::{AtomicUsize, Ordering};

use accc_abi::Item;

use crate::message::Place;

/// How many loans and notes there are that a directive may meet.
static WATCHED: AtomicUsize = AtomicUsize::new(0);

/// Comes before a directive acts on its items, with no lock held.
///
/// # Safety
/// The items are valid, as `Request::new` asks.
pub unsafe fn meet(place: Place, items: &[Item]) {
    if WATCHED.load(Ordering::Relaxed) != 0 {
        for item in items {
            loans::meet(place, item.base as usize);
            // SAFETY: the caller's promise.
            unsafe { notes::meet(place, item) };
        }
    }
}

/// The same for a question about one address.
pub fn meet_address(place: Place, address: usize) {
    if WATCHED.load(Ordering::Relaxed) != 0 {
        loans::meet(place, address);
    }
}

/// The driver gives a test of its own to an object that may be linked without the runtime.
#[unsafe(no_mangle)]
extern "C" fn accc_f_is_linked() -> u64 {
    1
}
