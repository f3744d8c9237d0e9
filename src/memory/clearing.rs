//! The fill that gives an allocation its zeros. No one waits for it, so every use follows it.

use crate::in_flight::Command;
use crate::quirks::Quirk;
use crate::sync::lock;
use crate::{Context, Event, Memory, Queue, Result};
use std::sync::Arc;
use std::sync::atomic::Ordering::{Acquire, Release};

#[derive(Clone)]
pub(super) enum Clearing {
    /// On a private queue, and flushed: it ends whatever the program does.
    Private(Event),
    /// On a queue of the program's, where it may be behind a closed user event.
    Queued(Event),
}

/// A fill keeps its object's memory, so when a run of this much ends, the run before it is waited for.
const LONGEST_RUN: usize = 256 << 20;
/// What a smaller object counts as.
const SMALLEST_SHARE: usize = 1 << 20;

/// The private fills of one context.
#[derive(Default)]
pub(super) struct Runs {
    /// Of the present one.
    bytes: usize,
    end_of_last: Option<Arc<Command>>,
}

/// Whether `zeros` returns while its fill runs, which on a busy device may not be soon.
pub(super) fn clears_unawaited(context: &Context) -> bool {
    context.members().len() == 1 && !context.driver().has(Quirk::NewBuffersAreSlow)
}

impl Runs {
    pub(super) fn has_any(&self) -> bool {
        self.bytes > 0 || self.end_of_last.is_some()
    }

    /// Gives the fill to wait for, if any.
    fn add(&mut self, fill: &Arc<Command>, bytes: usize) -> Option<Arc<Command>> {
        self.bytes += bytes.max(SMALLEST_SHARE);
        if self.bytes < LONGEST_RUN {
            return None;
        }
        self.bytes = 0;
        self.end_of_last.replace(fill.clone())
    }
}

impl Memory {
    /// Lets `fill`, of all its `bytes` and on the context's queue for fills, run on where
    /// [`clears_unawaited`] allows, and else waits for it. No one else has the object yet.
    pub(super) fn leave_clearing(&self, fill: Event, bytes: usize) -> Result<()> {
        if !clears_unawaited(self.own_context()) {
            return fill.wait();
        }
        fill.flush()?;
        let overdue = lock(&self.own_context().resources().runs).add(fill.command(), bytes);
        self.set_clearing(Clearing::Private(fill));
        overdue.map_or(Ok(()), |earlier| earlier.wait_for_end())
    }

    /// For an object that no one else has yet.
    pub(super) fn set_clearing(&self, clearing: Clearing) {
        *lock(&self.storage().clearing) = Some(clearing);
        self.clearing_flag().store(true, Release);
    }

    #[inline]
    pub(crate) fn may_be_clearing(&self) -> bool {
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
    pub(crate) fn list_clearing(&self, queue: &Queue, fills: &mut Vec<Event>) -> Result<()> {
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
    fn a_loop_leaves_at_most_two_runs_of_fills() -> Result<()> {
        let context = Context::new(&crate::platforms()?[0].devices()?.remove(0))?;
        for (bytes, run) in [(1, 256), (100 << 20, 3), (1 << 30, 1)] {
            let fills =
                (0..3 * run).map(|_| UserEvent::new(&context)).collect::<Result<Vec<_>>>()?;
            let (mut runs, mut awaited) = (Runs::default(), Vec::new());
            for (at, fill) in fills.iter().enumerate() {
                awaited.extend(runs.add(fill.command(), bytes).map(|it| (at + 1, it.raw())));
            }
            let last_of = |runs: usize| fills[runs * run - 1].as_raw();
            assert_eq!(awaited, [(2 * run, last_of(1)), (3 * run, last_of(2))]);
        }
        Ok(())
    }

    /// No driver that the tests have runs out of memory before the machine does.
    #[test]
    fn a_failed_allocation_waits_for_the_fills_and_is_tried_again() -> Result<()> {
        let context = Context::new(&crate::platforms()?[0].devices()?.remove(0))?;
        let clearing = Buffer::<u8>::zeros(&context, 16 << 20)?.clearing();
        assert_eq!(clearing.is_some(), clears_unawaited(&context));
        let full = crate::Error::driver("a call", Status::MEM_OBJECT_ALLOCATION_FAILURE);
        assert_eq!(context.make_room(&full), clearing.is_some());
        if let Some(Clearing::Private(fill)) = clearing {
            assert!(fill.command().has_ended());
        }
        assert!(!context.make_room(&full));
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
