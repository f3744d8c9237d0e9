//! A thread's stay in a driver: one that the exit waits for and, where the driver needs it, one thread
//! at a time.

use super::presence::Presence;
use super::process_lock::{self, ProcessGuard};
use crate::sync::lock;
use std::cell::Cell;
use std::sync::{Mutex, MutexGuard};

/// Whom a [`DriverLock`] keeps out. Each includes those before it.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(super) enum Excludes {
    Nobody,
    /// Other threads in this copy of the library. That is enough for races on one object.
    ThisCopy,
    /// Threads in other plug-ins too, for a driver whose state is global.
    AllCopies,
}

thread_local!(static HELD: Cell<Excludes> = const { Cell::new(Excludes::Nobody) });

/// The right to call a driver. A thread may take it again, and then locks only what it does not hold.
pub(crate) struct DriverLock {
    all_copies: Option<ProcessGuard>,
    this_copy: Option<MutexGuard<'static, ()>>,
    _presence: Presence,
}

impl DriverLock {
    /// Whether this thread has one that keeps other threads out.
    pub(crate) fn is_held() -> bool {
        HELD.get() != Excludes::Nobody
    }

    pub(super) fn take(excludes: Excludes) -> Self {
        static THIS_COPY: Mutex<()> = Mutex::new(());
        let _presence = Presence::begin();
        let held = HELD.get();
        let needs = |level| held < level && level <= excludes;
        let this_copy = needs(Excludes::ThisCopy).then(|| lock(&THIS_COPY));
        let all_copies = needs(Excludes::AllCopies).then(|| process_lock::CALLS.lock());
        if held < excludes {
            HELD.set(excludes);
        }
        Self { all_copies, this_copy, _presence }
    }
}

impl Drop for DriverLock {
    #[inline(never)]
    fn drop(&mut self) {
        if self.this_copy.is_some() {
            HELD.set(Excludes::Nobody);
        } else if self.all_copies.is_some() {
            HELD.set(Excludes::ThisCopy);
        }
    }
}
