//! What is wrong with which driver, and what we do about it.
//!
//! `table` lists the faults. A driver's set of them follows from its `Identity`, and then from
//! `CL_INFO_QUIRKS`. Code asks for a fault, never for a driver's name.

#[cfg(feature = "compute")]
pub(crate) mod by_value;
#[cfg(feature = "environment")]
pub(crate) mod cache;
mod calls;
#[cfg(feature = "compute")]
pub(crate) mod compiler;
#[cfg(feature = "compute")]
mod compute;
pub(crate) mod devices;
mod drivers;
pub(crate) mod exit;
mod finish;
#[cfg(feature = "compute")]
pub(crate) mod images;
#[cfg(feature = "environment")]
mod intel_config;
#[cfg(feature = "compute")]
pub(crate) mod lines;
pub(crate) mod listing;
#[cfg(feature = "compute")]
pub(crate) mod local_memory;
#[cfg(test)]
mod manual;
#[cfg(feature = "compute")]
pub(crate) mod packed;
#[cfg(feature = "compute")]
pub(crate) mod prelude;
mod rows;
mod set;
mod switches;
mod table;
#[cfg(feature = "compute")]
pub(crate) mod time_stamps;
#[cfg(feature = "environment")]
pub(crate) mod variables;
#[cfg(feature = "compute")]
pub(crate) mod vectors;

pub(crate) use calls::driver_settings;
#[cfg(feature = "compute")]
pub(crate) use compute::*;
pub(crate) use drivers::Identity;
pub(crate) use finish::finish;
pub(crate) use switches::check_switches;
