//! The routines that act like data clauses, and those that ask the present table.

use std::ffi::{c_int, c_void};
use std::ptr::null_mut;

use accc_abi::{
    ACTION_COPY_IN, ACTION_COPY_OUT, ACTION_CREATE, ACTION_DELETE, ACTION_UPDATE_DEVICE,
    ACTION_UPDATE_SELF, FLAG_FINALIZE, FLAG_STEADY_SOURCE, Item, QUEUE_SYNC, Range,
};

use super::{SYNC, has_steady_source, place};
use crate::Span;
use crate::data::{arguments, capture};
use crate::device::Code;
use crate::message::Place;
use crate::region::Directive;
use crate::session::on_device;
use crate::table::{Mapping, Presence};

/// What messages call the data that a routine was given.
const ARGUMENT: &std::ffi::CStr = c"(argument)";

/// The clause that a routine stands for.
#[derive(Clone, Copy)]
pub struct Clause(Directive, u32, u32);

pub const COPY_IN: Clause = Clause(Directive::EnterData, ACTION_COPY_IN, 0);
pub const CREATE: Clause = Clause(Directive::EnterData, ACTION_CREATE, 0);
pub const COPY_OUT: Clause = Clause(Directive::ExitData, ACTION_COPY_OUT, 0);
pub const COPY_OUT_FINALIZE: Clause = Clause(Directive::ExitData, ACTION_COPY_OUT, FLAG_FINALIZE);
pub const DELETE: Clause = Clause(Directive::ExitData, ACTION_DELETE, 0);
pub const DELETE_FINALIZE: Clause = Clause(Directive::ExitData, ACTION_DELETE, FLAG_FINALIZE);
pub const UPDATE_DEVICE: Clause = Clause(Directive::Update, ACTION_UPDATE_DEVICE, 0);
pub const UPDATE_SELF: Clause = Clause(Directive::Update, ACTION_UPDATE_SELF, 0);

/// An item that borrows `ranges`.
pub fn item(base: *mut c_void, element_bytes: usize, ranges: &[Range]) -> Item {
    Item {
        name: ARGUMENT.as_ptr(),
        base: base.cast(),
        descriptor_bytes: 0,
        pointer: null_mut(),
        element_bytes: element_bytes as u64,
        ranges: ranges.as_ptr(),
        rank: ranges.len() as u32,
        action: 0,
        flags: 0,
        device: null_mut(),
        allocation: 0,
        members: std::ptr::null(),
    }
}

impl Clause {
    /// Gives the device address, if the clause is one that enters.
    ///
    /// # Safety
    /// The item is valid for the clause.
    pub unsafe fn apply(self, place: Place, mut item: Item, queue: c_int) -> *mut c_void {
        let Clause(directive, action, flags) = self;
        let steadiness = FLAG_STEADY_SOURCE * u32::from(has_steady_source(queue));
        (item.action, item.flags) = (action, flags | steadiness);
        // SAFETY: the caller's promise.
        unsafe { directive.run(place, std::slice::from_mut(&mut item), queue.into()) };
        capture::locate(&mut item);
        if matches!(directive, Directive::EnterData) {
            on_device(place, QUEUE_SYNC, |mut work| {
                work.state.table.disclose(item.base as usize);
                Ok(())
            });
        }
        item.device.cast()
    }
}

/// Those that `openacc.h` declares `void` return a value that nobody reads.
macro_rules! clauses {
    ($($now:ident, $later:ident => $clause:expr;)*) => {$(
        #[unsafe(no_mangle)]
        unsafe extern "C" fn $now(data: *mut c_void, bytes: usize) -> *mut c_void {
            // SAFETY: the contract.
            unsafe { $clause.apply(place!(stringify!($now)), item(data, bytes, &[]), SYNC) }
        }

        #[unsafe(no_mangle)]
        unsafe extern "C" fn $later(data: *mut c_void, bytes: usize, queue: c_int) {
            // SAFETY: the contract.
            unsafe { $clause.apply(place!(stringify!($later)), item(data, bytes, &[]), queue) };
        }
    )*};
}

clauses! {
    accc_acc_copyin, accc_acc_copyin_async => COPY_IN;
    accc_acc_create, accc_acc_create_async => CREATE;
    accc_acc_copyout, accc_acc_copyout_async => COPY_OUT;
    accc_acc_copyout_finalize, accc_acc_copyout_finalize_async => COPY_OUT_FINALIZE;
    accc_acc_delete, accc_acc_delete_async => DELETE;
    accc_acc_delete_finalize, accc_acc_delete_finalize_async => DELETE_FINALIZE;
    accc_acc_update_device, accc_acc_update_device_async => UPDATE_DEVICE;
    accc_acc_update_self, accc_acc_update_self_async => UPDATE_SELF;
}

