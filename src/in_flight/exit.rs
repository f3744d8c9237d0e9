//! What the process's exit waits for: launches, on a driver that compiles them on threads of its own,
//! and our own threads.

use super::{ClosedGate, InFlight, queues};
use crate::loader::exit::{self, wait_until};
use crate::loader::{Driver, Presence, Stopped};
use crate::quirks::Quirk;
use std::sync::atomic::{
    AtomicBool, AtomicUsize,
    Ordering::{Relaxed, SeqCst},
};
use std::sync::{Arc, Once};
use std::time::{Duration, Instant};

/// A user event that is still closed may be that of a thread which has been stopped.
const WAIT_WITH_CLOSED_GATE: Duration = Duration::from_secs(1);
/// For a thread that began to enqueue a launch just before it would have been stopped.
const LAST_LAUNCH: Duration = Duration::from_millis(1);

static LAUNCHED_KERNELS: AtomicUsize = AtomicUsize::new(0);
static HOLDS: AtomicUsize = AtomicUsize::new(0);
static IS_EXITING: AtomicBool = AtomicBool::new(false);

pub(super) fn settle_at_exit() {
    exit::settle_with(settle);
}

/// To be called before a kernel's first launch.
pub(crate) fn wait_at_exit(driver: &Driver) {
    // Renewing the handler, ever more rarely, keeps it among the newest.
    if driver.has(Quirk::ExitCrashesPendingLaunches)
        && (LAUNCHED_KERNELS.fetch_add(1, Relaxed) + 1).is_power_of_two()
    {
        exit::add_handler();
    }
}

/// While this lives, the process does not end.
pub(crate) struct ExitHold(());

/// For a thread of ours that is about to call the driver. There is none if it is too late for that.
pub(crate) fn hold_exit() -> Option<ExitHold> {
    static HANDLER: Once = Once::new();
    HANDLER.call_once(exit::add_handler);
    HOLDS.fetch_add(1, SeqCst);
    Some(ExitHold(())).filter(|_| !IS_EXITING.load(SeqCst))
}

impl Drop for ExitHold {
    fn drop(&mut self) {
        HOLDS.fetch_sub(1, SeqCst);
    }
}

fn settle(deadline: &mut Instant) {
    let has_launched = LAUNCHED_KERNELS.load(Relaxed) > 0;
    // These may need other threads to go on.
    if has_launched {
        wait_for_commands(*deadline);
    }
    IS_EXITING.store(true, SeqCst);
    wait_until(*deadline, &|| HOLDS.load(SeqCst) == 0);

    Presence::stop_others(Stopped::Commands);
    if has_launched {
        std::thread::sleep(LAST_LAUNCH);
    }
    if ClosedGate::exists() {
        *deadline = (*deadline).min(Instant::now() + WAIT_WITH_CLOSED_GATE);
    }
    if LAUNCHED_KERNELS.load(Relaxed) > 0 {
        wait_for_commands(*deadline);
    }
}

fn wait_for_commands(deadline: Instant) {
    let mut records = queues::all();
    records.retain(|record| record.driver().has(Quirk::ExitCrashesPendingLaunches));
    let marker = |record: &Arc<InFlight>| record.marker().ok().filter(|_| record.flush().is_ok());
    let markers = Vec::from_iter(records.iter().filter_map(marker));
    wait_until(deadline, &|| markers.iter().all(|marker| marker.has_ended()));
    // Releasing a queue can wait for its commands without a limit.
    std::mem::forget((markers, records));
}
