//! Large transfers through reused pinned memory.
//!
//! A driver moves ordinary memory by copying it to pinned memory on one thread, which is several
//! times slower than the bus. A pool of threads does the same in parallel, once the commands that the
//! transfer follows have ended. Whenever that cannot be done, the driver's own call is made.

mod background;
mod chunks;
mod copy_pool;
mod relay;
mod settings;

pub(super) use background::{Background, Runner};
pub use settings::Staging;

use crate::calls::{HostBytes, HostCopy, Operation};
use crate::event::Target;
use crate::memory::host_allocated::HostAllocated;
use crate::track::{Lock, Rank, Request, Touch};
use crate::{Context, Device, Memory, Result};
use copy_pool::{CHUNKS_EACH, CopyPool};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

/// Below this, waking the threads costs as much as they gain.
pub(crate) const SMALLEST: usize = 4 << 20;
/// Pinning a byte takes about as long as staging saves on so many.
const PAYBACK: usize = 8;

/// A context's staging.
pub(crate) struct Stager {
    /// The settings' own, where every transfer can read it without the lock.
    is_forced: AtomicBool,
    /// How many transfers have a thread of their own.
    in_background: AtomicUsize,
    state: Lock<State>,
}

#[derive(Default)]
struct State {
    settings: Staging,
    /// Asking the machine for its threads reads files, so the answer is kept.
    shape: Option<Option<(usize, usize)>>,
    pool: Option<Arc<CopyPool>>,
    /// The bytes that a pool would have moved so far.
    missed: usize,
}

/// What to do with one transfer.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Plan {
    Plain,
    /// A pool is worth having by now, and this transfer is too small to pay for it.
    PlainThenStartPool,
    Staged,
}

impl Stager {
    pub(crate) fn new() -> Self {
        let state = Lock::with_default(Rank::List);
        Self { is_forced: AtomicBool::new(false), in_background: AtomicUsize::new(0), state }
    }

    fn set(&self, settings: Staging) {
        let earlier =
            std::mem::replace(&mut *self.state.lock(), State { settings, ..State::default() });
        self.is_forced.store(settings.is_forced, Relaxed);
        drop(earlier);
    }

    pub(crate) fn is_forced(&self) -> bool {
        self.is_forced.load(Relaxed)
    }

    /// Whether `device` is treated as one with memory of its own.
    pub(crate) fn suits(&self, device: &Device) -> bool {
        self.is_forced() || device.has_own_memory()
    }

    /// Whether the host's bytes reach the target's device faster through pinned memory.
    pub(crate) fn gains_by_pinning(&self, target: &Target<'_>) -> bool {
        self.is_forced() || target.context.host_allocated(target.device) == HostAllocated::Pinned
    }

    pub(super) fn plan(&self, target: &Target<'_>, copy: &HostCopy) -> Plan {
        match self.plan_by_size(target, copy) {
            plan if plan != Plan::Plain && self.gains_by_pinning(target) => plan,
            _ => Plan::Plain,
        }
    }

    fn plan_by_size(&self, target: &Target<'_>, copy: &HostCopy) -> Plan {
        let may_gain = self.is_forced()
            || copy.bytes() >= SMALLEST
                && target.device.has_own_memory()
                && !target.context.shared().pinned_ranges.contains(copy.host.start());
        // Other code may have given an adopted out-of-order queue barriers that we know nothing of.
        if !may_gain || !(target.timeline.is_in_order() || target.may_be_bypassed) {
            return Plan::Plain;
        }
        let mut state = self.state.lock();
        let settings = state.settings;
        let Some((threads, chunk)) = *state.shape.get_or_insert_with(|| settings.shape()) else {
            return Plan::Plain;
        };
        // About how many times slower than usual the driver's own call would be.
        let weight = match copy.host {
            HostBytes::Target(_) => 1,
            HostBytes::Source(_) => 2,
            HostBytes::Fresh(_) => 8,
        };
        let worth = copy.bytes().saturating_mul(weight);
        let price = PAYBACK * CHUNKS_EACH * threads * chunk;
        state.missed = state.missed.saturating_add(worth);
        match &state.pool {
            _ if self.is_forced() => Plan::Staged,
            Some(pool) if pool.chunks().count() < 2 * CHUNKS_EACH => Plan::Plain,
            Some(pool) if pool.chunks().are_pinned() => Plan::Staged,
            _ if worth >= price => Plan::Staged,
            None if state.missed >= price => Plan::PlainThenStartPool,
            _ => Plan::Plain,
        }
    }
}

/// The context's pool of threads, which is started if need be.
fn copy_pool(context: &Context, device: &Device) -> Option<Arc<CopyPool>> {
    let pinner = context
        .pinner(device)
        .inspect_err(|error| log::warn!("nothing is staged: {error}"))
        .ok()?;
    let mut state = context.shared().stager.state.lock();
    let (threads, chunk) = state.shape??;
    Some(
        state
            .pool
            .get_or_insert_with(|| Arc::new(CopyPool::start(&pinner, threads, chunk)))
            .clone(),
    )
}

impl Plan {
    /// Stages a blocking transfer if that is the plan, and gives whether it has been made.
    ///
    /// # Safety
    /// As for [`Memory::transfer_now`].
    pub(super) unsafe fn stage(
        self,
        target: &mut Target<'_>,
        memory: &Memory,
        touch: Touch<'_>,
        copy: HostCopy,
    ) -> Result<bool> {
        let pool =
            (self == Self::Staged).then(|| copy_pool(target.context, target.device)).flatten();
        let Some(pool) = pool else { return Ok(false) };
        target.wait_until_idle()?;
        let operation = Operation::Transfer(memory.raw(), copy);
        let request =
            Request { operation, role: super::role(&copy), after: &[], touches: &[touch] };
        // SAFETY: passed on from the caller.
        let work = || unsafe { pool.try_transfer(target.timeline, memory.raw(), &copy) };
        target.timeline.instead_of_command(&request, work)
    }

    pub(super) fn after_plain_transfer(self, target: &Target<'_>) {
        if self == Self::PlainThenStartPool {
            copy_pool(target.context, target.device);
        }
    }
}
