//! One allocation: who uses it, what is mapped, and what is damaged.
//!
//! A mapping is a Rust slice over memory that commands can write. Clones, sub-buffers and images all
//! reach that memory, from any thread and queue, so the borrow checker cannot guard it. This does.

use super::claims::{ClaimId, Claims};
use super::uses::{Place, Use, Uses};
use super::{Command, Effect, Lock, Part, Rank, Role, Timeline, Touch, TrackedEvent};
use crate::calls::Footprint;
use crate::error::{Error, ErrorKind, Result};
use crate::quirks::{Commands, Neighbour};
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

pub(crate) struct Allocation {
    state: Lock<State>,
    /// It is shared memory, whose rules hold for all of it, whichever bytes are used and how.
    is_shared: bool,
    is_unused: AtomicBool,
    /// Whether a sub-buffer or an image has ever been made over it.
    has_aliases: AtomicBool,
    /// Whether there may be a leader, without the lock.
    has_leaders: AtomicBool,
    pause: Lock<()>,
    /// Whether `pause` may be held.
    is_paused: AtomicBool,
}

struct State {
    uses: Uses,
    claims: Claims,
}

/// A mapping's right to some bytes. While it lives, no use that conflicts with it can begin.
pub(crate) struct Claim {
    allocation: Arc<Allocation>,
    id: ClaimId,
    /// There was no other when it was made.
    pub is_alone: bool,
}

/// What recording a command has shown.
pub(super) struct Recorded {
    pub has_unnamed_leader: bool,
    /// The cause, if it reads damaged bytes.
    pub damage: Option<Error>,
}

impl Allocation {
    pub(crate) fn new(is_shared: bool) -> Arc<Self> {
        Arc::new(Self {
            state: Lock::new(
                Rank::Allocation,
                State { uses: Uses::default(), claims: Claims::default() },
            ),
            is_shared,
            is_unused: AtomicBool::new(true),
            has_aliases: AtomicBool::new(false),
            has_leaders: AtomicBool::new(false),
            pause: Lock::new(Rank::Pause, ()),
            is_paused: AtomicBool::new(false),
        })
    }

    pub(crate) fn note_alias(&self) {
        self.has_aliases.store(true, Relaxed);
    }

    pub(crate) fn has_aliases(&self) -> bool {
        self.has_aliases.load(Relaxed)
    }

    #[inline]
    pub(super) fn is_unused(&self) -> bool {
        self.is_unused.load(Relaxed)
    }

    pub(super) fn note_use(&self) {
        self.is_unused.store(false, Relaxed);
    }
}

/// Mappings.
impl Allocation {
    pub(crate) fn claim(self: &Arc<Self>, bytes: Footprint, writes: bool) -> Result<Claim> {
        let claims = &mut self.state.lock().claims;
        if claims.forbid(bytes, writes) {
            return Err(self.mapped());
        }
        Ok(Claim {
            allocation: self.clone(),
            is_alone: claims.is_empty(),
            id: claims.add(bytes, writes),
        })
    }

    /// Fails if a command with this touch would be refused for a mapping.
    pub(crate) fn require_unmapped(&self, touch: &Touch<'_>) -> Result<()> {
        self.check_claims(&self.state.lock().claims, touch)
    }

    #[inline]
    fn check_claims(&self, claims: &Claims, touch: &Touch<'_>) -> Result<()> {
        if !claims.is_empty()
            && (self.is_shared || claims.forbid(touch.part.bytes, touch.effect.is_exclusive()))
        {
            return Err(self.mapped());
        }
        Ok(())
    }

    #[cold]
    fn mapped(&self) -> Error {
        Error::invalid(match self.is_shared {
            true => "the shared memory is mapped: drop the mapping first",
            false => {
                "the memory is mapped, perhaps through a sub-buffer or its parent: drop the mapping first"
            }
        })
    }
}

impl Drop for Claim {
    fn drop(&mut self) {
        self.allocation.state.lock().claims.remove(self.id);
    }
}

