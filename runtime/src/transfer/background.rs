//! Large async transfers, which a helper thread makes while the program goes on.

use std::sync::Mutex;
use std::time::{Duration, Instant};

use super::watch::{self, Watch};
use super::{Plan, Staging, stacks};
use crate::device::{Device, Direction, Result, Stream};
use crate::queue::Milestone;
use crate::session::Work;
use crate::{Span, lock, overlap};

pub struct Flight {
    hull: Span,
    direction: Direction,
    end: Milestone,
}

/// The sources of the upload flights of every device.
static SOURCES: Mutex<Vec<(Span, Milestone)>> = Mutex::new(Vec::new());

/// Waits without keeping a core busy, as the driver's own wait would.
fn sleep_until_idle(device: &dyn Device, stream: Stream) -> Result<()> {
    const SHORTEST_SLEEP: Duration = Duration::from_micros(10);
    const LONGEST_SLEEP: Duration = Duration::from_millis(2);
    let start = Instant::now();
    while device.is_eager() && !device.is_idle(stream)? {
        match start.elapsed() / 16 {
            short if short < SHORTEST_SLEEP => std::thread::yield_now(),
            long => std::thread::sleep(long.min(LONGEST_SLEEP)),
        }
    }
    device.synchronize(stream)
}

impl Work<'_> {
    /// Starts the transfer in the background, and says whether it could.
    ///
    /// # Safety
    /// The plan joins device memory to host memory that the transfer may read or write, as its
    /// direction needs, until the queue is waited for or the memory is freed.
    pub(super) unsafe fn start_flight(
        &mut self,
        plan: &Plan,
        direction: Direction,
    ) -> Result<bool> {
        let hull = plan.host_hull();
        let may_start = self.call.is_async()
            && watch::sees_every_free()
            && !self.state.queues.is_exposed(self.queue)
            && !*crate::HAS_CUDA_RUNTIME
            && !stacks::hold(&hull);
        let Some(watch) = may_start.then(|| Watch::new(plan)).flatten() else {
            return Ok(false);
        };
        self.settle_landings(&hull)?;
        let staging: &'static Staging = &self.session.staging;
        let queues = &mut self.state.queues;
        queues.in_background(self.queue, move |device, stream| {
            // Buffers that waited behind a long kernel would be lost to the other queues.
            sleep_until_idle(device, stream)?;
            // SAFETY: the caller's promise; `free` waits while the watch lives.
            unsafe { staging.transfer(&watch.0, direction, stream) }
        })?;
        let end = queues.milestone(self.queue);
        if direction == Direction::Upload {
            let mut sources = lock(&SOURCES);
            sources.retain(|(_, end)| !end.is_passed());
            sources.push((hull.clone(), end));
        }
        let flights = &mut self.state.transfers.flights;
        flights.retain(|flight| !flight.end.is_passed());
        flights.push(Flight {
            hull,
            direction,
            end,
        });
        Ok(true)
    }

    /// Holds a download to `span` back until other queues, of any device, have read what is there.
    pub(super) fn follow_readers(&mut self, span: &Span) -> Result<()> {
        let queues = &mut self.state.queues;
        let ours = queues.milestone(self.queue);
        let is_in_the_way = |(source, end): &&(Span, Milestone)| {
            overlap(source, span) && !end.is_passed() && !end.shares_queue_with(ours)
        };
        let ends = Vec::from_iter(lock(&SOURCES).iter().filter(is_in_the_way).map(|it| it.1));
        let is_now = ends.is_empty() || !self.call.is_async() || queues.is_exposed(self.queue);
        let pass = move || ends.into_iter().try_for_each(Milestone::pass);
        match is_now {
            true => pass(),
            false => queues.in_background(self.queue, |_, _| pass()),
        }
    }

    /// Waits for the flights that a transfer of `span`, made now, would clash with.
    pub(super) fn settle_flights(&mut self, span: &Span, direction: Direction) -> Result<()> {
        let flights = &mut self.state.transfers.flights;
        flights.retain(|flight| !flight.end.is_passed());
        let clashes = |flight: &&Flight| {
            overlap(&flight.hull, span) && [flight.direction, direction] != [Direction::Upload; 2]
        };
        (flights.iter().filter(clashes)).try_for_each(|flight| flight.end.pass())
    }
}
