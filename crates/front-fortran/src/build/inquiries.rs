//! The intrinsics that ask about a type, a kind or an array's bounds.

use accc_directive::{Result, unsupported};
use accc_ir::{BinaryOp, Span};

use super::Builder;
use super::arrays::upper_bound;
use super::values::{Scalar, Value, binary, like, select, wrong_type};
use super::variables::element_count;
use crate::outline::scopes::{Category, Meaning};
use crate::syntax::expression::{Expression, Kind};

/// gfortran's kinds, each with its decimal range, and before that a real kind's precision.
const INTEGER_KINDS: &[(i128, i128)] = &[(1, 2), (2, 4), (4, 9), (8, 18), (16, 38)];
const REAL_KINDS: &[(i128, i128, i128)] =
    &[(4, 6, 37), (8, 15, 307), (10, 18, 4931), (16, 33, 4931)];

impl<'a> Builder<'a, '_> {
    /// `kind`, `huge`, `tiny` or `epsilon`.
    pub(super) fn type_inquiry(
        &mut self,
        name: &str,
        argument: &Expression<'a>,
        span: Span,
    ) -> Result<Value> {
        let declared = match argument.kind {
            Kind::Reference(name, None) if let Meaning::Declared(entity) = self.meaning(name) => {
                Some(entity)
            }
            _ => None,
        };
        let ty = match declared {
            Some(entity) => self.declared_type(&entity, span)?,
            None => self.value(argument, &[])?.ty,
        };
        let real = |single: f32, double: f64| {
            Value::real(if ty.kind == 4 { single.into() } else { double }, ty, span)
        };
        Ok(match (name, ty.category) {
            ("kind", _) => Value::integer(ty.kind.into(), Scalar::INTEGER, span),
            ("huge", Category::Integer) => Value::integer((1 << (8 * ty.kind - 1)) - 1, ty, span),
            ("huge", Category::Real) => real(f32::MAX, f64::MAX),
            ("tiny", Category::Real) => real(f32::MIN_POSITIVE, f64::MIN_POSITIVE),
            ("epsilon", Category::Real) => real(f32::EPSILON, f64::EPSILON),
            _ => {
                return Err(wrong_type(
                    span,
                    format!("`{name}` does not take an argument of this type"),
                ));
            }
        })
    }

    /// `selected_int_kind` or `selected_real_kind`.
    pub(super) fn selected_kind(
        &mut self,
        category: Category,
        needs: [Option<&Expression<'a>>; 2],
        span: Span,
    ) -> Result<Value> {
        let [precision, range] = needs.map(|need| need.map_or(Ok(0), |need| self.constant(need)));
        let (precision, range) = (precision?, range?);
        let kind = match category {
            Category::Integer => INTEGER_KINDS
                .iter()
                .find(|kind| kind.1 >= range)
                .map(|kind| kind.0),
            _ => REAL_KINDS
                .iter()
                .find(|kind| kind.1 >= precision && kind.2 >= range)
                .map(|kind| kind.0),
        };
        let kind =
            kind.ok_or_else(|| unsupported(span, "a precision or range that no kind has"))?;
        Ok(Value::integer(kind, Scalar::INTEGER, span))
    }

    /// `size`, `lbound` or `ubound`.
    pub(super) fn bound_inquiry(
        &mut self,
        name: &str,
        array: &Expression<'a>,
        dimension: Option<&Expression<'a>>,
        ty: Scalar,
    ) -> Result<Value> {
        let span = array.span;
        let refusal = || {
            unsupported(
                span,
                format!("`{name}` of anything but one dimension of a whole array"),
            )
        };
        let Kind::Reference(array, None) = array.kind else {
            return Err(refusal());
        };
        let (array, _) = self.variable(array, span)?;
        let shape = self.module.variables[array].shape.clone();
        let Some(dimension) = dimension else {
            let count = element_count(&shape, span).filter(|_| name == "size");
            return Ok(Value::new(count.ok_or_else(refusal)?, ty));
        };
        let position = usize::try_from(self.constant(dimension)? - 1).ok();
        let dimension = position
            .and_then(|position| shape.iter().rev().nth(position))
            .ok_or_else(refusal)?;
        // An empty dimension runs from 1 to 0, whatever was declared.
        let unless_empty = |bound, empty| match &dimension.extent {
            Some(extent) => select(
                binary(BinaryOp::Greater, extent.clone(), like(extent, 0)),
                bound,
                like(extent, empty),
            ),
            None => bound,
        };
        let answer = match name {
            "lbound" if dimension.lower.as_int() == Some(1) => Some(dimension.lower.clone()),
            "lbound" => Some(unless_empty(dimension.lower.clone(), 1)),
            "ubound" if dimension.lower.as_int() != Some(1) => {
                upper_bound(dimension).map(|bound| unless_empty(bound, 0))
            }
            _ => dimension.extent.clone(),
        };
        Ok(Value::new(answer.ok_or_else(refusal)?, ty))
    }
}
