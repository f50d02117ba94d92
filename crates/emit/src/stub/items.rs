//! Prints data clauses and overlap tests as the runtime's `accc_item`s.

use accc_ir::{DataAction, DataItem, ExprKind, Extent, Origin, OverlapTest, Section, Type};
use accc_lower::ItemUse;

use crate::names::quoted;
use crate::printer::Printer;

impl Printer<'_> {
    /// Declares `accc_items`, and gives their number.
    pub(super) fn items<'i>(
        &mut self,
        items: impl Iterator<Item = (&'i DataItem, ItemUse)>,
        flag: Option<&str>,
    ) -> usize {
        let mut count = 0;
        self.line("accc_item accc_items[] = {");
        self.indented(|out| {
            for (item, usage) in items {
                let line = out.item(item, usage, flag);
                out.line(line);
                count += 1;
            }
        });
        self.line("};");
        count
    }

    fn item(&mut self, item: &DataItem, usage: ItemUse, flag: Option<&str>) -> String {
        let action = match (usage, item.action) {
            (ItemUse::Find, _) | (_, DataAction::UseDevice) => "FIND",
            (ItemUse::Private, _) => "PRIVATE",
            (ItemUse::FirstPrivate, _) => "FIRST_PRIVATE",
            (_, DataAction::Link) => "FIND",
            (_, DataAction::NoCreate) => "PRESENT",
            (_, DataAction::Attach | DataAction::Detach) => "ATTACH",
            (_, DataAction::Copy) => "COPY",
            (_, DataAction::CopyIn) => "COPY_IN",
            (_, DataAction::CopyOut) => "COPY_OUT",
            (_, DataAction::Create) => "CREATE",
            (_, DataAction::Present | DataAction::DevicePointer) => "PRESENT",
            (_, DataAction::Delete) => "DELETE",
            (_, DataAction::UpdateSelf) => "UPDATE_SELF",
            (_, DataAction::UpdateDevice) => "UPDATE_DEVICE",
        };
        let extent = match item.section.extent {
            Extent::Exact => None,
            Extent::UpperBound => Some("ACCC_FLAG_UPPER_BOUND"),
            Extent::Rows => Some("ACCC_FLAG_UPPER_BOUND | ACCC_FLAG_END_ROWS_USED"),
            Extent::Unknown => Some("ACCC_FLAG_UNKNOWN_EXTENT"),
        };
        let has_lengths = self.module.notation == accc_ir::Notation::C
            && !item.implicit
            && !item.section.ranges.is_empty();
        let is_steady = (self.module.steady_sources).contains(&(item.span, item.variable));
        let is_vector = item.pointer.as_ref().is_some_and(|pointer| {
            matches!(&pointer.kind, ExprKind::AddressOf(place)
                if matches!(self.module.vector_pointer(place), Some((_, 0))))
        });
        let is_span = item.pointer.as_ref().is_some_and(|pointer| {
            matches!(&pointer.kind, ExprKind::AddressOf(place) if self.module.is_counted(place))
        });
        let flags = [
            is_span.then_some("ACCC_FLAG_SPAN"),
            is_vector.then_some("ACCC_FLAG_VECTOR"),
            (self.is_checked() && self.module.notation == accc_ir::Notation::Fortran)
                .then_some("ACCC_FLAG_FORTRAN"),
            is_steady.then_some("ACCC_FLAG_STEADY_SOURCE"),
            (has_lengths && usage == ItemUse::Clause).then_some("ACCC_FLAG_STATED_LENGTHS"),
            flag,
            extent,
            (item.action == DataAction::NoCreate).then_some("ACCC_FLAG_IF_PRESENT"),
            item.modifiers.always_in.then_some("ACCC_FLAG_ALWAYS_IN"),
            item.modifiers.always_out.then_some("ACCC_FLAG_ALWAYS_OUT"),
            item.modifiers.zero.then_some("ACCC_FLAG_ZERO"),
            item.modifiers.capture.then_some("ACCC_FLAG_CAPTURE"),
            (item.modifiers.only_if_absent).then_some("ACCC_FLAG_ONLY_IF_ABSENT"),
            (item.modifiers.keeps_neighbours).then_some("ACCC_FLAG_KEEPS_NEIGHBOURS"),
            item.modifiers.attaches.then_some("ACCC_FLAG_ATTACHES"),
            (item.modifiers.follows_containers).then_some("ACCC_FLAG_CONTAINERS"),
            (item.modifiers.has_present_members).then_some("ACCC_FLAG_PRESENT_MEMBERS"),
            item.modifiers.may_dangle.then_some("ACCC_FLAG_MAY_DANGLE"),
            item.implicit.then_some("ACCC_FLAG_IMPLICIT"),
            (usage == ItemUse::Result).then_some("ACCC_FLAG_RESULT"),
        ];
        let flags: Vec<&str> = flags.into_iter().flatten().collect();
        let base = format!("(void *){}", self.operand(&item.section.base));
        let mut fields = format!(
            ".name = {}, .action = ACCC_ACTION_{action}, {}",
            quoted(self.unit.map.reworded(&item.text)),
            self.section(&item.section, &base, super::ahead::is_inferred(item))
        );
        if !flags.is_empty() {
            fields += &format!(", .flags = {}", flags.join(" | "));
        }
        if (self.module.copies_deep || item.modifiers.follows_containers)
            && let Some(table) = crate::members::table_behind(self.module, &item.section.base.ty)
        {
            fields += &format!(", .members = {table}");
        }
        if let Some(pointer) = &item.pointer {
            if let Some(descriptor @ Type::Record(_)) = pointer.ty.element() {
                let bytes = descriptor.bytes(&self.module.records).unwrap_or(0);
                fields += &format!(", .descriptor_bytes = {bytes}");
            }
            // A path's address is already worked out, with its null parents allowed for.
            let is_path = item.is_direct
                && matches!(self.module.variables[item.variable].origin, Origin::Path(_));
            fields += &format!(
                ", .pointer = (void **){}",
                if is_path {
                    self.host_address(item.variable)
                } else {
                    self.operand(pointer)
                }
            );
        }
        format!("{{{fields}}},")
    }

    fn section(&mut self, section: &Section, base: &str, is_inferred: bool) -> String {
        self.reads_fetched = is_inferred;
        let ranges: Vec<String> = section
            .ranges
            .iter()
            .enumerate()
            .map(|(position, range)| {
                let [start, count, stride] = [&range.start, &range.count, &range.stride_bytes]
                    .map(|part| self.as_long(part));
                // Messages speak only of the slowest dimension, but for a comparison's or the checker's.
                let lower = (range.lower.as_ref())
                    .filter(|_| position == 0 || self.unit.compares || self.module.is_checked);
                let lower = lower.map_or("0".into(), |lower| self.as_long(lower));
                format!(
                    "{{{start}, {count}, {stride}, {}, (int)({lower})}}",
                    u8::from(range.holds_pointers)
                )
            })
            .collect();
        self.reads_fetched = false;
        let fields = format!(".base = {base}, .element_bytes = {}", section.element_bytes);
        match ranges.len() {
            0 => fields,
            rank => format!(
                "{fields}, .rank = {rank}, .ranges = (accc_range[]){{{}}}",
                ranges.join(", ")
            ),
        }
    }

    /// Declares `accc_disjoint`, which is true if every test passes.
    pub(super) fn overlap_tests(&mut self, tests: &[OverlapTest]) {
        let mut fetched = self.fetched.iter();
        match fetched.any(|it| self.module.variables[*it].ty.is_pointer()) {
            true => self.line("int accc_disjoint = accc_has_targets;"),
            false => self.line("int accc_disjoint = 1;"),
        }
        for test in tests {
            let passes = self.overlap_test(test);
            self.line(format!("accc_disjoint = accc_disjoint && ({passes});"));
        }
    }

    fn overlap_test(&mut self, test: &OverlapTest) -> String {
        let mut describe = |section: &Section| {
            let base = self.latest_base(section);
            let item = format!("&(accc_item){{{}}}", self.section(section, &base, true));
            (base, item)
        };
        let (base, first) = describe(&test.first);
        let Some(other) = &test.second else {
            return format!("accc_rt_disjoint({first}, 0)");
        };
        let (other_base, second) = describe(other);
        let in_place = match test.same_base_is_safe {
            true => format!("{base} == {other_base} || "),
            false => String::new(),
        };
        let is_single = |it: &Section| it.ranges.is_empty() && it.extent == Extent::Exact;
        if is_single(&test.first) && is_single(other) {
            let (bytes, other_bytes) = (test.first.element_bytes, other.element_bytes);
            return format!(
                "{in_place}{base} + {bytes} <= {other_base} || {other_base} + {other_bytes} <= {base}"
            );
        }
        format!("{in_place}accc_rt_disjoint({first}, {second})")
    }
}
