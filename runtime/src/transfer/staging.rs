//! Pinned buffers, and the threads that fill and empty them.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, OnceLock};

use smallvec::SmallVec;

use super::crew::{Crew, MOST_THREADS, Shared};
use super::host_copy::{copy_on_host, run_of_zeros};
use super::plan::{Batch, Piece, Plan};
use crate::device::{Device, Direction, Event, Lattice, Result, Stream};
use crate::settings::SETTINGS;
use crate::{Span, lock};

/// Holds any scalar, and has its cache lines to itself.
pub const SLOT_BYTES: usize = 128;
/// From the pinned heap, a run this long goes through no buffer.
const LEAST_DIRECT: usize = 1 << 20;
const SMALL_BYTES: usize = 64 << 10;
/// Larger buffers are no faster, and pinning them costs a first transfer 0.5 ms a megabyte.
const LARGE_BYTES: usize = 2 << 20;
/// Each copy costs its stream 7 µs, so a transfer is cut no finer than this.
const LEAST_SHARE: usize = 256 << 10;
/// The link is idle until the first shares have been copied, so only long transfers gain by larger ones.
const QUICKEST_SHARE: usize = 1 << 20;
const MOST_SHARES: usize = 256;

#[derive(Clone, Copy, PartialEq)]
pub enum Size {
    Slot,
    Small,
    Large,
}

impl Size {
    /// For a batch, which is never larger than a large buffer.
    pub fn fitting(bytes: usize) -> Size {
        match bytes {
            ..=SMALL_BYTES => Size::Small,
            _ => Size::Large,
        }
    }

    /// With this many in flight, a stream waits for its oldest.
    fn depth(self) -> usize {
        match self {
            Size::Slot | Size::Small => 128,
            Size::Large => MOST_THREADS,
        }
    }

    /// With this many made, every stream does.
    fn most(self) -> usize {
        8 * self.depth()
    }
}

#[derive(Clone)]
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
    in_flight: VecDeque<(Buffer, Stream)>,
    made: usize,
    /// Pinned memory not yet cut into buffers.
    uncut: Span,
}

pub struct Staging {
    device: &'static dyn Device,
    shelves: [Mutex<Shelf>; 3],
    large_bytes: usize,
    /// For downloads and for uploads.
    crews: [OnceLock<Crew>; 2],
}

impl Staging {
    pub fn new(device: &'static dyn Device) -> Staging {
        // The checker has better uses for the memory.
        let usual = if crate::check::is_on() {
            SMALL_BYTES
        } else {
            LARGE_BYTES
        };
        let large_bytes = SETTINGS.buffer_bytes.unwrap_or(usual);
        Staging {
            device,
            shelves: Default::default(),
            large_bytes: large_bytes.clamp(SMALL_BYTES, 1 << 30),
            crews: Default::default(),
        }
    }

    pub fn large_bytes(&self) -> usize {
        self.large_bytes
    }

    fn shelf(&self, size: Size) -> std::sync::MutexGuard<'_, Shelf> {
        lock(&self.shelves[size as usize])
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

    /// A buffer for a copy in `stream`.
    pub fn take(&self, size: Size, stream: Stream) -> Result<Buffer> {
        let mut shelf = self.shelf(size);
        if let Some(buffer) = shelf.idle.pop() {
            return Ok(buffer);
        }
        let chosen = self.choose_in_flight(&shelf, size, stream)?;
        let reused = chosen.and_then(|index| shelf.in_flight.remove(index));
        drop(shelf);
        let Some((buffer, _)) = reused else {
            return self.make(size);
        };
        self.device.wait_on_host(buffer.event)?;
        Ok(buffer)
    }

