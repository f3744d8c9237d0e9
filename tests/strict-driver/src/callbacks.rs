//! The thread that calls the program back.

use crate::boundary::{Outcome, breach, lock};
use opencl_sys::CL_INVALID_VALUE;
use std::cell::Cell;
use std::sync::mpsc::{Sender, channel};
use std::sync::{LazyLock, Mutex};

type Job = Box<dyn FnOnce() + Send>;

thread_local!(static IS_INSIDE: Cell<bool> = const { Cell::new(false) });

/// Runs `job` after all earlier ones, with no lock held.
pub fn post(job: impl FnOnce() + Send + 'static) {
    static JOBS: LazyLock<Sender<Job>> = LazyLock::new(|| {
        let (sender, jobs) = channel::<Job>();
        spawn("strict-callbacks", move || {
            IS_INSIDE.set(true);
            jobs.into_iter().for_each(|job| job());
        });
        sender
    });
    JOBS.send(Box::new(job)).expect("the thread never ends");
}

/// Starts a thread whose panic ends the process, where it would otherwise leave it hanging.
pub fn spawn(name: &str, body: impl FnOnce() + Send + 'static) {
    let guarded = || {
        if std::panic::catch_unwind(std::panic::AssertUnwindSafe(body)).is_err() {
            std::process::abort();
        }
    };
    std::thread::Builder::new().name(name.to_owned()).spawn(guarded).expect("a thread can start");
}

/// For the calls that a callback may not make.
pub fn forbid_inside() {
    if IS_INSIDE.get() {
        breach("Callbacks", "a callback may not block, build, or create a context or a queue");
    }
}

pub type Destructor = extern "C" fn(usize, usize);

/// The callbacks for an object's end. They are posted, newest first, when this is dropped.
#[derive(Default)]
pub struct Destructors(Mutex<Vec<Job>>);

impl Destructors {
    pub fn add(&self, handle: usize, function: Option<Destructor>, data: usize) -> Outcome {
        let function = function.ok_or(CL_INVALID_VALUE)?;
        lock(&self.0).push(Box::new(move || function(handle, data)));
        Ok(())
    }
}

impl Drop for Destructors {
    fn drop(&mut self) {
        lock(&self.0).drain(..).rev().for_each(post);
    }
}
