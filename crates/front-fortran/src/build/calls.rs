//! Calls of the program's own procedures.

use accc_directive::{Result, unsupported};
use accc_ir::captures;
use accc_ir::{Block, Dimension, Expr, ExprKind, Span, Stmt, StmtKind, Type, VarId};
use accc_source::Diagnostic;

use super::arguments::{Actual, Given, not_contiguous};
use super::arrays::Axis;
use super::callees::Procedure;
use super::characters::{LETTER, Text};
use super::designators::{Link, links};
use super::intrinsics::is_intrinsic_subroutine;
use super::objects::{Object, null};
use super::routines::call;
use super::values::{Scalar, Value, wide_constant, wrong_type};
use super::variables::element_count;
use super::{Builder, Reader};
use crate::outline::scopes::{Definition, Entity, Meaning, Symbol};
use crate::splice::Word;
use crate::syntax::expression::{self, Argument};
use crate::syntax::piece::Piece;
use crate::words::Query;

/// What a function gives for one element.
pub enum Returned {
    Value(Value),
    Text(Box<Text>),
}

impl Returned {
    pub fn value(self, span: Span) -> Result<Value> {
        match self {
            Self::Value(value) => Ok(value),
            Self::Text(_) => Err(unsupported(span, "a character value here")),
        }
    }
}

