//! External routines and those of submodules, which files share through the linker.
//!
//! One whose arguments are plain addresses and values has gfortran's name, so C may stand on either
//! side. Any other has a name of its own, and takes bounds and lengths as further arguments.

use accc_directive::{Result, unsupported};
use accc_ir::{
    Expr, Function, FunctionId, RoutineLevel, Span, Stmt, StmtKind, Type, directory, visit,
};
use accc_source::Diagnostic;

use super::Builder;
use super::routines::{Dummy, Passing, call};
use super::values::wide_constant;
use crate::outline::scopes::{ScopeId, ScopeKind};

impl<'a> Builder<'a, '_> {
    fn linker_name(&self, name: &str, interface: Option<ScopeId<'a>>, is_plain: bool) -> String {
        let scopes = &self.outline.scopes;
        let label = interface.and_then(|it| scopes.all[it].binding_label.clone());
        let ending = if is_plain { "" } else { "accc_described" };
        match interface.and_then(|it| scopes.separate_interface(it)) {
            Some((module, _)) if is_plain => format!("__{module}_MOD_{name}"),
            Some((module, _)) => format!("__{module}_MOD_{name}_{ending}"),
            None => label.unwrap_or_else(|| format!("{name}_{ending}")),
        }
    }

    /// Whether gfortran's code could be called as device code calls the procedure.
    pub(super) fn has_plain_arguments(
        &mut self,
        procedure: ScopeId<'a>,
        span: Span,
    ) -> Result<bool> {
        let is_plain = self
            .dummies(procedure, true, span)?
            .iter()
            .all(Dummy::is_plain)
            && self.held_result(procedure, span)?.is_none();
        let scope = &self.outline.scopes.all[procedure];
        if !is_plain && scope.binding_label.is_some() {
            let what = format!(
                "between files, a character, assumed-shape, allocatable or pointer argument of the `bind(c)` procedure `{}`",
                scope.name
            );
            return Err(unsupported(span, what));
        }
        Ok(is_plain)
    }

    /// The function for an external procedure of another file.
    pub(super) fn external(
        &mut self,
        (name, interface, is_plain): (&str, Option<ScopeId<'a>>, bool),
        arguments: &[Expr],
        result: Type,
        level: RoutineLevel,
        span: Span,
    ) -> Result<FunctionId> {
        let symbol = self.linker_name(name, interface, is_plain);
        let function = *self
            .routines
            .externals
            .entry(symbol.clone())
            .or_insert_with(|| {
                let parameters = arguments
                    .iter()
                    .map(|argument| self.module.new_local("argument", argument.ty.clone(), span))
                    .collect();
                self.module.functions.add(Function {
                    name: name.to_owned(),
                    symbol,
                    span,
                    parameters,
                    result: result.clone(),
                    body: None,
                    level: Some(level),
                    exported: false,
                })
            });
        let known = &self.module.functions[function];
        let types = known
            .parameters
            .iter()
            .map(|&parameter| &self.module.variables[parameter].ty);
        match known.result == result && types.eq(arguments.iter().map(|argument| &argument.ty)) {
            true => Ok(function),
            false => Err(unsupported(
                span,
                format!("calling `{name}` with arguments of other types than before"),
            )),
        }
    }

    /// Builds the file's procedures that have a `routine` directive, and lets other files call the external ones.
    pub fn add_routines(&mut self) {
        let outline = self.outline;
        for (procedure, scope) in outline.scopes.all.iter() {
            if !outline.is_own(procedure)
                || scope.is_interface
                || outline.scopes.bound_name(procedure, scope.name).is_some()
                || outline.scopes.routine_level(procedure).is_none()
            {
                continue;
            }
            let span = outline.statements[scope.statements.start].text.span();
            let is_called = self.routines.built.contains_key(&procedure);
            match self.routine(procedure, span) {
                Ok(function)
                    if scope.parent.is_none()
                        || outline.scopes.separate_interface(procedure).is_some() =>
                {
                    if let (Err(fault), false) = (self.export(procedure, function, span), is_called)
                    {
                        let message = format!(
                            "device code in other files cannot call `{}`: {}",
                            scope.name, fault.message
                        );
                        self.report.push(
                            Diagnostic::warning("routine-not-exported", span, message).with_note(
                                "a procedure whose body is in its module has no such limit",
                            ),
                        );
                    }
                }
                Ok(_) => {}
                Err(fault) => self.report.push(fault),
            }
        }
    }

    /// Exports an external procedure as if it had `routine seq`.
    pub fn export_unmarked(&mut self, procedure: ScopeId<'a>) -> Result<FunctionId> {
        let heading = self.outline.scopes.all[procedure].statements.start;
        let span = self.outline.statements[heading].text.span();
        let function = self.routine(procedure, span)?;
        self.export(procedure, function, span).map(|()| function)
    }

    /// The external procedures with no `routine` directive that the device can run, given those of
    /// other files. Trying them all spoils the module.
    pub fn exportable(&mut self) -> Vec<ScopeId<'a>> {
        self.implies_routines = true;
        let (outline, mut tried) = (self.outline, Vec::new());
        for (procedure, scope) in outline.scopes.all.iter() {
            if outline.is_own(procedure)
                && matches!(scope.kind, ScopeKind::Procedure)
                && scope.parent.is_none()
                && !scope.is_interface
                && outline.scopes.routine_level(procedure).is_none()
                && let Ok(function) = self.export_unmarked(procedure)
            {
                tried.push((procedure, function));
            }
        }
        let faulty = std::mem::take(&mut self.routines.faulty);
        let unfit = directory::unfit_for_seq(&self.module, faulty);
        tried.retain(|(_, function)| !unfit.contains(function));
        tried.into_iter().map(|(procedure, _)| procedure).collect()
    }

    /// Whether gfortran's code for the function would do as the CPU's: it ignores `atomic`.
    fn is_right_on_host(&self, function: FunctionId) -> bool {
        let is_atomic = |it: &Stmt| matches!(it.kind, StmtKind::Atomic(_));
        (self.module.reached_from([function]).into_iter()).all(|id| {
            let body = self.module.functions[id].body.as_deref();
            body.is_some_and(|it| visit::find_statement(it, is_atomic).is_none())
        })
    }

    /// Adds a function that takes the arguments as other files pass them, and calls `inner`.
    fn export(&mut self, procedure: ScopeId<'a>, inner: FunctionId, span: Span) -> Result<()> {
        if self.outline.scopes.has_unknown_symbol(procedure) {
            return Err(unsupported(span, "a `bind(c)` name that is no literal"));
        }
        let is_plain = self.has_plain_arguments(procedure, span)?;
        let (mut parameters, mut arguments, mut body) = (Vec::new(), Vec::new(), Vec::new());
        let result = self.held_result(procedure, span)?;
        let [outer, own] =
            [true, false].map(|is_external| self.dummies(procedure, is_external, span));
        for (outer, own) in (outer?.iter().chain(&result)).zip(own?.iter().chain(&result)) {
            let passed = self.parameters_for(outer, span);
            let is_loaded = own.passing == Passing::Value && outer.passing != Passing::Value;
            let values = passed.iter().map(|it| self.module.place(*it, span));
            arguments.extend(values.map(|it| {
                if is_loaded {
                    it.element(Vec::new())
                } else {
                    it
                }
            }));
            arguments.extend((own.passing == Passing::Sequence).then(|| wide_constant(1, span)));
            parameters.extend(passed);
        }
        arguments.extend(self.look_up_captures((procedure, inner), &mut body, span)?);
        let model = self.module.functions[inner].clone();
        let call = call(inner, arguments, model.result.clone(), span);
        let statement = if call.ty == Type::Void {
            StmtKind::Evaluate(call)
        } else {
            StmtKind::Return(Some(call))
        };
        body.push(Stmt::new(statement, span));
        let symbol = self.linker_name(&model.name, Some(procedure), is_plain);
        let on_cpu = match is_plain {
            true => (!self.is_right_on_host(inner)).then(|| directory::cpu_symbol(&symbol)),
            false => Some(symbol.clone()),
        };
        let exported = self.module.functions.add(Function {
            symbol,
            parameters,
            body: Some(body),
            exported: true,
            ..model
        });
        (self.module.cpu_symbols).extend(on_cpu.map(|symbol| (exported, symbol)));
        Ok(())
    }
}
