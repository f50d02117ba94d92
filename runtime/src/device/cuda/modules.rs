//! Loads each piece of an object's device code, linked with the objects whose routines it calls.

use std::collections::BTreeMap;
use std::ffi::{CStr, c_int};
use std::ptr::{null, null_mut};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicPtr, AtomicU64, Ordering};

use accc_abi::Kernel;

use super::driver::{self, Status, call};
use super::{Gpu, MOST_DEVICES};
use crate::device::{Error, Result};
use crate::lock;
use crate::message::{Name, refuse};
use crate::settings::SETTINGS;
use crate::target::{self, Object};

const STACK_BYTES: usize = 16 << 10;
const HEAP_BYTES: usize = 4 << 30;

#[derive(Default)]
pub struct Modules {
    loaded: BTreeMap<(Object, u32), usize>,
    /// By the driver's number for the limit.
    is_limit_set: [bool; 3],
}

/// A kernel on one device.
#[derive(Default)]
struct Function {
    handle: OnceLock<usize>,
    /// The size of block that was last asked about, and below it how many fit a multiprocessor.
    occupancy: AtomicU64,
}

/// What `Kernel::state` points to.
type Functions = [Function; MOST_DEVICES];

#[derive(Clone, Copy)]
struct Code {
    object: Object,
    piece: u32,
    input: c_int,
    bytes: &'static [u8],
}

/// The best of the images for a card: a cubin of its generation and no newer than it, else PTX.
fn choose<T>(images: impl Iterator<Item = (u32, T)>, card: u32) -> Option<(u32, T)> {
    let runs = |built: u32| built == 0 || (built / 10 == card / 10 && built <= card);
    let usable = images.filter(|(built, _)| runs(*built));
    usable.max_by_key(|(built, _)| *built)
}

fn contains(bytes: &[u8], word: &[u8]) -> bool {
    bytes.windows(word.len()).any(|window| window == word)
}

/// Whether the PTX calls a function of the program's, or grows its stack. Otherwise the driver
/// knows each kernel's stack exactly, and a larger limit would only take memory and time.
fn has_open_ended_stack(ptx: &[u8]) -> bool {
    ptx.split(|&byte| byte == b'\n').any(|line| {
        let line = line.trim_ascii_start();
        let defines = [&b".func"[..], b".visible .func", b".weak .func"];
        let is_function = defines.iter().any(|start| line.starts_with(start));
        is_function && !contains(line, b"__internal_") || line.starts_with(b"alloca.")
    })
}

