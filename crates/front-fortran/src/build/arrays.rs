//! Array elements and sections, and the loops that an array assignment stands for.
//!
//! `a(2:n, :) = b(:n-1, :) * s` becomes a nest over the target's own subscripts, with the first
//! dimension innermost. Each section on the right is indexed by its distance from the start.

use accc_directive::{Result, unsupported};
use accc_ir::BinaryOp::{Add, Multiply, Subtract};
use accc_ir::{
    BinaryOp, Block, Dimension, Expr, ExprKind, Span, Stmt, Subscript, Type, VarId, visit,
};

use super::Builder;
use super::statements::counted_loop;
use super::values::{Scalar, Value, binary, like, wide, wide_constant, wrong_type};
use crate::outline::scopes::Category;
use crate::syntax::expression::{self, Argument, Expression, Kind};
use crate::syntax::piece::Piece;

/// One loop of an array assignment.
pub struct Axis {
    index: Expr,
    /// The index's first value. It goes up by one.
    origin: Expr,
}

/// What a reference takes from one dimension.
pub enum Selection {
    One(Expr),
    Range { start: Expr, end: Expr, step: Expr },
}

/// An array with its subscripts, in the order written.
pub struct Part {
    pub array: VarId,
    pub ty: Scalar,
    pub selections: Vec<(Selection, Dimension)>,
}

pub fn upper_bound(dimension: &Dimension) -> Option<Expr> {
    let before = binary(Subtract, dimension.lower.clone(), like(&dimension.lower, 1));
    Some(binary(Add, dimension.extent.clone()?, before))
}

impl Axis {
    fn subscript(&self, start: Expr, step: Expr) -> Expr {
        let (start, origin) = (wide(start), wide(self.origin.clone()));
        if start == origin && step.as_int() == Some(1) {
            return self.index.clone();
        }
        let position = binary(Subtract, wide(self.index.clone()), origin);
        binary(Add, start, binary(Multiply, position, wide(step)))
    }
}

