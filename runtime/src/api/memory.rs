//! The routines that work on device addresses.

use std::ffi::{c_int, c_void};

use accc_abi::QUEUE_SYNC;

use super::data::span;
use super::{SYNC, has_steady_source, place};
use crate::device::{Code, Copying, Direction, Sending};
use crate::events::{self, Data};
use crate::heap::unified;
use crate::memory::FirstUse;
use crate::message::{Name, Place, end};
use crate::session::{Session, on_device};
use crate::table::Presence;
use crate::transfer::Plan;
use crate::{devices, target};

#[unsafe(no_mangle)]
pub extern "C" fn accc_acc_malloc(bytes: usize) -> usize {
    if bytes == 0 {
        return 0;
    }
    let address = on_device(place!("acc_malloc"), QUEUE_SYNC, |mut work| {
        let Some(block) = work.try_allocate(bytes, Name::NONE, FirstUse::InOrder)? else {
            return Ok(0);
        };
        let address = block.address;
        crate::check::lend(work.call.place, address, bytes);
        work.state.lent.insert(address, block);
        work.finish().map(|_| address)
    });
    // SAFETY: `malloc` takes any size.
    address.unwrap_or_else(|| unsafe { libc::malloc(bytes) } as usize)
}

#[unsafe(no_mangle)]
unsafe extern "C" fn accc_acc_free(address: usize) {
    if address == 0 {
        return;
    }
    let freed = on_device(place!("acc_free"), QUEUE_SYNC, |mut work| {
        let Some(block) = work.state.lent.remove(&address) else {
            return Code::InvalidArgument.refuse(format!(
                "{address:#x} did not come from acc_malloc on this device, or was freed already"
            ));
        };
        work.deallocate(block);
        Ok(())
    });
    if freed.is_none() {
        // SAFETY: the contract; on this target `acc_malloc` is `malloc`.
        unsafe { libc::free(address as *mut c_void) };
    }
}

fn on_device_only(device: usize, bytes: usize) -> Data {
    Data {
        name: Name::NONE,
        host: 0,
        device,
        bytes,
    }
}

/// # Safety
/// Each side has `bytes`, in the memory that the direction says.
pub unsafe fn copy(
    place: Place,
    direction: Direction,
    to: usize,
    from: usize,
    bytes: usize,
    queue: c_int,
) {
    let is_steady = has_steady_source(queue);
    if bytes == 0 || to == from {
        return;
    }
    let copied = on_device(place, queue.into(), |mut work| {
        let name = Name::NONE;
        let is_hosts = |address| unified::reaches(address) && !work.session.device.owns(address);
        let direction = match (direction, is_hosts(to), is_hosts(from)) {
            (Direction::Upload, true, _) | (Direction::Download, _, true) | (_, true, true) => {
                return work.state.queues.drain(work.queue).map(|()| false);
            }
            (Direction::OnDevice, true, _) => Direction::Download,
            (Direction::OnDevice, _, true) => Direction::Upload,
            _ => direction,
        };
        // SAFETY: the caller's promise.
        unsafe {
            match direction {
                _ if to == 0 || from == 0 => Code::InvalidNullPointer.refuse("an address is null"),
                Direction::Upload if is_steady => {
                    work.upload_in_time(&Plan::of_run(from, to, bytes), name)
                }
                Direction::Upload => work.upload(&Plan::of_run(from, to, bytes), name),
                Direction::Download => work.download(&Plan::of_run(to, from, bytes), name),
                Direction::OnDevice => {
                    let _event = events::transfer(work.call, direction, on_device_only(to, bytes));
                    crate::check::copy_on_device(work.call, to, from, bytes);
                    let copying = Copying {
                        direction,
                        to,
                        to_pitch: bytes,
                        from,
                        from_pitch: bytes,
                        width: bytes,
                        rows: 1,
                    };
                    work.timed(direction, name, bytes, |work| {
                        work.enqueue(move |device, stream| device.copy(copying, stream))
                    })
                }
            }
        }?;
        work.finish().map(|_| true)
    });
    if copied != Some(true) {
        // SAFETY: the caller's promise; both sides are the host's.
        unsafe { std::ptr::copy(from as *const u8, to as *mut u8, bytes) };
    }
}