/// The steps of [`Timeline::submit`].
impl Allocation {
    /// Adds to `after` the leaders that the command must name.
    #[inline]
    pub(super) fn prepare(
        &self,
        touch: &Touch<'_>,
        role: Role<'_>,
        timeline: &Timeline,
        after: &mut Vec<TrackedEvent>,
    ) -> Result<()> {
        if self.is_paused.load(Acquire) {
            drop(self.pause.lock());
        }
        if !self.has_leaders.load(Acquire) && touch.effect != Effect::ReadStable {
            return Ok(());
        }
        let state = self.state.lock();
        let leaders = Vec::from_iter(leaders(&state.uses, touch, role, timeline).cloned());
        drop(state);
        for leader in leaders {
            if !is_named(&leader, after) && !leader.poll() {
                after.extend(leader.with_event()?);
            }
        }
        Ok(())
    }

    /// Records that a command, whose wait list is `after`, is about to be enqueued.
    #[inline]
    pub(super) fn record(
        &self,
        touch: &Touch<'_>,
        role: Role<'_>,
        place: Place<'_>,
        timeline: &Timeline,
        after: &[TrackedEvent],
    ) -> Result<Recorded> {
        let State { uses, claims } = &mut *self.state.lock();
        if !matches!(role, Role::MappingBegins | Role::MappingEnds) {
            self.check_claims(claims, touch)?;
        }
        let may_read_damage = touch.effect.reads() && timeline.tracker().has_seen_failure();
        let damage = may_read_damage.then(|| damage_in(uses, touch.part)).flatten();
        if let (Some(cause), Role::HostRead | Role::MappingBegins) = (&damage, role) {
            return Err(damaged(cause));
        }
        let has_unnamed_leader = (uses.has_leaders() || touch.effect == Effect::ReadStable)
            && leaders(uses, touch, role, timeline).any(|it| !is_named(it, after));
        if !has_unnamed_leader {
            uses.add(place, touch, matches!(role, Role::ZeroFill | Role::MappingEnds), timeline);
        }
        self.has_leaders.store(uses.has_leaders(), Release);
        Ok(Recorded { has_unnamed_leader, damage })
    }

    pub(crate) fn damage(&self, part: &Part, cause: &Error) {
        self.state.lock().uses.damage.add(part.bytes, cause);
    }

    pub(super) fn mend(&self, part: &Part) {
        self.state.lock().uses.damage.remove(part.bytes);
    }
}

fn leaders<'a>(
    uses: &'a Uses,
    touch: &'a Touch<'_>,
    role: Role<'_>,
    timeline: &'a Timeline,
) -> impl Iterator<Item = &'a Arc<Command>> {
    // A mapping has followed its leaders as it began. Another reader's end may be behind a user event.
    let follows = !matches!(role, Role::MappingEnds);
    let disturbs = |writer: Effect, reader: Effect| writer.writes() && reader == Effect::ReadStable;
    let leads = move |it: &&Use| {
        let is_ahead =
            it.leads || disturbs(it.effect, touch.effect) || disturbs(touch.effect, it.effect);
        follows && is_ahead && it.part.bytes.overlaps(&touch.part.bytes)
    };
    uses.not_ahead_in(timeline).filter(leads).map(|it| &it.command)
}

fn is_named(command: &Arc<Command>, wait_list: &[TrackedEvent]) -> bool {
    wait_list.iter().any(|event| Arc::ptr_eq(&event.command, command))
}

fn damage_in(uses: &mut Uses, part: &Part) -> Option<Error> {
    uses.retire(true);
    uses.damage.cause(part.bytes).cloned()
}

#[cold]
fn damaged(cause: &Error) -> Error {
    match cause.kind() {
        // It starts with a file and a line, which editors look for there.
        ErrorKind::KernelFault => cause.clone(),
        _ => cause.clone().context("the memory has no valid contents until it is written anew"),
    }
}

/// Questions about its commands.
impl Allocation {
    /// The commands that a transfer or a mapping on `timeline` must wait for, since it does not come
    /// after them by itself.
    pub(crate) fn conflicts(&self, touch: &Touch<'_>, timeline: &Timeline) -> Vec<Arc<Command>> {
        let (ours, has_aliases) = (touch.part, self.has_aliases());
        let [start, end] = ours.object_span;
        let mut commands = Vec::new();
        for other in self.state.lock().uses.not_ahead_in(timeline) {
            let either_writes = touch.effect.is_exclusive() || other.effect.is_exclusive();
            let is_neighbour = || {
                has_aliases
                    && other.part.object_meets(&(start..end))
                    && timeline.tracker().remedies().must_follow(&Neighbour {
                        is_alias: other.part.object != ours.object,
                        either_writes,
                        is_gated: other.command.is_gated(),
                        may_be_gated: other.command.may_be_gated(),
                    })
            };
            let conflicts =
                (either_writes || other.leads) && other.part.bytes.overlaps(&ours.bytes);
            if self.is_shared || conflicts || is_neighbour() {
                commands.push(other.command.clone());
            }
        }
        commands.dedup_by(|a, b| Arc::ptr_eq(a, b));
        commands
    }

