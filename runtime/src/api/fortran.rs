//! The data routines of `module openacc`, which take arrays as descriptors.
//!
//! The optional length comes as a descriptor too, so that it may be an integer of any kind.

use std::ffi::{c_int, c_void};

use accc_abi::{Item, Range};

use super::data::{self, Clause, accc_acc_is_present, item};
use super::{SYNC, place};
use crate::c_array;
use crate::data::Request;
use crate::message::{Place, fail};

/// gfortran's `CFI_cdesc_t`.
#[repr(C)]
struct Descriptor {
    base: *mut c_void,
    element_bytes: usize,
    version: c_int,
    rank: u8,
    attribute: u8,
    /// The low byte is the intrinsic type.
    type_code: u16,
    /// `rank` of them follow.
    dimensions: [Dimension; 0],
}

#[repr(C)]
struct Dimension {
    lower_bound: i64,
    extent: i64,
    stride: i64,
}

const TYPE_INTEGER: u16 = 1;

/// # Safety
/// `length` describes a variable that can be read.
unsafe fn read_length(place: Place, length: &Descriptor) -> usize {
    let is_integer = length.rank == 0 && length.type_code & 0xff == TYPE_INTEGER;
    // SAFETY: the caller's promise.
    let value = unsafe {
        match length.element_bytes {
            4 if is_integer => length.base.cast::<i32>().read().into(),
            8 if is_integer => length.base.cast::<i64>().read(),
            _ => fail(place, "the length must be an integer of 4 or 8 bytes"),
        }
    };
    value.max(0) as usize
}

/// Calls `act` with the item that the arguments name.
///
/// # Safety
/// `array` is a descriptor from gfortran, and `length` is one or null.
unsafe fn with_item<T>(
    place: Place,
    array: *const Descriptor,
    length: *const Descriptor,
    act: impl FnOnce(Item) -> T,
) -> T {
    // SAFETY: the caller's promise.
    let (head, length, dimensions) = unsafe {
        let first = (&raw const (*array).dimensions).cast::<Dimension>();
        let length = length.as_ref().map(|length| read_length(place, length));
        (&*array, length, c_array(first, (*array).rank.into()))
    };
    if let Some(bytes) = length {
        return act(item(head.base, bytes, &[]));
    }
    if dimensions.last().is_some_and(|last| last.extent == -1) {
        fail(place, "an assumed-size array needs a length or a section");
    }
    let ranges = dimensions.iter().rev().map(|dimension| Range {
        start: 0,
        count: dimension.extent,
        stride: dimension.stride,
        holds_pointers: 0,
    });
    let ranges: Vec<Range> = ranges.collect();
    act(item(head.base, head.element_bytes, &ranges))
}

/// # Safety
/// As for [`with_item`], and the data is valid for the clause.
unsafe fn apply(
    clause: Clause,
    place: Place,
    array: *const Descriptor,
    length: *const Descriptor,
    queue: c_int,
) {
    // SAFETY: the caller's promise.
    unsafe {
        with_item(place, array, length, |item| {
            clause.apply(place, item, queue)
        })
    };
}

macro_rules! clauses {
    ($($routine:literal: $now:ident, $whole:ident, $sized:ident => $clause:ident;)*) => {$(
        #[unsafe(no_mangle)]
        unsafe extern "C" fn $now(array: *const Descriptor, length: *const Descriptor) {
            // SAFETY: the contract.
            unsafe { $sized(array, length, SYNC) }
        }

        #[unsafe(no_mangle)]
        unsafe extern "C" fn $whole(array: *const Descriptor, queue: c_int) {
            // SAFETY: the contract.
            unsafe { $sized(array, std::ptr::null(), queue) }
        }

        #[unsafe(no_mangle)]
        unsafe extern "C" fn $sized(array: *const Descriptor, length: *const Descriptor, queue: c_int) {
            // SAFETY: the contract.
            unsafe { apply(data::$clause, place!($routine), array, length, queue) }
        }
    )*};
}

clauses! {
    "acc_copyin": accc_fortran_copyin,
        accc_fortran_copyin_whole, accc_fortran_copyin_sized => COPY_IN;
    "acc_create": accc_fortran_create,
        accc_fortran_create_whole, accc_fortran_create_sized => CREATE;
    "acc_copyout": accc_fortran_copyout,
        accc_fortran_copyout_whole, accc_fortran_copyout_sized => COPY_OUT;
    "acc_copyout_finalize": accc_fortran_copyout_finalize,
        accc_fortran_copyout_finalize_whole, accc_fortran_copyout_finalize_sized => COPY_OUT_FINALIZE;
    "acc_delete": accc_fortran_delete,
        accc_fortran_delete_whole, accc_fortran_delete_sized => DELETE;
    "acc_delete_finalize": accc_fortran_delete_finalize,
        accc_fortran_delete_finalize_whole, accc_fortran_delete_finalize_sized => DELETE_FINALIZE;
    "acc_update_device": accc_fortran_update_device,
        accc_fortran_update_device_whole, accc_fortran_update_device_sized => UPDATE_DEVICE;
    "acc_update_self": accc_fortran_update_self,
        accc_fortran_update_self_whole, accc_fortran_update_self_sized => UPDATE_SELF;
}

#[unsafe(no_mangle)]
unsafe extern "C" fn accc_fortran_is_present(
    array: *const Descriptor,
    length: *const Descriptor,
) -> c_int {
    // SAFETY: the contract.
    let (shape, base) = unsafe {
        with_item(place!("acc_is_present"), array, length, |item| {
            let shape = Request::new(&item).ok().and_then(|request| request.shape);
            (shape, item.base as usize)
        })
    };
    let hull = shape.map_or(base..base, |shape| shape.hull());
    accc_acc_is_present(hull.start, hull.len())
}
