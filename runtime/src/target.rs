//! The registered units, and the target that each thread uses.

use std::cell::Cell;
use std::ffi::c_char;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU32, Ordering};

use accc_abi::{Image, TARGET_EMULATE, TARGET_GPU, TARGET_HOST, TARGET_MULTICORE, Unit};

use crate::device::{Code, Result, cuda};
use crate::devices::is_main_thread;
use crate::events::tools;
use crate::message::{Name, Place, end, refuse, say};
use crate::settings::SETTINGS;
use crate::{c_array, lock};

pub const DEVICES: u32 = TARGET_GPU | TARGET_EMULATE;
pub const CPUS: u32 = TARGET_MULTICORE | TARGET_HOST;
pub const ANY: u32 = DEVICES | CPUS;

/// In order of preference.
const NAMES: [(u32, &str); 4] = [
    (TARGET_GPU, "gpu"),
    (TARGET_EMULATE, "emulate"),
    (TARGET_MULTICORE, "multicore"),
    (TARGET_HOST, "host"),
];

fn spell(targets: u32) -> String {
    let names = NAMES.iter().filter(|(bit, _)| targets & bit != 0);
    names.map(|(_, name)| *name).collect::<Vec<_>>().join(",")
}

/// An object file's description of itself.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Object(*const Unit);

// SAFETY: the fields that this reads are constant.
unsafe impl Send for Object {}

impl Object {
    /// # Safety
    /// `unit` is a unit of this ABI version, and stays loaded.
    pub unsafe fn new(unit: *const Unit) -> Object {
        Object(unit)
    }

    fn unit(self) -> Unit {
        // SAFETY: the promise made to `new`.
        unsafe { *self.0 }
    }

    pub fn targets(self) -> u32 {
        self.unit().targets & ANY
    }

    pub fn is_unified(self) -> bool {
        self.unit().targets & accc_abi::TARGET_UNIFIED != 0
    }

    pub fn address(self) -> usize {
        self.0 as usize
    }

    pub fn uses_queues(self) -> bool {
        self.unit().uses_queues != 0
    }

    pub fn source(self) -> Name {
        // SAFETY: a unit's strings are constants beside it.
        unsafe { Name::new(self.unit().source) }
    }

    fn all_images(self) -> &'static [Image] {
        let unit = self.unit();
        // SAFETY: a unit's images are constants beside it.
        unsafe { c_array(unit.images, unit.image_count as usize) }
    }

    /// The numbers of the pieces that its code for the GPU is in.
    pub fn pieces(self) -> std::ops::Range<u32> {
        0..self.all_images().last().map_or(0, |image| image.piece + 1)
    }

    /// The capability and bytes of each image of one piece.
    pub fn images(self, piece: u32) -> impl Iterator<Item = (u32, &'static [u8])> {
        let images = self.all_images().iter();
        images.filter(move |it| it.piece == piece).map(|image| {
            // SAFETY: an image's bytes are constants too.
            let bytes = unsafe { c_array(image.bytes, image.length as usize) };
            (image.capability, bytes)
        })
    }

    pub fn notes(self) -> &'static [u8] {
        let unit = self.unit();
        // SAFETY: a unit's notes are constants beside it.
        unsafe { c_array(unit.notes, unit.notes_length as usize) }
    }

    pub fn exports(self) -> impl Iterator<Item = Name> {
        Self::names(self.unit().exports)
    }

    pub fn imports(self) -> impl Iterator<Item = Name> {
        Self::names(self.unit().imports)
    }

    fn names(list: *const *const c_char) -> impl Iterator<Item = Name> {
        (0..).map_while(move |index| {
            // SAFETY: a unit's list is null, or constant strings ended by null.
            unsafe {
                let ended = list.is_null() || (*list.add(index)).is_null();
                (!ended).then(|| Name::new(*list.add(index)))
            }
        })
    }
}

static OBJECTS: Mutex<Vec<Object>> = Mutex::new(Vec::new());
/// The target of the threads that have not chosen one. Zero until the choice is made.
static CHOSEN: AtomicU32 = AtomicU32::new(0);
/// The targets that any other thread than the main one has chosen.
static CHOSEN_ELSEWHERE: AtomicU32 = AtomicU32::new(0);
/// What `acc_set_num_cores` asked for, or zero.
pub static CORES: AtomicU32 = AtomicU32::new(0);

