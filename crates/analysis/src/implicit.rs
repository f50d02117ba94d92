//! Gives each array, record and pointer that a region uses one data item (OpenACC 2.6.2).

use accc_ir::{
    BinaryOp, DataAction, DataItem, DefaultClause, Expr, Extent, Origin, Section, Span, Stmt, VarId,
};
use accc_source::{Diagnostic, Report};
use std::collections::BTreeMap;

use crate::address::{Area, Root};
use crate::footprint::{self, Footprints, Shown};
use crate::guard::Doubt;
use crate::liveness::Liveness;
use crate::region::Region;
use crate::survey::Survey;
use crate::{coverage, make, notation, remarks, syntax};

struct Inference<'r, 'a> {
    region: &'r Region<'a>,
    survey: Survey<'a>,
    footprints: Footprints,
}

/// The construct's items, completed, with their remarks made, and the survey that they rest on.
pub fn data_items<'a>(region: &Region<'a>, report: &mut Report) -> (Vec<DataItem>, Survey<'a>) {
    let mut inference = Inference {
        region,
        survey: Survey::of(region),
        footprints: Footprints::default(),
    };
    let mut items = region.construct.data.clone();
    items
        .iter_mut()
        .for_each(|item| inference.size_bare_pointer(item));
    remarks::data(region.construct, &items, "", report);

    let live = Liveness::of_region(region, false).at_entry;
    let mut uses = BTreeMap::new();
    collect_uses(region, &region.compute.body, &mut uses);
    let mut announced = Vec::new();
    for (variable, span) in uses {
        let declared = &region.module.variables[variable];
        let is_data =
            declared.ty.is_aggregate() || (declared.ty.is_pointer() && live.contains(&variable));
        let has_item = items
            .iter()
            .any(|item| item.is_direct && item.variable == variable);
        if !is_data
            || has_item
            || region.lists_private(variable)
            || !matches!(declared.origin, Origin::Host(_) | Origin::Path(_))
        {
            continue;
        }
        let item = match inference.named_action(variable) {
            Some(action) => inference.present(variable, span, action),
            None => {
                announced.push(inference.unnamed(variable, span, report));
                announced[announced.len() - 1].clone()
            }
        };
        items.push(item);
    }
    let origin = if region.compute.default == Some(DefaultClause::Present) {
        "default "
    } else {
        "implicit "
    };
    remarks::data(region.construct, &announced, origin, report);
    (items, inference.survey)
}

/// The first use of each variable outside the loops that make it private.
fn collect_uses(region: &Region, block: &[Stmt], uses: &mut BTreeMap<VarId, Span>) {
    for stmt in block {
        let mut inner = BTreeMap::new();
        stmt.blocks()
            .into_iter()
            .for_each(|block| collect_uses(region, block, &mut inner));
        for private in syntax::as_loop(stmt)
            .into_iter()
            .flat_map(|counted| region.site(counted).listed_private())
        {
            // A copy that starts with the variable's values reads it.
            match private.initialised {
                true => inner.insert(private.variable, private.span),
                false => inner.remove(&private.variable),
            };
        }
        let mut own = Vec::new();
        stmt.expressions().into_iter().for_each(|expr| {
            expr.walk(&mut |part| {
                own.extend(part.as_variable().map(|variable| (variable, part.span)))
            })
        });
        for (variable, span) in own.into_iter().chain(inner) {
            uses.entry(variable).or_insert(span);
        }
    }
}

/// Whether the host's value of a bound may differ from the one that the region reads.
fn rests_on_copy(region: &Region, shown: &Shown) -> bool {
    let ranges = shown.section.ranges.iter();
    ranges
        .flat_map(|range| [&range.start, &range.count])
        .flat_map(Expr::variables)
        .any(|scalar| region.unit.may_have_copy(region.module, scalar))
}

/// The first object that the pointer leads to, if that has containers.
fn lone_owner(region: &Region, variable: VarId) -> Option<Shown> {
    let is_owner =
        crate::owned::leads_to_containers(region.module, &region.module.variables[variable].ty);
    let one = is_owner.then(|| make::integer(1, region.construct.span));
    footprint::whole_given(region, variable, one)
}

