//! The threads that copy. Once they have pinned their chunks they never call the driver.

use super::chunks::Chunks;
use crate::Queue;
use crate::in_flight::hold_exit;
use crate::memory::host::Copier;
use crate::memory::passage::Passage;
use crate::memory::window::Window;
use crate::sync::lock;
use std::collections::VecDeque;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, Condvar, Mutex, PoisonError};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

/// Waking a thread takes longer than a part does, so one that has just worked waits awake.
const WAKEFUL: Duration = Duration::from_micros(200);

/// How many chunks there are to a thread.
pub(super) const CHUNKS_EACH: usize = 2;

/// Dropping it ends its threads.
pub(super) struct Crew {
    board: Arc<Board>,
    threads: Vec<JoinHandle<()>>,
}

struct Board {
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
    is_dismissed: bool,
}

/// Copying one piece to or from its chunk, in parts.
pub(super) struct Task {
    piece: Passage,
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

impl Crew {
    /// Starts threads, which then pin the chunks. Those that cannot be had are done without.
    pub(super) fn hire(queue: &Queue, threads: usize, chunk: usize) -> Self {
        let (chunks, (state, has_tasks, has_news)) =
            (Chunks::expecting(CHUNKS_EACH * threads, chunk), Default::default());
        let board = Arc::new(Board { chunks, state, has_tasks, has_news });
        let spawn = |_| {
            let (theirs, queue) = (board.clone(), queue.clone());
            let builder = std::thread::Builder::new().name("cl-info staging".to_owned());
            let spawned = builder.spawn(move || {
                (0..CHUNKS_EACH).for_each(|_| theirs.chunks.deliver(theirs.pin(&queue)));
                drop(queue);
                theirs.work();
            });
            spawned.inspect_err(|_| (0..CHUNKS_EACH).for_each(|_| board.chunks.deliver(None))).ok()
        };
        Self { threads: (0..threads).filter_map(spawn).collect(), board }
    }

    pub(super) fn chunks(&self) -> &Chunks {
        &self.board.chunks
    }

    /// Starts copying `piece` to or from `chunk`, in parts of at most `part` bytes.
    ///
    /// # Safety
    /// As for [`Passage::copy_with`], until [`finish`](Self::finish) has returned.
    pub(super) unsafe fn start(
        &self,
        piece: Passage,
        chunk: *mut u8,
        part: usize,
        copy: Copier,
    ) -> Arc<Task> {
        let parts = piece.pieces(part);
        let task = Arc::new(Task { piece, chunk, part, parts, left: parts.into(), copy });
        let mut state = lock(&self.board.state);
        state.tasks.push_back((task.clone(), 0));
        self.board.has_tasks.store(true, Ordering::Relaxed);
        drop(state);
        self.board.has_news.notify_all();
        task
    }

    /// Works along until `task` is done.
    pub(super) fn finish(&self, task: &Task) {
        while task.left.load(Ordering::Acquire) > 0 {
            if !self.board.copy_a_part() {
                std::thread::yield_now();
            }
        }
    }
}

impl Drop for Crew {
    fn drop(&mut self) {
        lock(&self.board.state).is_dismissed = true;
        self.board.has_news.notify_all();
        // The last context can be dropped inside a turn of the driver, which pinning would need.
        if !crate::loader::DriverLock::is_held() {
            self.threads.drain(..).for_each(|thread| drop(thread.join()));
        }
    }
}

impl Board {
    fn pin(&self, queue: &Queue) -> Option<Window> {
        let _running = hold_exit().filter(|_| !lock(&self.state).is_dismissed)?;
        Window::pin(queue, self.chunks.size).ok()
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
            let is_idle = |state: &mut State| state.tasks.is_empty() && !state.is_dismissed;
            let state = self.has_news.wait_while(lock(&self.state), is_idle);
            if state.unwrap_or_else(PoisonError::into_inner).is_dismissed {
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
