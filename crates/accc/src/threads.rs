//! Running steps side by side, each with room for deeply nested programs.

use std::panic::resume_unwind;
use std::thread::{self, Scope, ScopedJoinHandle};

const STACK_BYTES: usize = 512 << 20;

pub struct Task<'scope, T>(ScopedJoinHandle<'scope, T>);

impl<'scope, T: Send + 'scope> Task<'scope, T> {
    pub fn start(
        scope: &'scope Scope<'scope, '_>,
        work: impl FnOnce() -> T + Send + 'scope,
    ) -> Self {
        let builder = thread::Builder::new().stack_size(STACK_BYTES);
        Self(
            builder
                .spawn_scoped(scope, work)
                .expect("the system has room for a thread"),
        )
    }

    pub fn finish(self) -> T {
        self.0.join().unwrap_or_else(|panic| resume_unwind(panic))
    }
}

pub fn with_large_stack<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    thread::scope(|scope| Task::start(scope, work).finish())
}
