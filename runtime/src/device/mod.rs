//! What the runtime needs from a device that has memory of its own.
//!
//! A device knows nothing of OpenACC. It runs the work of each stream in order, at any time
//! between the call that submits it and a call that waits for it. Any thread may call any
//! method, several at once. Copies touch only host memory from [`Device::allocate_pinned`]; the
//! runtime moves the program's own bytes to and from there.

pub(crate) mod cuda;
pub mod emulated;

use accc_abi::{Geometry, Kernel};

use crate::target::Object;

/// Allocations start at a multiple of this.
pub const ALIGNMENT: usize = 256;

#[derive(Clone, Debug)]
pub enum Error {
    /// A kernel went wrong. The runtime adds which constructs were running.
    Fault(String),
    /// One for which the specification has a name.
    Coded(Code, String),
    Other(String),
}

/// `acc_error_t`.
#[derive(Clone, Copy, Debug)]
pub enum Code {
    Other = 1,
    Execution = 3,
    DeviceInit = 4,
    DeviceUnavailable = 6,
    DeviceTypeUnavailable = 7,
    OutOfMemory = 9,
    NotPresent = 10,
    PartlyPresent = 11,
    Present = 12,
    InvalidArgument = 13,
    InvalidNullPointer = 15,
    InvalidDataSection = 16,
}

impl Code {
    pub fn error(self, why: impl ToString) -> Error {
        Error::Coded(self, why.to_string())
    }

    pub fn refuse<T>(self, why: impl ToString) -> Result<T> {
        Err(self.error(why))
    }
}

pub type Result<T> = std::result::Result<T, Error>;

/// The device's own handle for a stream. Streams live as long as the process.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stream(pub usize);

/// The device's own handle for a point in a stream. Events live as long as the process. One
/// stands for its latest recording, and counts as reached until it is first recorded.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Event(pub usize);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    Upload,
    Download,
    OnDevice,
}

/// A copy of `rows` runs of `width` bytes. A pitch is the distance from one run to the next.
#[derive(Clone, Copy, Debug)]
pub struct Copying {
    pub direction: Direction,
    pub to: usize,
    pub to_pitch: usize,
    pub from: usize,
    pub from_pitch: usize,
    pub width: usize,
    pub rows: usize,
}

/// A copy to another device of the same kind.
#[derive(Clone, Copy)]
pub struct Sending {
    pub receiver: &'static dyn Device,
    pub to: usize,
    pub from: usize,
    pub bytes: usize,
}

/// Runs of `width` bytes in device memory, evenly spaced in rows and planes. Planes may lie in
/// different allocations, and their pitch may have wrapped below zero.
#[derive(Clone, Copy, Debug)]
pub struct Lattice {
    pub start: usize,
    pub width: usize,
    pub rows: usize,
    pub row_pitch: usize,
    pub planes: usize,
    pub plane_pitch: usize,
}

impl Lattice {
    pub fn bytes(&self) -> usize {
        self.width * self.rows * self.planes
    }

    /// The copies, a plane each, to or from memory that holds the runs packed.
    pub fn copies(self, packed: usize, direction: Direction) -> impl Iterator<Item = Copying> {
        (0..self.planes).map(move |plane| {
            let spread = (
                self.start
                    .wrapping_add(plane.wrapping_mul(self.plane_pitch)),
                self.row_pitch,
            );
            let dense = (packed + plane * self.rows * self.width, self.width);
            let ((to, to_pitch), (from, from_pitch)) = match direction {
                Direction::Upload => (spread, dense),
                _ => (dense, spread),
            };
            Copying {
                direction,
                to,
                to_pitch,
                from,
                from_pitch,
                width: self.width,
                rows: self.rows,
            }
        })
    }
}

#[derive(Clone, Copy, PartialEq)]
pub struct Launch<'a> {
    pub kernel: *mut Kernel,
    /// No dimension is zero.
    pub geometry: Geometry,
    pub arguments: &'a [u8],
}

#[derive(Clone, Copy, Debug)]
pub struct Memory {
    pub free: usize,
    pub total: usize,
}

pub trait Device: Timers + Send + Sync {
    fn name(&self) -> String;
    fn multiprocessors(&self) -> u32;
    fn memory(&self) -> Result<Memory>;

    /// How many of the kernel's blocks of this size run at once.
    ///
    /// # Safety
    /// The kernel is one of a registered unit.
    unsafe fn resident_blocks(&self, _kernel: *mut Kernel, _threads: u32) -> Result<u32> {
        // Not a power of two, as on a GPU with most kernels.
        Ok(5 * self.multiprocessors())
    }

    /// As `memory` gives it, but at no cost.
    fn total_bytes(&self) -> usize;

    /// 90 for `sm_90`, and zero for what is no GPU.
    fn capability(&self) -> u32 {
        0
    }

    fn cuda_handles(&self) -> Option<&cuda::Handles> {
        None
    }

    /// Makes the calling thread's own CUDA calls reach this device.
    fn make_current(&self) -> Result<()> {
        Ok(())
    }

    /// `None` if the device is out of memory. `bytes` is not zero.
    fn allocate(&self, bytes: usize) -> Result<Option<usize>>;

    /// # Safety
    /// `address` came from [`Device::allocate`], and no unfinished work uses it.
    unsafe fn free(&self, address: usize) -> Result<()>;

    /// Host memory that copies and kernels reach at its host address.
    fn allocate_pinned(&self, bytes: usize) -> Result<usize>;

    /// # Safety
    /// `address` came from [`Device::allocate_pinned`], and no unfinished work uses it.
    unsafe fn free_pinned(&self, address: usize) -> Result<()> {
        // SAFETY: the caller's promise; this serves a device with one allocator for both.
        unsafe { self.free(address) }
    }

