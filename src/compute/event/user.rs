//! Events that the host completes.

use crate::loader::{call, own};
use crate::spec::ExecutionStatus;
use crate::{Context, Event, Result, in_flight};

/// A gate that holds back the commands that wait for it, until the host opens it.
///
/// Dropping it opens it too. OpenCL can also fail a user event, but leaves the state of the context
/// undefined afterwards, so that is not offered.
#[derive(Debug)]
pub struct UserEvent {
    event: Event,
    open: bool,
}

impl UserEvent {
    /// A closed gate.
    pub fn new(context: &Context) -> Result<Self> {
        // SAFETY: the context is live.
        let handle =
            unsafe { own!(context.driver(), clCreateUserEvent(context.as_raw()), clReleaseEvent) }?;
        Ok(Self { event: Event::new(handle, context, None), open: false })
    }

    /// Lets the commands that wait for it run.
    pub fn complete(mut self) -> Result<()> {
        self.open()
    }

    fn open(&mut self) -> Result<()> {
        if std::mem::replace(&mut self.open, true) {
            return Ok(());
        }
        let (driver, complete) = (self.command().driver(), ExecutionStatus::COMPLETE.raw());
        let _turn = driver.turn();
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
        // Left closed, it would block its queues for ever. A failure leaves nothing to do.
        let _ = self.open();
    }
}
