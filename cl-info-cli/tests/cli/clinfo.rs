//! Our values against those of `clinfo --raw`, on the live driver.

use crate::{cl_info, printed};
use cl_info::Version;
use serde_json::Value;
use std::process::Command;

fn number(text: &str) -> Option<u64> {
    text.strip_prefix("0x")
        .map_or_else(|| text.parse().ok(), |digits| u64::from_str_radix(digits, 16).ok())
}

fn version(text: &str) -> Option<String> {
    Some(Version::from_packed(number(text)? as u32).to_string())
}

/// clinfo shows this flag for single precision only.
fn unprinted(flag: &Value) -> bool {
    flag == "CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT"
}

fn agrees(ours: &Value, theirs: &str) -> bool {
    let bare = |text: &str| text.replace('-', "");
    match ours {
        Value::Bool(flag) => theirs == if *flag { "CL_TRUE" } else { "CL_FALSE" },
        Value::Number(ours) => ours.as_u64() == number(theirs),
        Value::String(ours) => bare(ours) == bare(theirs) || version(theirs).as_ref() == Some(ours),
        Value::Null => matches!(theirs, "" | "CL_NONE"),
        Value::Object(fields) if fields.contains_key("version") => {
            let (name, packed) = theirs.rsplit_once(':').unwrap_or_default();
            fields["name"] == name && agrees(&fields["version"], packed)
        }
        Value::Object(fields) if fields.contains_key("bus") => {
            let part = |name: &str| fields[name].as_u64().unwrap();
            let (domain, bus, device, function) =
                (part("domain"), part("bus"), part("device"), part("function"));
            theirs.ends_with(&format!("{domain:04x}:{bus:02x}:{device:02x}.{function}"))
        }
        Value::Object(_) => false,
        Value::Array(items) => {
            // The one name with a space in it.
            let joined = theirs.replace("OpenCL C", "OpenCL\u{a0}C");
            let words =
                joined.split([' ', ';', '|']).filter(|word| !matches!(*word, "" | "CL_NONE"));
            let words: Vec<String> = words.map(|word| word.replace('\u{a0}', " ")).collect();
            words.iter().all(|word| items.iter().any(|item| agrees(item, word)))
                && items
                    .iter()
                    .all(|item| unprinted(item) || words.iter().any(|word| agrees(item, word)))
        }
    }
}

#[test]
fn values_equal_those_of_clinfo() {
    let profile: Value = serde_json::from_str(&printed(&mut cl_info(&[
        "--json",
        "--device",
        &crate::device::place(),
    ])))
    .unwrap();
    let (platform, device) = (&profile["platforms"][0], &profile["platforms"][0]["devices"][0]);
    let report = printed(
        Command::new("clinfo")
            .args(["--raw", "--all-props", "-d", &crate::device::place()])
            .env("POCL_MEMORY_LIMIT", "1"),
    );

    let (mut compared, mut differing) = (0, Vec::new());
    for line in report.lines() {
        let line = line
            .strip_prefix('[')
            .and_then(|rest| rest.split_once(']'))
            .map_or(line, |parts| parts.1)
            .trim();
        let (name, theirs) =
            line.split_once(' ').map_or((line, ""), |(name, value)| (name, value.trim()));
        let Some(param) = cl_info::spec::params().find(|param| param.is_named(name)) else {
            continue;
        };
        let ours = match param.family() {
            "platform" => &platform["info"],
            "device" => &device["info"],
            _ => continue,
        };
        // A CPU's clock is read as it is at that moment, and clinfo's own errors are no values.
        // An invalid LUID is whatever was in the driver's memory.
        let is_stale = param.name() == "CL_DEVICE_LUID" && ours["CL_DEVICE_LUID_VALID"] == false;
        if name == "CL_DEVICE_MAX_CLOCK_FREQUENCY" || is_stale || theirs.starts_with('<') {
            continue;
        }
        // clinfo 3.0.25 garbles the flags of floating-point atomics.
        if theirs.contains("CL_UNKNOWN_FP_ATOMIC_BIT") {
            continue;
        }
        compared += 1;
        // clinfo is older than this flag's name.
        let theirs = &match name {
            "CL_DEVICE_COMMAND_BUFFER_CAPABILITIES_KHR" => {
                theirs.replace("0x10", "CL_COMMAND_BUFFER_CAPABILITY_MULTIPLE_QUEUE_KHR")
            }
            _ => theirs.to_owned(),
        };
        match ours.get(param.name()) {
            Some(ours) if agrees(ours, theirs) => {}
            ours => differing.push(format!("{name}: ours {ours:?}, theirs {theirs:?}")),
        }
    }
    assert!(differing.is_empty(), "{differing:#?}");
    assert!(compared >= 80, "only {compared} values compared");
}