impl<'a> Builder<'a, '_> {
    /// The `call` statement with this text.
    pub(super) fn call_statement(&mut self, mut text: Piece<'a>) -> Result<Block> {
        text.eat("call");
        let (links, span) = (links(text)?, text.span());
        let [
            Link {
                name, subscripts, ..
            },
        ] = &links[..]
        else {
            let (procedure, given) = (self.bound_procedure(&links, span)?)
                .ok_or_else(|| unsupported(span, "a call through a procedure pointer"))?;
            return self.invoke(procedure, given, &[], span).map(|_| Vec::new());
        };
        let entity = match self.meaning(name) {
            Meaning::Declared(entity) | Meaning::Undeclared(entity) => entity,
            _ => self.entity(name, span)?,
        };
        let arguments = subscripts.as_deref().unwrap_or_default();
        if *name == "mvbits" && entity.symbol.unsupported.is_none() {
            return self.move_bits(arguments, span);
        }
        let (procedure, given) = self
            .resolve(name, entity, arguments, span)?
            .ok_or_else(|| no_specific(name, span))?;
        self.invoke(procedure, given, &[], span).map(|_| Vec::new())
    }

    /// None if the name is generic, and none of its procedures takes the arguments.
    pub(super) fn resolve(
        &mut self,
        name: &'a str,
        entity: Entity<'a>,
        arguments: &[Argument<'a>],
        span: Span,
    ) -> Result<Option<(Procedure<'a>, Vec<Given<'a>>)>> {
        let specifics = self.outline.scopes.specifics_by_host(self.scope, name);
        if specifics.is_empty()
            && !matches!(
                entity.symbol.definition,
                Some(Definition::Type(_) | Definition::Generic)
            )
        {
            let procedure = self.procedure(entity, span)?;
            self.check_callable(procedure, span)?;
            return Ok(Some((procedure, self.given(arguments, span)?)));
        } else if specifics.is_empty() {
            return Ok(None);
        }
        let (needed, given) = self.with_pending(|this| this.given(arguments, span));
        let given = given?;
        let chosen = specifics
            .into_iter()
            .find_map(|it| self.choose(it, &given, span).transpose());
        let Some(procedure) = chosen.transpose()? else {
            return Ok(None);
        };
        self.emit(needed, span).map(|()| Some((procedure, given)))
    }

    fn check_callable(&self, procedure: Procedure<'a>, span: Span) -> Result<()> {
        if matches!(self.reader, Reader::Clause | Reader::Declaration) {
            return Err(unsupported(span, "a call in a clause or a declaration"));
        }
        let Procedure::External {
            scope,
            name,
            interface,
            level,
            ..
        } = procedure
        else {
            return Ok(());
        };
        if interface.is_some_and(|interface| self.outline.scopes.has_unknown_symbol(interface)) {
            return Err(unsupported(
                span,
                format!(
                    "a call of `{name}`, which a submodule declares and another file defines, or which has a `bind(c)` name that is no literal,"
                ),
            ));
        }
        let symbol = self.outline.scopes.own(scope, name).map(|it| it.symbol);
        let is_external = symbol.is_some_and(|it| it.unsupported.is_some());
        if level.is_none() && !is_external && is_intrinsic_subroutine(name) {
            let message = format!("the intrinsic `{name}` is not available on the device");
            return Err(Diagnostic::error("unsupported", span, message)
                .with_note("call it on the host, before or after the construct"));
        }
        level.map(drop).ok_or_else(|| {
            let message = format!("a call of `{name}` from device code needs its source or a `routine` directive");
            Diagnostic::error("missing-routine", span, message)
                .with_note(format!("if it is in another file, give it `!$acc routine` there and `!$acc routine({name})` here"))
        })
    }

    pub(super) fn function_value(
        &mut self,
        procedure: Procedure<'a>,
        given: Vec<Given<'a>>,
        axes: &[Axis],
        span: Span,
    ) -> Result<Value> {
        self.function_result(procedure, given, axes, span)?
            .value(span)
    }

    pub(super) fn function_result(
        &mut self,
        mut procedure: Procedure<'a>,
        given: Vec<Given<'a>>,
        axes: &[Axis],
        span: Span,
    ) -> Result<Returned> {
        if let Procedure::External { is_function, .. } = &mut procedure {
            *is_function = true;
        }
        let value = self.invoke(procedure, given, axes, span)?;
        value.ok_or_else(|| wrong_type(span, "a subroutine has no value"))
    }

    /// Gives a function's value for the element that `axes` select, or emits the call of a subroutine.
    pub(super) fn invoke(
        &mut self,
        procedure: Procedure<'a>,
        mut given: Vec<Given<'a>>,
        axes: &[Axis],
        span: Span,
    ) -> Result<Option<Returned>> {
        self.check_callable(procedure, span)?;
        // Once the procedure is chosen, a mold's rank must not make the call elemental.
        for given in &mut given {
            if let Actual::Null(mold) = &mut given.actual {
                *mold = None;
            }
        }
        let scope = procedure
            .interface()
            .map(|interface| &self.outline.scopes.all[interface]);
        if !scope.is_some_and(|scope| scope.is_elemental)
            || given.iter().all(|given| given.actual.rank() == 0)
        {
            return self.invoke_as_bound(procedure, given, axes, span);
        }
        let is_function = scope.is_some_and(|scope| scope.result.is_some());
        // A subroutine may change what an expression among its arguments reads.
        for Given { actual, .. } in given.iter_mut().filter(|_| !is_function) {
            if matches!(actual, Actual::Value(array) if !self.is_part_of_variable(array)) {
                *actual = Actual::Variable(self.in_memory(actual.clone(), span)?);
            }
        }
        let mut select = |this: &mut Self, axes: &[Axis]| {
            for Given { actual, .. } in given.iter_mut().filter(|given| given.actual.rank() > 0) {
                *actual = this.elemental_actual(actual, axes, span)?;
            }
            Ok(Value::logical(Expr::int(true, Type::Bool, span)))
        };
        if is_function {
            select(self, axes)?;
            return self.invoke_as_bound(procedure, given, axes, span);
        }
        let all = self.array_along(&[], span, select)?;
        let body = self.completed(|this| {
            this.invoke_as_bound(procedure, given, axes, span)
                .map(|_| Vec::new())
        })?;
        let nest = self.nest(&all.steps(), body);
        self.emit(nest, span).map(|()| None)
    }

    /// What an elemental procedure gets of an array.
    fn elemental_actual(&mut self, array: &Actual, axes: &[Axis], span: Span) -> Result<Actual> {
        let mut element = match array {
            Actual::Variable(object) if object.ty == LETTER => {
                self.text_element(object.clone(), axes, span)?
            }
            Actual::Value(texts) if texts.element.ty == LETTER => {
                self.copy_of_element(texts, axes)?
            }
            _ => {
                let element = self.along_axes(array, axes, span)?;
                match element.expr.kind {
                    ExprKind::Element { .. } | ExprKind::Member { .. } => {
                        Object::scalar(element.expr, element.ty)
                    }
                    _ => return Ok(Actual::scalar(element)),
                }
            }
        };
        if let Actual::Variable(object) = array
            && object.may_be_absent
        {
            let absent = null(element.base.ty.clone(), span);
            element.base = Expr::select(self.exists(object, Query::Exists), element.base, absent);
            element.may_be_absent = true;
        }
        Ok(Actual::Variable(element))
    }

    pub(super) fn invoke_once(
        &mut self,
        procedure: Procedure<'a>,
        given: Vec<Given<'a>>,
        axes: &[Axis],
        span: Span,
    ) -> Result<Option<Returned>> {
        let is_external = matches!(procedure, Procedure::External { .. });
        let (mut arguments, mut after, mut held) = (Vec::new(), Vec::new(), None);
        let mut is_plain = match procedure.interface().filter(|_| is_external) {
            Some(interface) => self.has_plain_arguments(interface, span)?,
            None => true,
        };
        let result = match (procedure.interface(), procedure) {
            (Some(interface), _) => {
                let (dummies, result) = (
                    self.dummies(interface, is_external, span)?,
                    self.result_type(interface, span)?,
                );
                let positions =
                    Given::positions(&given, &self.outline.scopes.all[interface].members);
                let positions = positions
                    .ok_or_else(|| wrong_type(span, "these arguments do not fit the procedure"))?;
                let mut passed = Vec::new();
                for (dummy, position) in dummies.into_iter().zip(positions) {
                    let mut actual = position.map(|position| given[position].actual.clone());
                    if result.is_none() && dummy.entity.symbol.is_written_first {
                        self.receive(&mut actual, &mut after, span)?;
                    }
                    let values = self.pass(&dummy, actual, &mut after, span)?;
                    arguments.extend(values.clone());
                    passed.push((dummy, values));
                }
                if let Some(dummy) = self.held_result(interface, span)? {
                    let shape = self.result_shape(&dummy, passed, span)?;
                    held = Some(self.hold_result(dummy.ty, shape, &mut arguments, span)?);
                }
                result
            }
            (
                None,
                Procedure::External {
                    scope,
                    name,
                    is_function,
                    ..
                },
            ) => {
                for given in given {
                    let object = self.in_memory(given.actual, span)?;
                    if !object.is_packed() {
                        return Err(not_contiguous(span));
                    }
                    let length = object.length();
                    is_plain &= length.is_none();
                    arguments.extend([object.base].into_iter().chain(length));
                }
                let entity = self.outline.scopes.own(scope, name).unwrap_or(Entity {
                    scope,
                    name,
                    symbol: Symbol::default(),
                });
                let ty = is_function.then(|| self.declared_type(&entity, span));
                match ty.transpose()? {
                    Some(LETTER) => {
                        let shape = self.fixed_result_shape(&entity, LETTER, span)?;
                        held = Some(self.hold_result(LETTER, shape, &mut arguments, span)?);
                        is_plain = false;
                        None
                    }
                    ty => ty,
                }
            }
            (None, Procedure::Source(_)) => None,
        };
        let ty = result.map_or(Type::Void, Scalar::ir);
        let function = match procedure {
            Procedure::Source(body) => {
                let function = self.routine(body, span)?;
                self.called.push(body);
                arguments.extend(self.captured_arguments(function, span)?);
                function
            }
            Procedure::External {
                name,
                interface,
                level,
                ..
            } => self.external(
                (name, interface, is_plain),
                &arguments,
                ty.clone(),
                level.unwrap_or(accc_ir::RoutineLevel::Seq),
                span,
            )?,
        };
        let called = call(function, arguments, ty, span);
        let is_pure = procedure
            .interface()
            .is_some_and(|interface| self.outline.scopes.all[interface].is_pure);
        self.impure_calls += usize::from(!is_pure);
        if result.is_none() {
            after.insert(0, Stmt::new(StmtKind::Evaluate(called), span));
            self.emit(after, span)?;
            let element = |held: Object| match held.ty {
                LETTER => (self.object_text(held, "result", None, axes, span))
                    .map(|text| Returned::Text(text.into())),
                _ => self
                    .element(held, "result", None, axes, span)
                    .map(Returned::Value),
            };
            return held.map(element).transpose();
        }
        // An operand may be written out several times, which only a pure function can bear.
        let value = if is_pure && after.is_empty() {
            called
        } else {
            self.saved("result", called)?
        };
        self.emit(after, span)?;
        Ok(result.map(|ty| Returned::Value(Value::new(value, ty))))
    }

    /// Makes room for a result that the caller holds, and adds it to the arguments.
    fn hold_result(
        &mut self,
        ty: Scalar,
        shape: Vec<Dimension>,
        arguments: &mut Vec<Expr>,
        span: Span,
    ) -> Result<Object> {
        let count = element_count(&shape, span).unwrap_or_else(|| wide_constant(0, span));
        let object = Object::array(self.storage(ty.ir(), count)?, ty, shape, true);
        self.initialise(&object, span)?;
        arguments.extend([object.base.clone()].into_iter().chain(object.length()));
        Ok(object)
    }

    /// Has an `intent(out)` scalar come back through a temporary, so that analysis sees a plain assignment.
    fn receive(
        &mut self,
        actual: &mut Option<Actual>,
        after: &mut Block,
        span: Span,
    ) -> Result<()> {
        if let Some(Actual::Variable(object)) = actual
            && let (place, false) = (object.place(), object.may_be_absent)
            && place.as_variable().is_some()
            && !place.ty.is_aggregate()
        {
            let variable = self.module.new_local("result", place.ty.clone(), span);
            self.emit(vec![Stmt::declare(variable, span)], span)?;
            *object = Object::scalar(self.module.place(variable, span), object.ty);
            after.push(Stmt::assign(place, object.place()));
        }
        Ok(())
    }

    /// The host's variables that the function uses. A routine gets them once it is closed.
    fn captured_arguments(
        &mut self,
        function: accc_ir::FunctionId,
        span: Span,
    ) -> Result<Vec<Expr>> {
        let mut captured = if self.in_routine() {
            Vec::new()
        } else {
            self.captures.of(function).to_vec()
        };
        for (own, may_change) in &mut captured {
            *own = self.callers_variable(*own, *may_change, span)?;
            let (variable, may_change) = (*own, *may_change);
            let Some(&Word::Of(subject, _)) = self.words.get(&variable) else {
                continue;
            };
            let (first, declared) = (
                self.namings[&subject].first,
                &self.module.variables[variable],
            );
            if may_change && first.symbol.origin.is_some() && !declared.resident {
                let note = format!("put `!$acc declare create({})` in its module", first.name);
                let message = format!(
                    "a routine that changes the module variable `{}` needs it on the device, and it is in no `declare`",
                    first.name
                );
                return Err(Diagnostic::error("missing-declare", span, message).with_note(note));
            }
            if self
                .private_object(&first)
                .is_some_and(|it| it.variable.is_some())
            {
                let what = format!("a routine's use of the private copy of `{}`", first.name);
                return Err(unsupported(span, what).with_note("pass it as an argument"));
            }
            self.named.entry(subject).or_insert((first.name, span));
        }
        let argument = |capture| self.captured_argument(capture, span);
        captured.into_iter().map(argument).collect()
    }

    /// The routine was built with a plain variable, which this construct may reach through a pointer.
    fn captured_argument(&mut self, capture: (VarId, bool), span: Span) -> Result<Expr> {
        let (variable, may_change) = capture;
        let ty = &self.module.variables[variable].ty;
        let by_address = may_change || ty.is_aggregate();
        let naming = self.namings.get(&variable);
        let naming = naming.filter(|it| !ty.is_pointer() && self.needs_pointer(it));
        let Some(naming) = naming.cloned() else {
            return Ok(captures::argument(&self.module, capture, span));
        };
        let object = self.host_object(naming, span)?;
        Ok(if by_address {
            object.base
        } else {
            object.place()
        })
    }

    /// A call of a statement function is its expression, with the arguments in place.
    pub(super) fn statement_function(
        &mut self,
        function: &Entity<'a>,
        dummies: Piece<'a>,
        value: Piece<'a>,
        arguments: &[Argument<'a>],
        span: Span,
    ) -> Result<Value> {
        let mut values = Vec::new();
        for (dummy, given) in dummies.names().zip(self.given(arguments, span)?) {
            values.push((
                dummy,
                self.along_axes(&given.actual, &[], span)?
                    .repeatable(value.names().count())?,
            ));
        }
        let ty = self.declared_type(function, span)?;
        let result = self.in_statement_of(function.scope, |this| {
            this.indices = values;
            this.value(&expression::parse(value)?, &[])
        })?;
        Value::new(result.to(ty), ty).repeatable(1)
    }
}

pub fn no_specific(name: &str, span: Span) -> accc_source::Diagnostic {
    wrong_type(
        span,
        format!("accc finds no procedure of the generic `{name}` for these arguments"),
    )
}
