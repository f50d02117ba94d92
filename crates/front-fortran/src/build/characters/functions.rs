//! The program's own functions and operators that give characters.
//!
//! The caller holds the letters, as it does an array result, and passes them after the arguments.

use std::collections::HashMap;

use accc_directive::{Result, unsupported};
use accc_ir::Span;

use super::{TEXT_INTRINSICS, Text};
use crate::build::Builder;
use crate::build::arguments::Given;
use crate::build::arrays::Axis;
use crate::build::callees::Procedure;
use crate::build::calls::Returned;
use crate::build::designators::links;
use crate::build::expressions::may_be_intrinsic;
use crate::outline::scopes::{Definition, Meaning, ScopeId, Scopes};
use crate::syntax::expression::{Argument, Expression, Kind};

pub struct TextFunctions<'a> {
    /// With none in reach, no call needs to be resolved to learn that it gives no characters.
    exist: bool,
    /// Resolving a call types its arguments, which would double the work at each level of nesting.
    known: HashMap<(ScopeId<'a>, Span), bool>,
}

impl<'a> TextFunctions<'a> {
    pub fn new(scopes: &Scopes<'a>) -> Self {
        Self {
            exist: scopes.all.iter().any(|(id, _)| scopes.has_text_result(id)),
            known: HashMap::new(),
        }
    }
}

type Resolved<'a> = Option<(Procedure<'a>, Vec<Given<'a>>)>;

impl<'a> Builder<'a, '_> {
    /// Whether the expression is a call of a function whose interface says that it gives characters.
    pub(super) fn calls_text_function(&mut self, expression: &Expression<'a>) -> bool {
        if !self.text_functions.exist {
            return false;
        }
        let key = (self.scope, expression.span);
        if let Some(&known) = self.text_functions.known.get(&key) {
            return known;
        }
        let (_, resolved) = self.with_pending(|this| this.function_called_by(expression));
        let interface = resolved.ok().flatten().and_then(|it| it.0.interface());
        let gives_text = interface.is_some_and(|it| self.outline.scopes.has_text_result(it));
        self.text_functions.known.insert(key, gives_text);
        gives_text
    }

    /// The element that `axes` select of the result of the function that the expression calls.
    pub(super) fn text_result(&mut self, call: &Expression<'a>, axes: &[Axis]) -> Result<Text> {
        if let Some((procedure, given)) = self.function_called_by(call)?
            && let Returned::Text(text) = self.function_result(procedure, given, axes, call.span)?
        {
            return Ok(*text);
        }
        Err(unsupported(call.span, "this character value"))
    }

    /// Whether it is a name with arguments, as opposed to an element, a substring or an intrinsic.
    pub(super) fn is_function_reference(&self, expression: &Expression<'a>) -> bool {
        let Kind::Reference(name, Some(arguments)) = &expression.kind else {
            return false;
        };
        let entity = match self.meaning(name) {
            Meaning::Declared(entity) => entity,
            Meaning::Undeclared(entity)
                if self.outline.scopes.externals.contains_key(name)
                    && !TEXT_INTRINSICS.contains(name) =>
            {
                entity
            }
            _ => return false,
        };
        let definition = entity.symbol.definition;
        !(self.is_array(name)
            || may_be_intrinsic(&entity)
            || matches!(definition, Some(Definition::StatementFunction { .. }))
            || arguments
                .iter()
                .any(|it| matches!(it, Argument::Triplet(_))))
    }

    fn function_called_by(&mut self, expression: &Expression<'a>) -> Result<Resolved<'a>> {
        let span = expression.span;
        let (operator, operands) = match &expression.kind {
            Kind::Reference(name, Some(arguments))
                if self.is_function_reference(expression)
                    && let Meaning::Declared(entity) | Meaning::Undeclared(entity) =
                        self.meaning(name) =>
            {
                return self.resolve(name, entity, arguments, span);
            }
            Kind::Component(designator) => return self.bound_procedure(&links(*designator)?, span),
            Kind::Negate(operand) => ("-", std::slice::from_ref(&**operand)),
            Kind::Not(operand) => (".not.", std::slice::from_ref(&**operand)),
            Kind::Defined(operator, operand) => (*operator, std::slice::from_ref(&**operand)),
            Kind::Binary(operator, sides) => (*operator, &sides[..]),
            _ => return Ok(None),
        };
        if !self.may_be_overloaded(operator) {
            return Ok(None);
        }
        let given = operands.iter().map(|operand| self.argument(operand));
        let given: Vec<_> = given.collect::<Result<_>>()?;
        let procedure = self.overload(&format!("operator({operator})"), &given, span)?;
        Ok(procedure.map(|procedure| (procedure, given)))
    }
}
