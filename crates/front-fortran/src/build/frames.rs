//! The variables that device code declares: those of routines, of `block` and of `associate`.

use accc_directive::{Result, unsupported};
use accc_ir::BinaryOp::{Add, Max, Subtract};
use accc_ir::{Block, Dimension, Expr, ExprKind, Origin, Span, Stmt, StmtKind, Type, Variable};

use super::Builder;
use super::aliases::source_of;
use super::arguments::Actual;
use super::characters::{LETTER, with_letters};
use super::expressions::needed_by;
use super::nests::{root, written_by};
use super::objects::{Object, packed};
use super::values::{Scalar, binary, wide, wide_constant};
use super::variables::{declared_bounds, element_count};
use crate::outline::scopes::{Definition, Entity, ScopeId, ScopeKind};
use crate::syntax::expression;

/// A scope whose variables live on the device.
pub struct Frame<'a> {
    scope: ScopeId<'a>,
    /// Declares the variables that have been used so far, and runs as the scope is entered.
    prologue: Block,
}

impl<'a> Builder<'a, '_> {
    /// The block that `build` gives, after the declarations that it needs from `scope`.
    pub(super) fn in_frame(
        &mut self,
        scope: ScopeId<'a>,
        build: impl FnOnce(&mut Self) -> Result<Block>,
    ) -> Result<Block> {
        self.frames.push(Frame {
            scope,
            prologue: Vec::new(),
        });
        let outer = std::mem::replace(&mut self.scope, scope);
        let body = build(self);
        self.scope = outer;
        let scopes = &self.outline.scopes;
        let names = scopes.all[scope]
            .symbols
            .keys()
            .chain(&scopes.all[scope].mentioned);
        names.for_each(|name| {
            _ = self
                .bound
                .remove(&crate::outline::scopes::EntityKey::Local(scope, name))
        });
        let prologue = self.frames.pop().map(|frame| frame.prologue);
        Ok([prologue.unwrap_or_default(), body?].concat())
    }

    pub(super) fn is_in_frame(&self, scope: ScopeId<'a>) -> bool {
        self.frames.iter().any(|frame| frame.scope == scope)
    }

    /// The entity as a variable of device code, unless it is the host's.
    pub(super) fn local(&mut self, entity: &Entity<'a>, span: Span) -> Result<Option<Object>> {
        if let Some(private) = self.private_object(entity) {
            return Ok(Some(private));
        }
        let Some(frame) = self
            .frames
            .iter()
            .position(|frame| frame.scope == entity.scope)
        else {
            return Ok(None);
        };
        if self.common_place(entity).is_some() {
            return Ok(None);
        }
        if let Some(object) = self.bound.get(&entity.key()) {
            return Ok(Some(object.clone()));
        }
        let (declaration, object) = self.with_pending(|this| {
            this.in_statement_of(entity.scope, |this| this.declare(entity, span))
        });
        let object = object.map_err(|fault| {
            if fault.span == span {
                fault
            } else {
                needed_by(fault, span)
            }
        })?;
        self.frames[frame].prologue.extend(declaration);
        self.bound.insert(entity.key(), object.clone());
        Ok(Some(object))
    }

    fn declare(&mut self, entity: &Entity<'a>, span: Span) -> Result<Object> {
        let (name, symbol, scope) = (
            entity.name,
            entity.symbol,
            &self.outline.scopes.all[entity.scope],
        );
        if let Some(dummy) = self.dummy(entity, span)? {
            return Ok(dummy);
        }
        if symbol.is_pointee {
            return self.pointee(entity, span);
        }
        // A variable that starts with a value and never changes is as good as a constant.
        let has_data = self.has_data(entity);
        let is_constant = (has_data || symbol.value.is_some())
            && !symbol.is_pointer
            && !self.outline.may_define(entity);
        let start = symbol.value.filter(|_| is_constant);
        let is_saved = (symbol.is_saved || scope.saves_all || has_data)
            && !(symbol.is_pointer && self.outline.aims_first(entity));
        let what = match () {
            () if symbol.is_allocatable => Some("allocatable"),
            () if symbol.is_overlaid => Some("equivalenced"),
            () if symbol.is_shared && scope.result != Some(name) => Some("volatile"),
            () if is_saved && !is_constant && scope.result != Some(name) => Some("saved"),
            () => None,
        };
        if let Some(what) = what {
            let fault = unsupported(
                span,
                format!("the {what} variable `{name}`, declared in device code,"),
            );
            return Err(match what {
                "saved" if symbol.value.is_some() => fault.with_note(
                    "a value in its declaration saves it between calls; assign it in a statement instead",
                ),
                "allocatable" => fault.with_note("give it bounds, which may be worked out at run time"),
                _ => fault,
            });
        }
        let ty = self.declared_type(entity, span)?;
        if symbol.is_pointer {
            let (variable, pointer) = self.new_pointer(entity, span)?;
            return self
                .emit(vec![Stmt::declare(variable, span)], span)
                .map(|()| pointer);
        } else if has_data {
            return self.data_table(entity, ty, span);
        }
        if ty != LETTER || start.is_some() {
            self.check_device_type(ty, name, span)?;
        }
        let shape = self.declared_shape(entity, ty, None, span)?;
        let object = self.local_storage(entity, ty, shape, span)?;
        match start {
            Some(value) => self.fill(object.clone(), &expression::parse(value)?, span)?,
            None => self.initialise(&object, span)?,
        }
        Ok(object)
    }

    /// Declares a local with no gaps, under the entity's name.
    pub(super) fn local_storage(
        &mut self,
        Entity { name, symbol, .. }: &Entity<'a>,
        ty: Scalar,
        shape: Vec<Dimension>,
        span: Span,
    ) -> Result<Object> {
        let count = element_count(&shape, span).unwrap_or_else(|| wide_constant(0, span));
        let known = count
            .as_int()
            .and_then(|count| count.max(1).try_into().ok());
        let stored = match shape.is_empty() {
            true => ty.ir(),
            false => Type::Array {
                element: ty.ir().into(),
                length: known,
            },
        };
        let variable = self.module.variables.add(Variable {
            unaliased: !shape.is_empty() && !symbol.is_target,
            shape,
            ..Variable::new(*name, stored, Origin::Local, symbol.span.unwrap_or(span))
        });
        let length = known
            .is_none()
            .then(|| binary(Max, count, wide_constant(1, span)));
        self.emit(
            vec![Stmt::new(StmtKind::Declare { variable, length }, span)],
            span,
        )?;
        Ok(self.whole(variable, ty, true, span))
    }

    /// The shape of a variable with no gaps, with a character's letters. `passed` is a length that it may assume.
    pub(super) fn declared_shape(
        &mut self,
        entity: &Entity<'a>,
        ty: Scalar,
        passed: Option<Expr>,
        span: Span,
    ) -> Result<Vec<Dimension>> {
        let elements = self.explicit_shape(entity, &wide_constant(1, span))?;
        Ok(match ty {
            LETTER => with_letters(elements, self.declared_length(entity, passed, span)?),
            _ => elements,
        })
    }

    /// The bounds of an explicit-shape or assumed-size array, as they are when its scope is entered.
    pub(super) fn explicit_shape(
        &mut self,
        entity: &Entity<'a>,
        unit: &Expr,
    ) -> Result<Vec<Dimension>> {
        let (mut bounds, one) = (Vec::new(), wide_constant(1, unit.span));
        for declared in declared_bounds(&entity.symbol) {
            let lower = self.lower_bound(declared.lower, unit.span)?;
            let mut extent = None;
            if let Some(upper) = declared.upper.filter(|upper| upper.code() != "*") {
                let upper = wide(self.integer(&expression::parse(upper)?)?);
                let count = binary(Add, upper, binary(Subtract, one.clone(), lower.clone()));
                extent =
                    Some(self.fixed("extent", binary(Max, count, wide_constant(0, unit.span)))?);
            }
            bounds.push((lower, extent));
        }
        Ok(packed(bounds, unit))
    }

    pub(super) fn lower_bound(
        &mut self,
        written: Option<crate::syntax::piece::Piece<'a>>,
        span: Span,
    ) -> Result<Expr> {
        let Some(written) = written else {
            return Ok(wide_constant(1, span));
        };
        let lower = wide(self.integer(&expression::parse(written)?)?);
        self.fixed("lower", lower)
    }

    /// The value as it is now.
    pub(super) fn fixed(&mut self, name: &str, value: Expr) -> Result<Expr> {
        match value.as_int() {
            Some(_) => Ok(value),
            None => self.saved(name, value),
        }
    }

    /// `block` or `associate`, whose first statement is at `index`.
    pub(super) fn scoped(&mut self, keyword: &str, index: usize) -> Result<Block> {
        let outline = self.outline;
        let statement = &outline.statements[index];
        let scope = outline
            .statements
            .get(index + 1)
            .and_then(|next| next.scope);
        let scope = scope.filter(|&scope| outline.scopes.all[scope].kind == ScopeKind::Construct);
        let (Some(scope), "block" | "associate") = (scope, keyword) else {
            return Err(unsupported(
                statement.text.span(),
                format!("`{keyword}` in device code"),
            ));
        };
        let mut names: Vec<_> = outline.scopes.all[scope].symbols.keys().collect();
        names.sort_unstable();
        let (mut associated, mut copies) = (Vec::new(), Vec::new());
        for entity in names
            .into_iter()
            .filter_map(|name| outline.scopes.own(scope, name))
        {
            if let Some(Definition::Selector(selector)) = entity.symbol.definition {
                let actual = self.actual(&expression::parse(selector)?)?;
                let original = match &actual {
                    Actual::Value(array)
                        if self.is_users(&array.element.expr) && selector.code().contains('%') =>
                    {
                        source_of(&array.element.expr)
                    }
                    _ => None,
                };
                let object = self.pinned(entity.name, actual, selector.span())?;
                copies.extend(original.map(|it| ([Some(it), root(&object.base)], selector.span())));
                associated.push((entity.key(), object));
            }
        }
        self.bound.extend(associated);
        // Its names hide the indices of a `do concurrent` around it.
        let (indices, symbols) = (self.indices.clone(), &outline.scopes.all[scope].symbols);
        self.indices.retain(|(name, _)| !symbols.contains_key(name));
        let body = self.in_frame(scope, |this| Ok(this.block(index + 1..statement.end)));
        self.indices = indices;
        let body = body?;
        let is_changed = |both: &[_; 2]| {
            body.iter()
                .flat_map(written_by)
                .any(|it| both.contains(&Some(it)))
        };
        if let Some((_, span)) = copies.iter().find(|it| is_changed(&it.0)) {
            return Err(unsupported(
                *span,
                "a name for a component of each element of an array that then changes",
            ));
        }
        // A block of its own ends the lives of its variables.
        let span = statement.text.span();
        let has_arrays = |statement: &Stmt| {
            matches!(
                statement.kind,
                StmtKind::Declare {
                    length: Some(_),
                    ..
                }
            )
        };
        Ok(match body.iter().any(has_arrays) {
            true => {
                super::statements::branch(Expr::int(true, Type::Bool, span), body, Vec::new(), span)
            }
            false => body,
        })
    }

    /// The selector as it is now, whatever becomes of the variables in its subscripts.
    fn pinned(&mut self, name: &str, actual: Actual, span: Span) -> Result<Object> {
        let mut object = self.in_memory(actual, span)?;
        let is_whole = matches!(&object.base.kind, ExprKind::AddressOf(place) if place.as_variable().is_some());
        if object.variable.is_none() && !is_whole {
            object.base = self.saved(name, object.base)?;
            for dimension in &mut object.shape {
                for part in [&mut dimension.lower, &mut dimension.stride]
                    .into_iter()
                    .chain(&mut dimension.extent)
                {
                    *part = self.fixed("bound", part.clone())?;
                }
            }
        }
        Ok(object)
    }
}
