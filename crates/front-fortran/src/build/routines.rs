//! Procedures as device functions.
//!
//! Each file builds its own copy of every procedure whose source it can see, and passes arguments
//! as suits device code. An external procedure of another file is passed its arguments as its
//! interface alone suggests.

use std::collections::HashMap;

use accc_directive::{Result, unsupported};
use accc_ir::rename::rewrite_everywhere;
use accc_ir::{
    Block, Callee, Dimension, Expr, ExprKind, Function, FunctionId, Span, Stmt, StmtKind, Type,
    VarId,
};
use accc_source::{Diagnostic, Severity};

use super::characters::{LETTER, letters, with_letters};
use super::nests::substitute;
use super::objects::Object;
use super::statements::branch;
use super::values::{Scalar, wide_constant};
use super::variables::declared_bounds;
use super::{Builder, Reader};
use crate::outline::scopes::{Definition, Entity, EntityKey, ScopeId, Symbol, TypeSpec};
use crate::words::Query;

/// The longest chain of calls whose procedures are built inside each other.
const MAX_CALL_DEPTH: usize = 64;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Passing {
    /// A scalar that the procedure cannot change.
    Value,
    Address,
    /// An explicit-shape or assumed-size array: its address, and the distance between its elements.
    Sequence,
    /// The same with no gaps, so its address alone.
    Packed,
    /// Its address, and each dimension's extent and stride, and lower bound if it is deferred.
    Described,
    /// A character scalar or explicit-shape array: its address and its length.
    Text,
}

#[derive(Clone, Debug)]
pub struct Dummy<'a> {
    pub entity: Entity<'a>,
    pub ty: Scalar,
    pub rank: usize,
    pub passing: Passing,
    pub may_change: bool,
}

impl Dummy<'_> {
    /// Whether gfortran passes it in the same way.
    pub fn is_plain(&self) -> bool {
        let symbol = self.entity.symbol;
        matches!(
            self.passing,
            Passing::Value | Passing::Address | Passing::Packed
        ) && !(symbol.is_deferred() || symbol.is_value && symbol.is_optional)
            && !matches!(symbol.ty, Some(TypeSpec::Polymorphic(_)))
    }

    /// Whether a last parameter says if it is present, because a null address says that it is not allocated.
    pub fn has_presence_flag(&self) -> bool {
        self.entity.symbol.is_optional && self.entity.symbol.is_deferred()
    }

    /// The parameters that follow its address or value. A character's letters are a dimension.
    pub fn other_parameters(&self) -> Vec<&'static str> {
        match self.passing {
            Passing::Value | Passing::Address | Passing::Packed => Vec::new(),
            Passing::Sequence => vec!["unit"],
            Passing::Text => vec!["length"],
            Passing::Described => {
                ["lower", "extent", "stride"].repeat(self.rank + usize::from(self.ty == LETTER))
            }
        }
    }
}

#[derive(Default)]
pub struct Routines<'a> {
    pub built: HashMap<ScopeId<'a>, Result<FunctionId>>,
    signatures: HashMap<(ScopeId<'a>, bool), Vec<Dummy<'a>>>,
    /// Those whose building reported an error.
    pub faulty: Vec<FunctionId>,
    pub externals: HashMap<String, FunctionId>,
    /// The dummy arguments of the procedures being built, with their parameters.
    dummies: HashMap<EntityKey<'a>, (Dummy<'a>, Vec<VarId>)>,
    /// The procedures being built, innermost last.
    open: Vec<ScopeId<'a>>,
}

pub fn call(function: FunctionId, arguments: Vec<Expr>, result: Type, span: Span) -> Expr {
    Expr::new(
        ExprKind::Call {
            callee: Callee::Function(function),
            arguments,
        },
        result,
        span,
    )
}

