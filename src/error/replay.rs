//! Explaining the calls that `cl-info replay` refuses.

use crate::spec::Status;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

static REPLAY_IS_IN_USE: AtomicBool = AtomicBool::new(false);

/// To be called when a replayed platform is found.
pub(crate) fn note_in_use() {
    REPLAY_IS_IN_USE.store(true, Relaxed);
}

/// What to add to the error of a call that replay refuses.
pub(super) fn explain_refusal(call: &str, status: Status) -> &'static str {
    let is_served = call.starts_with("clCreateCommandQueue") || call.starts_with("clCreateContext");
    if status != Status::INVALID_OPERATION || is_served || !REPLAY_IS_IN_USE.load(Relaxed) {
        return "";
    }
    ": this device is replayed, and `cl-info replay` runs no kernels. \
     `cl-info emulate` runs them under a profile's limits"
}
