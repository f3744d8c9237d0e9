//! What a kernel of a checked program adds to a launch. The module `checked` fills it in.

use super::arg::sealed::Given;
use super::arguments::PerArgument;
use crate::event::Submit;
use crate::track::{Command, TrackedEvent};
use crate::{Grid, Kernel, Memory, Result};
use std::any::Any;

/// Takes over a kernel's launches.
pub(crate) trait Checks: Any + Send + Sync {
    /// `arguments` are one for each of the user's parameters. The grid has been checked.
    fn launch(
        &self,
        kernel: &Kernel,
        on: Submit<'_>,
        grid: Grid,
        arguments: &mut PerArgument<Given<'_>>,
        needs_event: bool,
    ) -> Result<Option<TrackedEvent>>;
}

/// What the checks need of the launch that they make.
#[derive(Clone, Copy, Default)]
pub(crate) struct Extras<'a> {
    /// For each argument, whether nothing may write it while the kernel runs.
    pub is_stable: &'a [bool],
    pub report: Option<&'a dyn Report>,
    /// The positions of the arguments that its record takes the place of.
    pub replaced_by_record: &'a [usize],
}

/// Where a launch reports its faults. That depends on the batch that it joins, which is known only as it is
/// enqueued. So its last two arguments are placeholders for the record and the tag.
pub(crate) trait Report {
    /// Gives the record and the tag. It runs under the queue's lock.
    fn attach(&self, command: &Command, position: usize) -> (Memory, u32);
}
