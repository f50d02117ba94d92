//! The loads and stores of kernels, which `accc_watch.cuh` passes on.

use std::sync::atomic::{AtomicPtr, Ordering};

use accc_abi::{
    ACCESS_ATOMIC, ACCESS_LOCAL, ACCESS_REDUCED, ACCESS_TEMPORARY, Access, TARGET_CHECK,
};

use super::cells::{Cells, Past, Stamp, State, end_generation};
use super::loops::Loops;
use super::pointers::are_twins;
use super::queues::Queues;
use super::report::{Cause, Findings};
use super::shadow::{Link, Mark, Page, Side, by_page, differ, page_of};
use super::sites::{SiteId, Sites};
use super::variables::VariableId;
use super::{Checker, with_checker};
use crate::Span;
use crate::device::{Launch, Result, emulated};
use crate::message::refuse;
use crate::session::{Call, Work};

/// Set while a kernel runs, for which time its launch holds the lock.
static RUNNING: AtomicPtr<Checker> = AtomicPtr::new(std::ptr::null_mut());

/// Runs a kernel to its end.
///
/// # Safety
/// As for [`crate::device::Device::launch`].
pub unsafe fn launch(mut work: Work, launch: Launch) -> Result<()> {
    // SAFETY: the caller's promise.
    if unsafe { (*(*launch.kernel).unit).targets } & TARGET_CHECK == 0 {
        return refuse(
            "this file was built without -acc=check and others with it; build all alike",
        );
    }
    let (queues, mut outcome) = (&mut work.state.queues, Ok(()));
    with_checker(|checker| {
        checker.work(work.call, |checker, _| {
            checker.loops.start_kernel();
            end_generation();
            RUNNING.store(checker, Ordering::Release);
            // SAFETY: the caller's promise.
            outcome =
                unsafe { queues.launch(work.queue, launch) }.and_then(|()| queues.drain_all());
        })
    });
    outcome
}

#[inline(always)]
pub fn running() -> &'static mut Checker {
    // SAFETY: only a checked kernel's one thread calls this, and keeps it for one call.
    unsafe { &mut *RUNNING.load(Ordering::Acquire) }
}

#[unsafe(no_mangle)]
#[inline(never)]
pub unsafe extern "C" fn accc_rt_check_read(address: usize, bytes: usize, access: *mut Access) {
    let checker = running();
    // SAFETY: the compiler wrote the access.
    let site = unsafe { checker.sites.of_kernel(access) };
    checker.device_access(address..address.saturating_add(bytes), Use::Read, site);
}

/// `value` is the address of the bytes to be stored, or zero if they are not known.
#[unsafe(no_mangle)]
#[inline(never)]
pub unsafe extern "C" fn accc_rt_check_write(
    address: usize,
    bytes: usize,
    value: usize,
    access: *mut Access,
) {
    let checker = running();
    // SAFETY: the compiler wrote the access.
    let site = unsafe { checker.sites.of_kernel(access) };
    let source = (value != 0).then(|| value.wrapping_sub(address));
    checker.device_access(
        address..address.saturating_add(bytes),
        Use::Write(source),
        site,
    );
}

#[unsafe(no_mangle)]
extern "C" fn accc_rt_check_local(address: usize, bytes: usize) {
    running().reset(address..address + bytes, State::Unset);
}

#[unsafe(no_mangle)]
extern "C" fn accc_rt_check_gangs() {
    running().loops.start_gangs();
}

#[unsafe(no_mangle)]
extern "C" fn accc_rt_check_loop(flags: u32) {
    running().loops.begin(flags);
}

#[unsafe(no_mangle)]
extern "C" fn accc_rt_check_iteration() {
    running().loops.next();
}

#[unsafe(no_mangle)]
extern "C" fn accc_rt_check_loop_end() {
    running().loops.end();
}

#[unsafe(no_mangle)]
extern "C" fn accc_rt_check_reduction(address: usize, bytes: usize) {
    running()
        .loops
        .reduce(address..address.saturating_add(bytes));
}

#[derive(Clone, Copy, PartialEq)]
pub enum Use {
    Read,
    /// With what to add to an address to find the bytes that will be stored there.
    Write(Option<usize>),
}

/// Finds the work of other queues that clashes with an access to a granule.
#[inline(always)]
pub fn meet_queues(
    queues: &Queues,
    page: &Page,
    address: usize,
    link: Link,
    findings: &mut Findings,
) {
    let (cell, is_write) = (page.peek(address), findings.is_write);
    let mut meet = |earlier: Stamp, was_write| {
        if let Some(queue) = queues.unordered(queues.current, earlier.time()) {
            let cause = Cause::Unordered { queue, was_write };
            findings.add(cause, address, Some(link), earlier.site());
        }
    };
    meet(cell.write(), true);
    if is_write {
        meet(cell.read, false);
        (page.other_reads.iter()).for_each(|reads| meet(reads.peek(address).read, false));
    }
}

