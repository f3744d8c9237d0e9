//! A mutex with a rank. A debug build checks that each thread takes them in order.

use crate::loader::DriverLock;
use crate::sync::lock;
use std::cell::Cell;
use std::ops::{Deref, DerefMut};
use std::sync::{Mutex, MutexGuard, PoisonError, TryLockError};

/// A thread that holds a lock takes only those of a later rank.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Rank {
    /// Held while a block of shared memory is being mapped or unmapped.
    #[cfg(feature = "svm")]
    SvmMapping,
    /// A `cl_kernel`, held throughout a launch.
    Kernel,
    /// Keeps new commands from an allocation.
    Pause,
    /// Held while a command is enqueued, so that the timeline has the driver's order.
    Queue,
    Allocation,
    /// A timeline's list of commands.
    Pending,
    Command,
    /// Any other list. Nothing of ours is called, and nothing is freed, while it is held.
    List,
}

/// For state that no panic leaves half changed.
pub(crate) struct Lock<T> {
    rank: Rank,
    mutex: Mutex<T>,
}

pub(crate) struct Guard<'a, T> {
    guard: MutexGuard<'a, T>,
    _rank: HeldRank,
}

thread_local! {
    /// A bit for each rank that this thread holds.
    static HELD: Cell<u32> = const { Cell::new(0) };
}

struct HeldRank(Rank);

impl HeldRank {
    #[inline]
    fn take(rank: Rank) -> Self {
        if cfg!(debug_assertions) {
            let held = HELD.get();
            assert!(held >> rank as u32 == 0, "the lock {rank:?} is taken out of order");
            assert!(
                matches!(rank, Rank::List) || !DriverLock::is_held(),
                "the lock {rank:?} is taken after the driver's"
            );
            HELD.set(held | 1 << rank as u32);
        }
        Self(rank)
    }
}

impl Drop for HeldRank {
    #[inline]
    fn drop(&mut self) {
        if cfg!(debug_assertions) {
            HELD.set(HELD.get() & !(1 << self.0 as u32));
        }
    }
}

/// Precedes a wait for a command, and the dropping of what was kept for one.
pub(super) fn check_may_wait() {
    debug_assert!(HELD.get() >> Rank::Queue as u32 == 0, "a lock is held during a wait");
}

impl<T> Lock<T> {
    pub(crate) const fn new(rank: Rank, value: T) -> Self {
        Self { rank, mutex: Mutex::new(value) }
    }

    #[inline]
    pub(crate) fn lock(&self) -> Guard<'_, T> {
        Guard { _rank: HeldRank::take(self.rank), guard: lock(&self.mutex) }
    }

    #[inline]
    pub(crate) fn try_lock(&self) -> Option<Guard<'_, T>> {
        let guard = match self.mutex.try_lock() {
            Ok(guard) => guard,
            Err(TryLockError::Poisoned(poisoned)) => poisoned.into_inner(),
            Err(TryLockError::WouldBlock) => return None,
        };
        Some(Guard { guard, _rank: HeldRank::take(self.rank) })
    }

    pub(crate) fn get_mut(&mut self) -> &mut T {
        self.mutex.get_mut().unwrap_or_else(PoisonError::into_inner)
    }
}

impl<T: Default> Lock<T> {
    pub(crate) fn with_default(rank: Rank) -> Self {
        Self::new(rank, T::default())
    }
}

impl<T> Deref for Guard<'_, T> {
    type Target = T;

    #[inline]
    fn deref(&self) -> &T {
        &self.guard
    }
}

impl<T> DerefMut for Guard<'_, T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut T {
        &mut self.guard
    }
}

#[cfg(all(test, debug_assertions))]
mod tests {
    use super::*;

    #[test]
    #[should_panic(expected = "the lock Queue is taken out of order")]
    fn a_debug_build_checks_the_order() {
        let (queue, allocation) = (Lock::new(Rank::Queue, ()), Lock::new(Rank::Allocation, ()));
        drop((queue.lock(), allocation.lock()));
        drop((allocation.lock(), queue.lock()));
    }
}
