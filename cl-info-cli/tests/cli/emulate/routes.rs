//! What the program sees, and the ways by which it might see or reach the host.

use super::client::*;
use super::{emulated, tiny};
use crate::skip::skip;
use cl_info::environment::Environment;
use serde_json::json;

#[test]
fn every_form_of_a_call_meets_the_profile() {
    let extensions =
        ["cl_khr_create_command_queue", "cl_khr_priority_hints", "cl_qcom_priority_hint"];
    if let Some(run) = emulated(tiny(json!({"CL_DEVICE_EXTENSIONS": extensions})), &[], &[]) {
        return run.assert_says(
            "clSVMAlloc: asks for a call of OpenCL 2.0, but CL_PLATFORM_VERSION is OpenCL 1.2",
        );
    }
    let cl = Client::new();
    let platforms = cl_info::platforms().unwrap();
    assert!(platforms.len() == 1 && platforms[0].is_emulated() && !platforms[0].is_replayed());
    assert_eq!(text(ask!(clGetPlatformInfo(NONE, CL_PLATFORM_NAME))), "Tiny platform");
    let mut count = 0_u32;
    assert_eq!(call!(clGetDeviceIDs(NONE, CL_DEVICE_TYPE_CPU, 0, NONE, &raw mut count)), -1);
    assert_eq!(
        (call!(clGetDeviceIDs(NONE, CL_DEVICE_TYPE_GPU, 0, NONE, &raw mut count)), count),
        (0, 1)
    );
    assert_eq!(make!(clCreateContextFromType(NONE, CL_DEVICE_TYPE_CPU, NONE, NONE)), Err(-1));
    assert_eq!(
        ask!(clGetContextInfo(cl.context, CL_CONTEXT_DEVICES)),
        cl.device.addr().to_ne_bytes()
    );
    assert_eq!(cl.info.name().unwrap(), "Tiny GPU");
    // Gaps agree with the rest.
    assert!(cl.info.double_fp_config().unwrap().is_empty());
    assert_eq!(
        (cl.info.preferred_vector_width_double().unwrap(), cl.info.image2d_max_width().unwrap()),
        (0, 0)
    );
    assert!(cl.info.max_compute_units().unwrap() > 0);

    let hinted: [isize; 3] = [0x40C9, 0x40CC, 0];
    let context =
        make!(clCreateContext(hinted.as_ptr(), 1, &raw const cl.device, NONE, NONE)).unwrap();
    assert_eq!(
        ask!(clGetContextInfo(context, CL_CONTEXT_PROPERTIES)),
        hinted.map(isize::to_ne_bytes).concat()
    );

    let (context, device, with_list) =
        (cl.context, cl.device, cl.function("clCreateCommandQueueWithPropertiesKHR"));
    let (unordered, urgent) = ([0x1093_u64, 1, 0], [0x1096_u64, 1, 0]);
    assert_eq!(make!(clCreateCommandQueue(context, device, 1_u64)), Err(-35));
    assert_eq!(make!(with_list, context, device, unordered.as_ptr()), Err(-35));
    assert!(make!(with_list, context, device, urgent.as_ptr()).is_ok());
    assert_eq!(make!(clCreateCommandQueueWithProperties(context, device, NONE)), Err(-59));

    let (flags, format, [size, zero]) = (CL_MEM_READ_WRITE, [0x10B5_u32, 0x10DA], [64_usize, 0]);
    assert!(call_at!(address("clSVMAlloc"), (context, flags, size, 0) -> Raw).is_null());
    assert_eq!(make!(clCreateBufferWithProperties(context, NONE, flags, size, NONE)), Err(-59));
    assert_eq!(make!(clCreatePipe(context, flags, 4, 4, NONE)), Err(-59));
    assert_eq!(make!(clCreateProgramWithIL(context, format.as_ptr(), 8_usize)), Err(-59));
    assert_eq!(
        make!(clCreateImage2D(context, flags, format.as_ptr(), size, size, zero, NONE)),
        Err(-59)
    );
    assert_eq!(make!(clCreateSampler(context, 0, CL_ADDRESS_NONE, CL_FILTER_NEAREST)), Err(-59));
    let equally: [isize; 3] = [0x1086, 1, 0];
    assert_eq!(call!(clCreateSubDevices(device, equally.as_ptr(), 0, NONE, &raw mut count)), -30);
    for name in [
        "clDeviceMemAllocINTEL",
        "clCommandNDRangeKernelKHR",
        "clCreateBuffer",
        "clIcdGetPlatformIDsKHR",
    ] {
        let plain = std::ffi::CString::new(name).unwrap();
        let old = call_at!(address("clGetExtensionFunctionAddress"), (plain.as_ptr()) -> Raw);
        assert!(cl.function(name).is_null() && old.is_null(), "{name}");
    }
}

