//! The elements that a piece of code reaches, for passes that compare them as they are written.

use std::collections::{BTreeMap, BTreeSet};

use accc_analysis::stride::{Stride, element_stride};
use accc_ir::{
    BinaryOp, Callee, Expr, ExprKind, Loop, Origin, Stmt, StmtKind, Subscript, VarId, visit,
};

use crate::Lowerer;
use crate::uses::{Uses, any_statement};

pub struct Accesses {
    pub uses: Uses,
    /// Every mention of each array that the code does not declare.
    pub elements: BTreeMap<VarId, Vec<Expr>>,
    /// The arrays among those that it stores to.
    pub stored: BTreeSet<VarId>,
}

/// The array, or pointer, that an element is taken straight from.
pub fn array_of(element: &Expr) -> Option<VarId> {
    let ExprKind::Element { base, .. } = &element.kind else {
        return None;
    };
    match &base.kind {
        ExprKind::AddressOf(array) if array.ty.is_aggregate() => array.as_variable(),
        _ => base.as_variable(),
    }
}

/// None for anything but an element.
pub fn subscripts_of(element: &Expr) -> &[Subscript] {
    match &element.kind {
        ExprKind::Element { subscripts, .. } => subscripts,
        _ => &[],
    }
}

impl Accesses {
    /// `None` if the code jumps, calls a routine, or reaches memory in any way but by subscripts.
    pub fn of(lowerer: &Lowerer, block: &[Stmt]) -> Option<Self> {
        let uses = Uses::of(block, &lowerer.effects);
        let mut elements = BTreeMap::<VarId, Vec<Expr>>::new();
        let (mut is_plain, mut unsubscripted) = (true, 0);
        visit::expressions(block, &mut |expr| match &expr.kind {
            ExprKind::Element { .. } => {
                unsubscripted -= 1;
                let array = array_of(expr).filter(|&array| {
                    let declared = &lowerer.module.variables[array];
                    declared.ty.is_aggregate() || declared.origin != Origin::Local
                });
                is_plain &= array.is_some() && !expr.ty.is_pointer();
                if let Some(array) = array.filter(|array| !uses.declared.contains(array)) {
                    elements.entry(array).or_default().push(expr.clone());
                }
            }
            ExprKind::Variable(_) if expr.ty.is_pointer() || expr.ty.is_aggregate() => {
                unsubscripted += 1
            }
            ExprKind::AddressOf(place) => is_plain &= place.as_variable().is_some(),
            ExprKind::Call {
                callee: Callee::Function(_),
                ..
            } => is_plain = false,
            _ => is_plain &= !expr.ty.is_pointer(),
        });
        let jumps = any_statement(block, |stmt| {
            !stmt.jump_targets().is_empty() || matches!(stmt.kind, StmtKind::Label(_))
        });
        let stored = (elements.keys().copied())
            .filter(|array| uses.written.contains(array) || uses.stored_through.contains(array))
            .collect();
        let is_plain = is_plain && unsubscripted == 0 && !jumps;
        (is_plain && !uses.has_other_effects && uses.escaped.is_empty()).then_some(Self {
            uses,
            elements,
            stored,
        })
    }

    /// The scalars that it assigns and does not declare.
    pub fn scalars_written(&self) -> impl Iterator<Item = VarId> {
        (self.uses.written_outside()).filter(|variable| !self.stored.contains(variable))
    }

    /// The one element by which the array is always named, if the code changes nothing that its
    /// address depends on.
    pub fn only_element(&self, array: VarId) -> Option<&Expr> {
        let (first, others) = self.elements.get(&array)?.split_first()?;
        let is_steady = (first.operands().into_iter().skip(1))
            .flat_map(Expr::variables)
            .all(|it| !self.uses.written.contains(&it) && !self.stored.contains(&it));
        (is_steady && others.iter().all(|other| other == first)).then_some(first)
    }
}

/// Whether each iteration of these parallel loops has the element to itself, or shares it only with
/// others that store the same value there.
pub fn is_own(element: &Expr, loops: &[Loop], body: &[Stmt]) -> bool {
    is_own_given(element, loops, body, &|_| true)
}

/// Whether no other iteration reaches the element at all. `written` is what the body assigns.
pub fn is_unshared(
    element: &Expr,
    loops: &[Loop],
    body: &[Stmt],
    written: &BTreeSet<VarId>,
) -> bool {
    let may_differ = |value: &Expr| {
        value.any(&|part| matches!(part.kind, ExprKind::Element { .. }))
            || !value.variables().is_disjoint(written)
            || loops.iter().all(|header| value.mentions(header.index))
    };
    is_own_given(element, loops, body, &may_differ)
}

/// Only stores of a value that `counts` are evidence.
fn is_own_given(
    element: &Expr,
    loops: &[Loop],
    body: &[Stmt],
    counts: &impl Fn(&Expr) -> bool,
) -> bool {
    let ExprKind::Element { subscripts, .. } = &element.kind else {
        return false;
    };
    let has_dimension = |header: &Loop| {
        (subscripts.iter()).any(|it| shifted(&it.index).as_variable() == Some(header.index))
    };
    let moves = |header: &Loop| {
        matches!(
            element_stride(element, header.index, &[]),
            Stride::Constant(_) | Stride::Symbolic { .. }
        )
    };
    // Iterations that are independent, and that all store, store to different places.
    loops.iter().all(has_dimension)
        || (loops.iter().all(moves) && is_always_stored(element, body, counts))
}

/// Whether the body stores to the element under no condition but its loops' own.
fn is_always_stored(element: &Expr, body: &[Stmt], counts: &impl Fn(&Expr) -> bool) -> bool {
    body.iter().any(|stmt| match &stmt.kind {
        StmtKind::Assign { place, value } => place == element && counts(value),
        StmtKind::Loop(inner) => is_always_stored(element, &inner.body, counts),
        _ => false,
    })
}

/// The value without a constant that is added to it.
fn shifted(index: &Expr) -> &Expr {
    match &index.kind {
        ExprKind::Binary(BinaryOp::Add | BinaryOp::Subtract, value, shift)
            if shift.as_int().is_some() =>
        {
            shifted(value)
        }
        _ => index,
    }
}

/// How often each variable is read, leaving out a loop's reads of its own index.
#[derive(Default)]
pub struct Reads {
    counts: BTreeMap<VarId, usize>,
    indices: BTreeSet<VarId>,
}

impl Reads {
    pub fn of(block: &[Stmt]) -> Self {
        let mut reads = Self::default();
        reads.add(block, &mut Vec::new());
        reads
    }

    fn add(&mut self, block: &[Stmt], indices: &mut Vec<VarId>) {
        for stmt in block {
            let assigns_scalar = matches!(&stmt.kind, StmtKind::Assign { place, .. } if place.as_variable().is_some());
            for expr in stmt.expressions().into_iter().skip(assigns_scalar.into()) {
                expr.walk(&mut |part| {
                    if let Some(read) = part.as_variable().filter(|it| !indices.contains(it)) {
                        *self.counts.entry(read).or_default() += 1;
                    }
                });
            }
            let depth = indices.len();
            if let StmtKind::Loop(counted) = &stmt.kind {
                indices.push(counted.index);
                self.indices.insert(counted.index);
            }
            (stmt.blocks().into_iter()).for_each(|inner| self.add(inner, indices));
            indices.truncate(depth);
        }
    }

    pub fn count(&self, variable: VarId) -> usize {
        self.counts.get(&variable).copied().unwrap_or(0)
    }

    pub fn is_only_an_index(&self, variable: VarId) -> bool {
        self.indices.contains(&variable) && self.count(variable) == 0
    }
}
