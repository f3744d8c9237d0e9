//! Holding the process's exit until launches have run, for a driver that compiles them on threads
//! of its own while the exit destroys its compiler; and until our own threads have left the driver.
//!
//! Exit handlers run newest first, and a compiler adds its own as it works, so `atexit` alone comes
//! too late. The exiting thread's destructors run before them all, and the main thread gets one.

use super::{InFlight, queues};
use crate::loader::{Driver, Quirk};
use std::sync::atomic::{
    AtomicBool, AtomicU32, AtomicUsize,
    Ordering::{Relaxed, SeqCst},
};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

/// A kernel may never end, or wait for a user event that never opens.
const LONGEST_WAIT: Duration = Duration::from_secs(10);

/// The process that has launches to wait for, or zero. A forked child has none.
static WATCHED_PROCESS: AtomicU32 = AtomicU32::new(0);

// SAFETY: this is the C library's declaration, and the function has no precondition.
unsafe extern "C" {
    safe fn atexit(function: extern "C" fn()) -> std::ffi::c_int;
}

/// To be called before a kernel's first launch.
pub(crate) fn wait_at_exit(driver: &Driver) {
    if !driver.has(Quirk::ExitCrashesPendingLaunches) {
        return;
    }
    static CALLS: AtomicUsize = AtomicUsize::new(0);
    WATCHED_PROCESS.store(std::process::id(), Relaxed);
    // For an exit from another thread. Renewing it, ever more rarely, keeps it among the newest.
    if (CALLS.fetch_add(1, Relaxed) + 1).is_power_of_two() {
        atexit(wait_for_launches);
    }
}

static PROCESS_WITH_THREADS: OnceLock<u32> = OnceLock::new();
static HOLDS: AtomicUsize = AtomicUsize::new(0);
static IS_EXITING: AtomicBool = AtomicBool::new(false);

/// While this lives, the process does not end.
pub(crate) struct ExitHold(());

/// For a thread of ours that is about to call the driver. There is none if it is too late for that.
pub(crate) fn hold_exit() -> Option<ExitHold> {
    PROCESS_WITH_THREADS.get_or_init(|| {
        atexit(wait_for_threads);
        std::process::id()
    });
    HOLDS.fetch_add(1, SeqCst);
    Some(ExitHold(())).filter(|_| !IS_EXITING.load(SeqCst))
}

impl Drop for ExitHold {
    fn drop(&mut self) {
        HOLDS.fetch_sub(1, SeqCst);
    }
}

fn wait_until(is_over: &dyn Fn() -> bool) {
    let began = Instant::now();
    while !is_over() && began.elapsed() < LONGEST_WAIT {
        std::thread::sleep(Duration::from_micros(200));
    }
}

extern "C" fn wait_for_threads() {
    IS_EXITING.store(true, SeqCst);
    if PROCESS_WITH_THREADS.get() == Some(&std::process::id()) {
        wait_until(&|| HOLDS.load(SeqCst) == 0);
    }
}

extern "C" fn wait_for_launches() {
    if WATCHED_PROCESS.swap(0, Relaxed) != std::process::id() {
        return;
    }
    let mut records = queues::all();
    records.retain(|record| record.driver().has(Quirk::ExitCrashesPendingLaunches));
    let marker = |record: &Arc<InFlight>| record.marker().ok().filter(|_| record.flush().is_ok());
    let markers = Vec::from_iter(records.iter().filter_map(marker));
    wait_until(&|| markers.iter().all(|marker| marker.has_ended()));
    // Releasing a queue can wait for its commands without a limit.
    std::mem::forget((markers, records));
}

/// The main thread may never call the library, so it is given its destructor as the program loads.
#[cfg(target_os = "linux")]
mod main_thread {
    struct WaitOnDrop;

    impl Drop for WaitOnDrop {
        fn drop(&mut self) {
            super::wait_for_launches();
        }
    }

    extern "C" fn add_destructor() {
        thread_local!(static WAIT: WaitOnDrop = const { WaitOnDrop });
        let _ = WAIT.try_with(|_| ());
    }

    // SAFETY: the section is a list of such functions, and this one needs only the C library.
    #[unsafe(link_section = ".init_array")]
    #[used]
    static ON_LOAD: extern "C" fn() = add_destructor;
}
