//! Works out how `host_data` shows each of its variables.

use accc_directive::{Result, unsupported};
use accc_ir::{Construct, ConstructKind, DataAction, DataItem};

use super::Builder;
use crate::host_data::{Holder, View};
use crate::outline::regions::Region;
use crate::outline::scopes::{Category, Meaning};
use crate::splice::Word;
use crate::words::Guard;

impl<'a> Builder<'a, '_> {
    /// Completes a `host_data` construct, or one that stands where device addresses are in use.
    pub(super) fn apply_host_data(
        &mut self,
        region: &Region<'a>,
        construct: &mut Construct,
    ) -> Result<()> {
        // Directives still see the host's variable, so they have its device address to look up.
        let around = region.enclosing_data.iter();
        for view in around.filter_map(|outer| self.views.get(outer)).flatten() {
            for item in &mut construct.data {
                if item.action == DataAction::DevicePointer && item.variable == view.variable {
                    item.action = DataAction::Present;
                }
            }
        }
        if region.is_compute() {
            // Only scalars in `deviceptr` are implicit here, and each construct must find them anew.
            let around = region.enclosing_data.iter();
            let items = around.filter_map(|&outer| self.module.constructs.get(outer));
            let scalars = items
                .flat_map(|outer| &outer.data)
                .filter(|item| item.implicit);
            construct.data.extend(scalars.cloned());
        }
        if let ConstructKind::HostData { cells, .. } = &mut construct.kind {
            let (index, mut views) = (self.module.constructs.len(), Vec::new());
            for (position, item) in construct.data.iter().enumerate() {
                let view = self.view(item, format!("{index}_{position}"))?;
                cells.push(self.host_value(view.words(), Word::Own(view.words()), item.span));
                views.push(view);
            }
            self.views.insert(index, views);
        }
        Ok(())
    }

    fn view(&mut self, item: &DataItem, suffix: String) -> Result<View> {
        let is_polymorphic = self.names_polymorphic(self.namings[&item.variable].written);
        let (naming, scopes) = (&self.namings[&item.variable], &self.outline.scopes);
        let refusal = |what| unsupported(item.span, format!("`use_device` of {what}"));
        let (kind, mut import) = (naming.ty.kind, None);
        let mut element_bytes = naming.ty.bytes();
        let (ty, type_code) = match naming.ty.category {
            Category::Integer => (format!("integer({kind})"), 1),
            Category::Logical => (format!("logical({kind})"), 2),
            Category::Real => (format!("real({kind})"), 3),
            Category::Complex => (format!("complex({kind})"), 4),
            Category::Derived { record, .. } => {
                if naming.host.path.is_empty() && is_polymorphic {
                    return Err(refusal("a polymorphic variable"));
                }
                let (definition, _) = self.records.types[&record];
                let is_visible = matches!(scopes.look_up(self.scope, definition.name),
                    Meaning::Declared(found) if found.key() == definition.key());
                let name = match definition.symbol.origin {
                    _ if is_visible => definition.name.to_owned(),
                    Some((module, name)) => {
                        import = Some(format!("use {module}, only: accc_type_{suffix} => {name}"));
                        format!("accc_type_{suffix}")
                    }
                    None => return Err(refusal("a variable whose type has no name here")),
                };
                (format!("type({name})"), 5)
            }
            Category::Character => {
                let letters = self.module.variables[item.variable].shape.last();
                let length = letters.and_then(|letters| letters.extent.as_ref()?.as_int());
                element_bytes = (length.and_then(|length| length.try_into().ok()))
                    .ok_or_else(|| refusal("a character variable whose length is not constant"))?;
                (format!("character({element_bytes})"), 6)
            }
        };
        let holder = match naming.host.guards.last() {
            Some(Guard::Allocated(path)) if *path == naming.host.path => Holder::Allocatable,
            _ if naming.is_packed => Holder::Packed,
            _ => Holder::Strided,
        };
        let last = naming.bounds.last().and_then(|last| last.upper);
        Ok(View {
            variable: item.variable,
            root: naming.written.to_owned(),
            path: naming.host.path.clone(),
            rank: naming.bounds.len(),
            is_assumed_size: last.is_some_and(|upper| upper.code() == "*"),
            suffix,
            ty,
            import,
            type_code,
            element_bytes,
            holder,
        })
    }
}
