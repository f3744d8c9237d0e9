//! Queues to which kernels submit kernels.

use super::{Core, check_list, create};
use crate::loader::identified_by_handle;
use crate::query::{Adopt, Cache, Query};
use crate::spec::{self, *};
use crate::{Context, Device, Result};
use std::ffi::c_void;
use std::sync::Arc;

/// A queue that lives on the device. Only kernels submit to it, and it takes no hints.
#[derive(Clone)]
pub struct DeviceQueue(Arc<Core>);

identified_by_handle!(DeviceQueue);

impl DeviceQueue {
    /// Starts an on-device queue of the device's preferred size.
    pub fn builder<'a>(context: &'a Context, device: &'a Device) -> DeviceQueueBuilder<'a> {
        let flags = QueueFlags::ON_DEVICE | QueueFlags::OUT_OF_ORDER_EXEC_MODE_ENABLE;
        DeviceQueueBuilder { context, device, flags, size: None }
    }

    /// The `cl_command_queue`, valid while `self` lives.
    pub fn as_raw(&self) -> *mut c_void {
        self.0.handle.raw()
    }

    /// A share in the reference, which does not keep the [`Context`] alive.
    #[cfg(feature = "compute")]
    pub(crate) fn reference(&self) -> Arc<crate::loader::Owned> {
        self.0.handle.clone()
    }

    /// Adopts an on-device queue from other code. It takes a reference of its own.
    ///
    /// # Safety
    /// `raw` is null or a valid `cl_command_queue`.
    pub unsafe fn from_raw(raw: *mut c_void) -> Result<Self> {
        // SAFETY: passed on from the caller.
        unsafe { Core::from_raw(raw, true) }.map(|core| Self(Arc::new(core)))
    }

    /// The answer to a key of [`spec::queue`].
    pub fn get<T: Info>(&self, key: Key<spec::queue::Family, T>) -> Result<T> {
        self.owned(key)
    }

    queue_getters!();
    queue_object_getters!();
}

impl Query<spec::queue::Family> for DeviceQueue {
    fn cache(&self) -> &Cache {
        &self.0.cache
    }

    fn read(&self, param: &'static Param) -> Result<Value> {
        self.0.read(param)
    }

    fn parent<O: Adopt>(&self) -> Option<O> {
        self.0.parent()
    }
}

impl Adopt for DeviceQueue {
    unsafe fn adopt(raw: *mut c_void) -> Result<Self> {
        // SAFETY: the driver has just named this as the default queue.
        unsafe { Self::from_raw(raw) }
    }
}

/// Builds a [`DeviceQueue`], after asking the device whether it has any.
#[derive(Clone, Debug)]
#[must_use]
pub struct DeviceQueueBuilder<'a> {
    context: &'a Context,
    device: &'a Device,
    flags: QueueFlags,
    size: Option<u32>,
}

impl DeviceQueueBuilder<'_> {
    /// Whether its events carry time stamps.
    pub fn profiling(mut self, on: bool) -> Self {
        self.flags.set(QueueFlags::PROFILING_ENABLE, on);
        self
    }

    /// Whether it is the one that `get_default_queue()` gives kernels. If the device has one
    /// already, that one is returned.
    pub fn device_default(mut self, on: bool) -> Self {
        self.flags.set(QueueFlags::ON_DEVICE_DEFAULT, on);
        self
    }

    /// Its size in bytes.
    pub fn size(mut self, bytes: u32) -> Self {
        self.size = Some(bytes);
        self
    }

    /// Creates the queue.
    pub fn build(self) -> Result<DeviceQueue> {
        create::require_member(self.context, self.device)?;
        let list = DeviceQueueProperties::new().with(DeviceQueueProperties::PROPERTIES, self.flags);
        let list = self.size.map_or(list, |size| list.with(DeviceQueueProperties::SIZE, size));
        check_list(self.device, &list.0.pairs().collect::<Vec<_>>())
            .map_err(|objection| objection.error)?;
        let core = create::queue(self.context, self.device, list.as_slice())
            .map_err(|error| error.context(format_args!("creating a queue with {list}")))?;
        Ok(DeviceQueue(Arc::new(core)))
    }
}
