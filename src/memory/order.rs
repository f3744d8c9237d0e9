//! Putting the host's use of memory after the earlier commands on it, whichever queue they are on.

use crate::Result;
use crate::event::Target;
use crate::track::{Command, Touch};

impl Target<'_> {
    /// For a command that does not block: adds the commands that it conflicts with to the wait list.
    pub(crate) fn follow_conflicts(&mut self, touch: &Touch<'_>) -> Result<()> {
        for command in
            Command::latest_of_each_queue(touch.allocation.conflicts(touch, self.timeline))
        {
            if !command.poll() {
                self.after.extend(command.with_event()?);
            }
        }
        Ok(())
    }

    /// Waits for the commands that `touch` conflicts with, but for those that are ahead in an in-order queue.
    pub(crate) fn wait_for_conflicts(&self, touch: &Touch<'_>) -> Result<()> {
        // Waiting for the latest concludes the earlier ones too.
        touch
            .allocation
            .conflicts(touch, self.timeline)
            .iter()
            .rev()
            .try_for_each(Command::wait_for_end)
    }

    /// For a command that the caller will wait for: waits for those that it conflicts with, and has
    /// `enqueue` make it.
    ///
    /// A driver need not let a command pass the others of an out-of-order queue, and NVIDIA's does not.
    /// So there it goes to a private queue, once it could have run.
    pub(crate) fn blocking<T>(
        mut self,
        touch: &Touch<'_>,
        enqueue: impl FnOnce(Target<'_>) -> Result<T>,
    ) -> Result<T> {
        self.wait_for_conflicts(touch)?;
        if !self.may_be_bypassed {
            return enqueue(self);
        }
        self.wait_for_turn()?;
        enqueue(self.context.borrow_queue(self.device)?.target())
    }

    /// Has `enqueue` make the command that ends a mapping, which the caller will wait for. If the queue may
    /// be held up by a user event, that goes to a private one: this thread may be the one to open it.
    pub(crate) fn unhindered<T>(self, enqueue: impl FnOnce(Target<'_>) -> Result<T>) -> Result<T> {
        if self.timeline.is_in_order() && !self.timeline.may_be_gated() {
            return enqueue(self);
        }
        enqueue(self.context.borrow_queue(self.device)?.target())
    }
}
