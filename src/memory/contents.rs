//! Giving a new buffer or image its first contents, by the fastest way.

use crate::event::Target;
use crate::trace::{self, Work};
use crate::track::{Command, TrackedEvent};
use crate::zeroed::zeroed;
use crate::{Context, Result};
use bytemuck::Pod;
use std::sync::Arc;

/// A fill keeps its object's memory, so when a run of this much ends, the run before it is waited for.
const LONGEST_RUN: usize = 256 << 20;
/// What a smaller object counts as.
const SMALLEST_SHARE: usize = 1 << 20;

/// What a new object starts with.
#[derive(Clone, Copy)]
pub(crate) enum Contents<'a> {
    Unwritten,
    Zeros,
    Copy(&'a [u8]),
}

/// A context's fills that no one waits for.
#[derive(Default)]
pub(crate) struct FillRuns {
    /// Of the present run.
    bytes: usize,
    end_of_last: Option<Arc<Command>>,
}

impl<'a> Contents<'a> {
    pub(crate) fn of<T: Pod>(data: &'a [T]) -> Self {
        // Elements of no size are refused later.
        Self::Copy(bytemuck::try_cast_slice(data).unwrap_or_default())
    }

    /// Whether an object of `bytes` gets them from a command on a private queue. Else they are passed as it
    /// is created: that saves a command, but drivers then copy twice, and slowly.
    pub(crate) fn take_a_command(self, context: &Context, bytes: usize) -> bool {
        let device = &context.members()[0];
        let largest_passed = match self {
            Self::Unwritten => return false,
            Self::Zeros if context.driver().clEnqueueFillBuffer().is_err() => return false,
            Self::Zeros if device.has_own_memory() => 16 << 10,
            Self::Copy(_) if device.is_cpu() => 2 << 20,
            Self::Zeros | Self::Copy(_) => 64 << 10,
        };
        // A command would put it in one device's memory, and it may be meant for another's.
        let is_homeless = context.members().len() > 1 && device.has_own_memory();
        let is_worth_it = bytes > largest_passed
            || !context.tracker().remedies().may_pass_contents(bytes)
            || context.shared().stager.is_forced();
        is_worth_it && !is_homeless
    }

    /// Calls `create` with the `bytes` that are to be passed, if any.
    pub(crate) fn passed<T>(
        self,
        bytes: usize,
        create: impl FnOnce(Option<&[u8]>) -> Result<T>,
    ) -> Result<T> {
        let (name, data) = match self {
            Self::Unwritten => return create(None),
            Self::Zeros => ("fill at creation", &zeroed(bytes)?[..]),
            Self::Copy(data) => ("write at creation", data),
        };
        trace::call(|| create(Some(data)), |_| Work::transfer(name, bytes))
    }
}

impl Context {
    /// Has `fill` zero a new object of `bytes` on a private queue. That is not waited for where it may
    /// run on, since on a busy device it would wait for kernels.
    pub(crate) fn zero_new_object(
        &self,
        bytes: usize,
        fill: impl FnOnce(&Target<'_>) -> Result<TrackedEvent>,
    ) -> Result<()> {
        if self.members().len() > 1 || self.tracker().remedies().waits_for_zero_fill() {
            return fill(&self.borrow_queue(&self.members()[0])?.target())?.command.wait_alone();
        }
        let fill = fill(&self.fill_queue()?)?.command;
        fill.send()?;
        let overdue = self.shared().fill_runs.lock().add(&fill, bytes);
        overdue.map_or(Ok(()), |earlier| earlier.wait_for_end())
    }
}

impl FillRuns {
    /// Gives the fill to wait for, if any.
    fn add(&mut self, fill: &Arc<Command>, bytes: usize) -> Option<Arc<Command>> {
        self.bytes += bytes.max(SMALLEST_SHARE);
        if self.bytes < LONGEST_RUN {
            return None;
        }
        self.bytes = 0;
        self.end_of_last.replace(fill.clone())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::event::UserEvent;

    #[test]
    fn a_loop_leaves_at_most_two_runs_of_fills() -> Result<()> {
        let context = Context::new(&crate::test_device()?)?;
        for (bytes, run) in [(1, 256), (100 << 20, 3), (1 << 30, 1)] {
            let new = |_| Ok(UserEvent::new(&context)?.tracked().command.clone());
            let fills = (0..3 * run).map(new).collect::<Result<Vec<_>>>()?;
            let (mut runs, mut awaited) = (FillRuns::default(), Vec::new());
            for (at, fill) in fills.iter().enumerate() {
                awaited.extend(runs.add(fill, bytes).map(|it| (at + 1, Arc::as_ptr(&it))));
            }
            let last_of = |runs: usize| Arc::as_ptr(&fills[runs * run - 1]);
            assert_eq!(awaited, [(2 * run, last_of(1)), (3 * run, last_of(2))]);
        }
        Ok(())
    }
}
