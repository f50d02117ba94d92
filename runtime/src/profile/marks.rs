//! Times the device's work with marks in its streams, which are read once it has passed them.
//!
//! Nothing here waits for the program's work. One thread at a time submits to a stream, so each
//! piece of work lies between two marks that follow one another. A mark delays what follows it by
//! 3 µs, so on an idle stream the host's clock mostly stands in for the first.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use accc_abi::QUEUE_SYNC;

use super::ledger::{Activity, DeviceId, Ledger, Subject};
use super::timeline::{Lane, Slice, Timeline};
use super::{Profile, Time, is_on, now, profile, profile_at_exit};
use crate::device::{Device, Direction, Edge, Event, Launch, Result, Stream};
use crate::message::{Name, Place};
use crate::session::{Call, Work, is_at_work};

/// A kernel may tell the host that it is done a moment before its mark is passed.
const PATIENCE_AT_EXIT: Duration = Duration::from_millis(20);

/// In this many microseconds the two clocks drift apart by far less than `MOST_DRIFT`.
const CLOCKS_AGREE: Time = 2000.0;
const MOST_DRIFT: Time = 0.5;

/// The work that a mark ends.
struct Ended {
    subject: Subject,
    bytes: u64,
    /// The host's time to launch it.
    launching: Time,
}

struct Mark {
    /// `None` where the host's clock stands in.
    timer: Option<Event>,
    submitted: Time,
    finds_idle_stream: bool,
    ends: Option<Ended>,
}

/// One stream's marks.
struct Track {
    stream: Stream,
    lane: Lane,
    /// The latest that was read. Each is measured from the one before, for CUDA gives only
    /// seven digits.
    read: (Event, Time),
    unread: VecDeque<Mark>,
    /// When a timer was last given to the idle stream, and how long after that it was passed.
    lag: Option<(Time, Time)>,
    /// When the work that the next mark ends began, if no timer says so.
    began: Option<Time>,
}

impl Track {
    /// The latest mark that was read was given to the idle stream at `submitted`.
    fn note_lag(&mut self, submitted: Time) {
        // A sudden rise means that the host was interrupted.
        let most = self.lag.map_or(Time::MAX, |(then, lag)| {
            lag + MOST_DRIFT * (submitted - then) / CLOCKS_AGREE
        });
        self.lag = Some((submitted, (self.read.1 - submitted).min(most)));
    }
}

/// One device's marks.
pub struct Clock {
    device: &'static dyn Device,
    pub(super) id: DeviceId,
    pub(super) name: String,
    pub(super) peak_bandwidth: Option<f64>,
    /// A timer, and the host's time when the device passed it.
    origin: (Event, Time),
    tracks: Vec<Track>,
    spare: Vec<Event>,
}

impl Clock {
    fn new(device: &'static dyn Device, id: DeviceId) -> Result<Clock> {
        let timer = device.create_timer()?;
        device.stamp(timer, Edge::Start, device.create_stream()?)?;
        device.wait_on_host(timer)?;
        Ok(Clock {
            device,
            id,
            origin: (timer, now()),
            name: device.name(),
            peak_bandwidth: device.peak_bandwidth(),
            tracks: Vec::new(),
            spare: Vec::new(),
        })
    }

    fn timer(&mut self) -> Result<Event> {
        (self.spare.pop()).map_or_else(|| self.device.create_timer(), Ok)
    }

