//! Checked launches, on the device that `CL_INFO_DEVICE` picks.

#![deny(warnings)]

#[path = "../support/allocations.rs"]
mod allocations;
mod arguments;
mod builds;
#[path = "../support/device.rs"]
mod device;
mod faults;
mod images;
mod kernels;
mod real;
#[path = "../support/skip.rs"]
mod skip;

use cl_info::environment::CacheSettings;
use cl_info::{Environment, Error, ErrorKind};

/// What a test returns.
type Outcome = cl_info::Result<()>;

cl_info::kernels!(mod blas = "examples/saxpy.cl", REAL = float);
cl_info::kernels!(mod host = "tests/checked/host.cl", COUNT = 1);

fn environment() -> Environment {
    Environment::builder().cache(CacheSettings::in_memory()).build().unwrap()
}

#[track_caller]
fn assert_error<T>(outcome: cl_info::Result<T>, kind: ErrorKind, words: &str) {
    let error: Error = outcome.err().unwrap_or_else(|| panic!("expected an error with {words:?}"));
    assert_eq!(error.kind(), kind, "{error}");
    assert!(error.to_string().contains(words), "{error}");
}
