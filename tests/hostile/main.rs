//! The library against a driver that misbehaves on request.

#[path = "../support/allocations.rs"]
mod allocations;
mod answers;
#[cfg(all(target_os = "linux", feature = "compute"))]
mod apple;
#[path = "../support/child.rs"]
mod child;
mod discovery;
#[cfg(feature = "raw")]
mod functions;
mod libraries;
#[path = "../support/library.rs"]
mod library;
mod mock;
mod queues;
mod sub_devices;
