//! Making and releasing the sub-buffers of one buffer.
//!
//! One driver walks them, unlocked, at every command on their parent, while the end of another
//! command may be freeing one. Another crashes if one is freed while one that overlaps it lives.
//! There we keep a reference to each, and give it up only when that is safe. The second also loses
//! track of the unfinished commands on those that a new one overlaps.

use super::host::has_own_memory;
use super::storage::Storage;
use crate::in_flight::{Table, Touch, table};
use crate::loader::{Owned, own};
use crate::query::{ask, typed};
use crate::quirks::Quirk;
use crate::spec::{Info, Key};
use crate::sync::lock;
use crate::{Context, Error, Result, in_flight, spec, sys};
use std::collections::VecDeque;
use std::ffi::c_void;
use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, Weak};
use std::time::{Duration, Instant};

/// How long other threads' commands are held up at first, while earlier ones end.
const FIRST_PATIENCE: Duration = Duration::from_millis(1);
/// How long another thread's blocking calls are waited for. They may be behind this thread's user event.
const LONGEST_WAIT: Duration = Duration::from_secs(2);

/// On other drivers it is empty.
#[derive(Default)]
pub(super) struct SubBuffers(Option<Arc<Kept>>);

struct Kept {
    parent: usize,
    /// Newest first, which is the order in which they are dropped.
    parts: Mutex<VecDeque<Part>>,
    has_ties: AtomicBool,
}

struct Part {
    bytes: Range<usize>,
    handle: Arc<Owned>,
    /// It lasts as long as its parent: it overlaps another on a driver that minds, or is the cover.
    is_tied: bool,
}

/// By their parent's handle, since that can be adopted again.
static KEPT: Mutex<Table<usize, Weak<Kept>>> = Mutex::new(table());

impl Kept {
    /// The bytes of all the parts that a new one would be tied to, directly or through others.
    fn disturbed_by(&self, bytes: &Range<usize>) -> Option<Range<usize>> {
        let parts = lock(&self.parts);
        if parts.iter().any(|part| part.bytes == *bytes && part.is_spare())
            || !parts.iter().any(|part| part.overlaps(bytes))
        {
            return None;
        }
        let mut span = bytes.clone();
        while let Some(Part { bytes: wider, .. }) = (parts.iter()).find(|part| {
            part.overlaps(&span) && (part.bytes.start < span.start || part.bytes.end > span.end)
        }) {
            span = span.start.min(wider.start)..span.end.max(wider.end);
        }
        Some(span)
    }

    /// Makes a part of all the bytes, so that the driver makes none of its own for the gaps. The caller
    /// has the command turn.
    fn cover(&self, parent: &Owned) -> Result<()> {
        let mut parts = lock(&self.parts);
        if parts.is_empty() {
            let bytes = 0..answer(parent, spec::mem::SIZE)?;
            parts.push_front(Part { handle: create(parent, &bytes)?, bytes, is_tied: true });
        }
        Ok(())
    }

    /// The caller has the command turn.
    fn add(&self, parent: &Owned, bytes: Range<usize>) -> Result<Arc<Owned>> {
        let mut parts = lock(&self.parts);
        // Without reuse, a loop that makes the same ones could pile them up.
        if let Some(spare) = parts.iter().find(|part| part.bytes == bytes && part.is_spare()) {
            return Ok(spare.handle.clone());
        }
        parts.retain(|part| part.is_tied || !part.is_spare() || part.is_used_by_driver());
        let (handle, mut is_tied) = (create(parent, &bytes)?, false);
        if parent.driver().has(Quirk::OverlappingSubBuffersGoTogether) {
            for part in parts.iter_mut().filter(|part| part.overlaps(&bytes)) {
                (part.is_tied, is_tied) = (true, true);
                self.has_ties.store(true, Relaxed);
            }
        }
        parts.push_front(Part { bytes, handle: handle.clone(), is_tied });
        Ok(handle)
    }
}

/// Gives how long that took.
fn wait_for_other_threads(
    storage: &Storage,
    matters: &dyn Fn(&Touch) -> bool,
    longest: Duration,
) -> Result<Duration> {
    let began = Instant::now();
    while storage.freeze(matters).is_none() {
        if began.elapsed() > longest {
            return Err(Error::unsupported(
                "this driver cannot make a sub-buffer that overlaps another while that memory is in \
                 use, and another thread goes on using it: make it earlier",
            ));
        }
        std::thread::yield_now();
    }
    Ok(began.elapsed())
}