thread_local!(pub static OWN: Cell<Option<u32>> = const { Cell::new(None) });

/// How many threads a region may use on `multicore`; zero leaves it to OpenMP.
pub fn cores() -> u32 {
    match CORES.load(Ordering::Relaxed) {
        0 => SETTINGS.cores.unwrap_or(0),
        asked => asked,
    }
}

pub fn objects() -> Vec<Object> {
    lock(&OBJECTS).clone()
}

pub fn register(object: Object) -> Result<()> {
    lock(&OBJECTS).push(object);
    crate::heap::unified::register(object)?;
    match CHOSEN.load(Ordering::SeqCst) | CHOSEN_ELSEWHERE.load(Ordering::SeqCst) {
        chosen if chosen & !object.targets() == 0 => Ok(()),
        chosen => refuse(format!(
            "{} was built with -acc={}, but this process already runs on '{}'; rebuild it with \
             that target",
            object.source(),
            spell(object.targets()),
            spell(chosen)
        )),
    }
}

/// The targets that every object carries.
fn common(objects: &[Object]) -> Result<u32> {
    if objects.is_empty() {
        return Ok(TARGET_HOST);
    }
    let mut common = ANY;
    let mut narrowest = objects[0];
    for &object in objects {
        if common & object.targets() == 0 {
            return refuse(format!(
                "no target is common to all objects: {} was built with -acc={}, but {} and the \
                 objects before it have only '{}' in common; build them all with one -acc option",
                object.source(),
                spell(object.targets()),
                narrowest.source(),
                spell(common)
            ));
        }
        if common & object.targets() != common {
            narrowest = object;
        }
        common &= object.targets();
    }
    Ok(common)
}

/// Narrows `built` to what a value of `ACC_DEVICE_TYPE` asks for.
fn requested(built: u32, device_type: Option<&str>) -> Result<u32> {
    let Some(device_type) = device_type else {
        return Ok(built);
    };
    let candidates: &[u32] = match device_type.to_ascii_lowercase().as_str() {
        "default" => &[ANY],
        "gpu" => &[TARGET_GPU],
        "nvidia" | "not_host" => &[TARGET_GPU, TARGET_EMULATE],
        "emulate" | "emulated" | "check" => &[TARGET_EMULATE],
        "multicore" => &[TARGET_MULTICORE],
        "host" => &[TARGET_HOST, TARGET_MULTICORE],
        _ => {
            return refuse(format!(
                "ACC_DEVICE_TYPE={device_type} names no target; use nvidia, multicore, host or \
                 emulate"
            ));
        }
    };
    match candidates.iter().find(|&targets| targets & built != 0) {
        Some(targets) => Ok(targets & built),
        None => refuse(format!(
            "ACC_DEVICE_TYPE={device_type} asks for a target that this program lacks; its objects \
             were all built with -acc={}",
            spell(built)
        )),
    }
}

fn allowed() -> Result<u32> {
    requested(common(&objects())?, SETTINGS.device_type.as_deref())
}

/// Whether the process would use a GPU if it found one, going by this object alone.
pub fn would_use_gpu(object: Object) -> bool {
    requested(object.targets(), SETTINGS.device_type.as_deref())
        .is_ok_and(|targets| targets & TARGET_GPU != 0)
}

/// The bits are in order of preference.
fn preferred(targets: u32) -> u32 {
    targets & targets.wrapping_neg()
}

fn choose() -> Result<u32> {
    tools::load();
    if lock(&OBJECTS).is_empty() {
        // Not kept: the first object may yet come from `dlopen`.
        return Ok(TARGET_HOST);
    }
    let allowed = allowed()?;
    let mut target = preferred(allowed);
    let mut note = None;
    if target == TARGET_GPU
        && let Err(why) = cuda::device_count()
    {
        target = preferred(allowed & !TARGET_GPU);
        if target == 0 {
            return refuse(format!(
                "no usable GPU: {why}. This program needs an NVIDIA GPU and its driver \
                 (libcuda.so.1): install the driver, or build and run with -acc=multicore"
            ));
        }
        note = Some(why);
    }
    if let Err(earlier) = CHOSEN.compare_exchange(0, target, Ordering::SeqCst, Ordering::SeqCst) {
        return Ok(earlier);
    }
    if let Some(why) = note {
        let instead = match target {
            TARGET_EMULATE => "the emulated device",
            TARGET_MULTICORE => "the CPU's cores",
            _ => "one CPU core",
        };
        say(format_args!(
            "accc: no usable GPU ({why}); running on {instead}"
        ));
    }
    Ok(target)
}

