//! What `cl-info selftest` runs, and the tests too. It is no public API.
//!
//! A check that fails panics, or meets the driver's crash or hang. So the command gives each a process.

pub mod model;
mod tracked;

use cl_info::Device;

/// Whether the workaround with this name in `CL_INFO_QUIRKS` is on for `device`.
fn works_around(device: &Device, name: &str) -> bool {
    let found = device.workarounds().into_iter().find(|it| it.name == name);
    found.unwrap_or_else(|| panic!("no workaround is named {name}")).is_on
}
