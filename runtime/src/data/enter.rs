//! The entry actions of compute constructs, data regions and `enter data`.

use accc_abi::{
    ACTION_COPY, ACTION_COPY_IN, ACTION_COPY_OUT, ACTION_CREATE, ACTION_FIND, ACTION_FIRST_PRIVATE,
    ACTION_PRIVATE, FLAG_ALWAYS_IN, FLAG_IF_PRESENT, FLAG_IMPLICIT, FLAG_ONLY_IF_ABSENT,
    FLAG_RESULT, FLAG_UNKNOWN_EXTENT, FLAG_UPPER_BOUND, FLAG_VECTOR, FLAG_ZERO, Item,
};
use smallvec::SmallVec;

use super::{Hold, Holdings, Region, Request};
use crate::Span;
use crate::device::Result;
use crate::heap::unified;
use crate::memory::FirstUse;
use crate::section::{POINTER_BYTES, Shape};
use crate::session::Work;
use crate::table::{Mapping, Presence};
use crate::transfer::{Plan, SLOT_BYTES};

#[derive(Clone, Copy, PartialEq)]
pub enum Entry {
    Compute,
    Region,
    /// `enter data`, which moves the dynamic counts.
    Dynamic,
}

/// How a request gets its device address.
#[derive(Clone, Copy, PartialEq)]
enum Route {
    /// It has it, and holds nothing.
    Done,
    /// From the present table, where it creates what it lacks.
    Creates,
    /// From the present table, once the others have created theirs.
    Looks,
    /// From its pointer's attachment, once the others have made theirs.
    Follows,
}

/// One directive's entry.
struct Entering<'a, 'lock> {
    work: &'a mut Work<'lock>,
    entry: Entry,
    regions: &'a [Region],
    /// Of the tables of pointers whose rows were walked.
    fingerprints: SmallVec<[u64; 4]>,
}

pub(super) fn locate(item: &mut Item, device: usize, allocation: usize) {
    item.device = device as *mut u8;
    item.allocation = allocation as u64;
}

/// Only an allocation that the runtime made, and that holds all the item's data, is named.
pub(super) fn allocation_of(mapping: &Mapping) -> usize {
    let has_rows = mapping.shape.as_ref().is_some_and(|it| it.has_pointers());
    let block = mapping.block.as_ref().filter(|_| !has_rows);
    block.map_or(0, |block| block.address)
}

