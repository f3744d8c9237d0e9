//! What `CL_INFO_TRACE` shows of a command.

use super::{Command, Request, Role, Timeline};
use crate::calls::{Operation, RawEvent};
use crate::trace::{Object, Work};
use std::sync::Arc;

/// Each function takes what [`trace_time`](Self::trace_time) gave before the driver was called.
impl Timeline {
    #[inline]
    pub(super) fn trace_time(&self) -> Option<u64> {
        self.trace.as_ref().map(|trace| trace.now())
    }

    #[inline]
    pub(super) fn trace_command(
        &self,
        began: Option<u64>,
        request: &Request<'_>,
        command: &Command,
        event: &Arc<RawEvent>,
    ) {
        if let (Some(trace), Some(began)) = (&self.trace, began)
            && let Some(work) = describe(request)
        {
            command.keep(Box::new(trace.enqueued(work, event, began)));
        }
    }

    /// For a transfer that was made in the place of a command.
    pub(super) fn trace_work(&self, began: Option<u64>, request: &Request<'_>) {
        if let (Some(trace), Some(began)) = (&self.trace, began)
            && let Some(work) = describe(request)
        {
            trace.done(work, began);
        }
    }
}

/// `None` for a marker or a barrier. One that has memory stands for a staged transfer.
fn describe(request: &Request<'_>) -> Option<Work> {
    let name = match (request.role, request.operation) {
        (Role::Launch { kernel, grid, .. }, _) => {
            let details = grid.add_to(Object::new());
            return Some(Work { category: "launch", name: kernel.to_string(), details });
        }
        (Role::HostRead, _) => "read",
        (Role::HostWrite, _) => "write",
        (Role::MappingBegins, _) => "map",
        (Role::MappingEnds, _) => "unmap",
        (_, Operation::Migrate { .. }) => "migrate",
        _ if request.touches.len() == 2 => "copy",
        _ => "fill",
    };
    Some(Work::transfer(name, request.touches.first()?.part.bytes.len()))
}
