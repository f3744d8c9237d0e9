//! From required and preferred settings to a host queue.

use super::{Core, Queue, check_list, create};
use crate::spec::{Info, Priority, Property, QueueFlags, QueueProperties, Throttle};
use crate::{Context, Device, Error, Result};

/// Marks a setting that may be dropped if the device lacks it or the driver refuses it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Preferred<T>(pub T);

/// A value for a [`QueueBuilder`]: required when given plain, preferred when wrapped in [`Preferred`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Setting<T> {
    value: T,
    required: bool,
}

impl<T> From<T> for Setting<T> {
    fn from(value: T) -> Self {
        Self { value, required: true }
    }
}

impl<T> From<Preferred<T>> for Setting<T> {
    fn from(Preferred(value): Preferred<T>) -> Self {
        Self { value, required: false }
    }
}

/// The settings, in the order in which they are listed and in which preferred ones are kept.
#[derive(Clone, Copy)]
enum Knob {
    Profiling,
    OutOfOrder,
    ThreadLocal,
    NoSync,
    Priority,
    Throttle,
    Family,
    Job,
    KernelBatching,
    DeferredFlush,
    ComputeUnitLimit,
    SliceCount,
    Counters,
}

const KNOBS: usize = Knob::Counters as usize + 1;

/// Which settings go into a list.
type Chosen = [bool; KNOBS];

/// Builds a [`Queue`], after asking the device what it supports. A later call replaces an earlier one.
///
/// It checks each setting first, because drivers accept illegal ones, and PoCL 3.1 ends the process on
/// some. An extension counts if the device or its platform lists it. If the driver still refuses, the
/// builder starts from the required settings, and adds the [preferred](crate::Preferred) ones one by
/// one, flags first.
///
/// | Setting | Needs |
/// |---|---|
/// | `profiling`, `out_of_order` | The flag in `CL_DEVICE_QUEUE_ON_HOST_PROPERTIES` |
/// | `priority`, `throttle` | `cl_khr_priority_hints`, `cl_khr_throttle_hints`. PoCL 7.1 takes them only without flags |
/// | `family_intel` | `cl_intel_command_queue_families`, and a family and index that exist |
/// | `thread_local_intel`, `no_sync_intel` | `cl_intel_exec_by_local_thread`, `cl_intel_queue_no_sync_operations` |
/// | `slice_count_intel`, `counters_intel` | Intel's GPU driver |
/// | `job_slot_arm` | `cl_arm_job_slot_selection`, and a slot that exists |
/// | `kernel_batching_arm`, `deferred_flush_arm`, `compute_unit_limit_arm` | `cl_arm_scheduling_controls`, and that control |
///
/// The call follows the older of the platform's and the device's version. From 2.0 it is
/// `clCreateCommandQueueWithProperties`. Before that it is the `KHR` form if
/// `cl_khr_create_command_queue` is listed, and otherwise `clCreateCommandQueue`, which takes only
/// flags.
///
/// A queue on the device is another type, [`DeviceQueue`](crate::DeviceQueue).
#[derive(Clone, Debug)]
#[must_use]
pub struct QueueBuilder<'a> {
    context: &'a Context,
    device: &'a Device,
    /// What each setting adds to the list.
    settings: [Option<Setting<QueueProperties>>; KNOBS],
}

impl<'a> QueueBuilder<'a> {
    pub(super) fn new(context: &'a Context, device: &'a Device) -> Self {
        Self { context, device, settings: [None; KNOBS] }
    }

    /// Whether events carry time stamps.
    #[doc(alias = "clGetEventProfilingInfo")]
    pub fn profiling(self, on: impl Into<Setting<bool>>) -> Self {
        self.flag(Knob::Profiling, QueueFlags::PROFILING_ENABLE, on.into())
    }

    /// Whether commands may run in any order that their wait lists allow.
    pub fn out_of_order(self, on: impl Into<Setting<bool>>) -> Self {
        self.flag(Knob::OutOfOrder, QueueFlags::OUT_OF_ORDER_EXEC_MODE_ENABLE, on.into())
    }

