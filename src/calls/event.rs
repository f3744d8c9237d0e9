//! A `cl_event`.

use crate::error::Result;
use crate::loader::{Driver, Owned, call};
use crate::query::{ask, typed};
use crate::spec::{self, ExecutionStatus};
use std::ffi::c_void;

/// What ends an event.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum EventKind {
    Command,
    /// A user event that the program opens, perhaps never.
    User,
    /// A user event that a thread of ours opens as soon as it can.
    Internal,
}

pub(crate) struct RawEvent {
    pub handle: Owned,
    pub kind: EventKind,
}

impl RawEvent {
    pub(crate) fn raw(&self) -> *mut c_void {
        self.handle.raw()
    }

    pub(crate) fn driver(&self) -> &'static Driver {
        self.handle.driver()
    }

    /// Positive until it has ended, zero if it completed, and else the error. This is no
    /// synchronisation point: only a wait makes the command's results visible.
    pub(crate) fn status(&self) -> Result<i32> {
        let param = spec::event::COMMAND_EXECUTION_STATUS.param();
        // SAFETY: the event is live.
        let answer = unsafe { ask!(self.driver(), param, clGetEventInfo(self.raw())) }?;
        Ok(match typed(param, answer)? {
            ExecutionStatus::ECC_RECOVERED_IMG => ExecutionStatus::COMPLETE.raw(),
            other => other.raw(),
        })
    }

    /// Whether the driver says that it has yet to end.
    pub(crate) fn is_unfinished(&self) -> bool {
        self.status().is_ok_and(|status| status > 0)
    }

    pub(crate) fn wait(&self) -> Result<()> {
        // SAFETY: the list is one live event.
        unsafe { call!(self.driver(), clWaitForEvents(1, &self.raw())) }
    }

    /// Opens a user event.
    pub(crate) fn complete(&self) -> Result<()> {
        let complete = ExecutionStatus::COMPLETE.raw();
        // SAFETY: the event is live, and the driver refuses one of another kind.
        unsafe { call!(self.driver(), clSetUserEventStatus(self.raw(), complete)) }
    }
}
