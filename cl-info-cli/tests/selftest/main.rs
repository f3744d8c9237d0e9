//! `cl-info selftest` on the live driver, and on one that is given faults. `scripts/check-selftest` shows
//! that each driver needs its workarounds.

#![cfg(target_os = "linux")]

#[path = "../../../tests/support/device.rs"]
mod device;
#[path = "../../../tests/support/library.rs"]
mod library;

use cl_selftest::reproducers::{REPRODUCERS, WITHOUT_REPRODUCER};
use serde_json::{Value, json};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::LazyLock;
use std::time::{Duration, Instant};

const PROGRAM: &str = env!("CARGO_BIN_EXE_cl-info");
/// Its workaround keeps clear of the faults of `faulty.rs`.
const FILL: &str = "volume-fill-hangs";
/// Its reproducer is sure to meet the fault, and quick.
const LAYERS: &str = "image-layers-are-lost";

fn selftest(arguments: &[&str]) -> Command {
    let mut command = Command::new(PROGRAM);
    command.arg("selftest").args(arguments).env("CL_INFO_DEVICE", device::place());
    // The machine may be busy.
    if !arguments.contains(&"--limit") {
        command.args(["--limit", "120"]);
    }
    command.env_remove("CL_INFO_QUIRKS").env_remove("CLICOLOR_FORCE");
    command
}

/// On a driver that has `fault` when it fills a 3D image, and no workaround for it.
fn on_faulty(fault: &str, arguments: &[&str]) -> Command {
    static LIBRARY: LazyLock<PathBuf> = LazyLock::new(|| {
        let source = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/selftest/faulty.rs");
        let folder = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
        let made = folder.path().join("faulty.so");
        library::compile(source, &["-Clink-args=-Wl,--no-as-needed -l:libOpenCL.so.1"], &made);
        let kept = Path::new(env!("CARGO_TARGET_TMPDIR")).join("selftest-faulty.so");
        std::fs::rename(made, &kept).map(|()| kept).unwrap()
    });
    let mut command = selftest(arguments);
    command.env("CL_INFO_LIBRARY", &*LIBRARY).env("FAULT", fault);
    command.env("CL_INFO_QUIRKS", format!("-{FILL}"));
    // The search for a workaround runs the model many times.
    command.env("CL_INFO_MODEL_OPERATIONS", "1");
    command.env("CL_INFO_MODEL_WITHOUT", "launch svm buffers:: mappings::");
    command
}

/// Standard output and standard error.
#[track_caller]
fn printed(command: &mut Command, status: i32) -> (String, String) {
    let output = command.output().unwrap();
    let [out, errors] = [output.stdout, output.stderr].map(|it| String::from_utf8(it).unwrap());
    assert_eq!(output.status.code(), Some(status), "{out}\n{errors}");
    (out, errors)
}

#[track_caller]
fn report(command: &mut Command, status: i32) -> Value {
    serde_json::from_str(&printed(command.arg("--json"), status).0).unwrap()
}

fn quirk<'a>(report: &'a Value, name: &str) -> &'a Value {
    report["quirks"].as_array().unwrap().iter().find(|it| it["name"] == name).unwrap()
}

#[track_caller]
fn assert_has(text: &str, words: &str) {
    assert!(text.contains(words), "no {words:?} in:\n{text}");
}

#[test]
fn each_reproducer_and_each_reason_for_none_belongs_to_one_workaround() {
    let reproduced = REPRODUCERS.iter().map(|it| it.quirk);
    let mut ours = Vec::from_iter(reproduced.chain(WITHOUT_REPRODUCER.iter().map(|it| it.0)));
    let mut all = Vec::from_iter(device::device().workarounds().into_iter().map(|it| it.name));
    all.retain(|name| ours.contains(&name.as_str()));
    ours.sort_unstable();
    all.sort_unstable();
    assert_eq!(ours, all, "cl-selftest/src/reproducers/table.rs has an unknown name, or one twice");
}