impl Work<'_> {
    /// `holdings` has the requests of `items`, whose device addresses this sets.
    pub fn enter(
        &mut self,
        entry: Entry,
        items: &mut [Item],
        holdings: &mut Holdings,
        regions: &[Region],
    ) -> Result<()> {
        self.state.directives += 1;
        crate::heap::map_managed_memory(&mut self.state.table, self.session.device);
        let mut entering = Entering {
            work: self,
            entry,
            regions,
            fingerprints: SmallVec::new(),
        };
        let mut waiting = SmallVec::<[usize; 64]>::new();
        let mut following = SmallVec::<[usize; 64]>::new();
        for (index, item) in items.iter_mut().enumerate() {
            locate(item, 0, 0);
            match entering.route(item, index, holdings)? {
                Route::Done => {}
                Route::Creates => {
                    entering.keep_within_memory(&mut holdings.requests[index]);
                    entering.add_holds(index, holdings);
                }
                Route::Looks => waiting.push(index),
                Route::Follows => following.push(index),
            }
        }
        let has_created = entering.create_absent(items, holdings)?;
        for index in waiting {
            entering.look(&mut items[index], index, holdings)?;
        }
        entering.count(items, holdings);
        (entering.work).use_managed_memory(items, &holdings.requests, entry == Entry::Compute)?;
        if has_created {
            entering.zero(holdings)?;
        }
        entering.copy_in(holdings, has_created)?;
        let mut has_attached = false;
        for (request, holds) in holdings.by_request() {
            let (bytes, flags) = (request.descriptor_bytes, request.flags);
            has_attached |= (entering.work).attach_holds(holds, bytes, flags, request.name)?;
        }
        if !has_created && !has_attached {
            for fingerprint in entering.fingerprints {
                entering.work.state.table.mark_complete(fingerprint);
            }
        }
        for request in holdings.attachments() {
            // SAFETY: the promise made to `Request::new`.
            unsafe { self.attach_descriptor(request.pointer, request.descriptor_bytes) }?;
        }
        for index in following {
            self.follow(&mut items[index], &holdings.requests[index]);
        }
        if entry == Entry::Compute {
            self.refresh_directory()?;
        }
        Ok(())
    }

    /// Gives the item what a kernel would read from the device's copy of its pointer.
    fn follow(&self, item: &mut Item, request: &Request) {
        let table = &self.state.table;
        let Some((attachment, target)) = table.follow(request.pointer) else {
            return;
        };
        locate(item, attachment.value, allocation_of(target));
        if attachment.host_value() != request.base
            && let Some(parent) = table.holding(request.pointer)
        {
            let pointer = parent.device(request.pointer);
            // SAFETY: the promise made to `Request::new`.
            unsafe { crate::check::follow_stale(self.call.place, pointer, item) };
        }
    }

    /// `host_data`, whose items all have `ACTION_FIND`.
    pub fn use_device(
        &mut self,
        items: &mut [Item],
        holdings: &mut Holdings,
        regions: &[Region],
    ) -> Result<()> {
        self.enter(Entry::Region, items, holdings, regions)?;
        for request in &holdings.requests {
            self.state.table.disclose(request.base);
        }
        let requests = items.iter_mut().zip(&holdings.requests);
        for (item, request) in requests.filter(|(item, _)| item.device.is_null()) {
            let hull = request.shape.as_ref().map(Shape::hull);
            let is_open =
                request.has(FLAG_UNKNOWN_EXTENT) && !self.is_named_empty(request.base, regions);
            let is_something = request.base != 0 && (hull.is_some() || is_open);
            if is_something
                && !request.has(FLAG_IF_PRESENT)
                && !self.session.device.owns(request.base)
            {
                return self.refuse_absent(request, hull.as_ref());
            }
            item.device = item.base;
        }
        Ok(())
    }
}

impl Entering<'_, '_> {
    fn route(&mut self, item: &mut Item, index: usize, holdings: &mut Holdings) -> Result<Route> {
        let request = &holdings.requests[index];
        if matches!(request.action, ACTION_PRIVATE | ACTION_FIRST_PRIVATE) {
            self.make_private(item, index, holdings)?;
            return Ok(Route::Done);
        }
        if request.has(FLAG_IMPLICIT)
            && let Some(value) = (self.work).moved_pointer(request.pointer, request.name)?
        {
            locate(item, value, 0);
            return Ok(Route::Done);
        }
        let table = &self.work.state.table;
        let has_pointers = request.shape.as_ref().is_some_and(Shape::has_pointers);
        if request.has(FLAG_IMPLICIT)
            && !has_pointers
            && let Some((attachment, _)) = table.follow(request.pointer)
            // A region uses the elements that the host's vector has now, as when it takes one apart.
            && (!request.has(FLAG_VECTOR) || attachment.host_value() == request.base)
        {
            return Ok(Route::Follows);
        }
        let may_create = matches!(
            request.action,
            ACTION_COPY | ACTION_COPY_IN | ACTION_COPY_OUT | ACTION_CREATE
        );
        Ok(match &request.shape {
            _ if request.base == 0 => Route::Done,
            Some(shape) if may_create && !self.may_take_slot(request, shape) => {
                let may_pass =
                    request.has(FLAG_IMPLICIT) && table.presence(&shape.hull()) == Presence::Absent;
                if may_pass && self.is_device_address(request.base) {
                    locate(item, request.base, 0);
                    Route::Done
                } else {
                    Route::Creates
                }
            }
            _ => Route::Looks,
        })
    }

    fn keep_within_memory(&self, request: &mut Request) {
        let is_estimate = request.has(FLAG_IMPLICIT) && request.has(FLAG_UPPER_BOUND);
        if let Some(shape) = request.shape.as_mut().filter(|_| is_estimate)
            && self.work.state.table.holding(shape.base).is_none()
            && self.work.state.table.presence(&shape.hull()) != Presence::Present
            && let Some(cut) = super::readable::cut_to_readable(shape)
        {
            *shape = cut;
        }
    }

