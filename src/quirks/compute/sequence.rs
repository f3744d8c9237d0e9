//! Several commands that stand for one. Each waits for the one before.

use crate::calls::{ImageLayout, Operation, RawEvent, RawMemory, RawQueue};
use crate::error::{Error, Result};
use crate::spec::MemFlags;
use smallvec::SmallVec;
use std::ptr::null_mut;
use std::sync::Arc;

pub(super) struct Sequence<'a> {
    pub queue: &'a RawQueue,
    after: &'a [Arc<RawEvent>],
    needs_event: bool,
    events: SmallVec<[Arc<RawEvent>; 2]>,
    temporaries: Vec<Arc<RawMemory>>,
}

/// What the driver has accepted for one operation.
pub(crate) struct Enqueued {
    /// That of the last command, if one was asked for.
    pub event: Option<Arc<RawEvent>>,
    /// Why the rest was refused, if only the first commands were accepted.
    pub failure: Option<Error>,
    /// Memory to keep until the event has ended.
    pub temporaries: Vec<Arc<RawMemory>>,
}

impl<'a> Sequence<'a> {
    pub(super) fn new(queue: &'a RawQueue, after: &'a [Arc<RawEvent>], needs_event: bool) -> Self {
        Self { queue, after, needs_event, events: SmallVec::new(), temporaries: Vec::new() }
    }

    /// Enqueues the next command.
    ///
    /// # Safety
    /// As for [`RawQueue::enqueue`].
    pub(super) unsafe fn then(&mut self, operation: Operation<'_>) -> Result<()> {
        let after = self.events.last().map_or(self.after, std::slice::from_ref);
        let after = Vec::from_iter(after.iter().map(|event| event.raw()));
        // SAFETY: passed on from the caller.
        let event = unsafe { self.queue.enqueue(operation, &after, self.needs_event) }?;
        if let Some(event) = event {
            self.events.push(Arc::new(event));
        }
        Ok(())
    }

    pub(super) fn events(&self) -> &[Arc<RawEvent>] {
        &self.events
    }

    pub(super) fn temporary_buffer(&mut self, size: usize) -> Result<Arc<RawMemory>> {
        let (driver, context) = (self.queue.driver(), self.queue.context.as_raw());
        // SAFETY: the queue keeps its context, and no host memory is named.
        let buffer =
            unsafe { RawMemory::buffer(driver, context, size, MemFlags::READ_WRITE, null_mut()) };
        buffer.map(|buffer| self.keep(buffer))
    }

    pub(super) fn temporary_image(&mut self, layout: ImageLayout) -> Result<Arc<RawMemory>> {
        let (driver, context) = (self.queue.driver(), self.queue.context.as_raw());
        // SAFETY: the queue keeps its context, and no host memory is named.
        unsafe { RawMemory::image(driver, context, layout, null_mut()) }.map(|it| self.keep(it))
    }

    fn keep(&mut self, memory: RawMemory) -> Arc<RawMemory> {
        let memory = Arc::new(memory);
        self.temporaries.push(memory.clone());
        memory
    }

    pub(super) fn end(mut self, outcome: Result<()>) -> Result<Enqueued> {
        match (self.events.pop(), outcome.err()) {
            (None, Some(refusal)) => Err(refusal),
            (event, failure) => Ok(Enqueued { event, failure, temporaries: self.temporaries }),
        }
    }
}
