//! The section of an array that a region touches.
//!
//! The slowest dimension is cut to the hull of its subscripts and the others are taken whole, so a
//! section is one run of memory. Each level of a `double **` adds a range of its own.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::rc::Rc;

use accc_ir::{BinaryOp, Expr, ExprKind, Extent, Origin, OverlapTest, Range, Section, Type, VarId};

use crate::address::{Access, Area, Axis, Offset, Root};
use crate::guard::Doubt;
use crate::hull::{self, Hull, Piece};
use crate::make;
use crate::notation::Bounds;
use crate::poly::Poly;
use crate::region::Region;
use crate::survey::Survey;
use crate::symbols::{Kind, Symbols};

const MAX_CASES: usize = 16;
/// Stands in for the ends of an empty piece.
const FAR: i128 = 1 << 60;

/// What is touched in one area.
pub struct Level {
    pub hull: Hull,
    /// The slowest axis first; their indices mean nothing.
    axes: Vec<Axis>,
    element_bytes: i128,
    /// How much of a row is touched depends on the row.
    pub is_ragged: bool,
}

#[derive(Default)]
pub struct Footprints {
    levels: BTreeMap<Area, Option<Rc<Level>>>,
}

/// A section, and how to show it.
pub struct Shown {
    pub section: Section,
    pub bounds: Vec<Bounds>,
}

impl Footprints {
    pub fn level(&mut self, survey: &mut Survey, area: Area) -> Option<Rc<Level>> {
        self.levels
            .entry(area)
            .or_insert_with(|| Level::of(survey, area).map(Rc::new))
            .clone()
    }

    /// The levels from the root down to `area`.
    pub fn levels(
        &mut self,
        region: &Region,
        survey: &mut Survey,
        area: Area,
    ) -> Option<Vec<Rc<Level>>> {
        let variable = area
            .root
            .variable()
            .filter(|_| !survey.escaped.contains(&area.root))?;
        let depth = table_depth(&region.module.variables[variable].ty);
        let is_flat = |level: &Rc<Level>| {
            area.hops == 0 || (level.axes.len() == 1 && level.axes[0].stride == 1.into())
        };
        (0..=area.hops)
            .map(|hops| {
                self.level(survey, Area { hops, ..area })
                    .filter(|level| hops <= depth && is_flat(level))
            })
            .collect()
    }

    /// A section that holds all that the region touches in the area, for an overlap test.
    pub fn cover(&mut self, region: &Region, survey: &mut Survey, area: Area) -> Option<Section> {
        let variable = area.root.variable()?;
        // The test reads the tables of pointers on the host, so they must be there and in range.
        if area.hops > 0 && (region.is_device_pointer(variable) || region.unit.may_move_rows()) {
            return None;
        }
        let levels = self.levels(region, survey, area).filter(|levels| {
            levels[..area.hops]
                .iter()
                .all(|table| table.hull.doubt() != Doubt::Index)
        });
        let inferred =
            levels.and_then(|levels| section(region, &mut survey.symbols, variable, &levels));
        let known = inferred.or_else(|| whole(region, variable).filter(|_| area.hops == 0));
        known.map(|shown| shown.section).or_else(|| {
            let named = named_section(region, variable)?;
            (named
                .ranges
                .iter()
                .filter(|range| range.holds_pointers)
                .count()
                == area.hops)
                .then_some(named)
        })
    }
}

/// How many levels of pointers lie between a variable and its elements.
pub fn table_depth(ty: &Type) -> usize {
    std::iter::successors(ty.element(), |ty| ty.element())
        .filter(|ty| ty.is_pointer())
        .count()
}

/// The section in a visible data clause. One of a single element is only a way to name a mapping.
fn named_section(region: &Region, variable: VarId) -> Option<Section> {
    let section = &region.item_for(variable)?.section;
    let is_real = section
        .ranges
        .iter()
        .all(|range| range.count.as_int().is_none_or(|count| count > 1));
    (is_real && !section.ranges.is_empty()).then(|| Section {
        base: base(region, variable),
        ..section.clone()
    })
}

pub fn base(region: &Region, variable: VarId) -> Expr {
    let place = region.module.place(variable, region.construct.span);
    if place.ty.is_pointer() {
        place
    } else {
        place.address()
    }
}