    /// Reads the marks that the device has passed. A fault is left for the program's next wait.
    fn read(&mut self, track: usize, ledger: &mut Ledger, timeline: &mut Timeline) {
        let track = &mut self.tracks[track];
        while let Some(mark) = track.unread.front() {
            let Some(next) = mark.timer else {
                track.began = track.lag.map(|(_, lag)| mark.submitted + lag);
                track.unread.pop_front();
                continue;
            };
            let (timer, last) = track.read;
            let Ok(Some(between)) = self.device.time_between(timer, next) else {
                return;
            };
            if timer != self.origin.0 {
                self.spare.push(timer);
            }
            let end = last + between;
            let start = track.began.take().map_or(last, |it| it.clamp(last, end));
            let duration = end - start;
            track.read = (next, end);
            match &mark.ends {
                None => {
                    // The two clocks drift apart, but no work starts before it is asked for.
                    track.read.1 = end.max(mark.submitted);
                    if mark.finds_idle_stream {
                        track.note_lag(mark.submitted);
                    }
                }
                Some(ended) => {
                    let number = ledger.find(ended.subject);
                    let entry = &mut ledger.entries[number];
                    entry.time.add(duration);
                    entry.elapsed.add(duration + ended.launching);
                    entry.bytes += ended.bytes;
                    entry.is_async |= !matches!(track.lane, Lane::Queue(_, QUEUE_SYNC));
                    timeline.add(track.lane, Slice::new(number, start, duration, ended.bytes));
                }
            }
            track.unread.pop_front();
        }
    }
}

impl Profile {
    /// The numbers of a stream's clock and of its track there.
    fn track(&self, device: &dyn Device, stream: Stream) -> Option<(usize, usize)> {
        let clock = (self.clocks.iter()).position(|it| std::ptr::addr_eq(it.device, device))?;
        let tracks = &self.clocks[clock].tracks;
        Some((clock, tracks.iter().position(|it| it.stream == stream)?))
    }

    fn add_marks(&mut self, (clock, track): (usize, usize), marks: impl IntoIterator<Item = Mark>) {
        let clock = &mut self.clocks[clock];
        clock.tracks[track].unread.extend(marks);
    }

    fn read_marks(&mut self, (clock, track): (usize, usize)) {
        self.clocks[clock].read(track, &mut self.ledger, &mut self.timeline);
    }
}

/// Gives the call's stream a track, ahead of the work that is to be timed in it.
#[cold]
pub fn prepare(device: &'static dyn Device, call: Call) -> Result<()> {
    let (Some(mut profile), Some(stream)) = (profile(), call.stream) else {
        return Ok(());
    };
    if profile.track(device, stream).is_some() {
        return Ok(());
    }
    let id = DeviceId::of(call);
    if !profile.clocks.iter().any(|it| it.id == id) {
        profile.clocks.push(Clock::new(device, id)?);
    }
    for clock in profile.clocks.iter_mut().filter(|it| it.id == id) {
        clock.tracks.push(Track {
            stream,
            lane: Lane::Queue(id, call.queue),
            read: clock.origin,
            unread: VecDeque::new(),
            lag: None,
            began: None,
        });
    }
    Ok(())
}

/// Submits launches one by one, with a mark before the first and after each.
///
/// # Safety
/// As for [`Device::launch`].
#[cold]
pub unsafe fn launch(
    device: &dyn Device,
    stream: Stream,
    launches: &[Launch],
    is_idle: bool,
) -> Result<()> {
    // SAFETY: the caller's promise.
    let submit = |launch: Launch| unsafe { device.launch(launch, stream) };
    let Some(track) = profile().and_then(|it| it.track(device, stream)) else {
        return launches.iter().copied().try_for_each(submit);
    };
    // Whatever is slow comes first, since an idle device would count it as the kernel's time.
    for launch in launches {
        // SAFETY: the caller's promise.
        unsafe { device.load(launch.kernel) }?;
    }
    let mut marks = Vec::with_capacity(launches.len() + 1);
    if let Some(mut profile) = profile() {
        let clock = &mut profile.clocks[track.0];
        // The emulated device starts work only when it must, and others may be keeping a GPU busy.
        let is_idle = is_idle && device.capability() != 0 && !*crate::HAS_CUDA_RUNTIME;
        let lag = clock.tracks[track.1].lag.filter(|_| is_idle);
        let knows_start = lag.is_some_and(|(then, _)| now() - then < CLOCKS_AGREE);
        for launch in [None].into_iter().chain(launches.iter().map(Some)) {
            let needs_timer = launch.is_some() || !knows_start;
            marks.push(Mark {
                timer: needs_timer.then(|| clock.timer()).transpose()?,
                submitted: now(),
                finds_idle_stream: is_idle,
                // SAFETY: the caller's promise.
                ends: launch.map(|launch| unsafe { Ended::kernel(launch, clock.id) }),
            });
        }
    }
    let stamp = |mark: &Mark, edge| {
        mark.timer
            .map_or(Ok(()), |it| device.stamp(it, edge, stream))
    };
    stamp(&marks[0], Edge::Start)?;
    for (&launch, mark) in launches.iter().zip(&mut marks[1..]) {
        let start = now();
        submit(launch)?;
        if let Some(ended) = &mut mark.ends {
            ended.launching = now() - start;
        }
        stamp(mark, Edge::End)?;
    }
    if let Some(mut profile) = profile() {
        // The device is busy meanwhile, and the new marks are not worth asking about yet.
        profile.read_marks(track);
        profile.add_marks(track, marks);
    }
    Ok(())
}

