//! Makes the mappings that a directive lacks.

use std::cmp::Reverse;
use std::sync::Arc;

use accc_abi::FLAG_KEEPS_NEIGHBOURS;

use super::{Hold, Request};
use crate::device::{ALIGNMENT, Result};
use crate::events::Kind;
use crate::memory::FirstUse;
use crate::session::Work;
use crate::table::Mapping;
use crate::{Span, check};

/// A mapping to be made.
struct Wanted<'a> {
    span: Span,
    /// The lowest of the holds that it serves.
    hold: &'a Hold,
    /// Whether that hold's request says which of its bytes mean anything.
    is_alone: bool,
}

/// Holds that overlap share one mapping.
fn merge(mut absent: Vec<&Hold>) -> Vec<Wanted<'_>> {
    absent.sort_by_key(|hold| hold.span.start);
    let mut merged: Vec<Wanted> = Vec::new();
    for hold in absent {
        match merged.last_mut() {
            Some(last) if hold.span.start < last.span.end => {
                last.is_alone = false;
                last.span.end = last.span.end.max(hold.span.end);
            }
            _ => merged.push(Wanted {
                span: hold.span.clone(),
                hold,
                is_alone: true,
            }),
        }
    }
    merged
}

/// Whether two mappings that follow each other share an allocation, laid out as on the host.
/// Sections of one array must, for a kernel has one base for it. Rows do when little lies between
/// them, so that they travel together, and yet each can be deleted on its own. So do the members
/// of a common block, which another procedure may know as one array.
fn share_allocation(first: &Wanted, next: &Wanted, requests: &[Request]) -> bool {
    let (ours, theirs) = (first.hold.part, next.hold.part);
    if ours.level == 0 || theirs.level == 0 {
        let is_member = |it: &Wanted| requests[it.hold.request].has(FLAG_KEEPS_NEIGHBOURS);
        return ours.base == theirs.base
            || first.span.end == next.span.start && is_member(first) && is_member(next);
    }
    let gap = next.span.start - first.span.end;
    first.hold.request == next.hold.request && gap <= ALIGNMENT.max(first.span.len() / 8)
}

impl Work<'_> {
    /// The mapping's span is absent and not empty.
    pub fn map(&mut self, mapping: Mapping) {
        if mapping.block.is_none() {
            check::adopt(&mapping);
        }
        self.note_mapping(Kind::CREATE, &mapping);
        self.state.history.note_made(&mapping);
        self.state.table.insert(mapping);
    }

    pub(super) fn note_mapping(&self, kind: Kind, mapping: &Mapping) {
        let (host, bytes) = (mapping.host.start, mapping.host.len());
        self.note_memory(kind, mapping.name, host, mapping.device(host), bytes);
    }

    /// The new mappings have no counts yet, and are born of the current directive.
    pub(super) fn create(
        &mut self,
        absent: Vec<&Hold>,
        requests: &[Request],
        items: &[accc_abi::Item],
        first_use: FirstUse,
    ) -> Result<()> {
        for group in merge(absent).chunk_by(|first, next| share_allocation(first, next, requests)) {
            let (start, end) = (group[0].span.start, group[group.len() - 1].span.end);
            let name = requests[group[0].hold.request].name;
            let largest = group.iter().min_by_key(|it| Reverse(it.span.len()));
            let aligned = largest.unwrap_or(&group[0]).hold.part.base;
            let (block, device) =
                self.allocate_like(aligned, start, end - start, name, first_use)?;
            let block = Arc::new(block);
            for wanted in group {
                let request = &requests[wanted.hold.request];
                let device = device + (wanted.span.start - start);
                let mut mapping =
                    Mapping::new(wanted.span.clone(), device, request.name, self.call.place);
                mapping.block = Some(Arc::clone(&block));
                mapping.birth = self.state.directives;
                if wanted.hold.part.level == 0 {
                    mapping.base = request.base;
                    mapping.element_bytes = items[wanted.hold.request].element_bytes as usize;
                    let shape = request.shape.as_ref().filter(|shape| {
                        let says_all = wanted.is_alone || shape.has_pointers();
                        says_all && !shape.is_plain() && shape.hull() == wanted.span
                    });
                    mapping.shape = shape.cloned().map(Box::new);
                }
                // SAFETY: the directive's items are valid while it runs.
                unsafe { check::map(&mapping, &items[wanted.hold.request], wanted.hold.part) };
                self.map(mapping);
            }
        }
        Ok(())
    }
}
