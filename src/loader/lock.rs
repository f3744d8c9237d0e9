//! A thread's stay in a driver: one that the exit waits for and, where the driver's state is global
//! and unguarded, one thread at a time.

use super::presence::Presence;
use crate::sync::lock;
use std::cell::Cell;
use std::sync::{Mutex, MutexGuard};

thread_local!(static IS_OURS: Cell<bool> = const { Cell::new(false) });

/// The right to call a driver. Only the outermost of a thread's exclusive ones has the mutex.
pub(crate) struct DriverLock {
    lock: Option<MutexGuard<'static, ()>>,
    _presence: Presence,
}

impl DriverLock {
    /// Whether this thread has an exclusive one.
    pub(crate) fn is_held() -> bool {
        IS_OURS.get()
    }

    pub(super) fn take(is_exclusive: bool) -> Self {
        static LOCK: Mutex<()> = Mutex::new(());
        let _presence = Presence::begin();
        Self { lock: (is_exclusive && !IS_OURS.replace(true)).then(|| lock(&LOCK)), _presence }
    }
}

impl Drop for DriverLock {
    #[inline(never)]
    fn drop(&mut self) {
        if self.lock.is_some() {
            IS_OURS.set(false);
        }
    }
}
