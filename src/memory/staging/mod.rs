//! Large transfers through reused pinned memory.
//!
//! A driver moves ordinary memory by copying it to pinned memory on one thread, which is several
//! times slower than the bus. A crew of threads does the same in parallel, for a private queue, once
//! the commands that the transfer follows have ended. Whenever that cannot be done, the driver's
//! own call is.

mod background;
mod chunks;
mod crew;
mod relay;
mod settings;

pub(super) use background::Background;
pub use settings::Staging;

use super::host::has_own_memory;
use super::passage::Passage;
use super::storage::Claim;
use super::window::is_mapped;
use crate::event::Submit;
use crate::in_flight::Footprint;
use crate::sync::lock;
use crate::{Device, Memory, Queue, Result};
use crew::{CHUNKS_EACH, Crew};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

/// Below this, waking the threads costs as much as they gain.
const SMALLEST: usize = 4 << 20;
/// Pinning a byte takes about as long as staging saves on so many.
const PAYBACK: usize = 8;

/// A context's staging.
#[derive(Default)]
pub(super) struct Stager {
    /// The settings' own, where every transfer can read it without the lock.
    is_forced: AtomicBool,
    /// How many transfers have a thread of their own.
    in_background: AtomicUsize,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    settings: Staging,
    /// Asking the machine for its threads reads files, so the answer is kept.
    shape: Option<Option<(usize, usize)>>,
    crew: Option<Arc<Crew>>,
    /// The bytes that a crew would have moved so far.
    missed: usize,
}

/// What to do with one transfer.
enum Plan {
    Plain,
    /// A crew is worth having by now, and this transfer is too small to pay for it.
    PlainThenHire,
    Staged,
}

impl Stager {
    fn set(&self, settings: Staging) {
        let earlier =
            std::mem::replace(&mut *lock(&self.state), State { settings, ..State::default() });
        self.is_forced.store(settings.is_forced, Relaxed);
        drop(earlier);
    }

    #[inline]
    pub(super) fn is_forced(&self) -> bool {
        self.is_forced.load(Relaxed)
    }

    /// Whether the host's bytes should reach `device` through pinned memory.
    pub(super) fn suits(&self, device: &Device) -> bool {
        self.is_forced() || has_own_memory(device)
    }

    #[inline]
    fn may_gain(&self, device: &Device, passage: &Passage) -> bool {
        self.is_forced()
            || passage.bytes() >= SMALLEST
                && has_own_memory(device)
                && !is_mapped(passage.host.start())
    }

    /// `weight` is how many times slower than usual the driver's own call would be.
    fn plan(&self, bytes: usize, weight: usize) -> Plan {
        let mut state = lock(&self.state);
        let (settings, is_forced) = (state.settings, self.is_forced());
        let Some((threads, chunk)) = *state.shape.get_or_insert_with(|| settings.shape()) else {
            return Plan::Plain;
        };
        let (worth, price) =
            (bytes.saturating_mul(weight), PAYBACK * CHUNKS_EACH * threads * chunk);
        state.missed = state.missed.saturating_add(worth);
        match &state.crew {
            _ if is_forced => Plan::Staged,
            Some(crew) if crew.chunks().count() < 2 * CHUNKS_EACH => Plan::Plain,
            Some(crew) if crew.chunks().are_pinned() => Plan::Staged,
            _ if worth >= price => Plan::Staged,
            None if state.missed >= price => Plan::PlainThenHire,
            _ => Plan::Plain,
        }
    }

    fn crew(&self, private: &Queue) -> Option<Arc<Crew>> {
        let mut state = lock(&self.state);
        let (threads, chunk) = state.shape??;
        Some(
            state.crew.get_or_insert_with(|| Arc::new(Crew::hire(private, threads, chunk))).clone(),
        )
    }
}

impl Memory {
    /// Moves `passage`, which is these `bytes` and has this `claim`, and blocks until that is done.
    ///
    /// # Safety
    /// As for [`Passage::enqueue`].
    pub(super) unsafe fn move_now(
        &self,
        on: Submit<'_>,
        bytes: Footprint,
        passage: &Passage,
        claim: &Claim,
    ) -> Result<()> {
        let (context, device) = (self.own_context(), on.queue.own_device());
        let stager = &context.resources().stager;
        let plan = match stager.may_gain(device, passage) {
            true => stager.plan(passage.bytes(), passage.host.weight()),
            false => Plan::Plain,
        };
        if let Plan::Staged = plan
            && let Ok(private) = context.private_queue(device)
            && let Some(crew) = stager.crew(&private)
        {
            on.wait_for_turn()?;
            // Other threads may have enqueued commands on these bytes meanwhile.
            let is_next =
                claim.begin_staging() && !on.queue.in_flight().is_busy_with(&self.touch(bytes));
            // SAFETY: passed on from the caller.
            if is_next && unsafe { crew.transfer(&private, passage) }.is_ok() {
                return Ok(());
            }
            claim.end_staging();
        }
        // SAFETY: passed on from the caller.
        on.completed(passage.writes(), &mut |call| unsafe { passage.enqueue(call) })?;
        if let Plan::PlainThenHire = plan
            && let Ok(private) = context.private_queue(device)
        {
            stager.crew(&private);
        }
        Ok(())
    }
}
