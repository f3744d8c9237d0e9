//! The record of unfinished commands: which bytes each touches, and what must outlive it.
//!
//! Each queue has an [`InFlight`]. Entries are dropped as later calls find them ended, at a constant
//! cost for each, and never in a driver's callback or under a lock of ours.

mod command;
mod cooling;
mod deferred;
mod exit;
mod footprint;
mod gated;
mod polled;
mod queues;
mod unfinished;
mod user;

pub(crate) use crate::quirks::exit::{before_first_launch as wait_at_exit, hold_exit};
pub(crate) use command::Command;
#[cfg(test)]
pub(crate) use cooling::{Cooling, MOMENT};
pub(crate) use deferred::{ClosedGate, commands_to_outlast};
pub(crate) use footprint::Footprint;
pub(crate) use gated::{Fence, run_what_is_free};
pub(crate) use queues::{flushed_commands_on, keep_for_commands, sweep_lingering, wait_for};
pub(crate) use unfinished::Unfinished;
pub(crate) use user::{ContextUser, Reference, User};

use crate::Result;
use crate::loader::{self, Driver, Owned, call};
use crate::quirks::Quirk;
use crate::spec::Handle;
use crate::sync::lock;
use std::collections::{HashMap, VecDeque};
use std::hash::{BuildHasherDefault, DefaultHasher};
use std::ops::Range;
use std::ptr::{null, null_mut};
use std::sync::atomic::{
    AtomicBool, AtomicU64, AtomicUsize,
    Ordering::{AcqRel, Acquire, Relaxed, Release},
};
use std::sync::{Arc, Mutex, MutexGuard};

/// The unfinished commands of one queue. It can outlive every [`Queue`](crate::Queue) for that.
pub(crate) struct InFlight {
    queue: Handle,
    driver: &'static Driver,
    /// The commands that were put off, where their events must not be released as they end.
    cooling: cooling::Cooling,
    /// Those of the queue's wrappers, and never none: see [`Reference`].
    references: Mutex<Vec<Arc<Owned>>>,
    key: queues::Key,
    out_of_order: bool,
    /// It is in order, and its driver runs commands unasked.
    can_be_plain: bool,
    /// How many [`User`]s there are.
    users: AtomicUsize,
    /// Most launches have no entry. They are counted in batches, so that each costs only a store.
    has_uncounted_launches: AtomicBool,
    /// How many of the batches are known to have ended.
    batches_ended: AtomicU64,
    /// Whether there is a `latest_deferred`, without the lock.
    is_deferring: AtomicBool,
    /// See [`fence_turn`](Self::fence_turn).
    fencing: Mutex<()>,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    /// Oldest first.
    entries: VecDeque<Entry>,
    /// The length at which every entry is looked at, and not only the oldest.
    full_sweep_at: usize,
    latest_barrier: Option<Arc<Command>>,
    latest_deferred: Option<Arc<Command>>,
    /// A marker behind the launches that came before the queue began to put commands off.
    launches_ahead: Option<Arc<Command>>,
    /// A marker, and how many batches it follows.
    probe: Option<(Arc<Command>, u64)>,
    batches: u64,
    lingers: bool,
}

struct Entry {
    command: Arc<Command>,
    need: Need,
}

enum Need {
    Touches(Touch),
    Keeps { _until_it_ends: Box<dyn Send> },
}

/// Some bytes of one allocation.
#[derive(Clone, Copy)]
pub(crate) struct Touch {
    /// The handle that owns the storage.
    pub allocation: usize,
    pub bytes: Footprint,
    /// The handle through which they are reached, and all of its bytes.
    pub object: usize,
    pub object_bytes: [usize; 2],
    /// Whether any other object has been made over the allocation.
    pub has_aliases: bool,
}

impl Touch {
    pub(crate) fn overlaps(&self, other: &Self) -> bool {
        self.allocation == other.allocation && self.bytes.overlaps(&other.bytes)
    }

    /// Whether they go through two objects that have bytes in common.
    pub(crate) fn aliases(&self, other: &Self) -> bool {
        let [start, end] = other.object_bytes;
        self.object != other.object && self.object_meets(other.allocation, &(start..end))
    }

    pub(crate) fn object_meets(&self, allocation: usize, bytes: &Range<usize>) -> bool {
        self.allocation == allocation
            && self.object_bytes[0] < bytes.end
            && bytes.start < self.object_bytes[1]
    }
}

/// A map that a `static` can hold. Each kind of B-tree takes several times as long to compile.
pub(crate) type Table<K, V> = HashMap<K, V, BuildHasherDefault<DefaultHasher>>;

pub(crate) const fn table<K, V>() -> Table<K, V> {
    HashMap::with_hasher(BuildHasherDefault::new())
}

