//! Moves bytes between the program's memory and the device, in each queue's order.
//!
//! A synchronous transfer, or a small upload, touches the program's memory only during its call.
//! A small async download becomes a [`landing`], and a large async transfer a flight in the
//! [`background`]. Whatever else touches their host memory completes them first.

mod background;
mod crew;
mod host_copy;
mod landing;
mod plan;
pub mod stacks;
mod staging;
pub mod watch;

use std::collections::VecDeque;

use host_copy::copy_on_host;
pub use landing::ResultSlot;
pub use plan::Plan;
use staging::Size;
pub use staging::{SLOT_BYTES, Staging};

use crate::Span;
use crate::check::{self, Moment};
use crate::device::{Direction, Result};
use crate::events::{self, Data, Started};
use crate::message::Name;
use crate::session::Work;

/// Programs overwrite a small upload's source at once, since CUDA has always staged it by then.
const ALWAYS_READ_AT_CALL: usize = 1 << 20;

/// The transfers that have yet to touch the program's memory.
#[derive(Default)]
pub struct Unfinished {
    landings: VecDeque<landing::Landing>,
    flights: Vec<background::Flight>,
}

impl Unfinished {
    pub fn is_empty(&self) -> bool {
        self.landings.is_empty() && self.flights.is_empty()
    }
}

impl Work<'_> {
    fn announce(&self, plan: &Plan, direction: Direction, name: Name) -> Started {
        let first = plan.pieces().first();
        let data = Data {
            name,
            host: first.map_or(0, |piece| piece.host),
            device: first.map_or(0, |piece| piece.device),
            bytes: plan.bytes(),
        };
        events::transfer(self.call, direction, data)
    }

    /// Reads the host's side at the call.
    ///
    /// # Safety
    /// The plan joins readable host memory to device memory.
    pub unsafe fn upload(&mut self, plan: &Plan, name: Name) -> Result<()> {
        check::upload(self.call, plan, Moment::AtCall);
        if plan.bytes() == 0 {
            return Ok(());
        }
        let _event = self.announce(plan, Direction::Upload, name);
        // SAFETY: the caller's promise.
        self.timed(Direction::Upload, name, plan.bytes(), |work| unsafe {
            work.send(plan)
        })
    }

    /// # Safety
    /// As for [`Self::upload`].
    unsafe fn send(&mut self, plan: &Plan) -> Result<()> {
        self.settle(&plan.host_hull())?;
        let (staging, queues) = (&self.session.staging, &mut self.state.queues);
        let size = Size::fitting(plan.bytes());
        let can_wait_its_turn = !queues.milestone(self.queue).is_passed()
            && plan.bytes() <= staging.large_bytes()
            && !staging.is_short_of(size);
        if !can_wait_its_turn {
            // SAFETY: the caller's promise.
            return unsafe { staging.transfer(plan, Direction::Upload, self.submit()?) };
        }
        let (pieces, buffer) = (
            plan.to_batch(),
            staging.take(size, queues.stream(self.queue))?,
        );
        // SAFETY: the caller's promise; the buffer was chosen to fit.
        unsafe { copy_on_host(&pieces, buffer.address, Direction::Upload) };
        // SAFETY: the same.
        self.enqueue(move |_, stream| unsafe { staging.send(&pieces, buffer, stream) })
    }

    /// Reads the host's side at any time until the queue is waited for.
    ///
    /// # Safety
    /// The plan joins device memory to host memory that stays readable until then, or is freed.
    pub unsafe fn upload_in_time(&mut self, plan: &Plan, name: Name) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe {
            if plan.bytes() <= ALWAYS_READ_AT_CALL {
                return self.upload(plan, name);
            }
            if check::is_on() {
                check::upload(
                    self.call,
                    plan,
                    Moment::of_large_upload(stacks::hold(&plan.host_hull())),
                );
            }
            let _event = self.announce(plan, Direction::Upload, name);
            self.timed(Direction::Upload, name, plan.bytes(), |work| {
                if !work.start_flight(plan, Direction::Upload)? {
                    return work.send(plan);
                }
                Ok(())
            })
        }
    }

    /// # Safety
    /// The plan joins device memory to host memory that stays writable until the queue is waited
    /// for, or is freed.
    pub unsafe fn download(&mut self, plan: &Plan, name: Name) -> Result<()> {
        if check::is_on() {
            // An upload of the same directive may not have been made yet.
            self.state.queues.drain_all()?;
            check::download(self.call, plan);
        }
        if plan.bytes() == 0 {
            return Ok(());
        }
        let _event = self.announce(plan, Direction::Download, name);
        let hull = plan.host_hull();
        self.follow_readers(&hull)?;
        let may_land = self.call.is_async()
            && plan.bytes() <= self.session.staging.large_bytes()
            && (watch::sees_every_free() || stacks::hold(&hull));
        let lands_at_once = may_land && self.has_room_to_land(plan.bytes());
        // SAFETY: the caller's promise, and a landing's size was checked above.
        self.timed(Direction::Download, name, plan.bytes(), |work| unsafe {
            if lands_at_once || !work.start_flight(plan, Direction::Download)? {
                if !may_land {
                    return work.receive(plan);
                }
                work.start_landing(plan)?;
            }
            Ok(())
        })
    }

    /// Returns once the host has the bytes, on any queue.
    ///
    /// # Safety
    /// The plan joins device memory to writable host memory.
    pub unsafe fn download_now(&mut self, plan: &Plan, name: Name) -> Result<()> {
        let _event = self.announce(plan, Direction::Download, name);
        // SAFETY: the caller's promise.
        self.timed(Direction::Download, name, plan.bytes(), |work| unsafe {
            work.receive(plan)
        })
    }

    /// # Safety
    /// As for [`Self::download_now`].
    unsafe fn receive(&mut self, plan: &Plan) -> Result<()> {
        self.vacate(&plan.host_hull())?;
        let stream = self.submit()?;
        // SAFETY: the caller's promise.
        unsafe { (self.session.staging).transfer(plan, Direction::Download, stream) }?;
        // The last copy to arrive was the last work in the stream, which spares a second wait.
        if !self.call.is_async() {
            let _event = events::implicit_wait(self.call);
            let now = self.state.queues.now();
            self.state.queues.finished(self.queue, now);
        }
        Ok(())
    }

    /// Completes the transfers that write to `span`.
    pub fn settle(&mut self, span: &Span) -> Result<()> {
        self.settle_flights(span, Direction::Upload)?;
        self.settle_landings(span)
    }

    /// Completes the transfers that read or write `span`.
    pub fn vacate(&mut self, span: &Span) -> Result<()> {
        self.settle_flights(span, Direction::Download)?;
        self.settle_landings(span)
    }
}
