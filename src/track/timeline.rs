//! One queue's unconcluded commands.

use super::command::Kept;
use super::submit::Order;
use super::{Command, Lock, Rank, Request, Tracker, Urgency, watch};
use crate::calls::{Operation, RawQueue};
use crate::error::{Error, Result};
use crate::trace::QueueTrace;
use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::{AcqRel, Relaxed};
use std::time::Duration;

/// All the wrappers of a queue share it, and it outlives them until its commands are concluded.
pub(crate) struct Timeline {
    pub(super) order: Lock<Order>,
    pub(super) pending: Lock<Pending>,
    queue: RawQueue,
    tracker: Arc<Tracker>,
    /// It is the library's own. Its commands are never behind a user event.
    is_private: bool,
    /// How many [`TimelineUser`]s it has.
    users: AtomicUsize,
    /// If the process writes a trace. Each launch then has an event, on every driver.
    pub(super) trace: Option<Arc<QueueTrace>>,
}

#[derive(Default)]
pub(super) struct Pending {
    /// Oldest first. Some may have been concluded since.
    pub commands: VecDeque<Arc<Command>>,
    /// The length at which all are polled, and not only the oldest.
    sweep_at: usize,
    /// Since the last `finish`.
    pub first_failure: Option<Error>,
}

impl Timeline {
    pub(super) fn new(
        tracker: &Arc<Tracker>,
        queue: RawQueue,
        is_private: bool,
        device: &str,
    ) -> Arc<Self> {
        Arc::new(Self {
            order: Lock::with_default(Rank::Queue),
            pending: Lock::with_default(Rank::Pending),
            queue,
            tracker: tracker.clone(),
            is_private,
            users: AtomicUsize::new(0),
            trace: QueueTrace::new(is_private, device),
        })
    }

    #[inline]
    pub(crate) fn queue(&self) -> &RawQueue {
        &self.queue
    }

    #[inline]
    pub(crate) fn tracker(&self) -> &Arc<Tracker> {
        &self.tracker
    }

    #[inline]
    pub(crate) fn is_in_order(&self) -> bool {
        !self.queue.is_out_of_order
    }

    pub(super) fn is_private(&self) -> bool {
        self.is_private
    }

    pub(super) fn unconcluded(&self) -> Vec<Arc<Command>> {
        let pending = self.pending.lock();
        pending.commands.iter().filter(|command| !command.is_concluded()).cloned().collect()
    }

    pub(super) fn latest_unconcluded(&self) -> Option<Arc<Command>> {
        self.pending.lock().commands.iter().rfind(|command| !command.is_concluded()).cloned()
    }

    /// Whether its latest command may not end until the program opens a user event.
    pub(crate) fn may_be_gated(&self) -> bool {
        self.latest_unconcluded().is_some_and(|latest| latest.may_be_gated())
    }

    /// Concludes the commands that have ended, at a constant cost for each. Gives whether that was all.
    pub(crate) fn poll(&self) -> bool {
        let mut kept = Kept::new();
        let mut has_ended = |command: &Arc<Command>| {
            command.is_concluded() || command.conclude(false, &mut kept).unwrap_or(false)
        };
        loop {
            let mut pending = self.pending.lock();
            while pending.commands.front().is_some_and(|command| command.is_concluded()) {
                pending.commands.pop_front();
            }
            super::trim(&mut pending.commands);
            pending.sweep_at = pending.sweep_at.min(2 * pending.commands.len());
            let Some(oldest) = pending.commands.front().cloned() else { return true };
            let is_sweep_due = pending.commands.len() > pending.sweep_at;
            drop(pending);
            if has_ended(&oldest) {
                continue;
            }
            // A slow command hides the later ones. Looking at all only as the list doubles keeps the
            // cost constant.
            if is_sweep_due && !self.is_in_order() {
                self.unconcluded().iter().for_each(|command| _ = has_ended(command));
                let mut pending = self.pending.lock();
                pending.commands.retain(|command| !command.is_concluded());
                pending.sweep_at = 2 * pending.commands.len();
            }
            return false;
        }
    }

