//! The contract between generated code and the runtime, defined once.
//!
//! [`c_declarations`] prints these types and constants for the stubs. The entry points are
//! declared, with what each promises, in `entry_points.h`.

#[macro_use]
mod declare;

use std::ffi::{c_char, c_void};

/// Changes whenever an object built before would no longer work with the runtime.
pub const VERSION: u32 = 6;

c_constants! {
    /// Targets, as bits.
    TARGET_GPU: u32 = 1;
    TARGET_EMULATE: u32 = 2;
    TARGET_MULTICORE: u32 = 4;
    TARGET_HOST: u32 = 8;
    /// No target itself: the code for `TARGET_EMULATE` was built with `-acc=check`.
    TARGET_CHECK: u32 = 0x100;
    /// Nor this: the object was built with `-gpu=mem:unified`.
    TARGET_UNIFIED: u32 = 0x200;
    /// Beside the target in use: `ACCC_HOST_REGIONS` is set.
    HAS_HOST_REGIONS: u32 = 1 << 16;

    /// What a region may store to an array or a record.
    STORES_INTEGERS: u32 = 1;
    STORES_POINTERS: u32 = 2;
    /// It may do so through pointers that it reads, and so to any data.
    STORES_BEYOND: u32 = 4;

    /// `acc_async_noval`.
    QUEUE_DEFAULT: i64 = -1;
    /// `acc_async_sync`.
    QUEUE_SYNC: i64 = -2;

    /// The values of `acc_construct_t`.
    CONSTRUCT_PARALLEL: u32 = 0;
    CONSTRUCT_KERNELS: u32 = 1;
    CONSTRUCT_DATA: u32 = 3;
    CONSTRUCT_ENTER_DATA: u32 = 4;
    CONSTRUCT_EXIT_DATA: u32 = 5;
    CONSTRUCT_HOST_DATA: u32 = 6;
    CONSTRUCT_UPDATE: u32 = 12;
    CONSTRUCT_WAIT: u32 = 14;
    CONSTRUCT_RUNTIME_API: u32 = 15;
    CONSTRUCT_SERIAL: u32 = 16;

    ACTION_COPY: u32 = 0;
    ACTION_COPY_IN: u32 = 1;
    ACTION_COPY_OUT: u32 = 2;
    ACTION_CREATE: u32 = 3;
    ACTION_PRESENT: u32 = 4;
    ACTION_DELETE: u32 = 5;
    ACTION_UPDATE_SELF: u32 = 6;
    ACTION_UPDATE_DEVICE: u32 = 7;
    /// Gives the device address if the item is present, and null if not. Changes nothing.
    ACTION_FIND: u32 = 8;
    /// Device memory for this compute construct alone, outside the present table. `base` may be null.
    ACTION_PRIVATE: u32 = 9;
    /// The same, filled with the bytes that the host holds at the call, even on an async queue.
    ACTION_FIRST_PRIVATE: u32 = 10;
    /// Attaches `pointer` on entry and detaches it on exit, and holds no data.
    ACTION_ATTACH: u32 = 11;

    /// The compiler made this item. If it has a `pointer` with an attach record, that record
    /// gives `device`; it attaches nothing itself. A device address passes through unchanged.
    FLAG_IMPLICIT: u32 = 1;
    /// An implicit item whose `pointer` has no such record attaches it after all: with no extent,
    /// only in a copy of its parent that this directive makes.
    FLAG_ATTACHES: u32 = 0x4000;
    /// Its `members` are C++'s, and are followed unless the program has attached them itself.
    FLAG_CONTAINERS: u32 = 0x2000;
    /// Those members are required to be present, and are not copied.
    FLAG_PRESENT_MEMBERS: u32 = 0x200;
    /// It attaches a plain pointer. If that is present already, nothing is read or copied through it.
    FLAG_MAY_DANGLE: u32 = 0x400;
    /// `pointer` starts a C++ span.
    FLAG_SPAN: u32 = 0x800;
    /// The section may be larger than what is used, so one mapping that overlaps it will do.
    FLAG_UPPER_BOUND: u32 = 2;
    /// That mapping must reach the first and the last step of the slowest range.
    FLAG_END_ROWS_USED: u32 = 1 << 24;
    /// No extent is known: the item means the mapping that holds `base` or was made from it.
    FLAG_UNKNOWN_EXTENT: u32 = 4;
    /// A scalar under `ACTION_COPY` that kernels touch once, a reduction's result. If absent,
    /// it may live in host memory that the device can reach.
    FLAG_RESULT: u32 = 8;
    FLAG_FINALIZE: u32 = 16;
    FLAG_IF_PRESENT: u32 = 32;
    /// The modifiers of a data clause.
    FLAG_ALWAYS_IN: u32 = 0x1_0000;
    FLAG_ALWAYS_OUT: u32 = 0x2_0000;
    FLAG_ZERO: u32 = 0x4_0000;
    FLAG_CAPTURE: u32 = 0x8_0000;
    /// `enter data` counts only what it creates.
    FLAG_ONLY_IF_ABSENT: u32 = 64;
    /// `pointer` starts a C++ vector. The two after it mark ends of the same array, and attach with it.
    FLAG_VECTOR: u32 = 128;
    /// In `declare`: the directory lists where the variable points.
    FLAG_IS_POINTER: u32 = 0x8000;
    /// The program wrote the counts as lengths, so a negative one is an error.
    FLAG_STATED_LENGTHS: u32 = 256;
    /// No host code in sight writes the item before a wait, so an async upload may read it later.
    FLAG_STEADY_SOURCE: u32 = 1 << 20;
    /// Such items that touch each other on the host do so on the device, if one directive creates them.
    FLAG_KEEPS_NEIGHBOURS: u32 = 1 << 26;
    /// Under `-acc=check`: reports write its elements as Fortran does.
    FLAG_FORTRAN: u32 = 1 << 28;

    /// It is to a region's or routine's own variable, by name.
    ACCESS_LOCAL: u32 = 1;
    /// It is to a scalar that counts as private in a loop, unless a value passes between iterations.
    ACCESS_TEMPORARY: u32 = 2;
    ACCESS_ATOMIC: u32 = 4;
    ACCESS_REDUCED: u32 = 8;
    ACCESS_FORTRAN: u32 = 16;
    /// It loads a number only for the next store to put in memory.
    ACCESS_COPIED: u32 = 32;

    /// A watched loop is shared among the gangs.
    LOOP_OF_GANGS: u32 = 1;
    /// Its iterations that run at once have different copies of the locals around it.
    LOOP_OWNS_LOCALS: u32 = 2;

    /// A descriptor whose strides count elements, and not its `span`.
    MEMBER_PACKED: u32 = 1;
    /// C++'s: a pointer to one object, one that its count follows, and the start of a vector.
    MEMBER_SINGLE: u32 = 2;
    MEMBER_COUNTED: u32 = 3;
    MEMBER_VECTOR: u32 = 4;

    /// As a range's count: the same as `FLAG_UNKNOWN_EXTENT`, decided at run time.
    COUNT_UNKNOWN: i64 = -0x7fff_ffff_ffff_ffff;

    LAYOUT_SIGNED: u32 = 0;
    LAYOUT_UNSIGNED: u32 = 1;
    LAYOUT_REAL: u32 = 2;
    LAYOUT_COMPLEX: u32 = 3;
    /// Or gfortran's descriptor, which starts with one.
    LAYOUT_POINTER: u32 = 4;
    LAYOUT_RECORD: u32 = 5;

    /// A parameter that bounds a short inner loop, any other integer, or the address of one's device copy.
    SIZE_BOUND: u32 = 0;
    SIZE_OTHER: u32 = 1;
    SIZE_COPY: u32 = 2;

    /// Bytes at the start of a workspace that are zero before and after every kernel.
    WORKSPACE_HEADER: u64 = 256;
}

