//! `cl-info replay`, and the driver behind it.

use crate::{
    PROGRAM, Saved, child, cl_info, edited_gpu, outcome, printed, raw, read_json, shipped,
    under_replay,
};
use cl_core::{Layout, Shape};
use cl_info::profile::Profile;
use cl_info::spec::{Family, Param, device, platform};
use serde_json::{Value, json};
use std::ffi::{CStr, c_void};

/// Every answer of every platform and device, with addresses named and stale padding zeroed.
fn dump() -> Vec<String> {
    let mut lines = Vec::new();
    for (index, platform) in cl_info::platforms().unwrap().iter().enumerate() {
        let devices = platform.devices().unwrap();
        let handles: Vec<_> = [std::ptr::null_mut(), platform.as_raw()]
            .into_iter()
            .chain(devices.iter().map(|device| device.as_raw()))
            .collect();
        let mut ask = |function, place: usize, params: &[Param]| {
            lines.extend(params.iter().map(|param| {
                let answer = raw::answer(function, handles[place], param.number());
                format!(
                    "answer {index} {place} {param:?} {:?}",
                    answer.map(|bytes| bytes.map(|bytes| comparable(param, bytes, &handles)))
                )
            }));
        };
        ask("clGetPlatformInfo", 1, platform::Family::PARAMS);
        (2..handles.len()).for_each(|place| ask("clGetDeviceInfo", place, device::Family::PARAMS));
    }
    lines
}

fn comparable(param: &Param, mut bytes: Vec<u8>, handles: &[*mut c_void]) -> String {
    // No driver that these tests meet has a valid LUID, and NVIDIA's gives stale memory for one.
    if param == device::LUID.param() {
        bytes.fill(0);
    }
    if !param.shape.holds_addresses() {
        cl_core::scrub(&param.shape, &mut bytes, Layout::HOST);
        return cl_core::to_hex(&bytes);
    }
    let named = |word: &[u8]| {
        let address = usize::from_ne_bytes(word.try_into().unwrap());
        match param.shape {
            // SAFETY: the driver gave this as a string pointer.
            Shape::Strings => format!("{:?}", unsafe {
                CStr::from_ptr(std::ptr::with_exposed_provenance(address))
            }),
            _ => handles.iter().position(|handle| handle.addr() == address).unwrap().to_string(),
        }
    };
    bytes.chunks(size_of::<usize>()).map(named).collect::<Vec<_>>().join(" ")
}

#[test]
fn replay_equals_the_live_driver_byte_for_byte() {
    if child::is_child() {
        assert!(cl_info::platforms().unwrap().iter().all(cl_info::Platform::is_replayed));
        return println!("\n{}", dump().join("\n"));
    }
    let saved = Saved::new(Profile::record().unwrap().to_json());
    let replayed = child::rerun(Some(cl_info(&["replay", saved.path(), "--"])), &[]);
    let replayed: Vec<&str> = replayed.lines().filter(|line| line.starts_with("answer ")).collect();
    let live = dump();
    assert!(live.len() >= 241 && live.len() == replayed.len());
    let differing: Vec<_> =
        live.iter().zip(replayed).filter(|(live, replayed)| live != replayed).collect();
    assert!(differing.is_empty(), "{differing:#?}");
}

#[test]
fn recording_a_replay_gives_the_same_profile() {
    let names =
        ["nvidia-h100", "pocl-3.1", "pocl-7.1", "intel-cpu", "rusticl-llvmpipe", "oclgrind"];
    let mut machine = read_json(shipped(names[0]));
    machine["platforms"] =
        names.iter().rev().map(|name| read_json(shipped(name))["platforms"][0].take()).collect();
    let devices = machine["platforms"][5]["devices"].as_array_mut().unwrap();
    devices.push(devices[0].clone());
    devices[1]["info"]["CL_DEVICE_P2P_DEVICES_AMD"] = json!(["device 0"]);
    let broken =
        json!({"code": -6, "message": "clGetDeviceIDs failed with CL_OUT_OF_HOST_MEMORY (-6)"});
    let mut without_devices = json!({"info": machine["platforms"][0]["info"], "devices": []});
    machine["platforms"].as_array_mut().unwrap().insert(0, without_devices.clone());
    without_devices["errors"] = json!({"clGetDeviceIDs": broken});
    machine["platforms"].as_array_mut().unwrap().insert(0, without_devices);

    let recorded =
        printed(&mut cl_info(&["replay", Saved::new(&machine).path(), "--", PROGRAM, "--json"]));
    assert!(serde_json::from_str::<Value>(&recorded).unwrap() == machine, "{recorded}");
}

