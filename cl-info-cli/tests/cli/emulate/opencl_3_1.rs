//! What OpenCL 3.1 added follows the profile, whatever the host has.

use super::client::*;
use super::{emulated, tiny};
use crate::skip::skip;
use cl_info::Version;
use serde_json::json;

const SOURCE: &str = "
    kernel void side(global uint* out, local uint* unused) { out[0] = get_local_size(0); }";

#[test]
fn an_older_device_refuses_an_empty_local_argument() {
    if let Some(run) = emulated(tiny(json!({})), &[], &[]) {
        assert_eq!(run.violations(), ["clSetKernelArg CL_DEVICE_VERSION"]);
        return run.assert_says(
            "clSetKernelArg, kernel side: asks for a local argument of size 0 (OpenCL 3.1), but \
             CL_DEVICE_VERSION is OpenCL 1.2 tiny. Refused with CL_INVALID_ARG_SIZE (-51)",
        );
    }
    let cl = Client::new();
    let built = cl.program(SOURCE, "").unwrap();
    let loaded = cl.build(cl.load(&cl.binary(built)).unwrap(), "").unwrap();
    for side in [built, loaded].map(|program| kernel(program, "side", &[])) {
        assert_eq!(call!(clSetKernelArg(side, 1, 0_usize, NONE)), CL_INVALID_ARG_SIZE);
        assert_eq!(call!(clSetKernelArg(side, 1, 4_usize, NONE)), 0);
    }
}

#[test]
fn a_3_1_device_takes_an_empty_local_argument_and_suggests_a_group_within_its_limit() {
    let profile = tiny(json!({
        "CL_DEVICE_VERSION": "OpenCL 3.1 tiny",
        "CL_DEVICE_EXTENSIONS": ["cl_khr_suggested_local_work_size"],
    }));
    if !crate::child::is_child() {
        let host = cl_info::test_device().unwrap().api_version().unwrap();
        if host < Version::new(3, 1, 0) {
            return skip("the host is older than OpenCL 3.1");
        }
    }
    if let Some(run) = emulated(profile, &[], &[]) {
        return assert_eq!(run.violations(), [""; 0]);
    }
    let cl = Client::new();
    assert_eq!(cl.info.api_version().unwrap(), Version::new(3, 1, 0));
    let out = cl.buffer(4).unwrap();
    let side = kernel(cl.program(SOURCE, "").unwrap(), "side", &[out]);
    assert_eq!(call!(clSetKernelArg(side, 1, 0_usize, NONE)), 0);

    let (suggest, global, mut local) =
        (cl.function("clGetKernelSuggestedLocalWorkSizeKHR"), 96_usize, 0_usize);
    let queue = cl.queue;
    let status =
        call_at!(suggest, (queue, side, 1, NONE, &raw const global, &raw mut local) -> i32);
    assert_eq!((status, local), (0, 12));
    assert_eq!((cl.launch(side, &[global], &[]), cl.read(out, 1)), (0, vec![12]));
}