pub fn span(start: usize, bytes: usize) -> Span {
    start..start.saturating_add(bytes)
}

#[unsafe(no_mangle)]
pub extern "C" fn accc_acc_is_present(data: usize, bytes: usize) -> c_int {
    let place = place!("acc_is_present");
    arguments::meet_address(place, data);
    let presence = on_device(place, QUEUE_SYNC, |work| {
        Ok(work.state.table.presence(&span(data, bytes.max(1))))
    });
    c_int::from(!matches!(
        presence,
        Some(Presence::Absent | Presence::Partial)
    ))
}

#[unsafe(no_mangle)]
pub extern "C" fn accc_acc_deviceptr(host: usize) -> usize {
    let place = place!("acc_deviceptr");
    arguments::meet_address(place, host);
    let device = on_device(place, QUEUE_SYNC, |mut work| {
        work.state.table.disclose(host);
        let mapping = work.state.table.holding(host);
        Ok(mapping.map_or(0, |mapping| mapping.device(host)))
    });
    capture::device_address(host).or(device).unwrap_or(host)
}

#[unsafe(no_mangle)]
extern "C" fn accc_acc_hostptr(device: usize) -> usize {
    let host = on_device(place!("acc_hostptr"), QUEUE_SYNC, |work| {
        Ok(work.state.table.host_address(device).unwrap_or(0))
    });
    capture::host_address(device).or(host).unwrap_or(device)
}

#[unsafe(no_mangle)]
pub extern "C" fn accc_acc_map_data(host: usize, device: usize, bytes: usize) {
    on_device(place!("acc_map_data"), QUEUE_SYNC, |mut work| {
        let span = span(host, bytes);
        if host == 0 || device == 0 {
            return Code::InvalidNullPointer.refuse("an address is null");
        }
        if span.is_empty() {
            return Code::InvalidArgument.refuse("the size is zero");
        }
        if work.state.table.is_managed(host) {
            return Code::Present.refuse(format!(
                "the {bytes} bytes at {host:#x} are managed or unified memory, which is always present"
            ));
        }
        if let Some(mapping) = work.state.table.overlapping(&span).next() {
            return Code::Present.refuse(format!(
                "the {bytes} bytes at {host:#x} overlap '{}', which is already present, from {}",
                mapping.name, mapping.place
            ));
        }
        let mapping = Mapping::new(span, device, ARGUMENT.into(), work.call.place);
        work.map(mapping);
        Ok(())
    });
}

#[unsafe(no_mangle)]
pub extern "C" fn accc_acc_unmap_data(host: usize) {
    on_device(place!("acc_unmap_data"), QUEUE_SYNC, |mut work| {
        let mapping = work.state.table.holding(host);
        match mapping.filter(|it| it.host.start == host && it.block.is_none()) {
            None => {
                Code::InvalidArgument.refuse(format!("{host:#x} was not mapped by acc_map_data"))
            }
            Some(mapping) if mapping.structured > 0 => {
                Code::InvalidArgument.refuse(format!("a data region is still using {host:#x}"))
            }
            Some(_) => {
                work.unmap(&span(host, 1), |_| true);
                Ok(())
            }
        }
    });
}

macro_rules! pointer_routines {
    ($($now:ident, $later:ident => $method:ident($($finalize:expr)?);)*) => {$(
        #[unsafe(no_mangle)]
        unsafe extern "C" fn $now(pointer: usize) {
            // SAFETY: the contract.
            unsafe { $later(pointer, SYNC) }
        }

        #[unsafe(no_mangle)]
        unsafe extern "C" fn $later(pointer: usize, queue: c_int) {
            on_device(place!(stringify!($now)), queue.into(), |mut work| {
                if pointer != 0 {
                    // SAFETY: the contract.
                    unsafe { work.$method(pointer $(, $finalize)?) }?;
                }
                work.finish().map(drop)
            });
        }
    )*};
}

pointer_routines! {
    accc_acc_attach, accc_acc_attach_async => attach();
    accc_acc_detach, accc_acc_detach_async => detach(false);
    accc_acc_detach_finalize, accc_acc_detach_finalize_async => detach(true);
}
