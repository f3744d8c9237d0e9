//! Reads and writes that do not block.

use super::staging::Background;
use crate::calls::{Footprint, HostBytes, HostCopy};
use crate::event::{EventFuture, Submit};
use crate::memory::Region;
use crate::memory::image::format::require_element;
use crate::spec::{QueueFlags, QueueProperties};
use crate::{Buffer, Error, Event, Image, Memory, Pinned, Result};
use bytemuck::Pod;
use std::fmt;
use std::ops::DerefMut;
use std::pin::Pin;
use std::task::{Context, Poll, ready};

/// Host memory that a [`Transfer`] can own: a `Vec<T>` or a [`Pinned<T>`].
///
/// Borrowed memory is neither, since forgetting the transfer would end the borrow too soon:
///
/// ```compile_fail,E0277
/// fn start(buffer: &cl_info::Buffer<u8>, queue: &cl_info::Queue, data: &'static mut [u8]) {
///     buffer.read_async(queue, 0, data);
/// }
/// ```
pub trait Host<T>: DerefMut<Target = [T]> + Send + 'static + sealed::StaysPut {}

mod sealed {
    /// Its elements stay where they are when it is moved or forgotten.
    pub trait StaysPut {}
}

impl<T> sealed::StaysPut for Vec<T> {}
impl<T> sealed::StaysPut for Pinned<T> {}
impl<T: Pod + Send> Host<T> for Vec<T> {}
impl<T: Pod + Send> Host<T> for Pinned<T> {}

/// A read or write in progress. It owns the host memory, and gives it back on
/// [`wait`](Self::wait) or `.await`.
///
/// Dropping it neither blocks nor cancels. The command is sent on its way, and if it is still
/// running, the memory is set aside and freed along with a later command.
///
/// ```
/// # use cl_info::*;
/// # let device = cl_info::test_device()?;
/// # let context = Context::new(&device)?;
/// # let queue = Queue::builder(&context, &device).build()?;
/// let buffer = Buffer::from_slice(&context, &[1, 2, 3])?;
/// let reading = buffer.read_async(&queue, 1, vec![0; 2])?;
/// assert_eq!(reading.wait()?, [2, 3]);
/// # Ok::<(), Error>(())
/// ```
///
/// The memory is out of reach meanwhile:
///
/// ```compile_fail,E0382
/// fn peek(buffer: &cl_info::Buffer<u8>, queue: &cl_info::Queue, data: Vec<u8>) -> u8 {
///     let _reading = buffer.read_async(queue, 0, data);
///     data[0]
/// }
/// ```
#[must_use = "the host memory comes back from `wait` or `.await`"]
pub struct Transfer<H: Send + 'static> {
    event: Event,
    background: Option<Background>,
    host: Option<H>,
}

/// Why a call that was given host memory failed, with that memory. `?` turns it into an [`Error`].
pub struct TransferError<H> {
    error: Error,
    host: Option<H>,
}

/// What awaiting a [`Transfer`] polls.
#[derive(Debug)]
#[must_use = "a future does nothing until it is awaited"]
pub struct TransferFuture<H: Send + 'static> {
    transfer: Transfer<H>,
    ended: EventFuture,
}

/// Checks a transfer with these bytes on the host, and gives those in the object and the copy.
type Planner<'a> = &'a dyn Fn(*mut [u8]) -> Result<(Footprint, HostCopy)>;

type Started<H> = Result<Transfer<H>, TransferError<H>>;

impl<T: Pod> Buffer<T> {
    /// Starts filling `data` with the elements from `offset` on.
    pub fn read_async<'a, H: Host<T>>(
        &self,
        queue: impl Into<Submit<'a>>,
        offset: usize,
        data: H,
    ) -> Started<H> {
        Transfer::start(self, queue.into(), data, &|data| {
            self.raw.host_copy(offset, HostBytes::Target(data))
        })
    }

    /// Starts copying `data` to the elements from `offset` on.
    pub fn write_async<'a, H: Host<T>>(
        &self,
        queue: impl Into<Submit<'a>>,
        offset: usize,
        data: H,
    ) -> Started<H> {
        Transfer::start(self, queue.into(), data, &|data| {
            self.raw.host_copy(offset, HostBytes::Source(data))
        })
    }
}

