//! Which threads are in a driver, so that the process's exit can wait for them and keep others out.
//!
//! A thread that is kept out pauses, and normally the process ends meanwhile. But an exit handler may
//! need that thread, for example to join it. So the paused thread watches the exiting one, and goes on
//! if that is waiting. It first makes the exit wait for it again, as soon as that handler has returned.

use super::exit;
use super::threads::{self, Wait};
use std::cell::Cell;
use std::sync::atomic::{AtomicBool, AtomicU8, AtomicU32, AtomicUsize, Ordering::SeqCst};
use std::time::{Duration, Instant};

/// A paused thread goes on once the exit has waited this long for a signal, which any thread may owe.
/// A driver's own handler may also wait for a signal, but briefly.
const PAUSE_FOR_SIGNAL: Duration = Duration::from_millis(300);
/// It goes on after this long whatever the exit does, since a handler may poll.
const LONGEST_PAUSE: Duration = Duration::from_secs(3);

/// What other threads may no longer begin. Each includes those before it.
#[derive(Clone, Copy)]
pub(crate) enum Stopped {
    /// The work of our own threads.
    OwnWork = 1,
    Commands,
    Calls,
}

static STOPPED: AtomicU8 = AtomicU8::new(0);
/// How often threads have been stopped. One that went on from a pause pauses again at the next stop.
static STOPS: AtomicUsize = AtomicUsize::new(0);
/// Counts up while the exit is in our own wait, which needs no paused thread.
static HEARTBEAT: AtomicUsize = AtomicUsize::new(0);
/// Whether our own wait is over, and the exit has gone on to other handlers.
static WAIT_IS_OVER: AtomicBool = AtomicBool::new(false);
/// Whether one of those uses a driver. Its commands may need the work of our own threads.
static DRIVER_IS_IN_USE_AGAIN: AtomicBool = AtomicBool::new(false);
static EXITING_THREAD: AtomicU32 = AtomicU32::new(0);
static PRESENT_THREADS: AtomicUsize = AtomicUsize::new(0);

thread_local! {
    /// How many `Presence`s this thread has.
    static DEPTH: Cell<usize> = const { Cell::new(0) };
    /// The last stop that this thread may ignore.
    static IGNORED_STOP: Cell<usize> = const { Cell::new(0) };
}

/// While this lives, the exit waits for the thread. They nest.
pub(crate) struct Presence(());

impl Presence {
    pub(crate) fn begin() -> Self {
        if DEPTH.get() == 0 {
            while !enter(&PRESENT_THREADS, Stopped::Calls) {}
            if WAIT_IS_OVER.load(SeqCst) {
                DRIVER_IS_IN_USE_AGAIN.store(true, SeqCst);
            }
        }
        DEPTH.set(DEPTH.get() + 1);
        Self(())
    }

    pub(crate) fn of_this_thread() -> bool {
        DEPTH.get() > 0
    }

    pub(crate) fn of_another_thread() -> bool {
        PRESENT_THREADS.load(SeqCst) > usize::from(Self::of_this_thread())
    }
}

impl Drop for Presence {
    fn drop(&mut self) {
        if DEPTH.replace(DEPTH.get() - 1) == 1 {
            PRESENT_THREADS.fetch_sub(1, SeqCst);
        }
    }
}

/// Adds one to `count`, which the exit waits on once `what` is stopped. If that has happened, it pauses
/// first. It fails if the pause ends when all exit handlers have run.
pub(crate) fn enter(count: &AtomicUsize, what: Stopped) -> bool {
    loop {
        // Counting comes first, so that either the exit sees the count or this thread sees the stop.
        count.fetch_add(1, SeqCst);
        if !is_stopped(what) {
            return true;
        }
        count.fetch_sub(1, SeqCst);
        if !pause(what) {
            return false;
        }
    }
}

/// Makes this the exiting thread, which is never stopped.
pub(crate) fn begin_wait() {
    WAIT_IS_OVER.store(false, SeqCst);
    DRIVER_IS_IN_USE_AGAIN.store(false, SeqCst);
    IGNORED_STOP.set(usize::MAX);
    EXITING_THREAD.store(threads::current(), SeqCst);
}

pub(crate) fn end_wait() {
    WAIT_IS_OVER.store(true, SeqCst);
}

pub(crate) fn stop_others(what: Stopped) {
    STOPS.fetch_add(1, SeqCst);
    STOPPED.fetch_max(what as u8, SeqCst);
}

/// For the exiting thread to call as it waits for work in a driver.
pub(crate) fn keep_others_paused() {
    HEARTBEAT.fetch_add(1, SeqCst);
}

/// A thread that the exit already waits for is never stopped.
#[inline]
pub(super) fn is_stopped(what: Stopped) -> bool {
    STOPPED.load(SeqCst) >= what as u8
        && DEPTH.get() == 0
        && IGNORED_STOP.get() < STOPS.load(SeqCst)
}

/// Returns when the exit seems to need this thread, and says whether it may go on.
#[cold]
pub(super) fn pause(what: Stopped) -> bool {
    let mut heartbeat = HEARTBEAT.load(SeqCst);
    let mut last_heartbeat = Instant::now();
    let mut waits_for_signal_since = None;
    while last_heartbeat.elapsed() < LONGEST_PAUSE {
        if matches!(what, Stopped::OwnWork) && DRIVER_IS_IN_USE_AGAIN.load(SeqCst) {
            break;
        }
        match wait_of_exit() {
            Wait::Join(_) => break,
            Wait::Signal => {
                if waits_for_signal_since.get_or_insert_with(Instant::now).elapsed()
                    > PAUSE_FOR_SIGNAL
                {
                    break;
                }
            }
            Wait::Child | Wait::Other => waits_for_signal_since = None,
        }
        std::thread::sleep(Duration::from_millis(5));
        let latest = HEARTBEAT.load(SeqCst);
        if std::mem::replace(&mut heartbeat, latest) != latest {
            last_heartbeat = Instant::now();
        }
    }
    let stop = STOPS.load(SeqCst);
    let may_go_on = exit::run_again();
    if may_go_on {
        IGNORED_STOP.set(stop);
    }
    may_go_on
}

/// What the exit waits for in the end, through any threads that join others. It is a `Join` only if
/// that is this thread.
fn wait_of_exit() -> Wait {
    const LONGEST_CHAIN: usize = 8;
    let mut thread = EXITING_THREAD.load(SeqCst);
    for _ in 0..LONGEST_CHAIN {
        match threads::wait_of(thread) {
            Wait::Join(joined) if joined != threads::current() => thread = joined,
            wait => return wait,
        }
    }
    Wait::Other
}
