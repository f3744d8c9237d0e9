//! The threads that copy. Each has two pinned chunks, and fills or empties one while the device
//! works on the other.

use crate::compute::event::Submit;
use crate::compute::memory::host::{Copier, copy_past_cache};
use crate::compute::memory::passage::Passage;
use crate::compute::memory::window::Window;
use crate::in_flight::hold_exit;
use crate::sync::lock;
use crate::{Error, Event, Queue, Result};
use std::collections::VecDeque;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Condvar, Mutex, PoisonError};
use std::thread::{JoinHandle, Thread};
use std::time::{Duration, Instant};

/// Waking a thread can take as long as a chunk does, so a caller first waits awake.
const WAKEFUL: Duration = Duration::from_millis(2);

/// Below this, a command's own cost outweighs its bytes'.
const SMALLEST_PIECE: usize = 512 << 10;
/// A write of this much is limited by the host's memory. It spares that by leaving its pieces in the
/// processor's cache, where the device finds those of up to `CACHED_PIECE`.
const SMALLEST_CACHED_WRITE: usize = 64 << 20;
const CACHED_PIECE: usize = 1 << 20;

/// Dropping it ends its threads.
pub(super) struct Crew {
    board: Arc<Board>,
    threads: Vec<JoinHandle<()>>,
}

struct Board {
    chunk: usize,
    state: Mutex<State>,
    has_news: Condvar,
}

#[derive(Default)]
struct State {
    /// Each with its next piece. They take turns, so a short one does not wait for a long one.
    jobs: VecDeque<(Arc<Job>, usize)>,
    starting: usize,
    ready: usize,
    is_dismissed: bool,
}

/// One transfer, whose caller waits until no piece is left.
struct Job {
    passage: Passage,
    queue: Queue,
    copy: Copier,
    chunk: usize,
    pieces: usize,
    left: AtomicUsize,
    error: Mutex<Option<Error>>,
    caller: Thread,
}

struct PinnedChunk {
    chunk: Option<Window>,
    /// The piece that the device has been given.
    sent: Option<(Arc<Job>, Passage, Event)>,
}

impl Crew {
    /// Starts threads, which then pin their chunks. Those that cannot are done without.
    pub(super) fn hire(queue: &Queue, threads: usize, chunk: usize) -> Self {
        let state = Mutex::new(State { starting: threads, ..State::default() });
        let board = Arc::new(Board { chunk, state, has_news: Condvar::new() });
        let spawn = |_| {
            let (theirs, queue) = (board.clone(), queue.clone());
            let builder = std::thread::Builder::new().name("cl-info staging".to_owned());
            builder.spawn(move || work(&theirs, queue)).inspect_err(|_| board.report(false)).ok()
        };
        Self { threads: (0..threads).filter_map(spawn).collect(), board }
    }

    /// Whether every thread has pinned its chunks or given up.
    pub(super) fn has_started(&self) -> bool {
        lock(&self.board.state).starting == 0
    }

    /// How many threads work or may come to.
    pub(super) fn size(&self) -> usize {
        let state = lock(&self.board.state);
        state.starting + state.ready
    }

    /// Moves `passage` on `queue`, which has no other commands. When it returns, none is running.
    ///
    /// # Safety
    /// As for [`Passage::enqueue`].
    pub(super) unsafe fn transfer(&self, queue: &Queue, passage: &Passage) -> Result<()> {
        // Each thread should have two pieces, so that copying and the device's work overlap.
        let share = passage.bytes() / (2 * self.threads.len().max(1));
        let (largest, copy): (usize, Copier) =
            match passage.writes() && passage.bytes() >= SMALLEST_CACHED_WRITE {
                true => (CACHED_PIECE, std::ptr::copy_nonoverlapping),
                false => (usize::MAX, copy_past_cache),
            };
        let chunk = share.next_multiple_of(SMALLEST_PIECE).clamp(SMALLEST_PIECE, largest);
        let chunk = chunk.min(self.board.chunk);
        let pieces = passage.pieces(chunk);
        let (left, caller) = (pieces.into(), std::thread::current());
        let job = Arc::new(Job {
            passage: *passage,
            queue: queue.clone(),
            copy,
            chunk,
            pieces,
            left,
            error: Mutex::new(None),
            caller,
        });
        let mut state = lock(&self.board.state);
        state.jobs.push_back((job.clone(), 0));
        state.fail_if_deserted();
        drop(state);
        self.board.has_news.notify_all();
        let began = Instant::now();
        while job.left.load(Ordering::Acquire) > 0 {
            if began.elapsed() < WAKEFUL { std::thread::yield_now() } else { std::thread::park() }
        }
        lock(&job.error).take().map_or(Ok(()), Err)
    }
}

