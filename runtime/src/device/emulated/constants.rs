//! Read-only static data, where a kernel's string literals and constant tables lie.

use crate::Span;

/// The read-only segments of the loaded objects, listed when first needed.
#[derive(Default)]
pub struct Constants(Option<Vec<Span>>);

impl Constants {
    pub fn contains(&mut self, address: usize) -> bool {
        let segments = self.0.get_or_insert_with(crate::segments::constant);
        segments.iter().any(|segment| segment.contains(&address))
    }
}
