//! An OpenCL driver for tests. It is as awkward as the specification allows, ends the process at any
//! breach of the rules for hosts, and fails on request. `docs/testing.md` says how to use it.
//!
//! Every object, all memory and every transfer is the driver's own. PoCL only compiles programs and
//! runs kernels, one at a time and in place on that memory, so its faults do not show.
//!
//! A call passes `boundary`, where `faults` counts it and may refuse it. A command then waits in
//! `schedule` until it is flushed and ready, and `worker` checks it and runs it. Results for the host
//! stay in `hidden` until a synchronization point.
//!
//! Locks are taken in this order: the schedule, a storage, a context's faults, an event, the table of handles.

#![cfg(unix)]
// The specification sets the parameters of most functions here.
#![allow(clippy::too_many_arguments)]

mod boundary;
mod callbacks;
mod context;
mod device;
mod dispatch;
mod event;
mod faults;
mod handles;
mod hidden;
mod image;
mod kernel;
mod launch;
mod mappings;
mod memory;
mod platform;
mod pocl;
mod program;
mod queue;
mod rows;
mod sampler;
mod schedule;
mod slow;
mod storage;
mod svm;
mod transfer;
mod wait;
mod work;
mod worker;

pub use platform::{clGetExtensionFunctionAddress, clIcdGetPlatformIDsKHR};
