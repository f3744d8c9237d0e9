//! Machines whose drivers crash, exit, hang, refuse or do not load.

use crate::unsound::Vendors;
use crate::*;

fn on(vendors: &Vendors, arguments: &[&str]) -> (i32, String, String) {
    outcome(vendors.serve(cl_info(arguments).env_remove("CL_INFO_DEVICE")))
}

#[track_caller]
fn assert_line(text: &str, parts: &[&str]) {
    let has_all = |line: &str| parts.iter().all(|part| line.contains(part));
    assert!(text.lines().any(has_all), "no line has {parts:?} in:\n{text}");
}

#[test]
fn a_broken_driver_is_named_and_the_others_are_reported_in_full() {
    let alone = on(&Vendors::of(&["sound"]), &[]);
    assert_eq!((alone.0, &*alone.2), (0, ""));
    for (name, what) in [
        ("crash-load", "(SIGSEGV)"),
        ("crash-start", "while starting"),
        ("exit-list", "exited with status 0"),
        ("crash-describe", "while answering CL_DEVICE_LOCAL_MEM_SIZE"),
    ] {
        let (status, out, errors) = on(&Vendors::of(&[name, "sound"]), &[]);
        // A driver that has listed its devices keeps its place, which may be the first.
        let out = out.replace("Platform 1 ", "Platform 0 ").replace("Device 1:0 ", "Device 0:0 ");
        assert_eq!((status, &out), (1, &alone.1), "{name}: {errors}");
        assert_line(&errors, &[&format!("{name}.icd"), what]);
        assert!(!errors.contains("sound.icd"), "{errors}");
    }
}

const SOUND: [&str; 5] = ["sound-m", "sound-c", "sound-x", "sound-a", "sound-q"];

#[test]
fn devices_keep_their_order_beside_a_driver_that_does_not_start() {
    let vendors = Vendors::of(&[&SOUND[..], &["crash-start"]].concat());
    let beside = on(&vendors, &["--list"]);
    std::fs::remove_file(vendors.0.path().join("crash-start.icd")).unwrap();
    let without = on(&vendors, &["--list"]);
    assert_eq!((beside.0, without.0, without.1.matches(" GPU").count()), (1, 0, SOUND.len()));
    assert_eq!(beside.1, without.1);
}

#[test]
fn devices_keep_their_positions_when_a_driver_breaks_after_listing_its_own() {
    // The broken one lists itself first, whichever file the folder has first.
    let vendors = Vendors::of(&[&SOUND[..2], &["crash-describe"]].concat());
    let files = vendors.0.path().read_dir().unwrap().map(|entry| entry.unwrap().path());
    let files = files.filter(|file| file.extension().is_some_and(|it| it == "icd"));
    for (file, name) in Vec::from_iter(files).iter().zip(["crash-describe", SOUND[0], SOUND[1]]) {
        let library = vendors.0.path().join(format!("lib{name}.so"));
        std::fs::write(file, format!("{}\n", library.display())).unwrap();
    }
    let (status, listed, _) = on(&vendors, &["--list"]);
    assert_eq!(status, 0);
    assert_line(&listed, &["Device 0:0", "crash-describe GPU"]);
    assert_line(&listed, &["Device 1:0", "sound-m GPU"]);

    assert_line(&on(&vendors, &[]).1, &["Device 1:0", "sound-m GPU"]);
    assert_line(&on(&vendors, &["env", "-d", "1"]).1, &["picks 1:0"]);
    for selector in ["1", "1:0"] {
        let (status, out, errors) = on(&vendors, &["--json", "-d", selector]);
        let profile: cl_info::profile::Profile = out.parse().expect(&errors);
        let names = Vec::from_iter(profile.devices().map(|device| device.name().unwrap()));
        assert_eq!((status, names), (1, vec!["sound-m GPU"]));
    }
    for selector in [&[][..], &["-d", "gpu"]] {
        let out = on(&vendors, &[&["check", "--json"], selector].concat()).1;
        let findings = serde_json::from_str::<Value>(&out).unwrap()["findings"].to_string();
        let is_named = |place| findings.contains(&format!("\"platform\":{place}"));
        assert_eq!([0, 1, 2].map(is_named), [false, true, true], "{findings}");
    }
    let (status, out, errors) = on(&vendors, &["--summary", "-d", "0"]);
    assert_eq!((status, &*out), (1, ""));
    assert_line(&errors, &["\"0\" picks only devices whose driver is broken"]);
}

