//! A lock that costs one atomic exchange, where a `Mutex` has two and its checks for panics.

use std::cell::UnsafeCell;
use std::ops::{Deref, DerefMut};
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::{Acquire, Release};
use std::time::Duration;

/// For a value that is seldom waited for, and that no panic leaves half changed.
pub(super) struct Lendable<T> {
    is_lent: AtomicBool,
    value: UnsafeCell<T>,
}

// SAFETY: only the thread that has the lease reaches the value.
unsafe impl<T: Send> Sync for Lendable<T> {}
impl<T> std::panic::RefUnwindSafe for Lendable<T> {}

/// The sole right to the value.
pub(super) struct Lease<'a, T>(&'a Lendable<T>, std::marker::PhantomData<&'a mut T>);

impl<T> Lendable<T> {
    pub(super) fn new(value: T) -> Self {
        Self { is_lent: AtomicBool::new(false), value: UnsafeCell::new(value) }
    }

    #[inline]
    pub(super) fn get_mut(&mut self) -> &mut T {
        self.value.get_mut()
    }

    #[inline]
    pub(super) fn try_lease(&self) -> Option<Lease<'_, T>> {
        (!self.is_lent.swap(true, Acquire)).then(|| Lease(self, std::marker::PhantomData))
    }

    /// Nobody wakes a waiter, so it looks for itself.
    pub(super) fn lease(&self) -> Lease<'_, T> {
        let mut tries = 0_u32;
        loop {
            match self.try_lease() {
                Some(lease) => return lease,
                None if tries < 64 => std::thread::yield_now(),
                None => std::thread::sleep(Duration::from_micros(50)),
            }
            tries = tries.saturating_add(1);
        }
    }
}

impl<T> Deref for Lease<'_, T> {
    type Target = T;

    #[inline]
    fn deref(&self) -> &T {
        // SAFETY: there is no other lease.
        unsafe { &*self.0.value.get() }
    }
}

impl<T> DerefMut for Lease<'_, T> {
    #[inline]
    fn deref_mut(&mut self) -> &mut T {
        // SAFETY: there is no other lease.
        unsafe { &mut *self.0.value.get() }
    }
}

impl<T> Drop for Lease<'_, T> {
    #[inline]
    fn drop(&mut self) {
        self.0.is_lent.store(false, Release);
    }
}
