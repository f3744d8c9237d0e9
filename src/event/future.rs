//! Awaiting an event.

use super::workers::WAKERS;
use crate::sync::lock;
use crate::track::{Urgency, watch};
use crate::{Error, ErrorKind, Event, Result};
use std::pin::Pin;
use std::sync::{Arc, Mutex};
use std::task::{Context, Poll, Waker};

/// What awaiting an [`Event`] polls. It works with any executor, and flushes the event's queue.
///
/// The task is woken from a thread of the library's, not the driver's, so its waker may do anything.
/// Dropping it does not stop the command.
#[derive(Debug)]
#[must_use = "a future does nothing until it is awaited"]
pub struct EventFuture {
    event: Event,
    /// Once it has been polled. The watcher shares it, and takes the waker when the command has ended.
    waker: Option<Arc<Mutex<Option<Waker>>>>,
}

impl IntoFuture for Event {
    type Output = Result<()>;
    type IntoFuture = EventFuture;

    fn into_future(self) -> EventFuture {
        EventFuture { event: self, waker: None }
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
    fn start_watching(&mut self, waker: Waker) -> Result<()> {
        let command = self.event.tracked().command.clone();
        command.send()?;
        let shared = self.waker.insert(Arc::new(Mutex::new(Some(waker)))).clone();
        let is_watched = watch(Urgency::Awaited, move || {
            let is_over = lock(&shared).is_none() || command.poll();
            if let Some(waker) = lock(&shared).take_if(|_| is_over) {
                WAKERS.run(move || waker.wake());
            }
            is_over
        });
        let no_thread = || Error::new(ErrorKind::Io, "no thread could be started to wake the task");
        is_watched.then_some(()).ok_or_else(no_thread)
    }
}

impl Future for EventFuture {
    type Output = Result<()>;

    fn poll(mut self: Pin<&mut Self>, task: &mut Context<'_>) -> Poll<Result<()>> {
        let new = task.waker().clone();
        match &self.waker {
            // A waker's own code, its drop included, never runs under the lock.
            Some(shared) => {
                let old = lock(shared).replace(new);
                drop(old);
            }
            None if self.event.tracked().command.poll() => {}
            None => self.start_watching(new)?,
        }
        match self.event.tracked().command.poll() {
            true => Poll::Ready(self.event.wait()),
            false => Poll::Pending,
        }
    }
}

impl Drop for EventFuture {
    fn drop(&mut self) {
        let waker = self.waker.as_ref().and_then(|shared| lock(shared).take());
        drop(waker);
    }
}
