//! The checks and records that go with every command on a memory object.

use super::host::has_own_memory;
use super::passage::Passage;
use super::staging::Background;
use super::storage::Claim;
use super::uses::Purpose;
use crate::context::same_context;
use crate::event::Submit;
use crate::event::submit::enqueue;
use crate::in_flight::{self, Footprint};
use crate::quirks::Quirk;
use crate::{Error, Event, Memory, Result, sys};

/// A transfer that has been enqueued, and the thread that moves its bytes if it has one.
pub(super) type Started = (Event, Option<Background>);

impl Memory {
    pub(super) fn require_context_of(&self, on: Submit<'_>) -> Result<()> {
        same_context(on.queue.own_context(), self.own_context(), "the memory object")
    }

    /// The right to enqueue a command on these `bytes`, unless the object is foreign or they are mapped.
    fn begin(&self, on: Submit<'_>, bytes: Footprint, writes: bool) -> Result<Claim> {
        self.require_context_of(on)?;
        let claim = self.storage().claim(self.touch(bytes), writes, Purpose::Command)?;
        self.follow_clearing(on.queue).map(|()| claim)
    }

    /// Runs `enqueue`, whose command reads or `writes` these `bytes`.
    pub(super) fn start(
        &self,
        on: Submit<'_>,
        bytes: Footprint,
        writes: bool,
        enqueue: &mut dyn FnMut() -> Result<Event>,
    ) -> Result<Event> {
        let _claim = self.begin(on, bytes, writes)?;
        enqueue().inspect(|event| on.queue.in_flight().record(event.command(), self.touch(bytes)))
    }

    /// As `start`, for a copy of these `bytes` to those of `target`. Drivers see overlap only in part.
    pub(super) fn start_copy(
        &self,
        on: Submit<'_>,
        bytes: Footprint,
        (target, target_bytes): (&Self, Footprint),
        enqueue: &mut dyn FnMut() -> Result<Event>,
    ) -> Result<Event> {
        if self.touch(bytes).overlaps(&target.touch(target_bytes)) {
            return Err(Error::invalid("the source and the target of the copy overlap"));
        }
        self.start(on, bytes, false, &mut || target.start(on, target_bytes, true, enqueue))
    }

    /// Enqueues `passage`, which is these `bytes`.
    ///
    /// # Safety
    /// As for [`Passage::enqueue`], until the event has ended and the [`Background`] is dropped.
    pub(super) unsafe fn start_transfer(
        &self,
        on: Submit<'_>,
        bytes: Footprint,
        passage: &Passage,
    ) -> Result<Started> {
        self.storage().flags.host_access.require(passage.writes())?;
        let claim = self.begin(on, bytes, passage.writes())?;
        // SAFETY: passed on from the caller.
        let (event, background) = unsafe {
            if passage.bytes() == 0 {
                (on.marker()?, None)
            } else if let Some((event, thread)) = self.stage_in_background(on, passage, &claim) {
                (event, Some(thread))
            } else {
                (on.started(&mut |call| passage.enqueue(call))?, None)
            }
        };
        on.queue.in_flight().record(event.command(), self.touch(bytes));
        Ok((event, background))
    }

    /// As `begin`, for a transfer that will be waited for.
    pub(super) fn begin_blocking(
        &self,
        on: Submit<'_>,
        bytes: Footprint,
        passage: &Passage,
    ) -> Result<Claim> {
        self.storage().flags.host_access.require(passage.writes())?;
        let claim = self.begin(on, bytes, passage.writes())?;
        if on.queue.in_flight().is_out_of_order() {
            in_flight::wait_for(self.own_context().as_raw(), &self.touch(bytes))?;
        }
        Ok(claim)
    }

    /// Moves `passage`, which is these `bytes`, and blocks until that is done.
    ///
    /// # Safety
    /// As for [`Passage::enqueue`].
    pub(super) unsafe fn transfer_now(
        &self,
        on: Submit<'_>,
        bytes: Footprint,
        passage: &Passage,
    ) -> Result<()> {
        let claim = self.begin_blocking(on, bytes, passage)?;
        match passage.bytes() {
            0 => on.wait_for_turn(),
            // SAFETY: passed on from the caller.
            _ => unsafe { self.move_now(on, bytes, passage, &claim) },
        }
    }

    /// Enqueues moving it to the queue's device, so that a later command there need not wait for that.
    /// Its contents stay as they are. It needs OpenCL 1.2.
    pub fn migrate<'a>(&self, queue: impl Into<Submit<'a>>) -> Result<Event> {
        self.migrate_with(queue.into(), 0)
    }

    /// As [`migrate`](Self::migrate), to the host's memory.
    pub fn migrate_to_host<'a>(&self, queue: impl Into<Submit<'a>>) -> Result<Event> {
        self.migrate_with(queue.into(), sys::CL_MIGRATE_MEM_OBJECT_HOST.into())
    }

    fn migrate_with(&self, on: Submit<'_>, flags: u64) -> Result<Event> {
        let (raw, all) = (self.cl_mem(), self.own_bytes());
        let (driver, devices) = (self.driver(), self.own_context().members());
        let races = driver.has(Quirk::MigrationRacesWithCommands);
        if races && !devices.iter().any(|device| has_own_memory(device))
            || driver.has(Quirk::MigrationCrashes)
        {
            return self.start(on, all, true, &mut || on.marker());
        }
        if races {
            driver.serialize_commands();
        }
        // SAFETY: the list is one live object.
        self.start(on, all, true, &mut || unsafe {
            enqueue!(on, clEnqueueMigrateMemObjects(1, &raw, flags))
        })
    }
}
