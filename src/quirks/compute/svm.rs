//! The hooks for shared memory.

use super::{Quirk, Remedies};
use crate::loader::Driver;
use crate::sync::lock;
use std::sync::{Mutex, MutexGuard};

/// To be held while shared memory is allocated or freed. While another thread frees some, NVIDIA's
/// `clSVMAlloc` gives nothing, or memory that commands refuse.
pub(crate) fn lock_svm_allocation(driver: &Driver) -> Option<MutexGuard<'static, ()>> {
    static ALLOCATION: Mutex<()> = Mutex::new(());
    driver.has(Quirk::SvmAllocationRacesWithFreeing).then(|| lock(&ALLOCATION))
}

impl Remedies {
    /// Whether a kernel's list of the shared memory that it reaches can be replaced by another. NVIDIA
    /// goes on following the first, and crashes if that memory has been freed.
    pub(crate) fn can_replace_svm_list(&self) -> bool {
        !self.has(Quirk::LaunchFollowsStaleSvmList)
    }

    /// Whether a kernel must also be allowed indirect access to the unified shared memory in its list.
    pub(crate) fn usm_list_needs_indirect_access(&self) -> bool {
        self.has(Quirk::UsmPointerListNeedsIndirectFlags)
    }
}
