//! Command queues, on the host and on the device.

mod builder;
mod create;
mod entry_point;
mod on_device;
mod support;
#[cfg(feature = "compute")]
mod tracked;

pub use builder::{Preferred, QueueBuilder, Setting};
pub use on_device::{DeviceQueue, DeviceQueueBuilder};
pub(crate) use support::check_list;
#[cfg(feature = "compute")]
pub(crate) use tracked::{PrivateQueue, RetainedQueue};

use crate::loader::{self, Driver, Owned, identified_by_handle, retain};
use crate::query::{Adopt, Cache, Query, among, ask, ask_stranger};
use crate::spec::{self, *};
use crate::{Context, Device, Error, Result};
use std::ffi::c_void;
use std::sync::Arc;

/// A queue to which the host submits commands. Clones refer to the same queue, and its
/// commands run even if it is dropped.
///
/// ```
/// use cl_info::{Context, Preferred, Priority, Queue};
///
/// let device = cl_info::platforms()?[0].devices()?.remove(0);
/// let context = Context::new(&device)?;
/// let queue = Queue::builder(&context, &device)
///     .profiling(true)
///     .priority(Preferred(Priority::High))
///     .build()?;
/// println!("granted {}", queue.granted());
/// for reason in queue.dropped() {
///     println!("dropped: {reason}");
/// }
/// # Ok::<(), cl_info::Error>(())
/// ```
#[derive(Clone)]
pub struct Queue {
    #[cfg(feature = "compute")]
    user: crate::track::TimelineUser,
    inner: Arc<Inner>,
}

struct Inner {
    #[cfg(feature = "compute")]
    timeline: Arc<crate::track::Timeline>,
    core: Core,
    granted: QueueProperties,
    dropped: Vec<Error>,
}

/// What host and on-device queues have in common.
struct Core {
    handle: Arc<Owned>,
    context: Context,
    device: Device,
    created_by: Option<&'static str>,
    cache: Cache,
}

identified_by_handle!(Queue);

impl Queue {
    fn new(core: Core, granted: QueueProperties, dropped: Vec<Error>) -> Self {
        let inner = Inner {
            #[cfg(feature = "compute")]
            timeline: core.timeline(&granted, false),
            core,
            granted,
            dropped,
        };
        Self {
            #[cfg(feature = "compute")]
            user: crate::track::TimelineUser::new(&inner.timeline),
            inner: Arc::new(inner),
        }
    }

    /// Starts an in-order queue with no profiling and no hints.
    #[doc(alias("clCreateCommandQueue", "clCreateCommandQueueWithProperties"))]
    #[doc(alias = "clCreateCommandQueueWithPropertiesKHR")]
    pub fn builder<'a>(context: &'a Context, device: &'a Device) -> QueueBuilder<'a> {
        QueueBuilder::new(context, device)
    }

    /// The settings that the queue has, as the list that was sent. For an adopted queue, its flags.
    pub fn granted(&self) -> &QueueProperties {
        &self.inner.granted
    }

    /// Why each [`Preferred`] setting that was not granted was dropped.
    pub fn dropped(&self) -> &[Error] {
        &self.inner.dropped
    }

