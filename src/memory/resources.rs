//! What a context comes to need for moving memory: queues, staging, and its pools.

use super::clearing::{Runs, clears_unawaited};
use super::host::has_own_memory;
use super::huge_pages::LatestLarge;
use super::pool::Shelf;
use super::staging::Stager;
use crate::in_flight::{Table, table};
use crate::spec::Status;
use crate::sync::lock;
use crate::{Context, Device, Error, Queue, Result};
use std::sync::{Arc, Mutex, OnceLock, Weak};

/// More are made while more threads need one, and then dropped.
const MOST_IDLE_QUEUES: usize = 8;

/// All the wrappers of one context share it, and it ends with them.
pub(crate) struct Resources {
    context: usize,
    pub(super) stager: Stager,
    idle_queues: Mutex<Vec<Queue>>,
    /// Fills that no one waits for have their own, so that they hold up no transfer.
    fill_queue: OnceLock<Queue>,
    pub(super) runs: Mutex<Runs>,
    pub(super) latest_large: Mutex<Option<LatestLarge>>,
    pub(super) pools: Mutex<Vec<Weak<Shelf>>>,
}

static BY_CONTEXT: Mutex<Table<usize, Weak<Resources>>> = Mutex::new(table());

impl Resources {
    pub(crate) fn of(context: &Context) -> Arc<Self> {
        let (context, mut all) = (context.as_raw().addr(), lock(&BY_CONTEXT));
        all.get(&context).and_then(Weak::upgrade).unwrap_or_else(|| {
            let (stager, idle_queues, fill_queue, runs, latest_large, pools) = Default::default();
            let new = Arc::new(Self {
                context,
                stager,
                idle_queues,
                fill_queue,
                runs,
                latest_large,
                pools,
            });
            all.insert(context, Arc::downgrade(&new));
            new
        })
    }
}

impl Drop for Resources {
    fn drop(&mut self) {
        let mut all = lock(&BY_CONTEXT);
        if all.get(&self.context).is_some_and(|it| it.strong_count() == 0) {
            all.remove(&self.context);
        }
    }
}

/// An in-order queue of ours, whose commands wait for nothing.
pub(crate) struct Lease<'a> {
    queue: Queue,
    /// Where it goes back to, if no one else may use it meanwhile.
    from: Option<&'a Resources>,
}

impl std::ops::Deref for Lease<'_> {
    type Target = Queue;

    fn deref(&self) -> &Queue {
        &self.queue
    }
}

impl Drop for Lease<'_> {
    fn drop(&mut self) {
        let Some(from) = self.from else { return };
        let mut idle = lock(&from.idle_queues);
        if idle.len() < MOST_IDLE_QUEUES {
            idle.push(self.queue.clone());
        }
    }
}

impl Context {
    pub(crate) fn private_queue(&self, device: &Device) -> Result<Lease<'_>> {
        let from = self.resources();
        let mut idle = lock(&from.idle_queues);
        let found = idle.iter().rposition(|it| it.own_device() == device).map(|at| idle.remove(at));
        drop(idle);
        let queue = found.map_or_else(|| self.new_private_queue(device), Ok)?;
        Ok(Lease { queue, from: Some(from) })
    }

    /// The queue on which to zero a new object.
    pub(super) fn fill_queue(&self, device: &Device) -> Result<Lease<'_>> {
        if !clears_unawaited(self) {
            return self.private_queue(device);
        }
        let kept = &self.resources().fill_queue;
        let queue = kept.get().cloned().map_or_else(|| self.new_private_queue(device), Ok)?;
        Ok(Lease { queue: kept.get_or_init(|| queue).clone(), from: None })
    }

    fn new_private_queue(&self, device: &Device) -> Result<Queue> {
        // A queue of `self` would keep it, and so itself, alive.
        Queue::builder(&self.rewrapped()?, device).build()
    }

    /// On a GPU, making a queue takes longer than making a buffer does.
    pub(crate) fn prepare_private_queues(&self, device: &Device) {
        if has_own_memory(device) {
            // If it fails now, it is tried again when it is needed.
            let _ = self.private_queue(device).and_then(|_| self.fill_queue(device));
        }
    }

    /// If `error` says that memory ran out, empties the context's pools, and waits for the fills that
    /// may keep dropped objects. True if there were any of either.
    #[cold]
    pub(crate) fn make_room(&self, error: &Error) -> bool {
        let short = [
            Status::MEM_OBJECT_ALLOCATION_FAILURE,
            Status::OUT_OF_RESOURCES,
            Status::OUT_OF_HOST_MEMORY,
        ];
        if !error.status().is_some_and(|status| short.contains(&status)) {
            return false;
        }
        // `resources` would tie a private queue's wrapper to them.
        let resources = lock(&BY_CONTEXT).get(&self.as_raw().addr()).and_then(Weak::upgrade);
        let Some(resources) = resources else { return false };
        let pools = lock(&resources.pools).clone();
        let emptied = pools.iter().filter_map(Weak::upgrade).filter(|pool| pool.clear()).count();
        let had_fills = std::mem::take(&mut *lock(&resources.runs)).has_any();
        had_fills && resources.fill_queue.get().is_some_and(|it| it.finish().is_ok()) || emptied > 0
    }

    /// Calls `attempt`, and once more if it ran out of memory and room could be made.
    #[inline]
    pub(crate) fn with_room<T>(&self, attempt: &mut dyn FnMut() -> Result<T>) -> Result<T> {
        attempt().or_else(|error| if self.make_room(&error) { attempt() } else { Err(error) })
    }
}
