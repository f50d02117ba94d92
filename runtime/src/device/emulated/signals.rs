//! Turns a crash inside a kernel into a fault. The program's own handlers return after each launch.

use std::ffi::{c_int, c_void};
use std::{mem, ptr};

use super::fault::Fault;
use super::port::{self, Stop};

const SIGNALS: [c_int; 4] = [libc::SIGSEGV, libc::SIGBUS, libc::SIGFPE, libc::SIGILL];
pub const STACK_BYTES: usize = 128 << 10;

// SAFETY: all zeros is the default action.
static mut DISPLACED: [libc::sigaction; SIGNALS.len()] = unsafe { mem::zeroed() };

/// Runs `kernel` with the handlers in place, on `stack` so that they survive a stack overflow.
///
/// # Safety
/// No other thread may be in this function.
pub unsafe fn catching<T>(stack: &mut [u8], kernel: impl FnOnce() -> T) -> T {
    let own_stack = libc::stack_t {
        ss_sp: stack.as_mut_ptr().cast(),
        ss_flags: 0,
        ss_size: stack.len(),
    };
    let mut displaced_stack = own_stack;
    // SAFETY: the stack outlives its use, and this thread alone writes `DISPLACED`.
    unsafe {
        let mut action: libc::sigaction = mem::zeroed();
        action.sa_sigaction = handle as *const () as usize;
        // The handler never returns from a kernel's signal, so it must not block it.
        action.sa_flags = libc::SA_SIGINFO | libc::SA_ONSTACK | libc::SA_NODEFER;
        libc::sigaltstack(&own_stack, &mut displaced_stack);
        for (index, signal) in SIGNALS.into_iter().enumerate() {
            libc::sigaction(signal, &action, &raw mut DISPLACED[index]);
        }
    }
    let result = kernel();
    restore_handlers();
    // SAFETY: this is the stack that the thread had before.
    unsafe { libc::sigaltstack(&displaced_stack, ptr::null_mut()) };
    result
}

fn restore_handlers() {
    for (index, signal) in SIGNALS.into_iter().enumerate() {
        // SAFETY: these are the actions that the system gave.
        unsafe { libc::sigaction(signal, &raw const DISPLACED[index], ptr::null_mut()) };
    }
}

extern "C" fn handle(signal: c_int, info: *mut libc::siginfo_t, _context: *mut c_void) {
    // SAFETY: the system fills in the address for each of these signals.
    let address = unsafe { (*info).si_addr() } as usize;
    port::stop(Stop::Fault(Fault::Signal { signal, address }));
    // No kernel was running here. The instruction runs again and meets the program's handler.
    restore_handlers();
}
