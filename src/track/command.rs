//! One command: what it comes after, and how it ended.

use super::batch::BatchedLaunch;
use super::lock::check_may_wait;
use super::{Inspection, Lock, Rank, Timeline, Tracker, inspection};
use crate::calls::{EventKind, RawEvent};
use crate::error::{Error, ErrorKind, Result};
use crate::sync::Backoff;
use std::any::Any;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, OnceLock, Weak};
use std::time::Duration;

/// An error names at most this many kernels of one batch.
const MOST_KERNEL_NAMES: usize = 16;

pub(crate) struct Command {
    tracker: Arc<Tracker>,
    /// A user event has none.
    timeline: Weak<Timeline>,
    /// Whether it fails with the earlier commands of its queue.
    reads: bool,
    /// If it is a batch that failed, how many of its first launches are known to have succeeded.
    good_launches: AtomicUsize,
    outcome: OnceLock<Outcome>,
    state: Lock<State>,
}

/// A command with its event, which the command itself lets go of when it is concluded.
#[derive(Clone)]
pub(crate) struct TrackedEvent {
    pub command: Arc<Command>,
    pub raw: Arc<RawEvent>,
}

#[derive(Default)]
struct Outcome {
    /// Its own, or that of an event in its wait list.
    failure: Option<Error>,
    /// That of a command which was ahead of it in its queue.
    earlier_failure: Option<Error>,
    /// The driver never got it.
    is_cancelled: bool,
}

/// It is emptied when the command is concluded.
#[derive(Default)]
struct State {
    event: Option<Arc<RawEvent>>,
    links: Vec<Link>,
    /// The user events that it is behind, and that were closed when it was enqueued.
    gates: Vec<Arc<RawEvent>>,
    /// Others that it may be behind, since an out-of-order queue need not let it pass earlier commands.
    possible_gates: Vec<Arc<RawEvent>>,
    /// A failure that its event will not show.
    failure: Option<Error>,
    /// The kernels that it launches.
    kernels: Vec<Arc<str>>,
    /// If it is a batch, those of its launches that have an event, which is all or none.
    launches: Option<Arc<Vec<BatchedLaunch>>>,
    inspections: Vec<Arc<dyn Inspection>>,
    kept: Kept,
}

pub(super) type Kept = Vec<Box<dyn Send>>;

/// A command that another comes after.
#[derive(Clone)]
pub(super) struct Link {
    pub command: Arc<Command>,
    /// It is in the other's wait list, and not only ahead of it in their queue.
    pub is_named: bool,
}

impl TrackedEvent {
    /// For a user event, or for a command of `timeline` that other code has enqueued.
    pub(crate) fn foreign(
        tracker: &Arc<Tracker>,
        timeline: Option<&Arc<Timeline>>,
        raw: RawEvent,
    ) -> Self {
        let command =
            Command::new(tracker, timeline.map(Arc::downgrade).unwrap_or_default(), false);
        let raw = Arc::new(raw);
        command.set_event(&raw);
        Self { command, raw }
    }
}

/// Making one.
impl Command {
    pub(super) fn new(tracker: &Arc<Tracker>, timeline: Weak<Timeline>, reads: bool) -> Arc<Self> {
        let state = Lock::with_default(Rank::Command);
        Arc::new(Self {
            tracker: tracker.clone(),
            timeline,
            reads,
            good_launches: AtomicUsize::new(0),
            outcome: OnceLock::new(),
            state,
        })
    }

    pub(super) fn follow(&self, links: impl IntoIterator<Item = Link>, gates: &[Arc<RawEvent>]) {
        let mut state = self.state.lock();
        state.links.extend(links);
        state.gates.extend_from_slice(gates);
    }

    /// Notes that whatever holds up `earlier` may hold it up too.
    pub(super) fn may_follow(&self, earlier: &Self, is_sure: bool) {
        let mut gates = earlier.state.lock().possible_gates.clone();
        gates.retain(|gate| gate.is_unfinished());
        if !is_sure {
            gates.extend(earlier.closed_user_events());
        }
        let known = &mut self.state.lock().possible_gates;
        for gate in gates {
            if !known.iter().any(|known| Arc::ptr_eq(known, &gate)) {
                known.push(gate);
            }
        }
    }

    pub(super) fn set_event(&self, event: &Arc<RawEvent>) {
        self.state.lock().event = Some(event.clone());
    }

    /// Gives a batch its launches, whose last event is then its own.
    pub(super) fn set_launches(&self, launches: Vec<BatchedLaunch>) {
        let mut state = self.state.lock();
        state.event = launches.last().map(|launch| launch.event.clone());
        state.launches = Some(Arc::new(launches));
    }

