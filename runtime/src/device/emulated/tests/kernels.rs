//! Thread order, collectives and faults.

use super::{Bench, peek};
use crate::device::Device;

/// Lanes and teams of every kind of block.
const BLOCKS: [(u32, u32); 10] = [
    (1, 1),
    (1, 64),
    (2, 16),
    (8, 12),
    (16, 4),
    (32, 1),
    (32, 3),
    (96, 1),
    (256, 1),
    (1024, 1),
];

fn order(seed: u64, cooperative: bool) -> Vec<i64> {
    let bench = Bench::new(seed);
    bench
        .run("record_order", [12, 8, 4], cooperative, 0)
        .unwrap();
    let out = bench.out(2 + 384);
    assert_eq!(out[..2], [0, 384]);
    out[2..].to_vec()
}

#[test]
fn every_thread_runs_once_in_an_order_that_the_seed_decides() {
    for cooperative in [false, true] {
        let mut turns = order(1, cooperative);
        assert_eq!(turns, order(1, cooperative));
        assert_ne!(turns, order(2, cooperative));
        assert!(!turns.iter().step_by(32).is_sorted());
        assert!(!turns[..32].is_sorted());
        turns.sort_unstable();
        assert!(turns.into_iter().eq(0..384));
    }
}

#[test]
fn teams_of_every_shape_agree() {
    for (lanes, teams) in BLOCKS {
        let bench = Bench::new(lanes.into());
        bench.run("teams", [3, lanes, teams], lanes > 1, 0).unwrap();
        assert_eq!(bench.out(1), [0], "{lanes}x{teams}");
    }
}

#[test]
fn a_grid_reduces_to_the_same_bits_in_any_order() {
    let shapes = BLOCKS.map(|(lanes, teams)| [3, lanes, teams]);
    for shape in shapes
        .into_iter()
        .chain([[1, 1, 1], [1, 64, 1], [150, 32, 1]])
    {
        let threads = i64::from(shape.iter().product::<u32>());
        let results = [1, 2].map(|seed| {
            let bench = Bench::new(seed);
            for _ in 0..2 {
                bench.run("grid", shape, true, 0).unwrap();
                assert_eq!(peek::<u8>(bench.workspace, 256), [0; 256]);
            }
            bench.out(5)
        });
        assert_eq!(results[0], results[1], "{shape:?}");
        let out = &results[0];
        assert_eq!(out[1..3], [threads * (threads - 1), 100], "{shape:?}");
        let [re, im] = [3, 4].map(|cell| f64::from_bits(out[cell] as u64));
        let harmonic: f64 = (1..=threads).map(|term| 2.0 / term as f64).sum();
        assert_eq!(re, 2.0 * threads as f64);
        assert!((im - harmonic).abs() < 1e-11, "{shape:?}");
    }
}

#[test]
fn a_thread_reads_its_stack_constants_the_heap_and_pinned_memory() {
    let bench = Bench::new(0);
    for cooperative in [false, true] {
        // Each thread takes most of the heap, so each must give it back.
        bench
            .run("read_own_memory", [2, 32, 1], cooperative, 100_000)
            .unwrap();
    }
    let pinned = bench.device.allocate_pinned(8).unwrap();
    bench.run("read_address", [1, 1, 1], false, pinned).unwrap();
    assert_eq!(bench.out(2), [0, -1]);
}

#[test]
fn faults_say_what_went_wrong() {
    let bench = Bench::new(0);
    let host = Box::new(0u8);
    let [short, freed] = [300, 64].map(|bytes| bench.device.allocate(bytes).unwrap().unwrap());
    // SAFETY: no work uses it.
    unsafe { bench.device.free(freed) }.unwrap();
    bench.device.allocate(64).unwrap();
    bench
        .run("read_address", [1, 1, 1], false, short + 299)
        .unwrap();

    let unallocated = "outside every device allocation";
    for (kernel, lanes, argument, expected) in [
        (
            "read_address",
            1,
            &raw const *host as usize,
            "not device memory",
        ),
        ("read_address", 32, 0, "not device memory"),
        ("read_address", 1, short + 300, unallocated),
        ("read_address", 1, short - 1, unallocated),
        ("read_address", 1, freed, unallocated),
        ("read_neighbours_stack", 32, 0, "not device memory"),
        ("read_unchecked", 1, 16, "illegal address 0x10"),
        ("read_unchecked", 32, 16, "illegal address 0x10"),
        ("recurse", 1, 1 << 30, "stack overflow"),
        ("miss_barrier", 32, 0, "deadlock"),
        ("miss_barrier", 64, 0, "deadlock"),
        ("read_own_memory", 1, 1 << 20, "NV_ACC_CUDA_HEAPSIZE"),
        ("read_own_memory", 1, 1 << 61, "NV_ACC_CUDA_HEAPSIZE"),
        (
            "fail_assertion",
            1,
            0,
            "sum.c:12: sum: Assertion `n > 0` failed",
        ),
        ("teams", 2048, 0, "cannot launch"),
    ] {
        let message = bench
            .run(kernel, [1, lanes, 1], lanes > 1, argument)
            .unwrap_err();
        assert!(
            message.contains(expected) && message.contains(kernel),
            "{message}"
        );
    }
    let message = bench.run("teams", [1, 32, 1], false, 0).unwrap_err();
    assert!(message.contains("not marked cooperative"), "{message}");
}