impl<'a> Builder<'a, '_> {
    pub(super) fn part(
        &mut self,
        name: &'a str,
        subscripts: Option<&[Argument<'a>]>,
        span: Span,
    ) -> Result<Part> {
        let (array, ty) = self.variable(name, span)?;
        let shape = self.module.variables[array].shape.clone();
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
                Some(Argument::Value(index)) => Selection::One(self.integer(index)?),
                Some(Argument::Triplet(parts)) => self.range(parts, &dimension, name, span)?,
                Some(Argument::Keyword(_, value)) => {
                    return Err(wrong_type(value.span, "a subscript has no keyword"));
                }
                None => self.range(&[None, None, None], &dimension, name, span)?,
            };
            selections.push((selection, dimension));
        }
        Ok(Part {
            array,
            ty,
            selections,
        })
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
        let end = end?.or_else(|| upper_bound(dimension)).ok_or_else(|| {
            wrong_type(
                span,
                format!(
                    "the size of `{name}` is assumed, so its last dimension needs an upper bound"
                ),
            )
        })?;
        Ok(Selection::Range {
            start: start?.unwrap_or_else(|| dimension.lower.clone()),
            end,
            step: step?.unwrap_or_else(|| wide_constant(1, span)),
        })
    }

    /// An element, or the element of a section that `axes` select.
    pub(super) fn element(
        &mut self,
        name: &'a str,
        subscripts: Option<&[Argument<'a>]>,
        axes: &[Axis],
        span: Span,
    ) -> Result<Value> {
        let part = self.part(name, subscripts, span)?;
        let mut axes = axes.iter();
        let mut subscripts = Vec::new();
        for (selection, dimension) in part.selections {
            let index = match selection {
                Selection::One(index) => index,
                Selection::Range { start, step, .. } => axes
                    .next()
                    .ok_or_else(|| {
                        unsupported(
                            span,
                            format!("the array `{name}` in place of a scalar or a subscript"),
                        )
                    })?
                    .subscript(start, step),
            };
            subscripts.insert(0, Subscript { index, dimension });
        }
        Ok(Value::new(
            self.module
                .place(part.array, span)
                .address()
                .element(subscripts),
            part.ty,
        ))
    }

    /// The place and the unconverted value of an assignment, for the element that `axes` select.
    pub(super) fn sides(
        &mut self,
        target: &Expression<'a>,
        value: Piece<'a>,
        axes: &[Axis],
    ) -> Result<(Value, Value)> {
        let (place, value) = (
            self.value(target, axes)?,
            self.value(&expression::parse(value)?, axes)?,
        );
        if !matches!(
            place.expr.kind,
            ExprKind::Variable(_) | ExprKind::Element { .. }
        ) {
            return Err(wrong_type(target.span, "this cannot be assigned"));
        }
        if (place.ty.category == Category::Logical) != (value.ty.category == Category::Logical) {
            return Err(unsupported(
                target.span,
                "an assignment between a logical and a number",
            ));
        }
        Ok((place, value))
    }

    pub(super) fn assignment(&mut self, target: Piece<'a>, value: Piece<'a>) -> Result<Block> {
        let target = expression::parse(target)?;
        let span = target.span;
        let ranges = match &target.kind {
            Kind::Reference(name, subscripts)
                if self.entity(name, span)?.symbol.dimensions.is_some() =>
            {
                self.part(name, subscripts.as_deref(), span)?.selections
            }
            _ => Vec::new(),
        };
        let (axes, bounds): (Vec<_>, Vec<_>) = ranges
            .into_iter()
            .filter_map(|(selection, _)| self.axis(selection, span))
            .unzip();
        let (place, value) = self.sides(&target, value, &axes)?;
        let mut block = vec![Stmt::assign(place.expr.clone(), value.to(place.ty))];
        for (axis, (index, bound)) in axes.iter().zip(bounds) {
            let counted = counted_loop(
                index,
                [axis.origin.clone(), bound, like(&axis.index, 1)],
                block,
                span,
            );
            block = vec![Stmt::declare(index, span), counted];
        }
        if let Kind::Reference(name, _) = target.kind
            && !axes.is_empty()
            && may_read_what_it_wrote(&block, &place.expr, &axes)
        {
            return Err(unsupported(
                span,
                format!("an array assignment that reads other elements of its target `{name}`"),
            )
            .with_note("assign the right side to another array first"));
        }
        Ok(block)
    }

    /// The loop over a range of the target, with its index and last value.
    fn axis(&mut self, selection: Selection, span: Span) -> Option<(Axis, (VarId, Expr))> {
        let Selection::Range { start, end, step } = selection else {
            return None;
        };
        let (origin, bound) = if step.as_int() == Some(1) {
            let is_narrow = |bound: &Expr| {
                bound.ty == Type::I32
                    || bound
                        .as_int()
                        .is_some_and(|known| i16::try_from(known).is_ok())
            };
            let ty = if is_narrow(&start) && is_narrow(&end) {
                Type::I32
            } else {
                Type::I64
            };
            (start.convert(&ty), end.convert(&ty))
        } else {
            let distance = binary(
                Add,
                binary(Subtract, wide(end), wide(start)),
                wide(step.clone()),
            );
            (
                wide_constant(1, span),
                binary(BinaryOp::Divide, distance, wide(step)),
            )
        };
        // A declared bound has its declaration's span, and remarks belong at the statement.
        let (origin, bound) = (Expr { span, ..origin }, Expr { span, ..bound });
        let index = self.module.new_local("element", origin.ty.clone(), span);
        Some((
            Axis {
                index: self.module.place(index, span),
                origin,
            },
            (index, bound),
        ))
    }
}

/// Fortran reads the whole right side before it stores any element, which loops do not.
fn may_read_what_it_wrote(nest: &Block, place: &Expr, axes: &[Axis]) -> bool {
    let ExprKind::Element {
        base: target,
        subscripts: written,
    } = &place.kind
    else {
        return false;
    };
    let varies = |index: &Expr| {
        axes.iter()
            .any(|axis| index.any(&|part| *part == axis.index))
    };
    let mut found = false;
    visit::expressions(nest, &mut |expr| {
        let ExprKind::Element {
            base,
            subscripts: read,
        } = &expr.kind
        else {
            return;
        };
        let pairs = || {
            read.iter()
                .zip(written)
                .map(|(read, written)| (&read.index, &written.index))
        };
        // In step with the target along every loop, it reads either that element or another row.
        let in_step =
            pairs().all(|(read, written)| read == written || !(varies(read) || varies(written)));
        let apart = pairs().any(|(read, written)| matches!((read.as_int(), written.as_int()), (Some(a), Some(b)) if a != b));
        found |= base == target && !in_step && !apart;
    });
    found
}
