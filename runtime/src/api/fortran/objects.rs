//! Finds the bytes of a `class(*), dimension(..)` argument, which has no C descriptor.

use crate::api::place;
use crate::message::fail;
use crate::target;

const MOST_RANK: usize = 15;

#[repr(C)]
struct Dimension {
    /// In elements.
    stride: i64,
    lower_bound: i64,
    upper_bound: i64,
}

/// gfortran's own descriptor of an array, up to its dimensions.
#[repr(C)]
pub struct Descriptor {
    pub base: usize,
    offset: i64,
    declared_bytes: usize,
    version: i32,
    rank: u8,
    span: usize,
}

impl Descriptor {
    /// # Safety
    /// A dimension follows it for each stride.
    pub unsafe fn set_strides(this: *mut Self, strides: impl Iterator<Item = isize>) {
        // SAFETY: the caller's promise.
        unsafe {
            (*this).offset = 0;
            for (position, stride) in strides.enumerate() {
                let dimension = &mut *this.add(1).cast::<Dimension>().add(position);
                dimension.stride = stride as i64;
                (*this).offset -= dimension.stride * dimension.lower_bound;
            }
        }
    }
}

/// An array's descriptor, then what gfortran knows of the type.
#[repr(C)]
struct Object {
    array: Descriptor,
    dimensions: [Dimension; MOST_RANK],
    /// The type's hash, then its size. This is null if the variable is not allocated.
    table: Option<&'static [usize; 2]>,
}

/// What is left of `acc_attach` and `acc_detach` in a file that was compiled without `-acc`.
#[unsafe(no_mangle)]
extern "C" fn accc_f_attach_() {
    let place = place!("acc_attach or acc_detach");
    if target::current(place) & target::DEVICES != 0 {
        fail(place, "the file that calls it must be compiled with -acc");
    }
}

#[unsafe(no_mangle)]
extern "C" fn accc_f_locate_(object: &Object, address: &mut usize, bytes: &mut usize) {
    (*address, *bytes) = (object.array.base, 0);
    let Some([_, element_bytes]) = object.table.filter(|_| object.array.base != 0) else {
        return;
    };
    let mut elements = 1;
    for dimension in object.dimensions.iter().take(object.array.rank.into()) {
        let extent = (dimension.upper_bound - dimension.lower_bound + 1).max(0);
        if extent > 1 && elements > 0 && dimension.stride != elements {
            fail(
                place!("an OpenACC routine"),
                "an array of a type with procedures must be contiguous",
            );
        }
        elements *= extent;
    }
    *bytes = element_bytes * elements as usize;
}
