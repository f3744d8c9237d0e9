//! The fill that gives an allocation its zeros. No one waits for it, so every use follows it.

use crate::loader::Quirk;
use crate::sync::lock;
use crate::{Context, Event, Memory, Queue, Result};
use std::sync::Arc;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

#[derive(Clone)]
pub(super) enum Clearing {
    /// On a private queue, and flushed: it ends soon, whatever the program does.
    Private(Event),
    /// On a queue of the program's, where it may be behind a closed user event.
    Queued(Event),
}

/// A larger object is waited for, which then costs nothing that shows. So a driver that tells of a
/// lack of memory only as the fill ends does so in the call that asked for the memory.
const LARGEST_UNAWAITED: usize = 32 << 20;
/// A fill keeps its object's memory, so after this much one is waited for, and all those ahead of it.
const LONGEST_RUN: usize = 256 << 20;
/// What a smaller object counts as.
const SMALLEST_SHARE: usize = 1 << 20;

/// Whether `zeros` returns its next object, of `bytes`, while the fill runs.
pub(super) fn clears_unawaited(context: &Context, bytes: usize) -> bool {
    if bytes > LARGEST_UNAWAITED
        || context.members().len() > 1
        || context.driver().has(Quirk::NewBuffersAreSlow)
    {
        return false;
    }
    let share = bytes.max(SMALLEST_SHARE);
    context.resources().unawaited_bytes.fetch_add(share, Relaxed) % LONGEST_RUN + share
        < LONGEST_RUN
}

impl Memory {
    /// Lets `fill`, which is on a private queue, run on. No one else has the object yet.
    pub(super) fn leave_clearing(&self, fill: Event) -> Result<()> {
        fill.flush().map(|()| self.set_clearing(Clearing::Private(fill)))
    }

    /// For an object that no one else has yet.
    pub(super) fn set_clearing(&self, clearing: Clearing) {
        *lock(&self.storage().clearing) = Some(clearing);
        self.clearing_flag().store(true, Release);
    }

    #[inline]
    pub(in crate::compute) fn may_be_clearing(&self) -> bool {
        self.clearing_flag().load(Acquire)
    }

    /// Sees that the queue's next commands come after the clearing, if there is one.
    #[inline]
    pub(super) fn follow_clearing(&self, queue: &Queue) -> Result<()> {
        if self.may_be_clearing() { self.order_after_clearing(queue) } else { Ok(()) }
    }

    fn order_after_clearing(&self, queue: &Queue) -> Result<()> {
        let mut fills = Vec::new();
        self.list_clearing(queue, &mut fills)?;
        fills.first().map_or(Ok(()), |fill| queue.after(&[fill]).barrier().map(drop))
    }

    /// Adds the clearing to `fills`, if the queue's next command must name it to come after it.
    pub(in crate::compute) fn list_clearing(
        &self,
        queue: &Queue,
        fills: &mut Vec<Event>,
    ) -> Result<()> {
        let Some(Clearing::Private(fill) | Clearing::Queued(fill)) = self.clearing() else {
            return Ok(());
        };
        if fills.contains(&fill) {
            return Ok(());
        }
        if fill.command().has_ended() {
            return self.end_clearing(&fill);
        }
        let record = queue.in_flight();
        if record.is_out_of_order() || !fill.in_flight().is_some_and(|it| Arc::ptr_eq(it, record)) {
            fills.push(fill);
        }
        Ok(())
    }

    /// Precedes a use of the handle that is no command of ours, and so cannot follow the clearing.
    pub(super) fn await_private_clearing(&self) -> Result<()> {
        match self.clearing() {
            Some(Clearing::Private(fill)) => self.end_clearing(&fill),
            _ => Ok(()),
        }
    }

    fn clearing(&self) -> Option<Clearing> {
        let clearing = self.may_be_clearing().then(|| lock(&self.storage().clearing).clone())?;
        if clearing.is_none() {
            self.clearing_flag().store(false, Release);
        }
        clearing
    }

    /// One that has failed stays, and so fails every use.
    fn end_clearing(&self, fill: &Event) -> Result<()> {
        fill.wait().map_err(|error| error.context("zeroing the new memory object"))?;
        let ended = lock(&self.storage().clearing).take();
        self.clearing_flag().store(false, Release);
        drop(ended);
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Buffer;
    use crate::event::UserEvent;
    use crate::spec::Status;

    #[test]
    fn a_loop_leaves_a_bounded_run_of_fills() -> Result<()> {
        let context = Context::new(&crate::platforms()?[0].devices()?.remove(0))?;
        for bytes in [1, 3 << 20, LARGEST_UNAWAITED, LARGEST_UNAWAITED + 1] {
            let verdicts = Vec::from_iter((0..1000).map(|_| clears_unawaited(&context, bytes)));
            let longest = verdicts.split(|unawaited| !unawaited).map(<[bool]>::len).max().unwrap();
            assert!(longest * bytes.max(SMALLEST_SHARE) < LONGEST_RUN, "{longest} of {bytes}");
        }
        Ok(())
    }

    /// No driver that the tests have fails a fill that it has taken.
    #[test]
    fn a_failed_fill_fails_every_use() -> Result<()> {
        let device = crate::platforms()?[0].devices()?.remove(0);
        let context = Context::new(&device)?;
        let (queue, fill) = (Queue::builder(&context, &device).build()?, UserEvent::new(&context)?);
        let buffer = Buffer::from_slice(&context, &[1_u8])?;
        buffer.set_clearing(Clearing::Private(Event::clone(&fill)));
        let (event, status) = (fill.as_raw(), Status::MEM_OBJECT_ALLOCATION_FAILURE);
        // SAFETY: the user event is live, and no command waits for it.
        unsafe {
            crate::loader::call!(context.driver(), clSetUserEventStatus(event, status.raw()))
        }?;
        assert!(!buffer.as_raw().is_null());
        for outcome in [buffer.to_vec(&queue).map(drop), buffer.sub_buffer(..).map(drop)] {
            let error = outcome.unwrap_err();
            assert!(error.status() == Some(status) && error.to_string().contains("zeroing"));
        }
        Ok(())
    }
}
