//! Reports from `clinfo`, as profiles.

use super::Profile;
use crate::Result;

/// The profile that a report imports to, or `None` if `text` is meant as a profile already.
pub(super) fn unless_profile(_text: &str) -> Option<Result<Profile>> {
    None
}

impl Profile {
    /// The profile with what follows from its other answers added, so that programs can run on it.
    #[must_use]
    pub fn completed(&self) -> Self {
        self.clone()
    }
}
