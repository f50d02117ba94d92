//! A class may keep members in the padding at the end of its base. C has them in a union with it.

use accc_ir::{Module, Type as IrType};

use super::Renderer;
use super::record::{Part, size_and_alignment};
use crate::clang::Cursor;

/// Messages leave out members whose names start as those of bases do.
const UNION: &str = "__base_shared";
const TAIL: &str = "__base_tail";

impl<'u> Renderer<'u> {
    /// The member that holds the first of the parts, a base, with those that lie in its tail, and how
    /// many parts that makes. Their names then lead through it.
    pub(super) fn share_tail(
        &mut self,
        parts: &mut [Part<'u>],
        at: Cursor,
    ) -> Option<(String, usize)> {
        let (base, rest) = parts.split_first_mut()?;
        let (size, alignment) = size_and_alignment(base.ty)?;
        let end = base.offset + size;
        let count = rest.iter().take_while(|it| it.offset < end).count();
        if count == 0
            || base.offset % alignment != 0
            || base.cursor.kind() == "FieldDecl"
            || base.ty.is_empty_class()
        {
            return None;
        }
        let (mut members, mut used) = (String::new(), base.offset);
        for part in &rest[..count] {
            let (size, alignment) = size_and_alignment(part.ty)?;
            let fits =
                used <= part.offset && part.offset + size <= end && part.offset % alignment == 0;
            let name = part.name.as_ref().filter(|_| fits)?;
            if used < part.offset {
                members += &format!("char __padding{used}[{}]; ", part.offset - used);
            }
            members += &format!("{}; ", self.declare_writable(part.ty, name, at).ok()?);
            used = part.offset + size;
        }
        let own = self
            .declare_writable(base.ty, base.name.as_ref()?, at)
            .ok()?;
        let union = format!("{UNION}{}", base.offset);
        base.name = (base.name.take()).map(|name| format!("{union}.{name}"));
        base.shares_bytes = true;
        for name in rest[..count].iter_mut().flat_map(|it| &mut it.name) {
            *name = format!("{union}.{TAIL}.{name}");
        }
        Some((
            format!("union {{ {own}; struct {{ {members}}} {TAIL}; }} {union}"),
            count + 1,
        ))
    }
}

pub fn tell_overlays(module: &mut Module) {
    for field in module.records.iter().flat_map(|(_, it)| &it.fields) {
        if let (IrType::Record(id), true) = (&field.ty, field.name.starts_with(UNION)) {
            module.overlays.insert(*id);
        }
    }
}
