//! Array elements and sections, and array expressions as one element that depends on indices.
//!
//! An expression is typed once, for the element that a list of axes selects. The first array in it
//! gives each axis its range, and the others are indexed by their distance from the start.

use std::cell::OnceCell;
use std::collections::{HashMap, HashSet};

use accc_directive::{Result, unsupported};
use accc_ir::BinaryOp::{Add, Min, Subtract};
use accc_ir::captures::declared_in;
use accc_ir::{Block, Dimension, Expr, ExprKind, Span, Subscript, Type, VarId, visit};

use super::Builder;
use super::characters::LETTER;
use super::nests::{Level, Step, hoist, mentions_any, product, substitute, varying};
use super::values::{Value, binary, like, wide, wide_constant, wrong_type};
use crate::outline::scopes::Category;
use crate::syntax::expression::{Argument, Expression};

const MAX_RANK: usize = 15;

/// One dimension of an array expression.
#[derive(Default)]
pub struct Axis(OnceCell<Box<Level>>);

/// The value of an expression of any rank.
#[derive(Clone)]
pub struct Array {
    /// The first dimension first; none for a scalar. A character's letters come before them.
    pub levels: Vec<Level>,
    /// What must run for each element.
    pub inner: Block,
    pub element: Value,
}

/// What a reference takes from one dimension.
pub enum Selection {
    One(Expr),
    Range { start: Expr, end: Expr, step: Expr },
    Vector(Array),
}

pub fn upper_bound(dimension: &Dimension) -> Option<Expr> {
    let before = binary(Subtract, dimension.lower.clone(), like(&dimension.lower, 1));
    Some(binary(Add, dimension.extent.clone()?, before))
}

/// Where a range with no end stops. An empty array reports the bounds 1 and 0 whatever it was
/// given, which must not make `a(-2:)` of it hold anything.
fn end_after(start: Option<&Expr>, dimension: &Dimension) -> Option<Expr> {
    let may_mislead = |start: &&Expr| {
        dimension.lower.as_int().is_none() && start.as_int().is_none_or(|known| known < 1)
    };
    let Some(start) = start.filter(may_mislead) else {
        return upper_bound(dimension);
    };
    let moved = Dimension {
        lower: binary(Min, wide(start.clone()), dimension.lower.clone()),
        ..dimension.clone()
    };
    upper_bound(&moved)
}

fn not_a_scalar(name: &str, span: Span) -> accc_source::Diagnostic {
    unsupported(span, format!("{name} in place of a scalar"))
}

impl Array {
    /// The level of a character's letters, and those of the elements.
    pub fn split_levels(&self) -> (&[Level], &[Level]) {
        let letters = usize::from(self.element.ty == LETTER);
        self.levels.split_at(letters.min(self.levels.len()))
    }

    pub fn steps(&self) -> Vec<Step> {
        let (letters, elements) = self.split_levels();
        let mut steps = Step::loops(elements);
        steps.push(Step::Run(self.inner.clone()));
        steps.extend(Step::loops(letters));
        steps
    }

    pub fn size(&self) -> Expr {
        let extents = self.levels.iter().map(|level| level.extent.clone());
        product(extents, self.element.expr.span)
    }

    /// How many elements come before this one.
    pub fn position(&self) -> Expr {
        let zero = wide_constant(0, self.element.expr.span);
        self.levels.iter().rev().fold(zero, |outer, level| {
            let before = product([outer, level.extent.clone()], level.index.span);
            binary(Add, before, level.position())
        })
    }
}

