//! Remedies for listing devices, for their answers and for sub-devices.

use super::drivers::Identity;
use super::table::Quirk;
use crate::error::{Error, Result};
use crate::loader::Driver;
use crate::spec::{self, Codec, Handle, Luid, Param, Value};
use crate::sync::lock;
use std::any::Any;
use std::sync::Mutex;

/// What may give a device to the platform of this name, if it lists none.
pub(crate) fn no_device_hint(platform: &str) -> Option<&'static str> {
    let identity = Identity { platform: platform.to_owned(), ..Identity::default() };
    identity.has(Quirk::ListsNoDeviceUntilEnabled).then_some(
        "rusticl lists only the devices of the Mesa drivers in RUSTICL_ENABLE: \
         set it to yours, such as radeonsi, iris or llvmpipe",
    )
}

/// Explains the status with which NVIDIA refuses every new context after a kernel has gone out of bounds.
pub(crate) fn explain_refused_context(error: Error) -> Error {
    match error.status() {
        Some(status) if status.raw() == -9999 => {
            error.context("the device is lost to this process, as it is after a lost context")
        }
        _ => error,
    }
}

/// What to give in place of a live device's answer to `param`, if that must not be shown. Where there
/// is no LUID, NVIDIA's driver answers with stale memory, addresses included.
pub(crate) fn replacement_answer(param: &Param, lacks_luid: &dyn Fn() -> bool) -> Option<Value> {
    (param == spec::device::LUID.param() && lacks_luid()).then(|| Luid::default().to_value())
}

/// The handle that stands for a sub-device in the driver's lists, given the one for its parent.
/// PoCL lists the root device.
pub(crate) fn listed_as(driver: &Driver, sub_device: Handle, parent: Handle) -> Handle {
    if driver.has(Quirk::SubDevicesAreListedAsTheirRoot) { parent } else { sub_device }
}

/// To be called with a sub-device that other code made. On PoCL it is never released.
pub(crate) fn adopted_sub_device(driver: &Driver, sub_device: &impl Clone) {
    if driver.has(Quirk::QueuesDoNotRetainSubDevices) {
        std::mem::forget(sub_device.clone());
    }
}

/// Cuts `parent` as the property list says, by calling `create`.
///
/// Releasing a sub-device crashes PoCL's recent commands on it. So there they are kept for good, and
/// the same cut gives the same ones again.
pub(crate) fn partition<Parts: Clone + Send + 'static>(
    driver: &Driver,
    parent: Handle,
    list: &[isize],
    create: impl FnOnce() -> Result<Parts>,
) -> Result<Parts> {
    struct Cut {
        parent: Handle,
        list: Vec<isize>,
        parts: Box<dyn Any + Send>,
    }
    static CUTS: Mutex<Vec<Cut>> = Mutex::new(Vec::new());

    if !driver.has(Quirk::QueuesDoNotRetainSubDevices) {
        return create();
    }
    let mut cuts = lock(&CUTS);
    let earlier = cuts.iter().find(|cut| cut.parent == parent && cut.list == list);
    if let Some(parts) = earlier.and_then(|cut| cut.parts.downcast_ref::<Parts>()) {
        return Ok(parts.clone());
    }
    let parts = create()?;
    cuts.push(Cut { parent, list: list.to_vec(), parts: Box::new(parts.clone()) });
    Ok(parts)
}
