//! Prints the part of a stub that hands its region to the stub of its [`Fallback`].

use accc_ir::{Fallback, Origin};
use accc_lower::DevicePlan;

use crate::printer::Printer;

impl Printer<'_> {
    /// Returns from the stub if the fallback has run.
    pub(super) fn fall_back(&mut self, fallback: &Fallback, plan: Option<&DevicePlan>) {
        let call = self.unit.stub(fallback.construct).call;
        self.braces("", |out| {
            out.test_latest(&fallback.tests, plan);
            let mut condition = "!accc_disjoint".to_owned();
            for &reference in &fallback.untestable {
                let address = out.host_address(reference);
                condition += &format!(" || !accc_enabled || accc_acc_is_present({address}, 1)");
            }
            let mut words = String::new();
            for &variable in &call.arguments {
                let word = match out.module.variables[variable].origin {
                    Origin::Host(_) => out.host_address(variable),
                    _ => out.variable(variable),
                };
                words += &format!("(long){word}, ");
            }
            out.line(format!("void {}_(const long *);", call.name));
            out.line(format!(
                "if ({condition}) return {}_((const long[]){{{words}0}});",
                call.name
            ));
        });
    }
}
