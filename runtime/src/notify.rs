//! The trace that `NV_ACC_NOTIFY` asks for, in NVIDIA's layout.

use std::fmt::{self, Display};
use std::sync::atomic::{AtomicU32, Ordering};

use accc_abi::{Geometry, QUEUE_SYNC};

use crate::device::Direction;
use crate::message::{Name, say};
use crate::session::Call;
use crate::settings::SETTINGS;

const LAUNCHES: usize = 1;
const TRANSFERS: usize = 2;
const WAITS: usize = 4;
const REGIONS: usize = 8;
const MEMORY: usize = 16;

fn trace(bit: usize, line: fmt::Arguments) {
    if SETTINGS.notify & bit != 0 {
        say(line);
    }
}

/// The device, thread and queue of a call.
struct Who(Call);

impl Display for Who {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        static THREADS: AtomicU32 = AtomicU32::new(1);
        thread_local!(static THREAD: u32 = THREADS.fetch_add(1, Ordering::Relaxed));
        let thread = THREAD.with(|number| *number);
        write!(out, "device={} threadid={thread}", self.0.device)?;
        match self.0.queue {
            QUEUE_SYNC => Ok(()),
            queue => write!(out, " queue={queue}"),
        }
    }
}

/// The place of a call, then [`Who`].
struct At(Call);

impl Display for At {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let place = self.0.place;
        if place.file == Name::NONE {
            write!(out, "function={} ", place.function)?;
        } else {
            let (file, function, line) = (place.file, place.function, place.line);
            write!(out, "file={file} function={function} line={line} ")?;
        }
        Who(self.0).fmt(out)
    }
}

pub fn launch(call: Call, geometry: Geometry) {
    if SETTINGS.notify & LAUNCHES == 0 {
        return;
    }
    let (blocks, lanes, teams) = (geometry.blocks, geometry.lanes, geometry.teams);
    let block = match teams {
        1 => lanes.to_string(),
        _ => format!("{lanes}x{teams}"),
    };
    say(format_args!(
        "launch CUDA kernel  {} num_gangs={blocks} num_workers={teams} vector_length={lanes} \
         grid={blocks} block={block}",
        At(call)
    ));
}

pub fn transfer(call: Call, direction: Direction, name: Name, bytes: usize) {
    let verb = match direction {
        Direction::Upload => "upload",
        Direction::Download => "download",
        Direction::OnDevice => "copy",
    };
    let at = At(call);
    trace(
        TRANSFERS,
        format_args!("{verb} CUDA data  {at} variable={name} bytes={bytes}"),
    );
}

/// `kind` is `Implicit wait` or `Wait`.
pub fn wait(call: Call, kind: &str) {
    trace(WAITS, format_args!("{kind}  {}", At(call)));
}

/// `what` is `compute region`, `enter data construct` or the like.
pub fn enter(call: Call, what: &str) {
    trace(REGIONS, format_args!("Enter {what} {}", At(call)));
}

/// `what` is `compute`, `enter data` or the like.
pub fn leave(call: Call, what: &str) {
    if call.place.file == Name::NONE {
        return trace(REGIONS, format_args!("Leave {what} {}", At(call)));
    }
    let (file, function, line) = (call.place.file, call.place.function, call.place.line);
    let who = Who(call);
    trace(
        REGIONS,
        format_args!("Leave {what} {file} {function}:{line} {who}"),
    );
}

/// `alloc` and `free` go to the device; `create` and `delete` go to the pool.
pub fn memory(call: Call, verb: &str, name: Name, address: usize, bytes: usize) {
    let at = At(call);
    trace(
        MEMORY,
        format_args!("{verb:6} CUDA data  devaddr={address:#x} bytes={bytes} {at} variable={name}"),
    );
}
