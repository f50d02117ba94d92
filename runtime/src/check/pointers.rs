//! Pointers in mapped data, whose two versions differ by design.

use std::collections::BTreeMap;

use accc_abi::Item;

use super::report::{Cause, Findings};
use super::shadow::{Link, Side, value};
use super::variables::Layout;
use super::with_checker;
use crate::Span;
use crate::message::Place;

const WORD: usize = size_of::<usize>();

/// For each word of an attached pointer or descriptor that the host has written, by its address on
/// the device: what the host's version held before.
#[derive(Default)]
pub struct Pointers(BTreeMap<usize, u64>);

/// The aligned word that holds this byte.
fn word_at(address: usize) -> u64 {
    value(address - address % WORD, WORD)
}

impl Pointers {
    /// The host is about to write part of an attached pointer.
    pub fn note_write(&mut self, on_device: usize, on_host: usize) {
        (self.0.entry(on_device - on_device % WORD)).or_insert_with(|| word_at(on_host));
    }

    /// `None` unless it is an attached pointer that the host has written.
    pub fn has_changed(&self, on_device: usize, on_host: usize) -> Option<bool> {
        Some(*self.0.get(&(on_device - on_device % WORD))? != word_at(on_host))
    }

    pub fn forget(&mut self, on_device: &Span) {
        (self.0.extract_if(on_device.clone(), |_, _| true)).for_each(drop);
    }
}

/// A region gets as an argument the value of an attached pointer that the host has aimed elsewhere.
///
/// # Safety
/// As for [`Layout::of`].
#[cold]
pub unsafe fn follow_stale(region: Place, on_device: usize, item: &Item) {
    with_checker(|checker| {
        let page = checker.pages.get(on_device);
        let link = page.and_then(|page| page.link(on_device, |side| side == Side::Device));
        // SAFETY: the caller's promise.
        if let Some((link, layout)) = link.zip(unsafe { Layout::of(item) }) {
            let site = checker.sites.of_argument(region, layout.name());
            let mut findings = Findings::new(site, false, WORD);
            checker.add_doubt(Cause::StalePointer, on_device, link, &mut findings);
            checker.report(findings);
        }
    });
}

/// The extent that the pointer at this address leads to, or just past.
fn extent_behind(on_device: usize, extents: &BTreeMap<(usize, bool), Link>) -> Option<&Link> {
    let target = word_at(on_device) as usize;
    let (_, link) = extents.range(..=(target, true)).next_back()?;
    (target <= link.end).then_some(link)
}

/// No copy of such a pointer would serve the host, so its own is never out of date.
#[cold]
pub fn leads_to_device(on_device: usize, extents: &BTreeMap<(usize, bool), Link>) -> bool {
    extent_behind(on_device, extents).is_some_and(|it| it.side == Side::Device)
}

/// Whether these addresses hold the two versions of one pointer, as when each side swaps its own.
#[cold]
pub fn are_twins(
    on_host: usize,
    on_device: usize,
    extents: &BTreeMap<(usize, bool), Link>,
) -> bool {
    extent_behind(on_device, extents)
        .is_some_and(|it| it.twin(word_at(on_device) as usize) as u64 == word_at(on_host))
}
