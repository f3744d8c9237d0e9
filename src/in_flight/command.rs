//! One enqueued command, by its event.

use super::{gated, polled};
use crate::error::describe;
use crate::loader::{Driver, Owned, call};
use crate::query::{ask, typed};
use crate::quirks::Quirk;
use crate::spec::{self, ExecutionStatus, Status};
use crate::{Error, ErrorKind, Result, sys};
use std::ffi::c_void;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};

/// An event's handle. It holds no queue, so a queue's record can hold it.
pub(crate) struct Command {
    event: Owned,
    pub(super) is_user_event: bool,
    /// It is a user event of the library's own.
    pub(crate) opens_itself: AtomicBool,
    has_ended: AtomicBool,
    /// It is in [`gated`]'s list.
    pub(super) is_held: AtomicBool,
    /// Set if the driver has [put it off](super::deferred).
    pub(super) gates: OnceLock<Vec<Arc<Self>>>,
}

impl Command {
    pub(crate) fn new(event: Owned, is_user_event: bool) -> Arc<Self> {
        Arc::new(Self::unshared(event, is_user_event))
    }

    #[inline]
    pub(crate) fn unshared(event: Owned, is_user_event: bool) -> Self {
        let (opens_itself, has_ended, is_held, gates) = Default::default();
        Self { event, is_user_event, opens_itself, has_ended, is_held, gates }
    }

    #[inline]
    pub(crate) fn raw(&self) -> *mut c_void {
        self.event.raw()
    }

    pub(crate) fn driver(&self) -> &'static Driver {
        self.event.driver()
    }

    /// Positive until it has ended.
    pub(crate) fn status(&self) -> Result<i32> {
        let status = self.usual_status().map_or_else(|| self.any_status(), Ok)?;
        if status <= 0 {
            self.has_ended.store(true, Ordering::Release);
        }
        Ok(status)
    }

    /// Every wait asks, so one of the four good answers is spared the decoder.
    fn usual_status(&self) -> Option<i32> {
        let (name, mut status, mut size) = (sys::CL_EVENT_COMMAND_EXECUTION_STATUS, i32::MAX, 0);
        let (room, place) = (size_of_val(&status), (&raw mut status).cast());
        // SAFETY: the event is live, and the place has that much room.
        unsafe { call!(self.driver(), clGetEventInfo(self.raw(), name, room, place, &mut size)) }
            .ok()?;
        let usual = ExecutionStatus::COMPLETE.raw()..=ExecutionStatus::QUEUED.raw();
        (size == room && usual.contains(&status)).then_some(status)
    }

    #[cold]
    fn any_status(&self) -> Result<i32> {
        let param = spec::event::COMMAND_EXECUTION_STATUS.param();
        // SAFETY: the event is live.
        let answer = unsafe { ask!(self.driver(), param, clGetEventInfo(self.raw())) }?;
        Ok(match typed(param, answer)? {
            ExecutionStatus::ECC_RECOVERED_IMG => ExecutionStatus::COMPLETE.raw(),
            other => other.raw(),
        })
    }

    /// Whether it is known to have completed or failed.
    pub(crate) fn has_ended(&self) -> bool {
        self.has_ended.load(Ordering::Acquire) || self.status().is_ok_and(|status| status <= 0)
    }

    /// Whether it is a closed user event, or is held behind one.
    pub(super) fn is_gated(&self) -> bool {
        if self.is_user_event { !self.has_ended() } else { self.is_held.load(Ordering::Relaxed) }
    }

    /// Blocks until it has ended. If it failed, so does this.
    pub(crate) fn wait(&self) -> Result<()> {
        self.driver().require_thread()?;
        if self.driver().has(Quirk::RunsCommandsOnlyWhenWaitedFor) {
            gated::turn_when(self.driver(), &|| !self.is_gated());
        }
        let waited = self.wait_in_driver();
        // Some drivers report success for a failed command, and none says why it failed.
        match self.status() {
            Ok(status @ ..0) => {
                let status = Status::from_raw(status);
                let message = format!("the command failed with {}", describe(status));
                Err(Error::new(ErrorKind::Driver, message).with_status(status))
            }
            _ => waited,
        }
    }

    /// As `wait`, for one who is not its owner: that it failed is its own event's news.
    pub(crate) fn wait_for_end(&self) -> Result<()> {
        self.wait().or_else(|error| if self.has_ended() { Ok(()) } else { Err(error) })
    }

    pub(super) fn wait_in_driver(&self) -> Result<()> {
        if polled::is_needed(self.driver()) {
            return polled::wait(self);
        }
        // SAFETY: the list is one live event.
        unsafe { call!(self.driver(), clWaitForEvents(1, &self.raw())) }
    }
}
