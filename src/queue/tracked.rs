//! A queue's place in the tracker.

use super::builder::with_flags;
use super::{Core, Inner, Queue, create};
use crate::calls::RawQueue;
use crate::query::Query;
use crate::spec::{self, Handle, QueueFlags, QueueProperties};
use crate::track::{Timeline, TimelineUser};
use crate::{Context, Device, Result, trace};
use std::sync::Arc;
use std::time::Duration;

/// Keeps a queue valid for an event or a mapping, and does not put off the flush that dropping the
/// last [`Queue`] makes.
pub(crate) struct RetainedQueue(Arc<Inner>);

/// An in-order queue of the library's own. It does not keep its [`Context`] alive, so that can hold it.
#[derive(Clone)]
pub(crate) struct PrivateQueue {
    user: TimelineUser,
    pub device: Device,
}

impl Core {
    pub(super) fn timeline(&self, granted: &QueueProperties, is_private: bool) -> Arc<Timeline> {
        let asked = granted.get(QueueProperties::PROPERTIES);
        let flags = self.copied(spec::queue::PROPERTIES).ok().or(asked);
        let queue = RawQueue {
            handle: self.handle.clone(),
            context: Handle::from_raw(self.context.as_raw()),
            is_out_of_order: flags
                .is_some_and(|it| it.contains(QueueFlags::OUT_OF_ORDER_EXEC_MODE_ENABLE)),
            is_on_sub_device: matches!(self.device.parent_device(), Ok(Some(_))),
        };
        let device = trace::current().and_then(|_| self.device.name().ok());
        self.context.tracker().timeline(queue, is_private, device.unwrap_or("a device"))
    }
}

/// Creates a host queue from `list`. For a trace it also profiles, if the driver allows that.
pub(super) fn host_queue(
    context: &Context,
    device: &Device,
    list: &QueueProperties,
) -> Result<Core> {
    let create = |list: &QueueProperties| create::queue(context, device, list.as_slice());
    let profiled = || create(&with_flags(*list, QueueFlags::PROFILING_ENABLE)).ok();
    trace::current().and_then(|_| profiled()).map_or_else(|| create(list), Ok)
}

impl Queue {
    #[inline]
    pub(crate) fn timeline(&self) -> &Arc<Timeline> {
        self.user.timeline()
    }

    pub(crate) fn retained(&self) -> RetainedQueue {
        RetainedQueue(self.inner.clone())
    }

    /// As [`finish`](Self::finish), but it waits for at most `limit`.
    ///
    /// # Errors
    /// [`TimedOut`](crate::ErrorKind::TimedOut) if that was not enough. The commands go on.
    pub fn finish_timeout(&self, limit: Duration) -> Result<()> {
        self.timeline().finish_within(limit)
    }
}

impl RetainedQueue {
    pub(crate) fn to_queue(&self) -> Queue {
        Queue { user: TimelineUser::new(&self.0.timeline), inner: self.0.clone() }
    }
}

impl PrivateQueue {
    pub(crate) fn new(context: &Context, device: &Device) -> Result<Self> {
        let properties = QueueProperties::new();
        let timeline = host_queue(context, device, &properties)?.timeline(&properties, true);
        Ok(Self { user: TimelineUser::new(&timeline), device: device.clone() })
    }

    pub(crate) fn timeline(&self) -> &Arc<Timeline> {
        self.user.timeline()
    }
}
