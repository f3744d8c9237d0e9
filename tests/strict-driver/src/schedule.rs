//! Every command, from its enqueueing until the host has waited for it.
//!
//! Commands and user events are numbered as they are made, so each follows only lower numbers. A
//! command is *pending* until it ends, and *unsynchronized* until a wait covers it. Then it is forgotten.

use crate::boundary::{Outcome, lock};
use crate::event::Event;
use crate::hidden::Hidden;
use crate::mappings::Mappings;
use crate::queue::Queue;
use crate::rows::Rows;
use crate::svm::Allocations;
use crate::work::{Action, Work};
use opencl_sys::*;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Condvar, LazyLock, Mutex, MutexGuard};
use std::time::{Duration, Instant};

/// A flushed command that no thread waits for starts this late, so that others overtake it.
const DELAY: Duration = Duration::from_millis(2);

/// Told when a command may have become ready.
pub static WORK: Condvar = Condvar::new();
/// Told when a command ends.
pub static ENDED: Condvar = Condvar::new();

pub fn get() -> MutexGuard<'static, Schedule> {
    static SCHEDULE: LazyLock<Mutex<Schedule>> = LazyLock::new(|| {
        crate::callbacks::spawn("strict-worker", crate::worker::run);
        Mutex::default()
    });
    lock(&SCHEDULE)
}

#[derive(Default)]
pub struct Schedule {
    clock: u64,
    pub pending: BTreeMap<u64, Pending>,
    pub unsynchronized: BTreeMap<u64, Record>,
    /// By the handle of the queue.
    pub lanes: BTreeMap<usize, Lane>,
    /// Each storage, with each command on it that the host takes to have ended without a wait.
    pub assumed: BTreeSet<(u64, u64)>,
    pub hidden: Hidden,
    pub mappings: Mappings,
    pub svm: Allocations,
}

/// One queue's commands.
#[derive(Default)]
pub struct Lane {
    pub is_out_of_order: bool,
    pub unflushed: Vec<u64>,
    pub flushed: BTreeSet<u64>,
    /// Commands that, between them, follow all the others.
    pub latest: Vec<u64>,
    barrier: Option<u64>,
    /// The first failure since the last `clFinish`.
    pub failure: Option<cl_int>,
    /// The lane is forgotten once its queue is gone.
    queue: std::sync::Weak<Queue>,
}

pub struct Pending {
    pub event: Arc<Event>,
    /// None for a user event, and while it runs.
    pub work: Option<Work>,
    pub fate: Outcome,
    /// When it may start. None until it is flushed.
    pub due: Option<Instant>,
    /// A thread is blocked until it ends.
    pub is_awaited: bool,
}

/// An [`Access`](crate::work::Access) that keeps nothing alive.
pub struct Touch {
    pub storage: u64,
    pub rows: Rows,
    pub writes: bool,
}

pub struct Record {
    pub call: &'static str,
    pub context: usize,
    /// Zero for a user event.
    pub queue: usize,
    pub is_in_order: bool,
    wait_list: Vec<u64>,
    /// What its queue puts ahead of it.
    implied: Vec<u64>,
    pub touches: Vec<Touch>,
    pub has_failed: bool,
    pub assumption: Option<Assumption>,
}

/// The host has been told that a command has ended, but not at a synchronization point.
#[derive(Clone, Copy)]
pub struct Assumption {
    pub since: u64,
    pub ground: &'static str,
}

impl Record {
    pub fn earlier(&self) -> impl Iterator<Item = u64> {
        self.wait_list.iter().chain(&self.implied).copied()
    }

    fn new(event: &Event, wait_list: Vec<u64>, implied: Vec<u64>, touches: Vec<Touch>) -> Self {
        Self {
            call: crate::boundary::current_call(),
            context: event.context.identity.address(),
            queue: event.queue.as_ref().map_or(0, |queue| queue.identity.address()),
            is_in_order: event.queue.as_ref().is_some_and(|queue| !queue.is_out_of_order()),
            wait_list,
            implied,
            touches,
            has_failed: false,
            assumption: None,
        }
    }
}

impl Schedule {
    pub fn tick(&mut self) -> u64 {
        self.clock += 1;
        self.clock
    }

    pub fn add_queue(&mut self, queue: &Arc<Queue>) {
        self.lanes.retain(|_, lane| lane.queue.strong_count() > 0);
        let is_out_of_order = queue.is_out_of_order();
        let lane = Lane { is_out_of_order, queue: Arc::downgrade(queue), ..Lane::default() };
        self.lanes.insert(queue.identity.address(), lane);
    }

    pub fn lane(&mut self, queue: &Queue) -> &mut Lane {
        self.lanes.get_mut(&queue.identity.address()).expect("a live queue has a lane")
    }

    pub fn add_user_event(&mut self, event: Arc<Event>) {
        self.unsynchronized
            .insert(event.id, Record::new(&event, Vec::new(), Vec::new(), Vec::new()));
        self.pending.insert(
            event.id,
            Pending { event, work: None, fate: Ok(()), due: None, is_awaited: false },
        );
    }

