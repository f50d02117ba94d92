//! The exit actions of compute constructs, data regions and `exit data`.

use std::sync::Arc;

use accc_abi::{ACTION_COPY, ACTION_COPY_OUT, FLAG_ALWAYS_OUT, FLAG_FINALIZE, FLAG_IMPLICIT};

use super::{Hold, Holdings, Region, Request};
use crate::Span;
use crate::device::Result;
use crate::events::Kind;
use crate::session::{State, Work};
use crate::table::Mapping;
use crate::transfer::SLOT_BYTES;

impl Work<'_> {
    /// Ends a compute construct or a data region.
    pub fn leave(mut self, holdings: &mut Holdings) -> Result<Self> {
        self.release(holdings, |_, mapping| {
            mapping.structured = mapping.structured.saturating_sub(1);
        })?;
        for block in holdings.private.drain(..) {
            self.deallocate(block);
        }
        self = self.finish_directive(holdings)?;
        for slot in holdings.results.drain(..) {
            self.return_slot(slot)?;
        }
        Ok(self)
    }

    pub fn exit_data(&mut self, holdings: &mut Holdings, regions: &[Region]) -> Result<()> {
        self.hold_mapped(holdings, regions, |_| false)?;
        for request in &holdings.requests {
            self.state.table.set_empty(request.base, false);
        }
        self.release(holdings, |request, mapping| {
            if request.has(FLAG_FINALIZE) {
                mapping.dynamic = 0;
            }
            mapping.dynamic = mapping.dynamic.saturating_sub(1);
        })
    }

    fn release(&mut self, holdings: &Holdings, uncount: fn(&Request, &mut Mapping)) -> Result<()> {
        for request in holdings.attachments() {
            let pointer = std::iter::once(request.pointer);
            self.detach_pointers(pointer, request.has(FLAG_FINALIZE), request.name)?;
        }
        let mut any_goes = false;
        let (queue, now) = (self.queue, self.state.queues.now());
        for hold in &holdings.holds {
            for mapping in self.state.table.overlapping_mut(&hold.span) {
                uncount(&holdings.requests[hold.request], mapping);
                any_goes |= mapping.is_unused();
                if self.call.is_async() {
                    mapping.async_use.note(queue, now);
                }
            }
        }
        // Before any pointer is detached, while the table still knows which bytes to leave alone.
        for (request, holds) in holdings.by_request() {
            let always = request.has(FLAG_ALWAYS_OUT);
            if (always || any_goes) && matches!(request.action, ACTION_COPY | ACTION_COPY_OUT) {
                self.follow_async_users(holds)?;
                let is_wanted = |it: &Mapping| always || it.is_unused();
                self.fetch_spans(holds, request.name, is_wanted)?;
                let mut plan = self.plan(request, holds, is_wanted);
                // The region may have stored nothing, and then the memory need not be writable.
                let is_scalar = holds.iter().all(|it| it.span.len() <= SLOT_BYTES);
                if request.action == ACTION_COPY && (request.has(FLAG_IMPLICIT) || is_scalar) {
                    plan.spare_unchanged();
                }
                // SAFETY: the promise made to `Request::new`.
                unsafe { self.download(&plan, request.name) }?;
            }
        }
        for (request, holds) in holdings.by_request() {
            let pointers = holds.iter().map(|hold| hold.pointer);
            self.detach_pointers(pointers, request.has(FLAG_FINALIZE), request.name)?;
        }
        for hold in holdings.holds.iter().filter(|_| any_goes) {
            // A program that lacks the wait still gets what it asked for, as under other compilers.
            let goes = (self.state.table.overlapping(&hold.span)).any(Mapping::is_unused);
            if goes && !self.call.is_async() {
                self.settle_landings(&hold.span)?;
            }
            self.unmap(&hold.span, Mapping::is_unused);
        }
        Ok(())
    }

    /// A synchronous copy that ends the life of some data waits for the async work on it. Nothing
    /// is gained by racing that work, and programs that lack the wait run under other compilers.
    fn follow_async_users(&mut self, holds: &[Hold]) -> Result<()> {
        let State {
            table,
            queues,
            recall,
            ..
        } = &mut *self.state;
        let holds = holds.iter().take_while(|_| !self.call.is_async());
        let mappings = holds.flat_map(|hold| table.overlapping(&hold.span));
        (mappings.filter(|it| it.is_unused()))
            .try_for_each(|it| queues.join_users(it.async_use, recall.latest_async))
    }

    /// Removes the mappings in `span` that `goes` picks, and pools their memory.
    pub fn unmap(&mut self, span: &Span, goes: fn(&Mapping) -> bool) {
        for mapping in self.state.table.remove(span, goes) {
            self.note_mapping(Kind::DELETE, &mapping);
            crate::check::unmap(&mapping);
            self.state.history.note_deleted(&mapping, self.call.place);
            if let Some(block) = mapping.block.and_then(Arc::into_inner) {
                self.deallocate(block);
            }
        }
    }
}
