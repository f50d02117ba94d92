//! Prints the tables by which the runtime copies what records lead to.

use accc_ir::{MemberKind, Module, RecordId, Type};
use accc_source::SourceMap;

use crate::names::quoted;

/// The table of a record that leads to other storage.
fn table(module: &Module, record: RecordId) -> Option<String> {
    (module.deep_members.contains_key(&record)).then(|| format!("accc_members_{}", record.index()))
}

/// The same for the elements of a section that starts at a pointer of this type.
pub fn table_behind(module: &Module, mut ty: &Type) -> Option<String> {
    while let Some(element) = ty.element() {
        ty = element;
    }
    match ty {
        Type::Record(record) => table(module, *record),
        _ => None,
    }
}

fn kind(kind: MemberKind) -> &'static str {
    match kind {
        MemberKind::Component { is_packed: false } => "0",
        MemberKind::Component { is_packed: true } => "ACCC_MEMBER_PACKED",
        MemberKind::Single => "ACCC_MEMBER_SINGLE",
        MemberKind::Counted => "ACCC_MEMBER_COUNTED",
        MemberKind::Vector => "ACCC_MEMBER_VECTOR",
    }
}

pub fn tables(module: &Module, map: &SourceMap) -> String {
    // Types may lead to each other, so all are declared first.
    let (mut declarations, mut definitions) = (String::new(), String::new());
    for (&record, members) in &module.deep_members {
        let name = table(module, record).unwrap_or_default();
        let head = format!("static const accc_member {name}[{}]", members.len() + 1);
        declarations += &format!("{head};\n");
        definitions += &format!("{head} = {{\n");
        for member in members {
            let inner = member.record.and_then(|record| table(module, record));
            definitions += &format!(
                "    {{{}, {}, {}, {}, {}, {}, {}}},\n",
                quoted(map.reworded(&member.name)),
                member.offset,
                member.inline_count,
                member.element_bytes,
                member.rank,
                kind(member.kind),
                inner.as_deref().unwrap_or("0")
            );
        }
        definitions += "};\n";
    }
    declarations + &definitions
}
