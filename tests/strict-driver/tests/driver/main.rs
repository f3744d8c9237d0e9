//! The strict driver, in raw OpenCL calls through its dispatch table.

#![cfg(unix)]

mod awkward;
mod breaches;
mod failures;
mod rig;
