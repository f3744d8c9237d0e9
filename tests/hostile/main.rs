//! The library against a driver that misbehaves on request.

#[path = "../support/allocations.rs"]
mod allocations;
mod answers;
mod discovery;
mod mock;
mod queues;
