//! Makes IR variables of the host's: their types, and the shapes of arrays.

use accc_directive::{Result, unsupported};
use accc_ir::{BinaryOp, Dimension, Expr, Origin, Span, Type, VarId, Variable};
use accc_source::Diagnostic;

use super::Builder;
use super::characters::LETTER;
use super::expressions::{needed_by, not_a_variable};
use super::values::{Scalar, binary, wide_constant};
use crate::outline::scopes::{Entity, KindSpec, Symbol, TypeSpec};
use crate::splice::{HostVariable, Query, Storage, Word};
use crate::syntax::expression;
use crate::syntax::piece::Piece;

/// One dimension as it is declared.
struct Bounds<'a> {
    lower: Option<Piece<'a>>,
    /// Empty where the shape is assumed or deferred, and `*` for an assumed size.
    upper: Piece<'a>,
}

fn declared_bounds<'a>(symbol: &Symbol<'a>) -> Vec<Bounds<'a>> {
    let dimensions = symbol.dimensions.iter().flat_map(|list| list.split(b','));
    dimensions
        .map(|mut upper| Bounds {
            lower: upper.until(b':').filter(|lower| !lower.is_empty()),
            upper,
        })
        .collect()
}

/// What the splice needs to know of a variable, in a place where it is called `name`.
pub fn host_variable(name: &str, symbol: &Symbol) -> HostVariable {
    let bounds = declared_bounds(symbol);
    let storage = match bounds.first() {
        _ if symbol.is_allocatable => Storage::Allocatable,
        Some(first) if first.upper.is_empty() => Storage::AssumedShape,
        _ => Storage::Plain,
    };
    HostVariable {
        name: name.to_owned(),
        rank: bounds.len(),
        storage,
    }
}

pub fn is_strided(symbol: &Symbol) -> bool {
    host_variable("", symbol).storage == Storage::AssumedShape && !symbol.is_contiguous
}

/// How many elements an array has, unless its size is assumed.
pub fn element_count(shape: &[Dimension], span: Span) -> Option<Expr> {
    let one = wide_constant(1, span);
    shape.iter().rev().try_fold(one, |count, dimension| {
        Some(binary(BinaryOp::Multiply, count, dimension.extent.clone()?))
    })
}

