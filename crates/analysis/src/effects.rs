//! What a call may do besides returning a value.

use std::collections::{BTreeSet, HashMap};

use accc_ir::calls::callees;
use accc_ir::library::{self, Effect};
use accc_ir::{
    Callee, Expr, ExprKind, Function, FunctionId, Module, Origin, Stmt, StmtKind, VarId, visit,
};

use crate::syntax::{self, Variables};

/// Memory that a function reaches, apart from its own variables.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Reach {
    /// Positions of the arguments that point to it.
    pub arguments: BTreeSet<usize>,
    /// Memory reached in any other way.
    pub elsewhere: bool,
}

impl Reach {
    fn is_empty(&self) -> bool {
        self.arguments.is_empty() && !self.elsewhere
    }

    fn add(&mut self, target: Target) {
        match target {
            Target::Own => {}
            Target::Argument { position, .. } => drop(self.arguments.insert(position)),
            Target::Elsewhere => self.elsewhere = true,
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Summary {
    pub reads: Reach,
    /// Atomic operations count as writes.
    pub writes: Reach,
    /// The arguments through which it may reach more than the one element that they point to.
    pub roams: BTreeSet<usize>,
    /// It prints or its body is unknown, so the order of calls matters.
    pub is_ordered: bool,
    pub stops: bool,
}

/// A summary of every function of a module.
#[derive(Debug)]
pub struct Effects {
    functions: HashMap<FunctionId, Summary>,
}

impl Effects {
    pub fn of(module: &Module) -> Self {
        let mut effects = Self {
            functions: HashMap::new(),
        };
        let mut callers = HashMap::<FunctionId, BTreeSet<FunctionId>>::new();
        for (id, function) in module.functions.iter() {
            for callee in callees(function.body.as_deref().unwrap_or_default()) {
                callers.entry(callee).or_default().insert(id);
            }
        }
        // Summaries start empty and only grow, so recursion settles.
        let mut pending: BTreeSet<_> = module.functions.iter().map(|(id, _)| id).collect();
        while let Some(id) = pending.pop_first() {
            let summary = effects.summarise(module, &module.functions[id]);
            if effects.functions.get(&id) != Some(&summary) {
                effects.functions.insert(id, summary);
                pending.extend(callers.get(&id).into_iter().flatten());
            }
        }
        effects
    }

    /// Whether it contains a call that may write the caller's memory, print, stop or do an atomic.
    pub fn expr_writes(&self, expr: &Expr) -> bool {
        expr.any(&|part| {
            let call = self.of_call(part);
            call.is_some_and(|call| !call.writes.is_empty() || call.is_ordered || call.stops)
        })
    }

    /// Whether it reads an element, a member or through a call, not just scalars and constants.
    pub fn expr_reads_memory(&self, expr: &Expr) -> bool {
        match &expr.kind {
            ExprKind::Element { .. } | ExprKind::Member { .. } => true,
            ExprKind::Variable(_) => expr.ty.is_aggregate(),
            ExprKind::AddressOf(place) => address_operands(place)
                .into_iter()
                .any(|part| self.expr_reads_memory(part)),
            _ => {
                self.of_call(expr)
                    .is_some_and(|call| !call.reads.is_empty())
                    || expr
                        .operands()
                        .into_iter()
                        .any(|part| self.expr_reads_memory(part))
            }
        }
    }

    /// The summary of the callee, if the expression is a call.
    pub(crate) fn of_call(&self, expr: &Expr) -> Option<Summary> {
        let ExprKind::Call { callee, arguments } = &expr.kind else {
            return None;
        };
        Some(match callee {
            Callee::Function(id) => self.functions.get(id).cloned().unwrap_or_default(),
            Callee::Library(name) => library_summary(name, arguments),
        })
    }

    fn summarise(&self, module: &Module, function: &Function) -> Summary {
        let Some(body) = &function.body else {
            return unknown_summary(function.parameters.len());
        };
        self.scan(module, &function.parameters, body).finish(body)
    }

    /// Those of the `pointers` through which the block, or a callee, may store.
    pub fn stored_through(
        &self,
        module: &Module,
        block: &[Stmt],
        pointers: &[VarId],
    ) -> Vec<VarId> {
        let mut scan = self.scan(module, pointers, block);
        scan.owns_all_variables = true;
        let Reach {
            arguments,
            elsewhere,
        } = scan.finish(block).writes;
        let positions = (0..pointers.len()).filter(|it| elsewhere || arguments.contains(it));
        positions.map(|position| pointers[position]).collect()
    }

    fn scan<'a>(
        &'a self,
        module: &'a Module,
        parameters: &'a [VarId],
        body: &'a [Stmt],
    ) -> Scan<'a> {
        Scan {
            effects: self,
            module,
            parameters,
            owns_all_variables: false,
            changed: syntax::changed_variables(body),
            values: syntax::single_assignments(body),
            summary: Summary::default(),
        }
    }
}

/// The values that are computed to find a place's address.
fn address_operands(place: &Expr) -> Vec<&Expr> {
    match &place.kind {
        ExprKind::Variable(_) => Vec::new(),
        ExprKind::Member { record, .. } => address_operands(record),
        ExprKind::Element { .. } => place.operands(),
        _ => vec![place],
    }
}

fn unknown_summary(arguments: usize) -> Summary {
    let anything = Reach {
        arguments: (0..arguments).collect(),
        elsewhere: true,
    };
    Summary {
        roams: anything.arguments.clone(),
        reads: anything.clone(),
        writes: anything,
        is_ordered: true,
        stops: true,
    }
}

fn library_summary(name: &str, arguments: &[Expr]) -> Summary {
    let Some((_, effect)) = library::find(name) else {
        return unknown_summary(arguments.len());
    };
    let pointers = (0..arguments.len()).filter(|position| arguments[*position].ty.is_pointer());
    let mut summary = Summary::default();
    summary.reads.arguments = pointers.collect();
    if effect != Effect::Writes || name.starts_with("mem") {
        summary.roams = summary.reads.arguments.clone();
    }
    summary.is_ordered = matches!(effect, Effect::Prints | Effect::Allocates);
    summary.stops = effect == Effect::Stops;
    if effect == Effect::Writes {
        summary.writes.arguments = match name {
            "memcpy" | "memmove" => [0].into(),
            _ => summary.reads.arguments.clone(),
        };
    }
    summary
}

#[derive(Clone, Copy)]
enum Target {
    Own,
    Argument { position: usize, roams: bool },
    Elsewhere,
}

impl Target {
    fn roaming(self, moves: bool) -> Self {
        match self {
            Self::Argument { position, roams } => Self::Argument {
                position,
                roams: roams || moves,
            },
            other => other,
        }
    }
}

/// How many copies of a pointer are followed back to its source.
const MAX_COPIES: usize = 16;

struct Scan<'a> {
    effects: &'a Effects,
    module: &'a Module,
    parameters: &'a [VarId],
    /// Only memory that pointers lead to is of interest.
    owns_all_variables: bool,
    changed: Variables,
    values: HashMap<VarId, &'a Expr>,
    summary: Summary,
}

