//! Tells the variables of a stack, which go away without a call to `free`.

use std::cell::OnceCell;
use std::sync::LazyLock;

use crate::{Span, overlap};

/// Knows this thread's stack, and the main thread's, whose variables OpenMP's threads share.
pub fn hold(span: &Span) -> bool {
    overlap(span, &own_stack()) || overlap(span, &MAIN_STACK)
}

/// The part that is in use.
pub fn own_stack() -> Span {
    thread_local!(static STACK: OnceCell<(usize, usize)> = const { OnceCell::new() });
    // SAFETY: the attributes are read only once the first call has filled them in.
    let ask = || unsafe {
        let mut attributes = std::mem::zeroed();
        if libc::pthread_getattr_np(libc::pthread_self(), &mut attributes) != 0 {
            return (0, usize::MAX);
        }
        let (mut start, mut bytes) = (std::ptr::null_mut(), 0);
        libc::pthread_attr_getstack(&attributes, &mut start, &mut bytes);
        libc::pthread_attr_destroy(&mut attributes);
        (start as usize, start as usize + bytes)
    };
    let (_, top) = STACK.with(|stack| *stack.get_or_init(ask));
    // With no limit on the stack, its stated bottom lies in what has since become the heap.
    &raw const top as usize..top
}

/// Linux keeps other mappings out of the room that the stack's limit allows it.
pub static MAIN_STACK: LazyLock<Span> = LazyLock::new(|| {
    const MOST_BYTES: u64 = 1 << 40;
    let mut limit = libc::rlimit {
        rlim_cur: 0,
        rlim_max: 0,
    };
    // SAFETY: one call fills in the plain struct, and the other has no preconditions.
    let above_main = unsafe {
        libc::getrlimit(libc::RLIMIT_STACK, &mut limit);
        libc::getauxval(libc::AT_RANDOM) as usize
    };
    above_main.saturating_sub(limit.rlim_cur.min(MOST_BYTES) as usize)..above_main
});
