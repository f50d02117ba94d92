//! Pointers in records whose types tell how much they lead to, as in C++'s containers and references.

use crate::{BinaryOp, Expr, ExprKind, Module, Type};

/// The fields that lead from a record to one of its members, outermost first.
pub type FieldPath = Vec<usize>;

#[derive(Clone, Debug)]
pub struct SizedPointer {
    pub path: FieldPath,
    pub length: Length,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Length {
    One,
    /// This member counts the elements.
    Count(FieldPath),
    /// This member points past the last.
    End(FieldPath),
}

impl Module {
    /// The member of the record at the end of these fields.
    pub fn member_at(&self, record: &Expr, path: &[usize]) -> Expr {
        path.iter().fold(record.clone(), |record, &field| {
            let Type::Record(id) = record.ty else {
                unreachable!("only a record has fields")
            };
            let (ty, span) = (self.records[id].fields[field].ty.clone(), record.span);
            let record = Box::new(record);
            Expr::new(ExprKind::Member { record, field }, ty, span)
        })
    }

    pub fn sized_pointers_of(&self, ty: &Type) -> &[SizedPointer] {
        match ty {
            Type::Record(id) => self.sized_pointers.get(id).map_or(&[], Vec::as_slice),
            _ => &[],
        }
    }

    /// The record around the place that tells how much its pointer leads to, and what it tells.
    fn sized_pointer<'e>(&self, place: &'e Expr) -> Option<(&'e Expr, &SizedPointer)> {
        let (mut path, mut outer) = (FieldPath::new(), place);
        loop {
            let ExprKind::Member { record, field } = &outer.kind else {
                return None;
            };
            path.insert(0, *field);
            outer = record;
            let mut pointers = self.sized_pointers_of(&outer.ty).iter();
            if let Some(found) = pointers.find(|it| it.path == path) {
                return Some((outer, found));
            }
        }
    }

    /// Whether the place holds the pointer of a span or its like.
    pub fn is_counted(&self, place: &Expr) -> bool {
        (self.sized_pointer(place)).is_some_and(|(_, it)| matches!(it.length, Length::Count(_)))
    }

    /// How many elements the pointer in this place leads to, if a record around it tells.
    pub fn length_behind(&self, place: &Expr) -> Option<Expr> {
        let (outer, SizedPointer { path, length }) = self.sized_pointer(place)?;
        let number = |path| self.member_at(outer, path).convert(&Type::I64);
        let constant = |value: u64| Expr::int(value, Type::I64, place.span);
        Some(match length {
            Length::One => constant(1),
            Length::Count(count) => number(count),
            Length::End(end) => Expr::binary(
                BinaryOp::Divide,
                Expr::binary(BinaryOp::Subtract, number(end), number(path)),
                constant(place.ty.element()?.bytes(&self.records)?.max(1)),
            ),
        })
    }
}
