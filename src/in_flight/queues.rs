//! Finding the records of all queues.

use super::{Command, InFlight, Touch};
use crate::Result;
use crate::loader::Owned;
use crate::quirks::Quirk;
use crate::spec::Handle;
use crate::sync::lock;
use std::ffi::c_void;
use std::sync::{Arc, Mutex, Weak};

/// The handles of a context and of its queue. One handle can have several wrappers.
pub(super) type Key = (usize, usize);

/// Both lists are in the order of their keys.
struct Queues {
    all: Vec<(Key, Weak<InFlight>)>,
    /// Those that may see no further call, and have entries.
    lingering: Vec<Arc<InFlight>>,
    last_swept: Key,
}

impl Queues {
    /// Where the record is in `all`, or else where it belongs.
    fn find(&self, key: Key) -> std::result::Result<usize, usize> {
        self.all.binary_search_by(|(other, _)| other.cmp(&key))
    }

    fn find_lingering(&self, key: Key) -> std::result::Result<usize, usize> {
        self.lingering.binary_search_by(|other| other.key.cmp(&key))
    }

    fn living(&self, first: Key, last: Key) -> Vec<Arc<InFlight>> {
        let (Ok(start) | Err(start)) = self.find(first);
        let mut records = Vec::new();
        for (_, record) in self.all[start..].iter().take_while(|(key, _)| *key <= last) {
            records.extend(record.upgrade());
        }
        records
    }
}

/// No other lock is taken, and no record is dropped, while this is held.
static QUEUES: Mutex<Queues> =
    Mutex::new(Queues { all: Vec::new(), lingering: Vec::new(), last_swept: (0, 0) });

/// The one record of this queue. The caller adds its reference.
pub(super) fn of_queue(
    context: *mut c_void,
    queue: &Arc<Owned>,
    out_of_order: bool,
) -> Arc<InFlight> {
    super::exit::settle_at_exit();
    if out_of_order {
        super::polled::note_out_of_order_queue(queue.driver());
    }
    let key = (context.addr(), queue.raw().addr());
    let mut queues = lock(&QUEUES);
    let place = queues.find(key);
    place.ok().and_then(|at| queues.all[at].1.upgrade()).unwrap_or_else(|| {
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
            cooling: Default::default(),
        });
        match place {
            Ok(at) => queues.all[at].1 = Arc::downgrade(&new),
            Err(at) => queues.all.insert(at, (key, Arc::downgrade(&new))),
        }
        new
    })
}

/// The records of a context's queues, dropped ones too while they have work.
pub(super) fn of_context(context: *mut c_void) -> Vec<Arc<InFlight>> {
    lock(&QUEUES).living((context.addr(), 0), (context.addr(), usize::MAX))
}

/// Waits for the recorded commands that touch any of these bytes, on every queue, and for no others.
pub(crate) fn wait_for(context: *mut c_void, wanted: &Touch) -> Result<()> {
    for record in &of_context(context) {
        for command in &record.commands_on(wanted) {
            command.wait_for_end()?;
        }
    }
    Ok(())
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
    lock(&QUEUES).living((0, 0), (usize::MAX, usize::MAX))
}

pub(super) fn set_lingering(record: &Arc<InFlight>, lingers: bool) {
    let mut queues = lock(&QUEUES);
    match (queues.find_lingering(record.key), lingers) {
        (Err(at), true) => queues.lingering.insert(at, record.clone()),
        (Ok(at), false) => drop(queues.lingering.remove(at)),
        _ => {}
    }
}

/// Sweeps the next two lingering records. Each call that can add one makes this call, so they do
/// not pile up.
pub(crate) fn sweep_lingering() {
    for _ in 0..2 {
        let mut queues = lock(&QUEUES);
        let next = queues.find_lingering(queues.last_swept).map_or_else(|at| at, |at| at + 1);
        let next = queues.lingering.get(next).or(queues.lingering.first());
        let Some(record) = next.cloned() else { return };
        queues.last_swept = record.key;
        drop(queues);
        record.sweep();
    }
}

impl Drop for InFlight {
    fn drop(&mut self) {
        let mut queues = lock(&QUEUES);
        // The handle may have been adopted again meanwhile.
        if let Ok(at) = queues.find(self.key)
            && queues.all[at].1.strong_count() == 0
        {
            queues.all.remove(at);
        }
    }
}
