//! What a name or a designator stands for: a scalar place, or an array as a base and a shape.

use accc_directive::{Result, unsupported};
use accc_ir::BinaryOp::{Equal, Max, Multiply, NotEqual, Or};
use accc_ir::{Dimension, Expr, ExprKind, Span, Subscript, Type, VarId};

use super::Builder;
use super::arguments::Actual;
use super::arrays::{Axis, Selection, upper_bound};
use super::characters::LETTER;
use super::expressions::not_a_variable;
use super::values::{Scalar, Value, binary, wide, wide_constant, wrong_type};
use super::variables::element_count;
use crate::outline::scopes::Category;
use crate::syntax::expression::Argument;
use crate::words::Query;

#[derive(Clone, Debug)]
pub struct Object {
    /// The type of its elements.
    pub ty: Scalar,
    /// A pointer to its first element.
    pub base: Expr,
    /// Slowest first; none for a scalar.
    pub shape: Vec<Dimension>,
    /// How far each element is from the one before, if that is known to be always the same.
    pub unit: Option<Expr>,
    /// The variable that it is the whole of.
    pub variable: Option<VarId>,
    /// It is optional, allocatable or a pointer, or a part of such a thing.
    pub may_be_absent: bool,
    /// For a routine's optional dummy: what is not zero if it is present.
    pub presence_flag: Option<Expr>,
}

impl Object {
    pub fn scalar(place: Expr, ty: Scalar) -> Self {
        Self {
            ty,
            variable: place.as_variable(),
            unit: Some(wide_constant(1, place.span)),
            base: place.address(),
            shape: Vec::new(),
            may_be_absent: false,
            presence_flag: None,
        }
    }

    pub fn array(base: Expr, ty: Scalar, shape: Vec<Dimension>, is_packed: bool) -> Self {
        let unit = is_packed.then(|| wide_constant(1, base.span));
        Self {
            ty,
            base,
            shape,
            unit,
            variable: None,
            may_be_absent: false,
            presence_flag: None,
        }
    }

    /// A character's letters do not count.
    pub fn rank(&self) -> usize {
        self.shape.len().saturating_sub((self.ty == LETTER).into())
    }

    /// How many letters each element has, if they are characters.
    pub fn length(&self) -> Option<Expr> {
        self.shape
            .last()
            .filter(|_| self.ty == LETTER)?
            .extent
            .clone()
    }

    /// A scalar, or an array's first element.
    pub fn place(&self) -> Expr {
        match &self.base.kind {
            ExprKind::AddressOf(place) if place.ty == self.ty.ir() => Expr::clone(place),
            _ => self.base.clone().element(Vec::new()),
        }
    }

    /// The distance between its elements, taken in order.
    pub fn step(&self) -> Option<Expr> {
        match &self.shape[..] {
            [only] => Some(only.stride.clone()),
            [] => self.unit.clone().or(Some(wide_constant(1, self.base.span))),
            _ => self.unit.clone(),
        }
    }

    pub fn is_packed(&self) -> bool {
        self.step().and_then(|step| step.as_int()) == Some(1)
    }

    /// Its dimensions as they would be with no gaps.
    pub fn packed_shape(&self) -> Vec<Dimension> {
        let bounds = self.shape.iter().rev();
        let bounds = bounds.map(|it| (it.lower.clone(), it.extent.clone()));
        packed(bounds, &wide_constant(1, self.base.span))
    }

    /// Whether its strides turn out to differ from those.
    pub fn has_gaps(&self) -> Expr {
        (self.shape.iter().zip(self.packed_shape()))
            .filter(|(own, dense)| own.stride != dense.stride)
            .map(|(own, dense)| binary(NotEqual, own.stride.clone(), dense.stride))
            .fold(Expr::int(false, Type::Bool, self.base.span), |all, one| {
                binary(Or, all, one)
            })
    }

    /// `z%re` or `z%im` of complex numbers.
    pub fn complex_part(self, is_imaginary: bool) -> Self {
        let (ty, span) = (self.ty.with(Category::Real), self.base.span);
        let twice = |it: Expr| binary(Multiply, it, wide_constant(2, span));
        let position = Subscript::flat(wide_constant(is_imaginary.into(), span));
        let base = self
            .base
            .convert(&ty.ir().pointer_to())
            .element(vec![position])
            .address();
        let shape = self.shape.into_iter().map(|it| Dimension {
            lower: wide_constant(1, span),
            extent: it.extent,
            stride: twice(it.stride),
        });
        Self::array(base, ty, shape.collect(), false)
    }

