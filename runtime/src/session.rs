//! One open device, with everything that the runtime keeps about it.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, MutexGuard, OnceLock};

use accc_abi::{QUEUE_DEFAULT, QUEUE_SYNC, TARGET_GPU};

use crate::data::History;
use crate::device::{self, Code, Device, Error, Result, Stream, cuda};
use crate::message::{self, Place, end, refuse};
use crate::pool::{Block, Pool};
use crate::queue::{QueueId, Queues};
use crate::settings::SETTINGS;
use crate::table::Table;
use crate::transfer::{Staging, Unfinished};
use crate::{check, defer, devices, events, lock, startup, target};

/// The GPUs, then the emulated devices.
static SESSIONS: [OnceLock<Result<Session>>; 2 * cuda::MOST_DEVICES] =
    [const { OnceLock::new() }; 2 * cuda::MOST_DEVICES];

/// The default queue until a thread sets another. It has an ordinary number, so that a program
/// can still name it afterwards, and one that programs are unlikely to pick for themselves.
pub const INITIAL_DEFAULT_QUEUE: i64 = 1_000_000_000;

thread_local! {
    pub static DEFAULT_QUEUE: Cell<i64> = const { Cell::new(INITIAL_DEFAULT_QUEUE) };
    static IS_AT_WORK: Cell<bool> = const { Cell::new(false) };
}

/// Whether this thread is inside [`Session::run`]. If the program's code runs then, it is a signal
/// handler, and a wait could be for the very work that it has interrupted.
pub fn is_at_work() -> bool {
    IS_AT_WORK.get()
}

fn actual_queue(number: i64) -> i64 {
    match number {
        _ if SETTINGS.is_synchronous => QUEUE_SYNC,
        QUEUE_DEFAULT => DEFAULT_QUEUE.get(),
        _ => number,
    }
}

/// Who asks for some work, and on which queue.
#[derive(Clone, Copy)]
pub struct Call {
    pub place: Place,
    pub target: u32,
    pub device: usize,
    pub queue: i64,
    /// The queue's stream, once the call has locked its session.
    pub stream: Option<Stream>,
}

impl Call {
    pub fn on(target: u32, device: usize, place: Place, queue: i64) -> Call {
        Call {
            place,
            target,
            device,
            queue: actual_queue(queue),
            stream: None,
        }
    }

    /// On this thread's device, whatever its target.
    pub fn here(place: Place, queue: i64) -> Call {
        match devices::current(place) {
            Some(session) => session.call(place, queue),
            None => Call::on(target::current(place), 0, place, queue),
        }
    }

    pub fn is_async(&self) -> bool {
        // The checker does all work at the call, and follows the queues by itself.
        self.queue != QUEUE_SYNC && !check::is_on()
    }
}

pub struct Session {
    pub device: &'static dyn Device,
    pub staging: Staging,
    target: u32,
    number: usize,
    process: u32,
    used: AtomicBool,
    state: Mutex<State>,
}

pub struct State {
    pub table: Table,
    pub recall: crate::data::Recall,
    pub history: History,
    pub pool: Pool,
    pub queues: Queues,
    pub transfers: Unfinished,
    /// What `acc_malloc` gave out, by address.
    pub lent: BTreeMap<usize, Block>,
    /// Outgrown workspaces, which another thread may be about to launch with.
    pub outgrown: Vec<Block>,
    pub open_computes: usize,
    /// Counts the directives that may make mappings.
    pub directives: u64,
}

/// A call in progress, with the session locked.
pub struct Work<'a> {
    pub session: &'static Session,
    pub state: MutexGuard<'a, State>,
    pub call: Call,
    pub queue: QueueId,
}

/// Runs `body` on this thread's device, and ends the program if it fails. Gives `None` on a
/// target that shares the host's memory.
pub fn on_device<T>(place: Place, queue: i64, body: impl FnOnce(Work) -> Result<T>) -> Option<T> {
    let session = devices::current(place)?;
    crate::heap::unified::share(session, place);
    crate::data::declared::map_new(session, place);
    Some(session.run(session.call(place, queue), body))
}