    fn may_take_slot(&self, request: &Request, shape: &Shape) -> bool {
        let fits = shape.is_plain() && shape.hull().len() <= SLOT_BYTES;
        request.has(FLAG_RESULT)
            && request.action == ACTION_COPY
            && self.entry == Entry::Compute
            && fits
    }

    fn is_lent(&self, address: usize) -> bool {
        let before = self.work.state.lent.range(..=address).next_back();
        before.is_some_and(|(_, block)| address - block.address < block.bytes)
    }

    fn is_device_address(&self, address: usize) -> bool {
        self.is_lent(address) || self.work.session.device.owns(address)
    }

    fn make_private(
        &mut self,
        item: &mut Item,
        index: usize,
        holdings: &mut Holdings,
    ) -> Result<()> {
        let request = &mut holdings.requests[index];
        let Some(shape) = request.shape.take() else {
            return Ok(());
        };
        let (name, is_copied) = (request.name, request.action == ACTION_FIRST_PRIVATE);
        let mut parts = Vec::new();
        shape.for_each_part(&mut |part| parts.push(part));
        // For the latest part at each level: how far its copy lies from the host's, and in which block.
        let mut offsets = Vec::new();
        let (mut elements, mut pointers) = (Plan::default(), Vec::new());
        for part in parts.into_iter().filter(|it| it.level == 0 || it.base != 0) {
            let section = shape.level(part.level);
            let start = section.start(part.base);
            let (block, device) = (self.work).allocate_like(
                part.base,
                start,
                section.extent(),
                name,
                FirstUse::InOrder,
            )?;
            let offset = device.wrapping_sub(start);
            let base = part.base.wrapping_add(offset);
            offsets.truncate(part.level);
            match offsets.last() {
                Some(&(shift, table)) => {
                    pointers.push((part.pointer.wrapping_add(shift), table, base))
                }
                None => locate(item, base, block.address),
            }
            offsets.push((offset, block.address));
            if is_copied && shape.holds_elements(part) {
                section.for_each_run(part.base, &mut |run| {
                    elements.push(
                        run.start,
                        run.start.wrapping_add(offset),
                        run.len(),
                        block.address,
                    );
                });
            }
            holdings.private.push(block);
        }
        for (entry, table, row) in &pointers {
            elements.push(&raw const *row as usize, *entry, POINTER_BYTES, *table);
        }
        if is_copied {
            // SAFETY: the promise made to `Request::new`; the blocks hold the whole section, and
            // `pointers` outlives the call.
            unsafe { self.work.upload(&elements, name) }?;
        }
        Ok(())
    }

    /// No mapping goes away during a compute construct, so it need not count rows that are known
    /// to be in place.
    fn add_holds(&mut self, index: usize, holdings: &mut Holdings) {
        let request = &holdings.requests[index];
        if self.entry == Entry::Compute
            && !request.has(FLAG_ALWAYS_IN | accc_abi::FLAG_ALWAYS_OUT)
            && let Some(shape) = request.shape.as_ref().filter(|it| it.has_pointers())
        {
            let fingerprint = shape.fingerprint();
            if self.work.state.table.is_complete(fingerprint) {
                return holdings.holds.push(request.hold(index, shape, shape.top()));
            }
            if !request.has(FLAG_IF_PRESENT | FLAG_UPPER_BOUND) {
                self.fingerprints.push(fingerprint);
            }
        }
        request.add_holds(index, &mut holdings.holds);
    }

    /// Whether the hold's span is absent. If not, it is present in one piece after this.
    fn is_absent(&self, request: &Request, hold: &mut Hold) -> Result<bool> {
        match self.work.state.table.presence(&hold.span) {
            Presence::Absent => return Ok(!hold.span.is_empty()),
            Presence::Present if !request.has(FLAG_IMPLICIT) && self.work.meets_gap(hold) => {
                return self.work.refuse_partial(request, &hold.span);
            }
            Presence::Present => {}
            Presence::Scattered | Presence::Partial => self.work.narrow(request, hold)?,
        }
        Ok(false)
    }

