//! The places in the program from which memory is touched, numbered as they are first met.

use std::backtrace::Backtrace;
use std::hash::BuildHasher;
use std::sync::atomic::{AtomicU32, Ordering};

use accc_abi::Access;
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::message::{Name, Place, users_line};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct SiteId(pub u32);

impl SiteId {
    pub const UNKNOWN: SiteId = SiteId(0);
    pub const EARLIER: SiteId = SiteId(1);
    pub const MOST: u32 = (1 << 20) - 1;
}

pub enum Site {
    Unknown,
    /// The host, before the variables of `declare` were put on the device.
    Earlier,
    Kernel {
        file: Name,
        line: u32,
        text: String,
    },
    /// Its line is looked up only if a report needs it.
    Host(Backtrace),
    /// A directive, or a call of the API or of MPI with the calls that led to it.
    Call(Place, Option<Backtrace>),
}

pub struct Sites {
    sites: Vec<Site>,
    /// Up to the last kernel's site.
    flags: Vec<u32>,
    by_instruction: FxHashMap<usize, SiteId>,
    by_call: FxHashMap<(Place, u64), SiteId>,
    by_argument: FxHashMap<(Place, String), SiteId>,
}

impl Default for Sites {
    fn default() -> Self {
        Sites {
            sites: vec![Site::Unknown, Site::Earlier],
            flags: Vec::new(),
            by_instruction: FxHashMap::default(),
            by_call: FxHashMap::default(),
            by_argument: FxHashMap::default(),
        }
    }
}

#[cold]
fn add(sites: &mut Vec<Site>, site: Site) -> SiteId {
    if sites.len() > SiteId::MOST as usize {
        return SiteId::UNKNOWN;
    }
    sites.push(site);
    SiteId(sites.len() as u32 - 1)
}

/// Tells one call of a routine from another, far more cheaply than a whole trace.
fn callers() -> u64 {
    let mut frames = [std::ptr::null_mut(); 16];
    // SAFETY: the array has that many places.
    unsafe { libc::backtrace(frames.as_mut_ptr(), frames.len() as i32) };
    FxBuildHasher.hash_one(frames)
}

/// The number that the access has been given; zero at first.
///
/// # Safety
/// The compiler wrote the access, in an object that stays loaded.
#[inline(always)]
pub unsafe fn number_of(access: *mut Access) -> &'static AtomicU32 {
    // SAFETY: the caller's promise.
    unsafe { AtomicU32::from_ptr(&raw mut (*access).number) }
}

impl Sites {
    /// # Safety
    /// As for [`number_of`].
    pub unsafe fn of_kernel(&mut self, access: *mut Access) -> SiteId {
        // SAFETY: the caller's promise.
        unsafe {
            let number = number_of(access);
            if number.load(Ordering::Relaxed) == 0 {
                let site = Site::Kernel {
                    file: Name::new((*access).file),
                    line: (*access).line,
                    text: Name::new((*access).text).to_string(),
                };
                let id = add(&mut self.sites, site).0;
                self.flags.resize(self.sites.len(), 0);
                self.flags[id as usize] = (*access).flags;
                number.store(id, Ordering::Relaxed);
            }
            SiteId(number.load(Ordering::Relaxed))
        }
    }

    /// For what is read on behalf of a region's kernels, as it starts.
    pub fn of_argument(&mut self, region: Place, text: String) -> SiteId {
        let (file, line) = (region.file, region.line);
        let known = self.by_argument.entry((region, text.clone()));
        *known.or_insert_with(|| add(&mut self.sites, Site::Kernel { file, line, text }))
    }

    /// For the instruction that is running.
    pub fn of_host(&mut self, instruction: usize) -> SiteId {
        let new = || add(&mut self.sites, Site::Host(Backtrace::force_capture()));
        *self.by_instruction.entry(instruction).or_insert_with(new)
    }

    pub fn of_call(&mut self, place: Place) -> SiteId {
        let has_line = place.file != Name::NONE;
        let key = (place, if has_line { 0 } else { callers() });
        let trace = || (!has_line).then(Backtrace::force_capture);
        let new = || add(&mut self.sites, Site::Call(place, trace()));
        *self.by_call.entry(key).or_insert_with(new)
    }

    pub fn get(&self, site: SiteId) -> &Site {
        &self.sites[site.0 as usize]
    }

    /// The `ACCESS_` flags.
    #[inline(always)]
    pub fn flags(&self, site: SiteId) -> u32 {
        self.flags.get(site.0 as usize).copied().unwrap_or(0)
    }
}

impl Site {
    /// `file:line`, if that is known.
    pub fn line(&self) -> Option<String> {
        match self {
            Site::Unknown | Site::Earlier => None,
            Site::Kernel { file, line, .. } => Some(format!("{file}:{line}")),
            Site::Host(trace) | Site::Call(_, Some(trace)) => users_line(trace),
            Site::Call(place, None) => Some(format!("{}:{}", place.file, place.line)),
        }
    }
}
