//! Objects that a driver must not be given back just yet.

use crate::calls::{EventKind, RawEvent, RawQueue};
use crate::loader::Owned;
use crate::sync::lock;
use std::collections::VecDeque;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

/// A driver's thread goes on using a command for a moment after its end, and nothing tells when that
/// is over.
const GRACE: Duration = Duration::from_secs(1);
/// The same where we have to wait for it.
const SHORT_GRACE: Duration = Duration::from_millis(10);

/// Intel's runtime hangs if its own thread is the last to let go of an out-of-order queue. Each is
/// kept until a later queue is dropped, at least `GRACE` afterwards.
pub(super) fn keep_if_out_of_order(queue: &RawQueue) {
    static QUEUES: Mutex<VecDeque<(Arc<Owned>, Instant)>> = Mutex::new(VecDeque::new());
    let mut queues = lock(&QUEUES);
    let expired = queues.partition_point(|(_, dropped)| dropped.elapsed() >= GRACE);
    let expired = Vec::from_iter(queues.drain(..expired));
    if queue.is_out_of_order {
        queues.push_back((queue.handle.clone(), Instant::now()));
    }
    drop(queues);
    drop(expired);
}

/// NVIDIA's driver defers a command that names a user event, open or not, and those that follow it.
/// Its thread uses freed memory if the event of such a command is released as that ends.
#[derive(Default)]
pub(super) struct DeferredEvents(Mutex<Deferred>);

#[derive(Default)]
struct Deferred {
    unfinished: VecDeque<Arc<RawEvent>>,
    /// Each with the time at which it was seen to have ended.
    ended: VecDeque<(Arc<RawEvent>, Instant)>,
}

impl DeferredEvents {
    pub(super) fn enqueued(
        &self,
        events: &[Arc<RawEvent>],
        after: &[Arc<RawEvent>],
        gates: &[Arc<RawEvent>],
    ) {
        if events.is_empty() {
            return;
        }
        let mut deferred = lock(&self.0);
        // Any of the context's commands may follow one that is unfinished.
        if !deferred.unfinished.is_empty()
            || !gates.is_empty()
            || after.iter().any(|event| event.kind != EventKind::Command)
        {
            deferred.unfinished.extend(events.iter().cloned());
        }
        deferred.sweep(events.len() + 3, Instant::now());
    }
}

impl Deferred {
    /// Asks about at most `most` events.
    fn sweep(&mut self, most: usize, now: Instant) {
        for _ in 0..most.min(self.unfinished.len()) {
            match self.unfinished.pop_front() {
                Some(event) if event.is_unfinished() => self.unfinished.push_back(event),
                event => self.ended.extend(event.map(|event| (event, now))),
            }
        }
        let expired = self.ended.partition_point(|(_, ended)| now - *ended >= GRACE);
        self.ended.drain(..expired);
    }
}

impl Drop for Deferred {
    /// Keeping them any longer would keep their context too.
    fn drop(&mut self) {
        let is_recent = self.ended.back().is_some_and(|(_, ended)| ended.elapsed() < SHORT_GRACE);
        if is_recent || !self.unfinished.is_empty() {
            std::thread::sleep(SHORT_GRACE);
        }
    }
}

/// On NVIDIA, freeing memory waits for every kernel that is running, and holds up other threads'
/// launches meanwhile. So it is put off until the context is idle.
#[derive(Default)]
pub(super) struct PostponedMemory(Mutex<Postponed>);

#[derive(Default)]
struct Postponed {
    owners: Vec<Box<dyn Send>>,
    bytes: u64,
}

impl PostponedMemory {
    const MOST_OBJECTS: usize = 1024;

    /// Keeps `owner`, unless that would make too many or more than `most_bytes`: then all are freed.
    /// Gives true if it is the only one.
    pub(super) fn add(&self, owner: Box<dyn Send>, bytes: usize, most_bytes: u64) -> bool {
        let mut postponed = lock(&self.0);
        postponed.owners.push(owner);
        postponed.bytes += bytes as u64;
        let count = postponed.owners.len();
        if count > Self::MOST_OBJECTS || postponed.bytes > most_bytes {
            drop(postponed);
            self.free();
            return false;
        }
        count == 1
    }

    pub(super) fn is_empty(&self) -> bool {
        lock(&self.0).owners.is_empty()
    }

    pub(super) fn free(&self) {
        let postponed = std::mem::take(&mut *lock(&self.0));
        drop(postponed);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::event::UserEvent;

    #[test]
    fn a_deferred_event_is_kept_until_well_after_its_end() -> crate::Result<()> {
        let gate = UserEvent::new(&crate::Context::new(&crate::test_device()?)?)?;
        let event = Arc::downgrade(&gate.tracked().raw);
        let (mut deferred, start) = (Deferred::default(), Instant::now());
        deferred.unfinished.push_back(gate.tracked().raw.clone());
        deferred.sweep(1, start);
        gate.complete()?;
        for (graces, is_kept) in [(5.0, true), (5.5, true), (6.0, false)] {
            deferred.sweep(1, start + GRACE.mul_f64(graces));
            assert_eq!(event.strong_count() > 0, is_kept, "after {graces}");
        }
        Ok(())
    }

    #[test]
    fn postponed_memory_is_bounded_in_bytes_and_in_number() {
        let (postponed, token) = (PostponedMemory::default(), Arc::new(()));
        for (bytes, most_kept) in [(30, 3), (0, PostponedMemory::MOST_OBJECTS)] {
            let kept = (0..3000).map(|_| {
                postponed.add(Box::new(token.clone()), bytes, 100);
                Arc::strong_count(&token) - 1
            });
            assert_eq!(kept.max(), Some(most_kept));
            postponed.free();
        }
    }
}
