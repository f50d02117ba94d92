//! Types, laid out as on x86-64 Linux.

use std::sync::Arc;

use crate::{Arena, Id};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Precision {
    Single,
    Double,
    /// The x87 format of `long double`.
    Extended,
}

impl Precision {
    pub fn bytes(self) -> u64 {
        match self {
            Self::Single => 4,
            Self::Double => 8,
            Self::Extended => 16,
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    Void,
    /// One byte, 0 or 1. Comparisons give it and conditions take it.
    Bool,
    /// 1, 2, 4, 8 or 16 bytes. Enumerations and Fortran's `logical` are integers.
    Int {
        bytes: u8,
        signed: bool,
    },
    Float(Precision),
    Complex(Precision),
    /// Never to an array: `double (*)[n]` is a pointer to `double`, and the front end scales.
    Pointer(Arc<Type>),
    /// Flat storage, never nested. With no length, the variable's shape gives it at run time.
    Array {
        element: Arc<Type>,
        length: Option<u64>,
    },
    Record(RecordId),
}

impl Type {
    pub const I32: Type = Type::Int {
        bytes: 4,
        signed: true,
    };
    pub const I64: Type = Type::Int {
        bytes: 8,
        signed: true,
    };
    pub const U64: Type = Type::Int {
        bytes: 8,
        signed: false,
    };
    pub const F32: Type = Type::Float(Precision::Single);
    pub const F64: Type = Type::Float(Precision::Double);

    pub fn pointer_to(self) -> Type {
        Type::Pointer(Arc::new(self))
    }

    /// What a pointer points to, or what an array holds.
    pub fn element(&self) -> Option<&Type> {
        match self {
            Type::Pointer(element) | Type::Array { element, .. } => Some(element),
            _ => None,
        }
    }

    pub fn is_integer(&self) -> bool {
        matches!(self, Type::Int { .. })
    }

    pub fn is_pointer(&self) -> bool {
        matches!(self, Type::Pointer(_))
    }

    pub fn is_aggregate(&self) -> bool {
        matches!(self, Type::Array { .. } | Type::Record(_))
    }

    pub fn is_arithmetic(&self) -> bool {
        matches!(
            self,
            Type::Bool | Type::Int { .. } | Type::Float(_) | Type::Complex(_)
        )
    }

    /// The size in bytes, unless it is known only at run time. `void` counts one, as in GNU C.
    pub fn bytes(&self, records: &Arena<Record>) -> Option<u64> {
        Some(match self {
            Type::Void | Type::Bool => 1,
            Type::Int { bytes, .. } => u64::from(*bytes),
            Type::Float(precision) => precision.bytes(),
            Type::Complex(precision) => 2 * precision.bytes(),
            Type::Pointer(_) => 8,
            Type::Array { element, length } => element.bytes(records)? * (*length)?,
            Type::Record(record) => records[*record].bytes,
        })
    }

    pub fn alignment(&self, records: &Arena<Record>) -> u64 {
        match self {
            Type::Complex(precision) => precision.bytes(),
            Type::Array { element, .. } => element.alignment(records),
            Type::Record(record) => records[*record].alignment,
            scalar => scalar.bytes(records).unwrap_or(1),
        }
    }
}

pub type RecordId = Id<Record>;

/// A struct, union or derived type. One that is only pointed to may have no fields.
#[derive(Clone, Debug)]
pub struct Record {
    pub name: String,
    pub is_union: bool,
    /// In order of offset; those of a struct do not overlap. An anonymous member has a made-up
    /// name, and a run of bit-fields is unsigned storage that the front end shifts and masks.
    pub fields: Vec<Field>,
    pub bytes: u64,
    pub alignment: u64,
}

#[derive(Clone, Debug)]
pub struct Field {
    pub name: String,
    /// A flexible array member has length 0.
    pub ty: Type,
    pub offset: u64,
}
