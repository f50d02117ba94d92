//! Whether neighbouring regions may run as one, which needs their clauses to move nothing.

use accc_abi::{
    ACTION_FIND, FLAG_END_ROWS_USED, FLAG_RESULT, FLAG_UNKNOWN_EXTENT, FLAG_UPPER_BOUND, Item,
    QUEUE_SYNC,
};

use super::Request;
use super::enter::{allocation_of, locate};
use crate::events::tools;
use crate::message::Place;
use crate::session::on_device;
use crate::table::{Mapping, Presence, Table};

/// Any doubt, or fault, is left for each region to meet by itself.
///
/// # Safety
/// The items are valid, as `Request::new` asks.
pub unsafe fn may_fuse(place: Place, items: &mut [Item]) -> bool {
    let are_present = on_device(place, QUEUE_SYNC, |work| {
        Ok(items.iter_mut().all(|item| {
            // SAFETY: the caller's promise.
            let Ok(request) = (unsafe { Request::new(item) }) else {
                return false;
            };
            let table = &work.state.table;
            if table.is_pointer_ahead(request.pointer)
                || item.rank == 0 && !request.has(FLAG_RESULT) && table.is_ahead(request.base)
            {
                return false;
            }
            let Some(mapping) = request.mapping(table) else {
                locate(item, 0, 0);
                return request.action == ACTION_FIND || request.has(FLAG_RESULT);
            };
            locate(item, mapping.device(request.base), allocation_of(mapping));
            item.allocation != 0 && item.device != item.base && item.members.is_null()
        }))
    });
    are_present == Some(true) && !tools::are_registered() && !crate::compare::any_is_chosen()
}

impl Request {
    /// The one mapping that holds all that the region can use of it.
    fn mapping<'t>(&self, table: &'t Table) -> Option<&'t Mapping> {
        if self.has(FLAG_UNKNOWN_EXTENT) {
            return table.reached_from(self.base);
        }
        let hull = self.shape.as_ref().filter(|it| !it.has_pointers())?.hull();
        let is_estimate = self.has(FLAG_UPPER_BOUND) && !self.has(FLAG_END_ROWS_USED);
        let mut overlapping = table.overlapping(&hull);
        let only = overlapping.next().filter(|_| overlapping.next().is_none());
        only.filter(|_| is_estimate || table.presence(&hull) == Presence::Present)
    }
}
