//! Events that the host completes.

use super::DropElsewhere;
use crate::calls::{EventKind, RawEvent};
use crate::loader::own;
use crate::quirks::exit::hold_exit;
use crate::track::{ClosedUserEvent, TrackedEvent};
use crate::{Context, Event, Result};

/// A gate that holds back the commands that wait for it, until the host opens it.
///
/// Dropping it opens it too. OpenCL can also fail a user event, but leaves the state of the context
/// undefined afterwards, so that is not offered.
#[derive(Debug)]
pub struct UserEvent {
    event: Event,
    closed: Option<ClosedUserEvent>,
}

impl UserEvent {
    /// A closed gate.
    #[doc(alias = "clCreateUserEvent")]
    pub fn new(context: &Context) -> Result<Self> {
        Self::of_kind(context, EventKind::User)
    }

    pub(crate) fn of_kind(context: &Context, kind: EventKind) -> Result<Self> {
        // SAFETY: the context is live.
        let handle =
            unsafe { own!(context.driver(), clCreateUserEvent(context.as_raw()), clReleaseEvent) }?;
        let tracked = TrackedEvent::foreign(context.tracker(), None, RawEvent { handle, kind });
        Ok(Self { event: Event::new(tracked, context, None), closed: Some(ClosedUserEvent::new()) })
    }

    /// Lets the commands that wait for it run.
    #[doc(alias = "clSetUserEventStatus")]
    pub fn complete(mut self) -> Result<()> {
        self.open()
    }

    /// If this fails, dropping it tries again.
    fn open(&mut self) -> Result<()> {
        if self.closed.is_some() {
            self.own_context().tracker().remedies().open_user_event(&self.tracked().raw)?;
            self.closed = None;
        }
        Ok(())
    }
}

impl std::ops::Deref for UserEvent {
    type Target = Event;

    fn deref(&self) -> &Event {
        &self.event
    }
}

impl Drop for UserEvent {
    /// Left closed, it would block its queues for ever.
    fn drop(&mut self) {
        if self.closed.is_some() && self.own_context().driver().require_thread().is_err() {
            let heir = Self { event: self.event.clone(), closed: self.closed.take() };
            DropElsewhere::new((heir, hold_exit()));
        } else if let Err(error) = self.open().or_else(|_| self.open()) {
            log::warn!("a dropped user event was not opened: {error}");
        }
    }
}
