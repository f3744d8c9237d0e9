//! The commands that may still use one allocation.
//!
//! A launch on an in-order queue has no event, so only its queue is noted. A marker on that queue
//! stands for it when someone has to wait.

use super::lock;
use crate::queue::RetainedQueue;
use crate::{Event, Queue, Result};
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Mutex};

/// Fewer are not worth looking through for those that have ended.
const FEW: usize = 8;

#[derive(Default)]
pub(super) struct Pending {
    /// The driver is never called, and nothing is dropped, under this lock.
    list: Mutex<List>,
    /// The handle of a queue that is in the list as such, or zero.
    latest_queue: AtomicUsize,
}

#[derive(Default)]
struct List {
    /// Each with the value that `notes` had when it was last noted.
    uses: Vec<(u64, Use)>,
    notes: u64,
    prune_at: usize,
}

#[derive(Clone)]
enum Use {
    Queue(usize, Arc<RetainedQueue>),
    Command(Event),
}

impl Pending {
    /// Follows a command that was enqueued on `queue`, or may have been.
    #[inline]
    pub(super) fn note(&self, queue: &Queue, event: Option<&Event>) {
        if event.is_some() || self.latest_queue.load(SeqCst) != queue.as_raw().addr() {
            self.add(queue, event);
        }
    }

    fn add(&self, queue: &Queue, event: Option<&Event>) {
        let (mut list, handle) = (lock(&self.list), queue.as_raw().addr());
        list.notes += 1;
        let note = list.notes;
        if let Some(event) = event {
            list.uses.push((note, Use::Command(event.clone())));
        } else {
            match list.uses.iter_mut().find(|it| matches!(it.1, Use::Queue(of, _) if of == handle))
            {
                Some(listed) => listed.0 = note,
                None => list.uses.push((note, Use::Queue(handle, Arc::new(queue.retained())))),
            }
            self.latest_queue.store(handle, SeqCst);
        }
        let is_long = list.uses.len() > list.prune_at.max(FEW);
        drop(list);
        if is_long {
            // A failure leaves the list as it is.
            let _ = self.unfinished();
        }
    }

    /// Events for all the commands so far that have not ended, and a mark for `forget`.
    pub(super) fn unfinished(&self) -> Result<(Vec<Event>, u64)> {
        let list = lock(&self.list);
        // A launch that the markers miss sees this, and notes its queue again.
        self.latest_queue.store(0, SeqCst);
        let (seen, last_seen) = (list.uses.clone(), list.notes);
        drop(list);
        let (mut events, mut uses) = (Vec::new(), Vec::new());
        for (note, used) in seen {
            let event = match used {
                Use::Queue(_, queue) => queue.to_queue().marker()?,
                Use::Command(event) => event,
            };
            if !event.command().has_ended() {
                uses.push((note, Use::Command(event.clone())));
                events.push(event);
            }
        }
        let mut list = lock(&self.list);
        uses.extend(list.uses.iter().filter(|it| it.0 > last_seen).cloned());
        list.prune_at = 2 * uses.len();
        let replaced = std::mem::replace(&mut list.uses, uses);
        drop((list, replaced));
        Ok((events, last_seen))
    }

    /// Forgets the commands up to a mark, once one that follows them all has been noted or has ended.
    pub(super) fn forget(&self, mark: u64) {
        let forgotten = Vec::from_iter(lock(&self.list).uses.extract_if(.., |it| it.0 <= mark));
        drop(forgotten);
    }

    /// Drops `kept` once all the commands have ended, without waiting for that.
    pub(super) fn keep(&mut self, kept: &Arc<impl Send + Sync + 'static>) {
        let uses = std::mem::take(&mut lock(&self.list).uses);
        for (_, used) in uses {
            match used {
                Use::Queue(_, queue) => queue.in_flight().keep_for_all(Box::new(kept.clone())),
                Use::Command(event) if event.command().has_ended() => {}
                Use::Command(event) => {
                    if let Some(record) = event.in_flight() {
                        record.keep(event.command(), Box::new(kept.clone()));
                    }
                }
            }
        }
    }
}
