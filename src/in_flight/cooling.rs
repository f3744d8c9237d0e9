//! Keeping dropped out-of-order queues, for a driver whose thread hangs if it is the last to let go
//! of one.
//!
//! That thread still holds a command, and through it the queue, for a moment after the command has
//! ended, and nothing tells when that is over. An event holds its queue too, so a last marker's is
//! kept until well after its end.

use super::{Command, InFlight, lock};
use crate::loader::Quirk;
use std::collections::VecDeque;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

const MOMENT: Duration = Duration::from_secs(1);

/// Each marker, and when it was first seen to have ended.
static MARKERS: Mutex<VecDeque<(Arc<Command>, Option<Instant>)>> = Mutex::new(VecDeque::new());

/// Follows the dropping of any queue. It looks at more markers than it adds, so they do not pile up.
pub(super) fn note_dropped(record: &Arc<InFlight>) {
    if !record.driver.has(Quirk::LastCommandHangsReleasedQueue) {
        return;
    }
    for _ in 0..4 {
        let Some((marker, ended)) = lock(&MARKERS).pop_front() else { break };
        let ended = ended.or_else(|| marker.has_ended().then(Instant::now));
        if ended.is_none_or(|at| at.elapsed() < MOMENT) {
            lock(&MARKERS).push_back((marker, ended));
        }
    }
    if let Some(marker) = record.out_of_order.then(|| record.marker().ok()).flatten() {
        lock(&MARKERS).push_back((marker, None));
    }
}