/// This thread's target, unless none has been chosen yet.
pub fn chosen() -> Option<u32> {
    let shared = || Some(CHOSEN.load(Ordering::Acquire)).filter(|&target| target != 0);
    OWN.get().or_else(shared)
}

/// This thread's target, chosen at the first call.
pub fn current(place: Place) -> u32 {
    chosen().unwrap_or_else(|| {
        choose().unwrap_or_else(|why| end(place, Code::DeviceTypeUnavailable.error(why)))
    })
}

/// The best of these targets that this machine can run.
fn usable(targets: u32) -> Option<u32> {
    let target = match preferred(targets) {
        TARGET_GPU if cuda::device_count().is_err() => preferred(targets & !TARGET_GPU),
        target => target,
    };
    (target != 0).then_some(target)
}

/// The target that the program starts on.
pub fn preferred_by_default() -> Option<u32> {
    usable(allowed().ok()?)
}

/// The target among `wanted` that is in use, or else the best that could be. Chooses nothing.
pub fn available(wanted: u32) -> Option<u32> {
    let in_use = match chosen() {
        None => usable(allowed().unwrap_or(0) & wanted),
        Some(chosen) => Some(chosen).filter(|chosen| chosen & wanted != 0),
    };
    in_use.or_else(|| usable(common(&objects()).unwrap_or(0) & wanted))
}

/// Moves this thread to a target that [`available`] gave.
pub fn switch_to(target: u32, place: Place) {
    tools::load();
    if lock(&OBJECTS).is_empty() {
        return;
    }
    if chosen().is_none() && preferred_by_default() == Some(target) {
        // This says so if the program has had to do without its GPU.
        current(place);
    }
    OWN.set(Some(target));
    match is_main_thread() {
        true => CHOSEN.store(target, Ordering::SeqCst),
        false => _ = CHOSEN_ELSEWHERE.fetch_or(target, Ordering::SeqCst),
    }
}

#[cfg(test)]
mod tests {
    use std::ffi::CStr;
    use std::ptr::{null, null_mut};

    use super::*;

    fn object(source: &'static CStr, targets: u32) -> Object {
        Object(Box::leak(Box::new(Unit {
            abi_version: accc_abi::VERSION,
            targets,
            source: source.as_ptr(),
            images: null(),
            image_count: 0,
            uses_queues: 0,
            exports: null(),
            imports: null(),
            notes: std::ptr::null(),
            notes_length: 0,
            state: null_mut(),
        })))
    }

    #[test]
    fn objects_without_a_common_target_are_named() {
        let both = object(c"both.c", TARGET_GPU | TARGET_MULTICORE);
        let gpu = object(c"gpu.c", TARGET_GPU);
        let cores = object(c"cores.c", TARGET_MULTICORE);
        assert_eq!(common(&[]).unwrap(), TARGET_HOST);
        assert_eq!(common(&[both, cores]).unwrap(), TARGET_MULTICORE);
        let why = common(&[both, gpu, cores]).unwrap_err().to_string();
        assert!(why.contains("cores.c was built with -acc=multicore, but gpu.c"));
    }

    #[test]
    fn the_environment_chooses_among_the_targets_built_in() {
        let plain = TARGET_GPU | TARGET_MULTICORE;
        let choice = |built, name| requested(built, name).map(preferred).ok();
        assert_eq!(choice(plain, None), Some(TARGET_GPU));
        assert_eq!(choice(ANY & !TARGET_GPU, None), Some(TARGET_EMULATE));
        assert_eq!(choice(plain, Some("MultiCore")), Some(TARGET_MULTICORE));
        assert_eq!(choice(plain, Some("HOST")), Some(TARGET_MULTICORE));
        assert_eq!(choice(ANY, Some("host")), Some(TARGET_HOST));
        assert_eq!(choice(TARGET_EMULATE, Some("nvidia")), Some(TARGET_EMULATE));
        assert_eq!(choice(plain, Some("emulate")), None);
        assert_eq!(choice(plain, Some("radeon")), None);
    }
}
