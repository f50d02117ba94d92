//! Assignments, and the temporaries that they need where the two sides overlap.
//!
//! Fortran reads everything before it stores any element, which loops do not. So
//! `a(2:n) = a(:n-1)` becomes one nest that fills a temporary and one that copies it.

use std::collections::HashSet;

use accc_directive::{Result, unsupported};
use accc_ir::captures::declared_in;
use accc_ir::{
    BinaryOp, Block, Callee, Expr, ExprKind, FunctionId, LoopDirective, LoopMode, Span, Stmt,
    StmtKind, Subscript, Type, UnaryOp, VarId, visit,
};

use super::Builder;
use super::arrays::{Array, Axis};
use super::nests::{Level, Step, levels_of, mentions_any, root, varying};
use super::values::{Value, binary, wrong_type};
use crate::outline::scopes::Category;
use crate::syntax::expression::{self, Expression};
use crate::syntax::piece::Piece;

/// The elements that the `forall` and `where` around an assignment select.
#[derive(Clone, Copy, Default)]
pub struct Selected<'s> {
    /// Those of `forall`.
    pub steps: &'s [Step],
    pub mask: Option<&'s Array>,
}

impl Selected<'_> {
    pub fn is_all(self) -> bool {
        self.steps.is_empty() && self.mask.is_none()
    }
}

/// What a nest stores to, against which its reads are judged.
struct Target {
    place: Expr,
    varying: HashSet<VarId>,
}

impl Target {
    /// Whether the expression may read what another pass through the nest stores.
    fn is_read_by(&self, expr: &Expr, builder: &Builder) -> bool {
        match &expr.kind {
            ExprKind::Element { .. } | ExprKind::Member { .. } | ExprKind::AddressOf(_) => {
                self.may_overlap(expr, builder)
                    || indices(expr).any(|index| self.is_read_by(index, builder))
            }
            ExprKind::Call {
                callee: Callee::Function(function),
                arguments,
            } => {
                let is_lent = |it: &&Expr| {
                    it.ty.is_pointer()
                        && it.as_int().is_none()
                        && !matches!(it.kind, ExprKind::AddressOf(_))
                };
                let first = |pointer: &Expr| {
                    Expr::new(
                        ExprKind::AddressOf(pointer.clone().element(Vec::new()).into()),
                        pointer.ty.clone(),
                        pointer.span,
                    )
                };
                arguments
                    .iter()
                    .filter(is_lent)
                    .any(|it| self.may_overlap(&first(it), builder))
                    || arguments.iter().any(|it| self.is_read_by(it, builder))
                    || self.is_named_in(*function, builder)
            }
            _ => (expr.operands().into_iter()).any(|operand| self.is_read_by(operand, builder)),
        }
    }

    fn is_read_in(&self, steps: &[Step], last: &Expr, builder: &Builder) -> bool {
        let read = steps.iter().flat_map(Step::expressions);
        read.chain([last]).any(|it| self.is_read_by(it, builder))
    }

    /// In a routine, the variables that a callee shares with it are not yet among the arguments.
    fn is_named_in(&self, function: FunctionId, builder: &Builder) -> bool {
        let Some(target) = root(&self.place).filter(|_| builder.in_routine()) else {
            return false;
        };
        builder
            .module
            .reached_from([function])
            .into_iter()
            .any(|id| {
                let body = builder.module.functions[id]
                    .body
                    .as_deref()
                    .unwrap_or_default();
                let names = |stmt: &Stmt| stmt.expressions().iter().any(|it| it.mentions(target));
                visit::find_statement(body, names).is_some()
                    || builder.captures.of(id).iter().any(|it| it.0 == target)
            })
    }