    fn create_absent(&mut self, items: &[Item], holdings: &mut Holdings) -> Result<bool> {
        let mut absent = Vec::new();
        for hold in &mut holdings.holds {
            if self.is_absent(&holdings.requests[hold.request], hold)? {
                absent.push(&*hold);
            }
        }
        if absent.is_empty() {
            return Ok(false);
        }
        super::in_place::refuse_copies(self.entry, &absent, &holdings.requests)?;
        // Programs often create data on one queue and use it on another, with no wait between.
        let first_use = if self.entry != Entry::Compute && self.work.call.is_async() {
            FirstUse::Anywhere
        } else {
            FirstUse::InOrder
        };
        self.work
            .create(absent, &holdings.requests, items, first_use)?;
        Ok(true)
    }

    /// Finds the data of a request that creates none.
    fn look(&mut self, item: &mut Item, index: usize, holdings: &mut Holdings) -> Result<()> {
        let request = &holdings.requests[index];
        let Some(shape) = &request.shape else {
            return self.look_from_base(item, index, holdings, None);
        };
        let hull = shape.hull();
        let presence = self.work.state.table.presence(&hull);
        if request.action == ACTION_FIND {
            return self.find(item, request, shape, presence);
        }
        // A kernel that stored a result on the stack would take that page from under the host.
        let prefers_slot =
            unified::is_on() && !self.work.call.is_async() && self.may_take_slot(request, shape);
        if presence != Presence::Absent && !prefers_slot {
            return self.hold_present(index, holdings);
        }
        if self.may_take_slot(request, shape) {
            if self.is_lent(request.base) {
                locate(item, request.base, 0);
                return Ok(());
            }
            // SAFETY: the promise made to `Request::new`, and the variable fits.
            let slot = unsafe { self.work.take_slot(hull.clone(), request.name) }?;
            let offset = slot.address().wrapping_sub(hull.start);
            locate(item, request.base.wrapping_add(offset), slot.address());
            holdings.results.push(slot);
            Ok(())
        } else if request.has(FLAG_IMPLICIT) {
            self.look_from_base(item, index, holdings, Some(hull))
        } else if request.has(FLAG_IF_PRESENT) {
            locate(item, request.base, 0);
            Ok(())
        } else {
            self.work.refuse_absent(request, Some(&hull))
        }
    }

    fn find(
        &mut self,
        item: &mut Item,
        request: &Request,
        shape: &Shape,
        presence: Presence,
    ) -> Result<()> {
        let hull = shape.hull();
        if self.entry == Entry::Compute && item.rank == 0 && self.work.takes_value(&hull)? {
            return Ok(());
        }
        let will_do = presence == Presence::Present || request.has(FLAG_UPPER_BOUND);
        let mapping = self.work.state.table.overlapping(&hull).next();
        if let Some(mapping) = mapping.filter(|_| will_do) {
            locate(item, mapping.device(request.base), allocation_of(mapping));
            Ok(())
        } else if request.has(FLAG_IMPLICIT) && self.is_lent(request.base) {
            locate(item, request.base, 0);
            Ok(())
        } else {
            // The stub goes on to read the host's value.
            self.work.settle(&hull)
        }
    }

    /// For a request with no extent, an empty one, or an implicit one that `missed`.
    fn look_from_base(
        &mut self,
        item: &mut Item,
        index: usize,
        holdings: &mut Holdings,
        missed: Option<Span>,
    ) -> Result<()> {
        let request = &mut holdings.requests[index];
        let is_empty = missed.is_none() && !request.has(FLAG_UNKNOWN_EXTENT);
        let Some(shape) = self.work.shape_from_base(request.base, self.regions) else {
            let may_pass = request.has(FLAG_IMPLICIT | FLAG_UNKNOWN_EXTENT);
            if request.has(FLAG_IF_PRESENT) || may_pass && self.is_device_address(request.base) {
                locate(item, request.base, 0);
            } else if self.entry == Entry::Dynamic && request.is_empty() {
                self.work.state.table.set_empty(request.base, true);
            } else if !is_empty
                && request.action != ACTION_FIND
                && !(missed.is_none() && self.work.is_named_empty(request.base, self.regions))
            {
                return self.work.refuse_absent(request, missed.as_ref());
            }
            return Ok(());
        };
        if is_empty || request.action == ACTION_FIND {
            if let Some(mapping) = self.work.state.table.holding(shape.hull().start) {
                locate(item, mapping.device(request.base), allocation_of(mapping));
            }
            return Ok(());
        }
        if self.entry == Entry::Dynamic {
            request.shape = Some(shape);
            return self.hold_present(index, holdings);
        }
        // Nothing says which rows are meant, and whoever mapped them holds them.
        let mut hold = request.hold(index, &shape, shape.top());
        // In an older copy of its parent, the program may have set the pointer by other means.
        let state = &self.work.state;
        let is_new = |parent: &Mapping| parent.birth == state.directives;
        if request.has(FLAG_IMPLICIT) && !state.table.holding(hold.pointer).is_some_and(is_new) {
            hold.pointer = 0;
        }
        holdings.holds.push(hold);
        request.shape = Some(shape);
        Ok(())
    }

