//! `-gpu=mem:unified`: kernels use the program's other memory in place, as they do the managed heap.
//!
//! Some systems let a card reach every page of a process. On the rest, the program's static data
//! and its threads' stacks are pinned where they lie.

use std::cell::RefCell;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};

use accc_abi::QUEUE_SYNC;

use super::pages::PAGE;
use super::{MANAGED_CHANGES, map_managed_memory};
use crate::device::{Device, Result};
use crate::message::{Place, refuse};
use crate::session::Session;
use crate::settings::SETTINGS;
use crate::target::Object;
use crate::transfer::stacks;
use crate::{Span, lock, segments};

/// Less than this is taken for a null pointer's offset.
const EVERY_ADDRESS: Span = PAGE..1 << 57;

static IS_ON: AtomicBool = AtomicBool::new(false);
static REACHES_ALL: AtomicBool = AtomicBool::new(false);

struct Pinned {
    /// Whole pages, and none twice.
    spans: Vec<Span>,
    /// The objects whose static data may not be among them yet.
    waiting: Vec<Object>,
    /// The lowest pinned page of the main thread's stack.
    main_stack: Option<usize>,
}

static PINNED: Mutex<Pinned> = Mutex::new(Pinned {
    spans: Vec::new(),
    waiting: Vec::new(),
    main_stack: None,
});

/// The pinned parts of the stack of a thread other than the main one, highest first, and the device that pinned each.
#[derive(Default)]
struct Stack(Vec<(Span, &'static dyn Device)>);

impl Drop for Stack {
    fn drop(&mut self) {
        for (span, device) in self.0.drain(..) {
            lock(&PINNED).spans.retain(|it| *it != span);
            MANAGED_CHANGES.fetch_add(1, Ordering::Relaxed);
            // SAFETY: this device pinned the span, and no construct outlasts its use of a stack.
            unsafe { device.unpin_in_place(span.start) };
        }
    }
}

thread_local!(static STACK: RefCell<Stack> = RefCell::default());

pub fn is_on() -> bool {
    IS_ON.load(Ordering::Relaxed)
}

/// One object that asks for the mode sets it for the process.
pub fn register(object: Object) -> Result<()> {
    if object.is_unified() && !is_on() {
        if Session::all().any(Session::has_mappings) {
            return refuse(format!(
                "{} was built with -gpu=mem:unified, but this process already has copies of data \
                 on the device; build all its files with that flag, or none",
                object.source()
            ));
        }
        IS_ON.store(true, Ordering::Relaxed);
    }
    lock(&PINNED).waiting.push(object);
    Ok(())
}

pub fn reaches_all() -> bool {
    REACHES_ALL.load(Ordering::Relaxed)
}

/// What kernels reach in place. Unless that is everything, it leaves out the managed heap.
pub(super) fn spans() -> Vec<Span> {
    match reaches_all() {
        true => vec![EVERY_ADDRESS],
        false => lock(&PINNED).spans.clone(),
    }
}

pub fn reaches(address: usize) -> bool {
    match reaches_all() {
        true => EVERY_ADDRESS.contains(&address),
        false => is_on() && lock(&PINNED).spans.iter().any(|it| it.contains(&address)),
    }
}

/// Makes present all that this thread can name in a directive.
pub fn share(session: &'static Session, place: Place) {
    if !is_on() {
        return;
    }
    session.run(session.call(place, QUEUE_SYNC), |mut work| {
        let device = session.device;
        if !device.reaches_pageable_memory() || !SETTINGS.uses_pageable_memory {
            pin_static_data(device)?;
            lock(&PINNED).add_main_stack(device)?;
            if !crate::devices::is_main_thread() {
                let pinning = STACK.try_with(|stack| stack.borrow_mut().pin(device));
                pinning.unwrap_or(Ok(()))?;
            }
        } else if !REACHES_ALL.swap(true, Ordering::Relaxed) {
            MANAGED_CHANGES.fetch_add(1, Ordering::Relaxed);
        }
        map_managed_memory(&mut work.state.table, device);
        Ok(())
    });
}

impl Pinned {
    /// As far as it has grown. Any thread may name its variables, as those of an OpenMP team do.
    fn add_main_stack(&mut self, device: &dyn Device) -> Result<()> {
        // SAFETY: asking after a page changes nothing, and fails if it is not mapped.
        let is_mapped = |page: usize| unsafe { libc::mincore(page as _, PAGE, &mut 0) } == 0;
        let room = pages_of(&stacks::MAIN_STACK);
        let end = self.main_stack.unwrap_or(room.end);
        let pages = (room.start..end).step_by(PAGE).rev();
        if let Some(lowest) = pages.take_while(|&page| is_mapped(page)).last() {
            self.add(device, lowest..end)?;
            self.main_stack = Some(lowest);
        }
        Ok(())
    }

    fn add(&mut self, device: &dyn Device, pages: Span) -> Result<()> {
        if !self.spans.contains(&pages) {
            // SAFETY: static data stays, and a stack unpins itself before it goes.
            unsafe { device.pin_in_place(&pages) }?;
            self.spans.push(pages);
            MANAGED_CHANGES.fetch_add(1, Ordering::Relaxed);
        }
        Ok(())
    }
}

fn pages_of(span: &Span) -> Span {
    span.start / PAGE * PAGE..span.end.next_multiple_of(PAGE)
}

/// That of the executable, and of the libraries that have directives.
fn pin_static_data(device: &dyn Device) -> Result<()> {
    let waiting = std::mem::take(&mut lock(&PINNED).waiting);
    if waiting.is_empty() {
        return Ok(());
    }
    let loaded = segments::loaded().into_iter().enumerate();
    let ours = loaded.filter(|(index, it)| {
        *index == 0 || waiting.iter().any(|object| it.holds(object.address()))
    });
    (ours.flat_map(|(_, it)| it.writable))
        .try_for_each(|span| lock(&PINNED).add(device, pages_of(&span)))
}

impl Stack {
    /// Pins the frames of all callers.
    fn pin(&mut self, device: &'static dyn Device) -> Result<()> {
        let mut pages = pages_of(&stacks::own_stack());
        pages.end = self.0.last().map_or(pages.end, |(lowest, _)| lowest.start);
        if !pages.is_empty() {
            lock(&PINNED).add(device, pages.clone())?;
            self.0.push((pages, device));
        }
        Ok(())
    }
}
