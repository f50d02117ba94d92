//! Finds the device memory that a region can reach, and what each part of it is called.

use std::collections::{BTreeMap, HashSet};

use accc_abi::{
    ACTION_ATTACH, ACTION_FIRST_PRIVATE, ACTION_PRIVATE, Detour, FLAG_RESULT, Field, Item,
};

use super::layout::{Axis, Leaf, Type, array_in, subscripts};
use super::mirror::{Mirror, word_at};
use crate::data::{Request, common, declared};
use crate::device::Result;
use crate::message::Name;
use crate::section::POINTER_BYTES;
use crate::session::Work;
use crate::{Span, c_array};

/// A longer name, as of a list's distant node, loses its start.
const LONGEST_NAME: usize = 120;

/// Says what some of the device's memory holds.
#[derive(Clone)]
pub struct Claim {
    pub span: Span,
    pub name: String,
    /// False for a private copy.
    pub is_result: bool,
    /// The device address that subscripts count from.
    anchor: usize,
    /// Slowest first.
    axes: Vec<Axis>,
    element: Type,
    is_fortran: bool,
}

impl Claim {
    /// Visits the element's indices, and gives how far into it the address lies.
    fn locate(&self, address: usize, mut visit: impl FnMut(isize)) -> usize {
        let mut rest = address.wrapping_sub(self.anchor) as isize;
        for axis in &self.axes {
            let steps = rest.checked_div_euclid(axis.stride).unwrap_or(0);
            rest -= steps * axis.stride;
            visit(steps.wrapping_add(axis.lower));
        }
        rest.rem_euclid(self.element.bytes() as isize) as usize
    }

    /// The number or pointer that holds this byte, with its address as its offset.
    pub fn leaf_at(&self, address: usize) -> Option<Leaf> {
        let within = self.locate(address, |_| ());
        let leaf = self.element.leaf_at(within)?;
        let offset = address - (within - leaf.offset);
        let is_whole = self.span.start <= offset && offset + leaf.bytes <= self.span.end;
        is_whole.then_some(Leaf { offset, ..leaf })
    }

    pub fn name_at(&self, address: usize) -> Option<String> {
        let mut indices = Vec::new();
        let within = self.locate(address, |index| indices.push(index));
        if self.element.is_unknown() {
            let byte = address.wrapping_sub(self.anchor) as isize;
            return (self.span.contains(&address)).then(|| format!("byte {byte} of {}", self.name));
        }
        let mut name = format!("{}{}", self.name, subscripts(&indices, self.is_fortran));
        self.element.name_part(within, self.is_fortran, &mut name);
        self.span.contains(&address).then_some(name)
    }

    /// Without axes of its own, more than one element counts as a vector.
    fn cover(mut self, span: Span) -> Claim {
        let bytes = self.element.bytes();
        if self.axes.is_empty() && (span.start != self.anchor || span.len() > bytes) {
            let (stride, lower) = (bytes as isize, self.is_fortran.into());
            self.axes.push(Axis { stride, lower });
        }
        Claim { span, ..self }
    }
}

struct Explorer<'a, 'lock> {
    work: &'a mut Work<'lock>,
    is_fortran: bool,
    mirror: Mirror,
    claims: Vec<Claim>,
    /// The rest of the mappings that sections lie in, which any other claim describes better.
    surroundings: Vec<Claim>,
    /// By the device address of each attached pointer: its value, and the mapping that it leads to.
    attached: BTreeMap<usize, (usize, Span)>,
    /// The start, type and phase of what pointers have led to.
    followed: HashSet<[usize; 3]>,
}

/// Gives the mirror, the claims on it from the surest down, and a view of each item and loose address.
///
/// # Safety
/// The arguments are as `accc_rt_host_run_prepare` asks, and no work is in flight.
pub unsafe fn explore(
    work: &mut Work,
    detour: &Detour,
    items: &[Item],
    loose: &[usize],
) -> Result<(Mirror, Vec<Claim>, Vec<usize>)> {
    let attached = work.state.table.attached_on_device().collect();
    let mut explorer = Explorer {
        work,
        is_fortran: detour.is_fortran != 0,
        mirror: Mirror::default(),
        claims: Vec::new(),
        surroundings: Vec::new(),
        attached,
        followed: HashSet::new(),
    };
    if detour.calls_other_files != 0 {
        explorer.add_declared()?;
    }
    // SAFETY: the caller's promise.
    let variables = unsafe { c_array(detour.variables, items.len() + loose.len()) };
    let mut views = Vec::new();
    for (item, variable) in items.iter().zip(variables) {
        // SAFETY: the caller's promise.
        views.push(unsafe { explorer.add_item(item, variable) }?);
    }
    for (&address, variable) in loose.iter().zip(&variables[items.len()..]) {
        // SAFETY: the caller's promise.
        let claim = unsafe { explorer.claim_of(variable, address) };
        let target = explorer.add_target(claim)?;
        views.push(explorer.mirror.view(address, target));
    }
    let mut next = 0;
    while next < explorer.claims.len() || !explorer.surroundings.is_empty() {
        match explorer.claims.get(next).cloned() {
            Some(claim) => explorer.follow_pointers(&claim).map(|()| next += 1)?,
            None => explorer.claims.append(&mut explorer.surroundings),
        }
    }
    Ok((explorer.mirror, explorer.claims, views))
}

