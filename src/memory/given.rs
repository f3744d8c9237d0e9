//! Host memory that a buffer was made over, from when it is given until the driver is done with it.

use crate::event::drop_on_another_thread;
use crate::in_flight::{Table, keep_for_commands, table};
use crate::loader::{Owned, call};
use crate::quirks::Quirk;
use crate::sync::lock;
use crate::{Context, Result};
use std::ffi::c_void;
use std::ptr::NonNull;
use std::sync::{Arc, Mutex};

/// A box that is never touched again, so that a borrow from its contents can last until it drops.
pub(super) struct Owner {
    boxed: NonNull<dyn Send>,
    /// The context whose launches it must yet outlast when the buffer has been destroyed.
    launches_in: Option<usize>,
}

// SAFETY: the contents are `Send`, and are reached only by the drop.
unsafe impl Send for Owner {}
// SAFETY: a shared reference gives no access.
unsafe impl Sync for Owner {}

// No panic can be seen through it, since it gives no access.
impl std::panic::RefUnwindSafe for Owner {}

/// By a number that the driver is given in place of a pointer, so that a second callback is harmless.
static IN_USE: Mutex<Table<usize, Arc<Owner>>> = Mutex::new(table());

impl Owner {
    /// # Safety
    /// `boxed` is from `Box::leak`, and is not freed elsewhere.
    pub(super) unsafe fn new(boxed: NonNull<dyn Send>, context: &Context) -> Self {
        let is_early = context.driver().has(Quirk::BufferIsDestroyedBeforeItsLaunches);
        Self { boxed, launches_in: is_early.then(|| context.as_raw().addr()) }
    }

    /// Keeps it until the driver has destroyed `buffer`, which commands and other code may retain.
    pub(super) fn outlive(self: &Arc<Self>, buffer: &Owned) -> Result<()> {
        let key = crate::handle::serial() as usize;
        let (raw, data) = (buffer.raw(), std::ptr::without_provenance_mut(key));
        // SAFETY: the buffer is live, and the callback does not follow its pointer.
        unsafe {
            call!(buffer.driver(), clSetMemObjectDestructorCallback(raw, Some(on_destroyed), data))
        }?;
        lock(&IN_USE).insert(key, self.clone());
        Ok(())
    }
}

extern "system" fn on_destroyed(_buffer: *mut c_void, key: *mut c_void) {
    let owner = lock(&IN_USE).remove(&key.addr());
    // The program's own drop may do anything, which a driver's callback cannot bear.
    if let Some(last) = owner.and_then(Arc::into_inner) {
        drop_on_another_thread(last);
    }
}

impl Drop for Owner {
    fn drop(&mut self) {
        if let Some(context) = self.launches_in {
            let heir = Arc::new(Self { boxed: self.boxed, launches_in: None });
            return keep_for_commands(std::ptr::without_provenance_mut(context), heir);
        }
        // SAFETY: `new` was given a box of its own.
        drop(unsafe { Box::from_raw(self.boxed.as_ptr()) });
    }
}