/// Records a read. One that it displaces is kept, if nothing orders their two queues.
#[inline(always)]
pub fn note_read(past: Past, page: &mut Page, address: usize, read: Stamp) {
    let is_pending = |it: Stamp| (past.queues.unordered(past.queues.current, it.time())).is_some();
    let earlier = std::mem::replace(&mut page.cell(address, past).read, read);
    if !is_pending(earlier) {
        return;
    }
    let layers = &mut page.other_reads;
    let layer = (layers.iter()).position(|it| !is_pending(it.peek(address).read));
    let layer = layer.unwrap_or_else(|| {
        end_generation();
        layers.push(Cells::new(u32::MAX));
        layers.len() - 1
    });
    layers[layer].get_mut(address, page.shift, past).read = earlier;
}

/// What decides whether one access races with earlier ones of its kernel.
struct Racer<'a> {
    loops: &'a Loops,
    sites: &'a Sites,
    kernel_start: u64,
    flags: u32,
}

impl Racer<'_> {
    fn is_beside(&self, earlier: Stamp) -> bool {
        earlier.time() >= self.kernel_start
            && (self.loops).is_beside(earlier.time(), self.flags & ACCESS_LOCAL != 0)
    }

    fn clashes(&self, earlier: Stamp, address: usize) -> bool {
        let is_excused = || {
            let theirs = self.sites.flags(earlier.site());
            (self.flags | theirs) & ACCESS_REDUCED != 0
                || self.flags & theirs & ACCESS_ATOMIC != 0
                || self.loops.is_reduced(address)
        };
        self.is_beside(earlier) && !is_excused()
    }
}

impl Checker {
    /// Does the checks of one directive's, or one kernel's, work on its queue.
    pub(super) fn work(&mut self, call: Call, work: impl FnOnce(&mut Checker, SiteId)) {
        let site = self.sites.of_call(call.place);
        self.queues.begin(call, self.loops.tick());
        work(self, site);
        self.queues.end(self.loops.clock);
    }

    /// For a kernel, or for a copy of something other than the host's own version.
    pub(super) fn device_access(&mut self, span: Span, how: Use, site: SiteId) {
        let mut findings = Findings::new(site, how != Use::Read, span.len());
        let flags = self.sites.flags(site);
        for mut part in by_page(span) {
            while !part.is_empty() {
                let Some(link) = self.link_for(&part, flags, &mut findings) else {
                    break;
                };
                let end = part.end.min(link.end);
                self.touch(part.start..end, link, how, flags, &mut findings);
                part.start = end;
            }
        }
        self.carried.take_if(|_| findings.is_write);
        self.report(findings);
    }

    /// `None` for memory that is not watched, or that a kernel may not reach.
    fn link_for(&mut self, part: &Span, flags: u32, findings: &mut Findings) -> Option<Link> {
        let address = part.start;
        let nameless = |span: Span| Link {
            start: span.start,
            end: span.end,
            offset: 0,
            side: Side::Both,
            variable: VariableId::NONE,
        };
        if flags & ACCESS_LOCAL != 0 {
            return Some(nameless(part.clone()));
        }
        let page = self.pages.get(address).map(|page| &*page);
        let find = |is_wanted: fn(Side) -> bool| page?.link(address, is_wanted);
        if let Some(link) = find(|side| matches!(side, Side::Device | Side::Both)) {
            return Some(link);
        }
        let on_host = find(|side| side == Side::Host);
        if crate::heap::owns(address) {
            let link = nameless(page_of(address));
            self.pages.open(address).links.push(link);
            return Some(link);
        }
        if !self.is_scratch(address) {
            match emulated::whose(address) {
                emulated::Whose::Kernels => super::own::judge(part, findings),
                emulated::Whose::Hosts => {
                    findings.add(Cause::HostPointer, address, on_host, SiteId::UNKNOWN)
                }
                emulated::Whose::Devices => {
                    let nearest = self.nearest_extent(address);
                    let mut departed = self.departed.iter().filter(|_| nearest.is_none());
                    match departed.rfind(|it| it.span().contains(&address)) {
                        Some(&link) => {
                            findings.add(Cause::Departed, address, Some(link), SiteId::UNKNOWN)
                        }
                        None => findings.add(Cause::Outside, address, nearest, SiteId::UNKNOWN),
                    }
                }
            }
        }
        None
    }

