//! An NVIDIA GPU, through its primary context, which CUDA libraries in the process share.

mod driver;
mod graph;
mod modules;
mod pack;
mod slabs;
mod timers;

use std::cell::Cell;
use std::ffi::{CStr, c_int, c_uint};

use std::sync::{Mutex, OnceLock};

pub use driver::claim_for_this_process;
use driver::{Copy2d, Driver, Side, call};

use super::{
    Copying, Device, Direction, Event, Graph, Lattice, Launch, Memory, Result, Sending, Stream,
};
use crate::helper::without_signals;
use crate::lock;
use crate::message::refuse;
use crate::target::Object;

pub const MOST_DEVICES: usize = 32;

/// At least one, or else why there is none.
pub fn device_count() -> Result<usize> {
    let driver = Driver::get()?;
    let mut count = 0;
    // SAFETY: the driver writes one int.
    unsafe { call!(driver, cuDeviceGetCount(&mut count)) }?;
    match count {
        ..=0 => refuse("the CUDA driver finds no device"),
        _ => Ok((count as usize).min(MOST_DEVICES)),
    }
}

/// The newest CUDA that the driver supports, as `12.4`.
pub fn driver_version() -> Result<String> {
    let driver = Driver::get()?;
    let mut version = 0;
    // SAFETY: the driver writes one int.
    unsafe { call!(driver, cuDriverGetVersion(&mut version)) }?;
    Ok(format!("{}.{}", version / 1000, version % 1000 / 10))
}

/// The `CUdevice` and the `CUcontext`.
pub struct Handles {
    pub device: c_int,
    pub context: usize,
}

struct Gpu {
    driver: &'static Driver,
    number: usize,
    handles: Handles,
    name: String,
    /// 90 for `sm_90`.
    capability: u32,
    multiprocessors: u32,
    resident_threads: usize,
    total_bytes: usize,
    reaches_pageable_memory: bool,
    modules: Mutex<modules::Modules>,
    slabs: Mutex<slabs::Slabs>,
    packer: OnceLock<Result<usize>>,
}

/// `number` is less than [`MOST_DEVICES`]. Past the last card it counts round.
pub fn open(number: usize) -> Result<Box<dyn Device>> {
    let (driver, card) = (Driver::get()?, number % device_count()?);
    let (mut device, mut context, mut total_bytes) = (0, 0, 0);
    let mut name = [0u8; 256];
    // SAFETY: each call writes one value, or a name that leaves the last zero in place.
    unsafe {
        call!(driver, cuDeviceGet(&mut device, card as c_int))?;
        call!(
            driver,
            cuDeviceGetName(name.as_mut_ptr().cast(), 255, device)
        )?;
        call!(driver, cuDeviceTotalMem_v2(&mut total_bytes, device))?;
        without_signals(|| call!(driver, cuDevicePrimaryCtxRetain(&mut context, device)))?;
    }
    let attribute = |which| driver.attribute(device, which);
    let name = CStr::from_bytes_until_nul(&name).unwrap_or_default();
    let multiprocessors = attribute(driver::ATTRIBUTE_MULTIPROCESSORS)?;
    let threads_each = attribute(driver::ATTRIBUTE_THREADS_PER_MULTIPROCESSOR)?;
    Ok(Box::new(Gpu {
        driver,
        number,
        handles: Handles { device, context },
        name: name.to_string_lossy().into_owned(),
        capability: 10 * attribute(driver::ATTRIBUTE_MAJOR)? + attribute(driver::ATTRIBUTE_MINOR)?,
        multiprocessors,
        resident_threads: (multiprocessors * threads_each).max(1) as usize,
        total_bytes,
        reaches_pageable_memory: attribute(driver::ATTRIBUTE_PAGEABLE_ACCESS)? != 0,
        modules: Mutex::default(),
        slabs: Mutex::default(),
        packer: OnceLock::new(),
    }))
}

