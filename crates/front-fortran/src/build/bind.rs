//! `routine bind`: a device calls the bound procedure, and the CPU the one that was written.

use std::collections::HashMap;

use accc_directive::Result;
use accc_ir::{Callee, Expr, ExprKind, Span, Stmt, StmtKind, Type};
use accc_source::Report;

use super::Builder;
use super::arguments::Given;
use super::arrays::Axis;
use super::callees::Procedure;
use super::calls::Returned;
use super::values::Value;
use crate::outline::scopes::ScopeId;

/// `acc_device_host`.
const HOST: i32 = 2;

#[derive(Default)]
pub struct Bindings<'a> {
    /// The procedure that was written, by the place of the call and the name of the bound one.
    written: HashMap<(Span, &'a str), ScopeId<'a>>,
    can_build: HashMap<ScopeId<'a>, bool>,
    /// This builder only finds out whether a procedure can be built.
    is_trial: bool,
}

impl<'a> Builder<'a, '_> {
    fn name_of(&self, procedure: Procedure<'a>) -> &'a str {
        match procedure {
            Procedure::Source(scope) => self.outline.scopes.all[scope].name,
            Procedure::External { name, .. } => name,
        }
    }

    pub(super) fn note_binding(
        &mut self,
        written: Procedure<'a>,
        bound: Procedure<'a>,
        span: Span,
    ) {
        if let Procedure::Source(written) = written
            && !self.bindings.is_trial
        {
            let key = (span, self.name_of(bound));
            self.bindings.written.insert(key, written);
        }
    }

    /// A procedure often has `bind` because it holds what a compute construct may not.
    fn can_build(&mut self, procedure: ScopeId<'a>, span: Span) -> bool {
        *(self.bindings.can_build.entry(procedure)).or_insert_with(|| {
            let mut report = Report::default();
            let mut trial =
                Builder::new(self.outline, self.map, procedure, self.kinds, &mut report);
            trial.bindings.is_trial = true;
            let is_built = trial.routine(procedure, span).is_ok()
                && matches!(trial.held_result(procedure, span), Ok(None));
            is_built && !report.has_errors()
        })
    }

    pub(super) fn invoke_as_bound(
        &mut self,
        procedure: Procedure<'a>,
        given: Vec<Given<'a>>,
        axes: &[Axis],
        span: Span,
    ) -> Result<Option<Returned>> {
        let written = self.bindings.written.get(&(span, self.name_of(procedure)));
        let Some(written) = written.copied().filter(|&it| self.can_build(it, span)) else {
            return self.invoke_once(procedure, given, axes, span);
        };
        let [(mut then, on_cpu), (mut otherwise, on_device)] =
            [Procedure::Source(written), procedure].map(|it| {
                self.with_pending(|this| this.invoke_once(it, given.clone(), axes, span))
            });
        let (mut block, mut result) = (Vec::new(), None);
        if let (Some(on_cpu), Some(on_device)) = (on_cpu?, on_device?) {
            let (on_cpu, on_device) = (on_cpu.value(span)?, on_device.value(span)?);
            let ty = on_cpu.ty;
            let variable = self.module.new_local("result", ty.ir(), span);
            let place = self.module.place(variable, span);
            block.push(Stmt::declare(variable, span));
            then.push(Stmt::assign(place.clone(), on_cpu.expr));
            otherwise.push(Stmt::assign(place.clone(), on_device.to(ty)));
            result = Some(Returned::Value(Value::new(place, ty)));
        }
        let test = ExprKind::Call {
            callee: Callee::Library("acc_on_device"),
            arguments: vec![Expr::int(HOST, Type::I32, span)],
        };
        let choice = StmtKind::If {
            condition: Expr::new(test, Type::I32, span).convert(&Type::Bool),
            then,
            otherwise,
        };
        block.push(Stmt::new(choice, span));
        self.emit(block, span).map(|()| result)
    }
}
