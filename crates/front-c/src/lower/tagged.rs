//! The types that `struct`, `union` and `enum` specifiers stand for, and enumerators.

use std::rc::Rc;

use accc_ir::{self as ir, Span};

use super::{Lowerer, Operand};
use crate::syntax::ast::{Definition, TagKeyword, Tagged};
use crate::syntax::names::{Class, EntityId, Space};
use crate::types::{Kind, Rank, Type};
use crate::{Result, error};

impl Lowerer<'_> {
    pub(super) fn tagged_type(&mut self, mention: &Rc<Tagged>) -> Result<Type> {
        let names = &self.syntax.outline.names;
        let entity = mention
            .tag
            .and_then(|tag| names.find(Space::Tag, self.syntax.text(tag), tag.start));
        let tagged = match entity.and_then(|entity| names[entity].declarations.first().copied()) {
            Some(tag) if mention.body.is_none() => match self.syntax.definition(tag)? {
                Definition::Tagged(tagged) => tagged,
                Definition::Declared(_) => mention.clone(),
            },
            _ => mention.clone(),
        };
        let key = match tagged.body {
            Some(_) => tagged.span.start,
            None => *self
                .types
                .undefined_tags
                .entry(entity)
                .or_insert(tagged.span.start),
        };
        if let Some(known) = self.types.tagged.get(&key) {
            return Ok(known.clone());
        }
        let ty = if tagged.keyword == TagKeyword::Enum {
            // An enumerator's value may mention the enumeration itself.
            self.types.tagged.insert(key, Type::INT);
            self.enumeration(&tagged)
                .inspect_err(|_| drop(self.types.tagged.remove(&key)))?
        } else {
            let name = tagged
                .tag
                .map_or("anonymous".to_owned(), |tag| self.spelling(tag));
            let is_union = tagged.keyword == TagKeyword::Union;
            let record = self.module.records.add(ir::Record {
                name,
                is_union,
                fields: Vec::new(),
                bytes: 0,
                alignment: 1,
            });
            self.types.record_definitions.insert(record, tagged);
            Type::new(Kind::Record(record))
        };
        self.types.tagged.insert(key, ty.clone());
        Ok(ty)
    }

    fn enumeration(&mut self, tagged: &Tagged) -> Result<Type> {
        let (mut next, mut lowest, mut highest) = (0i128, 0, 0);
        let mut wide = Vec::new();
        for (name, written) in &tagged.enumerators {
            let value = written
                .as_ref()
                .map_or(Ok(next), |written| self.integer_constant(written))?;
            (next, lowest, highest) =
                (value.wrapping_add(1), value.min(lowest), value.max(highest));
            let Some(entity) = self.syntax.outline.names.declared_by(*name) else {
                continue;
            };
            let ty = if i32::try_from(value).is_ok() {
                Type::INT
            } else {
                Type::int(Rank::Long, value < 0)
            };
            wide.extend((ty != Type::INT).then_some((entity, value, *name)));
            let constant = self.constant(value, ty, *name)?;
            self.types.enumerators.insert(entity, constant);
        }
        let is_packed = self
            .attributes_of_tagged(tagged)
            .iter()
            .any(|attribute| attribute.name == b"packed");
        let signed = lowest < 0;
        let bits = i128::BITS - highest.max(!lowest).leading_zeros() + u32::from(signed);
        let bytes = bits
            .div_ceil(8)
            .next_power_of_two()
            .max(if is_packed { 1 } else { 4 });
        let ty = Type::int(Rank::of_bytes(bytes.into()).unwrap_or(Rank::Int128), signed);
        for (entity, value, name) in wide {
            let constant = self.constant(value, ty.clone(), name)?;
            self.types.enumerators.insert(entity, constant);
        }
        Ok(ty)
    }

    pub(super) fn enumerator(&mut self, entity: EntityId, name: Span) -> Result<Operand> {
        let known = &self.syntax.outline.names[entity];
        if let (false, Class::Enumerator, Some(&declaration)) = (
            self.types.enumerators.contains_key(&entity),
            known.class,
            known.declarations.first(),
        ) && let Definition::Tagged(tagged) = self.syntax.definition(declaration)?
        {
            self.tagged_type(&tagged)?;
        }
        let mut constant = self
            .types
            .enumerators
            .get(&entity)
            .cloned()
            .ok_or_else(|| {
                error(
                    "syntax",
                    name,
                    format!("accc cannot find the value of `{}`", self.spelling(name)),
                )
            })?;
        constant.expr.span = name;
        Ok(constant)
    }
}
