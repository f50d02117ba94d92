//! Turns members that stay the same throughout a region, such as `s->a`, into plain variables.

use accc_ir::{
    BinaryOp, Compute, Expr, ExprKind, Module, Origin, StmtKind, Type, VarId, Variable, visit,
};

use crate::region::Region;
use crate::unit::Stores;
use crate::{notation, syntax};

struct Finder<'r> {
    region: &'r Region<'r>,
    stores: Stores,
    found: Vec<Expr>,
}

/// The outermost member places that can be read once, as the region starts.
pub fn find(region: &Region) -> Vec<Expr> {
    let mut finder = Finder {
        region,
        stores: region.unit.stores_of(region.module, &region.compute.body),
        found: Vec::new(),
    };
    visit::statements(&region.compute.body, &mut |stmt| {
        stmt.expressions()
            .into_iter()
            .for_each(|expr| finder.search(expr))
    });
    let sections = crate::reduced_memory::clauses(region).flat_map(|clause| &clause.elements);
    for bound in sections.flat_map(|(first, count)| [first, count]) {
        finder.search(bound);
    }
    finder.found
}

impl Finder<'_> {
    fn search(&mut self, expr: &Expr) {
        if !self.is_steady_member(expr)
            && !self.is_array_on_its_own(expr)
            && !self.is_length_of_vector(expr)
        {
            expr.operands()
                .into_iter()
                .for_each(|operand| self.search(operand));
        } else if !self.found.contains(expr) {
            self.found.push(expr.clone());
        }
    }

    /// Whether it is the address of an array within a record, which a clause names without the record.
    fn is_array_on_its_own(&self, expr: &Expr) -> bool {
        let ExprKind::AddressOf(array) = &expr.kind else {
            return false;
        };
        let ExprKind::Member { record, .. } = &array.kind else {
            return false;
        };
        let root = syntax::root_variable(record);
        let mut items = self.region.visible_items();
        matches!(array.ty, Type::Array { .. })
            && items.any(|it| it.section.base.without_conversions() == expr)
            && root.is_some_and(|it| self.region.item_for(it).is_none())
            && self.is_steady_place(record)
    }

    /// The host works out such a distance, since an end has no mapping to give it a device address.
    fn is_length_of_vector(&self, expr: &Expr) -> bool {
        let ExprKind::Binary(BinaryOp::Subtract, to, from) = &expr.kind else {
            return false;
        };
        let [to, from] = [to, from].map(|side| {
            let pointer = side.without_conversions();
            let (vector, _) = self.region.module.vector_pointer(pointer)?;
            self.is_steady_member(pointer).then_some(vector)
        });
        to.is_some() && to == from
    }

    fn is_steady_member(&self, expr: &Expr) -> bool {
        let is_scalar = expr.ty.is_arithmetic()
            || (expr.ty.is_pointer() && !self.region.unit.may_repoint(expr));
        is_scalar && matches!(expr.kind, ExprKind::Member { .. }) && self.is_steady_place(expr)
    }

    fn is_steady_place(&self, place: &Expr) -> bool {
        match &place.kind {
            ExprKind::Variable(variable) => is_steady(self.region, *variable),
            ExprKind::Member { record, field } => {
                matches!(record.ty, Type::Record(id) if !self.stores.may_change(id, *field))
                    && self.is_steady_place(record)
            }
            ExprKind::Element { base, subscripts } => {
                let is_first = subscripts.iter().all(|subscript| {
                    subscript.index.as_int() == Some(0)
                        && subscript.dimension.lower.as_int() == Some(0)
                });
                is_first
                    && (base
                        .as_variable()
                        .is_some_and(|variable| is_steady(self.region, variable))
                        || self.is_steady_member(base))
            }
            _ => false,
        }
    }
}

/// Whether the variable is the host's, with the host's value throughout the region.
pub fn is_steady(region: &Region, variable: VarId) -> bool {
    matches!(region.module.variables[variable].origin, Origin::Host(_))
        && !region.changed.contains(&variable)
        && !region.lists_private(variable)
        && !region.sites.iter().any(|site| site.lists_private(variable))
        && !region.is_device_pointer(variable)
}

pub fn replace(module: &mut Module, compute: &mut Compute, places: Vec<Expr>) {
    let variables: Vec<VarId> = places
        .iter()
        .map(|place| {
            let variable = Variable::new(
                notation::expression(module, place),
                place.ty.clone(),
                Origin::Path(place.clone()),
                place.span,
            );
            module.variables.add(variable)
        })
        .collect();
    fn replace_in(expr: &mut Expr, places: &[Expr], variables: &[VarId]) {
        let is_member = matches!(
            expr.kind,
            ExprKind::Member { .. }
                | ExprKind::AddressOf(_)
                | ExprKind::Binary(BinaryOp::Subtract, ..)
        );
        match places.iter().position(|place| is_member && place == expr) {
            Some(position) => expr.kind = ExprKind::Variable(variables[position]),
            None => expr
                .operands_mut()
                .into_iter()
                .for_each(|operand| replace_in(operand, places, variables)),
        }
    }
    let mut replace = |expr: &mut Expr| replace_in(expr, &places, &variables);
    for reduction in &mut compute.memory_reductions {
        reduction.expressions_mut().for_each(&mut replace);
    }
    visit::statements_mut(&mut compute.body, &mut |stmt| {
        stmt.expressions_mut().into_iter().for_each(&mut replace);
        if let StmtKind::Loop(counted) = &mut stmt.kind
            && let Some(directive) = &mut counted.directive
        {
            directive.expressions_mut().for_each(&mut replace);
        }
    });
}
