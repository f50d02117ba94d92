//! Calls of the program's own procedures, and the passing of their arguments.

use accc_directive::{Result, unsupported};
use accc_ir::{Block, Expr, ExprKind, Span, Stmt, StmtKind, Type};

use super::arrays::{Array, Axis};
use super::callees::Procedure;
use super::designators::{Link, links};
use super::nests::root;
use super::objects::{Object, null, packed};
use super::routines::{Dummy, Passing, call};
use super::values::{Scalar, Value, select, wide_constant, wrong_type};
use super::{Builder, Reader, captures};
use crate::outline::scopes::{Category, Definition, Entity, Meaning, Symbol, TypeSpec};
use crate::splice::Word;
use crate::syntax::expression::{self, Argument, Expression, Kind};
use crate::syntax::piece::Piece;
use crate::words::Query;

/// An actual argument.
#[derive(Clone)]
pub enum Actual {
    Variable(Object),
    Value(Array),
}

#[derive(Clone)]
pub struct Given<'a> {
    pub keyword: Option<&'a str>,
    pub actual: Actual,
    pub is_polymorphic: bool,
}

impl Actual {
    pub fn scalar(element: Value) -> Self {
        Self::Value(Array {
            levels: Vec::new(),
            inner: Vec::new(),
            element,
        })
    }

    pub fn ty(&self) -> Scalar {
        match self {
            Self::Variable(object) => object.ty,
            Self::Value(array) => array.element.ty,
        }
    }

    pub fn rank(&self) -> usize {
        match self {
            Self::Variable(object) => object.shape.len(),
            Self::Value(array) => array.levels.len(),
        }
    }

    pub fn is_packed(&self) -> bool {
        matches!(self, Self::Variable(object) if object.is_packed())
    }
}

impl Given<'_> {
    /// For each dummy argument, which of these it gets.
    pub fn positions(given: &[Self], dummies: &[&str]) -> Option<Vec<Option<usize>>> {
        let mut positions = vec![None; dummies.len()];
        for (position, given) in given.iter().enumerate() {
            let dummy = given.keyword.map_or(Some(position), |keyword| {
                dummies.iter().position(|dummy| *dummy == keyword)
            })?;
            *positions.get_mut(dummy)? = Some(position);
        }
        Some(positions)
    }
}

