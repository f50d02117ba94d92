//! A class as a struct with the same layout. What C cannot express in it is padding.

use std::rc::Rc;

use super::Renderer;
use super::names::identifier;
use super::value::Value;
use crate::Result;
use crate::clang::{Cursor, Type};

pub struct Record<'u> {
    /// With its keyword.
    pub tag: String,
    pub parts: Vec<Part<'u>>,
    /// Whether its members in C are just its fields, so that a list of values means the same.
    pub is_listable: bool,
}

/// A base class or a field.
pub struct Part<'u> {
    pub cursor: Cursor<'u>,
    pub ty: Type<'u>,
    pub offset: u64,
    /// `None` where it is no member of the struct.
    pub name: Option<String>,
    /// A base class or an anonymous member, whose own members count as the class's.
    is_transparent: bool,
    /// A base class in whose padding other members lie.
    pub shares_bytes: bool,
}

fn is_anonymous(field: Cursor) -> bool {
    field.ty().is_record() && field.ty().declaration().is_anonymous_record()
}

/// Whether the members of `other` are among those of `class`.
pub fn includes(class: Type, other: Type) -> bool {
    let anonymous = class.fields().into_iter().filter(|&it| is_anonymous(it));
    class.is_like(other)
        || (class.bases().into_iter().chain(anonymous)).any(|it| includes(it.ty(), other))
}

pub fn size_and_alignment(ty: Type) -> Option<(u64, u64)> {
    match ty.is_reference() {
        true => Some((8, 8)),
        false => ty.bytes().zip(ty.alignment()),
    }
}

impl<'u> Renderer<'u> {
    /// Names a class that need not be complete.
    pub(super) fn tag(&mut self, class: Type<'u>) -> String {
        let declaration = class.declaration();
        if let Some(known) = self.tags.get(&declaration.canonical()) {
            return known.clone();
        }
        let keyword = if declaration.kind() == "UnionDecl" {
            "union"
        } else {
            "struct"
        };
        let name = match declaration.name() {
            _ if class.is_closure() => "lambda".to_owned(),
            name if name.contains('(') => String::new(),
            name => name,
        };
        let tag = format!("{keyword} {}", self.names.tag(&name));
        self.types_text += &format!("{tag};\n");
        self.tags.insert(declaration.canonical(), tag.clone());
        self.pending_records.push(class);
        tag
    }

