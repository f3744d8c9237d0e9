//! Remedies for storing and loading programs' binaries.

use super::table::Quirk;
use crate::loader::Driver;

/// Whether the driver compiles every kernel to give a program's binary. PoCL does, which takes
/// seconds for a large program, and can abort on a kernel that would never have been launched.
pub(crate) fn binary_compiles_kernels(driver: &Driver) -> bool {
    driver.has(Quirk::BinaryTakesAnotherCompile)
}

/// Whether `clCreateKernel` compiles the kernel, as rusticl's does. It crashes on recursion.
pub(crate) fn creating_kernel_compiles(driver: &Driver) -> bool {
    driver.has(Quirk::CreatingKernelCompilesIt)
}

/// Whether a program from a binary keeps working. With its own cache off, PoCL unpacks a binary into
/// a folder that is named in it, and deletes that folder with the first program to be released.
pub(crate) fn binaries_can_be_loaded(driver: &Driver) -> bool {
    let is_off = |value: std::ffi::OsString| !value.as_encoded_bytes().starts_with(b"1");
    !(driver.has(Quirk::ProcessesShareUnpackedBinaries)
        && std::env::var_os("POCL_KERNEL_CACHE").is_some_and(is_off))
}
