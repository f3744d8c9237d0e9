//! `import`, `diff` and `check`. The `pocl` fixtures are recordings; the others describe no real device.

mod check;
mod diff;
mod fuzz;
mod joined;
mod live;
mod pasted;
mod values;

use cl_info::profile::Profile;
use serde_json::Value;
use std::io::Write;
use std::process::{Command, Stdio};

const PROGRAM: &str = env!("CARGO_BIN_EXE_cl-info");

const TEXT: &str = include_str!("fixtures/pocl.txt");
const RAW: &str = include_str!("fixtures/pocl-raw.txt");
const JSON: &str = include_str!("fixtures/pocl.json");
const AMD: &str = include_str!("fixtures/amd.txt");
const VENDORS: &str = include_str!("fixtures/vendors.txt");
const REPORTS: [&str; 5] = [TEXT, RAW, JSON, AMD, VENDORS];

fn fixture(name: &str) -> String {
    format!("{}/tests/reports/fixtures/{name}", env!("CARGO_MANIFEST_DIR"))
}

fn shipped(name: &str) -> String {
    format!("{}/../profiles/{name}.json", env!("CARGO_MANIFEST_DIR"))
}

fn as_json(profile: &Profile) -> Value {
    serde_json::from_str(&profile.to_json()).unwrap()
}

#[track_caller]
fn imported(report: impl AsRef<[u8]>) -> Value {
    as_json(&Profile::from_bytes(report.as_ref()).unwrap())
}

/// A shipped profile, with these answers in place of its first device's. Null removes one.
fn edited(name: &str, edits: Value) -> Profile {
    let mut profile = as_json(&Profile::load(shipped(name)).unwrap());
    let info = profile["platforms"][0]["devices"][0]["info"].as_object_mut().unwrap();
    for (key, value) in edits.as_object().unwrap() {
        let key = format!("CL_DEVICE_{key}");
        if value.is_null() {
            info.remove(&key)
        } else {
            info.insert(key, value.clone())
        };
    }
    profile.to_string().parse().unwrap()
}

/// The exit status, standard output and standard error.
fn run(program: &str, arguments: &[&str], input: &[u8]) -> (i32, String, String) {
    let mut command = Command::new(program);
    // PoCL sizes its memory by what is free, unless told.
    command.args(arguments).env("POCL_MEMORY_LIMIT", "1").env_remove("CLICOLOR_FORCE");
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn().unwrap_or_else(|error| panic!("{program}: {error}"));
    // A command may end before it has read everything.
    let _ = child.stdin.take().unwrap().write_all(input);
    let output = child.wait_with_output().unwrap();
    let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
    (output.status.code().expect("no signal"), text(&output.stdout), text(&output.stderr))
}

#[track_caller]
fn printed(program: &str, arguments: &[&str], input: &str) -> String {
    let (status, out, errors) = run(program, arguments, input.as_bytes());
    assert_eq!(status, 0, "{program} {arguments:?}\n{out}\n{errors}");
    out
}

/// Asserts that `whole` has every value in `part`, and returns how many devices' values there are.
#[track_caller]
fn assert_within(part: &Value, whole: &Value, what: &str) -> usize {
    let compare = |part: &Value, whole: &Value| {
        let info = part["info"].as_object().unwrap();
        for (name, value) in info {
            assert_eq!(value, &whole["info"][name], "{name} in {what}");
        }
        info.len()
    };
    let mut count = 0;
    for (index, platform) in part["platforms"].as_array().unwrap().iter().enumerate() {
        let original = &whole["platforms"][index];
        compare(platform, original);
        for (index, device) in platform["devices"].as_array().unwrap().iter().enumerate() {
            count += compare(device, &original["devices"][index]);
        }
    }
    count
}
