//! Awaiting an event.

use crate::loader::call;
use crate::spec::ExecutionStatus;
use crate::{Event, Result};
use std::collections::BTreeMap;
use std::ffi::c_void;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::pin::Pin;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::task::{Context, Poll, Waker};

/// The tasks to wake, by ticket. The driver is given a ticket and no pointer, so a callback that
/// comes late, twice or never can neither touch freed memory nor leak any.
static WAITING: Mutex<BTreeMap<usize, Waker>> = Mutex::new(BTreeMap::new());

fn waiting() -> MutexGuard<'static, BTreeMap<usize, Waker>> {
    WAITING.lock().unwrap_or_else(PoisonError::into_inner)
}

/// What awaiting an [`Event`] polls. It works with any executor, and flushes the event's queue.
#[derive(Debug)]
#[must_use = "a future does nothing until it is awaited"]
pub struct EventFuture {
    event: Event,
    ticket: Option<usize>,
}

impl IntoFuture for Event {
    type Output = Result<()>;
    type IntoFuture = EventFuture;

    fn into_future(self) -> EventFuture {
        EventFuture { event: self, ticket: None }
    }
}

impl IntoFuture for &Event {
    type Output = Result<()>;
    type IntoFuture = EventFuture;

    fn into_future(self) -> EventFuture {
        self.clone().into_future()
    }
}

impl EventFuture {
    fn subscribe(&mut self, waker: Waker) -> Result<()> {
        static TICKETS: AtomicUsize = AtomicUsize::new(1);
        let ticket = *self.ticket.insert(TICKETS.fetch_add(1, Ordering::Relaxed));
        waiting().insert(ticket, waker);
        let (raw, complete) = (self.event.as_raw(), ExecutionStatus::COMPLETE.raw());
        let ticket = std::ptr::without_provenance_mut(ticket);
        // SAFETY: the event is live, and the callback does not follow its pointer.
        unsafe {
            call!(self.event.driver(), clSetEventCallback(raw, complete, Some(wake), ticket))
        }?;
        self.event.flush()
    }
}

impl Future for EventFuture {
    type Output = Result<()>;

    fn poll(mut self: Pin<&mut Self>, task: &mut Context<'_>) -> Poll<Result<()>> {
        // A waker's own code, its drop included, runs outside the lock.
        let mut waker = task.waker().clone();
        let called_back = match self.ticket {
            Some(ticket) => {
                waiting().get_mut(&ticket).map(|kept| std::mem::swap(kept, &mut waker)).is_none()
            }
            None => self.subscribe(waker).map(|()| false)?,
        };
        // Not every driver calls back for an event that had already ended.
        if called_back || self.event.command_execution_status()?.raw() <= 0 {
            // This returns at once. Only waiting makes the command's writes visible to this thread.
            Poll::Ready(self.event.wait())
        } else {
            Poll::Pending
        }
    }
}

impl Drop for EventFuture {
    fn drop(&mut self) {
        drop(self.ticket.and_then(take));
    }
}

fn take(ticket: usize) -> Option<Waker> {
    waiting().remove(&ticket)
}

extern "system" fn wake(_event: *mut c_void, _status: i32, ticket: *mut c_void) {
    let woken = catch_unwind(AssertUnwindSafe(|| take(ticket.addr()).map(Waker::wake)));
    // A panic must not reach the driver, and dropping its payload could raise another.
    std::mem::forget(woken);
}
