//! The CUDA driver's functions, found at run time, so that a program starts without them.
//!
//! Names, signatures and constants are those of `cuda.h`. Handles and addresses are all passed as
//! `usize`, which is how they travel on the 64-bit systems that CUDA supports.

use std::ffi::{CStr, c_char, c_int, c_uint, c_void};
use std::sync::OnceLock;

use libloading::Library;

use crate::device::{Error, Result};
use crate::message::refuse;

pub type Status = c_int;

pub const SUCCESS: Status = 0;
pub const OUT_OF_MEMORY: Status = 2;
pub const UNSUPPORTED_PTX_VERSION: Status = 222;
pub const NOT_READY: Status = 600;

pub const ATTRIBUTE_MULTIPROCESSORS: c_int = 16;
pub const ATTRIBUTE_MEMORY_KILOHERTZ: c_int = 36;
pub const ATTRIBUTE_MEMORY_BUS_BITS: c_int = 37;
pub const ATTRIBUTE_THREADS_PER_MULTIPROCESSOR: c_int = 39;
pub const ATTRIBUTE_MAJOR: c_int = 75;
pub const ATTRIBUTE_MINOR: c_int = 76;
pub const ATTRIBUTE_PAGEABLE_ACCESS: c_int = 88;
pub const ATTRIBUTE_USES_HOST_POINTERS: c_int = 91;

pub const LIMIT_STACK: c_int = 0;
pub const LIMIT_PRINTF: c_int = 1;
pub const LIMIT_HEAP: c_int = 2;

pub const POINTER_MEMORY_TYPE: c_int = 2;
pub const MEMORY_HOST: c_uint = 1;
pub const MEMORY_DEVICE: c_uint = 2;
pub const ATTACH_GLOBAL: c_uint = 1;
pub const DEVICE_CPU: c_int = -1;
pub const HOST_PORTABLE: c_uint = 1;
pub const HOST_DEVICE_MAP: c_uint = 2;

pub const STREAM_DEFAULT: c_uint = 0;
pub const EVENT_DEFAULT: c_uint = 0;
pub const EVENT_DISABLE_TIMING: c_uint = 2;

pub const JIT_ERROR_LOG: c_int = 5;
pub const JIT_ERROR_LOG_BYTES: c_int = 6;
pub const INPUT_CUBIN: c_int = 0;
pub const INPUT_PTX: c_int = 1;

/// A launch's `extra`, which gives its parameters as one block of `bytes`. The block must end
/// where the last parameter does: the driver refuses trailing padding.
pub fn launch_buffer(arguments: *const u8, bytes: &usize) -> [usize; 5] {
    const POINTER: usize = 1;
    const SIZE: usize = 2;
    const END: usize = 0;
    [
        POINTER,
        arguments as usize,
        SIZE,
        &raw const *bytes as usize,
        END,
    ]
}

/// A `CUgraphEdgeData` that lets a kernel be set up before its predecessor's stores have landed.
pub static PROGRAMMATIC_EDGE: [u8; 8] = [1, 0, 1, 0, 0, 0, 0, 0];
/// The `CUlaunchAttribute` that does the same in a stream.
pub static PROGRAMMATIC_LAUNCH: [u64; 9] = [6, 1, 0, 0, 0, 0, 0, 0, 0];

/// `CUlaunchConfig`.
#[repr(C)]
pub struct LaunchConfig {
    pub grid: [c_uint; 3],
    pub block: [c_uint; 3],
    pub shared_bytes: c_uint,
    pub stream: usize,
    pub attributes: *const [u64; 9],
    pub attribute_count: c_uint,
}

/// The source or the destination half of `CUDA_MEMCPY2D`.
#[repr(C)]
pub struct Side {
    x: usize,
    y: usize,
    memory_type: c_uint,
    host: usize,
    device: usize,
    array: usize,
    pitch: usize,
}

impl Side {
    /// The driver reads the address that goes with the memory type.
    pub fn new(memory_type: c_uint, address: usize, pitch: usize) -> Side {
        let is_host = memory_type == MEMORY_HOST;
        Side {
            x: 0,
            y: 0,
            memory_type,
            host: if is_host { address } else { 0 },
            device: if is_host { 0 } else { address },
            array: 0,
            pitch,
        }
    }
}

