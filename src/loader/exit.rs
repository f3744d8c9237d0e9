//! Holding the process's exit until nothing is at work in a driver, which the exit takes apart.
//!
//! Exit handlers run newest first, and a compiler adds its own as it works, so `atexit` alone comes
//! too late. The exiting thread's destructors run before them all, and the main thread gets one.

use super::presence::{Presence, Stopped};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::time::{Duration, Instant};

/// A kernel may never end, or wait for a user event that never opens.
const LONGEST_WAIT: Duration = Duration::from_secs(10);

/// The process that uses a driver, or zero. A forked child has nothing to wait for.
static WATCHED_PROCESS: AtomicU32 = AtomicU32::new(0);

/// Waits for enqueued work. It is given the time at which to give up, and may bring that forward.
type Settle = fn(&mut Instant);

static SETTLE: OnceLock<Settle> = OnceLock::new();

// SAFETY: this is the C library's declaration, and the function has no precondition.
unsafe extern "C" {
    safe fn atexit(function: extern "C" fn()) -> std::ffi::c_int;
}

pub(crate) fn watch_this_process() {
    WATCHED_PROCESS.store(std::process::id(), Relaxed);
}

pub(crate) fn settle_with(settle: Settle) {
    SETTLE.get_or_init(|| settle);
}

/// For an exit from another thread than the main one.
pub(crate) fn add_handler() {
    atexit(hold);
}

pub(crate) fn wait_until(deadline: Instant, is_over: &dyn Fn() -> bool) {
    while !is_over() && Instant::now() < deadline {
        std::thread::sleep(Duration::from_micros(200));
    }
}

extern "C" fn hold() {
    if WATCHED_PROCESS.swap(0, Relaxed) != std::process::id() {
        return;
    }
    let mut deadline = Instant::now() + LONGEST_WAIT;
    if let Some(settle) = SETTLE.get() {
        settle(&mut deadline);
    }
    Presence::stop_others(Stopped::Calls);
    wait_until(deadline, &|| !Presence::of_any_thread());
}

/// The main thread may never call the library, so it is given its destructor as the program loads.
#[cfg(target_os = "linux")]
mod main_thread {
    struct HoldOnDrop;

    impl Drop for HoldOnDrop {
        fn drop(&mut self) {
            // In a shared library it is the loading thread's, which may end long before the process.
            let is_main = |link: &str| link.split_once("/task/").is_some_and(|(a, b)| a == b);
            let this = std::fs::read_link("/proc/thread-self");
            if this.is_ok_and(|link| link.to_str().is_some_and(is_main)) {
                super::hold();
            }
        }
    }

    extern "C" fn add_destructor() {
        thread_local!(static HOLD: HoldOnDrop = const { HoldOnDrop });
        let _ = HOLD.try_with(|_| ());
    }

    // SAFETY: the section is a list of such functions, and this one needs only the C library.
    #[unsafe(link_section = ".init_array")]
    #[used]
    static ON_LOAD: extern "C" fn() = add_destructor;
}
