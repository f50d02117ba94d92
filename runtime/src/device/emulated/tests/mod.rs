//! Tests through the `Device` trait, with kernels that g++ compiles against the real headers.

mod kernels;
mod memory;
mod streams;

use std::ffi::CString;
use std::process::Command;
use std::ptr;
use std::sync::LazyLock;

use accc_abi::{Geometry, Kernel, Site, ThreadEntry};
use libloading::Library;

use super::port::{PORT, Port};
use super::{Emulated, Options};
use crate::device::{Device, Error, Stream};

static KERNELS: LazyLock<Library> = LazyLock::new(|| {
    let root = env!("CARGO_MANIFEST_DIR");
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("kernels.so");
    // A test program exports no symbols, so the kernels reach the port through a pointer.
    let status = Command::new("g++")
        .args(["-std=c++17", "-O1", "-fPIC", "-shared", "-fno-exceptions"])
        .args(["-fno-strict-aliasing", "-Daccc_rt_emulator=(*test_port)"])
        .arg(format!("-I{root}/../crates/emit/support/device"))
        .args(["-x", "c++"])
        .arg(format!("{root}/src/device/emulated/tests/kernels.cu"))
        .arg("-o")
        .arg(&path)
        .status()
        .unwrap();
    assert!(status.success());
    // SAFETY: the library has no constructors, and defines this pointer.
    unsafe {
        let library = Library::new(path).unwrap();
        **library.get::<*mut *mut Port>(b"test_port").unwrap() = &raw mut PORT;
        library
    }
});

/// The parameters of every kernel in `kernels.cu`.
#[repr(C)]
struct Arguments {
    flag: u8,
    padding: [u8; 7],
    out: usize,
    workspace: usize,
    argument: usize,
}

struct Bench {
    device: Emulated,
    stream: Stream,
    out: usize,
    workspace: usize,
}

const OUT_CELLS: usize = 1 << 14;

impl Bench {
    fn new(seed: u64) -> Self {
        let options = Options {
            capacity: 16 << 30,
            heap_capacity: 1 << 20,
            seed,
        };
        let device = Emulated::new(&options).unwrap();
        let stream = device.create_stream().unwrap();
        let out = device.allocate(OUT_CELLS * 8).unwrap().unwrap();
        let workspace = device.allocate(1 << 20).unwrap().unwrap();
        // SAFETY: both have just been allocated.
        unsafe {
            device.zero(out, OUT_CELLS * 8, stream).unwrap();
            device.zero(workspace, 256, stream).unwrap();
        }
        device.synchronize(stream).unwrap();
        Self {
            device,
            stream,
            out,
            workspace,
        }
    }

    /// `shape` is blocks, lanes and teams. Gives the message of a fault.
    fn run(
        &self,
        name: &str,
        shape: [u32; 3],
        cooperative: bool,
        argument: usize,
    ) -> Result<(), String> {
        let name = CString::new(name).unwrap();
        let mut kernel = Kernel {
            unit: ptr::null_mut(),
            name: name.as_ptr(),
            site: Site {
                construct: 0,
                file: ptr::null(),
                function: ptr::null(),
                line: 0,
            },
            // SAFETY: every name that the tests give is an entry.
            emulated: Some(*unsafe { KERNELS.get::<ThreadEntry>(name.as_bytes()) }.unwrap()),
            signals: 0,
            only_reduces: 0,
            may_reverse: 0,
            piece: 0,
            cooperative: cooperative.into(),
            state: ptr::null_mut(),
        };
        let [blocks, lanes, teams] = shape;
        let geometry = Geometry {
            blocks,
            lanes,
            teams,
        };
        let arguments = Arguments {
            flag: b'x',
            padding: [0; 7],
            out: self.out,
            workspace: self.workspace,
            argument,
        };
        // SAFETY: the struct has no gaps, and holds the kernel's parameters.
        unsafe {
            let bytes: [u8; 32] = std::mem::transmute(arguments);
            let launch = crate::device::Launch {
                kernel: &mut kernel,
                geometry,
                arguments: &bytes,
            };
            self.device.launch(launch, self.stream).unwrap();
        }
        self.device
            .synchronize(self.stream)
            .map_err(|error| match error {
                Error::Fault(message) => message,
                other => panic!("{other}"),
            })
    }

    fn out(&self, cells: usize) -> Vec<i64> {
        peek(self.out, cells)
    }
}

/// Reads allocated memory without waiting for any stream.
fn peek<T: Copy>(address: usize, count: usize) -> Vec<T> {
    // SAFETY: the tests pass memory that they have allocated, and plain number types.
    unsafe { std::slice::from_raw_parts(address as *const T, count) }.to_vec()
}
