//! The buffers in which launches report their faults.
//!
//! The launches of one program in one command share a record, so a long run of them costs one read. That is
//! made when the command is concluded. A record without a fault is still all zeros, and is used again.

use super::program::Shared;
use crate::kernel::checks::Report;
use crate::memory::Transfer;
use crate::sync::lock;
use crate::track::{Command, Fault, Inspection, LONGEST_BATCH};
use crate::{Buffer, Error, ErrorKind, Memory, Queue, Result};
use cl_check::record::{self, WORDS};
use std::cell::Cell;
use std::sync::{Arc, Mutex, OnceLock};

const MOST_IDLE: usize = 64;
/// A tag has a launch's position in its batch, its number of axes and its kernel, and is never 0.
const POSITIONS: usize = LONGEST_BATCH;
const AXES: usize = 4;

/// What a program keeps for its records.
#[derive(Default)]
pub(super) struct Records {
    idle: Mutex<Vec<Buffer<u32>>>,
    /// It reads them. The launch's own queue may be held up by later commands.
    queue: OnceLock<Queue>,
}

struct Record {
    program: Arc<Shared>,
    buffer: Buffer<u32>,
    /// The read that a poll has begun.
    reading: Mutex<Option<Transfer<Vec<u32>>>>,
    verdict: OnceLock<Result<(), Fault>>,
}

/// Gets one launch its record.
pub(super) struct Reporter<'a> {
    program: &'a Arc<Shared>,
    /// For a command that has none yet. It is made beforehand, since no lock may be held for that.
    spare: Buffer<u32>,
    is_spare_used: Cell<bool>,
    first_tag: usize,
}

impl Records {
    fn give_back(&self, buffer: &Buffer<u32>) {
        let mut idle = lock(&self.idle);
        if idle.len() < MOST_IDLE {
            idle.push(buffer.clone());
        }
    }
}

impl<'a> Reporter<'a> {
    pub(super) fn new(
        program: &'a Arc<Shared>,
        kernel: usize,
        axes: usize,
        queue: &Queue,
    ) -> Result<Self> {
        let (records, context) = (&program.records, program.builder.context());
        if records.queue.get().is_none() {
            let own = Queue::builder(context, queue.own_device()).build()?;
            records.queue.get_or_init(|| own);
        }
        let idle = lock(&records.idle).pop();
        // Launches do not track it, so it must have its zeros already.
        let spare = idle.map_or_else(
            || Buffer::from_slice(context, &vec![0; scratch_words(program) + WORDS]),
            Ok,
        )?;
        Ok(Self {
            program,
            spare,
            is_spare_used: Cell::new(false),
            first_tag: (kernel * AXES + axes) * POSITIONS,
        })
    }
}

fn scratch_words(program: &Shared) -> usize {
    program.plan.scratch_bytes as usize / size_of::<u32>()
}

impl Report for Reporter<'_> {
    fn attach(&self, command: &Command, position: usize) -> (Memory, u32) {
        let ours = |record: &Record| {
            Arc::ptr_eq(&record.program, self.program).then(|| Memory::clone(&record.buffer))
        };
        let memory = command.find_inspection(ours).unwrap_or_else(|| {
            self.is_spare_used.set(true);
            let (program, buffer) = (self.program.clone(), self.spare.clone());
            command.inspect(Arc::new(Record {
                program,
                buffer,
                reading: Mutex::default(),
                verdict: OnceLock::new(),
            }));
            Memory::clone(&self.spare)
        });
        (memory, (self.first_tag + position) as u32)
    }
}

impl Drop for Reporter<'_> {
    fn drop(&mut self) {
        if !self.is_spare_used.get() {
            self.program.records.give_back(&self.spare);
        }
    }
}

impl Record {
    fn read(&self, queue: &Queue) -> Result<Vec<u32>> {
        let mut words = vec![0; WORDS];
        self.buffer.read(queue, scratch_words(&self.program), &mut words).map(|()| words)
    }

    /// Begins a read, or ends one that is over.
    fn poll(&self, queue: &Queue) -> Result<Option<Vec<u32>>> {
        let Ok(mut reading) = self.reading.try_lock() else { return Ok(None) };
        if reading.is_none() {
            *reading = Some(self.buffer.read_async(
                queue,
                scratch_words(&self.program),
                vec![0; WORDS],
            )?);
            queue.flush()?;
        }
        let ended = reading.take_if(|transfer| transfer.event().tracked().command.poll());
        Ok(ended.map(Transfer::wait).transpose()?)
    }

    fn judge(&self, words: &[u32]) -> Result<(), Fault> {
        let Some(tag) = record::tag(words).map(|tag| tag as usize) else { return Ok(()) };
        let message =
            self.program.plan.fault(tag / POSITIONS / AXES, tag / POSITIONS % AXES, words);
        Err(Fault { position: tag % POSITIONS, error: Error::new(ErrorKind::KernelFault, message) })
    }
}

impl Inspection for Record {
    fn verdict(&self, blocks: bool) -> Option<Result<(), Fault>> {
        if let Some(verdict) = self.verdict.get() {
            return Some(verdict.clone());
        }
        let queue = self.program.records.queue.get()?;
        let verdict = match if blocks { self.read(queue) } else { self.poll(queue).transpose()? } {
            Ok(words) => self.judge(&words),
            Err(error) => {
                Err(Fault { position: 0, error: error.context("reading a launch's faults") })
            }
        };
        Some(self.verdict.get_or_init(|| verdict).clone())
    }
}

impl Drop for Record {
    fn drop(&mut self) {
        let is_being_read = lock(&self.reading)
            .as_ref()
            .is_some_and(|it| !it.event().tracked().command.is_concluded());
        if matches!(self.verdict.get(), Some(Ok(()))) && !is_being_read {
            self.program.records.give_back(&self.buffer);
        }
    }
}
