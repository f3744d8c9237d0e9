//! Moving bytes between the host and a buffer or an image.

pub(crate) mod pending;
pub(crate) mod staging;

use crate::calls::{Footprint, HostCopy, Operation};
use crate::event::Target;
use crate::track::{Effect, Part, Request, Role, Touch, TrackedEvent};
use crate::{Memory, Result};
use staging::Background;

fn role(copy: &HostCopy) -> Role<'static> {
    if copy.writes() { Role::HostWrite } else { Role::HostRead }
}

/// For each function here, `copy` moves just these `bytes`, which the object has. Its host memory stays
/// valid, and is left alone, until the command has ended.
impl Memory {
    /// The bytes as a part of the allocation, if the host may use them so.
    fn part_for_host(
        &self,
        target: &Target<'_>,
        bytes: Footprint,
        copy: &HostCopy,
    ) -> Result<Part> {
        self.storage().flags.host_access.require(copy.writes())?;
        let part = self.part(target, bytes)?;
        // This is found again as the command is enqueued, but there may be a long wait before that.
        self.storage().allocation.require_unmapped(&self.touch_of(&part, copy)).map(|()| part)
    }

    fn touch_of<'a>(&'a self, part: &'a Part, copy: &HostCopy) -> Touch<'a> {
        self.touch(part, if copy.writes() { Effect::Overwrite } else { Effect::Read })
    }

    /// Makes the transfer, and blocks until it has ended.
    ///
    /// # Safety
    /// See above.
    pub(crate) unsafe fn transfer_now(
        &self,
        mut target: Target<'_>,
        bytes: Footprint,
        copy: HostCopy,
    ) -> Result<()> {
        let part = self.part_for_host(&target, bytes, &copy)?;
        if copy.bytes() == 0 {
            return target.wait_for_turn();
        }
        let touch = self.touch_of(&part, &copy);
        target.blocking(&touch, |mut target| {
            let plan = target.context.shared().stager.plan(&target, &copy);
            // SAFETY: passed on from the caller.
            if unsafe { plan.stage(&mut target, self, touch, copy) }? {
                return Ok(());
            }
            // SAFETY: passed on from the caller.
            if unsafe { self.block_in_driver(&mut target, touch, copy) }? {
                plan.after_plain_transfer(&target);
                return Ok(());
            }
            // SAFETY: passed on from the caller.
            let event = unsafe {
                target.submit(Operation::Transfer(self.raw(), copy), role(&copy), &[touch])
            }?;
            event.command.wait_alone()?;
            plan.after_plain_transfer(&target);
            if copy.writes() {
                Ok(())
            } else {
                touch.allocation.require_intact(&part, target.timeline)
            }
        })
    }

    /// Makes the transfer with a call that blocks, if that is faster, and gives whether it has been made.
    ///
    /// # Safety
    /// See above.
    unsafe fn block_in_driver(
        &self,
        target: &mut Target<'_>,
        touch: Touch<'_>,
        copy: HostCopy,
    ) -> Result<bool> {
        let timeline = target.timeline;
        // The call holds the queue's lock, and a driver may make it wait for commands on an alias.
        if !timeline.tracker().remedies().blocks_in_transfers() || touch.allocation.has_aliases() {
            return Ok(false);
        }
        target.wait_until_idle()?;
        let operation = Operation::Transfer(self.raw(), copy.blocking());
        let request = Request { operation, role: role(&copy), after: &[], touches: &[touch] };
        timeline.instead_of_command(&request, || {
            // SAFETY: passed on from the caller. The queue is idle.
            let enqueued = unsafe { timeline.start_untracked(operation) };
            // After a failure, the transfer is made again as a command, which reports it.
            enqueued.and_then(|enqueued| timeline.wait_untracked(enqueued)).is_ok()
        })
    }

    /// Enqueues the transfer as one command.
    ///
    /// # Safety
    /// See above.
    pub(crate) unsafe fn start_transfer(
        &self,
        mut target: Target<'_>,
        bytes: Footprint,
        copy: HostCopy,
    ) -> Result<TrackedEvent> {
        let part = self.part_for_host(&target, bytes, &copy)?;
        if copy.bytes() == 0 {
            return target.marker();
        }
        let touch = self.touch_of(&part, &copy);
        target.follow_conflicts(&touch)?;
        // SAFETY: passed on from the caller.
        unsafe { target.submit(Operation::Transfer(self.raw(), copy), role(&copy), &[touch]) }
    }

    /// As `start_transfer`, by a thread of its own if that is faster and it `may_be_staged`.
    ///
    /// # Safety
    /// See above. The host's memory is also left alone until the [`Background`] is dropped.
    unsafe fn start_fastest_transfer(
        &self,
        mut target: Target<'_>,
        bytes: Footprint,
        copy: HostCopy,
        may_be_staged: bool,
    ) -> Result<(TrackedEvent, Option<Background>)> {
        let Some(runner) =
            may_be_staged.then(|| staging::Runner::start(&target, self, &copy)).flatten()
        else {
            // SAFETY: passed on from the caller.
            return Ok((unsafe { self.start_transfer(target, bytes, copy) }?, None));
        };
        let part = self.part_for_host(&target, bytes, &copy)?;
        let touch = self.touch_of(&part, &copy);
        target.follow_conflicts(&touch)?;
        // SAFETY: passed on from the caller.
        let (event, background) = unsafe { runner.submit(target, touch, role(&copy), copy) }?;
        Ok((event, Some(background)))
    }
}
