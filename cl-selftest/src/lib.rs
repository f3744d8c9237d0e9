//! What `cl-info selftest` runs, and the tests too. It is no public API.
//!
//! A check that fails panics, or meets the driver's crash or hang. So the command gives each a process.

pub mod model;
pub mod reproducers;
mod tracked;

use cl_info::Device;
use reproducers::{Outcome, Stop};

/// Two sub-devices of `device`.
pub fn halves(device: &Device) -> Outcome<Vec<Device>> {
    if device.max_compute_units()? < 2 {
        return Err(Stop::Skipped("the device has one compute unit".to_owned()));
    }
    Ok(device.partition_by_counts(&[1, 1])?)
}

/// Whether the workaround with this name in `CL_INFO_QUIRKS` is on for `device`.
fn works_around(device: &Device, name: &str) -> bool {
    let found = device.workarounds().into_iter().find(|it| it.name == name);
    found.unwrap_or_else(|| panic!("no workaround is named {name}")).is_on
}
