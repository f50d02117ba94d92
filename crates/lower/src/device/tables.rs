//! Copies the small tables that a team reads again and again into its shared memory.
//!
//! Lanes that read down a table's column touch a cache line each. In a padded copy they do not collide.

use std::collections::BTreeMap;
use std::ops::Range;

use accc_analysis::stride::{Stride, element_stride};
use accc_ir::{
    BinaryOp, Block, Dimension, Expr, ExprKind, Loop, Parallelism, Stmt, StmtKind, Subscript, Type,
    VarId, visit,
};

use super::Planner;
use super::mapping::Work;
use super::prefetch::sure_loads;
use super::restructure::accesses::{Accesses, array_of, subscripts_of};
use super::short::shifted_variable;
use super::team::Team;
use crate::build::{around, array, counting, long, when, wide};
use crate::nest::Nest;
use crate::program::Node;
use crate::uses::as_parallel;

const MOST_BYTES: u64 = 8 << 10;
/// How often each element must be read, on average, for the copy to pay.
const LEAST_READS: i128 = 8;
/// A smaller team would spend too long on its copy.
const LEAST_LANES: i128 = 128;

/// The values of one subscript during a team's iteration.
#[derive(Clone, PartialEq)]
enum Reach {
    Fixed(Expr),
    Among(Range<i128>),
}

struct Mention {
    element: Expr,
    reach: Vec<Reach>,
    /// Whether each team is sure to read all of that here.
    is_whole: bool,
    crosses_rows: bool,
    times: i128,
}

/// Where a statement stands.
#[derive(Clone)]
struct Context {
    /// The enclosing loops that have constant limits.
    indices: BTreeMap<VarId, Range<i128>>,
    lane: Option<VarId>,
    is_sure: bool,
}

struct Table {
    array: VarId,
    whole: Mention,
    is_padded: bool,
}

impl Planner<'_, '_> {
    /// Puts a kernel with such copies before the general one, whose arrays may overlap.
    pub(super) fn copy_tables(&mut self, work: &Work, general: Vec<Node>) -> Vec<Node> {
        let tables = self.tables(&work.nest.body);
        if !tables.iter().any(|table| table.is_padded) {
            return general;
        }
        let (mut block, mut body) = (Block::new(), work.nest.body.clone());
        // One loop makes all the copies, so that no barrier stands between their loads.
        let longest = long(
            tables.iter().map(Table::entries).max().unwrap_or(0),
            work.span,
        );
        let (header, entry) = counting(
            self.lowerer.module,
            "entry",
            &longest,
            Parallelism::Parallel,
        );
        let copies =
            (tables.iter()).map(|table| self.copy_table(table, &entry, &mut block, &mut body));
        let copies = copies.collect();
        block.extend(around(header, copies));
        block.append(&mut body);
        let copying = self.work_like(work, work.nest.loops.clone(), block);
        let schedule = self.lowerer.schedule.clone();
        let teams = Team::for_nest(
            self,
            &copying.source,
            &copying.nest,
            work.iterations.clone(),
        );
        let mut nodes = teams.map_or_else(Vec::new, |(draft, _)| self.launch_work(&copying, draft));
        self.lowerer.schedule = schedule;
        let launch = match nodes.pop() {
            Some(Node::Launch(it)) if !it.restricted.is_empty() && it.scratch.is_empty() => it,
            _ => return general,
        };
        let names = self.names_of(&Vec::from_iter(tables.iter().map(|it| it.array)));
        let note = format!("CUDA shared memory used for {names}, which each gang reads many times");
        self.lowerer.schedule.note(&work.outer, note);
        nodes.push(match launch.apart.is_empty() {
            true => Node::Launch(launch),
            false => Node::Specialised {
                condition: Expr::int(1, Type::Bool, work.span),
                launch,
                otherwise: general,
            },
        });
        nodes
    }