impl InFlight {
    #[inline]
    fn driver(&self) -> &'static Driver {
        self.driver
    }

    #[inline]
    pub(crate) fn is_out_of_order(&self) -> bool {
        self.out_of_order
    }

    #[inline]
    fn runs_only_when_waited_for(&self) -> bool {
        self.driver().has(Quirk::RunsCommandsOnlyWhenWaitedFor)
    }

    /// Whether the driver alone orders and runs the commands. Then a launch needs no event.
    #[inline]
    pub(crate) fn is_plain(&self) -> bool {
        self.can_be_plain && !self.is_deferring.load(Relaxed)
    }

    /// Whether a transfer may block inside the call that enqueues it.
    pub(crate) fn may_block_in_driver(&self) -> bool {
        let driver = self.driver;
        let races = [Quirk::SubBufferListIsUnguarded, Quirk::MigrationRacesWithCommands];
        let needs_turn = driver.has_any(races) && driver.lock_commands().is_some()
            || driver.has(Quirk::NewSubBufferBreaksUnfinishedCommands) && ClosedGate::exists();
        let may_hang = driver.has(Quirk::BlockingCallsLockTheQueue) || polled::is_needed(driver);
        self.is_plain() && !needs_turn && !may_hang
    }

    /// Whether a launch behind the commands `after` must have an event.
    pub(crate) fn launch_needs_event(
        &self,
        after: &mut dyn Iterator<Item = &Arc<Command>>,
    ) -> bool {
        match self.runs_only_when_waited_for() {
            _ if self.out_of_order => true,
            true => gated::would_hold(self, after),
            false => self.gates_ahead(after).is_some(),
        }
    }

    /// Whether a launch that has this event is to be recorded.
    pub(crate) fn records_launch(&self, command: &Command) -> bool {
        self.out_of_order || command.gates.get().is_some()
    }

    /// Follows each launch.
    #[inline]
    pub(crate) fn launched(&self) {
        self.has_uncounted_launches.store(true, Release);
    }

    /// How many batches hold the launches so far, unless all are known to have ended.
    fn unended_launches(&self) -> Option<u64> {
        let mut state = lock(&self.state);
        state.batches += u64::from(self.has_uncounted_launches.swap(false, Acquire));
        Some(state.batches).filter(|all| *all > self.batches_ended.load(Acquire))
    }

    /// Follows each command, within the same turn of the driver. A launch may have no event.
    pub(crate) fn enqueued(
        self: &Arc<Self>,
        command: Option<&Arc<Command>>,
        after: &mut dyn Iterator<Item = &Arc<Command>>,
        fence: Fence,
    ) {
        if fence.leads_all && self.out_of_order {
            lock(&self.state).latest_barrier = command.cloned();
        }
        match command {
            Some(command) if self.runs_only_when_waited_for() => {
                gated::run_or_hold(self, command, after, fence)
            }
            Some(command) => self.note_if_deferred(command, after),
            // A failure shows in whatever waits next.
            None if self.runs_only_when_waited_for() => drop(self.flush()),
            None => {}
        }
    }

    /// Keeps the latest barrier so, until a marker or a barrier has been enqueued behind it. It is
    /// taken before the driver's turn, which does as well for a thread that has that already.
    pub(crate) fn fence_turn(&self) -> Option<MutexGuard<'_, ()>> {
        (self.out_of_order && !loader::DriverLock::is_held()).then(|| lock(&self.fencing))
    }

    pub(crate) fn latest_barrier(&self) -> Option<Arc<Command>> {
        lock(&self.state).latest_barrier.clone()
    }

    /// Makes mappings of these bytes wait for `command`, and blocking transfers too.
    pub(crate) fn record(self: &Arc<Self>, command: &Arc<Command>, touch: Touch) {
        self.update(Some(Entry { command: command.clone(), need: Need::Touches(touch) }));
    }

    /// Drops `kept` once `command` has ended, which it sees to by a flush.
    pub(crate) fn keep(self: &Arc<Self>, command: &Arc<Command>, kept: Box<dyn Send>) {
        // If this fails, the command fails or waits for another flush.
        let _ = self.flush();
        if !command.has_ended() {
            let need = Need::Keeps { _until_it_ends: kept };
            self.update(Some(Entry { command: command.clone(), need }));
        }
    }

    /// Drops `kept` once every command so far has ended.
    pub(crate) fn keep_for_all(self: &Arc<Self>, kept: Box<dyn Send>) {
        match self.marker() {
            Ok(marker) => self.keep(&marker, kept),
            // Their end can never be known.
            Err(_) => std::mem::forget(kept),
        }
    }

    fn marker(self: &Arc<Self>) -> Result<Arc<Command>> {
        let (driver, queue, mut raw) = (self.driver(), self.queue.as_raw(), null_mut());
        let (_lock, release) = (driver.lock_commands(), driver.clReleaseEvent()?);
        // SAFETY: the queue is live, and the event is new.
        let event = unsafe {
            call!(driver, clEnqueueMarkerWithWaitList(queue, 0, null(), &mut raw))?;
            Owned::new(loader::created("the marker's event", raw, 0)?, driver, release)
        };
        let marker = Command::new(event, false);
        self.enqueued(Some(&marker), &mut std::iter::empty(), Fence::MARKER);
        Ok(marker)
    }

    /// The recorded commands that must end before these bytes are used elsewhere.
    fn commands_on(self: &Arc<Self>, wanted: &Touch) -> Vec<Arc<Command>> {
        self.sweep();
        let minds_aliases = self.driver.has(Quirk::AliasesAreTrackedWhole);
        let mut commands = self.commands_whose(&|touch| {
            touch.overlaps(wanted) || minds_aliases && touch.aliases(wanted)
        });
        if minds_aliases && wanted.has_aliases {
            // The driver brings the whole object up to date as part of one, once it is free to run.
            let mut others = self.commands_whose(&|touch| touch.object == wanted.object);
            others.retain(|command| !command.is_behind_closed_gate());
            commands.append(&mut others);
        }
        commands
    }

    fn commands_whose(&self, touch_matters: &dyn Fn(&Touch) -> bool) -> Vec<Arc<Command>> {
        let matters =
            |entry: &&Entry| matches!(&entry.need, Need::Touches(touch) if touch_matters(touch));
        lock(&self.state)
            .entries
            .iter()
            .filter(matters)
            .map(|entry| entry.command.clone())
            .collect()
    }

    /// Whether a recorded command on these bytes has yet to end.
    pub(crate) fn is_busy_with(self: &Arc<Self>, wanted: &Touch) -> bool {
        self.commands_on(wanted).iter().any(|command| !command.has_ended())
    }

    pub(crate) fn flush(&self) -> Result<()> {
        let _lock = self.driver().lock();
        // All that can run has run then, and a flush would never return.
        if self.runs_only_when_waited_for() && gated::holds_any(self) {
            return Ok(());
        }
        // SAFETY: the queue is live.
        unsafe { call!(self.driver(), clFlush(self.queue.as_raw())) }
    }

    /// Calls `finish`, which waits for every earlier command, at a time when that can return.
    pub(crate) fn finishing(self: &Arc<Self>, finish: impl FnOnce() -> Result<()>) -> Result<()> {
        if polled::is_needed(self.driver) {
            return self.ending_launches(|| self.marker()?.wait_for_end());
        }
        let _turn = (self.runs_only_when_waited_for())
            .then(|| gated::turn_when(self.driver(), &|| !gated::holds_any(self)));
        self.ending_launches(finish)
    }

    fn forget_touches(&self) {
        let _lock = self.driver().lock();
        lock(&self.state).entries.retain(|entry| matches!(entry.need, Need::Keeps { .. }));
    }

    /// Calls `complete`, which enqueues a command and waits for it. In order, that ends earlier launches too.
    pub(crate) fn settling<T>(&self, complete: impl FnOnce() -> Result<T>) -> Result<T> {
        if self.out_of_order { complete() } else { self.ending_launches(complete) }
    }

    fn ending_launches<T>(&self, wait: impl FnOnce() -> Result<T>) -> Result<T> {
        let Some(launches) = self.unended_launches() else { return wait() };
        wait().inspect(|_| _ = self.batches_ended.fetch_max(launches, AcqRel))
    }

    /// Drops the entries that are over.
    pub(crate) fn sweep(self: &Arc<Self>) {
        self.update(None);
    }

    fn update(self: &Arc<Self>, new: Option<Entry>) {
        // Dropping what was kept can enqueue commands, so these outlive the lock and the turn.
        let mut over = Vec::new();
        let _lock = self.driver().lock();
        let mut state = lock(&self.state);
        while state.entries.front().is_some_and(|entry| entry.command.has_ended()) {
            over.extend(state.entries.pop_front());
        }
        // A slow command hides the later ones. Looking at all only as the list doubles keeps the cost constant.
        if self.out_of_order && state.entries.len() > state.full_sweep_at {
            for entry in std::mem::take(&mut state.entries) {
                if entry.command.has_ended() {
                    over.push(entry)
                } else {
                    state.entries.push_back(entry)
                }
            }
            state.full_sweep_at = usize::MAX;
        }
        state.full_sweep_at = state.full_sweep_at.min(2 * state.entries.len());
        let keeps = matches!(new, Some(Entry { need: Need::Keeps { .. }, .. }));
        state.entries.extend(new);
        let lingers =
            !state.entries.is_empty() && (state.lingers || keeps || self.users.load(Relaxed) == 0);
        if std::mem::replace(&mut state.lingers, lingers) != lingers {
            queues::set_lingering(self, lingers);
        }
    }
}
