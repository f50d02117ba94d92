//! The entry points of generated code. `entry_points.h` in `accc-abi` says what each promises,
//! and what it asks of its arguments; that is the safety contract of every function here.

use std::ffi::{c_char, c_int, c_void};

use accc_abi::{Field, Geometry, HAS_HOST_REGIONS, Item, Kernel, Site, TARGET_HOST, Unit, VERSION};

use crate::data::{Entry, Request, declared};
use crate::device::Launch;
use crate::message::{Name, Place, fail};
use crate::region::{self, Directive};
use crate::session::on_device;
use crate::settings::SETTINGS;
use crate::target::{self, Object};
use crate::transfer::{Plan, watch};
use crate::{c_array, compare, defer, events, helper, profile, startup};

/// # Safety
/// `items` points to `count` items that nothing else uses for `'a`.
unsafe fn item_slice<'a>(items: *mut Item, count: u32) -> &'a mut [Item] {
    if count == 0 {
        return &mut [];
    }
    // SAFETY: the caller's promise.
    unsafe { std::slice::from_raw_parts_mut(items, count as usize) }
}

/// The file name of the shared library that holds the unit, unless the executable does.
fn library_of(unit: *const Unit) -> Option<*const libc::c_char> {
    // SAFETY: `dladdr` takes any address and fills in the plain struct.
    unsafe {
        let mut library: libc::Dl_info = std::mem::zeroed();
        let mut program: libc::Dl_info = std::mem::zeroed();
        libc::dladdr(
            libc::getauxval(libc::AT_PHDR) as *const c_void,
            &mut program,
        );
        (libc::dladdr(unit.cast(), &mut library) != 0 && library.dli_fbase != program.dli_fbase)
            .then_some(library.dli_fname)
    }
}

