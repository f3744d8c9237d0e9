//! Work-groups, and what arguments take.

use super::client::*;
use super::{emulated, tiny};
use serde_json::json;

const SOURCE: &str = "
    kernel void sides(global uint* out) {
        if (get_global_id(0) + get_global_id(1) + get_global_id(2) == 0)
            for (int i = 0; i < 3; i++) out[i] = get_local_size(i);
    }
    __attribute__((reqd_work_group_size(4, 1, 1))) kernel void four(global uint* out) { out[0] = get_local_size(0); }
    __attribute__((reqd_work_group_size(16, 1, 1))) kernel void sixteen(global uint* out) { out[0] = 16; }
    kernel void scratch(global uint* out, local uint* given) {
        local uint own[512];
        size_t i = get_local_id(0);
        own[i] = 3; given[i] = 4;
        barrier(CLK_LOCAL_MEM_FENCE);
        out[0] = own[1 - i] + given[1 - i];
    }
    kernel void two(global uint* out, constant uint* a, constant uint* b) { out[0] = 2; }
    kernel void three(global uint* out, constant uint* a, constant uint* b, constant uint* c) { out[0] = 3; }
    typedef struct { uint x[15]; } fits;
    kernel void full(global uint* out, fits value) { out[0] = value.x[14]; }
    kernel void over(global uint* out, fits value, uint more) { out[0] = more; }";

#[test]
fn a_launch_runs_at_each_limit_and_is_refused_past_it() {
    if let Some(run) = emulated(tiny(json!({})), &[], &[]) {
        assert_eq!(run.status, 0);
        let limits = [
            "ADDRESS_BITS",
            "LOCAL_MEM_SIZE",
            "MAX_CONSTANT_ARGS",
            "MAX_CONSTANT_BUFFER_SIZE",
            "MAX_PARAMETER_SIZE",
            "MAX_WORK_GROUP_SIZE",
            "MAX_WORK_ITEM_SIZES[1]",
            "MAX_WORK_ITEM_SIZES[2]",
            "NON_UNIFORM_WORK_GROUP_SUPPORT",
        ];
        assert_eq!(
            run.violations(),
            limits.map(|it| format!("clEnqueueNDRangeKernel CL_DEVICE_{it}"))
        );
        assert_eq!(run.peak("CL_DEVICE_MAX_WORK_GROUP_SIZE"), 16);
        return run.assert_says(
            "clEnqueueNDRangeKernel, kernel sides: asks for 13 work-items in a work-group, but \
             CL_DEVICE_MAX_WORK_GROUP_SIZE is 12. Refused with CL_INVALID_WORK_GROUP_SIZE (-54)",
        );
    }
    let cl = Client::new();
    let (out, built) = (cl.buffer(64).unwrap(), cl.program(SOURCE, "").unwrap());
    let sides = kernel(built, "sides", &[out]);
    let largest = ask!(clGetKernelWorkGroupInfo(sides, NONE, CL_KERNEL_WORK_GROUP_SIZE));
    assert_eq!(largest, 12_usize.to_ne_bytes());
    assert_eq!((cl.launch(sides, &[24], &[12]), cl.read(out, 3)), (0, vec![12, 1, 1]));
    assert_eq!((cl.launch(sides, &[7, 60, 4], &[]), cl.read(out, 3)), (0, vec![7, 1, 1]));
    assert_eq!((cl.launch(sides, &[13, 60, 4], &[]), cl.read(out, 3)), (0, vec![1, 6, 2]));
    for (global, local, status) in [
        (&[26][..], &[13][..], -54),
        (&[4, 4], &[4, 4], -54),
        (&[1, 7], &[1, 7], -55),
        (&[1, 1, 3], &[1, 1, 3], -55),
        (&[10], &[4], -54),
        (&[1 << 32], &[], -63),
    ] {
        assert_eq!(cl.launch(sides, global, local), status, "{global:?} {local:?}");
    }
    assert_eq!(
        (cl.launch(kernel(built, "four", &[out]), &[8], &[]), cl.read(out, 1)),
        (0, vec![4])
    );
    assert_eq!(cl.launch(kernel(built, "sixteen", &[out]), &[16], &[]), -54);

    let scratch = kernel(built, "scratch", &[out]);
    for (bytes, status) in [(2048_usize, 0), (2052, -5), (2048, 0)] {
        assert_eq!(call!(clSetKernelArg(scratch, 1, bytes, NONE)), 0);
        assert_eq!((cl.launch(scratch, &[2], &[2]), cl.read(out, 1)), (status, vec![7]));
    }
    let (small, large) = (cl.buffer(1024).unwrap(), cl.buffer(1028).unwrap());
    assert_eq!(cl.launch(kernel(built, "two", &[large, small, small]), &[1], &[1]), 0);
    assert_eq!(cl.launch(kernel(built, "two", &[out, small, large]), &[1], &[1]), -5);
    assert_eq!(cl.launch(kernel(built, "three", &[out, small, small, small]), &[1], &[1]), -5);
    let (full, over) = (kernel(built, "full", &[out]), kernel(built, "over", &[out]));
    [full, over].into_iter().for_each(|kernel| set(kernel, 1, &[9_u32; 15]));
    set(over, 2, &1);
    assert_eq!((cl.launch(full, &[1], &[1]), cl.launch(over, &[1], &[1])), (0, -5));
    assert_eq!(cl.read(out, 1), [9]);
}