/// PTX for older cards cannot hold the instruction that awaits a predecessor, and marks its place.
fn with_waits(ptx: &'static [u8]) -> &'static [u8] {
    const MARK: &str = "// accc: await the predecessor";
    const TARGET: &str = "\n.target sm_";
    let text = String::from_utf8_lossy(ptx);
    let Some((head, rest)) = text.split_once(TARGET).filter(|_| text.contains(MARK)) else {
        return ptx;
    };
    let rest = rest.trim_start_matches(|it: char| it.is_ascii_digit());
    let rest = rest.replace(MARK, "griddepcontrol.wait;");
    format!("{head}{TARGET}90{rest}").leak().as_bytes()
}

/// A piece, then the first pieces of the objects that define the routines that it may reach.
fn with_callees(object: Object, piece: u32) -> Vec<(Object, u32)> {
    let mut needed = vec![(object, piece)];
    if object.imports().next().is_none() {
        return needed;
    }
    let mut definitions: BTreeMap<&CStr, Object> = BTreeMap::new();
    for other in target::objects() {
        for routine in other.exports() {
            definitions.entry(routine.text()).or_insert(other);
        }
    }
    let mut next = 0;
    while let Some(&(caller, _)) = needed.get(next) {
        next += 1;
        // Under `-acc=routineseq` some may be nowhere. The driver's linker minds if a kernel leads there.
        for &callee in (caller.imports()).filter_map(|routine| definitions.get(routine.text())) {
            if !needed.contains(&(callee, 0)) {
                needed.push((callee, 0));
            }
        }
    }
    needed
}

/// The options that collect the messages of the driver's compiler and linker.
struct Log {
    text: Vec<u8>,
    options: [c_int; 2],
    values: [usize; 2],
}

impl Log {
    fn new() -> Log {
        let mut text = vec![0; 8192];
        Log {
            options: [driver::JIT_ERROR_LOG, driver::JIT_ERROR_LOG_BYTES],
            values: [text.as_mut_ptr() as usize, text.len() - 1],
            text,
        }
    }
}

impl Gpu {
    /// # Safety
    /// `kernel` is a kernel of a registered unit.
    pub(super) unsafe fn function(&self, kernel: *mut Kernel) -> Result<usize> {
        // SAFETY: the caller's promise.
        let cell = &unsafe { self.state_of(kernel) }.handle;
        if let Some(&function) = cell.get() {
            return Ok(function);
        }
        // SAFETY: the caller's promise.
        let (object, name) = unsafe { (Object::new((*kernel).unit), Name::new((*kernel).name)) };
        // SAFETY: the caller's promise.
        let module = self.module(object, unsafe { (*kernel).piece })?;
        let mut handle = 0;
        // SAFETY: the module is loaded, and the driver writes one handle.
        unsafe {
            call!(
                self.driver,
                cuModuleGetFunction(&mut handle, module, name.text().as_ptr())
            )
        }?;
        Ok(*cell.get_or_init(|| handle))
    }

    /// # Safety
    /// The kernel is one of a registered unit.
    unsafe fn state_of(&self, kernel: *mut Kernel) -> &'static Function {
        // SAFETY: the field is the runtime's own, and is only ever used atomically, here.
        let state = unsafe { AtomicPtr::<Functions>::from_ptr((&raw mut (*kernel).state).cast()) };
        &crate::lazily(state)[self.number]
    }

    /// # Safety
    /// The kernel is one of a registered unit.
    pub(super) unsafe fn occupancy(&self, kernel: *mut Kernel, threads: u32) -> Result<u32> {
        // SAFETY: the caller's promise.
        let remembered = &unsafe { self.state_of(kernel) }.occupancy;
        let last = remembered.load(Ordering::Relaxed);
        if last >> 32 == u64::from(threads) {
            return Ok(last as u32);
        }
        let (driver, mut blocks) = (self.enter()?, 0);
        // SAFETY: the caller's promise, and the driver writes one int.
        unsafe {
            let function = self.function(kernel)?;
            call!(
                driver,
                cuOccupancyMaxActiveBlocksPerMultiprocessor(&mut blocks, function, threads as _, 0)
            )
        }?;
        remembered.store(u64::from(threads) << 32 | blocks as u64, Ordering::Relaxed);
        Ok(blocks as u32)
    }

    pub(super) fn module(&self, object: Object, piece: u32) -> Result<usize> {
        self.enter()?;
        let mut modules = lock(&self.modules);
        if let Some(&module) = modules.loaded.get(&(object, piece)) {
            return Ok(module);
        }
        let codes = with_callees(object, piece).into_iter();
        let codes = codes.map(|(object, piece)| self.code(object, piece));
        let codes = codes.collect::<Result<Vec<Code>>>()?;
        for &code in &codes {
            self.raise_limits(&mut modules, code)?;
        }
        let module = if object.imports().chain(object.exports()).next().is_some() {
            self.link(&codes)?
        } else {
            // SAFETY: a unit's image is a cubin, or PTX that ends with a zero.
            unsafe { self.load(codes[0].bytes.as_ptr(), object) }?
        };
        modules.loaded.insert((object, piece), module);
        Ok(module)
    }

    fn code(&self, object: Object, piece: u32) -> Result<Code> {
        let Some((capability, bytes)) = choose(object.images(piece), self.capability) else {
            return refuse(format!(
                "{} has no device code for the {}; rebuild it with -gpu=cc{}",
                object.source(),
                self.name,
                self.capability
            ));
        };
        let (input, bytes) = match capability {
            0 if self.kernels_await_predecessor() => (driver::INPUT_PTX, with_waits(bytes)),
            0 => (driver::INPUT_PTX, bytes),
            _ => (driver::INPUT_CUBIN, bytes),
        };
        Ok(Code {
            object,
            piece,
            input,
            bytes,
        })
    }

    /// Each limit is set once, before the first code that needs it, as the driver demands.
    fn raise_limits(&self, modules: &mut Modules, code: Code) -> Result<()> {
        let ptx = code
            .object
            .images(code.piece)
            .find(|(capability, _)| *capability == 0);
        let text = ptx.map_or(code.bytes, |(_, ptx)| ptx);
        let stack = || {
            let affordable = self.total_bytes / 16 / self.resident_threads / 1024 * 1024;
            let is_needed = ptx.is_none() || has_open_ended_stack(text);
            is_needed.then_some(affordable.clamp(1024, STACK_BYTES))
        };
        let heap = || contains(text, b"malloc").then_some(HEAP_BYTES.min(self.total_bytes / 16));
        let limits: [(_, _, &dyn Fn() -> _); 3] = [
            (driver::LIMIT_STACK, SETTINGS.stack_bytes, &stack),
            (driver::LIMIT_HEAP, SETTINGS.heap_bytes, &heap),
            (driver::LIMIT_PRINTF, SETTINGS.printf_bytes, &|| None),
        ];
        for (limit, asked, default) in limits {
            let is_set = &mut modules.is_limit_set[limit as usize];
            if !*is_set && let Some(bytes) = asked.or_else(default) {
                // SAFETY: the context is current.
                let outcome = unsafe { call!(self.driver, cuCtxSetLimit(limit, bytes)) };
                // The runtime's own choice is only a wish: the program may well run without it.
                if asked.is_some() {
                    outcome?;
                }
                *is_set = true;
            }
        }
        Ok(())
    }

    /// # Safety
    /// `image` is a cubin, or PTX that ends with a zero.
    unsafe fn load(&self, image: *const u8, object: Object) -> Result<usize> {
        let (mut log, mut module) = (Log::new(), 0);
        let (options, values) = (log.options.as_mut_ptr(), log.values.as_mut_ptr());
        // SAFETY: the caller's promise; there are two options.
        let status =
            unsafe { (self.driver.cuModuleLoadDataEx)(&mut module, image, 2, options, values) };
        self.explain("cuModuleLoadDataEx", status, object, &log)?;
        Ok(module)
    }

    fn link(&self, codes: &[Code]) -> Result<usize> {
        let driver = self.driver;
        let (mut log, mut linker) = (Log::new(), 0);
        let (options, values) = (log.options.as_mut_ptr(), log.values.as_mut_ptr());
        // SAFETY: there are two options, which outlive the linker.
        unsafe { call!(driver, cuLinkCreate_v2(2, options, values, &mut linker)) }?;
        let link_and_load = || {
            for code in codes {
                let (input, image, bytes) = (code.input, code.bytes.as_ptr(), code.bytes.len());
                let name = code.object.source().text().as_ptr();
                // SAFETY: the driver only reads the image.
                let status = unsafe {
                    (driver.cuLinkAddData_v2)(
                        linker,
                        input,
                        image,
                        bytes,
                        name,
                        0,
                        null_mut(),
                        null_mut(),
                    )
                };
                self.explain("cuLinkAddData", status, code.object, &log)?;
            }
            let (mut cubin, mut bytes) = (null(), 0);
            // SAFETY: the driver writes an address and a size.
            let status = unsafe { (driver.cuLinkComplete)(linker, &mut cubin, &mut bytes) };
            self.explain("cuLinkComplete", status, codes[0].object, &log)?;
            // SAFETY: the cubin is that long, and lives as long as the linker. It is copied for
            // good because the driver may load kernels from it lazily.
            unsafe {
                self.load(
                    crate::c_array(cubin, bytes).to_vec().leak().as_ptr(),
                    codes[0].object,
                )
            }
        };
        let module = link_and_load();
        // SAFETY: nothing uses the linker after this.
        unsafe { (driver.cuLinkDestroy)(linker) };
        module
    }

    fn explain(&self, function: &str, status: Status, object: Object, log: &Log) -> Result<()> {
        let source = object.source();
        if status == driver::UNSUPPORTED_PTX_VERSION {
            return refuse(format!(
                "the device code of {source} comes from an NVRTC that is newer than this machine's \
                 driver (CUDA {}), which cannot compile it; rebuild with -gpu=cc{}, or with an \
                 older NVRTC, or update the driver",
                super::driver_version()?,
                self.capability
            ));
        }
        self.driver
            .check(function, status)
            .map_err(|why| match why {
                Error::Fault(_) | Error::Coded(..) => why,
                Error::Other(why) => {
                    let log = CStr::from_bytes_until_nul(&log.text).unwrap_or_default();
                    let log = log.to_string_lossy();
                    let message = format!("cannot load the device code of {source}: {why}\n{log}");
                    Error::Other(message.trim_end().to_owned())
                }
            })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_card_takes_the_newest_cubin_that_it_can_run() {
        let best =
            |built: &[u32], card| choose(built.iter().map(|&it| (it, ())), card).map(|it| it.0);
        assert_eq!(best(&[0, 80, 86, 90], 89), Some(86));
        assert_eq!(best(&[0, 86, 90], 80), Some(0));
        assert_eq!(best(&[0, 90, 100], 120), Some(0));
        assert_eq!(best(&[80], 90), None);
    }

    #[test]
    fn only_the_programs_own_functions_need_a_larger_stack() {
        let library = b".extern .func (.param .b32 r) vprintf\n.func (.param .b64 r) __internal_accurate_pow\n";
        assert!(!has_open_ended_stack(library));
        assert!(has_open_ended_stack(b".func  (.param .b32 r) _Z3fibi(\n"));
        assert!(has_open_ended_stack(b"{\n\talloca.u64 %rd2, %rd1, 16;\n"));
    }
}