    fn may_overlap(&self, read: &Expr, builder: &Builder) -> bool {
        let (Some(from), Some(to)) = (root(read), root(&self.place)) else {
            return true;
        };
        if builder.is_in_descriptor(read) {
            return false;
        }
        let is_pointed_to = [read, &self.place].map(|place| builder.follows_pointer(place));
        if from != to {
            let mut sides = [from, to].into_iter().zip(is_pointed_to);
            return sides.all(|(id, is_pointed_to)| {
                is_pointed_to || !builder.module.variables[id].unaliased
            });
        }
        // Two pointer components may have one target, whatever the ways to them are.
        if is_pointed_to.contains(&true) && read.operands().first() != self.place.operands().first()
        {
            return true;
        }
        // A callee may reach any element from the address of one.
        if matches!(read.kind, ExprKind::AddressOf(_)) {
            return true;
        }
        let (read, written) = (path(read), path(&self.place));
        let mut is_in_step = read.len() >= written.len();
        for pair in read.iter().zip(&written) {
            match pair {
                (Turn::Field(read), Turn::Field(written)) if read != written => return false,
                (Turn::Field(_), Turn::Field(_)) => {}
                (Turn::Index(read), Turn::Index(written)) => {
                    let varies = |index| mentions_any(index, &self.varying);
                    match varies(&read.index) || varies(&written.index) {
                        true => is_in_step &= read.index == written.index,
                        false if are_unequal(&read.index, &written.index) => return false,
                        false => {}
                    }
                }
                _ => return true,
            }
        }
        // In step with the target along every loop, it reads either that element or another row.
        !is_in_step
    }
}

enum Turn<'e> {
    Index(&'e Subscript),
    Field(usize),
}

/// The way from a variable to a place in it.
fn path(place: &Expr) -> Vec<Turn<'_>> {
    let (outer, turns): (_, Vec<_>) = match &place.kind {
        ExprKind::Element { base, subscripts } => {
            (base, subscripts.iter().map(Turn::Index).collect())
        }
        ExprKind::Member { record, field } => (record, vec![Turn::Field(*field)]),
        ExprKind::AddressOf(outer) | ExprKind::Convert(outer) => (outer, Vec::new()),
        _ => return Vec::new(),
    };
    path(outer).into_iter().chain(turns).collect()
}

fn indices(place: &Expr) -> impl Iterator<Item = &Expr> {
    path(place).into_iter().filter_map(|turn| match turn {
        Turn::Index(subscript) => Some(&subscript.index),
        Turn::Field(_) => None,
    })
}

fn indices_mut(place: &mut Expr) -> Vec<&mut Expr> {
    match &mut place.kind {
        ExprKind::Element { base, subscripts } => {
            let own = subscripts.iter_mut().map(|subscript| &mut subscript.index);
            own.chain(indices_mut(base)).collect()
        }
        ExprKind::Member { record: outer, .. }
        | ExprKind::AddressOf(outer)
        | ExprKind::Convert(outer) => indices_mut(outer),
        _ => Vec::new(),
    }
}

/// Whether two integers differ only by a constant other than zero.
fn are_unequal(first: &Expr, second: &Expr) -> bool {
    fn split(index: &Expr) -> (Option<&Expr>, i128) {
        match &index.kind {
            ExprKind::Int(value) => (None, *value),
            ExprKind::Binary(op @ (BinaryOp::Add | BinaryOp::Subtract), rest, offset)
                if let Some(offset) = offset.as_int() =>
            {
                (
                    Some(rest),
                    if *op == BinaryOp::Add {
                        offset
                    } else {
                        -offset
                    },
                )
            }
            _ => (Some(index), 0),
        }
    }
    let (first, second) = (split(first), split(second));
    first.0 == second.0 && first.1 != second.1
}

/// An index that alone moves a subscript, at a steady pace, has no more values than that dimension
/// has. A temporary of that size can be made before the region starts.
fn bound_by_target(steps: &mut [Step], target: &Target) {
    // A mask may be what keeps the indices outside it within bounds.
    let unmasked = steps.iter_mut().rev();
    for step in unmasked.take_while(|step| !matches!(step, Step::Guard(_))) {
        let Step::Loop(level) = step else { continue };
        let extent = path(&target.place).into_iter().find_map(|turn| match turn {
            Turn::Index(Subscript { index, dimension })
                if is_paced_by(index, &level.index, &target.varying) =>
            {
                dimension.extent.clone()
            }
            _ => None,
        });
        if let (Some(extent), None) = (extent, level.extent.as_int()) {
            level.capacity = extent;
        }
    }
}