#[test]
fn warning_refuses_nothing_and_lists_everything() {
    if let Some(run) =
        emulated(tiny(json!({"CL_DEVICE_PROFILE": "EMBEDDED_PROFILE"})), &["--warn"], &[])
    {
        assert_eq!((run.status, &run.report["command_status"]), (1, &json!(0)));
        let expected = [
            "clBuildProgram CL_DEVICE_EXTENSIONS",
            "clCreateBuffer CL_DEVICE_GLOBAL_MEM_SIZE",
            "clCreateBuffer CL_DEVICE_MAX_MEM_ALLOC_SIZE",
            "clCreateCommandQueue CL_DEVICE_QUEUE_ON_HOST_PROPERTIES",
            "clEnqueueNDRangeKernel CL_DEVICE_MAX_WORK_GROUP_SIZE",
            "clEnqueueNDRangeKernel CL_DEVICE_MAX_WORK_ITEM_SIZES[0]",
        ];
        assert_eq!(run.violations(), expected);
        return run.assert_says("CL_DEVICE_MAX_WORK_GROUP_SIZE is 12 (3 times)");
    }
    let cl = Client::new();
    make!(clCreateCommandQueue(cl.context, cl.device, CL_QUEUE_PROFILING_ENABLE)).unwrap();
    let source =
        "kernel void k(global uint* out) { unsigned long n = get_local_size(0); out[0] = n; }";
    let built = cl.program(source, "");
    let out = cl.buffer(2 << 20).unwrap();
    let kernel = kernel(built.unwrap(), "k", &[out]);
    for _ in 0..3 {
        assert_eq!((cl.launch(kernel, &[16], &[16]), cl.read(out, 1)), (0, vec![16]));
    }
}

#[test]
fn a_launch_without_a_local_size_gets_the_one_that_was_suggested() {
    let profile = tiny(json!({
        "CL_DEVICE_EXTENSIONS": ["cl_khr_suggested_local_work_size"],
        "CL_DEVICE_MAX_WORK_GROUP_SIZE": 256, "CL_DEVICE_MAX_WORK_ITEM_SIZES": [256, 256, 64],
    }));
    if let Some(run) = emulated(profile, &[], &[]) {
        return assert_eq!(run.violations(), [""; 0]);
    }
    let cl = Client::new();
    let (out, queue) = (cl.buffer(12).unwrap(), cl.queue);
    let sides = kernel(cl.program(SOURCE, "").unwrap(), "sides", &[out]);
    let suggest = cl.function("clGetKernelSuggestedLocalWorkSizeKHR");
    for global in [&[96_usize][..], &[1000], &[12, 12], &[3, 4, 16]] {
        let (count, mut local) = (global.len() as u32, [1_usize; 3]);
        let status = call_at!(suggest, (queue, sides, count, NONE, global.as_ptr(), local.as_mut_ptr()) -> i32);
        assert_eq!((status, cl.launch(sides, global, &[])), (0, 0));
        assert_eq!(cl.read(out, 3), local.map(|side| side as u32), "{global:?}");
    }
}
