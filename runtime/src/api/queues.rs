//! The routines that wait for queues and test them.

use std::ffi::c_int;

use accc_abi::{QUEUE_DEFAULT, QUEUE_SYNC};

use super::{SYNC, place};
use crate::session::{DEFAULT_QUEUE, INITIAL_DEFAULT_QUEUE, on_device};

/// `acc_async_default`.
const RESET_DEFAULT: i64 = -3;

#[unsafe(no_mangle)]
pub extern "C" fn accc_acc_wait(awaited: c_int) {
    accc_acc_wait_async(awaited, SYNC);
}

#[unsafe(no_mangle)]
pub extern "C" fn accc_acc_wait_async(awaited: c_int, queue: c_int) {
    on_device(place!("acc_wait"), queue.into(), |work| {
        work.wait(&[awaited.into()]).map(drop)
    });
}

#[unsafe(no_mangle)]
extern "C" fn accc_acc_wait_all() {
    accc_acc_wait_all_async(SYNC);
}

#[unsafe(no_mangle)]
pub extern "C" fn accc_acc_wait_all_async(queue: c_int) {
    on_device(place!("acc_wait_all"), queue.into(), |work| {
        work.wait(&[]).map(drop)
    });
}

#[unsafe(no_mangle)]
pub extern "C" fn accc_acc_async_test(queue: c_int) -> c_int {
    let is_done = on_device(place!("acc_async_test"), QUEUE_SYNC, |work| {
        work.test(&[queue.into()])
    });
    is_done.unwrap_or(true).into()
}

#[unsafe(no_mangle)]
extern "C" fn accc_acc_async_test_all() -> c_int {
    let is_done = on_device(place!("acc_async_test_all"), QUEUE_SYNC, |work| {
        work.test(&[])
    });
    is_done.unwrap_or(true).into()
}

#[unsafe(no_mangle)]
extern "C" fn accc_acc_get_default_async() -> c_int {
    DEFAULT_QUEUE.get() as c_int
}

#[unsafe(no_mangle)]
pub extern "C" fn accc_acc_set_default_async(queue: c_int) {
    match queue.into() {
        QUEUE_DEFAULT => {}
        RESET_DEFAULT => DEFAULT_QUEUE.set(INITIAL_DEFAULT_QUEUE),
        number => DEFAULT_QUEUE.set(number),
    }
}
