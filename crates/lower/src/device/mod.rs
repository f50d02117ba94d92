//! The plan for a device: the stub steers, and launches a kernel for each piece of the region.

mod aliasing;
mod anchor;
mod block_storage;
mod columns;
mod contraction;
mod control;
mod distribution;
mod divisions;
mod jam;
mod launch;
mod mapping;
mod offsets;
mod packets;
mod prefetch;
pub mod restructure;
mod rows;
mod short;
mod sizes;
mod staging;
mod sums;
mod sweeps;
mod tables;
mod team;
mod team_calls;
mod triangle;

use std::collections::{BTreeMap, BTreeSet};

use accc_ir::{
    Block, Compute, Construct, DataAction, DataItem, Expr, ExprKind, Extent, Origin, Private,
    Range, Section, Span, Type, VarId,
};

use crate::program::{DevicePlan, DeviceVersion, ItemUse, Node, Residence};
use crate::sharing::Sharing;
use crate::uses::{Jumps, Uses};
use crate::{Lowerer, Version};
use restructure::accesses::Reads;
pub(crate) use restructure::regions::Fusible;

/// Plans one version of one region.
struct Planner<'a, 'm> {
    lowerer: &'a mut Lowerer<'m>,
    compute: &'a Compute,
    span: Span,
    items: &'a mut Vec<(DataItem, ItemUse)>,
    residence: BTreeMap<VarId, Residence>,
    /// Variables that the stub holds the current value of, or can fetch.
    outside_kernels: BTreeSet<VarId>,
    /// Variables whose address is taken anywhere in the region, so that no kernel may keep a copy.
    escaped: BTreeSet<VarId>,
    jumps: Jumps,
    reads: Reads,
    /// Pairs of items that the stub has found to lie apart by the time it reaches the present code.
    known_apart: BTreeSet<(usize, usize)>,
    /// Whether this is the version that is expected to run, and so is worth tuning and reporting.
    is_main: bool,
    /// The directives of the regions whose code this is, if there are several.
    fused: Vec<Span>,
}

impl Lowerer<'_> {
    pub fn plan_device(
        &mut self,
        construct: &Construct,
        compute: &Compute,
        sharing: &Sharing,
        versions: &[Version],
    ) -> DevicePlan {
        let moved = construct
            .data
            .iter()
            .filter(|item| item.action != DataAction::DevicePointer);
        let mut items: Vec<_> = moved.map(|item| (item.clone(), ItemUse::Clause)).collect();
        let mut planned = Vec::new();
        for version in versions {
            let mut planner = Planner::new(self, compute, construct.span, &mut items, version);
            planner.is_main = planned.is_empty();
            planner.place_host_variables(version, sharing);
            let body = match &version.gangs {
                Some(gangs) => planner.launch_gangs(version.body.clone(), gangs.clone()),
                None => planner.steer(version.body.clone()),
            };
            planned.push(DeviceVersion {
                residence: planner.residence,
                body,
            });
        }
        DevicePlan {
            items,
            versions: planned,
        }
    }
}

impl<'a, 'm> Planner<'a, 'm> {
    fn new(
        lowerer: &'a mut Lowerer<'m>,
        compute: &'a Compute,
        span: Span,
        items: &'a mut Vec<(DataItem, ItemUse)>,
        version: &Version,
    ) -> Self {
        Self {
            escaped: Uses::of(&version.body, &lowerer.effects).escaped,
            lowerer,
            compute,
            span,
            items,
            residence: BTreeMap::new(),
            outside_kernels: BTreeSet::new(),
            jumps: Jumps::of(&version.body),
            reads: Reads::of(&version.body),
            known_apart: BTreeSet::new(),
            is_main: true,
            fused: Vec::new(),
        }
    }

    fn uses(&self, block: &[accc_ir::Stmt]) -> Uses {
        self.lowerer.uses(block)
    }

    fn place_host_variables(&mut self, version: &Version, sharing: &Sharing) {
        let mut uses = match &version.gangs {
            Some(gangs) => self.uses(&[&gangs.before[..], &version.body, &gangs.after].concat()),
            None => self.uses(&version.body),
        };
        for partial in version.gangs.iter().flat_map(|gangs| &gangs.results) {
            uses.mentioned.insert(partial.target);
            uses.written.insert(partial.target);
            uses.declared.insert(partial.variable);
        }
        for variable in uses.free() {
            self.outside_kernels.insert(variable);
            let ty = self.lowerer.module.variables[variable].ty.clone();
            let item = if let Some(private) = sharing
                .first_private
                .iter()
                .find(|private| private.variable == variable)
            {
                Some(self.first_private_item(private))
            } else if self
                .compute
                .private
                .iter()
                .any(|private| private.variable == variable)
            {
                None
            } else {
                self.items
                    .iter()
                    .position(|(item, _)| item.is_direct && item.variable == variable)
            };
            let is_written = uses.written.contains(&variable);
            let residence = match item {
                Some(item) if ty.is_pointer() => Residence::Translated(item),
                Some(item) if ty.is_aggregate() || is_written => Residence::Device(item),
                Some(item) => Residence::Either(item),
                None if !sharing.shared.contains(&variable) => continue,
                None if is_written => {
                    Residence::Device(self.whole_item(variable, ItemUse::Result, None))
                }
                None => Residence::Either(self.whole_item(variable, ItemUse::Find, None)),
            };
            self.residence.insert(variable, residence);
        }
    }

