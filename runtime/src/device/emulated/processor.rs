//! Runs a kernel's threads on the calling host thread, a block at a time.
//!
//! The order of blocks and threads is shuffled, so that a race shows, and seeded, so that it shows
//! on every run.

use std::cell::RefCell;
use std::ptr;
use std::sync::{Mutex, PoisonError};

use accc_abi::{Geometry, ThreadEntry};
use corosensei::stack::{DefaultStack, Stack};
use corosensei::{Coroutine, CoroutineResult};
use fastrand::Rng;

use super::barriers::Barriers;
use super::fault::Fault;
use super::memory::Memory;
use super::order::shuffled;
use super::port::{CONTEXT, Context, FIBER, Index, PORT, Stop};
use super::signals;

/// Twice the local memory that CUDA allows a thread.
const STACK_BYTES: usize = 1 << 20;
const MAX_BLOCK_THREADS: u64 = 1024;

/// Held while a kernel runs, since the port and the signal handlers belong to the whole process.
static RUNNING: Mutex<()> = Mutex::new(());

#[derive(Clone, Copy)]
pub struct Launch {
    pub entry: ThreadEntry,
    pub geometry: Geometry,
    /// Whether each thread needs a fiber of its own.
    pub cooperative: bool,
}

pub struct Processor {
    random: Rng,
    spare_stacks: Vec<DefaultStack>,
    signal_stack: Vec<u8>,
}

impl Processor {
    pub fn new(seed: u64) -> Self {
        Self {
            random: Rng::with_seed(seed),
            spare_stacks: Vec::new(),
            signal_stack: vec![0; signals::STACK_BYTES],
        }
    }

    /// # Safety
    /// The entry must be an emulated kernel's, and the arguments what it expects.
    pub unsafe fn run(
        &mut self,
        launch: Launch,
        arguments: &[u8],
        memory: &mut Memory,
    ) -> Result<(), Fault> {
        let Geometry {
            blocks,
            lanes,
            teams,
        } = launch.geometry;
        let threads = u64::from(lanes) * u64::from(teams);
        if !(1..=MAX_BLOCK_THREADS).contains(&threads) || !(1..1 << 31).contains(&blocks) {
            return Err(Fault::Other(format!(
                "a GPU cannot launch {blocks} blocks of {lanes}x{teams} threads"
            )));
        }

        let _running = RUNNING.lock().unwrap_or_else(PoisonError::into_inner);
        // SAFETY: the lock gives this thread the port.
        unsafe {
            (PORT.memory_start, PORT.memory_bytes, PORT.live_bytes) = memory.layout();
            PORT.block_size = Index { x: lanes, y: teams };
            PORT.grid_size = Index { x: blocks, y: 1 };
        }
        let context = Context {
            memory: RefCell::new(memory),
            constants: RefCell::default(),
        };
        let mut grid = Grid {
            launch,
            arguments: arguments.as_ptr(),
            random: self.random.fork(),
            stacks: &mut self.spare_stacks,
        };
        CONTEXT.set(ptr::from_ref(&context).cast());
        // SAFETY: the lock keeps other threads out.
        let result = unsafe { signals::catching(&mut self.signal_stack, || grid.run()) };
        CONTEXT.set(ptr::null());
        result
    }
}

/// A launch in progress. It exists only while [`RUNNING`] is held.
struct Grid<'a> {
    launch: Launch,
    arguments: *const u8,
    random: Rng,
    stacks: &'a mut Vec<DefaultStack>,
}

