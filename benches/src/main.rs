//! Measures cl-info beside raw C calls, opencl3, ocl and clinfo. `scripts/bench` runs it.
//!
//! Arguments name sections. The device is the one that `Environment::new` picks.

#[path = "../../tests/support/allocations.rs"]
mod allocations;
mod arguments;
mod build_time;
mod busy;
mod checked;
mod driver_side;
mod emulate;
mod everyday;
mod frames;
mod launch;
mod libraries;
mod measure;
mod peers;
mod programs;
mod queries;
mod report;
mod sources;
mod staging;
mod transfer;
mod typed;

use cl_info::Device;
use cl_info::Environment;

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;
type Section = fn(&Device) -> Result;

const SECTIONS: &[(&str, Section)] = &[
    ("queries", queries::run),
    ("launch", launch::run),
    ("arguments", arguments::run),
    ("checked", checked::run),
    ("everyday", everyday::repeated),
    ("first", everyday::first),
    ("busy", busy::run),
    ("transfer", transfer::run),
    ("frames", frames::run),
    ("staging", staging::run),
    ("programs", programs::run),
    ("typed", typed::run),
    ("sources", sources::run),
    ("emulate", emulate::run),
    ("report", report::run),
    ("driver", driver_side::run),
    ("build", build_time::run),
];

fn main() -> Result {
    let wanted: Vec<String> = std::env::args().skip(1).filter(|word| word != "--bench").collect();
    if let [child, way, folder] = wanted.as_slice()
        && child == programs::CHILD
    {
        return programs::child(way, folder.as_ref());
    }
    if let [child, library, call, bytes] = wanted.as_slice()
        && child == everyday::CHILD
    {
        return everyday::first_call(library, call, bytes.parse()?);
    }
    if let Some(unknown) =
        wanted.iter().find(|name| !SECTIONS.iter().any(|section| section.0 == *name))
    {
        return Err(format!(
            "no section {unknown}: there are {:?}",
            Vec::from_iter(SECTIONS.iter().map(|section| section.0))
        )
        .into());
    }
    let device = Environment::new()?.device().clone();
    println!("{}, driver {}", device.name()?, device.driver_version()?);
    let mut chosen = SECTIONS
        .iter()
        .filter(|section| wanted.is_empty() || wanted.iter().any(|name| name == section.0));
    chosen.try_for_each(|section| section.1(&device))
}
