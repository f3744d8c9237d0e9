//! What every command has in common: a queue, a wait list and an event.

use crate::compute::same_context;
use crate::loader::{self, Owned};
use crate::spec::QueueFlags;
use crate::{Error, Event, Queue, Result};
use std::ffi::c_void;
use std::ptr::{null, null_mut};

/// Where a command goes, and which events it waits for.
///
/// Every command takes one: pass `&queue`, or [`queue.after(…)`](Queue::after).
#[derive(Clone, Copy, Debug)]
pub struct Submit<'a> {
    pub(in crate::compute) queue: &'a Queue,
    pub(in crate::compute) after: &'a [&'a Event],
}

/// A `clEnqueue*` call, given the queue, the wait list's length, that list and a place for the event.
type Enqueue<'a> =
    &'a mut dyn FnMut(*mut c_void, u32, *const *mut c_void, *mut *mut c_void) -> Result<()>;

/// Enqueues a command, as a `Result<Event>`. It supplies the first argument and the last three.
/// Needs an `unsafe` block.
macro_rules! enqueue {
    ($on:expr, $function:ident($($argument:expr),* $(,)?)) => {
        $on.command(&mut |queue, count, list, event| {
            $crate::loader::call!($on.queue.driver(), $function(queue, $($argument,)* count, list, event))
        })
    };
}

pub(in crate::compute) use enqueue;

impl<'a> From<&'a Queue> for Submit<'a> {
    #[inline]
    fn from(queue: &'a Queue) -> Self {
        Self { queue, after: &[] }
    }
}

impl Submit<'_> {
    /// Calls `call` with the wait list. One of ordinary length takes no allocation.
    pub(in crate::compute) fn with_wait_list(
        self,
        call: &mut dyn FnMut(u32, *const *mut c_void) -> Result<()>,
    ) -> Result<()> {
        if self.after.is_empty() {
            return call(0, null());
        }
        let count = u32::try_from(self.after.len())
            .map_err(|_| Error::invalid("the wait list is too long"))?;
        let (mut short, mut long) = ([null_mut(); 16], Vec::new());
        let list = short.get_mut(..self.after.len()).unwrap_or_else(|| {
            long.resize(self.after.len(), null_mut());
            &mut long
        });
        for (raw, event) in list.iter_mut().zip(self.after) {
            same_context(self.queue.own_context(), event.own_context(), "an event to wait for")?;
            // Waiting on this queue flushes no other, and an unflushed command may never start.
            if event.own_queue() != Some(self.queue) {
                event.flush()?;
            }
            *raw = event.as_raw();
        }
        call(count, list.as_ptr())
    }

    /// # Safety
    /// When `enqueue` succeeds, it has left a new event or null in the place that it was given.
    pub(in crate::compute) unsafe fn command(self, enqueue: Enqueue<'_>) -> Result<Event> {
        let (release, mut raw) = (self.queue.driver().clReleaseEvent()?, null_mut());
        self.with_wait_list(&mut |count, list| {
            enqueue(self.queue.as_raw(), count, list, &mut raw)
        })?;
        // SAFETY: the caller vouches that this is a new event.
        let handle = unsafe {
            Owned::new(
                loader::created("the command's event", raw, 0)?,
                self.queue.driver(),
                release,
            )
        };
        Ok(Event::new(handle, self.queue.own_context(), Some(self.queue.clone())))
    }

    /// An event that completes with the events waited for, or with every earlier command of the
    /// queue if there are none.
    pub fn marker(self) -> Result<Event> {
        // SAFETY: the queue and the events are live.
        self.in_order(unsafe { enqueue!(self, clEnqueueMarkerWithWaitList()) }?)
    }

    /// A [`marker`](Self::marker) that also holds back every later command of the queue.
    pub fn barrier(self) -> Result<Event> {
        // SAFETY: the queue and the events are live.
        self.in_order(unsafe { enqueue!(self, clEnqueueBarrierWithWaitList()) }?)
    }

    /// On an out-of-order queue, Oclgrind lets commands pass a marker or barrier that was not flushed.
    fn in_order(self, event: Event) -> Result<Event> {
        if self.queue.properties()?.contains(QueueFlags::OUT_OF_ORDER_EXEC_MODE_ENABLE) {
            self.queue.flush()?;
        }
        Ok(event)
    }
}

impl Queue {
    /// This queue with a wait list, to pass wherever a command takes a queue.
    ///
    /// ```
    /// # use cl_info::*;
    /// # let device = platforms()?[0].devices()?.remove(0);
    /// # let context = Context::new(&device)?;
    /// # let upload = Queue::builder(&context, &device).build()?;
    /// # let download = Queue::builder(&context, &device).build()?;
    /// let buffer = Buffer::<u32>::zeros(&context, 3)?;
    /// let filled = buffer.fill(&upload, .., 7)?;
    /// assert_eq!(buffer.to_vec(download.after(&[&filled]))?, [7, 7, 7]);
    /// # Ok::<(), Error>(())
    /// ```
    #[inline]
    pub fn after<'a>(&'a self, events: &'a [&'a Event]) -> Submit<'a> {
        Submit { queue: self, after: events }
    }

    /// An event that completes when every command enqueued so far has.
    pub fn marker(&self) -> Result<Event> {
        Submit::from(self).marker()
    }

    /// A [`marker`](Self::marker) that also holds back every later command, which orders an
    /// out-of-order queue.
    pub fn barrier(&self) -> Result<Event> {
        Submit::from(self).barrier()
    }
}
