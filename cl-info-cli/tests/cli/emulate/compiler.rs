//! What the compiler has and lacks, from source and from stored binaries.

use super::client::*;
use super::{emulated, tiny};
use serde_json::json;

#[test]
fn the_compiler_has_the_devices_macros_and_features() {
    if let Some(run) = emulated(tiny(json!({})), &[], &[]) {
        for asked in [
            "double (cl_khr_fp64)",
            "arithmetic in half",
            "images",
            "64-bit atomics",
            "OpenCL C 2.0",
        ] {
            run.assert_says(&format!("clBuildProgram, kernel k: asks for {asked}"));
        }
        return;
    }
    let cl = Client::new();
    let source = "\u{feff}
        #if defined(cl_khr_fp64) || defined(cl_khr_fp16) || defined(__IMAGE_SUPPORT__) || defined(cl_khr_int64_base_atomics)
        #error the host shows through
        #endif
        #define UNUSED double
        kernel void k(global uint* out, global half* stored) {
            float x = 16777216.0f * get_global_size(0);
            vstore_half(3.0f, 0, stored);
            out[0] = __OPENCL_VERSION__; out[1] = __OPENCL_C_VERSION__; out[2] = __LINE__;
            out[3] = vload_half(0, stored); out[4] = N; out[5] = 1; atom_add(out + 5, x > 0);
        }";
    let (built, out) = (cl.program(source, "-DN=7 -Werror").unwrap(), cl.buffer(64).unwrap());
    assert_eq!(cl.launch(kernel(built, "k", &[out, cl.buffer(8).unwrap()]), &[1], &[1]), 0);
    assert_eq!(cl.read(out, 6), [120, 120, 9, 3, 7, 2]);
    assert_eq!(text(ask!(clGetProgramInfo(built, CL_PROGRAM_SOURCE))), source);
    assert_eq!(
        text(ask!(clGetProgramBuildInfo(built, cl.device, CL_PROGRAM_BUILD_OPTIONS))),
        "-DN=7 -Werror"
    );

    for (source, options) in [
        ("kernel void k(global double* x) { x[0] = 1; }", ""),
        (
            "#define V(t) t##4\n#define W(t) V(t)\nkernel void k(global float4* x) { W(REAL) y = 1; }",
            "-DREAL=double",
        ),
        (
            "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\nkernel void k(global half* x) { half y = x[1]; x[0] = y * y; }",
            "",
        ),
        ("kernel void k(read_only image2d_t x) {}", ""),
        ("kernel void k(global long* x) { atom_add(x, 1); }", ""),
        ("void f(int* p) { *p = 1; } kernel void k(global int* x) { f(x); }", ""),
        ("kernel void k(global int* x) { x[0] = work_group_reduce_add(1); }", ""),
        ("kernel void k(global int* x) {}", "-cl-std=CL1.2 -cl-std=CL2.0"),
        ("kernel void k(global int* x) {}", "-cl-std=CL3.0"),
    ] {
        let program = cl.unbuilt(source);
        let (status, log) = cl.build(program, options).expect_err(source);
        assert!(status == -11 && !log.trim().is_empty(), "{source}: {status} {log}");
        let state = ask!(clGetProgramBuildInfo(program, cl.device, CL_PROGRAM_BUILD_STATUS));
        assert_eq!(state, CL_BUILD_ERROR.to_ne_bytes(), "{source}");
    }
    let part = cl.unbuilt("double f(double x) { return x; }");
    assert_ne!(call!(clCompileProgram(part, 0, NONE, NONE, 0, NONE, NONE, NONE, NONE)), 0);
}

#[test]
fn a_stored_binary_is_held_to_the_same_limits() {
    const SOURCE: &str = "kernel void k(global uint* out, constant uint* table) { out[0] = 5; }";
    const VARIABLE: &str = "HOSTS_BINARY";
    if !crate::child::is_child() {
        let device = cl_info::Environment::new().unwrap().device().clone();
        let context = cl_info::Context::new(&device).unwrap();
        let host = Client {
            device: device.as_raw(),
            context: context.as_raw(),
            queue: NONE,
            info: device,
        };
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, host.binary(host.program(SOURCE, "").unwrap())).unwrap();
        let run =
            emulated(tiny(json!({})), &[], &[(VARIABLE, file.path().to_str().unwrap())]).unwrap();
        return run.assert_says("asks for a binary that was not built under this emulation");
    }
    let cl = Client::new();
    assert_eq!(cl.load(&std::fs::read(std::env::var(VARIABLE).unwrap()).unwrap()), Err(-42));
    let binary = cl.binary(cl.program(SOURCE, "").unwrap());
    let label = binary.iter().position(|&byte| byte == b'}').unwrap();
    for length in [1, label / 2, label] {
        assert_eq!(cl.load(&binary[..length]), Err(-42));
    }
    let (loaded, out) = (cl.build(cl.load(&binary).unwrap(), "").unwrap(), cl.buffer(4).unwrap());
    for (size, status) in [(1024, 0), (1028, -5)] {
        let kernel = kernel(loaded, "k", &[out, cl.buffer(size).unwrap()]);
        assert_eq!((cl.launch(kernel, &[1], &[1]), cl.read(out, 1)), (status, vec![5]));
    }
}

#[test]
fn a_binary_from_a_run_that_only_warned_is_refused_later() {
    const VARIABLE: &str = "STORED_BINARY";
    let profile = || tiny(json!({"CL_DEVICE_PROFILE": "EMBEDDED_PROFILE"}));
    if !crate::child::is_child() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("binary");
        let variables = [(VARIABLE, path.to_str().unwrap())];
        assert_eq!(emulated(profile(), &["--warn"], &variables).unwrap().status, 1);
        let strict = emulated(profile(), &[], &variables).unwrap();
        return assert_eq!(strict.violations(), ["clCreateProgramWithBinary CL_DEVICE_EXTENSIONS"]);
    }
    let (cl, path) = (Client::new(), std::env::var(VARIABLE).unwrap());
    match std::fs::read(&path) {
        Ok(binary) => assert_eq!(cl.load(&binary), Err(-42)),
        Err(_) => {
            let built = cl.program("kernel void k(global ulong* x) { x[0] = 1; }", "").unwrap();
            std::fs::write(path, cl.binary(built)).unwrap();
        }
    }
}

#[test]
fn optional_features_of_3_0_are_lacking_even_where_no_name_shows_them() {
    let profile = tiny(json!({
        "CL_DEVICE_VERSION": "OpenCL 3.0 tiny", "CL_DEVICE_GENERIC_ADDRESS_SPACE_SUPPORT": false,
        "CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE": 0,
    }));
    if emulated(profile, &[], &[]).is_some() {
        return;
    }
    let cl = Client::new();
    let has_3_0 = cl.info.api_version().unwrap().major() >= 3;
    let features = cl.info.opencl_c_features().unwrap_or_default();
    assert!(features.iter().all(|it| !it.name.contains("fp64") && !it.name.contains("image")));
    for (source, builds) in [
        ("void f(global int* p) { *p = 1; } kernel void k(global int* x) { f(x); }", has_3_0),
        ("void f(int* p) { *p = 1; } kernel void k(global int* x) { f(x); }", false),
        ("global int count; kernel void k(global int* x) { x[0] = count++; }", false),
    ] {
        let program = cl.unbuilt(source);
        assert_eq!(cl.build(program, "-cl-std=CL3.0").is_ok(), builds, "{source}");
        if !builds {
            assert_eq!(make!(clCreateKernel(program, c"k".as_ptr())), Err(-45), "{source}");
        }
    }
}
