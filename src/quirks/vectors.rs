//! Giving vectors the alignment that OpenCL C specifies, which is their size.
//!
//! Clang follows ARM's calling conventions instead, so a struct that holds a large vector gets another
//! layout than the host's. No option changes that, and a typedef cannot be declared again with an
//! alignment. So `-D` renames the vectors while the driver's own header declares them, and a prelude
//! then declares the real names, aligned. No macro is left for the user's `##` to trip over.

use super::table::Quirk;
use crate::loader::Driver;
use cl_source::{Scalar, vectors_larger_than};
use std::sync::LazyLock;

/// In bytes. 32-bit ARM has the smaller one.
const LIMIT: u64 = if cfg!(target_arch = "aarch64") { 16 } else { 8 };

pub(super) static OPTIONS: LazyLock<String> = LazyLock::new(|| {
    let renames = vectors_larger_than(LIMIT).map(|(name, _)| format!("-D{name}=cl_info_{name}"));
    Vec::from_iter(renames).join(" ")
});

pub(super) static PRELUDE: LazyLock<String> = LazyLock::new(|| {
    let declarations = vectors_larger_than(LIMIT).map(|(name, scalar)| {
        let condition = match scalar {
            Scalar::Half => "defined cl_khr_fp16",
            Scalar::Double => "defined cl_khr_fp64",
            _ => "1",
        };
        let own = format!("cl_info_{name}");
        let typedef = format!("typedef {own} {name} __attribute__((aligned(sizeof({own}))));");
        format!("#undef {name}\n#if {condition}\n{typedef}\n#endif\n")
    });
    String::from_iter(declarations) + "#line 1\n"
});

/// The most that `driver` would align a vector to without the remedy, if it has such a limit.
pub(crate) fn alignment_limit(driver: &Driver) -> Option<u64> {
    driver.has(Quirk::VectorAlignmentIsCapped).then_some(LIMIT)
}
