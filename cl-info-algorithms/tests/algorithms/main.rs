//! Each algorithm against the host's, on seeded random inputs.
//!
//! Building kernels takes most of the time, so by default each test takes a few types and the device's own
//! strategy. With `CL_INFO_TEST_ALGORITHMS=all`, it takes every type, every strategy and more lengths.

#[path = "../../../tests/support/device.rs"]
mod device;
#[path = "../../../tests/support/skip.rs"]
mod skip;

#[macro_use]
mod rig;
mod inputs;

mod expressions;
mod extremes;
mod histograms;
mod long_inputs;
mod queues;
mod refusals;
mod selections;
mod sorts;
mod sums;
