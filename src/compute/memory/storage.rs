//! Keeps commands and mappings apart.
//!
//! A mapping is a Rust slice over memory that commands can write. Clones, sub-buffers and images
//! all reach that memory, from any thread and queue, so the borrow checker cannot guard it. They
//! share one [`Storage`] instead.

use crate::{Error, Result};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

const MAPPED: usize = usize::MAX;

#[derive(Default)]
pub(super) struct Storage {
    /// How many threads are enqueueing a command, or `MAPPED`.
    users: AtomicUsize,
}

/// While this lives, no mapping can begin.
pub(super) struct Use<'a>(&'a Storage);

/// While this lives, no command and no other mapping can begin.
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

    pub(super) fn begin_mapping(self: &Arc<Self>) -> Result<Exclusive> {
        match self.users.compare_exchange(0, MAPPED, Ordering::Acquire, Ordering::Acquire) {
            Ok(_) => Ok(Exclusive(self.clone())),
            Err(MAPPED) => Err(mapped()),
            Err(_) => {
                Err(Error::invalid("another thread is using the memory, so it cannot be mapped"))
            }
        }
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
