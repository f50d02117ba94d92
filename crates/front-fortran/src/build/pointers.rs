//! The pointers that device code may aim: those that it declares, and those in `private`.
//!
//! Each is a local that holds an address or, for an array, a descriptor.

use std::collections::HashMap;
use std::ops::Range;

use accc_directive::{Result, unsupported};
use accc_ir::BinaryOp::{Add, And, Equal, Max, Multiply, NotEqual, Subtract};
use accc_ir::{Block, Expr, Private, Span, Stmt, Type, VarId};

use super::arguments::Actual;
use super::nests::root;
use super::objects::{Object, null, packed};
use super::values::{Value, binary, wide, wide_constant, wrong_type};
use super::variables::{declared_bounds, element_count};
use super::{Builder, Reader};
use crate::outline::scopes::{Entity, EntityKey, Meaning};
use crate::syntax::expression::{self, Argument, Expression, Kind};
use crate::syntax::piece::Piece;
use crate::syntax::statement::Form;

#[derive(Default)]
pub struct Pointers<'a> {
    /// What each of the locals leads to.
    own: HashMap<VarId, Object>,
    /// What the directives around make private under a variable of its own, innermost last.
    private: Vec<StandIn<'a>>,
    /// The statements that the innermost of those directives covers.
    covered: Range<usize>,
}

struct StandIn<'a> {
    key: EntityKey<'a>,
    object: Object,
    /// Also aims a pointer in `firstprivate` where the host's points.
    declaration: Block,
}