    /// In order of their offsets, with the names that they would have.
    fn parts(&self, class: Type<'u>) -> Vec<Part<'u>> {
        let mut parts = Vec::new();
        for (index, base) in class.bases().into_iter().enumerate() {
            let offset = class
                .declaration()
                .base_offset(base)
                .filter(|_| !base.is_virtual_base());
            parts.extend(offset.map(|offset| Part {
                cursor: base,
                ty: base.ty(),
                offset,
                name: Some(format!("__base{index}")),
                is_transparent: true,
                shares_bytes: false,
            }));
        }
        let captures = class.is_closure().then(|| self.captures(class));
        for (index, field) in class.fields().into_iter().enumerate() {
            let name = match &captures {
                Some(captures) if captures[index].is_array_parameter && field.ty().is_array() => {
                    None
                }
                Some(captures) => Some(identifier(&captures[index].name)),
                None if is_anonymous(field) => Some(format!("__anonymous{index}")),
                None => Some(identifier(&field.name())),
            };
            parts.extend(field.field_offset().map(|offset| Part {
                cursor: field,
                ty: field.ty(),
                offset,
                name: name.filter(|_| !field.is_bit_field()),
                is_transparent: is_anonymous(field),
                shares_bytes: false,
            }));
        }
        parts.sort_by_key(|part| part.offset);
        parts
    }

    pub(super) fn record(&mut self, class: Type<'u>) -> Result<Rc<Record<'u>>> {
        let declaration = class.declaration();
        if let Some(known) = self.records.get(&declaration.canonical()) {
            return Ok(known.clone());
        }
        let (bytes, alignment) = size_and_alignment(class)
            .filter(|_| !declaration.is_invalid())
            .ok_or_else(|| self.unsupported(declaration, "an incomplete class"))?;
        let (tag, mut parts) = (self.tag(class), self.parts(class));
        let is_union = declaration.kind() == "UnionDecl";
        let (mut members, mut used, mut natural) = (String::new(), 0_u64, 1);
        let mut is_listable = class.bases().is_empty();
        let mut placed = 0;
        for index in 0..parts.len() {
            if index < placed {
                continue;
            }
            let shared = (!is_union && used <= parts[index].offset)
                .then(|| self.share_tail(&mut parts[index..], declaration))
                .flatten();
            placed = index + shared.as_ref().map_or(1, |it| it.1);
            let later = parts[index + 1..]
                .iter()
                .find(|it| !it.ty.is_empty_class() || parts[index].ty.is_empty_class());
            let (next, part) = (later.map_or(bytes, |it| it.offset), &mut parts[index]);
            let (size, its_alignment) = size_and_alignment(part.ty).unwrap_or((0, 1));
            // An empty base has no bytes of its own, and later members may lie in a base's tail.
            let fits = is_union || used <= part.offset && part.offset + size <= next;
            let is_aligned = part.offset % its_alignment == 0 && its_alignment <= alignment;
            let member = shared.map(|it| it.0).or_else(|| {
                let name = part.name.as_ref().filter(|_| fits && is_aligned)?;
                self.declare_writable(part.ty, name, declaration).ok()
            });
            let Some(member) = member else {
                (part.name, is_listable) = (None, false);
                continue;
            };
            if !is_union && used.next_multiple_of(its_alignment) < part.offset {
                members += &format!("char __padding{used}[{}]; ", part.offset - used);
                is_listable = false;
            }
            members += &format!("{member}; ");
            (used, natural) = (used.max(part.offset + size), natural.max(its_alignment));
        }
        // Padding that holds a member must be copied with the rest.
        if used.next_multiple_of(alignment) < bytes || !is_listable && used < bytes {
            let length = if is_union { bytes } else { bytes - used };
            members += &format!("char __padding[{length}]; ");
        }
        let attribute = match natural < alignment {
            true => format!(" __attribute__((aligned({alignment})))"),
            false => String::new(),
        };
        let marker = self.marker(self.span(declaration));
        self.types_text += &format!("{marker}{tag} {{ {members}}}{attribute};\n");
        let record = Rc::new(Record {
            tag,
            parts,
            is_listable,
        });
        self.records.insert(declaration.canonical(), record.clone());
        Ok(record)
    }

    /// The next part on the way from a class to one that it includes.
    fn step_towards(
        &mut self,
        class: Type<'u>,
        wanted: Type<'u>,
        at: Cursor,
    ) -> Result<(Rc<Record<'u>>, usize)> {
        let record = self.record(class)?;
        let mut parts = record.parts.iter();
        match parts.position(|part| part.is_transparent && includes(part.ty, wanted)) {
            Some(index) => Ok((record, index)),
            None => Err(self.unsupported(at, "a virtual base class")),
        }
    }

    pub(super) fn base_offset(
        &mut self,
        mut class: Type<'u>,
        base: Type<'u>,
        at: Cursor,
    ) -> Result<u64> {
        let mut offset = 0;
        while !class.is_like(base) {
            let (record, index) = self.step_towards(class, base, at)?;
            (class, offset) = (record.parts[index].ty, offset + record.parts[index].offset);
        }
        Ok(offset)
    }

    /// The part of an object that is of the class `base`.
    pub(super) fn upcast(
        &mut self,
        mut object: Value,
        mut class: Type<'u>,
        base: Type<'u>,
        at: Cursor,
    ) -> Result<Value> {
        while !class.is_like(base) {
            let (record, index) = self.step_towards(class, base, at)?;
            let part = &record.parts[index];
            object = match &part.name {
                Some(name) => object.member(name),
                None => {
                    let (address, tag) = (self.address(&object, class, at)?, self.tag(part.ty));
                    Value::at_offset(&tag, &address, part.offset as i64)
                }
            };
            object.shares_bytes = part.shares_bytes || part.name.is_none();
            class = part.ty;
        }
        Ok(object)
    }

    /// The field's own storage, which for a reference is a pointer.
    pub(super) fn field_storage(
        &mut self,
        object: &Value,
        class: Type<'u>,
        field: Cursor<'u>,
        at: Cursor,
    ) -> Result<Value> {
        if class.complex_part().is_some() {
            return Ok(object.clone());
        }
        let record = self.record(class)?;
        let part = record.parts.iter().find(|part| part.cursor == field);
        match part.and_then(|part| part.name.as_ref()) {
            Some(name) => Ok(object.member(name)),
            None if field.is_bit_field() => Err(self.unsupported(at, "a bit-field")),
            None => {
                let what = format!("this member of type `{}`", field.ty().written_name());
                Err(self.unsupported(at, what))
            }
        }
    }

    /// `class` is the object's, which may derive from the field's.
    pub(super) fn field(
        &mut self,
        object: Value,
        class: Type<'u>,
        field: Cursor<'u>,
        at: Cursor,
    ) -> Result<Value> {
        let owner = field.parent().map_or(class, Cursor::ty);
        let object = self.upcast(object, class, owner, at)?;
        let storage = self.field_storage(&object, owner, field, at)?;
        Ok(match field.ty().is_reference() {
            true => Value::target(&storage.text),
            false => storage,
        })
    }

    /// The storage of a base or of a field.
    pub(super) fn part_storage(
        &mut self,
        object: &Value,
        class: Type<'u>,
        part: Cursor<'u>,
        at: Cursor,
    ) -> Result<Value> {
        match part.kind() {
            "FieldDecl" => self.field_storage(object, class, part, at),
            _ => self.upcast(object.clone(), class, part.ty(), at),
        }
    }
}
