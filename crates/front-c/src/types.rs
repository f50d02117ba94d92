//! C's types, which tell apart more than the IR's do.

use std::rc::Rc;

use accc_ir::{self as ir, Precision, RecordId};

#[derive(Clone, Debug, PartialEq)]
pub struct Type {
    pub kind: Kind,
    /// An array has none; its elements do.
    pub qualifiers: Qualifiers,
    /// Set by an attribute on a typedef.
    pub alignment: Option<u64>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Qualifiers {
    pub is_const: bool,
    pub is_volatile: bool,
    pub is_restrict: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Kind {
    Void,
    Int {
        rank: Rank,
        signed: bool,
    },
    Float(Precision),
    Complex(Precision),
    Pointer(Rc<Type>),
    Array(Rc<Type>, Length),
    Record(RecordId),
    Function(Rc<Signature>),
    /// It can be pointed to and can be a member, but device code cannot compute with it.
    Unsupported {
        name: Rc<str>,
        bytes: u64,
        alignment: u64,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Rank {
    Bool,
    /// `char` with neither `signed` nor `unsigned`, which is a type of its own.
    PlainChar,
    Char,
    Short,
    Int,
    Long,
    LongLong,
    Int128,
}

impl Rank {
    pub fn bytes(self) -> u8 {
        match self {
            Self::Bool | Self::PlainChar | Self::Char => 1,
            Self::Short => 2,
            Self::Int => 4,
            Self::Long | Self::LongLong => 8,
            Self::Int128 => 16,
        }
    }

    pub fn of_bytes(bytes: u64) -> Option<Self> {
        [Self::Char, Self::Short, Self::Int, Self::Long, Self::Int128]
            .into_iter()
            .find(|rank| u64::from(rank.bytes()) == bytes)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Length {
    /// `[]`.
    Missing,
    Fixed(u64),
    /// A variable that holds what the length was when the type was declared.
    Variable(Rc<ir::Expr>),
    /// Not a constant, and written where accc does not evaluate it.
    Unevaluated,
}

#[derive(Debug, PartialEq)]
pub struct Signature {
    pub result: Type,
    /// `None` for `f()`.
    pub parameters: Option<Vec<Type>>,
    pub is_variadic: bool,
}

impl Type {
    pub const VOID: Self = Self::new(Kind::Void);
    pub const BOOL: Self = Self::int(Rank::Bool, false);
    pub const CHAR: Self = Self::int(Rank::PlainChar, true);
    pub const INT: Self = Self::int(Rank::Int, true);
    pub const LONG: Self = Self::int(Rank::Long, true);
    pub const SIZE: Self = Self::int(Rank::Long, false);
    pub const DOUBLE: Self = Self::new(Kind::Float(Precision::Double));

    pub const fn new(kind: Kind) -> Self {
        let qualifiers = Qualifiers {
            is_const: false,
            is_volatile: false,
            is_restrict: false,
        };
        Self {
            kind,
            qualifiers,
            alignment: None,
        }
    }

    pub const fn int(rank: Rank, signed: bool) -> Self {
        Self::new(Kind::Int { rank, signed })
    }

    pub fn unsupported(name: &str, bytes: u64, alignment: u64) -> Self {
        Self::new(Kind::Unsupported {
            name: name.into(),
            bytes,
            alignment,
        })
    }

    pub fn pointer_to(self) -> Self {
        Self::new(Kind::Pointer(Rc::new(self)))
    }

    pub fn array_of(self, length: Length) -> Self {
        Self::new(Kind::Array(Rc::new(self), length))
    }

    pub fn qualified(mut self, more: Qualifiers) -> Self {
        if let Kind::Array(element, _) = &mut self.kind {
            if more != Qualifiers::default() {
                *element = Rc::new(Type::clone(element).qualified(more));
            }
        } else {
            self.qualifiers.is_const |= more.is_const;
            self.qualifiers.is_volatile |= more.is_volatile;
            self.qualifiers.is_restrict |= more.is_restrict;
        }
        self
    }

    pub fn unqualified(&self) -> Self {
        Self::new(self.kind.clone())
    }

    /// What a pointer points to, or what an array holds.
    pub fn element(&self) -> Option<&Type> {
        match &self.kind {
            Kind::Pointer(element) | Kind::Array(element, _) => Some(element),
            _ => None,
        }
    }

    /// The type with all its array dimensions taken off.
    pub fn innermost(&self) -> &Type {
        match &self.kind {
            Kind::Array(element, _) => element.innermost(),
            _ => self,
        }
    }

    /// The type of its value, and of a parameter that is declared with it.
    pub fn decayed(&self) -> Self {
        match &self.kind {
            Kind::Array(element, _) => Self::new(Kind::Pointer(element.clone())),
            Kind::Function(_) => self.clone().pointer_to(),
            _ => self.unqualified(),
        }
    }

    pub fn is_integer(&self) -> bool {
        matches!(self.kind, Kind::Int { .. })
    }

    pub fn is_pointer(&self) -> bool {
        matches!(self.kind, Kind::Pointer(_))
    }

    pub fn is_array(&self) -> bool {
        matches!(self.kind, Kind::Array(..))
    }

    pub fn is_arithmetic(&self) -> bool {
        self.is_integer() || self.precision().is_some()
    }

    pub fn is_complex(&self) -> bool {
        matches!(self.kind, Kind::Complex(_))
    }

    pub fn is_scalar(&self) -> bool {
        self.is_arithmetic() || self.is_pointer()
    }

    pub fn precision(&self) -> Option<Precision> {
        match self.kind {
            Kind::Float(precision) | Kind::Complex(precision) => Some(precision),
            _ => None,
        }
    }

    /// The integer promotions.
    pub fn promoted(&self) -> Self {
        match self.kind {
            Kind::Int { rank, .. } if rank < Rank::Int => Self::INT,
            _ => self.unqualified(),
        }
    }

    /// The usual arithmetic conversions.
    pub fn common(&self, other: &Self) -> Option<Self> {
        if !self.is_arithmetic() || !other.is_arithmetic() {
            return None;
        }
        if let Some(precision) = self.precision().max(other.precision()) {
            let domain = if self.is_complex() || other.is_complex() {
                Kind::Complex
            } else {
                Kind::Float
            };
            return Some(Self::new(domain(precision)));
        }
        let (
            Kind::Int {
                rank: left,
                signed: left_signed,
            },
            Kind::Int {
                rank: right,
                signed: right_signed,
            },
        ) = (self.promoted().kind, other.promoted().kind)
        else {
            return None;
        };
        let rank = left.max(right);
        let fits_signed = |own: Rank, signed| signed || own.bytes() < rank.bytes();
        Some(Self::int(
            rank,
            fits_signed(left, left_signed) && fits_signed(right, right_signed),
        ))
    }

    /// Ignores the outermost qualifiers.
    pub fn is_compatible(&self, other: &Self) -> bool {
        let agree = |a: &Type, b: &Type| a.qualifiers == b.qualifiers && a.is_compatible(b);
        match (&self.kind, &other.kind) {
            (Kind::Array(_, Length::Fixed(a)), Kind::Array(_, Length::Fixed(b))) if a != b => false,
            (Kind::Pointer(a), Kind::Pointer(b)) | (Kind::Array(a, _), Kind::Array(b, _)) => {
                agree(a, b)
            }
            (a, b) => a == b,
        }
    }
}
