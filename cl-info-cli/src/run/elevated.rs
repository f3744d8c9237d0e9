//! What to say when Windows' loader ignores the variables through which a run is set up.

use crate::output::Failure;
use cl_info::profile::Loader;

/// The failure of a run whose `variable` had no effect, if that is because the process is elevated.
pub fn failure(variable: &str, consequence: &str) -> Option<Failure> {
    Loader::is_elevated().then(|| {
        Failure::Failed(format!(
            "this process is elevated, so the OpenCL loader ignores {variable}, and {consequence}.\n\
             Run cl-info from a terminal that was not started as administrator."
        ))
    })
}
