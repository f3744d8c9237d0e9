//! Making sense of a driver's errors.
//!
//! OpenCL does not say where a command's failure is reported. It may be in the command's event, or
//! in the status of any later call, and the context may be unusable afterwards.

use super::submit::Plan;
use super::{Role, Timeline, Tracker};
use crate::calls::{Operation, RawEvent, RawQueue};
use crate::error::{Error, ErrorKind, Result, describe};
use crate::loader::{Owned, own};
use crate::spec::{Handle, Status};
use crate::sync::Backoff;
use std::sync::Arc;

/// How often a driver may refuse an event's status, or a wait for one that is complete, before the
/// context counts as lost.
const MOST_REFUSALS: usize = 8;

/// What a wait gives for a command that has failed.
const COMMAND_FAILED: Status = Status::EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;

pub(super) fn is_out_of_memory(error: &Error) -> bool {
    let short = [
        Status::MEM_OBJECT_ALLOCATION_FAILURE,
        Status::OUT_OF_RESOURCES,
        Status::OUT_OF_HOST_MEMORY,
    ];
    error.status().is_some_and(|status| short.contains(&status))
}

/// Whether it may be about something other than the call's own arguments.
fn may_report_earlier_failure(error: &Error) -> bool {
    let about_objects = [Status::INVALID_CONTEXT, Status::INVALID_COMMAND_QUEUE, COMMAND_FAILED];
    let is_odd = |status: Status| status.name().is_none() || about_objects.contains(&status);
    error.kind() == ErrorKind::Driver
        && (is_out_of_memory(error) || error.status().is_some_and(is_odd))
}

fn list(kernels: &[Arc<str>]) -> String {
    Vec::from_iter(kernels.iter().map(|name| format!("`{name}`"))).join(", ")
}

impl Tracker {
    /// Whether [`wait`](Self::wait) would return at once.
    pub(super) fn has_ended(&self, event: &RawEvent) -> bool {
        match self.remedies().status(event) {
            Ok(status) => status <= 0,
            Err(error) => {
                self.diagnose(error);
                self.loss().is_some()
            }
        }
    }

    /// Blocks until the event has ended or the context is lost, whatever fails on the way. Then the
    /// command no longer uses the host's memory.
    pub(super) fn wait(&self, event: &RawEvent, queue: Option<&RawQueue>) -> Result<()> {
        let (remedies, backoff) = (self.remedies(), Backoff::new());
        let mut refusals = 0;
        let error = loop {
            // Some drivers report success for a failed command, and a wait's error does not say why it failed.
            match (remedies.wait(event, queue), remedies.status(event)) {
                (_, Ok(status @ ..0)) => {
                    let status = Status::from_raw(status);
                    let message = format!("the command failed with {}", describe(status));
                    let error = Error::new(ErrorKind::Driver, message).with_status(status);
                    // A user event fails only because other code says so.
                    break if queue.is_some() { self.check_for_loss(error) } else { error };
                }
                (Ok(()), Ok(_)) => return Ok(()),
                // This status means that the command has failed. Intel's runtime for Windows calls it
                // complete all the same.
                (Err(error), Ok(0)) if error.status() == Some(COMMAND_FAILED) => {
                    let message = format!("the command failed with {}", describe(COMMAND_FAILED));
                    let error = Error::new(ErrorKind::Driver, message).with_status(COMMAND_FAILED);
                    break self.check_for_loss(error);
                }
                // A status is no synchronisation point, so only a wait that succeeds ends this.
                (Err(error), Ok(status)) if status > 0 => {
                    self.diagnose(error);
                    let _ = queue.map(|queue| remedies.flush(queue));
                }
                (Err(error), _) | (_, Err(error)) => {
                    refusals += 1;
                    let error = self.diagnose(error);
                    if refusals == MOST_REFUSALS {
                        self.declare_lost(error);
                    }
                }
            }
            match self.loss() {
                Some(loss) => break loss.clone(),
                None => backoff.pause(),
            }
        };
        Err(error)
    }

    /// Names the kernels of a command that failed with `error`.
    pub(super) fn blame(&self, error: Error, kernels: &[Arc<str>]) -> Error {
        match kernels {
            _ if self.loss().is_some() || error.kind() == ErrorKind::KernelFault => error,
            [] => error,
            [name] => error.context(format_args!("kernel `{name}`")),
            _ => error.context(format_args!("one of the kernels {}", list(kernels))),
        }
    }