pub fn element_bytes(region: &Region, variable: VarId) -> u64 {
    let ty = &region.module.variables[variable].ty;
    ty.element()
        .unwrap_or(ty)
        .bytes(&region.module.records)
        .unwrap_or(1)
}

/// How many elements a pointer with no declared shape leads to, where its origin tells.
fn known_length(region: &Region, variable: VarId) -> Option<Expr> {
    let (module, span) = (region.module, region.construct.span);
    let Origin::Path(place) = &module.variables[variable].origin else {
        let is_single = module.single_objects.contains(&variable);
        return (is_single && module.variables[variable].shape.is_empty())
            .then(|| make::integer(1, span));
    };
    if let ExprKind::AddressOf(part) = &place.kind {
        let count = match part.ty {
            Type::Array { length, .. } => length.filter(|&it| it > 0)?,
            _ => 1,
        };
        return Some(make::integer(count.into(), span));
    }
    let length = module.length_behind(place)?;
    if length.as_int().is_some() {
        return Some(length);
    }
    // The variable is null where a pointer on the way to it is, and then nothing may be read there.
    let exists = module.place(variable, span).convert(&Type::Bool);
    Some(make::select(exists, length, make::integer(0, span)))
}

/// Whether the pointer's origin says that it leads to one object.
pub fn is_single(region: &Region, variable: VarId) -> bool {
    region.module.single_objects.contains(&variable)
        || known_length(region, variable).is_some_and(|it| it.as_int() == Some(1))
}

/// Whether it does so, at least for all that the region is seen to use.
pub fn leads_to_one(region: &Region, survey: &Survey, variable: VarId) -> bool {
    let root = root_of(region, variable);
    let own = survey
        .accesses
        .iter()
        .filter(|it| it.address.area() == Area { root, hops: 0 });
    let is_first = |access: &Access| {
        (access.address.offset.as_ref()).is_some_and(|it| it.elements().is_zero())
    };
    is_single(region, variable)
        || own.clone().all(is_first)
            && (own.clone().next().is_some() || only_selects_members(region, variable))
}

/// Whether the region uses the pointer only as in `p->member`.
fn only_selects_members(region: &Region, variable: VarId) -> bool {
    let (mut uses, mut selections) = (0, 0);
    accc_ir::visit::expressions(&region.compute.body, &mut |expr| {
        uses += usize::from(expr.as_variable() == Some(variable));
        if let ExprKind::Member { record, .. } = &expr.kind
            && let ExprKind::Element { base, subscripts } = &record.kind
            && subscripts.iter().all(|it| it.index.as_int() == Some(0))
        {
            selections += usize::from(base.as_variable() == Some(variable));
        }
    });
    uses == selections
}

/// All of a record, or of an array whose shape is declared.
pub fn whole(region: &Region, variable: VarId) -> Option<Shown> {
    whole_given(region, variable, known_length(region, variable))
}

/// The same, for a pointer that leads to `length` elements.
pub fn whole_given(region: &Region, variable: VarId, length: Option<Expr>) -> Option<Shown> {
    let (declared, span) = (&region.module.variables[variable], region.construct.span);
    let element_bytes = element_bytes(region, variable);
    let range = |count: Expr, stride: Expr| Range {
        start: make::integer(0, span),
        count,
        stride_bytes: Expr::binary(
            BinaryOp::Multiply,
            stride,
            make::integer(element_bytes.into(), span),
        ),
        holds_pointers: false,
        lower: None,
    };
    let ranges: Vec<Range> = match declared.ty {
        Type::Record(_) => Vec::new(),
        _ if let Some(count) = length => {
            vec![range(count, make::integer(1, span))]
        }
        Type::Array {
            length: Some(length),
            ..
        } if declared.shape.is_empty() => vec![range(
            make::integer(length.into(), span),
            make::integer(1, span),
        )],
        _ if declared.shape.is_empty() => return None,
        // `double a[1]` as a parameter says nothing of the argument.
        Type::Pointer(_)
            if region.module.notation == accc_ir::Notation::C
                && matches!(declared.shape[0].extent.as_ref()?.as_int(), Some(..=1)) =>
        {
            return None;
        }
        _ => declared
            .shape
            .iter()
            .map(|dimension| {
                let count = make::wide(dimension.extent.as_ref()?);
                Some(Range {
                    lower: Some(dimension.lower.clone()),
                    ..range(count, make::wide(&dimension.stride))
                })
            })
            .collect::<Option<_>>()?,
    };
    let extent = if ranges.is_empty() {
        Extent::Exact
    } else {
        Extent::UpperBound
    };
    let bounds = ranges.iter().map(|_| Bounds::Whole(None)).collect();
    Some(Shown {
        section: Section {
            base: base(region, variable),
            element_bytes,
            ranges,
            extent,
        },
        bounds,
    })
}

