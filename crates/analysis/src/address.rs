//! Addresses in symbolic form, and the accesses made through them.

use accc_ir::{Expr, Span, Type, VarId};

use crate::guard::Guards;
use crate::poly::Poly;

/// Where an address starts from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Root {
    /// The storage of a host variable.
    Object(VarId),
    /// What a host pointer pointed to as the region began.
    Pointee(VarId),
    /// Storage that each iteration of the `depth` outermost loops has to itself.
    Private {
        variable: VarId,
        depth: usize,
    },
    /// Memory that nothing writes.
    Constant,
    /// Whatever this pointer variable has been made to point to.
    Through(VarId),
    Unknown,
}

impl Root {
    pub fn variable(self) -> Option<VarId> {
        match self {
            Self::Object(variable)
            | Self::Pointee(variable)
            | Self::Private { variable, .. }
            | Self::Through(variable) => Some(variable),
            Self::Constant | Self::Unknown => None,
        }
    }

    pub fn is_known(self) -> bool {
        !matches!(self, Self::Through(_) | Self::Unknown)
    }
}

/// One subscript. All but the slowest stay within their dimension, as the languages require.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Axis {
    /// Counted from zero.
    pub index: Poly,
    /// What the user's subscript counts from.
    pub lower: Poly,
    /// In elements.
    pub stride: Poly,
    pub extent: Option<Poly>,
}

impl Axis {
    pub fn flat(index: Poly) -> Self {
        Self {
            index,
            lower: Poly::default(),
            stride: 1.into(),
            extent: None,
        }
    }
}

/// An element of an array, and a number of bytes into it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Offset {
    /// With none there is no element, and `bytes` is the whole offset.
    pub axes: Vec<Axis>,
    pub element_bytes: i128,
    pub bytes: Poly,
    /// Facts that keep the subscripts of member arrays within bounds.
    pub within: Vec<Poly>,
}

impl Offset {
    pub fn elements(&self) -> Poly {
        self.axes.iter().fold(Poly::default(), |sum, axis| {
            &sum + &(&axis.index * &axis.stride)
        })
    }

    pub fn total_bytes(&self) -> Poly {
        &self.elements().times(self.element_bytes) + &self.bytes
    }

    pub fn has_layout_of(&self, other: &Self) -> bool {
        let strides = |offset: &Self| {
            offset
                .axes
                .iter()
                .map(|axis| axis.stride.clone())
                .collect::<Vec<_>>()
        };
        !self.axes.is_empty()
            && self.element_bytes == other.element_bytes
            && strides(self) == strides(other)
    }

    /// Every value in it.
    pub fn polys(&self) -> impl Iterator<Item = &Poly> {
        self.axes
            .iter()
            .flat_map(|axis| [&axis.index, &axis.stride])
            .chain([&self.bytes])
    }

    /// The offset after subscripting a pointer that holds this one.
    pub fn subscripted(self, axes: Vec<Axis>, element_bytes: i128) -> Self {
        let step = Self {
            axes,
            element_bytes,
            ..Self::default()
        };
        // A fixed part of a larger element, such as the bytes of a bit-field, is still that element.
        let part = &self.bytes + &step.total_bytes();
        let room = self.element_bytes - element_bytes;
        if !self.axes.is_empty()
            && room > 0
            && part
                .as_constant()
                .is_some_and(|at| (0..=room).contains(&at))
        {
            return Self {
                bytes: part,
                ..self
            };
        }
        if self.total_bytes().is_zero() && !step.axes.is_empty() {
            return step;
        }
        let stays = step.axes.iter().all(|axis| axis.index.is_zero());
        if stays
            && !self.axes.is_empty()
            && self.element_bytes == element_bytes
            && self.bytes.is_zero()
        {
            return self;
        }
        // Pointer arithmetic may cross from one row to the next.
        let bytes = &self.total_bytes() + &step.total_bytes();
        match bytes
            .divide_exactly(&element_bytes.into())
            .filter(|_| element_bytes > 0)
        {
            Some(index) => Self {
                axes: vec![Axis::flat(index)],
                ..step
            },
            None => Self {
                bytes,
                ..Self::default()
            },
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Address {
    pub root: Root,
    /// Where each pointer on the way is loaded from: `p[i]` in `p[i][j]`.
    pub hops: Vec<Offset>,
    /// `None` for anywhere in the object.
    pub offset: Option<Offset>,
}

impl Address {
    pub fn of(root: Root) -> Self {
        Self {
            root,
            hops: Vec::new(),
            offset: root.is_known().then(Offset::default),
        }
    }

    pub fn offsets(&self) -> impl Iterator<Item = &Offset> {
        self.hops.iter().chain(&self.offset)
    }

    pub fn polys(&self) -> impl Iterator<Item = &Poly> {
        self.offsets().flat_map(Offset::polys)
    }

    pub fn area(&self) -> Area {
        Area {
            root: self.root,
            hops: self.hops.len(),
        }
    }
}

/// All that is reached from a root through so many pointers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Area {
    pub root: Root,
    pub hops: usize,
}

#[derive(Clone, Debug)]
pub struct Access<'a> {
    pub address: Address,
    /// `Void` for what a call does.
    pub ty: Type,
    pub bytes: i128,
    pub reads: bool,
    pub writes: bool,
    pub is_atomic: bool,
    /// The value that a plain assignment stores.
    pub stored: Option<&'a Expr>,
    /// The loop whose start, bound or step makes the access.
    pub header_of: Option<usize>,
    /// The counted loops around it, outermost first.
    pub loops: Vec<usize>,
    pub guards: Guards,
    pub span: Span,
}
