//! Matches requests to the mappings that exist.

use accc_abi::{FLAG_ATTACHES, FLAG_END_ROWS_USED, FLAG_IMPLICIT, FLAG_UPPER_BOUND};

use super::{Hold, Region, Request, common};
use crate::Span;
use crate::device::Result;
use crate::section::{Part, Shape};
use crate::session::Work;
use crate::table::Presence;

impl Request {
    pub(super) fn hold(&self, index: usize, shape: &Shape, part: Part) -> Hold {
        let pointer = match part.level {
            0 if self.has(FLAG_IMPLICIT) && !self.has(FLAG_ATTACHES) => 0,
            0 => self.pointer,
            _ => part.pointer,
        };
        Hold {
            request: index,
            part,
            span: shape.hull_of(part),
            pointer,
        }
    }

    /// Adds a hold for every part. `index` is its own place among the directive's requests.
    pub(super) fn add_holds(&self, index: usize, holds: &mut Vec<Hold>) {
        if let Some(shape) = &self.shape {
            shape.for_each_part(&mut |part| holds.push(self.hold(index, shape, part)));
        }
    }
}

impl Hold {
    pub(super) fn let_go(&mut self) {
        self.span = 0..0;
        self.pointer = 0;
    }
}

impl Work<'_> {
    /// What an item with no extent means.
    pub(super) fn shape_from_base(&self, base: usize, regions: &[Region]) -> Option<Shape> {
        let table = &self.state.table;
        let requests = regions.iter().rev().flat_map(|it| &it.holdings.requests);
        let named = requests.filter(|request| request.base == base);
        let mut shapes = named.filter_map(|request| request.shape.as_ref());
        let open = shapes.find(|shape| table.presence(&shape.hull()) == Presence::Present);
        open.cloned()
            .or_else(|| table.reached_from(base).map(|mapping| mapping.whole()))
    }

    /// Whether the program has put no elements from here on the device, which is all that it needs.
    pub(super) fn is_named_empty(&self, base: usize, regions: &[Region]) -> bool {
        let mut requests = regions.iter().flat_map(|it| &it.holdings.requests);
        self.state.table.has_empty(base) || requests.any(|it| it.base == base && it.is_empty())
    }

    /// Whether the hold begins or ends in a gap of a strided mapping, where the device has no data.
    pub(super) fn meets_gap(&self, hold: &Hold) -> bool {
        self.state.table.overlapping(&hold.span).any(|mapping| {
            let ends = [hold.span.start, hold.span.end - 1];
            let mut ends = ends.into_iter().filter(|end| mapping.host.contains(end));
            let made = mapping.shape.as_ref();
            made.is_some_and(|made| ends.any(|end| made.level(0).has_gap_at(made.base, end)))
        })
    }

    /// Shrinks a hold that is partly present to the mapping that it means, if it may.
    pub(super) fn narrow(&self, request: &Request, hold: &mut Hold) -> Result<()> {
        let table = &self.state.table;
        let overlapping = || table.overlapping(&hold.span);
        let meant = match overlapping().count() {
            1 => overlapping().next(),
            _ => overlapping()
                .find(|mapping| mapping.base == hold.part.base)
                .or_else(|| table.holding(hold.span.start)),
        };
        let slowest = request.shape.as_ref().and_then(|shape| shape.slowest);
        let row = slowest.filter(|_| request.has(FLAG_END_ROWS_USED));
        let lacks_row = |host: &Span| {
            let before = host.start.saturating_sub(hold.span.start);
            let after = hold.span.end.saturating_sub(host.end);
            row.is_some_and(|row| before.max(after) >= row.step_bytes)
        };
        match meant.filter(|it| request.has(FLAG_UPPER_BOUND) && !lacks_row(&it.host)) {
            Some(mapping) => hold.span = common(&mapping.host, &hold.span),
            None => return self.refuse_partial(request, &hold.span),
        }
        Ok(())
    }
}
