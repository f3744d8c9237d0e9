//! Threads that wait in Intel's CPU runtime can deadlock.
//!
//! A thread that waits there runs its queues' tasks meanwhile. An out-of-order queue's task waits
//! too, and may then be handed another thread's wait for that very task. So once the process has had
//! such a queue, we poll until the command has ended, and only then call the driver's wait. The same goes for
//! a kernel that needs more stack than a waiting thread may have.

use crate::calls::{Operation, RawEvent, RawQueue};
use crate::error::Result;
use crate::sync::Backoff;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

static HAS_BEGUN: AtomicBool = AtomicBool::new(false);

pub(super) fn begin() {
    HAS_BEGUN.store(true, Relaxed);
}

pub(super) fn has_begun() -> bool {
    HAS_BEGUN.load(Relaxed)
}

pub(super) fn wait(event: &RawEvent, queue: Option<&RawQueue>) -> Result<()> {
    if event.status()? > 0 {
        queue.map_or(Ok(()), RawQueue::flush)?;
        let backoff = Backoff::new();
        while event.status()? > 0 {
            backoff.pause();
        }
    }
    event.wait()
}

pub(super) fn finish(queue: &RawQueue) -> Result<()> {
    let lock = queue.driver().lock_commands();
    // SAFETY: a marker names no memory.
    let marker = unsafe { queue.enqueue(Operation::Marker, &[], true) }?;
    drop(lock);
    marker.map_or(Ok(()), |marker| wait(&marker, Some(queue)))
}
