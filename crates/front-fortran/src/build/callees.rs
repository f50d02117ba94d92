//! Finds the procedure that a name, a generic, an operator or a type's binding calls.

use accc_directive::{Result, unsupported};
use accc_ir::{Expr, RoutineLevel, Span};
use accc_source::Diagnostic;

use super::Builder;
use super::arguments::{Actual, Given};
use super::arrays::Axis;
use super::characters::LETTER;
use super::designators::Link;
use super::values::{Scalar, Value, wrong_type};
use super::variables::declared_bounds;
use crate::outline::definitions::generic_key;
use crate::outline::scopes::{Definition, Entity, Meaning, Passed, ScopeId, TypeSpec};
use crate::syntax::expression::Expression;

#[derive(Clone, Copy)]
pub enum Procedure<'a> {
    Source(ScopeId<'a>),
    /// In another file, with its interface body if there is one.
    External {
        /// The scope that declares it, and its name.
        scope: ScopeId<'a>,
        name: &'a str,
        interface: Option<ScopeId<'a>>,
        level: Option<RoutineLevel>,
        is_function: bool,
    },
}

impl<'a> Procedure<'a> {
    pub fn interface(self) -> Option<ScopeId<'a>> {
        match self {
            Self::Source(scope) => Some(scope),
            Self::External { interface, .. } => interface,
        }
    }
}