impl Level {
    fn of(survey: &mut Survey, area: Area) -> Option<Self> {
        let mut seen = HashSet::new();
        let accesses = survey
            .accesses
            .iter()
            .filter(|access| access.address.area() == area);
        let accesses: Vec<&Access> = accesses
            .filter(|access| seen.insert((&access.address, access.guards.0.last().map(Rc::as_ptr))))
            .collect();
        let offsets: Vec<&Offset> = accesses
            .iter()
            .map(|access| access.address.offset.as_ref())
            .collect::<Option<_>>()?;
        let model = *offsets.first()?;
        if offsets
            .iter()
            .any(|offset| offset.axes.is_empty() || offset.element_bytes != model.element_bytes)
        {
            return None;
        }
        let exits: Vec<Doubt> = accesses.iter().map(|it| survey.exit_doubt(it)).collect();
        let symbols = &mut survey.symbols;
        let is_on_host = |poly: &Poly| symbols.device_atoms(poly).is_empty();
        // A section that starts where its array does has the array's strides, but shorter rows.
        let has_same_rows = |offset: &Offset| {
            let mut axes = offset.axes.iter().zip(&model.axes).skip(1);
            offset.has_layout_of(model) && axes.all(|(own, other)| own.extent == other.extent)
        };
        let has_shape = offsets.iter().copied().all(has_same_rows)
            && model.axes.iter().all(|axis| is_on_host(&axis.stride) && is_on_host(&axis.lower))
            && model.axes[1..].iter().all(|axis| axis.extent.as_ref().is_some_and(is_on_host))
            // `a[0][k]` is an old way to run through all the rows.
            && (model.axes.len() == 1 || offsets.iter().any(|offset| offset.axes[0].index.degree() > 0));
        let axes = if has_shape {
            model.axes.clone()
        } else {
            vec![Axis::flat(Poly::default())]
        };
        let mut level = Self {
            hull: Hull::default(),
            axes,
            element_bytes: model.element_bytes,
            is_ragged: false,
        };
        let mut ragged = Vec::new();
        for ((access, offset), exit) in accesses.into_iter().zip(offsets).zip(exits) {
            let subscript = if has_shape {
                offset.axes[0].index.clone()
            } else {
                offset.elements()
            };
            let guard = access
                .guards
                .with_alternatives(symbols, &subscript)
                .combined(symbols, MAX_CASES);
            let doubt = guard.doubt.max(exit);
            // No program needs such a guard to keep a subscript like `i` or `j * n + i` in bounds.
            let is_plain = subscript.terms().all(|(atoms, factor)| {
                factor == 1 && atoms.iter().any(|atom| symbols[*atom].kind == Kind::Index)
            });
            let doubt = match doubt {
                Doubt::Periodic if is_plain => Doubt::Data,
                Doubt::Periodic => Doubt::Index,
                other => other,
            };
            for case in guard.cases {
                if !symbols.is_possible(&case) {
                    continue;
                }
                let piece = hull::piece(symbols, &subscript, &case, doubt)?;
                if depends_on_row(symbols, access, &subscript) {
                    ragged.push(piece)
                } else {
                    level.hull.add(symbols, piece)?
                }
            }
        }
        for piece in ragged {
            level.is_ragged |= !level
                .hull
                .pieces
                .iter()
                .any(|other| hull::covers(symbols, other, &piece));
            level.hull.add(symbols, piece)?;
        }
        Some(level)
    }

    pub fn rank(&self) -> usize {
        self.axes.len()
    }

    /// Whether copying the hull stays within memory that the program has.
    pub fn is_safe_to_copy(&self) -> bool {
        let may_undershoot = |piece: &Piece| {
            piece.doubt != Doubt::None && piece.low.as_constant().is_some_and(|low| low < 0)
        };
        !self.is_ragged
            && self.hull.doubt() != Doubt::Index
            && !self.hull.pieces.iter().any(may_undershoot)
    }

