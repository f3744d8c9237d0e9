//! The test that keeps `docs/reference/workarounds.md` equal to the table.

use super::drivers::Drivers;
use super::rows::Description;
use super::table::{DESCRIPTIONS, ON_EVERY_DRIVER, ROWS};

/// The page is generated from this heading on.
const FIRST_HEADING: &str = "## Where a driver needs it\n";

fn releases(drivers: &Drivers) -> String {
    let name = drivers.name;
    match (drivers.since, drivers.mended_in) {
        (0, None) => name.to_owned(),
        (0, Some(mended)) => format!("{name} before {mended}"),
        (since, None) => format!("{name} from {since}"),
        (since, Some(mended)) => format!("{name} from {since}, before {mended}"),
    }
}

fn cells(description: &Description) -> String {
    let drivers = Vec::from_iter(description.drivers.iter().map(releases)).join(", ");
    format!("| {drivers} | {} | {} |", description.fault, description.remedy)
}

/// `CL_INFO_BLESS=1` writes the tables.
#[test]
fn the_manual_lists_every_workaround() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/reference/workarounds.md");
    let page = std::fs::read_to_string(path).unwrap();
    let mut expected = page.split_once(FIRST_HEADING).unwrap().0.to_owned() + FIRST_HEADING;
    expected += "\n| Driver | Fault | What we do | Name |\n|---|---|---|---|\n";
    for (row, description) in ROWS.iter().zip(DESCRIPTIONS) {
        expected += &format!("{} `{}` |\n", cells(description), row.name());
    }
    expected += "\n## On every driver\n\nThese cost nothing, and cannot be turned off.\n";
    expected += "\n| Seen on | Fault | What we do |\n|---|---|---|\n";
    for description in ON_EVERY_DRIVER {
        expected += &format!("{}\n", cells(description));
    }
    if std::env::var_os("CL_INFO_BLESS").is_some() {
        std::fs::write(path, &expected).unwrap();
    }
    let page = std::fs::read_to_string(path).unwrap();
    assert!(page == expected, "{path} is out of date: run this test with CL_INFO_BLESS=1");
}