impl<'a> Builder<'a, '_> {
    /// The entity as its module's source declares it, where a module file only names it.
    fn in_source(&mut self, entity: Entity<'a>, span: Span) -> Result<Entity<'a>> {
        let (scopes, Some((module, name))) = (&self.outline.scopes, entity.symbol.origin) else {
            return Ok(entity);
        };
        let found = scopes
            .sources
            .get(module)
            .and_then(|&source| scopes.own(source, name));
        found.ok_or_else(|| {
            self.wanted.push(module.to_owned());
            let message = format!("device code needs the source of `{name}`, which is in the module `{module}`");
            let note = format!("compile `{module}` with accc, with -acc and the same default kinds, and without -flto");
            Diagnostic::error("no-module-summary", span, message).with_note(note)
        })
    }

    /// The procedure that device code calls by this name, which `bind` may have changed.
    pub(super) fn procedure(&mut self, entity: Entity<'a>, span: Span) -> Result<Procedure<'a>> {
        let (scopes, named) = (&self.outline.scopes, self.procedure_named(entity, span)?);
        let own = named.interface().map(|own| (own, scopes.all[own].name));
        let mut places = own
            .into_iter()
            .chain([self.scope, entity.scope].map(|it| (it, entity.name)));
        let Some((scope, bound)) =
            places.find_map(|(scope, name)| Some((scope, scopes.bound_name(scope, name)?)))
        else {
            return Ok(named);
        };
        let (Meaning::Declared(target) | Meaning::Undeclared(target)) =
            scopes.look_up(scope, bound)
        else {
            return Err(unsupported(
                span,
                format!("`bind({bound})`, whose procedure accc cannot see,"),
            ));
        };
        // A procedure that is not described is taken to be like the one that it stands for.
        let bound = match self.procedure_named(target, span)? {
            Procedure::External {
                scope,
                name,
                interface,
                level,
                is_function,
            } => Procedure::External {
                scope,
                name,
                interface: interface.or(named.interface()),
                level: level.or(Some(RoutineLevel::Seq)),
                is_function,
            },
            source => source,
        };
        self.note_binding(named, bound, span);
        Ok(bound)
    }

    fn procedure_named(&mut self, entity: Entity<'a>, span: Span) -> Result<Procedure<'a>> {
        let (scopes, entity) = (&self.outline.scopes, self.in_source(entity, span)?);
        if entity.symbol.is_pointer || scopes.all[entity.scope].members.contains(&entity.name) {
            return Err(unsupported(
                span,
                format!(
                    "a call through the procedure argument or pointer `{}`",
                    entity.name
                ),
            ));
        }
        let interface = match entity.symbol.definition {
            Some(Definition::Procedure(body)) => return Ok(Procedure::Source(body)),
            Some(Definition::Interface(interface)) => Some(interface),
            _ => None,
        };
        let body = match interface.filter(|&interface| scopes.all[interface].has_other_symbol) {
            Some(_) => scopes.separate_body(entity.scope, entity.name),
            None => scopes.externals.get(entity.name).copied(),
        };
        let level = interface.and_then(|interface| scopes.all[interface].routine);
        let level = [self.scope, entity.scope]
            .into_iter()
            .fold(level, |level, scope| {
                level.or(scopes.named_level(scope, entity.name))
            });
        Ok(body.map_or(
            Procedure::External {
                scope: entity.scope,
                name: entity.name,
                interface,
                level: level.or(self.implies_routines.then_some(RoutineLevel::Seq)),
                is_function: false,
            },
            Procedure::Source,
        ))
    }

    /// Whether a value of the first type may be passed to a dummy argument of the second.
    pub(super) fn extends(&mut self, ty: Scalar, wanted: Scalar, span: Span) -> Option<usize> {
        std::iter::successors(Some(ty), |&ty| self.parent_type(ty, span))
            .position(|ty| ty == wanted)
    }

    /// Whether the arguments fit, and if so whether only by an elemental call.
    fn fit(&mut self, procedure: ScopeId<'a>, given: &[Given<'a>], span: Span) -> Option<bool> {
        let scopes = &self.outline.scopes;
        let scope = &scopes.all[procedure];
        let mut is_elemental = false;
        for (name, position) in scope
            .members
            .iter()
            .zip(Given::positions(given, &scope.members)?)
        {
            let dummy = scopes.own(procedure, name)?;
            let Some(actual) = position.map(|position| &given[position].actual) else {
                dummy.symbol.is_optional.then_some(())?;
                continue;
            };
            if let Actual::Null(None) = actual {
                dummy.symbol.may_be_null().then_some(())?;
                continue;
            }
            let wanted = self.declared_type(&dummy, span).ok()?;
            let is_class = matches!(dummy.symbol.ty, Some(TypeSpec::Polymorphic(_)));
            self.extends(actual.ty(), wanted, span)
                .filter(|&distance| distance == 0 || is_class)?;
            is_elemental |= declared_bounds(&dummy.symbol).len() != actual.rank();
        }
        (!is_elemental || scope.is_elemental).then_some(is_elemental)
    }

    /// The one of a generic's procedures that takes the arguments.
    pub(super) fn choose(
        &mut self,
        specifics: Vec<Entity<'a>>,
        given: &[Given<'a>],
        span: Span,
    ) -> Result<Option<Procedure<'a>>> {
        let (mut fitting, mut unseen) = (Vec::new(), None);
        for specific in specifics {
            match self.procedure(specific, span) {
                Ok(procedure) => {
                    let fit = procedure
                        .interface()
                        .and_then(|interface| self.fit(interface, given, span));
                    fitting.extend(fit.map(|is_elemental| (is_elemental, procedure)));
                }
                Err(fault) => unseen = Some(fault),
            }
        }
        fitting.sort_by_key(|(is_elemental, _)| *is_elemental);
        match (&fitting[..], unseen) {
            ([(one, _), (other, _), ..], _) if one == other => Err(unsupported(
                span,
                "a choice between two procedures that both fit",
            )),
            ([] | [(true, _), ..], Some(fault)) => Err(fault),
            _ => Ok(fitting.first().map(|(_, procedure)| *procedure)),
        }
    }

    /// The procedures that may stand behind an operator or `assignment(=)`.
    pub(super) fn overloads(&mut self, generic: &str) -> Vec<Entity<'a>> {
        let (scopes, key) = (&self.outline.scopes, generic_key(generic));
        let known = self.overloads.entry((self.scope, key.clone()));
        known
            .or_insert_with(|| scopes.specifics(self.scope, &key))
            .clone()
    }

    pub(super) fn may_be_overloaded(&mut self, operator: &str) -> bool {
        self.may_be_defined(&format!("operator({operator})"))
    }

    /// Whether an interface or a type in reach may have a procedure for an operator or `assignment(=)`.
    pub(super) fn may_be_defined(&mut self, generic: &str) -> bool {
        !self.overloads(generic).is_empty() || self.bound_operators.contains(&generic_key(generic))
    }

    /// The procedure that the program has defined for an operator, or `assignment(=)`, on these operands.
    pub(super) fn overload(
        &mut self,
        generic: &str,
        given: &[Given<'a>],
        span: Span,
    ) -> Result<Option<Procedure<'a>>> {
        let mut specifics = self.overloads(generic);
        for (ty, is_polymorphic) in given
            .iter()
            .map(|given| (given.actual.ty(), given.is_polymorphic))
        {
            for (binding, _) in self.bindings(ty, &generic_key(generic), is_polymorphic, span)? {
                if specifics.iter().all(|known| known.key() != binding.key()) {
                    specifics.push(binding);
                }
            }
        }
        self.choose(specifics, given, span)
    }

    /// Whether the type has a binding for assigning it to itself.
    pub(super) fn binds_assignment(&mut self, ty: Scalar, span: Span) -> Result<bool> {
        let bindings = self.bindings(ty, &generic_key("assignment(=)"), false, span)?;
        let side = Given {
            keyword: None,
            actual: Actual::scalar(Value::new(Expr::int(0, ty.ir(), span), ty)),
            is_polymorphic: false,
        };
        let specifics = Vec::from_iter(bindings.into_iter().map(|it| it.0));
        Ok(self
            .choose(specifics, &[side.clone(), side], span)?
            .is_some())
    }

    /// An operation for which the program may have a function. `intrinsic` does it otherwise.
    pub(super) fn operator(
        &mut self,
        operator: &str,
        operands: &[Expression<'a>],
        axes: &[Axis],
        span: Span,
        intrinsic: impl FnOnce(Vec<Value>) -> Result<Value>,
    ) -> Result<Value> {
        let generic = format!("operator({operator})");
        let mut given = Vec::new();
        // Only a function of the program's can take whole arrays, so most operands need no more than an element.
        let takes_arrays = self.may_be_overloaded(operator);
        for operand in operands {
            given.push(match takes_arrays {
                true => self.argument(operand)?,
                false => Given {
                    keyword: None,
                    actual: Actual::scalar(self.value(operand, axes)?),
                    is_polymorphic: self.is_polymorphic(operand),
                },
            });
        }
        let types = || given.iter().map(|given| given.actual.ty());
        let needs_function = types().any(|ty| ty.record().is_some() || ty == LETTER);
        // No function may replace an intrinsic operation, so one that fits settles it.
        let found = match takes_arrays || needs_function {
            true => self.overload(&generic, &given, span),
            false => Ok(None),
        };
        if let Ok(Some(procedure)) = found {
            return self.function_value(procedure, given, axes, span);
        }
        let ranks = || {
            given
                .iter()
                .map(|given| given.actual.rank())
                .filter(|&rank| rank > 0)
        };
        let value = match needs_function || ranks().min() != ranks().max() {
            true => Err(wrong_type(
                span,
                format!("accc finds no `{operator}` for these operands"),
            )),
            false => given
                .iter()
                .map(|given| self.along_axes(&given.actual, axes, span))
                .collect::<Result<_>>()
                .and_then(intrinsic),
        };
        value.map_err(|fault| found.err().unwrap_or(fault))
    }

    /// The procedures behind a type's binding or generic binding.
    fn bindings(
        &mut self,
        ty: Scalar,
        name: &str,
        is_polymorphic: bool,
        span: Span,
    ) -> Result<Vec<(Entity<'a>, Passed<'a>)>> {
        let (scopes, mut ancestors) = (&self.outline.scopes, Vec::new());
        for ty in
            std::iter::successors(Some(ty), |&ty| self.parent_type(ty, span)).collect::<Vec<_>>()
        {
            let Some((entity, scope)) = ty.record().map(|record| self.records.types[&record])
            else {
                continue;
            };
            // A module file tells only whether there are any.
            let declared = if scopes.all[scope].has_unlisted_bindings {
                self.in_source(entity, span)?
            } else {
                entity
            };
            if let Some(Definition::Type(scope)) = declared.symbol.definition {
                ancestors.push(scope);
            }
        }
        let generics = ancestors
            .iter()
            .filter_map(|&scope| scopes.all[scope].generics.get(name))
            .flatten();
        let mut found = Vec::new();
        for name in generics.copied().chain([name]) {
            let binding = ancestors
                .iter()
                .find_map(|&scope| Some((scope, scopes.own(scope, name)?.symbol.definition?)));
            let Some((
                scope,
                Definition::Binding {
                    procedure,
                    passed,
                    is_final,
                },
            )) = binding
            else {
                continue;
            };
            if is_polymorphic && !is_final {
                return Err(unsupported(span, format!("a polymorphic call of `{name}`"))
                    .with_note(
                        "declare the object with `type`, or the binding `non_overridable`",
                    ));
            }
            if let Meaning::Declared(entity) = scopes.look_up(scopes.outside_type(scope), procedure)
            {
                found.push((entity, passed));
            }
        }
        Ok(found)
    }

    /// The type-bound procedure that the designator ends in, if it does, and all its arguments.
    pub(super) fn bound_procedure(
        &mut self,
        links: &[Link<'a>],
        span: Span,
    ) -> Result<Option<(Procedure<'a>, Vec<Given<'a>>)>> {
        let [parents @ .., last] = links else {
            return Ok(None);
        };
        let ty = self.type_along(parents)?;
        if ty.record().is_none() || self.find_component(ty, last.name, span).is_some() {
            return Ok(None);
        }
        let is_polymorphic = self.ends_polymorphic(parents);
        let bindings = self.bindings(ty, last.name, is_polymorphic, span)?;
        let (object, others) = (
            self.linked_actual(parents, span)?,
            self.given(last.subscripts.as_deref().unwrap_or_default(), span)?,
        );
        for &(entity, passed) in &bindings {
            let procedure = self.procedure(entity, span)?;
            let Some(interface) = procedure.interface() else {
                continue;
            };
            let dummies = &self.outline.scopes.all[interface].members;
            let position = match passed {
                Passed::Nothing => None,
                Passed::First => Some(0),
                Passed::Named(name) => dummies.iter().position(|dummy| *dummy == name),
            };
            let mut given = others.clone();
            if let Some(position) = position.filter(|&position| position < dummies.len()) {
                let object = Given {
                    keyword: Some(dummies[position]),
                    actual: object.clone(),
                    is_polymorphic,
                };
                given.insert(position.min(given.len()), object);
            }
            if bindings.len() == 1 || self.fit(interface, &given, span).is_some() {
                return Ok(Some((procedure, given)));
            }
        }
        Err(wrong_type(
            span,
            format!(
                "accc knows of no component or binding `{}` that fits here",
                last.name
            ),
        ))
    }
}
