//! Files made from the spec. `CL_INFO_BLESS=1 cargo test --test spec generated` rewrites them.

use cl_info::spec::{self, Param};
use std::path::Path;

#[track_caller]
fn assert_current(path: &str, expected: &str) {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(path);
    if std::env::var_os("CL_INFO_BLESS").is_some() {
        std::fs::write(&path, expected).unwrap();
    }
    let found = std::fs::read_to_string(&path).unwrap().replace("\r\n", "\n");
    assert!(found == expected, "{} is stale: run this test with CL_INFO_BLESS=1", path.display());
}

fn row(param: &Param) -> String {
    let code = |text: &&str| format!("`{text}`");
    let names: Vec<_> = [param.name()].iter().chain(param.aliases()).map(code).collect();
    let version = param.since().map(|since| format!("{}.{}", since.major(), since.minor()));
    let sources: Vec<_> = version.into_iter().chain(param.extensions().iter().map(code)).collect();
    let unit = param
        .unit()
        .filter(|unit| *unit != spec::Unit::Hex)
        .map(|unit| format!(" In {unit:?}.").to_lowercase().replace(" in ", " In "));
    let notes = [(param.changes(), " Can change."), (param.is_beta(), " Unstable: beta.")];
    format!(
        "| {} | {:#06x} | `{}` | `{}` | {} | {}{}{} |\n",
        names.join("<br>"),
        param.number(),
        param.c_type(),
        param.rust_type(),
        if sources.is_empty() { "vendor-private".to_owned() } else { sources.join(", ") },
        param.doc(),
        unit.unwrap_or_default(),
        notes.iter().filter(|note| note.0).map(|note| note.1).collect::<String>(),
    )
}

#[test]
fn the_parameter_reference_is_current() {
    let mut page = "# Parameters\n\nGenerated from [`src/spec.rs`](../../src/spec.rs). A getter is the C name less its prefix, in \
        lower case;\nits key is the same in upper case, in `cl_info::spec::FAMILY`.\n"
        .to_owned();
    let params: Vec<_> = spec::params().collect();
    for family in params.chunk_by(|one, next| one.family() == next.family()) {
        page += &format!("\n## `{}` ({})\n\n", family[0].family(), family.len());
        page +=
            "| Name | Number | C type | Rust type | From | Meaning |\n|---|---|---|---|---|---|\n";
        page.extend(family.iter().map(|param| row(param)));
    }
    assert_current("docs/reference/parameters.md", &page);
}

#[test]
#[cfg(feature = "profile")]
fn the_profile_schema_is_current() {
    assert_current("docs/profile.schema.json", &cl_info::profile::json_schema());
}
