//! The one way to enqueue.

use super::batch::OpenBatch;
use super::command::Link;
use super::uses::Place;
use super::{Command, Effect, Placed, Timeline, Touch, TrackedEvent};
use crate::calls::{Operation, RawEvent};
use crate::error::{Error, ErrorKind, Result};
use crate::quirks::Enqueued;
use crate::trace::Details;
use std::sync::{Arc, Weak};

/// A command to enqueue.
#[derive(Clone, Copy)]
pub(crate) struct Request<'a> {
    pub operation: Operation<'a>,
    pub role: Role<'a>,
    /// Its wait list.
    pub after: &'a [TrackedEvent],
    /// All the memory that it uses.
    pub touches: &'a [Touch<'a>],
}

/// What a command is to the tracker.
#[derive(Clone, Copy)]
pub(crate) enum Role<'a> {
    Plain,
    Launch {
        kernel: &'a Arc<str>,
        grid: &'a dyn Details,
        needs_event: bool,
        placed: Option<Placed<'a>>,
    },
    /// It is refused on damaged bytes.
    HostRead,
    /// It brings bytes from the host.
    HostWrite,
    /// It uses bytes that its own mapping has claimed, and is refused if it reads damaged ones.
    MappingBegins,
    /// It uses bytes that its own mapping has claimed, and leads later commands.
    MappingEnds,
    /// It leads later commands.
    ZeroFill,
}

impl<'a> Request<'a> {
    /// A marker or a barrier.
    pub(crate) fn fence(operation: Operation<'a>, after: &'a [TrackedEvent]) -> Self {
        Self { operation, role: Role::Plain, after, touches: &[] }
    }
}

/// What a thread holds while it enqueues.
#[derive(Default)]
pub(super) struct Order {
    batch: Option<OpenBatch>,
    /// On an out-of-order queue, the latest barrier.
    barrier: Weak<Command>,
    /// On an out-of-order queue, the latest fence that follows every earlier command.
    full_fence: Weak<Command>,
}

/// What is found out about a request before the queue is locked.
#[derive(Default)]
pub(super) struct Plan {
    /// The wait list, with the leaders that the command must follow.
    pub after: Vec<TrackedEvent>,
    reads: bool,
    /// No command has used one of its allocations yet. Drivers allocate memory at its first use.
    pub is_first_use: bool,
}

/// Why a request did not get through.
pub(super) enum Refusal {
    Ours(Error),
    Drivers(Error),
    /// Another thread has enqueued a leader since the plan was made.
    PlanIsStale,
}

impl Timeline {
    /// Enqueues a command, and gives its event unless it is in a batch. After an error it is not running.
    ///
    /// # Safety
    /// As for [`RawQueue::enqueue`](crate::calls::RawQueue::enqueue), and the request names all the
    /// memory that the command uses.
    pub(crate) unsafe fn submit(
        self: &Arc<Self>,
        request: &Request<'_>,
    ) -> Result<Option<TrackedEvent>> {
        let mut may_retry = true;
        loop {
            self.tracker().require_usable()?;
            let plan = self.plan(request)?;
            // SAFETY: passed on from the caller.
            let outcome = unsafe { self.enqueue(&mut self.order.lock(), request, &plan) };
            match outcome {
                Ok(event) => {
                    // This keeps the list of commands short.
                    let _ = event.is_some() && self.poll();
                    return Ok(event);
                }
                Err(Refusal::Ours(error)) => return Err(error),
                Err(Refusal::Drivers(error)) => {
                    self.prepare_retry(error, request.role, &plan, std::mem::take(&mut may_retry))?
                }
                Err(Refusal::PlanIsStale) => {}
            }
        }
    }

    /// As `submit`, for a command that is sure to have an event.
    ///
    /// # Safety
    /// As for [`submit`](Self::submit).
    pub(crate) unsafe fn submit_with_event(
        self: &Arc<Self>,
        request: &Request<'_>,
    ) -> Result<TrackedEvent> {
        // SAFETY: passed on from the caller.
        unsafe { self.submit(request) }?.ok_or_else(|| Error::invalid("the command has no event"))
    }

