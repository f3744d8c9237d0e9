//! Remedies for faults in queues, commands and memory.
//!
//! Each context has one [`Remedies`], and its methods are the hooks. With no quirk set, each does
//! just what the specification says.

mod delayed_release;
mod launches;
mod memory;
mod polled_waits;
mod queues;
mod rewrite;
mod run_at_once;
mod sequence;
mod sub_buffers;
#[cfg(feature = "svm")]
mod svm;
mod tied_sub_buffers;

pub(crate) use memory::{MapRequest, Neighbour};
pub(crate) use sequence::Enqueued;
pub(crate) use sub_buffers::{Commands, SubBuffers};
#[cfg(feature = "svm")]
pub(crate) use svm::lock_svm_allocation;

use super::table::Quirk;
use crate::loader::Driver;
use delayed_release::{DeferredEvents, PostponedMemory};

/// What remedies need to know of a context's devices.
pub(crate) struct Devices {
    pub count: usize,
    /// Whether the host's bytes must cross a bus to reach one of them.
    pub have_own_memory: bool,
    /// Whether those that really do the work are all CPUs.
    pub are_cpus: bool,
    /// The bytes of global memory of the smallest.
    pub memory: u64,
    /// Each one's `CL_DEVICE_VERSION`.
    pub versions: Vec<String>,
}

/// The hooks for one context, and what its remedies remember.
pub(crate) struct Remedies {
    driver: &'static Driver,
    devices: Devices,
    deferred_events: DeferredEvents,
    postponed_memory: PostponedMemory,
}

impl Remedies {
    pub(crate) fn new(driver: &'static Driver, devices: Devices) -> Self {
        Self {
            driver,
            devices,
            deferred_events: DeferredEvents::default(),
            postponed_memory: PostponedMemory::default(),
        }
    }

    #[inline]
    fn has(&self, quirk: Quirk) -> bool {
        self.driver.has(quirk)
    }
}