impl<'a> Builder<'a, '_> {
    pub(super) fn array(&mut self, expression: &Expression<'a>) -> Result<Array> {
        self.array_along(&[], expression.span, |this, axes| {
            this.value(expression, axes)
        })
    }

    /// An array that conforms to `levels`, if there are any, and shares their indices.
    pub(super) fn array_along(
        &mut self,
        levels: &[Level],
        span: Span,
        element: impl FnOnce(&mut Self, &[Axis]) -> Result<Value>,
    ) -> Result<Array> {
        let mut axes: Vec<Axis> = (levels.iter())
            .map(|level| Axis(Box::new(level.clone()).into()))
            .collect();
        if axes.is_empty() {
            axes.resize_with(MAX_RANK, Axis::default);
        }
        let (needed, element) = self.with_pending(|this| element(this, &axes));
        let element = element?;
        let levels: Vec<Level> = (axes.into_iter())
            .map_while(|axis| Some(*axis.0.into_inner()?))
            .collect();
        let (before, inner) = hoist(needed, &levels, false);
        self.emit(before, span)?;
        let mut array = Array {
            levels,
            inner,
            element,
        };
        if !array.levels.is_empty() {
            let varying = varying(&array.steps());
            self.call_once(&mut array.element.expr, &varying)?;
        }
        Ok(array)
    }

    /// Makes now the calls that are the same for every element, since they may have effects.
    fn call_once(&mut self, expr: &mut Expr, varying: &HashSet<VarId>) -> Result<()> {
        let is_call = matches!(
            expr.kind,
            ExprKind::Call {
                callee: accc_ir::Callee::Function(_),
                ..
            }
        );
        if is_call && !mentions_any(expr, varying) {
            *expr = self.saved("result", expr.clone())?;
            return Ok(());
        }
        (expr.operands_mut().into_iter()).try_for_each(|operand| self.call_once(operand, varying))
    }

    /// The array's element where each placeholder has the value given.
    pub(super) fn element_at(
        &mut self,
        array: &Array,
        indices: impl IntoIterator<Item = (VarId, Expr)>,
    ) -> Result<Value> {
        let (mut inner, mut element) = (array.inner.clone(), array.element.clone());
        let mut values: HashMap<_, _> = indices.into_iter().collect();
        visit::rewrite_expressions(&mut inner, &mut |expr| substitute(expr, &values));
        values.extend(self.rename(&mut inner, declared_in(&array.inner)));
        element.expr.rewrite(&mut |expr| substitute(expr, &values));
        self.emit(inner, element.expr.span)?;
        if values.values().all(|value| value.as_int().is_some()) {
            element.expr = self.looked_up(element.expr);
        }
        element.repeatable(1)
    }

    /// The element of the array that `axes` select.
    pub(super) fn element_along(&mut self, array: &Array, axes: &[Axis]) -> Result<Value> {
        if axes.len() < array.levels.len() {
            return Err(not_a_scalar("an array", array.element.expr.span));
        }
        let indices = (array.levels.iter().zip(axes))
            .map(|(level, axis)| level.beside(axis.0.get_or_init(|| level.clone().into())));
        self.element_at(array, indices)
    }

    /// The same array, with its elements computed now.
    pub(super) fn stored(&mut self, mut array: Array) -> Result<Array> {
        array.element.expr = self.settle(&array.steps(), array.element.expr.clone())?;
        array.inner.clear();
        Ok(array)
    }

    /// The same array, with elements that need no statement.
    pub(super) fn plain(&mut self, array: Array) -> Result<Array> {
        match array.inner.is_empty() {
            true => Ok(array),
            false => self.stored(array),
        }
    }

    /// The value as it is now, which a store to an array cannot change.
    pub(super) fn stable(&mut self, value: Expr) -> Result<Expr> {
        let reads = |part: &Expr| {
            matches!(
                part.kind,
                ExprKind::Element { .. }
                    | ExprKind::Call {
                        callee: accc_ir::Callee::Function(_),
                        ..
                    }
            )
        };
        match value.any(&reads) {
            true => self.saved("bound", value),
            false => Ok(value),
        }
    }

    /// What the subscripts take from each dimension of `shape`, in the order written.
    pub(super) fn selections(
        &mut self,
        shape: Vec<Dimension>,
        subscripts: Option<&[Argument<'a>]>,
        name: &str,
        span: Span,
    ) -> Result<Vec<(Selection, Dimension)>> {
        if let Some(written) = subscripts.filter(|written| written.len() != shape.len()) {
            let message = format!(
                "`{name}` has rank {}, but {} subscripts here",
                shape.len(),
                written.len()
            );
            return Err(wrong_type(span, message));
        }
        let mut selections = Vec::new();
        for (position, dimension) in shape.into_iter().rev().enumerate() {
            let selection = match subscripts.map(|written| &written[position]) {
                Some(Argument::Value(index)) => self.subscript(index)?,
                Some(Argument::Triplet(parts)) => self.range(parts, &dimension, name, span)?,
                Some(Argument::Keyword(_, value)) => {
                    return Err(wrong_type(value.span, "a subscript has no keyword"));
                }
                None => self.range(&[None, None, None], &dimension, name, span)?,
            };
            selections.push((selection, dimension));
        }
        Ok(selections)
    }

    fn subscript(&mut self, index: &Expression<'a>) -> Result<Selection> {
        let array = self.array(index)?;
        match (array.element.ty.category, array.levels.len()) {
            (Category::Integer, 0) => Ok(Selection::One(array.element.expr)),
            // An extension, which comes with real loop indices.
            (Category::Real, 0) => Ok(Selection::One(wide(array.element.expr))),
            (Category::Integer, 1) => Ok(Selection::Vector(array)),
            _ => Err(wrong_type(index.span, "an integer is needed here")),
        }
    }

    fn range(
        &mut self,
        parts: &[Option<Expression<'a>>; 3],
        dimension: &Dimension,
        name: &str,
        span: Span,
    ) -> Result<Selection> {
        let [start, end, step] = parts
            .each_ref()
            .map(|part| part.as_ref().map(|part| self.integer(part)).transpose());
        let start = start?;
        let end = end?.or_else(|| end_after(start.as_ref(), dimension)).ok_or_else(|| {
            wrong_type(
                span,
                format!(
                    "the size of `{name}` is assumed, so its last dimension needs an upper bound"
                ),
            )
        })?;
        Ok(Selection::Range {
            start: start.unwrap_or_else(|| dimension.lower.clone()),
            end,
            step: step?.unwrap_or_else(|| wide_constant(1, span)),
        })
    }

    /// The subscripts, slowest first, of the element that `axes` select.
    pub(super) fn subscripts(
        &mut self,
        selections: Vec<(Selection, Dimension)>,
        axes: &[Axis],
        name: &str,
        span: Span,
    ) -> Result<Vec<Subscript>> {
        let mut axes = axes.iter();
        let mut next_axis =
            || (axes.next()).ok_or_else(|| not_a_scalar(&format!("the array `{name}`"), span));
        let mut subscripts = Vec::new();
        for (selection, dimension) in selections {
            let index = match selection {
                Selection::One(index) => index,
                Selection::Vector(indices) => {
                    let axis = std::slice::from_ref(next_axis()?);
                    self.element_along(&indices, axis)?.expr
                }
                Selection::Range { start, end, step } => {
                    self.along(next_axis()?, [start, end, step], &dimension, span)?
                }
            };
            subscripts.insert(0, Subscript { index, dimension });
        }
        Ok(subscripts)
    }

    /// The subscript that runs over a range in pace with the axis.
    fn along(
        &mut self,
        axis: &Axis,
        [start, end, step]: [Expr; 3],
        dimension: &Dimension,
        span: Span,
    ) -> Result<Expr> {
        let is_whole = step.as_int() == Some(1)
            && wide(start.clone()) == dimension.lower
            && Some(wide(end.clone())) == upper_bound(dimension);
        let mut stable = |part| {
            if is_whole {
                Ok(part)
            } else {
                self.stable(part)
            }
        };
        let (start, step) = (stable(start)?, stable(step)?);
        let level = match axis.0.get() {
            Some(level) => level,
            None => {
                let range = [start.clone(), stable(end)?, step.clone()];
                let mut level = self.level(range, Type::I64, span);
                if let (Some(extent), None) = (&dimension.extent, level.extent.as_int()) {
                    level.capacity = extent.clone();
                    if is_whole {
                        level.extent = extent.clone();
                    }
                }
                axis.0.get_or_init(|| level.into())
            }
        };
        Ok(level.following(wide(start), wide(step)))
    }
}
