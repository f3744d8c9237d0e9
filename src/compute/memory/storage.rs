//! Keeps commands and mappings apart, byte by byte.
//!
//! A mapping is a Rust slice over memory that commands can write. Clones, sub-buffers and images
//! all reach that memory, from any thread and queue, so the borrow checker cannot guard it. They
//! share one [`Storage`] instead, and each use of it makes a [`Claim`].

use super::flags::Flags;
use super::given::Owner;
use super::shadow::Shadow;
use super::uses::{Key, Purpose, Use, Uses};
use crate::in_flight::Touch;
use crate::loader::Turn;
use crate::sync::lock;
use crate::{Error, Event, Queue, Result};
use cl_info_derive::on_demand;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};

#[derive(Default)]
pub(super) struct Storage {
    pub(super) flags: Flags,
    /// Whether a launch has to look at `state`.
    needs_care: Care,
    /// Whether a sub-buffer or an image has ever been made over it.
    pub(super) has_aliases: AtomicBool,
    /// Whether a mapping for writing has ever been dropped without being waited for.
    pub(super) has_abandoned_mapping: AtomicBool,
    state: Mutex<State>,
    staging_ended: Condvar,
    pub(super) shadow: Mutex<Option<Shadow>>,
    _given: Option<Arc<Owner>>,
}

/// A flag that is counted while it is set.
#[derive(Default)]
struct Care(AtomicBool);

static IN_NEED_OF_CARE: AtomicUsize = AtomicUsize::new(0);

/// Mostly false, which spares a launch a cache miss for each of its buffers.
#[inline]
pub(in crate::compute) fn any_needs_care() -> bool {
    IN_NEED_OF_CARE.load(Ordering::Acquire) > 0
}

impl Care {
    /// One thread calls this at a time.
    fn set(&self, is_needed: bool) {
        if self.0.load(Ordering::Relaxed) != is_needed {
            self.0.store(is_needed, Ordering::Release);
            match is_needed {
                true => IN_NEED_OF_CARE.fetch_add(1, Ordering::Release),
                false => IN_NEED_OF_CARE.fetch_sub(1, Ordering::Release),
            };
        }
    }
}

impl Drop for Care {
    fn drop(&mut self) {
        self.set(false);
    }
}

#[derive(Default)]
struct State {
    uses: Uses,
    /// The fill that wipes an earlier user's bytes, until it is seen to have ended.
    clearing: Option<Event>,
}

/// While this lives, no use that conflicts with it can begin.
pub(super) struct Claim {
    storage: Arc<Storage>,
    key: Key,
}

impl Storage {
    pub(super) fn new(flags: Flags, given: Option<Arc<Owner>>) -> Self {
        Self { flags, _given: given, ..Self::default() }
    }

    pub(super) fn claim(
        self: &Arc<Self>,
        touch: Touch,
        writes: bool,
        purpose: Purpose,
    ) -> Result<Claim> {
        let new = Use::new(touch, writes, purpose);
        let mut state = self.after_staging(&new);
        if state.uses.conflict(&new, Purpose::Mapping) {
            return Err(mapped());
        }
        if purpose == Purpose::Mapping && state.uses.conflict(&new, Purpose::Command) {
            return Err(Error::invalid(
                "another thread is using the memory, so it cannot be mapped",
            ));
        }
        let key = state.uses.add(new);
        self.publish(&state);
        Ok(Claim { storage: self.clone(), key })
    }

    /// Keeps claims from beginning until the result is dropped, unless a thread is at work on a touch that `matters`.
    #[on_demand]
    pub(super) fn freeze(&self, matters: &dyn Fn(&Touch) -> bool) -> Option<impl Sized + use<'_>> {
        let state = lock(&self.state);
        state.uses.iter().all(|it| it.is_resting || !matters(&it.touch)).then_some(state)
    }

    fn after_staging(&self, new: &Use) -> MutexGuard<'_, State> {
        let is_staging = |state: &mut State| state.uses.conflict(new, Purpose::Staging);
        (self.staging_ended.wait_while(lock(&self.state), is_staging))
            .unwrap_or_else(PoisonError::into_inner)
    }

    fn publish(&self, state: &State) {
        let needs_care = state.clearing.is_some()
            || state.uses.has(Purpose::Mapping)
            || state.uses.has(Purpose::Staging);
        self.needs_care.set(needs_care);
    }

    #[inline]
    pub(super) fn needs_care(&self) -> bool {
        self.needs_care.0.load(Ordering::Acquire)
    }

    /// What a launch does in place of a claim.
    #[cold]
    pub(super) fn admit_launch(&self, queue: &Queue, touch: Touch, writes: bool) -> Result<()> {
        let launch = Use::new(touch, writes, Purpose::Command);
        // A launch that has the driver's turn would keep the staging threads from ending.
        let state = if Turn::is_held() { lock(&self.state) } else { self.after_staging(&launch) };
        if state.uses.conflict(&launch, Purpose::Mapping) {
            return Err(mapped());
        }
        drop(state);
        self.follow_clearing(queue)
    }

    pub(super) fn set_clearing(&self, clearing: Option<Event>) {
        let mut state = lock(&self.state);
        let earlier = std::mem::replace(&mut state.clearing, clearing);
        self.publish(&state);
        drop((state, earlier));
    }

    /// Sees that the queue's next commands come after the clearing, if there is one.
    pub(super) fn follow_clearing(&self, queue: &Queue) -> Result<()> {
        let clearing = self.needs_care().then(|| lock(&self.state).clearing.clone());
        let Some(clearing) = clearing.flatten() else { return Ok(()) };
        if clearing.command().has_ended() {
            return clearing.wait().map(|()| self.set_clearing(None));
        }
        let record = queue.in_flight();
        if clearing.in_flight().is_some_and(|it| Arc::ptr_eq(it, record))
            && !record.is_out_of_order()
        {
            return Ok(());
        }
        queue.after(&[&clearing]).barrier().map(drop)
    }
}

impl Claim {
    /// A mapping rests between the calls that begin and end it.
    pub(super) fn set_resting(&self, is_resting: bool) {
        let mut state = lock(&self.storage.state);
        let own = state.uses.get(self.key);
        state.uses.replace(Use { is_resting, ..own });
    }

    /// Turns a command's claim to [`Purpose::Staging`], unless another is in the way.
    pub(super) fn begin_staging(&self) -> bool {
        let mut state = lock(&self.storage.state);
        let staged = Use { purpose: Purpose::Staging, ..state.uses.get(self.key) };
        let is_free = !(state.uses.conflict(&staged, Purpose::Command)
            || state.uses.conflict(&staged, Purpose::Mapping)
            || state.uses.conflict(&staged, Purpose::Staging));
        if is_free {
            state.uses.replace(staged);
            self.storage.publish(&state);
        }
        is_free
    }

    /// Turns it back, so that it may wait for other commands.
    pub(super) fn end_staging(&self) {
        let mut state = lock(&self.storage.state);
        let own = state.uses.get(self.key);
        state.uses.replace(Use { purpose: Purpose::Command, ..own });
        self.storage.publish(&state);
        self.storage.staging_ended.notify_all();
    }
}

impl Drop for Claim {
    fn drop(&mut self) {
        let mut state = lock(&self.storage.state);
        let purpose = state.uses.remove(self.key).map(|own| own.purpose);
        self.storage.publish(&state);
        if purpose == Some(Purpose::Staging) {
            self.storage.staging_ended.notify_all();
        }
    }
}

#[cold]
fn mapped() -> Error {
    Error::invalid(
        "the memory is mapped, perhaps through a sub-buffer or its parent: drop the mapping first",
    )
}
