//! Holding the process's exit until nothing is at work in a driver, which the exit takes apart.
//!
//! Intel's runtime, PoCL and rusticl crash if the process ends while a thread of theirs compiles a
//! launch. They and Oclgrind crash if it ends while another thread is in a call. And no driver may be
//! called by a thread of ours at that point. So the exit waits for each of these, and stops new ones.

use super::table::Quirk;
use crate::loader::presence::{self, Presence, Stopped};
use crate::loader::{Driver, exit, threads};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::time::{Duration, Instant};

/// A kernel may never end.
const LONGEST_WAIT: Duration = Duration::from_secs(10);
/// A call may be waiting for a user event that nobody will open, and Intel's runtime spins meanwhile.
const WAIT_WITH_CLOSED_USER_EVENT: Duration = Duration::from_secs(1);
/// Once no thread has run for this long, what is unfinished is stuck, and cannot crash.
const IDLE_TIME: Duration = Duration::from_millis(200);
/// For a thread that began to enqueue a launch just before it would have been stopped.
const LAST_LAUNCH: Duration = Duration::from_millis(1);

/// Says whether any of some commands is unfinished and can still end. One that is behind a closed user
/// event cannot. It is never dropped, since releasing a queue can block.
pub(crate) type IsUnfinished = Box<dyn Fn() -> bool>;

pub(crate) type DriverFilter<'a> = &'a dyn Fn(&Driver) -> bool;

/// What the exit asks of the code that tracks commands. Other threads may be paused at any driver call.
pub(crate) struct Tracker {
    /// Flushes the queues of the drivers that its argument accepts, and watches their commands so far.
    pub flush: fn(DriverFilter<'_>) -> IsUnfinished,
    pub has_closed_user_event: fn() -> bool,
}

static TRACKER: OnceLock<Tracker> = OnceLock::new();
static LAUNCHED_KERNELS: AtomicUsize = AtomicUsize::new(0);
static HOLDS: AtomicUsize = AtomicUsize::new(0);

/// To be called before any driver is started.
pub(crate) fn watch_this_process() {
    exit::set_action(wait_for_drivers);
}

/// To be called before the first command or user event. Only the first call counts.
pub(crate) fn set_tracker(tracker: Tracker) {
    TRACKER.get_or_init(|| tracker);
}

/// To be called before a kernel's first launch, and before a mapping is ended.
pub(crate) fn before_first_launch(driver: &Driver) {
    // The kernel's build has added handlers. Renewing ours, ever more rarely, keeps it among the newest.
    if driver.has_any([Quirk::ExitCrashesPendingLaunches, Quirk::ExitCrashesOtherThreads])
        && (LAUNCHED_KERNELS.fetch_add(1, SeqCst) + 1).is_power_of_two()
    {
        exit::add_handler();
    }
}

/// While this lives, the process does not end.
pub(crate) struct ExitHold(());

/// For a thread of ours that is about to call the driver. During the exit it pauses until an exit
/// handler seems to need the work. There is no hold if it is too late for that.
pub(crate) fn hold_exit() -> Option<ExitHold> {
    static HANDLER: OnceLock<bool> = OnceLock::new();
    HANDLER.get_or_init(exit::add_handler);
    presence::enter(&HOLDS, Stopped::OwnWork).then(|| ExitHold(()))
}

impl Drop for ExitHold {
    fn drop(&mut self) {
        HOLDS.fetch_sub(1, SeqCst);
    }
}

fn wait_for_drivers() {
    presence::begin_wait();
    let deadline = Instant::now() + LONGEST_WAIT;

    // These commands may need other threads to go on.
    wait_while(deadline, flush_commands());
    presence::stop_others(Stopped::OwnWork);
    wait_while(deadline, &|| HOLDS.load(SeqCst) > 0);

    presence::stop_others(Stopped::Commands);
    if LAUNCHED_KERNELS.load(SeqCst) > 0 {
        std::thread::sleep(LAST_LAUNCH);
    }
    let has_closed_user_event = TRACKER.get().is_some_and(|it| (it.has_closed_user_event)());
    let is_unfinished = flush_commands();
    wait_while(deadline, is_unfinished);

    presence::stop_others(Stopped::Calls);
    if has_closed_user_event {
        let soon = Instant::now() + WAIT_WITH_CLOSED_USER_EVENT;
        wait_while(deadline.min(soon), &Presence::of_another_thread);
        // The last calls may have opened it.
        wait_while(deadline, is_unfinished);
    } else {
        wait_while(deadline, &Presence::of_another_thread);
    }
    presence::end_wait();
}

fn flush_commands() -> &'static dyn Fn() -> bool {
    // A driver that ends the process in the middle of a call cannot take another.
    let can_call = !Presence::of_this_thread();
    match TRACKER.get() {
        Some(tracker) if can_call && LAUNCHED_KERNELS.load(SeqCst) > 0 => {
            Box::leak((tracker.flush)(&|driver| driver.has(Quirk::ExitCrashesPendingLaunches)))
        }
        _ => &|| false,
    }
}

fn wait_while(deadline: Instant, is_unfinished: &dyn Fn() -> bool) {
    let mut last_busy = Instant::now();
    while is_unfinished() && Instant::now() < deadline {
        presence::keep_others_paused();
        std::thread::sleep(Duration::from_millis(1));
        if !threads::others_are_idle() {
            last_busy = Instant::now();
        } else if last_busy.elapsed() > IDLE_TIME {
            return;
        }
    }
}
