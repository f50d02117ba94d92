//! Managed memory as directives see it: each chunk is present for good, at its own address.

use std::sync::atomic::Ordering;

use accc_abi::{ACTION_COPY, ACTION_COPY_IN, ACTION_UPDATE_DEVICE, Item};

use super::{HEAPS, Kind, MANAGED_CHANGES, has_managed_memory, owns, unified};
use crate::data::Request;
use crate::device::{Device, Direction, Result};
use crate::message::{Name, Place};
use crate::session::{Session, Work};
use crate::table::{Mapping, Table};
use crate::{Span, lock};

/// Less than this arrives as soon by page faults.
const LEAST_PREFETCH: usize = 256 << 10;

/// Tells the open devices of a chunk that has come or gone. Others learn at their first entry.
pub(super) fn announce(kind: Kind) {
    for session in Session::all().filter(|_| kind == Kind::Managed) {
        session.run(
            session.call(Place::call(c"malloc"), accc_abi::QUEUE_SYNC),
            |mut work| {
                map_managed_memory(&mut work.state.table, session.device);
                Ok(())
            },
        );
    }
}

/// Brings a device's present table up to date with the managed heap.
pub fn map_managed_memory(table: &mut Table, device: &dyn Device) {
    let changes = MANAGED_CHANGES.load(Ordering::Relaxed);
    if std::mem::replace(&mut table.managed_changes, changes) == changes {
        return;
    }
    let heaps = lock(&HEAPS);
    // All GPUs reach the managed memory of each.
    let reached = heaps.chunks.values().filter(|chunk| {
        let are_gpus = device.capability() != 0 && chunk.device.capability() != 0;
        chunk.kind == Kind::Managed && (are_gpus || std::ptr::addr_eq(device, chunk.device))
    });
    table.remove(&(0..usize::MAX), |mapping| mapping.is_managed);
    let chunks = reached.filter(|_| !unified::reaches_all());
    for pages in chunks.map(|it| it.pages.clone()).chain(unified::spans()) {
        // What is left there was never deleted, and the memory that it mirrored is gone.
        table.remove(&pages, |_| true);
        let (name, place) = (Name::from(c"(managed memory)"), Place::call(c"malloc"));
        let mapping = Mapping::new(pages.clone(), pages.start, name, place);
        table.insert(Mapping {
            is_managed: true,
            structured: 1,
            ..mapping
        });
    }
}

impl Work<'_> {
    /// Starts moving managed memory that a clause would have copied.
    fn prefetch(&mut self, span: &Span, direction: Direction) -> Result<()> {
        if span.len() >= LEAST_PREFETCH {
            let span = span.clone();
            self.enqueue(move |device, stream| device.prefetch(&span, direction, stream))?;
        }
        Ok(())
    }

    /// An `update` of managed memory copies nothing, but tells where it is wanted next.
    pub fn prefetch_for_update(&mut self, items: &[Item]) -> Result<()> {
        for item in items.iter().filter(|item| owns(item.base as usize)) {
            // SAFETY: the update has just made a request of the same item.
            let section = unsafe { Request::new(item) }?
                .shape
                .map(|shape| shape.hull());
            let direction = match item.action {
                ACTION_UPDATE_DEVICE => Direction::Upload,
                _ => Direction::Download,
            };
            if let Some(section) = section.filter(|it| self.state.table.is_managed(it.start)) {
                self.prefetch(&section, direction)?;
            }
        }
        Ok(())
    }

    /// For the items of a directive that have been located: tells managed blocks apart, and brings
    /// each to the device when a kernel first uses it or a data directive asks for it.
    pub fn use_managed_memory(
        &mut self,
        items: &mut [Item],
        requests: &[Request],
        is_compute: bool,
    ) -> Result<()> {
        if !has_managed_memory() {
            return Ok(());
        }
        for (item, request) in items.iter_mut().zip(requests) {
            let base = item.base as usize;
            // With no extent, the request has taken the shape of the whole chunk.
            let shape = request.shape.as_ref().filter(|shape| {
                let mapping = self.state.table.holding(shape.hull().start);
                mapping.is_some_and(|mapping| mapping.host != shape.hull())
            });
            let section = shape.map(|shape| shape.hull());
            let first = section.as_ref().map_or(base, |section| section.start);
            if item.device != item.base || !owns(first) {
                continue;
            }
            let mut heaps = lock(&HEAPS);
            let Some((&start, block)) = heaps.blocks.range_mut(..=first).next_back() else {
                continue;
            };
            let whole = start..start + block.bytes;
            // A pointer with no extent may be offset from the block that it is used with.
            let is_within = section
                .as_ref()
                .map_or(base == start, |it| it.end <= whole.end);
            if is_within && !shape.is_some_and(|shape| shape.has_pointers()) {
                item.allocation = start as u64;
            }
            block.has_been_queued |= self.call.is_async();
            let is_copied = !is_compute && matches!(item.action, ACTION_COPY | ACTION_COPY_IN);
            let wanted = section.filter(|_| is_within).unwrap_or(whole);
            let is_due = is_copied || is_compute && !block.has_been_prefetched;
            block.has_been_prefetched |= is_due && wanted.len() >= LEAST_PREFETCH;
            drop(heaps);
            if is_due {
                self.prefetch(&wanted, Direction::Upload)?;
            }
        }
        Ok(())
    }
}
