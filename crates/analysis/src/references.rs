//! C++ references to numbers, and scalars and members whose addresses the host has taken. A region takes
//! each for a scalar of its own, which is wrong if it also reaches it by another name. Such a region
//! gets a [`Fallback`].

use std::collections::{BTreeMap, BTreeSet};

use accc_ir::rename::{Renaming, rewrite_everywhere};
use accc_ir::{
    ComputeKind, Construct, DataAction, DataItem, Expr, ExprKind, Extent, Fallback, Module,
    Notation, Origin, OverlapTest, Section, Subscript, Type, VarId, Variable, visit,
};

use crate::address::{Access, Area, Root};
use crate::footprint::{self, Footprints};
use crate::region::{Region, compute_mut, compute_of};
use crate::survey::Survey;
use crate::syntax::{self, Variables, mentioned, original};
use crate::unit::Unit;
use crate::{make, members};

/// What may share a place with the references of one region.
#[derive(Default)]
struct Suspects {
    tests: Vec<OverlapTest>,
    untestable: Variables,
    /// The scalars that the fallback keeps in memory.
    scalars: Variables,
}

/// Gives the regions that need one a fallback, and returns those, which are still to be analysed and
/// then appended to the module's constructs.
pub fn fallbacks(module: &mut Module, unit: &Unit) -> Vec<Construct> {
    let mut fallbacks = Vec::new();
    for position in 0..module.constructs.len() {
        let body = compute_of(&module.constructs[position]).map_or(&[][..], |it| &it.body);
        let used = &mentioned(body) & &module.references;
        let mut is_exposed = !used.is_empty();
        visit::expressions(body, &mut |expr| is_exposed |= is_pointed_to(module, expr));
        if !is_exposed && !may_use_single_target(module, body) {
            continue;
        }
        let mut construct = module.constructs[position].clone();
        // Members' elements have a known extent only once the members are variables.
        let places = members::find(&Region::new(module, unit, &construct));
        members::replace(
            module,
            compute_mut(&mut construct).expect("a region"),
            places,
        );
        let region = Region::new(module, unit, &construct);
        let suspects = Suspects::of(&region);
        // Fused, it would not see what its neighbour stores.
        if !suspects.scalars.is_empty() || used.iter().any(|&it| is_shared(&region, it)) {
            (module.followers).retain(|&it| it != position && it != position + 1);
        }
        if suspects.scalars.is_empty() {
            continue;
        }
        keep_in_memory(module, &mut construct, &suspects.scalars);
        let fallback = Fallback {
            construct: module.constructs.len() + fallbacks.len(),
            tests: suspects.tests,
            untestable: suspects.untestable.into_iter().collect(),
        };
        compute_mut(&mut module.constructs[position])
            .expect("a region")
            .fallback = Some(fallback);
        fallbacks.push(construct);
    }
    fallbacks
}

fn is_pointed_to(module: &Module, place: &Expr) -> bool {
    place.ty.is_arithmetic()
        && match &place.kind {
            ExprKind::Variable(variable) => module.pointed_to.contains(variable),
            ExprKind::Member { record, field } => matches!(record.ty, Type::Record(id)
                if module.pointed_members.contains(&module.records[id].fields[*field].name)),
            _ => false,
        }
}

/// Whether it may use a C pointer to one number, as `*p`. Any file can have aimed that at a scalar.
fn may_use_single_target(module: &Module, body: &[accc_ir::Stmt]) -> bool {
    let mut found = false;
    visit::expressions(body, &mut |expr| {
        found |= match &expr.kind {
            ExprKind::Element { base, subscripts } => {
                expr.ty.is_arithmetic()
                    && !matches!(base.kind, ExprKind::AddressOf(_))
                    && subscripts.iter().all(|it| it.index.as_int() == Some(0))
            }
            _ => false,
        }
    });
    found && module.notation == Notation::C
}

/// Whether another file may know where the scalar lies, and the region uses no copy of it.
fn may_be_known_elsewhere(region: &Region, scalar: VarId) -> bool {
    let (module, declared) = (region.module, &region.module.variables[scalar]);
    match &declared.origin {
        Origin::Path(place) => matches!(&place.kind, ExprKind::Member { record, .. }
            if !record.as_variable().is_some_and(|it| module.variables[it].unaliased)),
        _ => is_shared(region, scalar) && module.known_elsewhere.contains(&scalar),
    }
}

