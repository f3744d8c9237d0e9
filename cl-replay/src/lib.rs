//! A recorded OpenCL device, in two forms.
//!
//! **As a driver** it plays back the profile named by `CL_REPLAY_PROFILE`. It answers platform and
//! device queries as recorded, and has contexts and queues. It runs no kernels: every other call
//! fails with `CL_INVALID_OPERATION`. `cl-info replay` sets it up.
//!
//! **As a loader layer** it shows a real device as the recorded one, and holds the program to that
//! one's limits. `cl-info emulate` sets it up.

mod boundary;
mod context;
mod dispatch;
mod layer;
mod machine;
mod platform;
mod queue;
mod refusal;
mod registry;

use std::ffi::{c_char, c_void};

/// The one symbol that loaders need: they find everything else through it.
///
/// # Safety
/// `name` is null or a C string.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn clGetExtensionFunctionAddress(name: *const c_char) -> *mut c_void {
    // SAFETY: passed on from the caller.
    unsafe { platform::function(name) }
}
