//! Which of three functions makes a device's queues.

use crate::spec::Version;
use crate::{DeviceInfo, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum EntryPoint {
    FlagsOnly,
    Khr,
    WithProperties,
}

impl EntryPoint {
    pub(super) fn of(device: &DeviceInfo) -> Result<Self> {
        Ok(if device.api_version()? >= Version::new(2, 0, 0) && loader_has_2_0(device).is_ok() {
            Self::WithProperties
        } else if device.supports("cl_khr_create_command_queue") {
            Self::Khr
        } else {
            Self::FlagsOnly
        })
    }
}

/// A 1.2 loader hides a newer driver's function. A recorded device has no loader in its way.
pub(super) fn loader_has_2_0(device: &DeviceInfo) -> Result<()> {
    let driver = device.platform_info().driver.get();
    driver.map_or(Ok(()), |driver| driver.clCreateCommandQueueWithProperties().map(drop))
}
