//! Waking tasks on threads of our own.
//!
//! A waker may drop objects, poll its task or block, and a driver's callback can bear none of that.
//! So the callback only moves the waker to a list. Threads take it from there, and always leave one
//! of their number free. They end soon after the last task stops waiting.

use crate::in_flight::{Table, table};
use crate::sync::lock;
use crate::{Error, ErrorKind, Result};
use std::collections::VecDeque;
use std::ffi::c_void;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Condvar, Mutex, PoisonError};
use std::task::{Wake, Waker};
use std::time::Duration;

const IDLE_LIFE: Duration = Duration::from_millis(200);

struct Wakers {
    /// The driver is given a ticket and no pointer, so a callback that comes late, twice or never
    /// can neither touch freed memory nor leak any.
    waiting: Table<usize, Waker>,
    due: VecDeque<Waker>,
    last_ticket: usize,
    /// The threads that are not running a waker.
    free_threads: usize,
}

/// A waker's own code, its drop included, never runs while this is locked.
static WAKERS: Mutex<Wakers> =
    Mutex::new(Wakers { waiting: table(), due: VecDeque::new(), last_ticket: 0, free_threads: 0 });
static ONE_IS_DUE: Condvar = Condvar::new();

/// A task's place among the waiting ones.
#[derive(Debug)]
pub(super) struct Ticket(usize);

impl Ticket {
    pub(super) fn new(waker: Waker) -> Result<Self> {
        let mut wakers = lock(&WAKERS);
        wakers.keep_a_thread_free().map_err(|error| {
            let message = format!("no thread could be started to wake the task: {error}");
            Error::new(ErrorKind::Io, message).with_source(error)
        })?;
        wakers.last_ticket = wakers.last_ticket.wrapping_add(1);
        let ticket = wakers.last_ticket;
        wakers.waiting.insert(ticket, waker);
        Ok(Self(ticket))
    }

    /// What to pass to [`on_event`].
    pub(super) fn as_user_data(&self) -> *mut c_void {
        std::ptr::without_provenance_mut(self.0)
    }

    /// Puts `waker` in the place of the earlier one. False if the driver has called back.
    pub(super) fn renew(&self, mut waker: Waker) -> bool {
        lock(&WAKERS)
            .waiting
            .get_mut(&self.0)
            .map(|kept| std::mem::swap(kept, &mut waker))
            .is_some()
    }
}

impl Drop for Ticket {
    fn drop(&mut self) {
        let waker = lock(&WAKERS).waiting.remove(&self.0);
        drop(waker);
    }
}

pub(super) extern "system" fn on_event(_event: *mut c_void, _status: i32, ticket: *mut c_void) {
    let mut wakers = lock(&WAKERS);
    let waker = wakers.waiting.remove(&ticket.addr());
    wakers.due.extend(waker);
    ONE_IS_DUE.notify_one();
}

/// For a callback that is left with a value of the program's.
pub(crate) fn drop_on_another_thread(value: impl Send + Sync + 'static) {
    struct Dropper<T>(T);

    impl<T> Wake for Dropper<T> {
        fn wake(self: Arc<Self>) {}
    }

    let mut wakers = lock(&WAKERS);
    wakers.due.push_back(Arc::new(Dropper(value)).into());
    // Without a thread, it waits for the next one.
    let _ = wakers.keep_a_thread_free();
    ONE_IS_DUE.notify_one();
}

impl Wakers {
    fn keep_a_thread_free(&mut self) -> std::io::Result<()> {
        if self.free_threads == 0 {
            std::thread::Builder::new().name("cl-info waker".to_owned()).spawn(wake_tasks)?;
            self.free_threads += 1;
        }
        Ok(())
    }
}

fn wake_tasks() {
    let mut locked = lock(&WAKERS);
    loop {
        locked = (ONE_IS_DUE.wait_timeout_while(locked, IDLE_LIFE, |it| it.due.is_empty()))
            .unwrap_or_else(PoisonError::into_inner)
            .0;
        let waker = locked.due.pop_front();
        let others_wait = !locked.waiting.is_empty() || !locked.due.is_empty();
        if waker.is_none() && others_wait && locked.free_threads == 1 {
            continue;
        }
        locked.free_threads -= 1;
        let Some(waker) = waker else { return };
        if others_wait {
            // Without another thread, they wait for this one.
            let _ = locked.keep_a_thread_free();
        }
        drop(locked);
        // Dropping a panic's payload could raise another.
        std::mem::forget(catch_unwind(AssertUnwindSafe(|| waker.wake())));
        locked = lock(&WAKERS);
        locked.free_threads += 1;
    }
}