    /// The error to report for one of the driver's: itself, or that the context is lost.
    pub(crate) fn diagnose(&self, error: Error) -> Error {
        if may_report_earlier_failure(&error) { self.check_for_loss(error) } else { error }
    }

    fn check_for_loss(&self, error: Error) -> Error {
        let is_lost = |error: Error| {
            may_report_earlier_failure(&error) && error.status() != Some(Status::OUT_OF_HOST_MEMORY)
        };
        // One failure could be chance.
        if self.loss().is_none() && !(0..2).all(|_| self.try_new_queue().is_err_and(is_lost)) {
            return error;
        }
        self.declare_lost(error)
    }

    /// A marker on a new queue fails only if nothing works any more.
    fn try_new_queue(&self) -> Result<()> {
        let (driver, context) = (self.driver(), self.context().raw());
        // SAFETY: the context is live, and keeps its device valid.
        let handle: Owned = unsafe {
            own!(
                driver,
                clCreateCommandQueue(context, self.device.as_raw(), 0),
                clReleaseCommandQueue
            )
        }?;
        let (handle, context) = (Arc::new(handle), Handle::from_raw(context));
        let queue = RawQueue { handle, context, is_out_of_order: false, is_on_sub_device: false };
        // SAFETY: a marker names no memory.
        unsafe { self.remedies().enqueue(&queue, Operation::Marker, &[], &[], true) }?;
        self.remedies().finish(&queue)
    }

    fn declare_lost(&self, cause: Error) -> Error {
        if let Some(loss) = self.loss() {
            return loss.clone();
        }
        let mut kernels = Vec::new();
        for command in self.timelines().iter().flat_map(|timeline| timeline.unconcluded()) {
            kernels.extend(command.kernels());
        }
        kernels.sort();
        kernels.dedup();
        let suspects = match kernels.is_empty() {
            true => "No launch was unfinished".to_owned(),
            false => format!(
                "A kernel that goes out of bounds can do that, and these were unfinished: {}",
                list(&kernels)
            ),
        };
        let message = format!("the context is lost, and none of its commands will run. {suspects}");
        log::warn!("{message}. The first sign was: {cause}");
        let status = cause.status().unwrap_or(Status::OUT_OF_RESOURCES);
        let loss = Error::new(ErrorKind::Driver, message).with_status(status).with_source(cause);
        self.note_failure();
        self.loss.get_or_init(|| loss).clone()
    }
}

impl Timeline {
    /// The error to report for a call on the queue that had no reason of its own to fail. It may be the only
    /// word of a launch's failure, so the unfinished launches fail with it.
    pub(super) fn refused(&self, error: Error) -> Error {
        let error = self.tracker().diagnose(error);
        if may_report_earlier_failure(&error) {
            for command in self.unconcluded() {
                let kernels = command.kernels();
                if !kernels.is_empty() {
                    command.fail(&self.tracker().blame(error.clone(), &kernels));
                }
            }
        }
        error
    }

    /// Follows a command that the driver refused. Gives `Ok` if it is to be tried again, now that there is
    /// more memory. That is done only if the error is sure to be the command's own.
    pub(super) fn prepare_retry(
        &self,
        error: Error,
        role: Role<'_>,
        plan: &Plan,
        may_retry: bool,
    ) -> Result<()> {
        let is_launch = matches!(role, Role::Launch { .. });
        let follows_launch = self.unconcluded().iter().any(|command| !command.kernels().is_empty());
        let is_own = match error.status() {
            // This is the usual word for a launch that failed, however long ago.
            Some(Status::OUT_OF_RESOURCES) => !follows_launch && (plan.is_first_use || is_launch),
            _ => is_out_of_memory(&error) && (plan.is_first_use || !follows_launch),
        };
        // A launch that asks for too much is refused in the same words, and harms no other.
        let error =
            if is_own || is_launch { self.tracker().diagnose(error) } else { self.refused(error) };
        if self.tracker().make_room(&error) && is_own && may_retry {
            log::debug!("a command is tried again, now that memory has been freed: {error}");
            return Ok(());
        }
        Err(error)
    }
}
