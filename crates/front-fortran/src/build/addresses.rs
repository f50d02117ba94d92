//! Addresses as integers: `loc`, `sizeof`, and the Cray pointers that device code declares.

use accc_directive::{Result, unsupported};
use accc_ir::{BinaryOp, Expr, Span, Type};

use super::Builder;
use super::arguments::Actual;
use super::intrinsics::Call;
use super::objects::Object;
use super::values::{Value, binary, wide_constant};
use super::variables::element_count;
use crate::outline::scopes::{Category, Entity};

impl<'a> Builder<'a, '_> {
    /// `loc` or `sizeof`.
    pub(super) fn address_inquiry(&mut self, call: &Call<'_, 'a>) -> Result<Value> {
        let (argument, span) = (call.nth(0)?, call.span);
        let (ty, count) = match self.actual(argument)? {
            Actual::Variable(object) if call.name == "loc" => {
                let address = object.base.convert(&Type::I64);
                return Ok(Value::new(
                    address,
                    call.result(Category::Integer, Some(8))?,
                ));
            }
            Actual::Variable(object) => (object.ty, element_count(&object.shape, span)),
            Actual::Value(array) if call.name != "loc" => (array.element.ty, Some(array.size())),
            _ => return Err(call.mismatch()),
        };
        let count = count.ok_or_else(|| call.mismatch())?;
        let bytes = binary(
            BinaryOp::Multiply,
            count,
            Expr::int(ty.bytes(), Type::I64, span),
        );
        Ok(Value::new(bytes, call.result(Category::Integer, Some(8))?))
    }

    /// Whether device code declares the variable, so that the host never sees it.
    pub(super) fn is_on_device(&self, entity: &Entity<'a>) -> bool {
        self.is_in_frame(entity.scope) && self.common_place(entity).is_none()
    }

    /// The target of a Cray pointer, which is wherever the pointer says each time that it is used.
    pub(super) fn pointee(&mut self, entity: &Entity<'a>, span: Span) -> Result<Object> {
        let name = entity.name;
        // One that is also a pointer could lead back to itself.
        let pointer = (entity.symbol.pointed_at_by)
            .filter(|_| !entity.symbol.is_cray_pointer)
            .ok_or_else(|| unsupported(span, format!("the Cray-pointed variable `{name}`")))?;
        let address = self.object(pointer, span)?.place();
        let ty = self.declared_type(entity, span)?;
        self.check_device_type(ty, name, span)?;
        let shape = self.explicit_shape(entity, &wide_constant(1, span))?;
        let base = address.convert(&ty.ir().pointer_to());
        Ok(Object::array(base, ty, shape, true))
    }
}
