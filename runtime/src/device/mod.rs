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
    Other(String),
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

#[derive(Clone, Copy, Debug)]
pub struct Memory {
    pub free: usize,
    pub total: usize,
}

pub trait Device: Send + Sync {
    fn name(&self) -> String;
    fn multiprocessors(&self) -> u32;
    fn memory(&self) -> Result<Memory>;

    /// 90 for `sm_90`, and zero for what is no GPU.
    fn capability(&self) -> u32 {
        0
    }

    /// `None` if the device is out of memory. `bytes` is not zero.
    fn allocate(&self, bytes: usize) -> Result<Option<usize>>;

    /// # Safety
    /// `address` came from [`Device::allocate`], and no unfinished work uses it.
    unsafe fn free(&self, address: usize) -> Result<()>;

    /// Host memory that copies and kernels reach at its host address. It is never freed.
    fn allocate_pinned(&self, bytes: usize) -> Result<usize>;

    /// Whether `address` lies in device memory. Pinned memory does not.
    fn owns(&self, address: usize) -> bool;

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

    /// Stores `value` once the stream's earlier work is done, and never if that work faults.
    ///
    /// # Safety
    /// `address` is an aligned word of pinned memory.
    unsafe fn mark(&self, address: usize, value: u32, stream: Stream) -> Result<()>;

    /// Gets an object's kernels ready ahead of their first launch, which reports any error.
    fn prepare(&self, _object: Object) {}

    /// Copies `arguments` at the call. No dimension of `geometry` is zero.
    ///
    /// # Safety
    /// `kernel` is a kernel of a registered unit, and `arguments` are its parameters.
    unsafe fn launch(
        &self,
        kernel: *mut Kernel,
        geometry: Geometry,
        arguments: &[u8],
        stream: Stream,
    ) -> Result<()>;
}