    pub(super) fn note_kernel(&self, name: &Arc<str>) {
        let kernels = &mut self.state.lock().kernels;
        if kernels.len() < MOST_KERNEL_NAMES && !kernels.contains(name) {
            kernels.push(name.clone());
        }
    }

    /// Has `inspection` judge it too, once it has ended.
    pub(crate) fn inspect(&self, inspection: Arc<dyn Inspection>) {
        self.state.lock().inspections.push(inspection);
    }

    /// What `pick` gives for the first of its inspections that it likes.
    pub(crate) fn find_inspection<I: Inspection, T>(
        &self,
        pick: impl Fn(&I) -> Option<T>,
    ) -> Option<T> {
        self.state
            .lock()
            .inspections
            .iter()
            .find_map(|it| pick((&**it as &dyn Any).downcast_ref()?))
    }

    /// Concludes a command that has no event: its work is done, or it `is_cancelled`. Gives what was
    /// kept for it.
    pub(super) fn conclude_without_event(&self, is_cancelled: bool) -> Kept {
        let mut state = self.state.lock();
        self.outcome.get_or_init(|| Outcome { is_cancelled, ..Outcome::default() });
        std::mem::take(&mut *state).kept
    }
}

/// What is known of it.
impl Command {
    #[inline]
    pub(crate) fn is_concluded(&self) -> bool {
        self.outcome.get().is_some()
    }

    /// Why it failed, if it is concluded and did.
    pub(crate) fn failure(&self) -> Option<&Error> {
        let outcome = self.outcome.get()?;
        outcome.failure.as_ref().or(outcome.earlier_failure.as_ref().filter(|_| self.reads))
    }

    /// As `failure`, for the launch at `position` of a batch. Any other command is at 0.
    pub(super) fn failure_at(&self, position: usize) -> Option<&Error> {
        self.failure().filter(|_| position >= self.good_launches.load(Relaxed))
    }

    pub(super) fn is_cancelled(&self) -> bool {
        self.outcome.get().is_some_and(|outcome| outcome.is_cancelled)
    }

    pub(super) fn is_on(&self, timeline: &Timeline) -> bool {
        std::ptr::eq(self.timeline.as_ptr(), timeline)
    }

    pub(super) fn timeline(&self) -> Option<Arc<Timeline>> {
        self.timeline.upgrade()
    }

    pub(super) fn kernels(&self) -> Vec<Arc<str>> {
        self.state.lock().kernels.clone()
    }

    pub(super) fn keeps_anything(&self) -> bool {
        !self.state.lock().kept.is_empty()
    }

    pub(super) fn event(&self) -> Option<Arc<RawEvent>> {
        self.state.lock().event.clone()
    }

    /// Whether its event, or that of one of its launches, says that it has failed.
    pub(super) fn shows_failure(&self) -> bool {
        let launches = self.state.lock().launches.clone().unwrap_or_default();
        let own = self.event();
        let mut events = own.iter().chain(launches.iter().map(|launch| &launch.event));
        events.any(|event| event.status().is_ok_and(|status| status < 0))
    }

    /// Adds to `gates` the closed user events that a command behind this one is behind.
    pub(super) fn add_closed_gates(&self, gates: &mut Vec<Arc<RawEvent>>) {
        let state = self.state.lock();
        let own = state.event.iter().filter(|event| event.kind != EventKind::Command);
        for gate in state.gates.iter().chain(own) {
            if !gates.iter().any(|known| Arc::ptr_eq(known, gate)) && gate.is_unfinished() {
                gates.push(gate.clone());
            }
        }
    }

    /// The user events that the program has yet to open before it can end.
    pub(super) fn closed_user_events(&self) -> Vec<Arc<RawEvent>> {
        let mut gates = Vec::new();
        self.add_closed_gates(&mut gates);
        gates.retain(|gate| gate.kind == EventKind::User);
        gates
    }

    /// Whether it is sure not to be running, since it is behind a closed user event.
    pub(super) fn is_gated(&self) -> bool {
        !self.closed_user_events().is_empty()
    }

    /// Whether waiting for it may last until the program opens a user event.
    pub(crate) fn may_be_gated(&self) -> bool {
        self.is_gated() || self.state.lock().possible_gates.iter().any(|gate| gate.is_unfinished())
    }

    /// Those of `commands`, which are oldest first, that no later one of an in-order queue stands for.
    pub(crate) fn latest_of_each_queue(commands: Vec<Arc<Self>>) -> Vec<Arc<Self>> {
        let mut covered: Vec<Arc<Timeline>> = Vec::new();
        let mut is_needed = |command: &Arc<Self>| {
            let is_covered = covered.iter().any(|timeline| command.is_on(timeline));
            covered.extend(command.timeline().filter(|it| !is_covered && it.is_in_order()));
            !is_covered
        };
        commands.into_iter().rev().filter(|command| is_needed(command)).collect()
    }