/// An item for all that a member leads to, which attaches it: see [`crate::owned`].
pub fn attached(region: &Region, variable: VarId, action: DataAction) -> DataItem {
    let whole = footprint::whole(region, variable)
        .or_else(|| lone_owner(region, variable).filter(|_| action != DataAction::NoCreate));
    let mut item = item(region, variable, region.construct.span, action, whole);
    item.modifiers.attaches = true;
    // The pointers in a single object have items of their own, unless it goes on a chain of its like.
    let place = syntax::original(region.module, variable, item.span);
    item.modifiers.may_dangle = region.module.length_behind(&place).is_none();
    let is_link = place.any(&|part| place.ty.element() == Some(&part.ty));
    if is_link || !footprint::is_single(region, variable) {
        crate::owned::deepen(region, &mut item);
    }
    item
}

fn item(
    region: &Region,
    variable: VarId,
    span: Span,
    action: DataAction,
    shown: Option<Shown>,
) -> DataItem {
    let Shown { section, bounds } = shown.unwrap_or_else(|| {
        let (base, element_bytes) = (
            footprint::base(region, variable),
            footprint::element_bytes(region, variable),
        );
        Shown {
            section: Section {
                base,
                element_bytes,
                ranges: Vec::new(),
                extent: Extent::Unknown,
            },
            bounds: Vec::new(),
        }
    });
    let pointer = match &region.module.variables[variable].origin {
        Origin::Path(place) => Some(place.clone().address()),
        _ => None,
    };
    let text = notation::section(region.module, region.name(variable), &bounds);
    DataItem {
        action,
        modifiers: Default::default(),
        text,
        span,
        variable,
        is_direct: true,
        section,
        pointer,
        implicit: true,
    }
}

impl Inference<'_, '_> {
    fn size_bare_pointer(&mut self, item: &mut DataItem) {
        use DataAction::*;
        if item.is_direct
            && item.section.extent == Extent::Unknown
            && matches!(item.action, Copy | CopyIn | CopyOut | Create)
            && let Some(shown) = self.section(item.variable, self.deepest(item.variable), true)
        {
            item.text = notation::section(
                self.region.module,
                self.region.name(item.variable),
                &shown.bounds,
            );
            item.section = shown.section;
        }
    }

    /// The action for a variable that a visible clause has already dealt with.
    fn named_action(&self, variable: VarId) -> Option<DataAction> {
        let action = self.region.item_for(variable)?.action;
        Some(
            if matches!(action, DataAction::DevicePointer | DataAction::NoCreate) {
                action
            } else {
                DataAction::Present
            },
        )
    }

    fn present(&mut self, variable: VarId, span: Span, action: DataAction) -> DataItem {
        let mut shown = self
            .section(variable, 0, false)
            .filter(|_| action != DataAction::DevicePointer);
        if let Some(shown) = shown
            .as_mut()
            .filter(|shown| rests_on_copy(self.region, shown))
        {
            shown.section.extent = Extent::UpperBound;
        }
        item(self.region, variable, span, action, shown)
    }

    fn unnamed(&mut self, variable: VarId, span: Span, report: &mut Report) -> DataItem {
        let (region, name) = (self.region, self.region.name(variable));
        let mut reductions = crate::reduced_memory::clauses(region);
        // A reduction implies a `copy` clause.
        let reduced = reductions.find(|clause| clause.root() == Some(variable));
        let default = region.compute.default.filter(|_| reduced.is_none());
        if default == Some(DefaultClause::None) && !self.is_part_of_named(variable) {
            let message = format!("`{name}` is in no data clause, which `default(none)` requires");
            report.push(
                Diagnostic::error("default-none", span, message)
                    .with_label(region.construct.span, "`default(none)` is here"),
            );
        }
        if default == Some(DefaultClause::Present) {
            return self.present(variable, span, DataAction::Present);
        }
        let hops = self.deepest(variable);
        let stated = crate::reduced_memory::section(region, variable);
        let shown = self.section(variable, hops, false);
        let shown = match (shown, stated) {
            (Some(shown), _) if shown.section.extent == Extent::Exact => Some(shown),
            (shown, stated) => stated.or(shown),
        };
        let Some(shown) = shown else {
            let text =
                format!("Accelerator restriction: size of the GPU copy of {name} is unknown");
            report.remark("unknown-size", &region.construct.function, span, text);
            return item(self.region, variable, span, DataAction::Present, None);
        };
        let action = match self.direction(variable, hops, &shown) {
            _ if self.copied_by_loop(variable).is_some() => DataAction::Copy,
            DataAction::CopyOut if reduced.is_some() => DataAction::Copy,
            action => action,
        };
        item(self.region, variable, span, action, Some(shown))
    }

    fn is_part_of_named(&self, variable: VarId) -> bool {
        let declared = &self.region.module.variables[variable];
        let Origin::Path(place) = &declared.origin else {
            return declared.resident;
        };
        self.region
            .visible_items()
            .any(|item| Some(item.variable) == syntax::root_variable(place))
    }

