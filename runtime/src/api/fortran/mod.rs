//! The routines of `module openacc` that take descriptors, as `openacc_lib.h` declares them.

mod descriptor;
pub mod objects;
mod reallocation;

use std::ffi::{CStr, c_int};

use super::data::{self, Clause};
use super::{SYNC, cuda, devices, extensions, memory, place, queues};
use crate::data::Request;
use crate::device::Direction;
use crate::message::Place;
use descriptor::Argument;

/// # Safety
/// The data is valid for the clause.
unsafe fn apply(clause: Clause, place: Place, array: Argument, length: Argument, queue: c_int) {
    // SAFETY: the caller's promise.
    array.with_item(place, length, |item| unsafe {
        clause.apply(place, item, queue)
    });
}

macro_rules! clauses {
    ($($routine:literal: $now:ident, $later:ident => $clause:ident;)*) => {$(
        #[unsafe(no_mangle)]
        unsafe extern "C" fn $now(array: Argument, length: Argument) {
            // SAFETY: the contract.
            unsafe { apply(data::$clause, place!($routine), array, length, SYNC) }
        }

        #[unsafe(no_mangle)]
        unsafe extern "C" fn $later(array: Argument, length: Argument, queue: Argument) {
            let place = place!(concat!($routine, "_async"));
            let (length, queue) = match queue.is_present() {
                true => (length, queue),
                false => (Argument::ABSENT, length),
            };
            // SAFETY: the contract.
            unsafe { apply(data::$clause, place, array, length, queue.number(place)) }
        }
    )*};
}

clauses! {
    "acc_copyin": accc_f_copyin, accc_f_copyin_async => COPY_IN;
    "acc_create": accc_f_create, accc_f_create_async => CREATE;
    "acc_copyout": accc_f_copyout, accc_f_copyout_async => COPY_OUT;
    "acc_copyout_finalize": accc_f_copyout_finalize, accc_f_copyout_finalize_async => COPY_OUT_FINALIZE;
    "acc_delete": accc_f_delete, accc_f_delete_async => DELETE;
    "acc_delete_finalize": accc_f_delete_finalize, accc_f_delete_finalize_async => DELETE_FINALIZE;
    "acc_update_device": accc_f_update_device, accc_f_update_device_async => UPDATE_DEVICE;
    "acc_update_self": accc_f_update_self, accc_f_update_self_async => UPDATE_SELF;
}

#[unsafe(no_mangle)]
extern "C" fn accc_f_is_present(array: Argument, length: Argument) -> c_int {
    let hull = array.with_item(place!("acc_is_present"), length, |item| {
        // SAFETY: the item has no pointers, and its ranges live through this call.
        let shape = unsafe { Request::new(&item) }
            .ok()
            .and_then(|request| request.shape);
        let base = item.base as usize;
        shape.map_or(base..base, |shape| shape.hull())
    });
    data::accc_acc_is_present(hull.start, hull.len())
}

#[unsafe(no_mangle)]
extern "C" fn accc_f_deviceptr(array: Argument) -> usize {
    data::accc_acc_deviceptr(array.address(place!("acc_deviceptr")))
}

#[unsafe(no_mangle)]
extern "C" fn accc_f_map_data(array: Argument, device: usize, bytes: Argument) {
    let place = place!("acc_map_data");
    data::accc_acc_map_data(array.run(place), device, bytes.bytes(place));
}

#[unsafe(no_mangle)]
extern "C" fn accc_f_unmap_data(array: Argument) {
    data::accc_acc_unmap_data(array.address(place!("acc_unmap_data")));
}

#[unsafe(no_mangle)]
extern "C" fn accc_f_malloc(bytes: Argument) -> usize {
    memory::accc_acc_malloc(bytes.bytes(place!("acc_malloc")))
}

