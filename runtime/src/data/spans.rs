//! C++ spans that device code has assigned. A length means nothing beside another span's pointer,
//! so the two leave the device together.

use super::Hold;
use crate::device::Result;
use crate::message::Name;
use crate::section::read_pointer;
use crate::session::Work;
use crate::table::Mapping;

impl Work<'_> {
    /// The host's address for where the attached span starts, if device code may have assigned it.
    pub(super) fn start_of_span(&mut self, span: usize, name: Name) -> Result<Option<usize>> {
        let table = &self.state.table;
        let attachment = (table.attachment(span).map(|it| it.0))
            .filter(|it| it.is_span && table.is_pointer_ahead(span));
        let Some(attachment) = attachment else {
            return Ok(None);
        };
        let Some(moved) = self.moved_pointer(span, name)? else {
            return Ok(Some(attachment.host_value()));
        };
        let table = &self.state.table;
        let past_the_end = || Some(table.host_address(moved.wrapping_sub(1))? + 1);
        let start = table.host_pointer(moved).or_else(past_the_end);
        Ok(start.or(Some(moved)))
    }

    /// Goes with a download from the mappings that `is_wanted` picks, which skips attached pointers.
    pub(super) fn fetch_spans(
        &mut self,
        holds: &[Hold],
        name: Name,
        is_wanted: impl Fn(&Mapping) -> bool,
    ) -> Result<()> {
        let table = &self.state.table;
        let spans = holds.iter().flat_map(|it| table.spans(it.span.clone()));
        for span in Vec::from_iter(spans.filter(|&it| table.holding(it).is_some_and(&is_wanted))) {
            // SAFETY: the promise made to `Request::new`, whose action writes the memory around it.
            unsafe {
                if let Some(start) = self.start_of_span(span, name)?
                    && start != read_pointer(span)
                {
                    (span as *mut usize).write_unaligned(start);
                }
            }
        }
        Ok(())
    }
}