    /// The commands that it comes after, as long as it is unconcluded.
    pub(crate) fn predecessors(&self) -> Vec<Arc<Self>> {
        self.state.lock().links.iter().map(|link| link.command.clone()).collect()
    }

    /// Makes it fail when it is concluded, whatever the driver says.
    pub(crate) fn fail(&self, error: &Error) {
        let mut state = self.state.lock();
        if !self.is_concluded() {
            state.failure.get_or_insert_with(|| error.clone());
        }
    }

    /// Drops `kept` once it is concluded. The caller sees that it [will end](Self::send).
    pub(crate) fn keep(&self, kept: Box<dyn Send>) {
        let mut state = self.state.lock();
        if !self.is_concluded() {
            state.kept.push(kept);
        }
    }
}

/// Waiting for it.
impl Command {
    /// It with an event for a wait list, unless it is concluded. For a batch that may take a marker.
    pub(crate) fn with_event(self: &Arc<Self>) -> Result<Option<TrackedEvent>> {
        let mut event = self.event();
        if event.is_none()
            && !self.is_concluded()
            && let Some(timeline) = self.timeline()
        {
            timeline.give_event_to(self)?;
            event = self.event();
        }
        Ok(event.map(|raw| TrackedEvent { command: self.clone(), raw }))
    }

    /// Sees that it will end, and that polling will show this, without anyone waiting for it.
    pub(crate) fn send(self: &Arc<Self>) -> Result<()> {
        match (self.with_event()?, self.timeline()) {
            (Some(_), Some(timeline)) => timeline.flush(),
            _ => Ok(()),
        }
    }

    /// Concludes it if it has ended, and gives whether it is concluded. It enqueues nothing.
    pub(crate) fn poll(self: &Arc<Self>) -> bool {
        self.is_concluded() || self.conclude(false, &mut Kept::new()).unwrap_or(false)
    }

    /// Blocks until it is concluded, however it ends. For a command that has an event, this fails only
    /// on a thread that must not call the driver.
    pub(crate) fn wait_for_end(self: &Arc<Self>) -> Result<()> {
        if !self.is_concluded() {
            self.conclude(true, &mut Kept::new())?;
            self.tracker.free_postponed_if_idle();
        }
        Ok(())
    }

    /// Blocks until it is concluded. If it failed, so does this.
    pub(crate) fn wait(self: &Arc<Self>) -> Result<()> {
        self.wait_for_end()?;
        self.failure().cloned().map_or(Ok(()), Err)
    }

    /// As `wait`, but it does not fail with the earlier commands of its queue.
    pub(crate) fn wait_alone(self: &Arc<Self>) -> Result<()> {
        self.wait_for_end()?;
        self.outcome.get().and_then(|outcome| outcome.failure.clone()).map_or(Ok(()), Err)
    }

    /// As `wait_for_end`, for at most `limit`. OpenCL has no such wait, so it polls.
    pub(crate) fn wait_for_end_within(self: &Arc<Self>, limit: Duration) -> Result<()> {
        self.send()?;
        let backoff = Backoff::new();
        while !self.conclude(false, &mut Kept::new())? {
            if backoff.elapsed() >= limit {
                let message = format!("the work had not finished after {limit:?}");
                return Err(Error::new(ErrorKind::TimedOut, message));
            }
            backoff.pause();
        }
        Ok(())
    }

    /// Concludes it and the commands that it comes after. Unless it `blocks`, it gives false if one has
    /// yet to end. What they kept goes to `kept`, so that dropping that cannot come back here.
    pub(super) fn conclude(self: &Arc<Self>, blocks: bool, kept: &mut Kept) -> Result<bool> {
        check_may_wait();
        let Some(end) = self.end(blocks)? else { return Ok(false) };
        // A chain of links can be longer than recursion allows.
        let mut ended = Vec::new();
        let mut next = Some((self.clone(), end));
        while let Some((command, end)) = next.take().or_else(|| ended.pop()) {
            // A command can fail while those ahead of it still wait.
            let is_fault = end.as_ref().is_err_and(|error| error.kind() == ErrorKind::KernelFault);
            let has_run = end.is_ok() || is_fault || command.good_launches.load(Relaxed) > 0;
            let Some(earlier) = has_run.then(|| command.unconcluded_predecessor()).flatten() else {
                kept.append(&mut command.set_outcome(end));
                continue;
            };
            let Some(earlier_end) = earlier.end(blocks)? else { return Ok(false) };
            ended.push((command, end));
            next = Some((earlier, earlier_end));
        }
        Ok(true)
    }