impl Session {
    fn cell(target: u32, number: usize) -> Option<&'static OnceLock<Result<Session>>> {
        match target {
            TARGET_GPU => SESSIONS[..cuda::MOST_DEVICES].get(number),
            _ => SESSIONS[cuda::MOST_DEVICES..].get(number),
        }
    }

    /// Those that this process opened.
    pub fn all() -> impl Iterator<Item = &'static Session> {
        let sessions = SESSIONS.iter().filter_map(|cell| cell.get()?.as_ref().ok());
        sessions.filter(|session| session.process == std::process::id())
    }

    pub fn if_open(target: u32, number: usize) -> Option<&'static Session> {
        Self::cell(target, number)?.get()?.as_ref().ok()
    }

    pub fn open(target: u32, number: usize) -> Result<&'static Session> {
        if let Some(session) = Self::if_open(target, number) {
            return Ok(session);
        }
        let Some(cell) = Self::cell(target, number) else {
            return refuse(format!("there is no device {number}"));
        };
        let opened = cell.get_or_init(|| Self::new(target, number));
        opened.as_ref().map_err(Error::clone)
    }

    fn new(target: u32, number: usize) -> Result<Session> {
        let device: &'static dyn Device = Box::leak(match target {
            TARGET_GPU => cuda::open(number)?,
            _ => device::emulated::open()?,
        });
        let state = State {
            table: Table::default(),
            recall: Default::default(),
            history: History::default(),
            pool: Pool::default(),
            queues: Queues::new(device)?,
            transfers: Unfinished::default(),
            lent: BTreeMap::new(),
            outgrown: Vec::new(),
            open_computes: 0,
            directives: 0,
        };
        // SAFETY: plain functions. The latest runs first, and the driver's handlers after both.
        unsafe {
            libc::atexit(crate::profile::marks::read_at_exit);
            libc::atexit(drain_at_exit);
        }
        Ok(Session {
            device,
            staging: Staging::new(device),
            target,
            number,
            process: std::process::id(),
            used: AtomicBool::new(false),
            state: Mutex::new(state),
        })
    }

    pub fn has_been_used(&self) -> bool {
        self.used.load(Ordering::Relaxed)
    }

    /// Whether the device has a copy of any data.
    pub fn has_mappings(&self) -> bool {
        let state = lock(&self.state);
        (state.table.overlapping(&(0..usize::MAX))).any(|it| !it.is_managed)
    }

    pub fn call(&self, place: Place, queue: i64) -> Call {
        Call::on(self.target, self.number, place, queue)
    }

    /// Runs `body` with the session locked, and ends the program if it fails.
    pub fn run<T>(&'static self, call: Call, body: impl FnOnce(Work) -> Result<T>) -> T {
        if call.is_async() {
            defer::settle();
        }
        self.used.store(true, Ordering::Relaxed);
        let was_at_work = IS_AT_WORK.replace(true);
        let mut state = lock(&self.state);
        while state.recall.keeps_out() {
            drop(state);
            std::thread::yield_now();
            state = lock(&self.state);
        }
        let number = if call.is_async() {
            call.queue
        } else {
            QUEUE_SYNC
        };
        let outcome = state.queues.open(number).and_then(move |queue| {
            let stream = Some(state.queues.stream(queue));
            body(Work {
                session: self,
                state,
                call: Call { stream, ..call },
                queue,
            })
        });
        IS_AT_WORK.set(was_at_work);
        outcome.unwrap_or_else(|why| self.fail(call.place, why))
    }

    /// A fault shows at some later call, so it is blamed on the kernels that were running.
    fn fail(&self, place: Place, why: Error) -> ! {
        let suspects = match why {
            Error::Fault(_) => {
                defer::forgive();
                lock(&self.state).queues.suspects()
            }
            _ => Vec::new(),
        };
        // The fault of an earlier construct comes first, and exit handlers are not quiet.
        defer::abandon();
        match suspects[..] {
            [] => end(place, why),
            [kernel] => end(kernel, why),
            _ => {
                let list: String = suspects.iter().map(|it| format!("\n    {it}")).collect();
                let advice = "NV_ACC_SYNCHRONOUS=1 will single it out";
                let why = format!("{why}\n  in one of these kernels ({advice}):{list}");
                end(place, Code::Execution.error(why))
            }
        }
    }
}