#[test]
fn our_library_takes_limits_from_the_profile_and_workarounds_from_the_host() {
    const SOURCE: &str =
        "kernel void fill(global uint* x) { x[get_global_id(0)] = get_local_size(0); }";
    let env = Environment::new().unwrap();
    // The library refuses this for rusticl alone, before any driver sees it.
    let has_quirk = env.program(SOURCE, "-DX=\"1\"").is_err_and(|error| error.is_unsupported());
    if crate::child::is_child() {
        let before = env.cache().stats().built;
        let kernel = env.program(SOURCE, "").unwrap().kernel("fill").unwrap();
        let x = env.buffer(&[0_u32; 48]).unwrap();
        // SAFETY: there is an element for each work-item.
        unsafe { kernel.launch(env.queue(), 48, (&x,)) }.unwrap();
        assert_eq!(x.to_vec(env.queue()).unwrap(), [12; 48]);
        let found = format!("{has_quirk} {}", env.cache().stats().built - before);
        return assert_eq!(found, std::env::var("EXPECTED").unwrap());
    }
    let (cache, mut profile) = (tempfile::tempdir().unwrap(), tiny(json!({})));
    profile["platforms"][0]["info"]["CL_PLATFORM_NAME"] =
        json!(if has_quirk { "Other" } else { "rusticl" });
    for builds in [1, 0] {
        let expected = format!("{has_quirk} {builds}");
        let variables =
            [("CL_INFO_CACHE_DIR", cache.path().to_str().unwrap()), ("EXPECTED", &expected)];
        let run = emulated(profile.clone(), &[], &variables).unwrap();
        assert_eq!((run.status, run.violations()), (0, vec![]), "{}", run.errors);
    }
}

/// Where the host lacks one of these, so does the device, and that is what is checked.
#[test]
fn command_buffers_clones_and_spir_v_are_checked_too() {
    let profile = tiny(json!({
        "CL_DEVICE_VERSION": "OpenCL 3.0 tiny", "CL_DEVICE_IL_VERSION": ["SPIR-V_1.0"],
        "CL_DEVICE_EXTENSIONS": ["cl_khr_command_buffer", "cl_khr_command_buffer_mutable_dispatch"],
    }));
    if let Some(run) = emulated(profile, &[], &[]) {
        return run.assert_says("cl_khr_command_buffer_mutable_dispatch");
    }
    let cl = Client::new();
    let source =
        "kernel void k(global uint* out, local uint* given) { out[0] = get_local_size(0); }";
    let out = cl.buffer(4).unwrap();
    let original = kernel(cl.program(source, "").unwrap(), "k", &[out]);
    assert_eq!(call!(clSetKernelArg(original, 1, 4100_usize, NONE)), 0);
    let launched = make!(clCloneKernel(original)).map(|clone| cl.launch(clone, &[1], &[1]));
    assert_eq!(
        launched,
        if cl.info.api_version().unwrap().major() >= 3 { Ok(-5) } else { Err(-59) }
    );

    let record = cl.function("clCommandNDRangeKernelKHR");
    assert_eq!(record.is_null(), !cl.info.supports("cl_khr_command_buffer"));
    assert!(cl.function("clUpdateMutableCommandsKHR").is_null());
    if !record.is_null() {
        assert_eq!(call!(clSetKernelArg(original, 1, 4_usize, NONE)), 0);
        let commands =
            make!(cl.function("clCreateCommandBufferKHR"), 1, &raw const cl.queue, NONE).unwrap();
        let size = &24_usize as *const usize;
        for (local, status) in [(size, -54), (null(), 0)] {
            let found = call_at!(record, (commands, NONE, NONE, original, 1, NONE, size, local, 0, NONE, NONE, NONE) -> i32);
            assert_eq!(found, status);
        }
    } else {
        skip("the host has no command buffers");
    }

    // A kernel `k` that does nothing, in a module that declares `Float64`.
    #[rustfmt::skip]
    let mut module: [u32; 34] = [
        0x0723_0203, 0x1_0000, 0, 5, 0, 0x2_0011, 4, 0x2_0011, 6, 0x2_0011, 10, 0x2_0011, 11, 0x3_000E, 2, 2,
        0x4_000F, 6, 3, 0x6B, 0x2_0013, 1, 0x3_0021, 2, 1, 0x5_0036, 1, 3, 0, 2, 0x2_00F8, 4, 0x1_00FD, 0x1_0038,
    ];
    let load = |module: &[u32]| {
        make!(clCreateProgramWithIL(cl.context, module.as_ptr(), size_of_val(module)))
    };
    if cl.info.il_version().is_ok_and(|languages| !languages.is_empty()) {
        let (status, log) = cl.build(load(&module).unwrap(), "").unwrap_err();
        assert!(status == -11 && log.contains("fp64"), "{log}");
        module[1] = 0x1_0100;
        assert_eq!(load(&module), Err(-30));
    } else {
        assert_eq!(load(&module), Err(-59));
        skip("the host takes no SPIR-V");
    }
}
