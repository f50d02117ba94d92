//! Activity queues, and what is known of the work in each.
//!
//! A clock ticks at each submission. It tells the pool whether work from before a block was let
//! go may still be running, and spares the wait for a queue that has nothing in it.

use std::collections::BTreeMap;

use accc_abi::QUEUE_SYNC;

use crate::device::{Device, Event, Result, Stream};
use crate::message::Place;
use crate::pool::Block;
use crate::suspects::Suspects;

/// Further queue numbers share streams, as the specification allows.
const MOST_ASYNC_STREAMS: usize = 256;

/// A queue's place in [`Queues`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct QueueId(usize);

pub struct Queue {
    pub stream: Stream,
    event: Event,
    /// When the earliest work that is not known to be done was submitted.
    busy_since: Option<u64>,
    last_submission: u64,
    suspects: Suspects,
    pub workspace: Option<Block>,
}

pub struct Queues {
    device: &'static dyn Device,
    queues: Vec<Queue>,
    by_number: BTreeMap<i64, QueueId>,
    clock: u64,
}

impl Queues {
    pub const SYNC: QueueId = QueueId(0);

    pub fn new(device: &'static dyn Device) -> Result<Queues> {
        let mut queues = Queues {
            device,
            queues: Vec::new(),
            by_number: BTreeMap::new(),
            clock: 0,
        };
        queues.add()?;
        Ok(queues)
    }

    fn add(&mut self) -> Result<QueueId> {
        self.queues.push(Queue {
            stream: self.device.create_stream()?,
            event: self.device.create_event()?,
            busy_since: None,
            last_submission: 0,
            suspects: Suspects::default(),
            workspace: None,
        });
        Ok(QueueId(self.queues.len() - 1))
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

    /// The stream on which to submit work now.
    pub fn submit(&mut self, id: QueueId) -> Stream {
        self.clock += 1;
        let queue = &mut self.queues[id.0];
        queue.busy_since.get_or_insert(self.clock);
        queue.last_submission = self.clock;
        queue.stream
    }

    pub fn submit_kernel(&mut self, id: QueueId, place: Place) -> Result<Stream> {
        let (device, stream) = (self.device, self.submit(id));
        self.get(id).suspects.add(place, device, stream)?;
        Ok(stream)
    }

    pub fn suspects(&self) -> Vec<Place> {
        let suspects = self.queues.iter().flat_map(|queue| queue.suspects.list());
        suspects.copied().collect()
    }

    /// The queue's stream, unless its work is known to be done.
    pub fn busy_stream(&self, id: QueueId) -> Option<Stream> {
        let queue = &self.queues[id.0];
        queue.busy_since.map(|_| queue.stream)
    }

    /// Notes that the queue has done all that was submitted up to `time`.
    pub fn finished(&mut self, id: QueueId, time: u64) {
        let queue = self.get(id);
        if queue.last_submission <= time {
            queue.busy_since = None;
            queue.suspects.clear();
        } else {
            queue.busy_since = queue.busy_since.map(|since| since.max(time + 1));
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
        if let Some(stream) = self.busy_stream(id) {
            if !self.device.is_idle(stream)? {
                return Ok(false);
            }
            self.finished(id, self.clock);
        }
        Ok(true)
    }

    pub fn drain_all(&mut self) -> Result<()> {
        for id in self.all() {
            if let Some(stream) = self.busy_stream(id) {
                self.device.synchronize(stream)?;
                self.finished(id, self.clock);
            }
        }
        Ok(())
    }

    /// Holds the later work of `waiter` back until the present work of `awaited` is done.
    pub fn join(&mut self, waiter: QueueId, awaited: QueueId) -> Result<()> {
        let Some(stream) = self.busy_stream(awaited).filter(|_| waiter != awaited) else {
            return Ok(());
        };
        let event = self.get(awaited).event;
        self.device.record(event, stream)?;
        self.device.wait_in_stream(self.submit(waiter), event)
    }
}
