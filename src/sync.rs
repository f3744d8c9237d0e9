//! Locking and polling.

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

/// For state that no panic leaves half changed.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Pauses between polls. Each is a fixed part of the wait so far, which bounds what polling adds to it.
pub(crate) struct Backoff {
    began: Instant,
}

impl Backoff {
    pub(crate) const LONGEST: Duration = Duration::from_millis(1);
    /// Sleeping takes longer than this, so a shorter pause only yields.
    const SHORTEST_SLEEP: Duration = Duration::from_micros(20);

    pub(crate) fn new() -> Self {
        Self { began: Instant::now() }
    }

    pub(crate) fn elapsed(&self) -> Duration {
        self.began.elapsed()
    }

    /// How long to sleep now, if at all.
    pub(crate) fn next_sleep(&self) -> Option<Duration> {
        Some((self.elapsed() / 16).min(Self::LONGEST))
            .filter(|pause| *pause >= Self::SHORTEST_SLEEP)
    }

    pub(crate) fn pause(&self) {
        self.next_sleep().map_or_else(std::thread::yield_now, std::thread::sleep);
    }
}