    /// Another stream's buffers may be behind a long kernel, so a wait for those comes last.
    fn choose_in_flight(&self, shelf: &Shelf, size: Size, ours: Stream) -> Result<Option<usize>> {
        let streams = || shelf.in_flight.iter().map(|&(_, stream)| stream);
        if streams().filter(|&stream| stream == ours).count() >= size.depth() {
            return Ok(streams().position(|stream| stream == ours));
        }
        let mut asked = SmallVec::<[Stream; 8]>::new();
        for (index, (buffer, stream)) in shelf.in_flight.iter().enumerate() {
            if !asked.contains(stream) {
                if self.device.is_reached(buffer.event)? {
                    return Ok(Some(index));
                }
                asked.push(*stream);
            }
        }
        Ok((shelf.made >= size.most()).then_some(0))
    }

    /// Whether taking a buffer would pin more than the pool should hold.
    pub fn is_short_of(&self, size: Size) -> bool {
        let shelf = self.shelf(size);
        shelf.idle.is_empty() && shelf.in_flight.is_empty() && shelf.made >= size.most()
    }

    /// Takes back a buffer that the device has finished with.
    pub fn give(&self, buffer: Buffer) {
        self.shelf(buffer.size).idle.push(buffer);
    }

    /// Makes one more of the things that transfers will need. False when there are none left.
    pub fn prepare(&self, is_at_leisure: bool) -> Result<bool> {
        self.crew(Direction::Download);
        let threads = self.crew(Direction::Upload).threads();
        let wanted = [
            (Size::Slot, 1),
            (Size::Small, 1),
            (
                Size::Large,
                if is_at_leisure {
                    2 * threads
                } else {
                    threads.div_ceil(2)
                },
            ),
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

    fn crew(&self, direction: Direction) -> &Crew {
        self.crews[usize::from(direction == Direction::Upload)].get_or_init(Crew::new)
    }

    fn take_for(&self, batch: &[Piece], stream: Stream) -> Result<Buffer> {
        self.take(Size::fitting(batch.iter().map(Piece::bytes).sum()), stream)
    }

    /// Submits the copies between a buffer and the device, then records the buffer's event.
    ///
    /// # Safety
    /// The batch's device side is device memory, and the batch fits the buffer.
    pub unsafe fn submit(
        &self,
        batch: &[Piece],
        buffer: &Buffer,
        direction: Direction,
        stream: Stream,
    ) -> Result<()> {
        let (mut packed, mut rest) = (buffer.address, batch);
        while let Some(lattice) = first_lattice(rest) {
            // SAFETY: the caller's promise; buffers are pinned for good.
            unsafe { self.device.copy_packed(lattice, packed, direction, stream) }?;
            packed += lattice.bytes();
            rest = &rest[lattice.planes..];
        }
        self.device.record(buffer.event, stream)
    }

    /// Submits the upload of a batch that lies packed in `buffer`, and takes the buffer back.
    ///
    /// # Safety
    /// As for [`Self::submit`].
    pub unsafe fn send(&self, batch: &[Piece], buffer: Buffer, stream: Stream) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { self.submit(batch, &buffer, Direction::Upload, stream) }?;
        self.shelf(buffer.size)
            .in_flight
            .push_back((buffer, stream));
        Ok(())
    }

    /// Returns once it has finished with the host's side. The device has an upload once the
    /// stream gets there.
    ///
    /// # Safety
    /// The plan joins device memory to host memory that may be read or written as the direction needs.
    pub unsafe fn transfer(
        &'static self,
        plan: &Plan,
        direction: Direction,
        stream: Stream,
    ) -> Result<()> {
        if let [run] = plan.pieces()
            && run.rows == 1
            && run.width >= LEAST_DIRECT
            && crate::heap::is_pinned(&plan.host_hull())
            && let Some(lattice) = first_lattice(plan.pieces())
        {
            // SAFETY: the caller's promise; the host's side is pinned, and the wait follows.
            unsafe {
                self.device
                    .copy_packed(lattice, run.host, direction, stream)
            }?;
            return self.device.synchronize(stream);
        }
        // SAFETY: the caller's promise. A helper gets batches only before this returns.
        let work = move |batches: &mut dyn Iterator<Item = &[Piece]>| unsafe {
            match direction {
                Direction::Upload => self.upload(batches, stream),
                _ => self.download(batches, stream),
            }
        };
        if plan.bytes() <= SMALL_BYTES {
            return work(&mut [plan.pieces()].into_iter());
        }
        // Several batches a thread keep the link busy while the threads copy.
        let limit = (plan.bytes() / (4 * MOST_THREADS)).min(QUICKEST_SHARE);
        let limit = limit.max(plan.bytes() / MOST_SHARES).next_multiple_of(4096);
        let batches = plan.batches(limit.max(LEAST_SHARE).min(self.large_bytes));
        if batches.len() == 1 {
            return work(&mut batches.iter().map(Batch::as_slice));
        }
        if direction == Direction::Download {
            // One thread waits out the kernels, so that the others sleep through them.
            self.device.synchronize(stream)?;
        }
        let (count, shared) = (batches.len(), Arc::new(Shared::new(batches)));
        let helped = Arc::clone(&shared);
        self.crew(direction).share(
            Arc::new(move || helped.take_part(work)),
            count - 1,
            plan.bytes(),
        );
        shared.finish()
    }

    /// # Safety
    /// The batches join readable host memory to device memory, and each fits a large buffer.
    unsafe fn upload(
        &self,
        batches: &mut dyn Iterator<Item = &[Piece]>,
        stream: Stream,
    ) -> Result<()> {
        for batch in batches {
            // SAFETY: the caller's promise.
            if let Some(run) = unsafe { run_of_zeros(batch) } {
                // SAFETY: the same.
                unsafe { self.device.zero(run.device, run.width, stream) }?;
                continue;
            }
            let buffer = self.take_for(batch, stream)?;
            // SAFETY: the caller's promise; the buffer was chosen to fit.
            unsafe {
                copy_on_host(batch, buffer.address, Direction::Upload);
                self.send(batch, buffer, stream)?;
            }
        }
        Ok(())
    }

    /// Starts a batch on its way into a buffer, whose event tells when it is there.
    ///
    /// # Safety
    /// The batch's device side is device memory, and at most `large_bytes` long.
    unsafe fn fetch(&self, batch: &[Piece], stream: Stream) -> Result<Buffer> {
        let buffer = self.take_for(batch, stream)?;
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
        unsafe { copy_on_host(batch, buffer.address, Direction::Download) };
        self.give(buffer);
    }

    /// # Safety
    /// The batches join writable host memory to device memory, and each fits a large buffer.
    unsafe fn download(
        &self,
        batches: &mut dyn Iterator<Item = &[Piece]>,
        stream: Stream,
    ) -> Result<()> {
        // SAFETY: the caller's promise.
        let mut fetched = batches.map(|batch| Ok((batch, unsafe { self.fetch(batch, stream) }?)));
        let mut current = fetched.next().transpose()?;
        while let Some((batch, buffer)) = current {
            // The next batch crosses the link while this one is delivered.
            current = fetched.next().transpose()?;
            self.device.wait_on_host(buffer.event)?;
            // SAFETY: the caller's promise; the event says that the batch has arrived.
            unsafe { self.deliver(batch, buffer) };
        }
        Ok(())
    }
}

/// The device's side of as many of the first pieces as are alike and evenly spaced.
fn first_lattice(pieces: &[Piece]) -> Option<Lattice> {
    let first = pieces.first()?;
    let plane_pitch = pieces
        .get(1)
        .map_or(0, |next| next.device.wrapping_sub(first.device));
    let form = |piece: &Piece| (piece.width, piece.rows, piece.device_pitch);
    let continues = |&(index, piece): &(usize, &Piece)| {
        form(piece) == form(first)
            && piece.device == first.device.wrapping_add(index.wrapping_mul(plane_pitch))
    };
    Some(Lattice {
        start: first.device,
        width: first.width,
        rows: first.rows,
        row_pitch: first.device_pitch,
        planes: pieces.iter().enumerate().take_while(continues).count(),
        plane_pitch,
    })
}