    /// The clause by which each iteration of a loop starts with a copy of the variable.
    fn copied_by_loop(&self, variable: VarId) -> Option<&accc_ir::Private> {
        let mut listed = self
            .region
            .sites
            .iter()
            .flat_map(|site| site.listed_private());
        listed.find(|it| it.variable == variable && it.initialised)
    }

    /// How many tables of pointers the region goes through from the variable.
    fn deepest(&self, variable: VarId) -> usize {
        let root = footprint::root_of(self.region, variable);
        let used = self
            .survey
            .accesses
            .iter()
            .filter(|access| access.address.root == root)
            .map(|access| access.address.hops.len());
        used.max().unwrap_or(0).min(footprint::table_depth(
            &self.region.module.variables[variable].ty,
        ))
    }

    /// A section that holds what the region touches and is safe to copy. One that `is_named` by a
    /// clause may not have a negative length.
    fn section(&mut self, variable: VarId, hops: usize, is_named: bool) -> Option<Shown> {
        let region = self.region;
        if let Some(private) = self.copied_by_loop(variable) {
            if !private.levels.is_empty() {
                let levels = private.levels.clone();
                return crate::reduced_memory::stated(region, variable, levels, private.span);
            }
            let elements = Vec::from_iter(private.elements.clone());
            let stated = || crate::reduced_memory::stated(region, variable, elements, private.span);
            return footprint::whole(region, variable).or_else(stated);
        }
        let area = Area {
            root: footprint::root_of(region, variable),
            hops,
        };
        // A true array's size is known, so there is no need to guess.
        let allowed = if area.root == Root::Object(variable) && hops == 0 {
            Doubt::None
        } else {
            Doubt::Data
        };
        let levels = self.footprints.levels(region, &mut self.survey, area);
        let levels = levels.filter(|levels| {
            levels
                .iter()
                .all(|level| level.is_safe_to_copy() && level.hull.doubt() <= allowed)
        });
        let mut inferred = levels.and_then(|levels| {
            footprint::section(region, &mut self.survey.symbols, variable, &levels)
        });
        let no_wrap = footprint::no_wrap(&self.survey, area.root);
        for range in inferred
            .iter_mut()
            .flat_map(|shown| &mut shown.section.ranges)
        {
            let constant = |value| make::integer(value, region.construct.span);
            if is_named {
                range.count = Expr::binary(BinaryOp::Max, make::wide(&range.count), constant(0));
            }
            if let Some(condition) = no_wrap.clone() {
                let unknown = constant(accc_ir::UNKNOWN_COUNT.into());
                range.count = make::select(condition, make::wide(&range.count), unknown);
            }
        }
        let holds_no_pointers = footprint::table_depth(&region.module.variables[variable].ty) == 0;
        let is_whole_enough =
            holds_no_pointers || (hops == 0 && !self.survey.escaped.contains(&area.root));
        let whole = footprint::whole(region, variable).or_else(|| {
            lone_owner(region, variable)
                .filter(|_| footprint::leads_to_one(region, &self.survey, variable))
        });
        match (inferred, whole.filter(|_| is_whole_enough)) {
            (Some(inferred), Some(whole))
                if no_wrap.is_some() || rests_on_copy(region, &inferred) =>
            {
                Some(whole)
            }
            (inferred, whole) => inferred.or(whole),
        }
    }

    fn direction(&mut self, variable: VarId, hops: usize, shown: &Shown) -> DataAction {
        let (declared, root) = (
            &self.region.module.variables[variable],
            footprint::root_of(self.region, variable),
        );
        let is_constant =
            declared.read_only && (declared.ty.is_aggregate() || !declared.shape.is_empty());
        let has_escaped = self.survey.escaped.contains(&root) && !is_constant;
        let mut writes = self
            .survey
            .accesses
            .iter()
            .filter(|access| access.writes)
            .map(|access| access.address.area());
        if !writes.any(|area| area == Area { root, hops } || (has_escaped && !area.root.is_known()))
        {
            return DataAction::CopyIn;
        }
        let area = Area { root, hops };
        let is_hull = matches!(shown.bounds.first(), Some(notation::Bounds::Part { .. }));
        let level = self
            .footprints
            .level(&mut self.survey, area)
            .filter(|_| is_hull && hops == 0);
        if level.is_some_and(|level| coverage::is_overwritten(&mut self.survey, area, &level)) {
            DataAction::CopyOut
        } else {
            DataAction::Copy
        }
    }
}
