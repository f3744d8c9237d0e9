//! Which commands a driver has put off because of a user event, for one that must not be given a
//! new sub-buffer while a command on that memory is unfinished. Those cannot be waited for.

use super::{Command, InFlight, Table, queues, table};
use crate::loader::Driver;
use crate::quirks::Quirk;
use crate::sync::lock;
use crate::{Error, Result};
use std::ffi::c_void;
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

static CLOSED_GATES: AtomicUsize = AtomicUsize::new(0);

/// Lives as long as a user event is closed.
#[derive(Debug)]
pub(crate) struct ClosedGate(());

impl ClosedGate {
    pub(crate) fn new(driver: &Driver) -> Self {
        // A command must be noted as deferred before another thread's can follow it.
        if driver.has(Quirk::NewSubBufferBreaksUnfinishedCommands) {
            driver.serialize_commands();
        }
        CLOSED_GATES.fetch_add(1, Relaxed);
        Self(())
    }

    pub(super) fn exists() -> bool {
        CLOSED_GATES.load(Relaxed) > 0
    }
}

impl Drop for ClosedGate {
    fn drop(&mut self) {
        CLOSED_GATES.fetch_sub(1, Relaxed);
    }
}

impl Command {
    /// One that was put off can fail, and so end, while earlier ones still wait for its user events.
    fn defers_others(&self) -> bool {
        !self.has_ended() || self.is_behind_closed_gate()
    }

    /// Whether it was put off, and will not run until the program opens a user event.
    pub(super) fn is_behind_closed_gate(&self) -> bool {
        let is_closed = |gate: &Arc<Self>| !gate.opens_itself.load(Relaxed) && !gate.has_ended();
        self.gates.get().is_some_and(|gates| gates.iter().any(is_closed))
    }
}

impl InFlight {
    /// The closed user events that a command behind `after` waits for, if it would be put off. It
    /// also is if they have opened, and it names one or follows a command that was put off.
    pub(super) fn gates_ahead(
        &self,
        after: &mut dyn Iterator<Item = &Arc<Command>>,
    ) -> Option<Vec<Arc<Command>>> {
        if !self.driver.has(Quirk::NewSubBufferBreaksUnfinishedCommands) {
            return None;
        }
        let mut state = lock(&self.state);
        state.latest_deferred.take_if(|latest| !latest.defers_others());
        self.is_deferring.store(state.latest_deferred.is_some(), Relaxed);
        let mut gates: Option<Vec<Arc<Command>>> = None;
        let mut follow = |command: &Arc<Command>| {
            let ahead = match command.gates.get() {
                _ if command.is_user_event => std::slice::from_ref(command),
                Some(ahead) if command.defers_others() => ahead,
                _ => return,
            };
            let closed = ahead.iter().filter(|gate| !gate.has_ended());
            gates.get_or_insert_default().extend(closed.cloned());
        };
        after.for_each(&mut follow);
        state.latest_deferred.iter().for_each(follow);
        let mut seen: Table<usize, usize> = table();
        let mut gates = gates?;
        gates.retain(|gate| seen.insert(Arc::as_ptr(gate).addr(), 0).is_none());
        Some(gates)
    }

    /// Precedes each command that has a wait list. If that is the first to be put off, no later marker
    /// would show the end of the launches ahead of it.
    pub(crate) fn mark_launches_ahead(
        self: &Arc<Self>,
        after: &mut dyn Iterator<Item = &Arc<Command>>,
    ) -> Result<()> {
        if self.gates_ahead(after).is_some() && !self.is_deferring.load(Relaxed) {
            let marker = self.marker_behind_launches()?;
            let earlier = std::mem::replace(&mut lock(&self.state).launches_ahead, marker);
            drop(earlier);
        }
        Ok(())
    }

    /// A command that ends after the launches that have no entry, unless they are known to have ended.
    fn marker_behind_launches(self: &Arc<Self>) -> Result<Option<Arc<Command>>> {
        if self.gates_ahead(&mut std::iter::empty()).is_some() {
            return Ok(lock(&self.state).launches_ahead.clone());
        }
        if self.out_of_order || self.unended_launches().is_none() {
            return Ok(None);
        }
        self.marker().map(Some)
    }

    pub(super) fn note_if_deferred(
        &self,
        command: &Arc<Command>,
        after: &mut dyn Iterator<Item = &Arc<Command>>,
    ) {
        if let Some(gates) = self.gates_ahead(after) {
            command.gates.get_or_init(|| gates);
            if self.driver.has(Quirk::DeferredCommandsOutliveTheirEvents) {
                self.cooling.keep(command.clone());
            }
            let mut state = lock(&self.state);
            state.latest_deferred = Some(command.clone());
            self.is_deferring.store(true, Relaxed);
        }
    }
}

/// The commands that may use an object with any of these bytes, which will all end unasked. It fails if
/// one is behind a user event that is still closed. The caller has the command turn.
pub(crate) fn commands_to_outlast(
    context: *mut c_void,
    allocation: usize,
    bytes: &Range<usize>,
) -> Result<Vec<Arc<Command>>> {
    let mut commands = Vec::new();
    for record in queues::of_context(context) {
        let earlier = commands.len();
        commands.extend(record.commands_whose(&|touch| touch.object_meets(allocation, bytes)));
        commands.extend(record.marker_behind_launches()?);
        if commands.len() > earlier {
            record.flush()?;
        }
    }
    if commands.iter().any(|command| command.is_behind_closed_gate()) {
        return Err(Error::unsupported(
            "this driver cannot make a sub-buffer that overlaps another while a command on that \
             memory waits for a closed user event: make it earlier, or open the event first",
        ));
    }
    Ok(commands)
}
