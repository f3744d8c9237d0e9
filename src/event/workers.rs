//! Threads that run the program's own code: wakers, and the `drop` of memory that it gave us.
//!
//! Such code may block, panic or call the library, which neither a driver's callback nor the watcher
//! can bear. The threads start when they are needed and end soon after. Their number is bounded, so
//! that code which blocks makes a queue of jobs and not of threads.

use crate::sync::lock;
use std::collections::VecDeque;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Condvar, Mutex, PoisonError};
use std::time::Duration;

const IDLE_LIFE: Duration = Duration::from_millis(200);

pub(super) static WAKERS: Workers = Workers::new("cl-info waker", 16);
/// These are apart, so that a slow `drop` holds up no task.
static DROPPERS: Workers = Workers::new("cl-info dropper", 4);

pub(super) struct Workers {
    name: &'static str,
    most_threads: usize,
    state: Mutex<State>,
    has_job: Condvar,
}

struct State {
    jobs: VecDeque<Box<dyn FnOnce() + Send>>,
    threads: usize,
    /// How many of those are running a job.
    busy: usize,
}

impl Workers {
    const fn new(name: &'static str, most_threads: usize) -> Self {
        let state = State { jobs: VecDeque::new(), threads: 0, busy: 0 };
        Self { name, most_threads, state: Mutex::new(state), has_job: Condvar::new() }
    }

    pub(super) fn run(&'static self, job: impl FnOnce() + Send + 'static) {
        let mut state = lock(&self.state);
        state.jobs.push_back(Box::new(job));
        self.has_job.notify_one();
        if state.threads < self.most_threads.min(state.busy + state.jobs.len()) {
            match std::thread::Builder::new().name(self.name.to_owned()).spawn(|| self.work()) {
                Ok(_) => state.threads += 1,
                Err(error) => log::warn!("a job waits, since no thread could be started: {error}"),
            }
        }
    }

    fn work(&self) {
        let mut state = lock(&self.state);
        loop {
            let waited = self.has_job.wait_timeout_while(state, IDLE_LIFE, |it| it.jobs.is_empty());
            state = waited.unwrap_or_else(PoisonError::into_inner).0;
            let Some(job) = state.jobs.pop_front() else { break };
            state.busy += 1;
            drop(state);
            // Dropping a panic's payload could raise another.
            std::mem::forget(catch_unwind(AssertUnwindSafe(job)));
            state = lock(&self.state);
            state.busy -= 1;
        }
        state.threads -= 1;
    }
}

/// When this is dropped, its value is dropped on another thread.
pub(crate) struct DropElsewhere<T: Send + 'static>(Option<T>);

impl<T: Send + 'static> DropElsewhere<T> {
    pub(crate) fn new(value: T) -> Self {
        Self(Some(value))
    }
}

impl<T: Send + 'static> Drop for DropElsewhere<T> {
    fn drop(&mut self) {
        let value = self.0.take();
        DROPPERS.run(move || drop(value));
    }
}
