//! What the checker makes of one sample. Users' caches keep plans under `REVISION`, so that must change
//! whenever this does. `CL_INFO_BLESS=1` renews the snapshot.

use crate::plan;
use cl_check::REVISION;

#[test]
fn a_change_of_the_plan_raises_the_revision() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/check/sample.txt");
    let (plan, kept) = (plan(include_str!("sample.cl")), std::fs::read_to_string(path).unwrap());
    let head = format!("// Revision {REVISION}\n");
    let text =
        format!("{head}// The plan has {} bytes.\n{}", plan.to_bytes().len(), plan.sources[1]);
    assert!(text == kept || !kept.starts_with(&head), "the plan has changed: raise `REVISION`");
    if std::env::var_os("CL_INFO_BLESS").is_some() {
        return std::fs::write(path, text).unwrap();
    }
    assert!(text == kept, "run this test with CL_INFO_BLESS=1");
}