/// `CUDA_MEMCPY2D`.
#[repr(C)]
pub struct Copy2d {
    pub from: Side,
    pub to: Side,
    pub width: usize,
    pub rows: usize,
}

const _: () = assert!(size_of::<Copy2d>() == 128);

/// `CUDA_KERNEL_NODE_PARAMS_v2`.
#[repr(C)]
pub struct KernelNode {
    pub function: usize,
    pub grid: [c_uint; 3],
    pub block: [c_uint; 3],
    pub shared_bytes: c_uint,
    pub parameters: *mut usize,
    pub extra: *mut usize,
    pub kernel: usize,
    pub context: usize,
}

macro_rules! functions {
    ($($name:ident($($parameter:ty),*);)*) => {
        #[allow(non_snake_case)]
        pub struct Driver {
            $(pub $name: unsafe extern "C" fn($($parameter),*) -> Status,)*
        }

        impl Driver {
            fn find(library: &Library) -> std::result::Result<Driver, libloading::Error> {
                // SAFETY: the signatures are those of `cuda.h`, and the library is never closed.
                unsafe {
                    Ok(Driver {
                        $($name: *library.get(stringify!($name).as_bytes())?,)*
                    })
                }
            }
        }
    };
}

functions! {
    cuInit(c_uint);
    cuDriverGetVersion(*mut c_int);
    cuGetErrorName(Status, *mut *const c_char);
    cuGetErrorString(Status, *mut *const c_char);
    cuDeviceGetCount(*mut c_int);
    cuDeviceGet(*mut c_int, c_int);
    cuDeviceGetName(*mut c_char, c_int, c_int);
    cuDeviceGetAttribute(*mut c_int, c_int, c_int);
    cuDeviceTotalMem_v2(*mut usize, c_int);
    cuDevicePrimaryCtxRetain(*mut usize, c_int);
    cuCtxSetCurrent(usize);
    cuCtxSetLimit(c_int, usize);
    cuOccupancyMaxActiveBlocksPerMultiprocessor(*mut c_int, usize, c_int, usize);
    cuMemGetInfo_v2(*mut usize, *mut usize);
    cuMemGetAddressRange_v2(*mut usize, *mut usize, usize);
    cuMemAlloc_v2(*mut usize, usize);
    cuMemAllocManaged(*mut usize, usize, c_uint);
    cuMemPrefetchAsync(usize, usize, c_int, usize);
    cuMemFree_v2(usize);
    cuMemFreeHost(usize);
    cuMemHostRegister_v2(usize, usize, c_uint);
    cuMemHostUnregister(usize);
    cuMemHostAlloc(*mut usize, usize, c_uint);
    cuPointerGetAttribute(*mut c_void, c_int, usize);
    cuMemcpyHtoDAsync_v2(usize, usize, usize, usize);
    cuMemcpyDtoHAsync_v2(usize, usize, usize, usize);
    cuMemcpyDtoDAsync_v2(usize, usize, usize, usize);
    cuMemcpyPeerAsync(usize, usize, usize, usize, usize, usize);
    cuMemcpy2DAsync_v2(*const Copy2d, usize);
    cuMemsetD8Async(usize, u8, usize, usize);
    cuStreamCreate(*mut usize, c_uint);
    cuStreamSynchronize(usize);
    cuStreamQuery(usize);
    cuStreamWaitEvent(usize, usize, c_uint);
    cuGraphCreate(*mut usize, c_uint);
    cuGraphDestroy(usize);
    cuGraphAddDependencies_v2(usize, *const usize, *const usize, *const [u8; 8], usize);
    cuLaunchKernelEx(*const LaunchConfig, usize, *mut usize, *mut usize);
    cuGraphAddKernelNode_v2(*mut usize, usize, *const usize, usize, *const KernelNode);
    cuGraphInstantiateWithFlags(*mut usize, usize, u64);
    cuGraphExecKernelNodeSetParams_v2(usize, usize, *const KernelNode);
    cuGraphExecDestroy(usize);
    cuGraphLaunch(usize, usize);
    cuEventCreate(*mut usize, c_uint);
    cuEventRecord(usize, usize);
    cuEventSynchronize(usize);
    cuEventQuery(usize);
    cuEventElapsedTime(*mut f32, usize, usize);
    cuModuleLoadDataEx(*mut usize, *const u8, c_uint, *mut c_int, *mut usize);
    cuModuleGetFunction(*mut usize, usize, *const c_char);
    cuLinkCreate_v2(c_uint, *mut c_int, *mut usize, *mut usize);
    cuLinkAddData_v2(usize, c_int, *const u8, usize, *const c_char, c_uint, *mut c_int, *mut usize);
    cuLinkComplete(usize, *mut *const u8, *mut usize);
    cuLinkDestroy(usize);
    cuLaunchKernel(usize, c_uint, c_uint, c_uint, c_uint, c_uint, c_uint, c_uint, usize, *mut usize, *mut usize);
}