#[test]
fn an_opencl_library_that_crashes_as_it_opens_is_named() {
    let vendors = Vendors::of(&["crash-load"]);
    let library = vendors.0.path().join("libcrash-load.so");
    let (status, _, errors) = outcome(cl_info(&[]).env("CL_INFO_LIBRARY", library));
    assert_eq!(status, 1);
    assert_line(&errors, &["libcrash-load.so", "crashed", "while being loaded"]);
}

#[test]
fn a_hung_worker_ends_with_the_command() {
    use std::io::{BufRead, Read};
    let (vendors, mut command) = (Vendors::of(&["hang-load"]), cl_info(&["--timeout", "10"]));
    let mut child =
        vendors.serve(&mut command).stderr(std::process::Stdio::piped()).spawn().unwrap();
    let mut errors = child.stderr.take().unwrap();
    let mut errors = std::io::BufReader::new(&mut errors);
    let mut first = String::new();
    errors.read_line(&mut first).unwrap();
    child.kill().and_then(|()| child.wait()).unwrap();
    // The pipe closes when the worker is gone. If that woke instead, it would say so.
    let mut rest = String::new();
    errors.read_to_string(&mut rest).unwrap();
    assert!(first.contains("waiting for") && rest.is_empty(), "{first}{rest}");
}

