//! Host memory that a buffer was made over, from when it is given until the driver is done with it.

use crate::Result;
use crate::calls::RawMemory;
use crate::event::DropElsewhere;
use crate::loader::call;
use std::ffi::c_void;
use std::ptr::NonNull;
use std::sync::Arc;

/// A box that is never touched again, so that a borrow from its contents can last until it drops.
pub(crate) struct Owner(NonNull<dyn Send>);

// SAFETY: the contents are `Send`, and are reached only by the drop.
unsafe impl Send for Owner {}
// SAFETY: a shared reference gives no access.
unsafe impl Sync for Owner {}

impl Owner {
    /// # Safety
    /// `boxed` is from `Box::leak`, and is not freed elsewhere.
    pub(super) unsafe fn new(boxed: NonNull<dyn Send>) -> Self {
        Self(boxed)
    }

    /// Keeps it until the driver has destroyed `buffer`, which commands and other code may retain.
    pub(super) fn outlive(self: &Arc<Self>, buffer: &RawMemory) -> Result<()> {
        let (driver, share) = (buffer.handle.driver(), Arc::into_raw(self.clone()));
        let data = share.cast_mut().cast();
        // SAFETY: the buffer is live, and the callback takes over the share.
        let set = unsafe {
            call!(driver, clSetMemObjectDestructorCallback(buffer.raw(), Some(on_destroyed), data))
        };
        // SAFETY: the callback will not be called.
        set.inspect_err(|_| drop(unsafe { Arc::from_raw(share) }))
    }
}

/// # Safety
/// `share` is from `outlive`, and this is the one call for it.
unsafe extern "system" fn on_destroyed(_buffer: *mut c_void, share: *mut c_void) {
    // SAFETY: passed on from the caller.
    let owner = unsafe { Arc::from_raw(share.cast_const().cast::<Owner>()) };
    // The program's own drop may do anything, which a driver's callback cannot bear.
    drop(Arc::into_inner(owner).map(DropElsewhere::new));
}

impl Drop for Owner {
    fn drop(&mut self) {
        // SAFETY: `new` was given a box of its own.
        drop(unsafe { Box::from_raw(self.0.as_ptr()) });
    }
}
