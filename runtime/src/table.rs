//! The present table: which host memory has a device copy, and which pointers in it are attached.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use accc_abi::{STORES_BEYOND, STORES_POINTERS};

use crate::Span;
use crate::message::{Name, Place};
use crate::pool::Block;
use crate::queue::AsyncUse;
use crate::section::{POINTER_BYTES, Shape};

pub struct Mapping {
    pub host: Span,
    /// Added to a host address, with wrapping, it gives the device address.
    pub offset: usize,
    /// Shared by rows that lie close together. `None` if the memory is the program's own, from
    /// `acc_map_data`; such a mapping outlives its counts.
    pub block: Option<Arc<Block>>,
    pub structured: u64,
    pub dynamic: u64,
    /// The base of the item that made it; null for a row.
    pub base: usize,
    /// That item's shape, if `host` does not say everything.
    pub shape: Option<Box<Shape>>,
    /// Whether it was ever reached through a table of pointers.
    pub is_row: bool,
    /// Whether it is a chunk of the managed heap, whose two sides are one.
    pub is_managed: bool,
    /// Whether the program has been told its device address, and so may write there unseen.
    pub is_disclosed: bool,
    /// Of the item that made it.
    pub element_bytes: usize,
    /// The `STORES_` bits for what regions may have changed somewhere in it.
    pub stores: u32,
    /// The number of the directive that made it.
    pub birth: u64,
    pub async_use: AsyncUse,
    pub name: Name,
    pub place: Place,
}

impl Mapping {
    /// A mapping with no memory of its own and no counts.
    pub fn new(host: Span, device: usize, name: Name, place: Place) -> Mapping {
        Mapping {
            offset: device.wrapping_sub(host.start),
            host,
            block: None,
            structured: 0,
            dynamic: 0,
            base: 0,
            shape: None,
            is_row: false,
            is_managed: false,
            is_disclosed: false,
            element_bytes: 0,
            stores: 0,
            birth: 0,
            async_use: AsyncUse::default(),
            name,
            place,
        }
    }

    pub fn device(&self, host: usize) -> usize {
        host.wrapping_add(self.offset)
    }

    pub fn device_span(&self) -> Span {
        self.device(self.host.start)..self.device(self.host.end)
    }

    /// Names the device allocation that it lies in; one copy cannot cross two.
    pub fn allocation(&self) -> usize {
        let own = self.device(self.host.start);
        self.block.as_ref().map_or(own, |block| block.address)
    }

    pub fn is_unused(&self) -> bool {
        self.structured == 0 && self.dynamic == 0 && self.block.is_some()
    }

