//! Jumps out of loops. After `if (i > j) break;`, the failed test alone says which iterations run.

use std::rc::Rc;

use super::{LoopSurvey, Survey, Surveyor};
use crate::address::Access;
use crate::guard::{Doubt, Guard};
use crate::poly::Poly;

impl Surveyor<'_, '_> {
    /// The one test between here and the head of a loop, which has `depth` loops around it, if it
    /// holds in every iteration after one in which it does.
    pub(super) fn lasting_test(&self, left: &LoopSurvey, depth: usize) -> Option<Rc<Guard>> {
        let [test] = self.state.guards.0.get(left.outer_guards + 1..)? else {
            return None;
        };
        let direction = left.direction?;
        let lasts = |fact: &Poly| {
            fact.slope(left.index).is_some_and(|(slope, rest)| {
                slope * direction >= 0 && self.survey.symbols.depth([&rest]) <= depth
            })
        };
        let is_lasting =
            !test.is_range && test.doubt == Doubt::None && test.cases.iter().flatten().all(lasts);
        is_lasting.then(|| test.clone())
    }
}

impl Survey<'_> {
    /// How far jumps out of its loops may keep the access from being made where its guards hold.
    pub fn exit_doubt(&self, access: &Access) -> Doubt {
        let has_failed = |test: &Rc<Guard>| {
            let mut arms = access
                .guards
                .0
                .iter()
                .filter_map(|guard| self.arms.get(&Rc::as_ptr(guard)));
            arms.any(|[holds, _]| Rc::ptr_eq(holds, test))
        };
        let exits = access
            .loops
            .iter()
            .flat_map(|number| &self.loops[*number].exits);
        let doubts = exits.map(|(doubt, test)| match test {
            Some(test) if has_failed(test) => Doubt::Data,
            _ => *doubt,
        });
        doubts.max().unwrap_or_default()
    }
}