/// # Safety
/// As for [`memory::copy`].
unsafe fn copy(
    place: Place,
    direction: Direction,
    [to, from]: [usize; 2],
    bytes: Argument,
    queue: Argument,
) {
    let queue = queue.optional_number(place).unwrap_or(SYNC);
    // SAFETY: the caller's promise.
    unsafe { memory::copy(place, direction, to, from, bytes.bytes(place), queue) }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn accc_f_upload(to: usize, from: Argument, bytes: Argument, queue: Argument) {
    let place = place!("acc_memcpy_to_device");
    // SAFETY: the contract.
    unsafe {
        copy(
            place,
            Direction::Upload,
            [to, from.run(place)],
            bytes,
            queue,
        )
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn accc_f_download(to: Argument, from: usize, bytes: Argument, queue: Argument) {
    let place = place!("acc_memcpy_from_device");
    // SAFETY: the contract.
    unsafe {
        copy(
            place,
            Direction::Download,
            [to.run(place), from],
            bytes,
            queue,
        )
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn accc_f_move(to: usize, from: usize, bytes: Argument, queue: Argument) {
    // SAFETY: the contract.
    unsafe {
        copy(
            place!("acc_memcpy_device"),
            Direction::OnDevice,
            [to, from],
            bytes,
            queue,
        )
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn accc_f_d2d(
    to: Argument,
    from: Argument,
    bytes: Argument,
    to_device: Argument,
    from_device: Argument,
    queue: Argument,
) {
    let place = place!("acc_memcpy_d2d");
    let to = (to.run(place), to_device.number(place));
    let from = (from.run(place), from_device.number(place));
    let queue = queue.optional_number(place).unwrap_or(SYNC);
    // SAFETY: the contract.
    unsafe { memory::copy_between(place, to, from, bytes.bytes(place), queue) }
}

// Each of these serves the routine with a device's number as well.

#[unsafe(no_mangle)]
extern "C" fn accc_f_wait(awaited: Argument, device: Argument) {
    accc_f_wait_async(awaited, Argument::ABSENT, device);
}

#[unsafe(no_mangle)]
extern "C" fn accc_f_wait_async(awaited: Argument, queue: Argument, device: Argument) {
    let place = place!("acc_wait");
    let [awaited, queue, device] = [awaited, queue, device].map(|it| it.optional_number(place));
    queues::wait(place, device, awaited, queue.unwrap_or(SYNC));
}

#[unsafe(no_mangle)]
extern "C" fn accc_f_wait_all(device: Argument) {
    accc_f_wait_all_async(Argument::ABSENT, device);
}

#[unsafe(no_mangle)]
extern "C" fn accc_f_wait_all_async(queue: Argument, device: Argument) {
    accc_f_wait_async(Argument::ABSENT, queue, device);
}

#[unsafe(no_mangle)]
extern "C" fn accc_f_async_test(queue: Argument, device: Argument) -> c_int {
    let place = place!("acc_async_test");
    let [queue, device] = [queue, device].map(|it| it.optional_number(place));
    queues::test(place, device, queue)
}

#[unsafe(no_mangle)]
extern "C" fn accc_f_async_test_all(device: Argument) -> c_int {
    accc_f_async_test(Argument::ABSENT, device)
}

/// Counts from 1.
#[unsafe(no_mangle)]
extern "C" fn accc_f_wait_any(count: Argument, queues: Argument, device: Argument) -> c_int {
    let place = place!("acc_wait_any");
    let queues = queues.numbers(place, count.bytes(place));
    let index = queues::wait_any(place, device.optional_number(place), &queues);
    index.map_or(-1, |index| index as c_int + 1)
}

#[unsafe(no_mangle)]
extern "C" fn accc_f_get_cuda_stream(queue: Argument) -> usize {
    cuda::accc_acc_get_cuda_stream(queue.number(place!("acc_get_cuda_stream")))
}

#[unsafe(no_mangle)]
extern "C" fn accc_f_set_cuda_stream(queue: Argument, stream: Argument) {
    let place = place!("acc_set_cuda_stream");
    cuda::accc_acc_set_cuda_stream(queue.number(place), stream.handle(place));
}

#[unsafe(no_mangle)]
extern "C" fn accc_f_set_num_cores(cores: Argument) {
    extensions::accc_acc_set_num_cores(cores.number(place!("acc_set_num_cores")));
}

#[unsafe(no_mangle)]
extern "C" fn accc_f_init_device(number: Argument, device_type: c_int) {
    devices::accc_acc_init_device(number.number(place!("acc_init_device")), device_type);
}

#[unsafe(no_mangle)]
extern "C" fn accc_f_shutdown_device(number: Argument, device_type: c_int) {
    devices::accc_acc_shutdown_device(number.number(place!("acc_shutdown_device")), device_type);
}

#[unsafe(no_mangle)]
extern "C" fn accc_f_set_default_async(queue: Argument) {
    queues::accc_acc_set_default_async(queue.number(place!("acc_set_default_async")));
}

#[unsafe(no_mangle)]
extern "C" fn accc_f_set_device_num(number: Argument, device_type: c_int) {
    devices::accc_acc_set_device_num(number.number(place!("acc_set_device_num")), device_type);
}

#[unsafe(no_mangle)]
extern "C" fn accc_f_property(number: Argument, device_type: c_int, property: c_int) -> usize {
    devices::accc_acc_get_property(
        number.number(place!("acc_get_property")),
        device_type,
        property,
    )
}

#[unsafe(no_mangle)]
extern "C" fn accc_f_text(number: Argument, device_type: c_int, property: c_int, answer: Argument) {
    let place = place!("acc_get_property_string");
    let text = devices::accc_acc_get_property_string(number.number(place), device_type, property);
    // SAFETY: an answer that is not null is a string that lives for good.
    let text = (!text.is_null()).then(|| unsafe { CStr::from_ptr(text) });
    answer.assign_text(place, text.unwrap_or_default().to_bytes());
}

/// What `cudafor` tells of a device beyond OpenACC's properties.
#[unsafe(no_mangle)]
extern "C" fn accc_f_hardware(
    number: c_int,
    device_type: c_int,
    capability: &mut u32,
    multiprocessors: &mut u32,
) {
    if let Some(session) =
        devices::session_of(place!("cudaGetDeviceProperties"), number, device_type)
    {
        *capability = session.device.capability();
        *multiprocessors = session.device.multiprocessors();
    }
}
