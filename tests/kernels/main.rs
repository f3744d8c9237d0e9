//! The `kernels!` macro, on the device that `CL_INFO_DEVICE` picks.

#![deny(warnings)]

mod abi;
mod arguments;
#[path = "../support/child.rs"]
mod child;
mod compiling;
mod guard;
mod headers;
mod held;
mod layouts;
mod lengths;
mod lines;
mod old_exports;
#[cfg(feature = "svm")]
mod pointers;
mod sharing;
#[path = "../support/skip.rs"]
mod skip;
mod sources;

use cl_info::Environment;
use cl_info::environment::CacheSettings;

/// What a test returns.
type Outcome = cl_info::Result<()>;

fn environment() -> Environment {
    Environment::builder().cache(CacheSettings::in_memory()).build().unwrap()
}

/// Whether structs that hold pointers can be used. `abi` tests their refusal.
fn has_64_bits() -> bool {
    let has = environment().device().address_bits().unwrap() == 64;
    if !has {
        skip::skip("the device has 32 bits, and the file has a struct that holds a pointer");
    }
    has
}
