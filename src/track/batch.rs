//! A run of launches on an in-order queue that shares one [`Command`], since a launch must be cheap.

use super::Command;
use crate::calls::RawEvent;
use std::sync::Arc;

/// A batch keeps something for each launch until it is concluded, so a loop that never waits must go on
/// to another.
pub(crate) const LONGEST_BATCH: usize = 256;

/// One that more launches may join. Its command is among the pending ones, and has no event yet.
pub(super) struct OpenBatch {
    pub command: Arc<Command>,
    /// How many launches the driver has accepted.
    pub len: usize,
    /// Those that have an event, which is all or none.
    launches: Vec<BatchedLaunch>,
    /// The address of the name of its latest kernel.
    latest_kernel: usize,
}

pub(super) struct BatchedLaunch {
    pub event: Arc<RawEvent>,
    pub kernel: Arc<str>,
}

impl OpenBatch {
    pub(super) fn new(command: Arc<Command>) -> Self {
        Self { command, len: 0, launches: Vec::new(), latest_kernel: 0 }
    }

    pub(super) fn is_full(&self) -> bool {
        self.len == LONGEST_BATCH
    }

    #[inline]
    pub(super) fn add(&mut self, kernel: &Arc<str>, event: Option<Arc<RawEvent>>) {
        self.len += 1;
        if let Some(event) = event {
            self.launches.push(BatchedLaunch { event, kernel: kernel.clone() });
        }
        if self.latest_kernel != kernel.as_ptr().addr() {
            self.latest_kernel = kernel.as_ptr().addr();
            self.command.note_kernel(kernel);
        }
    }

    /// Closes the batch if its launches have events. Else it needs a later command's.
    pub(super) fn close_by_itself(batch: &mut Option<Self>) {
        if let Some(batch) = batch.take_if(|batch| !batch.launches.is_empty()) {
            batch.command.set_launches(batch.launches);
        }
    }
}