    /// The same, as a use at `span`.
    pub fn at(mut self, span: Span) -> Self {
        self.base.rewrite(&mut |part| part.span = span);
        self
    }

    /// The part that the selections take, with lower bounds of 1. A vector subscript gives none.
    pub fn section(self, selections: Vec<(Selection, Dimension)>, span: Span) -> Option<Self> {
        let (mut first, mut shape) = (Vec::new(), Vec::new());
        let (mut is_packed, mut has_gap) = (true, false);
        for (selection, dimension) in selections {
            let index = match selection {
                Selection::Vector(_) => return None,
                Selection::One(index) => {
                    has_gap = true;
                    index
                }
                Selection::Range { start, end, step } => {
                    let is_dense = step.as_int() == Some(1);
                    let is_whole = is_dense
                        && wide(start.clone()) == dimension.lower
                        && Some(wide(end.clone())) == upper_bound(&dimension);
                    is_packed &= is_dense && !has_gap;
                    has_gap |= !is_whole;
                    let count = super::nests::count([start.clone(), end, step.clone()]);
                    let extent = dimension.extent.clone().filter(|_| is_whole);
                    shape.insert(
                        0,
                        Dimension {
                            lower: wide_constant(1, span),
                            extent: extent.or(Some(binary(Max, count, wide_constant(0, span)))),
                            stride: binary(Multiply, dimension.stride.clone(), wide(step)),
                        },
                    );
                    start
                }
            };
            first.insert(0, Subscript { index, dimension });
        }
        Some(Self {
            unit: self.unit.filter(|_| is_packed),
            ..Self::array(self.base.element(first).address(), self.ty, shape, false)
        })
    }
}

/// Dimensions that follow each other without gaps, `unit` elements apart. The bounds come as written.
pub fn packed(
    bounds: impl IntoIterator<Item = (Expr, Option<Expr>)>,
    unit: &Expr,
) -> Vec<Dimension> {
    let mut shape = Vec::new();
    for (lower, extent) in bounds {
        let count = element_count(&shape, unit.span).unwrap_or_else(|| wide_constant(0, unit.span));
        shape.insert(
            0,
            Dimension {
                lower,
                extent,
                stride: binary(Multiply, count, unit.clone()),
            },
        );
    }
    shape
}

pub fn null(ty: Type, span: Span) -> Expr {
    Expr::int(0, ty, span)
}