    fn first_private_item(&mut self, private: &Private) -> usize {
        let (variable, elements) = (private.variable, private.elements.clone());
        let number = self.whole_item(variable, ItemUse::FirstPrivate, elements);
        let section = &mut self.items[number].0.section;
        let records = &self.lowerer.module.records;
        if let Some(rows) = Section::of_levels(section.base.clone(), &private.levels, records) {
            *section = rows;
        }
        number
    }

    /// Adds an item for a variable, or for some of its elements.
    fn whole_item(
        &mut self,
        variable: VarId,
        usage: ItemUse,
        elements: Option<(Expr, Expr)>,
    ) -> usize {
        let module = &*self.lowerer.module;
        let place = module.place(variable, self.span);
        let elements = elements.filter(|_| {
            !matches!(
                place.ty,
                Type::Array {
                    length: Some(_),
                    ..
                }
            )
        });
        let unit = if elements.is_some() {
            place.ty.element().unwrap_or(&place.ty)
        } else {
            &place.ty
        };
        let element_bytes = unit.bytes(&module.records).unwrap_or(1);
        let stride_bytes = Expr::int(element_bytes, Type::I64, self.span);
        let base = match usage {
            ItemUse::Private => Expr::int(0, Type::Void.pointer_to(), self.span),
            _ if elements.is_some() && place.ty.is_pointer() => place,
            _ => place.address(),
        };
        let ranges = elements
            .map(|(start, count)| Range {
                start,
                count,
                stride_bytes,
                holds_pointers: false,
                lower: None,
            })
            .into_iter()
            .collect();
        let item = DataItem {
            action: DataAction::Copy,
            modifiers: Default::default(),
            text: module.variables[variable].name.clone(),
            span: self.span,
            variable,
            is_direct: usage != ItemUse::Private,
            section: Section {
                base,
                element_bytes,
                ranges,
                extent: Extent::Exact,
            },
            pointer: None,
            implicit: false,
        };
        self.items.push((item, usage));
        self.items.len() - 1
    }

    fn is_on_device(&self, variable: VarId) -> bool {
        matches!(self.residence.get(&variable), Some(Residence::Device(_)))
    }

    /// Whether the stub can compute the expression from the scalars that `knows`.
    fn is_computable(&self, expr: &Expr, knows: &impl Fn(VarId) -> bool) -> bool {
        let operands_are = |expr: &Expr| {
            expr.operands()
                .into_iter()
                .all(|operand| self.is_computable(operand, knows))
        };
        match &expr.kind {
            ExprKind::Variable(variable) => {
                !expr.ty.is_aggregate()
                    && self.outside_kernels.contains(variable)
                    && knows(*variable)
            }
            ExprKind::AddressOf(place) => match &place.kind {
                ExprKind::Variable(variable) => {
                    place.ty.is_aggregate()
                        && matches!(
                            self.lowerer.module.variables[*variable].origin,
                            Origin::Host(_)
                        )
                }
                ExprKind::Element { .. } => operands_are(place),
                _ => false,
            },
            ExprKind::String(_)
            | ExprKind::Element { .. }
            | ExprKind::Member { .. }
            | ExprKind::Call { .. } => false,
            _ => operands_are(expr),
        }
    }

    /// The expression, made safe from traps, if the stub can estimate it without waiting for the device.
    fn hint(&self, mut expr: Expr) -> Option<Expr> {
        // The device may round reals in another way.
        let is_exact = !expr.any(&|part| matches!(part.ty, Type::Float(_) | Type::Complex(_)));
        expr.guard_divisions();
        (is_exact && self.is_computable(&expr, &|variable| !self.is_on_device(variable)))
            .then_some(expr)
    }

    /// What the stub must do before its value of the expression can be trusted.
    fn fetches(&self, expr: &Expr) -> Vec<Node> {
        let is_stale = |variable: &VarId| {
            !self.lowerer.module.variables[*variable].ty.is_aggregate()
                && matches!(
                    self.residence.get(variable),
                    Some(Residence::Device(_) | Residence::Either(_))
                )
        };
        expr.variables()
            .into_iter()
            .filter(is_stale)
            .map(Node::Fetch)
            .collect()
    }

    /// Lists the block's loops and whatever was noted of them under one kernel heading.
    fn report_kernel(&mut self, block: &Block, span: Span, heading: &str) {
        self.lowerer.schedule.note_loops(block);
        self.lowerer.report_schedule(self.is_main, span, heading);
    }
}
