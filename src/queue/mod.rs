//! Command queues, on the host and on the device.

mod builder;
mod create;
mod on_device;
mod support;

pub use builder::{Preferred, QueueBuilder, Setting};
pub use on_device::{DeviceQueue, DeviceQueueBuilder};
pub(crate) use support::{check_list, require_extension};

use crate::loader::{self, Owned, call, functions, identified_by_handle};
use crate::query::{Adopt, Cache, Query, live, typed};
use crate::spec::{self, *};
use crate::{Context, Device, Error, ErrorKind, Result};
use std::ffi::c_void;
use std::sync::Arc;

/// A queue to which the host submits commands. Clones refer to the same queue.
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
pub struct Queue(Arc<Inner>);

struct Inner {
    core: Core,
    granted: QueueProperties,
    dropped: Vec<Error>,
}

/// What host and on-device queues have in common.
struct Core {
    handle: Owned,
    context: Context,
    device: Device,
    created_by: Option<&'static str>,
    cache: Cache,
}

identified_by_handle!(Queue);

impl Queue {
    /// Starts an in-order queue with no profiling and no hints.
    pub fn builder<'a>(context: &'a Context, device: &'a Device) -> QueueBuilder<'a> {
        QueueBuilder::new(context, device)
    }

    /// The settings that the queue has, as the list that was sent. For an adopted queue, its flags.
    pub fn granted(&self) -> &QueueProperties {
        &self.0.granted
    }

    /// Why each [`Preferred`] setting that was not granted was dropped.
    pub fn dropped(&self) -> &[Error] {
        &self.0.dropped
    }

    /// The OpenCL function that made the queue, unless it was adopted.
    pub fn created_by(&self) -> Option<&'static str> {
        self.0.core.created_by
    }

    /// Sends the commands enqueued so far to the device, without waiting for them.
    pub fn flush(&self) -> Result<()> {
        // SAFETY: the queue is live.
        unsafe { call!(clFlush(self.as_raw())) }
    }

    /// Waits until every command enqueued so far has finished.
    pub fn finish(&self) -> Result<()> {
        // Rusticl's `clFinish` can return early, so a marker is waited for too, where there are any.
        let mut marker = std::ptr::null_mut();
        let marked = self.own_context().require(functions::since::clEnqueueMarkerWithWaitList).is_ok()
            // SAFETY: the queue is live, and its driver has this function.
            && unsafe { call!(clEnqueueMarkerWithWaitList(self.as_raw(), 0, std::ptr::null(), &mut marker)) }.is_ok();
        let release = functions::clReleaseEvent()?;
        // SAFETY: the event is new, and this is its one reference.
        let marker = std::ptr::NonNull::new(marker)
            .filter(|_| marked)
            .map(|raw| unsafe { Owned::new(raw, release) });
        // SAFETY: the queue is live.
        unsafe { call!(clFinish(self.as_raw())) }?;
        // SAFETY: the list has one live event.
        marker.map_or(Ok(()), |marker| unsafe { call!(clWaitForEvents(1, &marker.raw())) })
    }

    /// The `cl_command_queue`, valid while `self` lives.
    #[inline]
    pub fn as_raw(&self) -> *mut c_void {
        self.0.core.handle.raw()
    }

    /// Adopts a host queue from other code. It takes a reference of its own.
    ///
    /// # Safety
    /// `raw` is null or a valid `cl_command_queue`.
    pub unsafe fn from_raw(raw: *mut c_void) -> Result<Self> {
        // SAFETY: passed on from the caller.
        let core = unsafe { Core::from_raw(raw, false) }?;
        let flags = core.copied(spec::queue::PROPERTIES)?;
        let granted = builder::with_flags(QueueProperties::new(), flags);
        Ok(Self(Arc::new(Inner { core, granted, dropped: Vec::new() })))
    }

    /// The context, without asking the driver.
    #[inline]
    pub(crate) fn own_context(&self) -> &Context {
        &self.0.core.context
    }

    /// The device, without asking the driver.
    #[inline]
    pub(crate) fn own_device(&self) -> &Device {
        &self.0.core.device
    }

    /// The answer to a key of [`spec::queue`].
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
        let (handle, release) =
            (loader::non_null(raw, "queue")?, functions::clReleaseCommandQueue()?);
        // SAFETY: the caller vouches for the handle, and the new reference goes to `Owned`.
        let handle =
            unsafe { call!(clRetainCommandQueue(raw)).map(|()| Owned::new(handle, release)) }?;
        let flags: QueueFlags = ask(&handle, spec::queue::PROPERTIES)?;
        if flags.contains(QueueFlags::ON_DEVICE) != on_device {
            let message = "a host queue is a `Queue`, and an on-device queue a `DeviceQueue`: this is the other";
            return Err(Error::new(ErrorKind::InvalidArgument, message));
        }
        let (context, device) =
            (ask(&handle, spec::queue::CONTEXT)?, ask(&handle, spec::queue::DEVICE)?);
        // SAFETY: a queue keeps its context and its device valid.
        let (context, device) =
            unsafe { (Context::from_raw(context.as_raw())?, Device::from_raw(device.as_raw())?) };
        Ok(Self { handle, context, device, created_by: None, cache: Cache::default() })
    }
}

fn ask<T: Info>(queue: &Owned, key: Key<spec::queue::Family, T>) -> Result<T> {
    typed(key.param(), read(queue, key.param())?)
}

fn read(queue: &Owned, param: &'static Param) -> Result<Value> {
    let get_info = functions::clGetCommandQueueInfo()?;
    // SAFETY: the queue is live, and `live` passes valid pointers to the driver's function.
    unsafe {
        live::value(param, &mut |name, size, value, out| {
            get_info(queue.raw(), name, size, value, out)
        })
    }
}

impl Query<spec::queue::Family> for Core {
    #[inline]
    fn cache(&self) -> &Cache {
        &self.cache
    }

    fn read(&self, param: &'static Param) -> Result<Value> {
        read(&self.handle, param)
    }
}

impl Query<spec::queue::Family> for Queue {
    #[inline]
    fn cache(&self) -> &Cache {
        &self.0.core.cache
    }

    fn read(&self, param: &'static Param) -> Result<Value> {
        self.0.core.read(param)
    }
}

impl Adopt for Queue {
    unsafe fn adopt(raw: *mut c_void) -> Result<Self> {
        // SAFETY: a live event keeps its queue valid.
        unsafe { Self::from_raw(raw) }
    }
}
