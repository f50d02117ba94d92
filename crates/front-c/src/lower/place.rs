//! Subscripts, members and pointer arithmetic, in the form that dependence analysis reads best.

use accc_ir::{self as ir, BinaryOp, ExprKind, Span};

use super::{Lowerer, Operand, has_effects, invalid, long};
use crate::Result;
use crate::types::{Kind, Type};

fn is_place(expr: &ir::Expr) -> bool {
    match &expr.kind {
        ExprKind::Member { record, .. } => is_place(record),
        kind => matches!(kind, ExprKind::Variable(_) | ExprKind::Element { .. }),
    }
}

/// `&*p` is `p`.
pub fn address(place: ir::Expr) -> ir::Expr {
    match place.kind {
        ExprKind::Element { base, subscripts } if subscripts.is_empty() => *base,
        _ => place.address(),
    }
}

pub fn field(record: ir::Expr, field: usize, ty: ir::Type) -> ir::Expr {
    let span = record.span;
    ir::Expr::new(
        ExprKind::Member {
            record: Box::new(record),
            field,
        },
        ty,
        span,
    )
}

impl Lowerer<'_> {
    pub(super) fn address_of(&mut self, place: Operand) -> Result<Operand> {
        self.require_place(&place)?;
        if place.bits.is_some() {
            return Err(invalid(place.expr.span, "a bit-field has no address"));
        }
        Ok(Operand::new(address(place.expr), place.ty.pointer_to()))
    }

    pub(super) fn require_place(&self, operand: &Operand) -> Result<()> {
        if is_place(&operand.expr) {
            Ok(())
        } else {
            Err(invalid(
                operand.expr.span,
                "this is not a variable, an element or a member",
            ))
        }
    }

    fn pointee(&mut self, operand: &Operand) -> Result<Type> {
        let span = operand.expr.span;
        let pointee = operand
            .ty
            .element()
            .ok_or_else(|| invalid(span, "this is neither an array nor a pointer"))?;
        self.ir_type(pointee, span)?;
        Ok(pointee.clone())
    }

    pub(super) fn dereference(&mut self, pointer: Operand) -> Result<Operand> {
        let span = pointer.expr.span;
        if pointer.ty.is_array() {
            return self.index(pointer, ir::Expr::int(0, ir::Type::I32, span));
        }
        let ty = self.pointee(&pointer)?;
        let place = match pointer.expr.kind {
            ExprKind::AddressOf(place)
                if matches!(place.kind, ExprKind::Element { .. })
                    || (!ty.is_array() && !matches!(place.ty, ir::Type::Array { .. })) =>
            {
                *place
            }
            _ => pointer.expr.element(Vec::new()),
        };
        Ok(Operand::new(place, ty))
    }

    /// `base[index]`, where `base` is an array or a pointer.
    pub(super) fn index(&mut self, base: Operand, index: ir::Expr) -> Result<Operand> {
        let (span, ty) = (base.expr.span, self.pointee(&base)?);
        let extent = match &base.ty.kind {
            Kind::Array(_, length) => {
                Self::extent(length, span).filter(|extent| extent.as_int() != Some(0))
            }
            _ => None,
        };
        let dimension = ir::Dimension {
            lower: long(0, span),
            extent,
            stride: self.scalar_count(&ty, span)?,
        };
        let mut place = base.expr;
        if base.ty.is_array() {
            let row = self.scalar_count(&base.ty, span).ok();
            if let ExprKind::Element { subscripts, .. } = &mut place.kind
                && subscripts
                    .last()
                    .is_none_or(|last| Some(&last.dimension.stride) == row.as_ref())
            {
                subscripts.push(ir::Subscript { index, dimension });
                return Ok(Operand::new(place, ty));
            }
            place = address(place);
        } else if let ExprKind::AddressOf(element) = &mut place.kind
            && let ExprKind::Element { subscripts, .. } = &mut element.kind
            && let [only] = subscripts.as_mut_slice()
            && only.dimension.stride == dimension.stride
        {
            // `(p + i)[j]` is `p[i + j]`.
            let earlier = std::mem::replace(&mut only.index, long(0, span));
            only.index = ir::Expr::binary(
                BinaryOp::Add,
                earlier.convert(&ir::Type::I64),
                index.convert(&ir::Type::I64),
            );
            return self.dereference(Operand::new(place, base.ty));
        }
        Ok(Operand::new(
            place.element(vec![ir::Subscript { index, dimension }]),
            ty,
        ))
    }

    /// `base + count`.
    pub(super) fn offset(&mut self, base: Operand, count: ir::Expr) -> Result<Operand> {
        let ty = base.ty.decayed();
        if ty
            .element()
            .is_some_and(|pointee| pointee.kind == Kind::Void)
        {
            let bytes = self.converted(base, &Type::CHAR.pointer_to())?;
            let moved = self.offset(bytes, count)?;
            return self.converted(moved, &ty);
        }
        Ok(Operand::new(address(self.index(base, count)?.expr), ty))
    }

    pub(super) fn member(&mut self, mut record: Operand, name: Span) -> Result<Operand> {
        for position in self.member_path(&record.ty, name)? {
            record = self.part(record, position as u64)?;
        }
        if record.bits.is_none() {
            self.ir_type(&record.ty, name)?;
        }
        Ok(record)
    }

    /// The array's element or the record's member at this position.
    pub(super) fn part(&mut self, whole: Operand, position: u64) -> Result<Operand> {
        let span = whole.expr.span;
        let Kind::Record(record) = whole.ty.kind else {
            return self.index(whole, long(position, span));
        };
        let layout = self.layout(record, span)?;
        let member = &layout.members[position as usize];
        let base = if is_place(&whole.expr) {
            whole.expr
        } else {
            self.saved("record", whole.expr)
        };
        Ok(Operand {
            expr: field(
                base,
                member.field,
                self.module.records[record].fields[member.field].ty.clone(),
            ),
            ty: member.ty.clone().qualified(whole.ty.qualifiers),
            bits: member.bits,
        })
    }

    /// Makes the calls in a place beforehand, so that it can be both read and written.
    pub(super) fn pin(&mut self, place: &mut ir::Expr) {
        let is_path = is_place(place) || matches!(place.kind, ExprKind::AddressOf(_));
        let is_member = matches!(place.kind, ExprKind::Member { .. } | ExprKind::AddressOf(_));
        for operand in place
            .operands_mut()
            .into_iter()
            .filter(|operand| is_path && has_effects(operand))
        {
            if is_member || matches!(operand.kind, ExprKind::AddressOf(_)) {
                self.pin(operand);
            } else {
                *operand = self.saved("operand", operand.clone());
            }
        }
    }
}
