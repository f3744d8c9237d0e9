//! What is wrong with which driver, and what we do about it.
//!
//! `table` lists the faults. A driver's set of them follows from its name and release, and then from
//! `CL_INFO_QUIRKS`. Code asks for a fault, never for a driver's name.

mod calls;
mod drivers;
pub(crate) mod exit;
#[cfg(test)]
mod manual;
mod rows;
mod set;
mod switches;
mod table;

pub(crate) use calls::driver_settings;
pub(crate) use drivers::Identity;
pub(crate) use switches::check_switches;
pub(crate) use table::Quirk;
