//! The routines of `openacc.h` and `module openacc`, each under its name with `accc_` in front.
//!
//! The OpenACC specification says what each asks of its arguments; that is the safety contract of
//! every function here.

mod cuda;
pub mod data;
mod devices;
mod extensions;
pub mod fortran;
mod memory;
mod queues;

use std::cell::Cell;
use std::ffi::c_int;

use crate::message::Place;

const SYNC: c_int = accc_abi::QUEUE_SYNC as c_int;

/// Where messages say that a call of the routine stands.
macro_rules! place {
    ($routine:expr) => {
        $crate::api::place_of(concat!($routine, "\0"))
    };
}
use place;

thread_local!(static IS_STEADY: Cell<bool> = const { Cell::new(false) });

/// Host code calls this just before an async upload whose source nothing in sight writes before a wait.
#[unsafe(no_mangle)]
extern "C" fn accc_rt_steady_source() {
    IS_STEADY.set(true);
}

/// Whether the call in hand may read its source in the background.
fn has_steady_source(queue: c_int) -> bool {
    IS_STEADY.take() && queue != SYNC
}

fn place_of(routine: &'static str) -> Place {
    let routine = routine.trim_start_matches("accc_").as_bytes();
    Place::call(std::ffi::CStr::from_bytes_until_nul(routine).unwrap_or_default())
}
