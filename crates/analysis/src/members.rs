//! Turns members that stay the same throughout a region, such as `s->a`, into plain variables.

use accc_ir::{
    BinaryOp, Compute, Expr, ExprKind, Module, Notation, Origin, StmtKind, Subscript, Type, VarId,
    Variable, visit,
};

use crate::region::Region;
use crate::syntax::Variables;
use crate::unit::Stores;
use crate::{make, notation, parted, syntax};

struct Finder<'r> {
    region: &'r Region<'r>,
    stores: Stores,
    found: Vec<Expr>,
    /// The variables that are used otherwise than through what is found.
    remaining: Variables,
}

/// The outermost member places that can be read once, as the region starts.
pub fn find(region: &Region) -> Vec<Expr> {
    let mut finder = Finder {
        region,
        stores: region.unit.stores_of(region.module, &region.compute.body),
        found: Vec::new(),
        remaining: Variables::new(),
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
    // A record that is needed whole keeps its members, which analysis would take for other memory.
    let is_in_remaining = |address: &Expr| {
        let whole = parted::records_around(address.operands()[0]).last();
        whole.is_some_and(|whole| match parted::holder(whole) {
            Some(variable) => finder.remaining.contains(&variable),
            // It lies behind a member of an object that a clause names.
            None => syntax::root_variable(whole).is_some_and(|root| {
                region.item_for(root).is_some()
                    && (finder.remaining.contains(&root)
                        || whole.operands().iter().any(|it| finder.found.contains(it)))
            }),
        })
    };
    let is_kept = |it: &&Expr| !(matches!(it.kind, ExprKind::AddressOf(_)) && is_in_remaining(it));
    finder.found.iter().filter(is_kept).cloned().collect()
}

impl Finder<'_> {
    fn search(&mut self, expr: &Expr) {
        let place = match &expr.kind {
            _ if self.is_steady_member(expr) || self.is_length_of_vector(expr) => expr.clone(),
            ExprKind::AddressOf(part) if self.is_on_its_own(part) && part.ty.is_aggregate() => {
                expr.clone()
            }
            // The address of a number may be used to reach its neighbours.
            ExprKind::AddressOf(part) if self.is_on_its_own(part) => {
                return self.remaining.extend(part.variables());
            }
            _ if self.is_on_its_own(expr) => expr.clone().address(),
            ExprKind::Variable(variable) => return self.remaining.extend([*variable]),
            _ => return expr.operands().into_iter().for_each(|it| self.search(it)),
        };
        if !self.found.contains(&place) {
            self.found.push(place);
        }
    }

    /// Whether it is a member at a fixed address, which may be on the device without its record.
    fn is_on_its_own(&self, member: &Expr) -> bool {
        let whole = parted::records_around(member).last();
        parted::is_part(self.region, member)
            && whole.is_some_and(|it| self.is_steady_place(it) || self.is_fixed_element(it))
    }

    fn is_fixed_element(&self, place: &Expr) -> bool {
        let ExprKind::Element { base, subscripts } = &place.kind else {
            return false;
        };
        let array = match &base.kind {
            ExprKind::AddressOf(array) => array,
            _ => base,
        };
        self.region.module.notation == Notation::C
            && subscripts.iter().all(|it| it.index.as_int().is_some())
            && (array.as_variable()).is_some_and(|it| is_steady(self.region, it))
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
                    // A store to its neighbour marks the records around both.
                    && (self.is_steady_place(record) || self.is_on_its_own(place))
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

pub fn variable_for(module: &mut Module, place: Expr) -> VarId {
    let named = match &place.kind {
        ExprKind::AddressOf(part) => part,
        _ => &place,
    };
    let (name, ty, span) = (
        notation::expression(module, named),
        place.ty.clone(),
        place.span,
    );
    (module.variables).add(Variable::new(name, ty, Origin::Path(place), span))
}

pub fn replace(module: &mut Module, compute: &mut Compute, places: Vec<Expr>) {
    let variables = Vec::from_iter(places.iter().map(|it| variable_for(module, it.clone())));
    fn replace_in(expr: &mut Expr, places: &[Expr], variables: &[VarId]) {
        let is_member = matches!(
            expr.kind,
            ExprKind::Member { .. }
                | ExprKind::AddressOf(_)
                | ExprKind::Binary(BinaryOp::Subtract, ..)
        );
        let is_address =
            |place: &Expr| matches!(&place.kind, ExprKind::AddressOf(part) if **part == *expr);
        match places
            .iter()
            .position(|place| is_member && (place == expr || is_address(place)))
        {
            Some(position) if places[position] == *expr => {
                expr.kind = ExprKind::Variable(variables[position])
            }
            Some(position) => {
                let (kind, ty) = (
                    ExprKind::Variable(variables[position]),
                    places[position].ty.clone(),
                );
                let first = Subscript::flat(make::integer(0, expr.span));
                *expr = Expr::new(kind, ty, expr.span).element(vec![first]);
            }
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
