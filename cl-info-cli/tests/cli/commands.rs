//! The report, `get`, `params` and `queue`.

use crate::{Saved, cl_info, edited_gpu, outcome, printed, shipped};
use serde_json::{Value, json};
use std::process::Stdio;

fn on_gpu(arguments: &[&str]) -> std::process::Command {
    let mut command = cl_info(arguments);
    // No driver is needed, so none is there.
    command.args(["--profile", &shipped("nvidia-h100")]).env("CL_INFO_LIBRARY", "absent.so");
    command
}

#[test]
fn every_form_shows_the_live_device() {
    let name = printed(&mut cl_info(&["get", "name"]));
    for form in [&[][..], &["--list"], &["--summary"], &["--json"]] {
        assert!(printed(&mut cl_info(form)).contains(name.trim()), "{form:?}");
    }
    assert!(printed(&mut cl_info(&[])).lines().count() > 120);
}

#[test]
fn queue_prints_the_call_and_the_list() {
    let shown = printed(&mut cl_info(&["queue", "--profiling"]));
    assert!(shown.contains("\nCall    clCreateCommandQueue"), "{shown}");
    assert!(shown.ends_with("List    [CL_QUEUE_PROPERTIES, CL_QUEUE_PROFILING_ENABLE, 0]\nWords   [0x1093, 0x2, 0x0]\n"), "{shown}");
}

#[test]
fn the_report_has_groups_units_and_every_error() {
    let report = printed(&mut on_gpu(&[]));
    for part in [
        "\n  Memory\n    Global mem size                             79.18 GiB (85017493504 bytes)\n",
        "\n    Max clock frequency                         1980 MHz\n",
        "\n    Warp size NV                                32\n",
        "(error: CL_DEVICE_SEMAPHORE_TYPES_KHR: expected cl_semaphore_type_khr[], got CL_INVALID_VALUE (-30), although",
    ] {
        assert!(report.contains(part), "{part}\n{report}");
    }
    assert!(!report.contains("AMD") && !report.contains('\x1b'));
    assert!(printed(on_gpu(&[]).env("CLICOLOR_FORCE", "1")).contains("\x1b[1m"));
    assert_eq!(
        printed(&mut on_gpu(&["--list"])),
        "Platform 0  NVIDIA CUDA\n  Device 0:0  NVIDIA H100 80GB HBM3\n"
    );
    // PoCL 7.1 lists 4096 sub-group sizes.
    assert!(printed(&mut cl_info(&["--profile", &shipped("pocl-7.1")])).lines().count() < 900);
    assert!(printed(&mut on_gpu(&["--summary"])).lines().count() < 40);
}

#[test]
fn a_drivers_text_cannot_steer_the_terminal() {
    let name = "a\x1b[2J\nb\u{9b}\u{7f}\u{202e}c";
    let saved =
        Saved::new(edited_gpu(json!({"CL_PLATFORM_NAME": name}), json!({"CL_DEVICE_NAME": name})));
    let run = |arguments: &[&str]| {
        printed(cl_info(arguments).args(["--profile", saved.path()]).env("CLICOLOR_FORCE", "1"))
    };
    for arguments in [&[][..], &["--list"], &["--summary"], &["get", "name"]] {
        let shown = run(arguments);
        assert!(
            shown.contains(r"a\u{1b}[2J\nb\u{9b}\u{7f}\u{202e}c") && !shown.contains("\x1b[2J"),
            "{shown}"
        );
    }
    let profile: Value =
        serde_json::from_str(&printed(&mut cl_info(&["--json", "--profile", saved.path()])))
            .unwrap();
    assert_eq!(profile["platforms"][0]["info"]["CL_PLATFORM_NAME"], name);
}

#[test]
fn a_closed_pipe_is_no_error() {
    for arguments in [&[][..], &["--json"], &["params"], &["completions", "bash"]] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        assert_eq!(
            outcome(on_gpu(arguments).stdout(Stdio::from(writer))),
            (0, String::new(), String::new())
        );
    }
}

