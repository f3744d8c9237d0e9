//! Warns of device parameters that the headers have and the spec file lacks.

use std::collections::HashSet;
use std::fs;

const SPEC: &str = "src/spec.rs";

/// Parameters are numbered from here. Flags and error codes, which share their prefix, lie below.
const FIRST_PARAMETER: u32 = 0x1000;

/// Named and numbered like parameters, but values.
const LOOK_ALIKES: [&str; 2] = ["CL_DEVICE_TYPE_ALL", "CL_DEVICE_PARTITION_BY_NAMES_INTEL"];

pub fn warn(bindings: &str) {
    println!("cargo::rerun-if-changed={SPEC}");
    let spec = fs::read_to_string(SPEC).unwrap_or_default();
    let code = spec.lines().filter(|line| !line.trim_start().starts_with("//"));
    let listed: HashSet<&str> = code
        .flat_map(|line| line.split(|c: char| !c.is_ascii_alphanumeric() && c != '_'))
        .chain(LOOK_ALIKES)
        .collect();
    let unlisted: Vec<&str> = bindings
        .split(';')
        .filter_map(device_parameter)
        .filter(|name| !listed.contains(name))
        .collect();
    for name in &unlisted {
        println!("cargo::warning=the OpenCL headers define {name}, which {SPEC} lacks");
    }
    // A test fails on this, which users' builds never run.
    println!("cargo::rustc-env=CL_INFO_UNLISTED={}", unlisted.join(" "));
}

fn device_parameter(item: &str) -> Option<&str> {
    let (name, rest) = item.split_once("pub const ")?.1.split_once(':')?;
    let number: u32 = rest.split_once('=')?.1.trim().parse().ok()?;
    let prefixed = name.starts_with("CL_DEVICE_") || name.starts_with("CL_DRIVER_");
    (prefixed && number >= FIRST_PARAMETER).then_some(name)
}
