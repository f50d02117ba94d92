//! Keeps a stub's sections and tests in step with integers and pointers that other regions have
//! changed on the device.

use std::collections::BTreeSet;

use accc_ir::{
    Compute, DataAction, DataItem, Expr, ExprKind, Module, Origin, OverlapTest, Section, Stmt,
    StmtKind, VarId, Variable, visit,
};
use accc_lower::{DevicePlan, Residence};

use super::compute::Residences;
use crate::names::quoted;
use crate::printer::Printer;
use crate::types::named;

/// Whether accc chose its section, and may copy it.
pub(super) fn is_inferred(item: &DataItem) -> bool {
    use DataAction::{Copy, CopyIn, CopyOut};
    item.implicit && matches!(item.action, Copy | CopyIn | CopyOut)
}

/// Whether the place is one of the host's, at a constant distance from a variable.
fn is_fixed(place: &Expr, residence: &Residences) -> bool {
    match &place.kind {
        ExprKind::Variable(variable) => residence.contains_key(variable),
        ExprKind::Member { record, .. } => is_fixed(record, residence),
        ExprKind::Element { base, subscripts } => {
            subscripts.iter().all(|it| it.index.as_int().is_some())
                && match &base.kind {
                    ExprKind::AddressOf(array) => is_fixed(array, residence),
                    _ => base.as_variable().is_some() && is_fixed(base, residence),
                }
        }
        _ => false,
    }
}

pub(super) fn stored_place(stmt: &Stmt) -> Option<&Expr> {
    match &stmt.kind {
        StmtKind::Assign { place, .. } => Some(place),
        StmtKind::Atomic(atomic) => Some(&atomic.target),
        _ => None,
    }
}

/// Whether the place is an integer or a pointer member whose address the stub can tell.
pub(super) fn is_followed(module: &Module, place: &Expr, residence: &Residences) -> bool {
    let is_local = |part: &Expr| {
        (part.as_variable()).is_some_and(|it| module.variables[it].origin == Origin::Local)
    };
    let is_pointer = place.ty.is_pointer() && matches!(place.kind, ExprKind::Member { .. });
    (is_pointer || place.ty.is_integer())
        && place.as_variable().is_none()
        && is_fixed(place, residence)
        && !place.any(&is_local)
}

impl Printer<'_> {
    /// Tells the runtime of the single integers and pointer members that the region may change.
    pub(super) fn note_stores(&mut self, compute: &Compute, plan: &DevicePlan) {
        let (module, residence) = (self.module, &plan.versions[0].residence);
        let mut addresses = BTreeSet::new();
        for (&variable, place) in residence {
            let Variable { ty, origin, .. } = &module.variables[variable];
            if matches!(
                (place, origin),
                (Residence::Device(_), Origin::Host(_) | Origin::Path(_))
            ) && ty.is_integer()
            {
                addresses.insert((self.host_address(variable), 0));
            }
        }
        visit::statements(&compute.body, &mut |stmt| {
            if let Some(place) = stored_place(stmt).filter(|it| is_followed(module, it, residence))
            {
                let address = self.expr(&place.clone().address());
                addresses.insert((address, u8::from(place.ty.is_pointer())));
            }
        });
        for (address, is_pointer) in addresses {
            self.line(format!(
                "if (accc_enabled) accc_rt_will_store(&accc_here, {address}, {is_pointer});"
            ));
        }
    }

    /// Prints tests that come ahead of the region's own, in a block of their own.
    pub(super) fn test_latest(&mut self, tests: &[OverlapTest], plan: Option<&DevicePlan>) {
        self.fetch_latest(tests, plan, false);
        self.overlap_tests(tests);
        self.fetched.clear();
    }

    /// Declares the device's value of each integer and pointer member on which a test rests, or
    /// `with_items`, an inferred section.
    pub(super) fn fetch_latest(
        &mut self,
        tests: &[OverlapTest],
        plan: Option<&DevicePlan>,
        with_items: bool,
    ) {
        let Some(plan) = plan else {
            return;
        };
        let items = plan.items.iter().map(|it| &it.0);
        let items = items.filter(|it| with_items && is_inferred(it));
        let pairs = tests
            .iter()
            .map(|it| (&it.first, Some(it.second.as_ref().unwrap_or(&it.first))));
        let uses = Vec::from_iter(items.map(|it| (&it.section, None)).chain(pairs));
        let rests_on = |section: &Section| -> BTreeSet<VarId> {
            let bounds = section.ranges.iter();
            let bounds = bounds.flat_map(|it| [&it.start, &it.count, &it.stride_bytes]);
            bounds.flat_map(Expr::variables).collect()
        };

        let bases = tests
            .iter()
            .flat_map(|it| it.second.iter().chain([&it.first]));
        let mut pointers = BTreeSet::from_iter(bases.flat_map(|it| it.base.variables()));
        pointers.retain(|it| {
            let Variable { ty, origin, .. } = &self.module.variables[*it];
            let is_member = |place: &Expr| matches!(place.kind, ExprKind::Member { .. });
            ty.is_pointer() && matches!(origin, Origin::Path(place) if is_member(place))
        });
        if !pointers.is_empty() {
            self.line("int accc_has_targets = 1;");
        }
        for &pointer in &pointers {
            let arguments = self.declare_latest(pointer);
            self.line(format!(
                "if (accc_enabled) accc_has_targets &= accc_rt_fetch_pointer({arguments}, accc_queue);"
            ));
        }
        self.fetched = pointers;

        let sections = uses.iter().flat_map(|it| it.1.into_iter().chain([it.0]));
        let mut integers = BTreeSet::from_iter(sections.flat_map(rests_on));
        integers.retain(|it| {
            let place = plan.versions[0].residence.get(it);
            matches!(place, Some(Residence::Device(_) | Residence::Either(_)))
                && self.module.variables[*it].ty.is_integer()
        });
        for &integer in &integers {
            let (arguments, mut bases) = (self.declare_latest(integer), Vec::new());
            for &(first, second) in &uses {
                if second
                    .into_iter()
                    .chain([first])
                    .any(|it| rests_on(it).contains(&integer))
                {
                    bases.push(self.latest_base(first));
                    bases.push(second.map_or("0".to_owned(), |it| self.latest_base(it)));
                }
            }
            let (ty, count) = (
                self.spell(&self.module.variables[integer].ty),
                bases.len() / 2,
            );
            self.line(format!(
                "if (accc_enabled) accc_rt_fetch_latest({arguments}, sizeof({ty}), (const void *[]){{{}}}, {count}, accc_queue);",
                bases.join(", ")
            ));
        }
        self.fetched.extend(integers);
    }

    /// Starts it with the host's value, and gives the first arguments of the call that fetches it.
    fn declare_latest(&mut self, variable: VarId) -> String {
        let (declared, host) = (
            &self.module.variables[variable],
            self.host_address(variable),
        );
        let value = format!("accc_latest_{}", self.name(variable));
        self.line(format!(
            "{} = *{host};",
            named(&self.spell(&declared.ty), &value)
        ));
        format!("&accc_here, {}, {host}, &{value}", quoted(&declared.name))
    }

    /// Where the section starts, by the pointers that have been fetched.
    pub(super) fn latest_base(&mut self, section: &Section) -> String {
        // A section may start at a fetched integer's own address.
        let all = self.fetched.clone();
        (self.fetched).retain(|it| self.module.variables[*it].ty.is_pointer());
        self.reads_fetched = true;
        let base = self.operand(&section.base);
        (self.fetched, self.reads_fetched) = (all, false);
        format!("(void *){base}")
    }
}
