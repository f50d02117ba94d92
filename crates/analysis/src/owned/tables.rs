//! The tables by which the runtime finds the containers in an array of objects.

use std::collections::BTreeMap;

use accc_ir::{DeepMember, Expr, Length, MemberKind, Module, RecordId, Span, Type};

use super::search::{Found, pointers_in};
use super::uses::{Uses, record_of};
use crate::region::compute_of;
use crate::{notation, offsets};

/// A table serves every region of the file. Records with nothing to follow have none.
pub fn tables(module: &Module) -> BTreeMap<RecordId, Vec<DeepMember>> {
    let computes = module.constructs.iter().filter_map(compute_of);
    let uses = Uses::of(module, computes.map(|it| &it.body[..]));
    let tables = (module.records.iter()).map(|(id, _)| (id, table(module, &uses, id)));
    tables.filter(|(_, members)| !members.is_empty()).collect()
}

pub fn table(module: &Module, uses: &Uses, record: RecordId) -> Vec<DeepMember> {
    let object = Expr::int(0, Type::Record(record).pointer_to(), Span::default());
    let found = pointers_in(module, uses, &object.element(Vec::new()), false);
    let kept = found.into_iter().filter(|it| !uses.assigns(&it.place));
    kept.filter_map(|it| member(module, record, it)).collect()
}

/// Its members have no names that the program knows.
fn is_container(module: &Module, record: RecordId) -> bool {
    let pointers = module.sized_pointers_of(&Type::Record(record));
    pointers.iter().any(|it| it.length != Length::One)
}

fn member(module: &Module, record: RecordId, Found { place, length }: Found) -> Option<DeepMember> {
    let (_, offset) = offsets::origins(module, &place.clone().address()).last()?;
    let path = notation::expression(module, &place);
    let name = match is_container(module, record) {
        true => "inner container".to_owned(),
        false => path.replacen("0->", &format!("{}.", module.records[record].name), 1),
    };
    Some(DeepMember {
        name,
        offset: offset.try_into().ok()?,
        inline_count: 0,
        element_bytes: place.ty.element()?.bytes(&module.records)?,
        rank: 0,
        kind: match length? {
            Length::One => MemberKind::Single,
            Length::Count(_) => MemberKind::Counted,
            Length::End(_) => MemberKind::Vector,
        },
        record: record_of(&place.ty),
    })
}
