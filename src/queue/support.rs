//! Whether a device can take a property list. Drivers accept illegal lists, or end the process on
//! them, so none reaches a driver unchecked.

use super::entry_point::{EntryPoint, loader_has_2_0};
use crate::spec::{
    DeviceEnqueueCapabilities, Info, Priority, QueueFlags, QueueKey, QueueProperties,
    SchedulingControlsArm, Status, Throttle, Version,
};
use crate::{DeviceInfo, Error, ErrorKind, Result};

/// Why a list cannot be used, and what a driver should return for it.
pub(crate) struct Objection {
    pub error: Error,
    pub status: Status,
}

impl From<Error> for Objection {
    fn from(error: Error) -> Self {
        let status = match error.kind() {
            ErrorKind::InvalidArgument => Status::INVALID_VALUE,
            _ => Status::INVALID_QUEUE_PROPERTIES,
        };
        Self { error, status }
    }
}

type Checked = Result<(), Objection>;

/// Checks the keys and values of a list, for a host queue or an on-device one.
pub(crate) fn check_list(device: &DeviceInfo, pairs: &[(u64, u64)]) -> Checked {
    let list = List { device, pairs };
    list.check_flags()?;
    for (index, &(key, value)) in pairs.iter().enumerate() {
        let key = QueueKey::from_raw(key);
        if pairs[..index].iter().any(|earlier| earlier.0 == key.raw()) {
            return Err(Error::invalid(format!("{key} is given twice")).into());
        }
        if key != QueueKey::PROPERTIES {
            list.check_key(key)?;
            list.check_value(key, value)?;
        }
    }
    Ok(())
}

struct List<'a> {
    device: &'a DeviceInfo,
    pairs: &'a [(u64, u64)],
}

