//! The command itself: what it says, how it ends, and that no run goes unchecked.

use super::tiny;
use crate::{PROGRAM, Saved, cl_info, outcome, read_json, shipped};
use serde_json::json;
use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

#[test]
fn the_hosts_value_stands_where_it_is_less_and_is_named() {
    let mut profile =
        tiny(json!({"CL_DEVICE_LOCAL_MEM_SIZE": 1_u64 << 40, "CL_DEVICE_MEM_BASE_ADDR_ALIGN": 8}));
    let other = tiny(json!({"CL_DEVICE_NAME": "Other GPU"}))["platforms"][0].take();
    profile["platforms"].as_array_mut().unwrap().insert(0, other);
    let saved = Saved::new(profile);
    let (status, out, errors) = outcome(&mut cl_info(&[
        "emulate",
        saved.path(),
        "-d",
        "tiny gpu",
        "--on",
        &crate::device::place(),
        "--",
        PROGRAM,
        "--json",
    ]));
    assert_eq!(status, 0, "{errors}");
    let seen: cl_info::profile::Profile = out.parse().unwrap();
    let (seen, host) = (Vec::from_iter(seen.devices()), crate::device::device());
    assert_eq!((seen.len(), seen[0].name().unwrap()), (1, "Tiny GPU"));
    let (local, align) = (host.local_mem_size().unwrap(), host.mem_base_addr_align().unwrap());
    assert_eq!(
        (seen[0].local_mem_size().unwrap(), seen[0].mem_base_addr_align().unwrap()),
        (local, align)
    );
    for line in [
        format!("CL_DEVICE_LOCAL_MEM_SIZE: {local}, not 1099511627776"),
        format!("CL_DEVICE_MEM_BASE_ADDR_ALIGN: {align}, not 8"),
    ] {
        assert!(errors.contains(&line), "{errors}");
    }
}

#[test]
fn a_width_of_pointers_that_cannot_be_shown_is_named_before_the_run() {
    let host = crate::device::device().address_bits().unwrap();
    for (name, bits) in [("raspberry-pi-videocore-4", 32), ("intel-hd-5500", 32), ("mali-g610", 64)]
    {
        let mut command = cl_info(&["emulate", &shipped(name), "--on", &crate::device::place()]);
        let errors = outcome(command.args(["--", "sh", "-c", "echo started >&2"])).2;
        let opening = errors.split_once("started\n").expect(&errors).0;
        let warning = format!("CL_DEVICE_ADDRESS_BITS is {bits}, which emulation cannot show");
        assert_eq!(opening.contains(&warning), bits != host, "{errors}");
    }
}

#[test]
fn every_process_counts_and_a_run_without_calls_fails() {
    let (pi, scratch) = (shipped("raspberry-pi-videocore-4"), tempfile::tempdir().unwrap());
    let report = tempfile::NamedTempFile::new().unwrap();
    let run = |script: &str| {
        let flags =
            ["emulate", &pi, "--report", report.path().to_str().unwrap(), "--", "sh", "-c", script];
        outcome(cl_info(&flags).env("TMPDIR", scratch.path()))
    };
    let (status, out, errors) = run("clinfo -l; cd /; clinfo -l; exit 7");
    assert_eq!((status, out.matches("VideoCore IV GPU").count()), (7, 4), "{out}{errors}");
    assert_eq!(read_json(&report)["processes"], 2);
    let (status, _, errors) = run("env -u OPENCL_LAYERS clinfo -l");
    assert!(status == 1 && errors.contains("checked"), "{errors}");
    assert_eq!(scratch.path().read_dir().unwrap().count(), 0);
}

#[test]
fn what_cannot_be_done_is_named_before_the_run() {
    let pi = shipped("raspberry-pi-videocore-4");
    for (flags, status, text) in [
        (["--on", "no such device"], 1, "this machine: "),
        (["--device", "no such device"], 1, "the profile: "),
        (["--report", "/no/such/folder/report.json"], 1, "cannot write /no/such/folder"),
        (["--report", &pi], 2, "would write over the profile"),
    ] {
        let found = outcome(cl_info(&["emulate", &pi]).args(flags).args(["--", "echo", "ran"]));
        assert!(found.0 == status && found.1.is_empty() && found.2.contains(text), "{found:?}");
    }
}

#[test]
fn a_signal_reaches_the_program_and_nothing_is_left() {
    let script = "trap 'exit 41' TERM; trap 'exit 42' USR1; echo ready; for i in $(seq 600); do sleep 0.05; done";
    for (name, signal, expected) in
        [("replay", "TERM", 41), ("replay", "ALRM", 142), ("emulate", "USR1", 42)]
    {
        let scratch = tempfile::tempdir().unwrap();
        let mut command = cl_info(&[name, &shipped("adreno-650"), "--", "sh", "-c", script]);
        command.env("TMPDIR", scratch.path()).stdout(Stdio::piped()).stderr(Stdio::null());
        let mut running = command.spawn().unwrap();
        let ready = BufReader::new(running.stdout.take().unwrap()).lines().next();
        assert_eq!(ready.unwrap().unwrap(), "ready");
        let kill = format!("kill -{signal} {}", running.id());
        assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
        assert_eq!(running.wait().unwrap().code(), Some(expected), "{name} {signal}");
        assert_eq!(scratch.path().read_dir().unwrap().count(), 0);
    }
    let mut ignoring = Command::new("nohup");
    ignoring.args([
        PROGRAM,
        "replay",
        &shipped("adreno-650"),
        "--",
        "sh",
        "-c",
        "kill -HUP $$; exit 5",
    ]);
    assert_eq!(outcome(&mut ignoring).0, 5);
}
