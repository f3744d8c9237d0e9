//! One thread at a time, for a driver whose state is global and unguarded.

use crate::sync::lock;
use std::cell::Cell;
use std::sync::{Mutex, MutexGuard};

thread_local!(static IS_OURS: Cell<bool> = const { Cell::new(false) });

/// The sole right to call such a driver. Only a thread's outermost turn has the lock.
pub(crate) struct Turn(Option<MutexGuard<'static, ()>>);

impl Turn {
    /// Whether this thread has one.
    pub(crate) fn is_held() -> bool {
        IS_OURS.get()
    }

    #[cold]
    pub(super) fn take() -> Self {
        static LOCK: Mutex<()> = Mutex::new(());
        Self((!IS_OURS.replace(true)).then(|| lock(&LOCK)))
    }
}

impl Drop for Turn {
    #[cold]
    fn drop(&mut self) {
        IS_OURS.set(self.0.is_none());
    }
}