#[test]
fn every_check_passes_and_the_json_describes_the_run() {
    let folder = tempfile::tempdir().unwrap();
    let report = report(selftest(&[]).current_dir(folder.path()), 0);
    assert_eq!(folder.path().read_dir().unwrap().count(), 0, "a check has left a file");
    let device = device::device();
    assert_eq!(report["cl_info"], env!("CARGO_PKG_VERSION"));
    assert_eq!(report["system"]["arch"], std::env::consts::ARCH);
    assert_eq!(report["device"]["place"], device::place());
    assert_eq!(report["device"]["name"], device.name().unwrap());
    assert_eq!(report["driver"]["platform"], device.platform_info().name().unwrap());
    assert_eq!(report["driver"]["version"], device.driver_version().unwrap());
    assert_eq!((&report["passed"], &report["mend"]), (&json!(true), &Value::Null));
    let checks = report["checks"].as_array().unwrap().iter();
    let checks = Vec::from_iter(checks.map(|it| json!([it["name"], it["kind"], it["result"]])));
    assert_eq!(checks.len(), REPRODUCERS.len() + 3);
    for (name, kind) in [(LAYERS, "whole"), ("model", "model"), ("model-on-threads", "model")] {
        assert!(checks.contains(&json!([name, kind, "passed"])), "{name} in {checks:?}");
    }
    for workaround in device.workarounds() {
        let row = quirk(&report, &workaround.name);
        assert_eq!(row["on_by_default"], row["on"]);
        assert_eq!(row["fault"], workaround.fault);
        assert!(row["check"].is_string() || row["finding"] == "not-tested", "{row}");
    }
}

#[test]
fn a_needless_workaround_is_named_unless_its_fault_is_a_race() {
    const SURE: &str = "no-copies-between-buffers-and-1d-arrays";
    let command = || {
        let mut command = selftest(&[SURE, FILL]);
        command.env("CL_INFO_QUIRKS", format!("+{SURE},+{FILL},+new-buffers-are-slow"));
        command
    };
    let report = report(&mut command(), 0);
    let findings = [SURE, FILL, "new-buffers-are-slow"].map(|it| &quirk(&report, it)["finding"]);
    if quirk(&report, SURE)["on_by_default"] == true {
        return assert_eq!([findings[0], findings[2]], ["present", "not-tested"]);
    }
    assert_eq!(findings, ["not-needed", "not-seen", "not-tested"]);
    let (text, progress) = printed(&mut command(), 0);
    assert_has(&text, &format!("Workarounds that it does not need\n  {SURE}\n"));
    assert_has(&text, &format!("did not show\n  {FILL}\n      it is a race"));
    assert_has(&text, "The library is right on this driver: 2 passed, 0 failed, 0 skipped");
    assert_has(&progress, "[2/2] ");
}

#[test]
fn each_kind_of_failure_is_named_and_mended() {
    for (fault, result, words) in [
        ("ignore", "failed", "left: [0, 0, 0, 0, 1,"),
        ("refuse", "failed", "CL_OUT_OF_RESOURCES"),
        ("crash", "crashed", "SIGABRT"),
        ("crash-at-exit", "crashed", "as the process ended"),
        ("exit", "crashed", "exit status 0"),
    ] {
        let report = report(&mut on_faulty(fault, &[FILL]), 1);
        let check = &report["checks"][0];
        assert_eq!((&check["result"], &check["mended"]), (&json!(result), &json!(true)), "{check}");
        assert_has(check["detail"].as_str().unwrap(), words);
        let has_output =
            check["output"].as_array().unwrap().contains(&json!("the driver's last words"));
        assert_eq!(has_output, fault.starts_with("crash"));
        assert_eq!(
            (&report["passed"], &report["mend"]),
            (&json!(false), &json!(format!("+{FILL}")))
        );
        assert_eq!(quirk(&report, FILL)["finding"], "present");
    }
}

#[test]
fn the_printed_setting_makes_the_test_pass() {
    let (text, _) = printed(&mut on_faulty("crash", &[FILL]), 1);
    assert_has(&text, "The library is not right on this driver: 0 passed, 1 failed");
    let setting = text.lines().find_map(|line| line.strip_prefix("  CL_INFO_QUIRKS=")).unwrap();
    let (text, _) = printed(on_faulty("crash", &[FILL]).env("CL_INFO_QUIRKS", setting), 0);
    assert_has(&text, &format!("Known faults that this driver has\n  {FILL}\n"));
    assert_has(&text, "Without the workaround it crashed");
}

