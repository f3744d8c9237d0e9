//! What every command has in common: a queue, a wait list and an event.

use super::UserEvent;
use crate::context::same_context;
use crate::in_flight::{Command, Fence};
use crate::loader::{self, Owned};
use crate::{Error, ErrorKind, Event, Queue, Result};
use std::ffi::c_void;
use std::ptr::{null, null_mut};
use std::sync::Arc;

/// Where a command goes, and which events it waits for.
///
/// Every command takes one: pass `&queue`, or [`queue.after(…)`](Queue::after).
#[derive(Clone, Copy, Debug)]
pub struct Submit<'a> {
    pub(crate) queue: &'a Queue,
    pub(crate) after: &'a [&'a Event],
    /// The call will block, so it must not keep other threads from enqueueing.
    blocks: bool,
}

/// A `clEnqueue*` call, given the queue, the wait list's length, that list and a place for the event.
type Enqueue<'a> =
    &'a mut dyn FnMut(*mut c_void, u32, *const *mut c_void, *mut *mut c_void) -> Result<()>;

/// The arguments of a `clEnqueue*` call that uses host memory.
#[derive(Clone, Copy)]
pub(crate) struct Call<'a> {
    pub queue: &'a Queue,
    pub blocks: bool,
    pub count: u32,
    pub list: *const *mut c_void,
    pub event: *mut *mut c_void,
}

/// Makes such a call, and passes it the place for the event.
pub(crate) type HostCommand<'a> = &'a mut dyn FnMut(Call<'_>) -> Result<()>;

/// Enqueues a command, as a `Result<Event>`. It supplies the first argument and the last three.
/// Needs an `unsafe` block.
macro_rules! enqueue {
    ($on:expr, $function:ident($($argument:expr),* $(,)?)) => {
        enqueue!($on, $crate::in_flight::Fence::NONE, $function($($argument),*))
    };
    ($on:expr, $fence:expr, $function:ident($($argument:expr),* $(,)?)) => {
        $on.command($fence, &mut |queue, count, list, event| {
            $crate::loader::call!($on.queue.driver(), $function(queue, $($argument,)* count, list, event))
        })
    };
}

pub(crate) use enqueue;

impl<'a> From<&'a Queue> for Submit<'a> {
    #[inline]
    fn from(queue: &'a Queue) -> Self {
        Self { queue, after: &[], blocks: false }
    }
}