    /// The OpenCL function that made the queue, unless it was adopted.
    pub fn created_by(&self) -> Option<&'static str> {
        self.inner.core.created_by
    }

    /// Sends the commands enqueued so far to the device, without waiting for them.
    #[doc(alias = "clFlush")]
    pub fn flush(&self) -> Result<()> {
        #[cfg(feature = "compute")]
        return self.timeline().flush();
        #[cfg(not(feature = "compute"))]
        // SAFETY: the queue is live.
        return unsafe { loader::call!(self.driver(), clFlush(self.as_raw())) };
    }

    /// Waits until every command enqueued so far has finished.
    ///
    /// # Errors
    /// If one of the queue's commands has failed since the last call.
    #[doc(alias = "clFinish")]
    pub fn finish(&self) -> Result<()> {
        #[cfg(feature = "compute")]
        return self.timeline().finish();
        #[cfg(not(feature = "compute"))]
        return crate::quirks::finish(&self.inner.core.handle);
    }

    /// The `cl_command_queue`, valid while `self` lives.
    #[inline]
    #[doc(alias = "cl_command_queue")]
    pub fn as_raw(&self) -> *mut c_void {
        self.inner.core.handle.raw()
    }

    /// Adopts a host queue from other code. It takes a reference of its own.
    ///
    /// # Safety
    /// `raw` is null or a valid `cl_command_queue`.
    #[doc(alias("clRetainCommandQueue", "clReleaseCommandQueue"))]
    pub unsafe fn from_raw(raw: *mut c_void) -> Result<Self> {
        // SAFETY: passed on from the caller.
        let core = unsafe { Core::from_raw(raw, false) }?;
        let flags = core.copied(spec::queue::PROPERTIES)?;
        let granted = builder::with_flags(QueueProperties::new(), flags);
        Ok(Self::new(core, granted, Vec::new()))
    }

    #[inline]
    pub(crate) fn driver(&self) -> &'static Driver {
        self.inner.core.handle.driver()
    }

    /// The context, without asking the driver.
    #[inline]
    pub(crate) fn own_context(&self) -> &Context {
        &self.inner.core.context
    }

    /// The device, without asking the driver.
    #[inline]
    pub(crate) fn own_device(&self) -> &Device {
        &self.inner.core.device
    }

    /// The answer to a key of [`spec::queue`].
    #[doc(alias = "clGetCommandQueueInfo")]
    pub fn get<T: Info>(&self, key: Key<spec::queue::Family, T>) -> Result<T> {
        self.owned(key)
    }

    queue_getters!();
    queue_object_getters!();
}

impl Core {
    /// # Safety
    /// `raw` is null or a valid `cl_command_queue`.
    unsafe fn from_raw(raw: *mut c_void, on_device: bool) -> Result<Self> {
        let handle = loader::non_null(raw, "queue")?;
        // SAFETY: the caller vouches for the handle, and a queue keeps its context and device valid.
        let (context, device) = unsafe {
            let context: Handle =
                ask_stranger!(spec::queue::CONTEXT, clGetCommandQueueInfo(handle))?;
            let device: Handle = ask_stranger!(spec::queue::DEVICE, clGetCommandQueueInfo(handle))?;
            (Context::from_raw(context.as_raw())?, Device::from_raw(device.as_raw())?)
        };
        // SAFETY: the caller vouches for the handle.
        let handle = Arc::new(unsafe {
            retain!(device.driver(), clRetainCommandQueue(handle), clReleaseCommandQueue)
        }?);
        let core = Self { handle, context, device, created_by: None, cache: Cache::default() };
        if core.copied(spec::queue::PROPERTIES)?.contains(QueueFlags::ON_DEVICE) != on_device {
            let message = "a host queue is a `Queue`, and an on-device queue a `DeviceQueue`: this is the other";
            return Err(Error::invalid(message));
        }
        Ok(core)
    }
}

impl Query<spec::queue::Family> for Core {
    #[inline]
    fn cache(&self) -> &Cache {
        &self.cache
    }

    fn read(&self, param: &'static Param) -> Result<Value> {
        // SAFETY: the queue is live.
        unsafe { ask!(self.handle.driver(), param, clGetCommandQueueInfo(self.handle.raw())) }
    }

    fn parent<O: Adopt>(&self) -> Option<O> {
        among(&[&self.context, &self.device])
    }
}

impl Query<spec::queue::Family> for Queue {
    #[inline]
    fn cache(&self) -> &Cache {
        &self.inner.core.cache
    }

    fn read(&self, param: &'static Param) -> Result<Value> {
        self.inner.core.read(param)
    }

    fn parent<O: Adopt>(&self) -> Option<O> {
        self.inner.core.parent()
    }
}

impl Adopt for Queue {
    unsafe fn adopt(raw: *mut c_void) -> Result<Self> {
        // SAFETY: a live event keeps its queue valid.
        unsafe { Self::from_raw(raw) }
    }
}
