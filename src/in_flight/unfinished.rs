//! Knowing, without ever waiting, when no command can be using an allocation any more.

use super::{Command, InFlight, queues};
use crate::sync::lock;
use std::ffi::c_void;
use std::sync::atomic::Ordering::{AcqRel, Acquire};
use std::sync::{Arc, Weak};

/// The commands that may use an allocation, as they were when the program let go of it.
pub(crate) struct Unfinished {
    commands: Vec<Arc<Command>>,
    /// A launch on an in-order queue leaves no trace of its memory, so all so far count.
    launches: Vec<(Weak<InFlight>, u64)>,
}

impl Unfinished {
    pub(crate) fn that_may_use(context: *mut c_void, allocation: usize) -> Self {
        let (mut commands, mut launches) = (Vec::new(), Vec::new());
        for record in queues::of_context(context) {
            commands.extend(record.commands_whose(&|touch| touch.allocation == allocation));
            let unended = record.unended_launches().filter(|_| !record.out_of_order);
            launches.extend(unended.map(|count| (Arc::downgrade(&record), count)));
        }
        Self { commands, launches }
    }

    /// It may enqueue markers to find out.
    pub(crate) fn have_ended(&mut self) -> bool {
        self.forget_ended(InFlight::has_ended_launches)
    }

    /// It enqueues nothing.
    pub(crate) fn are_known_to_have_ended(&mut self) -> bool {
        self.forget_ended(|record, count| record.knows_launches_ended(count))
    }

    /// Gives whether that leaves none.
    fn forget_ended(&mut self, has_ended_launches: fn(&Arc<InFlight>, u64) -> bool) -> bool {
        self.commands.retain(|command| !command.has_ended());
        // A record outlives its queue's launches.
        self.launches.retain(|(record, count)| {
            record.upgrade().is_some_and(|it| !has_ended_launches(&it, *count))
        });
        self.commands.is_empty() && self.launches.is_empty()
    }
}

impl InFlight {
    /// Whether the first `count` batches are known to have ended.
    fn knows_launches_ended(&self, count: u64) -> bool {
        self.batches_ended.load(Acquire) >= count
    }

    /// The same. If they are not, it sees that this will be known, with one marker at a time.
    fn has_ended_launches(self: &Arc<Self>, count: u64) -> bool {
        let is_known = || self.knows_launches_ended(count);
        if is_known() || self.is_probing() || is_known() {
            return is_known();
        }
        let launches = self.unended_launches().unwrap_or(count);
        if let Ok(marker) = self.marker()
            && self.flush().is_ok()
        {
            let earlier = lock(&self.state).probe.replace((marker, launches));
            drop(earlier);
        }
        !self.is_probing() && is_known()
    }

    /// Takes in the latest marker's news. True if it has none yet.
    fn is_probing(&self) -> bool {
        let Some((marker, launches)) = lock(&self.state).probe.clone() else { return false };
        let has_ended = marker.has_ended();
        if has_ended {
            self.batches_ended.fetch_max(launches, AcqRel);
        }
        !has_ended
    }
}
