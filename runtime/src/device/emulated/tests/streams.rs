//! Work is done when something needs it, and no sooner.

use super::{Bench, peek};
use crate::device::{Copying, Device, Direction};

fn download(from: usize, to: usize, width: usize) -> Copying {
    Copying {
        direction: Direction::Download,
        to,
        to_pitch: width,
        from,
        from_pitch: width,
        width,
        rows: 1,
    }
}

#[test]
fn a_stream_sees_anothers_work_only_if_it_waits() {
    for (waits, expected) in [(true, 0), (false, 0xff)] {
        let Bench { device, stream, .. } = Bench::new(0);
        let other = device.create_stream().unwrap();
        let event = device.create_event().unwrap();
        let cell = device.allocate(2).unwrap().unwrap();
        let host = device.allocate_pinned(2).unwrap();
        assert!(device.is_reached(event).unwrap());
        // SAFETY: all the bytes are allocated.
        unsafe {
            device.zero(cell, 1, other).unwrap();
            device.record(event, other).unwrap();
            device.zero(cell + 1, 1, other).unwrap();
            if waits {
                device.wait_in_stream(stream, event).unwrap();
            }
            device.copy(download(cell, host, 2), stream).unwrap();
        }
        device.synchronize(stream).unwrap();
        assert_eq!(peek::<u8>(host, 2), [expected, 0xff]);
        assert_eq!(device.is_reached(event).unwrap(), waits);
        device.wait_on_host(event).unwrap();
        assert_eq!(peek::<u8>(cell, 2), [0, 0xff]);
    }
}

#[test]
fn polling_finishes_the_work() {
    let Bench {
        device,
        stream,
        out,
        ..
    } = Bench::new(0);
    let host = device.allocate_pinned(6).unwrap();
    let rows = Copying {
        to_pitch: 3,
        rows: 2,
        ..download(out, host, 2)
    };
    // SAFETY: all the bytes are allocated.
    unsafe { device.copy(rows, stream) }.unwrap();
    assert_eq!(peek::<u8>(host, 6), [0xff; 6]);
    assert!(!device.is_idle(stream).unwrap());
    assert!(device.is_idle(stream).unwrap());
    assert_eq!(peek::<u8>(host, 6), [0, 0, 0xff, 0, 0, 0xff]);
}

#[test]
fn a_copy_past_an_allocation_is_refused() {
    let Bench { device, stream, .. } = Bench::new(0);
    let cell = device.allocate(8).unwrap().unwrap();
    let host = device.allocate_pinned(16).unwrap();
    // SAFETY: this device checks a copy before making it.
    unsafe { device.copy(download(cell, host, 9), stream) }.unwrap();
    assert!(device.synchronize(stream).is_err());
}
