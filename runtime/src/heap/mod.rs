//! The heaps of `-gpu=managed` and `-gpu=pinned`, which serve the program's own `malloc`.
//!
//! The device gives memory slowly and in *chunks*. Most blocks are cut from chunks that stay in a
//! pool, and a very large one has a chunk to itself. The device is never called under the lock.

mod allocators;
mod gaps;
mod pages;
mod sharing;
pub mod unified;

use std::collections::BTreeMap;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering};

use accc_abi::QUEUE_SYNC;

use crate::device::{Device, Result};
use crate::message::Place;
use crate::session::{Session, on_device};
use crate::settings::SETTINGS;
use crate::transfer::watch;
use crate::{Span, lock, target};
pub use allocators::Room;
use gaps::Gaps;
use pages::PAGE;
pub use pages::is_marked as owns;
pub use sharing::map_managed_memory;

/// Pinning takes time, so a pool starts with this much and doubles.
const FIRST_CHUNK: usize = 32 << 20;

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Managed,
    Pinned,
}

struct Chunk {
    kind: Kind,
    device: &'static dyn Device,
    /// As the device gave it.
    address: usize,
    /// The whole pages in it. The first holds no block, so a pointer that is offset to count from
    /// one still points into its chunk, and gaps never join across chunks.
    pages: Span,
    is_pooled: bool,
}

struct Block {
    /// What it takes of its chunk, which alignment may make start earlier.
    room: Span,
    bytes: usize,
    kind: Kind,
    has_been_prefetched: bool,
    /// Whether an async directive has named it.
    has_been_queued: bool,
}

struct Heaps {
    /// By the start of their pages.
    chunks: BTreeMap<usize, Chunk>,
    blocks: BTreeMap<usize, Block>,
    /// These two are indexed by [`Kind`].
    gaps: [Gaps; 2],
    pooled_bytes: [usize; 2],
}

static HEAPS: Mutex<Heaps> = Mutex::new(Heaps {
    chunks: BTreeMap::new(),
    blocks: BTreeMap::new(),
    gaps: [Gaps::new(), Gaps::new()],
    pooled_bytes: [0; 2],
});

/// Counts the managed chunks, and the spans of unified memory, that have come or gone.
static MANAGED_CHANGES: AtomicU64 = AtomicU64::new(0);

/// Whether kernels may write memory that the host reads with no directive in between.
pub fn has_managed_memory() -> bool {
    MANAGED_CHANGES.load(Ordering::Relaxed) != 0
}

/// Whether the device can copy to and from all these bytes directly.
pub fn is_pinned(span: &Span) -> bool {
    let holds = |chunk: &Chunk| chunk.kind == Kind::Pinned && span.end <= chunk.pages.end;
    owns(span.start) && lock(&HEAPS).chunk_of(span.start).is_some_and(holds)
}

/// The bytes of the block that holds this address.
pub fn block_holding(address: usize) -> Option<Span> {
    let heaps = lock(&HEAPS);
    let (&start, block) = heaps.blocks.range(..=address).next_back()?;
    Some(start..start + block.bytes).filter(|it| it.contains(&address))
}

impl Heaps {
    fn chunk_of(&self, address: usize) -> Option<&Chunk> {
        Some(self.chunks.range(..=address).next_back()?.1)
    }

    fn note(chunk: &Chunk, is_present: bool) {
        pages::set(&chunk.pages, is_present);
        MANAGED_CHANGES.fetch_add((chunk.kind == Kind::Managed).into(), Ordering::Relaxed);
    }
}

/// The device whose memory the heaps use, or `None` on a target that shares the host's.
fn device(place: Place) -> Option<&'static dyn Device> {
    let target = target::current(place);
    let open = Session::if_open(target, crate::devices::number(target))
        .filter(|_| target & target::DEVICES != 0);
    let session = open.or_else(|| on_device(place, QUEUE_SYNC, |work| Ok(work.session)));
    session.map(|session| session.device)
}

