//! Loop nests that the source only implies, and the temporaries that span them.
//!
//! A nest is described with placeholders for its indices. Each time that it is written out, it
//! gets indices and locals of its own, so one description can serve several passes.

use std::collections::{HashMap, HashSet};

use accc_directive::{Result, unsupported};
use accc_ir::BinaryOp::{Add, Divide, Max, Multiply, Subtract};
use accc_ir::captures::{callee, declared_in};
use accc_ir::rename::rewrite_everywhere;
use accc_ir::{
    Block, Dimension, Expr, ExprKind, Origin, Span, Stmt, StmtKind, Subscript, Type, UnaryOp,
    VarId, Variable, visit,
};

use super::Builder;
use super::statements::{branch, counted_loop};
use super::values::{binary, convert, like, unary, wide, wide_constant};

/// One loop, whose index goes up by one.
#[derive(Clone)]
pub struct Level {
    placeholder: VarId,
    pub index: Expr,
    first: Expr,
    last: Expr,
    /// How many values the index takes, in 64 bits.
    pub extent: Expr,
    /// At least the extent, and more likely to be known before the region starts.
    pub capacity: Expr,
}

/// One layer of a nest. A list of them starts with the outermost.
#[derive(Clone)]
pub enum Step {
    Loop(Box<Level>),
    /// Gives values to locals that it declares.
    Run(Block),
    Guard(Expr),
}

impl Level {
    /// How far the index is from its first value.
    pub fn position(&self) -> Expr {
        binary(Subtract, wide(self.index.clone()), wide(self.first.clone()))
    }

    /// What counts from `start` by `step`, in pace with the index.
    pub fn following(&self, start: Expr, step: Expr) -> Expr {
        if step.as_int() == Some(1) && wide(start.clone()) == wide(self.first.clone()) {
            return self.index.clone().convert(&start.ty);
        }
        let distance = binary(Multiply, self.position().convert(&step.ty), step);
        binary(Add, start.clone(), distance.convert(&start.ty))
    }

    /// The placeholder, with its value at this position.
    pub fn at(&self, position: Expr) -> (VarId, Expr) {
        let index = binary(Add, wide(self.first.clone()), position);
        (self.placeholder, index.convert(&self.index.ty))
    }

    /// The placeholder, with its value when in pace with another level.
    pub fn beside(&self, other: &Level) -> (VarId, Expr) {
        let index = other.following(wide(self.first.clone()), like(&self.extent, 1));
        (self.placeholder, index.convert(&self.index.ty))
    }
}

impl Step {
    /// The loops over an array's dimensions, with the first innermost.
    pub fn loops(levels: &[Level]) -> Vec<Self> {
        let outermost_first = levels.iter().rev().cloned();
        outermost_first.map(Box::new).map(Self::Loop).collect()
    }

    pub fn expressions(&self) -> Vec<&Expr> {
        match self {
            Self::Loop(level) => vec![&level.first, &level.last],
            Self::Guard(condition) => vec![condition],
            Self::Run(block) => expressions_in(block),
        }
    }
}

pub fn expressions_in(block: &[Stmt]) -> Vec<&Expr> {
    let mut found = Vec::new();
    visit::statements(block, &mut |stmt| found.extend(stmt.expressions()));
    found
}

pub fn levels_of(steps: &[Step]) -> impl DoubleEndedIterator<Item = &Level> {
    steps.iter().filter_map(|step| match step {
        Step::Loop(level) => Some(&**level),
        _ => None,
    })
}

/// The variables whose values differ from one pass through the nest to another.
pub fn varying(steps: &[Step]) -> HashSet<VarId> {
    let of_step = |step: &Step| match step {
        Step::Loop(level) => vec![level.placeholder],
        Step::Run(block) => declared_in(block),
        Step::Guard(_) => Vec::new(),
    };
    steps.iter().flat_map(of_step).collect()
}

pub fn mentions_any(expr: &Expr, variables: &HashSet<VarId>) -> bool {
    expr.any(&|part| part.as_variable().is_some_and(|id| variables.contains(&id)))
}

/// The variable that holds a place or the target of a pointer.
pub fn root(place: &Expr) -> Option<VarId> {
    match &place.kind {
        ExprKind::Variable(variable) => Some(*variable),
        ExprKind::Element { base: outer, .. }
        | ExprKind::Member { record: outer, .. }
        | ExprKind::AddressOf(outer)
        | ExprKind::Convert(outer) => root(outer),
        _ => None,
    }
}

/// How many values `start:end:step` has, or less than zero if it has none.
pub fn count(range: [Expr; 3]) -> Expr {
    let [start, end, step] = range.map(wide);
    let distance = binary(Add, end, binary(Subtract, step.clone(), start));
    match step.as_int() {
        Some(1) => distance,
        _ => binary(Divide, distance, step),
    }
}