    fn plan(&self, request: &Request<'_>) -> Result<Plan> {
        let reads = request.operation.is_fence() || matches!(request.role, Role::Launch { .. });
        let mut plan = Plan { after: request.after.to_vec(), reads, is_first_use: false };
        for touch in request.touches {
            plan.reads |= touch.effect.reads();
            plan.is_first_use |= touch.allocation.is_unused();
            touch.allocation.prepare(touch, request.role, self, &mut plan.after)?;
        }
        // Waiting on this queue flushes no other, and a command that is not flushed may never start.
        let mut flushed = std::ptr::null();
        for other in plan.after.iter().filter_map(|it| it.command.timeline()) {
            if !std::ptr::eq(&*other, self) && Arc::as_ptr(&other) != flushed {
                other.flush()?;
                flushed = Arc::as_ptr(&other);
            }
        }
        Ok(plan)
    }

    unsafe fn enqueue(
        self: &Arc<Self>,
        order: &mut Order,
        request: &Request<'_>,
        plan: &Plan,
    ) -> Result<Option<TrackedEvent>, Refusal> {
        // SAFETY: passed on from the caller.
        unsafe {
            if let Role::Launch { kernel, needs_event: false, .. } = request.role
                && plan.after.is_empty()
                && let Some(batch) = self.batch_to_join(order)
            {
                let began = self.trace_time();
                let needs_event =
                    began.is_some() || !self.tracker().remedies().launch_needs_no_event();
                let (place, wait_list) =
                    ((&batch.command, batch.len), needs_event.then_some(&[][..]));
                let event = self.record_and_enqueue(place, request, plan, &[], wait_list)?;
                if let Some(event) = &event {
                    self.trace_command(began, request, &batch.command, event);
                }
                batch.add(kernel, event);
                return Ok(None);
            }
            OpenBatch::close_by_itself(&mut order.batch);
            // This command's event would not do for the batch: it may end much later, or fail early.
            if order.batch.is_some() && !plan.after.is_empty() {
                self.enqueue_marker(order)?;
            }
            self.enqueue_with_event(order, request, plan).map(Some)
        }
    }

