//! Keeps commands and mappings apart.
//!
//! A mapping is a Rust slice over memory that commands can write. Clones, sub-buffers and images
//! all reach that memory, from any thread and queue, so the borrow checker cannot guard it. They
//! share one [`Storage`] instead.

use crate::{Error, Event, Result};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

const MAPPED: usize = usize::MAX;

#[derive(Default)]
pub(super) struct Storage {
    /// How many threads are enqueueing a command, or `MAPPED`.
    users: AtomicUsize,
    /// The commands that may still be running.
    pending: Mutex<Vec<Event>>,
}

/// While this lives, no mapping can begin.
pub(super) struct Use<'a>(&'a Storage);

/// While this lives, no command runs and no other mapping can begin.
pub(super) struct Exclusive(Arc<Storage>);

impl Storage {
    #[inline]
    pub(super) fn require_unmapped(&self) -> Result<()> {
        if self.users.load(Ordering::Acquire) == MAPPED { Err(mapped()) } else { Ok(()) }
    }

    pub(super) fn begin_use(&self) -> Result<Use<'_>> {
        let mut users = 0;
        while let Err(now) =
            self.users.compare_exchange(users, users + 1, Ordering::Acquire, Ordering::Acquire)
        {
            if now == MAPPED {
                return Err(mapped());
            }
            users = now;
        }
        Ok(Use(self))
    }

    /// Shuts out new commands, and waits for the earlier ones on every queue.
    pub(super) fn begin_mapping(self: &Arc<Self>) -> Result<Exclusive> {
        match self.users.compare_exchange(0, MAPPED, Ordering::Acquire, Ordering::Acquire) {
            Ok(_) => {}
            Err(MAPPED) => return Err(mapped()),
            Err(_) => {
                return Err(Error::invalid(
                    "another thread is using the memory, so it cannot be mapped",
                ));
            }
        }
        let exclusive = Exclusive(self.clone());
        let mut pending = self.pending();
        for event in pending.iter() {
            event.wait().or_else(|error| if event.has_ended() { Ok(()) } else { Err(error) })?;
        }
        pending.clear();
        Ok(exclusive)
    }

    fn pending(&self) -> MutexGuard<'_, Vec<Event>> {
        self.pending.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Use<'_> {
    /// Makes later mappings wait for this command.
    pub(super) fn record(&self, event: &Event) {
        let mut pending = self.0.pending();
        // Only a full list is swept, and then given as much room again, so the cost stays constant.
        if pending.len() == pending.capacity() {
            pending.retain(|event| !event.has_ended());
            let left = pending.len();
            pending.reserve(left);
        }
        pending.push(event.clone());
    }
}

impl Drop for Use<'_> {
    fn drop(&mut self) {
        self.0.users.fetch_sub(1, Ordering::Release);
    }
}

impl Drop for Exclusive {
    fn drop(&mut self) {
        self.0.users.store(0, Ordering::Release);
    }
}

#[cold]
fn mapped() -> Error {
    Error::invalid(
        "the memory is mapped, perhaps through a sub-buffer or its parent: drop the mapping first",
    )
}
