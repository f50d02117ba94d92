//! Finds the elements that a thread can move for four iterations at once: narrow neighbours with
//! one instruction, those that a transpose reads, through shared memory, or those that it updates.

use std::collections::BTreeMap;

use accc_analysis::stride::{Stride, Strides};
use accc_ir::{BinaryOp, Block, Expr, ExprKind, Loop, Origin, StmtKind, Type, VarId, visit};

use super::Planner;
use super::prefetch::{is_arithmetic, substituted};
use super::restructure::accesses::Reads;
use crate::nest::is_scattered;
use crate::program::{Launch, Node, Packet, Walk, Workers};
use crate::uses::{Root, any_statement, root};

/// Wider elements fill the bus as they are.
const WIDEST: u64 = 4;
/// Each byte of an iteration takes a kilobyte of shared memory.
const MOST_TURNED_BYTES: u64 = 24;
/// Each takes up to eight registers.
const MOST_UPDATED: usize = 4;

impl Planner<'_, '_> {
    pub(super) fn use_packets(&mut self, launch: &mut Launch) {
        let Some(Node::Spread {
            over: Workers::Threads,
            loops,
            walk,
            body,
        }) = launch.body.last()
        else {
            return;
        };
        let Some(body) = crate::program::statements_of(body) else {
            return;
        };
        if !self.lowerer.restructures || any_statement(&body, |it| !it.jump_targets().is_empty()) {
            return;
        }
        let (packets, note) = match (walk, &loops[..]) {
            (Walk::Runs, [header]) => (
                self.neighbours(header, &body, launch),
                "Aligned arrays move four elements at a time",
            ),
            (Walk::Runs, _) => (
                Some(self.updated(loops, &body, launch)),
                "Arrays that are updated in place are loaded for four iterations at a time",
            ),
            (Walk::Squares, [.., fastest]) => (
                self.turned(fastest, &body, launch),
                "CUDA shared memory used to turn the tiles that are read",
            ),
            _ => return,
        };
        if let Some(packets) = packets.filter(|it| !it.is_empty()) {
            self.lowerer.schedule.note(&loops[0], note.to_owned());
            launch.packets = packets;
        }
    }

    /// The CUDA compiler cannot tell that a thread's layers differ, so each load would wait behind the
    /// store of the layer before.
    fn updated(&self, loops: &[Loop], body: &Block, launch: &Launch) -> Vec<Packet> {
        let definitions = self.definitions(body);
        let mut packets = Vec::<Packet>::new();
        for stmt in body {
            let StmtKind::Assign { place, .. } = &stmt.kind else {
                continue;
            };
            let home = substituted(place, &definitions);
            if matches!(place.kind, ExprKind::Element { .. })
                && loops.iter().all(|it| home.mentions(it.index))
                && packets.iter().all(|it| it.place != *place)
            {
                let packet = self.packet_at(place, home, body, launch);
                packets.extend(packet.filter(|it| it.is_loaded && it.is_stored));
            }
        }
        packets.truncate(MOST_UPDATED);
        packets
    }

    /// The integers that the body sets once, before any use, and from no memory.
    fn definitions(&self, body: &Block) -> BTreeMap<VarId, Expr> {
        let (uses, mut definitions) = (self.uses(body), BTreeMap::new());
        for (position, stmt) in body.iter().enumerate() {
            if let StmtKind::Assign { place, value } = &stmt.kind
                && let Some(local) = place.as_variable().filter(|_| place.ty.is_integer())
                && uses.declared.contains(&local)
                && !uses.escaped.contains(&local)
                && !self.uses(&body[position + 1..]).written.contains(&local)
                && let value = substituted(value, &definitions)
                && is_arithmetic(&value)
                && value.variables().is_disjoint(&uses.written)
                && Reads::of(&body[..position]).count(local) == 0
            {
                definitions.insert(local, value);
            }
        }
        definitions
    }

    /// Either every access that the fastest loop would scatter is read through shared memory, or none is.
    fn turned(&self, fastest: &Loop, body: &Block, launch: &Launch) -> Option<Vec<Packet>> {
        let places = places_where(body, fastest, is_scattered);
        let sizes = places
            .iter()
            .map(|it| it.ty.bytes(&self.lowerer.module.records));
        (sizes.sum::<Option<u64>>()? <= MOST_TURNED_BYTES).then_some(())?;
        let packet = |place: &&Expr| self.packet(place, body, launch).filter(|it| !it.is_stored);
        places.iter().map(packet).collect()
    }

    /// Either every access that runs along the loop joins a packet, or none does.
    fn neighbours(&self, header: &Loop, body: &Block, launch: &Launch) -> Option<Vec<Packet>> {
        let places = places_where(body, header, |it| matches!(it, Stride::Constant(_)));
        let first = subscript_of(places.first()?)?;
        let packet = |place: &&Expr| {
            // With other subscripts, the arrays would seldom be aligned together.
            (subscript_of(place)? == first
                && header.step.as_int() == Some(1)
                && place.ty.bytes(&self.lowerer.module.records)? <= WIDEST
                && self.is_consecutive(place, header.index))
            .then_some(())?;
            self.packet(place, body, launch)
        };
        places.iter().map(packet).collect()
    }

    fn packet(&self, place: &Expr, body: &Block, launch: &Launch) -> Option<Packet> {
        self.packet_at(place, place.clone(), body, launch)
    }