    /// What the item that made it named.
    pub fn whole(&self) -> Shape {
        let shape = self.shape.as_deref().cloned();
        shape.unwrap_or_else(|| Shape::of_span(self.host.clone()))
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Presence {
    Absent,
    /// All there, in one piece.
    Present,
    /// All there, in pieces that do not follow each other on the device.
    Scattered,
    Partial,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Attachment {
    /// What the pointer holds on the device.
    pub value: usize,
    /// A host address in the mapping that it leads to, and that mapping's offset.
    pub target: usize,
    pub offset: usize,
    /// For a vector, what the two pointers after it hold on the device.
    pub ends: Option<[usize; 2]>,
    pub is_span: bool,
}

impl Attachment {
    /// What the host's pointer held.
    pub fn host_value(&self) -> usize {
        self.value.wrapping_sub(self.offset)
    }

    /// The host address of each pointer that it covers, from `pointer` on, and the device's value.
    pub fn words(self, pointer: usize) -> impl Iterator<Item = (usize, usize)> {
        let values = [self.value]
            .into_iter()
            .chain(self.ends.into_iter().flatten());
        (pointer..).step_by(POINTER_BYTES).zip(values)
    }
}

#[derive(Default)]
pub struct Table {
    /// By the end of the host span, so that a search runs forwards.
    mappings: BTreeMap<usize, Mapping>,
    /// Base, birth and first host address of each mapping that has a base.
    by_base: BTreeSet<(usize, u64, usize)>,
    /// With their counts, by the host address of the pointer.
    attachments: BTreeMap<usize, (Attachment, u64)>,
    /// Fingerprints of shapes whose rows are all known to be present and attached.
    complete: BTreeSet<u64>,
    /// The bases of the empty sections that `enter data` has named, and `exit data` has not.
    empty: BTreeSet<usize>,
    /// The scalars that regions have stored to, each with whether it is a pointer.
    ahead: BTreeMap<usize, bool>,
    /// The scalars in mappings with `stores` that have since been found unchanged, each with its bit.
    level: BTreeMap<usize, u32>,
    /// The pointers in disclosed mappings that have been found to hold values of the program's own.
    set_by_hand: BTreeSet<usize>,
    /// Counts the changes to what is mapped and attached.
    version: u64,
    pub declared: crate::data::declared::Declared,
    /// How many of the managed heap's changes it has taken in.
    pub managed_changes: u64,
}

const VECTOR_BYTES: usize = 3 * POINTER_BYTES;

/// Bounds `Table::complete` for a program that asks for ever new shapes.
const MOST_FINGERPRINTS: usize = 4096;

static INSERTIONS: AtomicU64 = AtomicU64::new(0);

/// How many mappings all tables have gained. While that stays the same, absent memory stays absent.
pub fn insertions() -> u64 {
    INSERTIONS.load(Ordering::Relaxed)
}

impl Table {
    pub fn version(&self) -> u64 {
        self.version
    }

    pub fn overlapping(&self, span: &Span) -> impl Iterator<Item = &Mapping> + use<'_> {
        let end = if span.is_empty() { 0 } else { span.end };
        let later = self.mappings.range(span.start.saturating_add(1)..);
        let later = later.map(|(_, mapping)| mapping);
        later.take_while(move |mapping| mapping.host.start < end)
    }

    pub fn overlapping_mut(&mut self, span: &Span) -> impl Iterator<Item = &mut Mapping> + use<'_> {
        let end = if span.is_empty() { 0 } else { span.end };
        let later = self.mappings.range_mut(span.start.saturating_add(1)..);
        let later = later.map(|(_, mapping)| mapping);
        later.take_while(move |mapping| mapping.host.start < end)
    }

    pub fn holding(&self, address: usize) -> Option<&Mapping> {
        let byte = address..address.saturating_add(1);
        self.overlapping(&byte).next()
    }

    /// From the last mapping that ends before the address to the next one.
    pub fn gap_around(&self, address: usize) -> Span {
        let before = self.mappings.range(..=address).next_back();
        let after = self.overlapping(&(address..usize::MAX)).next();
        before.map_or(0, |it| *it.0)..after.map_or(usize::MAX, |it| it.host.start)
    }

    pub fn is_managed(&self, address: usize) -> bool {
        self.managed_changes != 0 && self.holding(address).is_some_and(|it| it.is_managed)
    }

    /// The latest mapping of a section of the array at `base`.
    fn made_from(&self, base: usize) -> Option<&Mapping> {
        let mut made = self.by_base.range((base, 0, 0)..=(base, u64::MAX, 0));
        self.holding(made.next_back()?.2)
    }

    /// The mapping that a pointer with no extent means.
    pub fn reached_from(&self, base: usize) -> Option<&Mapping> {
        self.holding(base).or_else(|| self.made_from(base))
    }

    pub fn set_empty(&mut self, base: usize, is_entered: bool) {
        self.version += u64::from(match is_entered {
            true => self.empty.insert(base),
            false => self.empty.remove(&base),
        });
    }

    pub fn has_empty(&self, base: usize) -> bool {
        self.empty.contains(&base)
    }

    /// Says whether the scalar has a copy of its own on the device.
    pub fn set_ahead(&mut self, host: usize, is_pointer: bool) -> bool {
        let has_copy = self.holding(host).is_some_and(|it| !it.is_managed);
        if has_copy && self.ahead.insert(host, is_pointer).is_none() && is_pointer {
            self.outdate();
        }
        has_copy
    }

    /// For stores to anywhere in the array or record at `base`, or with `STORES_BEYOND`, to any other.
    /// Gives the addresses that this covers.
    pub fn set_ahead_within(&mut self, base: usize, stores: u32) -> Option<Span> {
        let span = match stores & STORES_BEYOND {
            0 => self.reached_from(base)?.host.clone(),
            _ => 0..usize::MAX,
        };
        let unsettled = self
            .level
            .extract_if(span.clone(), |_, bit| *bit & stores != 0);
        let mut gained = unsettled.fold(0, |all, it| all | it.1);
        for mapping in self.overlapping_mut(&span).filter(|it| !it.is_managed) {
            gained |= stores & !mapping.stores;
            mapping.stores |= stores;
        }
        if gained & STORES_POINTERS != 0 {
            self.outdate();
        }
        Some(span)
    }

    /// Whether a region has stored to this very scalar.
    pub fn is_ahead(&self, host: usize) -> bool {
        self.ahead.contains_key(&host)
    }

    /// Whether a region has stored such values to something that holds the scalar.
    pub fn may_be_ahead(&self, host: usize, stores: u32) -> bool {
        self.holding(host).is_some_and(|it| it.stores & stores != 0)
            && !self.level.contains_key(&host)
    }

    pub fn is_pointer_ahead(&self, host: usize) -> bool {
        self.is_ahead(host) || host != 0 && self.may_be_ahead(host, STORES_POINTERS)
    }

    pub fn set_level(&mut self, host: usize, bit: u32) {
        self.level.insert(host, bit);
    }

    pub fn disclose(&mut self, host: usize) {
        let start = self.reached_from(host).map_or(host, |it| it.host.start);
        (self.overlapping_mut(&(start..start.saturating_add(1))))
            .for_each(|it| it.is_disclosed = true);
    }

    pub fn is_disclosed(&self, host: usize) -> bool {
        (self.holding(host)).is_some_and(|it| it.is_disclosed || it.block.is_none())
    }

    pub fn set_by_hand(&mut self, pointer: usize) {
        self.set_by_hand.insert(pointer);
    }

    pub fn is_set_by_hand(&self, pointer: usize) -> bool {
        self.set_by_hand.contains(&pointer)
    }

    /// The host's value for what a pointer holds on the device.
    pub fn host_pointer(&self, value: usize) -> Option<usize> {
        // A pointer to a section that starts at a later element leads outside its mapping.
        let mut attached = self.attachments.values().map(|it| it.0);
        let attached = attached
            .find(|it| it.value == value)
            .map(|it| it.host_value());
        attached.or_else(|| self.host_address(value))
    }

    /// For an update, which leaves attached pointers as they are.
    pub fn level_integers(&mut self, span: &Span) {
        (self
            .ahead
            .extract_if(span.clone(), |_, is_pointer| !*is_pointer))
        .for_each(drop);
    }

    /// No answer that the table has given may be recalled.
    pub fn outdate(&mut self) {
        self.version += 1;
    }

    pub fn host_address(&self, device: usize) -> Option<usize> {
        self.mappings.values().find_map(|mapping| {
            let host = device.wrapping_sub(mapping.offset);
            mapping.host.contains(&host).then_some(host)
        })
    }

    pub fn presence(&self, span: &Span) -> Presence {
        let mut mappings = self.overlapping(span).peekable();
        let Some(offset) = mappings.peek().map(|first| first.offset) else {
            return Presence::Absent;
        };
        let mut covered = span.start;
        let mut presence = Presence::Present;
        for mapping in mappings {
            if mapping.host.start > covered {
                break;
            }
            if mapping.offset != offset {
                presence = Presence::Scattered;
            }
            covered = mapping.host.end;
            if covered >= span.end {
                return presence;
            }
        }
        Presence::Partial
    }

    /// The mapping's span is absent and not empty.
    pub fn insert(&mut self, mapping: Mapping) {
        self.version += 1;
        INSERTIONS.fetch_add(1, Ordering::Relaxed);
        if mapping.base != 0 {
            let key = (mapping.base, mapping.birth, mapping.host.start);
            self.by_base.insert(key);
        }
        self.mappings.insert(mapping.host.end, mapping);
    }

    /// Removes the mappings in `span` that `goes` picks, and the attachments inside them.
    pub fn remove(&mut self, span: &Span, goes: impl Fn(&Mapping) -> bool) -> Vec<Mapping> {
        let going = self.overlapping(span).filter(|mapping| goes(mapping));
        let keys: Vec<usize> = going.map(|mapping| mapping.host.end).collect();
        let removed = keys.iter().filter_map(|key| self.mappings.remove(key));
        let removed: Vec<Mapping> = removed.collect();
        for mapping in &removed {
            self.version += 1;
            // Only a shutdown takes what a region holds.
            if mapping.structured > 0 {
                self.declared.mapped = 0;
            }
            let key = (mapping.base, mapping.birth, mapping.host.start);
            self.by_base.remove(&key);
            (self.ahead.extract_if(mapping.host.clone(), |_, _| true)).for_each(drop);
            (self.level.extract_if(mapping.host.clone(), |_, _| true)).for_each(drop);
            (self.set_by_hand.extract_if(mapping.host.clone(), |_| true)).for_each(drop);
            let inside = self
                .attachments
                .extract_if(mapping.host.clone(), |_, _| true);
            if inside.count() > 0 || mapping.is_row {
                self.complete.clear();
            }
        }
        removed
    }

    /// Counts one more attachment, and says whether the device's pointer must be written.
    pub fn attach(&mut self, pointer: usize, attachment: Attachment) -> bool {
        // The host would lose its own value.
        if self.is_managed(pointer) {
            return false;
        }
        let (current, count) = self.attachments.entry(pointer).or_insert((attachment, 0));
        let is_moved = current.value != attachment.value;
        let ends = attachment.ends.or(current.ends.filter(|_| !is_moved));
        let is_resized = current.ends != ends;
        let is_span = attachment.is_span || current.is_span;
        *current = Attachment {
            ends,
            is_span,
            ..attachment
        };
        *count = if is_moved { 1 } else { *count + 1 };
        if is_moved {
            self.complete.clear();
        }
        let is_new = is_moved || is_resized || *count == 1;
        self.version += u64::from(is_new);
        is_new
    }

    /// As [`Self::attach`], but a new target leaves the count of the program's own attachments, which
    /// go on shielding the host's pointer from copies.
    pub fn attach_implicitly(&mut self, pointer: usize, attachment: Attachment) -> bool {
        let before = self.attachments.get(&pointer).map_or(0, |it| it.1);
        let is_new = self.attach(pointer, attachment);
        (self.attachments.entry(pointer)).and_modify(|it| it.1 = before + 1);
        is_new
    }

    /// Whether the span has a copy of its own in which the program can have set no pointer.
    pub fn may_lack_attachments(&self, span: &Span) -> bool {
        !self.is_managed(span.start)
            && !self.is_disclosed(span.start)
            && self.attachments.range(span.clone()).next().is_none()
    }

    /// Counts one attachment less, or none at all, and gives it if that was the last.
    pub fn detach(&mut self, pointer: usize, finalize: bool) -> Option<Attachment> {
        let (attachment, count) = self.attachments.get_mut(&pointer)?;
        let attachment = *attachment;
        *count -= 1;
        let is_last = finalize || *count == 0;
        if is_last {
            self.version += 1;
            self.attachments.remove(&pointer);
            self.complete.clear();
        }
        is_last.then_some(attachment)
    }

    /// The attached vectors in the span, by their host addresses.
    pub fn vectors_mut(&mut self, span: Span) -> impl Iterator<Item = (usize, &mut Attachment)> {
        let attachments = self.attachments.range_mut(span);
        attachments.filter_map(|(&pointer, (it, _))| it.ends.is_some().then_some((pointer, it)))
    }

    /// The host addresses of the attached C++ spans among these.
    pub fn spans(&self, addresses: Span) -> impl Iterator<Item = usize> {
        let attachments = self.attachments.range(addresses);
        attachments.filter_map(|(&pointer, (it, _))| it.is_span.then_some(pointer))
    }

    /// With its count.
    pub fn attachment(&self, pointer: usize) -> Option<(Attachment, u64)> {
        self.attachments.get(&pointer).copied()
    }

    /// A pointer's attachment, and the mapping that it leads to, if that still exists.
    pub fn follow(&self, pointer: usize) -> Option<(&Attachment, &Mapping)> {
        let (attachment, _) = self.attachments.get(&pointer)?;
        let mapping = self.holding(attachment.target)?;
        (mapping.offset == attachment.offset).then_some((attachment, mapping))
    }

    /// The device address of each attached pointer, its value, and the mapping that it leads to.
    pub fn attached_on_device(&self) -> impl Iterator<Item = (usize, (usize, Span))> {
        let attached = self.attachments.keys().filter_map(|&pointer| {
            let (attachment, target) = self.follow(pointer)?;
            let words = attachment.words(self.holding(pointer)?.device(pointer));
            Some(words.map(|(address, value)| (address, (value, target.device_span()))))
        });
        attached.flatten()
    }

    /// Visits what is left of `span` without the attached pointers, which no copy may touch.
    /// Nor may one touch managed memory. The span lies in one mapping.
    pub fn for_each_unattached(&self, span: Span, mut visit: impl FnMut(Span)) {
        if self.is_managed(span.start) {
            return;
        }
        let mut start = span.start;
        let near = span.start.saturating_sub(VECTOR_BYTES - 1)..span.end;
        for (&pointer, (attachment, _)) in self.attachments.range(near) {
            if start < pointer {
                visit(start..pointer);
            }
            start = start.max(pointer + attachment.ends.map_or(POINTER_BYTES, |_| VECTOR_BYTES));
        }
        if start < span.end {
            visit(start..span.end);
        }
    }

    pub fn is_complete(&self, fingerprint: u64) -> bool {
        self.complete.contains(&fingerprint)
    }

    pub fn mark_complete(&mut self, fingerprint: u64) {
        if self.complete.len() == MOST_FINGERPRINTS {
            self.complete.clear();
        }
        self.complete.insert(fingerprint);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn mapping(host: Span, device: usize) -> Mapping {
        Mapping::new(host, device, Name::NONE, Place::call(c"test"))
    }

    #[test]
    fn agrees_with_a_map_of_bytes() {
        let mut dice = fastrand::Rng::with_seed(3);
        let mut table = Table::default();
        let mut offsets = [None; 128];
        for _ in 0..5000 {
            let start = 1 + dice.usize(..110);
            let span = start..start + 1 + dice.usize(..12);
            let bytes = &offsets[span.clone()];
            let expected = match bytes.iter().flatten().count() {
                0 => Presence::Absent,
                mapped if mapped < bytes.len() => Presence::Partial,
                _ if bytes.iter().all(|offset| *offset == bytes[0]) => Presence::Present,
                _ => Presence::Scattered,
            };
            assert_eq!(table.presence(&span), expected);
            assert_eq!(table.holding(start).map(|held| held.offset), bytes[0]);
            if expected == Presence::Absent {
                let offset = 1000 * (1 + dice.usize(..2));
                table.insert(mapping(span.clone(), start + offset));
                offsets[span].fill(Some(offset));
                assert_eq!(table.host_address(start + offset), Some(start));
            } else if dice.usize(..12) == 0 {
                for gone in table.remove(&span, |_| true) {
                    offsets[gone.host].fill(None);
                }
            }
        }
    }

    #[test]
    fn a_base_finds_its_latest_section() {
        let mut table = Table::default();
        for (birth, host) in [(1, 300..400), (2, 200..300)] {
            table.insert(Mapping {
                base: 100,
                birth,
                ..mapping(host, 5000)
            });
        }
        assert_eq!(table.made_from(100).unwrap().host, 200..300);
        table.remove(&(200..201), |_| true);
        assert_eq!(table.made_from(100).unwrap().host, 300..400);
        assert!(table.made_from(300).is_none());
    }

    #[test]
    fn attachments_are_counted_and_kept_out_of_copies() {
        let mut table = Table::default();
        table.insert(mapping(100..140, 1100));
        table.insert(mapping(500..600, 2500));
        let attachment = Attachment {
            value: 2500,
            target: 500,
            offset: 2000,
            ends: None,
            is_span: false,
        };
        assert!(table.attach(108, attachment));
        assert!(!table.attach(108, attachment));
        let mut rest = Vec::new();
        table.for_each_unattached(100..140, |span| rest.push(span));
        assert_eq!(rest, [100..108, 116..140]);
        assert!(table.detach(108, false).is_none());
        assert_eq!(table.follow(108).unwrap().0.value, 2500);
        table.remove(&(500..501), |_| true);
        assert!(table.follow(108).is_none());
        assert!(table.detach(108, false).is_some());
        assert!(table.detach(108, false).is_none());
    }
}