fn create(parent: &Owned, bytes: &Range<usize>) -> Result<Arc<Owned>> {
    let region = sys::cl_buffer_region { origin: bytes.start, size: bytes.len() };
    let (kind, info) = (sys::CL_BUFFER_CREATE_TYPE_REGION, (&raw const region).cast());
    // SAFETY: the buffer is live, and `info` is what `kind` calls for.
    unsafe {
        own!(parent.driver(), clCreateSubBuffer(parent.raw(), 0, kind, info), clReleaseMemObject)
    }
    .map(Arc::new)
}

impl Drop for Kept {
    fn drop(&mut self) {
        let mut all = lock(&KEPT);
        if all.get(&self.parent).is_some_and(|kept| kept.strong_count() == 0) {
            all.remove(&self.parent);
        }
    }
}

impl SubBuffers {
    pub(super) fn of(parent: &Owned) -> Self {
        let faults = [Quirk::SubBufferListIsUnguarded, Quirk::OverlappingSubBuffersGoTogether];
        Self(parent.driver().has_any(faults).then(|| {
            let mut all = lock(&KEPT);
            let parent = parent.raw().addr();
            all.get(&parent).and_then(Weak::upgrade).unwrap_or_else(|| {
                let kept =
                    Arc::new(Kept { parent, parts: Mutex::default(), has_ties: false.into() });
                all.insert(parent, Arc::downgrade(&kept));
                kept
            })
        }))
    }

    /// A sub-buffer of these `bytes`, which `parent` has.
    pub(super) fn make(
        &self,
        context: &Context,
        (parent, storage): (&Owned, &Storage),
        bytes: Range<usize>,
    ) -> Result<Arc<Owned>> {
        let Some(kept) = &self.0 else { return create(parent, &bytes) };
        let (driver, mut patience, mut waited) = (parent.driver(), FIRST_PATIENCE, Duration::ZERO);
        // Between two memories, the driver would move the cover's stale bytes too.
        let has_one_memory = || {
            context.members().len() == 1 || !context.members().iter().any(|it| has_own_memory(it))
        };
        if driver.has(Quirk::GapsBetweenSubBuffersAreFreedEarly) && has_one_memory() {
            let _lock = driver.serialize_commands();
            kept.cover(parent)?;
        }
        loop {
            let (turn, began) = (driver.serialize_commands(), Instant::now());
            let minds = driver.has(Quirk::NewSubBufferBreaksUnfinishedCommands);
            let Some(disturbed) = minds.then(|| kept.disturbed_by(&bytes)).flatten() else {
                return kept.add(parent, bytes);
            };
            let matters = |touch: &Touch| touch.object_meets(kept.parent, &disturbed);
            // A command is on record once its claim has gone, and one that blocks has only its claim.
            let was_idle = storage.freeze(&matters).is_some();
            let mut commands =
                in_flight::commands_to_outlast(context.as_raw(), kept.parent, &disturbed)?;
            while was_idle && began.elapsed() < patience && !commands.is_empty() {
                commands.retain(|command| !command.has_ended());
            }
            if was_idle
                && commands.is_empty()
                && let Some(_frozen) = storage.freeze(&matters)
            {
                return kept.add(parent, bytes);
            }
            // They may need another thread's commands to end, as a staged transfer does.
            drop(turn);
            if !commands.is_empty() {
                commands.iter().try_for_each(|command| command.wait_for_end())?;
                // Or else a thread that keeps launching would always be ahead.
                patience = 2 * began.elapsed().max(FIRST_PATIENCE);
            }
            waited +=
                wait_for_other_threads(storage, &matters, LONGEST_WAIT.saturating_sub(waited))?;
        }
    }

    /// To be told when the program drops an object made over the buffer. Commands may still hold it,
    /// and no reference count shows that.
    pub(super) fn note_dropped(&self, context: *mut c_void, handle: &Arc<Owned>) {
        if let Some(kept) = self.0.as_ref().filter(|kept| kept.has_ties.load(Relaxed)) {
            in_flight::keep_for_commands(context, (handle.clone(), kept.clone()));
        }
    }
}

impl Part {
    fn is_spare(&self) -> bool {
        Arc::strong_count(&self.handle) == 1
    }

    fn overlaps(&self, bytes: &Range<usize>) -> bool {
        self.bytes.start < bytes.end && bytes.start < self.bytes.end
    }

    fn is_used_by_driver(&self) -> bool {
        answer(&self.handle, spec::mem::REFERENCE_COUNT).ok() != Some(1)
    }
}

fn answer<T: Info>(buffer: &Owned, key: Key<spec::mem::Family, T>) -> Result<T> {
    let param = key.param();
    // SAFETY: the object is live.
    typed(param, unsafe { ask!(buffer.driver(), param, clGetMemObjectInfo(buffer.raw())) }?)
}
