//! What the process's exit is told of unfinished commands.
//!
//! Other threads may be paused while they hold a queue's lock, so nothing here takes one.

use super::{Timeline, Tracker};
use crate::calls::Operation;
use crate::calls::RawEvent;
use crate::loader::Driver;
use crate::quirks::exit;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

static CLOSED_USER_EVENTS: AtomicUsize = AtomicUsize::new(0);

/// Lives as long as a user event is closed.
#[derive(Debug)]
pub(crate) struct ClosedUserEvent(());

impl ClosedUserEvent {
    pub(crate) fn new() -> Self {
        CLOSED_USER_EVENTS.fetch_add(1, Relaxed);
        Self(())
    }
}

impl Drop for ClosedUserEvent {
    fn drop(&mut self) {
        CLOSED_USER_EVENTS.fetch_sub(1, Relaxed);
    }
}

/// In any context of the process.
#[inline]
pub(crate) fn has_closed_user_event() -> bool {
    CLOSED_USER_EVENTS.load(Relaxed) > 0
}

pub(super) fn register() {
    exit::set_tracker(exit::Tracker { flush, has_closed_user_event });
}

fn flush(is_wanted: &dyn Fn(&Driver) -> bool) -> exit::IsUnfinished {
    let trackers = Tracker::all();
    let wanted = trackers.iter().filter(|tracker| is_wanted(tracker.driver()));
    let timelines = Vec::from_iter(wanted.flat_map(|tracker| tracker.timelines()));
    let mut watched = Vec::new();
    for timeline in &timelines {
        watched.extend(events_with_gates(timeline));
        // A failure leaves nothing to do.
        let _ = timeline.tracker().remedies().flush(timeline.queue());
    }
    // Releasing a queue can wait for its commands without a limit.
    std::mem::forget((trackers, timelines));
    Box::new(move || {
        let is_closed = |gate: &Arc<RawEvent>| gate.is_unfinished();
        watched.iter().any(|(event, gates)| event.is_unfinished() && !gates.iter().any(is_closed))
    })
}

/// Events that stand for all its commands, each with the closed user events that it is behind.
fn events_with_gates(timeline: &Timeline) -> Vec<(Arc<RawEvent>, Vec<Arc<RawEvent>>)> {
    let mut events = Vec::new();
    for command in timeline.unconcluded() {
        events.extend(command.event().map(|event| (event, command.closed_user_events())));
    }
    // An open batch has no event, and nor have other code's commands.
    if events.iter().all(|(_, gates)| gates.is_empty()) {
        let remedies = timeline.tracker().remedies();
        // SAFETY: a marker names no memory.
        let marker =
            unsafe { remedies.enqueue(timeline.queue(), Operation::Marker, &[], &[], true) };
        events.extend(marker.ok().and_then(|marker| marker.event).map(|event| (event, Vec::new())));
    }
    events
}
