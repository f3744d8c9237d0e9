//! Trading speed for energy.

use super::{Environment, PerformanceControl, builder};
use crate::{Error, Priority, Result, Throttle, loader, sys};
use std::sync::Arc;

/// How a device weighs speed against energy: see [`Environment::set_performance`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Performance {
    /// As fast as it can. An Adreno starts like this.
    High,
    /// In between. A queue without hints starts like this.
    Default,
    /// With the least energy.
    Low,
}

impl Environment {
    /// Sets the performance mode, and says by which means.
    ///
    /// Queue hints can only be given to new queues, so with those it waits for both queues and
    /// replaces them. A clone of an old queue keeps its old mode, and an earlier clone of the environment
    /// keeps the old queues. The mode overrides any priority and throttle among the builder's queue settings.
    ///
    /// With `cl_qcom_perf_hint`, the context gets the high, normal or low hint, and it starts at high.
    /// Otherwise the queues get the hints of `cl_khr_priority_hints` or `cl_khr_throttle_hints`. Both
    /// means need OpenCL 1.2, and queue hints also need 2.0 or `cl_khr_create_command_queue`. PoCL 7.1
    /// refuses hints together with flags, so its profiling queue goes without them.
    ///
    /// # Errors
    /// [`Unsupported`](crate::ErrorKind::Unsupported) if the device offers neither means, or only queue
    /// hints and the queues came [from outside](Self::from_parts). After an error nothing has changed.
    #[doc(alias = "clSetPerfHintQCOM")]
    pub fn set_performance(&mut self, mode: Performance) -> Result<PerformanceControl> {
        let (hint, priority, throttle) = match mode {
            Performance::High => (sys::CL_PERF_HINT_HIGH_QCOM, Priority::High, Throttle::High),
            Performance::Default => {
                (sys::CL_PERF_HINT_NORMAL_QCOM, Priority::Medium, Throttle::Medium)
            }
            Performance::Low => (sys::CL_PERF_HINT_LOW_QCOM, Priority::Low, Throttle::Low),
        };
        let control = self.choices().performance_control();
        let outcome = match control.value {
            Some(means @ PerformanceControl::ContextHint) => {
                self.hint_context(hint).map(|()| means)
            }
            Some(means) => self.hint_queues(priority, throttle).map(|()| means),
            None => Err(Error::unsupported(control.reason)),
        };
        outcome.map_err(|error| error.context("setting the performance mode"))
    }

    fn hint_context(&self, hint: sys::cl_perf_hint_qcom) -> Result<()> {
        let device = self.device();
        let set = device.driver().clSetPerfHintQCOM(&|name| device.supports(name))?;
        // SAFETY: the context is live.
        loader::check("clSetPerfHintQCOM", unsafe { set(self.context().as_raw(), hint) })
    }

    fn hint_queues(&mut self, priority: Priority, throttle: Throttle) -> Result<()> {
        let given = "the device has only queue hints, and these queues were made elsewhere";
        let settings = self.queue_settings.as_ref();
        let settings = settings.ok_or_else(|| Error::unsupported(given))?;
        let device = self.device();
        let (queue, profiling) = builder::queues(self.context(), device, &|queue| {
            let mut queue = settings(queue);
            if device.supports("cl_khr_priority_hints") {
                queue = queue.priority(priority);
            }
            if device.supports("cl_khr_throttle_hints") { queue.throttle(throttle) } else { queue }
        })?;
        self.queue.finish()?;
        self.profiling.queue().finish()?;
        self.queue = queue;
        match Arc::get_mut(&mut self.profiling) {
            Some(only) => only.replace_queue(profiling),
            None => self.profiling = Arc::new(profiling),
        }
        Ok(())
    }
}
