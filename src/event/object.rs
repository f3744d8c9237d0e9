//! Events.

use crate::handle::{adopt, answers};
use crate::in_flight::{Command, InFlight};
use crate::loader::{Owned, identified_by_handle};
use crate::query::{Cache, Query, among, ask, typed};
use crate::queue::RetainedQueue;
use crate::spec::{self, *};
use crate::{Context, Queue, Result};
use std::ffi::c_void;
use std::sync::Arc;

/// Stands for one command: wait for it, `.await` it, or make other commands [wait](Queue::after)
/// for it. Clones refer to the same event, and dropping one does not stop its command.
///
/// ```
/// # use cl_info::*;
/// # let device = platforms()?[0].devices()?.remove(0);
/// # let context = Context::new(&device)?;
/// let queue = Queue::builder(&context, &device).profiling(true).build()?;
/// let buffer = Buffer::<u32>::zeros(&context, 1024)?;
/// let filled = buffer.fill(&queue, .., 7)?;
/// filled.wait()?;
/// assert_eq!(filled.command_execution_status()?, spec::ExecutionStatus::COMPLETE);
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone)]
pub struct Event(Arc<Inner>);

struct Inner {
    command: Arc<Command>,
    /// A user event has none.
    queue: Option<RetainedQueue>,
    context: Context,
    cache: Cache,
    profiling: Cache,
}

identified_by_handle!(Event);
answers!(
    Event,
    event,
    |this| this.command().driver(),
    this.0.cache,
    clGetEventInfo(this.as_raw()),
    parent: among(&[&this.0.context]).or_else(|| among(&[&this.0.queue.as_ref()?.to_queue()]))
);
answers!(
    Event,
    profiling,
    |this| this.command().driver(),
    this.0.profiling,
    clGetEventProfilingInfo(this.as_raw())
);

impl Event {
    pub(super) fn new(handle: Owned, context: &Context, queue: Option<&Queue>) -> Self {
        let (command, queue) = (Command::new(handle, queue.is_none()), queue.map(Queue::retained));
        let (cache, profiling) = Default::default();
        Self(Arc::new(Inner { command, queue, context: context.clone(), cache, profiling }))
    }

    /// For a wait list alone: it does not know its queue, so the command must have been flushed.
    pub(crate) fn of(command: Arc<Command>, context: &Context) -> Self {
        let (cache, profiling) = Default::default();
        Self(Arc::new(Inner { command, queue: None, context: context.clone(), cache, profiling }))
    }

    /// Blocks until the command has finished. If it failed, so does this.
    pub fn wait(&self) -> Result<()> {
        self.command().wait()
    }

    #[inline]
    pub(crate) fn command(&self) -> &Arc<Command> {
        &self.0.command
    }

    /// The record of its queue.
    pub(crate) fn in_flight(&self) -> Option<&Arc<InFlight>> {
        self.0.queue.as_ref().map(RetainedQueue::in_flight)
    }

    /// Sends the command to the device, so that it will end without anyone blocking on it.
    pub(crate) fn flush(&self) -> Result<()> {
        self.in_flight().map_or(Ok(()), |record| record.flush())
    }

    pub(super) fn own_context(&self) -> &Context {
        &self.0.context
    }

    /// The `cl_event`, valid while `self` lives.
    #[inline]
    pub fn as_raw(&self) -> *mut c_void {
        self.command().raw()
    }

    /// Adopts an event from other code. It takes a reference of its own, so the same handle can be
    /// adopted twice.
    ///
    /// # Safety
    /// `raw` is null or a valid `cl_event`, whose queue is still valid.
    pub unsafe fn from_raw(raw: *mut c_void) -> Result<Self> {
        let param = spec::event::COMMAND_QUEUE.param();
        // SAFETY: the caller vouches for the event and its queue, and an event keeps its context valid.
        unsafe {
            let (handle, context) =
                adopt!(raw, "event", event, clGetEventInfo, clRetainEvent, clReleaseEvent)?;
            let queue: Option<Handle> =
                typed(param, ask!(handle.driver(), param, clGetEventInfo(raw))?)?;
            let queue = queue.map(|queue| Queue::from_raw(queue.as_raw())).transpose()?;
            Ok(Self::new(handle, &context, queue.as_ref()))
        }
    }

    /// The answer to a key of [`spec::event`].
    pub fn get<T: Info>(&self, key: Key<spec::event::Family, T>) -> Result<T> {
        self.owned(key)
    }

    event_getters!();
    event_object_getters!();
    profiling_getters!();
}