/// Finishes work that the program never waited for, so that its output and its faults show.
extern "C" fn drain_at_exit() {
    startup::stop();
    if message::mark_ending() || is_at_work() {
        return;
    }
    for session in Session::all() {
        // Another thread may hold the lock.
        let drained = session.state.try_lock().map(|mut state| {
            let unfinished = std::mem::take(&mut state.transfers);
            state.queues.forget_borrowed_streams();
            (state.queues.drain_all()).map(|()| unfinished.land_lasting(session))
        });
        if let Ok(Err(fault @ Error::Fault(_))) = drained {
            session.fail(Place::call(c"exit"), fault);
        }
    }
}

impl<'a> Work<'a> {
    /// The stream on which to submit work now.
    pub fn submit(&mut self) -> Result<Stream> {
        self.state.queues.submit(self.queue)
    }

    /// Runs `step`, which submits work, now or when its turn comes.
    pub fn enqueue(
        &mut self,
        step: impl FnOnce(&'static dyn Device, Stream) -> Result<()> + Send + 'static,
    ) -> Result<()> {
        self.state.queues.enqueue(self.queue, step)
    }

    /// Waits for a queue. Other threads may use the session meanwhile.
    pub fn drain(mut self, id: QueueId) -> Result<Self> {
        if let Some(wait) = self.state.queues.begin_wait(id)? {
            drop(self.state);
            wait.run()?;
            self.state = lock(&self.session.state);
            self.state.queues.finished(id, wait.time);
        }
        Ok(self)
    }

    pub fn has_to_wait(&self) -> bool {
        !self.call.is_async() && self.state.queues.is_busy(self.queue)
    }

    /// Ends a call: a synchronous one returns once its work is done, even in a quiet span.
    pub fn finish(self) -> Result<Self> {
        if !self.has_to_wait() {
            return Ok(self);
        }
        let _event = events::implicit_wait(self.call);
        self.drain(Queues::SYNC)
    }

    /// The queues with these numbers; all, if there are none.
    fn listed(&self, numbers: &[i64]) -> smallvec::SmallVec<[QueueId; 8]> {
        let queues = &self.state.queues;
        let find = |&number| queues.find(actual_queue(number));
        match numbers {
            [] => queues.all().collect(),
            _ => numbers.iter().filter_map(find).collect(),
        }
    }

    /// Makes the call's queue, or the host, wait for the [`listed`](Self::listed) queues.
    pub fn wait(mut self, numbers: &[i64]) -> Result<Self> {
        let _event = events::wait(self.call);
        check::wait(self.call, numbers.iter().copied().map(actual_queue));
        for id in self.listed(numbers) {
            if self.call.is_async() {
                self.state.queues.join(self.queue, id)?;
            } else {
                self = self.drain(id)?;
            }
        }
        if !self.call.is_async() {
            self.land_arrivals()?;
        }
        Ok(self)
    }

    /// Whether the [`listed`](Self::listed) queues have done their work.
    pub fn test(mut self, numbers: &[i64]) -> Result<bool> {
        check::wait(self.call, numbers.iter().copied().map(actual_queue));
        let mut done = true;
        for id in self.listed(numbers) {
            done &= self.state.queues.poll(id)?;
        }
        if done {
            self.land_arrivals()?;
        }
        Ok(done)
    }
}
