//! Keeps commands and mappings apart, byte by byte.
//!
//! A mapping is a Rust slice over memory that commands can write. Clones, sub-buffers and images
//! all reach that memory, from any thread and queue, so the borrow checker cannot guard it. They
//! share one [`Storage`] instead, and each use of it makes a [`Claim`].

use super::clearing::Clearing;
use super::flags::Flags;
use super::given::Owner;
use super::shadow::Shadow;
use super::uses::{Key, Purpose, Use, Uses};
use crate::in_flight::Touch;
use crate::loader::DriverLock;
use crate::sync::lock;
use crate::{Error, Result};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};

#[derive(Default)]
pub(super) struct Storage {
    pub(super) flags: Flags,
    /// Whether a launch has to look at `uses`.
    needs_care: Care,
    /// Whether a sub-buffer or an image has ever been made over it.
    pub(super) has_aliases: AtomicBool,
    /// Whether a mapping for writing has ever been dropped without being waited for.
    pub(super) has_abandoned_mapping: AtomicBool,
    uses: Mutex<Uses>,
    staging_ended: Condvar,
    /// Until it is seen to have ended.
    pub(super) clearing: Mutex<Option<Clearing>>,
    pub(super) shadow: Mutex<Option<Shadow>>,
    _given: Option<Arc<Owner>>,
}

/// A flag that is counted while it is set.
#[derive(Default)]
struct Care(AtomicBool);

static IN_NEED_OF_CARE: AtomicUsize = AtomicUsize::new(0);

/// Mostly false, which spares a launch a cache miss for each of its buffers.
#[inline]
pub(crate) fn any_needs_care() -> bool {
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
        let mut uses = self.after_staging(&new);
        if uses.conflict(&new, Purpose::Mapping) {
            return Err(mapped());
        }
        if purpose == Purpose::Mapping && uses.conflict(&new, Purpose::Command) {
            return Err(Error::invalid(
                "another thread is using the memory, so it cannot be mapped",
            ));
        }
        let key = uses.add(new);
        self.publish(&uses);
        Ok(Claim { storage: self.clone(), key })
    }

    /// Keeps claims from beginning until the result is dropped, unless a thread is at work on a touch that `matters`.
    pub(super) fn freeze(&self, matters: &dyn Fn(&Touch) -> bool) -> Option<impl Sized + use<'_>> {
        let uses = lock(&self.uses);
        uses.iter().all(|it| it.is_resting || !matters(&it.touch)).then_some(uses)
    }

    fn after_staging(&self, new: &Use) -> MutexGuard<'_, Uses> {
        let is_staging = |uses: &mut Uses| uses.conflict(new, Purpose::Staging);
        (self.staging_ended.wait_while(lock(&self.uses), is_staging))
            .unwrap_or_else(PoisonError::into_inner)
    }

    fn publish(&self, uses: &Uses) {
        self.needs_care.set(uses.has(Purpose::Mapping) || uses.has(Purpose::Staging));
    }

    #[inline]
    pub(super) fn needs_care(&self) -> bool {
        self.needs_care.0.load(Ordering::Acquire)
    }

    /// What a launch does in place of a claim.
    #[cold]
    pub(super) fn admit_launch(&self, touch: Touch, writes: bool) -> Result<()> {
        let launch = Use::new(touch, writes, Purpose::Command);
        // A launch that has the driver's turn would keep the staging threads from ending.
        let uses =
            if DriverLock::is_held() { lock(&self.uses) } else { self.after_staging(&launch) };
        if uses.conflict(&launch, Purpose::Mapping) {
            return Err(mapped());
        }
        Ok(())
    }
}

impl Claim {
    /// A mapping rests between the calls that begin and end it.
    pub(super) fn set_resting(&self, is_resting: bool) {
        let mut uses = lock(&self.storage.uses);
        let own = uses.get(self.key);
        uses.replace(Use { is_resting, ..own });
    }

    /// Turns a command's claim to [`Purpose::Staging`], unless another is in the way.
    pub(super) fn begin_staging(&self) -> bool {
        let mut uses = lock(&self.storage.uses);
        let staged = Use { purpose: Purpose::Staging, ..uses.get(self.key) };
        let is_free = !(uses.conflict(&staged, Purpose::Command)
            || uses.conflict(&staged, Purpose::Mapping)
            || uses.conflict(&staged, Purpose::Staging));
        if is_free {
            uses.replace(staged);
            self.storage.publish(&uses);
        }
        is_free
    }

    /// Turns it back, so that it may wait for other commands.
    pub(super) fn end_staging(&self) {
        let mut uses = lock(&self.storage.uses);
        let own = uses.get(self.key);
        uses.replace(Use { purpose: Purpose::Command, ..own });
        self.storage.publish(&uses);
        self.storage.staging_ended.notify_all();
    }
}

impl Drop for Claim {
    fn drop(&mut self) {
        let mut uses = lock(&self.storage.uses);
        let purpose = uses.remove(self.key).map(|own| own.purpose);
        self.storage.publish(&uses);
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