#[test]
fn the_model_finds_a_fault_and_the_one_workaround_for_it() {
    let report = report(&mut on_faulty("refuse", &["model"]), 1);
    assert_eq!(report["mend"], format!("+{FILL}"));
    assert_has(&report["checks"][0]["output"].to_string(), "seed 100");
}

#[test]
fn a_failure_that_nothing_mends_gets_no_setting() {
    let (text, _) = printed(&mut on_faulty("refuse-all", &["model"]), 1);
    assert_has(&text, "No workaround was found that mends this");
    assert!(!text.contains("\n  CL_INFO_QUIRKS="), "{text}");
}

fn eventually(what: &str, has_happened: impl Fn() -> bool) {
    let began = Instant::now();
    while !has_happened() {
        assert!(began.elapsed() < Duration::from_secs(60), "this never happened: {what}");
        std::thread::sleep(Duration::from_millis(10));
    }
}

/// Whether the process whose id is in this file has ended. Nobody may have waited for it.
fn has_ended(pid_file: &Path) -> bool {
    let pid: u32 = std::fs::read_to_string(pid_file).unwrap().parse().unwrap();
    std::fs::read_to_string(format!("/proc/{pid}/stat")).map_or(true, |it| it.contains(") Z "))
}

#[test]
fn a_check_that_hangs_is_stopped_at_the_limit() {
    let pid_file = tempfile::NamedTempFile::new().unwrap();
    let mut command = on_faulty("hang", &[FILL, LAYERS, "--limit", "10"]);
    let report = report(command.env("PID_FILE", pid_file.path()), 1);
    let [hung, other] = [0, 1].map(|index| &report["checks"][index]);
    assert_eq!([&other["result"], &hung["result"]], ["passed", "hung"]);
    assert_eq!(hung["detail"], "no progress for 10.0 s");
    assert_eq!(report["mend"], format!("+{FILL}"));
    eventually("the check ends", || has_ended(pid_file.path()));
}

#[test]
fn a_check_that_hangs_ends_with_the_command() {
    let folder = tempfile::tempdir().unwrap();
    let pid_file = folder.path().join("pid");
    let mut command = on_faulty("hang", &[FILL, "--limit", "1e18"]);
    command.env("PID_FILE", &pid_file).env("TMPDIR", folder.path());
    let mut running = command.stderr(Stdio::null()).spawn().unwrap();
    eventually("the check hangs", || pid_file.metadata().is_ok_and(|it| it.len() > 0));
    running.kill().and_then(|()| running.wait()).unwrap();
    eventually("the check ends", || has_ended(&pid_file));
}

#[test]
fn what_cannot_be_tested_is_a_clear_error() {
    let fails = |command: &mut Command, status, words: &str| {
        let (out, errors) = printed(command, status);
        assert_has(&errors, words);
        assert_eq!(out, "");
    };
    let empty = tempfile::tempdir().unwrap();
    let mut no_driver = selftest(&["--json"]);
    no_driver.env("OCL_ICD_VENDORS", empty.path().join("")).env_remove("OCL_ICD_FILENAMES");
    fails(&mut no_driver, 1, "found no driver");
    fails(selftest(&[]).env("CL_INFO_DEVICE", "absent"), 1, "no device matches \"absent\"");
    fails(&mut selftest(&["--device", "missing"]), 1, "no device matches \"missing\"");
    fails(selftest(&[]).env("CL_INFO_QUIRKS", "+typo"), 1, "is named \"typo\"");
    fails(&mut selftest(&["modell"]), 2, "'modell'");
    fails(&mut selftest(&["--limit", "0"]), 2, "seconds above 0");

    let profile = concat!(env!("CARGO_MANIFEST_DIR"), "/../profiles/nvidia-h100.json");
    fails(&mut selftest(&["--profile", profile]), 2, "need a driver");
    let mut replayed = Command::new(PROGRAM);
    replayed.args(["replay", profile, "--", PROGRAM, "selftest"]).env_remove("CL_INFO_DEVICE");
    fails(&mut replayed, 1, "it is a recording");
}
