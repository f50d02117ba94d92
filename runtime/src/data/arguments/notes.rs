//! Stops a directive that is about to use gfortran's copy of a present array in place of the array.
//!
//! Nothing tells where gfortran puts its copy. So it is known by its values: those that the host has
//! for an array that the statement in hand is passing.

use std::cell::RefCell;
use std::sync::atomic::Ordering;

use accc_abi::{
    ACTION_COPY, ACTION_COPY_IN, ACTION_COPY_OUT, FLAG_RESULT, FLAG_UPPER_BOUND, Item, QUEUE_SYNC,
};

use super::WATCHED;
use super::layout::{Layout, Words, name};
use super::presence::is_on_device;
use crate::data::{Request, readable};
use crate::message::{Place, refuse};
use crate::session::on_device;
use crate::table::Presence;
use crate::{Span, c_array};

#[derive(Clone)]
struct Note {
    original: Layout,
    /// Of the statement.
    line: u64,
    /// The argument and its place.
    label: &'static [u8],
}

thread_local!(static NOTES: RefCell<Vec<Note>> = const { RefCell::new(Vec::new()) });

#[unsafe(no_mangle)]
unsafe extern "C" fn accc_f_note_copy(
    words: *const Words,
    line: u64,
    label: *const u8,
    length: usize,
) {
    // SAFETY: the front end has filled in the words, and the label is a constant.
    let (original, facts, label) = unsafe { (Layout::of(words), &*words, c_array(label, length)) };
    // Every compiler copies an array with gaps for a `contiguous` dummy.
    let is_needless = facts.must_be_packed == 0 || facts.has_gaps == 0;
    // SAFETY: as above, and the array has elements.
    if is_needless && original.bytes() > 0 && unsafe { is_on_device(words) } {
        let note = Note {
            original,
            line,
            label,
        };
        if NOTES
            .try_with(|notes| notes.borrow_mut().push(note))
            .is_ok()
        {
            WATCHED.fetch_add(1, Ordering::Relaxed);
        }
    }
}

#[unsafe(no_mangle)]
extern "C" fn accc_f_end_copies(line: u64) {
    if WATCHED.load(Ordering::Relaxed) != 0 {
        _ = NOTES.try_with(|notes| {
            let ended = notes
                .borrow_mut()
                .extract_if(.., |it| it.line == line)
                .count();
            WATCHED.fetch_sub(ended, Ordering::Relaxed);
        });
    }
}

/// The part of an array that the item would copy to or from the device.
///
/// # Safety
/// The item is valid, as `Request::new` asks.
unsafe fn moved_span(item: &Item) -> Option<Span> {
    let moves = matches!(item.action, ACTION_COPY | ACTION_COPY_IN | ACTION_COPY_OUT);
    (moves && item.rank > 0 && item.flags & FLAG_RESULT == 0).then_some(())?;
    // SAFETY: the caller's promise.
    let shape = unsafe { Request::new(item) }.ok()?.shape?;
    let is_estimate = item.flags & FLAG_UPPER_BOUND != 0;
    let cut = is_estimate.then(|| readable::cut_to_readable(&shape));
    Some(cut.flatten().unwrap_or(shape).hull())
}

/// # Safety
/// The item is valid, as `Request::new` asks.
pub unsafe fn meet(place: Place, item: &Item) {
    let notes = NOTES.try_with(|it| it.borrow().clone()).unwrap_or_default();
    // SAFETY: the caller's promise.
    let Some(span) = (notes.first()).and_then(|_| unsafe { moved_span(item) }) else {
        return;
    };
    let offset = span.start.wrapping_sub(item.base as usize);
    let part = offset..offset.saturating_add(span.len());
    on_device(place, QUEUE_SYNC, |mut work| {
        if work.state.table.presence(&span) != Presence::Absent {
            return Ok(());
        }
        for Note {
            original, label, ..
        } in notes.iter().filter(|it| part.end <= it.original.bytes())
        {
            // SAFETY: the statement is passing the array, and the caller's promise.
            let (host, values) = unsafe {
                (
                    original.packed(),
                    c_array(span.start as *const u8, span.len()),
                )
            };
            if host[part.clone()] != *values {
                continue;
            }
            let mut device = host.clone();
            let plan = original.plan(&work.state.table, &mut device);
            work = work.wait(&[])?;
            // SAFETY: the plan joins present elements to `device`.
            unsafe { work.download_now(&plan, name()) }?;
            // A copy that is only read does no harm while the two sides agree.
            if item.action != ACTION_COPY_IN || device[part.clone()] != *values {
                // SAFETY: the caller's promise.
                let dummy = unsafe { crate::message::Name::new(item.name) };
                return refuse(format!(
                    "variable '{dummy}' is gfortran's copy of the argument {}, and so misses that \
                     array's data on the device\n  to fix: make that call in an assignment of its own, \
                     or pass an array that is declared contiguous",
                    String::from_utf8_lossy(label)
                ));
            }
        }
        Ok(())
    });
}