#[test]
fn a_worker_watches_its_parent_before_it_loads_a_driver() {
    use std::io::BufRead;
    let (vendors, (reader, writer)) = (Vendors::of(&["hang-load"]), std::io::pipe().unwrap());
    let mut command =
        cl_info(&["--ask-the-drivers", r#"{"only":null,"environment":null,"traces":false}"#]);
    let mut worker = vendors.serve(&mut command).stdin(writer).spawn().unwrap();
    let first = std::io::BufReader::new(reader).lines().next().unwrap().unwrap();
    assert_eq!((&*first, worker.wait().unwrap().code()), ("alive null", Some(1)));
}

#[test]
fn every_command_goes_on_without_the_broken_driver() {
    let vendors = Vendors::of(&["crash-start", "sound", "exit-load"]);
    let json = on(&Vendors::of(&["sound"]), &["--json"]).1;
    let saved = Saved::new(&json);
    for (arguments, expected) in [
        (&["-d", "sound", "--json"][..], &*json),
        (&["get", "name", "-d", "0"], "sound GPU\n"),
        (&["env"], "picks 0:0"),
        (&["queue"], "clCreateCommandQueue"),
        (&["check"], "on 1 device"),
        (&["diff", saved.path()], "0 differences"),
    ] {
        let (status, out, errors) = on(&vendors, arguments);
        assert!(status == 1 && out.contains(expected), "{arguments:?}: {status}\n{out}\n{errors}");
        assert_line(&errors, &["crash-start.icd", "crashed"]);
        assert_line(&errors, &["exit-load.icd", "exited"]);
    }
}

#[test]
fn the_wait_for_hung_drivers_is_told_and_bounded() {
    let vendors = Vendors::of(&["hang-load", "hang-describe", "sound"]);
    let (status, out, errors) = on(&vendors, &["--timeout", "4"]);
    assert!(status == 1 && out.contains("sound GPU") && !out.contains("hang"), "{out}{errors}");
    assert_line(&errors, &["waiting for", "hang-load.icd", "hang-describe.icd"]);
    assert_line(&errors, &["hang-load.icd", "hung", "4 s", "being loaded"]);
    assert_line(&errors, &["hang-describe.icd", "hung", "CL_DEVICE_LOCAL_MEM_SIZE"]);
    for wrong in ["0", "-1", "soon", "inf"] {
        assert_eq!(on(&vendors, &[&format!("--timeout={wrong}")]).0, 2, "{wrong}");
    }
}

#[test]
fn a_slow_or_noisy_driver_is_no_broken_one() {
    let (status, out, errors) = on(&Vendors::of(&["slow-load", "noisy-list"]), &["--json"]);
    let profile: Value = serde_json::from_str(&out).unwrap();
    assert_eq!((status, profile["platforms"].as_array().unwrap().len()), (0, 2), "{errors}");
    assert!(errors.contains("a driver's banner"), "{errors}");
}

#[test]
fn a_query_that_is_not_needed_is_not_made() {
    let vendors = Vendors::of(&["crash-describe"]);
    assert_eq!(on(&vendors, &["get", "name"]), (0, "crash-describe GPU\n".into(), String::new()));
    assert_eq!(on(&vendors, &["--list"]).0, 0);
    let (status, out, errors) = on(&vendors, &["--json"]);
    assert_eq!((status, &*out), (1, ""));
    assert_line(&errors, &["crash-describe.icd", "crashed"]);
}

#[test]
fn drivers_that_fail_only_together_or_at_the_end_are_all_reported() {
    for (names, parts) in [
        (["clash-load", "clash-too-load"], ["each driver works alone", "clash-too-load.icd"]),
        (["crash-end", "sound"], ["crash-end.icd", "while shutting down"]),
    ] {
        let (status, out, errors) = on(&Vendors::of(&names), &["--list"]);
        assert!(status == 1 && names.iter().all(|name| out.contains(name)), "{out}{errors}");
        assert_line(&errors, &parts);
    }
}

#[test]
fn a_driver_that_does_not_load_gives_its_file_and_the_reason() {
    let with_faults = |names| {
        let vendors = Vendors::of(names).with_file("gone.icd", "libgone-opencl.so.1\n");
        let vendors = vendors.with_file("dos.icd", "libm.so.6\r\n").with_file("empty.icd", "");
        on(&vendors.with_file("other.icd", "libm.so.6\n"), &["--list"])
    };
    let (alone, beside) = (with_faults(&["idle"]), with_faults(&["sound"]));
    assert_eq!((alone.0, beside.0), (1, 0));
    assert_line(&alone.2, &["idle.icd", "offers no platform"]);
    for errors in [alone.2, beside.2] {
        assert_line(&errors, &["gone.icd", "libgone-opencl.so.1: cannot open shared object file"]);
        assert_line(&errors, &["dos.icd", "carriage return"]);
        assert_line(&errors, &["empty.icd", "is empty"]);
        assert_line(&errors, &["other.icd", "no OpenCL driver"]);
        assert!(!errors.contains("Install"), "{errors}");
    }
    assert_line(&on(&Vendors::of(&[]), &[]).2, &["Install your GPU's OpenCL driver"]);
}

#[test]
fn a_rusticl_without_devices_gets_a_hint() {
    let vendors = Vendors::of(&["rusticl"]);
    for arguments in [&["--list"][..], &["--json"], &["get", "name"], &["-d", "gpu"]] {
        let (_, out, errors) = on(&vendors, arguments);
        assert!((out + &errors).contains("RUSTICL_ENABLE"), "{arguments:?}");
    }
}

#[test]
fn env_tells_of_a_device_that_refuses() {
    let vendors = Vendors::of(&["refuse-context", "sound"]);
    let report: Value = serde_json::from_str(&on(&vendors, &["env", "--json"]).1).unwrap();
    let devices = report["devices"].as_array().unwrap();
    let sound = devices.iter().find(|device| device["name"] == "sound GPU").unwrap();
    assert_eq!(report["picked"]["value"], sound["device"]);
    assert_line(report["picked"]["reason"].as_str().unwrap(), &["refuse-context GPU", "(-5)"]);
    assert_line(&on(&vendors, &["env", "-d", "refuse"]).1, &["picks none", "CL_OUT_OF_RESOURCES"]);
}
