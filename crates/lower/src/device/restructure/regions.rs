//! Fuses neighbouring regions whose loops become one nest. Each keeps its own plan, for when its
//! data is not present or its arrays do not lie apart.
//!
//! With all data present, the regions' clauses move nothing. What is left to tell them from one
//! region is their scalars: only the last may change one, and all must see each in the same way.

use std::collections::{BTreeMap, BTreeSet};

use accc_ir::rename::Renaming;
use accc_ir::{
    Block, Compute, Construct, DataAction, DataItem, Expr, ExprKind, Origin, Span, Stmt, StmtKind,
    VarId,
};

use super::accesses::Accesses;
use crate::device::Planner;
use crate::program::{DevicePlan, DeviceVersion, Fused, ItemUse, Residence};
use crate::sharing::Sharing;
use crate::uses::{Uses, as_parallel, has_parallel_loop};
use crate::{Lowerer, Version};

type Remarks = Vec<(Span, String)>;

/// A region whose clauses do nothing while its data is present.
pub struct Fusible {
    body: Block,
    shared: BTreeSet<VarId>,
    /// Those that stand for their copies on the device.
    mapped: BTreeSet<VarId>,
    /// Without its body.
    compute: Compute,
}

impl Fusible {
    pub fn of(
        construct: &Construct,
        compute: &Compute,
        sharing: &Sharing,
        versions: Vec<Version>,
    ) -> Option<Self> {
        let only_maps = |item: &DataItem| {
            use DataAction::{Copy, CopyIn, CopyOut, Create, Present};
            matches!(item.action, Copy | CopyIn | CopyOut | Create | Present)
                && item.modifiers.are_neutral()
        };
        let main = versions.into_iter().next()?;
        let is_fusible = main.gangs.is_none()
            && construct.condition.is_none()
            && construct.waits.is_none()
            && construct.data.iter().all(only_maps)
            && sharing.first_private.is_empty()
            && has_parallel_loop(&main.body);
        let is_private = |it: &VarId| compute.private.iter().any(|own| own.variable == *it);
        let direct = construct.data.iter().filter(|item| item.is_direct);
        is_fusible.then(|| Self {
            body: main.body,
            shared: sharing.shared.clone(),
            mapped: (direct
                .map(|item| item.variable)
                .filter(|it| !is_private(it)))
            .collect(),
            compute: Compute {
                body: Vec::new(),
                private: Vec::new(),
                ..compute.clone()
            },
        })
    }
}