thread_local!(static CURRENT: Cell<usize> = const { Cell::new(0) });

impl Gpu {
    /// The driver, with this GPU's context current on the calling thread.
    fn enter(&self) -> Result<&'static Driver> {
        if CURRENT.get() != self.handles.context {
            self.make_current()?;
        }
        Ok(self.driver)
    }
}

impl Device for Gpu {
    fn name(&self) -> String {
        self.name.clone()
    }

    fn capability(&self) -> u32 {
        self.capability
    }

    fn cuda_handles(&self) -> Option<&Handles> {
        Some(&self.handles)
    }

    fn make_current(&self) -> Result<()> {
        // SAFETY: the context is retained for good.
        unsafe { call!(self.driver, cuCtxSetCurrent(self.handles.context)) }?;
        CURRENT.set(self.handles.context);
        Ok(())
    }

    fn multiprocessors(&self) -> u32 {
        self.multiprocessors
    }

    unsafe fn resident_blocks(&self, kernel: *mut accc_abi::Kernel, threads: u32) -> Result<u32> {
        // SAFETY: the caller's promise.
        Ok(self.multiprocessors * unsafe { self.occupancy(kernel, threads) }?)
    }

    fn total_bytes(&self) -> usize {
        self.total_bytes
    }

    fn memory(&self) -> Result<Memory> {
        let driver = self.enter()?;
        let (mut free, mut total) = (0, 0);
        // SAFETY: the driver writes two sizes.
        unsafe { call!(driver, cuMemGetInfo_v2(&mut free, &mut total)) }?;
        Ok(Memory { free, total })
    }

    fn allocate(&self, bytes: usize) -> Result<Option<usize>> {
        if bytes > self.total_bytes {
            return Ok(None);
        }
        let driver = self.enter()?;
        let from_driver = |bytes| {
            let mut address = 0;
            // SAFETY: the driver writes one address.
            match unsafe { (driver.cuMemAlloc_v2)(&mut address, bytes) } {
                driver::OUT_OF_MEMORY => Ok(None),
                status => driver.check("cuMemAlloc", status).map(|()| Some(address)),
            }
        };
        let small = lock(&self.slabs).take(bytes, from_driver)?;
        small.map_or_else(|| from_driver(bytes), |address| Ok(Some(address)))
    }

    unsafe fn free(&self, address: usize) -> Result<()> {
        let driver = self.enter()?;
        let Some(address) = lock(&self.slabs).give_back(address) else {
            return Ok(());
        };
        // SAFETY: the caller's promise, which held for each block of a slab.
        unsafe { call!(driver, cuMemFree_v2(address)) }
    }

    /// With unified addressing, which every 64-bit process has, kernels use the host's address.
    fn allocate_pinned(&self, bytes: usize) -> Result<usize> {
        let driver = self.enter()?;
        let mut address = 0;
        let flags = driver::HOST_PORTABLE | driver::HOST_DEVICE_MAP;
        // SAFETY: the driver writes one address.
        unsafe { call!(driver, cuMemHostAlloc(&mut address, bytes, flags)) }?;
        Ok(address)
    }

    unsafe fn free_pinned(&self, address: usize) -> Result<()> {
        let driver = self.enter()?;
        // SAFETY: the caller's promise.
        unsafe { call!(driver, cuMemFreeHost(address)) }
    }

    fn allocate_managed(&self, bytes: usize) -> Result<Option<usize>> {
        let driver = self.enter()?;
        let mut address = 0;
        // SAFETY: the driver writes one address.
        match unsafe { (driver.cuMemAllocManaged)(&mut address, bytes, driver::ATTACH_GLOBAL) } {
            driver::OUT_OF_MEMORY => Ok(None),
            status => driver
                .check("cuMemAllocManaged", status)
                .map(|()| Some(address)),
        }
    }

    fn reaches_pageable_memory(&self) -> bool {
        self.reaches_pageable_memory
    }