impl Image {
    /// Starts a [`read`](Self::read).
    pub fn read_async<'a, T: Pod, H: Host<T>>(
        &self,
        queue: impl Into<Submit<'a>>,
        region: Region,
        data: H,
    ) -> Started<H> {
        Transfer::start(self.commanded(), queue.into(), data, &|data| {
            require_element::<T>(self.desc().format)?;
            self.host_copy(region, HostBytes::Target(data))
        })
    }

    /// Starts a [`write`](Self::write).
    pub fn write_async<'a, T: Pod, H: Host<T>>(
        &self,
        queue: impl Into<Submit<'a>>,
        region: Region,
        data: H,
    ) -> Started<H> {
        Transfer::start(self.commanded(), queue.into(), data, &|data| {
            require_element::<T>(self.desc().format)?;
            self.host_copy(region, HostBytes::Source(data))
        })
    }
}

impl<H: Send + 'static> Transfer<H> {
    fn start<T: Pod>(memory: &Memory, on: Submit<'_>, mut host: H, plan: Planner<'_>) -> Started<H>
    where
        H: Host<T>,
    {
        let data: *mut [u8] = bytemuck::cast_slice_mut::<T, u8>(&mut host);
        // Time stamps must be those of one command. A queue that profiles only for a trace does not count.
        let flags = on.queue.granted().get(QueueProperties::PROPERTIES);
        let is_timed = flags.is_some_and(|it| it.contains(QueueFlags::PROFILING_ENABLE));
        // SAFETY: the copy is checked, and the transfer keeps the memory to itself until it is over.
        let start = |(bytes, copy)| unsafe {
            memory.start_fastest_transfer(on.target()?, bytes, copy, !is_timed)
        };
        match plan(data).and_then(start) {
            Ok((event, background)) => {
                Ok(Self { event: Event::of_queue(event, on.queue), background, host: Some(host) })
            }
            Err(error) => Err(TransferError { error, host: Some(host) }),
        }
    }

    /// The command's event, for wait lists and time stamps.
    pub fn event(&self) -> &Event {
        &self.event
    }

    /// Blocks until the command has finished, and gives the memory back.
    pub fn wait(mut self) -> Result<H, TransferError<H>> {
        let outcome = self.event.wait();
        self.finish(outcome)
    }

    fn finish(&mut self, outcome: Result<()>) -> Result<H, TransferError<H>> {
        let host = self.host.take_if(|_| self.event.tracked().command.is_concluded());
        drop(self.background.take_if(|_| host.is_some()));
        match (outcome, host) {
            (Ok(()), Some(host)) => Ok(host),
            (Err(error), host) => Err(TransferError { error, host }),
            (Ok(()), None) => {
                let error = Error::invalid("the transfer has already given its memory back");
                Err(TransferError { error, host: None })
            }
        }
    }
}

impl<H: Send + 'static> Drop for Transfer<H> {
    fn drop(&mut self) {
        let Some(host) = self.host.take() else { return };
        let command = &self.event.tracked().command;
        if let Err(error) = command.send() {
            log::warn!("a dropped transfer was not flushed: {error}");
        }
        command.keep(Box::new((self.background.take(), host)));
        command.poll();
    }
}

impl<H: Send + 'static> IntoFuture for Transfer<H> {
    type Output = Result<H, TransferError<H>>;
    type IntoFuture = TransferFuture<H>;

    fn into_future(self) -> TransferFuture<H> {
        TransferFuture { ended: self.event.clone().into_future(), transfer: self }
    }
}

// The elements are on the heap, so moving the future does not move them.
impl<H: Send + 'static> Unpin for TransferFuture<H> {}

impl<H: Send + 'static> Future for TransferFuture<H> {
    type Output = Result<H, TransferError<H>>;

    fn poll(mut self: Pin<&mut Self>, task: &mut Context<'_>) -> Poll<Self::Output> {
        let outcome = ready!(Pin::new(&mut self.ended).poll(task));
        Poll::Ready(self.transfer.finish(outcome))
    }
}

impl<H: Send + 'static> fmt::Debug for Transfer<H> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Transfer").field(&self.event).finish()
    }
}

impl<H> TransferError<H> {
    pub(crate) fn new(error: Error, host: Option<H>) -> Self {
        Self { error, host }
    }

    /// What went wrong.
    pub fn error(&self) -> &Error {
        &self.error
    }

    /// The host memory, unless the driver may still be using it.
    pub fn into_host(self) -> Option<H> {
        self.host
    }
}

impl<H> From<TransferError<H>> for Error {
    fn from(failure: TransferError<H>) -> Self {
        failure.error
    }
}

impl<H> fmt::Display for TransferError<H> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(&self.error, f)
    }
}

impl<H> fmt::Debug for TransferError<H> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(&self.error, f)
    }
}

impl<H> std::error::Error for TransferError<H> {}
