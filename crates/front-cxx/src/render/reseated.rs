//! A host's span that a region assigns holds a device address, which goes back only where a clause maps it.

use accc_source::Span;

use super::effects::{escaping, reseats};
use super::expr::is_own_member;
use super::{Renderer, reached};
use crate::clang::Cursor;
use crate::{Result, error};

/// Whether the host may read the variable once the region has run.
fn outlives(variable: Cursor, region: Span, function: Cursor) -> bool {
    let is_own = variable.parent() == Some(function)
        && !variable.has_static_storage()
        && !variable.ty().is_reference()
        && !variable.is_binding();
    let comes_later = |part: Cursor| {
        let Span { start, end } = part.extent();
        match part.kind() {
            "DeclRefExpr" => start >= region.end && part.referenced() == Some(variable),
            "ForStmt" | "CXXForRangeStmt" | "WhileStmt" | "DoStmt" => {
                let body = part.children().into_iter().map(Cursor::extent);
                let declares = |it: Span| it.start <= variable.offset() && region.end <= it.end;
                start < region.start && region.end <= end && !body.into_iter().any(declares)
            }
            "LabelStmt" => (variable.offset()..region.start).contains(&start),
            _ => false,
        }
    };
    !is_own || function.descendants().any(comes_later) || escaping(function).contains(&variable)
}

impl<'u> Renderer<'u> {
    /// Whether some region may have assigned a lasting copy of the span, which the host's value then belies.
    pub(super) fn may_be_reseated(&self, span: Cursor<'u>) -> bool {
        let mapped = &self.survey.mapped_whole;
        let may_last = match span.is_variable() {
            true => mapped.contains_key(&span.name()),
            false => {
                let mut pieces = self.shadow.sites.iter().flat_map(|it| &it.pieces);
                !mapped.is_empty() || pieces.any(|it| self.shadow.source.snippet(it.span) == "this")
            }
        };
        let calls = || {
            let has_span = |call: &Cursor| call.arguments().iter().any(|it| it.ty().is_std("span"));
            let parts = reached::parts(self.all_directed_code());
            Vec::from_iter(parts.filter(|it| it.kind() == "CallExpr" && has_span(it)))
        };
        may_last && (self.calls_with_spans.get_or_init(calls).iter()).any(|&it| reseats(it, span))
    }

    /// `site` is the region's directive.
    pub(super) fn check_reseated_spans(&self, site: usize, region: Cursor<'u>) -> Result<()> {
        let (shadow, extent) = (self.shadow, region.extent());
        let sites = &shadow.sites[site..shadow.sites_within(extent).end];
        // A private one, or one in an object that a clause maps, has a place on the device.
        let is_listed = |text: &str| {
            let mut pieces = sites.iter().flat_map(|it| &it.pieces);
            self.survey.mapped_whole.contains_key(text)
                || pieces
                    .any(|it| !shadow.has_section(it) && shadow.source.snippet(it.span) == text)
        };
        for span in region.descendants().filter(|it| it.ty().is_std("span")) {
            let (Some(root), Some(named), Some(function)) =
                (self.host_root(span), span.referenced(), self.body.function)
            else {
                continue;
            };
            let is_lost = reseats(region, named)
                && !is_listed(&root.name())
                && !(is_own_member(span) && is_listed("this"))
                && (root != named || outlives(root, extent, function));
            if is_lost {
                let message = format!(
                    "this region assigns the span `{}`, which may be read after it",
                    shadow.snippet(span.extent())
                );
                let note = "the host cannot use a device address; assign to a span declared inside the region";
                return Err(Box::new(
                    error("unsupported", self.span(span), message).with_note(note),
                ));
            }
        }
        Ok(())
    }
}
