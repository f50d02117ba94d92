//! Spells types, and defines records with exactly the layout that the host compiler gave them.

use std::collections::BTreeSet;
use std::fmt::Write;

use accc_ir::{Field, Module, Precision, Record, RecordId, Type};

use crate::names::{Namer, identifier};

/// An array is spelt as its element type: it is declared with [`declaration`].
pub fn spell(module: &Module, ty: &Type) -> String {
    let fixed = match ty {
        Type::Void => "void",
        Type::Bool => "bool",
        Type::Int { bytes, signed } => match (bytes, signed) {
            (1, true) => "signed char",
            (1, false) => "unsigned char",
            (2, true) => "short",
            (2, false) => "unsigned short",
            (4, true) => "int",
            (4, false) => "unsigned",
            (8, true) => "long",
            (8, false) => "unsigned long",
            (_, true) => "__int128",
            (_, false) => "unsigned __int128",
        },
        Type::Float(Precision::Single) => "float",
        Type::Float(Precision::Double) => "double",
        Type::Float(Precision::Extended) => "accc_extended",
        Type::Complex(Precision::Single) => "accc_complex_float",
        Type::Complex(Precision::Double) => "accc_complex_double",
        Type::Complex(Precision::Extended) => "accc_complex_extended",
        Type::Pointer(pointee) => return pointer_to(module, pointee),
        Type::Array { element, .. } => return spell(module, element),
        Type::Record(record) => {
            return format!(
                "{} {}",
                keyword(&module.records[*record]),
                record_name(module, *record)
            );
        }
    };
    fixed.to_owned()
}

/// The type of the address of a value of this type.
pub fn pointer_to(module: &Module, ty: &Type) -> String {
    let pointee = spell(module, ty);
    if pointee.ends_with('*') {
        pointee + "*"
    } else {
        pointee + " *"
    }
}

/// Puts a name after a spelt type.
pub fn named(spelling: &str, name: &str) -> String {
    if spelling.ends_with('*') {
        format!("{spelling}{name}")
    } else {
        format!("{spelling} {name}")
    }
}

pub fn declaration(module: &Module, ty: &Type, name: &str) -> String {
    let declared = named(&spell(module, ty), name);
    match ty {
        Type::Array { length, .. } => format!("{declared}[{}]", length.unwrap_or(0)),
        _ => declared,
    }
}

fn record_name(module: &Module, record: RecordId) -> String {
    format!(
        "accc_{}_{}",
        identifier(&module.records[record].name),
        record.index()
    )
}

/// The names of every record's fields, by record and field index.
pub fn field_names(module: &Module) -> Vec<Vec<String>> {
    let names = module.records.iter().map(|(_, record)| {
        let mut namer = Namer::default();
        record
            .fields
            .iter()
            .map(|field| namer.fresh(&field.name))
            .collect()
    });
    names.collect()
}

pub fn record_definitions(module: &Module, fields: &[Vec<String>]) -> String {
    let mut text = String::new();
    for (record, _) in module.records.iter() {
        _ = writeln!(text, "{};", spell(module, &Type::Record(record)));
    }
    let mut defined = BTreeSet::new();
    for (record, _) in module.records.iter() {
        define(module, fields, record, &mut defined, &mut text);
    }
    text
}

/// Natural layout is kept wherever it is right, since the C calling convention depends on it.
fn define(
    module: &Module,
    fields: &[Vec<String>],
    id: RecordId,
    defined: &mut BTreeSet<RecordId>,
    text: &mut String,
) {
    if !defined.insert(id) {
        return;
    }
    let record = &module.records[id];
    let alignment_of = |ty: &Type| ty.alignment(&module.records);
    let natural = record
        .fields
        .iter()
        .filter(|field| !is_sizeless(module, field))
        .map(|field| alignment_of(&field.ty))
        .max()
        .unwrap_or(1);
    let alignment = record.alignment.max(1);
    let is_packed = natural > alignment
        || record
            .fields
            .iter()
            .any(|field| field.offset % alignment_of(&field.ty).max(1) != 0);
    let mut members = String::new();
    let mut end: u64 = 0;
    for (field, name) in record.fields.iter().zip(&fields[id.index()]) {
        if is_sizeless(module, field) {
            continue;
        }
        let stored = if let Type::Array { element, .. } = &field.ty {
            element
        } else {
            &field.ty
        };
        if let Type::Record(inner) = stored {
            define(module, fields, *inner, defined, text);
        }
        let expected = if is_packed {
            end
        } else {
            end.next_multiple_of(alignment_of(&field.ty).max(1))
        };
        if field.offset > expected {
            _ = writeln!(members, "    char accc_gap_{end}[{}];", field.offset - end);
        }
        let packing = if is_packed {
            " __attribute__((packed))"
        } else {
            ""
        };
        _ = writeln!(
            members,
            "    {}{packing};",
            declaration(module, &field.ty, name)
        );
        end = end.max(field.offset + field.ty.bytes(&module.records).unwrap_or(0));
    }
    if end.next_multiple_of(alignment) < record.bytes {
        _ = writeln!(
            members,
            "    char accc_tail[{}];",
            if record.is_union {
                record.bytes
            } else {
                record.bytes - end
            }
        );
    }
    let (keyword, name) = (keyword(record), record_name(module, id));
    let aligned = if is_packed || alignment > natural {
        format!(" alignas({alignment})")
    } else {
        String::new()
    };
    _ = writeln!(text, "\n{keyword}{aligned} {name} {{\n{members}}};");
    if record.bytes > 0 {
        _ = writeln!(
            text,
            "static_assert(sizeof({keyword} {name}) == {}, \"the host's layout\");",
            record.bytes
        );
    }
}

fn keyword(record: &Record) -> &'static str {
    if record.is_union { "union" } else { "struct" }
}

/// CUDA has no way to declare a member of no size, such as a flexible array, so it is left out
/// of its record and reached by its offset.
pub fn is_sizeless(module: &Module, field: &Field) -> bool {
    field.ty.bytes(&module.records) == Some(0)
}
