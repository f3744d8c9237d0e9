//! Awaiting an event.

use super::wakers::{Ticket, on_event};
use crate::loader::call;
use crate::spec::ExecutionStatus;
use crate::{Event, Result};
use std::pin::Pin;
use std::task::{Context, Poll, Waker};

/// What awaiting an [`Event`] polls. It works with any executor, and flushes the event's queue.
///
/// The task is woken from a thread of the library's, not the driver's, so its waker may do anything.
#[derive(Debug)]
#[must_use = "a future does nothing until it is awaited"]
pub struct EventFuture {
    event: Event,
    ticket: Option<Ticket>,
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
        let (ticket, command) = (Ticket::new(waker)?, self.event.command());
        let (raw, complete, data) =
            (command.raw(), ExecutionStatus::COMPLETE.raw(), ticket.as_user_data());
        // SAFETY: the event is live, and the callback does not follow its pointer.
        unsafe {
            call!(command.driver(), clSetEventCallback(raw, complete, Some(on_event), data))
        }?;
        self.event.flush().map(|()| self.ticket = Some(ticket))
    }
}

impl Future for EventFuture {
    type Output = Result<()>;

    fn poll(mut self: Pin<&mut Self>, task: &mut Context<'_>) -> Poll<Result<()>> {
        let may_wait = match &self.ticket {
            Some(ticket) => ticket.renew(task.waker().clone()),
            None if self.event.command().has_ended() => false,
            None => self.subscribe(task.waker().clone()).map(|()| true)?,
        };
        // Not every driver calls back for an event that had already ended.
        if may_wait && self.event.command().status()? > 0 {
            return Poll::Pending;
        }
        self.ticket = None;
        // This returns at once. Only waiting makes the command's writes visible to this thread.
        Poll::Ready(self.event.wait())
    }
}
