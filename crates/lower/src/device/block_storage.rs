//! Moves the locals that a team shares from the workspace to its block's shared memory, if their
//! sizes are fixed and small.

use accc_ir::Stmt;

use super::Planner;
use super::launch::Draft;
use crate::program::{BlockStorage, Layout, Scratch, Shape};
use crate::uses::as_parallel;

/// A block may declare 48 KiB, of which reductions need some.
const MOST_BYTES: u64 = 32 << 10;
/// Teams with less than this share a block.
const USUAL_BYTES: u64 = 8 << 10;
const MOST_TEAMS: u64 = 128;

impl Planner<'_, '_> {
    pub(super) fn keep_in_block(
        &mut self,
        source: &[Stmt],
        draft: &Draft,
        scratch: &mut Vec<Scratch>,
    ) -> Option<BlockStorage> {
        let (mut locals, mut bytes) = (Vec::new(), 0);
        scratch.retain(|it| {
            let is_shared = it.layout == Layout::PerTeam && Some(it.variable) != draft.space;
            let size = (it.bytes.as_int())
                .and_then(|size| {
                    u64::try_from(size.max(1))
                        .ok()?
                        .checked_next_multiple_of(16)
                })
                .filter(|&size| is_shared && size <= MOST_BYTES - bytes);
            if let Some(size) = size {
                locals.push((it.variable, bytes));
                bytes += size;
            }
            size.is_none()
        });
        if locals.is_empty() {
            return None;
        }
        if let Some(outer) = source.iter().find_map(as_parallel) {
            let names = self.names_of(&Vec::from_iter(locals.iter().map(|it| it.0)));
            let text = format!("CUDA shared memory used for {names}");
            self.lowerer.schedule.note(outer, text);
        }
        let teams = match draft.shape {
            Shape::Teams { .. } => 1 << (USUAL_BYTES / bytes).clamp(1, MOST_TEAMS).ilog2(),
            _ => 1,
        };
        // An odd number of 16-byte words starts neighbouring teams in different banks.
        Some(BlockStorage {
            locals,
            bytes: bytes | 16,
            teams,
        })
    }
}