    fn tables(&self, body: &Block) -> Vec<Table> {
        let lanes = |it: &Loop| Nest::starting_at(self.lowerer, it, |_| true).iterations();
        let is_wide = |it: &Loop| lanes(it).as_int() >= Some(LEAST_LANES);
        let accesses = Accesses::of(self.lowerer, body)
            .filter(|_| body.iter().filter_map(as_parallel).any(is_wide));
        let Some(accesses) = accesses else {
            return Vec::new();
        };
        let context = Context {
            indices: BTreeMap::new(),
            lane: None,
            is_sure: true,
        };
        let mut mentions = BTreeMap::new();
        self.list_mentions(body, &context, &accesses, &mut mentions);
        let mut room = MOST_BYTES;
        let table = |(array, mentions): (VarId, Vec<Option<Mention>>)| {
            let table = Table::of(array, mentions.into_iter().collect::<Option<_>>()?)?;
            let element = table.whole.element.ty.bytes(&self.lowerer.module.records)?;
            let bytes = u64::try_from(table.layout().1).ok()?.checked_mul(element)?;
            room = room.checked_sub(bytes)?;
            Some(table)
        };
        let is_only_read =
            |it: &VarId| accesses.elements.contains_key(it) && !accesses.stored.contains(it);
        mentions.retain(|array, _| is_only_read(array));
        mentions.into_iter().filter_map(table).collect()
    }

    fn list_mentions(
        &self,
        block: &[Stmt],
        context: &Context,
        accesses: &Accesses,
        found: &mut BTreeMap<VarId, Vec<Option<Mention>>>,
    ) {
        for stmt in block {
            let sure = sure_loads(stmt);
            for expr in stmt.expressions() {
                expr.walk(&mut |part| {
                    if let Some(array) = array_of(part) {
                        let mention = context.mention(part, sure.contains(&part), accesses);
                        found.entry(array).or_default().push(mention);
                    }
                });
            }
            let mut inner = context.clone();
            if let Some(outer) = as_parallel(stmt).filter(|_| context.lane.is_none()) {
                inner.lane = Some(Nest::starting_at(self.lowerer, outer, |_| true).fastest_index());
            }
            match &stmt.kind {
                StmtKind::Loop(counted) if let Some(values) = values_of(counted) => {
                    inner.indices.insert(counted.index, values);
                }
                _ => inner.is_sure = false,
            }
            for block in stmt.blocks() {
                self.list_mentions(block, &inner, accesses, found);
            }
        }
    }

    /// Declares the copy in `block`, makes `body` read it, and gives the statement that fills one entry.
    fn copy_table(
        &mut self,
        table: &Table,
        entry: &Expr,
        block: &mut Block,
        body: &mut Block,
    ) -> Stmt {
        let (module, whole) = (&mut *self.lowerer.module, &table.whole);
        let (span, (dimensions, count)) = (whole.element.span, table.layout());
        let name = format!("{}_copy", module.variables[table.array].name);
        let copy = array(module, block, &name, &whole.element.ty, &long(count, span));
        let in_copy = |element: &Expr| {
            let kept = subscripts_of(element).iter().zip(&dimensions);
            let moved = kept.filter_map(|(subscript, dimension)| {
                let (index, dimension) = (subscript.index.clone(), dimension.clone()?);
                Some(Subscript { index, dimension })
            });
            copy.clone().element(moved.collect())
        };
        visit::rewrite_expressions(body, &mut |expr| {
            if array_of(expr) == Some(table.array) {
                *expr = in_copy(expr);
            }
        });
        let (mut original, mut rest) = (whole.element.clone(), entry.clone().convert(&Type::I32));
        if let ExprKind::Element { subscripts, .. } = &mut original.kind {
            for (subscript, reach) in subscripts.iter_mut().zip(&whole.reach).rev() {
                if let Reach::Among(values) = reach {
                    let count = Expr::int(values.end - values.start, Type::I32, span);
                    let position = Expr::binary(BinaryOp::Remainder, rest.clone(), count.clone());
                    subscript.index = wide(BinaryOp::Add, &position, &long(values.start, span));
                    rest = Expr::binary(BinaryOp::Divide, rest, count);
                }
            }
        }
        let is_inside = wide(BinaryOp::Less, entry, &long(table.entries(), span));
        when(is_inside, vec![Stmt::assign(in_copy(&original), original)])
    }
}

