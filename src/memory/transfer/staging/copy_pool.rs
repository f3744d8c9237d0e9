//! The threads that copy. Once they have pinned their chunks they never call the driver.

use super::chunks::Chunks;
use crate::calls::{Copier, HostCopy};
use crate::memory::pinned::{PinnedMemory, Pinner};
use crate::quirks::exit::hold_exit;
use crate::sync::lock;
use std::collections::VecDeque;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, Condvar, Mutex, PoisonError};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

/// Waking a thread takes longer than a part does, so one that has just worked waits awake.
const WAKEFUL: Duration = Duration::from_micros(200);

/// How many chunks there are to a thread.
pub(crate) const CHUNKS_EACH: usize = 2;

/// Dropping it ends its threads.
pub(crate) struct CopyPool {
    shared: Arc<Shared>,
    threads: Vec<JoinHandle<()>>,
}

struct Shared {
    chunks: Chunks,
    state: Mutex<State>,
    /// Whether there is a task, without the lock.
    has_tasks: AtomicBool,
    has_news: Condvar,
}

#[derive(Default)]
struct State {
    /// Oldest first, each with its next part.
    tasks: VecDeque<(Arc<Task>, usize)>,
    is_stopping: bool,
}

/// Copying one piece to or from its chunk, in parts.
pub(crate) struct Task {
    piece: HostCopy,
    chunk: *mut u8,
    part: usize,
    parts: usize,
    left: AtomicUsize,
    copy: Copier,
}

// SAFETY: each part of the chunk goes to one thread.
unsafe impl Send for Task {}
// SAFETY: as above.
unsafe impl Sync for Task {}

impl CopyPool {
    /// Starts threads, which then pin the chunks. Those that cannot be had are done without.
    pub(crate) fn start(pinner: &Pinner, threads: usize, chunk: usize) -> Self {
        let (chunks, (state, has_tasks, has_news)) =
            (Chunks::expecting(CHUNKS_EACH * threads, chunk), Default::default());
        let shared = Arc::new(Shared { chunks, state, has_tasks, has_news });
        let spawn = |_| {
            let (theirs, pinner) = (shared.clone(), pinner.clone());
            let builder = std::thread::Builder::new().name("cl-info staging".to_owned());
            let spawned = builder.spawn(move || {
                (0..CHUNKS_EACH).for_each(|_| theirs.chunks.deliver(theirs.pin(&pinner)));
                drop(pinner);
                theirs.work();
            });
            spawned.inspect_err(|_| (0..CHUNKS_EACH).for_each(|_| shared.chunks.deliver(None))).ok()
        };
        Self { threads: (0..threads).filter_map(spawn).collect(), shared }
    }

    pub(crate) fn chunks(&self) -> &Chunks {
        &self.shared.chunks
    }

    /// Starts copying `piece` to or from `chunk`, in parts of at most `part` bytes.
    ///
    /// # Safety
    /// As for [`HostCopy::copy_with`], until [`finish`](Self::finish) has returned.
    pub(crate) unsafe fn begin(
        &self,
        piece: HostCopy,
        chunk: *mut u8,
        part: usize,
        copy: Copier,
    ) -> Arc<Task> {
        let parts = piece.pieces(part);
        let task = Arc::new(Task { piece, chunk, part, parts, left: parts.into(), copy });
        let mut state = lock(&self.shared.state);
        state.tasks.push_back((task.clone(), 0));
        self.shared.has_tasks.store(true, Ordering::Relaxed);
        drop(state);
        self.shared.has_news.notify_all();
        task
    }

    /// Works along until `task` is done.
    pub(crate) fn finish(&self, task: &Task) {
        while task.left.load(Ordering::Acquire) > 0 {
            if !self.shared.copy_a_part() {
                std::thread::yield_now();
            }
        }
    }
}

impl Drop for CopyPool {
    fn drop(&mut self) {
        lock(&self.shared.state).is_stopping = true;
        self.shared.has_news.notify_all();
        // Pinning needs the driver's lock.
        if !crate::loader::DriverLock::is_held() {
            self.threads.drain(..).for_each(|thread| drop(thread.join()));
        }
    }
}

impl Shared {
    fn pin(&self, pinner: &Pinner) -> Option<PinnedMemory> {
        let _running = hold_exit().filter(|_| !lock(&self.state).is_stopping)?;
        PinnedMemory::new(pinner, self.chunks.size)
            .inspect_err(|error| log::warn!("staging has a chunk less: {error}"))
            .ok()
    }

    fn work(&self) {
        loop {
            let mut last_worked = Instant::now();
            while last_worked.elapsed() < WAKEFUL {
                match self.copy_a_part() {
                    true => last_worked = Instant::now(),
                    false => std::thread::yield_now(),
                }
            }
            let is_idle = |state: &mut State| state.tasks.is_empty() && !state.is_stopping;
            let state = self.has_news.wait_while(lock(&self.state), is_idle);
            if state.unwrap_or_else(PoisonError::into_inner).is_stopping {
                return;
            }
        }
    }

    /// Gives whether there was one.
    fn copy_a_part(&self) -> bool {
        let Some((task, index)) = self.next_part() else { return false };
        let part = task.piece.piece(task.part, index);
        // SAFETY: whoever started the task vouches for the memory, and no other thread has this part.
        unsafe { part.copy_with(task.chunk.add(part.offset_in(&task.piece)), task.copy) };
        task.left.fetch_sub(1, Ordering::Release);
        true
    }

    fn next_part(&self) -> Option<(Arc<Task>, usize)> {
        let mut state = self.has_tasks.load(Ordering::Relaxed).then(|| lock(&self.state))?;
        let (task, index) = state.tasks.pop_front()?;
        if index + 1 < task.parts {
            state.tasks.push_front((task.clone(), index + 1));
        }
        self.has_tasks.store(!state.tasks.is_empty(), Ordering::Relaxed);
        Some((task, index))
    }
}