    unsafe fn pin_in_place(&self, pages: &crate::Span) -> Result<()> {
        let driver = self.enter()?;
        if driver.attribute(self.handles.device, driver::ATTRIBUTE_USES_HOST_POINTERS)? == 0 {
            return refuse(
                "-gpu=mem:unified needs a GPU that can use the host's addresses, and on this \
                 system it cannot; build with -gpu=mem:managed",
            );
        }
        let flags = driver::HOST_PORTABLE | driver::HOST_DEVICE_MAP;
        // SAFETY: the caller's promise.
        unsafe {
            call!(
                driver,
                cuMemHostRegister_v2(pages.start, pages.len(), flags)
            )
        }
    }

    unsafe fn unpin_in_place(&self, address: usize) {
        if let Ok(driver) = self.enter() {
            // SAFETY: the caller's promise. After a fault, or at exit, it fails to no harm.
            unsafe { (driver.cuMemHostUnregister)(address) };
        }
    }

    fn prefetch(&self, span: &crate::Span, direction: Direction, stream: Stream) -> Result<()> {
        let driver = self.enter()?;
        let to = match direction {
            Direction::Download => driver::DEVICE_CPU,
            _ => self.number as c_int,
        };
        // SAFETY: it changes no contents. A system that cannot prefetch refuses, to no harm.
        unsafe { (driver.cuMemPrefetchAsync)(span.start, span.len(), to, stream.0) };
        Ok(())
    }

    fn owns(&self, address: usize) -> bool {
        let Ok(driver) = self.enter() else {
            return false;
        };
        let mut memory_type: c_uint = 0;
        let answer = (&raw mut memory_type).cast();
        // SAFETY: the driver takes any address, and writes one unsigned int or fails.
        unsafe { (driver.cuPointerGetAttribute)(answer, driver::POINTER_MEMORY_TYPE, address) };
        memory_type == driver::MEMORY_DEVICE
    }

    fn allocation_holding(&self, address: usize) -> Option<crate::Span> {
        if let Some(block) = lock(&self.slabs).block_holding(address) {
            return Some(block);
        }
        let (driver, mut start, mut bytes) = (self.enter().ok()?, 0, 0);
        // SAFETY: the driver takes any address, and writes an address and a size or fails.
        let status = unsafe { (driver.cuMemGetAddressRange_v2)(&mut start, &mut bytes, address) };
        Some(start..start + bytes).filter(|it| status == driver::SUCCESS && it.contains(&address))
    }

    /// It keeps order with CUDA's default stream, where libraries and nvcc's kernels run unless
    /// they are told otherwise.
    fn create_stream(&self) -> Result<Stream> {
        let driver = self.enter()?;
        let mut stream = 0;
        // SAFETY: the driver writes one handle.
        unsafe { call!(driver, cuStreamCreate(&mut stream, driver::STREAM_DEFAULT)) }?;
        Ok(Stream(stream))
    }

    fn synchronize(&self, stream: Stream) -> Result<()> {
        let driver = self.enter()?;
        // SAFETY: streams are never destroyed.
        unsafe { call!(driver, cuStreamSynchronize(stream.0)) }
    }

    fn is_idle(&self, stream: Stream) -> Result<bool> {
        let driver = self.enter()?;
        // SAFETY: streams are never destroyed.
        let status = unsafe { (driver.cuStreamQuery)(stream.0) };
        let is_idle = driver.check_ready("cuStreamQuery", status)?;
        if is_idle {
            // A query does not flush what kernels printed.
            self.synchronize(stream)?;
        }
        Ok(is_idle)
    }

    fn create_event(&self) -> Result<Event> {
        let driver = self.enter()?;
        let mut event = 0;
        // SAFETY: the driver writes one handle.
        unsafe {
            call!(
                driver,
                cuEventCreate(&mut event, driver::EVENT_DISABLE_TIMING)
            )
        }?;
        Ok(Event(event))
    }