/// Whether the region may have another way to the scalar.
fn is_exposed(region: &Region, scalar: VarId) -> bool {
    let module = region.module;
    let is_pointed_to = is_pointed_to(module, &original(module, scalar, region.construct.span));
    match module.variables[scalar].origin {
        Origin::Path(_) => is_pointed_to,
        _ => module.references.contains(&scalar) || is_pointed_to && is_shared(region, scalar),
    }
}

/// Whether the region uses the scalar itself, and not a copy.
fn is_shared(region: &Region, scalar: VarId) -> bool {
    region.compute.kind == ComputeKind::Kernels || region.is_in_data_clause(scalar)
}

fn is_written(region: &Region, scalar: VarId) -> bool {
    region.changed.contains(&scalar) && !region.module.variables[scalar].read_only
}

/// Whether a clause or the user's word gives threads their own copies of the scalar.
fn has_copies(region: &Region, scalar: VarId) -> bool {
    let reduces = |list: &[accc_ir::Reduction]| list.iter().any(|it| it.variable == scalar);
    region.lists_private(scalar)
        || reduces(&region.compute.reductions)
        || region.sites.iter().any(|site| {
            site.counted.index == scalar
                || site.lists_private(scalar)
                || site.directive.is_some_and(|it| reduces(&it.reductions))
                || site.is_asserted()
                    && syntax::assigned_variables(&site.counted.body).contains(&scalar)
        })
}

/// Whether C++ lets an object of type `outer` be, or hold, a number of type `number`.
fn may_hold(module: &Module, outer: &Type, number: &Type) -> bool {
    match (outer, number) {
        (Type::Void | Type::Int { bytes: 1, .. }, _) | (_, Type::Int { bytes: 1, .. }) => true,
        (Type::Int { bytes, .. }, Type::Int { bytes: its, .. }) => bytes == its,
        (Type::Complex(one), Type::Float(other)) | (Type::Float(one), Type::Complex(other)) => {
            one == other
        }
        (Type::Array { element, .. }, _) => may_hold(module, element, number),
        (Type::Record(id), _) => {
            (module.records[*id].fields.iter()).any(|field| may_hold(module, &field.ty, number))
        }
        _ => outer == number,
    }
}

fn section_at(base: Expr, module: &Module) -> Section {
    let bytes = base.ty.element().and_then(|it| it.bytes(&module.records));
    Section {
        base,
        element_bytes: bytes.unwrap_or(1),
        ranges: Vec::new(),
        extent: Extent::Exact,
    }
}

impl Suspects {
    fn of(region: &Region) -> Self {
        let (mut suspects, body) = (Self::default(), &region.compute.body);
        // The user has said that no iteration reads what another writes.
        if syntax::only_loop(body).is_some_and(|it| region.site(it).is_asserted()) {
            return suspects;
        }
        let mut scalars = mentioned(body);
        scalars.retain(|&it| {
            let declared = &region.module.variables[it];
            declared.ty.is_arithmetic()
                && matches!(declared.origin, Origin::Host(_) | Origin::Path(_))
                && !has_copies(region, it)
        });
        for &scalar in scalars.iter().filter(|&&it| is_exposed(region, it)) {
            suspects.add_memory(region, scalar);
        }
        if may_use_single_target(region.module, body) {
            let mut others = scalars.clone();
            others.retain(|&it| !is_exposed(region, it) && may_be_known_elsewhere(region, it));
            suspects.add_single_targets(region, &others);
        }
        let references = &scalars & &region.module.references;
        for &reference in &references {
            for &other in &scalars {
                let is_candidate = match references.contains(&other) {
                    true => other < reference,
                    false if matches!(region.module.variables[other].origin, Origin::Path(_)) => {
                        true
                    }
                    false => {
                        is_shared(region, other)
                            && !region.module.variables[other].read_only
                            && !region.compute.dead_after.contains(&other)
                    }
                };
                let [one, two] = [reference, other].map(|it| &region.module.variables[it].ty);
                if is_candidate
                    && (is_written(region, reference) || is_written(region, other))
                    && may_hold(region.module, one, two)
                {
                    suspects.scalars.insert(other);
                    let place = section_at(footprint::base(region, other), region.module);
                    suspects.add_test(region, reference, place);
                }
            }
        }
        suspects
    }

