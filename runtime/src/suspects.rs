//! Which of a queue's kernels a fault may have come from.
//!
//! A fault shows only at some later call. So the stream stores the index of each kernel in host
//! memory as it comes to it, and the last index stored names the culprit. On an H100 a store costs
//! 1 µs; a lone kernel, or one that repeats, needs none.

use crate::device::{Device, Result, Stream};
use crate::message::Place;

#[derive(Default)]
pub struct Suspects {
    /// The different kernels launched since the queue was last idle, oldest first.
    places: Vec<Place>,
    /// The index of the latest launch.
    latest: usize,
    /// The pinned word that the stream stores to. It is used only among several kernels.
    mark: Option<usize>,
}

impl Suspects {
    /// Notes the kernel that is about to be launched on `stream`.
    pub fn add(&mut self, place: Place, device: &dyn Device, stream: Stream) -> Result<()> {
        let count = self.places.len();
        let index = self.places.iter().position(|&known| known == place);
        let index = index.unwrap_or(count);
        if index != self.latest {
            let mark = match self.mark {
                Some(mark) => mark,
                None => *self.mark.insert(device.allocate_pinned(size_of::<u32>())?),
            };
            // SAFETY: the word is pinned for good, and with one kernel no store to it is pending.
            unsafe {
                if count == 1 {
                    (mark as *mut u32).write_volatile(0);
                }
                device.mark(mark, index as u32, stream)?;
            }
        }
        self.places.extend((index == count).then_some(place));
        self.latest = index;
        Ok(())
    }

    /// For a queue that is idle.
    pub fn clear(&mut self) {
        self.places.clear();
        self.latest = 0;
    }

    pub fn list(&self) -> &[Place] {
        let Some(mark) = self.mark.filter(|_| self.places.len() > 1) else {
            return &self.places;
        };
        // SAFETY: the word is pinned for good.
        let index = unsafe { (mark as *const u32).read_volatile() } as usize;
        self.places.get(index..=index).unwrap_or(&self.places)
    }
}
