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
///
/// # How it works
/// A driver moves ordinary memory to a device by copying it to pinned memory on one thread, which is
/// several times slower than the bus. So on a device with its own memory, we cut a transfer of 4 MiB or
/// more into chunks. Several threads copy each chunk while the device takes the earlier ones. This
/// covers buffers, rectangles and images. Memory that this library pinned or mapped goes directly. Turn
/// staging off if you transfer from memory that other code has pinned.
///
/// - Order and errors stay the same, and no other command on those bytes comes between the chunks. If
///   staging is unavailable or fails, the driver's own call is made.
/// - A context's transfers share its threads and memory equally, and both end with the context. With
///   more than 16 transfers at once, some may use the driver's call.
/// - Pinning takes about 14 ms, during which NVIDIA's driver takes no other call. So one transfer starts
///   staging only if it saves that much: 128 MiB written, 256 MiB read, or 32 MiB of `to_vec`. Smaller
///   ones use the driver's call until they add up to the same, and then it starts in the background.
/// - `read_async` and `write_async` are staged on NVIDIA from 8 MiB, four at a time, each with one more
///   thread. Their event is then a marker's, which reports their failure too. On a queue that profiles
///   they are never staged, so that time stamps keep their meaning.
///
/// Its speed is known only on NVIDIA. `scripts/bench staging` in the repository compares limits on your
/// machine.
///
/// # On other GPUs
/// Staging, [`Pinned`](crate::Pinned) and `write_with` use `CL_MEM_ALLOC_HOST_PTR` memory, and OpenCL
/// promises only that the host can reach that. NVIDIA pins it, but OpenCLOn12 makes it slow to read, and
/// Intel's Arc puts it on the card. So on any GPU but NVIDIA's, a context measures that memory when it
/// is first needed. It reads 64 KiB and, on a card, makes up to twelve transfers of 4 MiB.
///
/// | It is found to be | Staging | `Pinned` is | `write_with` and `read_with` use |
/// |---|---|---|---|
/// | over 4 times slower to read than ordinary memory | is off | ordinary memory | a copy in ordinary memory |
/// | fast to read, on a GPU that shares the host's memory | is not needed | that memory | the buffer itself |
/// | at least 1.5 times faster to transfer, in both directions | is on | that memory | a copy in that memory |
/// | none of these | is off | ordinary memory | a copy in ordinary memory |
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
