//! Vendors' own build options.

use super::client::*;
use super::{emulated, tiny};
use serde_json::json;

const UNEVEN_EXTENSION: &str = "cl_arm_non_uniform_work_group_size";
const UNEVEN_OPTION: &str = "-cl-arm-non-uniform-work-group-size";

#[test]
fn the_devices_vendors_options_are_taken_and_anothers_are_refused() {
    let profile = tiny(json!({"CL_DEVICE_EXTENSIONS": ["cl_nv_compiler_options"]}));
    if let Some(run) = emulated(profile, &[], &[]) {
        assert_eq!(run.violations(), ["clBuildProgram CL_DEVICE_EXTENSIONS"]);
        run.assert_says("asks for the build option -qcom-accelerate-16-bit (cl_qcom_*)");
        run.assert_says("these refusals are the host's");
        let refusal =
            "clBuildProgram: the host's compiler does not take one of `-DN=1 -cl-unheard-of`";
        return assert_eq!(run.report["host_refusals"], json!([refusal]));
    }
    let (cl, source) = (Client::new(), "kernel void k(global uint* x) { x[0] = N; }");
    let options = "-cl-nv-maxrregcount 32 -D N=6 -cl-nv-verbose -cl-nv-opt-level=2";
    let (built, out) = (cl.program(source, options).unwrap(), cl.buffer(4).unwrap());
    let read_back = ask!(clGetProgramBuildInfo(built, cl.device, CL_PROGRAM_BUILD_OPTIONS));
    assert_eq!(text(read_back), options);
    let loaded = cl.build(cl.load(&cl.binary(built)).unwrap(), options).unwrap();
    assert_eq!((cl.launch(kernel(loaded, "k", &[out]), &[1], &[1]), cl.read(out, 1)), (0, vec![6]));

    for foreign in ["-DN=1 -qcom-accelerate-16-bit", UNEVEN_OPTION] {
        assert_eq!(cl.program(source, foreign).unwrap_err().0, CL_INVALID_BUILD_OPTIONS);
    }
    cl.program(source, "-DN=1 -cl-unheard-of").unwrap_err();
}

#[test]
fn arms_option_gives_uneven_groups_or_the_host_takes_the_blame() {
    if let Some(run) = emulated(tiny(json!({"CL_DEVICE_EXTENSIONS": [UNEVEN_EXTENSION]})), &[], &[])
    {
        let is_lowered = run.report["lowered"].get("CL_DEVICE_EXTENSIONS").is_some();
        let violations = run.report["violations"].as_array().unwrap();
        let of_host = violations.iter().filter(|it| it["host_only"] == true);
        assert_eq!(of_host.count(), usize::from(is_lowered), "{}", run.errors);
        return run.assert_says("asks for parts of OpenCL C 2.0");
    }
    let cl = Client::new();
    let source = "kernel void k(global uint* x) {
        x[get_global_id(0)] = __OPENCL_C_VERSION__ + get_local_size(0);
    }";
    let (out, built) = (cl.buffer(24).unwrap(), cl.program(source, UNEVEN_OPTION).unwrap());
    let loaded = cl.build(cl.load(&cl.binary(built)).unwrap(), "").unwrap();
    for uneven in [built, loaded].map(|program| kernel(program, "k", &[out])) {
        assert_eq!((cl.launch(uneven, &[6], &[3]), cl.read(out, 6)), (0, vec![123; 6]));
        if cl.info.supports(UNEVEN_EXTENSION) {
            assert_eq!(cl.launch(uneven, &[6], &[4]), 0);
            assert_eq!(cl.read(out, 6), [124, 124, 124, 124, 122, 122]);
        } else {
            assert_eq!(cl.launch(uneven, &[6], &[4]), CL_INVALID_WORK_GROUP_SIZE);
        }
    }
    let even = kernel(cl.program(source, "").unwrap(), "k", &[out]);
    assert_eq!(cl.launch(even, &[6], &[4]), CL_INVALID_WORK_GROUP_SIZE);
    let newer = "kernel void k(global uint* x) { x[0] = get_local_linear_id(); }";
    assert_eq!(cl.program(newer, UNEVEN_OPTION).unwrap_err().0, CL_BUILD_PROGRAM_FAILURE);
}
