//! Queues, events, memory objects and commands as the driver sees them.
//!
//! This layer is thin. It checks nothing, remembers nothing and works around nothing. Commands are
//! data here, so that `quirks` can rewrite them and `track` has one way to enqueue them.

mod event;
mod footprint;
mod host_copy;
mod memory;
mod operation;
mod queue;

pub(crate) use event::{EventKind, RawEvent};
pub(crate) use footprint::Footprint;
pub(crate) use host_copy::{Copier, HostBytes, HostCopy};
pub(crate) use memory::{ImageLayout, MemoryHandle, RawMemory};
pub(crate) use operation::{Area, BufferBox, DriverMapping, Enqueue, ImageBox, Operation};
pub(crate) use queue::RawQueue;

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// A number that no other object has had. A driver gives a freed handle to the next object.
pub(crate) fn serial() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(0);
    NEXT.fetch_add(1, Relaxed)
}