    /// Fails if a command that is concluded has left any of these bytes damaged.
    pub(crate) fn require_intact(&self, part: &Part, timeline: &Timeline) -> Result<()> {
        if !timeline.tracker().has_seen_failure() {
            return Ok(());
        }
        damage_in(&mut self.state.lock().uses, part).map_or(Ok(()), |cause| Err(damaged(&cause)))
    }

    fn unconcluded(&self, matters: impl Fn(&Use) -> bool) -> Vec<Arc<Command>> {
        let uses = &self.state.lock().uses;
        uses.unconcluded().filter(|it| matters(it)).map(|it| it.command.clone()).collect()
    }

    /// Precedes a use of the memory that is no command of ours, and so cannot follow the fill of `zeros`.
    /// A fill on one of the program's queues is not waited for, since it may be behind a user event.
    pub(crate) fn wait_for_private_leaders(&self) {
        if self.has_leaders.load(Acquire) {
            for leader in self.unconcluded(|it| it.leads) {
                if leader.timeline().is_some_and(|timeline| timeline.is_private()) {
                    // A failure stays as damage.
                    let _ = leader.wait_for_end();
                }
            }
        }
    }

    /// Waits for every command on it so far, whichever queue it is on.
    #[cfg(feature = "svm")]
    pub(crate) fn wait_for_all(&self) -> Result<()> {
        self.unconcluded(|_| true).iter().rev().try_for_each(Command::wait_for_end)
    }

    /// Whether a command on it may not end until the program opens a user event.
    pub(crate) fn may_be_gated(&self) -> bool {
        self.unconcluded(|_| true).iter().any(|command| command.may_be_gated())
    }

    /// Whether every command on it has ended. It enqueues nothing.
    pub(crate) fn poll(&self) -> bool {
        self.unconcluded(|_| true).iter().all(Command::poll)
    }

    /// Sees that [`poll`](Self::poll) will give true in the end.
    pub(crate) fn send(&self) {
        send_all(&self.unconcluded(|_| true));
    }

    /// Drops `kept` once every command on it so far is concluded.
    pub(crate) fn keep(&self, kept: impl Send + Sync + 'static) {
        keep_for(self.unconcluded(|_| true), kept);
    }
}

pub(super) fn keep_for(mut commands: Vec<Arc<Command>>, kept: impl Send + Sync + 'static) {
    commands.retain(|command| !command.poll());
    send_all(&commands);
    let kept = Arc::new(kept);
    commands.iter().for_each(|command| command.keep(Box::new(kept.clone())));
}

fn send_all(commands: &[Arc<Command>]) {
    for same_queue in commands.chunk_by(|a, b| a.timeline().is_some_and(|it| b.is_on(&it))) {
        if let Some(Err(error)) = same_queue.last().map(Command::send) {
            log::warn!("memory stays in use until its queue is finished: {error}");
        }
    }
}

impl Commands for Allocation {
    fn are_idle(&self, bytes: &Range<usize>) -> bool {
        self.unconcluded(|it| it.part.object_meets(bytes)).is_empty()
    }

    fn while_idle(&self, bytes: &Range<usize>, action: &mut dyn FnMut()) -> Result<bool> {
        // Or else a thread that keeps launching would always be ahead.
        let _pause = self.pause.lock();
        self.is_paused.store(true, Release);
        let outcome = loop {
            let state = self.state.lock();
            if !state.uses.unconcluded().any(|it| it.part.object_meets(bytes)) {
                action();
                break Ok(true);
            }
            drop(state);
            let commands = self.unconcluded(|it| it.part.object_meets(bytes));
            if commands.iter().any(|command| command.may_be_gated()) {
                break Ok(false);
            }
            if let Err(error) = commands.iter().try_for_each(Command::wait_for_end) {
                break Err(error);
            }
        };
        self.is_paused.store(false, Release);
        outcome
    }
}
