//! The actions of data clauses.
//!
//! Each item of a directive becomes a [`Request`], and each section that it reaches a [`Hold`]
//! on the mappings there. A directive acts on all its holds in phases (allocate, count, copy,
//! attach), so that neither the order of its clauses nor aliasing among them matters.

pub mod ahead;
pub mod arguments;
pub mod capture;
mod create;
pub mod declared;
pub mod deep;
mod enter;
mod exit;
pub mod fusing;
mod history;
mod in_place;
mod locate;
pub mod own_pointers;
mod readable;
mod recall;
mod refusal;
mod spans;
#[cfg(test)]
mod tests;
mod vectors;

use accc_abi::{
    ACTION_ATTACH, ACTION_CREATE, ACTION_PRIVATE, ACTION_UPDATE_DEVICE, COUNT_UNKNOWN,
    FLAG_IF_PRESENT, FLAG_IMPLICIT, FLAG_SPAN, FLAG_STATED_LENGTHS, FLAG_STEADY_SOURCE,
    FLAG_UNKNOWN_EXTENT, FLAG_VECTOR, Item,
};
use smallvec::SmallVec;

pub use enter::Entry;
pub use history::History;
pub use recall::Recall;

use crate::device::Result;
use crate::message::{Name, Place, refuse};
use crate::pool::Block;
use crate::section::{POINTER_BYTES, Part, Shape};
use crate::session::Work;
use crate::table::{Attachment, Mapping, Presence};
use crate::transfer::{Plan, ResultSlot};
use crate::{Span, c_array};

/// The runtime's own copy of an item.
#[derive(Clone)]
pub struct Request {
    name: Name,
    base: usize,
    pointer: usize,
    descriptor_bytes: usize,
    action: u32,
    flags: u32,
    /// `None` if the item names no bytes, or has not been matched to any.
    pub shape: Option<Shape>,
}

impl Request {
    /// # Safety
    /// The item's name lives as long as the process. The memory that it names, and its pointer,
    /// are valid for its action until the directive's work is done. Every copy that the `data`
    /// modules make rests on this promise.
    pub unsafe fn new(item: &Item) -> Result<Request> {
        // SAFETY: the caller's promise.
        let (name, ranges) = unsafe {
            let ranges = c_array(item.ranges, item.rank as usize);
            (Name::new(item.name), ranges)
        };
        let mut request = Request {
            name,
            base: item.base as usize,
            pointer: item.pointer as usize,
            descriptor_bytes: item.descriptor_bytes as usize,
            action: item.action,
            flags: item.flags,
            shape: None,
        };
        if request.action == ACTION_ATTACH {
            request.base = 0;
            return Ok(request);
        }
        if ranges.iter().any(|range| range.count == COUNT_UNKNOWN) {
            request.flags |= FLAG_UNKNOWN_EXTENT;
        } else if request.has(FLAG_STATED_LENGTHS)
            && let Some(range) = ranges.iter().find(|range| range.count < 0)
        {
            let length = range.count;
            return refuse(format!(
                "the section '{name}' has the negative length {length}"
            ));
        }
        let is_empty = item.element_bytes == 0 || ranges.iter().any(|range| range.count <= 0);
        let is_null = request.base == 0 && request.action != ACTION_PRIVATE;
        if !(is_empty || is_null || request.has(FLAG_UNKNOWN_EXTENT)) {
            // SAFETY: the caller's promise, and no range is empty.
            request.shape =
                unsafe { Shape::new(request.base, item.element_bytes as usize, ranges) };
            if request.shape.is_none() {
                return refuse(format!("the section of '{name}' is larger than any memory"));
            }
        }
        Ok(request)
    }

    /// Whether it is a section of no elements.
    fn is_empty(&self) -> bool {
        self.shape.is_none()
            && self.base != 0
            && !self.has(FLAG_UNKNOWN_EXTENT)
            && self.action <= ACTION_CREATE
    }

