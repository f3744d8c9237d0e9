//! Blocking the host, and noticing a wait that cannot end.

use crate::boundary::{breach, breach_by};
use crate::callbacks;
use crate::context::Context;
use crate::schedule::{self, ENDED, Schedule, WORK};
use crate::work::Action;
use std::sync::MutexGuard;
use std::time::{Duration, Instant};

const FLUSH: &str = "Flush and Finish";

type Guard = MutexGuard<'static, Schedule>;

/// Blocks until these commands have ended. It flushes nothing, and is no synchronization point.
pub fn until_ended(mut schedule: Guard, context: &Context, ids: &[u64]) -> Guard {
    callbacks::forbid_inside();
    let mut needed = Vec::new();
    let mut seen = std::collections::BTreeSet::new();
    schedule.walk(ids, |schedule, id| {
        let Some(command) = schedule.pending.get_mut(&id).filter(|_| seen.insert(id)) else {
            return false;
        };
        command.is_awaited = true;
        needed.push(id);
        true
    });
    WORK.notify_one();
    let patience = context.faults().settings.patience;
    let mut deadline = Instant::now() + patience;
    while ids.iter().any(|id| schedule.pending.contains_key(id)) {
        if Instant::now() >= deadline {
            needed.iter().for_each(|id| require_progress(&schedule, *id));
            deadline += patience;
        }
        let left = deadline.saturating_duration_since(Instant::now());
        schedule = ENDED.wait_timeout(schedule, left).expect("a panic ends the process").0;
    }
    schedule
}

fn require_progress(schedule: &Schedule, id: u64) {
    let Some(command) = schedule.pending.get(&id) else { return };
    if command.event.queue.is_none() {
        if command.event.identity.references() == 0 {
            breach(
                "Event Objects",
                "it waits for a user event that was released before it was set",
            );
        }
    } else if command.due.is_none() {
        let call = schedule.unsynchronized[&id].call;
        breach(
            FLUSH,
            &format!("it waits for a {call} on another queue, which has not been flushed"),
        );
    }
}

pub fn check_unmaps_at_exit() {
    let has_unflushed_unmap = |schedule: &Schedule, id: &u64| {
        schedule.pending.get(id).is_some_and(|command| {
            command.due.is_none()
                && command.work.as_ref().is_some_and(|it| matches!(it.action, Action::Unmap))
        })
    };
    let schedule = schedule::get();
    let unmaps = Vec::from_iter(
        schedule.pending.keys().copied().filter(|id| has_unflushed_unmap(&schedule, id)),
    );
    // Another thread may be just about to flush.
    let is_unflushed =
        |schedule: &mut Schedule| unmaps.iter().any(|id| has_unflushed_unmap(schedule, id));
    let (schedule, _) =
        ENDED.wait_timeout_while(schedule, Duration::from_secs(1), is_unflushed).unwrap();
    if let Some(id) = unmaps.iter().find(|id| has_unflushed_unmap(&schedule, id)) {
        breach_by(
            schedule.unsynchronized[id].call,
            FLUSH,
            "the process ends, and this unmap was never flushed",
        );
    }
}
