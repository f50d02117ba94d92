//! Places, pointers and calls, and the accesses that they make.

use accc_ir::{Atomic, Expr, ExprKind, Origin, Subscript, Type, VarId};

use super::{Surveyor, Value, is_integer};
use crate::address::{Access, Address, Axis, Offset, Root};
use crate::poly::Poly;
use crate::symbols::{Kind, Symbol};
use crate::unit::holds_pointer;

/// The extents that an element reference carries.
pub(super) fn extents(expr: &Expr) -> impl Iterator<Item = &Expr> {
    let subscripts = match &expr.kind {
        ExprKind::Element { subscripts, .. } => subscripts.as_slice(),
        _ => &[],
    };
    subscripts
        .iter()
        .filter_map(|subscript| subscript.dimension.extent.as_ref())
}

/// How many pointers are followed from a root.
const MAX_HOPS: usize = 6;

impl<'a> Surveyor<'_, 'a> {
    pub(super) fn is_in_memory(&self, variable: VarId) -> bool {
        self.region.in_memory.contains(&variable) || self.type_of(variable).is_aggregate()
    }

    fn bytes_of(&self, ty: &Type) -> i128 {
        ty.bytes(&self.region.module.records).map_or(0, i128::from)
    }

    fn record(
        &mut self,
        address: Address,
        ty: &Type,
        expr: &Expr,
        writes: bool,
    ) -> &mut Access<'a> {
        self.epoch += usize::from(writes);
        // A copy of a record takes its pointers to where they are not followed.
        if !writes && matches!(ty, Type::Record(_)) && holds_pointer(self.region.module, ty) {
            self.survey.escaped.insert(address.root);
        }
        let position = self.survey.accesses.len();
        self.survey.accesses.push(Access {
            address,
            ty: ty.clone(),
            bytes: self.bytes_of(ty),
            reads: !writes,
            writes,
            is_atomic: false,
            stored: None,
            header_of: None,
            loops: self.open_loops.iter().map(|(number, _)| *number).collect(),
            guards: self.state.guards.clone(),
            span: expr.span,
        });
        &mut self.survey.accesses[position]
    }

    pub(super) fn assign(&mut self, place: &'a Expr, value: &'a Expr) {
        let result = self.value(value);
        if let Some(variable) = place
            .as_variable()
            .filter(|variable| !self.is_in_memory(*variable))
        {
            result
                .into_iter()
                .for_each(|result| self.set(variable, result));
            return;
        }
        self.escape(result);
        let address = self.place(place);
        self.record(address, &place.ty, place, true).stored = Some(value);
    }

    pub(super) fn atomic(&mut self, atomic: &'a Atomic) {
        let address = self.place(&atomic.target);
        let access = self.record(
            address,
            &atomic.target.ty,
            &atomic.target,
            atomic.new.is_some(),
        );
        (access.reads, access.is_atomic) = (true, true);
        if atomic.target.ty.is_pointer() {
            self.set(atomic.old, Value::Pointer(Address::of(Root::Unknown)));
        } else {
            self.forget(atomic.old, Kind::Data);
        }
        let stored = atomic.new.as_ref().and_then(|new| self.value(new));
        self.escape(stored);
    }

    fn escape(&mut self, value: Option<Value>) {
        if let Some(Value::Pointer(address)) = value {
            self.survey.escaped.insert(address.root);
        }
    }

    /// Records the expression's accesses.
    pub(super) fn evaluate(&mut self, expr: &'a Expr) {
        self.value(expr);
    }

    fn value(&mut self, expr: &'a Expr) -> Option<Value> {
        if is_integer(&expr.ty) {
            return Some(Value::Integer(self.integer(expr)));
        }
        if expr.ty.is_pointer() {
            return Some(Value::Pointer(self.pointer(expr)));
        }
        match &expr.kind {
            ExprKind::Variable(variable) if !self.is_in_memory(*variable) => {}
            ExprKind::Variable(_) | ExprKind::Element { .. } | ExprKind::Member { .. } => {
                drop(self.load(expr))
            }
            _ => self.evaluate_operands(expr),
        }
        None
    }

    /// For an operation whose result is not followed.
    pub(super) fn evaluate_operands(&mut self, expr: &'a Expr) {
        match &expr.kind {
            ExprKind::Call { arguments, .. } => self.call(expr, arguments),
            ExprKind::Select {
                condition,
                then,
                otherwise,
            } => {
                let outcome = self.condition(condition);
                for (guard, side) in [(outcome.holds, then), (outcome.fails, otherwise)] {
                    let value = self.guarded(guard, |this| this.value(side));
                    self.escape(value);
                }
            }
            _ => {
                for operand in expr.operands() {
                    let value = self.value(operand);
                    self.escape(value.filter(|_| expr.ty != Type::Bool));
                }
            }
        }
    }

    fn call(&mut self, call: &'a Expr, arguments: &'a [Expr]) {
        let summary = self.region.unit.effects.of_call(call).unwrap_or_default();
        let values: Vec<_> = arguments
            .iter()
            .map(|argument| self.value(argument))
            .collect();
        let returns_pointer = matches!(
            call.kind,
            ExprKind::Call {
                callee: accc_ir::Callee::Function(_),
                ..
            }
        ) && holds_pointer(self.region.module, &call.ty);
        let may_keep_pointers = returns_pointer || self.stores_pointers || summary.writes.elsewhere;
        for (position, value) in values.into_iter().enumerate() {
            let Some(Value::Pointer(mut address)) = value else {
                continue;
            };
            if may_keep_pointers || summary.reads.elsewhere {
                self.survey.escaped.insert(address.root);
            }
            let argument = &arguments[position];
            let mut ty = argument.ty.element().unwrap_or(&Type::Void);
            if summary.roams.contains(&position) {
                (address.offset, ty) = (None, &Type::Void);
            }
            address.offset = address
                .offset
                .map(|offset| offset.subscripted(Vec::new(), self.bytes_of(ty)));
            for (reach, writes) in [(&summary.reads, false), (&summary.writes, true)] {
                if reach.arguments.contains(&position) {
                    let access = self.record(address.clone(), ty, argument, writes);
                    access
                        .guards
                        .push(crate::guard::Guard::unknown(crate::guard::Doubt::Data));
                }
            }
        }
        for (reach, writes) in [(&summary.reads, false), (&summary.writes, true)] {
            if reach.elsewhere {
                self.record(Address::of(Root::Unknown), &Type::Void, call, writes);
            }
        }
    }

    fn load(&mut self, place: &'a Expr) -> Address {
        let address = self.place(place);
        self.record(address.clone(), &place.ty, place, false);
        address
    }

    /// A load from shared memory changes only as its address does: a store to the same place in
    /// the same loop is itself a dependence.
    pub(super) fn load_integer(&mut self, place: &'a Expr) -> Poly {
        let address = self.load(place);
        let is_shared =
            matches!(address.root, Root::Object(_) | Root::Pointee(_)) && address.offset.is_some();
        let may_wrap = self.survey.no_wrap.contains_key(&address.root);
        if !is_shared
            || may_wrap
            || place.as_variable().is_some()
            || self.is_stored_to(address.root)
        {
            return self.fresh(Kind::Data, &place.ty);
        }
        let operands: Vec<Poly> = address.offsets().map(Offset::total_bytes).collect();
        let operation = format!("load {:?} {:?} {}", address.root, place.ty, self.epoch);
        self.survey
            .symbols
            .result(operation, &operands, |symbols, _| {
                Symbol::new(Kind::Data, symbols.depth(&operands), &place.ty)
            })
    }

    /// Whether an assignment in the region names this root.
    fn is_stored_to(&self, root: Root) -> bool {
        root.variable()
            .is_some_and(|variable| self.stored_to.contains(&variable))
    }

    /// The bytes from one pointer to another, if both lead into one array.
    pub(super) fn distance(&mut self, from: &'a Expr, to: &'a Expr) -> Option<Poly> {
        let (from, to) = (self.pointer(from), self.pointer(to));
        let is_one_array =
            from.root == to.root && from.hops == to.hops && from.root != Root::Constant;
        match (&from.offset, &to.offset) {
            (Some(from), Some(to)) if is_one_array => {
                Some(&to.total_bytes() - &from.total_bytes()).filter(Poly::is_tame)
            }
            _ => {
                self.survey.escaped.extend([from.root, to.root]);
                None
            }
        }
    }

    fn pointer(&mut self, expr: &'a Expr) -> Address {
        match &expr.kind {
            ExprKind::Int(_) | ExprKind::String(_) => Address::of(Root::Constant),
            ExprKind::Variable(variable) if !self.is_in_memory(*variable) => {
                match self.state.values.get(variable).map(|value| &**value) {
                    Some(Value::Pointer(address)) => address.clone(),
                    _ => Address::of(Root::Through(*variable)),
                }
            }
            ExprKind::AddressOf(place) => self.place(place),
            ExprKind::Convert(operand) if operand.ty.is_pointer() => self.pointer(operand),
            ExprKind::Variable(_) | ExprKind::Element { .. } | ExprKind::Member { .. } => {
                let mut address = self.load(expr);
                let is_shared = matches!(address.root, Root::Object(_) | Root::Pointee(_))
                    && expr.as_variable().is_none();
                match address.offset.replace(Offset::default()) {
                    Some(hop)
                        if is_shared && !self.stores_pointers && address.hops.len() < MAX_HOPS =>
                    {
                        address.hops.push(hop);
                        address
                    }
                    _ => {
                        self.survey.escaped.insert(address.root);
                        Address::of(Root::Unknown)
                    }
                }
            }
            _ => {
                self.evaluate_operands(expr);
                Address::of(Root::Unknown)
            }
        }
    }

    fn place(&mut self, place: &'a Expr) -> Address {
        let mut address = match &place.kind {
            ExprKind::Variable(variable) => Address::of(self.storage(*variable)),
            ExprKind::Member { record, field } => {
                let mut address = self.place(record);
                if let (Some(offset), Type::Record(id)) = (&mut address.offset, &record.ty) {
                    offset.bytes = offset
                        .bytes
                        .plus(self.region.module.records[*id].fields[*field].offset.into());
                }
                address
            }
            ExprKind::Element { base, subscripts } => {
                let mut address = self.pointer(base);
                let axes = subscripts
                    .iter()
                    .map(|subscript| self.axis(subscript, address.root))
                    .collect();
                address.offset = address
                    .offset
                    .map(|offset| self.element(offset, base, axes, &place.ty));
                address
            }
            _ => {
                self.evaluate(place);
                Address::of(Root::Constant)
            }
        };
        address.offset = address
            .offset
            .filter(|offset| offset.polys().all(Poly::is_tame) && offset.total_bytes().is_tame());
        address
    }

    fn storage(&self, variable: VarId) -> Root {
        match (
            &self.region.module.variables[variable].origin,
            self.private.get(&variable),
        ) {
            (Origin::Constant(_), _) => Root::Constant,
            (_, Some(depth)) => Root::Private {
                variable,
                depth: *depth,
            },
            _ => Root::Object(variable),
        }
    }

    fn axis(&mut self, subscript: &'a Subscript, root: Root) -> Axis {
        let dimension = &subscript.dimension;
        let extent = dimension
            .extent
            .as_ref()
            .filter(|extent| !self.region.unit.effects.expr_reads_memory(extent));
        let lower = self.integer(&dimension.lower);
        let index = self.integer(&subscript.index);
        Axis {
            index: &self.without_wrapping(index, root) - &lower,
            lower,
            stride: self.integer(&dimension.stride),
            extent: extent.map(|extent| self.integer(extent)),
        }
    }

    fn element(&self, mut offset: Offset, base: &Expr, axes: Vec<Axis>, ty: &Type) -> Offset {
        let element_bytes = self.bytes_of(ty);
        // A member array of one element or none is the old way to write a flexible one.
        let member_length = match &base.kind {
            ExprKind::AddressOf(array) if matches!(array.kind, ExprKind::Member { .. }) => {
                match array.ty {
                    Type::Array {
                        length: Some(length @ 2..),
                        ..
                    } => Some(i128::from(length)),
                    _ => None,
                }
            }
            _ => None,
        };
        let Some(length) = member_length else {
            return offset.subscripted(axes, element_bytes);
        };
        let step = Offset {
            axes,
            element_bytes,
            ..Offset::default()
        };
        let position = step.elements();
        offset
            .within
            .extend([(-&position).plus(length - 1), position]);
        for axis in step.axes.iter().skip(1) {
            offset.within.extend(
                axis.extent
                    .iter()
                    .flat_map(|extent| [axis.index.clone(), (extent - &axis.index).plus(-1)]),
            );
        }
        offset.bytes = &offset.bytes + &step.total_bytes();
        offset
    }
}
