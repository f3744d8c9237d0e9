//! Faults in kernels' use of images, which the environment steers around.

use super::drivers::Identity;
use super::table::Quirk;
use crate::loader::Driver;

/// Whether kernels cannot use an image that starts inside a buffer.
pub(crate) fn are_refused_over_sub_buffers(driver: &Identity) -> bool {
    driver.has(Quirk::KernelsTakeNoImageOverSubBuffer)
}

/// What goes before a function that takes an image. With this attribute Clang inlines the function,
/// so rusticl's own compiler never sees the call.
pub(crate) fn function_attribute(driver: &Driver) -> &'static str {
    if driver.has(Quirk::ImagesAreLostInFunctions) { "__attribute__((always_inline)) " } else { "" }
}