impl<'a> Builder<'a, '_> {
    pub(super) fn declared_type(&mut self, entity: &Entity<'a>, span: Span) -> Result<Scalar> {
        let name = entity.name;
        let what = match self.outline.scopes.type_spec(entity) {
            Some(TypeSpec::Intrinsic(category, kind)) => {
                let kind = match kind {
                    KindSpec::Default => return Ok(Scalar::default_of(category)),
                    KindSpec::Known(kind) => kind.into(),
                    KindSpec::Written(text) => self
                        .in_scope(entity.scope, |this| {
                            this.constant(&expression::parse(text)?)
                        })
                        .map_err(|fault| needed_by(fault, span))?,
                };
                return Scalar::new(category, kind, span);
            }
            Some(TypeSpec::Character) if entity.symbol.is_parameter => {
                return Err(unsupported(
                    span,
                    format!("this use of the character parameter `{name}`"),
                ));
            }
            Some(TypeSpec::Character) => return Ok(LETTER),
            Some(TypeSpec::Derived(_) | TypeSpec::Polymorphic(_)) => "derived-type",
            None => {
                return Err(Diagnostic::error(
                    "undeclared",
                    span,
                    format!("`{name}` is not declared with a type"),
                ));
            }
        };
        Err(unsupported(span, format!("the {what} variable `{name}`")))
    }

    /// The variable that the name stands for, and the type of its elements.
    pub(super) fn variable(&mut self, name: &'a str, span: Span) -> Result<(VarId, Scalar)> {
        let entity = self.entity(name, span)?;
        let symbol = entity.symbol;
        match symbol.dimensions.map(Piece::code) {
            Some(_) if symbol.is_parameter => return self.array_parameter(&entity, span),
            Some("..") => {
                return Err(unsupported(
                    span,
                    format!("the assumed-rank array `{name}`"),
                ));
            }
            None if symbol.is_parameter => return Err(not_a_variable(name, span)),
            None if symbol.is_allocatable => {
                return Err(unsupported(
                    span,
                    format!("the allocatable scalar `{name}`"),
                ));
            }
            _ => {}
        }
        let ty = self.declared_type(&entity, span)?;
        let variable = match self.variables.get(&entity.key()) {
            Some(&variable) => variable,
            None => self.new_variable(&entity, ty, span),
        };
        if self.scope == self.construct_scope {
            self.named
                .entry(variable)
                .or_insert_with(|| host_variable(name, &symbol));
        }
        Ok((variable, ty))
    }

    fn new_variable(&mut self, entity: &Entity<'a>, ty: Scalar, span: Span) -> VarId {
        let (name, symbol) = (entity.name, entity.symbol);
        let is_array = symbol.dimensions.is_some() || ty == LETTER;
        let variable = self.module.variables.add(Variable {
            unaliased: is_array && !symbol.is_target,
            read_only: symbol.is_read_only,
            ..Variable::new(
                name,
                ty.ir(),
                Origin::Host(name.to_owned()),
                symbol.span.unwrap_or(span),
            )
        });
        self.words
            .insert(variable, Word::Of(variable, Query::Address));
        self.variables.insert(entity.key(), variable);
        self.entities.insert(variable, *entity);
        if is_array {
            let shape = self.in_scope(entity.scope, |this| this.shape(variable, &symbol, ty));
            let length =
                element_count(&shape, span).and_then(|count| count.as_int()?.try_into().ok());
            let array = &mut self.module.variables[variable];
            (array.ty, array.shape) = (
                Type::Array {
                    element: ty.ir().into(),
                    length,
                },
                shape,
            );
        }
        variable
    }

    /// A bound that is not constant is asked of the array, since the variables in its declaration
    /// may have changed.
    fn shape(&mut self, array: VarId, symbol: &Symbol<'a>, ty: Scalar) -> Vec<Dimension> {
        let span = self.module.variables[array].span;
        let mut shape = Vec::from_iter((ty == LETTER).then(|| self.letters(array, symbol, span)));
        for (index, bounds) in declared_bounds(symbol).into_iter().enumerate() {
            let dimension = index + 1;
            let lower = match bounds.lower {
                Some(lower) => self.known_bound(lower),
                None => (!symbol.is_allocatable).then_some(1),
            };
            let extent = lower
                .zip(self.known_bound(bounds.upper))
                .map(|(lower, upper)| (upper - lower + 1).max(0));
            let mut known_or = |known: Option<i128>, query| match known {
                Some(known) => Expr::int(known, Type::I64, span),
                None => self.inquire(array, query, span),
            };
            let lower = known_or(lower, Query::Lower(dimension));
            let extent =
                (bounds.upper.code() != "*").then(|| known_or(extent, Query::Extent(dimension)));
            let stride = match element_count(&shape, span) {
                Some(count) if !is_strided(symbol) => count,
                _ => self.inquire(
                    array,
                    Query::Stride {
                        dimension,
                        element_bytes: ty.bytes(),
                    },
                    span,
                ),
            };
            shape.insert(
                0,
                Dimension {
                    lower,
                    extent,
                    stride,
                },
            );
        }
        shape
    }

    /// The fastest dimension of a character variable.
    fn letters(&mut self, array: VarId, symbol: &Symbol<'a>, span: Span) -> Dimension {
        let known = match symbol.length {
            Some(length) => self.known_bound(length),
            None => symbol.ty.map(|_| 1),
        };
        Dimension {
            lower: wide_constant(1, span),
            extent: Some(match known {
                Some(known) => Expr::int(known.max(0), Type::I64, span),
                None => self.inquire(array, Query::Length, span),
            }),
            stride: wide_constant(1, span),
        }
    }

    fn known_bound(&mut self, text: Piece<'a>) -> Option<i128> {
        self.constant(&expression::parse(text).ok()?).ok()
    }

    fn inquire(&mut self, array: VarId, query: Query, span: Span) -> Expr {
        let (function, dimension) = match query {
            Query::Address => ("loc", 0),
            Query::Length => ("len", 0),
            Query::Lower(dimension) => ("lbound", dimension),
            Query::Extent(dimension) => ("size", dimension),
            Query::Stride { dimension, .. } => ("stride", dimension),
        };
        let name = &self.module.variables[array].name;
        let text = match dimension {
            0 => format!("{function}({name})"),
            _ => format!("{function}({name},{dimension})"),
        };
        self.host_value(text, Word::Of(array, query), span)
    }

    /// A new integer that the host computes at each directive which needs it.
    pub(super) fn host_value(&mut self, text: String, word: Word, span: Span) -> Expr {
        let variable = Variable::new(text.clone(), Type::I64, Origin::HostValue(text), span);
        let variable = self.module.variables.add(Variable {
            read_only: true,
            ..variable
        });
        self.words.insert(variable, word);
        self.module.place(variable, span)
    }
}
