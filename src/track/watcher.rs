//! The thread that polls for those who cannot wait: awaiting tasks, and dropped queues.
//!
//! A driver's callbacks would not do. NVIDIA's driver can hang once one is set, rusticl and Oclgrind
//! make none for a failed command, and none may call the driver.

use crate::quirks::exit::hold_exit;
use crate::sync::{Backoff, lock};
use std::sync::{Condvar, Mutex, PoisonError};
use std::time::Duration;

/// The thread ends when it has had nothing to do for so long.
const IDLE_LIFE: Duration = Duration::from_millis(200);

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Urgency {
    /// Someone is waiting, so it is polled often at first.
    Awaited,
    Housekeeping,
}

/// It gives true when it is over. It never blocks, and runs none of the program's code.
type Task = Box<dyn FnMut() -> bool + Send>;

struct Inbox {
    tasks: Vec<Task>,
    is_urgent: bool,
    has_thread: bool,
}

static INBOX: Mutex<Inbox> =
    Mutex::new(Inbox { tasks: Vec::new(), is_urgent: false, has_thread: false });
static HAS_NEWS: Condvar = Condvar::new();

/// Has `task` called until it gives true. Gives false if no thread could be started: then the task
/// waits for the next one.
pub(crate) fn watch(urgency: Urgency, task: impl FnMut() -> bool + Send + 'static) -> bool {
    let mut inbox = lock(&INBOX);
    inbox.tasks.push(Box::new(task));
    inbox.is_urgent |= urgency == Urgency::Awaited;
    HAS_NEWS.notify_one();
    if !inbox.has_thread {
        let started = std::thread::Builder::new().name("cl-info watcher".to_owned()).spawn(run);
        inbox.has_thread =
            started.inspect_err(|error| log::warn!("no thread could be started: {error}")).is_ok();
    }
    inbox.has_thread
}

fn run() {
    let mut tasks: Vec<Task> = Vec::new();
    let mut backoff = None;
    loop {
        let mut inbox = lock(&INBOX);
        if tasks.is_empty() {
            let waited = HAS_NEWS.wait_timeout_while(inbox, IDLE_LIFE, |it| it.tasks.is_empty());
            inbox = waited.unwrap_or_else(PoisonError::into_inner).0;
            backoff = None;
        }
        let pause = backoff.as_ref().map_or(Some(Backoff::LONGEST), Backoff::next_sleep);
        if let Some(pause) = pause {
            let waited = HAS_NEWS.wait_timeout_while(inbox, pause, |it| !it.is_urgent);
            inbox = waited.unwrap_or_else(PoisonError::into_inner).0;
        }
        if std::mem::take(&mut inbox.is_urgent) {
            backoff = Some(Backoff::new());
        }
        tasks.append(&mut inbox.tasks);
        inbox.has_thread = !tasks.is_empty();
        drop(inbox);
        if tasks.is_empty() {
            return;
        }
        // The driver is about to be taken apart, so nothing may be released either.
        let Some(running) = hold_exit() else { return std::mem::forget(tasks) };
        tasks.retain_mut(|task| !task());
        drop(running);
        std::thread::yield_now();
    }
}
