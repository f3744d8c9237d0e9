//! A queue and its record of unfinished commands.

use super::{Core, Inner, Queue};
use crate::in_flight::{InFlight, Reference, User};
use crate::query::Query;
use crate::quirks::Quirk;
use crate::spec::{self, QueueFlags, QueueProperties};
use std::sync::Arc;

/// Keeps a queue valid for an event or a mapping, and does not put off the flush that dropping the
/// last [`Queue`] makes.
pub(crate) struct RetainedQueue(Arc<Inner>);

impl Core {
    pub(super) fn reference(&self, granted: &QueueProperties) -> Reference {
        let asked = granted.get(QueueProperties::PROPERTIES);
        let flags = self.copied(spec::queue::PROPERTIES).ok().or(asked);
        let out_of_order =
            flags.is_some_and(|flags| flags.contains(QueueFlags::OUT_OF_ORDER_EXEC_MODE_ENABLE));
        Reference::new(self.context.as_raw(), &self.handle, out_of_order)
    }
}

impl Queue {
    #[inline]
    pub(crate) fn in_flight(&self) -> &Arc<InFlight> {
        self.user.record()
    }

    /// Where a command can pass this queue's others, if it should and the driver lets none. An
    /// adopted queue has no spare, since it may hold barriers that we know nothing of.
    pub(crate) fn spare(&self) -> Option<&Self> {
        let is_needed = self.in_flight().is_out_of_order()
            && self.driver().has(Quirk::OutOfOrderQueueKeepsOrder)
            && self.created_by().is_some();
        let build = || {
            let profiling = self.properties().ok()?.contains(QueueFlags::PROFILING_ENABLE);
            Self::builder(self.own_context(), self.own_device()).profiling(profiling).build().ok()
        };
        is_needed.then(|| self.inner.spare.get_or_init(build))?.as_ref()
    }

    pub(crate) fn retained(&self) -> RetainedQueue {
        RetainedQueue(self.inner.clone())
    }
}

impl RetainedQueue {
    pub(crate) fn in_flight(&self) -> &Arc<InFlight> {
        self.0.reference.record()
    }

    pub(crate) fn to_queue(&self) -> Queue {
        Queue { user: User::of(self.in_flight()), inner: self.0.clone() }
    }
}
