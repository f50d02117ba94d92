//! Puts the bodies of functions in place of a region's calls, where analysis gains by it: it then
//! sees through index functions and pointer arguments, and a routine's loops join the region's.
//!
//! `two(x[i], &u)` with `void two(double x, double *u) { *u = 2 * x; }` becomes `u = 2 * x[i]`.

mod lengths;

use std::collections::HashMap;

use accc_ir::rename::{Renaming, rewrite_everywhere, rewrite_with_extents};
use accc_ir::{
    Block, Callee, Expr, ExprKind, Function, FunctionId, Module, Origin, Span, Stmt, StmtKind,
    Type, VarId, visit,
};
use accc_source::Report;

use crate::effects::Effects;
use crate::offsets;
use crate::region::compute_mut;
use crate::syntax::{self, Variables};

/// Sizes are in expression nodes. A function is inlined at any size if it has `loop` directives,
/// or arrays that would otherwise come from the device's heap.
const LARGEST_EXPRESSION: usize = 200;
const LARGEST_BODY: usize = 600;
/// Each `if` of a function that becomes one value repeats what follows it.
const MOST_BRANCHES: usize = 3;
/// These keep recursion and many calls from growing a region without end.
const MOST_GROWTH: usize = 20_000;
const DEEPEST: usize = 6;

pub fn inline(module: &mut Module, report: &mut Report) {
    let effects = Effects::of(module);
    for position in 0..module.constructs.len() {
        let Some(compute) = compute_mut(&mut module.constructs[position]) else {
            continue;
        };
        let mut body = std::mem::take(&mut compute.body);
        let in_memory = syntax::scalars_in_memory(&body);
        let mut inliner = Inliner {
            module,
            effects: &effects,
            in_memory,
            room: MOST_GROWTH,
            open: Vec::new(),
            done: Vec::new(),
        };
        inliner.block(&mut body);
        lengths::resolve(&mut body);
        let mut done = inliner.done;
        done.dedup();
        for (callee, span) in done {
            report.remark(
                "inline",
                &module.constructs[position].function,
                span,
                format!("{} inlined", module.functions[callee].name),
            );
        }
        if let Some(compute) = compute_mut(&mut module.constructs[position]) {
            compute.body = body;
        }
    }
}

struct Inliner<'a> {
    module: &'a mut Module,
    effects: &'a Effects,
    /// Scalars that a callee could change through a pointer.
    in_memory: Variables,
    room: usize,
    /// The functions being expanded, outermost first.
    open: Vec<FunctionId>,
    /// The region's own calls that were replaced.
    done: Vec<(FunctionId, Span)>,
}

fn size_of(block: &[Stmt]) -> usize {
    let mut size = 0;
    visit::expressions(block, &mut |_| size += 1);
    size
}

fn is_larger_than(expr: &Expr, limit: usize) -> bool {
    let mut size = 0;
    expr.walk(&mut |_| size += 1);
    size > limit
}

/// Replaces variables by values, and `*&x` by `x`.
fn substitute(expr: &mut Expr, values: &HashMap<VarId, Expr>) {
    let replacement = match &expr.kind {
        ExprKind::Variable(variable) => values.get(variable),
        ExprKind::Element { base, subscripts } => match &base.kind {
            ExprKind::AddressOf(place)
                if place.ty == expr.ty
                    && subscripts.iter().all(|at| {
                        at.index.as_int().is_some()
                            && at.index.as_int() == at.dimension.lower.as_int()
                    }) =>
            {
                Some(&**place)
            }
            _ => None,
        },
        _ => None,
    };
    if let Some(value) = replacement {
        *expr = Expr {
            span: expr.span,
            ..value.clone()
        };
    }
}