    /// As [`Device::allocate`], for memory that the host reaches too.
    fn allocate_managed(&self, bytes: usize) -> Result<Option<usize>> {
        self.allocate(bytes)
    }

    /// Whether kernels reach all of the process's memory, as with HMM or ATS.
    fn reaches_pageable_memory(&self) -> bool {
        true
    }

    /// Lets the kernels of every device reach these pages at the host's addresses.
    ///
    /// # Safety
    /// The pages are writable, and stay so until [`Device::unpin_in_place`].
    unsafe fn pin_in_place(&self, _pages: &crate::Span) -> Result<()> {
        Ok(())
    }

    /// # Safety
    /// Pages that were pinned in place start at `address`, and no unfinished work uses them.
    unsafe fn unpin_in_place(&self, _address: usize) {}

    /// A hint that managed memory is wanted next on the side that `direction` leads to.
    fn prefetch(&self, _span: &crate::Span, _direction: Direction, _stream: Stream) -> Result<()> {
        Ok(())
    }

    /// Whether `address` lies in device memory. Pinned memory does not.
    fn owns(&self, address: usize) -> bool;

    /// The device or pinned allocation that holds `address`, whoever made it.
    fn allocation_holding(&self, address: usize) -> Option<crate::Span>;

    fn create_stream(&self) -> Result<Stream>;

    /// Returns once the stream's work is done and what its kernels printed has reached C's stdout.
    fn synchronize(&self, stream: Stream) -> Result<()>;

    /// Whether the stream's work is done. Asking again and again must end in `true`.
    fn is_idle(&self, stream: Stream) -> Result<bool>;

    fn create_event(&self) -> Result<Event>;
    fn record(&self, event: Event, stream: Stream) -> Result<()>;

    /// Holds the stream's later work back until the event, as recorded now, is reached.
    fn wait_in_stream(&self, stream: Stream, event: Event) -> Result<()>;

    /// Returns once the event is reached.
    fn wait_on_host(&self, event: Event) -> Result<()>;

    /// Whether the event is reached. Asking need not move any work on.
    fn is_reached(&self, event: Event) -> Result<bool>;

    /// # Safety
    /// Each side is device or pinned memory, as the direction says, until the copy is done.
    unsafe fn copy(&self, copying: Copying, stream: Stream) -> Result<()>;

    /// # Safety
    /// Each side is its device's memory until the copy is done.
    unsafe fn send(&self, sending: Sending, stream: Stream) -> Result<()>;

    /// # Safety
    /// The lattice is device memory, and `packed` as much pinned memory, until the copy is done.
    unsafe fn copy_packed(
        &self,
        lattice: Lattice,
        packed: usize,
        direction: Direction,
        stream: Stream,
    ) -> Result<()> {
        // SAFETY: the caller's promise.
        (lattice.copies(packed, direction))
            .try_for_each(|copying| unsafe { self.copy(copying, stream) })
    }

    /// # Safety
    /// The bytes are device memory until the work is done.
    unsafe fn zero(&self, address: usize, bytes: usize, stream: Stream) -> Result<()>;

    /// Says that the pool is handing these bytes out again, so that from this point of the stream
    /// their contents mean nothing. A device that looks for reads of unset memory spoils them.
    ///
    /// # Safety
    /// The bytes are device memory until the work is done.
    unsafe fn spoil(&self, _address: usize, _bytes: usize, _stream: Stream) -> Result<()> {
        Ok(())
    }

    /// Whether work goes on while nobody waits for it.
    fn is_eager(&self) -> bool {
        true
    }

    /// Whether it runs PTX that the runtime has made.
    fn can_compile(&self) -> bool {
        false
    }

    /// Gets one piece of an object's kernels ready ahead of their first launch, which reports any error.
    fn prepare(&self, _object: Object, _piece: u32) {}

    /// Copies the arguments at the call.
    ///
    /// # Safety
    /// The kernel is one of a registered unit, and the arguments are its parameters.
    unsafe fn launch(&self, launch: Launch, stream: Stream) -> Result<()>;

    /// # Safety
    /// As for [`Device::launch`], whenever the graph is launched.
    unsafe fn create_graph(&'static self, launches: &[Launch]) -> Result<Box<dyn Graph>>;
}

/// Launches that run in order, and that one call submits.
pub trait Graph: Send {
    /// Changes a launch's geometry and arguments, for later submissions only.
    ///
    /// # Safety
    /// As for [`Device::create_graph`], and the kernel is the one that it replaces.
    unsafe fn update(&mut self, index: usize, launch: Launch) -> Result<()>;

    fn launch(&self, stream: Stream) -> Result<()>;
}

/// Which end of some work a timer marks.
#[derive(Clone, Copy, PartialEq)]
pub enum Edge {
    Start,
    End,
}

/// What a profile needs from a device.
pub trait Timers {
    /// An event that keeps the time at which it was reached.
    fn create_timer(&self) -> Result<Event>;
    fn stamp(&self, timer: Event, edge: Edge, stream: Stream) -> Result<()>;

    /// In microseconds; `None` until both are reached. Asking need not move any work on.
    fn time_between(&self, earlier: Event, later: Event) -> Result<Option<f64>>;

    /// Of its memory, in bytes a second.
    fn peak_bandwidth(&self) -> Option<f64> {
        None
    }

    /// Does now what would make the kernel's first launch slow.
    ///
    /// # Safety
    /// The kernel is one of a registered unit.
    unsafe fn load(&self, _kernel: *mut Kernel) -> Result<()> {
        Ok(())
    }
}
