//! Oclgrind runs a command only inside a flush or a wait.
//!
//! There it spins for ever on a command that is behind a closed user event, and meanwhile no other
//! thread may call it. So each command is run as soon as it is enqueued. One that is behind closed
//! user events is held here until they open, and its queue is not flushed meanwhile.

use crate::calls::{EventKind, RawEvent, RawQueue};
use crate::error::Result;
use crate::loader::{Driver, DriverLock};
use crate::sync::lock;
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

/// Other code can open a user event through its handle, so those who wait look for themselves.
const POLL: Duration = Duration::from_micros(500);

struct HeldCommand {
    event: Arc<RawEvent>,
    queue: usize,
    gates: Vec<Arc<RawEvent>>,
}

struct Backlog {
    /// In the order of enqueueing, so each comes after those that it waits for.
    commands: Vec<HeldCommand>,
    /// The closed user events that they are behind.
    gates: Vec<Arc<RawEvent>>,
}

static BACKLOG: Mutex<Backlog> = Mutex::new(Backlog { commands: Vec::new(), gates: Vec::new() });

/// The backlog, with every command run that can be.
struct Current {
    backlog: MutexGuard<'static, Backlog>,
    lock: Option<DriverLock>,
}

impl Current {
    fn new(driver: &Driver) -> Self {
        let driver_lock = driver.lock();
        let mut backlog = lock(&BACKLOG);
        if backlog.gates.iter().any(|gate| !gate.is_unfinished()) {
            backlog.gates.clear();
            std::mem::take(&mut backlog.commands)
                .into_iter()
                .for_each(|it| backlog.run_or_hold(it));
        }
        Self { backlog, lock: driver_lock }
    }

    /// Waits until `is_ready`, and lets other threads call the driver meanwhile.
    fn when(driver: &Driver, is_ready: impl Fn(&Backlog) -> bool) -> Self {
        loop {
            let current = Self::new(driver);
            if is_ready(&current.backlog) {
                return current;
            }
            drop(current);
            std::thread::sleep(POLL);
        }
    }
}

impl Backlog {
    fn run_or_hold(&mut self, mut command: HeldCommand) {
        command.gates.retain(|gate| gate.is_unfinished());
        if command.gates.is_empty() {
            // A failure stays in the event.
            let _ = command.event.wait();
            return;
        }
        for gate in &command.gates {
            if !self.gates.iter().any(|known| Arc::ptr_eq(known, gate)) {
                self.gates.push(gate.clone());
            }
        }
        self.commands.push(command);
    }

    fn holds_any_of(&self, queue: &RawQueue) -> bool {
        self.commands.iter().any(|command| command.queue == queue.raw().addr())
    }

    fn flush(&self, queue: &RawQueue) -> Result<()> {
        if self.holds_any_of(queue) { Ok(()) } else { queue.flush() }
    }
}

pub(super) fn enqueued(queue: &RawQueue, events: &[Arc<RawEvent>], gates: &[Arc<RawEvent>]) {
    let mut current = Current::new(queue.driver());
    for event in events {
        let (event, queue, gates) = (event.clone(), queue.raw().addr(), gates.to_vec());
        current.backlog.run_or_hold(HeldCommand { event, queue, gates });
    }
    // This runs a launch that has no event, and other code's commands. A failure shows in the next wait.
    let _ = current.backlog.flush(queue);
}

pub(super) fn run_what_is_free(driver: &Driver) {
    Current::new(driver);
}

pub(super) fn flush(queue: &RawQueue) -> Result<()> {
    Current::new(queue.driver()).backlog.flush(queue)
}

/// While the result lives, no command of the queue is held.
pub(super) fn when_queue_has_run(queue: &RawQueue) -> Option<DriverLock> {
    Current::when(queue.driver(), |backlog| !backlog.holds_any_of(queue)).lock
}

pub(super) fn wait_until_run(event: &RawEvent) {
    Current::when(event.driver(), |backlog| match event.kind {
        EventKind::Command => backlog.commands.iter().all(|held| held.event.raw() != event.raw()),
        EventKind::User | EventKind::Internal => !event.is_unfinished(),
    });
}
