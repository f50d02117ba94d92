//! Pinned buffers, and the threads that fill and empty them.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, OnceLock};

use rayon_core::{ThreadPool, ThreadPoolBuilder};

use super::plan::{Batch, Piece, Plan};
use crate::device::{Copying, Device, Direction, Event, Result, Stream};
use crate::settings::SETTINGS;
use crate::{Span, lock};

/// Holds any scalar, and has its cache lines to itself.
pub const SLOT_BYTES: usize = 128;
const SMALL_BYTES: usize = 64 << 10;
/// Larger buffers are no faster, and pinning them costs a first transfer 0.5 ms a megabyte.
const LARGE_BYTES: usize = 2 << 20;
/// Less than this is not worth waking a thread for.
const LEAST_SHARE: usize = 512 << 10;
/// This many fill a PCIe 5 link.
const MOST_THREADS: usize = 8;

#[derive(Clone, Copy, PartialEq)]
pub enum Size {
    Slot,
    Small,
    Large,
}

pub struct Buffer {
    pub address: usize,
    pub size: Size,
    pub event: Event,
}

/// The buffers of one size that nobody holds.
#[derive(Default)]
struct Shelf {
    idle: Vec<Buffer>,
    /// The device may still be reading these. Oldest first.
    in_flight: VecDeque<Buffer>,
    made: usize,
    /// Pinned memory not yet cut into buffers.
    uncut: Span,
}

pub struct Staging {
    device: &'static dyn Device,
    shelves: [Mutex<Shelf>; 3],
    large_bytes: usize,
    /// With the id of the process that has its threads.
    crew: OnceLock<Option<(ThreadPool, u32)>>,
}

impl Staging {
    pub fn new(device: &'static dyn Device) -> Staging {
        let large_bytes = SETTINGS.buffer_bytes.unwrap_or(LARGE_BYTES);
        Staging {
            device,
            shelves: Default::default(),
            large_bytes: large_bytes.clamp(SMALL_BYTES, 1 << 30),
            crew: OnceLock::new(),
        }
    }

    pub fn large_bytes(&self) -> usize {
        self.large_bytes
    }