#[test]
fn get_takes_any_spelling_and_suggests_one() {
    for spelling in [
        "CL_DEVICE_MAX_COMPUTE_UNITS",
        "max_compute_units",
        "Max compute units",
        "device-max-compute-units",
    ] {
        assert_eq!(printed(&mut on_gpu(&["get", spelling])), "132\n");
    }
    let cases = [
        ("platform_name", "NVIDIA CUDA\n"),
        ("CL_DEVICE_MAX_WORK_GROUP_SIZES", "1024 1024 64\n"),
        ("device_type", "CL_DEVICE_TYPE_GPU\n"),
        ("image_support", "true\n"),
    ];
    for (name, value) in cases {
        assert_eq!(printed(&mut on_gpu(&["get", name])), value);
    }
    let failures = [
        ("max_compute_unit", 2, "did you mean CL_DEVICE_MAX_COMPUTE_UNITS?"),
        ("CL_QUEUE_SIZE", 2, "is a queue parameter"),
        ("zzzzzz", 2, "`cl-info params` lists them all"),
        ("half_fp_config", 1, "it needs cl_khr_fp16"),
    ];
    for (name, code, cause) in failures {
        let (status, out, errors) = outcome(&mut on_gpu(&["get", name]));
        assert!(
            status == code && out.is_empty() && errors.contains(cause),
            "{name}: {status} {errors}"
        );
    }
}

#[test]
fn params_lists_the_table() {
    let rows: Vec<Value> =
        serde_json::from_str(&printed(&mut on_gpu(&["params", "--json"]))).unwrap();
    assert_eq!(rows.len(), cl_info::spec::params().count());
    let row = rows.iter().find(|row| row["name"] == "CL_DEVICE_QUEUE_ON_HOST_PROPERTIES").unwrap();
    let fields = ["family", "aliases", "value", "c_type", "rust_type"].map(|key| row[key].clone());
    assert_eq!(
        json!(fields),
        json!([
            "device",
            ["CL_DEVICE_QUEUE_PROPERTIES"],
            0x102A,
            "cl_command_queue_properties",
            "QueueFlags"
        ])
    );
    assert!(printed(&mut on_gpu(&["params"])).contains("= CL_DEVICE_QUEUE_PROPERTIES\n"));
}

#[test]
fn devices_are_picked_by_place_type_or_name() {
    let device = |name, kind| json!({"info": {"CL_DEVICE_NAME": name, "CL_DEVICE_TYPE": [kind]}});
    let saved = Saved::new(json!({"format": 1, "platforms": [
        {"info": {"CL_PLATFORM_NAME": "Broken"}, "errors": {"clGetDeviceIDs": {"code": -6}}, "devices": []},
        {"info": {"CL_PLATFORM_NAME": "Mesa"}, "devices": [device("Ryzen", "CL_DEVICE_TYPE_CPU"), device("gfx1012:xnack-", "CL_DEVICE_TYPE_GPU")]}]}));
    let run = |arguments: &[&str]| outcome(cl_info(arguments).args(["--profile", saved.path()]));
    for (selector, name) in [
        ("1:1", "gfx"),
        ("GPU", "gfx"),
        ("1012:x", "gfx"),
        ("1:", "Ryzen"),
        ("mesa", "Ryzen"),
        ("cpu", "Ryzen"),
    ] {
        assert!(run(&["get", "name", "--device", selector]).1.starts_with(name), "{selector}");
    }
    assert_eq!(
        run(&["--list", "--device", "gpu"]).1,
        "Platform 1  Mesa\n  Device 1:1  gfx1012:xnack-\n"
    );
    assert!(run(&["--list"]).1.contains("CL_OUT_OF_HOST_MEMORY (-6)\nPlatform 1  Mesa\n"));
    let (status, _, errors) = run(&["--device", "2:0"]);
    assert!(status == 1 && errors.contains("\n  1:0 Ryzen\n"), "{errors}");
}

#[test]
fn no_loader_or_no_driver_says_what_to_do() {
    let (status, _, errors) = outcome(cl_info(&[]).env("CL_INFO_LIBRARY", "absent.so"));
    assert!(
        status == 1
            && errors.contains("Tried:\n  absent.so: ")
            && errors.contains("CL_INFO_LIBRARY"),
        "{errors}"
    );
    let empty = tempfile::tempdir().unwrap();
    let (status, _, errors) =
        outcome(cl_info(&[]).env("OCL_ICD_VENDORS", empty.path()).env_remove("OCL_ICD_FILENAMES"));
    assert!(
        status == 1
            && errors.contains(empty.path().to_str().unwrap())
            && errors.contains("pocl-opencl-icd"),
        "{errors}"
    );
}

#[test]
fn wrong_usage_exits_with_two() {
    let wrong = [
        &["--nonsense"][..],
        &["--list", "--json"],
        &["--anonymize"],
        &["--json", "get", "name"],
        &["queue"],
        &["--device", ""],
        &["replay", "x"],
    ];
    for arguments in wrong {
        assert_eq!(outcome(&mut on_gpu(arguments)).0, 2, "{arguments:?}");
    }
}
