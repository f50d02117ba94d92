//! Whether a region writes every byte of a section before it reads any, so that none need go in.

use crate::address::{Access, Area};
use crate::footprint::Level;
use crate::guard::Doubt;
use crate::hull;
use crate::poly::{Atom, Poly};
use crate::survey::Survey;

/// `level` is what the region touches in `area`.
pub fn is_overwritten(survey: &mut Survey, area: Area, level: &Level) -> bool {
    let mut accesses = survey
        .accesses
        .iter()
        .filter(|access| access.address.area() == area);
    let Some(write) = accesses
        .next()
        .filter(|first| is_certain_write(survey, first))
    else {
        return false;
    };
    let is_fed = |read: &Access| {
        let is_after_nest = write
            .loops
            .first()
            .is_none_or(|outermost| read.loops.first() != Some(outermost));
        is_after_nest || (read.loops.starts_with(&write.loops) && read.address == write.address)
    };
    let Some(offset) = &write.address.offset else {
        return false;
    };
    let sweeps: Option<Vec<(Atom, &Poly, &Poly)>> = write
        .loops
        .iter()
        .map(|number| &survey.loops[*number])
        .map(|swept| {
            swept
                .sweep
                .as_ref()
                .map(|(low, high)| (swept.index, low, high))
        })
        .collect();
    let Some(mut sweeps) = sweeps.filter(|sweeps| {
        sweeps
            .iter()
            .all(|(_, low, high)| survey.symbols.depth([*low, *high]) == 0)
    }) else {
        return false;
    };
    let is_filled = offset.element_bytes == write.bytes
        && offset.axes.len() == level.rank()
        && offset.axes[1..].iter().all(|axis| {
            let run = dense_run(survey, &axis.index, &mut sweeps);
            run.is_some_and(|(first, length)| {
                first.is_zero() && Some(&length) == axis.extent.as_ref()
            })
        })
        && dense_run(survey, &offset.axes[0].index, &mut sweeps).is_some();
    if !is_filled || !accesses.filter(|access| access.reads).all(is_fed) {
        return false;
    }
    let (subscript, facts) = (offset.axes[0].index.clone(), write.guards.facts());
    let written = hull::piece(&mut survey.symbols, &subscript, &facts, Doubt::None);
    written.is_some_and(|written| {
        level
            .hull
            .pieces
            .iter()
            .all(|piece| hull::covers(&survey.symbols, &written, piece))
    })
}

fn is_certain_write(survey: &Survey, access: &Access) -> bool {
    access.stored.is_some()
        && access
            .guards
            .0
            .iter()
            .all(|guard| guard.is_range && guard.doubt == Doubt::None)
        && access
            .loops
            .iter()
            .all(|number| survey.loops[*number].exit == Doubt::None)
}

/// The first value and the length of the run that the subscript makes, if it leaves no gap.
/// The loops that it uses are taken from `sweeps`.
fn dense_run(
    survey: &Survey,
    subscript: &Poly,
    sweeps: &mut Vec<(Atom, &Poly, &Poly)>,
) -> Option<(Poly, Poly)> {
    let (mut first, mut length) = (subscript.clone(), Poly::from(1));
    while !survey.symbols.device_atoms(&first).is_empty() {
        (first, length) = lengthened(&first, &length, sweeps)?;
    }
    Some((first, length))
}

/// The run that one of the `sweeps`, which is removed, makes by laying this one end to end.
pub fn lengthened(
    first: &Poly,
    length: &Poly,
    sweeps: &mut Vec<(Atom, &Poly, &Poly)>,
) -> Option<(Poly, Poly)> {
    let mut candidates = sweeps.iter().enumerate();
    let (position, next) = candidates.find_map(|(position, (index, low, high))| {
        let (factor, rest) = first.linear_in(*index)?;
        let end = if factor == *length {
            low
        } else {
            Some(high).filter(|_| factor == -length)?
        };
        Some((position, &rest + &(&factor * end)))
    })?;
    let (_, low, high) = sweeps.remove(position);
    let length = length * &(high - low).plus(1);
    length.is_tame().then_some((next, length))
}
