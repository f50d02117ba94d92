//! Words the directive that would fix a fault.

use accc_abi::{ACCESS_FORTRAN, ACCESS_LOCAL};

use super::outdated::{Outdated, Part};
use super::queues::HOST;
use super::report::Cause;
use super::sites::Site;
use super::variables::Variable;
use super::wording::Wording;
use crate::session::INITIAL_DEFAULT_QUEUE;

impl Wording<'_> {
    fn directive(&self, text: &str) -> String {
        let flags = [self.access.site, self.finding.other].map(|it| self.checker.sites.flags(it));
        match self.variable.is_some_and(Variable::is_fortran)
            || (flags[0] | flags[1]) & ACCESS_FORTRAN != 0
        {
            true => format!("`!$acc {text}`"),
            false => format!("`#pragma acc {text}`"),
        }
    }

    /// The member of a single record, if a kernel names it with no subscript.
    fn member(&self) -> Option<String> {
        let is_single = self.variable?.extents().iter().all(|&it| it == 1);
        let is_member = |it: &String| it.contains(['.', '%', '>']) && !it.contains(['[', '(']);
        self.spelling().filter(|it| is_single && is_member(it))
    }

    fn update(&self, outdated: &Outdated, side: &str, place: &str) -> String {
        let wait = if outdated.is_pending { " wait" } else { "" };
        let update = |list: &str| self.directive(&format!("update {side}({list}){wait}"));
        match &outdated.part {
            Part::Whole => format!("put {} {place}", update(&self.name())),
            Part::Sections(list) if outdated.may_copy_all => format!(
                "put {} {place}; all of `{}` may go if only one side writes it",
                update(list),
                self.name()
            ),
            Part::Sections(list) => format!("put {} {place}", update(list)),
            Part::Scattered(one) => format!(
                "put {} {place}, and the like for each of many more parts; the values between them must stay",
                update(one)
            ),
            Part::Unknown if let Some(member) = self.member() => {
                format!("put {} {place}", update(&member))
            }
            Part::Unknown => format!(
                "put {} {place}, cut to the part that changed if both sides write it",
                update(&self.name())
            ),
        }
    }

    /// A member function may have named the data, and the fix belong somewhere else.
    pub fn fix(&self, outdated: &Outdated) -> String {
        let remedy = self.remedy(outdated);
        let elsewhere = if remedy.contains("(this->") {
            "the object's name and a dot for `this->`"
        } else if remedy.contains("(this[") {
            "the object's name for `this` and its section"
        } else {
            return remedy;
        };
        format!("{remedy}; outside a member function, write {elsewhere}")
    }

    fn remedy(&self, outdated: &Outdated) -> String {
        let (name, site) = (self.name(), self.access.site);
        let update = |side, place| self.update(outdated, side, place);
        match self.finding.cause {
            Cause::StaleOnHost => update("self", "before the loop or statement that reads it"),
            Cause::StaleOnDevice => update("device", "before the kernel"),
            Cause::LeftBehind => format!(
                "{}; or use `copy` for it, if the host writes none of it meanwhile",
                update("self", "before its data ends")
            ),
            Cause::Lost => match self.site(self.finding.other) {
                Site::Kernel { .. } => update("self", "after the kernel that writes it"),
                _ => update("device", "after the loop or statement that writes it"),
            },
            Cause::Unset => format!("{}; or let a `copyin` or `copy` clause create it", update("device", "before the kernel")),
            Cause::Clobbered => format!(
                "use `copy({name})` or `copyin({name})` to put it on the device, or copy back only what is set"
            ),
            Cause::UnsetOwn => "set it first, or use `firstprivate` if it should start with the value from outside".to_owned(),
            Cause::StalePointer => {
                let pointer = self.member().unwrap_or_else(|| "...".to_owned());
                format!(
                    "put {} before the host's write, and {} after it",
                    self.directive(&format!("exit data detach({pointer})")),
                    self.directive(&format!("enter data attach({pointer})"))
                )
            }
            Cause::Astray { .. } => "correct the subscript, the loop's bounds or the array's size".to_owned(),
            Cause::BeyondBlock { .. } => match self.variable.is_some_and(Variable::is_fortran) {
                true => "correct the bounds of the section, or of the dummy argument".to_owned(),
                false => "correct the section: it is `[first:length]`, counted in elements".to_owned(),
            },
            Cause::Departed => "keep the data on the device for as long as its device address is used".to_owned(),
            Cause::DevicePointer => "give the address only to kernels and to libraries for the device; the host needs a copy".to_owned(),
            Cause::Outside => "widen the section in the data clause, or correct the subscript".to_owned(),
            Cause::HostPointer => format!(
                "name what it points to in {}, after whatever holds the pointer",
                self.directive("enter data copyin(...)")
            ),
            Cause::Race { is_in_one_loop: false, .. } => {
                "gangs do not wait for each other: end the `parallel` region between the two, or use `kernels`".to_owned()
            }
            Cause::Race { .. } if self.checker.sites.flags(site) & ACCESS_LOCAL != 0 => {
                format!("give the loop `private({name})`, a `reduction` clause or `seq`")
            }
            Cause::Race { .. } => format!(
                "put {} before each access, or give the loop a `reduction`, `private` or `seq` clause",
                self.directive("atomic")
            ),
            Cause::Unordered { queue, .. } => {
                let wait = match self.checker.queues.number(queue) {
                    INITIAL_DEFAULT_QUEUE => "wait".to_owned(),
                    number => format!("wait({number})"),
                };
                match self.checker.queues.current {
                    HOST => format!("put {} before it", self.directive(&wait)),
                    _ => format!("add `{wait}` to its directive, or use one queue for both"),
                }
            }
            Cause::Freed => format!(
                "put {} before it, or end the data region first",
                self.directive(&format!("exit data delete({name})"))
            ),
        }
    }
}