impl Lowerer<'_> {
    /// Takes the longest runs that fuse, from the top down.
    pub fn fuse_regions(&mut self, regions: &BTreeMap<usize, Fusible>) -> BTreeMap<usize, Fused> {
        let (mut found, mut next) = (BTreeMap::new(), 0);
        for &first in regions
            .keys()
            .filter(|_| self.restructures)
            .collect::<Vec<_>>()
        {
            if first < next {
                continue;
            }
            let run: Vec<_> = (self.module.with_followers(first))
                .map_while(|index| Some((index, regions.get(&index)?)))
                .collect();
            // Each region has already said all that there is to say of itself.
            let report = std::mem::take(self.report);
            let attempts = (2..=run.len()).map_while(|count| self.fuse_run(&run[..count]));
            let longest = attempts.last();
            *self.report = report;
            let Some((fused, remarks)) = longest else {
                continue;
            };
            next = first + fused.regions;
            self.function = self.module.constructs[first].function.clone();
            for follower in first + 1..next {
                let text = "Region fused with the one before it, while their data is present";
                self.remark(
                    "schedule",
                    self.module.constructs[follower].span,
                    text.to_owned(),
                );
            }
            for (span, text) in remarks {
                self.remark("schedule", span, text);
            }
            found.insert(first, fused);
        }
        found
    }

    fn fuse_run(&mut self, run: &[(usize, &Fusible)]) -> Option<(Fused, Remarks)> {
        let constructs: Vec<_> = run.iter().map(|it| &self.module.constructs[it.0]).collect();
        let queue = &constructs[0].queue;
        let reads_memory =
            |it: &Expr| it.any(&|part| matches!(part.kind, ExprKind::Element { .. }));
        if constructs.iter().any(|it| it.queue != *queue) || queue.iter().any(reads_memory) {
            return None;
        }
        let spans: Vec<Span> = constructs.iter().map(|it| it.span).collect();
        let (body, shared, members) = self.join_bodies(run)?;
        let (mut items, mut same) = (Vec::<(DataItem, ItemUse)>::new(), Vec::new());
        for item in constructs.iter().flat_map(|it| &it.data) {
            let mut item = item.clone();
            item.variable = *members.get(&item.variable).unwrap_or(&item.variable);
            let is_twin = |(it, _): &(DataItem, _)| {
                item.is_direct && it.is_direct && it.variable == item.variable
            };
            match items.iter().position(is_twin) {
                Some(twin) if items[twin].0.section == item.section => continue,
                twin => same.extend(twin.map(|twin| (twin, items.len()))),
            }
            items.push((item, ItemUse::Clause));
        }
        let (version, compute) = (Version { body, gangs: None }, &run.last()?.1.compute);
        let first_private = Vec::new();
        self.lone_nest = None;
        let mut planner = Planner::new(self, compute, spans[0], &mut items, &version);
        planner.fused = spans;
        planner.place_host_variables(
            &version,
            &Sharing {
                shared,
                first_private,
            },
        );
        let (mut fused, remarks) = planner.plan_as_one_nest(version.body, run.len())?;
        (fused.same, fused.plan.items) = (same, items);
        let are_found = |(_, usage): &(_, ItemUse)| *usage != ItemUse::Private;
        fused
            .plan
            .items
            .iter()
            .all(are_found)
            .then_some((fused, remarks))
    }

    /// The bodies in a row, the scalars that they share with the host, and the one variable that
    /// now stands for a member where each region had its own.
    fn join_bodies(
        &self,
        run: &[(usize, &Fusible)],
    ) -> Option<(Block, BTreeSet<VarId>, BTreeMap<VarId, VarId>)> {
        let variables = &self.module.variables;
        let (mut body, mut members) = (Block::new(), BTreeMap::new());
        // For each variable: whether it is shared, and whether it is mapped.
        let mut views = BTreeMap::<VarId, (bool, bool)>::new();
        for (position, (_, region)) in run.iter().enumerate() {
            let uses = Uses::of(&region.body, &self.effects);
            let is_scalar = |it: VarId| !variables[it].ty.is_aggregate();
            if position + 1 < run.len() && uses.written_outside().any(is_scalar) {
                return None;
            }
            for own in uses.free().chain(region.mapped.iter().copied()) {
                let origin = &variables[own].origin;
                let mut known = views.keys().copied();
                let twin = matches!(origin, Origin::Path(_))
                    .then(|| known.find(|&it| variables[it].origin == *origin));
                let variable = twin.flatten().unwrap_or(own);
                members.insert(own, variable);
                let view = (region.shared.contains(&own), region.mapped.contains(&own));
                (*views.entry(variable).or_insert(view) == view).then_some(())?;
            }
            body.extend_from_slice(&region.body);
        }
        let renaming = Renaming {
            variables: members.clone().into_iter().collect(),
            ..Renaming::default()
        };
        renaming.apply(&mut body);
        crate::equal_bounds::unify(self.module, &mut body);
        let shared = views.iter().filter(|(_, view)| view.0).map(|(it, _)| *it);
        Some((body, shared.collect(), members))
    }
}

impl Planner<'_, '_> {
    /// Leaves the plan's items, and which must be the same, to the caller.
    fn plan_as_one_nest(mut self, body: Block, regions: usize) -> Option<(Fused, Remarks)> {
        self.place_locals(&body);
        let mut pieces = self.restructure(body);
        let mut nest = pieces.pop().filter(|it| it.is_changed())?;
        let mut block: Block = pieces.into_iter().flat_map(|it| it.rewritten).collect();
        block.append(&mut nest.rewritten);
        let is_for_stub = |stmt: &Stmt| match &stmt.kind {
            StmtKind::Assign { place, .. } => {
                place.as_variable().is_some_and(|it| !self.is_on_device(it))
            }
            kind => matches!(kind, StmtKind::Declare { .. }),
        };
        let (last, before) = block.split_last()?;
        let (restricted, mut apart) = self.restrictable(&nest.original, &self.uses(&nest.original));
        if as_parallel(last).is_none()
            || !before.iter().all(is_for_stub)
            || restricted.is_empty()
            || nest
                .conditions
                .iter()
                .any(|it| !self.fetches(it).is_empty())
        {
            return None;
        }
        // A later region would have read its scalars only after the earlier ones' stores.
        for array in Accesses::of(self.lowerer, &nest.original)?.stored {
            let (Residence::Translated(stored) | Residence::Device(stored)) =
                *self.residence.get(&array)?
            else {
                return None;
            };
            apart.extend(self.residence.values().filter_map(|it| match it {
                Residence::Either(scalar) => Some((stored, *scalar)),
                _ => None,
            }));
        }
        let body = self.assuming_apart(&apart, |it| it.steer_statements(block));
        let residence = self.residence;
        let fused = Fused {
            regions,
            conditions: nest.conditions,
            apart,
            same: Vec::new(),
            plan: DevicePlan {
                items: Vec::new(),
                versions: vec![DeviceVersion { residence, body }],
            },
        };
        nest.remarks
            .retain(|(_, text)| text.starts_with(super::temporaries::KEPT));
        Some((fused, nest.remarks))
    }
}
