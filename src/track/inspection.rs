//! Failures that the driver does not see: a checked kernel writes its faults to a buffer.

use super::Command;
use crate::error::Error;
use std::any::Any;
use std::sync::Arc;

/// What the launches of one command report in. It is read once the driver says that they have ended.
pub(crate) trait Inspection: Any + Send + Sync {
    /// Unless it `blocks`, it gives `None` while the answer is on its way. No lock of the tracker is held.
    fn verdict(&self, blocks: bool) -> Option<Result<(), Fault>>;
}

/// The first launch that failed.
#[derive(Clone)]
pub(crate) struct Fault {
    /// In its batch. Any other command is at 0.
    pub position: usize,
    pub error: Error,
}

/// Is told a launch's command and its position in that, just before the driver gets it. It runs under the
/// queue's lock.
pub(crate) type Placed<'a> = &'a dyn Fn(&Command, usize);

/// The earliest fault that any of them has. It is `None` while one has no answer.
pub(super) fn verdict_of(all: &[Arc<dyn Inspection>], blocks: bool) -> Option<Result<(), Fault>> {
    // Asking them all starts all their reads.
    let verdicts = Vec::from_iter(all.iter().map(|inspection| inspection.verdict(blocks)));
    let faults =
        verdicts.into_iter().collect::<Option<Vec<_>>>()?.into_iter().filter_map(Result::err);
    Some(faults.min_by_key(|fault| fault.position).map_or(Ok(()), Err))
}
