//! Keys and kernel arguments used where they do not belong are compile errors.

#[test]
fn misused_keys() {
    trybuild::TestCases::new().compile_fail("tests/misuse/ui/*.rs");
}

#[cfg(feature = "compute")]
#[test]
fn wrong_kernel_arguments() {
    trybuild::TestCases::new().compile_fail("tests/misuse/launch/*.rs");
}