impl Inliner<'_> {
    fn block(&mut self, block: &mut Block) {
        for mut stmt in std::mem::take(block) {
            stmt.expressions_mut()
                .into_iter()
                .for_each(|expr| self.expression(expr));
            stmt.blocks_mut()
                .into_iter()
                .for_each(|inner| self.block(inner));
            match self.statement(&stmt) {
                Some(statements) => block.extend(statements),
                None => block.push(stmt),
            }
        }
    }

    /// The function that the expression calls, with its arguments, if its body may be copied here.
    fn candidate<'e>(&self, expr: &'e Expr) -> Option<(FunctionId, &Function, &Block, &'e [Expr])> {
        let ExprKind::Call {
            callee: Callee::Function(id),
            arguments,
        } = &expr.kind
        else {
            return None;
        };
        let function = &self.module.functions[*id];
        let is_bound = self.module.host_symbols.contains_key(id);
        let body = function.body.as_ref().filter(|_| !is_bound)?;
        let mut is_self_contained = true;
        visit::expressions(body, &mut |part| {
            is_self_contained &= part.as_variable().is_none_or(|variable| {
                matches!(
                    self.module.variables[variable].origin,
                    Origin::Local | Origin::Constant(_)
                )
            });
        });
        let types_agree = function
            .parameters
            .iter()
            .map(|&parameter| &self.module.variables[parameter].ty)
            .eq(arguments.iter().map(|argument| &argument.ty));
        let has_room =
            self.open.len() < DEEPEST && !self.open.contains(id) && size_of(body) <= self.room;
        (is_self_contained && types_agree && has_room).then_some((
            *id,
            function,
            body,
            &arguments[..],
        ))
    }

    /// Runs `expand` on a callee's copied code.
    fn within(
        &mut self,
        callee: FunctionId,
        span: Span,
        size: usize,
        expand: impl FnOnce(&mut Self),
    ) {
        if self.open.is_empty() {
            self.done.push((callee, span));
        }
        self.room = self.room.saturating_sub(size);
        self.open.push(callee);
        expand(self);
        self.open.pop();
    }

    fn expression(&mut self, expr: &mut Expr) {
        expr.rewrite(&mut |part| {
            offsets::cancel_casts(self.module, part);
            if matches!(part.ty, Type::Record(_)) {
                substitute(part, &HashMap::new());
            }
            if let Some((callee, mut value)) = self.as_one_value(part) {
                self.within(callee, part.span, LARGEST_EXPRESSION / 4, |inliner| {
                    inliner.expression(&mut value)
                });
                *part = value;
            }
        });
    }

    /// The value of a call to a function that only computes scalars and returns one.
    fn as_one_value(&self, call: &Expr) -> Option<(FunctionId, Expr)> {
        let (callee, function, body, arguments) = self.candidate(call)?;
        let mut branches = 0;
        visit::statements(body, &mut |stmt| {
            branches += usize::from(matches!(stmt.kind, StmtKind::If { .. }))
        });
        if branches
            > if call.ty.is_arithmetic() {
                MOST_BRANCHES
            } else {
                0
            }
        {
            return None;
        }
        if self.effects.expr_writes(call)
            || !syntax::scalars_in_memory(body).is_empty()
            || function
                .parameters
                .iter()
                .any(|&parameter| self.module.variables[parameter].ty.is_aggregate())
        {
            return None;
        }
        let values: HashMap<VarId, Expr> = function
            .parameters
            .iter()
            .copied()
            .zip(arguments.iter().cloned())
            .collect();
        let value = self.returned(body.iter().collect(), values)?;
        Some((
            callee,
            Expr {
                span: call.span,
                ..value
            },
        ))
    }

    /// What these statements return, given the values of the variables before them.
    fn returned(&self, steps: Vec<&Stmt>, mut values: HashMap<VarId, Expr>) -> Option<Expr> {
        let is_known = |variable: &VarId, values: &HashMap<VarId, Expr>| {
            values.contains_key(variable)
                || self.module.variables[*variable].origin != Origin::Local
        };
        let evaluate = |expr: &Expr, values: &HashMap<VarId, Expr>| {
            let mut value = expr
                .variables()
                .iter()
                .all(|variable| is_known(variable, values))
                .then(|| expr.clone())?;
            rewrite_with_extents(&mut value, &mut |part| substitute(part, values));
            (!is_larger_than(&value, LARGEST_EXPRESSION)).then_some(value)
        };
        for (position, step) in steps.iter().enumerate() {
            match &step.kind {
                StmtKind::Declare { length: None, .. } => {}
                StmtKind::Assign { place, value } if !place.ty.is_aggregate() => {
                    _ = values.insert(place.as_variable()?, evaluate(value, &values)?)
                }
                StmtKind::Return(Some(result)) => return evaluate(result, &values),
                StmtKind::If {
                    condition,
                    then,
                    otherwise,
                } => {
                    let [then, otherwise] = [then, otherwise].map(|arm| {
                        let rest = steps[position + 1..].iter().copied();
                        self.returned(arm.iter().chain(rest).collect(), values.clone())
                    });
                    let choice =
                        crate::make::select(evaluate(condition, &values)?, then?, otherwise?);
                    return (!is_larger_than(&choice, LARGEST_EXPRESSION)).then_some(choice);
                }
                _ => return None,
            }
        }
        None
    }

    /// The statements for `f(…)` or `x = f(…)`.
    fn statement(&mut self, stmt: &Stmt) -> Option<Block> {
        let (call, place) = match &stmt.kind {
            StmtKind::Evaluate(call) => (call, None),
            StmtKind::Assign { place, value } => (value, Some(place)),
            _ => return None,
        };
        let (callee, function, body, arguments) = self.candidate(call)?;
        let has_directives = syntax::find_statement(body, |inner| {
            syntax::as_loop(inner).is_some_and(|counted| counted.directive.is_some())
        })
        .is_some();
        let passes_memory = arguments.iter().any(|argument| argument.ty.is_pointer());
        let has_sized_array = body.iter().any(|inner| {
            matches!(
                inner.kind,
                StmtKind::Declare {
                    length: Some(_),
                    ..
                }
            )
        });
        let size = size_of(body);
        let is_small = passes_memory && size <= LARGEST_BODY;
        if !(has_directives || is_small || lengths::needs_heap(self.module, callee)) {
            return None;
        }

        let (parameters, mut body) = (function.parameters.clone(), body.clone());
        let mut renaming = Renaming::for_copy(self.module, &body);
        renaming.variables.extend(
            parameters
                .iter()
                .map(|&parameter| (parameter, self.module.local_like(parameter))),
        );
        renaming.apply(&mut body);
        self.in_memory.extend(syntax::scalars_in_memory(&body));
        let mut block = self.bind(
            parameters
                .iter()
                .map(|parameter| renaming.variables[parameter])
                .zip(arguments),
            &mut body,
        );

        let result =
            place.map(|place| self.module.new_local("result", place.ty.clone(), call.span));
        block.extend(result.map(|result| Stmt::declare(result, call.span)));
        let result = result.map(|result| self.module.place(result, call.span));
        self.replace_returns(&mut body, result.as_ref(), call.span);
        self.within(callee, call.span, size, |inliner| inliner.block(&mut body));
        match has_sized_array {
            // Its own block ends the array's life.
            true => block.push(crate::make::when(Expr::int(1, Type::Bool, call.span), body)),
            false => block.extend(body),
        }
        block.extend(
            place
                .zip(result)
                .map(|(place, result)| Stmt::assign(place.clone(), result)),
        );
        Some(block)
    }

    /// Puts each argument in its parameter's place if it stays the same throughout the call, and
    /// gives the assignments of the others.
    fn bind<'e>(
        &mut self,
        parameters: impl Iterator<Item = (VarId, &'e Expr)>,
        body: &mut Block,
    ) -> Block {
        let mut needs_variable = syntax::changed_variables(body);
        visit::statements(body, &mut |stmt| {
            let private = syntax::as_loop(stmt)
                .and_then(|counted| counted.directive.as_ref())
                .map(|directive| &directive.private);
            needs_variable.extend(
                private
                    .into_iter()
                    .flatten()
                    .map(|private| private.variable),
            );
        });
        let (mut assignments, mut values) = (Vec::new(), HashMap::new());
        for (parameter, argument) in parameters {
            if self.is_steady(argument) && !needs_variable.contains(&parameter) {
                values.insert(parameter, argument.clone());
            } else {
                assignments.extend([
                    Stmt::declare(parameter, argument.span),
                    Stmt::assign(
                        self.module.place(parameter, argument.span),
                        argument.clone(),
                    ),
                ]);
            }
        }
        rewrite_everywhere(body, &mut |expr| substitute(expr, &values));
        assignments
    }

    /// Whether no callee can change the argument's value.
    fn is_steady(&self, argument: &Expr) -> bool {
        // A part of a record is as steady as that is. Its members can then be told apart.
        let whole = (matches!(argument.ty.element(), Some(Type::Record(_))))
            .then(|| offsets::origins(self.module, argument).last())
            .flatten();
        let argument = whole.as_ref().map_or(argument, |it| &it.0);
        match &argument.kind {
            ExprKind::Variable(variable) => {
                !argument.ty.is_aggregate() && !self.in_memory.contains(variable)
            }
            ExprKind::AddressOf(place) => place.as_variable().is_some(),
            kind => matches!(kind, ExprKind::Int(_) | ExprKind::Float(_)),
        }
    }

    fn replace_returns(&mut self, body: &mut Block, result: Option<&Expr>, span: Span) {
        fn replace(block: &mut Block, leave: &mut impl FnMut(Option<Expr>) -> Block) {
            for mut stmt in std::mem::take(block) {
                stmt.blocks_mut()
                    .into_iter()
                    .for_each(|inner| replace(inner, leave));
                match stmt.kind {
                    StmtKind::Return(value) => block.extend(leave(value)),
                    _ => block.push(stmt),
                }
            }
        }
        let end = self.module.new_label();
        let mut jumps = 0;
        replace(body, &mut |value| {
            jumps += 1;
            let kept = value.and_then(|value| match result {
                Some(result) => Some(Stmt::assign(result.clone(), value)),
                None => self
                    .effects
                    .expr_writes(&value)
                    .then(|| Stmt::new(StmtKind::Evaluate(value), span)),
            });
            kept.into_iter()
                .chain([Stmt::new(StmtKind::Goto(end), span)])
                .collect()
        });
        jumps -= usize::from(
            body.pop_if(|last| matches!(last.kind, StmtKind::Goto(label) if label == end))
                .is_some(),
        );
        body.extend((jumps > 0).then(|| Stmt::new(StmtKind::Label(end), span)));
    }
}
