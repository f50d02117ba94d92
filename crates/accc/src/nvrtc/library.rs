//! The calls into `libnvrtc`, with the signatures of `nvrtc.h`.

use std::ffi::{CString, c_char, c_int, c_void};
use std::path::{Path, PathBuf};
use std::ptr;

use libloading::Library;

use super::{Architecture, Compiled, Program};

type Handle = *mut c_void;
type Strings = *const *const c_char;
const SUCCESS: c_int = 0;

/// The two calls that read one product of a compilation.
struct Product {
    size: unsafe extern "C" fn(Handle, *mut usize) -> c_int,
    copy: unsafe extern "C" fn(Handle, *mut u8) -> c_int,
}

pub struct Nvrtc {
    create: unsafe extern "C" fn(
        *mut Handle,
        *const c_char,
        *const c_char,
        c_int,
        Strings,
        Strings,
    ) -> c_int,
    compile: unsafe extern "C" fn(Handle, c_int, Strings) -> c_int,
    destroy: unsafe extern "C" fn(*mut Handle) -> c_int,
    log: Product,
    ptx: Product,
    cubin: Product,
    /// The compute capabilities that it compiles for, such as 90.
    pub capabilities: Vec<u32>,
    /// Major and minor.
    pub version: (c_int, c_int),
    pub path: PathBuf,
}

/// Loads a library for the rest of the process, so that pointers into it stay valid.
fn load(path: &Path) -> Result<&'static Library, libloading::Error> {
    // SAFETY: these are NVIDIA's libraries, whose initialisers have no preconditions.
    let library = unsafe { Library::new(path) }?;
    Ok(Box::leak(Box::new(library)))
}

impl Nvrtc {
    pub(super) fn open(path: &Path, builtins: &[PathBuf]) -> Result<Self, libloading::Error> {
        let library = load(path)?;
        for path in builtins {
            load(path)?;
        }
        // SAFETY: each symbol gets the type that nvrtc.h declares, and the list of architectures
        // has the room that the library asks for.
        unsafe {
            let product = |name: &str| -> Result<Product, libloading::Error> {
                Ok(Product {
                    size: *library.get(format!("{name}Size").as_bytes())?,
                    copy: *library.get(name.as_bytes())?,
                })
            };
            let count_architectures: unsafe extern "C" fn(*mut c_int) -> c_int =
                *library.get(b"nvrtcGetNumSupportedArchs")?;
            let list_architectures: unsafe extern "C" fn(*mut u32) -> c_int =
                *library.get(b"nvrtcGetSupportedArchs")?;
            let mut count = 0;
            count_architectures(&mut count);
            let mut capabilities = vec![0; count as usize];
            list_architectures(capabilities.as_mut_ptr());
            let read_version: unsafe extern "C" fn(*mut c_int, *mut c_int) -> c_int =
                *library.get(b"nvrtcVersion")?;
            let mut version = (0, 0);
            read_version(&mut version.0, &mut version.1);
            Ok(Self {
                version,
                path: path.to_owned(),
                create: *library.get(b"nvrtcCreateProgram")?,
                compile: *library.get(b"nvrtcCompileProgram")?,
                destroy: *library.get(b"nvrtcDestroyProgram")?,
                log: product("nvrtcGetProgramLog")?,
                ptx: product("nvrtcGetPTX")?,
                cubin: product("nvrtcGetCUBIN")?,
                capabilities,
            })
        }
    }

    /// A failure gives the compiler's log.
    pub(super) fn compile_once(
        &self,
        program: &Program,
        architecture: Architecture,
    ) -> Result<Compiled, String> {
        let main = StringList::new([program.text, program.name])?;
        let header_names = StringList::new(program.headers.iter().map(|(name, _)| *name))?;
        let header_texts = StringList::new(program.headers.iter().map(|(_, text)| &**text))?;
        let flags = StringList::new(
            program
                .flags
                .iter()
                .chain([&architecture.flag()])
                .map(|flag| &**flag),
        )?;
        let image = match architecture {
            Architecture::Ptx => &self.ptx,
            Architecture::Cubin(_) => &self.cubin,
        };
        let mut handle = ptr::null_mut();
        // SAFETY: the strings outlive the calls, each count is its list's length, and the handle
        // is used only between its creation and its destruction.
        unsafe {
            let status = (self.create)(
                &mut handle,
                main.pointers[0],
                main.pointers[1],
                header_names.count(),
                header_texts.pointers.as_ptr(),
                header_names.pointers.as_ptr(),
            );
            if status != SUCCESS {
                return Err(format!("nvrtcCreateProgram returned {status}"));
            }
            let status = (self.compile)(handle, flags.count(), flags.pointers.as_ptr());
            let log = self.log.read(handle).unwrap_or_default();
            let log = String::from_utf8_lossy(&log).replace('\0', "");
            let outcome = match image.read(handle).zip(self.ptx.read(handle)) {
                Some((image, ptx)) if status == SUCCESS => Ok(Compiled { image, ptx, log }),
                _ => Err(format!("{log}NVRTC returned {status}")),
            };
            (self.destroy)(&mut handle);
            outcome
        }
    }
}

impl Product {
    /// # Safety
    /// `handle` is a live program of the same library.
    unsafe fn read(&self, handle: Handle) -> Option<Vec<u8>> {
        let mut size = 0;
        // SAFETY: the caller vouches for the handle, and the buffer has the size asked for.
        unsafe {
            if (self.size)(handle, &mut size) != SUCCESS || size == 0 {
                return None;
            }
            let mut bytes = vec![0; size];
            ((self.copy)(handle, bytes.as_mut_ptr()) == SUCCESS).then_some(bytes)
        }
    }
}

/// An array of C strings.
struct StringList {
    pointers: Vec<*const c_char>,
    strings: Vec<CString>,
}

impl StringList {
    fn new<'a>(texts: impl IntoIterator<Item = &'a str>) -> Result<Self, String> {
        let strings: Result<Vec<_>, _> = texts.into_iter().map(CString::new).collect();
        let strings = strings.map_err(|reason| reason.to_string())?;
        Ok(Self {
            pointers: strings.iter().map(|string| string.as_ptr()).collect(),
            strings,
        })
    }

    fn count(&self) -> c_int {
        self.strings.len() as c_int
    }
}