impl<'a> Submit<'a> {
    /// The commands that it waits for.
    pub(crate) fn awaited(self) -> impl Iterator<Item = &'a Arc<Command>> {
        self.after.iter().map(|event| event.command())
    }

    /// Calls `enqueue` with a wait list that has `more` too.
    pub(crate) fn also_after<T>(self, more: &[Event], enqueue: impl FnOnce(Submit<'_>) -> T) -> T {
        if more.is_empty() {
            return enqueue(self);
        }
        let all = Vec::from_iter(self.after.iter().copied().chain(more));
        enqueue(Submit { after: &all, ..self })
    }

    /// Calls `call` with the wait list. One of ordinary length takes no allocation.
    pub(crate) fn with_wait_list(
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
            if event.in_flight().is_some_and(|other| !Arc::ptr_eq(other, self.queue.in_flight())) {
                event.flush()?;
            }
            *raw = event.as_raw();
        }
        call(count, list.as_ptr())
    }

    /// # Safety
    /// When `enqueue` succeeds, it has left a new event or null in the place that it was given.
    pub(crate) unsafe fn command(self, fence: Fence, enqueue: Enqueue<'_>) -> Result<Event> {
        let (queue, driver) = (self.queue, self.queue.driver());
        let _lock = if self.blocks { None } else { driver.lock_commands() };
        let (release, mut raw) = (driver.clReleaseEvent()?, null_mut());
        if !self.after.is_empty() {
            queue.in_flight().mark_launches_ahead(&mut self.awaited())?;
        }
        self.with_wait_list(&mut |count, list| {
            queue.own_context().with_room(&mut || enqueue(queue.as_raw(), count, list, &mut raw))
        })?;
        // SAFETY: the caller vouches that this is a new event.
        let handle =
            unsafe { Owned::new(loader::created("the command's event", raw, 0)?, driver, release) };
        let event = Event::new(handle, queue.own_context(), Some(queue));
        // One that has blocked is no longer the queue's latest.
        if !self.blocks {
            queue.in_flight().enqueued(Some(event.command()), &mut self.awaited(), fence);
        }
        Ok(event)
    }

    /// Runs `enqueue`, and gives the command's event.
    pub(crate) fn started(self, enqueue: HostCommand<'_>) -> Result<Event> {
        let Self { queue, blocks, .. } = self;
        // SAFETY: a host command passes on the place for the event.
        unsafe {
            self.command(Fence::NONE, &mut |_, count, list, event| {
                enqueue(Call { queue, blocks, count, list, event })
            })
        }
    }

    /// As `to_the_end`, and without an event where that can be. A command that `writes` to the device
    /// always needs one: its call may return once it has taken a copy.
    pub(crate) fn completed(self, writes: bool, enqueue: HostCommand<'_>) -> Result<()> {
        let (queue, record) = (self.queue, self.queue.in_flight());
        if !self.after.is_empty() || !record.may_block_in_driver() {
            return self.to_the_end(&mut |on, _| on.started(enqueue)).map(drop);
        }
        let (driver, mut raw) = (queue.driver(), null_mut());
        let release = writes.then(|| driver.clReleaseEvent()).transpose()?;
        let event = if writes { &raw mut raw } else { null_mut() };
        let call = Call { queue, blocks: true, count: 0, list: null(), event };
        record.settling(|| {
            queue.own_context().with_room(&mut || enqueue(call))?;
            let Some(release) = release else { return Ok(()) };
            let event = loader::created("the command's event", raw, 0)?;
            // SAFETY: a host command passes on the place for the event, so this is a new one.
            Command::unshared(unsafe { Owned::new(event, driver, release) }, false).wait()
        })
    }

    /// Runs `enqueue`, whose command uses borrowed host memory, and waits for the command. It is
    /// told where to go, and whether its call may block.
    pub(crate) fn to_the_end(
        self,
        enqueue: &mut dyn FnMut(Submit<'_>, bool) -> Result<Event>,
    ) -> Result<Event> {
        if let Some(spare) = self.queue.spare() {
            // Waiting here keeps the spare queue free for other threads.
            self.wait_for_turn()?;
            return Submit::from(spare).to_the_end(enqueue);
        }
        let record = self.queue.in_flight();
        let blocks = self.after.is_empty() && record.may_block_in_driver();
        record.settling(|| {
            let (error, may_be_running) = match enqueue(Self { blocks, ..self }, blocks) {
                Ok(event) => match event.wait() {
                    Ok(()) => return Ok(event),
                    Err(error) => (error, !event.command().has_ended()),
                },
                Err(error) => (error.clone(), error.kind() == ErrorKind::BadAnswer),
            };
            if may_be_running && !blocks {
                self.queue.finish()?;
            }
            Err(error)
        })
    }

    pub(crate) fn wait_for_list(self) -> Result<()> {
        self.with_wait_list(&mut |_, _| self.after.iter().try_for_each(|event| event.wait()))
    }

    /// Blocks until a command that was enqueued now could run.
    pub(crate) fn wait_for_turn(self) -> Result<()> {
        let record = self.queue.in_flight();
        // An adopted queue may hold barriers that we know nothing of.
        if record.is_out_of_order() && self.queue.created_by().is_some() {
            self.wait_for_list()?;
            return record.latest_barrier().map_or(Ok(()), |barrier| barrier.wait());
        }
        record.settling(|| self.turn_marker()?.wait())
    }

    /// An event that completes when a command that was enqueued now could run.
    pub(crate) fn turn_marker(self) -> Result<Event> {
        if !self.after.is_empty() || !self.queue.in_flight().is_out_of_order() {
            return self.marker();
        }
        // With no list, the marker would wait for the whole queue.
        let open = UserEvent::that_opens_itself(self.queue.own_context())?;
        let event = Event::clone(&open);
        open.complete()?;
        self.queue.after(&[&event]).marker()
    }

    /// An event that completes with the events waited for, or with every earlier command of the
    /// queue if there are none.
    pub fn marker(self) -> Result<Event> {
        self.fence(false)
    }

    /// A [`marker`](Self::marker) that also holds back every later command of the queue.
    pub fn barrier(self) -> Result<Event> {
        self.fence(true)
    }

    /// With a wait list, one can pass an out-of-order queue's barriers. So it is given the latest
    /// to wait for, which has waited for the others.
    fn fence(self, leads_all: bool) -> Result<Event> {
        let (record, follows_all) = (self.queue.in_flight(), self.after.is_empty());
        let _one_at_a_time = record.fence_turn();
        let barrier = (!follows_all).then(|| record.latest_barrier()).flatten();
        let barrier = barrier.filter(|barrier| !barrier.has_ended());
        let barrier = barrier.map(|barrier| Event::of(barrier, self.queue.own_context()));
        let fence = Fence { follows_all, leads_all };
        // SAFETY: the queue and the events are live.
        self.also_after(barrier.as_slice(), |on| unsafe {
            match leads_all {
                true => enqueue!(on, fence, clEnqueueBarrierWithWaitList()),
                false => enqueue!(on, fence, clEnqueueMarkerWithWaitList()),
            }
        })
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
        Submit { queue: self, after: events, blocks: false }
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
