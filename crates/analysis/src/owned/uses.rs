//! Which members of records device code may read or assign, by type.

use std::collections::BTreeSet;

use accc_ir::calls::callees;
use accc_ir::{Callee, Expr, ExprKind, Module, RecordId, Stmt, Type, visit};

use crate::unit::is_local;
use crate::{parted, syntax};

#[derive(Default)]
pub struct Uses {
    /// Those through which a pointer may be followed.
    named: BTreeSet<(RecordId, usize)>,
    /// The pointers among them that are seen to lead to more than one element.
    subscripted: BTreeSet<(RecordId, usize)>,
    /// Those whose fields may be reached without being named, through a cast.
    cast: BTreeSet<RecordId>,
    /// Those that another file's routine gets, and may use to any depth.
    pub handed_out: BTreeSet<RecordId>,
    assigned_fields: BTreeSet<(RecordId, usize)>,
    assigned_records: BTreeSet<RecordId>,
}

/// The record that the type is, holds or points to.
pub fn record_of(ty: &Type) -> Option<RecordId> {
    match ty.element().unwrap_or(ty) {
        Type::Record(id) => Some(*id),
        _ => None,
    }
}

fn field_of(place: &Expr) -> Option<(RecordId, usize)> {
    match &place.kind {
        ExprKind::Member { record, field } => Some((record_of(&record.ty)?, *field)),
        _ => None,
    }
}

impl Uses {
    /// Those of the regions' bodies, and of all that they call.
    pub fn of<'b>(module: &Module, bodies: impl IntoIterator<Item = &'b [Stmt]>) -> Self {
        let (mut uses, mut called) = (Self::default(), BTreeSet::new());
        for body in bodies {
            uses.add(module, body);
            called.extend(callees(body));
        }
        for function in module.reached_from(called) {
            let body = module.functions[function].body.as_deref();
            uses.add(module, body.unwrap_or_default());
        }
        uses
    }

    fn add(&mut self, module: &Module, block: &[Stmt]) {
        visit::statements(block, &mut |stmt| {
            (stmt.expressions().into_iter()).for_each(|it| self.name(module, it));
        });
        visit::expressions(block, &mut |expr| match &expr.kind {
            ExprKind::Element { base, subscripts }
                if subscripts.iter().any(|it| it.index.as_int() != Some(0)) =>
            {
                self.subscripted.extend(field_of(base))
            }
            ExprKind::AddressOf(place) if place.ty.is_pointer() => self.store(module, place),
            ExprKind::Convert(operand) if expr.ty.is_pointer() => {
                self.cast.extend(record_of(&operand.ty))
            }
            ExprKind::Call { callee, arguments } => match callee {
                Callee::Function(id) if module.functions[*id].body.is_none() => {
                    (self.handed_out).extend(arguments.iter().filter_map(|it| record_of(&it.ty)))
                }
                Callee::Library("memcpy" | "memmove" | "memset") => {
                    let target = arguments.first().map(Expr::without_conversions);
                    (self.assigned_records).extend(target.and_then(|it| record_of(&it.ty)))
                }
                _ => {}
            },
            _ => {}
        });
        visit::statements(block, &mut |stmt| {
            syntax::stored_place(stmt).inspect(|place| self.store(module, place));
        });
    }

    /// Notes the members by which a pointer may be followed. A number or a length needs none.
    fn name(&mut self, module: &Module, expr: &Expr) {
        let inert = match &expr.kind {
            ExprKind::Member { .. } if expr.ty.is_arithmetic() => vec![expr],
            ExprKind::Binary(_, one, other) if expr.ty.is_arithmetic() => {
                let sides = [one, other].map(|it| it.without_conversions());
                let are_ends = sides.iter().all(|it| module.vector_pointer(it).is_some());
                let is_one_vector = are_ends && sides[0].operands() == sides[1].operands();
                Vec::from_iter(sides.into_iter().filter(|_| is_one_vector))
            }
            _ => Vec::new(),
        };
        let rest = if inert.is_empty() {
            self.named.extend(field_of(expr));
            expr.operands()
        } else {
            Vec::from_iter((inert.into_iter()).filter_map(|it| parted::records_around(it).last()))
        };
        rest.into_iter().for_each(|it| self.name(module, it));
    }

    fn store(&mut self, module: &Module, place: &Expr) {
        match place.ty {
            _ if is_local(module, place) => {}
            Type::Pointer(_) => self.assigned_fields.extend(field_of(place)),
            _ => self.assigned_records.extend(record_of(&place.ty)),
        }
    }

    pub fn names(&self, member: &Expr) -> bool {
        field_of(member).is_some_and(|it| self.named.contains(&it))
    }

    pub fn subscripts(&self, pointer: &Expr) -> bool {
        field_of(pointer).is_some_and(|it| self.subscripted.contains(&it))
    }

    pub fn may_reach(&self, member: &Expr) -> bool {
        self.names(member) || field_of(member).is_some_and(|it| self.cast.contains(&it.0))
    }

    pub fn assigns(&self, pointer: &Expr) -> bool {
        let mut records = parted::records_around(pointer).filter_map(|it| record_of(&it.ty));
        field_of(pointer).is_some_and(|it| self.assigned_fields.contains(&it))
            || records.any(|it| self.assigned_records.contains(&it))
    }
}
