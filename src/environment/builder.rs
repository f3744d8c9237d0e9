//! From wishes to an environment.

use super::pick::{self, Requirement};
use super::{CacheSettings, Environment, ProfilingQueue, ProgramCache};
use crate::{Context, Device, DeviceInfo, Error, ErrorKind, Queue, QueueBuilder, Result};
use std::fmt;
use std::io::{self, Write};
use std::sync::Arc;

pub(super) type QueueSettings = Arc<dyn Fn(QueueBuilder<'_>) -> QueueBuilder<'_> + Send + Sync>;

/// Builds an [`Environment`].
///
/// ```
/// use cl_info::environment::{CacheSettings, Environment};
/// use cl_info::{Preferred, Priority};
///
/// let env = Environment::builder()
///     .require("64 MiB of memory", |device| Ok(device.global_mem_size()? >= 64 << 20))
///     .queue(|queue| queue.priority(Preferred(Priority::Low)))
///     .cache(CacheSettings::in_memory())
///     .build()?;
/// # Ok::<(), cl_info::Error>(())
/// ```
#[must_use]
pub struct EnvironmentBuilder {
    device: Option<Device>,
    requirements: Vec<Requirement>,
    queue: QueueSettings,
    cache: CacheSettings,
    is_quiet: bool,
}

impl EnvironmentBuilder {
    pub(super) fn new() -> Self {
        let (device, requirements, cache) = Default::default();
        Self { device, requirements, queue: Arc::new(|queue| queue), cache, is_quiet: false }
    }

    /// Uses this device, whatever `CL_INFO_DEVICE` says. It must still meet the requirements.
    pub fn device(self, device: &Device) -> Self {
        Self { device: Some(device.clone()), ..self }
    }

    /// Passes over devices for which `test` is false or fails. `what` names what they lack.
    pub fn require(
        mut self,
        what: &str,
        test: impl Fn(&DeviceInfo) -> Result<bool> + 'static,
    ) -> Self {
        let lacks = format!("it lacks {what}");
        self.requirements.push(Box::new(move |device| match test(device) {
            Ok(met) => (!met).then(|| lacks.clone()),
            Err(error) => Some(format!("{lacks} ({error})")),
        }));
        self
    }

    /// Passes over devices that do not list this extension.
    pub fn require_extension(self, name: &str) -> Self {
        let extension = name.to_owned();
        self.require(name, move |device| {
            Ok(device.supports(&extension) || device.extensions()?.contains(&extension))
        })
    }

    /// The queue's settings. The profiling queue has them too, if the driver takes them together
    /// with profiling; it is always in order.
    pub fn queue(
        self,
        settings: impl Fn(QueueBuilder<'_>) -> QueueBuilder<'_> + Send + Sync + 'static,
    ) -> Self {
        Self { queue: Arc::new(settings), ..self }
    }

    /// Where the cache keeps programs, and how many bytes of them.
    pub fn cache(self, cache: CacheSettings) -> Self {
        Self { cache, ..self }
    }

    /// Writes nothing to standard error when a device refuses. [`Environment::refusals`] still tells.
    pub fn quiet(self) -> Self {
        Self { is_quiet: true, ..self }
    }

    /// Picks the device, and makes the rest.
    ///
    /// If the best device refuses a context or a queue, it goes on to the next, and says so in a line
    /// on standard error. It never goes beyond the [given device](Self::device), or those that
    /// `CL_INFO_DEVICE` picks.
    ///
    /// # Errors
    /// [`NoDevice`](crate::ErrorKind::NoDevice) says why each device was rejected. If they all refuse,
    /// the error has each refusal, and the kind and status of the first. A cache folder that cannot be
    /// used is no error: see [`ProgramCache::last_problem`].
    pub fn build(self) -> Result<Environment> {
        let mut refusals = Vec::new();
        let ranked = pick::devices(self.device, &self.requirements)?;
        for device in ranked.value {
            let named = |error: Error| error.context(pick::name(&device));
            let parts = Context::new(&device)
                .and_then(|context| Ok((queues(&context, &device, &*self.queue)?, context)));
            let ((queue, profiling), context) = match parts.map_err(named) {
                Ok(parts) => parts,
                // No device could do it.
                Err(error) if error.kind() == ErrorKind::InvalidArgument => return Err(error),
                Err(error) => {
                    log::warn!("a device refused a context or a queue: {error}");
                    refusals.push(error);
                    continue;
                }
            };
            let cache = ProgramCache::new(&context, &device, self.cache).map_err(named)?;
            for refusal in refusals.iter().filter(|_| !self.is_quiet) {
                let name = pick::name(&device);
                // With standard error closed there is no one to tell.
                let _ = writeln!(io::stderr(), "cl-info: using {name} instead of {refusal}");
            }
            let reason =
                if refusals.is_empty() { &ranked.reason } else { "the better ones refused" };
            log::info!("using the device {}: {reason}", pick::name(&device));
            context.prepare_private_queues(&device);
            return Ok(Environment {
                cache: Arc::new(cache),
                queue,
                profiling: Arc::new(profiling),
                queue_settings: Some(self.queue),
                refusals: refusals.into(),
            });
        }
        Err(all_refused(&refusals))
    }
}

fn all_refused(refusals: &[Error]) -> Error {
    if let [only] = refusals {
        return only.clone();
    }
    let lines: String = refusals.iter().map(|refusal| format!("\n  {refusal}")).collect();
    let kind = refusals.first().map_or(ErrorKind::NoDevice, Error::kind);
    let error = Error::new(kind, format!("every device refused a context or a queue:{lines}"));
    refusals.first().and_then(Error::status).into_iter().fold(error, Error::with_status)
}

/// The ordinary queue and the one for profiling.
pub(super) fn queues(
    context: &Context,
    device: &Device,
    settings: &dyn Fn(QueueBuilder<'_>) -> QueueBuilder<'_>,
) -> Result<(Queue, ProfilingQueue)> {
    let plain = || Queue::builder(context, device);
    let queue = settings(plain()).build()?;
    // PoCL takes hints or flags, but not both.
    let profiling = settings(plain()).profiling(true).out_of_order(false).build();
    let (profiling, refusal) = match profiling.or_else(|_| plain().profiling(true).build()) {
        Ok(profiling) => (profiling, None),
        Err(refusal) => {
            log::warn!("commands cannot be timed: {refusal}");
            (settings(plain()).out_of_order(false).build()?, Some(refusal))
        }
    };
    if [&queue, &profiling].into_iter().any(|made| super::place(made) != (context, device)) {
        return Err(Error::invalid(
            "the queue settings gave a builder for another context or device",
        ));
    }
    Ok((queue, ProfilingQueue::with_refusal(profiling, refusal)))
}

impl fmt::Debug for EnvironmentBuilder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("EnvironmentBuilder");
        fields.field("device", &self.device).field("cache", &self.cache).finish_non_exhaustive()
    }
}
