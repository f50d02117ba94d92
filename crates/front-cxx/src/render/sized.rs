//! Tells analysis which pointers of the C lead to a known number of elements.

use accc_ir::{FieldPath, Length, Module, Origin, RecordId, SizedPointer, Type as IrType};

use super::Renderer;
use super::derived::derived_for;
use super::function::ONE;
use super::library::{Extent, Sequence};
use crate::splice::Plan;
use crate::wording::Words;

/// A container's pointer, or a member that is a reference. Members are given as in C, as `.a.b`.
pub struct Sized {
    tag: String,
    pointer: String,
    extent: Extent,
    second: String,
}

impl Renderer<'_> {
    pub(super) fn plan_sized_pointers(&mut self) {
        for (declaration, record) in self.records.clone() {
            let tag = record.tag.split(' ').next_back().unwrap_or_default();
            // A base that device code casts down is less than what its reference leads to.
            let references = (record.parts.iter()).filter(|it| {
                it.ty.is_reference()
                    && derived_for(it.ty.target(), || self.all_directed_code()).is_none()
            });
            let mut found = Vec::from_iter(
                (references
                    .filter(|it| it.ty.target().bytes().is_some() && !it.ty.target().is_array()))
                .filter_map(|it| it.name.as_ref())
                .map(|name| ([format!(".{name}"), String::new()], Extent::One)),
            );
            let class = declaration.ty();
            if let Some(sequence) = Sequence::of(class)
                && let Ok(members) = self.designators(class, &sequence, declaration)
            {
                found.push((members, sequence.extent));
            }
            let sized = |([pointer, second], extent): ([String; 2], _)| Sized {
                tag: tag.to_owned(),
                pointer,
                extent,
                second,
            };
            self.plan.sized.extend(found.into_iter().map(sized));
        }
    }
}

fn path(module: &Module, record: RecordId, members: &str) -> Option<FieldPath> {
    let mut ty = &IrType::Record(record);
    let step = |name: &str| {
        let IrType::Record(id) = ty else {
            return None;
        };
        let fields = &module.records[*id].fields;
        let position = fields.iter().position(|it| it.name == name)?;
        ty = &fields[position].ty;
        Some(position)
    };
    members.strip_prefix('.')?.split('.').map(step).collect()
}

fn resolved(module: &Module, sized: &Sized) -> Option<(RecordId, SizedPointer)> {
    let (record, _) = module.records.iter().find(|(_, it)| it.name == sized.tag)?;
    let length = match sized.extent {
        Extent::One => Length::One,
        Extent::Count => Length::Count(path(module, record, &sized.second)?),
        Extent::End => Length::End(path(module, record, &sized.second)?),
        Extent::Unknown => return None,
    };
    let path = path(module, record, &sized.pointer)?;
    Some((record, SizedPointer { path, length }))
}

pub fn tell_sizes(module: &mut Module, plan: &Plan) {
    for sized in &plan.sized {
        if let Some((record, pointer)) = resolved(module, sized) {
            (module.sized_pointers.entry(record).or_default()).push(pointer);
        }
    }
    let singles = module.variables.iter().filter(|(_, variable)| {
        let count = (variable.shape.first()).and_then(|it| it.extent.as_ref());
        let count = count.and_then(|it| it.without_conversions().as_variable());
        let is_reference = matches!(&variable.origin, Origin::Host(name)
            if matches!(plan.wording.0.get(name), Some(Words::Reference(_))));
        matches!(&variable.ty, IrType::Pointer(target) if matches!(**target, IrType::Record(_)))
            && variable.shape.len() <= 1
            && count.map_or(is_reference && variable.shape.is_empty(), |it| {
                module.variables[it].name == ONE
            })
    });
    module.single_objects = singles.map(|(id, _)| id).collect();
}