pub fn product(factors: impl IntoIterator<Item = Expr>, span: Span) -> Expr {
    let multiply = |count, factor| binary(Multiply, count, factor);
    factors.into_iter().fold(wide_constant(1, span), multiply)
}

/// Gives one node its replacement, or folds what the replacement of its operands made constant.
pub fn substitute(expr: &mut Expr, values: &HashMap<VarId, Expr>) {
    let is_constant = |part: &Expr| matches!(part.kind, ExprKind::Int(_) | ExprKind::Float(_));
    let replacement = match &mut expr.kind {
        ExprKind::Variable(variable) if let Some(value) = values.get(variable) => value.clone(),
        ExprKind::Binary(op, left, right) if is_constant(left) && is_constant(right) => {
            binary(*op, *left.clone(), *right.clone())
        }
        ExprKind::Unary(op @ (UnaryOp::Negate | UnaryOp::Not), operand) if is_constant(operand) => {
            unary(*op, *operand.clone())
        }
        ExprKind::Convert(operand) if is_constant(operand) => convert(*operand.clone(), &expr.ty),
        ExprKind::Convert(operand) if expr.ty == Type::I32 => match widened(operand) {
            Some(narrow) => narrow.clone(),
            None => return,
        },
        ExprKind::Select {
            condition,
            then,
            otherwise,
        } if is_constant(condition) => {
            Expr::select(*condition.clone(), *then.clone(), *otherwise.clone())
        }
        ExprKind::Element { subscripts, .. } => {
            for Subscript { index, .. } in subscripts {
                if let Some(narrow) = widened(index) {
                    *index = narrow.clone();
                }
            }
            return;
        }
        _ => return,
    };
    *expr = Expr {
        span: expr.span,
        ..replacement
    };
}

/// The default integer that the expression only widens.
fn widened(expr: &Expr) -> Option<&Expr> {
    match &expr.kind {
        ExprKind::Convert(operand) if operand.ty == Type::I32 && expr.ty == Type::I64 => {
            Some(operand)
        }
        _ => None,
    }
}

/// Splits statements into those that can run before the loops, and those that need their indices.
/// With `repeats_calls`, so do those that call the program's functions.
pub fn hoist(block: Block, levels: &[Level], repeats_calls: bool) -> (Block, Block) {
    if levels.is_empty() {
        return (block, Vec::new());
    }
    let declared: HashSet<VarId> = declared_in(&block).into_iter().collect();
    let mut inside: HashSet<VarId> = levels.iter().map(|level| level.placeholder).collect();
    let is_inside = |stmt: &Stmt, inside: &HashSet<VarId>| {
        matches!(&stmt.kind, StmtKind::Declare { variable, .. } if inside.contains(variable))
            || expressions_in(std::slice::from_ref(stmt))
                .into_iter()
                .any(|expr| {
                    mentions_any(expr, inside)
                        || repeats_calls && expr.any(&|it| callee(it).is_some())
                })
    };
    let mut known = 0;
    while std::mem::replace(&mut known, inside.len()) < inside.len() {
        for stmt in &block {
            if is_inside(stmt, &inside) {
                inside.extend(written_by(stmt).filter(|local| declared.contains(local)));
            }
        }
    }
    block
        .into_iter()
        .partition(|stmt| !is_inside(stmt, &inside))
}

pub fn written_by(stmt: &Stmt) -> impl Iterator<Item = VarId> {
    let mut written = Vec::new();
    let block = std::slice::from_ref(stmt);
    visit::statements(block, &mut |inner| match &inner.kind {
        StmtKind::Declare { variable, .. } => written.push(*variable),
        StmtKind::Assign { place, .. } => written.extend(root(place)),
        StmtKind::Loop(counted) => written.push(counted.index),
        _ => {}
    });
    visit::expressions(block, &mut |expr| {
        if let ExprKind::Call { arguments, .. } = &expr.kind {
            let lent = arguments.iter().filter(|argument| argument.ty.is_pointer());
            written.extend(lent.filter_map(root));
        }
    });
    written.into_iter()
}

impl Builder<'_, '_> {
    /// The level that `start:end:step` runs over, with an index of type `ty`.
    pub(super) fn level(&mut self, [start, end, step]: [Expr; 3], ty: Type, span: Span) -> Level {
        let count = count([start.clone(), end.clone(), step.clone()]);
        let (first, last) = match step.as_int() {
            Some(1) => (start, end),
            _ => (wide_constant(1, span), count.clone()),
        };
        let extent = binary(Max, count, wide_constant(0, span));
        let placeholder = self.module.new_local("element", ty, span);
        Level {
            placeholder,
            index: self.module.place(placeholder, span),
            // A declared bound has its declaration's span, and remarks belong at the statement.
            first: Expr { span, ..first },
            last: Expr { span, ..last },
            capacity: extent.clone(),
            extent,
        }
    }

    /// A level from 1 to a count that is not negative.
    pub(super) fn counting(&mut self, extent: Expr, span: Span) -> Level {
        let one = wide_constant(1, span);
        Level {
            capacity: extent.clone(),
            extent: extent.clone(),
            ..self.level([one.clone(), extent, one], Type::I64, span)
        }
    }

