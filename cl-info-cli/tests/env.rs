//! `cl-info env`

#[path = "../../tests/support/device.rs"]
mod device;

use serde_json::{Value, json};
use std::process::{Command, Output};

fn env(args: &[&str], variable: &str) -> Output {
    let mut command = Command::new(env!("CARGO_BIN_EXE_cl-info"));
    command.current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../profiles"));
    command.arg("env").args(args).env("CL_INFO_DEVICE", variable).output().unwrap()
}

fn printed(args: &[&str], variable: &str) -> String {
    let output = env(args, variable);
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

fn as_json(args: &[&str]) -> Value {
    serde_json::from_str(&printed(&[args, &["--json"]].concat(), "")).unwrap()
}

/// How many choices are in `value`. Each must have a reason.
fn reasoned_choices(value: &Value) -> usize {
    match value.as_object() {
        Some(choice) if choice.contains_key("value") => {
            assert!(choice["reason"].as_str().is_some_and(|reason| !reason.is_empty()), "{value}");
            1
        }
        Some(object) => object.values().map(reasoned_choices).sum(),
        None => 0,
    }
}

#[test]
fn a_live_device_has_every_choice_with_a_reason() {
    let device = device::device();
    let place = device::place();
    let report = as_json(&["--device", &place]);
    assert_eq!(report["picked"]["value"], place);
    assert_eq!(report["devices"][0]["name"], device.name().unwrap());
    assert_eq!(reasoned_choices(&report["devices"][0]), 19);
}

#[test]
fn a_recorded_gpu_is_recognised() {
    let device = &as_json(&["--profile", "nvidia-h100.json"])["devices"][0];
    assert_eq!(device["vendor"]["value"], "NVIDIA");
    assert_eq!(device["generation"]["value"], "compute capability 9.0");
    assert_eq!(device["throughput"]["value"], 66_909);
    assert_eq!(device["fastest_storage"]["value"], "image_buffer");
    assert_eq!(device["image_on_sub_buffer"]["value"], false);
    let clamping = json!(["texture_2d", "texture_array", "texture_3d"]);
    assert_eq!(device["zero_clamping_storages"]["value"], clamping);
}

#[test]
fn a_cpu_named_amd_is_no_amd_gpu() {
    let text = printed(&["--profile", "intel-cpu.json"], "");
    let line = |label| {
        let line = text.lines().find(|line| line.trim_start().starts_with(label)).unwrap();
        line.split_whitespace().collect::<Vec<_>>().join(" ")
    };
    assert_eq!(line("0:0"), "0:0 AMD EPYC");
    assert_eq!(line("vendor"), "vendor none the device is not a GPU");
    assert_eq!(line("precision F16"), "precision F16 yes cl_khr_fp16 is listed");
}

#[test]
fn a_partial_profile_says_what_is_not_recorded() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let devices = json!([{"info": {"CL_DEVICE_NAME": "Mali-G76\u{1b}[2J"}}]);
    let profile =
        json!({"format": 1, "partial": true, "platforms": [{"info": {}, "devices": devices}]});
    std::fs::write(&file, profile.to_string()).unwrap();
    let text = printed(&["--profile", file.path().to_str().unwrap()], "");
    assert!(text.contains("Bifrost 3") && text.contains("CL_DEVICE_IMAGE_SUPPORT is not recorded"));
    assert!(!text.contains('\u{1b}'));
}

#[test]
fn the_variable_steers_live_devices_unless_a_flag_does() {
    let output = env(&[], "no such thing");
    assert_eq!(output.status.code(), Some(1));
    assert!(String::from_utf8_lossy(&output.stderr).contains("no such thing"));
    let place = device::place();
    assert!(printed(&["--device", &place], "no such thing").contains(&format!("picks {place}")));
    assert!(printed(&["--profile", "oclgrind.json"], "no such thing").contains("picks 0:0"));
}
