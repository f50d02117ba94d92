//! A `Base<Derived>` that device code casts down is part of a larger object, all of which must be
//! on the device. The C then has a pointer to that object.

use super::record::includes;
use super::value::Value;
use super::{Renderer, reached};
use crate::Result;
use crate::clang::{Cursor, Type};

/// Whether the code, or what it calls, casts the one class or a pointer to it to the other.
fn casts_down<'u>(code: Vec<Cursor<'u>>, base: Type<'u>, derived: Type<'u>) -> bool {
    let is = |ty: Type, class| ty.is_like(class) || ty.is_pointer() && ty.target().is_like(class);
    reached::parts(code).any(|part| {
        let is_cast = part.kind().ends_with("CastExpr") && is(part.ty(), derived);
        is_cast && part.operands().pop().is_some_and(|it| is(it.ty(), base))
    })
}

/// The class among its template's arguments that the code casts it down to.
pub fn derived_for<'u>(base: Type<'u>, code: impl Fn() -> Vec<Cursor<'u>>) -> Option<Type<'u>> {
    let arguments = base.is_record().then(|| base.template_arguments())?;
    let derived = (arguments.into_iter().flatten())
        .find(|&it| it.is_record() && includes(it, base) && casts_down(code(), base, it))?;
    Some(derived)
}

impl<'u> Renderer<'u> {
    /// The same for the compute regions and the clauses of the host's function in hand.
    fn derived_in_regions(&self, base: Type<'u>) -> Option<Type<'u>> {
        let function = self.body.function.filter(|_| self.body.call.is_none())?;
        derived_for(base, || self.directed_code(function))
    }

    /// The host's base at `address`, by way of a pointer to its derived object, if regions need that.
    pub(super) fn part_of_whole(
        &mut self,
        (written, address): (&str, &str),
        base: Type<'u>,
        at: Cursor,
    ) -> Result<Option<Value>> {
        let Some(derived) = self.derived_in_regions(base) else {
            return Ok(None);
        };
        let offset = self.base_offset(derived, base, at)?;
        let meaning = crate::splice::Meaning::Pointer(format!("(long){address} - {offset}"));
        let name = self.unique_name(written, Some(meaning));
        self.show_variable(&name, written.to_owned(), written != "this");
        let declaration =
            self.declare(derived, &format!("{name}[{}]", super::function::ONE), at)?;
        self.body.extra_parameters.push(declaration);
        let part = self.upcast(Value::target(&name), derived, base, at)?;
        self.body.wholes.insert(part.text.clone(), name);
        Ok(Some(part))
    }
}