impl<'a> Builder<'a, '_> {
    pub(super) fn in_routine(&self) -> bool {
        !self.routines.open.is_empty()
    }

    /// The dummy arguments of a procedure or an interface body. `is_external` ignores its body.
    pub(super) fn dummies(
        &mut self,
        procedure: ScopeId<'a>,
        is_external: bool,
        span: Span,
    ) -> Result<Vec<Dummy<'a>>> {
        if let Some(known) = self.routines.signatures.get(&(procedure, is_external)) {
            return Ok(known.clone());
        }
        let scopes = &self.outline.scopes;
        let may_call_external = self.implies_routines
            || scopes
                .chain(procedure)
                .map(|scope| &scopes.all[scope])
                .any(|scope| {
                    let is_interface = |symbol: &Symbol| {
                        matches!(symbol.definition, Some(Definition::Interface(_)))
                    };
                    !scope.named_routines.is_empty() || scope.symbols.values().any(is_interface)
                });
        let dummy = |name: &&'a str| {
            let entity = scopes
                .own(procedure, name)
                .ok_or_else(|| unsupported(span, "an alternate return"))?;
            let symbol = entity.symbol;
            let what = match symbol.dimensions.map(|dimensions| dimensions.code()) {
                Some("..") => Some("assumed-rank array"),
                _ => symbol.unsupported,
            };
            if let Some(what) = what {
                let procedure = scopes.all[procedure].name;
                return Err(unsupported(
                    span,
                    format!("the {what} argument `{name}` of `{procedure}`"),
                ));
            }
            let (ty, rank) = (
                self.declared_type(&entity, span)?,
                declared_bounds(&symbol).len(),
            );
            if ty != LETTER || symbol.is_value {
                self.check_device_type(ty, name, span)?;
            }
            if symbol.is_written_first
                && (symbol.is_allocatable
                    || !symbol.is_pointer && self.has_allocatable_parts(ty, span))
            {
                let what = format!(
                    "the `intent(out)` argument `{name}`, which a call deallocates or finalises,"
                );
                return Err(unsupported(span, what));
            }
            let may_change = !symbol.is_value
                && (symbol.is_pointer
                    || symbol.is_written_first
                    || !symbol.is_read_only && (is_external || self.outline.may_define(&entity)));
            let needs_address = is_external
                || may_change
                || symbol.is_deferred()
                || symbol.is_target
                || ty.record().is_some();
            let passing = match rank {
                _ if ty == LETTER && !symbol.has_descriptor() => Passing::Text,
                0 if !symbol.is_optional && (symbol.is_value || !needs_address) => Passing::Value,
                0 => Passing::Address,
                _ if symbol.has_descriptor() => Passing::Described,
                // A pointer to it may count on there being no gaps.
                _ if symbol.is_target => Passing::Packed,
                _ if is_external || may_call_external => Passing::Packed,
                _ => Passing::Sequence,
            };
            Ok(Dummy {
                entity,
                ty,
                rank,
                passing,
                may_change,
            })
        };
        let dummies: Vec<_> = scopes.all[procedure]
            .members
            .iter()
            .map(dummy)
            .collect::<Result<_>>()?;
        self.routines
            .signatures
            .insert((procedure, is_external), dummies.clone());
        Ok(dummies)
    }

    /// Whether the result is an array or characters, which the caller holds and passes after the arguments.
    fn has_held_result(&self, procedure: ScopeId<'a>) -> bool {
        let scopes = &self.outline.scopes;
        let result = scopes.result_variable(procedure);
        result.is_some_and(|it| it.symbol.dimensions.is_some()) || scopes.has_text_result(procedure)
    }

    /// Such a result, as the further argument that it is.
    pub(super) fn held_result(
        &mut self,
        procedure: ScopeId<'a>,
        span: Span,
    ) -> Result<Option<Dummy<'a>>> {
        let result = self.outline.scopes.result_variable(procedure);
        let Some(entity) = result.filter(|_| self.has_held_result(procedure)) else {
            return Ok(None);
        };
        let ty = self.declared_type(&entity, span)?;
        self.check_layout(ty, span)?;
        let dummy = Dummy {
            entity,
            ty,
            rank: declared_bounds(&entity.symbol).len(),
            passing: if ty == LETTER {
                Passing::Text
            } else {
                Passing::Packed
            },
            may_change: true,
        };
        Ok(Some(dummy))
    }

    /// The shape of a held result that does not depend on the arguments.
    pub(super) fn fixed_result_shape(
        &mut self,
        result: &Entity<'a>,
        ty: Scalar,
        span: Span,
    ) -> Result<Vec<Dimension>> {
        let shape = self.fixed_shape(result, span)?;
        if ty != LETTER {
            return Ok(shape);
        }
        let length = self.in_scope(result.scope, |this| {
            this.declared_length(result, None, span)
        })?;
        Ok(with_letters(shape, length))
    }

    /// The shape of a held result, for a call that gives these values to each dummy argument.
    pub(super) fn result_shape(
        &mut self,
        Dummy {
            entity: result, ty, ..
        }: &Dummy<'a>,
        passed: Vec<(Dummy<'a>, Vec<Expr>)>,
        span: Span,
    ) -> Result<Vec<Dimension>> {
        if let Ok(shape) = self.fixed_result_shape(result, *ty, span) {
            return Ok(shape);
        } else if self.routines.open.contains(&result.scope) {
            return Err(unsupported(
                span,
                "a recursive function that gives an array or characters of varying size",
            ));
        }
        let mut values = HashMap::new();
        for (dummy, given) in passed {
            let parameters = self.parameters_for(&dummy, span);
            values.extend(parameters.iter().copied().zip(given));
            (self.routines.dummies).insert(dummy.entity.key(), (dummy, parameters));
        }
        let (mut shape, reader) = (
            Vec::new(),
            std::mem::replace(&mut self.reader, Reader::Routine),
        );
        let bounds = self.in_frame(result.scope, |this| {
            this.in_statement_of(result.scope, |this| {
                this.completed(|this| {
                    shape = this.declared_shape(result, *ty, None, span)?;
                    Ok(Vec::new())
                })
            })
        });
        self.reader = reader;
        let mut bounds = bounds?;
        rewrite_everywhere(&mut bounds, &mut |expr| substitute(expr, &values));
        self.emit(bounds, span).map(|()| shape)
    }

    /// None for a subroutine, and for a function whose result the caller holds.
    pub(super) fn result_type(
        &mut self,
        procedure: ScopeId<'a>,
        span: Span,
    ) -> Result<Option<Scalar>> {
        let Some(result) = self.outline.scopes.result_variable(procedure) else {
            return Ok(None);
        };
        if result.symbol.is_deferred() {
            let name = self.outline.scopes.all[procedure].name;
            return Err(unsupported(
                span,
                format!("the function `{name}`, whose result is allocatable or a pointer,"),
            ));
        }
        if self.has_held_result(procedure) {
            return Ok(None);
        }
        let ty = self.declared_type(&result, span)?;
        self.check_device_type(ty, result.name, span)
            .map(|()| Some(ty))
    }

    /// The function for a procedure whose source is at hand, which a call at `span` needs.
    pub(super) fn routine(&mut self, procedure: ScopeId<'a>, span: Span) -> Result<FunctionId> {
        if let Some(built) = self.routines.built.get(&procedure) {
            return built.clone();
        }
        if self.routines.open.len() >= MAX_CALL_DEPTH {
            let message = format!(
                "nesting of calls in device code passes the limit of {MAX_CALL_DEPTH} here"
            );
            return Err(Diagnostic::error("too-complex", span, message));
        }
        let (outline, reported) = (self.outline, self.report.diagnostics.len());
        let (dummies, result) = (
            self.dummies(procedure, false, span)?,
            self.result_type(procedure, span)?,
        );
        let (scope, level) = (
            &outline.scopes.all[procedure],
            outline.scopes.routine_level(procedure),
        );
        let heading = outline.statements[scope.statements.start].text.span();
        let mut parameters = Vec::new();
        let held = self.held_result(procedure, span)?;
        for dummy in dummies.into_iter().chain(held) {
            let own = self.parameters_for(&dummy, heading);
            parameters.extend(&own);
            self.routines
                .dummies
                .insert(dummy.entity.key(), (dummy, own));
        }
        let function = self.module.functions.add(Function {
            name: scope.name.to_owned(),
            symbol: scope.name.to_owned(),
            span: heading,
            parameters,
            result: result.map_or(Type::Void, Scalar::ir),
            body: Some(Vec::new()),
            level,
            exported: false,
        });
        self.routines.built.insert(procedure, Ok(function));
        let body = self.without_stand_ins(|this| this.routine_body(procedure, heading));
        let body = body.unwrap_or_else(|fault| {
            self.report.push(fault);
            Vec::new()
        });
        self.module.functions[function].body = Some(body);
        let faults = &self.report.diagnostics[reported..];
        if faults.iter().any(|it| it.severity == Severity::Error) {
            self.routines.faulty.push(function);
        }
        self.captures.opened(function);
        if !self.in_routine() {
            self.captures.close(&mut self.module);
        }
        if level.is_none() || !outline.is_own(procedure) {
            for fault in &mut self.report.diagnostics[reported..] {
                fault
                    .labels
                    .push((span, format!("device code calls `{}` here", scope.name)));
            }
        }
        Ok(function)
    }

    pub(super) fn parameters_for(&mut self, dummy: &Dummy<'a>, span: Span) -> Vec<VarId> {
        let name = dummy.entity.name;
        let first = if dummy.passing == Passing::Value {
            dummy.ty.ir()
        } else {
            dummy.ty.ir().pointer_to()
        };
        let mut parameters = vec![self.module.new_local(name, first, span)];
        let mut others = dummy.other_parameters();
        others.extend(dummy.has_presence_flag().then_some("present"));
        parameters.extend(others.iter().map(|part| {
            self.module
                .new_local(format!("{name}_{part}"), Type::I64, span)
        }));
        parameters
    }

    fn routine_body(&mut self, procedure: ScopeId<'a>, heading: Span) -> Result<Block> {
        let scope = &self.outline.scopes.all[procedure];
        if scope.has_unknown_flow {
            return Err(unsupported(
                heading,
                format!("`entry` or `assign` in `{}`", scope.name),
            ));
        }
        // An internal procedure goes on seeing the variables of the routine around it.
        let is_enclosed = (scope.parent).is_some_and(|host| self.routines.open.contains(&host));
        self.routines.open.push(procedure);
        let frames = (!is_enclosed).then(|| std::mem::take(&mut self.frames));
        let reader = std::mem::replace(&mut self.reader, Reader::Routine);
        let indices = std::mem::take(&mut self.indices);
        let body = self.in_frame(procedure, |this| {
            this.completed(|this| {
                for name in &scope.members {
                    let dummy = this.outline.scopes.own(procedure, name);
                    if dummy.is_some_and(|dummy| dummy.symbol.is_written_first) {
                        this.object(name, heading)?;
                    }
                }
                let mut body = this.block(scope.statements.start + 1..scope.body_end);
                body.extend(this.return_statement(heading)?);
                Ok(body)
            })
        });
        (self.reader, self.indices) = (reader, indices);
        self.frames.extend(frames.into_iter().flatten());
        self.routines.open.pop();
        body
    }

    /// `return`, which is in a routine if it has passed the check of jumps out of constructs.
    pub(super) fn return_statement(&mut self, span: Span) -> Result<Block> {
        let result = self
            .routines
            .open
            .last()
            .filter(|&&procedure| !self.has_held_result(procedure))
            .and_then(|&procedure| self.outline.scopes.result_variable(procedure));
        let value = result
            .map(|result| self.local(&result, span))
            .transpose()?
            .flatten();
        Ok(vec![Stmt::new(
            StmtKind::Return(value.map(|value| value.place())),
            span,
        )])
    }

    /// The entity as a dummy argument of the routine being built, if it is one.
    pub(super) fn dummy(&mut self, entity: &Entity<'a>, span: Span) -> Result<Option<Object>> {
        let Some((dummy, parameters)) = self.routines.dummies.get(&entity.key()).cloned() else {
            return Ok(None);
        };
        let symbol = entity.symbol;
        let values: Vec<_> = parameters
            .iter()
            .map(|&parameter| self.module.place(parameter, span))
            .collect();
        let (mut shape, mut unit) = (Vec::new(), None);
        match dummy.passing {
            Passing::Value => return Ok(Some(Object::scalar(values[0].clone(), dummy.ty))),
            Passing::Address if symbol.is_value && self.outline.may_define(entity) => {
                return Err(unsupported(
                    span,
                    format!("changing the optional `value` argument `{}`", entity.name),
                ));
            }
            Passing::Address => {}
            Passing::Text => {
                shape = self.declared_shape(entity, LETTER, Some(values[1].clone()), span)?;
                unit = Some(wide_constant(1, span));
            }
            Passing::Sequence | Passing::Packed => {
                let step = values.get(1).cloned().unwrap_or(wide_constant(1, span));
                shape = self.explicit_shape(entity, &step)?;
                unit = Some(step);
            }
            Passing::Described => {
                let mut passed = values[1..].as_chunks::<3>().0.iter();
                if dummy.ty == LETTER
                    && let Some([_, length, _]) = passed.next()
                {
                    shape.push(letters(length.clone()));
                }
                for (declared, [lower, extent, stride]) in
                    declared_bounds(&symbol).iter().zip(passed)
                {
                    let lower = if symbol.is_deferred() {
                        lower.clone()
                    } else {
                        self.lower_bound(declared.lower, span)?
                    };
                    shape.insert(
                        0,
                        Dimension {
                            lower,
                            extent: Some(extent.clone()),
                            stride: stride.clone(),
                        },
                    );
                }
                unit = symbol.is_packed().then(|| wide_constant(1, span));
            }
        }
        // No two arguments of which either changes may overlap, unless they can be pointed to.
        self.module.variables[parameters[0]].unaliased = !symbol.is_target && !symbol.is_pointer;
        let object = Object {
            unit,
            may_be_absent: symbol.may_be_null(),
            presence_flag: match dummy.has_presence_flag() {
                true => values.last().cloned(),
                false => symbol.is_optional.then(|| values[0].clone()),
            },
            ..Object::array(values[0].clone(), dummy.ty, shape, false)
        };
        if symbol.is_written_first && !symbol.is_deferred() {
            let (start, outcome) = self.with_pending(|this| this.initialise(&object, span));
            outcome?;
            let start = match symbol.is_optional && !start.is_empty() {
                true => branch(self.exists(&object, Query::Exists), start, Vec::new(), span),
                false => start,
            };
            self.emit(start, span)?;
        }
        Ok(Some(object))
    }

    /// Whether it is a variable of a routine around the one being built.
    pub(super) fn is_enclosed(&self, entity: &Entity<'a>) -> bool {
        let unit = self.outline.scopes.unit(entity.scope);
        let outer = self.routines.open.split_last().map(|(_, outer)| outer);
        outer.is_some_and(|outer| outer.contains(&unit))
    }
}