    fn shelf(&self, size: Size) -> std::sync::MutexGuard<'_, Shelf> {
        lock(&self.shelves[size as usize])
    }

    /// Past this many, a taker waits for a buffer in flight.
    fn enough(size: Size) -> usize {
        match size {
            Size::Slot | Size::Small => 128,
            Size::Large => 2 * MOST_THREADS,
        }
    }

    fn make(&self, size: Size) -> Result<Buffer> {
        let (bytes, at_once) = match size {
            Size::Slot => (SLOT_BYTES, 512),
            Size::Small => (SMALL_BYTES, 8),
            Size::Large => (self.large_bytes, 1),
        };
        let mut shelf = self.shelf(size);
        shelf.made += 1;
        if shelf.uncut.is_empty() {
            // Pinning is slow; others may trade buffers meanwhile.
            drop(shelf);
            let start = self.device.allocate_pinned(bytes * at_once)?;
            shelf = self.shelf(size);
            shelf.uncut = start..start + bytes * at_once;
        }
        shelf.uncut.end -= bytes;
        Ok(Buffer {
            address: shelf.uncut.end,
            size,
            event: self.device.create_event()?,
        })
    }

    pub fn take(&self, size: Size) -> Result<Buffer> {
        let mut shelf = self.shelf(size);
        if let Some(buffer) = shelf.idle.pop() {
            return Ok(buffer);
        }
        let has_enough = shelf.made >= Self::enough(size);
        let takes_oldest = match shelf.in_flight.front() {
            Some(oldest) => has_enough || self.device.is_reached(oldest.event)?,
            None => false,
        };
        let oldest = shelf.in_flight.pop_front_if(|_| takes_oldest);
        drop(shelf);
        let Some(buffer) = oldest else {
            return self.make(size);
        };
        self.device.wait_on_host(buffer.event)?;
        Ok(buffer)
    }

    /// Takes back a buffer that the device has finished with.
    pub fn give(&self, buffer: Buffer) {
        self.shelf(buffer.size).idle.push(buffer);
    }

    /// Makes one more of the things that transfers will need. False when there are none left.
    pub fn prepare(&self) -> Result<bool> {
        self.crew();
        let wanted = [
            (Size::Slot, 1),
            (Size::Small, 1),
            (Size::Large, 2 * self.threads()),
        ];
        for (size, count) in wanted {
            let made = self.shelf(size).made;
            if made < count {
                self.give(self.make(size)?);
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn crew(&self) -> Option<&ThreadPool> {
        let crew = self.crew.get_or_init(|| {
            // This counts only the cores that the process may run on.
            let cores = std::thread::available_parallelism().ok()?.get();
            let helpers = Some(cores.min(MOST_THREADS) - 1).filter(|&helpers| helpers > 0)?;
            let builder = ThreadPoolBuilder::new().num_threads(helpers);
            let builder = builder.thread_name(|_| "accc-transfer".to_owned());
            Some((builder.build().ok()?, std::process::id()))
        });
        let (crew, process) = crew.as_ref()?;
        (*process == std::process::id()).then_some(crew)
    }

    fn threads(&self) -> usize {
        1 + self.crew().map_or(0, ThreadPool::current_num_threads)
    }

    /// Cuts the plan into batches and calls `work` on several threads, which share them out.
    fn share(
        &self,
        plan: &Plan,
        work: impl Fn(&mut dyn Iterator<Item = &Batch>) -> Result<()> + Sync,
    ) -> Result<()> {
        // Several batches a thread keep the link busy while the threads copy.
        let limit = (plan.bytes() / (4 * MOST_THREADS)).next_multiple_of(4096);
        let batches = plan.batches(limit.max(LEAST_SHARE).min(self.large_bytes));
        let is_large = plan.bytes() >= 2 * LEAST_SHARE;
        let Some(crew) = is_large.then(|| self.crew()).flatten() else {
            return work(&mut batches.iter());
        };
        let next = AtomicUsize::new(0);
        let outcome = Mutex::new(Ok(()));
        let help = || {
            let claim = || batches.get(next.fetch_add(1, Ordering::Relaxed));
            if let Err(why) = work(&mut std::iter::from_fn(claim)) {
                *lock(&outcome) = Err(why);
            }
        };
        crew.in_place_scope(|scope| {
            for _ in 0..crew.current_num_threads().min(batches.len() - 1) {
                scope.spawn(|_| help());
            }
            help();
        });
        lock(&outcome).clone()
    }

    fn take_for(&self, batch: &[Piece]) -> Result<Buffer> {
        let bytes: usize = batch.iter().map(Piece::bytes).sum();
        self.take(match bytes {
            ..=SMALL_BYTES => Size::Small,
            _ => Size::Large,
        })
    }

    /// Submits the copies between a buffer and the device, then records the buffer's event.
    ///
    /// # Safety
    /// The batch's device side is device memory, and the batch fits the buffer.
    unsafe fn submit(
        &self,
        batch: &[Piece],
        buffer: &Buffer,
        direction: Direction,
        stream: Stream,
    ) -> Result<()> {
        let mut packed = buffer.address;
        for piece in batch {
            let sides = ((piece.device, piece.device_pitch), (packed, piece.width));
            let ((to, to_pitch), (from, from_pitch)) = match direction {
                Direction::Upload => sides,
                _ => (sides.1, sides.0),
            };
            let copying = Copying {
                direction,
                to,
                to_pitch,
                from,
                from_pitch,
                width: piece.width,
                rows: piece.rows,
            };
            // SAFETY: the caller's promise; buffers are pinned for good.
            unsafe { self.device.copy(copying, stream) }?;
            packed += piece.bytes();
        }
        self.device.record(buffer.event, stream)
    }

    /// Reads the host's side now. The device has it once the stream gets there.
    ///
    /// # Safety
    /// The plan joins readable host memory to device memory.
    pub unsafe fn upload(&self, plan: &Plan, stream: Stream) -> Result<()> {
        self.share(plan, |batches| {
            for batch in batches {
                let buffer = self.take_for(batch)?;
                // SAFETY: the caller's promise; the buffer was chosen to fit.
                unsafe {
                    copy_on_host(batch, &buffer, Direction::Upload);
                    self.submit(batch, &buffer, Direction::Upload, stream)?;
                }
                self.shelf(buffer.size).in_flight.push_back(buffer);
            }
            Ok(())
        })
    }

    /// Starts a batch on its way into a buffer, whose event tells when it is there.
    ///
    /// # Safety
    /// The batch's device side is device memory, and at most `large_bytes` long.
    pub unsafe fn fetch(&self, batch: &[Piece], stream: Stream) -> Result<Buffer> {
        let buffer = self.take_for(batch)?;
        // SAFETY: the caller's promise; the buffer was chosen to fit.
        unsafe { self.submit(batch, &buffer, Direction::Download, stream) }?;
        Ok(buffer)
    }

    /// Moves a batch that has arrived from its buffer to the program's memory.
    ///
    /// # Safety
    /// The batch's host side is writable, and the buffer holds the batch.
    pub unsafe fn deliver(&self, batch: &[Piece], buffer: Buffer) {
        // SAFETY: the caller's promise.
        unsafe { copy_on_host(batch, &buffer, Direction::Download) };
        self.give(buffer);
    }

    /// Returns once the host has the bytes.
    ///
    /// # Safety
    /// The plan joins writable host memory to device memory.
    pub unsafe fn download(&self, plan: &Plan, stream: Stream) -> Result<()> {
        if plan.bytes() >= 2 * LEAST_SHARE {
            // One thread waits out the kernels, so that the others sleep through them.
            self.device.synchronize(stream)?;
        }
        self.share(plan, |batches| {
            // SAFETY: the caller's promise.
            let mut fetched =
                batches.map(|batch| Ok((batch, unsafe { self.fetch(batch, stream) }?)));
            let mut current = fetched.next().transpose()?;
            while let Some((batch, buffer)) = current {
                // The next batch crosses the link while this one is delivered.
                current = fetched.next().transpose()?;
                self.device.wait_on_host(buffer.event)?;
                // SAFETY: the caller's promise; the event says that the batch has arrived.
                unsafe { self.deliver(batch, buffer) };
            }
            Ok(())
        })
    }
}

/// Packs the batch into the buffer, for an upload, or unpacks it.
///
/// # Safety
/// The batch fits the buffer, and its host side may be read or written as the direction needs.
pub unsafe fn copy_on_host(batch: &[Piece], buffer: &Buffer, direction: Direction) {
    let mut packed = buffer.address;
    for piece in batch {
        for row in 0..piece.rows {
            let host = piece.host + row * piece.host_pitch;
            let (from, to) = match direction {
                Direction::Upload => (host, packed),
                _ => (packed, host),
            };
            // SAFETY: the caller's promise. The program's memory is never a staging buffer.
            unsafe {
                if piece.spares_unchanged {
                    copy_changed_pages(from as *const u8, to as *mut u8, piece.width);
                } else {
                    std::ptr::copy_nonoverlapping(from as *const u8, to as *mut u8, piece.width);
                }
            }
            packed += piece.width;
        }
    }
}

/// # Safety
/// Both sides are readable and apart, and each page of `to` that differs is writable.
unsafe fn copy_changed_pages(from: *const u8, to: *mut u8, bytes: usize) {
    const PAGE_BYTES: usize = 4096;
    let mut done = 0;
    while done < bytes {
        let step = (PAGE_BYTES - (to as usize + done) % PAGE_BYTES).min(bytes - done);
        // SAFETY: the caller's promise.
        unsafe {
            let (from, to) = (from.add(done), to.add(done));
            if std::slice::from_raw_parts(from, step) != std::slice::from_raw_parts(to, step) {
                std::ptr::copy_nonoverlapping(from, to, step);
            }
        }
        done += step;
    }
}
