//! What the program sees, and the ways by which it might see or reach the host.

use super::client::*;
use super::{emulated, tiny};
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
fn our_library_chooses_by_the_profile_and_caches_by_the_host_too() {
    let run = || {
        let env = Environment::new().unwrap();
        let source =
            "kernel void fill(global uint* x) { x[get_global_id(0)] = get_local_size(0); }";
        let (kernel, x) = (
            env.program(source, "").unwrap().kernel("fill").unwrap(),
            env.buffer(&[0_u32; 48]).unwrap(),
        );
        // SAFETY: there is an element for each work-item.
        unsafe { kernel.launch(env.queue(), 48, (&x,)) }.unwrap();
        assert_eq!(x.to_vec(env.queue()).unwrap(), [12; 48]);
        env.cache().stats().built
    };
    if crate::child::is_child() {
        return assert_eq!(run().to_string(), std::env::var("COMPILES").unwrap());
    }
    let cache = tempfile::tempdir().unwrap();
    for compiles in ["1", "0"] {
        let variables =
            [("CL_INFO_CACHE_DIR", cache.path().to_str().unwrap()), ("COMPILES", compiles)];
        let run = emulated(tiny(json!({})), &["--warn"], &variables).unwrap();
        assert_eq!((run.status, run.violations()), (0, vec![]), "{}", run.errors);
    }
}
