//! Finding the records of all queues.

use super::{Command, InFlight, Touch, lock};
use crate::Result;
use crate::loader::{Owned, Quirk};
use crate::spec::Handle;
use std::collections::BTreeMap;
use std::ffi::c_void;
use std::ops::Bound::{Excluded, Unbounded};
use std::sync::{Arc, Mutex, Weak};

/// The handles of a context and of its queue. One handle can have several wrappers.
pub(super) type Key = (usize, usize);

struct Queues {
    all: BTreeMap<Key, Weak<InFlight>>,
    /// Those that may see no further call, and have entries.
    lingering: BTreeMap<Key, Arc<InFlight>>,
    last_swept: Key,
}

/// No other lock is taken, and no record is dropped, while this is held.
static QUEUES: Mutex<Queues> =
    Mutex::new(Queues { all: BTreeMap::new(), lingering: BTreeMap::new(), last_swept: (0, 0) });

/// The one record of this queue. The caller adds its reference.
pub(super) fn of_queue(
    context: *mut c_void,
    queue: &Arc<Owned>,
    out_of_order: bool,
) -> Arc<InFlight> {
    if out_of_order {
        super::polled::note_out_of_order_queue(queue.driver());
    }
    let key = (context.addr(), queue.raw().addr());
    let mut queues = lock(&QUEUES);
    queues.all.get(&key).and_then(Weak::upgrade).unwrap_or_else(|| {
        let (queue, driver) = (Handle::from_raw(queue.raw()), queue.driver());
        let (references, users, has_uncounted_launches, batches_ended, is_deferring, state) =
            Default::default();
        let new = Arc::new(InFlight {
            queue,
            driver,
            references,
            key,
            out_of_order,
            can_be_plain: !out_of_order && !driver.has(Quirk::RunsCommandsOnlyWhenWaitedFor),
            users,
            has_uncounted_launches,
            batches_ended,
            is_deferring,
            fencing: Mutex::default(),
            state,
        });
        queues.all.insert(key, Arc::downgrade(&new));
        new
    })
}

/// The records of a context's queues, dropped ones too while they have work.
pub(super) fn of_context(context: *mut c_void) -> Vec<Arc<InFlight>> {
    let keys = (context.addr(), 0)..=(context.addr(), usize::MAX);
    lock(&QUEUES).all.range(keys).filter_map(|(_, record)| record.upgrade()).collect()
}

/// Waits for the recorded commands that touch any of these bytes, on every queue, and for no others.
pub(crate) fn wait_for(context: *mut c_void, wanted: &Touch) -> Result<()> {
    let records = of_context(context);
    records
        .iter()
        .flat_map(|record| record.commands_on(wanted))
        .try_for_each(|it| it.wait_for_end())
}

/// Those same commands, for another to wait for.
pub(crate) fn flushed_commands_on(
    context: *mut c_void,
    wanted: &Touch,
) -> Result<Vec<Arc<Command>>> {
    let mut all = Vec::new();
    for record in of_context(context) {
        let earlier = all.len();
        all.extend(record.commands_on(wanted).into_iter().filter(|command| !command.has_ended()));
        if all.len() > earlier {
            record.flush()?;
        }
    }
    Ok(all)
}

/// Keeps what the driver does not, until all the commands so far on a context's queues have ended.
pub(crate) fn keep_for_commands(context: *mut c_void, kept: impl Clone + Send + 'static) {
    of_context(context).iter().for_each(|record| record.keep_for_all(Box::new(kept.clone())));
}

pub(super) fn all() -> Vec<Arc<InFlight>> {
    lock(&QUEUES).all.values().filter_map(Weak::upgrade).collect()
}

pub(super) fn set_lingering(record: &Arc<InFlight>, lingers: bool) {
    let lingering = &mut lock(&QUEUES).lingering;
    if lingers {
        lingering.insert(record.key, record.clone())
    } else {
        lingering.remove(&record.key)
    };
}

/// Sweeps the next two lingering records. Each call that can add one makes this call, so they do
/// not pile up.
pub(crate) fn sweep_lingering() {
    for _ in 0..2 {
        let mut queues = lock(&QUEUES);
        let mut in_turn = queues.lingering.range((Excluded(queues.last_swept), Unbounded));
        let next = in_turn.next().or(queues.lingering.first_key_value());
        let Some(record) = next.map(|(_, record)| record.clone()) else { return };
        queues.last_swept = record.key;
        drop(queues);
        record.sweep();
    }
}

impl Drop for InFlight {
    fn drop(&mut self) {
        let all = &mut lock(&QUEUES).all;
        // The handle may have been adopted again meanwhile.
        if all.get(&self.key).is_some_and(|record| record.strong_count() == 0) {
            all.remove(&self.key);
        }
    }
}
