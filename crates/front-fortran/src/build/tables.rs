//! Named constants that are arrays or are computed from arrays. Device code holds the bytes.

use accc_directive::{Result, unsupported};
use accc_ir::{Dimension, Expr, Origin, Span, Type, VarId, Variable};

use super::Builder;
use super::arrays::Array;
use super::characters::{LETTER, with_letters};
use super::constructors::flat;
use super::evaluate::{Evaluator, encode};
use super::expressions::needed_by;
use super::nests::Level;
use super::objects::{Object, packed};
use super::output::literal;
use super::values::{Scalar, Value, wide_constant};
use crate::outline::scopes::{Entity, TypeSpec};
use crate::outline::type_specs::character_length;
use crate::syntax::expression::{self, Kind};
use crate::syntax::piece::Piece;

pub const MAX_ELEMENTS: i128 = 65_536;

pub fn not_evaluated(span: Span) -> accc_source::Diagnostic {
    unsupported(span, "a constant that accc cannot evaluate")
}

/// The items of a constructor, if all are character constants.
pub fn literals(list: Piece<'_>) -> Option<Vec<Vec<u8>>> {
    let items = list.split(b',').into_iter().map(literal);
    items
        .collect::<Option<Vec<_>>>()
        .filter(|it| !it.is_empty())
}