    /// How the queue ranks against others. Needs `cl_khr_priority_hints`.
    pub fn priority(self, level: impl Into<Setting<Priority>>) -> Self {
        self.key(Knob::Priority, QueueProperties::PRIORITY_KHR, level.into())
    }

    /// How much energy its work may use. Needs `cl_khr_throttle_hints`.
    pub fn throttle(self, level: impl Into<Setting<Throttle>>) -> Self {
        self.key(Knob::Throttle, QueueProperties::THROTTLE_KHR, level.into())
    }

    /// The hardware queue to use, as `(family, index)`. Needs `cl_intel_command_queue_families`.
    pub fn family_intel(self, place: impl Into<Setting<(u32, u32)>>) -> Self {
        self.set(Knob::Family, place.into(), |list, (family, index)| {
            list.with(QueueProperties::FAMILY_INTEL, family)
                .with(QueueProperties::INDEX_INTEL, index)
        })
    }

    /// Whether commands run on the thread that enqueues them. Needs `cl_intel_exec_by_local_thread`.
    pub fn thread_local_intel(self, on: impl Into<Setting<bool>>) -> Self {
        self.flag(Knob::ThreadLocal, QueueFlags::THREAD_LOCAL_EXEC_ENABLE_INTEL, on.into())
    }

    /// Sets `CL_QUEUE_NO_SYNC_OPERATIONS_INTEL`. Needs `cl_intel_queue_no_sync_operations`.
    ///
    /// # Safety
    /// What the flag does is unpublished. The caller makes sure that, with it, this driver's
    /// blocking calls and events still wait for their commands.
    pub unsafe fn no_sync_intel(self, on: impl Into<Setting<bool>>) -> Self {
        self.flag(Knob::NoSync, QueueFlags::NO_SYNC_OPERATIONS_INTEL, on.into())
    }

    /// How many slices its work may use. Needs Intel's GPU driver.
    pub fn slice_count_intel(self, count: impl Into<Setting<usize>>) -> Self {
        self.key(Knob::SliceCount, QueueProperties::SLICE_COUNT_INTEL, count.into())
    }

    /// Whether events carry hardware counters; also turn on profiling. Needs Intel's GPU driver.
    pub fn counters_intel(self, on: impl Into<Setting<bool>>) -> Self {
        self.set(Knob::Counters, on.into(), |list, on| match on {
            true => list
                .with(QueueProperties::MDAPI_PROPERTIES_INTEL, true)
                .with(QueueProperties::MDAPI_CONFIGURATION_INTEL, 0),
            false => list,
        })
    }

    /// The job slot that takes its work. Needs `cl_arm_job_slot_selection`.
    pub fn job_slot_arm(self, slot: impl Into<Setting<u32>>) -> Self {
        self.key(Knob::Job, QueueProperties::JOB_SLOT_ARM, slot.into())
    }

    /// Whether kernels are gathered before they go to the device. Needs `cl_arm_scheduling_controls`.
    pub fn kernel_batching_arm(self, on: impl Into<Setting<bool>>) -> Self {
        self.key(Knob::KernelBatching, QueueProperties::KERNEL_BATCHING_ARM, on.into())
    }

    /// Whether flushing is left to a thread of the driver. Needs `cl_arm_scheduling_controls`.
    pub fn deferred_flush_arm(self, on: impl Into<Setting<bool>>) -> Self {
        self.key(Knob::DeferredFlush, QueueProperties::DEFERRED_FLUSH_ARM, on.into())
    }

    /// The most compute units that its work may use. Needs `cl_arm_scheduling_controls`.
    pub fn compute_unit_limit_arm(self, count: impl Into<Setting<u32>>) -> Self {
        self.key(Knob::ComputeUnitLimit, QueueProperties::COMPUTE_UNIT_LIMIT_ARM, count.into())
    }

    fn flag(self, knob: Knob, flag: QueueFlags, on: Setting<bool>) -> Self {
        self.set(knob, on, |list, on| if on { with_flags(list, flag) } else { list })
    }