impl Drop for Crew {
    fn drop(&mut self) {
        lock(&self.board.state).is_dismissed = true;
        self.board.has_news.notify_all();
        // The last context can be dropped inside a turn of the driver, which the threads would need.
        if !crate::loader::Turn::is_held() {
            self.threads.drain(..).for_each(|thread| drop(thread.join()));
        }
    }
}

impl State {
    fn fail_if_deserted(&mut self) {
        while self.starting + self.ready == 0
            && let Some((job, next)) = self.jobs.pop_front()
        {
            job.end(job.pieces - next, Err(Error::unsupported("no thread has pinned memory")));
        }
    }
}

impl Board {
    fn report(&self, is_ready: bool) {
        let mut state = lock(&self.state);
        state.starting -= 1;
        state.ready += usize::from(is_ready);
        state.fail_if_deserted();
    }

    /// With `waits`, there is none only when the thread is to end.
    fn next_piece(&self, waits: bool) -> Option<(Arc<Job>, usize)> {
        let is_idle = |state: &mut State| waits && state.jobs.is_empty() && !state.is_dismissed;
        let mut state = (self.has_news.wait_while(lock(&self.state), is_idle))
            .unwrap_or_else(PoisonError::into_inner);
        let (job, index) = state.jobs.pop_front()?;
        if index + 1 < job.pieces {
            state.jobs.push_back((job.clone(), index + 1));
        }
        Some((job, index))
    }
}

impl Job {
    fn end(&self, pieces: usize, outcome: Result<()>) {
        if let Err(error) = outcome {
            lock(&self.error).get_or_insert(error);
        }
        if self.left.fetch_sub(pieces, Ordering::Release) == pieces {
            self.caller.unpark();
        }
    }
}

fn work(board: &Board, queue: Queue) {
    let pin = || {
        let _running = hold_exit().filter(|_| !lock(&board.state).is_dismissed)?;
        Some(PinnedChunk { chunk: Some(Window::pin(&queue, board.chunk).ok()?), sent: None })
    };
    let chunks = pin().and_then(|first| Some([first, pin()?]));
    board.report(chunks.is_some());
    let Some([mut older, mut newer]) = chunks else { return };
    loop {
        older.finish();
        match board.next_piece(newer.sent.is_none()) {
            Some((job, index)) => older.send(job, index),
            None if newer.sent.is_none() => return,
            None => {}
        }
        std::mem::swap(&mut older, &mut newer);
    }
}

impl PinnedChunk {
    fn send(&mut self, job: Arc<Job>, index: usize) {
        let piece = job.passage.piece(job.chunk, index);
        let Some(start) = self.start().filter(|_| lock(&job.error).is_none()) else {
            return job.end(1, Err(Error::unsupported("a staging thread has lost its memory")));
        };
        // SAFETY: the job's caller vouches for the piece and waits for it, and the chunk is idle.
        let sent = unsafe {
            if piece.writes() {
                piece.copy_with(start, job.copy);
            }
            Submit::from(&job.queue).started(&mut |call| piece.through(start).enqueue(call))
        };
        match sent {
            Ok(event) => {
                // Waiting flushes too, and reports a failure.
                let _ = job.queue.flush();
                self.sent = Some((job, piece, event));
            }
            Err(error) => self.fail(&job, error),
        }
    }

    fn finish(&mut self) {
        let (Some((job, piece, event)), Some(start)) = (self.sent.take(), self.start()) else {
            return;
        };
        if let Err(error) = event.wait() {
            return self.fail(&job, error);
        }
        if !piece.writes() {
            // SAFETY: the job's caller vouches for the piece and waits for it, and the device is done.
            unsafe { piece.copy_with(start, job.copy) };
        }
        job.end(1, Ok(()));
    }

    /// The command may have been taken all the same. If it may never end, its chunk is left to it.
    fn fail(&mut self, job: &Job, error: Error) {
        if job.queue.finish().is_err() {
            std::mem::forget(self.chunk.take());
        }
        job.end(1, Err(error));
    }

    fn start(&self) -> Option<*mut u8> {
        self.chunk.as_ref().map(Window::start)
    }
}
