//! Hands a run of launches to the device: one by one, or as a graph once the same kernels have
//! come in the same order often enough.
//!
//! On an H100 a launch costs the host 3.5 µs and a graph's node almost nothing, even with new
//! arguments. So runs are told apart by their kernels alone.

use std::collections::BTreeMap;

use accc_abi::{Geometry, Header, Kernel};

use crate::device::{Device, Graph, Launch, Result, Stream};
use crate::profile;

/// A graph this long keeps the card as busy as a longer one.
const LONG_ENOUGH: usize = 32;
const LONGEST: usize = 128;
const MOST_REMEMBERED: usize = 1024;

/// Launches in order, with copies of their arguments.
#[derive(Clone, Default)]
pub struct Run {
    kernels: Vec<usize>,
    /// With where each one's arguments lie.
    calls: Vec<(Geometry, std::ops::Range<usize>)>,
    arguments: Vec<u8>,
    lowest_kernel: usize,
    pub finds_idle_stream: bool,
}

impl Run {
    pub fn is_empty(&self) -> bool {
        self.kernels.is_empty()
    }

    pub fn len(&self) -> usize {
        self.kernels.len()
    }

    pub fn clear(&mut self) {
        self.finds_idle_stream = false;
        self.kernels.clear();
        self.calls.clear();
        self.arguments.clear();
    }

    /// Cutting before the kernel with the lowest address cuts a loop at the same place each time.
    pub fn ends_before(&self, kernel: *mut Kernel) -> bool {
        let length = self.kernels.len();
        length >= LONGEST || (length >= LONG_ENOUGH && kernel as usize <= self.lowest_kernel)
    }

    /// # Safety
    /// As for [`Device::launch`], until the run is submitted and done.
    pub unsafe fn push(&mut self, launch: Launch, header: Header) {
        let (kernel, start) = (launch.kernel as usize, self.arguments.len());
        if self.is_empty() || kernel < self.lowest_kernel {
            self.lowest_kernel = kernel;
        }
        self.kernels.push(kernel);
        self.arguments.extend_from_slice(launch.arguments);
        (self.calls).push((launch.geometry, start..self.arguments.len()));
        self.change_last_header(|it| *it = header);
    }

    pub fn last_kernel(&self) -> Option<*mut Kernel> {
        self.kernels.last().map(|&kernel| kernel as *mut Kernel)
    }

    pub fn change_last_header(&mut self, change: impl FnOnce(&mut Header)) {
        if let Some((_, arguments)) = self.calls.last() {
            let bytes = &mut self.arguments[arguments.clone()][..size_of::<Header>()];
            let place = bytes.as_mut_ptr().cast::<Header>();
            // SAFETY: the bytes were cut to a header's size, and any bits make one.
            unsafe {
                let mut header = place.read_unaligned();
                change(&mut header);
                place.write_unaligned(header);
            }
        }
    }

    /// The slot of the last launch's header, with its first bits, if that kernel is given it.
    pub fn last_result(&self) -> Option<(u64, u64)> {
        let bytes = &self.arguments[self.calls.last()?.1.clone()];
        let (header, others) = bytes.split_at(size_of::<Header>());
        // SAFETY: the bytes were cut to a header's size, and any bits make one.
        let header = unsafe { header.as_ptr().cast::<Header>().read_unaligned() };
        let is_given = others.as_chunks().0.contains(&header.result.to_ne_bytes());
        (header.result != 0 && is_given).then_some((header.result, header.result_bits))
    }

    fn launches(&self) -> impl Iterator<Item = Launch<'_>> {
        let calls = self.kernels.iter().zip(&self.calls);
        calls.map(|(&kernel, (geometry, arguments))| Launch {
            kernel: kernel as *mut Kernel,
            geometry: *geometry,
            arguments: &self.arguments[arguments.clone()],
        })
    }

    pub fn submit_singly(&self, device: &dyn Device, stream: Stream) -> Result<()> {
        if profile::is_on() {
            let (launches, is_idle) = (Vec::from_iter(self.launches()), self.finds_idle_stream);
            // SAFETY: the promise made to `push`.
            return unsafe { profile::marks::launch(device, stream, &launches, is_idle) };
        }
        // SAFETY: the promise made to `push`.
        (self.launches()).try_for_each(|launch| unsafe { device.launch(launch, stream) })
    }

    /// Building a graph costs as much as 60 launches and four more for each node. Waiting until
    /// that much has been spent without one never loses more than half.
    fn repeats_that_pay(&self) -> usize {
        4 + 60 / self.kernels.len()
    }
}

enum Memory {
    Seen(usize),
    /// With the launches that it holds.
    Built(Box<dyn Graph>, Run),
    /// The device would make no graph of it.
    Refused,
}

/// One stream's past runs.
#[derive(Default)]
pub struct Replays(BTreeMap<Vec<usize>, Memory>);

impl Replays {
    pub fn submit(&mut self, run: &Run, device: &'static dyn Device, stream: Stream) -> Result<()> {
        if profile::is_on() {
            // A graph has no marks between its kernels.
            return run.submit_singly(device, stream);
        }
        match self.0.get_mut(&run.kernels) {
            Some(Memory::Built(graph, held)) => {
                for (index, (new, old)) in run.launches().zip(held.launches()).enumerate() {
                    if new != old {
                        // SAFETY: the promise made to `Run::push`; the kernel is the same.
                        unsafe { graph.update(index, new) }?;
                    }
                }
                held.calls.clone_from(&run.calls);
                held.arguments.clone_from(&run.arguments);
                return graph.launch(stream);
            }
            Some(Memory::Seen(times)) if *times < run.repeats_that_pay() => *times += 1,
            Some(memory @ Memory::Seen(_)) => {
                // The card has work while the graph is built.
                run.submit_singly(device, stream)?;
                // SAFETY: the promise made to `Run::push`, which each replay makes anew.
                *memory = match unsafe { device.create_graph(&Vec::from_iter(run.launches())) } {
                    Ok(graph) => Memory::Built(graph, run.clone()),
                    Err(_) => Memory::Refused,
                };
                return Ok(());
            }
            Some(Memory::Refused) => {}
            None => {
                if self.0.len() >= MOST_REMEMBERED {
                    self.0.clear();
                }
                self.0.insert(run.kernels.clone(), Memory::Seen(1));
            }
        }
        run.submit_singly(device, stream)
    }
}