    /// Gives `None` if a launch cannot be in a batch now.
    fn batch_to_join<'a>(self: &Arc<Self>, order: &'a mut Order) -> Option<&'a mut OpenBatch> {
        if order.batch.is_none() && self.is_in_order() {
            let previous = self.latest_unconcluded();
            let mut gates = Vec::new();
            previous.iter().for_each(|previous| previous.add_closed_gates(&mut gates));
            if gates.is_empty() && !previous.as_deref().is_some_and(Command::may_be_gated) {
                let command = Command::new(self.tracker(), Arc::downgrade(self), true);
                command.follow(previous.map(|command| Link { command, is_named: false }), &[]);
                self.pending.lock().commands.push_back(command.clone());
                order.batch = Some(OpenBatch::new(command));
            }
        }
        order.batch.as_mut().filter(|batch| !batch.is_full())
    }

    fn enqueue_marker(self: &Arc<Self>, order: &mut Order) -> Result<TrackedEvent, Refusal> {
        let plan = Plan { reads: true, ..Plan::default() };
        // SAFETY: a marker names no memory.
        unsafe { self.enqueue_with_event(order, &Request::fence(Operation::Marker, &[]), &plan) }
    }

    unsafe fn enqueue_with_event(
        self: &Arc<Self>,
        order: &mut Order,
        request: &Request<'_>,
        plan: &Plan,
    ) -> Result<TrackedEvent, Refusal> {
        let follows_all = request.operation.is_fence() && plan.after.is_empty();
        let mut wait_list = Vec::from_iter(plan.after.iter().map(|event| event.raw.clone()));
        // On some drivers a fence that has a wait list can pass a barrier.
        if request.operation.is_fence() && !follows_all {
            wait_list.extend(order.barrier.upgrade().and_then(|barrier| barrier.event()));
        }
        let links = self.links(order, &plan.after, follows_all);
        let mut gates = Vec::new();
        links.iter().for_each(|link| link.command.add_closed_gates(&mut gates));
        let command = Command::new(self.tracker(), Arc::downgrade(self), plan.reads);
        links.iter().for_each(|link| command.may_follow(&link.command, true));
        if !self.is_in_order() {
            self.latest_unconcluded().iter().for_each(|latest| command.may_follow(latest, false));
        }
        command.follow(links, &gates);

        let began = self.trace_time();
        // SAFETY: passed on from the caller.
        let enqueued = unsafe {
            self.record_and_enqueue((&command, 0), request, plan, &gates, Some(&wait_list))
        };
        let raw =
            enqueued.and_then(|event| event.ok_or(Refusal::PlanIsStale)).inspect_err(|_| {
                // Nothing is kept for a command before it has an event.
                command.conclude_without_event(true);
            })?;
        command.set_event(&raw);
        self.trace_command(began, request, &command, &raw);
        if let Role::Launch { kernel, .. } = request.role {
            command.note_kernel(kernel);
        }
        self.pending.lock().commands.push_back(command.clone());
        if let Some(batch) = order.batch.take() {
            batch.command.set_event(&raw);
        }
        if !self.is_in_order() && follows_all {
            order.full_fence = Arc::downgrade(&command);
        }
        if !self.is_in_order() && matches!(request.operation, Operation::Barrier) {
            order.barrier = Arc::downgrade(&command);
        }
        Ok(TrackedEvent { command, raw })
    }

    /// The commands that a new one comes after.
    fn links(&self, order: &Order, after: &[TrackedEvent], follows_all: bool) -> Vec<Link> {
        let ahead = if self.is_in_order() {
            Vec::from_iter(self.latest_unconcluded())
        } else if follows_all {
            let pending = self.pending.lock();
            let is_fence =
                |command: &Arc<Command>| Arc::as_ptr(command) == order.full_fence.as_ptr();
            let since = pending.commands.iter().rposition(is_fence).unwrap_or(0);
            pending.commands.range(since..).cloned().collect()
        } else {
            Vec::from_iter(order.barrier.upgrade())
        };
        let ahead = ahead.into_iter().filter(|command| !command.is_concluded());
        let named =
            after.iter().map(|event| Link { command: event.command.clone(), is_named: true });
        ahead.map(|command| Link { command, is_named: false }).chain(named).collect()
    }

    /// Records a command in its allocations, and gives the driver the operation. With no wait list, not
    /// even an empty one, it gets no event.
    unsafe fn record_and_enqueue(
        &self,
        place @ (command, position): Place<'_>,
        request: &Request<'_>,
        plan: &Plan,
        gates: &[Arc<RawEvent>],
        wait_list: Option<&[Arc<RawEvent>]>,
    ) -> Result<Option<Arc<RawEvent>>, Refusal> {
        let damage = self.record(place, request, &plan.after)?;
        if let Role::Launch { placed: Some(placed), .. } = request.role {
            placed(command, position);
        }
        let (remedies, after) = (self.tracker().remedies(), wait_list.unwrap_or_default());
        // SAFETY: passed on from the caller.
        let enqueued = unsafe {
            remedies.enqueue(self.queue(), request.operation, after, gates, wait_list.is_some())
        };
        let Enqueued { event, failure, temporaries } =
            enqueued.map_err(|error| match error.kind() {
                ErrorKind::Driver => Refusal::Drivers(error),
                _ => Refusal::Ours(error),
            })?;
        failure.iter().for_each(|failure| command.fail(failure));
        for memory in temporaries {
            command.keep(Box::new(self.tracker().freed_on_drop(memory.bytes.len(), memory)));
        }
        if plan.is_first_use || self.tracker().has_seen_failure() {
            note_accepted(request, damage.as_ref());
        }
        Ok(event)
    }

    /// Gives the cause of the damage, if the command reads damaged bytes.
    fn record(
        &self,
        place: Place<'_>,
        request: &Request<'_>,
        after: &[TrackedEvent],
    ) -> Result<Option<Error>, Refusal> {
        let (mut damage, mut is_stale) = (None, false);
        for touch in request.touches {
            let found = touch.allocation.record(touch, request.role, place, self, after);
            let found = found.map_err(Refusal::Ours)?;
            is_stale |= found.has_unnamed_leader;
            damage = damage.or(found.damage);
        }
        if is_stale { Err(Refusal::PlanIsStale) } else { Ok(damage) }
    }

    /// Gives the open batch an event, if there is one.
    pub(super) fn end_batch(self: &Arc<Self>) -> Result<()> {
        self.end_batch_if(|_| true)
    }

    /// When this returns, `command` has an event or is concluded, even if another thread was enqueueing it.
    pub(super) fn give_event_to(self: &Arc<Self>, command: &Arc<Command>) -> Result<()> {
        self.end_batch_if(|batch| Arc::ptr_eq(batch, command))
    }

    fn end_batch_if(self: &Arc<Self>, is_wanted: impl FnOnce(&Arc<Command>) -> bool) -> Result<()> {
        let mut order = self.order.lock();
        if !order.batch.as_ref().is_some_and(|batch| is_wanted(&batch.command)) {
            return Ok(());
        }
        OpenBatch::close_by_itself(&mut order.batch);
        if order.batch.is_none() {
            return Ok(());
        }
        let marker = self.enqueue_marker(&mut order);
        drop(order);
        match marker {
            Err(Refusal::Ours(error) | Refusal::Drivers(error)) => Err(self.refused(error)),
            _ => Ok(()),
        }
    }

    /// The latest barrier of an out-of-order queue.
    pub(crate) fn latest_barrier(&self) -> Option<Arc<Command>> {
        self.order.lock().barrier.upgrade()
    }

    /// Does a transfer by calling `work`, in place of one command, if this in-order queue has nothing else to
    /// do. Other commands on the queue, and mappings of those bytes, wait until it returns. Gives whether
    /// the work was done.
    pub(crate) fn instead_of_command(
        self: &Arc<Self>,
        request: &Request<'_>,
        work: impl FnOnce() -> bool,
    ) -> Result<bool> {
        let plan = self.plan(request)?;
        let order = self.order.lock();
        if !self.is_in_order() || !plan.after.is_empty() || self.latest_unconcluded().is_some() {
            return Ok(false);
        }
        let command = Command::new(self.tracker(), Arc::downgrade(self), false);
        let recorded = self.record((&command, 0), request, &[]);
        let began = self.trace_time();
        let is_done = recorded.is_ok() && work();
        if is_done {
            self.trace_work(began, request);
            note_accepted(request, None);
        }
        let kept = command.conclude_without_event(!is_done);
        drop(order);
        drop(kept);
        Ok(is_done)
    }

    /// Enqueues and flushes a command that the tracker knows nothing of: one on memory that no
    /// allocation has, or a piece of one that stands for it. [`wait_untracked`](Self::wait_untracked) must follow.
    ///
    /// # Safety
    /// As for [`RawQueue::enqueue`](crate::calls::RawQueue::enqueue). The queue is behind no user event.
    pub(crate) unsafe fn start_untracked(&self, operation: Operation<'_>) -> Result<Enqueued> {
        let remedies = self.tracker().remedies();
        // SAFETY: passed on from the caller.
        let mut enqueued = unsafe { remedies.enqueue(self.queue(), operation, &[], &[], true) }
            .map_err(|error| self.tracker().diagnose(error))?;
        enqueued.failure = enqueued.failure.or(remedies.flush(self.queue()).err());
        Ok(enqueued)
    }

    /// When this returns, the command has ended.
    pub(crate) fn wait_untracked(&self, enqueued: Enqueued) -> Result<()> {
        let waited = enqueued.event.map(|event| self.tracker().wait(&event, Some(self.queue())));
        enqueued.failure.map_or(waited.unwrap_or(Ok(())), Err)
    }
}

/// `damage` is the cause, if the command reads damaged bytes.
fn note_accepted(request: &Request<'_>, damage: Option<&Error>) {
    for touch in request.touches {
        touch.allocation.note_use();
        match (touch.effect, damage) {
            (Effect::Modify | Effect::Overwrite, Some(cause)) => {
                touch.allocation.damage(touch.part, cause)
            }
            (Effect::Overwrite, None) => touch.allocation.mend(touch.part),
            _ => {}
        }
    }
}