    /// `home` must have an address that is known before the body runs.
    fn packet_at(&self, place: &Expr, home: Expr, body: &Block, launch: &Launch) -> Option<Packet> {
        let (Root::Variable(array) | Root::Through(array)) = root(place) else {
            return None;
        };
        let (uses, mut others) = (self.uses(body), home.variables());
        others.remove(&array);
        (place.ty.is_arithmetic()
            && launch.restricted.contains(&array)
            && others.is_disjoint(&uses.written)
            && !self
                .lowerer
                .effects
                .expr_reads_memory(&place.clone().address()))
        .then_some(())?;
        let may_change = uses.written.contains(&array)
            || uses.stored_through.contains(&array)
            || is_addressed(body, array);
        packet_of(body, place, home, array, may_change)
    }

    /// Whether the place is an element of an array in global memory, and the next iteration's is sure to follow it.
    pub(super) fn is_consecutive(&self, place: &Expr, index: VarId) -> bool {
        let (ExprKind::Element { base, subscripts }, Root::Variable(array) | Root::Through(array)) =
            (&place.kind, root(place))
        else {
            return false;
        };
        let mut moving = subscripts.iter().filter(|it| it.index.mentions(index));
        !matches!(
            self.lowerer.module.variables[array].origin,
            Origin::Constant(_)
        ) && !base.mentions(index)
            && (subscripts.iter().map(|it| &it.dimension))
                .all(|it| !it.lower.mentions(index) && !it.stride.mentions(index))
            && (moving.next()).is_some_and(|it| {
                it.dimension.stride.as_int() == Some(1) && follows(&it.index, index)
            })
            && moving.next().is_none()
    }
}

fn places_where<'b>(
    body: &'b Block,
    along: &Loop,
    wanted: impl Fn(Stride) -> bool,
) -> Vec<&'b Expr> {
    let (strides, mut places) = (Strides::within(body), Vec::new());
    visit::expressions(body, &mut |expr| {
        if matches!(expr.kind, ExprKind::Element { .. })
            && expr.ty.element().is_none_or(|_| expr.ty.is_pointer())
            && wanted(strides.of(expr, along.index))
            && !places.contains(&expr)
        {
            places.push(expr);
        }
    });
    places
}

/// The index and lower bound of an element with one subscript, in a named array.
fn subscript_of(place: &Expr) -> Option<(&Expr, &Expr)> {
    let ExprKind::Element { base, subscripts } = &place.kind else {
        return None;
    };
    let array = match &base.kind {
        ExprKind::AddressOf(array) => array,
        _ => base,
    };
    match &subscripts[..] {
        [only] if array.as_variable().is_some() => Some((&only.index, &only.dimension.lower)),
        _ => None,
    }
}

/// Whether the value is the index plus something else, in arithmetic that cannot wrap.
fn follows(value: &Expr, index: VarId) -> bool {
    let adds = |one: &Expr, other: &Expr| follows(one, index) && !other.mentions(index);
    match &value.kind {
        ExprKind::Variable(variable) => *variable == index,
        _ if !matches!(value.ty, Type::I32 | Type::Int { bytes: 8, .. }) => false,
        ExprKind::Convert(operand) => value.ty != Type::I32 && follows(operand, index),
        ExprKind::Binary(BinaryOp::Add, left, right) => adds(left, right) || adds(right, left),
        ExprKind::Binary(BinaryOp::Subtract, left, right) => adds(left, right),
        _ => false,
    }
}

/// Whether the array is used for more than naming its elements' values.
fn is_addressed(body: &Block, array: VarId) -> bool {
    let is_of_array =
        |it: &Expr| matches!(root(it), Root::Variable(held) | Root::Through(held) if held == array);
    let (mut mentions, mut elements, mut found) = (0, 0, false);
    visit::expressions(body, &mut |expr| match &expr.kind {
        ExprKind::Variable(variable) => mentions += usize::from(*variable == array),
        ExprKind::Element { .. } => elements += usize::from(is_of_array(expr)),
        ExprKind::AddressOf(place) => found |= place.as_variable().is_none() && is_of_array(place),
        _ => {}
    });
    found
        || mentions > elements
        || any_statement(
            body,
            |it| matches!(&it.kind, StmtKind::Atomic(atomic) if is_of_array(&atomic.target)),
        )
}

/// Nothing is loaded or stored that some iteration might have left alone.
fn packet_of(
    body: &Block,
    place: &Expr,
    home: Expr,
    array: VarId,
    may_change: bool,
) -> Option<Packet> {
    let (mut is_touched, mut is_loaded, mut is_stored) = (false, false, false);
    for stmt in body {
        let mut is_named = false;
        visit::expressions(std::slice::from_ref(stmt), &mut |it| {
            is_named |= it == place
        });
        if let StmtKind::Assign {
            place: target,
            value,
        } = &stmt.kind
            && target == place
        {
            is_loaded |= !is_stored && value.any(&|it| it == place);
            (is_touched, is_stored) = (true, true);
        } else {
            is_loaded |= !is_stored && is_named;
            let is_plain = matches!(
                stmt.kind,
                StmtKind::Assign { .. } | StmtKind::If { .. } | StmtKind::Atomic(_)
            );
            is_touched |= is_plain && stmt.expressions().iter().any(|it| always_reads(it, place));
        }
    }
    let mut balance = 0;
    visit::expressions(body, &mut |it| {
        balance += i32::from(it.as_variable() == Some(array)) - i32::from(it == place);
    });
    let is_sound = !may_change || (is_stored && balance == 0 && !is_addressed(body, array));
    (is_touched && is_sound).then(|| Packet {
        place: place.clone(),
        home,
        is_loaded,
        is_stored,
    })
}

fn always_reads(expr: &Expr, place: &Expr) -> bool {
    match &expr.kind {
        _ if expr == place => true,
        ExprKind::AddressOf(_) => false,
        ExprKind::Select {
            condition: first, ..
        }
        | ExprKind::Binary(BinaryOp::And | BinaryOp::Or, first, _) => always_reads(first, place),
        _ => expr.operands().iter().any(|it| always_reads(it, place)),
    }
}
