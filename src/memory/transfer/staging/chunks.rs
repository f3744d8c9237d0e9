//! A copy pool's pinned memory, which its transfers share equally.

use crate::memory::pinned::PinnedMemory;
use crate::sync::lock;
use crate::{Error, Result};
use std::sync::{Condvar, Mutex, PoisonError};

pub(crate) struct Chunks {
    /// The bytes of each.
    pub(crate) size: usize,
    state: Mutex<State>,
    has_news: Condvar,
}

struct State {
    idle: Vec<PinnedMemory>,
    /// How many are idle, lent, or still to be pinned.
    all: usize,
    unpinned: usize,
    shares: usize,
}

/// One transfer's right to borrow chunks.
pub(crate) struct Share<'a>(&'a Chunks);

impl Chunks {
    pub(crate) fn expecting(count: usize, size: usize) -> Self {
        let state = State { idle: Vec::new(), all: count, unpinned: count, shares: 0 };
        Self { size, state: Mutex::new(state), has_news: Condvar::new() }
    }

    /// Takes one of those that it expects, or the news that there is none.
    pub(crate) fn deliver(&self, chunk: Option<PinnedMemory>) {
        self.put(chunk);
        lock(&self.state).unpinned -= 1;
    }

    fn put(&self, chunk: Option<PinnedMemory>) {
        let mut state = lock(&self.state);
        state.all -= usize::from(chunk.is_none());
        state.idle.extend(chunk);
        self.has_news.notify_all();
    }

    pub(crate) fn are_pinned(&self) -> bool {
        lock(&self.state).unpinned == 0
    }

    /// How many there are or may come to be.
    pub(crate) fn count(&self) -> usize {
        lock(&self.state).all
    }

    pub(crate) fn share(&self) -> Share<'_> {
        lock(&self.state).shares += 1;
        Share(self)
    }
}

impl Share<'_> {
    /// Another chunk, unless the `held` ones are all that it may or can have now. With none held it
    /// waits, which is for no longer than a piece takes, or fails if there are too few to go round.
    pub(crate) fn borrow(&self, held: usize) -> Result<Option<PinnedMemory>> {
        let mut state = lock(&self.0.state);
        if held > 0 {
            return Ok((held < state.all / state.shares).then(|| state.idle.pop()).flatten());
        }
        let will_come = |state: &mut State| state.idle.is_empty() && state.shares <= state.all;
        let mut state =
            self.0.has_news.wait_while(state, will_come).unwrap_or_else(PoisonError::into_inner);
        state.idle.pop().map(Some).ok_or_else(|| Error::unsupported("no pinned memory is free"))
    }

    pub(crate) fn give_back(&self, chunk: PinnedMemory) {
        self.0.put(Some(chunk));
    }
}

impl Drop for Share<'_> {
    fn drop(&mut self) {
        lock(&self.0.state).shares -= 1;
    }
}