fn is_paced_by(subscript: &Expr, index: &Expr, varying: &HashSet<VarId>) -> bool {
    match &subscript.kind {
        ExprKind::Convert(operand) => is_paced_by(operand, index, varying),
        ExprKind::Binary(BinaryOp::Add | BinaryOp::Subtract | BinaryOp::Multiply, left, right) => {
            [(left, right), (right, left)]
                .into_iter()
                .any(|(moving, fixed)| {
                    !mentions_any(fixed, varying) && is_paced_by(moving, index, varying)
                })
        }
        _ => subscript == index,
    }
}

/// Drops the statements whose results neither the place nor a later step needs.
fn keep_what_locates(steps: &mut Vec<Step>, place: &Expr) {
    for position in (0..steps.len()).rev() {
        if let Step::Run(block) = &steps[position] {
            let declared = declared_in(block).into_iter().collect();
            let mut later = steps[position + 1..].iter().flat_map(Step::expressions);
            if !mentions_any(place, &declared) && !later.any(|expr| mentions_any(expr, &declared)) {
                steps.remove(position);
            }
        }
    }
}

/// Turns an assignment to `z%re` or `z%im` into one to `z`.
fn as_whole_number(place: &mut Value, value: Value) -> Value {
    let ExprKind::Unary(part @ (UnaryOp::RealPart | UnaryOp::ImaginaryPart), whole) =
        &place.expr.kind
    else {
        return value;
    };
    let whole = Value::new(Expr::clone(whole), place.ty.with(Category::Complex));
    let (kept, new) = (|part| whole.clone().part(part).expr, value.to(place.ty));
    let number = match part {
        UnaryOp::RealPart => binary(BinaryOp::MakeComplex, new, kept(UnaryOp::ImaginaryPart)),
        _ => binary(BinaryOp::MakeComplex, kept(UnaryOp::RealPart), new),
    };
    *place = whole;
    Value::new(number, place.ty)
}

fn check_sides(place: &Value, value: &Value) -> Result<()> {
    let span = place.expr.span;
    if !matches!(
        place.expr.kind,
        ExprKind::Variable(_) | ExprKind::Element { .. } | ExprKind::Member { .. }
    ) {
        return Err(wrong_type(span, "this cannot be assigned"));
    }
    if place.ty.record() != value.ty.record() {
        return Err(wrong_type(
            span,
            "the two sides of this assignment have different types",
        ));
    }
    if (place.ty.category == Category::Logical) != (value.ty.category == Category::Logical) {
        return Err(unsupported(
            span,
            "an assignment between a logical and a number",
        ));
    }
    Ok(())
}