impl Explorer<'_, '_> {
    fn claim(&self, name: String, element: Type, anchor: usize) -> Claim {
        Claim {
            span: anchor..anchor,
            name,
            is_result: true,
            anchor,
            axes: Vec::new(),
            element,
            is_fortran: self.is_fortran,
        }
    }

    /// # Safety
    /// The variable is a constant that the compiler wrote.
    unsafe fn claim_of(&self, variable: &Field, anchor: usize) -> Claim {
        // SAFETY: the caller's promise.
        let (name, element) = unsafe { (Name::new(variable.name), Type::new(variable.layout)) };
        self.claim(array_in(&name.to_string()).0.to_owned(), element, anchor)
    }

    fn extent_of(&self, address: usize) -> Option<Span> {
        let device = self.work.session.device;
        match address {
            0 => None,
            _ if crate::heap::owns(address) => crate::heap::block_holding(address),
            _ if self.work.state.table.is_managed(address) && !device.owns(address) => None,
            _ => device.allocation_holding(address),
        }
    }

    /// The area that holds the address, if the device can reach it.
    fn area_of(&mut self, address: usize) -> Result<Option<Span>> {
        if let Some(area) = self.mirror.holding(address) {
            return Ok(Some(area.device.clone()));
        }
        let extent = self.extent_of(address);
        // SAFETY: the device has vouched for the extent.
        let add = |extent| unsafe { self.mirror.add(self.work, address, extent, None) };
        extent.map(add).transpose()
    }

    /// The host's versions of other files' routines use the variables of `declare` where they lie.
    fn add_declared(&mut self) -> Result<()> {
        // Fortran lists its variables with no type.
        let listed = self
            .work
            .listed_variables()
            .into_iter()
            .map(|(host, name)| {
                let untyped = Field {
                    name: name.text().as_ptr(),
                    offset: 0,
                    count: 1,
                    layout: std::ptr::null(),
                };
                (untyped, host, false)
            });
        for (variable, host, is_pointer) in declared::variables().into_iter().chain(listed) {
            let Some(mapping) = self.work.state.table.reached_from(host) else {
                continue;
            };
            let (offset, mapped) = (mapping.offset, mapping.device_span());
            // SAFETY: the promise made to `declared::register`.
            let mut claim = unsafe { self.claim_of(&variable, mapping.device(host)) };
            if is_pointer {
                claim.element = claim.element.target();
            }
            let inside = claim.anchor.clamp(mapped.start, mapped.end - 1);
            if self.mirror.holding(inside).is_none()
                && let Some(extent) = self.extent_of(inside)
            {
                let extent = common(&extent, &mapped);
                // SAFETY: the extent is mapped, with this offset.
                let span = unsafe { self.mirror.add(self.work, inside, extent, Some(offset)) }?;
                self.surroundings.push(claim.cover(span));
            }
        }
        Ok(())
    }

    /// Gives the view of its `device`.
    ///
    /// # Safety
    /// The item is one of the open compute construct's, and the variable describes it.
    unsafe fn add_item(&mut self, item: &Item, variable: &Field) -> Result<usize> {
        let (base, device) = (item.base as usize, item.device as usize);
        if device == 0 || matches!(item.action, ACTION_PRIVATE | ACTION_ATTACH) {
            return Ok(device);
        }
        // SAFETY: the caller's promise.
        let (mut claim, shape) =
            unsafe { (self.claim_of(variable, device), Request::new(item)?.shape) };
        // SAFETY: the same.
        claim.axes = unsafe { axes_of(item) };
        claim.is_result = item.action != ACTION_FIRST_PRIVATE;
        let (table, offset) = (&self.work.state.table, device.wrapping_sub(base));
        let hull = shape.map(|shape| shape.hull());
        let mappings = (hull.iter().flat_map(|hull| table.overlapping(hull)))
            .chain(table.follow(item.pointer as usize).map(|(_, it)| it))
            .chain(table.reached_from(base));
        let mapped = mappings
            .filter(|it| !it.is_managed)
            .find(|it| it.offset == offset || it.allocation() as u64 == item.allocation)
            .map(|it| it.device_span());
        let named = hull.map(|hull| hull.start.wrapping_add(offset)..hull.end.wrapping_add(offset));
        // With no extent, it may mean a section that lies far from its base.
        let allocation = Some(item.allocation as usize).filter(|&it| it != 0);
        let known = mapped.as_ref().or(named.as_ref()).map(|it| it.start);
        let Some(inside) = known.or(allocation) else {
            let target = self.add_target(claim)?;
            return Ok(self.mirror.view(device, target));
        };
        let is_slot = item.flags & FLAG_RESULT != 0 && device != base;
        if let Some(slot) = named.clone().filter(|_| is_slot && mapped.is_none()) {
            // SAFETY: the slot is pinned, and holds the variable.
            unsafe { self.mirror.add(self.work, inside, slot, None) }?;
        }
        if let Some(area) = self.area_of(inside)? {
            let whole = common(&area, mapped.as_ref().unwrap_or(&area));
            let named = common(&area, named.as_ref().unwrap_or(&whole));
            if !named.is_empty() {
                self.claims.push(claim.clone().cover(named.clone()));
            }
            if named != whole {
                self.surroundings.push(claim.cover(whole));
            }
        }
        Ok(self.mirror.view(device, inside))
    }