/// Calls a driver function and turns its status into a `Result`.
macro_rules! call {
    ($driver:expr, $name:ident($($argument:expr),* $(,)?)) => {
        $driver.check(stringify!($name), ($driver.$name)($($argument),*))
    };
}
pub(super) use call;

/// The process that started the driver. CUDA does not work in its forked children.
static OWNER: OnceLock<u32> = OnceLock::new();

/// Says that this process starts the driver, and whether no ancestor did.
pub fn claim_for_this_process() -> bool {
    *OWNER.get_or_init(std::process::id) == std::process::id()
}

impl Driver {
    /// The initialised driver.
    pub fn get() -> Result<&'static Driver> {
        static DRIVER: OnceLock<Result<Driver>> = OnceLock::new();
        if !claim_for_this_process() {
            return refuse(
                "CUDA cannot be used in a process that was forked after it started; if only the \
                 children use the GPU, set ACCC_EARLY_START=0",
            );
        }
        let driver = DRIVER.get().unwrap_or_else(|| {
            // Outside the cell's lock, for a thread that is inside `dlopen` may want the cell.
            // SAFETY: this is NVIDIA's driver, whose initialisers are safe to run.
            let library = unsafe { Library::new("libcuda.so.1") };
            DRIVER.get_or_init(|| Driver::start(library))
        });
        driver.as_ref().map_err(Error::clone)
    }

    fn start(library: std::result::Result<Library, libloading::Error>) -> Result<Driver> {
        let found = library.and_then(|library| Driver::find(Box::leak(Box::new(library))));
        let driver = found.map_err(|why| Error::Other(why.to_string()))?;
        // SAFETY: the flags must be zero.
        crate::helper::without_signals(|| unsafe { call!(driver, cuInit(0)) })?;
        Ok(driver)
    }

    pub fn check(&self, function: &str, status: Status) -> Result<()> {
        if status == SUCCESS {
            return Ok(());
        }
        let [name, meaning] = [self.cuGetErrorName, self.cuGetErrorString].map(|look_up| {
            let mut text = c"unknown".as_ptr();
            // SAFETY: the driver gives a constant string, or null for a status it does not know.
            unsafe {
                look_up(status, &mut text);
                (!text.is_null()).then(|| CStr::from_ptr(text).to_string_lossy())
            }
            .unwrap_or_else(|| status.to_string().into())
        });
        // An illegal address, a time-out, an assertion, and the hardware's exceptions.
        Err(if matches!(status, 700 | 702 | 710 | 714..=719) {
            Error::Fault(format!("{meaning} ({name})"))
        } else {
            Error::Other(format!("{function} failed: {meaning} ({name})"))
        })
    }

    pub fn attribute(&self, device: c_int, which: c_int) -> Result<u32> {
        let mut value = 0;
        // SAFETY: the driver writes one int.
        unsafe { call!(self, cuDeviceGetAttribute(&mut value, which, device)) }?;
        Ok(value as u32)
    }

    /// For a query: whether the work is done.
    pub fn check_ready(&self, function: &str, status: Status) -> Result<bool> {
        match status {
            NOT_READY => Ok(false),
            _ => self.check(function, status).map(|()| true),
        }
    }
}