/// Gives room for `bytes` in a new chunk.
fn add_chunk(
    device: &'static dyn Device,
    kind: Kind,
    bytes: usize,
    is_pooled: bool,
) -> Result<Option<Span>> {
    let length = bytes.next_multiple_of(PAGE) + PAGE;
    let address = match kind {
        Kind::Managed => device.allocate_managed(length + PAGE)?,
        Kind::Pinned => device.allocate_pinned(length + PAGE).ok(),
    };
    Ok(address.map(|address| {
        let start = address.next_multiple_of(PAGE);
        let chunk = Chunk {
            kind,
            device,
            address,
            pages: start..start + length,
            is_pooled,
        };
        let mut heaps = lock(&HEAPS);
        Heaps::note(&chunk, true);
        heaps.chunks.insert(start, chunk);
        drop(heaps);
        sharing::announce(kind);
        start + PAGE..start + length
    }))
}

fn find_room(device: &'static dyn Device, kind: Kind, bytes: usize) -> Result<Option<Span>> {
    let (pool, index) = (&SETTINGS.pool, kind as usize);
    if pool.is_on && bytes <= pool.most_bytes {
        let mut heaps = lock(&HEAPS);
        if let Some(room) = heaps.gaps[index].take(bytes) {
            return Ok(Some(room));
        }
        let pooled = heaps.pooled_bytes[index];
        drop(heaps);
        let more = pooled.max(FIRST_CHUNK).min(pool.growth_bytes).max(bytes);
        let allowed = (device.memory()?.total / 100).saturating_mul(pool.percent_of_device);
        if pooled + more <= allowed
            && let Some(room) = add_chunk(device, kind, more, true)?
        {
            let mut heaps = lock(&HEAPS);
            heaps.pooled_bytes[index] += more;
            heaps.gaps[index].give(room.start + bytes..room.end);
            return Ok(Some(room.start..room.start + bytes));
        }
    }
    add_chunk(device, kind, bytes, false)
}

/// `None` if there is no such memory left. `alignment` is a power of two.
fn allocate(
    device: &'static dyn Device,
    kind: Kind,
    bytes: usize,
    alignment: usize,
) -> Result<Option<usize>> {
    const MOST_BYTES: usize = 1 << 46;
    if bytes.max(alignment) > MOST_BYTES {
        return Ok(None);
    }
    let granule = SETTINGS
        .pool
        .least_bytes
        .clamp(16, PAGE)
        .next_power_of_two();
    let length = bytes.max(1).next_multiple_of(granule) + alignment.saturating_sub(granule);
    Ok(find_room(device, kind, length)?.map(|room| {
        let address = room.start.next_multiple_of(alignment);
        let block = Block {
            room,
            bytes,
            kind,
            has_been_prefetched: false,
            has_been_queued: false,
        };
        lock(&HEAPS).blocks.insert(address, block);
        address
    }))
}

/// False if no block starts at `address`.
fn release(address: usize, place: Place) -> bool {
    let mut heaps = lock(&HEAPS);
    let Some(block) = heaps.blocks.remove(&address) else {
        return false;
    };
    drop(heaps);
    watch::vacate(&block.room);
    if block.has_been_queued {
        // With separate memory, a program may free the host's copy while a queue uses the device's.
        on_device(place, QUEUE_SYNC, |work| work.wait(&[]).map(drop));
    }
    let mut heaps = lock(&HEAPS);
    let own = heaps.chunk_of(address).filter(|chunk| !chunk.is_pooled);
    let Some(chunk) = own
        .map(|chunk| chunk.pages.start)
        .and_then(|start| heaps.chunks.remove(&start))
    else {
        heaps.gaps[block.kind as usize].give(block.room);
        return true;
    };
    Heaps::note(&chunk, false);
    drop(heaps);
    sharing::announce(chunk.kind);
    // A fault shows again at the next directive, and at exit the driver may be gone already.
    // SAFETY: the chunk came from this device, and the program has given up its one block.
    let _ = unsafe {
        match chunk.kind {
            Kind::Managed => chunk.device.free(chunk.address),
            Kind::Pinned => chunk.device.free_pinned(chunk.address),
        }
    };
    true
}