#[test]
fn clinfo_and_pyopencl_see_the_recorded_gpu() {
    let gpu = shipped("nvidia-h100");
    let report = printed(&mut cl_info(&["replay", &gpu, "--", "clinfo"]));
    assert!(
        report.contains("NVIDIA H100 80GB HBM3") && report.contains("Success [NV]"),
        "{report}"
    );

    let script = "import pyopencl as cl\n\
                  device = cl.get_platforms()[0].get_devices()[0]\n\
                  queue = cl.CommandQueue(cl.Context([device]), properties=cl.command_queue_properties.PROFILING_ENABLE)\n\
                  print(queue.device.name, queue.device.max_compute_units, queue.properties)";
    // Debian installs pyopencl for its own Python, which may not be first on the path.
    let shown = printed(&mut cl_info(&["replay", &gpu, "--", "/usr/bin/python3", "-c", script]));
    assert_eq!(shown, "NVIDIA H100 80GB HBM3 132 2\n");
}

#[test]
fn a_platform_made_without_a_loader_in_mind_is_accepted() {
    let phone = json!({"format": 1, "pointer_width": 32, "endian": "big", "platforms": [{"info": {"CL_PLATFORM_NAME": "Phone"}, "devices": [
        {"info": {"CL_DEVICE_MAX_WORK_GROUP_SIZE": 256}, "raw": {"CL_DEVICE_MAX_WORK_GROUP_SIZE": "00000100"}}]}]});
    let shown = printed(&mut cl_info(&[
        "replay",
        Saved::new(phone).path(),
        "--",
        PROGRAM,
        "get",
        "max_work_group_size",
    ]));
    assert_eq!(shown, "256\n");
}

#[test]
#[cfg(unix)]
fn the_commands_status_is_passed_on_and_nothing_is_left() {
    let (gpu, scratch) = (shipped("nvidia-h100"), tempfile::tempdir().unwrap());
    let run = |command: &[&str]| {
        outcome(cl_info(&["replay", &gpu, "--"]).args(command).env("TMPDIR", scratch.path()))
    };
    assert_eq!(run(&["sh", "-c", "exit 7"]).0, 7);
    assert_eq!(run(&["sh", "-c", "kill -TERM $$"]).0, 143);
    assert_eq!(scratch.path().read_dir().unwrap().count(), 0);
}

#[test]
fn what_cannot_be_started_is_named_and_nothing_is_left() {
    let (gpu, scratch) = (shipped("nvidia-h100"), tempfile::tempdir().unwrap());
    let (status, _, errors) =
        outcome(cl_info(&["replay", &gpu, "--", "no-such-program"]).env("TMPDIR", scratch.path()));
    assert!(status == 1 && errors.contains("cannot run no-such-program"), "{errors}");
    assert_eq!(scratch.path().read_dir().unwrap().count(), 0);

    let (status, _, errors) =
        outcome(cl_info(&["replay", &gpu, "--", "true"]).env("CL_REPLAY_LIBRARY", "absent.so"));
    assert!(status == 1 && errors.contains("CL_REPLAY_LIBRARY names that file"), "{errors}");
}

/// An OpenCL library that is no loader, as Apple's and phones' are.
#[test]
#[cfg(target_os = "linux")]
fn a_library_that_loads_no_driver_never_shows_this_machine() {
    let folder = tempfile::tempdir().unwrap();
    let library = folder.path().join("libOpenCL.so.1");
    let source = concat!(env!("CARGO_MANIFEST_DIR"), "/../tests/environment/adreno/library.rs");
    crate::unsound::library::compile(source, &[], &library);
    let replay = || cl_info(&["replay", &shipped("nvidia-h100"), "--", PROGRAM, "get", "name"]);

    let (status, out, errors) = outcome(replay().env("LD_LIBRARY_PATH", folder.path()));
    assert_eq!((status, &*out), (1, ""), "{errors}");
    assert!(errors.contains("does not load the replay driver"), "{errors}");
    assert_eq!(printed(replay().env("CL_INFO_LIBRARY", library)), "NVIDIA H100 80GB HBM3\n");
}

