//! Events that the host completes.

use crate::loader::{call, own};
use crate::spec::ExecutionStatus;
use crate::{Context, Event, Result, in_flight};
use std::sync::atomic::Ordering::Relaxed;

/// A gate that holds back the commands that wait for it, until the host opens it.
///
/// Dropping it opens it too. OpenCL can also fail a user event, but leaves the state of the context
/// undefined afterwards, so that is not offered.
#[derive(Debug)]
pub struct UserEvent {
    event: Event,
    closed: Option<in_flight::ClosedGate>,
}

impl UserEvent {
    /// A closed gate.
    pub fn new(context: &Context) -> Result<Self> {
        let closed = Some(in_flight::ClosedGate::new(context.driver()));
        // SAFETY: the context is live.
        let handle =
            unsafe { own!(context.driver(), clCreateUserEvent(context.as_raw()), clReleaseEvent) }?;
        Ok(Self { event: Event::new(handle, context, None), closed })
    }

    /// One that the library opens as soon as the commands ahead allow.
    pub(crate) fn that_opens_itself(context: &Context) -> Result<Self> {
        Self::new(context).inspect(|gate| gate.command().opens_itself.store(true, Relaxed))
    }

    /// Lets the commands that wait for it run.
    pub fn complete(mut self) -> Result<()> {
        self.open()
    }

    fn open(&mut self) -> Result<()> {
        let Some(_closed) = self.closed.take() else { return Ok(()) };
        let (driver, complete) = (self.command().driver(), ExecutionStatus::COMPLETE.raw());
        let _lock = driver.lock();
        // SAFETY: this is a live user event.
        let opened = unsafe { call!(driver, clSetUserEventStatus(self.as_raw(), complete)) };
        in_flight::run_what_is_free(driver);
        opened
    }
}

impl std::ops::Deref for UserEvent {
    type Target = Event;

    fn deref(&self) -> &Event {
        &self.event
    }
}

impl Drop for UserEvent {
    fn drop(&mut self) {
        if self.closed.is_some() && self.command().driver().require_thread().is_err() {
            let heir = Self { event: self.event.clone(), closed: self.closed.take() };
            return super::drop_on_another_thread((heir, in_flight::hold_exit()));
        }
        // Left closed, it would block its queues for ever. A failure leaves nothing to do.
        let _ = self.open();
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::in_flight::{Cooling, MOMENT};
    use std::sync::Arc;

    #[test]
    fn a_cooling_command_is_kept_until_a_moment_after_its_end() -> Result<()> {
        let gate = UserEvent::new(&Context::new(&crate::platforms()?[0].devices()?[0])?)?;
        let (cooling, start) = (Cooling::default(), std::time::Instant::now());
        let command = Arc::downgrade(gate.command());
        cooling.keep(gate.command().clone());
        cooling.sweep(start);
        gate.complete()?;
        for (moments, is_kept) in [(5.0, true), (5.5, true), (6.0, false)] {
            cooling.sweep(start + MOMENT.mul_f64(moments));
            assert_eq!(command.strong_count() > 0, is_kept, "after {moments}");
        }
        Ok(())
    }
}