    /// The arrays and records that the region writes, and if it writes the reference, those it reads.
    fn add_memory(&mut self, region: &Region, reference: VarId) {
        let (module, is_written) = (region.module, is_written(region, reference));
        let is_reference = module.references.contains(&reference);
        let whole = syntax::root_variable(&original(module, reference, region.construct.span));
        let may_meet = |access: &Access| {
            let is_memory = match access.address.root {
                Root::Private { .. } | Root::Constant => false,
                Root::Object(variable) => {
                    is_reference && !module.variables[variable].ty.is_arithmetic()
                }
                // A store to a member by name keeps it in memory in any case.
                Root::Pointee(pointer) => Some(pointer) != whole,
                _ => true,
            };
            is_memory
                && (access.writes || is_written)
                && may_hold(module, &access.ty, &module.variables[reference].ty)
        };
        let mut survey = Survey::of(region);
        // Tables of pointers lead to the rest.
        (survey.accesses).retain(|it| may_meet(it) || it.ty.is_pointer());
        let met = survey.accesses.iter().filter(|it| may_meet(it));
        let areas: BTreeSet<Area> = met.map(|it| it.address.area()).collect();
        for area in areas {
            let section = (area.root.is_known())
                .then(|| Footprints::default().cover(region, &mut survey, area))
                .flatten();
            let Some(section) = section else {
                self.scalars.insert(reference);
                self.untestable.insert(reference);
                continue;
            };
            self.add_test(region, reference, section);
            (self.tests).extend(footprint::no_wrap_test(region, &survey, area.root));
        }
    }

    /// The pointers of which the region uses only the first element, as it would if they led to a scalar.
    fn add_single_targets(&mut self, region: &Region, scalars: &Variables) {
        if scalars.is_empty() {
            return;
        }
        let (module, survey) = (region.module, Survey::of(region));
        // For each: whether it is used as no more than that, and whether it is written.
        let mut pointers = BTreeMap::<VarId, (bool, bool)>::new();
        for access in &survey.accesses {
            if let Root::Pointee(pointer) = access.address.root {
                let offset = access.address.offset.as_ref();
                let (is_single, writes) = pointers.entry(pointer).or_insert((true, false));
                *is_single &= offset.is_some_and(|it| it.total_bytes().is_zero());
                *writes |= access.writes;
            }
        }
        for (pointer, (_, writes)) in pointers.into_iter().filter(|it| it.1.0) {
            let declared = &module.variables[pointer];
            let target = declared.ty.element().filter(|it| it.is_arithmetic());
            let Some(target) = target.filter(|_| !declared.unaliased) else {
                continue;
            };
            for &scalar in scalars {
                if (writes || is_written(region, scalar))
                    && may_hold(module, target, &module.variables[scalar].ty)
                {
                    let place = section_at(footprint::base(region, pointer), module);
                    self.add_test(region, scalar, place);
                }
            }
        }
    }

    fn add_test(&mut self, region: &Region, reference: VarId, first: Section) {
        self.scalars.insert(reference);
        self.tests.push(OverlapTest {
            first,
            second: Some(section_at(
                footprint::base(region, reference),
                region.module,
            )),
            same_base_is_safe: false,
        });
    }
}

/// Makes the region reach each scalar through a pointer.
fn keep_in_memory(module: &mut Module, construct: &mut Construct, scalars: &Variables) {
    let span = construct.span;
    let changed = compute_of(construct).map(|it| syntax::changed_variables(&it.body));
    let mut places = BTreeMap::new();
    for &scalar in scalars {
        let address = original(module, scalar, span).address();
        let Variable {
            name, read_only, ..
        } = module.variables[scalar].clone();
        let pointer = Variable::new(&name, address.ty.clone(), Origin::Path(address), span);
        let variable = module.variables.add(pointer);
        let pointer = module.place(variable, span);
        let is_written = !read_only && changed.iter().any(|it| it.contains(&scalar));
        construct.data.push(DataItem {
            action: match is_written {
                true => DataAction::Copy,
                false => DataAction::CopyIn,
            },
            modifiers: Default::default(),
            text: name,
            span,
            variable,
            is_direct: true,
            section: section_at(pointer.clone(), module),
            pointer: None,
            implicit: true,
        });
        let first = Subscript::flat(make::integer(0, span));
        places.insert(scalar, pointer.element(vec![first]).kind);
    }
    let body = &mut compute_mut(construct).expect("a region").body;
    Renaming::for_copy(module, body).apply(body);
    rewrite_everywhere(body, &mut |expr| {
        if let Some(place) = expr.as_variable().and_then(|it| places.get(&it)) {
            expr.kind = place.clone();
        }
    });
}
