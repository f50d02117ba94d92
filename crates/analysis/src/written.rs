//! The bytes of a variable that have surely been written whenever a read of it is reached.

use std::collections::HashMap;
use std::rc::Rc;

use crate::address::Access;
use crate::coverage;
use crate::guard::{Doubt, Guard};
use crate::poly::Poly;
use crate::survey::Survey;

/// How many times the two arms of an `if` are put together, for one read.
const MAX_JOINS: usize = 400;

/// Bytes that have been written, in the current iteration of the `depth` outermost loops.
pub struct Run {
    pub first: Poly,
    pub end: Poly,
    pub depth: usize,
}

/// A run that is written if the `guards` hold, which the read does not share. The ranges among
/// them are those of `loops`.
struct Guarded<'s> {
    run: Run,
    guards: &'s [Rc<Guard>],
    loops: &'s [usize],
}

/// `earlier` are the accesses to the variable that come before the read in the text.
pub fn before(survey: &Survey, earlier: &[&Access], read: &Access) -> Vec<Run> {
    let facts = read.guards.facts();
    let (mut runs, mut joins_left) = (Vec::new(), MAX_JOINS);
    let mut in_arm = HashMap::<*const Guard, Vec<Run>>::new();
    for write in earlier {
        let mut pending = Vec::from_iter(Guarded::of(write, read));
        while let Some(next) = pending.pop() {
            let Some(Guarded { run, guards, loops }) = next.swept(survey, &facts) else {
                continue;
            };
            let Some((arm, guards)) = guards.split_last() else {
                let is_fixed = survey.symbols.depth([&run.first]) <= run.depth;
                runs.extend(is_fixed.then_some(run));
                continue;
            };
            let Some([other_arm, _]) = survey.arms.get(&Rc::as_ptr(arm)) else {
                in_arm.entry(Rc::as_ptr(arm)).or_default().push(run);
                continue;
            };
            let others = in_arm.get(&Rc::as_ptr(other_arm)).into_iter().flatten();
            for run in others
                .filter_map(|other| run.shared(other))
                .take(joins_left)
            {
                joins_left -= 1;
                pending.push(Guarded { run, guards, loops });
            }
        }
    }
    runs
}

impl Run {
    /// The bytes that are in both, if the ends of the two lie fixed distances apart.
    fn shared(&self, other: &Self) -> Option<Self> {
        let later = (&other.first - &self.first).as_constant()?.max(0);
        let sooner = (&other.end - &self.end).as_constant()?.min(0);
        let (first, end) = (self.first.plus(later), self.end.plus(sooner));
        let is_empty = (&end - &first)
            .as_constant()
            .is_some_and(|bytes| bytes <= 0);
        let depth = self.depth.min(other.depth);
        (!is_empty).then_some(Self { first, end, depth })
    }
}

impl<'s> Guarded<'s> {
    fn of(write: &'s Access, read: &Access) -> Option<Self> {
        let first = write
            .stored
            .and(write.address.offset.as_ref())?
            .total_bytes();
        let common = write.loops.iter().zip(&read.loops);
        let depth = common.take_while(|(a, b)| a == b).count();
        let guards = &write.guards.0[write.guards.shared(&read.guards)..];
        let loops = &write.loops[depth..];
        let end = first.plus(write.bytes);
        let run = Run { first, end, depth };
        let ranges = guards.iter().filter(|guard| guard.is_range).count();
        (ranges == loops.len()).then_some(Self { run, guards, loops })
    }

    /// After all the iterations of the loops that are directly around it.
    fn swept(self, survey: &Survey, facts: &[Poly]) -> Option<Self> {
        let innermost = self.guards.iter().rev();
        let count = innermost.take_while(|guard| guard.is_range).count();
        let (guards, ranges) = self.guards.split_at(self.guards.len() - count);
        let (loops, numbers) = self.loops.split_at(self.loops.len() - count);
        let Run {
            mut first,
            end,
            depth,
        } = self.run;
        let mut sweeps = Vec::new();
        for (range, number) in ranges.iter().zip(numbers) {
            let swept = &survey.loops[*number];
            let (low, high) = swept.sweep.as_ref()?;
            if range.doubt.max(swept.exit) != Doubt::None
                || survey.symbols.depth([low, high]) > depth
            {
                return None;
            }
            sweeps.push((swept.index, low, high));
        }
        let mut length = &end - &first;
        while !sweeps.is_empty() {
            // Two empty loops must not make a positive length.
            if !survey.symbols.proves(facts, &length) {
                return None;
            }
            (first, length) = coverage::lengthened(&first, &length, &mut sweeps)?;
        }
        let end = &first + &length;
        let run = Run { first, end, depth };
        Some(Self { run, guards, loops })
    }
}
