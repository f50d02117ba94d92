//! `-acc=check`: finds stale copies, unset memory, races and missing waits (`docs/checker.md`).
//!
//! Every directive does its work at the call, and every region runs in order on one thread. What
//! could have run at the same time is worked out beside that, by [`queues`] and by [`loops`], from
//! one clock. The [`shadow`] keeps, for each element, who touched it last and which copy counts.

mod blocks;
mod boxes;
mod cells;
mod copies;
mod fixes;
mod host;
mod kernel;
mod loops;
mod mappings;
mod outdated;
mod own;
mod pointers;
mod queues;
mod quick;
mod report;
mod shadow;
mod sites;
mod turns;
mod variables;
mod windows;
mod wording;

use std::cell::Cell;
use std::collections::{BTreeMap, VecDeque};
use std::ffi::{c_int, c_void};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{LazyLock, Mutex, Once};

pub use copies::{Moment, copy_on_device, download, upload, zero};
pub use host::{free, library_access, written_earlier};
pub use kernel::launch;
pub use mappings::{adopt, allocate, deallocate, lend, map, unmap};
pub use pointers::follow_stale;
pub use queues::wait;

use crate::lock;
use crate::message::{Place, fail, say};

static IS_ON: AtomicBool = AtomicBool::new(false);
static CHECKER: LazyLock<Mutex<Checker>> = LazyLock::new(Mutex::default);

thread_local! {
    /// The checker's own calls of `free` must not come back to it.
    static IS_INSIDE: Cell<bool> = const { Cell::new(false) };
}

#[derive(Default)]
struct Checker {
    pages: shadow::Pages,
    windows: windows::Windows,
    loops: loops::Loops,
    queues: queues::Queues,
    sites: sites::Sites,
    variables: variables::Variables,
    /// The device's watched memory, by its start and by whether it is a mapping's.
    extents: BTreeMap<(usize, bool), shadow::Link>,
    /// The latest of those to have gone.
    departed: VecDeque<shadow::Link>,
    blocks: blocks::Blocks,
    pointers: pointers::Pointers,
    /// The starts and ends of the device memory that the runtime uses for itself.
    scratch: BTreeMap<usize, usize>,
    reports: report::Reports,
    packed: Vec<host::Packed>,
    /// Between the load and the store of an unset value that is only copied: where it was first loaded.
    carried: Option<sites::SiteId>,
}

impl Checker {
    /// The pages, with what a change to their cells needs to know.
    #[inline(always)]
    fn pages_and_past(&mut self) -> (&mut shadow::Pages, cells::Past<'_>) {
        let (loops, queues) = (&self.loops, &self.queues);
        (&mut self.pages, cells::Past { loops, queues })
    }
}

pub fn is_on() -> bool {
    IS_ON.load(Ordering::Relaxed)
}

/// Does nothing in a program that is not checked.
#[inline(always)]
fn with_checker(action: impl FnOnce(&mut Checker)) {
    if is_on() && !IS_INSIDE.replace(true) {
        action(&mut lock(&CHECKER));
        IS_INSIDE.set(false);
    }
}

/// Each checked object calls this before the program's own constructors.
#[unsafe(no_mangle)]
extern "C" fn accc_rt_check_start() {
    unsafe extern "C" {
        fn on_exit(handler: extern "C" fn(c_int, *mut c_void), argument: *mut c_void) -> c_int;
    }
    static ONCE: Once = Once::new();
    ONCE.call_once(|| {
        if let Err(why) = shadow::reserve_table() {
            let why = format!("cannot reserve addresses for the checker ({why})");
            fail(Place::call(c"-acc=check"), why);
        }
        // SAFETY: a plain function.
        unsafe { on_exit(fail_if_faulty, std::ptr::null_mut()) };
        IS_ON.store(true, Ordering::Relaxed);
    });
}

extern "C" fn fail_if_faulty(status: c_int, _: *mut c_void) {
    let count = report::count();
    if count == 0 {
        return;
    }
    let plural = if count == 1 { "" } else { "s" };
    say(format_args!("accc: -acc=check found {count} fault{plural}"));
    if status == 0 {
        // SAFETY: the GNU C library lets a handler call this. The other handlers still run, among
        // them the one that flushes Fortran's units.
        unsafe { libc::exit(1) };
    }
}
