//! What the wrappers of one context share for moving memory: private queues, staging and allocations.

use super::contents::FillRuns;
use super::host_allocated::HostAllocated;
use super::pinned::{PinnedRanges, Pinner};
use super::storage::Storages;
use super::transfer::staging::Stager;
use crate::event::Target;
use crate::queue::PrivateQueue;
use crate::track::{Lock, Rank};
use crate::{Context, Device, Result};
use std::sync::{Arc, OnceLock};

/// More are made while more threads need one, and then dropped.
const MOST_IDLE_QUEUES: usize = 8;

/// It ends with the context's last wrapper.
pub(crate) struct ContextShared {
    pub stager: Stager,
    pub storages: Lock<Storages>,
    pub fill_runs: Lock<FillRuns>,
    pub pinned_ranges: Arc<PinnedRanges>,
    /// What has been measured, for each of the context's devices.
    pub host_allocated: Vec<OnceLock<HostAllocated>>,
    idle_queues: Lock<Vec<PrivateQueue>>,
    /// Fills that no one waits for have their own queue, so that they hold up no transfer.
    fill_queue: OnceLock<PrivateQueue>,
    /// Nothing else goes on it, so pinning and unpinning never wait for a busy device.
    pin_queue: OnceLock<PrivateQueue>,
}

/// A private queue that one thread has to itself, until this is dropped.
pub(crate) struct BorrowedQueue<'a> {
    queue: PrivateQueue,
    context: &'a Context,
}

impl Context {
    pub(crate) fn shared(&self) -> &ContextShared {
        self.attachment(|| ContextShared {
            stager: Stager::new(),
            storages: Lock::with_default(Rank::List),
            fill_runs: Lock::with_default(Rank::List),
            pinned_ranges: Arc::new(PinnedRanges::new()),
            host_allocated: vec![OnceLock::new(); self.members().len()],
            idle_queues: Lock::with_default(Rank::List),
            fill_queue: OnceLock::new(),
            pin_queue: OnceLock::new(),
        })
    }

    pub(crate) fn borrow_queue(&self, device: &Device) -> Result<BorrowedQueue<'_>> {
        let mut idle = self.shared().idle_queues.lock();
        let found = idle.iter().rposition(|it| it.device == *device).map(|at| idle.remove(at));
        drop(idle);
        let queue = found.map_or_else(|| PrivateQueue::new(self, device), Ok)?;
        Ok(BorrowedQueue { queue, context: self })
    }

    /// The queue for fills that no one waits for, in a context of one device.
    pub(crate) fn fill_queue(&self) -> Result<Target<'_>> {
        let queue = self.kept_queue(&self.shared().fill_queue, &self.members()[0])?;
        Ok(Target::private(self, queue))
    }

    pub(crate) fn pinner(&self, device: &Device) -> Result<Pinner> {
        let shared = self.shared();
        let queue = self.kept_queue(&shared.pin_queue, device)?.clone();
        Ok(Pinner { queue, ranges: shared.pinned_ranges.clone() })
    }

    fn kept_queue<'a>(
        &self,
        kept: &'a OnceLock<PrivateQueue>,
        device: &Device,
    ) -> Result<&'a PrivateQueue> {
        match kept.get() {
            Some(queue) => Ok(queue),
            None => PrivateQueue::new(self, device).map(|new| kept.get_or_init(|| new)),
        }
    }

    /// On a GPU, making a queue takes longer than making a buffer does.
    pub(crate) fn prepare_private_queues(&self, device: &Device) {
        if device.has_own_memory() {
            // If it fails now, it is tried again when it is needed.
            let _ = self.borrow_queue(device).and_then(|_| self.fill_queue());
        }
    }
}

impl BorrowedQueue<'_> {
    pub(crate) fn target(&self) -> Target<'_> {
        Target::private(self.context, &self.queue)
    }
}

impl Drop for BorrowedQueue<'_> {
    fn drop(&mut self) {
        let mut idle = self.context.shared().idle_queues.lock();
        if idle.len() < MOST_IDLE_QUEUES {
            idle.push(self.queue.clone());
        }
    }
}