    fn is_exact(&self) -> bool {
        self.axes.len() == 1 && self.is_tight()
    }

    /// Whether both ends of the slowest dimension are certainly touched.
    fn is_tight(&self) -> bool {
        let mut pieces = self.hull.pieces.iter();
        pieces.all(|piece| piece.is_tight && piece.doubt == Doubt::None)
    }
}

/// Whether the subscript, or the range of one of its loops, involves the choice of row.
fn depends_on_row(symbols: &Symbols, access: &Access, subscript: &Poly) -> bool {
    let rows: BTreeSet<_> = access
        .address
        .hops
        .iter()
        .flat_map(Offset::polys)
        .flat_map(|poly| symbols.device_atoms(poly))
        .collect();
    let columns = symbols.device_atoms(subscript);
    let ranges = access
        .guards
        .0
        .iter()
        .filter(|guard| guard.is_range)
        .flat_map(|guard| guard.cases.iter().flatten());
    let mut links = ranges.map(|fact| symbols.device_atoms(fact));
    !rows.is_disjoint(&columns)
        || links.any(|atoms| !atoms.is_disjoint(&rows) && !atoms.is_disjoint(&columns))
}

pub fn section(
    region: &Region,
    symbols: &mut Symbols,
    variable: VarId,
    levels: &[Rc<Level>],
) -> Option<Shown> {
    let (mut ranges, mut bounds) = (Vec::new(), Vec::new());
    for (position, level) in levels.iter().enumerate() {
        let (mut start, mut count) = ends(symbols, &level.hull)?;
        bounds.push(shown_bounds(symbols, level)?);
        for (dimension, axis) in level.axes.iter().enumerate() {
            if dimension > 0 {
                (start, count) = (
                    make::integer(0, symbols.span),
                    symbols.on_host(axis.extent.as_ref()?)?,
                );
                let is_computed = |variable: &VarId| {
                    matches!(
                        region.module.variables[*variable].origin,
                        Origin::HostValue(_)
                    )
                };
                bounds.push(Bounds::Whole(
                    Some(count.clone()).filter(|count| !count.variables().iter().any(is_computed)),
                ));
            }
            let stride_bytes = symbols.on_host(&axis.stride.times(level.element_bytes))?;
            ranges.push(Range {
                start: start.clone(),
                count: count.clone(),
                stride_bytes,
                holds_pointers: position + 1 < levels.len(),
                lower: symbols.on_host(&axis.lower),
            });
        }
    }
    if region.module.notation == accc_ir::Notation::Fortran {
        let rank = region.module.variables[variable].shape.len();
        bounds.resize_with(rank.max(bounds.len()), || Bounds::Flattened);
    }
    if !levels[0].is_tight() {
        keep_inside(region, variable, &mut ranges[0]);
    }
    let extent = if levels.iter().all(|level| level.is_exact()) {
        Extent::Exact
    } else if matches!(levels, [level] if level.is_tight()) {
        Extent::Rows
    } else {
        Extent::UpperBound
    };
    let element_bytes = u64::try_from(levels.last()?.element_bytes).ok()?;
    Some(Shown {
        section: Section {
            base: base(region, variable),
            element_bytes,
            ranges,
            extent,
        },
        bounds,
    })
}

/// Cuts a generous range down to a true array, since what lies beside it may be mapped on its own.
fn keep_inside(region: &Region, variable: VarId, range: &mut Range) {
    use BinaryOp::{Add, Max, Min, Subtract};
    let is_array = region.module.variables[variable].ty.is_aggregate();
    let declared = whole(region, variable).and_then(|all| all.section.ranges.into_iter().next());
    if let Some(all) = declared.filter(|all| is_array && all.stride_bytes == range.stride_bytes) {
        let end = Expr::binary(Add, range.start.clone(), range.count.clone());
        range.start = Expr::binary(Max, range.start.clone(), all.start);
        range.count = Expr::binary(
            Subtract,
            Expr::binary(Min, end, all.count),
            range.start.clone(),
        );
    }
}

