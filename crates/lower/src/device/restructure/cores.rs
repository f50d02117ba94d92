//! The same rewriting for the CPU, where it holds only for arrays that the language keeps apart.

use std::collections::BTreeSet;

use accc_ir::{Block, Compute, Span, Stmt, StmtKind};

use super::Piece;
use crate::build::{all_of, either};
use crate::device::Planner;
use crate::uses::{as_parallel, has_parallel_loop};
use crate::{Lowerer, Version};

impl Lowerer<'_> {
    /// Gives the new body, and what to say of it.
    pub fn restructure_for_cores(
        &mut self,
        compute: &Compute,
        span: Span,
        version: &Version,
    ) -> (Block, Vec<(Span, String)>) {
        let (uses, mut items, mut remarks) = (self.uses(&version.body), Vec::new(), Vec::new());
        let mut planner = Planner::new(self, compute, span, &mut items, version);
        planner.outside_kernels = uses
            .free()
            .filter(|it| !uses.written.contains(it))
            .collect();
        (
            planner.for_cores(version.body.clone(), &mut remarks),
            remarks,
        )
    }
}

impl Planner<'_, '_> {
    fn for_cores(&mut self, block: Block, remarks: &mut Vec<(Span, String)>) -> Block {
        let mut done = Vec::new();
        for mut piece in self.fuse_alike(block) {
            if piece.is_changed() && self.lowerer.arrays_lie_apart(&piece.original) {
                remarks.append(&mut piece.remarks);
                done.extend(under_conditions(piece));
                continue;
            }
            for mut stmt in piece.as_written().clone() {
                if as_parallel(&stmt).is_none() && has_parallel_loop(std::slice::from_ref(&stmt)) {
                    for inner in stmt.blocks_mut() {
                        *inner = self.for_cores(std::mem::take(inner), remarks);
                    }
                }
                done.push(stmt);
            }
        }
        done
    }
}

fn under_conditions(piece: Piece) -> Block {
    let Some(condition) = all_of(piece.conditions) else {
        return piece.rewritten;
    };
    // Later statements may use what these declare.
    let (mut block, mut declared) = (Vec::new(), BTreeSet::new());
    let [then, otherwise] = [piece.rewritten, piece.original].map(|mut side| {
        side.retain(|stmt: &Stmt| match stmt.kind {
            StmtKind::Declare { variable, .. } => {
                block.extend(declared.insert(variable).then(|| stmt.clone()));
                false
            }
            _ => true,
        });
        side
    });
    block.push(either(condition, then, otherwise));
    block
}
