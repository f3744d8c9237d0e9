//! Running commands for a driver that runs them only when it is made to wait.
//!
//! Such a driver spins for ever on a command behind a closed user event, and meanwhile no other
//! thread may call it. So a command is run as soon as it is enqueued, unless it is gated. Then it
//! is held here, and its queue with it, until the gate opens.

use super::queues::Key;
use super::{Command, InFlight, Table, table};
use crate::loader::{Driver, DriverLock};
use crate::quirks::Quirk;
use crate::sync::lock;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex};
use std::time::Duration;

/// Other code can open a gate through its handle, so waiters look for themselves.
const POLL: Duration = Duration::from_micros(500);

/// How a command is ordered with the rest of an out-of-order queue.
#[derive(Clone, Copy)]
pub(crate) struct Fence {
    pub follows_all: bool,
    pub leads_all: bool,
}

impl Fence {
    pub(crate) const NONE: Self = Self { follows_all: false, leads_all: false };
    pub(crate) const MARKER: Self = Self { follows_all: true, leads_all: false };
    const IN_ORDER: Self = Self { follows_all: true, leads_all: true };
}

struct Held {
    command: Arc<Command>,
    queue: Arc<InFlight>,
    gated_by: Vec<Arc<Command>>,
    fence: Fence,
}

struct Backlog {
    /// In the order of enqueueing, so each comes after those that it waits for.
    commands: Vec<Held>,
    /// The queues that have any, and whether one of them leads all later commands.
    queues: Table<Key, bool>,
}

/// Locked only within a turn of the driver.
static BACKLOG: Mutex<Backlog> = Mutex::new(Backlog { commands: Vec::new(), queues: table() });

impl Backlog {
    /// Gives the command back if it has run.
    fn run_or_hold(&mut self, mut held: Held) -> Option<Held> {
        held.gated_by.retain(|command| command.is_gated());
        let is_behind =
            self.queues.get(&held.queue.key).is_some_and(|&led| led || held.fence.follows_all);
        let must_wait = is_behind || !held.gated_by.is_empty();
        held.command.is_held.store(must_wait, Relaxed);
        if !must_wait {
            // A failure stays in the event.
            let _ = held.command.wait_in_driver();
            return Some(held);
        }
        *self.queues.entry(held.queue.key).or_default() |= held.fence.leads_all;
        self.commands.push(held);
        None
    }
}

pub(super) fn run_or_hold(
    queue: &Arc<InFlight>,
    command: &Arc<Command>,
    after: &mut dyn Iterator<Item = &Arc<Command>>,
    fence: Fence,
) {
    let fence = if queue.out_of_order { fence } else { Fence::IN_ORDER };
    let (command, gated_by) = (command.clone(), after.cloned().collect());
    let ran = lock(&BACKLOG).run_or_hold(Held { command, queue: queue.clone(), gated_by, fence });
    if ran.is_some() && fence.follows_all {
        // Other code may have put commands ahead of it.
        let _ = queue.flush();
    }
}

/// Runs the commands whose gates have opened.
pub(crate) fn run_what_is_free(driver: &Driver) {
    if !driver.has(Quirk::RunsCommandsOnlyWhenWaitedFor) {
        return;
    }
    // Dropping a command may release its queue, which is not done under the lock.
    let mut ran = Vec::new();
    let (_lock, mut backlog) = (driver.lock(), lock(&BACKLOG));
    backlog.queues.clear();
    for held in std::mem::take(&mut backlog.commands) {
        ran.extend(backlog.run_or_hold(held));
    }
}

pub(super) fn holds_any(queue: &InFlight) -> bool {
    lock(&BACKLOG).queues.contains_key(&queue.key)
}

/// Whether a command on an in-order queue would be held.
pub(super) fn would_hold(queue: &InFlight, after: &mut dyn Iterator<Item = &Arc<Command>>) -> bool {
    holds_any(queue) || after.filter(|command| command.is_gated()).count() > 0
}

/// Waits, without holding the driver, for a turn in which `is_ready`.
pub(super) fn turn_when(driver: &Driver, is_ready: &dyn Fn() -> bool) -> Option<DriverLock> {
    loop {
        let turn = driver.lock();
        if is_ready() {
            return turn;
        }
        drop(turn);
        std::thread::sleep(POLL);
        run_what_is_free(driver);
    }
}
