//! Each mistake in a spec entry is a compile error that points at the entry.

#[test]
fn mistakes_in_the_spec() {
    trybuild::TestCases::new().compile_fail("tests/ui/*.rs");
}
