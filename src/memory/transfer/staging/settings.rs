//! How much staging may use, and when.

use super::copy_pool::CHUNKS_EACH;
use crate::Context;

/// More threads than this gain nothing on any bus.
const MOST_THREADS: usize = 64;
/// A command for this much keeps the bus nearly full.
pub(crate) const LARGEST_CHUNK: usize = 2 << 20;

/// Limits on the threads and the pinned memory with which a context speeds up large transfers. See
/// [`Context::set_staging`].
///
/// By default there are 8 threads, or as many as the machine has if that is fewer, and 32 MiB. The
/// variable `CL_INFO_STAGING_THREADS` gives another default number of threads, and 0 turns staging off.
///
/// ```
/// # use cl_info::{*, memory::*};
/// # let device = cl_info::test_device()?;
/// # let context = Context::new(&device)?;
/// context.set_staging(Staging::default().threads(4).memory(8 << 20));
/// context.set_staging(Staging::OFF);
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use]
pub struct Staging {
    threads: Option<usize>,
    memory: usize,
    pub(crate) is_forced: bool,
}

impl Default for Staging {
    fn default() -> Self {
        Self { threads: None, memory: 32 << 20, is_forced: false }
    }
}

impl Staging {
    /// Every transfer is the driver's own call.
    pub const OFF: Self = Self { threads: Some(0), memory: 0, is_forced: false };

    /// The most threads that copy, beside the caller's. With fewer than two nothing is gained, and staging is off.
    pub fn threads(self, threads: usize) -> Self {
        Self { threads: Some(threads), ..self }
    }

    /// The most bytes that are pinned, as two chunks for each thread. With chunks of less than
    /// 128 KiB nothing is gained, so a small limit means fewer threads.
    pub fn memory(self, bytes: usize) -> Self {
        Self { memory: bytes, ..self }
    }

    /// Takes the ways of a device with memory of its own on every device, at every size and with any
    /// chunks. It is for tests and measurements.
    #[doc(hidden)]
    pub fn forced(self) -> Self {
        Self { is_forced: true, ..self }
    }

    /// The number of threads and the bytes of a chunk, unless staging is off.
    pub(crate) fn shape(self) -> Option<(usize, usize)> {
        let by_variable = || std::env::var("CL_INFO_STAGING_THREADS").ok()?.trim().parse().ok();
        let by_machine = || std::thread::available_parallelism().map_or(1, |it| it.get().min(8));
        // The smallest chunk holds the largest pixel.
        let (fewest, smallest) = if self.is_forced { (1, 16) } else { (2, 128 << 10) };
        let threads = self.threads.or_else(by_variable).unwrap_or_else(by_machine);
        let threads = threads.min(MOST_THREADS).min(self.memory / (CHUNKS_EACH * smallest));
        let chunk = self.memory.checked_div(CHUNKS_EACH * threads)?.min(LARGEST_CHUNK);
        (threads >= fewest).then_some((threads, chunk - chunk % smallest))
    }
}

impl Context {
    /// Limits staging, or turns it off, for every later transfer in this context. Threads and memory
    /// that staging has are given up when the transfers that use them have ended.
    pub fn set_staging(&self, settings: Staging) {
        self.shared().stager.set(settings);
    }
}
