//! The OpenACC runtime that compiled programs link.
//!
//! `entry` (for generated code) and `api` (for `openacc.h`) turn C arguments into calls on a
//! `session`, which is one open [`device`] with its present table, pool, queues and transfers.
//! Failures travel up as values and end the program at that edge, once no lock is held.

mod api;
mod check;
mod compare;
mod data;
mod defer;
pub mod device;
mod devices;
mod entry;
mod events;
mod heap;
mod helper;
mod memory;
mod message;
mod mpi;
mod pool;
mod profile;
mod queue;
mod region;
mod section;
mod segments;
mod session;
mod settings;
mod specialise;
mod startup;

mod table;
mod target;
mod transfer;

use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};

/// Addresses from the first byte to one past the last.
type Span = std::ops::Range<usize>;

fn overlap(first: &Span, second: &Span) -> bool {
    first.start < second.end && second.start < first.end
}

/// A panic aborts at the C boundary, so poison tells nothing.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Whether the process has this symbol.
fn is_linked(name: &std::ffi::CStr) -> bool {
    // SAFETY: the name is a C string.
    unsafe { !libc::dlsym(libc::RTLD_DEFAULT, name.as_ptr()).is_null() }
}

/// Such a program may launch kernels of its own, and wait with `cudaDeviceSynchronize`.
static HAS_CUDA_RUNTIME: LazyLock<bool> = LazyLock::new(|| is_linked(c"cudaDeviceSynchronize"));

/// A C array, whose pointer may be null when it is empty.
///
/// # Safety
/// `first` points to `count` values that stay unchanged for `'a`.
unsafe fn c_array<'a, T>(first: *const T, count: usize) -> &'a [T] {
    if count == 0 {
        return &[];
    }
    // SAFETY: the caller's promise.
    unsafe { std::slice::from_raw_parts(first, count) }
}

/// What a word in generated code points to, which is made on first use and never freed.
fn lazily<T: Default>(word: &std::sync::atomic::AtomicPtr<T>) -> &'static T {
    use std::sync::atomic::Ordering::{AcqRel, Acquire};
    if word.load(Acquire).is_null() {
        // A thread that loses this race leaks its empty one.
        let _ = word.compare_exchange(
            std::ptr::null_mut(),
            Box::leak(Box::default()),
            AcqRel,
            Acquire,
        );
    }
    // SAFETY: only this sets the word, and what it points to is never freed.
    unsafe { &*word.load(Acquire) }
}