impl<'a> Builder<'a, '_> {
    /// Whether the place holds a bound or a stride, which no assignment to elements changes.
    fn is_in_descriptor(&self, place: &Expr) -> bool {
        matches!(&place.kind, ExprKind::Member { record, .. }
            if matches!(record.ty, Type::Record(id) if !self.records.types.contains_key(&id)))
    }

    /// Whether the way to the place leads through a pointer component.
    fn follows_pointer(&self, place: &Expr) -> bool {
        let is_pointer = |ty: &Type, field: usize| {
            let Type::Record(id) = ty else { return None };
            let name = &self.module.records[*id].fields.get(field)?.name;
            let scope = &self.outline.scopes.all[self.records.types.get(id)?.1];
            Some(scope.symbols.get(name.as_str())?.is_pointer)
        };
        match &place.kind {
            ExprKind::Member { record, field } => {
                is_pointer(&record.ty, *field) == Some(true) || self.follows_pointer(record)
            }
            ExprKind::Element { base: outer, .. }
            | ExprKind::AddressOf(outer)
            | ExprKind::Convert(outer) => self.follows_pointer(outer),
            _ => false,
        }
    }

    /// The place and the unconverted value of an assignment, for the element that `axes` select.
    pub(super) fn sides(
        &mut self,
        target: &Expression<'a>,
        value: Piece<'a>,
        axes: &[Axis],
    ) -> Result<(Value, Value)> {
        let place = self.value(target, axes)?;
        let value = self.value(&expression::parse(value)?, axes)?;
        check_sides(&place, &value)?;
        Ok((place, value))
    }

    pub(super) fn assignment(
        &mut self,
        (target, value): (Piece<'a>, Piece<'a>),
        selected: Selected,
    ) -> Result<Block> {
        let (target, value) = (expression::parse(target)?, expression::parse(value)?);
        let span = target.span;
        if let Some(calls) = self.defined_assignment(&target, &value, selected)? {
            return Ok(calls);
        } else if self.is_text(&target) {
            return self.store_text(
                |this, axes| this.text(&target, axes),
                &value,
                selected,
                span,
            );
        }
        let (locating, place) = self.with_pending(|this| this.array(&target));
        let mut place = place?;
        let (preparing, value) = self.with_pending(|this| match place.levels[..] {
            [] => this.value(&value, &[]).map(|value| (Vec::new(), value)),
            _ => this.operand(&place, &value, selected.steps.is_empty()),
        });
        let (computing, value) = value?;
        let value = as_whole_number(&mut place.element, value);
        check_sides(&place.element, &value)?;
        let prepared = vec![locating, preparing];
        let mut steps = self.selecting_steps(selected, prepared, &place.levels, span)?;
        steps.extend([Step::Run(place.inner), Step::Run(computing)]);
        self.store_throughout(steps, place.element.expr, value.to(place.element.ty))
    }

    /// The steps to each selected element of `levels`, which need the `prepared` statements first.
    pub(super) fn selecting_steps(
        &mut self,
        selected: Selected,
        prepared: Vec<Block>,
        levels: &[Level],
        span: Span,
    ) -> Result<Vec<Step>> {
        let mut steps = selected.steps.to_vec();
        match selected.steps {
            [] => self.emit(prepared.concat(), span)?,
            _ => steps.extend(prepared.into_iter().map(Step::Run)),
        }
        steps.extend(Step::loops(levels));
        if let Some(mask) = selected.mask {
            steps.extend(self.guard(mask, levels)?);
        }
        Ok(steps)
    }

    /// The right side of an array assignment, with what must run for each element.
    fn operand(
        &mut self,
        place: &Array,
        value: &Expression<'a>,
        may_hoist: bool,
    ) -> Result<(Block, Value)> {
        let Array {
            inner, mut element, ..
        } = self.array_along(&place.levels, value.span, |this, axes| {
            this.value(value, axes)
        })?;
        if may_hoist {
            // In `a = a / a(1)`, saving one element spares a temporary.
            let mut steps = place.steps();
            steps.push(Step::Run(inner.clone()));
            let target = Target {
                place: place.element.expr.clone(),
                varying: varying(&steps),
            };
            self.save_fixed_reads(&mut element.expr, &target)?;
        }
        Ok((inner, element))
    }

    fn save_fixed_reads(&mut self, expr: &mut Expr, target: &Target) -> Result<()> {
        match expr.kind {
            ExprKind::Element { .. } if !mentions_any(expr, &target.varying) => {
                if target.is_read_by(expr, self) {
                    *expr = self.saved("element", expr.clone())?;
                }
                Ok(())
            }
            ExprKind::Select { .. }
            | ExprKind::Element { .. }
            | ExprKind::Member { .. }
            | ExprKind::AddressOf(_) => Ok(()),
            _ => (expr.operands_mut().into_iter())
                .try_for_each(|operand| self.save_fixed_reads(operand, target)),
        }
    }

    pub(super) fn store_throughout(
        &mut self,
        mut steps: Vec<Step>,
        mut place: Expr,
        mut value: Expr,
    ) -> Result<Block> {
        let varying = varying(&steps);
        self.read_ahead(&mut steps, &mut place, &mut value)?;
        let is_scattered = levels_of(&steps).next().is_some()
            && indices(&place).any(|index| is_beyond_analysis(index, &varying));
        let mut nest = self.nest(&steps, vec![Stmt::assign(place, value)]);
        if is_scattered {
            assert_independent(&mut nest);
        }
        Ok(nest)
    }

    /// Moves into temporaries whatever a pass through the nest reads that another may store to `place`.
    pub(super) fn read_ahead(
        &mut self,
        steps: &mut Vec<Step>,
        place: &mut Expr,
        value: &mut Expr,
    ) -> Result<()> {
        if levels_of(steps).next().is_none() {
            return Ok(());
        }
        let target = Target {
            place: place.clone(),
            varying: varying(steps),
        };
        bound_by_target(steps, &target);
        // Each part is settled if it, or anything that it is computed from, reads the target.
        let depends = |steps: &[Step], part: &Expr, builder: &Builder| {
            let mut needed: Vec<Step> = (steps.iter())
                .filter(|step| matches!(step, Step::Run(_)))
                .cloned()
                .collect();
            keep_what_locates(&mut needed, part);
            target.is_read_in(&needed, part, builder)
        };
        for position in 0..steps.len() {
            if let (outer, [Step::Guard(condition), ..]) = steps.split_at_mut(position)
                && depends(outer, condition, self)
            {
                *condition = self.settle(outer, condition.clone())?;
            }
        }
        for index in indices_mut(place) {
            if depends(steps, index, self) {
                *index = self.settle(steps, index.clone())?;
            }
        }
        if depends(steps, value, self) {
            *value = self.settle(steps, value.clone())?;
        }
        let both = Expr::binary(BinaryOp::Equal, place.clone(), value.clone());
        keep_what_locates(steps, &both);
        if target.is_read_in(steps, value, self) {
            let what = "a `forall` that assigns to the array which holds its inner bounds";
            return Err(unsupported(target.place.span, what));
        }
        Ok(())
    }

    /// Whether a pass that stores all of `place` from all of `value` may read what another stores.
    pub(super) fn reads_other_passes(&self, steps: &[Step], place: &Array, value: &Array) -> bool {
        let steps = [steps, &place.steps(), &value.steps()].concat();
        let target = Target {
            place: place.element.expr.clone(),
            varying: varying(&steps),
        };
        target.is_read_in(&steps, &value.element.expr, self)
            || indices(&target.place).any(|index| target.is_read_by(index, self))
    }
}

/// Whether a subscript comes from a table, or moves by a stride that is not constant.
fn is_beyond_analysis(index: &Expr, varying: &HashSet<VarId>) -> bool {
    index.any(&|part| match &part.kind {
        ExprKind::Element { .. } => mentions_any(part, varying),
        ExprKind::Binary(BinaryOp::Multiply, left, right) => {
            left.as_int().or(right.as_int()).is_none() && mentions_any(part, varying)
        }
        _ => false,
    })
}

/// Fortran forbids storing to an element twice. `vector` leaves the whole nest to each gang.
fn assert_independent(nest: &mut Block) {
    match nest.last_mut().map(|last| (last.span, &mut last.kind)) {
        Some((span, StmtKind::Loop(counted))) => {
            counted.directive = Some(LoopDirective {
                span,
                vector: true,
                is_implied: true,
                mode: Some(LoopMode::Independent),
                ..LoopDirective::default()
            });
            assert_independent(&mut counted.body);
        }
        Some((_, StmtKind::If { then, .. })) => assert_independent(then),
        _ => {}
    }
}