/// The first subscript and the count, which is not positive when nothing is touched.
pub fn ends(symbols: &Symbols, hull: &Hull) -> Option<(Expr, Expr)> {
    let constant = |value| make::integer(value, symbols.span);
    let holds = |facts: &[Poly]| -> Option<Option<Expr>> {
        let tests = facts.iter().map(|fact| {
            Some(Expr::binary(
                BinaryOp::GreaterEqual,
                symbols.on_host(fact)?,
                constant(0),
            ))
        });
        Some(make::all(tests.collect::<Option<Vec<_>>>()?))
    };
    let provided = |condition: &Option<Expr>, value: Expr, otherwise| match condition {
        Some(condition) => make::select(condition.clone(), value, constant(otherwise)),
        None => value,
    };
    if let [piece] = hull.pieces.as_slice() {
        let spread = &piece.high - &piece.low;
        let unimplied: Vec<Poly> = piece
            .when
            .iter()
            .filter(|fact| !symbols.proves(std::slice::from_ref(&spread), fact))
            .cloned()
            .collect();
        return Some((
            symbols.on_host(&piece.low)?,
            provided(&holds(&unimplied)?, symbols.on_host(&spread.plus(1))?, 0),
        ));
    }
    let (mut low, mut high) = (constant(FAR), constant(-FAR));
    for piece in &hull.pieces {
        let condition = holds(&piece.when)?;
        low = Expr::binary(
            BinaryOp::Min,
            low,
            provided(&condition, symbols.on_host(&piece.low)?, FAR),
        );
        high = Expr::binary(
            BinaryOp::Max,
            high,
            provided(&condition, symbols.on_host(&piece.high)?, -FAR),
        );
    }
    let is_touched = Some(Expr::binary(BinaryOp::LessEqual, low.clone(), high.clone()));
    let count = Expr::binary(
        BinaryOp::Add,
        Expr::binary(BinaryOp::Subtract, high, low.clone()),
        constant(1),
    );
    Some((
        provided(&is_touched, low, 0),
        provided(&is_touched, count, 0),
    ))
}

/// The slowest dimension as it is when no loop is empty.
fn shown_bounds(symbols: &mut Symbols, level: &Level) -> Option<Bounds> {
    let pieces = &level.hull.pieces;
    let facts: Vec<Poly> = pieces.iter().flat_map(|piece| piece.when.clone()).collect();
    let mut extreme = |op, end: fn(&Piece) -> &Poly| {
        pieces
            .iter()
            .map(|piece| end(piece).clone())
            .reduce(|a, b| symbols.choice(op, &a, &b, &facts))
    };
    let low = extreme(BinaryOp::Min, |piece| &piece.low).unwrap_or_default();
    let high = extreme(BinaryOp::Max, |piece| &piece.high).unwrap_or((-1).into());
    let lower = &level.axes[0].lower;
    Some(Bounds::Part {
        first: symbols.on_host(&(&low + lower))?,
        last: symbols.on_host(&(&high + lower))?,
        count: symbols.on_host(&(&high - &low).plus(1))?,
    })
}

/// The condition, if there is one, on which the subscripts of the root are what the survey says.
pub fn no_wrap(survey: &Survey, root: Root) -> Option<Expr> {
    make::all(survey.no_wrap.get(&root)?.iter().cloned())
}

/// That condition as a test, which sets the array's first byte against itself unless it holds.
pub fn no_wrap_test(region: &Region, survey: &Survey, root: Root) -> Option<OverlapTest> {
    let (condition, variable) = (no_wrap(survey, root)?, root.variable()?);
    let constant = |value| make::integer(value, survey.symbols.span);
    let bytes = |count| Section {
        base: base(region, variable),
        element_bytes: 1,
        ranges: vec![Range {
            start: constant(0),
            count,
            stride_bytes: constant(1),
            holds_pointers: false,
            lower: None,
        }],
        extent: Extent::UpperBound,
    };
    Some(OverlapTest {
        first: bytes(make::select(condition, constant(0), constant(1))),
        second: Some(bytes(constant(1))),
        same_base_is_safe: false,
    })
}

/// The root through which a region reaches a host variable's elements.
pub fn root_of(region: &Region, variable: VarId) -> Root {
    if region.module.variables[variable].ty.is_pointer() {
        Root::Pointee(variable)
    } else {
        Root::Object(variable)
    }
}
