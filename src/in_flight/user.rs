//! Knowing when the program has let go of a queue or a context.

use super::{InFlight, Table, queues, table};
use crate::loader::Owned;
use crate::sync::lock;
use std::ffi::c_void;
use std::sync::atomic::Ordering::{AcqRel, Relaxed};
use std::sync::{Arc, Mutex};

/// Lends one wrapper's reference to the queue's record, which keeps the last of them.
pub(crate) struct Reference {
    record: Arc<InFlight>,
    queue: Arc<Owned>,
}

impl Reference {
    pub(crate) fn new(context: *mut c_void, queue: &Arc<Owned>, out_of_order: bool) -> Self {
        let (record, queue) = (queues::of_queue(context, queue, out_of_order), queue.clone());
        let _lock = record.driver().lock();
        let mut references = lock(&record.references);
        references.retain(|earlier| Arc::strong_count(earlier) > 1);
        references.push(queue.clone());
        drop(references);
        Self { record, queue }
    }

    pub(crate) fn record(&self) -> &Arc<InFlight> {
        &self.record
    }
}

impl Drop for Reference {
    fn drop(&mut self) {
        let _lock = self.record.driver().lock();
        let mut references = lock(&self.record.references);
        if references.len() > 1 {
            references.retain(|other| !Arc::ptr_eq(other, &self.queue));
        }
    }
}

/// The right to enqueue. When the last one goes, the queue's commands are sent on their way.
/// Events hold a queue too, and they flush nothing.
pub(crate) struct User(Arc<InFlight>);

impl User {
    pub(crate) fn of(record: &Arc<InFlight>) -> Self {
        record.users.fetch_add(1, Relaxed);
        Self(record.clone())
    }

    #[inline]
    pub(crate) fn record(&self) -> &Arc<InFlight> {
        &self.0
    }
}

impl Clone for User {
    fn clone(&self) -> Self {
        Self::of(&self.0)
    }
}

impl Drop for User {
    fn drop(&mut self) {
        let record = &self.0;
        if record.users.fetch_sub(1, AcqRel) > 1 {
            return;
        }
        super::cooling::note_dropped(record);
        // Pools, the exit and what drivers fail to retain all need the record until its launches end.
        if record.unended_launches().is_some() {
            record.keep_for_all(Box::new(()));
        } else if !record.runs_only_when_waited_for() {
            // There is no one left to tell of a failure.
            let _ = record.flush();
        }
        record.sweep();
        queues::sweep_lingering();
    }
}

/// One wrapper of a context's handle. When the last one goes, no memory is left to ask about, and
/// dropped queues need not keep the context for the sake of their records.
pub(crate) struct ContextUser(usize);

static CONTEXT_USERS: Mutex<Table<usize, usize>> = Mutex::new(table());

impl ContextUser {
    pub(crate) fn new(context: *mut c_void) -> Self {
        *lock(&CONTEXT_USERS).entry(context.addr()).or_default() += 1;
        Self(context.addr())
    }
}

impl Drop for ContextUser {
    fn drop(&mut self) {
        let mut users = lock(&CONTEXT_USERS);
        if let Some(count @ 2..) = users.remove(&self.0) {
            users.insert(self.0, count - 1);
            return;
        }
        drop(users);
        for record in queues::of_context(std::ptr::without_provenance_mut(self.0)) {
            record.forget_touches();
            record.sweep();
        }
    }
}
