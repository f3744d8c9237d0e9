//! The device under test.

// Each test program uses only some of these.
#![allow(dead_code)]

use cl_info::Device;

/// The first device that `CL_INFO_DEVICE` picks, or else the machine's first.
pub fn device() -> Device {
    cl_info::test_device().unwrap()
}

/// The selector `platform:device` that picks [`device`].
pub fn place() -> String {
    let device = device();
    let platform = device.platform().unwrap();
    let platform_index = cl_info::platforms().unwrap().iter().position(|it| *it == platform);
    let device_index = platform.devices().unwrap().iter().position(|it| *it == device);
    format!("{}:{}", platform_index.unwrap(), device_index.unwrap())
}

/// Whether `scripts/with-driver` chose one of these. A test can then insist on what that driver is
/// known to have, instead of skipping it.
pub fn driver_is(names: &[&str]) -> bool {
    std::env::var("CL_INFO_TEST_DRIVER").is_ok_and(|driver| names.contains(&driver.as_str()))
}

/// Whether [`device`] gets the workaround of this name. Releases of one driver differ in that.
pub fn works_around(name: &str) -> bool {
    let found = device().workarounds().into_iter().find(|it| it.name == name);
    found.unwrap_or_else(|| panic!("no workaround is named {name}")).is_on
}
