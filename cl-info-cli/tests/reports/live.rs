//! Reports from the live driver, and programs on replayed reports.

use crate::{PROGRAM, assert_within, fixture, imported, printed};
use cl_info::Version;
use cl_info::profile::{Import, Profile};

#[test]
fn each_form_of_clinfo_imports_to_the_drivers_own_values() {
    let recorded = printed(PROGRAM, &["--json"], "");
    let (whole, profile) = (imported(&recorded), recorded.parse::<Profile>().unwrap());
    let is_old = profile.devices().any(|device| *device.version().unwrap() < Version::new(2, 0, 0));
    for form in ["--human", "--raw", "--json"] {
        // clinfo asks a 1.2 device fewer than 70 things, unless told to try them all.
        for (options, least) in [(&[form][..], if is_old { 60 } else { 80 }), (&["-a", form], 80)] {
            let what = format!("clinfo {options:?}");
            let import = Import::from_bytes(printed("clinfo", options, "").as_bytes()).unwrap();
            let mut part = crate::as_json(import.profile());
            for platform in part["platforms"].as_array_mut().unwrap() {
                for device in platform["devices"].as_array_mut().unwrap() {
                    // These are undefined without a valid LUID, or change by themselves.
                    let info = device["info"].as_object_mut().unwrap();
                    info.retain(|name, _| {
                        !["CL_DEVICE_LUID", "CL_DEVICE_NODE_MASK"].contains(&&**name)
                            && !cl_info::spec::params()
                                .any(|param| param.is_named(name) && param.changes())
                    });
                }
            }
            let count = assert_within(&part, &whole, &what);
            assert!(count >= least, "{what} gives {count} values");
            if options.len() == 1 {
                // clinfo 3.0.25 garbles the flags of floating-point atomics.
                let is_garbled = |line: &str| line.contains("CL_UNKNOWN_FP_ATOMIC_BIT");
                assert_eq!(import.unread_lines().find(|it| !is_garbled(it.1)), None, "{what}");
                let differing: Vec<_> = import
                    .profile()
                    .diff(&profile)
                    .into_iter()
                    .filter(|pair| pair.differs())
                    .collect();
                assert!(differing.is_empty(), "{what}: {differing:#?}");
            }
        }
    }
}

#[test]
fn diff_with_one_file_compares_it_with_this_machine() {
    let report = printed("clinfo", &[], "");
    assert!(printed(PROGRAM, &["diff", "-"], &report).ends_with("\n0 differences\n"));
}

#[test]
fn check_finds_the_same_live_and_in_a_recording() {
    let recorded = printed(PROGRAM, &["--json"], "");
    let live = crate::run(PROGRAM, &["check"], b"");
    assert!(live.1.contains(" on "), "{live:?}");
    assert_eq!(live.1, crate::run(PROGRAM, &["check", "-"], recorded.as_bytes()).1);
}

#[cfg(target_os = "linux")]
#[test]
fn clients_list_a_replayed_report_and_create_queues_on_it() {
    const PYOPENCL: &str = "import pyopencl as cl
for platform in cl.get_platforms():
    for device in platform.get_devices():
        cl.CommandQueue(cl.Context([device]))
        print(device.name)";
    let folder = tempfile::tempdir().unwrap();
    let fragment = folder.path().join("fragment.txt").to_str().unwrap().to_owned();
    std::fs::write(&fragment, "Device Name   Scrap\nMax compute units   2\n").unwrap();
    for (report, names) in [
        (fixture("vendors.txt"), &["Alpha : rev 2", "Beta", "Gamma"][..]),
        (fixture("amd.txt"), &["Delta", "Epsilon"]),
        (fixture("pocl.json"), &["pthread"]),
        (fragment, &["Scrap"]),
    ] {
        let replay =
            |client: &[&str]| printed(PROGRAM, &[&["replay", &report, "--"], client].concat(), "");
        let lists = [replay(&["clinfo"]), replay(&["/usr/bin/python3", "-c", PYOPENCL])];
        for name in names {
            assert!(lists.iter().all(|list| list.contains(name)), "{name} in {lists:#?}");
            let queue = replay(&[PROGRAM, "queue", "--profiling", "--device", name]);
            assert!(queue.contains("clCreateCommandQueue"), "{queue}");
        }
    }
}