c_structs! {
    /// Where a directive or a kernel's loop stands.
    Site {
        file: *const c_char,
        function: *const c_char,
        line: u32,
        /// For a directive, one of the `CONSTRUCT_` values.
        construct: u32,
    }

    /// A load or store in a kernel of `-acc=check`.
    Access {
        file: *const c_char,
        /// As the source has it.
        text: *const c_char,
        line: u32,
        /// The `ACCESS_` bits.
        flags: u32,
        /// The runtime's own; zero at first.
        number: u32,
    }

    /// One piece of a unit's device code, for one architecture.
    Image {
        bytes: *const u8,
        /// PTX ends with a zero byte, which this counts.
        length: u64,
        /// 90 for `sm_90`, or 0 for PTX.
        capability: u32,
        /// Counted from 0. The first has the routines that the unit exports.
        piece: u32,
    }

    /// One object file. Its constructor registers it.
    Unit {
        abi_version: u32,
        /// The `TARGET_` bits that it was built for.
        targets: u32,
        source: *const c_char,
        images: *const Image,
        image_count: u32,
        /// Nonzero if it has an `async` clause.
        uses_queues: u32,
        /// Device routines that it defines and that it needs, each list ended by null. The
        /// images of a unit with either are relocatable and must be linked.
        exports: *const *const c_char,
        imports: *const *const c_char,
        /// Its directives' source and remarks, as compressed JSON that only a profile's page reads.
        notes: *const u8,
        notes_length: u64,
        /// The runtime's own; null at first.
        state: *mut c_void,
    }

    Kernel {
        unit: *mut Unit,
        /// Its symbol in the images.
        name: *const c_char,
        site: Site,
        /// Runs one thread on the emulated device, given the packed arguments; or null.
        emulated: Option<ThreadEntry>,
        /// Nonzero if its threads meet at barriers or exchange values.
        cooperative: u32,
        /// Nonzero if it stores its header's ticket once all its work is done, and prints nothing.
        signals: u32,
        /// Nonzero if all that it stores is one reduction's result, in a single word.
        only_reduces: u32,
        /// Nonzero if it heeds its header's `is_reversed`.
        may_reverse: u32,
        /// The piece of the unit's device code that has it.
        piece: u32,
        /// The runtime's own; null at first.
        state: *mut c_void,
    }

    /// A kernel's parameter that the runtime may make a constant.
    Size {
        /// Its number, and its place in the packed arguments.
        parameter: u32,
        offset: u32,
        /// 4 or 8.
        bytes: u32,
        /// One of the `SIZE_` values.
        role: u32,
    }

    /// Every kernel's first parameter, which the runtime fills in.
    Header {
        /// The kernel stores `kernel` in the first word as it starts, and may store a nonzero
        /// `ticket` in the second as it ends.
        beacon: *mut u64,
        kernel: *mut Kernel,
        ticket: u64,
        /// Nonzero to take the iterations from the far end.
        is_reversed: u64,
        /// The address of one reduction's result, or zero, and the bytes that it holds at the launch.
        result: u64,
        result_bits: u64,
    }

    /// A launch: `blocks` along x, each of `lanes` threads along x and `teams` along y.
    Geometry {
        blocks: u32,
        lanes: u32,
        teams: u32,
    }

    /// One dimension of a section, counted from zero.
    Range {
        start: i64,
        count: i64,
        /// In bytes.
        stride: i64,
        /// Nonzero if the elements are pointers, each the base of the ranges that follow.
        holds_pointers: u32,
        /// For messages: what the user's subscripts count from.
        lower: i32,
    }

    /// A component through which a record leads to other storage. A list of them ends
    /// with one that has no name.
    Member {
        name: *const c_char,
        offset: u64,
        /// How many records lie here in place; or zero, for a pointer or gfortran's descriptor.
        inline_count: u64,
        element_bytes: u64,
        rank: u32,
        /// Zero, or one of the `MEMBER_` values.
        kind: u32,
        /// The list of its elements' members, or null.
        members: *const c_void,
    }

    /// A type, for running a region on the host with the device's data.
    Layout {
        /// One of the `LAYOUT_` values.
        kind: u32,
        /// A record's fields, or a descriptor's dimensions.
        count: u32,
        /// Zero if they are not known.
        bytes: u64,
        /// A record's array of fields, or the layout of a pointer's target.
        inner: *const c_void,
    }

    /// A record's member, or a variable.
    Field {
        name: *const c_char,
        offset: u64,
        count: u64,
        /// Of one element.
        layout: *const Layout,
    }

    /// What the runtime must know of a region to run it on the host with the device's data.
    Detour {
        site: *const Site,
        /// One for each item, and then for each *loose* address, which kernels get as it is.
        variables: *const Field,
        item_count: u32,
        loose_count: u32,
        /// These three are nonzero for yes.
        compares: u32,
        is_fortran: u32,
        calls_other_files: u32,
    }

    HostRun {
        /// For each item's `device` and each loose address: what stands for it on the host.
        views: *mut *mut c_void,
        /// Nonzero if the device is not to run the region.
        is_alone: u32,
    }

    /// One name in a data clause. A null base or an empty range makes it do nothing.
    Item {
        name: *const c_char,
        base: *mut u8,
        /// The host pointer through which the section is reached, to attach; or null.
        pointer: *mut *mut u8,
        /// The size of the descriptor that starts with that pointer, all of which attaching copies; or zero.
        descriptor_bytes: u64,
        element_bytes: u64,
        /// Slowest first.
        ranges: *const Range,
        rank: u32,
        action: u32,
        flags: u32,
        /// The members of its elements, which its action covers too; or null.
        members: *const Member,
        /// Set on entry: what `base` is on the device. It may lie outside the allocation.
        device: *mut u8,
        /// Set on entry: names the device allocation, so that two items with different nonzero
        /// values cannot overlap. Zero if there is none or it is not known.
        allocation: u64,
    }
}

impl PartialEq for Geometry {
    fn eq(&self, other: &Self) -> bool {
        (self.blocks, self.lanes, self.teams) == (other.blocks, other.lanes, other.teams)
    }
}

pub type ThreadEntry = unsafe extern "C" fn(arguments: *const u8);

/// The constants, types and entry points as C.
pub fn c_declarations() -> String {
    [
        constants_in_c(),
        structs_in_c(),
        include_str!("entry_points.h").to_owned(),
    ]
    .join("\n")
}
