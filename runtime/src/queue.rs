//! Activity queues, and what is known of the work in each.
//!
//! Work reaches a queue's stream in order, through two stages. The latest launches are held as a
//! run, so that they can go as one graph; whatever follows a background transfer waits in the
//! queue's backlog.
//!
//! A clock ticks at each submission. It tells the pool whether work from before a block was let
//! go may still be running, and spares the wait for a queue that has nothing in it.

mod backlog;
mod beacon;
mod pace;
mod replay;

use std::collections::BTreeMap;
use std::sync::Mutex;
use std::sync::atomic::AtomicU64;

use accc_abi::QUEUE_SYNC;

use self::backlog::Backlog;
pub use self::backlog::Milestone;
use self::beacon::{Beacon, Signal};
use self::pace::Pace;
use self::replay::{Replays, Run};
use crate::device::{Device, Event, Launch, Result, Stream};
use crate::lock;
use crate::message::Place;
use crate::pool::Block;

/// Further queue numbers share streams, as the specification allows.
const MOST_ASYNC_STREAMS: usize = 256;

/// With fewer blocks than this for each multiprocessor, a kernel's data all stays in the cache.
const SWEEP_BLOCKS: u32 = 8;

/// A queue's place in [`Queues`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct QueueId(usize);

/// Which async queues have used some data, and when the last did.
#[derive(Clone, Copy, Default)]
pub struct AsyncUse {
    /// Queues share these bits, counting round.
    queues: u64,
    time: u64,
}

impl AsyncUse {
    pub fn note(&mut self, id: QueueId, time: u64) {
        (self.queues, self.time) = (self.queues | 1 << (id.0 % 64), time);
    }
}

pub struct Queue {
    stream: Stream,
    /// The program has the stream, and may put work of its own in it at any time.
    is_exposed: bool,
    /// The stream is the program's own.
    is_borrowed: bool,
    backlog: &'static Backlog,
    beacon: Beacon,
    replays: Replays,
    /// When the earliest work that is not known to be done was submitted.
    busy_since: Option<u64>,
    last_submission: u64,
    /// Whether any of that work is a kernel.
    has_kernels: bool,
    pub workspace: Option<Block>,
}

pub struct Queues {
    device: &'static dyn Device,
    queues: Vec<Queue>,
    by_number: BTreeMap<i64, QueueId>,
    clock: u64,
    beacons: usize,
    /// The launches held back, and whose they are.
    run: Run,
    runner: QueueId,
    pace: Pace,
    /// Whether the latest large launch ended at the start of its arrays.
    was_reversed: bool,
    /// For the next launch: a result's address, and the bytes there, which no kernel has changed.
    pub fresh_result: Option<(u64, u64)>,
    spare_events: &'static Mutex<Vec<Event>>,
}

/// A wait for what a queue had when this was made. It needs no lock.
pub struct Wait {
    device: &'static dyn Device,
    stream: Stream,
    milestone: Milestone,
    signal: Option<Signal>,
    pub time: u64,
}

impl Wait {
    pub fn run(&self) -> Result<()> {
        self.milestone.pass()?;
        match &self.signal {
            Some(signal) if signal.comes_soon() => Ok(()),
            _ => self.device.synchronize(self.stream),
        }
    }
}

impl Queues {
    pub const SYNC: QueueId = QueueId(0);

    pub fn new(device: &'static dyn Device) -> Result<Queues> {
        let mut queues = Queues {
            device,
            queues: Vec::new(),
            by_number: BTreeMap::new(),
            clock: 0,
            beacons: device.allocate_pinned((1 + MOST_ASYNC_STREAMS) * Beacon::BYTES)?,
            run: Run::default(),
            runner: Self::SYNC,
            pace: Pace::default(),
            was_reversed: false,
            fresh_result: None,
            spare_events: Box::leak(Box::default()),
        };
        queues.add()?;
        Ok(queues)
    }

