//! A queue's rows, and its device's time stamps on the host's clock.

use super::{Trace, Work};
use crate::calls::RawEvent;
use crate::query::{ask, typed};
use crate::quirks::time_stamps;
use crate::spec::{Key, profiling};
use crate::sync::lock;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex};

/// Slices of one row may not overlap, so commands that run side by side take further rows.
const MOST_ROWS: usize = 64;

pub(crate) struct QueueTrace {
    trace: &'static Trace,
    name: String,
    device: String,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    clock: DeviceClock,
    rows: Vec<Row>,
}

struct Row {
    id: u64,
    /// The end of its last slice.
    free_from: u64,
}

/// A command that the driver has accepted. Dropping it writes its slice, so drop it once it has ended.
pub(crate) struct Unfinished {
    queue: Arc<QueueTrace>,
    work: Work,
    event: Arc<RawEvent>,
    enqueued: u64,
    /// It joins the slice to that of the call.
    id: u64,
}

impl QueueTrace {
    /// `None` unless the process writes a trace. Private queues are the library's own.
    pub(crate) fn new(is_private: bool, device: &str) -> Option<Arc<Self>> {
        let trace = super::current()?;
        let name = match is_private {
            true => "cl-info's own queue".to_owned(),
            false => format!("queue {}", trace.queues.fetch_add(1, Relaxed) + 1),
        };
        Some(Arc::new(Self { trace, name, device: device.to_owned(), state: Mutex::default() }))
    }

    pub(crate) fn now(&self) -> u64 {
        self.trace.now()
    }

    /// Shows the call that has enqueued `work` since the time `enqueued`.
    pub(crate) fn enqueued(
        self: &Arc<Self>,
        mut work: Work,
        event: &Arc<RawEvent>,
        enqueued: u64,
    ) -> Unfinished {
        let (trace, ended) = (self.trace, self.now());
        let id = trace.commands.fetch_add(1, Relaxed) + 1;
        work.details = work.details.text("queue", &self.name);
        let name = format!("enqueue {}", work.name);
        let call = Work { category: "enqueue", name, details: work.details.clone() };
        let slice = call.slice(trace.thread_row(), enqueued, ended);
        trace.write(slice.number("bind_id", id).flag("flow_out"));
        Unfinished { queue: self.clone(), work, event: event.clone(), enqueued, id }
    }

    /// Shows `work` that this thread has done in the place of a command, since the time `began`.
    pub(crate) fn done(&self, mut work: Work, began: u64) {
        let ended = self.now();
        work.details = work.details.text("queue", &self.name).text("clock", "host");
        self.trace.write(work.slice(self.row_for(began, ended), began, ended));
    }

    /// The first row that is free at `start`.
    fn row_for(&self, start: u64, end: u64) -> u64 {
        let rows = &mut lock(&self.state).rows;
        let at = rows.iter().position(|row| row.free_from <= start);
        let at = at.unwrap_or(rows.len().min(MOST_ROWS - 1));
        if at == rows.len() {
            let further = if at == 0 { String::new() } else { format!(", row {}", at + 1) };
            let id = self.trace.new_row(&format!("{} on {}{further}", self.name, self.device));
            rows.push(Row { id, free_from: 0 });
        }
        rows[at].free_from = rows[at].free_from.max(end);
        rows[at].id
    }
}

impl Unfinished {
    fn stamp(&self, key: Key<profiling::Family, u64>) -> Option<u64> {
        let (driver, param) = (self.event.driver(), key.param());
        // SAFETY: the event is live.
        let stamp = unsafe { ask!(driver, param, clGetEventProfilingInfo(self.event.raw())) };
        typed(param, time_stamps::in_nanoseconds(driver, stamp.ok()?)).ok()
    }

    /// Its start and end on the host's clock, if the driver gives stamps that make sense.
    fn times(&self) -> Option<[u64; 2]> {
        let stamps = Stamps {
            start: self.stamp(profiling::COMMAND_START)?,
            end: self.stamp(profiling::COMMAND_END)?,
            queued: self.stamp(profiling::COMMAND_QUEUED)?,
        };
        lock(&self.queue.state).clock.place(stamps, [self.enqueued, self.queue.now()])
    }
}

impl Drop for Unfinished {
    fn drop(&mut self) {
        let (times, mut details) = (self.times(), self.work.details.clone());
        details = details.text("clock", if times.is_some() { "device" } else { "none" });
        if times.is_none() && self.event.status().is_ok_and(|status| status < 0) {
            details = details.flag("failed");
        }
        self.work.details = details;
        let [start, end] = times.unwrap_or([self.enqueued; 2]);
        let slice = self.work.slice(self.queue.row_for(start, end), start, end);
        self.queue.trace.write(slice.number("bind_id", self.id).flag("flow_in"));
    }
}

#[derive(Clone, Copy)]
struct Stamps {
    queued: u64,
    start: u64,
    end: u64,
}

/// OpenCL before 2.1 cannot compare the two clocks, but a command is queued during its call.
#[derive(Default)]
struct DeviceClock {
    /// The host's time less the device's.
    offset: Option<i128>,
}

impl DeviceClock {
    /// The host's times for a command that ran between `earliest` and `latest`. The clocks drift apart,
    /// so the offset moves when it would put a command outside those. Else it stays, and gaps are exact.
    fn place(&mut self, stamps: Stamps, [earliest, latest]: [u64; 2]) -> Option<[u64; 2]> {
        let Stamps { queued, start, end } = stamps;
        // Some drivers give zeros, and some now and then a wild stamp.
        let is_possible = |duration: &u64| start > 0 && duration / 2 <= latest - earliest;
        let duration = end.checked_sub(start).filter(is_possible)?;
        let offset = self.offset.unwrap_or(i128::from(earliest) - i128::from(queued.min(start)));
        let last_start = i128::from(latest) - i128::from(duration);
        let placed = (i128::from(start) + offset).min(last_start).max(earliest.into());
        self.offset = Some(placed - i128::from(start));
        Some([placed as u64, placed as u64 + duration])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_command_lies_between_its_call_and_its_wait() {
        let mut clock = DeviceClock::default();
        let mut place = |[queued, start, end]: [u64; 3], bounds| {
            clock.place(Stamps { queued, start, end }, bounds)
        };
        assert_eq!(place([9000, 9010, 9030], [100, 200]), Some([110, 130]));
        assert_eq!(place([9007, 9030, 9035], [105, 200]), Some([130, 135]));
        // The device's clock has run ahead, and then fallen behind.
        assert_eq!(place([9400, 9400, 9410], [300, 400]), Some([390, 400]));
        assert_eq!(place([9420, 9420, 9430], [600, 700]), Some([600, 610]));
        for unusable in [[0, 0, 0], [5, 9, 8], [5, 9, u64::MAX]] {
            assert_eq!(place(unusable, [800, 900]), None);
        }
    }
}
