//! Staged transfers that do not block.
//!
//! A marker takes the transfer's place in its queue, and waits for a user event too. A thread waits for
//! the commands ahead of the marker, moves the bytes on a private queue, and opens that event.

use super::{Plan, copy_pool};
use crate::calls::{EventKind, HostCopy, Operation};
use crate::event::{Target, UserEvent};
use crate::quirks::exit::hold_exit;
use crate::sync::{Backoff, lock};
use crate::trace::{self, Work};
use crate::track::{Command, Role, Touch, TrackedEvent};
use crate::{Device, Memory, Result};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, mpsc};

/// Below this, the thread and the markers cost as much as staging gains.
const SMALLEST: usize = 8 << 20;
const MOST_AT_ONCE: usize = 4;

/// A thread's right to use a transfer's host memory. Dropping it waits until the thread has stopped,
/// and keeps it from starting.
pub(crate) struct Background(Arc<Mutex<Option<HostCopy>>>);

/// A thread that waits to be given one transfer.
pub(crate) struct Runner(mpsc::SyncSender<Job>);

struct Job {
    marker: Arc<Command>,
    ahead: Vec<Arc<Command>>,
    /// It opens when the job is dropped.
    _gate: UserEvent,
    device: Device,
    copy: Arc<Mutex<Option<HostCopy>>>,
}

/// The object of a transfer that has a thread. It counts towards its context's limit.
struct Counted(Memory);

impl Drop for Background {
    fn drop(&mut self) {
        *lock(&self.0) = None;
    }
}

impl Runner {
    /// Starts a thread for `copy`, if staging gains and one can be had.
    pub(crate) fn start(target: &Target<'_>, memory: &Memory, copy: &HostCopy) -> Option<Self> {
        let (context, stager) = (target.context, &target.context.shared().stager);
        let gains = context.tracker().remedies().stages_in_background() && copy.bytes() >= SMALLEST;
        if !(gains || stager.is_forced()) || copy.bytes() == 0 {
            return None;
        }
        let plan = stager.plan(target, copy);
        if plan != Plan::Staged {
            plan.after_plain_transfer(target);
            return None;
        }
        let counted = Counted::new(memory)?;
        let (sender, job) = mpsc::sync_channel(1);
        let thread = std::thread::Builder::new().name("cl-info transfer".to_owned());
        thread.spawn(move || job.recv().map(|job| counted.run(job))).ok()?;
        Some(Self(sender))
    }

    /// # Safety
    /// `copy` moves the bytes of `touch`, in the object that the runner was started for. The host's memory
    /// stays valid, and is left alone, until the [`Background`] is dropped.
    pub(crate) unsafe fn submit(
        self,
        mut target: Target<'_>,
        touch: Touch<'_>,
        role: Role<'_>,
        copy: HostCopy,
    ) -> Result<(TrackedEvent, Background)> {
        let gate = UserEvent::of_kind(target.context, EventKind::Internal)?;
        if target.timeline.is_in_order() {
            // This one also follows the commands of other code.
            target.after = vec![target.marker()?];
        }
        target.after.push(gate.tracked().clone());
        // SAFETY: a marker names no memory.
        let event = unsafe { target.submit(Operation::Marker, role, &[touch]) }?;
        let marker = event.command.clone();
        if let Err(error) = target.timeline.flush() {
            marker.fail(&error);
            return Err(error);
        }
        let mut ahead = marker.predecessors();
        ahead.retain(|command| !Arc::ptr_eq(command, &gate.tracked().command));
        let copy = Arc::new(Mutex::new(Some(copy)));
        let job =
            Job { marker, ahead, _gate: gate, device: target.device.clone(), copy: copy.clone() };
        // The thread holds the other end until it has its job.
        let _ = self.0.send(job);
        Ok((event, Background(copy)))
    }
}

impl Counted {
    fn new(memory: &Memory) -> Option<Self> {
        let others = memory.own_context().shared().stager.in_background.fetch_add(1, Relaxed);
        Some(Self(memory.clone())).filter(|_| others < MOST_AT_ONCE)
    }

    fn run(self, job: Job) {
        // Waiting in the driver would spin for as long as the kernels ahead run.
        let backoff = Backoff::new();
        let running = loop {
            match hold_exit() {
                Some(running) if job.ahead.iter().all(Command::poll) => break running,
                Some(_) => {}
                // The driver is being taken apart.
                None => return std::mem::forget((self, job)),
            }
            backoff.pause();
        };
        let failure = job.ahead.iter().find_map(|command| command.failure().cloned());
        if let Some(failure) = failure.or_else(|| self.transfer(&job).err()) {
            job.marker.fail(&failure);
        }
        drop((job, self, running));
    }

    fn transfer(&self, job: &Job) -> Result<()> {
        let (context, memory) = (self.0.own_context(), self.0.raw());
        let queue = context.borrow_queue(&job.device)?;
        let (timeline, pool) = (queue.target().timeline, copy_pool(context, &job.device));
        let copy = lock(&job.copy);
        let Some(copy) = &*copy else { return Ok(()) };
        // SAFETY: the host's memory is ours while `job.copy` is locked, and `self` keeps the object.
        let transfer = || unsafe {
            if pool.as_ref().is_some_and(|pool| pool.try_transfer(timeline, memory, copy)) {
                return Ok(());
            }
            timeline.wait_untracked(timeline.start_untracked(Operation::Transfer(memory, *copy))?)
        };
        trace::call(transfer, |_| Work::transfer("staging", copy.bytes()))
    }
}

impl Drop for Counted {
    fn drop(&mut self) {
        self.0.own_context().shared().stager.in_background.fetch_sub(1, Relaxed);
    }
}
