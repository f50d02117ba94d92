//! Assignments that call a subroutine of the program's.

use accc_directive::{Result, unsupported};
use accc_ir::{Block, Span};

use super::Builder;
use super::arguments::{Actual, Given};
use super::arrays::Array;
use super::assignments::Selected;
use super::callees::Procedure;
use super::nests::{Level, Step};
use super::objects::Object;
use super::values::Scalar;
use crate::outline::scopes::Category;
use crate::syntax::expression::Expression;

const GENERIC: &str = "assignment(=)";

/// What one call is passed of a side. For an elemental one, `steps` gets what selects the element.
fn passed(mut side: Array, is_elemental: bool, steps: &mut Vec<Step>) -> Array {
    if is_elemental {
        side.levels = side.split_levels().0.to_vec();
        steps.push(Step::Run(std::mem::take(&mut side.inner)));
    }
    side
}

fn is_intrinsic_between(target: &Actual, value: &Actual) -> bool {
    let family = |ty: Scalar| match ty.category {
        Category::Real | Category::Complex => Category::Integer,
        other => other,
    };
    target.ty().record().is_none()
        && family(target.ty()) == family(value.ty())
        && [0, target.rank()].contains(&value.rank())
}

impl<'a> Builder<'a, '_> {
    /// The calls, if the program defines this assignment. Refuses an intrinsic one that would allocate.
    pub(super) fn defined_assignment(
        &mut self,
        target: &Expression<'a>,
        value: &Expression<'a>,
        selected: Selected,
    ) -> Result<Option<Block>> {
        let span = target.span;
        let Some(procedure) = self.assigning_procedure(target, value)? else {
            return Ok(None);
        };
        if !selected.is_all() {
            return (self.assign_selected(procedure, target, value, selected)).map(Some);
        }
        let target = self.argument(target)?;
        // The right side is passed as if in parentheses.
        let copy = self.side(value, &[])?;
        let copy = self.temporary(copy)?;
        self.invoke(procedure, vec![target, given(copy)], &[], span)?;
        Ok(Some(Vec::new()))
    }

    fn assigning_procedure(
        &mut self,
        target: &Expression<'a>,
        value: &Expression<'a>,
    ) -> Result<Option<Procedure<'a>>> {
        let span = target.span;
        if self.is_text(target) && self.is_text(value) {
            return Ok(None);
        }
        let target = self.likeness(target)?;
        let ty = target.actual.ty();
        if ty.record().is_none() && !self.may_be_defined(GENERIC) {
            return Ok(None);
        }
        let value = self.likeness(value)?;
        if is_intrinsic_between(&target.actual, &value.actual) {
            return Ok(None);
        }
        match self.overload(GENERIC, &[target, value], span)? {
            Some(procedure) => Ok(Some(procedure)),
            None => self.check_plain_copy(ty, span).map(|()| None),
        }
    }

    /// An argument of the side's type and rank, which is not fit to be passed.
    fn likeness(&mut self, side: &Expression<'a>) -> Result<Given<'a>> {
        let (_, built) = self.with_pending(|this| this.side(side, &[]));
        Ok(Given {
            keyword: None,
            actual: Actual::Value(built?),
            is_polymorphic: self.is_polymorphic(side),
        })
    }

    fn check_plain_copy(&mut self, ty: Scalar, span: Span) -> Result<()> {
        if self.has_allocatable_parts(ty, span) {
            let what = "an assignment of a type with allocatable components or a finaliser";
            return Err(unsupported(span, what));
        }
        let Some(name) = self.self_assigning_part(ty, span)? else {
            return Ok(());
        };
        let what =
            format!("an assignment of a type whose component `{name}` has its own `assignment(=)`");
        Err(unsupported(span, what).with_note("assign the components one by one"))
    }

    /// The side in pace with `levels`, if there are any.
    fn side(&mut self, side: &Expression<'a>, levels: &[Level]) -> Result<Array> {
        match self.is_text(side) {
            true => self.text_array(side, levels),
            false => self.array_along(levels, side.span, |this, axes| this.value(side, axes)),
        }
    }

    /// One call for each element or combination of indices that `where` and `forall` select.
    fn assign_selected(
        &mut self,
        procedure: Procedure<'a>,
        target: &Expression<'a>,
        value: &Expression<'a>,
        selected: Selected,
    ) -> Result<Block> {
        let (span, scopes) = (target.span, &self.outline.scopes);
        let interface = procedure.interface().map(|it| &scopes.all[it]);
        let is_elemental = interface.is_some_and(|it| it.is_elemental);
        if interface.is_some_and(|it| it.members.iter().any(|name| it.symbols[name].is_deferred()))
        {
            let what = "in `forall`, a defined assignment with an allocatable or pointer argument";
            return Err(unsupported(span, what));
        }
        let (prepared, sides) = self.with_pending(|this| -> Result<_> {
            let place = this.side(target, &[])?;
            let mut levels = place.split_levels().1.to_vec();
            levels.retain(|_| is_elemental);
            Ok((place, this.side(value, &levels)?, levels))
        });
        let (place, value, levels) = sides?;
        let mut steps = self.selecting_steps(selected, vec![prepared], &levels, span)?;
        let [mut place, mut value] = [place, value].map(|it| passed(it, is_elemental, &mut steps));
        if place.levels.is_empty() && value.levels.is_empty() {
            self.read_ahead(&mut steps, &mut place.element.expr, &mut value.element.expr)?;
        } else if self.reads_other_passes(&steps, &place, &value) {
            let what = "in `where` or `forall`, a defined assignment of characters or whole arrays that may read what it assigns";
            return Err(unsupported(span, what).with_note("read from a copy"));
        }
        let call = self.completed(|this| {
            let source = this.temporary(value)?;
            let (target, after) = match place.levels[..] {
                [] => (
                    Object::scalar(place.element.expr, place.element.ty),
                    Vec::new(),
                ),
                _ => {
                    let copy = this.temporary(place.clone())?;
                    let back = this.copy_back(&place, &copy.base);
                    (copy, back)
                }
            };
            this.invoke(procedure, vec![given(target), given(source)], &[], span)?;
            Ok(after)
        })?;
        Ok(self.nest(&steps, call))
    }
}

fn given<'a>(object: Object) -> Given<'a> {
    Given {
        keyword: None,
        actual: Actual::Variable(object),
        is_polymorphic: false,
    }
}
