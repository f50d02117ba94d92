//! Adds to a directive an item for each component that its records lead to: under `-gpu=deepcopy`,
//! and for the containers in an array of C++ objects.

use std::collections::HashSet;

use accc_abi::{
    ACTION_COPY, ACTION_COPY_IN, ACTION_COPY_OUT, ACTION_CREATE, ACTION_DELETE, ACTION_PRESENT,
    ACTION_UPDATE_DEVICE, ACTION_UPDATE_SELF, FLAG_ATTACHES, FLAG_CONTAINERS, FLAG_IMPLICIT,
    FLAG_PRESENT_MEMBERS, FLAG_UNKNOWN_EXTENT, FLAG_UPPER_BOUND, FLAG_VECTOR, Item, MEMBER_COUNTED,
    MEMBER_PACKED, MEMBER_SINGLE, MEMBER_VECTOR, Member, QUEUE_SYNC, Range,
};

use super::Request;
use crate::message::Place;
use crate::section::{POINTER_BYTES, Shape, read_pointer};
use crate::session::on_device;
use crate::table::{Presence, Table};
use crate::target;

/// The start of gfortran's array descriptor. A stride and two bounds follow for each dimension.
#[repr(C)]
struct Descriptor {
    base: usize,
    offset: i64,
    element_bytes: u64,
    kind: u64,
    span: i64,
}

struct Walk {
    items: Vec<Item>,
    /// What the added items' ranges point to.
    ranges: Vec<Box<[Range]>>,
    /// The pointers already followed, since they may form a ring.
    seen: HashSet<usize>,
}

fn range(count: i64, stride: i64) -> Range {
    Range {
        start: 0,
        count,
        stride,
        holds_pointers: 0,
        lower: 0,
    }
}

fn has_members(item: &Item) -> bool {
    let moves_data = matches!(
        item.action,
        ACTION_COPY
            | ACTION_COPY_IN
            | ACTION_COPY_OUT
            | ACTION_CREATE
            | ACTION_DELETE
            | ACTION_UPDATE_SELF
            | ACTION_UPDATE_DEVICE
    );
    (moves_data || item.flags & FLAG_CONTAINERS != 0) && !item.members.is_null()
}

/// Which members of an item's records to follow.
#[derive(Clone, Copy, PartialEq)]
enum Wanted {
    All,
    /// Device code may have set any other kind, in records that were present already.
    Vectors,
}

/// The present array of the item's records that it leads to.
fn present_array(table: &Table, item: &Item) -> Option<Shape> {
    let (mapping, bytes) = (
        table.reached_from(item.base as usize)?,
        item.element_bytes as usize,
    );
    let is_of_records = mapping.element_bytes == bytes
        && mapping
            .host
            .start
            .abs_diff(item.base as usize)
            .checked_rem(bytes)
            == Some(0);
    is_of_records.then(|| mapping.whole())
}

/// The records to walk. `None` where the program sees to them itself, which spares each launch the walk.
fn wanted(place: Place, item: &Item, shape: Option<Shape>) -> Option<(Shape, Wanted)> {
    if item.flags & FLAG_CONTAINERS == 0 {
        return Some((shape?, Wanted::All));
    }
    on_device(place, QUEUE_SYNC, |mut work| {
        let table = &mut work.state.table;
        crate::heap::map_managed_memory(table, work.session.device);
        let is_unsure = item.flags & (FLAG_UNKNOWN_EXTENT | FLAG_UPPER_BOUND) != 0;
        let overshoots = |it: &Shape| table.presence(&it.hull()) == Presence::Partial;
        let shape = match is_unsure && shape.as_ref().is_none_or(overshoots) {
            true => present_array(table, item),
            false => shape,
        };
        Ok(shape.and_then(|shape| {
            let span = shape.hull();
            let wanted = match table.presence(&span) {
                Presence::Absent if item.action != ACTION_PRESENT => Wanted::All,
                Presence::Present if table.may_lack_attachments(&span) => Wanted::Vectors,
                _ => return None,
            };
            Some((shape, wanted))
        }))
    })?
}

/// How many elements a C++ member leads to; `None` for Fortran's.
///
/// # Safety
/// The member lies at `address`.
unsafe fn count_behind(member: &Member, address: usize) -> Option<usize> {
    // SAFETY: the caller's promise, and these kinds have a second word.
    let word = |index: usize| unsafe { read_pointer(address + index * POINTER_BYTES) };
    match member.kind {
        MEMBER_SINGLE => Some(1),
        MEMBER_COUNTED => Some(word(1)),
        MEMBER_VECTOR => word(1)
            .wrapping_sub(word(0))
            .checked_div(member.element_bytes as usize),
        _ => None,
    }
}