impl Grid<'_> {
    fn run(&mut self) -> Result<(), Fault> {
        if !self.launch.cooperative {
            return self.run_independent_threads();
        }
        shuffled(self.launch.geometry.blocks, &mut self.random)
            .try_for_each(|block| self.run_cooperating_threads(block))
    }

    /// Threads are plain calls, all on one fiber, from which a fault can escape.
    fn run_independent_threads(&mut self) -> Result<(), Fault> {
        let (launch, arguments, mut random) = (self.launch, self.arguments, self.random.fork());
        let mut fiber = self.spawn(move || {
            for block in shuffled(launch.geometry.blocks, &mut random) {
                for thread in shuffled(launch.block_threads(), &mut random) {
                    launch.select(block, thread);
                    launch.run_thread(arguments);
                }
            }
        })?;
        let result = match fiber.resume() {
            None => Ok(()),
            Some(Stop::Fault(fault)) => Err(fault),
            Some(_) => Err(Fault::Other(
                "a barrier in a kernel that is not marked cooperative".to_owned(),
            )),
        };
        self.stacks.push(fiber.into_stack());
        result
    }

    fn run_cooperating_threads(&mut self, block: u32) -> Result<(), Fault> {
        let (launch, arguments) = (self.launch, self.arguments);
        let mut fibers = (0..launch.block_threads())
            .map(|_| self.spawn(move || launch.run_thread(arguments)))
            .collect::<Result<Vec<_>, _>>()?;
        let result = self.interleave(block, &mut fibers);
        self.stacks
            .extend(fibers.into_iter().map(Fiber::into_stack));
        result
    }

    fn interleave(&mut self, block: u32, fibers: &mut [Fiber]) -> Result<(), Fault> {
        let mut barriers = Barriers::new(fibers.len());
        let mut unfinished = fibers.len();
        while let Some(thread) = barriers.choose(&mut self.random) {
            self.launch.select(block, thread as u32);
            match fibers[thread].resume() {
                None => unfinished -= 1,
                Some(Stop::BlockSync) => barriers.sync_block(thread),
                // SAFETY: the pointers are into the frames of a fiber that stays suspended.
                Some(Stop::Exchange(exchange)) => unsafe { barriers.exchange(thread, exchange) }?,
                Some(Stop::Fault(fault)) => return Err(fault),
            }
        }
        if unfinished > 0 {
            return Err(Fault::Deadlock);
        }
        Ok(())
    }

    fn spawn(&mut self, body: impl FnOnce() + 'static) -> Result<Fiber, Fault> {
        let stack = match self.stacks.pop() {
            Some(stack) => stack,
            None => DefaultStack::new(STACK_BYTES)
                .map_err(|error| Fault::Other(format!("no stack for a thread: {error}")))?,
        };
        Ok(Fiber {
            stack_start: stack.base().get() - STACK_BYTES,
            coroutine: Coroutine::with_stack(stack, move |yielder, ()| {
                FIBER.set(yielder);
                body();
                FIBER.set(ptr::null());
            }),
        })
    }
}

impl Launch {
    fn block_threads(&self) -> u32 {
        self.geometry.lanes * self.geometry.teams
    }

    fn select(&self, block: u32, thread: u32) {
        let lanes = self.geometry.lanes;
        // SAFETY: only a `Grid` calls this, so this thread has the port.
        unsafe {
            PORT.block.x = block;
            PORT.thread.x = thread % lanes;
            PORT.thread.y = thread / lanes;
        }
    }

    fn run_thread(&self, arguments: *const u8) {
        // SAFETY: the caller of `Processor::run` vouches for both.
        unsafe { (self.entry)(arguments) }
    }
}

struct Fiber {
    coroutine: Coroutine<(), Stop, (), DefaultStack>,
    stack_start: usize,
}

impl Fiber {
    /// Gives `None` once the fiber has finished.
    fn resume(&mut self) -> Option<Stop> {
        // SAFETY: only a `Grid` has fibers, so this thread has the port.
        unsafe { (PORT.stack_start, PORT.stack_bytes) = (self.stack_start, STACK_BYTES) };
        match self.coroutine.resume(()) {
            CoroutineResult::Yield(stop) => Some(stop),
            CoroutineResult::Return(()) => None,
        }
    }

    fn into_stack(mut self) -> DefaultStack {
        // SAFETY: after a fault the frames are abandoned, and nothing refers to them again.
        unsafe { self.coroutine.force_reset() };
        self.coroutine.into_stack()
    }
}