    fn add(&mut self) -> Result<QueueId> {
        let index = self.queues.len();
        self.queues.push(Queue {
            stream: self.device.create_stream()?,
            is_exposed: false,
            is_borrowed: false,
            backlog: Box::leak(Box::default()),
            // SAFETY: there is room for a beacon for each stream.
            beacon: unsafe { Beacon::new(self.beacons + index * Beacon::BYTES) },
            replays: Replays::default(),
            busy_since: None,
            last_submission: 0,
            has_kernels: false,
            workspace: None,
        });
        Ok(QueueId(index))
    }

    /// The queue with this number, if it was ever used.
    pub fn find(&self, number: i64) -> Option<QueueId> {
        match number {
            QUEUE_SYNC => Some(Self::SYNC),
            _ => self.by_number.get(&number).copied(),
        }
    }

    pub fn open(&mut self, number: i64) -> Result<QueueId> {
        if let Some(id) = self.find(number) {
            return Ok(id);
        }
        let id = match self.by_number.len() {
            opened if opened < MOST_ASYNC_STREAMS => self.add()?,
            opened => QueueId(1 + opened % MOST_ASYNC_STREAMS),
        };
        self.by_number.insert(number, id);
        Ok(id)
    }

    pub fn get(&mut self, id: QueueId) -> &mut Queue {
        &mut self.queues[id.0]
    }

    pub fn all(&self) -> impl Iterator<Item = QueueId> + use<> {
        (0..self.queues.len()).map(QueueId)
    }

    pub fn now(&self) -> u64 {
        self.clock
    }

    /// Gives the program the queue's stream, or takes one of the program's in its place. From
    /// then on the queue holds no work back, and is never known to be idle.
    pub fn expose(&mut self, id: QueueId, replacement: Option<Stream>) -> Result<Stream> {
        let old = self.submit(id)?;
        let new = replacement.unwrap_or(old);
        if new != old {
            let event = self.spare_event()?;
            self.device.record(event, old)?;
            self.device.wait_in_stream(new, event)?;
            lock(self.spare_events).push(event);
        }
        let queue = self.get(id);
        (queue.stream, queue.is_exposed) = (new, true);
        queue.is_borrowed |= new != old;
        Ok(new)
    }

    /// For the end of the program, which may have destroyed its streams.
    pub fn forget_borrowed_streams(&mut self) {
        for queue in self.queues.iter_mut().filter(|queue| queue.is_borrowed) {
            (queue.busy_since, queue.is_exposed) = (None, false);
        }
    }

    pub fn is_exposed(&self, id: QueueId) -> bool {
        self.queues[id.0].is_exposed
    }

    pub fn stream(&self, id: QueueId) -> Stream {
        self.queues[id.0].stream
    }

    /// The moment at which the stream has been given all that the queue has now.
    pub fn milestone(&self, id: QueueId) -> Milestone {
        self.queues[id.0].backlog.end()
    }

    fn tick(&mut self, id: QueueId) -> Stream {
        self.clock += 1;
        let queue = &mut self.queues[id.0];
        queue.busy_since.get_or_insert(self.clock);
        queue.last_submission = self.clock;
        queue.stream
    }

    /// The stream on which to submit work now. This waits for the queue's background transfers.
    pub fn submit(&mut self, id: QueueId) -> Result<Stream> {
        self.release()?;
        self.milestone(id).pass()?;
        Ok(self.tick(id))
    }

