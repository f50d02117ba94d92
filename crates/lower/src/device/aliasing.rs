//! Works out when a kernel's pointers may be `restrict`, which lets the CUDA compiler start the
//! loads of several iterations before the first store.

use std::collections::BTreeSet;

use accc_ir::{Callee, ExprKind, Origin, Stmt, VarId, visit};

use super::Planner;
use crate::program::{Launch, Node, Residence};
use crate::uses::Uses;

impl Planner<'_, '_> {
    /// The parameters that may be `restrict`, and the pairs of items that must lie apart for it.
    pub(super) fn restrictable(
        &self,
        source: &[Stmt],
        uses: &Uses,
    ) -> (BTreeSet<VarId>, Vec<(usize, usize)>) {
        let variables = &self.lowerer.module.variables;
        let reaches_memory = |variable: &VarId| {
            let declared = &variables[*variable];
            (declared.ty.is_pointer() || declared.ty.is_aggregate())
                && !matches!(declared.origin, Origin::Constant(_))
        };
        let pointers: BTreeSet<VarId> = uses.free().filter(reaches_memory).collect();
        let stores_anywhere = uses.has_other_effects || !uses.stored_through.is_subset(&pointers);
        let is_stored_to = |variable: VarId| {
            stores_anywhere
                || uses.stored_through.contains(&variable)
                || uses.written.contains(&variable)
        };
        let item_of = |variable: VarId| match self.residence.get(&variable)? {
            Residence::Translated(item) => Some(*item),
            Residence::Device(item) if variables[variable].ty.is_aggregate() => Some(*item),
            _ => None,
        };
        let is_held_in_memory =
            |variable: &VarId| variables[*variable].ty.is_pointer() && self.is_on_device(*variable);
        if self.makes_pointers(source, &mut BTreeSet::new())
            || pointers.iter().any(is_held_in_memory)
        {
            return Default::default();
        }
        let mut apart = Vec::new();
        for (&first, &second) in pointers.iter().flat_map(|first| {
            pointers
                .range(first..)
                .skip(1)
                .map(move |second| (first, second))
        }) {
            let (one, other) = (&variables[first], &variables[second]);

            // A plain pointer may be derived from a `restrict` one.
            let are_distinct = (one.ty.is_aggregate() && other.ty.is_aggregate())
                || (one.unaliased && other.unaliased);
            if are_distinct || !(is_stored_to(first) || is_stored_to(second)) {
                continue;
            }
            match (item_of(first), item_of(second)) {
                (Some(first), Some(second)) if self.known_apart.contains(&(first, second)) => {}
                (Some(first), Some(second)) if self.is_main => apart.push((first, second)),
                _ => return Default::default(),
            }
        }
        (pointers, apart)
    }

    /// Lists the `restrict` arrays in which a team's lanes may hand each other values.
    pub(super) fn share_written_arrays(&self, source: &[Stmt], uses: &Uses, launch: &mut Launch) {
        if !has_barrier(&launch.body) {
            return;
        }
        let mut pointers = Vec::from_iter(launch.restricted.iter().copied());
        let lowerer = &self.lowerer;
        let stored = (lowerer.effects).stored_through(lowerer.module, source, &pointers);
        pointers.retain(|it| stored.contains(it) || uses.written.contains(it));
        launch.exchanged = pointers;
    }

    /// Whether the code may use a pointer that does not derive from the kernel's parameters.
    fn makes_pointers(&self, block: &[Stmt], seen: &mut BTreeSet<accc_ir::FunctionId>) -> bool {
        let mut found = false;
        visit::expressions(block, &mut |expr| {
            found |= match &expr.kind {
                ExprKind::Element { .. } | ExprKind::Member { .. } => expr.ty.is_pointer(),
                ExprKind::Convert(operand) => expr.ty.is_pointer() && !operand.ty.is_pointer(),
                ExprKind::Call {
                    callee: Callee::Function(callee),
                    arguments,
                } => match &self.lowerer.module.functions[*callee].body {
                    Some(body) => seen.insert(*callee) && self.makes_pointers(body, seen),
                    None => !arguments.iter().all(|argument| argument.ty.is_arithmetic()),
                },
                _ => false,
            };
        });
        found
    }
}

fn has_barrier(nodes: &[Node]) -> bool {
    nodes.iter().any(|node| match node {
        Node::Sync => true,
        Node::If {
            then, otherwise, ..
        } => has_barrier(then) || has_barrier(otherwise),
        Node::While { body, .. } | Node::For { body, .. } | Node::Spread { body, .. } => {
            has_barrier(body)
        }
        _ => false,
    })
}
