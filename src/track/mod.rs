//! The tracker: which commands are unfinished, which memory they use, and how they ended.
//!
//! # The model
//!
//! - A [`Command`] is something that was enqueued, or a user event. It links to the unfinished
//!   commands that it comes after. It is *concluded* once we have really waited for it and for those.
//!   A polled status is no synchronisation point, so even a command that is seen to have ended is
//!   waited for. Concluding fixes its outcome, and drops what was kept for it.
//! - A [`Timeline`] has one queue's unconcluded commands, and the first failure since the last
//!   `finish`. [`Timeline::submit`] is the one way to enqueue.
//! - A launch must be cheap, so a run of them on an in-order queue is one `Command`, a *batch*. It keeps
//!   each launch's event, and looks at them when it is concluded. A launch that waits for an event, or
//!   is behind a closed user event, is a command of its own. So a batch always ends by itself.
//! - Events are slow on NVIDIA's GPUs, where a failed launch fails all that follows. There the launches of
//!   a batch get none. The next command lends it an event, or else a marker is enqueued for that.
//! - A closed user event is a *gate*. A command is behind the gates of those that it comes after. It may
//!   also be behind those of earlier commands in an out-of-order queue, which a driver need not let it
//!   pass. The library never waits of its own accord for a command that may be behind one.
//! - An [`Allocation`] is the memory that a buffer, its sub-buffers and its images share, or one block
//!   of shared memory. It has the bytes that each unconcluded command uses, the bytes that are mapped,
//!   and the bytes that are *damaged*: a failed command should have written them.
//! - A [`Tracker`] has what one context's timelines share: the remedies for its driver, the ways to
//!   get memory back, and whether the context is lost.
//!
//! # Who waits for whom
//!
//! | This | Comes after |
//! |---|---|
//! | A transfer or a mapping | Every earlier command that writes its bytes, on any queue. If it writes, also those that read them |
//! | A command on shared memory, but for a launch | Every earlier command on the allocation |
//! | A launch, a fill or a copy | What its queue and its wait list say |
//! | A command that writes | Launches that need its bytes to be *stable*. Such a launch comes after earlier writers too |
//! | All of them | The *leaders* on their bytes: the fill of `zeros`, and the end of a mapping |
//!
//! A command is recorded in its allocations before the driver gets it, in the same step that checks
//! that the bytes are not mapped. A mapping first claims its bytes, and then looks for commands. So
//! of a command and a mapping on two threads, one always sees the other.
//!
//! # Failures
//!
//! A command fails if the driver says so, if an event in its wait list failed, or if an [`Inspection`]
//! finds that a checked kernel has faulted. One that reads
//! memory also fails with an earlier command of its queue, since a driver may have run it on stale
//! bytes. A failed command damages what it should have written. The host cannot read damaged bytes,
//! a copy or a launch that reads them damages its own targets, and writing them anew mends them.
//!
//! # The order of locks
//!
//! A thread takes locks in the order of [`Rank`], and a debug build checks that. The driver's own
//! lock, where one is needed, comes after them all. No call blocks inside `clEnqueue*`, and no thread
//! waits for a command while it holds a queue's lock or a later one. The exception is
//! [`Timeline::instead_of_command`], which holds the lock of a queue that has nothing else to do.

mod allocation;
mod batch;
mod claims;
mod command;
mod damage;
mod exit;
mod failure;
mod inspection;
mod lock;
mod submit;
mod timeline;
mod traced;
mod tracker;
mod uses;
mod watcher;

pub(crate) use allocation::{Allocation, Claim};
pub(crate) use command::{Command, TrackedEvent};
pub(crate) use exit::ClosedUserEvent;
pub(crate) use inspection::{Inspection, Placed};
pub(crate) use lock::{Lock, Rank};
pub(crate) use submit::{Request, Role};
pub(crate) use timeline::{Timeline, TimelineUser};
pub(crate) use tracker::{FreedOnDrop, Reclaim, Tracker};
pub(crate) use uses::{Effect, Part, Touch};
pub(crate) use watcher::{Urgency, watch};
#[cfg(feature = "environment")]
pub(crate) use {batch::LONGEST_BATCH, exit::has_closed_user_event, inspection::Fault};

/// Gives back the room that a backlog took, once most of it is unused.
fn trim<T>(list: &mut std::collections::VecDeque<T>) {
    /// A list keeps this much, so that short bursts allocate nothing.
    const ROOM: usize = 8;
    if list.capacity() > 4 * list.len().max(ROOM / 2) {
        list.shrink_to((2 * list.len()).max(ROOM));
    }
}
