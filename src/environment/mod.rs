//! A ready compute environment: a device, its queues and a program cache.
//!
//! 1. Make an [`Environment`], and run a kernel. The next process loads the program from disk.
//!
//!    ```
//!    use cl_info::Environment;
//!
//!    # let dir = tempfile::tempdir().unwrap();
//!    # unsafe { std::env::set_var("CL_INFO_CACHE_DIR", dir.path()) };
//!    let env = Environment::new()?;
//!    let source = "kernel void twice(global float* x) { x[get_global_id(0)] *= 2; }";
//!    let twice = env.checked_program(source, "")?.kernel("twice")?;
//!    let x = env.buffer(&[1.0_f32, 2.0])?;
//!    twice.launch(env.queue(), x.len(), (&x,))?;
//!    assert_eq!(x.to_vec(env.queue())?, [2.0, 4.0]);
//!    # Ok::<(), cl_info::Error>(())
//!    ```
//!
//! 2. Time and tune kernels on its [`ProfilingQueue`].
//! 3. Ask [`Choices`] which precision and storage suit the device, and hold a [`Tensor`] in them.
//! 4. Ship its [`ProgramCache`] with an application.
//!
//! The manual has [a guide](crate::guide::devices).

mod builder;
mod cache;
mod choices;
mod formats;
mod gpu;
mod performance;
mod pick;
mod profiling;
mod rank;
mod tensor;
mod throughput;

pub use builder::EnvironmentBuilder;
pub use cache::{CacheSettings, CacheStats, ProgramCache};
pub use choices::{Choice, Choices, PerformanceControl};
pub use formats::{Axis, Precision, Storage};
pub use gpu::{Generation, Vendor};
pub use performance::Performance;
pub use pick::device_override;
pub use profiling::{LabelTotal, ProfilingQueue, Report, Timing, Tuned};
pub use rank::best_device;
pub use tensor::{Shape, Tensor};

use crate::kernel::{Args, ProgramBuilder};
use crate::{Buffer, Context, Device, Error, Grid, Kernel, Program, Queue, Result};
use bytemuck::Pod;
use std::fmt;
use std::sync::Arc;

/// One device, with a context, a queue, a profiling queue and a program cache. Threads can share it.
///
/// Clones are cheap, and share all of these. Dropping the last can store programs in its cache: see
/// [`CacheSettings::flush_on_drop`].
#[derive(Clone)]
pub struct Environment {
    cache: Arc<ProgramCache>,
    queue: Queue,
    profiling: Arc<ProfilingQueue>,
    /// How the queues were made, unless they were given.
    queue_settings: Option<builder::QueueSettings>,
    refusals: Arc<[Error]>,
}

impl Environment {
    /// An environment on the [best device](best_device), with the cache in the user's cache folder.
    ///
    /// The variable `CL_INFO_DEVICE` narrows the devices, as a [`Selector`](crate::Selector) does,
    /// and `CL_INFO_CACHE_DIR` moves the cache.
    pub fn new() -> Result<Self> {
        Self::builder().build()
    }

    /// Starts an environment with other settings than [`new`](Self::new) has.
    pub fn builder() -> EnvironmentBuilder {
        EnvironmentBuilder::new()
    }

    /// An environment from parts that are all of one context and one device.
    pub fn from_parts(
        queue: Queue,
        profiling: ProfilingQueue,
        cache: ProgramCache,
    ) -> Result<Self> {
        let others = [("profiling queue", place(profiling.queue())), ("cache", cache.place())];
        match others.iter().find(|(_, other)| *other != place(&queue)) {
            Some((part, _)) => Err(Error::invalid(format!(
                "the {part} is of another context or device than the queue"
            ))),
            None => {
                let (cache, profiling) = (Arc::new(cache), Arc::new(profiling));
                Ok(Self { cache, queue, profiling, queue_settings: None, refusals: Arc::default() })
            }
        }
    }

    /// The device.
    #[inline]
    pub fn device(&self) -> &Device {
        self.queue.own_device()
    }

    /// Why each better device was passed over: it refused a context or a queue. Each error starts
    /// with the device's name.
    pub fn refusals(&self) -> &[Error] {
        &self.refusals
    }

    /// The context.
    #[inline]
    pub fn context(&self) -> &Context {
        self.queue.own_context()
    }

    /// The queue for ordinary work.
    #[inline]
    pub fn queue(&self) -> &Queue {
        &self.queue
    }

    /// The queue for timed work. Its commands are not ordered with those of [`queue`](Self::queue).
    ///
    /// On a device without profiling, only its [timed calls](ProfilingQueue::can_time) fail.
    pub fn profiling_queue(&self) -> &ProfilingQueue {
        &self.profiling
    }

    /// The program cache.
    pub fn cache(&self) -> &ProgramCache {
        &self.cache
    }

    /// What suits the device.
    pub fn choices(&self) -> Choices<'_> {
        Choices::new(self.device())
    }

    /// A program from the cache, built if need be: see [`ProgramCache::program`].
    pub fn program(&self, source: &str, options: &str) -> Result<Program> {
        self.cache.program(source, options)
    }

    /// As [`program`](Self::program), for all that `builder` describes.
    pub fn program_from(&self, builder: &ProgramBuilder) -> Result<Program> {
        self.cache.program_from(builder)
    }

    /// A buffer with a copy of `data`.
    pub fn buffer<T: Pod>(&self, data: &[T]) -> Result<Buffer<T>> {
        Buffer::from_slice(self.context(), data)
    }

    /// As [`ProfilingQueue::tune`], but the cache keeps the winner for this program, kernel and list
    /// of candidates. When it has one, nothing is run. It first waits for [`queue`](Self::queue).
    ///
    /// Only programs that the cache holds have their winners kept.
    ///
    /// # Safety
    /// As for [`ProfilingQueue::tune`].
    pub unsafe fn tune<Form>(
        &self,
        kernel: &Kernel,
        candidates: &[Grid],
        args: impl Args<Form>,
    ) -> Result<Tuned> {
        // SAFETY: passed on from the caller.
        self.tune_once(kernel, candidates, &|| unsafe {
            self.profiling.tune(kernel, candidates, &args)
        })
    }

    fn tune_once(
        &self,
        kernel: &Kernel,
        candidates: &[Grid],
        tune: &dyn Fn() -> Result<Tuned>,
    ) -> Result<Tuned> {
        let key = self.cache.tuning_key(kernel, candidates)?;
        let kept = key.and_then(|key| candidates.get(self.cache.winner(key)?));
        if let Some(&best) = kept {
            return Ok(Tuned { best, times: Vec::new() });
        }
        self.queue.finish()?;
        let tuned = tune()?;
        if let Some((key, index)) = key.zip(candidates.iter().position(|grid| *grid == tuned.best))
        {
            self.cache.keep_winner(key, index);
        }
        Ok(tuned)
    }
}

fn place(queue: &Queue) -> (&Context, &Device) {
    (queue.own_context(), queue.own_device())
}

impl fmt::Debug for Environment {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Environment").field(&self.device().name().unwrap_or("?")).finish()
    }
}