    /// For a pointer of which only the value, the claim's anchor, is known. Gives an address in its area.
    fn add_target(&mut self, claim: Claim) -> Result<usize> {
        let (value, bytes) = (claim.anchor, claim.element.bytes());
        // It may count from one, or be the end of an array.
        for inside in [value, value.wrapping_add(bytes), value.wrapping_sub(1)] {
            if value != 0
                && let Some(area) = self.area_of(inside)?
            {
                self.add_once(claim, area);
                return Ok(inside);
            }
        }
        Ok(value)
    }

    fn add_once(&mut self, claim: Claim, span: Span) {
        let phase = claim.anchor % claim.element.bytes();
        if (self.followed).insert([span.start, claim.element.id(), phase]) {
            self.claims.push(claim.cover(span));
        }
    }

    fn word(&self, address: usize) -> Option<usize> {
        let area = self.mirror.holding(address)?;
        word_at(&area.before, address - area.device.start)
    }

    fn follow_pointers(&mut self, claim: &Claim) -> Result<()> {
        let (mut pointers, bytes) = (Vec::new(), claim.element.bytes());
        claim.element.add_pointers(0, &mut pointers);
        if !pointers.is_empty() {
            let first = claim.span.start - claim.locate(claim.span.start, |_| ());
            for element in (first..claim.span.end).step_by(bytes) {
                for &(offset, pointer) in &pointers {
                    self.follow(claim, element + offset, Some(pointer))?;
                }
            }
        }
        // These may lie in a union, or in a record that this file knows only by name.
        let attached = self.attached.range(claim.span.clone());
        let attached: Vec<usize> = attached.map(|(&address, _)| address).collect();
        (attached.into_iter()).try_for_each(|address| self.follow(claim, address, None))
    }

    fn follow(&mut self, parent: &Claim, address: usize, pointer: Option<Type>) -> Result<()> {
        let is_new = parent.span.contains(&address) && !self.mirror.is_redirected(address);
        let Some(value) = self.word(address).filter(|_| is_new) else {
            return Ok(());
        };
        let mut inside = value;
        if value != 0 {
            let name = shorten(parent.name_at(address).unwrap_or_default());
            // SAFETY: null is allowed.
            let element = pointer.map_or(unsafe { Type::new(std::ptr::null()) }, Type::target);
            let mut claim = self.claim(name, element, value);
            claim.axes = self.described_axes(address, pointer.map_or(0, Type::rank));
            match self.attached.get(&address).filter(|it| it.0 == value) {
                Some((_, mapped)) => {
                    let mapped = mapped.clone();
                    inside = mapped.start;
                    if let Some(area) = self.area_of(inside)? {
                        self.add_once(claim, common(&area, &mapped));
                    }
                }
                None => inside = self.add_target(claim)?,
            }
        }
        self.mirror.redirect(address, value, inside);
        Ok(())
    }

    /// Reads gfortran's descriptor: five words, of which the third is an element's size and the
    /// last the unit of the strides, and then a stride and two bounds for each dimension.
    fn described_axes(&self, descriptor: usize, rank: usize) -> Vec<Axis> {
        let word = |index| self.word(descriptor + index * POINTER_BYTES).unwrap_or(0) as isize;
        let unit = word(4).max(word(2));
        let axis = |dimension: usize| Axis {
            stride: word(5 + 3 * dimension).wrapping_mul(unit),
            lower: word(6 + 3 * dimension),
        };
        (0..rank).rev().map(axis).collect()
    }
}

/// The item's ranges, if they are the dimensions that its text shows.
///
/// # Safety
/// The item is valid, as `Request::new` asks.
unsafe fn axes_of(item: &Item) -> Vec<Axis> {
    // SAFETY: the caller's promise.
    let (text, ranges) = unsafe {
        (
            Name::new(item.name).to_string(),
            c_array(item.ranges, item.rank as usize),
        )
    };
    let table = ranges.iter().position(|range| range.holds_pointers != 0);
    let written = array_in(&text).1;
    let own = match written == 0 || written == ranges.len() {
        true => &ranges[..table.map_or(ranges.len(), |last| last + 1)],
        false => &[],
    };
    let axis = |range: &accc_abi::Range| Axis {
        stride: range.stride as isize,
        lower: range.lower as isize,
    };
    own.iter().map(axis).collect()
}

fn shorten(name: String) -> String {
    match name.char_indices().nth_back(LONGEST_NAME) {
        Some((cut, _)) => format!("...{}", &name[cut..]),
        None => name,
    }
}
