//! Keeping events until well after their commands have ended.
//!
//! A driver's thread goes on using a command for a moment after its end, and nothing tells when that
//! is over. One driver hangs if that thread is the last to let go of the command's queue, which an
//! event holds. Another uses freed memory if it is the last to let go of the command.

use super::{Command, InFlight};
use crate::loader::Quirk;
use crate::sync::lock;
use std::collections::VecDeque;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

const MOMENT: Duration = Duration::from_secs(1);
/// The same where it has to be waited for.
const SHORT_MOMENT: Duration = Duration::from_millis(10);

/// Each command, and when it was first seen to have ended.
#[derive(Default)]
pub(super) struct Cooling(Mutex<VecDeque<(Arc<Command>, Option<Instant>)>>);

impl Cooling {
    pub(super) fn keep(&self, command: Arc<Command>) {
        self.sweep(Instant::now());
        lock(&self.0).push_back((command, None));
    }

    /// It looks at more commands than `keep` adds, so they do not pile up.
    fn sweep(&self, now: Instant) {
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::loader::{call, own};

    #[test]
    fn a_command_is_kept_until_a_moment_after_its_end() -> crate::Result<()> {
        let device = crate::platforms()?[0].devices()?.remove(0);
        let context = crate::Context::new(&device)?;
        let (driver, cooling, start) = (context.driver(), Cooling::default(), Instant::now());
        // SAFETY: the context is live.
        let event = unsafe { own!(driver, clCreateUserEvent(context.as_raw()), clReleaseEvent) }?;
        let (raw, kept) = (event.raw(), Command::new(event, true));
        let command = Arc::downgrade(&kept);
        cooling.keep(kept);
        cooling.sweep(start);
        // SAFETY: an event that has not ended is still kept.
        unsafe { call!(driver, clSetUserEventStatus(raw, 0)) }?;
        for (moments, is_kept) in [(5.0, true), (5.5, true), (6.0, false)] {
            cooling.sweep(start + MOMENT.mul_f64(moments));
            assert_eq!(command.strong_count() > 0, is_kept, "after {moments}");
        }
        Ok(())
    }
}
