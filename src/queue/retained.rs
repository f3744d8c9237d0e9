//! A queue and its record of unfinished commands.

use super::{Inner, Queue};
use crate::in_flight::{InFlight, User};
use crate::query::Query;
use crate::spec::{self, QueueFlags, QueueProperties};
use std::sync::Arc;

/// Keeps a queue valid for an event or a mapping, and does not put off the flush that dropping the
/// last [`Queue`] makes.
pub(crate) struct RetainedQueue {
    record: Arc<InFlight>,
    inner: Arc<Inner>,
}

impl Inner {
    pub(super) fn user(&self) -> User {
        let asked = self.granted.get(QueueProperties::PROPERTIES);
        let flags = self.core.copied(spec::queue::PROPERTIES).ok().or(asked);
        let out_of_order =
            flags.is_some_and(|flags| flags.contains(QueueFlags::OUT_OF_ORDER_EXEC_MODE_ENABLE));
        User::new(self.core.context.as_raw(), &self.core.handle, out_of_order)
    }
}

impl Queue {
    #[inline]
    pub(crate) fn in_flight(&self) -> &Arc<InFlight> {
        self.user.record()
    }

    pub(crate) fn retained(&self) -> RetainedQueue {
        RetainedQueue { record: self.in_flight().clone(), inner: self.inner.clone() }
    }
}

impl RetainedQueue {
    pub(crate) fn in_flight(&self) -> &Arc<InFlight> {
        &self.record
    }

    pub(crate) fn to_queue(&self) -> Queue {
        Queue { user: User::of(&self.record), inner: self.inner.clone() }
    }
}