impl<'a> Builder<'a, '_> {
    /// The variable or array parameter that a name stands for.
    pub(super) fn object(&mut self, name: &'a str, span: Span) -> Result<Object> {
        let entity = self.entity(name, span)?;
        if entity.symbol.is_parameter {
            if entity.symbol.dimensions.is_none() {
                return Err(not_a_variable(name, span));
            }
            let (table, ty) = self.array_parameter(&entity, span)?;
            return Ok(self.whole(table, ty, true, span));
        }
        match self.local(&entity, span)? {
            Some(local) => {
                if self.is_enclosed(&entity) {
                    let bounds = (local.shape.iter())
                        .flat_map(|it| [&it.lower, &it.stride].into_iter().chain(&it.extent));
                    let others = [&local.unit, &local.presence_flag].into_iter().flatten();
                    (self.captures).enclose(bounds.chain([&local.base]).chain(others));
                }
                Ok(local.at(span))
            }
            None => {
                let root = self.root_naming(name, entity, span)?;
                self.host_object(root, span)
            }
        }
    }

    /// All of a variable, or of what it points to.
    pub(super) fn whole(&self, variable: VarId, ty: Scalar, is_packed: bool, span: Span) -> Object {
        let place = self.module.place(variable, span);
        Object {
            ty,
            base: if place.ty.is_pointer() {
                place
            } else {
                place.address()
            },
            shape: self.module.variables[variable].shape.clone(),
            unit: is_packed.then(|| wide_constant(1, span)),
            variable: Some(variable),
            may_be_absent: false,
            presence_flag: None,
        }
    }

    /// A variable that device code may make its own: the index of a loop, or a name in `private`.
    pub(super) fn variable(&mut self, name: &'a str, span: Span) -> Result<(VarId, Scalar)> {
        let object = self.object(name, span)?;
        let is_enclosed = self.is_enclosed(&self.entity(name, span)?);
        let is_plain = |&variable: &VarId| {
            let is_captured =
                is_enclosed || self.in_routine() && self.namings.contains_key(&variable);
            !is_captured && !self.module.variables[variable].ty.is_pointer()
        };
        let variable = object.variable.filter(is_plain).ok_or_else(|| {
            unsupported(
                span,
                format!("`{name}` as a loop's index, or in `private` or `reduction`,"),
            )
            .with_note(
                "it is a pointer, or stands for another procedure's variable; use a local one",
            )
        })?;
        Ok((variable, object.ty))
    }

    /// The object itself if it is a scalar, or else the element that the subscripts and axes select.
    pub(super) fn element(
        &mut self,
        object: Object,
        name: &str,
        subscripts: Option<&[Argument<'a>]>,
        axes: &[Axis],
        span: Span,
    ) -> Result<Value> {
        self.check_device_type(object.ty, name, span)?;
        if object.shape.is_empty() && subscripts.is_none() {
            return Ok(Value::new(object.place(), object.ty));
        }
        let selections = self.selections(object.shape, subscripts, name, span)?;
        let subscripts = self.subscripts(selections, axes, name, span)?;
        Ok(Value::new(
            self.looked_up(object.base.element(subscripts)),
            object.ty,
        ))
    }

    /// What the subscripts take from each dimension. Those of a character array leave out its letters.
    pub(super) fn selections_of(
        &mut self,
        object: &Object,
        subscripts: Option<&[Argument<'a>]>,
        name: &str,
        span: Span,
    ) -> Result<Vec<(Selection, Dimension)>> {
        let mut shape = object.shape.clone();
        let letters =
            shape.split_off(shape.len() - usize::from(object.ty == LETTER && shape.len() > 1));
        let mut selections = self.selections(letters, None, name, span)?;
        selections.extend(self.selections(shape, subscripts, name, span)?);
        Ok(selections)
    }

    /// Fails unless device code can hold and pass values of the type.
    pub(super) fn check_device_type(&mut self, ty: Scalar, name: &str, span: Span) -> Result<()> {
        match ty {
            LETTER => Err(unsupported(
                span,
                format!("this use of the character variable `{name}`"),
            )),
            _ => self.check_layout(ty, span),
        }
    }

    /// Whether the object is there. `Query::Present` asks only about the argument that holds it.
    pub(super) fn exists(&mut self, object: &Object, query: Query) -> Expr {
        let span = object.base.span;
        match object
            .variable
            .filter(|variable| self.namings.contains_key(variable))
        {
            _ if !object.may_be_absent => Expr::int(true, Type::Bool, span),
            Some(variable) => self.inquire(variable, query, span).convert(&Type::Bool),
            None if let (Query::Present, Some(flag)) = (query, &object.presence_flag) => {
                flag.clone().convert(&Type::Bool)
            }
            None => binary(
                NotEqual,
                object.base.clone(),
                null(object.base.ty.clone(), span),
            ),
        }
    }

    /// Whether an allocatable or a pointer is anything but an absent dummy argument.
    pub(super) fn is_present(&mut self, object: &Object) -> Expr {
        let naming = object.variable.and_then(|it| self.namings.get(&it));
        match object.presence_flag.is_some() || naming.is_some_and(|it| it.first.symbol.is_optional)
        {
            true => self.exists(object, Query::Present),
            false => Expr::int(true, Type::Bool, object.base.span),
        }
    }

    /// `present`, `allocated`, `associated` or `is_contiguous`.
    pub(super) fn status(
        &mut self,
        name: &str,
        arguments: &[Argument<'a>],
        span: Span,
    ) -> Result<Value> {
        let argument = match arguments {
            [Argument::Value(argument) | Argument::Keyword(_, argument)] => argument,
            [pointer, target] => return self.is_aimed_at(pointer, target, span),
            _ => return Err(wrong_type(span, format!("`{name}` needs a variable"))),
        };
        if name == "is_contiguous" {
            return Ok(Value::logical(match self.actual(argument)? {
                Actual::Variable(object) => {
                    binary(Equal, object.has_gaps(), Expr::int(false, Type::Bool, span))
                }
                _ => {
                    return Err(unsupported(
                        span,
                        "`is_contiguous` of anything but an array or a section",
                    ));
                }
            }));
        }
        let object = self.named_whole(argument)?;
        let object =
            object.ok_or_else(|| wrong_type(span, format!("`{name}` needs a whole variable")))?;
        let query = if name == "present" {
            Query::Present
        } else {
            Query::Exists
        };
        Ok(Value::logical(self.exists(&object, query)))
    }
}
