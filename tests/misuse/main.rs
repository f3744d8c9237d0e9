//! Keys used where they do not belong are compile errors.

#[test]
fn misused_keys() {
    trybuild::TestCases::new().compile_fail("tests/misuse/ui/*.rs");
}
