//! Keeping events until well after their commands have ended.
//!
//! A driver's thread goes on using a command for a moment after its end, and nothing tells when that
//! is over. One driver hangs if that thread is the last to let go of the command's queue, which an
//! event holds. Another uses freed memory if it is the last to let go of the command.

use super::{Command, InFlight};
use crate::quirks::Quirk;
use crate::sync::lock;
use std::collections::VecDeque;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

pub(crate) const MOMENT: Duration = Duration::from_secs(1);
/// The same where it has to be waited for.
const SHORT_MOMENT: Duration = Duration::from_millis(10);

/// Each command, and when it was first seen to have ended.
#[derive(Default)]
pub(crate) struct Cooling(Mutex<VecDeque<(Arc<Command>, Option<Instant>)>>);

impl Cooling {
    pub(crate) fn keep(&self, command: Arc<Command>) {
        self.sweep(Instant::now());
        lock(&self.0).push_back((command, None));
    }

    /// It looks at more commands than `keep` adds, so they do not pile up.
    pub(crate) fn sweep(&self, now: Instant) {
        for _ in 0..4 {
            let Some((command, ended)) = lock(&self.0).pop_front() else { break };
            let ended = ended.or_else(|| command.has_ended().then_some(now));
            if ended.is_none_or(|at| now - at < MOMENT) {
                lock(&self.0).push_back((command, ended));
            }
        }
    }
}

impl Drop for Cooling {
    /// Keeping them any longer would keep their context too.
    fn drop(&mut self) {
        let is_warm = |(command, ended): &(Arc<Command>, Option<Instant>)| {
            ended.map_or_else(|| command.has_ended(), |at| at.elapsed() < SHORT_MOMENT)
        };
        if lock(&self.0).iter().any(is_warm) {
            std::thread::sleep(SHORT_MOMENT);
        }
    }
}

/// Follows the dropping of any queue. An out-of-order one is kept by a last marker.
pub(super) fn note_dropped(record: &Arc<InFlight>) {
    static MARKERS: Cooling = Cooling(Mutex::new(VecDeque::new()));
    if record.driver.has(Quirk::LastCommandHangsReleasedQueue) {
        match record.out_of_order.then(|| record.marker()) {
            Some(Ok(marker)) => MARKERS.keep(marker),
            _ => MARKERS.sweep(Instant::now()),
        }
    }
}