/// The runtime keeps pointers into a unit, so `dlclose` must leave its library in place.
fn keep_loaded(unit: *const Unit) {
    if let Some(library) = library_of(unit) {
        // SAFETY: the name is a C string, and with `RTLD_NOLOAD` no code is loaded or run.
        unsafe {
            libc::dlopen(
                library,
                libc::RTLD_LAZY | libc::RTLD_NOLOAD | libc::RTLD_NODELETE,
            )
        };
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn accc_rt_register(unit: *mut Unit) {
    let place = Place::call(c"the loading of an object");
    // SAFETY: every version of a unit starts with its version and has its source in this place.
    let (version, source) = unsafe { ((*unit).abi_version, Name::new((*unit).source)) };
    if version != VERSION {
        fail(
            place,
            format!(
                "{source} was compiled for version {version} of accc's runtime, and this is \
                 version {VERSION}; rebuild it with the accc that links the program"
            ),
        );
    }
    keep_loaded(unit);
    // SAFETY: the version is ours, and the unit stays loaded.
    let object = unsafe { Object::new(unit) };
    target::register(object).unwrap_or_else(|why| fail(place, why));
}

#[unsafe(no_mangle)]
unsafe extern "C" fn accc_rt_start(unit: *mut Unit) {
    // SAFETY: the unit has registered.
    let object = unsafe { Object::new(unit) };
    profile::begin();
    helper::end_with_the_programs_threads();
    if SETTINGS.starts_early && target::would_use_gpu(object) {
        startup::begin(library_of(unit).is_none());
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn accc_rt_target(site: *const Site) -> u32 {
    // SAFETY: the contract.
    let target = target::current(unsafe { Place::of(site) });
    target | (HAS_HOST_REGIONS * u32::from(compare::any_is_chosen()))
}

#[unsafe(no_mangle)]
extern "C" fn accc_rt_cpu_threads() -> u32 {
    match target::current(Place::call(c"a compute construct")) {
        TARGET_HOST => 1,
        _ => target::cores(),
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn accc_rt_cpu_begin(site: *const Site, queue: i64) {
    // SAFETY: the contract.
    events::start_compute(unsafe { Place::of(site) }, queue, &[]);
}

#[unsafe(no_mangle)]
unsafe extern "C" fn accc_rt_fail(site: *const Site, message: *const std::ffi::c_char) {
    // SAFETY: the contract.
    let (place, message) = unsafe { (Place::of(site), std::ffi::CStr::from_ptr(message)) };
    crate::message::fail(place, message.to_string_lossy())
}

#[unsafe(no_mangle)]
extern "C" fn accc_rt_cpu_end() {
    events::end_compute();
}

/// Defines entry points that take a directive's items.
macro_rules! with_items {
    ($($name:ident => |$place:ident, $items:ident, $queue:ident| $body:expr;)*) => {$(
        #[unsafe(no_mangle)]
        unsafe extern "C" fn $name(site: *const Site, items: *mut Item, count: u32, $queue: i64) {
            // SAFETY: the contract.
            unsafe {
                let ($place, $items) = (Place::of(site), item_slice(items, count));
                crate::data::own_pointers::spare($place, $items, $queue);
                crate::data::deep::with_members($place, $items, |$items| $body)
            }
        }
    )*};
}

with_items! {
    accc_rt_compute_begin => |place, items, queue| region::begin(Entry::Compute, place, items, queue);
    accc_rt_data_begin => |place, items, queue| region::begin(Entry::Region, place, items, queue);
    accc_rt_enter_data => |place, items, queue| Directive::EnterData.run(place, items, queue);
    accc_rt_exit_data => |place, items, queue| region::exit_data(place, items, queue);
    accc_rt_update => |place, items, queue| Directive::Update.run(place, items, queue);
    accc_rt_use_device => |place, items, queue| Directive::HostData.run(place, items, queue);
}

#[unsafe(no_mangle)]
extern "C" fn accc_rt_compute_end(_site: *const Site, _items: *mut Item, _count: u32, _queue: i64) {
    region::end(Entry::Compute);
}

#[unsafe(no_mangle)]
unsafe extern "C" fn accc_rt_may_fuse(site: *const Site, items: *mut Item, count: u32) -> c_int {
    // SAFETY: the contract.
    unsafe { crate::data::fusing::may_fuse(Place::of(site), item_slice(items, count)) }.into()
}

#[unsafe(no_mangle)]
extern "C" fn accc_rt_data_end() {
    region::end(Entry::Region);
}

#[unsafe(no_mangle)]
unsafe extern "C" fn accc_rt_declare(
    site: *const Site,
    items: *mut Item,
    count: u32,
    keys: *const u64,
    fields: *const Field,
) {
    // SAFETY: the contract.
    unsafe {
        let place = Place::of(site);
        declared::register(
            place,
            item_slice(items, count),
            c_array(keys, count as usize),
            c_array(fields, count as usize),
        )
        .unwrap_or_else(|why| fail(place, why));
    }
}

#[unsafe(no_mangle)]
extern "C" fn accc_rt_defer_begin() {
    defer::begin();
}

#[unsafe(no_mangle)]
extern "C" fn accc_rt_defer_end() {
    defer::end();
}

#[unsafe(no_mangle)]
extern "C" fn accc_rt_note_hooks() {
    watch::note_hooks();
}

#[unsafe(no_mangle)]
extern "C" fn accc_rt_has_transfers() -> c_int {
    (watch::is_watching() || crate::check::is_on()).into()
}

#[unsafe(no_mangle)]
extern "C" fn accc_rt_vacate(start: usize, bytes: usize) {
    let span = start..start.saturating_add(bytes);
    crate::check::free(&span);
    watch::vacate(&span);
}

#[unsafe(no_mangle)]
unsafe extern "C" fn accc_rt_wait(site: *const Site, queues: *const i64, count: u32, queue: i64) {
    // SAFETY: the contract.
    let (place, queues) = unsafe { (Place::of(site), c_array(queues, count as usize)) };
    on_device(place, queue, |work| work.wait(queues).map(drop));
}

#[unsafe(no_mangle)]
unsafe extern "C" fn accc_rt_launch(
    kernel: *mut Kernel,
    mut geometry: Geometry,
    arguments: *const u8,
    bytes: usize,
    traffic: u64,
    queue: i64,
) -> u32 {
    if geometry.blocks == 0 || geometry.lanes == 0 || geometry.teams == 0 {
        return geometry.blocks;
    }
    geometry.blocks = geometry.blocks.min(SETTINGS.most_gangs.unwrap_or(u32::MAX));
    // SAFETY: the contract.
    let (place, arguments) = unsafe {
        (
            Place::of(&raw const (*kernel).site),
            c_array(arguments, bytes),
        )
    };
    on_device(place, queue, |mut work| {
        // SAFETY: the contract.
        let name = unsafe { Name::new((*kernel).name) };
        let _event = events::launch(work.call, name, geometry);
        if profile::is_on() {
            profile::note_traffic(work.call, name, traffic);
            profile::marks::prepare(work.session.device, work.call)?;
        }
        let launch = Launch {
            kernel,
            geometry,
            arguments,
        };
        if crate::check::is_on() {
            // SAFETY: the contract.
            return unsafe { crate::check::launch(work, launch) };
        }
        // SAFETY: the contract.
        unsafe { work.state.queues.launch(work.queue, launch) }
    });
    geometry.blocks
}

#[unsafe(no_mangle)]
unsafe extern "C" fn accc_rt_workspace(site: *const Site, bytes: usize, queue: i64) -> *mut c_void {
    // SAFETY: the contract.
    let place = unsafe { Place::of(site) };
    on_device(place, queue, |mut work| work.workspace(bytes)).unwrap_or(0) as *mut c_void
}

#[unsafe(no_mangle)]
unsafe extern "C" fn accc_rt_multiprocessors(site: *const Site) -> u32 {
    // SAFETY: the contract.
    let place = unsafe { Place::of(site) };
    crate::devices::current(place).map_or(1, |session| session.device.multiprocessors())
}

#[unsafe(no_mangle)]
unsafe extern "C" fn accc_rt_resident_blocks(kernel: *mut Kernel, threads: u32) -> u32 {
    // SAFETY: the contract. A failure shows again at the launch.
    let blocks = unsafe {
        let session = crate::devices::current(Place::of(&raw const (*kernel).site));
        session.and_then(|it| it.device.resident_blocks(kernel, threads).ok())
    };
    blocks.unwrap_or(0)
}

#[unsafe(no_mangle)]
unsafe extern "C" fn accc_rt_will_store(site: *const Site, host: usize, is_pointer: u32) {
    // SAFETY: the contract.
    crate::data::ahead::note(unsafe { Place::of(site) }, host, is_pointer != 0);
}

#[unsafe(no_mangle)]
unsafe extern "C" fn accc_rt_will_store_within(site: *const Site, base: usize, stores: u32) {
    // SAFETY: the contract.
    crate::data::ahead::note_within(unsafe { Place::of(site) }, base, stores);
}

#[unsafe(no_mangle)]
unsafe extern "C" fn accc_rt_fetch_pointer(
    site: *const Site,
    name: *const c_char,
    host: usize,
    value: &mut usize,
    queue: i64,
) -> c_int {
    // SAFETY: the contract.
    let (place, name) = unsafe { (Place::of(site), Name::new(name)) };
    crate::data::ahead::fetch_pointer(place, (host, name), value, queue).into()
}

#[unsafe(no_mangle)]
unsafe extern "C" fn accc_rt_fetch_latest(
    site: *const Site,
    name: *const c_char,
    host: usize,
    value: *mut u8,
    bytes: usize,
    uses: *const [usize; 2],
    count: u32,
    queue: i64,
) {
    // SAFETY: the contract.
    let (place, name, value, uses) = unsafe {
        let value = std::slice::from_raw_parts_mut(value, bytes);
        (
            Place::of(site),
            Name::new(name),
            value,
            c_array(uses, count as usize),
        )
    };
    crate::data::ahead::fetch(place, (host, name), value, uses, queue);
}

#[unsafe(no_mangle)]
unsafe extern "C" fn accc_rt_fetch(
    site: *const Site,
    name: *const c_char,
    host: *mut u8,
    device: *const u8,
    bytes: usize,
    queue: i64,
) {
    // SAFETY: the contract.
    let (place, name) = unsafe { (Place::of(site), Name::new(name)) };
    let is_fetched = on_device(place, queue, |mut work| {
        let _event = events::implicit_wait(work.call);
        if !work.session.device.owns(device as usize) {
            // A result's slot, which the host can read.
            let id = work.queue;
            return work.drain(id).map(|_| false);
        }
        let plan = Plan::of_run(host as usize, device as usize, bytes);
        // SAFETY: the contract.
        unsafe { work.download_now(&plan, name) }.map(|()| true)
    });
    if is_fetched != Some(true) {
        // SAFETY: the contract; here the host can read `device`.
        unsafe { std::ptr::copy(device, host, bytes) };
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn accc_rt_disjoint(first: *const Item, second: *const Item) -> c_int {
    // `None` if nothing is known of the item's bytes, and `Some(None)` if it has none.
    let shape = |item: &Item| {
        let is_known = item.flags & accc_abi::FLAG_UNKNOWN_EXTENT == 0;
        // SAFETY: the contract.
        let request = unsafe { Request::new(item) }.ok().filter(|_| is_known)?;
        Some(request.shape)
    };
    // SAFETY: the contract.
    let (first, second) = unsafe { (shape(&*first), second.as_ref().map(shape)) };
    c_int::from(match (first, second) {
        (Some(None), _) | (_, Some(Some(None))) => true,
        (Some(Some(first)), None) => first.has_disjoint_rows(),
        (Some(Some(first)), Some(Some(Some(second)))) => first.is_disjoint_from(&second),
        _ => false,
    })
}