    fn has(&self, flag: u32) -> bool {
        self.flags & flag != 0
    }
}

/// One request's claim on the mappings under one of its parts.
struct Hold {
    /// Its place among the directive's requests.
    request: usize,
    part: Part,
    /// The hull of the part, or as much of it as is mapped. Empty for a null row.
    span: Span,
    /// The host pointer that it attaches, or null.
    pointer: usize,
}

/// What a directive holds between its entry and its exit. Its vectors are reused, so that a
/// construct whose data is present allocates nothing.
#[derive(Default)]
pub struct Holdings {
    requests: Vec<Request>,
    /// In the order of their requests.
    holds: Vec<Hold>,
    private: Vec<Block>,
    results: Vec<ResultSlot>,
    /// Whether it reaches device memory from elsewhere, which the host may be able to read.
    has_foreign_memory: bool,
}

impl Holdings {
    /// Takes the items of a new directive.
    ///
    /// # Safety
    /// As for [`Request::new`].
    pub unsafe fn reset(&mut self, items: &[Item]) -> Result<()> {
        self.requests.clear();
        self.holds.clear();
        self.has_foreign_memory = false;
        for item in items {
            // SAFETY: the caller's promise.
            self.requests.push(unsafe { Request::new(item) }?);
        }
        Ok(())
    }

    /// Whether it has memory that a later directive could reuse.
    pub fn is_worth_keeping(&self) -> bool {
        self.requests.capacity() > 0
    }

    /// Whether host code could tell that the directive's work is unfinished.
    pub fn shows_on_host(&self) -> bool {
        self.has_foreign_memory || !self.results.is_empty()
    }

    /// The requests of `attach` and `detach` clauses.
    fn attachments(&self) -> impl Iterator<Item = &Request> {
        (self.requests.iter()).filter(|it| it.action == ACTION_ATTACH && it.pointer != 0)
    }

    /// The holds of each request that has any.
    fn by_request(&self) -> impl Iterator<Item = (&Request, &[Hold])> {
        let groups = self.holds.chunk_by(|one, next| one.request == next.request);
        groups.map(|holds| (&self.requests[holds[0].request], holds))
    }
}

/// A data region that this thread is inside, or a spare one.
pub struct Region {
    pub captures: capture::Duties,
    pub session: Option<&'static crate::session::Session>,
    pub place: Place,
    pub queue: i64,
    pub holdings: Holdings,
    /// From [`Holdings::context`].
    pub context: u64,
}