    fn touch(&mut self, span: Span, link: Link, how: Use, flags: u32, findings: &mut Findings) {
        if link.side == Side::Device {
            match how {
                Use::Read => self.judge_values(span.clone(), link, findings),
                Use::Write(_) => self.outdate_host(span.clone(), link, findings),
            }
        }
        let racer = Racer {
            loops: &self.loops,
            sites: &self.sites,
            kernel_start: self.queues.start,
            flags,
        };
        let stamp = Stamp::new(self.loops.clock, findings.site);
        let past = Past {
            loops: &self.loops,
            queues: &self.queues,
        };
        let page = self.pages.open(span.start);
        for granule in page.granules(span) {
            let address = granule.start;
            meet_queues(&self.queues, page, address, link, findings);
            let cell = page.cell(address, past);
            let (written, read) = (cell.write(), cell.read);
            let mut race = |earlier: Stamp, was_write| {
                let is_in_one_loop = self.loops.carrier(earlier.time()).is_some();
                findings.add(
                    Cause::Race {
                        was_write,
                        is_in_one_loop,
                    },
                    address,
                    Some(link),
                    earlier.site(),
                )
            };
            let Use::Write(source) = how else {
                // Each gang has made a redundant store for itself.
                let is_own =
                    || flags & ACCESS_LOCAL == 0 && self.loops.was_redundant(written.time());
                if racer.clashes(written, address) && !is_own() {
                    race(written, true);
                }
                if !racer.is_beside(read) {
                    note_read(past, page, address, stamp);
                }
                continue;
            };
            let repeats = racer.is_beside(written)
                && source
                    .is_some_and(|it| !differ(address, address.wrapping_add(it), granule.len()));
            if !repeats && flags & ACCESS_TEMPORARY == 0 {
                if racer.clashes(written, address) {
                    race(written, true);
                } else if racer.clashes(read, address) {
                    race(read, false);
                }
            }
            let is_shared = flags & ACCESS_ATOMIC != 0 && racer.is_beside(written);
            match self.carried {
                _ if cell.state() == State::Gap => cell.set(stamp, State::Gap),
                Some(load) => cell.set(Stamp::new(stamp.time(), load), State::Carried),
                None => cell.set(if is_shared { written } else { stamp }, State::Written),
            }
        }
    }

    /// Whether the device holds what a read should find.
    fn judge_values(&mut self, span: Span, link: Link, findings: &mut Findings) {
        let page = self.pages.open(span.start);
        let mut doubts = None;
        for granule in page.granules(span) {
            let (address, twin) = (granule.start, link.twin(granule.start));
            match page.peek(address).state() {
                State::Gap => findings.add(Cause::Outside, address, Some(link), SiteId::UNKNOWN),
                State::Unset => findings.add_unset(
                    Cause::Unset,
                    &granule,
                    link,
                    SiteId::UNKNOWN,
                    &self.variables,
                ),
                State::Copied if differ(address, twin, granule.len()) => {
                    match self.pointers.has_changed(address, twin) {
                        Some(true) => doubts = doubts.or(Some((Cause::StalePointer, address))),
                        None if !are_twins(twin, address, &self.extents) => {
                            doubts = doubts.or(Some((Cause::StaleOnDevice, address)))
                        }
                        _ => {}
                    }
                }
                State::Carried => {
                    let load = page.peek(address).write().site();
                    findings.add_unset(Cause::Unset, &granule, link, load, &self.variables)
                }
                State::Lost => doubts = doubts.or(Some((Cause::Lost, address))),
                _ => {}
            }
        }
        if let Some((cause, address)) = doubts {
            self.add_doubt(cause, address, link, findings);
        }
    }

    /// Finds a value on the device to be out of date, by whatever last wrote the host's.
    pub(super) fn add_doubt(
        &mut self,
        cause: Cause,
        address: usize,
        link: Link,
        findings: &mut Findings,
    ) {
        let twin = link.twin(address);
        let mark = self.pages.get(twin).map_or(Mark::NONE, |it| it.mark(twin));
        findings.add(cause, address, Some(link), mark.site());
    }

    /// Notes the host's bytes, where a store is about to leave them out of date.
    fn outdate_host(&mut self, span: Span, link: Link, findings: &mut Findings) {
        if link.offset == 0 {
            return;
        }
        let (on_host, back) = (
            link.twin(span.start)..link.twin(span.end),
            link.offset.wrapping_neg(),
        );
        self.pages.twins(on_host, back, |host, device, granule| {
            let address = granule.start.wrapping_add(back);
            match device.peek(address).state() {
                State::Written => {}
                State::Gap => findings.add(Cause::Outside, address, Some(link), SiteId::UNKNOWN),
                _ => host.outdate(&granule),
            }
        });
    }
}
