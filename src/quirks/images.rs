//! Faults in kernels' use of images.

use super::table::Quirk;
use crate::loader::Driver;
use cl_source::{IMAGE_TYPES, Source};

/// Between these two Clang inlines every function, so rusticl's own compiler never sees a call.
pub(super) const PRELUDE: &str =
    "#pragma clang attribute push (__attribute__((always_inline)), apply_to = function)\n#line 1\n";
/// The empty line is for a source that ends in a backslash.
pub(super) const EPILOGUE: &str = "\n\n#pragma clang attribute pop\n";

/// Whether kernels cannot use an image that starts inside a buffer.
#[cfg(feature = "environment")]
pub(crate) fn are_refused_over_sub_buffers(driver: &super::Identity) -> bool {
    driver.has(Quirk::KernelsTakeNoImageOverSubBuffer)
}

/// Whether `driver` loses an image that a kernel passes to a function.
pub(crate) fn are_lost_in_functions(driver: &Driver) -> bool {
    driver.has(Quirk::ImagesAreLostInFunctions)
}

/// Whether `sources` may have a function that takes an image. There are none if they are not known.
pub(super) fn may_be_passed(sources: &[Source]) -> bool {
    let has_image = |source: &Source| {
        let words = source.vocabulary();
        !source.is_wholly_known() || IMAGE_TYPES.iter().any(|name| words.may_spell(name))
    };
    sources.is_empty() || sources.iter().any(has_image)
}