    pub fn add_command(
        &mut self,
        queue: &Queue,
        event: Arc<Event>,
        wait_list: &[Arc<Event>],
        work: Work,
    ) {
        let id = event.id;
        let lane = self.lanes.get_mut(&queue.identity.address()).expect("a live queue has a lane");
        let is_fence = matches!(work.action, Action::Marker | Action::Barrier);
        let implied = if !lane.is_out_of_order || is_fence && wait_list.is_empty() {
            std::mem::take(&mut lane.latest)
        } else {
            Vec::from_iter(lane.barrier)
        };
        if lane.latest.len().is_power_of_two() {
            lane.latest.retain(|it| self.unsynchronized.contains_key(it));
        }
        lane.latest.push(id);
        lane.unflushed.push(id);
        if matches!(work.action, Action::Barrier) {
            lane.barrier = Some(id);
        }

        let mut faults = queue.context.faults();
        let mut fate = faults.fate_of_command(crate::boundary::current_call());
        let has_failed = |id| self.unsynchronized.get(id).is_some_and(|it| it.has_failed);
        if wait_list.iter().any(|event| event.status() < 0)
            || faults.settings.later_commands_fail && implied.iter().any(has_failed)
        {
            fate = Err(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
        }
        let touches = work.accesses.iter().map(|it| Touch {
            storage: it.storage.id,
            rows: it.rows,
            writes: it.writes,
        });
        let wait_list = wait_list.iter().map(|event| event.id).collect();
        self.unsynchronized.insert(id, Record::new(&event, wait_list, implied, touches.collect()));
        self.pending
            .insert(id, Pending { event, work: Some(work), fate, due: None, is_awaited: false });
    }

    pub fn flush(&mut self, queue: &Queue) {
        let ids = std::mem::take(&mut self.lane(queue).unflushed);
        if ids.is_empty() {
            return;
        }
        let due = Instant::now() + DELAY;
        for id in &ids {
            let command = self.pending.get_mut(id).expect("an unflushed command is pending");
            command.due = Some(due);
            command.event.advance(CL_SUBMITTED);
        }
        self.lane(queue).flushed.extend(ids);
        WORK.notify_one();
    }

    /// The command to run next, and when. The newest that is ready goes first.
    pub fn next(&self) -> Option<(u64, Instant)> {
        let now = Instant::now();
        let is_ready =
            |id: &u64| self.unsynchronized[id].earlier().all(|it| !self.pending.contains_key(&it));
        let candidates = self.lanes.values().flat_map(|lane| {
            lane.flushed.iter().copied().take(if lane.is_out_of_order { usize::MAX } else { 1 })
        });
        let with_time = |id| {
            let command = &self.pending[&id];
            (id, if command.is_awaited { now } else { command.due.unwrap_or(now).max(now) })
        };
        candidates
            .filter(is_ready)
            .map(with_time)
            .min_by_key(|&(id, time)| (time, std::cmp::Reverse(id)))
    }

    /// Ends a command or a user event.
    pub fn end(&mut self, id: u64, outcome: Outcome) {
        let Pending { event, .. } = self.pending.remove(&id).expect("only what is pending ends");
        if let Some(queue) = &event.queue {
            let lane = self.lane(queue);
            if !lane.flushed.remove(&id) {
                lane.unflushed.retain(|it| *it != id);
            }
            lane.failure = lane.failure.or(outcome.err());
        }
        // In a lost context, the worker fails every command at once.
        if outcome.is_err() && !event.context.faults().is_lost() {
            self.spread_failure(&event);
        }
        event.end(outcome);
        WORK.notify_one();
        ENDED.notify_all();
    }

    fn spread_failure(&mut self, failed: &Event) {
        let later_commands_fail = failed.context.faults().settings.later_commands_fail;
        self.unsynchronized.entry(failed.id).and_modify(|record| record.has_failed = true);
        for (id, command) in self.pending.range_mut(failed.id..) {
            let record = &self.unsynchronized[id];
            if record.wait_list.contains(&failed.id)
                || later_commands_fail && record.implied.contains(&failed.id)
            {
                command.fate = Err(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
            }
        }
    }

    /// Calls `visit` for `from` and all that it follows, but not past one for which that gives false.
    pub fn walk(&mut self, from: &[u64], mut visit: impl FnMut(&mut Self, u64) -> bool) {
        let mut left = from.to_vec();
        while let Some(id) = left.pop() {
            let Some(record) = self.unsynchronized.get(&id) else { continue };
            let earlier = Vec::from_iter(record.earlier());
            if visit(self, id) {
                left.extend(earlier);
            }
        }
    }

    /// Whether queues and wait lists put the unsynchronized command `first` ahead of `second`.
    pub fn is_ordered(&self, first: u64, second: u64) -> bool {
        let queue = self.unsynchronized[&first].queue;
        let mut left = BTreeSet::from([second]);
        while let Some(id) = left.pop_last().filter(|id| *id >= first) {
            let Some(record) = self.unsynchronized.get(&id) else { continue };
            if id == first || record.is_in_order && record.queue == queue {
                return true;
            }
            left.extend(record.earlier());
        }
        false
    }

    /// A synchronization point: the host may now rely on these commands, and on all that they follow.
    pub fn synchronize(&mut self, ids: &[u64]) {
        self.walk(ids, |schedule, id| {
            // Only in a lost context does a command end ahead of what it follows.
            if schedule.pending.contains_key(&id) {
                return false;
            }
            for touch in schedule.unsynchronized.remove(&id).into_iter().flat_map(|it| it.touches) {
                schedule.assumed.remove(&(touch.storage, id));
            }
            true
        });
        self.mappings.forget_released(&mut self.hidden);
        self.hidden.reveal_commands(|id| !self.unsynchronized.contains_key(&id));
    }

    /// Notes that the host knows of this command's end on `ground`, which is no synchronization point.
    pub fn assume(&mut self, id: u64, ground: &'static str) {
        let since = self.tick();
        self.walk(&[id], |schedule, id| {
            let record = schedule.unsynchronized.get_mut(&id).expect("the walk has found it");
            if record.assumption.is_some() {
                return false;
            }
            record.assumption = Some(Assumption { since, ground });
            if !record.has_failed {
                schedule.assumed.extend(record.touches.iter().map(|touch| (touch.storage, id)));
            }
            true
        });
    }
}
