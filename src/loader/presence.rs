//! Which threads are in a driver, so that the process's exit can wait for them and keep others out.

use std::cell::Cell;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::{AtomicU8, AtomicUsize};
use std::time::Duration;

/// The process normally ends long before. It does not if an exit handler waits for the thread.
const PAUSE: Duration = Duration::from_secs(15);

/// What other threads may no longer begin.
#[derive(Clone, Copy)]
pub(crate) enum Stopped {
    Commands = 1,
    Calls,
}

static STOPPED: AtomicU8 = AtomicU8::new(0);
static THREADS: AtomicUsize = AtomicUsize::new(0);

thread_local!(static DEPTH: Cell<usize> = const { Cell::new(0) });

/// While this lives, the exit waits for the thread. They nest.
pub(crate) struct Presence(());

impl Presence {
    pub(crate) fn begin() -> Self {
        if DEPTH.get() == 0 {
            THREADS.fetch_add(1, SeqCst);
            if STOPPED.load(SeqCst) == Stopped::Calls as u8 {
                THREADS.fetch_sub(1, SeqCst);
                pause();
                THREADS.fetch_add(1, SeqCst);
            }
        }
        DEPTH.set(DEPTH.get() + 1);
        Self(())
    }

    /// Holds back other threads from now on, and never this one.
    pub(crate) fn stop_others(what: Stopped) {
        DEPTH.set(DEPTH.get() + 1);
        STOPPED.store(what as u8, SeqCst);
    }

    pub(crate) fn of_any_thread() -> bool {
        THREADS.load(SeqCst) > 0
    }
}

impl Drop for Presence {
    fn drop(&mut self) {
        if DEPTH.replace(DEPTH.get() - 1) == 1 {
            THREADS.fetch_sub(1, SeqCst);
        }
    }
}

#[inline]
pub(super) fn commands_are_stopped() -> bool {
    STOPPED.load(Relaxed) != 0
}

/// A thread that the exit waits for goes on.
#[cold]
pub(super) fn pause() {
    if DEPTH.get() == 0 {
        std::thread::sleep(PAUSE);
        STOPPED.store(0, SeqCst);
    }
}