impl<'a> Builder<'a, '_> {
    /// The local for a pointer, which is yet to be declared, and what it leads to.
    pub(super) fn new_pointer(
        &mut self,
        entity: &Entity<'a>,
        span: Span,
    ) -> Result<(VarId, Object)> {
        let ty = self.declared_type(entity, span)?;
        self.check_device_type(ty, entity.name, span)?;
        let stored = self.descriptor(ty.ir().pointer_to(), declared_bounds(&entity.symbol).len());
        let variable = self.module.new_local(entity.name, stored, span);
        let target = self.pointed_to(self.module.place(variable, span), ty, &entity.symbol, span);
        self.pointers.own.insert(variable, target.clone());
        Ok((variable, target))
    }

    /// The entry for a name in `private` or `firstprivate`, if the pointer itself is private. One
    /// that `private` leaves undefined and nothing aims can only be meant for its target.
    pub(super) fn pointer_in_private(
        &mut self,
        name: &'a str,
        initialised: bool,
        span: Span,
    ) -> Result<Option<Private>> {
        let entity = self.entity(name, span)?;
        if !(entity.symbol.is_pointer && (initialised || self.is_aimed(name))) {
            return Ok(None);
        }
        let (variable, object) = self.new_pointer(&entity, span)?;
        let mut declaration = vec![Stmt::declare(
            variable,
            self.module.variables[variable].span,
        )];
        if initialised {
            let target = self.object(name, span)?;
            let target = self.null_if_absent(target);
            let parts = self.description(self.module.place(variable, span), &target);
            declaration.extend(
                parts
                    .into_iter()
                    .map(|(place, value)| Stmt::assign(place, value)),
            );
        }
        self.stand_in(&entity, object, declaration);
        // A construct's body aims it. A loop copies the one that has been aimed ahead of it.
        let initialised = initialised && self.reader != Reader::Clause;
        Ok(Some(Private::whole(variable, initialised, span)))
    }

    fn is_aimed(&self, name: &str) -> bool {
        let mut covered = self.outline.statements[self.pointers.covered.clone()].iter();
        covered.any(|statement| {
            let mut names = statement.action_text().names();
            match statement.form.action() {
                Form::Other { keyword: "=>", .. } => names.next() == Some(name),
                Form::Other {
                    keyword: "nullify", ..
                } => names.any(|it| it == name),
                _ => false,
            }
        })
    }

    /// Has the entity mean this object, in what the directive being read covers.
    pub(super) fn stand_in(&mut self, entity: &Entity<'a>, object: Object, declaration: Block) {
        self.pointers.private.push(StandIn {
            key: entity.key(),
            object,
            declaration,
        });
    }

    /// What a directive around has put in the entity's place.
    pub(super) fn private_object(&self, entity: &Entity<'a>) -> Option<Object> {
        let mut private = self.pointers.private.iter();
        Some(private.rfind(|it| it.key == entity.key())?.object.clone())
    }

    /// Runs `build` on a directive that covers these statements, and gives the declarations of its stand-ins.
    pub(super) fn with_stand_ins<T>(
        &mut self,
        covered: Range<usize>,
        build: impl FnOnce(&mut Self) -> T,
    ) -> (Block, T) {
        let outer = self.pointers.private.len();
        let around = std::mem::replace(&mut self.pointers.covered, covered);
        let built = build(self);
        self.pointers.covered = around;
        let own = self.pointers.private.drain(outer..);
        (own.flat_map(|it| it.declaration).collect(), built)
    }

    /// A routine is built once for all its callers, so it cannot see the stand-ins of one.
    pub(super) fn without_stand_ins<T>(&mut self, build: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::take(&mut self.pointers.private);
        let built = build(self);
        self.pointers.private = outer;
        built
    }

    /// The place of the pointer with this name, and what it leads to.
    fn aimable(&mut self, name: &'a str, span: Span) -> Result<(Expr, Object)> {
        let object = self.object(name, span)?;
        let own = root(&object.base).filter(|it| self.pointers.own.contains_key(it));
        let own = own.filter(|_| self.entity(name, span).is_ok_and(|it| it.symbol.is_pointer));
        let variable = own.ok_or_else(|| not_aimable(span))?;
        Ok((self.module.place(variable, span), object))
    }

    /// `p => target`, where `p` may have lower bounds or all its bounds.
    pub(super) fn pointer_assignment(&mut self, mut text: Piece<'a>) -> Result<Block> {
        let span = text.span();
        let (name, bounds) = (text.name(), text.group());
        let name = name.filter(|_| text.eat("=>"));
        let (stored, pointer) =
            self.aimable(name.ok_or_else(|| not_aimable(span))?.code(), span)?;
        let target = expression::parse(text)?;
        if self.arguments_of_null(&target).is_some() {
            return Ok(vec![disassociation(pointer)]);
        }
        let mut target = self.pointer_target(&target)?;
        if let Some(bounds) = bounds {
            self.rebound(&mut target, bounds)?;
        }
        if (target.ty, target.shape.len()) != (pointer.ty, pointer.shape.len()) {
            return Err(wrong_type(span, "this target does not fit the pointer"));
        }
        // The target may be a part of the old one.
        let parts = self.description(stored, &target).into_iter();
        parts
            .map(|(place, value)| Ok(Stmt::assign(place, self.fixed("part", value)?)))
            .collect()
    }

    /// None unless the expression is a call of the intrinsic `null`.
    fn arguments_of_null<'e>(&self, call: &'e Expression<'a>) -> Option<&'e [Argument<'a>]> {
        let Kind::Reference(name @ "null", Some(arguments)) = &call.kind else {
            return None;
        };
        let is_hidden =
            matches!(self.meaning(name), Meaning::Declared(it) if !it.symbol.is_intrinsic);
        (!is_hidden).then_some(arguments)
    }

    /// The actual argument for `null()` or `null(mold)`, if the expression is one of them.
    pub(super) fn null_argument(&mut self, call: &Expression<'a>) -> Result<Option<Actual>> {
        let Some(arguments) = self.arguments_of_null(call) else {
            return Ok(None);
        };
        let (_, molds) = self.with_pending(|this| this.given(arguments, call.span));
        let mold = molds?.pop().map(|it| (it.actual.ty(), it.actual.rank()));
        Ok(Some(Actual::Null(mold)))
    }

    pub(super) fn nullify(&mut self, mut text: Piece<'a>) -> Result<Block> {
        text.name();
        let nullify = |mut item: Piece<'a>| {
            let name = item.name().filter(|_| item.is_empty());
            let name = name.ok_or_else(|| not_aimable(item.span()))?;
            Ok(disassociation(self.aimable(name.code(), name.span())?.1))
        };
        let list = text.group().map(|list| list.split(b','));
        list.into_iter().flatten().map(nullify).collect()
    }

    fn pointer_target(&mut self, target: &Expression<'a>) -> Result<Object> {
        let Actual::Variable(object) = self.actual(target)? else {
            let what = "a pointer to a function's result, or to a component of each element,";
            return Err(unsupported(target.span, what));
        };
        Ok(self.null_if_absent(object))
    }

    fn null_if_absent(&mut self, mut object: Object) -> Object {
        if object.may_be_absent {
            object.base = self.null_only_if_absent(&object, object.base.clone());
        }
        object
    }

    /// Gives the target the bounds that are written after a pointer's name.
    fn rebound(&mut self, target: &mut Object, written: Piece<'a>) -> Result<()> {
        let (span, mut bounds) = (written.span(), Vec::new());
        let one = wide_constant(1, span);
        for mut upper in written.split(b',') {
            let lower = upper.until(b':');
            let lower = self.lower_bound(lower, span)?;
            let mut extent = None;
            if !upper.is_empty() {
                let upper = wide(self.integer(&expression::parse(upper)?)?);
                let count = binary(Add, upper, binary(Subtract, one.clone(), lower.clone()));
                extent = Some(binary(Max, count, wide_constant(0, span)));
            }
            bounds.push((lower, extent));
        }
        if bounds.iter().all(|(_, extent)| extent.is_some()) {
            // The standard has the target be of rank one, or else contiguous.
            target.shape = packed(bounds, &target.step().unwrap_or(one));
        } else {
            let dimensions = target.shape.iter_mut().rev().zip(bounds);
            dimensions.for_each(|(dimension, (lower, _))| dimension.lower = lower);
        }
        Ok(())
    }

    /// `associated(pointer, target)`: both have the same elements in the same order, and some.
    pub(super) fn is_aimed_at(
        &mut self,
        pointer: &Argument<'a>,
        target: &Argument<'a>,
        span: Span,
    ) -> Result<Value> {
        let [pointer, target] = [pointer, target].map(|argument| match argument {
            Argument::Value(value) | Argument::Keyword(_, value) => self.pointer_target(value),
            Argument::Triplet(_) => Err(wrong_type(span, "a range is no argument")),
        });
        let (pointer, target) = (pointer?, target?);
        let mut tests = vec![binary(Equal, pointer.base.clone(), target.base.clone())];
        tests.extend(element_count(&pointer.shape, span).map(|count| count.convert(&Type::Bool)));
        for (own, other) in pointer.shape.iter().zip(&target.shape) {
            let Some((own_extent, extent)) = own.extent.clone().zip(other.extent.clone()) else {
                continue;
            };
            let steps = binary(Subtract, extent.clone(), wide_constant(1, span));
            let [own_reach, reach] =
                [own, other].map(|it| binary(Multiply, it.stride.clone(), steps.clone()));
            tests.extend([
                binary(Equal, own_extent, extent),
                binary(Equal, own_reach, reach),
            ]);
        }
        let is_aimed = binary(NotEqual, pointer.base.clone(), null(pointer.base.ty, span));
        Ok(Value::logical(
            tests
                .into_iter()
                .fold(is_aimed, |all, test| binary(And, all, test)),
        ))
    }
}

fn disassociation(pointer: Object) -> Stmt {
    let nothing = null(pointer.base.ty.clone(), pointer.base.span);
    Stmt::assign(pointer.base, nothing)
}

fn not_aimable(span: Span) -> accc_source::Diagnostic {
    unsupported(span, "pointer assignment to what device code does not own").with_note(
        "the pointer must be in `private` or `firstprivate`, or be a local variable of a routine or a `block`",
    )
}
