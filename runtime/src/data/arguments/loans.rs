//! Aims a Fortran pointer at an array with gaps, or else lends it a packed copy.
//!
//! gfortran counts strides in elements, so it has no way to pass some arrays as they are. The copy of
//! one that is present gets the device's values once a directive names it, and hands them back.

use std::sync::Mutex;
use std::sync::atomic::Ordering;

use accc_abi::QUEUE_SYNC;

use super::WATCHED;
use super::layout::{Layout, Words, name};
use super::presence::PLACE;
use crate::api::data::{CREATE, DELETE_FINALIZE, item};
use crate::api::fortran::objects::Descriptor;
use crate::device::Direction;
use crate::message::Place;
use crate::session::on_device;
use crate::{Span, lock};

struct Loan {
    original: Layout,
    /// What the procedure gets, in units that any type may start at.
    copy: Vec<u128>,
    /// The statement may change the original too, so only the copy's own changes go back.
    lent_values: Vec<u8>,
    is_present: bool,
}

/// The copies of present arrays that no directive has named yet, with their originals.
static UNMET: Mutex<Vec<(Span, Layout)>> = Mutex::new(Vec::new());

fn take_unmet(address: usize) -> Option<(Span, Layout)> {
    let mut unmet = lock(&UNMET);
    let position = unmet.iter().position(|it| it.0.contains(&address))?;
    WATCHED.fetch_sub(1, Ordering::Relaxed);
    Some(unmet.swap_remove(position))
}

/// Moves the device's values from one array to the other, after all work on them.
fn exchange(place: Place, original: &Layout, copy: usize, direction: Direction) {
    let mut dimensions = original.dimensions.clone();
    let mut stride = original.element_bytes;
    for dimension in &mut dimensions {
        dimension.stride_bytes = stride as isize;
        stride *= dimension.extent;
    }
    let copy = &Layout {
        first: copy,
        element_bytes: original.element_bytes,
        dimensions,
    };
    let (from, to) = match direction {
        Direction::Upload => (original, copy),
        _ => (copy, original),
    };
    let mut values = vec![0; original.bytes()];
    on_device(place, QUEUE_SYNC, |work| {
        let mut work = work.wait(&[])?;
        let [from, to] = [from, to].map(|it| it.plan(&work.state.table, &mut values));
        // SAFETY: both plans join present elements to `values`, which outlives the wait.
        unsafe {
            work.download_now(&from, name())?;
            work.upload(&to, name())?;
        }
        work.finish().map(drop)
    });
}

pub fn meet(place: Place, address: usize) {
    if let Some((copy, original)) = take_unmet(address) {
        let whole = item(copy.start as *mut _, copy.len(), &[]);
        // SAFETY: creating touches no memory of the host's.
        unsafe { CREATE.apply(place, whole, QUEUE_SYNC as _) };
        exchange(place, &original, copy.start, Direction::Upload);
    }
}

/// `pointer` has the shape of the array, and no gaps so far. The reply is the loan, if there is one.
unsafe fn lend(pointer: *mut Descriptor, words: *mut Words) {
    // SAFETY: the front end has filled in the words.
    let (original, words) = unsafe { (Layout::of(words), &mut *words) };
    let is_present = std::mem::take(&mut words.reply) != 0;
    let (bytes, dimensions) = (original.element_bytes as isize, &original.dimensions);
    if is_present && dimensions.iter().all(|it| it.stride_bytes % bytes == 0) {
        // SAFETY: the pointer has the array's rank.
        return unsafe {
            Descriptor::set_strides(pointer, dimensions.iter().map(|it| it.stride_bytes / bytes))
        };
    }
    // SAFETY: the statement is about to read the array.
    let lent_values = unsafe { original.packed() };
    let mut copy = vec![0_u128; lent_values.len().div_ceil(size_of::<u128>())];
    let start = copy.as_mut_ptr() as usize;
    // SAFETY: the copy is at least as long, and the pointer is the caller's own.
    unsafe {
        (lent_values.as_ptr()).copy_to(start as *mut u8, lent_values.len());
        (*pointer).base = start;
    }
    if is_present {
        let span = start..start + lent_values.len();
        lock(&UNMET).push((span, original.clone()));
        WATCHED.fetch_add(1, Ordering::Relaxed);
    }
    let loan = Loan {
        original,
        copy,
        lent_values,
        is_present,
    };
    words.reply = Box::into_raw(Box::new(loan)) as usize;
}

/// Flags decide how many underscores gfortran adds to a name.
macro_rules! spellings {
    ($($name:ident)*) => {$(
        #[unsafe(no_mangle)]
        unsafe extern "C" fn $name(pointer: *mut Descriptor, words: *mut Words) {
            // SAFETY: the front end has aimed the pointer, and filled in the words.
            unsafe { lend(pointer, words) }
        }
    )*};
}
spellings!(accc_f_lend accc_f_lend_ accc_f_lend__);

#[unsafe(no_mangle)]
unsafe extern "C" fn accc_f_take_back(words: &mut Words) {
    if words.reply == 0 {
        return;
    }
    // SAFETY: `lend` made the box, and this is its one return.
    let loan = unsafe { Box::from_raw(words.reply as *mut Loan) };
    let (copy, bytes) = (loan.copy.as_ptr() as usize, loan.lent_values.len());
    if loan.is_present && take_unmet(copy).is_none() {
        let place = Place::call(PLACE);
        exchange(place, &loan.original, copy, Direction::Download);
        // SAFETY: deleting touches no memory of the host's.
        unsafe { DELETE_FINALIZE.apply(place, item(copy as *mut _, bytes, &[]), QUEUE_SYNC as _) };
    }
    // SAFETY: the copy has as many bytes, and a procedure changes only what it may write.
    unsafe {
        let values = crate::c_array(copy as *const u8, bytes);
        loan.original.store_changes(&loan.lent_values, values);
    }
}