#[test]
fn no_slot_is_null_and_the_rest_fail_cleanly() {
    if !under_replay(|| edited_gpu(json!({}), json!({}))) {
        return;
    }
    let device = cl_info::platforms().unwrap()[0].devices().unwrap().remove(0);
    let context = cl_info::Context::new(&device).unwrap();
    type Raw = *mut c_void;
    let mut status = 0;
    // SAFETY: every object starts with a pointer to the 150 slots, and these have the types given.
    unsafe {
        let slots = **context.as_raw().cast::<*const [*const (); 150]>();
        assert!(slots.iter().all(|slot| !slot.is_null()));
        let create_buffer: extern "C" fn(Raw, u64, usize, Raw, *mut i32) -> Raw =
            std::mem::transmute(slots[14]);
        assert!(
            create_buffer(context.as_raw(), 1, 64, std::ptr::null_mut(), &mut status).is_null()
        );
        let release_kernel: extern "C" fn(Raw) -> i32 = std::mem::transmute(slots[37]);
        assert_eq!((status, release_kernel(context.as_raw())), (-59, -59));
        let retain_context: extern "C" fn(Raw) -> i32 = std::mem::transmute(slots[6]);
        assert_eq!(retain_context(device.as_raw()), -34);

        let create_queue: extern "C" fn(Raw, Raw, *const u64, *mut i32) -> Raw =
            std::mem::transmute(slots[123]);
        let illegal: [(&[u64], i32); 7] = [
            (&[0x1093, 4, 0], -30),
            (&[0x1093, 5, 0], -35),
            (&[0x1093, 8, 0], -30),
            (&[0x1094, 64, 0], -30),
            (&[0x1096, 1, 0], -30),
            (&[0x7777, 1, 0], -30),
            (&[0x1093, 2, 0x1093, 2, 0], -30),
        ];
        for (list, expected) in illegal {
            assert!(
                create_queue(context.as_raw(), device.as_raw(), list.as_ptr(), &mut status)
                    .is_null()
            );
            assert_eq!(status, expected, "{list:x?}");
        }
        let from_type: extern "C" fn(*const isize, u64, Raw, Raw, *mut i32) -> Raw =
            std::mem::transmute(slots[5]);
        for (list, kinds, expected) in [
            (&[0x7777, 1, 0][..], 4, -64),
            (&[0x1084, 8, 0], 4, -32),
            (&[0], 2, -1),
            (&[0], 0, -31),
        ] {
            assert!(
                from_type(
                    list.as_ptr(),
                    kinds,
                    std::ptr::null_mut(),
                    std::ptr::null_mut(),
                    &mut status
                )
                .is_null()
            );
            assert_eq!(status, expected, "{list:x?}");
        }
    }
}

#[test]
#[cfg(target_os = "linux")]
fn contexts_and_device_lists_follow_the_specification() {
    use crate::emulate::client::*;
    let profile = || {
        let extensions = json!({"CL_PLATFORM_EXTENSIONS": ["cl_khr_icd", "cl_khr_icd_unloadable"]});
        let mut profile =
            edited_gpu(extensions, json!({"CL_DEVICE_EXTENSIONS": ["cl_qcom_priority_hint"]}));
        let devices = profile["platforms"][0]["devices"].as_array_mut().unwrap();
        devices.push(devices[0].clone());
        devices[1]["info"]["CL_DEVICE_TYPE"] = json!(["CL_DEVICE_TYPE_CUSTOM"]);
        profile
    };
    if !under_replay(profile) {
        return;
    }
    let (cl, mut count) = (Client::new(), 0_u32);
    let platform = cl.info.platform().unwrap();
    assert_eq!(
        call!(clGetDeviceIDs(platform.as_raw(), CL_DEVICE_TYPE_ALL, 0, NONE, &raw mut count)),
        0
    );
    assert_eq!((count, platform.unloadable_khr().unwrap()), (2, false));

    // SAFETY: every object starts with a pointer to the slots. Loaders judge some lists themselves.
    let create = unsafe { (**cl.device.cast::<*const [Raw; 150]>())[4] };
    for (list, outcome) in [
        ([0x1084_isize, 0, 0], Err(-32)),
        ([0x1085, 2, 0], Err(-64)),
        ([0x1085, 1, 0], Ok(())),
        ([0x40C9, 0x40CA, 0], Ok(())),
        ([0x40C9, 7, 0], Err(-64)),
    ] {
        let made = make!(create, list.as_ptr(), 1, &raw const cl.device, NONE, NONE);
        assert_eq!(made.map(drop), outcome, "{list:x?}");
    }

    static CALLS: std::sync::Mutex<Vec<usize>> = std::sync::Mutex::new(Vec::new());
    extern "C" fn note(_: Raw, number: usize) {
        CALLS.lock().unwrap().push(number);
    }
    assert_eq!(call!(clSetContextDestructorCallback(cl.context, NONE, NONE)), -30);
    for number in [1_usize, 2] {
        assert_eq!(call!(clSetContextDestructorCallback(cl.context, note as Raw, number)), 0);
    }
    assert_eq!((call!(clReleaseContext(cl.context)), CALLS.lock().unwrap().len()), (0, 0));
    assert_eq!(call!(clReleaseCommandQueue(cl.queue)), 0);
    assert_eq!(*CALLS.lock().unwrap(), [2, 1]);
}

#[test]
fn building_a_program_points_to_emulate() {
    if under_replay(|| edited_gpu(json!({}), json!({}))) {
        let error =
            cl_info::Environment::new().unwrap().program("kernel void k() {}", "").unwrap_err();
        let text = error.to_string();
        assert!(text.contains("runs no kernels") && text.contains("cl-info emulate"), "{text}");
    }
}