    fn hold_present(&mut self, index: usize, holdings: &mut Holdings) -> Result<()> {
        let first = holdings.holds.len();
        self.add_holds(index, holdings);
        let request = &holdings.requests[index];
        for hold in &mut holdings.holds[first..] {
            if !self.is_absent(request, hold)? {
                continue;
            }
            if !request.has(FLAG_IF_PRESENT | FLAG_UPPER_BOUND) {
                return self.work.refuse_absent(request, Some(&hold.span));
            }
            hold.let_go();
        }
        Ok(())
    }

    fn count(&mut self, items: &mut [Item], holdings: &mut Holdings) {
        holdings.has_foreign_memory = items.iter().any(|item| {
            !item.base.is_null() && item.device == item.base && !self.is_lent(item.base as usize)
        });
        let directive = self.work.state.directives;
        for hold in &holdings.holds {
            let (request, item) = (&holdings.requests[hold.request], &mut items[hold.request]);
            let mappings = self.work.state.table.overlapping_mut(&hold.span);
            for (position, mapping) in mappings.enumerate() {
                holdings.has_foreign_memory |= mapping.block.is_none();
                match self.entry {
                    _ if request.has(FLAG_ONLY_IF_ABSENT) && mapping.birth != directive => {}
                    Entry::Dynamic => mapping.dynamic += 1,
                    Entry::Compute | Entry::Region => mapping.structured += 1,
                }
                if hold.part.level > 0 {
                    mapping.is_row = true;
                    continue;
                }
                let is_whole =
                    position == 0 && !request.shape.as_ref().is_some_and(Shape::has_pointers);
                let allocation = if is_whole { allocation_of(mapping) } else { 0 };
                locate(item, mapping.device(request.base), allocation);
            }
        }
    }

    fn zero(&mut self, holdings: &Holdings) -> Result<()> {
        let (directive, mut stretches) = (self.work.state.directives, Vec::new());
        for hold in
            (holdings.holds.iter()).filter(|it| holdings.requests[it.request].has(FLAG_ZERO))
        {
            let mappings = self.work.state.table.overlapping(&hold.span);
            for mapping in mappings.filter(|it| it.birth == directive && it.block.is_some()) {
                let both = super::common(&mapping.host, &hold.span);
                stretches.push((mapping.device(both.start), both.len()));
            }
        }
        for (address, bytes) in stretches {
            crate::check::zero(address, bytes);
            let stream = self.work.submit()?;
            // SAFETY: the bytes lie in a mapping, which this directive holds.
            unsafe { self.work.session.device.zero(address, bytes, stream) }?;
        }
        Ok(())
    }

    fn copy_in(&mut self, holdings: &Holdings, has_created: bool) -> Result<()> {
        let directive = self.work.state.directives;
        for (request, holds) in holdings.by_request() {
            let always = request.has(FLAG_ALWAYS_IN);
            if (always || has_created) && matches!(request.action, ACTION_COPY | ACTION_COPY_IN) {
                let plan = (self.work).plan(request, holds, |it| always || it.birth == directive);
                // SAFETY: the promise made to `Request::new`.
                unsafe { self.work.copy_up(&plan, request) }?;
                if always {
                    self.work.send_lengths(holds, request.name)?;
                }
            }
        }
        Ok(())
    }
}
