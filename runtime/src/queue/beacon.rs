//! Two words of pinned memory in which a queue's kernels say how far they have come.
//!
//! A fault shows only at some later call, when the card can no longer be asked. So each kernel
//! names itself here as it starts, which costs no time that can be measured.

use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};

use accc_abi::{Header, Kernel};

use crate::message::Place;

/// Past this, the driver's slower wait no longer matters, and only it notices a fault.
const LONGEST_WATCH: Duration = Duration::from_micros(200);

#[derive(Clone, Copy)]
pub struct Beacon(&'static [AtomicU64; 2]);

impl Beacon {
    /// A cache line for each, with its neighbour that the processor fetches along.
    pub const BYTES: usize = 128;

    /// # Safety
    /// `address` is aligned pinned memory of [`Self::BYTES`] that nothing else uses.
    pub unsafe fn new(address: usize) -> Beacon {
        let words = address as *mut [AtomicU64; 2];
        // SAFETY: the caller's promise.
        unsafe {
            words.write(Default::default());
            Beacon(&*words)
        }
    }

    pub fn header(self, kernel: *mut Kernel) -> Header {
        Header {
            beacon: self.0.as_ptr() as *mut u64,
            kernel,
            ticket: 0,
            is_reversed: 0,
            result: 0,
            result_bits: 0,
        }
    }

    /// The latest kernel to have started.
    pub fn running(self) -> Option<Place> {
        let kernel = self.0[0].load(Ordering::Acquire) as *const Kernel;
        // SAFETY: kernels store what `header` gave them, and their units stay loaded.
        (!kernel.is_null()).then(|| unsafe { Place::of(&raw const (*kernel).site) })
    }
}

/// How a kernel says that it has finished.
pub struct Signal {
    pub beacon: Beacon,
    pub ticket: u64,
    /// The one word that it stores, and that word's old bits. A change comes sooner than the ticket,
    /// which follows a fence across the bus.
    pub result: Option<(&'static AtomicU64, u64)>,
}

impl Signal {
    fn has_come(&self) -> bool {
        self.beacon.0[1].load(Ordering::Acquire) >= self.ticket
            || (self.result).is_some_and(|(word, old)| word.load(Ordering::Acquire) != old)
    }

    /// Watches for a short while. The driver takes 2.5 µs longer to tell.
    pub fn comes_soon(&self) -> bool {
        let start = Instant::now();
        while !self.has_come() {
            if start.elapsed() > LONGEST_WATCH {
                return false;
            }
        }
        true
    }
}
