//! The directives, and each thread's stack of open regions.

use std::cell::RefCell;
use std::mem::ManuallyDrop;

use accc_abi::{FLAG_IMPLICIT, Item, QUEUE_SYNC};

use crate::data::{Entry, Holdings, Region, arguments, capture};
use crate::device::Result;
use crate::devices;
use crate::events::{self, Kind};
use crate::message::Place;
use crate::session::{Work, on_device};

#[derive(Default)]
struct Stack {
    /// Innermost last. A compute construct is a region too.
    open: Vec<Region>,
    spare: Vec<Holdings>,
}

/// Empties the stack when its thread ends. The stack itself has no destructor, because exit
/// handlers, which run later, may hold directives.
struct Sweeper;

impl Drop for Sweeper {
    fn drop(&mut self) {
        drop(take_stack());
    }
}

thread_local! {
    static STACK: ManuallyDrop<RefCell<Stack>> = const {
        ManuallyDrop::new(RefCell::new(Stack { open: Vec::new(), spare: Vec::new() }))
    };
    static SWEEPER: Sweeper = const { Sweeper };
}

fn take_stack() -> Stack {
    STACK.with(|stack| stack.take())
}

/// The stack is moved out meanwhile, as `body` may end the program and so run exit handlers.
fn with_stack<T>(body: impl FnOnce(&mut Stack, &mut Holdings) -> T) -> T {
    let _ = SWEEPER.try_with(|_| ());
    let mut stack = take_stack();
    let mut holdings = stack.spare.pop().unwrap_or_default();
    let outcome = body(&mut stack, &mut holdings);
    if holdings.is_worth_keeping() {
        stack.spare.push(holdings);
    }
    STACK.with(|cell| cell.replace(stack));
    outcome
}

/// Opens a compute construct or a data region.
///
/// # Safety
/// The items are valid, as `Request::new` asks, until the matching [`end`].
pub unsafe fn begin(entry: Entry, place: Place, items: &mut [Item], queue: i64) {
    // SAFETY: the caller's promise.
    unsafe { arguments::meet(place, items) };
    match entry {
        Entry::Compute => events::start_compute(place, queue, items),
        _ => events::counters::count_region(),
    }
    let _event = events::directive(Kind::ENTER_DATA, place, queue, entry == Entry::Compute);
    with_stack(|stack, holdings| {
        let opened = on_device(place, queue, |mut work| {
            if entry == Entry::Compute {
                // SAFETY: the caller's promise.
                unsafe { work.enter_compute(items, holdings, &stack.open) }?;
                work.state.open_computes += 1;
            } else {
                // SAFETY: the caller's promise.
                unsafe { holdings.reset(items) }?;
                work.enter(entry, items, holdings, &stack.open)?;
                work = work.finish_directive(holdings)?;
            }
            Ok((work.session, work.call.queue))
        });
        if opened.is_none() {
            share_with_host(items);
        }
        // SAFETY: the caller's promise.
        let captures = unsafe { capture::begin(place, items, entry == Entry::Compute) };
        let context = if entry == Entry::Compute {
            0
        } else {
            holdings.context(&stack.open)
        };
        stack.open.push(Region {
            captures,
            context,
            session: opened.map(|(session, _)| session),
            place,
            queue: opened.map_or(QUEUE_SYNC, |(_, queue)| queue),
            holdings: std::mem::take(holdings),
        });
    });
}

/// Closes the innermost region, on the device and the queue that opened it.
pub fn end(entry: Entry) {
    let innermost = STACK.with(|stack| (stack.borrow().open.last()).map(|it| (it.place, it.queue)));
    let event = innermost.map(|(place, queue)| {
        events::directive(Kind::EXIT_DATA, place, queue, entry == Entry::Compute)
    });
    with_stack(|stack, _| {
        let Some(mut region) = stack.open.pop() else {
            return;
        };
        if let Some(session) = region.session {
            session.run(session.call(region.place, region.queue), |mut work| {
                let async_time = work.call.is_async().then(|| work.state.queues.now());
                work.state.recall.end_construct(async_time);
                let mut work = work.leave(&mut region.holdings)?;
                if entry == Entry::Compute {
                    work.close_compute();
                    work.outlast_stack(&region.holdings)?;
                }
                Ok(())
            });
        }
        region.captures.end(region.place);
        stack.spare.push(region.holdings);
    });
    drop(event);
    if entry == Entry::Compute {
        events::end_compute();
    }
}

/// # Safety
/// As for [`Directive::run`].
pub unsafe fn exit_data(place: Place, items: &mut [Item], queue: i64) {
    let ends_declared = items.iter().any(|item| item.flags & FLAG_IMPLICIT != 0);
    // SAFETY: the caller's promise.
    let mut run = || unsafe { Directive::ExitData.run(place, items, queue) };
    match ends_declared {
        true => devices::on_each(run),
        false => run(),
    }
}

fn share_with_host(items: &mut [Item]) {
    for item in items {
        (item.device, item.allocation) = (item.base, 0);
    }
}

/// A directive that opens no region.
#[derive(Clone, Copy)]
pub enum Directive {
    EnterData,
    ExitData,
    Update,
    HostData,
}

impl Directive {
    fn event(self) -> Option<Kind> {
        match self {
            Directive::EnterData => Some(Kind::ENTER_DATA),
            Directive::ExitData => Some(Kind::EXIT_DATA),
            Directive::Update => Some(Kind::UPDATE),
            Directive::HostData => None,
        }
    }

    fn act(
        self,
        work: &mut Work,
        items: &mut [Item],
        holdings: &mut Holdings,
        regions: &[Region],
    ) -> Result<()> {
        match self {
            Directive::EnterData => work.enter(Entry::Dynamic, items, holdings, regions),
            Directive::ExitData => work.exit_data(holdings, regions),
            Directive::Update => {
                work.update(holdings, regions)?;
                work.prefetch_for_update(items)
            }
            Directive::HostData => work.use_device(items, holdings, regions),
        }
    }

    /// # Safety
    /// The items are valid, as `Request::new` asks.
    pub unsafe fn run(self, place: Place, items: &mut [Item], queue: i64) {
        // SAFETY: the caller's promise.
        unsafe { arguments::meet(place, items) };
        let _event = (self.event()).map(|kind| events::directive(kind, place, queue, false));
        let ran = with_stack(|stack, holdings| {
            on_device(place, queue, |mut work| {
                // SAFETY: the caller's promise.
                unsafe { holdings.reset(items) }?;
                self.act(&mut work, items, holdings, &stack.open)?;
                work.finish_directive(holdings).map(drop)
            })
        });
        if ran.is_none() {
            share_with_host(items);
        }
        match self {
            Directive::HostData => items.iter_mut().for_each(capture::locate),
            // SAFETY: the caller's promise.
            _ => unsafe { capture::update(place, items) },
        }
    }
}