impl Ended {
    /// # Safety
    /// The kernel is one of a registered unit.
    unsafe fn kernel(launch: &Launch, device: DeviceId) -> Ended {
        // SAFETY: the caller's promise.
        let (place, name) = unsafe {
            let kernel = launch.kernel;
            (
                Place::of(&raw const (*kernel).site),
                Name::new((*kernel).name),
            )
        };
        let subject = Subject {
            activity: Activity::Kernel,
            device,
            place,
            name,
        };
        Ended {
            subject,
            bytes: 0,
            launching: 0.0,
        }
    }
}

fn mark(device: &dyn Device, stream: Stream, ends: Option<Ended>) -> Result<()> {
    if let Some(mut profile) = profile()
        && let Some(track) = profile.track(device, stream)
    {
        let edge = match ends {
            Some(_) => Edge::End,
            None => {
                profile.read_marks(track);
                Edge::Start
            }
        };
        let (timer, submitted) = (profile.clocks[track.0].timer()?, now());
        device.stamp(timer, edge, stream)?;
        let mark = Mark {
            timer: Some(timer),
            submitted,
            finds_idle_stream: false,
            ends,
        };
        profile.add_marks(track, [mark]);
    }
    Ok(())
}

impl Work<'_> {
    /// Runs `transfer`, and has the device time whatever that gives the call's queue.
    #[inline]
    pub fn timed(
        &mut self,
        direction: Direction,
        name: Name,
        bytes: usize,
        transfer: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<()> {
        let is_on = is_on();
        if is_on {
            self.enqueue_mark(None)?;
        }
        transfer(self)?;
        if is_on {
            let activity = match direction {
                Direction::Upload => Activity::Upload,
                Direction::Download => Activity::Download,
                Direction::OnDevice => Activity::Copy,
            };
            self.enqueue_mark(Some(Ended {
                subject: Subject::of(activity, self.call, name),
                bytes: bytes as u64,
                launching: 0.0,
            }))?;
        }
        Ok(())
    }

    #[cold]
    fn enqueue_mark(&mut self, ends: Option<Ended>) -> Result<()> {
        prepare(self.session.device, self.call)?;
        self.enqueue(move |device, stream| mark(device, stream, ends))
    }
}

/// Reads the last marks, once the queues are drained and while the driver is still there.
pub extern "C" fn read_at_exit() {
    // A signal handler may have interrupted this thread inside the device.
    let Some(mut profile) = profile_at_exit().filter(|_| !is_at_work()) else {
        return;
    };
    let start = Instant::now();
    for clock in 0..profile.clocks.len() {
        for track in 0..profile.clocks[clock].tracks.len() {
            profile.read_marks((clock, track));
            while !profile.clocks[clock].tracks[track].unread.is_empty()
                && start.elapsed() < PATIENCE_AT_EXIT
            {
                profile.read_marks((clock, track));
            }
            // Another device's handler runs later, when this one's driver may be gone.
            profile.clocks[clock].tracks[track].unread.clear();
        }
    }
}
