//! Keeps implicit attachments away from the pointers that a program sees to itself.

use std::ptr::null_mut;

use accc_abi::{
    ACTION_PRESENT, FLAG_ATTACHES, FLAG_CONTAINERS, FLAG_IF_PRESENT, FLAG_MAY_DANGLE,
    FLAG_UNKNOWN_EXTENT, FLAG_UPPER_BOUND, Item,
};

use super::Request;
use crate::device::Result;
use crate::message::{Name, Place};
use crate::session::{Work, on_device};

/// One with no extent attaches nothing in a parent that was present.
fn may_attach(item: &Item) -> bool {
    item.flags & (FLAG_ATTACHES | FLAG_UNKNOWN_EXTENT) == FLAG_ATTACHES && !item.base.is_null()
}

/// Narrows or empties the attaching items whose pointers are present already.
///
/// # Safety
/// The items are valid, as `Request::new` asks.
pub unsafe fn spare(place: Place, items: &mut [Item], queue: i64) {
    if !items.iter().any(may_attach) {
        return;
    }
    on_device(place, queue, |mut work| {
        crate::heap::map_managed_memory(&mut work.state.table, work.session.device);
        let mut has_emptied = false;
        for index in 0..items.len() {
            let (item, pointer) = (items[index], items[index].pointer as usize);
            if !may_attach(&item) {
                continue;
            }
            let is_present = work.state.table.holding(pointer).is_some();
            // SAFETY: the caller's promise.
            let is_needless = unsafe {
                match is_present {
                    true => work.is_set_on_device(pointer, Name::new(item.name))?,
                    false => has_emptied && !items.iter().any(|it| covers(it, pointer)),
                }
            };
            let item = &mut items[index];
            if is_needless {
                (item.base, item.pointer, has_emptied) = (null_mut(), null_mut(), true);
            } else if is_present && item.flags & FLAG_MAY_DANGLE != 0 {
                item.action = ACTION_PRESENT;
                item.flags = item.flags & !FLAG_CONTAINERS | FLAG_IF_PRESENT | FLAG_UPPER_BOUND;
            }
        }
        Ok(())
    });
}

/// # Safety
/// As for `Request::new`.
unsafe fn covers(item: &Item, address: usize) -> bool {
    // SAFETY: the caller's promise.
    let shape = unsafe { Request::new(item) }.ok().and_then(|it| it.shape);
    shape.is_some_and(|it| it.hull().contains(&address))
}

impl Work<'_> {
    /// Whether the program has given the device's copy of the pointer a value, other than by attaching it.
    fn is_set_on_device(&mut self, pointer: usize, name: Name) -> Result<bool> {
        let table = &self.state.table;
        if table.is_managed(pointer) || table.follow(pointer).is_some() {
            return Ok(false);
        }
        if table.is_set_by_hand(pointer) {
            return Ok(true);
        }
        if !table.is_disclosed(pointer) {
            return Ok(self.moved_pointer(pointer, name)?.is_some());
        }
        let is_set = self.changed_pointer(pointer, name)?.is_some();
        if is_set {
            self.state.table.set_by_hand(pointer);
        }
        Ok(is_set)
    }
}