    fn key<T: Info>(
        self,
        knob: Knob,
        key: Property<QueueProperties, T>,
        setting: Setting<T>,
    ) -> Self {
        self.set(knob, setting, |list, value| list.with(key, value))
    }

    fn set<T>(
        mut self,
        knob: Knob,
        setting: Setting<T>,
        add: impl FnOnce(QueueProperties, T) -> QueueProperties,
    ) -> Self {
        let value = add(QueueProperties::new(), setting.value);
        self.settings[knob as usize] = Some(Setting { value, required: setting.required });
        self
    }

    /// Creates the queue.
    ///
    /// # Errors
    /// [`Unsupported`](crate::ErrorKind::Unsupported), naming what is missing, if the device lacks a
    /// required setting; [`Driver`](crate::ErrorKind::Driver), with the list, if the driver refuses it.
    pub fn build(self) -> Result<Queue> {
        create::require_member(self.context, self.device)?;
        let required: Chosen =
            self.settings.map(|setting| setting.is_some_and(|setting| setting.required));
        let offered: Chosen = self
            .settings
            .map(|setting| setting.is_some_and(|setting| setting.value != QueueProperties::new()));
        let mut dropped = Vec::new();

        let (supported, ()) = widest(required, offered, &mut dropped, |chosen| self.check(chosen))?;
        // A driver may refuse together what it accepts alone, so a refusal is narrowed down.
        let (chosen, core) = match self.create(&supported) {
            Ok(core) => (supported, core),
            Err(error) if supported == required => return Err(error),
            Err(_) => widest(required, supported, &mut dropped, |chosen| self.create(chosen))?,
        };
        Ok(Queue::new(core, self.list(&chosen), dropped))
    }

    fn list(&self, chosen: &Chosen) -> QueueProperties {
        let parts =
            self.settings.iter().zip(chosen).filter_map(|(setting, &on)| setting.filter(|_| on));
        parts.fold(QueueProperties::new(), |mut list, part| {
            match part.value.get(QueueProperties::PROPERTIES) {
                Some(flags) => with_flags(list, flags),
                None => {
                    part.value.0.pairs().for_each(|(key, value)| list.0.set(key, value));
                    list
                }
            }
        })
    }

    fn check(&self, chosen: &Chosen) -> Result<()> {
        let pairs: Vec<_> = self.list(chosen).0.pairs().collect();
        check_list(self.device, &pairs).map_err(|objection| objection.error)
    }

    fn create(&self, chosen: &Chosen) -> Result<Core> {
        let list = self.list(chosen);
        #[cfg(feature = "compute")]
        let created = super::tracked::host_queue(self.context, self.device, &list);
        #[cfg(not(feature = "compute"))]
        let created = create::queue(self.context, self.device, list.as_slice());
        created.map_err(|error| error.context(format_args!("creating a queue with {list}")))
    }
}

/// Starts from the required settings, and adds each offered one with which `attempt` still succeeds.
fn widest<T>(
    required: Chosen,
    offered: Chosen,
    dropped: &mut Vec<Error>,
    attempt: impl Fn(&Chosen) -> Result<T>,
) -> Result<(Chosen, T)> {
    let mut best = (required, attempt(&required)?);
    for knob in (0..KNOBS).filter(|&knob| offered[knob] && !required[knob]) {
        let mut wider = best.0;
        wider[knob] = true;
        match attempt(&wider) {
            Ok(outcome) => best = (wider, outcome),
            Err(error) => dropped.push(error),
        }
    }
    Ok(best)
}

/// `list` with `flags` added. No flags means no key, which every driver takes.
pub(super) fn with_flags(list: QueueProperties, flags: QueueFlags) -> QueueProperties {
    let all = list.get(QueueProperties::PROPERTIES).map_or(flags, |earlier| earlier | flags);
    if all.is_empty() { list } else { list.with(QueueProperties::PROPERTIES, all) }
}