impl<'a> Builder<'a, '_> {
    pub(super) fn actual(&mut self, expression: &Expression<'a>) -> Result<Actual> {
        let span = expression.span;
        let variable = match &expression.kind {
            _ if self.is_text(expression) => {
                return Err(unsupported(span, "a character argument or selector"));
            }
            Kind::Reference(name, None) if self.is_variable(name) => Some(self.object(name, span)?),
            Kind::Reference(name, Some(subscripts)) if self.is_array(name) => {
                let object = self.object(name, span)?;
                self.subscripted(object, name, Some(subscripts), span)?
            }
            Kind::Component(designator) => self.linked_variable(&links(*designator)?, span),
            _ => None,
        };
        variable.map_or_else(
            || self.array(expression).map(Actual::Value),
            |object| Ok(Actual::Variable(object)),
        )
    }

    fn subscripted(
        &mut self,
        object: Object,
        name: &str,
        subscripts: Option<&[Argument<'a>]>,
        span: Span,
    ) -> Result<Option<Object>> {
        if subscripts.is_none() {
            return Ok(Some(object));
        }
        let selections = self.selections(object.shape.clone(), subscripts, name, span)?;
        Ok(object.section(selections, span))
    }

    /// None for what is no plain variable, such as a component of each element of an array.
    fn linked_variable(&mut self, links: &[Link<'a>], span: Span) -> Option<Object> {
        let last = links.last()?;
        let (needed, object) = self.with_pending(|this| {
            let object = this.follow(links, &[], span).ok()?.object;
            this.subscripted(object, last.name, last.subscripts.as_deref(), span)
                .ok()?
        });
        object.filter(|_| self.emit(needed, span).is_ok())
    }

    pub(super) fn linked_actual(&mut self, links: &[Link<'a>], span: Span) -> Result<Actual> {
        match self.linked_variable(links, span) {
            Some(object) => Ok(Actual::Variable(object)),
            None => self
                .array_along(&[], span, |this, axes| this.linked_value(links, axes, span))
                .map(Actual::Value),
        }
    }

    pub(super) fn given(
        &mut self,
        arguments: &[Argument<'a>],
        span: Span,
    ) -> Result<Vec<Given<'a>>> {
        let one = |argument: &Argument<'a>| {
            let (keyword, value) = match argument {
                Argument::Value(value) => (None, value),
                Argument::Keyword(keyword, value) => (Some(*keyword), value),
                Argument::Triplet(_) => return Err(wrong_type(span, "a range is no argument")),
            };
            Ok(Given {
                keyword,
                actual: self.actual(value)?,
                is_polymorphic: self.is_polymorphic(value),
            })
        };
        arguments.iter().map(one).collect()
    }

    pub(super) fn is_polymorphic(&mut self, expression: &Expression<'a>) -> bool {
        match expression.kind {
            Kind::Reference(name, None) => self.names_polymorphic(name),
            Kind::Component(designator) => {
                links(designator).is_ok_and(|links| self.ends_polymorphic(&links))
            }
            _ => false,
        }
    }

    /// An `associate` name is taken to be whatever its selector may be.
    fn names_polymorphic(&self, name: &'a str) -> bool {
        matches!(self.meaning(name), Meaning::Declared(Entity { symbol, .. })
            if matches!(symbol.ty, Some(TypeSpec::Polymorphic(_))) || matches!(symbol.definition, Some(Definition::Selector(_))))
    }

    pub(super) fn ends_polymorphic(&mut self, links: &[Link<'a>]) -> bool {
        match links {
            [] => false,
            [only] => self.names_polymorphic(only.name),
            [parents @ .., last] => (self.type_along(parents).ok())
                .and_then(|ty| self.find_component(ty, last.name, last.span))
                .is_some_and(|component| {
                    matches!(component.entity.symbol.ty, Some(TypeSpec::Polymorphic(_)))
                }),
        }
    }

    /// The element of the argument that `axes` select.
    pub(super) fn along_axes(
        &mut self,
        actual: &Actual,
        axes: &[Axis],
        span: Span,
    ) -> Result<Value> {
        match actual {
            Actual::Variable(object) => self.element(object.clone(), "argument", None, axes, span),
            Actual::Value(array) if array.levels.is_empty() => Ok(array.element.clone()),
            Actual::Value(array) => self.element_along(array, axes),
        }
    }

    /// The variable itself, or a temporary that holds the value.
    pub(super) fn in_memory(&mut self, actual: Actual) -> Result<Object> {
        let array = match actual {
            Actual::Variable(object) => return Ok(object),
            Actual::Value(array) => array,
        };
        let (ty, span) = (array.element.ty, array.element.expr.span);
        let value = array.element.clone().to(ty);
        if array.levels.is_empty() {
            return Ok(Object::scalar(self.saved("argument", value)?, ty));
        }
        let one = wide_constant(1, span);
        let base = self.storage(
            ty.ir(),
            Expr {
                span,
                ..array.size()
            },
        )?;
        let store = Stmt::assign(
            super::constructors::flat(&base, &array.size(), array.position()),
            value,
        );
        let nest = self.nest(&array.steps(), vec![store]);
        self.emit(nest, span)?;
        let bounds = array
            .levels
            .iter()
            .map(|level| (one.clone(), Some(level.extent.clone())));
        Ok(Object::array(base, ty, packed(bounds, &one), true))
    }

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
            let called = self.bound_call(&links, &[], span)?;
            return called
                .map(|_| Vec::new())
                .ok_or_else(|| unsupported(span, "a call through a procedure pointer"));
        };
        let entity = match self.meaning(name) {
            Meaning::Declared(entity) | Meaning::Undeclared(entity) => entity,
            _ => self.entity(name, span)?,
        };
        let arguments = subscripts.as_deref().unwrap_or_default();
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
        let specifics = self
            .outline
            .scopes
            .specifics(self.scope, &[name, entity.name]);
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
        let Some(procedure) = self.choose(specifics, &given, span)? else {
            return Ok(None);
        };
        self.emit(needed, span).map(|()| Some((procedure, given)))
    }

    fn check_callable(&self, procedure: Procedure<'a>, span: Span) -> Result<()> {
        if matches!(self.reader, Reader::Clause | Reader::Declaration) {
            return Err(unsupported(span, "a call in a clause or a declaration"));
        }
        let Procedure::External {
            name,
            interface,
            level,
            ..
        } = procedure
        else {
            return Ok(());
        };
        if interface.is_some_and(|interface| self.outline.scopes.all[interface].has_other_symbol) {
            return Err(unsupported(
                span,
                format!("a call of `{name}`, a `bind(c)` or submodule procedure of another file,"),
            ));
        }
        level.map(drop).ok_or_else(|| {
            unsupported(span, format!("a call of `{name}` from device code"))
                .with_note(format!("if it is in another file, give it `!$acc routine` there and `!$acc routine({name})` here"))
        })
    }

    pub(super) fn function_value(
        &mut self,
        mut procedure: Procedure<'a>,
        given: Vec<Given<'a>>,
        axes: &[Axis],
        span: Span,
    ) -> Result<Value> {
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
    ) -> Result<Option<Value>> {
        self.check_callable(procedure, span)?;
        let scope = procedure
            .interface()
            .map(|interface| &self.outline.scopes.all[interface]);
        if !scope.is_some_and(|scope| scope.is_elemental)
            || given.iter().all(|given| given.actual.rank() == 0)
        {
            return self.invoke_once(procedure, given, span);
        }
        let mut select = |this: &mut Self, axes: &[Axis]| {
            for Given { actual, .. } in given.iter_mut().filter(|given| given.actual.rank() > 0) {
                let element = this.along_axes(actual, axes, span)?;
                *actual = match actual {
                    Actual::Variable(object) if object.may_be_absent => {
                        let exists = this.exists(object, Query::Exists);
                        let address = element.expr.address();
                        let absent = null(address.ty.clone(), span);
                        Actual::Variable(Object {
                            may_be_absent: true,
                            ..Object::array(
                                select(exists, address, absent),
                                element.ty,
                                Vec::new(),
                                true,
                            )
                        })
                    }
                    _ if matches!(
                        element.expr.kind,
                        ExprKind::Element { .. } | ExprKind::Member { .. }
                    ) =>
                    {
                        Actual::Variable(Object::scalar(element.expr, element.ty))
                    }
                    _ => Actual::scalar(element),
                };
            }
            Ok(Value::logical(Expr::int(true, Type::Bool, span)))
        };
        if scope.is_some_and(|scope| scope.result.is_some()) {
            select(self, axes)?;
            return self.invoke_once(procedure, given, span);
        }
        let all = self.array_along(&[], span, select)?;
        let body =
            self.completed(|this| this.invoke_once(procedure, given, span).map(|_| Vec::new()))?;
        let nest = self.nest(&all.steps(), body);
        self.emit(nest, span).map(|()| None)
    }

    fn invoke_once(
        &mut self,
        procedure: Procedure<'a>,
        given: Vec<Given<'a>>,
        span: Span,
    ) -> Result<Option<Value>> {
        let is_external = matches!(procedure, Procedure::External { .. });
        let (mut arguments, mut after) = (Vec::new(), Vec::new());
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
                for (dummy, position) in dummies.iter().zip(positions) {
                    let mut actual = position.map(|position| given[position].actual.clone());
                    if result.is_none() && dummy.entity.symbol.is_written_first {
                        self.receive(&mut actual, &mut after, span)?;
                    }
                    arguments.extend(self.pass(dummy, actual, span)?);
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
                    let object = self.in_memory(given.actual)?;
                    if !object.is_packed() {
                        return Err(not_contiguous(span));
                    }
                    arguments.push(object.base);
                }
                let entity = self.outline.scopes.own(scope, name).unwrap_or(Entity {
                    scope,
                    name,
                    symbol: Symbol::default(),
                });
                is_function
                    .then(|| self.declared_type(&entity, span))
                    .transpose()?
            }
            (None, Procedure::Source(_)) => None,
        };
        let ty = result.map_or(Type::Void, Scalar::ir);
        let function = match procedure {
            Procedure::Source(body) => {
                // A routine is built apart from the expression that happens to call it first.
                let depth = std::mem::take(&mut self.expression_depth);
                let function = self.routine(body, span);
                self.expression_depth = depth;
                self.called.push(body);
                arguments.extend(self.captured_arguments(function.clone()?, span)?);
                function?
            }
            Procedure::External { name, level, .. } => self.external(
                name,
                &arguments,
                ty.clone(),
                level.unwrap_or(accc_ir::RoutineLevel::Seq),
                span,
            )?,
        };
        let called = call(function, arguments, ty, span);
        if result.is_none() {
            after.insert(0, Stmt::new(StmtKind::Evaluate(called), span));
            return self.emit(after, span).map(|()| None);
        }
        Ok(result.map(|ty| Value::new(called, ty)))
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
        let captured = if self.in_routine() {
            Vec::new()
        } else {
            self.captures.of(function).to_vec()
        };
        for &(variable, may_change) in &captured {
            let Some(&Word::Of(subject, _)) = self.words.get(&variable) else {
                continue;
            };
            let (first, declared) = (
                self.namings[&subject].first,
                &self.module.variables[variable],
            );
            if may_change && first.symbol.origin.is_some() && !declared.resident {
                let note = format!("put `!$acc declare create({})` in its module", first.name);
                return Err(unsupported(
                    span,
                    format!(
                        "a routine that changes the module variable `{}`",
                        first.name
                    ),
                )
                .with_note(note));
            }
            self.named
                .entry(subject)
                .or_insert((first.name.to_owned(), span));
        }
        Ok(captured
            .into_iter()
            .map(|capture| captures::argument(&self.module, capture, span))
            .collect())
    }

    /// The values of one dummy argument's parameters.
    fn pass(&mut self, dummy: &Dummy<'a>, actual: Option<Actual>, span: Span) -> Result<Vec<Expr>> {
        let (name, one) = (dummy.entity.name, wide_constant(1, span));
        let mismatch = || {
            wrong_type(
                span,
                format!("the argument for `{name}` does not fit its type or rank"),
            )
        };
        let Some(mut actual) = actual else {
            dummy
                .entity
                .symbol
                .is_optional
                .then_some(())
                .ok_or_else(mismatch)?;
            let others = [(Passing::Sequence, 1), (Passing::Described, 3 * dummy.rank)];
            let count = others
                .iter()
                .find(|(passing, _)| *passing == dummy.passing)
                .map_or(0, |(_, count)| *count);
            return Ok([
                vec![null(dummy.ty.ir().pointer_to(), span)],
                vec![one; count],
            ]
            .concat());
        };
        let distance = self
            .extends(actual.ty(), dummy.ty, span)
            .ok_or_else(mismatch)?;
        let fits = match dummy.passing {
            Passing::Sequence | Passing::Packed => distance == 0,
            _ => actual.rank() == dummy.rank && (distance == 0 || dummy.rank == 0),
        };
        if !fits {
            return Err(mismatch());
        } else if dummy.passing == Passing::Value {
            return Ok(vec![self.along_axes(&actual, &[], span)?.to(dummy.ty)]);
        }
        // Elements that the procedure cannot step through are gathered, which will do if it only reads them.
        let is_scattered = match (&actual, dummy.passing) {
            (Actual::Variable(object), Passing::Sequence) => object.step().is_none(),
            (Actual::Variable(object), Passing::Packed) => !object.is_packed(),
            (Actual::Variable(_), _) => false,
            (Actual::Value(array), _) => {
                !array.levels.is_empty() && self.is_users(&array.element.expr)
            }
        };
        if is_scattered && dummy.may_change {
            return Err(not_contiguous(span));
        } else if is_scattered {
            actual = Actual::Value(
                self.array_along(&[], span, |this, axes| this.along_axes(&actual, axes, span))?,
            );
        }
        let object = self.in_memory(actual)?;
        let mut base = match distance {
            0 => object.base.clone(),
            _ => (0..distance)
                .fold(object.place(), |record, _| self.field(record, 0))
                .address(),
        };
        let is_hosts = object
            .variable
            .is_some_and(|variable| self.namings.contains_key(&variable));
        if is_hosts
            && object.may_be_absent
            && (dummy.entity.symbol.is_optional || dummy.entity.symbol.is_deferred())
        {
            let absent = null(base.ty.clone(), span);
            base = select(self.exists(&object, Query::Exists), base, absent);
        }
        let mut values = vec![base];
        match dummy.passing {
            Passing::Sequence => values.extend(object.step()),
            Passing::Described => {
                for dimension in object.shape.into_iter().rev() {
                    values.extend([
                        dimension.lower,
                        dimension.extent.ok_or_else(mismatch)?,
                        dimension.stride,
                    ]);
                }
            }
            _ => {}
        }
        Ok(values)
    }

    /// Whether it is a place in one of the program's variables, as opposed to a temporary.
    fn is_users(&self, value: &Expr) -> bool {
        let is_declared = |id| {
            self.namings.contains_key(&id)
                || self
                    .bound
                    .values()
                    .any(|local| root(&local.base) == Some(id))
        };
        matches!(
            value.kind,
            ExprKind::Element { .. } | ExprKind::Member { .. }
        ) && root(value).is_some_and(is_declared)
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
        Ok(Value::new(result.to(ty), ty))
    }

    /// Makes the call if the program defines this assignment, and refuses one that would allocate.
    pub(super) fn defined_assignment(
        &mut self,
        target: &Expression<'a>,
        value: &Expression<'a>,
        is_plain: bool,
    ) -> Result<bool> {
        const GENERIC: &str = "assignment(=)";
        let span = target.span;
        if self.is_text(target) {
            return Ok(false);
        }
        let (_, ty) = self.with_pending(|this| this.actual(target).map(|actual| actual.ty()));
        let ty = ty?;
        if ty.record().is_none() && self.overloads(GENERIC).is_empty() {
            return Ok(false);
        }
        let (needed, given) = self.with_pending(|this| -> Result<Vec<Given<'a>>> {
            let side = |side| {
                Ok(Given {
                    keyword: None,
                    actual: this.actual(side)?,
                    is_polymorphic: this.is_polymorphic(side),
                })
            };
            [target, value].into_iter().map(side).collect()
        });
        let mut given = given?;
        if ty.record().is_none()
            && given[1].actual.ty().record().is_none()
            && (ty.category == Category::Logical)
                == (given[1].actual.ty().category == Category::Logical)
        {
            return Ok(false);
        }
        match self.overload(GENERIC, &given, span)? {
            Some(_) if !is_plain => Err(unsupported(
                span,
                "a defined assignment in `where` or `forall`",
            )),
            Some(procedure) => {
                self.emit(needed, span)?;
                // The right side is passed as if in parentheses.
                let copy = self.array_along(&[], span, |this, axes| {
                    this.along_axes(&given[1].actual, axes, span)
                })?;
                given[1].actual = Actual::Variable(self.in_memory(Actual::Value(copy))?);
                self.invoke(procedure, given, &[], span).map(|_| true)
            }
            None if self.has_allocatable_parts(ty, span) => Err(unsupported(
                span,
                "an assignment of a type with allocatable components or a finaliser",
            )),
            None => Ok(false),
        }
    }
}

fn not_contiguous(span: Span) -> accc_source::Diagnostic {
    unsupported(
        span,
        "passing an array that may have gaps to this procedure",
    )
    .with_note("declare it `contiguous`, or make the dummy argument assumed-shape")
}

pub fn no_specific(name: &str, span: Span) -> accc_source::Diagnostic {
    wrong_type(
        span,
        format!("accc finds no procedure of the generic `{name}` for these arguments"),
    )
}
