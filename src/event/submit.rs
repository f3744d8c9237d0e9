//! What every command has in common: a queue, a wait list and an event.

use crate::calls::Operation;
use crate::context::same_context;
use crate::queue::PrivateQueue;
use crate::track::{Request, Role, Timeline, Touch, TrackedEvent};
use crate::{Context, Device, Event, Queue, Result};
use std::sync::Arc;

/// Where a command goes, and which events it waits for.
///
/// Every command takes one: pass `&queue`, or [`queue.after(…)`](Queue::after).
#[derive(Clone, Copy, Debug)]
pub struct Submit<'a> {
    pub(crate) queue: &'a Queue,
    after: &'a [&'a Event],
}

/// A [`Submit`] whose wait list has been checked, or the same for a private queue.
pub(crate) struct Target<'a> {
    pub timeline: &'a Arc<Timeline>,
    pub context: &'a Context,
    pub device: &'a Device,
    pub after: Vec<TrackedEvent>,
    /// The queue is out of order, and we know all its barriers. Other code may have given an adopted one more.
    pub may_be_bypassed: bool,
}

impl<'a> From<&'a Queue> for Submit<'a> {
    #[inline]
    fn from(queue: &'a Queue) -> Self {
        Self { queue, after: &[] }
    }
}

impl<'a> Submit<'a> {
    #[inline]
    pub(crate) fn target(self) -> Result<Target<'a>> {
        let (timeline, context) = (self.queue.timeline(), self.queue.own_context());
        let mut after = Vec::new();
        for event in self.after {
            same_context(context, event.own_context(), "an event to wait for")?;
            let has_ended = event.tracked().command.poll();
            if let Some(failure) = event.tracked().command.failure() {
                return Err(failure.clone().context("an event to wait for"));
            }
            // Out of order, a marker with an empty list would wait for the whole queue.
            if !has_ended || !timeline.is_in_order() {
                after.push(event.tracked().clone());
            }
        }
        let may_be_bypassed = !timeline.is_in_order() && self.queue.created_by().is_some();
        Ok(Target { timeline, context, device: self.queue.own_device(), after, may_be_bypassed })
    }

    /// Whether a command here may not start until the program opens a user event.
    pub(crate) fn may_be_gated(self) -> bool {
        self.queue.timeline().may_be_gated()
            || self.after.iter().any(|it| it.tracked().command.may_be_gated())
    }

    /// Has `enqueue` make a command here, and gives its event.
    pub(crate) fn event(
        self,
        enqueue: impl FnOnce(Target<'a>) -> Result<TrackedEvent>,
    ) -> Result<Event> {
        enqueue(self.target()?).map(|tracked| Event::of_queue(tracked, self.queue))
    }

    /// An event that completes with the events waited for, or with every earlier command of the
    /// queue if there are none.
    pub fn marker(self) -> Result<Event> {
        self.event(|target| target.fence(Operation::Marker))
    }

    /// A [`marker`](Self::marker) that also holds back every later command of the queue.
    pub fn barrier(self) -> Result<Event> {
        self.event(|target| target.fence(Operation::Barrier))
    }
}

impl<'a> Target<'a> {
    pub(crate) fn private(context: &'a Context, queue: &'a PrivateQueue) -> Self {
        let (timeline, device) = (queue.timeline(), &queue.device);
        Self { timeline, context, device, after: Vec::new(), may_be_bypassed: false }
    }

    /// # Safety
    /// As for [`Timeline::submit`].
    pub(crate) unsafe fn submit(
        &self,
        operation: Operation<'_>,
        role: Role<'_>,
        touches: &[Touch<'_>],
    ) -> Result<TrackedEvent> {
        // SAFETY: passed on from the caller.
        unsafe {
            self.timeline.submit_with_event(&Request {
                operation,
                role,
                after: &self.after,
                touches,
            })
        }
    }

    pub(crate) fn marker(&self) -> Result<TrackedEvent> {
        self.fence(Operation::Marker)
    }

    fn fence(&self, fence: Operation<'_>) -> Result<TrackedEvent> {
        // SAFETY: a marker or a barrier names no memory.
        unsafe { self.timeline.submit_with_event(&Request::fence(fence, &self.after)) }
    }

    /// Waits for the wait list, which is then empty.
    pub(crate) fn wait_for_list(&mut self) -> Result<()> {
        let failed = |error: crate::Error| error.context("an event to wait for");
        self.after.drain(..).try_for_each(|event| event.command.wait().map_err(failed))
    }

    /// Precedes [`Timeline::instead_of_command`].
    pub(crate) fn wait_until_idle(&mut self) -> Result<()> {
        self.wait_for_list()?;
        self.timeline.wait_until_idle()
    }

    /// Blocks until a command that was enqueued now could run.
    pub(crate) fn wait_for_turn(&mut self) -> Result<()> {
        self.wait_for_list()?;
        let ahead = match self.timeline.is_in_order() {
            true => Some(self.marker()?.command),
            false => self.timeline.latest_barrier(),
        };
        ahead.map_or(Ok(()), |command| command.wait_for_end())
    }
}

impl Queue {
    /// This queue with a wait list, to pass wherever a command takes a queue.
    ///
    /// ```
    /// # use cl_info::*;
    /// # let device = cl_info::test_device()?;
    /// # let context = Context::new(&device)?;
    /// # let upload = Queue::builder(&context, &device).build()?;
    /// # let download = Queue::builder(&context, &device).build()?;
    /// let buffer = Buffer::<u32>::zeros(&context, 3)?;
    /// let filled = buffer.fill(&upload, .., 7)?;
    /// assert_eq!(buffer.to_vec(download.after(&[&filled]))?, [7, 7, 7]);
    /// # Ok::<(), Error>(())
    /// ```
    #[inline]
    #[doc(alias = "clEnqueueWaitForEvents")]
    pub fn after<'a>(&'a self, events: &'a [&'a Event]) -> Submit<'a> {
        Submit { queue: self, after: events }
    }

    /// An event that completes when every command enqueued so far has.
    #[doc(alias("clEnqueueMarkerWithWaitList", "clEnqueueMarker"))]
    pub fn marker(&self) -> Result<Event> {
        Submit::from(self).marker()
    }

    /// A [`marker`](Self::marker) that also holds back every later command, which orders an
    /// out-of-order queue.
    #[doc(alias("clEnqueueBarrierWithWaitList", "clEnqueueBarrier"))]
    pub fn barrier(&self) -> Result<Event> {
        Submit::from(self).barrier()
    }
}
