//! The hooks for enqueueing and waiting.

use super::sequence::{Enqueued, Sequence};
use super::{Quirk, Remedies, delayed_release, polled_waits, run_at_once};
use crate::calls::{Operation, RawEvent, RawQueue};
use crate::error::Result;
use std::sync::Arc;

impl Remedies {
    pub(crate) fn queue_created(&self, queue: &RawQueue) {
        if queue.is_out_of_order && self.has(Quirk::WaitingThreadsDeadlock) {
            polled_waits::begin();
        }
    }

    /// Precedes the launches of a kernel whose work-items each have so much private memory.
    pub(crate) fn kernel_needs_stack(&self, bytes: u64) {
        // The driver runs 16 work-items at once, and a thread's stack may be well below Rust's usual 2 MiB.
        if bytes > 16 << 10 && self.has(Quirk::WaitingThreadRunsKernels) {
            polled_waits::begin();
        }
    }

    /// Precedes the release of a queue whose commands have ended.
    pub(crate) fn queue_dropped(&self, queue: &RawQueue) {
        if self.has(Quirk::LastCommandHangsReleasedQueue) {
            delayed_release::keep_if_out_of_order(queue);
        }
    }

    /// Enqueues `operation`, or other commands that have its effect. It waits for the events `after`.
    /// `gates` are the closed user events that it is behind, directly or not.
    ///
    /// # Safety
    /// As for [`RawQueue::enqueue`].
    pub(crate) unsafe fn enqueue(
        &self,
        queue: &RawQueue,
        operation: Operation<'_>,
        after: &[Arc<RawEvent>],
        gates: &[Arc<RawEvent>],
        needs_event: bool,
    ) -> Result<Enqueued> {
        let _lock = self.driver.lock_commands();
        // Rusticl says that a command has ended only once all those that were flushed with it have.
        if !gates.is_empty() && self.has(Quirk::StatusWaitsForWholeFlush) {
            self.flush(queue)?;
        }
        let mut sequence = Sequence::new(queue, after, needs_event);
        // SAFETY: passed on from the caller.
        let outcome = unsafe { self.rewrite(&mut sequence, operation) };
        if self.has(Quirk::DeferredCommandsOutliveTheirEvents) {
            self.deferred_events.enqueued(sequence.events(), after, gates);
        }
        if self.has(Quirk::RunsCommandsOnlyWhenWaitedFor) {
            run_at_once::enqueued(queue, sequence.events(), gates);
        }
        sequence.end(outcome)
    }

    pub(crate) fn flush(&self, queue: &RawQueue) -> Result<()> {
        if self.has(Quirk::RunsCommandsOnlyWhenWaitedFor) {
            return run_at_once::flush(queue);
        }
        queue.flush()
    }

    pub(crate) fn finish(&self, queue: &RawQueue) -> Result<()> {
        if self.polls() {
            return polled_waits::finish(queue);
        }
        let is_run_at_once = self.has(Quirk::RunsCommandsOnlyWhenWaitedFor);
        let _lock = is_run_at_once.then(|| run_at_once::when_queue_has_run(queue));
        crate::quirks::finish(&queue.handle)
    }

    /// Waits for an event of `queue`, or for a user event.
    pub(crate) fn wait(&self, event: &RawEvent, queue: Option<&RawQueue>) -> Result<()> {
        if self.polls() {
            return polled_waits::wait(event, queue);
        }
        if self.has(Quirk::RunsCommandsOnlyWhenWaitedFor) {
            run_at_once::wait_until_run(event);
        }
        event.wait()
    }

    pub(crate) fn status(&self, event: &RawEvent) -> Result<i32> {
        self.run_what_is_free();
        event.status()
    }

    pub(crate) fn open_user_event(&self, gate: &RawEvent) -> Result<()> {
        gate.complete().map(|()| self.run_what_is_free())
    }

    fn run_what_is_free(&self) {
        if self.has(Quirk::RunsCommandsOnlyWhenWaitedFor) {
            run_at_once::run_what_is_free(self.driver);
        }
    }

    fn polls(&self) -> bool {
        (self.has(Quirk::WaitingThreadsDeadlock) || self.has(Quirk::WaitingThreadRunsKernels))
            && polled_waits::has_begun()
    }
}
