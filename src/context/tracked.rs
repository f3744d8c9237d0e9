//! A context's place in the tracker.

use super::Context;
use crate::platform::{Device, DeviceInfo};
use crate::quirks::Devices;
use crate::spec::{DeviceType, Handle};
use crate::track::Tracker;
use std::any::Any;
use std::sync::{Arc, OnceLock};

/// Each is looked up when it is first needed.
#[derive(Default)]
pub(super) struct Tracked {
    attachment: OnceLock<Arc<dyn Any + Send + Sync>>,
    tracker: OnceLock<Arc<Tracker>>,
}

impl Context {
    #[inline]
    pub(crate) fn tracker(&self) -> &Arc<Tracker> {
        self.0.tracked.tracker.get_or_init(|| {
            let first = Handle::from_raw(self.members()[0].as_raw());
            Tracker::of(&self.0.handle, first, describe(self.members()))
        })
    }

    /// The one `T` that all the wrappers of this context share. It is how `memory` keeps its state here.
    pub(crate) fn attachment<T: Any + Send + Sync>(&self, new: impl FnOnce() -> T) -> &T {
        let attached = self.0.tracked.attachment.get_or_init(|| self.tracker().attachment(new));
        attached.downcast_ref().expect("a context has one type of attachment")
    }

    /// Whether a failure has made the context unusable, as a kernel that goes out of bounds does on a
    /// GPU. Every command then fails with an error that says so.
    pub fn is_lost(&self) -> bool {
        self.tracker().loss().is_some()
    }
}

fn describe(devices: &[Device]) -> Devices {
    let is_cpu = |device: &Device| device.behind_emulation().as_ref().unwrap_or(device).is_cpu();
    let version = |device: &Device| Some(device.version().ok()?.as_str().to_owned());
    Devices {
        count: devices.len(),
        have_own_memory: devices.iter().any(|device| device.has_own_memory()),
        are_cpus: devices.iter().all(is_cpu),
        memory: devices.iter().filter_map(|it| it.global_mem_size().ok()).min().unwrap_or(0),
        versions: devices.iter().filter_map(version).collect(),
    }
}

impl DeviceInfo {
    /// Whether the host's bytes must cross a bus to reach it.
    pub(crate) fn has_own_memory(&self) -> bool {
        self.device_type().is_ok_and(|kind| !kind.contains(DeviceType::CPU))
            && self.host_unified_memory().is_ok_and(|unified| !unified)
    }

    pub(crate) fn is_cpu(&self) -> bool {
        self.device_type().is_ok_and(|kind| kind.contains(DeviceType::CPU))
    }
}
