//! Allocation, poison and capacity.

use super::{Bench, peek};
use crate::device::{ALIGNMENT, Device};

#[test]
fn fresh_and_spoiled_memory_reads_as_nan() {
    let Bench { device, stream, .. } = Bench::new(0);
    for bytes in [8, 1000, (9 << 20) + 8] {
        let address = device.allocate(bytes).unwrap().unwrap();
        assert!(address.is_multiple_of(ALIGNMENT));
        let poisoned = || {
            let samples = (0..bytes).step_by(4096).chain([bytes - 8]);
            samples
                .map(|at| peek::<f64>(address + at, 1)[0])
                .all(f64::is_nan)
        };
        assert!(poisoned());
        // SAFETY: the bytes are allocated.
        unsafe {
            device.zero(address, bytes, stream).unwrap();
            device.spoil(address, bytes, stream).unwrap();
        }
        device.synchronize(stream).unwrap();
        assert!(poisoned());
    }
}

#[test]
fn memory_runs_out_and_comes_back() {
    let device = Bench::new(0).device;
    let free = device.memory().unwrap().free;
    assert_eq!(device.allocate(usize::MAX).unwrap(), None);
    for _ in 0..3 {
        let address = device.allocate(free).unwrap().unwrap();
        assert_eq!(device.allocate(1).unwrap(), None);
        assert_eq!(peek::<u8>(address + free - 1, 1), [0xff]);
        // SAFETY: no work uses it.
        unsafe { device.free(address) }.unwrap();
    }
    assert_eq!(device.memory().unwrap().free, free);
}

#[test]
fn the_device_owns_only_its_allocations() {
    let Bench { device, out, .. } = Bench::new(0);
    assert!(device.owns(out) && device.owns(out + 100));
    assert!(!device.owns(device.allocate_pinned(64).unwrap()));
    assert!(!device.owns(&raw const out as usize));
}
