//! The `kernels!` macro, on the device that `CL_INFO_DEVICE` picks.

#![deny(warnings)]

mod abi;
mod arguments;
#[path = "../support/child.rs"]
mod child;
mod compiling;
mod guard;
mod held;
mod layouts;
mod old_exports;
#[cfg(feature = "svm")]
mod pointers;
mod sharing;
#[path = "../support/skip.rs"]
mod skip;

use cl_info::Environment;
use cl_info::environment::CacheSettings;

/// What a test returns.
type Outcome = cl_info::Result<()>;

fn environment() -> Environment {
    Environment::builder().cache(CacheSettings::in_memory()).build().unwrap()
}
