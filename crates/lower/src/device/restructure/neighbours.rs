//! Moves a nest down past statements that it has nothing to do with, to the side of a later nest
//! with which it fuses.

use accc_ir::{Block, Span, Stmt};

use super::accesses::Accesses;
use crate::device::Planner;
use crate::uses::as_parallel;

/// Counted in statements, declarations included.
const FARTHEST: usize = 32;

impl Planner<'_, '_> {
    /// Gives the places of the nests that it moved.
    pub(super) fn bring_together(&mut self, block: &mut Block) -> Vec<Span> {
        let mut moved = Vec::new();
        for from in (0..block.len()).rev() {
            if let Some(partner) = self.distant_partner(block, from) {
                moved.push(block[from].span);
                block[from..partner].rotate_left(1);
            }
        }
        moved
    }

    fn distant_partner(&mut self, block: &[Stmt], from: usize) -> Option<usize> {
        let nest = &block[from..=from];
        as_parallel(&nest[0])?;
        let own = Accesses::of(self.lowerer, nest)?;
        let mut has_passed_nest = false;
        for position in (from + 1..block.len()).take(FARTHEST) {
            let next = &block[position..=position];
            let other = Accesses::of(self.lowerer, next)?;
            let is_nest = as_parallel(&next[0]).is_some();
            let shares_array = (own.elements.keys()).any(|it| other.elements.contains_key(it));
            if is_nest && shares_array && self.would_fuse(&nest[0], &next[0]) {
                let mut earlier = block[..from].iter().rev().take(FARTHEST);
                let previous = earlier.find(|it| as_parallel(it).is_some());
                let is_worth_it = has_passed_nest
                    && !previous.is_some_and(|it| self.would_fuse(it, &nest[0]))
                    && self.lowerer.arrays_lie_apart(&block[from..position]);
                return is_worth_it.then_some(position);
            }
            if self.disturbs(&own, &other) || self.disturbs(&other, &own) {
                return None;
            }
            has_passed_nest |= is_nest;
        }
        None
    }

    fn would_fuse(&mut self, first: &Stmt, second: &Stmt) -> bool {
        (self.fuse(vec![first.clone()], vec![second.clone()], true)).is_some()
    }

    /// A pointer may lead to any variable that has escaped.
    pub(in crate::device) fn disturbs(&self, writer: &Accesses, reader: &Accesses) -> bool {
        let mut changed = writer.uses.written.iter().chain(&writer.stored);
        changed.any(|it| reader.uses.mentioned.contains(it))
            || (writer.uses.mentioned.iter())
                .any(|it| self.escaped.contains(it) && !writer.elements.contains_key(it))
    }
}
