//! Read-only static data, where a kernel's string literals and constant tables lie.

use std::ffi::{c_int, c_void};
use std::ops::Range;

/// The read-only segments of the loaded objects, listed when first needed.
#[derive(Default)]
pub struct Constants(Vec<Range<usize>>);

impl Constants {
    pub fn contains(&mut self, address: usize) -> bool {
        if self.0.is_empty() {
            // SAFETY: the callback gets the type that it expects.
            unsafe { libc::dl_iterate_phdr(Some(add_segments), std::ptr::from_mut(self).cast()) };
        }
        self.0.iter().any(|segment| segment.contains(&address))
    }
}

unsafe extern "C" fn add_segments(
    object: *mut libc::dl_phdr_info,
    _size: usize,
    constants: *mut c_void,
) -> c_int {
    // SAFETY: the loader describes an object and its headers, and hands on our own pointer.
    let (base, headers, constants) = unsafe {
        let object = &*object;
        let headers = std::slice::from_raw_parts(object.dlpi_phdr, object.dlpi_phnum.into());
        (
            object.dlpi_addr,
            headers,
            &mut *constants.cast::<Constants>(),
        )
    };
    for header in headers {
        let loaded_read_only = header.p_type == libc::PT_LOAD && header.p_flags & libc::PF_W == 0;
        // A table of pointers is writable until it has been relocated.
        if loaded_read_only || header.p_type == libc::PT_GNU_RELRO {
            let start = base.wrapping_add(header.p_vaddr) as usize;
            constants.0.push(start..start + header.p_memsz as usize);
        }
    }
    0
}
