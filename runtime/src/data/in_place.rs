//! What a directive does differently when memory is [unified](crate::heap::unified).
//!
//! A scalar that a construct only reads goes by value, as with separate memory, so the host may
//! change it straight after an async launch. In return the launch waits for its queue, where any
//! kernel may be writing that scalar through a pointer.

use accc_abi::{ACTION_COPY, FLAG_IMPLICIT};

use super::{Entry, Hold, Holdings, Request};
use crate::device::{Code, Result};
use crate::heap::unified;
use crate::session::Work;
use crate::transfer::stacks;
use crate::{Span, overlap, segments};

impl Work<'_> {
    /// Whether a compute construct takes the host's value of the scalar there, which is then final.
    pub(super) fn takes_value(&mut self, scalar: &Span) -> Result<bool> {
        if !unified::is_on() || crate::heap::owns(scalar.start) {
            return Ok(false);
        }
        self.state.queues.drain(self.queue)?;
        Ok(true)
    }

    /// Makes an async compute construct that uses a stack wait, for the frame may soon be gone.
    pub fn outlast_stack(self, holdings: &Holdings) -> Result<()> {
        let uses_stack = || holdings.holds.iter().any(|hold| stacks::hold(&hold.span));
        if unified::is_on() && self.call.is_async() && uses_stack() {
            let queue = self.queue;
            self.drain(queue)?;
        }
        Ok(())
    }
}

/// A copy of data that can change would go stale, since the program has no need of `update`. That
/// leaves a compute construct's own copy, if it brings back all that the construct changes.
pub(super) fn refuse_copies(entry: Entry, absent: &[&Hold], requests: &[Request]) -> Result<()> {
    if !unified::is_on() {
        return Ok(());
    }
    let constant = segments::constant();
    let is_exact = |it: &Request| {
        entry == Entry::Compute && (it.action == ACTION_COPY || it.has(FLAG_IMPLICIT))
    };
    let mut changing = absent.iter().filter(|hold| {
        !is_exact(&requests[hold.request]) && !constant.iter().any(|it| overlap(it, &hold.span))
    });
    changing.next().map_or(Ok(()), |hold| {
        Code::NotPresent.refuse(format!(
            "kernels cannot reach '{}' in place, as -gpu=mem:unified needs\n  this system has \
             neither HMM nor ATS, so they reach only static data, stacks and the managed heap\n  \
             to fix: allocate it in your own code, built with -gpu=mem:unified:managedalloc, or \
             build with -gpu=mem:managed, which copies other data",
            requests[hold.request].name
        ))
    })
}