impl Scan<'_> {
    fn finish(mut self, body: &[Stmt]) -> Summary {
        visit::statements(body, &mut |stmt| self.statement(stmt));
        self.summary
    }

    fn touch(&mut self, target: Target, writes: bool) {
        if let Target::Argument {
            position,
            roams: true,
        } = target
        {
            self.summary.roams.insert(position);
        }
        if writes {
            self.summary.writes.add(target)
        } else {
            self.summary.reads.add(target)
        }
    }

    fn statement(&mut self, stmt: &Stmt) {
        if let Some(place) = syntax::stored_place(stmt) {
            self.touch(self.place(place, MAX_COPIES), true);
        }
        if let StmtKind::Atomic(atomic) = &stmt.kind {
            self.touch(self.place(&atomic.target, MAX_COPIES), true);
        }
        match &stmt.kind {
            StmtKind::Assign { place, value } => {
                address_operands(place)
                    .into_iter()
                    .chain([value])
                    .for_each(|part| self.value(part));
            }
            _ => stmt
                .expressions()
                .into_iter()
                .for_each(|part| self.value(part)),
        }
    }

    fn value(&mut self, expr: &Expr) {
        let operands = match &expr.kind {
            ExprKind::AddressOf(place) => address_operands(place),
            ExprKind::Variable(_) | ExprKind::Element { .. } | ExprKind::Member { .. } => {
                self.touch(self.place(expr, MAX_COPIES), false);
                address_operands(expr)
            }
            _ => expr.operands(),
        };
        if let Some(call) = self.effects.of_call(expr) {
            for (position, argument) in operands.iter().enumerate() {
                if !argument.ty.is_pointer() {
                    continue;
                }
                let target = self
                    .pointee(argument, MAX_COPIES)
                    .roaming(call.roams.contains(&position));
                if call.reads.arguments.contains(&position) {
                    self.touch(target, false);
                }
                if call.writes.arguments.contains(&position) {
                    self.touch(target, true);
                }
            }
            self.summary.reads.elsewhere |= call.reads.elsewhere;
            self.summary.writes.elsewhere |= call.writes.elsewhere;
            self.summary.is_ordered |= call.is_ordered;
            self.summary.stops |= call.stops;
        }
        operands.into_iter().for_each(|operand| self.value(operand));
    }

    fn place(&self, place: &Expr, copies: usize) -> Target {
        match &place.kind {
            ExprKind::Variable(_) if self.owns_all_variables => Target::Own,
            ExprKind::Variable(variable) => match self.module.variables[*variable].origin {
                Origin::Local | Origin::Constant(_) => Target::Own,
                _ => Target::Elsewhere,
            },
            ExprKind::Member { record, .. } => self.place(record, copies),
            ExprKind::Element { base, subscripts } => {
                let moves = subscripts.iter().any(|subscript| {
                    subscript.index.as_int().is_none()
                        || subscript.index.as_int() != subscript.dimension.lower.as_int()
                });
                self.pointee(base, copies).roaming(moves)
            }
            _ => Target::Own,
        }
    }

    fn pointee(&self, pointer: &Expr, copies: usize) -> Target {
        match &pointer.kind {
            ExprKind::String(_) => Target::Own,
            ExprKind::AddressOf(place) => self.place(place, copies),
            ExprKind::Convert(operand) if operand.ty.is_pointer() => {
                self.pointee(operand, copies).roaming(true)
            }
            ExprKind::Variable(variable) => {
                let position = self.parameters.iter().position(|other| other == variable);
                let is_local = self.module.variables[*variable].origin == Origin::Local;
                match (position, self.values.get(variable)) {
                    (Some(position), _) if !self.changed.contains(variable) => Target::Argument {
                        position,
                        roams: false,
                    },
                    (None, Some(value)) if is_local && copies > 0 => {
                        self.pointee(value, copies - 1)
                    }
                    _ => Target::Elsewhere,
                }
            }
            _ => Target::Elsewhere,
        }
    }
}