    pub(crate) fn flush(&self) -> Result<()> {
        self.tracker.remedies().flush(&self.queue).map_err(|error| self.refused(error))
    }

    /// Sees that every command so far will end, and that polling will show this.
    pub(crate) fn send(self: &Arc<Self>) -> Result<()> {
        self.end_batch().and_then(|()| self.flush())
    }

    /// Waits for every command so far, and reports the first that has failed since the last call.
    pub(crate) fn finish(self: &Arc<Self>) -> Result<()> {
        self.tracker.require_usable()?;
        // Only an event is sure to show that a launch has failed.
        let commands = self.unconcluded();
        self.end_batch()?;
        let finished = self.tracker.remedies().finish(&self.queue).map_err(|error| {
            if commands.iter().any(|it| it.shows_failure()) { error } else { self.refused(error) }
        });
        commands.iter().try_for_each(Command::wait_for_end)?;
        self.take_failure().and(finished)
    }

    /// Waits for every command so far if the queue is in order. Their failures are left for `finish`.
    /// An idle queue gets no marker, since NVIDIA's would wait for the kernels of other queues.
    pub(crate) fn wait_until_idle(self: &Arc<Self>) -> Result<()> {
        if self.is_in_order() {
            self.end_batch()?;
            self.latest_unconcluded().iter().try_for_each(Command::wait_for_end)?;
            if !self.is_private {
                // This is for other code's commands. The next call shows a queue that is broken.
                let _ = self.tracker.remedies().finish(&self.queue);
            }
        }
        Ok(())
    }

    /// As `finish`, for at most `limit`.
    pub(crate) fn finish_within(self: &Arc<Self>, limit: Duration) -> Result<()> {
        // SAFETY: a marker names no memory.
        let marker = unsafe { self.submit_with_event(&Request::fence(Operation::Marker, &[])) }?;
        marker.command.wait_for_end_within(limit)?;
        self.take_failure()
    }

    fn take_failure(&self) -> Result<()> {
        self.poll();
        let failure = self.pending.lock().first_failure.take();
        self.tracker.require_usable()?;
        failure.map_or(Ok(()), Err)
    }

    /// Follows the last use of the queue. Its commands run on, and a thread sees them out.
    fn abandon(self: &Arc<Self>) {
        if let Err(error) = self.send() {
            log::warn!("a dropped queue was not flushed: {error}");
        }
        if !self.poll() {
            let timeline = self.clone();
            watch(Urgency::Housekeeping, move || {
                let _ = timeline.end_batch();
                timeline.poll()
            });
        }
    }
}

impl Drop for Timeline {
    fn drop(&mut self) {
        if let Some(failure) = &self.pending.get_mut().first_failure {
            log::warn!("a queue was dropped after one of its commands had failed: {failure}");
        }
        self.tracker.remedies().queue_dropped(&self.queue);
    }
}

/// The right to enqueue. When the last one goes, the queue's commands are sent on their way. Events
/// hold a timeline too, and they flush nothing.
pub(crate) struct TimelineUser(Arc<Timeline>);

impl TimelineUser {
    pub(crate) fn new(timeline: &Arc<Timeline>) -> Self {
        timeline.users.fetch_add(1, Relaxed);
        Self(timeline.clone())
    }

    #[inline]
    pub(crate) fn timeline(&self) -> &Arc<Timeline> {
        &self.0
    }
}

impl Clone for TimelineUser {
    fn clone(&self) -> Self {
        Self::new(&self.0)
    }
}

impl Drop for TimelineUser {
    fn drop(&mut self) {
        if self.0.users.fetch_sub(1, AcqRel) == 1 {
            self.0.abandon();
        }
    }
}