    /// Runs `step`, which submits work, now or when its turn comes.
    pub fn enqueue(
        &mut self,
        id: QueueId,
        step: impl FnOnce(&'static dyn Device, Stream) -> Result<()> + Send + 'static,
    ) -> Result<()> {
        self.release()?;
        if !self.milestone(id).is_passed() {
            return self.in_background(id, step);
        }
        step(self.device, self.tick(id))
    }

    /// Leaves `step` to another thread. The queue's later work waits until it has returned.
    pub fn in_background(
        &mut self,
        id: QueueId,
        step: impl FnOnce(&'static dyn Device, Stream) -> Result<()> + Send + 'static,
    ) -> Result<()> {
        self.release()?;
        let (device, stream) = (self.device, self.tick(id));
        let step = Box::new(move || step(device, stream));
        self.queues[id.0].backlog.push(step, device.is_eager())
    }

    /// Holds the launch back, until [`Self::release`] or any other work.
    ///
    /// # Safety
    /// As for [`Device::launch`].
    pub unsafe fn launch(&mut self, id: QueueId, launch: Launch) -> Result<()> {
        self.pace.resume();
        if self.runner != id || self.run.ends_before(launch.kernel) {
            self.release()?;
        }
        self.tick(id);
        self.runner = id;
        let queue = &mut self.queues[id.0];
        queue.has_kernels = true;
        let mut header = queue.beacon.header(launch.kernel);
        (header.result, header.result_bits) = self.fresh_result.take().unwrap_or_default();
        // SAFETY: the caller's promise.
        unsafe {
            if launch.geometry.blocks >= SWEEP_BLOCKS * self.device.multiprocessors() {
                self.was_reversed = !self.was_reversed && (*launch.kernel).may_reverse != 0;
                header.is_reversed = self.was_reversed.into();
            }
            self.run.push(launch, header);
        }
        Ok(())
    }

    /// Passes on the launches that were held back.
    pub fn release(&mut self) -> Result<()> {
        self.pace.resume();
        if self.run.is_empty() {
            return Ok(());
        }
        let (device, queue) = (self.device, &mut self.queues[self.runner.0]);
        let stream = queue.stream;
        let outcome = if queue.backlog.end().is_passed() {
            let first = self.clock + 1 - self.run.len() as u64;
            self.run.finds_idle_stream = !queue.is_exposed && queue.busy_since == Some(first);
            queue.replays.submit(&self.run, device, stream)
        } else {
            let run = self.run.clone();
            let step = Box::new(move || run.submit_singly(device, stream));
            queue.backlog.push(step, device.is_eager())
        };
        self.run.clear();
        outcome
    }

    /// The program goes on with quiet code. Says whether launches are still held.
    pub fn linger(&mut self) -> Result<bool> {
        if self.run.is_empty() {
            return Ok(false);
        }
        // A lazy device runs nothing sooner for being told, and so tests the replays.
        if self.is_exposed(self.runner) || (!self.pace.pause() && self.device.is_eager()) {
            self.release()?;
            self.pace.pause();
        }
        Ok(!self.run.is_empty())
    }

    /// The kernels that a fault may have come from.
    pub fn suspects(&self) -> Vec<Place> {
        let busy = self.queues.iter().filter(|queue| queue.has_kernels);
        busy.filter_map(|queue| queue.beacon.running()).collect()
    }

    pub fn is_busy(&self, id: QueueId) -> bool {
        let queue = &self.queues[id.0];
        queue.busy_since.is_some() || queue.is_exposed
    }

    /// `None` if the queue's work is known to be done.
    pub fn begin_wait(&mut self, id: QueueId) -> Result<Option<Wait>> {
        let (beacon, ticket) = (self.queues[id.0].beacon, self.clock);
        // Earlier work on an async queue may have printed, which only the driver's wait shows.
        let last = self.run.last_kernel();
        let last = last.filter(|_| id == Self::SYNC && self.runner == id);
        // SAFETY: the promise made to `launch`.
        let signalling = last.filter(|&kernel| unsafe { (*kernel).signals } != 0);
        if signalling.is_some() {
            self.run.change_last_header(|header| header.ticket = ticket);
        }
        let result = signalling
            // SAFETY: the promise made to `launch`.
            .filter(|&kernel| unsafe { (*kernel).only_reduces } != 0)
            .and_then(|_| self.run.last_result())
            // SAFETY: slots are aligned, and stay allocated for as long as the queues do.
            .map(|(slot, bits)| (unsafe { AtomicU64::from_ptr(slot as *mut u64) }, bits));
        self.release()?;
        let is_signalled = signalling.is_some() && self.device.is_eager();
        Ok(self.is_busy(id).then(|| Wait {
            device: self.device,
            stream: self.stream(id),
            milestone: self.milestone(id),
            signal: is_signalled.then_some(Signal {
                beacon,
                ticket,
                result,
            }),
            time: self.clock,
        }))
    }

    /// Notes that the queue has done all that was submitted up to `time`.
    pub fn finished(&mut self, id: QueueId, time: u64) {
        let queue = self.get(id);
        if queue.last_submission <= time {
            (queue.busy_since, queue.has_kernels) = (None, false);
        } else {
            queue.busy_since = queue.busy_since.map(|since| since.max(time + 1));
        }
        // The program's own work may use any block that is let go from now on.
        if queue.is_exposed {
            queue.busy_since = Some(time + 1);
            self.clock = self.clock.max(time + 1);
        }
    }

    /// Work submitted before the time returned is done, except on `ordered`.
    pub fn horizon(&self, ordered: Option<QueueId>) -> u64 {
        let others = self.all().filter(|&id| Some(id) != ordered);
        let busy = others.filter_map(|id| self.queues[id.0].busy_since);
        busy.min().unwrap_or(u64::MAX)
    }

    /// Asks the device whether the queue's work is done.
    pub fn poll(&mut self, id: QueueId) -> Result<bool> {
        if !self.is_busy(id) {
            return Ok(true);
        }
        self.release()?;
        if !self.milestone(id).is_passed() {
            if !self.device.is_eager() {
                self.queues[id.0].backlog.next().pass()?;
            }
            return Ok(false);
        }
        self.milestone(id).pass()?;
        let is_idle = self.device.is_idle(self.stream(id))?;
        if is_idle {
            self.finished(id, self.clock);
        }
        Ok(is_idle)
    }

    pub fn drain_all(&mut self) -> Result<()> {
        self.all().try_for_each(|id| self.drain(id))
    }

    pub fn drain(&mut self, id: QueueId) -> Result<()> {
        if let Some(wait) = self.begin_wait(id)? {
            wait.run()?;
            self.finished(id, wait.time);
        }
        Ok(())
    }

    fn spare_event(&self) -> Result<Event> {
        let spare = lock(self.spare_events).pop();
        spare.map_or_else(|| self.device.create_event(), Ok)
    }

    /// Holds synchronous work back behind the queues that may still be using some data, which
    /// they may have touched again as late as `time`.
    pub fn join_users(&mut self, used: AsyncUse, time: u64) -> Result<()> {
        for id in self.all().take_while(|_| used.queues != 0) {
            let is_unfinished =
                (self.queues[id.0].busy_since).is_some_and(|it| it <= used.time.max(time));
            if is_unfinished && used.queues >> (id.0 % 64) & 1 != 0 {
                self.join(Self::SYNC, id)?;
            }
        }
        Ok(())
    }

    /// Holds the later work of `waiter` back until the present work of `awaited` is done.
    pub fn join(&mut self, waiter: QueueId, awaited: QueueId) -> Result<()> {
        if waiter == awaited || !self.is_busy(awaited) {
            return Ok(());
        }
        let (event, spare_events) = (self.spare_event()?, self.spare_events);
        self.enqueue(awaited, move |device, stream| device.record(event, stream))?;
        let recorded = self.milestone(awaited);
        let wait = move |device: &dyn Device, stream| {
            recorded.pass()?;
            device.wait_in_stream(stream, event)?;
            lock(spare_events).push(event);
            Ok(())
        };
        if recorded.is_passed() || waiter == Self::SYNC || self.is_exposed(waiter) {
            self.enqueue(waiter, wait)
        } else {
            self.in_background(waiter, wait)
        }
    }
}
