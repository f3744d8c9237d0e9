//! How much a profile or a report may hold. A few bytes can make an object, so size is not enough.

use crate::{Error, Result};

/// Platforms and devices together.
pub(super) const OBJECTS: usize = 4096;
/// In JSON. A real profile has one for every 25 bytes or so, and reaches the size limit first.
const VALUES: usize = 1 << 20;

/// `form` is `profile` or `report`.
pub(super) fn too_many_objects(form: &str) -> Error {
    let message =
        format!("it has more than {OBJECTS} platforms and devices, the limit for a {form}");
    Error::invalid_data(message)
}

/// Refuses JSON of too many values, before a tree is made of them.
pub(super) fn check_values(json: &str, form: &str) -> Result<()> {
    // A value follows one of these. Strings hold too few to matter.
    if json.bytes().filter(|byte| b",[{".contains(byte)).count() <= VALUES {
        return Ok(());
    }
    Err(Error::invalid_data(format!(
        "it has more than {VALUES} values, the limit for a {form} of up to {OBJECTS} platforms and devices"
    )))
}
