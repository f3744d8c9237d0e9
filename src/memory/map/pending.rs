//! Mappings that are on their way.

use super::Guard;
use crate::event::EventFuture;
use crate::{Error, Event, Result};
use std::fmt;
use std::pin::Pin;
use std::task::{Context, Poll, ready};

/// A mapping that has been asked for. It gives an `M` on [`wait`](Self::wait) or `.await`.
///
/// Its bytes count as mapped from the start. Dropping it does not block: it leaves commands on its
/// queue, which map the bytes and end the mapping.
///
/// ```
/// # use cl_info::*;
/// # let device = cl_info::test_device()?;
/// # let context = Context::new(&device)?;
/// # let queue = Queue::builder(&context, &device).build()?;
/// let buffer = Buffer::from_slice(&context, &[1, 2, 3])?;
/// # pollster::block_on(async {
/// let mapped = buffer.map_async(&queue, 1..)?.await?;
/// assert_eq!(*mapped, [2, 3]);
/// # Ok::<(), Error>(()) })?;
/// # Ok::<(), Error>(())
/// ```
#[must_use = "the mapping comes from `wait` or `.await`"]
pub struct Mapping<M> {
    mapped: M,
    guard: fn(&mut M) -> &mut Guard,
    event: Event,
}

/// What awaiting a [`Mapping`] polls.
#[derive(Debug)]
#[must_use = "a future does nothing until it is awaited"]
pub struct MappingFuture<M> {
    mapping: Option<Mapping<M>>,
    ended: EventFuture,
}

impl<M> Mapping<M> {
    pub(crate) fn new(mut mapped: M, guard: fn(&mut M) -> &mut Guard) -> Result<Self> {
        let event = guard(&mut mapped).beginning.clone().ok_or_else(over)?;
        Ok(Self { mapped, guard, event })
    }

    /// The command's event, for wait lists and time stamps.
    pub fn event(&self) -> &Event {
        &self.event
    }

    /// Blocks until the bytes are there.
    pub fn wait(mut self) -> Result<M> {
        self.event.wait()?;
        let guard = (self.guard)(&mut self.mapped);
        guard.beginning = None;
        guard.is_shown = true;
        Ok(self.mapped)
    }
}

fn over() -> Error {
    Error::invalid("the mapping has already been given")
}

impl<M> fmt::Debug for Mapping<M> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Mapping").field(&self.event).finish()
    }
}

impl<M> IntoFuture for Mapping<M> {
    type Output = Result<M>;
    type IntoFuture = MappingFuture<M>;

    fn into_future(self) -> MappingFuture<M> {
        MappingFuture { ended: self.event.clone().into_future(), mapping: Some(self) }
    }
}

// Nothing in it is ever pinned.
impl<M> Unpin for MappingFuture<M> {}

impl<M> Future for MappingFuture<M> {
    type Output = Result<M>;

    fn poll(mut self: Pin<&mut Self>, task: &mut Context<'_>) -> Poll<Result<M>> {
        ready!(Pin::new(&mut self.ended).poll(task))?;
        Poll::Ready(self.mapping.take().ok_or_else(over)?.wait())
    }
}
