//! Spares a compute construct its look-ups when it names the same present data as before.
//!
//! Such a construct changes nothing in the table and does not count its holds. So no other thread
//! may use the session until it has launched, and one that had to wait ends the practice.

use std::hash::BuildHasher;

use accc_abi::{
    ACTION_FIND, FLAG_ALWAYS_IN, FLAG_ALWAYS_OUT, FLAG_CAPTURE, FLAG_IMPLICIT, FLAG_RESULT,
    FLAG_VECTOR, FLAG_ZERO, Item,
};
use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;

use super::{Entry, Holdings, Region};
use crate::c_array;
use crate::device::Result;
use crate::session::Work;

const MOST_ANSWERS: usize = 4096;

/// Each item's device address and allocation.
type Answer = Box<[(usize, u64)]>;

#[derive(Default)]
pub struct Recall {
    /// By all that the items say.
    answers: FxHashMap<Box<[u64]>, Answer>,
    /// The version of the table for which they hold.
    version: u64,
    question: Vec<u64>,
    /// The thread that is inside a construct with uncounted holds.
    uncounted: Option<usize>,
    is_contended: bool,
    /// When async work last used data whose mappings did not note it. They did note its queue.
    pub latest_async: u64,
}

fn this_thread() -> usize {
    thread_local!(static MARK: u8 = const { 0 });
    MARK.with(|mark| &raw const *mark as usize)
}

fn is_result(item: &Item) -> bool {
    item.flags & FLAG_RESULT != 0
}

impl Recall {
    /// Whether this thread has to let go of the session and try again.
    pub fn keeps_out(&mut self) -> bool {
        let is_kept_out = self.uncounted.is_some_and(|it| it != this_thread());
        self.is_contended |= is_kept_out;
        is_kept_out
    }

    /// `async_time` is on the queues' clock, for an async construct.
    pub fn end_construct(&mut self, async_time: Option<u64>) {
        if self.uncounted.take().is_some() {
            self.latest_async = async_time.unwrap_or(self.latest_async);
        }
    }

    fn remember(&mut self, items: &[Item]) {
        let items = items.iter().filter(|item| !is_result(item));
        // An address that passes through unchanged owes nothing to the table.
        let is_mapped = |item: &Item| item.base.is_null() || item.device != item.base;
        if items.clone().all(is_mapped) {
            let answer = items.map(|item| (item.device as usize, item.allocation));
            (self.answers).insert(self.question[..].into(), answer.collect());
        }
    }

    /// Writes down the items, and says whether that is all that their addresses depend on.
    ///
    /// # Safety
    /// The items' ranges and pointers are readable.
    unsafe fn ask(&mut self, items: &[Item], regions: &[Region], queue: i64) -> bool {
        const ACTS_ON_PRESENT: u32 = FLAG_ALWAYS_IN | FLAG_ALWAYS_OUT | FLAG_ZERO | FLAG_CAPTURE;
        self.question.clear();
        let context = regions.last().map_or(0, |it| it.context);
        self.question.extend([context, queue as u64]);
        for item in items.iter().filter(|item| !is_result(item)) {
            if item.action > ACTION_FIND || item.flags & ACTS_ON_PRESENT != 0 {
                return false;
            }
            let kind = u64::from(item.flags) << 32 | u64::from(item.action << 16 | item.rank);
            let (base, pointer) = (item.base as u64, item.pointer as u64);
            (self.question).extend([base, pointer, item.element_bytes, kind]);
            if item.flags & (FLAG_VECTOR | FLAG_IMPLICIT) == FLAG_VECTOR && !item.base.is_null() {
                // SAFETY: the caller's promise.
                let ends = unsafe { super::vectors::ends(item.pointer as usize, 0) };
                self.question.extend(ends.map(|it| it as u64));
            }
            // SAFETY: the caller's promise.
            for range in unsafe { c_array(item.ranges, item.rank as usize) } {
                if range.holds_pointers != 0 {
                    return false;
                }
                (self.question)
                    .extend([range.start, range.count, range.stride].map(|it| it as u64));
            }
        }
        true
    }
}

impl Holdings {
    /// Stands for the sections of these and the `enclosing` regions, which bare pointers may mean.
    pub fn context(&self, enclosing: &[Region]) -> u64 {
        let outermost = enclosing.last().map_or(0, |region| region.context);
        self.requests.iter().fold(outermost, |context, request| {
            let hull = request.shape.as_ref().map(|shape| shape.hull());
            FxBuildHasher.hash_one((context, request.base, hull))
        })
    }
}

impl Work<'_> {
    /// Sets the device addresses of a compute construct's items.
    ///
    /// # Safety
    /// As for [`Holdings::reset`].
    pub unsafe fn enter_compute(
        &mut self,
        items: &mut [Item],
        holdings: &mut Holdings,
        regions: &[Region],
    ) -> Result<()> {
        let state = &mut *self.state;
        let (recall, version) = (&mut state.recall, state.table.version());
        let has_lasted = std::mem::replace(&mut recall.version, version) == version;
        if !has_lasted || recall.answers.len() >= MOST_ANSWERS {
            recall.answers.clear();
        }
        // A scalar that is not present is read from the host, once its transfers are done.
        let looks_on_host = || items.iter().any(|item| item.action == ACTION_FIND);
        let may_recall = has_lasted
            && !recall.is_contended
            && (state.transfers.is_empty() || !looks_on_host())
            // SAFETY: the caller's promise.
            && unsafe { recall.ask(items, regions, self.call.queue) };
        let answer = may_recall.then(|| recall.answers.get(&recall.question[..]));
        let Some(answer) = answer.flatten() else {
            // SAFETY: the caller's promise.
            unsafe { holdings.reset(items) }?;
            self.enter(Entry::Compute, items, holdings, regions)?;
            if may_recall && self.state.table.version() == version && !holdings.has_foreign_memory {
                self.state.recall.remember(items);
            }
            return Ok(());
        };
        let (mut known, mut results) = (answer.iter(), SmallVec::<[Item; 4]>::new());
        for item in items.iter_mut() {
            if is_result(item) {
                results.push(*item);
            } else if let Some(&(device, allocation)) = known.next() {
                (item.device, item.allocation) = (device as *mut u8, allocation);
            }
        }
        recall.uncounted = Some(this_thread());
        // SAFETY: the caller's promise.
        unsafe { holdings.reset(&results) }?;
        self.enter(Entry::Compute, &mut results, holdings, regions)?;
        let places = items.iter_mut().filter(|item| is_result(item));
        places
            .zip(results)
            .for_each(|(item, result)| *item = result);
        Ok(())
    }
}