impl List<'_> {
    fn value(&self, key: QueueKey) -> Option<u64> {
        self.pairs.iter().find(|pair| pair.0 == key.raw()).map(|pair| pair.1)
    }

    fn flags(&self) -> QueueFlags {
        QueueFlags::from_bits_retain(self.value(QueueKey::PROPERTIES).unwrap_or(0))
    }

    fn check_flags(&self) -> Checked {
        let flags = self.flags();
        if !QueueFlags::all().contains(flags) {
            return Err(Error::invalid(format!(
                "{} is no queue flag",
                flags.difference(QueueFlags::all())
            ))
            .into());
        }
        if flags.contains(QueueFlags::ON_DEVICE) {
            return self.check_on_device(flags);
        }
        if flags.contains(QueueFlags::ON_DEVICE_DEFAULT) {
            return Err(
                Error::invalid("CL_QUEUE_ON_DEVICE_DEFAULT needs CL_QUEUE_ON_DEVICE").into()
            );
        }
        for flag in flags {
            let extension = match flag {
                QueueFlags::THREAD_LOCAL_EXEC_ENABLE_INTEL => "cl_intel_exec_by_local_thread",
                QueueFlags::NO_SYNC_OPERATIONS_INTEL => "cl_intel_queue_no_sync_operations",
                _ if self.device.queue_on_host_properties()?.contains(flag) => continue,
                _ => {
                    return Err(Error::unsupported(format!(
                        "{flag} is not among the device's CL_DEVICE_QUEUE_ON_HOST_PROPERTIES"
                    ))
                    .into());
                }
            };
            self.device.require_extension(&flag.to_string(), &[extension])?;
        }
        Ok(())
    }

    fn check_on_device(&self, flags: QueueFlags) -> Checked {
        if !flags.contains(QueueFlags::OUT_OF_ORDER_EXEC_MODE_ENABLE) {
            return Err(Error::invalid("an on-device queue must be out of order").into());
        }
        let version = self.device.api_version()?;
        if version < Version::new(2, 0, 0) {
            return Err(Error::unsupported(format!(
                "an on-device queue needs OpenCL 2.0, and the device has {version}"
            ))
            .into());
        }
        if EntryPoint::of(self.device)? == EntryPoint::FlagsOnly {
            loader_has_2_0(self.device).map_err(|error| error.context("an on-device queue"))?;
        }
        if version >= Version::new(3, 0, 0)
            && !self
                .device
                .device_enqueue_capabilities()?
                .contains(DeviceEnqueueCapabilities::SUPPORTED)
        {
            return Err(Error::unsupported(
                "an on-device queue needs CL_DEVICE_QUEUE_SUPPORTED, which the device's \
                 CL_DEVICE_DEVICE_ENQUEUE_CAPABILITIES lacks",
            )
            .into());
        }
        let allowed = self.device.queue_on_device_properties()?
            | QueueFlags::ON_DEVICE
            | QueueFlags::ON_DEVICE_DEFAULT;
        match flags.difference(allowed) {
            missing if missing.is_empty() => Ok(()),
            missing => Err(Error::unsupported(format!(
                "{missing} is not among the device's CL_DEVICE_QUEUE_ON_DEVICE_PROPERTIES"
            ))
            .into()),
        }
    }

    fn check_key(&self, key: QueueKey) -> Checked {
        let on_device = self.flags().contains(QueueFlags::ON_DEVICE);
        if key == QueueKey::SIZE {
            return if on_device {
                Ok(())
            } else {
                Err(Error::invalid(format!("{key} is for on-device queues only")).into())
            };
        }
        let Some(row) = QueueProperties::ROWS.iter().find(|row| row.number == key.raw()) else {
            return Err(Error::invalid(format!("{key} is no queue property")).into());
        };
        // To a driver without the extension, the key is simply unknown.
        let unknown = |error| Objection { error, status: Status::INVALID_VALUE };
        self.device.require_extension(row.name, row.extensions).map_err(unknown)?;
        if row.extensions.is_empty() {
            self.device.driver_version_intel().map_err(|_| {
                unknown(Error::unsupported(format!("{key} needs Intel's GPU driver")))
            })?;
        }
        if on_device {
            return Err(Error::unsupported(format!("{key} is for host queues only")).into());
        }
        if EntryPoint::of(self.device)? == EntryPoint::FlagsOnly {
            if self.device.api_version()? >= Version::new(2, 0, 0) {
                loader_has_2_0(self.device).map_err(|error| error.context(key))?;
            }
            return Err(Error::unsupported(format!(
                "{key} needs OpenCL 2.0 or cl_khr_create_command_queue, and the device has neither"
            ))
            .into());
        }
        Ok(())
    }

    fn check_value(&self, key: QueueKey, value: u64) -> Checked {
        let device = self.device;
        let within = |first: u64, last: u64| match (first..=last).contains(&value) {
            true => Ok(()),
            false => Err(Error::unsupported(format!(
                "{key} is {value}, and the device takes {first} to {last}"
            ))
            .into()),
        };
        let controls = |needed: SchedulingControlsArm| match device
            .scheduling_controls_capabilities_arm()?
            .contains(needed)
        {
            true => Ok(()),
            false => Err(Error::unsupported(format!(
                "{key} needs {needed}, which the device's scheduling controls lack"
            ))
            .into()),
        };
        match key {
            QueueKey::SIZE => within(1, device.queue_on_device_max_size()?.into()),
            QueueKey::PRIORITY_KHR => named::<Priority>(key, value),
            QueueKey::THROTTLE_KHR => named::<Throttle>(key, value),
            QueueKey::FAMILY_INTEL | QueueKey::INDEX_INTEL => self.check_family(),
            QueueKey::JOB_SLOT_ARM => match device.job_slots_arm()? {
                slots if value < 32 && slots >> value & 1 == 1 => Ok(()),
                slots => Err(Error::unsupported(format!(
                    "{key} is {value}, and the device's job slots are {slots:#b}"
                ))
                .into()),
            },
            QueueKey::KERNEL_BATCHING_ARM => controls(SchedulingControlsArm::KERNEL_BATCHING_ARM),
            QueueKey::DEFERRED_FLUSH_ARM => controls(SchedulingControlsArm::DEFERRED_FLUSH_ARM),
            QueueKey::COMPUTE_UNIT_LIMIT_ARM => {
                controls(SchedulingControlsArm::COMPUTE_UNIT_LIMIT_ARM)?;
                within(1, device.max_compute_units()?.into())
            }
            QueueKey::SLICE_COUNT_INTEL => within(0, device.slice_count_intel()? as u64),
            QueueKey::MDAPI_CONFIGURATION_INTEL => within(0, 0)
                .map_err(|objection| Objection { status: Status::INVALID_OPERATION, ..objection }),
            _ => Ok(()),
        }
    }

    fn check_family(&self) -> Checked {
        let (Some(family), Some(index)) =
            (self.value(QueueKey::FAMILY_INTEL), self.value(QueueKey::INDEX_INTEL))
        else {
            return Err(Error::invalid(
                "CL_QUEUE_FAMILY_INTEL and CL_QUEUE_INDEX_INTEL go together",
            )
            .into());
        };
        let families = self.device.queue_family_properties_intel()?;
        let absent = |message| {
            Err(Objection { error: Error::unsupported(message), status: Status::INVALID_VALUE })
        };
        let Some(found) = usize::try_from(family).ok().and_then(|family| families.get(family))
        else {
            return absent(format!(
                "CL_QUEUE_FAMILY_INTEL is {family}, and the device has {} families",
                families.len()
            ));
        };
        if index >= found.count.into() {
            return absent(format!(
                "CL_QUEUE_INDEX_INTEL is {index}, and family {family} has {} queues",
                found.count
            ));
        }
        match (self.flags() & CORE_FLAGS).difference(found.properties) {
            missing if missing.is_empty() => Ok(()),
            missing => Err(Error::unsupported(format!(
                "{missing} is not among the flags of queue family {family}"
            ))
            .into()),
        }
    }
}

/// The flags that a device reports support for, and a queue reports back.
pub(super) const CORE_FLAGS: QueueFlags =
    QueueFlags::PROFILING_ENABLE.union(QueueFlags::OUT_OF_ORDER_EXEC_MODE_ENABLE);

fn named<T: Info>(key: QueueKey, value: u64) -> Checked {
    match T::SHAPE {
        cl_core::Shape::Enum(names) if names.name_of(value.into()).is_some() => Ok(()),
        _ => Err(Error::invalid(format!("{value} is no value of {key}")).into()),
    }
}