fn values_of(counted: &Loop) -> Option<Range<i128>> {
    let (start, count) = (counted.start.as_int()?, counted.trip_count().as_int()?);
    (counted.step.as_int() == Some(1) && count > 0).then_some(start..start + count)
}

impl Context {
    fn mention(&self, element: &Expr, is_sure: bool, accesses: &Accesses) -> Option<Mention> {
        let uses = &accesses.uses;
        let is_fixed = |it: &Expr| {
            let changes = |it: &VarId| uses.written.contains(it) || uses.declared.contains(it);
            !it.variables().iter().any(changes)
                && !it.any(&|part| matches!(part.kind, ExprKind::Element { .. }))
        };
        let mut used = Vec::new();
        let reach = subscripts_of(element)
            .iter()
            .map(|Subscript { index, dimension }| {
                (is_fixed(&dimension.lower) && is_fixed(&dimension.stride)).then_some(())?;
                if is_fixed(index) {
                    return Some(Reach::Fixed(index.clone()));
                }
                let (variable, shift) = shifted_variable(index)?;
                let values = self.indices.get(&variable)?;
                used.push(variable);
                Some(Reach::Among(values.start + shift..values.end + shift))
            });
        let reach = reach.collect::<Option<_>>()?;
        let are_distinct = (1..used.len()).all(|at| !used[..at].contains(&used[at]));
        let stride = self.lane.map(|lane| element_stride(element, lane, &[]));
        let counts = self.indices.values().map(|it| it.end - it.start);
        element.ty.is_arithmetic().then(|| Mention {
            element: element.clone(),
            reach,
            is_whole: self.is_sure && is_sure && are_distinct,
            crosses_rows: matches!(
                stride,
                Some(Stride::Constant(4..) | Stride::Symbolic { .. })
            ),
            times: counts.fold(1, i128::saturating_mul),
        })
    }
}

impl Mention {
    fn covers(&self, other: &Mention) -> bool {
        let holds = |(ours, theirs): (&Reach, &Reach)| match (ours, theirs) {
            (Reach::Among(ours), Reach::Among(theirs)) => {
                ours.start <= theirs.start && theirs.end <= ours.end
            }
            (Reach::Among(ours), Reach::Fixed(index)) => {
                index.as_int().is_some_and(|it| ours.contains(&it))
            }
            _ => ours == theirs,
        };
        let [ours, theirs] =
            [self, other].map(|it| subscripts_of(&it.element).iter().map(|it| &it.dimension));
        ours.eq(theirs) && self.reach.iter().zip(&other.reach).all(holds)
    }
}

impl Table {
    /// The copy reads nothing that the team might have left alone.
    fn of(array: VarId, mut mentions: Vec<Mention>) -> Option<Table> {
        let covers_all =
            |it: &Mention| it.is_whole && mentions.iter().all(|other| it.covers(other));
        let position = mentions.iter().position(covers_all)?;
        let reads = (mentions.iter().map(|it| it.times)).fold(0, i128::saturating_add);
        let table = Table {
            array,
            is_padded: mentions.iter().any(|it| it.crosses_rows),
            whole: mentions.swap_remove(position),
        };
        let count = table.layout().1;
        (count > 1 && reads / count >= LEAST_READS).then_some(table)
    }

    fn entries(&self) -> i128 {
        let counts = self.whole.reach.iter().map(|reach| match reach {
            Reach::Among(values) => values.end - values.start,
            Reach::Fixed(_) => 1,
        });
        counts.product()
    }

    /// The copy's dimension for each subscript that moves, and its number of elements.
    fn layout(&self) -> (Vec<Option<Dimension>>, i128) {
        let (span, mut stride) = (self.whole.element.span, 1_i128);
        let mut dimensions = Vec::from_iter(self.whole.reach.iter().rev().map(|reach| {
            let Reach::Among(values) = reach else {
                return None;
            };
            let count = values.end - values.start;
            stride |= i128::from(self.is_padded);
            let dimension = Dimension {
                lower: long(values.start, span),
                extent: Some(long(count, span)),
                stride: long(stride, span),
            };
            stride = stride.saturating_mul(count).min(i64::MAX.into());
            Some(dimension)
        }));
        dimensions.reverse();
        (dimensions, stride)
    }
}