macro_rules! copies {
    ($($now:ident, $later:ident => $direction:ident;)*) => {$(
        #[unsafe(no_mangle)]
        unsafe extern "C" fn $now(to: usize, from: usize, bytes: usize) {
            // SAFETY: the contract.
            unsafe { $later(to, from, bytes, SYNC) }
        }

        #[unsafe(no_mangle)]
        unsafe extern "C" fn $later(to: usize, from: usize, bytes: usize, queue: c_int) {
            // SAFETY: the contract.
            unsafe { copy(place!(stringify!($now)), Direction::$direction, to, from, bytes, queue) }
        }
    )*};
}

copies! {
    accc_acc_memcpy_to_device, accc_acc_memcpy_to_device_async => Upload;
    accc_acc_memcpy_from_device, accc_acc_memcpy_from_device_async => Download;
    accc_acc_memcpy_device, accc_acc_memcpy_device_async => OnDevice;
}

/// Host memory, and the number of the device whose copy of it is meant.
pub type OnDevice = (usize, c_int);

/// The device and the address of the copy.
fn locate(place: Place, (host, number): OnDevice, bytes: usize) -> (&'static Session, usize) {
    let session = devices::ready(
        place,
        target::current(place),
        devices::checked(place, number),
    );
    let address = session.run(session.call(place, QUEUE_SYNC), |work| {
        let table = &work.state.table;
        let (code, state) = match (table.presence(&span(host, bytes)), table.holding(host)) {
            (Presence::Present, Some(mapping)) => return Ok(mapping.device(host)),
            (Presence::Absent, _) => (Code::NotPresent, "not"),
            _ => (Code::PartlyPresent, "only partially"),
        };
        code.refuse(format!(
            "the {bytes} bytes at {host:#x} are {state} present on device {number}"
        ))
    });
    (session, address)
}

/// Copies on a queue of the source's device.
///
/// # Safety
/// Each side has `bytes` on the host.
pub unsafe fn copy_between(place: Place, to: OnDevice, from: OnDevice, bytes: usize, queue: c_int) {
    if bytes == 0 || to == from {
        return;
    }
    if to.0 == 0 || from.0 == 0 {
        end(place, Code::InvalidNullPointer.error("an address is null"));
    }
    if target::current(place) & target::DEVICES == 0 {
        // SAFETY: the caller's promise.
        return unsafe { copy(place, Direction::OnDevice, to.0, from.0, bytes, queue) };
    }
    let ((receiver, to), (sender, from)) = (locate(place, to, bytes), locate(place, from, bytes));
    let sending = Sending {
        receiver: receiver.device,
        to,
        from,
        bytes,
    };
    sender.run(sender.call(place, queue.into()), |mut work| {
        let _event = events::transfer(work.call, Direction::OnDevice, on_device_only(to, bytes));
        crate::check::copy_on_device(work.call, to, from, bytes);
        work.timed(Direction::OnDevice, Name::NONE, bytes, |work| {
            // SAFETY: both sides are mapped, and the program keeps them so until it has waited.
            work.enqueue(move |device, stream| unsafe { device.send(sending, stream) })
        })?;
        work.finish().map(drop)
    });
}

#[unsafe(no_mangle)]
unsafe extern "C" fn accc_acc_memcpy_d2d(
    to: usize,
    from: usize,
    bytes: usize,
    to_device: c_int,
    from_device: c_int,
) {
    // SAFETY: the contract.
    unsafe { accc_acc_memcpy_d2d_async(to, from, bytes, to_device, from_device, SYNC) }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn accc_acc_memcpy_d2d_async(
    to: usize,
    from: usize,
    bytes: usize,
    to_device: c_int,
    from_device: c_int,
    queue: c_int,
) {
    let place = place!("acc_memcpy_d2d");
    // SAFETY: the contract.
    unsafe { copy_between(place, (to, to_device), (from, from_device), bytes, queue) }
}
