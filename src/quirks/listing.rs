//! The table of faults as the self-test reads it.

use super::drivers::Identity;
use super::set::Quirks;
use super::table::{DESCRIPTIONS, ROWS};
use crate::loader::Driver;

/// A row of the table, for one device.
#[derive(Debug)]
pub struct Workaround {
    /// Its name in `CL_INFO_QUIRKS`.
    pub name: String,
    /// The drivers that the table gives it to, by their names in the manual.
    pub drivers: Vec<&'static str>,
    /// What is wrong with those.
    pub fault: &'static str,
    /// What the library does about it.
    pub remedy: &'static str,
    /// Whether the device gets it, once `CL_INFO_QUIRKS` is applied.
    pub is_on: bool,
}

/// Every row, for the device of `driver` that has this `CL_DEVICE_VERSION`.
pub(crate) fn workarounds(driver: &Driver, device_version: &str) -> Vec<Workaround> {
    let of_device = Quirks::of(&Identity::of_device(device_version));
    let on = Quirks(driver.quirk_bits() | of_device.0).names();
    let rows = ROWS.iter().zip(DESCRIPTIONS).map(|(row, description)| Workaround {
        is_on: on.contains(&row.name()),
        name: row.name(),
        drivers: description.drivers.iter().map(|some| some.name).collect(),
        fault: description.fault,
        remedy: description.remedy,
    });
    rows.collect()
}
