//! Waiting without the driver's help, for one whose waiting threads can deadlock.
//!
//! A thread that waits in such a driver runs its queues' tasks meanwhile. An out-of-order queue's
//! task waits too, and may then be handed another thread's wait for that very task.

use super::{Command, queues};
use crate::Result;
use crate::loader::Driver;
use crate::query::{ask, typed};
use crate::quirks::Quirk;
use crate::spec::{self, Handle};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};

/// Sleeping takes longer than this, so a shorter pause only yields.
const SHORTEST_SLEEP: Duration = Duration::from_micros(20);
const LONGEST_SLEEP: Duration = Duration::from_millis(1);
/// A pause is this part of the wait so far, which bounds what it adds to that.
const PART: u32 = 16;

static HAS_HAD_OUT_OF_ORDER_QUEUE: AtomicBool = AtomicBool::new(false);

pub(super) fn note_out_of_order_queue(driver: &Driver) {
    HAS_HAD_OUT_OF_ORDER_QUEUE.fetch_or(driver.has(Quirk::WaitingThreadsDeadlock), Relaxed);
}

/// Whether no call may block in the driver, on any queue.
#[inline]
pub(super) fn is_needed(driver: &Driver) -> bool {
    driver.has(Quirk::WaitingThreadsDeadlock) && HAS_HAD_OUT_OF_ORDER_QUEUE.load(Relaxed)
}

pub(super) fn wait(command: &Command) -> Result<()> {
    if command.has_ended() {
        return Ok(());
    }
    let answer = |param| {
        // SAFETY: the event is live.
        typed::<Option<Handle>>(param, unsafe {
            ask!(command.driver(), param, clGetEventInfo(command.raw()))
        }?)
    };
    // A queue that has no record was flushed as it was dropped.
    if let Some(queue) = answer(spec::event::COMMAND_QUEUE.param())? {
        let mut records = queues::all().into_iter();
        records.find(|record| record.queue == queue).map_or(Ok(()), |record| record.flush())?;
    }
    let began = Instant::now();
    while command.status()? > 0 {
        match began.elapsed() / PART {
            pause if pause < SHORTEST_SLEEP => std::thread::yield_now(),
            pause => std::thread::sleep(pause.min(LONGEST_SLEEP)),
        }
    }
    Ok(())
}
