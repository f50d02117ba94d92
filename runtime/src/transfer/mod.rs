//! Moves bytes between the program's memory and the device, in each queue's order.
//!
//! An upload reads its source at the call. A small async download stops in a pinned buffer, as a
//! *landing*, until a wait finds that it has arrived; a large one is done before the call returns.
//! Whatever touches the host memory of a landing completes the landing first.

mod plan;
mod staging;

use std::collections::VecDeque;

pub use plan::Plan;
use plan::{Batch, Piece};
use staging::{Buffer, Size, copy_on_host};
pub use staging::{SLOT_BYTES, Staging};

use crate::device::{Direction, Result};
use crate::message::Name;
use crate::queue::QueueId;
use crate::session::Work;
use crate::{Span, notify, overlap};

/// These bound the pinned memory that landings hold, and the searches through them.
const MOST_LANDINGS: usize = 256;
const MOST_LARGE_LANDINGS: usize = 8;

struct Landing {
    batch: Batch,
    buffer: Buffer,
    queue: QueueId,
}

impl Landing {
    fn touches(&self, span: &Span) -> bool {
        let mut hulls = self.batch.iter().map(Piece::host_hull);
        hulls.any(|hull| overlap(&hull, span))
    }
}

/// Oldest first.
#[derive(Default)]
pub struct Landings(VecDeque<Landing>);

/// Pinned memory that stands for a scalar, so that a kernel writes its result straight to the host.
pub struct ResultSlot {
    piece: Piece,
    buffer: Buffer,
    name: Name,
}

impl ResultSlot {
    pub fn address(&self) -> usize {
        self.buffer.address
    }
}

impl Work<'_> {
    /// # Safety
    /// The plan joins readable host memory to device memory.
    pub unsafe fn upload(&mut self, plan: &Plan, name: Name) -> Result<()> {
        if plan.bytes() == 0 {
            return Ok(());
        }
        notify::transfer(self.call, Direction::Upload, name, plan.bytes());
        self.settle_for(plan)?;
        let stream = self.submit();
        // SAFETY: the caller's promise.
        unsafe { self.session.staging.upload(plan, stream) }
    }

    /// # Safety
    /// The plan joins device memory to host memory that stays writable until the queue is waited for.
    pub unsafe fn download(&mut self, plan: &Plan, name: Name) -> Result<()> {
        if plan.bytes() == 0 {
            return Ok(());
        }
        let staging = &self.session.staging;
        if !self.call.is_async() || plan.bytes() > staging.large_bytes() {
            // SAFETY: the caller's promise.
            return unsafe { self.download_now(plan, name) };
        }
        notify::transfer(self.call, Direction::Download, name, plan.bytes());
        let stream = self.submit();
        let batch = Batch::from_slice(plan.pieces());
        // SAFETY: the caller's promise, and the size was checked above.
        let buffer = unsafe { staging.fetch(&batch, stream) }?;
        self.expect(batch, buffer)
    }

    /// Returns once the host has the bytes, on any queue.
    ///
    /// # Safety
    /// The plan joins device memory to writable host memory.
    pub unsafe fn download_now(&mut self, plan: &Plan, name: Name) -> Result<()> {
        notify::transfer(self.call, Direction::Download, name, plan.bytes());
        self.settle_for(plan)?;
        let stream = self.submit();
        // SAFETY: the caller's promise.
        unsafe { self.session.staging.download(plan, stream) }
    }

    fn expect(&mut self, batch: Batch, buffer: Buffer) -> Result<()> {
        let queue = self.queue;
        let landings = &mut self.state.landings.0;
        landings.push_back(Landing {
            batch,
            buffer,
            queue,
        });
        let is_large = |landing: &&Landing| landing.buffer.size == Size::Large;
        let overdue = if landings.len() > MOST_LANDINGS {
            landings.front()
        } else if landings.iter().filter(is_large).count() > MOST_LARGE_LANDINGS {
            landings.iter().find(is_large)
        } else {
            None
        };
        if let Some(landing) = overdue {
            self.session.device.wait_on_host(landing.buffer.event)?;
            self.land_arrivals()?;
        }
        Ok(())
    }

    /// Completes the landings that have arrived.
    pub fn land_arrivals(&mut self) -> Result<()> {
        let landings = &mut self.state.landings.0;
        // Asking the newest first means that none is found to have arrived without those that
        // the queues put before it.
        let mut arrived = [false; MOST_LANDINGS + 1];
        for (landing, arrived) in landings.iter().zip(&mut arrived).rev() {
            *arrived = self.session.device.is_reached(landing.buffer.event)?;
        }
        for &arrived in &arrived[..landings.len()] {
            if !arrived {
                landings.rotate_left(1);
            } else if let Some(Landing { batch, buffer, .. }) = landings.pop_front() {
                // SAFETY: the promise made to `download` or `take_slot`.
                unsafe { self.session.staging.deliver(&batch, buffer) };
            }
        }
        Ok(())
    }

    /// Completes the landings that write to `span`.
    pub fn settle(&mut self, span: &Span) -> Result<()> {
        let mut any = false;
        for landing in self.state.landings.0.iter() {
            if landing.touches(span) {
                self.session.device.wait_on_host(landing.buffer.event)?;
                any = true;
            }
        }
        if any { self.land_arrivals() } else { Ok(()) }
    }

    fn settle_for(&mut self, plan: &Plan) -> Result<()> {
        let mut hulls = plan.pieces().iter().map(Piece::host_hull);
        hulls.try_for_each(|hull| self.settle(&hull))
    }

    /// A slot that holds the variable's value, or will once this queue's earlier work is done.
    ///
    /// # Safety
    /// `variable` fits a slot, and stays readable and writable until the queue is waited for.
    pub unsafe fn take_slot(&mut self, variable: Span, name: Name) -> Result<ResultSlot> {
        let piece = Piece::run(variable.start, 0, variable.len());
        let queue = self.queue;
        let landings = &mut self.state.landings.0;
        let latest = landings.iter().rposition(|it| it.touches(&variable));
        let chained = latest.filter(|&index| {
            let landing = &landings[index];
            landing.buffer.size == Size::Slot && landing.queue == queue && landing.batch[0] == piece
        });
        let buffer = match chained.and_then(|index| landings.remove(index)) {
            Some(landing) => landing.buffer,
            None => {
                self.settle(&variable)?;
                notify::transfer(self.call, Direction::Upload, name, variable.len());
                let buffer = self.session.staging.take(Size::Slot)?;
                // SAFETY: the caller's promise.
                unsafe { copy_on_host(&[piece], &buffer, Direction::Upload) };
                buffer
            }
        };
        Ok(ResultSlot {
            piece,
            buffer,
            name,
        })
    }

    /// Gives the result to its variable: now if the call is synchronous, in which case its work
    /// is done, and else at the wait.
    pub fn return_slot(&mut self, slot: ResultSlot) -> Result<()> {
        notify::transfer(self.call, Direction::Download, slot.name, slot.piece.width);
        if !self.call.is_async() {
            // SAFETY: the promise made to `take_slot`.
            unsafe { self.session.staging.deliver(&[slot.piece], slot.buffer) };
            return Ok(());
        }
        let stream = self.submit();
        self.session.device.record(slot.buffer.event, stream)?;
        self.expect(smallvec::smallvec![slot.piece], slot.buffer)
    }
}