/// Runs `directive` on the items, followed by their components.
///
/// # Safety
/// The items are valid, as `Request::new` asks, and each pointer among their members is null or valid.
pub unsafe fn with_members(place: Place, items: &mut [Item], directive: impl FnOnce(&mut [Item])) {
    if !items.iter().any(has_members) || target::current(place) & target::DEVICES == 0 {
        return directive(items);
    }
    let mut walk = Walk {
        items: items.to_vec(),
        ranges: Vec::new(),
        seen: HashSet::new(),
    };
    let mut next = 0;
    while let Some(&item) = walk.items.get(next) {
        // SAFETY: the caller's promise. The directive reports an item that is at fault.
        let request = has_members(&item)
            .then(|| unsafe { Request::new(&item) }.ok())
            .flatten();
        if let Some((shape, wanted)) = request.and_then(|it| wanted(place, &item, it.shape)) {
            shape.level(0).for_each_run(shape.base, &mut |run| {
                for record in run.step_by(item.element_bytes as usize) {
                    // SAFETY: the caller's promise.
                    unsafe { walk.add_members(&item, record, item.members, wanted) };
                }
            });
            // The device must know which components are not allocated.
            walk.items[next].action = match item.action {
                ACTION_CREATE => ACTION_COPY_IN,
                ACTION_COPY_OUT => ACTION_COPY,
                action => action,
            };
        }
        next += 1;
    }
    directive(&mut walk.items);
    items.copy_from_slice(&walk.items[..items.len()]);
}

impl Walk {
    /// # Safety
    /// `record` is the address of a record that has these members.
    unsafe fn add_members(
        &mut self,
        parent: &Item,
        record: usize,
        members: *const Member,
        wanted: Wanted,
    ) {
        // SAFETY: the caller's promise, and the list ends with a member that has no name.
        unsafe {
            let listed = (0..).map(|index| &*members.add(index));
            for member in listed.take_while(|member| !member.name.is_null()) {
                let address = record + member.offset as usize;
                for index in 0..member.inline_count as usize {
                    let inner = address + index * member.element_bytes as usize;
                    self.add_members(parent, inner, member.members.cast(), wanted);
                }
                if member.inline_count == 0
                    && (wanted == Wanted::All || member.kind == MEMBER_VECTOR)
                    && *(address as *const usize) != 0
                    && self.seen.insert(address)
                {
                    self.add_target(parent, member, address);
                }
            }
        }
    }

    /// # Safety
    /// The member lies at `address`, and is allocated or associated.
    unsafe fn add_target(&mut self, parent: &Item, member: &Member, address: usize) {
        let mut item = Item {
            name: member.name,
            // SAFETY: the caller's promise.
            base: unsafe { *(address as *const *mut u8) },
            pointer: address as *mut *mut u8,
            descriptor_bytes: 0,
            element_bytes: member.element_bytes,
            rank: member.rank,
            flags: parent.flags & !(FLAG_IMPLICIT | FLAG_UPPER_BOUND),
            members: member.members.cast(),
            ..*parent
        };
        if parent.flags & FLAG_IMPLICIT != 0 {
            // The compiler chose the action for the record's own bytes, not for what they lead to.
            (item.action, item.flags) = (ACTION_COPY, FLAG_UPPER_BOUND);
        }
        // SAFETY: the caller's promise.
        if let Some(count) = unsafe { count_behind(member, address) } {
            let vector = FLAG_VECTOR * u32::from(member.kind == MEMBER_VECTOR);
            let presence = parent.flags & FLAG_PRESENT_MEMBERS;
            item.flags = FLAG_IMPLICIT | FLAG_ATTACHES | FLAG_UPPER_BOUND | vector | presence;
            item.action = if presence == 0 {
                ACTION_COPY
            } else {
                ACTION_PRESENT
            };
            item.rank = 1;
            item.ranges = self.keep(Box::new([range(count as i64, member.element_bytes as i64)]));
        } else if member.rank > 0 {
            let descriptor = address as *const Descriptor;
            // SAFETY: the caller's promise; an array's descriptor has this many dimensions.
            let (head, dimensions): (_, &[[i64; 3]]) = unsafe {
                (
                    &*descriptor,
                    crate::c_array(descriptor.add(1).cast(), member.rank as usize),
                )
            };
            let unit = if member.kind == MEMBER_PACKED {
                member.element_bytes as i64
            } else {
                head.span
            };
            let ranges: Box<[Range]> = (dimensions.iter().rev())
                .map(|[stride, lower, upper]| range(upper - lower + 1, stride * unit))
                .collect();
            item.descriptor_bytes = (size_of_val(head) + size_of_val(dimensions)) as u64;
            item.ranges = self.keep(ranges);
        }
        self.items.push(item);
    }

    fn keep(&mut self, ranges: Box<[Range]>) -> *const Range {
        self.ranges.push(ranges);
        self.ranges[self.ranges.len() - 1].as_ptr()
    }
}