impl<'a> Builder<'a, '_> {
    /// Read-only data with these constants.
    pub(super) fn table(&mut self, name: &str, elements: &[Expr], ty: Scalar, span: Span) -> VarId {
        self.table_of_bytes(name, elements.iter().flat_map(encode).collect(), ty, span)
    }

    fn table_of_bytes(&mut self, name: &str, bytes: Vec<u8>, ty: Scalar, span: Span) -> VarId {
        let array = Type::Array {
            element: ty.ir().into(),
            length: Some((bytes.len() as u64 / ty.bytes().max(1)).max(1)),
        };
        self.module.variables.add(Variable {
            unaliased: true,
            read_only: true,
            ..Variable::new(name, array, Origin::Constant(bytes), span)
        })
    }

    /// The value of a scalar parameter, which needs no statement.
    pub(super) fn folded(&mut self, text: Piece<'a>) -> Result<Value> {
        let (needed, value) = self.with_pending(|this| this.scalar(text));
        let value = value?;
        if needed.is_empty() {
            return Ok(value);
        }
        let mut evaluator = Evaluator::new(&self.module);
        let expr = evaluator
            .run(&needed)
            .and_then(|()| evaluator.value(&value.expr));
        let expr = expr.ok_or_else(|| not_evaluated(text.span()))?;
        Ok(Value { expr, ..value })
    }

    /// An element of a table, where its subscripts are constant; else the expression itself.
    pub(super) fn looked_up(&self, element: Expr) -> Expr {
        Evaluator::new(&self.module)
            .value(&element)
            .unwrap_or(element)
    }

    pub(super) fn array_parameter(
        &mut self,
        entity: &Entity<'a>,
        span: Span,
    ) -> Result<(VarId, Scalar)> {
        let ty = match self.outline.scopes.type_spec(entity) {
            Some(TypeSpec::Character) => LETTER,
            _ => self.declared_type(entity, span)?,
        };
        if let Some(&table) = self.tables.get(&entity.key()) {
            return Ok((table, ty));
        }
        let (Some(dimensions), Some(value)) = (entity.symbol.dimensions, entity.symbol.value)
        else {
            return Err(unsupported(
                span,
                format!("the parameter `{}`", entity.name),
            ));
        };
        // Its value may ask for its shape, as in `reshape(…, shape(a))`.
        let empty = self.table_of_bytes(entity.name, Vec::new(), ty, span);
        let declared = self.in_scope(entity.scope, |this| this.constant_shape(dimensions, &[]));
        self.module.variables[empty].shape = declared.map(|it| it.0).unwrap_or_default();
        self.tables.insert(entity.key(), empty);
        let built = self.in_scope(entity.scope, |this| match ty {
            LETTER => this.letters_of(entity, dimensions, value),
            _ => this.elements_of(dimensions, value, ty),
        });
        self.tables.remove(&entity.key());
        let (shape, bytes) = built.map_err(|fault| needed_by(fault, span))?;
        let table = self.table_of_bytes(entity.name, bytes, ty, span);
        self.module.variables[table].shape = shape;
        self.tables.insert(entity.key(), table);
        Ok((table, ty))
    }

    fn elements_of(
        &mut self,
        dimensions: Piece<'a>,
        value: Piece<'a>,
        ty: Scalar,
    ) -> Result<(Vec<Dimension>, Vec<u8>)> {
        let span = value.span();
        let (needed, array) = self.with_pending(|this| this.array(&expression::parse(value)?));
        let mut array = array?;
        let (shape, count) = self.constant_shape(dimensions, &array.levels)?;
        let length = Expr::int(count, Type::I64, span);
        if array.levels.is_empty() {
            array.levels.push(self.counting(length.clone(), span));
        }
        let (copying, copy) = self.with_pending(|this| this.packed_copy(&array, &length, ty));
        let copy = copy?;
        let mut evaluator = Evaluator::new(&self.module);
        let elements = evaluator.run(&[needed, copying].concat()).and_then(|()| {
            let element = |position| {
                evaluator.bytes(&flat(&copy, &length, Expr::int(position, Type::I64, span)))
            };
            (0..count).map(element).collect::<Option<Vec<_>>>()
        });
        Ok((shape, elements.ok_or_else(|| not_evaluated(span))?.concat()))
    }

    /// The same for an array of characters, whose value lists each one.
    fn letters_of(
        &mut self,
        entity: &Entity<'a>,
        dimensions: Piece<'a>,
        value: Piece<'a>,
    ) -> Result<(Vec<Dimension>, Vec<u8>)> {
        let span = value.span();
        let Kind::Constructor(mut list) = expression::parse(value)?.kind else {
            return Err(not_evaluated(span));
        };
        let stated = list.until(b':').filter(|_| list.eat(":"));
        let stated = stated.map(|it| {
            character_length(it).map_or(Ok(1), |it| self.constant(&expression::parse(it)?))
        });
        let stated = stated.transpose()?.map(|it| it.max(0) as usize);
        let texts = list.split(b',').into_iter().map(literal);
        let mut texts: Vec<_> = texts
            .collect::<Option<_>>()
            .ok_or_else(|| not_evaluated(span))?;
        texts
            .iter_mut()
            .for_each(|it| it.truncate(stated.unwrap_or(usize::MAX)));
        let first = stated.or(texts.first().map(Vec::len));
        let first = first.map(|it| Expr::int(it as u64, Type::I64, span));
        let length = self.declared_length(entity, first, span)?;
        let level = self.counting(Expr::int(texts.len() as u64, Type::I64, span), span);
        let (shape, count) = self.constant_shape(dimensions, &[level])?;
        let each = length.as_int().filter(|each| each * count <= MAX_ELEMENTS);
        let each = each.ok_or_else(|| not_evaluated(span))? as usize;
        let padded = |text: Vec<u8>| text.into_iter().chain(std::iter::repeat(b' ')).take(each);
        let elements = texts.into_iter().flat_map(padded);
        Ok((with_letters(shape, length), elements.collect()))
    }

    /// The table for a constructor that lists character constants of one length.
    pub(super) fn listed_texts(&mut self, list: Piece<'a>) -> Option<Object> {
        let (span, texts) = (list.span(), literals(list)?);
        let length = texts.first()?.len();
        texts.iter().all(|it| it.len() == length).then_some(())?;
        let table = self.table_of_bytes("constructor", texts.concat(), LETTER, span);
        let [one, count, length] =
            [1, texts.len(), length].map(|it| Expr::int(it as u64, Type::I64, span));
        let shape = packed([(one.clone(), Some(count))], &one);
        self.module.variables[table].shape = with_letters(shape, length);
        Some(self.whole(table, LETTER, true, span))
    }

    fn packed_copy(&mut self, array: &Array, length: &Expr, ty: Scalar) -> Result<Expr> {
        let copy = self.storage(ty.ir(), length.clone())?;
        let place = flat(&copy, length, array.position());
        let store = accc_ir::Stmt::assign(place, array.element.clone().to(ty));
        let nest = self.nest(&array.steps(), vec![store]);
        self.emit(nest, length.span)?;
        Ok(copy)
    }

    /// The declared dimensions, where `*` takes its extent from `levels`; and how many elements.
    fn constant_shape(
        &mut self,
        dimensions: Piece<'a>,
        levels: &[Level],
    ) -> Result<(Vec<Dimension>, i128)> {
        let (span, mut shape, mut count) = (dimensions.span(), Vec::new(), 1);
        let constant = |value| Expr::int(value, Type::I64, span);
        for (position, mut upper) in dimensions.split(b',').into_iter().enumerate() {
            let lower = match upper.until(b':') {
                Some(lower) => self.folded(lower)?.expr,
                None => wide_constant(1, span),
            };
            let lower = lower.as_int().ok_or_else(|| not_evaluated(span))?;
            let extent = match upper.code() {
                "*" => levels.get(position).and_then(|level| level.extent.as_int()),
                _ => (self.folded(upper)?.expr.as_int()).map(|upper| (upper - lower + 1).max(0)),
            };
            let extent = extent.ok_or_else(|| not_evaluated(span))?;
            let dimension = Dimension {
                lower: constant(lower),
                extent: Some(constant(extent)),
                stride: constant(count),
            };
            shape.insert(0, dimension);
            count *= extent;
            if count > MAX_ELEMENTS {
                let what = format!("an array parameter of more than {MAX_ELEMENTS} elements");
                return Err(unsupported(span, what));
            }
        }
        Ok((shape, count))
    }
}