impl Work<'_> {
    /// The copies of a request's elements that lie in the mappings that `is_wanted` picks.
    fn plan(
        &self,
        request: &Request,
        holds: &[Hold],
        is_wanted: impl Fn(&Mapping) -> bool,
    ) -> Plan {
        let mut plan = Plan::default();
        let Some(shape) = &request.shape else {
            return plan;
        };
        let table = &self.state.table;
        for hold in holds.iter().filter(|hold| shape.holds_elements(hold.part)) {
            let mut stretches = SmallVec::<[(Span, &Mapping); 2]>::new();
            for mapping in table.overlapping(&hold.span).filter(|it| is_wanted(it)) {
                let both = common(&mapping.host, &hold.span);
                table.for_each_unattached(both, |span| stretches.push((span, mapping)));
            }
            if stretches.is_empty() {
                continue;
            }
            let section = shape.level(hold.part.level);
            if let [(span, mapping)] = &stretches[..]
                && *span == section.hull(hold.part.base)
            {
                section.for_each_line(hold.part.base, &mut |first, rows, pitch| {
                    let device = mapping.device(first.start);
                    plan.push_rows(first, device, rows, pitch, mapping.allocation());
                });
                continue;
            }
            section.for_each_run(hold.part.base, &mut |run| {
                let first = stretches.partition_point(|(span, _)| span.end <= run.start);
                let later = stretches[first..].iter();
                for (span, mapping) in later.take_while(|(span, _)| span.start < run.end) {
                    let both = common(span, &run);
                    let device = mapping.device(both.start);
                    plan.push(both.start, device, both.len(), mapping.allocation());
                }
            });
        }
        plan
    }

    /// # Safety
    /// The plan is of the request's own memory.
    unsafe fn copy_up(&mut self, plan: &Plan, request: &Request) -> Result<()> {
        // SAFETY: the promise made to `Request::new`.
        unsafe {
            match request.has(FLAG_STEADY_SOURCE) {
                true => self.upload_in_time(plan, request.name),
                false => self.upload(plan, request.name),
            }
        }
    }

    /// Sets the device's copy of each host pointer, in as few copies as their layout allows.
    fn write_pointers(&mut self, pointers: &[(usize, usize)], name: Name) -> Result<()> {
        let values: Vec<usize> = pointers.iter().map(|&(_, value)| value).collect();
        let mut plan = Plan::default();
        for (&(pointer, _), value) in pointers.iter().zip(&values) {
            if let Some(parent) = self.state.table.holding(pointer) {
                let (from, to) = (&raw const *value as usize, parent.device(pointer));
                plan.push(from, to, POINTER_BYTES, parent.allocation());
            }
        }
        // SAFETY: `values` outlives the call, and each pointer lies in a mapping.
        unsafe { self.upload(&plan, name) }
    }

    /// Attaches the pointers that have a device copy, and says whether any had to be written.
    fn attach_holds(
        &mut self,
        holds: &[Hold],
        descriptor_bytes: usize,
        flags: u32,
        name: Name,
    ) -> Result<bool> {
        let table = &mut self.state.table;
        let mut writes = Vec::new();
        for hold in holds.iter().filter(|hold| hold.pointer != 0) {
            if table.holding(hold.pointer).is_none() {
                continue;
            }
            let target = table.overlapping(&hold.span).next();
            let offset = target.map_or(0, |mapping| mapping.offset);
            // SAFETY: the promise made to `Request::new`.
            let host = unsafe { crate::section::read_pointer(hold.pointer) };
            let attachment = Attachment {
                value: host.wrapping_add(offset),
                target: hold.span.start,
                offset,
                is_span: flags & FLAG_SPAN != 0 && hold.part.level == 0,
                ends: (flags & FLAG_VECTOR != 0 && hold.part.level == 0)
                    // SAFETY: the same promise, which covers the whole vector.
                    .then(|| unsafe { vectors::ends(hold.pointer, offset) }),
            };
            let is_new = match flags & FLAG_IMPLICIT != 0 && hold.part.level == 0 {
                true => table.attach_implicitly(hold.pointer, attachment),
                false => table.attach(hold.pointer, attachment),
            };
            if is_new {
                writes.extend(attachment.words(hold.pointer));
                let bounds = (hold.pointer..hold.pointer + descriptor_bytes)
                    .step_by(POINTER_BYTES)
                    .skip(1);
                // SAFETY: the same promise, which covers the whole descriptor.
                writes.extend(
                    bounds.map(|word| (word, unsafe { crate::section::read_pointer(word) })),
                );
            }
        }
        self.write_pointers(&writes, name)?;
        Ok(!writes.is_empty())
    }

    /// A pointer that is no longer attached gets the host's value, if its parent stays.
    fn detach_pointers(
        &mut self,
        pointers: impl Iterator<Item = usize>,
        finalize: bool,
        name: Name,
    ) -> Result<()> {
        let mut writes = Vec::new();
        for pointer in pointers.filter(|&pointer| pointer != 0) {
            let table = &self.state.table;
            let last = (table.attachment(pointer)).filter(|&(_, count)| finalize || count == 1);
            if let Some((attachment, _)) = last
                && table.holding(pointer).is_some_and(|it| !it.is_unused())
            {
                let start = self.start_of_span(pointer, name)?;
                for (word, _) in attachment.words(pointer) {
                    // SAFETY: the promise made to `Request::new`.
                    let own = || unsafe { crate::section::read_pointer(word) };
                    writes.push((word, start.unwrap_or_else(own)));
                }
            }
            self.state.table.detach(pointer, finalize);
        }
        self.write_pointers(&writes, name)
    }

    /// `acc_attach`: does nothing unless the pointer and its target are both present.
    ///
    /// # Safety
    /// `pointer` is the address of a pointer.
    pub unsafe fn attach(&mut self, pointer: usize) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { self.attach_descriptor(pointer, 0) }
    }

    /// # Safety
    /// `pointer` is the address of a pointer, which starts a descriptor if that has any bytes.
    unsafe fn attach_descriptor(&mut self, pointer: usize, bytes: usize) -> Result<()> {
        // SAFETY: the caller's promise.
        let base = unsafe { crate::section::read_pointer(pointer) };
        let Some(target) = self.state.table.reached_from(base) else {
            return Ok(());
        };
        let hold = Hold {
            request: 0,
            part: target.whole().top(),
            span: target.host.clone(),
            pointer,
        };
        self.attach_holds(&[hold], bytes, 0, Name::NONE).map(drop)
    }

    /// # Safety
    /// `pointer` is the address of a pointer.
    pub unsafe fn detach(&mut self, pointer: usize, finalize: bool) -> Result<()> {
        self.detach_pointers([pointer].into_iter(), finalize, Name::NONE)
    }

    pub fn update(&mut self, holdings: &mut Holdings, regions: &[Region]) -> Result<()> {
        self.hold_mapped(holdings, regions, |request| !request.has(FLAG_IF_PRESENT))?;
        for (request, holds) in holdings.by_request() {
            let plan = self.plan(request, holds, |_| true);
            if request.action != ACTION_UPDATE_DEVICE {
                self.fetch_spans(holds, request.name, |_| true)?;
            }
            if !self.call.is_async() && request.shape.as_ref().is_some_and(Shape::is_plain) {
                (holds.iter()).for_each(|hold| self.state.table.level_integers(&hold.span));
            }
            // SAFETY: the promise made to `Request::new`.
            unsafe {
                match request.action {
                    ACTION_UPDATE_DEVICE => self.copy_up(&plan, request),
                    _ => self.download(&plan, request.name),
                }
            }?;
            if request.action == ACTION_UPDATE_DEVICE {
                self.send_lengths(holds, request.name)?;
            }
        }
        Ok(())
    }

    /// Makes a hold for each part that is wholly on the device. A part that is absent is an error
    /// if `is_required` says so.
    fn hold_mapped(
        &self,
        holdings: &mut Holdings,
        regions: &[Region],
        is_required: impl Fn(&Request) -> bool,
    ) -> Result<()> {
        for (index, request) in holdings.requests.iter_mut().enumerate() {
            if request.has(FLAG_UNKNOWN_EXTENT) && request.base != 0 {
                request.shape = self.shape_from_base(request.base, regions);
                if request.shape.is_none()
                    && is_required(request)
                    && !self.is_named_empty(request.base, regions)
                {
                    return self.refuse_absent(request, None);
                }
            }
            let first = holdings.holds.len();
            request.add_holds(index, &mut holdings.holds);
            for hold in &mut holdings.holds[first..] {
                match self.state.table.presence(&hold.span) {
                    Presence::Present | Presence::Scattered => {}
                    Presence::Partial => self.narrow(request, hold)?,
                    Presence::Absent if hold.part.base == 0 => {}
                    Presence::Absent if is_required(request) => {
                        return self.refuse_absent(request, Some(&hold.span));
                    }
                    Presence::Absent => hold.let_go(),
                }
                let mut mappings = self.state.table.overlapping(&hold.span);
                holdings.has_foreign_memory |= mappings.any(|it| it.block.is_none());
            }
        }
        Ok(())
    }
}

pub fn common(first: &Span, second: &Span) -> Span {
    first.start.max(second.start)..first.end.min(second.end)
}