    fn record(&self, event: Event, stream: Stream) -> Result<()> {
        let driver = self.enter()?;
        // SAFETY: events and streams are never destroyed.
        unsafe { call!(driver, cuEventRecord(event.0, stream.0)) }
    }

    fn wait_in_stream(&self, stream: Stream, event: Event) -> Result<()> {
        let driver = self.enter()?;
        // SAFETY: events and streams are never destroyed.
        unsafe { call!(driver, cuStreamWaitEvent(stream.0, event.0, 0)) }
    }

    fn wait_on_host(&self, event: Event) -> Result<()> {
        let driver = self.enter()?;
        // SAFETY: events are never destroyed.
        unsafe { call!(driver, cuEventSynchronize(event.0)) }
    }

    fn is_reached(&self, event: Event) -> Result<bool> {
        let driver = self.enter()?;
        // SAFETY: events are never destroyed.
        driver.check_ready("cuEventQuery", unsafe { (driver.cuEventQuery)(event.0) })
    }

    unsafe fn copy(&self, copying: Copying, stream: Stream) -> Result<()> {
        use driver::{MEMORY_DEVICE, MEMORY_HOST};
        let driver = self.enter()?;
        let (in_one_run, from_type, to_type) = match copying.direction {
            Direction::Upload => (driver.cuMemcpyHtoDAsync_v2, MEMORY_HOST, MEMORY_DEVICE),
            Direction::Download => (driver.cuMemcpyDtoHAsync_v2, MEMORY_DEVICE, MEMORY_HOST),
            Direction::OnDevice => (driver.cuMemcpyDtoDAsync_v2, MEMORY_DEVICE, MEMORY_DEVICE),
        };
        if copying.rows == 1 {
            // SAFETY: the caller's promise.
            let status = unsafe { in_one_run(copying.to, copying.from, copying.width, stream.0) };
            return driver.check("cuMemcpyAsync", status);
        }
        let rows = Copy2d {
            from: Side::new(from_type, copying.from, copying.from_pitch),
            to: Side::new(to_type, copying.to, copying.to_pitch),
            width: copying.width,
            rows: copying.rows,
        };
        // SAFETY: the caller's promise.
        unsafe { call!(driver, cuMemcpy2DAsync_v2(&rows, stream.0)) }
    }

    unsafe fn send(&self, sending: Sending, stream: Stream) -> Result<()> {
        let driver = self.enter()?;
        let (to, from, bytes) = (sending.to, sending.from, sending.bytes);
        let ours = self.handles.context;
        let theirs = (sending.receiver.cuda_handles()).map_or(ours, |it| it.context);
        // SAFETY: the caller's promise.
        unsafe {
            call!(
                driver,
                cuMemcpyPeerAsync(to, theirs, from, ours, bytes, stream.0)
            )
        }
    }

    unsafe fn copy_packed(
        &self,
        lattice: Lattice,
        packed: usize,
        direction: Direction,
        stream: Stream,
    ) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe {
            if pack::pays(&lattice) {
                return self.pack(lattice, packed, direction, stream);
            }
            (lattice.copies(packed, direction)).try_for_each(|copying| self.copy(copying, stream))
        }
    }

    unsafe fn zero(&self, address: usize, bytes: usize, stream: Stream) -> Result<()> {
        let driver = self.enter()?;
        // SAFETY: the caller's promise.
        unsafe { call!(driver, cuMemsetD8Async(address, 0, bytes, stream.0)) }
    }

    fn can_compile(&self) -> bool {
        true
    }

    fn prepare(&self, object: Object, piece: u32) {
        if object.pieces().contains(&piece) {
            let _ = self.module(object, piece);
        }
    }

    unsafe fn launch(&self, launch: Launch, stream: Stream) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { self.launch_alone(launch, stream) }
    }

    unsafe fn create_graph(&'static self, launches: &[Launch]) -> Result<Box<dyn Graph>> {
        // SAFETY: the caller's promise.
        unsafe { self.chain(launches) }
    }
}
