//! Where the loaded objects keep their static data.

use std::ffi::{c_int, c_void};

use crate::Span;

/// One executable's or shared library's.
#[derive(Default)]
pub struct Segments {
    pub constant: Vec<Span>,
    pub writable: Vec<Span>,
}

impl Segments {
    pub fn holds(&self, address: usize) -> bool {
        (self.constant.iter().chain(&self.writable)).any(|it| it.contains(&address))
    }
}

/// The executable's come first.
pub fn loaded() -> Vec<Segments> {
    let mut all = Vec::new();
    // SAFETY: the callback gets the type that it expects.
    unsafe { libc::dl_iterate_phdr(Some(add_object), (&raw mut all).cast()) };
    all
}

pub fn constant() -> Vec<Span> {
    loaded().into_iter().flat_map(|it| it.constant).collect()
}

unsafe extern "C" fn add_object(
    object: *mut libc::dl_phdr_info,
    _size: usize,
    all: *mut c_void,
) -> c_int {
    // SAFETY: the loader describes an object and its headers, and hands on our own pointer.
    let (base, headers, all) = unsafe {
        let object = &*object;
        let headers = crate::c_array(object.dlpi_phdr, object.dlpi_phnum.into());
        (object.dlpi_addr, headers, &mut *all.cast::<Vec<Segments>>())
    };
    let mut segments = Segments::default();
    for header in headers {
        let start = base.wrapping_add(header.p_vaddr) as usize;
        let span = start..start + header.p_memsz as usize;
        match header.p_type {
            libc::PT_LOAD if header.p_flags & libc::PF_W != 0 => segments.writable.push(span),
            libc::PT_LOAD | libc::PT_GNU_RELRO => segments.constant.push(span),
            _ => {}
        }
    }
    // Tables of pointers begin a segment that is writable until they have been relocated.
    for span in &mut segments.writable {
        if let Some(tables) = (segments.constant.iter()).find(|it| it.contains(&span.start)) {
            span.start = tables.end;
        }
    }
    segments.writable.retain(|span| !span.is_empty());
    all.push(segments);
    0
}