    /// Writes out the nest around `body`.
    pub(super) fn nest(&mut self, steps: &[Step], mut body: Block) -> Block {
        let mut indices = HashMap::new();
        for step in steps.iter().rev() {
            body = match step {
                Step::Run(block) => block.iter().cloned().chain(body).collect(),
                Step::Guard(condition) => {
                    branch(condition.clone(), body, Vec::new(), condition.span)
                }
                Step::Loop(level) => {
                    let is_narrow = |bound: &Expr| {
                        bound.ty == Type::I32
                            || widened(bound).is_some()
                            || bound.as_int().is_some_and(|known| known.abs() < 1 << 30)
                    };
                    let ty = match is_narrow(&level.first) && is_narrow(&level.last) {
                        true => Type::I32,
                        false => Type::I64,
                    };
                    let span = level.first.span;
                    let name = self.module.variables[level.placeholder].name.clone();
                    let index = self.module.new_local(name, ty.clone(), span);
                    self.module.variables[index].is_implied = true;
                    let value = self.module.place(index, span).convert(&level.index.ty);
                    indices.insert(level.placeholder, value);
                    let control = [&level.first, &level.last, &like(&level.first, 1)]
                        .map(|part| part.clone().convert(&ty));
                    vec![
                        Stmt::declare(index, span),
                        counted_loop(index, control, body, span),
                    ]
                }
            };
        }
        rewrite_everywhere(&mut body, &mut |expr| substitute(expr, &indices));
        let copied = steps.iter().flat_map(|step| match step {
            Step::Run(block) => declared_in(block),
            _ => Vec::new(),
        });
        self.rename(&mut body, copied);
        body
    }

    /// Replaces these locals by new ones, and gives the replacements.
    pub(super) fn rename(
        &mut self,
        block: &mut Block,
        locals: impl IntoIterator<Item = VarId>,
    ) -> HashMap<VarId, Expr> {
        let mut copies = HashMap::new();
        for local in locals {
            let model = self.module.variables[local].clone();
            let span = model.span;
            let copy = self.module.variables.add(model);
            copies.insert(local, self.module.place(copy, span));
        }
        rewrite_everywhere(block, &mut |expr| substitute(expr, &copies));
        let replace = |variable: &mut VarId| {
            *variable = (copies.get(variable).and_then(Expr::as_variable)).unwrap_or(*variable);
        };
        visit::statements_mut(block, &mut |stmt| match &mut stmt.kind {
            StmtKind::Declare { variable, .. } => replace(variable),
            StmtKind::Atomic(atomic) => replace(&mut atomic.old),
            StmtKind::Loop(counted) => {
                replace(&mut counted.index);
                if let Some(said) = &mut counted.directive {
                    (said.private.iter_mut()).for_each(|private| replace(&mut private.variable));
                    (said.reductions.iter_mut()).for_each(|reduced| replace(&mut reduced.variable));
                }
            }
            _ => {}
        });
        copies
    }

    /// Declares an array of `length` elements, and gives its address.
    pub(super) fn storage(&mut self, element: Type, length: Expr) -> Result<Expr> {
        let span = length.span;
        let known = length
            .as_int()
            .and_then(|known| known.max(1).try_into().ok());
        let ty = Type::Array {
            element: element.into(),
            length: known,
        };
        let variable = self.module.variables.add(Variable {
            unaliased: true,
            ..Variable::new("temporary", ty, Origin::Local, span)
        });
        let length = known
            .is_none()
            .then(|| binary(Max, length, wide_constant(1, span)));
        let declaration = Stmt::new(StmtKind::Declare { variable, length }, span);
        self.emit(vec![declaration], span)?;
        Ok(self.module.place(variable, span).address())
    }

    /// Computes `value` throughout the nest now, and gives what reads it back in the same nest.
    pub(super) fn settle(&mut self, steps: &[Step], value: Expr) -> Result<Expr> {
        let (span, varying) = (value.span, varying(steps));
        let mut length = wide_constant(1, span);
        let mut subscripts = Vec::new();
        for level in levels_of(steps).rev() {
            if mentions_any(&level.capacity, &varying) {
                let what = "a temporary array whose size varies with an index of `forall`";
                return Err(unsupported(span, what));
            }
            let dimension = Dimension {
                lower: wide_constant(0, span),
                extent: Some(level.capacity.clone()),
                stride: length.clone(),
            };
            let index = level.position();
            subscripts.insert(0, Subscript { index, dimension });
            length = binary(Multiply, length, level.capacity.clone());
        }
        let place = self
            .storage(value.ty.clone(), Expr { span, ..length })?
            .element(subscripts);
        let nest = self.nest(steps, vec![Stmt::assign(place.clone(), value)]);
        self.emit(nest, span)?;
        Ok(place)
    }
}
