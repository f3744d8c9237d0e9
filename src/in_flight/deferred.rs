//! Which commands a driver has put off because of a user event, for one that must not be given a
//! new sub-buffer over their memory until it has dealt with them.

use super::{Command, InFlight, Need, Table, lock, queues, table};
use crate::loader::{Driver, Quirk};
use crate::{Error, Result};
use cl_info_derive::on_demand;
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
        if driver.has(Quirk::NewSubBufferBreaksWaitingCommands) {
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

impl InFlight {
    /// The closed user events that a command behind `after` waits for, if it would be put off. It
    /// also is if they have opened, and it names one or follows a command that was put off.
    pub(super) fn gates_ahead(
        &self,
        after: &mut dyn Iterator<Item = &Arc<Command>>,
    ) -> Option<Vec<Arc<Command>>> {
        if !self.driver.has(Quirk::NewSubBufferBreaksWaitingCommands) {
            return None;
        }
        let mut state = lock(&self.state);
        state.latest_deferred.take_if(|latest| latest.has_ended());
        self.is_deferring.store(state.latest_deferred.is_some(), Relaxed);
        let mut gates: Option<Vec<Arc<Command>>> = None;
        let mut follow = |command: &Arc<Command>| {
            let own = command.is_user_event.then_some(std::slice::from_ref(command));
            if let Some(ahead) = own
                .or(command.gates.get().map(Vec::as_slice))
                .filter(|_| own.is_some() || !command.has_ended())
            {
                gates
                    .get_or_insert_default()
                    .extend(ahead.iter().filter(|gate| !gate.has_ended()).cloned());
            }
        };
        after.for_each(&mut follow);
        state.latest_deferred.iter().for_each(follow);
        let mut seen: Table<usize, usize> = table();
        let mut gates = gates?;
        gates.retain(|gate| seen.insert(Arc::as_ptr(gate).addr(), 0).is_none());
        Some(gates)
    }

    pub(super) fn note_if_deferred(
        &self,
        command: &Arc<Command>,
        after: &mut dyn Iterator<Item = &Arc<Command>>,
    ) {
        if let Some(gates) = self.gates_ahead(after) {
            command.gates.get_or_init(|| gates);
            let mut state = lock(&self.state);
            state.latest_deferred = Some(command.clone());
            self.is_deferring.store(true, Relaxed);
        }
    }
}

/// Waits for the commands that were put off and use an object with any of these bytes, or fails if
/// one is behind a user event that is still closed.
#[on_demand]
pub(crate) fn settle_deferred(
    context: *mut c_void,
    allocation: usize,
    bytes: Range<usize>,
) -> Result<()> {
    let mut commands = Vec::new();
    for record in queues::of_context(context) {
        for entry in &lock(&record.state).entries {
            if let (Need::Touches(touch), Some(_)) = (&entry.need, entry.command.gates.get())
                && touch.object_meets(allocation, &bytes)
            {
                commands.push(entry.command.clone());
            }
        }
    }
    if commands
        .iter()
        .filter_map(|command| command.gates.get())
        .flatten()
        .any(|gate| !gate.opens_itself.load(Relaxed) && !gate.has_ended())
    {
        return Err(Error::unsupported(
            "this driver cannot make a sub-buffer that overlaps another while a command on that \
             memory waits for a closed user event: make it earlier, or open the event first",
        ));
    }
    commands.iter().try_for_each(|command| command.wait_for_end())
}
