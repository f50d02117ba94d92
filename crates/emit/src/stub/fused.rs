//! Prints the part of a stub that runs its region and the following ones as one.

use accc_ir::ConstructKind;
use accc_lower::Fused;

use super::compute::lie_apart;
use crate::printer::Printer;

impl<'e> Printer<'e> {
    /// Returns from the stub if the region's work is done, by it or by an earlier one. `when_done`
    /// prints what must come before that.
    pub(super) fn take_part_in_fusion(&mut self, index: usize, when_done: &dyn Fn(&mut Self)) {
        match self.unit.program.fused.range(..=index).next_back() {
            Some((&first, fused)) if first == index => {
                self.braces("", |out| out.fused(index, fused, when_done))
            }
            Some((first, fused)) if index < first + fused.regions => {
                self.braces("if (accc_regions_done)", |out| {
                    when_done(out);
                    out.line("accc_regions_done--;");
                    out.line("return;");
                })
            }
            _ => {}
        }
        self.reads_host = true;
    }

    fn fused(&mut self, first: usize, fused: &'e Fused, when_done: &dyn Fn(&mut Self)) {
        let regions = &self.module.constructs[first..first + fused.regions];
        let overlap_tests: Vec<_> = (regions.iter())
            .flat_map(|region| match &region.kind {
                ConstructKind::Compute(compute) => compute.overlap_tests.clone(),
                _ => Vec::new(),
            })
            .collect();
        self.test_latest(&overlap_tests, Some(&fused.plan));
        let count = self.items(
            fused.plan.items.iter().map(|(item, usage)| (item, *usage)),
            None,
        );
        let mut head = "if (accc_disjoint".to_owned();
        for condition in &fused.conditions {
            head += &format!(" && {}", self.operand(condition));
        }
        let mut placed = lie_apart(&fused.apart);
        for (one, other) in &fused.same {
            placed += &format!(" && accc_items[{one}].device == accc_items[{other}].device");
        }
        let items = format!("&accc_here, accc_items, {count}");
        // Only opening the region settles the addresses. Testing before spares it a vain opening.
        self.braces(
            format!("{head} && accc_rt_may_fuse({items}) && {placed})"),
            |out| {
                out.line(format!("accc_rt_compute_begin({items}, accc_queue);"));
                out.line(format!("const int accc_fuses = {placed};"));
                out.braces("if (accc_fuses)", |out| {
                    _ = out.device_versions(&fused.plan)
                });
                out.line(format!("accc_rt_compute_end({items}, accc_queue);"));
                out.braces("if (accc_fuses)", |out| {
                    out.reads_host = true;
                    when_done(out);
                    out.line(format!("accc_regions_done = {};", fused.regions - 1));
                    out.line("return;");
                });
            },
        );
    }
}
