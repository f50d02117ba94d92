//! What a running kernel sees of the emulated device, and the calls that it makes to it.
//!
//! Kernels run on fibers. A call that cannot return at once suspends the fiber with a [`Stop`].

use std::cell::{Cell, RefCell};
use std::ffi::{CStr, c_char};
use std::ptr;

use corosensei::Yielder;

use super::constants::Constants;
use super::fault::Fault;
use super::memory::{Memory, Owner};
use crate::heap::unified;

#[repr(C)]
#[derive(Clone, Copy)]
pub struct Index {
    pub x: u32,
    pub y: u32,
}

/// Mirrors `accc_emulator_port` in `accc_platform_emulated.cuh`.
#[repr(C)]
pub struct Port {
    pub thread: Index,
    pub block: Index,
    pub block_size: Index,
    pub grid_size: Index,
    /// With the stack, these let a kernel accept most addresses without a call.
    pub memory_start: usize,
    pub memory_bytes: usize,
    pub live_bytes: *const u16,
    pub stack_start: usize,
    pub stack_bytes: usize,
    /// The shared memory in which a kernel keeps the program's own variables. The kernel sets these.
    shared_start: usize,
    shared_bytes: usize,
    check_object: extern "C" fn(usize, usize),
    check_bytes: extern "C" fn(usize, usize),
    block_sync: extern "C" fn(),
    warp_exchange: extern "C" fn(u32, u32, *const u8, *mut u8, usize),
    heap_allocate: extern "C" fn(usize) -> usize,
    heap_free: extern "C" fn(usize),
    fault: unsafe extern "C" fn(*const c_char),
}

const ORIGIN: Index = Index { x: 0, y: 0 };

/// Belongs to whichever host thread is running a kernel.
#[unsafe(export_name = "accc_rt_emulator")]
pub static mut PORT: Port = Port {
    thread: ORIGIN,
    block: ORIGIN,
    block_size: ORIGIN,
    grid_size: ORIGIN,
    memory_start: 0,
    memory_bytes: 0,
    live_bytes: ptr::null(),
    stack_start: 0,
    stack_bytes: 0,
    shared_start: 0,
    shared_bytes: 0,
    check_object,
    check_bytes,
    block_sync,
    warp_exchange,
    heap_allocate,
    heap_free,
    fault,
};

/// Once every lane in `mask` has arrived, `result` gets the `value` of `lane`.
#[derive(Clone, Copy)]
pub struct Exchange {
    pub mask: u32,
    pub lane: u32,
    pub value: *const u8,
    pub result: *mut u8,
    pub bytes: usize,
}

/// Why a fiber has suspended itself.
pub enum Stop {
    BlockSync,
    Exchange(Exchange),
    /// It must not be resumed.
    Fault(Fault),
}

/// What the calls need of the launch in progress.
pub struct Context<'a> {
    pub memory: RefCell<&'a mut Memory>,
    pub constants: RefCell<Constants>,
}

thread_local! {
    /// Set for the length of a launch.
    pub static CONTEXT: Cell<*const ()> = const { Cell::new(ptr::null()) };
    /// Set exactly while a fiber runs.
    pub static FIBER: Cell<*const Yielder<(), Stop>> = const { Cell::new(ptr::null()) };
}

/// Suspends the running fiber, if this host thread has one.
pub fn stop(reason: Stop) {
    let fiber = FIBER.replace(ptr::null());
    // SAFETY: a yielder lives as long as its fiber, and this one is running.
    if let Some(yielder) = unsafe { fiber.as_ref() } {
        yielder.suspend(reason);
        FIBER.set(fiber);
    }
}

fn with_context<T>(action: impl FnOnce(&Context) -> T) -> T {
    // SAFETY: only kernels make these calls, and their launch has set the pointer.
    action(unsafe { &*CONTEXT.get().cast::<Context>() })
}

/// For a host thread that is running a kernel.
fn is_in_block(address: usize) -> bool {
    // SAFETY: the port is that thread's.
    unsafe {
        address.wrapping_sub(PORT.stack_start) < PORT.stack_bytes
            || address.wrapping_sub(PORT.shared_start) < PORT.shared_bytes
    }
}

fn check(address: usize, bytes: usize, allocated: fn(&Memory, usize, usize) -> bool) {
    let fault = with_context(|context| {
        let memory = context.memory.borrow();
        if allocated(&memory, address, bytes) || is_in_block(address) {
            None
        } else if memory.in_range(address) {
            Some(Fault::Unallocated(address))
        } else if unified::reaches(address) || context.constants.borrow_mut().contains(address) {
            None
        } else {
            Some(Fault::HostAddress(address))
        }
    });
    if let Some(fault) = fault {
        stop(Stop::Fault(fault));
    }
}

pub enum Whose {
    Hosts,
    /// Allocated or not.
    Devices,
    /// What needs no mapping: a thread's stack, the heap, constants and pinned memory.
    Kernels,
}

/// Outside a kernel, every address is taken to be in order.
pub fn whose(address: usize) -> Whose {
    if CONTEXT.get().is_null() || is_in_block(address) {
        return Whose::Kernels;
    }
    with_context(|context| {
        let memory = context.memory.borrow();
        match memory.owner(address) {
            Some(Owner::Heap | Owner::Pinned) => Whose::Kernels,
            _ if memory.in_range(address) => Whose::Devices,
            _ if context.constants.borrow_mut().contains(address) => Whose::Kernels,
            _ => Whose::Hosts,
        }
    })
}

/// An object may be a row or a struct of which only a part is on the device.
extern "C" fn check_object(address: usize, bytes: usize) {
    check(address, bytes, Memory::overlaps);
}

extern "C" fn check_bytes(address: usize, bytes: usize) {
    if bytes > 0 {
        check(address, bytes, Memory::holds);
    }
}

extern "C" fn block_sync() {
    stop(Stop::BlockSync);
}

extern "C" fn warp_exchange(mask: u32, lane: u32, value: *const u8, result: *mut u8, bytes: usize) {
    stop(Stop::Exchange(Exchange {
        mask,
        lane,
        value,
        result,
        bytes,
    }));
}

/// Gives zero if the heap is exhausted.
extern "C" fn heap_allocate(bytes: usize) -> usize {
    with_context(|context| context.memory.borrow_mut().allocate(bytes, Owner::Heap)).unwrap_or(0)
}

extern "C" fn heap_free(address: usize) {
    with_context(|context| context.memory.borrow_mut().free(address));
}

unsafe extern "C" fn fault(message: *const c_char) {
    // SAFETY: the header passes a C string.
    let message = unsafe { CStr::from_ptr(message) }.to_string_lossy();
    stop(Stop::Fault(Fault::Other(message.into_owned())));
}