    /// How it ended, unless it has yet to, or that is not known yet.
    fn end(self: &Arc<Self>, blocks: bool) -> Result<Option<Result<()>>> {
        let end = self.end_in_driver(blocks)?;
        let has_run =
            matches!(end, Some(Ok(()))) || end.is_some() && self.good_launches.load(Relaxed) > 0;
        let inspections = if has_run { self.state.lock().inspections.clone() } else { Vec::new() };
        if inspections.is_empty() {
            return Ok(end);
        }
        let Some(verdict) = inspection::verdict_of(&inspections, blocks) else { return Ok(None) };
        match (verdict, &end) {
            (Err(fault), Some(Err(_))) if fault.position >= self.good_launches.load(Relaxed) => {
                Ok(end)
            }
            (Err(fault), _) => {
                let _state = self.state.lock();
                if !self.is_concluded() {
                    self.good_launches.store(fault.position, Relaxed);
                }
                Ok(Some(Err(fault.error)))
            }
            (Ok(()), _) => Ok(end),
        }
    }

    /// How the driver says that it ended, unless it has yet to.
    fn end_in_driver(self: &Arc<Self>, blocks: bool) -> Result<Option<Result<()>>> {
        self.tracker.driver().require_thread()?;
        let event = match self.tracker.loss() {
            Some(loss) => return Ok(Some(Err(loss.clone()))),
            None if blocks => self.with_event()?.map(|event| event.raw),
            None => self.event(),
        };
        let Some(event) = event else { return Ok(self.is_concluded().then_some(Ok(()))) };
        if !blocks && !self.tracker.has_ended(&event) {
            return Ok(None);
        }
        let timeline = self.timeline();
        let wait =
            |event: &RawEvent| self.tracker.wait(event, timeline.as_deref().map(Timeline::queue));
        let end = wait(&event);
        // A launch can fail and leave those behind it to succeed.
        let launches = self.state.lock().launches.clone();
        let is_complete = |it: &BatchedLaunch| matches!(it.event.status(), Ok(0));
        let Some(launches) = launches.filter(|all| end.is_err() || !all.iter().all(is_complete))
        else {
            return Ok(Some(end));
        };
        if !blocks && !launches.iter().all(|launch| self.tracker.has_ended(&launch.event)) {
            return Ok(None);
        }
        let ends = Vec::from_iter(launches.iter().map(|launch| wait(&launch.event)));
        let Some(first) = ends.iter().position(Result::is_err) else { return Ok(Some(end)) };
        let mut state = self.state.lock();
        if !self.is_concluded() {
            state.kernels = vec![launches[first].kernel.clone()];
            self.good_launches.store(first, Relaxed);
        }
        Ok(Some(ends[first].clone()))
    }

    /// Links that are concluded and bring no failure are dropped on the way, so each is looked at once.
    fn unconcluded_predecessor(&self) -> Option<Arc<Self>> {
        let links = &mut self.state.lock().links;
        for at in (0..links.len()).rev() {
            match links[at].command.outcome.get() {
                None => return Some(links[at].command.clone()),
                Some(Outcome { failure: None, earlier_failure: None, .. }) => {
                    drop(links.swap_remove(at))
                }
                Some(_) => {}
            }
        }
        None
    }

    fn set_outcome(&self, end: Result<()>) -> Kept {
        let timeline = self.timeline();
        // Whoever sees the outcome must find the failure in the timeline too.
        let mut pending = timeline.as_ref().map(|timeline| timeline.pending.lock());
        let mut state = self.state.lock();
        if self.is_concluded() {
            return Kept::new();
        }
        let State { links, failure, kernels, inspections, mut kept, .. } =
            std::mem::take(&mut *state);
        kept.extend(inspections.into_iter().map(|inspection| Box::new(inspection) as _));
        let has_only_its_own_end = failure.is_none();
        let own = failure.or(end.err().map(|error| self.tracker.blame(error, &kernels)));
        let named = links.iter().filter(|link| link.is_named).find_map(|it| it.command.failure());
        let failure = own.or_else(|| named.cloned());
        let earlier_failure = links.iter().find_map(|link| {
            let outcome = link.command.outcome.get()?;
            outcome.failure.clone().or_else(|| outcome.earlier_failure.clone())
        });
        if !has_only_its_own_end || earlier_failure.is_some() {
            self.good_launches.store(0, Relaxed);
        }
        if let Some(failure) = failure.as_ref().or(earlier_failure.as_ref().filter(|_| self.reads))
        {
            self.tracker.note_failure();
            if let Some(pending) = &mut pending {
                pending.first_failure.get_or_insert_with(|| failure.clone());
            }
        }
        self.outcome.get_or_init(|| Outcome { failure, earlier_failure, is_cancelled: false });
        kept
    }
}
