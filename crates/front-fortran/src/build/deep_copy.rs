//! Lists, for `-gpu=deepcopy`, the components through which each derived type leads to other storage.

use std::collections::BTreeMap;

use accc_ir::{DeepMember, RecordId, Span};

use super::Builder;
use super::variables::declared_bounds;
use crate::outline::scopes::TypeSpec;

impl Builder<'_, '_> {
    pub(crate) fn list_deep_members(&mut self) {
        let mut lists: BTreeMap<RecordId, Vec<DeepMember>> = BTreeMap::new();
        // Laying a type out names the types of its components.
        loop {
            let mut named = Vec::from_iter(self.records.types.keys().copied());
            named.retain(|record| !lists.contains_key(record));
            if named.is_empty() {
                break;
            }
            named.sort();
            for record in named {
                lists.insert(record, self.deep_members(record));
            }
        }
        // A type held in place matters only if it leads somewhere itself.
        loop {
            let count = lists.len();
            lists.retain(|_, members| !members.is_empty());
            if lists.len() == count {
                break;
            }
            let kept = Vec::from_iter(lists.keys().copied());
            let is_kept = |record| kept.binary_search(&record).is_ok();
            for members in lists.values_mut() {
                members.retain(|it| it.inline_count == 0 || it.record.is_some_and(is_kept));
            }
        }
        (self.module.deep_members, self.module.copies_deep) = (lists, true);
    }

    /// Components that device code cannot use, such as polymorphic ones, are left out.
    fn deep_members(&mut self, record: RecordId) -> Vec<DeepMember> {
        self.derived(record);
        let components = self.components(self.records.types[&record].1);
        let fields = self.module.records[record].fields.clone();
        let mut members = Vec::new();
        for (component, field) in components.iter().zip(fields) {
            let symbol = component.symbol;
            let is_polymorphic = matches!(symbol.ty, Some(TypeSpec::Polymorphic(_)));
            let Some(ty) = self
                .declared_type(component, Span::default())
                .ok()
                .filter(|_| {
                    !is_polymorphic && symbol.unsupported.is_none() && symbol.length.is_none()
                })
            else {
                continue;
            };
            let whole_bytes = field.ty.bytes(&self.module.records).unwrap_or(0);
            if ty.bytes() > 0 && (symbol.is_deferred() || ty.record().is_some() && whole_bytes > 0)
            {
                members.push(DeepMember {
                    name: field.name,
                    offset: field.offset,
                    inline_count: if symbol.is_deferred() {
                        0
                    } else {
                        whole_bytes / ty.bytes()
                    },
                    element_bytes: ty.bytes(),
                    rank: declared_bounds(&symbol).len(),
                    kind: accc_ir::MemberKind::Component {
                        is_packed: symbol.is_packed(),
                    },
                    record: ty.record(),
                });
            }
        }
        members
    }
}
