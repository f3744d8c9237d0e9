//! One allocation, and who may touch it now.
//!
//! Clones, parts, held arguments and pointers all reach it, from any thread and queue, so the borrow
//! checker cannot guard it.

use super::Kind;
use super::block::Block;
use super::map::Window;
use super::pending::Pending;
use crate::context::same_context;
use crate::event::Submit;
use crate::handle::serial;
use crate::{Device, Error, Event, Queue, Result};
use std::collections::BTreeMap;
use std::sync::atomic::Ordering::{Acquire, Release};
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::{Arc, Mutex, Weak};

const MAPPED: usize = usize::MAX;

pub(super) struct Allocation {
    pub(super) block: Arc<Block>,
    pub(super) bytes: usize,
    pub(super) kind: Kind,
    pub(super) device: Device,
    /// That of the queue it was made with.
    pub(super) place: [usize; 2],
    pub(super) serial: u64,
    /// How many threads are enqueueing a command, or `MAPPED`.
    users: AtomicUsize,
    pub(super) pending: Pending,
    pub(super) window: Mutex<Option<Window>>,
    /// The others that it may point into, by their serials.
    pub(super) targets: Mutex<BTreeMap<u64, Weak<Self>>>,
    /// Whether there are any, without the lock.
    pub(super) has_targets: AtomicBool,
}

impl Allocation {
    /// Its bytes are uninitialised.
    pub(super) fn new(
        queue: &Queue,
        kind: Kind,
        bytes: usize,
        alignment: usize,
    ) -> Result<Arc<Self>> {
        let block = Arc::new(Block::new(queue, kind, bytes, alignment)?);
        let (device, serial) = (queue.own_device().clone(), serial());
        let (users, pending, window, targets, has_targets) = Default::default();
        Ok(Arc::new(Self {
            block,
            bytes,
            kind,
            device,
            place: queue.place(),
            serial,
            users,
            pending,
            window,
            targets,
            has_targets,
        }))
    }

    /// Fails unless commands on `queue` can use it.
    pub(super) fn require_queue(&self, queue: &Queue) -> Result<()> {
        same_context(queue.own_context(), &self.block.context, "the shared memory")?;
        match queue.own_device() {
            device if *device == self.device => Ok(()),
            device => self.kind.require_shared(&self.device, device),
        }
    }

    #[inline]
    pub(super) fn require_unmapped(&self) -> Result<()> {
        if self.users.load(Acquire) == MAPPED { Err(mapped()) } else { Ok(()) }
    }

    /// Until `end_use`, no mapping can begin.
    #[inline]
    pub(super) fn begin_use(&self) -> Result<()> {
        let mut users = 0;
        while let Err(now) = self.users.compare_exchange(users, users + 1, Acquire, Acquire) {
            if now == MAPPED {
                return Err(mapped());
            }
            users = now;
        }
        Ok(())
    }

    /// Follows the enqueueing of a command, so that a later mapping finds it.
    #[inline]
    pub(super) fn end_use(&self) {
        self.users.fetch_sub(1, Release);
    }

    /// Until `end_mapping`, no command can begin.
    pub(super) fn begin_mapping(&self) -> Result<()> {
        match self.users.compare_exchange(0, MAPPED, Acquire, Acquire) {
            Ok(_) => Ok(()),
            Err(MAPPED) => Err(mapped()),
            Err(_) => Err(Error::invalid(
                "another thread is using the shared memory, so it cannot be mapped",
            )),
        }
    }

    pub(super) fn end_mapping(&self) {
        self.users.store(0, Release);
    }

    /// Calls `enqueue` with a wait list that has every earlier command on the memory, on any queue.
    pub(super) fn command(
        &self,
        on: Submit<'_>,
        enqueue: &mut dyn FnMut(Submit<'_>) -> Result<Event>,
    ) -> Result<Event> {
        self.require_queue(on.queue)?;
        self.begin_use()?;
        let outcome = self.pending.unfinished().and_then(|(earlier, mark)| {
            let record = on.queue.in_flight();
            let mut after = on.after.to_vec();
            after.extend(earlier.iter().filter(|event| {
                record.is_out_of_order()
                    || !event.in_flight().is_some_and(|it| Arc::ptr_eq(it, record))
            }));
            // A command may be running even if the call failed.
            let event = enqueue(on.queue.after(&after))
                .inspect_err(|_| self.pending.note(on.queue, None))?;
            if !event.command().has_ended() {
                self.pending.note(on.queue, Some(&event));
            }
            self.pending.forget(mark);
            Ok(event)
        });
        self.end_use();
        outcome
    }
}

impl Drop for Allocation {
    fn drop(&mut self) {
        self.pending.keep(&self.block);
    }
}

#[cold]
pub(super) fn mapped() -> Error {
    Error::invalid("the shared memory is mapped: drop the mapping first")
}

#[cfg(test)]
mod tests {
    use crate::event::UserEvent;
    use crate::svm::Kind;
    use crate::{Context, Program, Queue, Result, Svm};
    use std::sync::Arc;

    #[test]
    fn memory_is_freed_when_nothing_may_use_it_and_a_cycle_keeps_none() -> Result<()> {
        let device = crate::platforms()?[0].devices()?.remove(0);
        let context = Context::new(&device)?;
        let queue = Queue::builder(&context, &device).build()?;
        let new = || Svm::<u64>::zeros(&queue, Kind::Coarse, 1);
        if !Kind::Coarse.is_supported_by(&device) {
            assert!(new().unwrap_err().is_unsupported());
            return Ok(());
        }
        let all = [new()?, new()?, new()?];
        let blocks = all.each_ref().map(|it| Arc::downgrade(&it.view().allocation.block));
        let alive = || blocks.each_ref().map(|block| block.strong_count() > 0);
        all[0].pointer_to(&all[1], 0)?;
        all[1].pointer_to(&all[0], 0)?;
        let source = "kernel void one(global ulong* x) { *x = 1; }";
        let one = Program::from_source(&context, source, "")?.kernel("one")?;
        let gate = UserEvent::new(&context)?;
        // SAFETY: it writes the one element.
        unsafe { one.launch(queue.after(&[&gate]), 1, (&all[0],)) }?;
        drop(all);
        assert_eq!(alive(), [true, true, false]);
        gate.complete()?;
        queue.finish()?;
        assert_eq!(alive(), [false; 3]);
        Ok(())
    }
}
