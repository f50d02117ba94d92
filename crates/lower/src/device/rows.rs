//! Describes the loops that a team's lanes share, so that the stub can size the team.

use accc_analysis::stride::{Stride, Strides};
use accc_ir::{Expr, ExprKind, visit};

use super::Planner;
use super::restructure::accesses::Accesses;
use crate::Lowerer;
use crate::nest::{Nest, iterations_of};
use crate::program::Rows;

/// A row that starts where its team's own values say, as a red-black sweep's does, is taken to start after one step.
pub fn estimate(planner: &Planner, nest: &Nest) -> Option<Expr> {
    let mut loops = nest.loops.clone();
    for header in &mut loops {
        if header.step.as_int() > Some(1) && planner.hint(header.start.clone()).is_none() {
            header.start = header.step.clone().convert(&header.start.ty);
        }
    }
    planner.hint(iterations_of(&loops, nest.loops[0].start.span))
}

pub fn classify(lowerer: &Lowerer, nests: &[Nest]) -> Rows {
    let [nest] = nests else { return Rows::Stream };
    let (strides, mut gathered, mut streamed) = (Strides::within(&nest.body), 0, 0);
    visit::expressions(&nest.body, &mut |expr| {
        if matches!(expr.kind, ExprKind::Element { .. }) {
            match strides.of(expr, nest.fastest_index()) {
                Stride::Invariant => {}
                Stride::Irregular => gathered += 1,
                _ => streamed += 1,
            }
        }
    });
    let updates = |it: Accesses| (it.stored.iter()).any(|array| it.elements[array].len() > 1);
    if gathered > 2 * streamed {
        Rows::Gather
    } else if nest.reductions.is_empty() && Accesses::of(lowerer, &nest.body).is_some_and(updates) {
        Rows::Update
    } else {
        Rows::Stream
    }
}
