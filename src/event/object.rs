//! Events.

use crate::calls::{EventKind, RawEvent};
use crate::handle::adopt;
use crate::loader::identified_by_handle;
use crate::query::{Cache, Query, among, ask, typed};
use crate::queue::RetainedQueue;
use crate::spec::{self, *};
use crate::track::TrackedEvent;
use crate::{Context, Error, Queue, Result, quirks};
use std::ffi::c_void;
use std::sync::Arc;
use std::time::Duration;

/// Stands for one command: wait for it, `.await` it, or make other commands [wait](Queue::after)
/// for it. Clones refer to the same event, and dropping one does not stop its command.
///
/// ```
/// # use cl_info::*;
/// # let device = cl_info::test_device()?;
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
    tracked: TrackedEvent,
    /// A user event has none.
    queue: Option<RetainedQueue>,
    context: Context,
    cache: Cache,
    profiling: Cache,
}

identified_by_handle!(Event);

impl Query<spec::profiling::Family> for Event {
    #[inline]
    #[expect(clippy::misnamed_getters, reason = "each family of parameters has its own")]
    fn cache(&self) -> &Cache {
        &self.0.profiling
    }

    fn read(&self, param: &'static Param) -> Result<Value> {
        let driver = self.0.context.driver();
        // SAFETY: the event is live.
        let stamp = unsafe { ask!(driver, param, clGetEventProfilingInfo(self.as_raw())) };
        let stamp = stamp.map_err(|error| self.explain_missing_stamp(error, param))?;
        Ok(quirks::time_stamps::in_nanoseconds(driver, stamp))
    }
}

impl Event {
    /// Says why a time stamp is missing, since drivers give one status for every reason.
    #[cold]
    fn explain_missing_stamp(&self, error: Error, param: &'static Param) -> Error {
        let is_unprofiled = |queue: &RetainedQueue| {
            let flags = queue.to_queue().properties();
            flags.is_ok_and(|flags| !flags.contains(QueueFlags::PROFILING_ENABLE))
        };
        let reason = match &self.0.queue {
            None => "a user event has no time stamps",
            Some(queue) if is_unprofiled(queue) => {
                "the queue does not profile, so its events have no time stamps: build it with \
                 `.profiling(true)`, or use `Environment::profiling_queue`"
            }
            Some(_) if self.tracked().raw.is_unfinished() => {
                "the command has no time stamps until it has ended: wait for it first"
            }
            Some(_) => return error,
        };
        let explained = Error::new(error.kind(), reason).with_param(param);
        error.status().into_iter().fold(explained, Error::with_status)
    }
}

impl Query<spec::event::Family> for Event {
    fn cache(&self) -> &Cache {
        &self.0.cache
    }

    fn read(&self, param: &'static Param) -> Result<Value> {
        // The driver does not know of every failure, such as that of a staged transfer.
        if param == spec::event::COMMAND_EXECUTION_STATUS.param()
            && self.tracked().command.poll()
            && let Some(status) = self.tracked().command.failure().and_then(Error::status)
        {
            return Ok(ExecutionStatus::from_raw(status.raw()).to_value());
        }
        // SAFETY: the event is live.
        unsafe { ask!(self.0.context.driver(), param, clGetEventInfo(self.as_raw())) }
    }

    fn parent<O: crate::query::Adopt>(&self) -> Option<O> {
        among(&[&self.0.context]).or_else(|| among(&[&self.0.queue.as_ref()?.to_queue()]))
    }
}

impl Event {
    pub(super) fn new(tracked: TrackedEvent, context: &Context, queue: Option<&Queue>) -> Self {
        Self(Arc::new(Inner {
            tracked,
            queue: queue.map(Queue::retained),
            context: context.clone(),
            cache: Cache::default(),
            profiling: Cache::default(),
        }))
    }

    pub(crate) fn of_queue(tracked: TrackedEvent, queue: &Queue) -> Self {
        Self::new(tracked, queue.own_context(), Some(queue))
    }

    /// Blocks until the command has finished. If it failed, so does this.
    #[doc(alias = "clWaitForEvents")]
    pub fn wait(&self) -> Result<()> {
        self.tracked().command.wait()
    }

    /// As [`wait`](Self::wait), but it waits for at most `limit`.
    ///
    /// ```
    /// # use cl_info::*;
    /// # let device = cl_info::test_device()?;
    /// # let context = Context::new(&device)?;
    /// let closed = event::UserEvent::new(&context)?;
    /// let waited = closed.wait_timeout(std::time::Duration::from_millis(1));
    /// assert_eq!(waited.unwrap_err().kind(), ErrorKind::TimedOut);
    /// # Ok::<(), Error>(())
    /// ```
    ///
    /// # Errors
    /// [`TimedOut`](crate::ErrorKind::TimedOut) if that was not enough. The command goes on.
    pub fn wait_timeout(&self, limit: Duration) -> Result<()> {
        self.tracked().command.wait_for_end_within(limit).and_then(|()| self.wait())
    }

    #[inline]
    pub(crate) fn tracked(&self) -> &TrackedEvent {
        &self.0.tracked
    }

    pub(super) fn own_context(&self) -> &Context {
        &self.0.context
    }

    /// The `cl_event`, valid while `self` lives.
    #[inline]
    #[doc(alias = "cl_event")]
    pub fn as_raw(&self) -> *mut c_void {
        self.tracked().raw.raw()
    }

    /// Adopts an event from other code. It takes a reference of its own, so the same handle can be
    /// adopted twice.
    ///
    /// # Safety
    /// `raw` is null or a valid `cl_event`, whose queue is still valid.
    #[doc(alias("clRetainEvent", "clReleaseEvent"))]
    pub unsafe fn from_raw(raw: *mut c_void) -> Result<Self> {
        let param = spec::event::COMMAND_QUEUE.param();
        // SAFETY: the caller vouches for the event and its queue, and an event keeps its context valid.
        unsafe {
            let (handle, context) =
                adopt!(raw, "event", event, clGetEventInfo, clRetainEvent, clReleaseEvent)?;
            let queue: Option<Handle> =
                typed(param, ask!(handle.driver(), param, clGetEventInfo(raw))?)?;
            let queue = queue.map(|queue| Queue::from_raw(queue.as_raw())).transpose()?;
            let kind = if queue.is_some() { EventKind::Command } else { EventKind::User };
            let timeline = queue.as_ref().map(Queue::timeline);
            let tracked =
                TrackedEvent::foreign(context.tracker(), timeline, RawEvent { handle, kind });
            Ok(Self::new(tracked, &context, queue.as_ref()))
        }
    }

    /// The answer to a key of [`spec::event`].
    #[doc(alias = "clGetEventInfo")]
    pub fn get<T: Info>(&self, key: Key<spec::event::Family, T>) -> Result<T> {
        self.owned(key)
    }

    event_getters!();
    event_object_getters!();
    profiling_getters!();
}
