//! Which loops ended up along neighbouring threads.

use std::collections::BTreeSet;

use accc_ir::Span;

use crate::program::{Node, Program, Walk, Workers};

impl Program {
    /// By the span of their first value. With no plan for a device, there are none.
    pub fn lane_loops(&self) -> BTreeSet<Span> {
        let mut found = BTreeSet::new();
        for plan in self
            .regions
            .values()
            .filter_map(|region| region.device.as_ref())
        {
            (plan.versions.iter().take(1)).for_each(|version| add(&version.body, &mut found));
        }
        found
    }
}

fn add(nodes: &[Node], found: &mut BTreeSet<Span>) {
    for node in nodes {
        match node {
            Node::If {
                then, otherwise, ..
            } => {
                add(then, found);
                add(otherwise, found);
            }
            Node::While { body, .. } | Node::For { body, .. } => add(body, found),
            Node::Launch(launch) => add(&launch.body, found),
            Node::Specialised {
                launch, otherwise, ..
            } => {
                add(&launch.body, found);
                add(otherwise, found);
            }
            Node::Spread {
                over,
                loops,
                walk,
                body,
                ..
            } => {
                let fastest = match (over, walk) {
                    (Workers::Teams, _) => 0,
                    (_, Walk::Squares) => 2,
                    _ => 1,
                };
                found.extend(loops.iter().rev().take(fastest).map(|it| it.start.span));
                add(body, found);
            }
            Node::Contract(product) => {
                let loops = product.left.loops.iter().chain(&product.right.loops);
                found.extend(loops.chain(&product.depth).map(|it| it.start.span));
            }
            _ => {}
        }
    }
}
