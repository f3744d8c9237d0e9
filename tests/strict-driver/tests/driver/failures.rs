//! Failures on request, and counts.

use crate::rig::*;
use opencl_sys::*;
use std::ptr::{null, null_mut};

const DEPENDANT: i32 = CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;

/// The new buffer, or null, and the status.
fn try_buffer(rig: &Rig) -> (Raw, i32) {
    let mut status = 1;
    (cl!(clCreateBuffer(rig.context, 0, LEN, null_mut(), &mut status)), status)
}

#[test]
fn the_nth_call_of_one_context_fails_once() {
    let rig = Rig::new();
    let bystander = Rig::new();
    rig.control("fail-call=clFl*:2:-6");
    assert_eq!([(); 3].map(|()| cl!(clFlush(bystander.queue))), [0; 3]);
    assert_eq!([(); 3].map(|()| cl!(clFlush(rig.queue))), [0, -6, 0]);
    assert_eq!([rig.control("calls=clFlush"), rig.control("injected")], [3, 1]);
    rig.control("fail-call=clFlush disarm");
    assert_eq!(cl!(clFlush(rig.queue)), 0);
}

#[test]
fn unknown_words_are_refused() {
    let rig = Rig::new();
    for word in [
        "fail",
        "fail-call=clFlush:0",
        "fail-call=clFlush:1:5",
        "later=maybe",
        "live=buffer",
        "gpu",
    ] {
        assert_eq!(rig.try_control(word), Err(CL_INVALID_VALUE), "{word}");
    }
}

#[test]
fn a_failed_command_writes_nothing_and_fails_its_dependants() {
    for (later, follower, byte) in [("run", CL_COMPLETE, 3), ("fail", DEPENDANT, 1)] {
        let rig = Rig::new();
        rig.control(&format!("later={later} fail-command=clEnqueueFillBuffer"));
        let before = marker(rig.queue, &[]);
        let failed = fill(rig.queue, rig.half(1), 2, &[]);
        let next = fill(rig.queue, rig.half(0), 3, &[]);
        let dependant = marker(rig.other, &[failed]);
        assert_eq!([wait(failed), wait(dependant), finish(rig.queue)], [DEPENDANT, DEPENDANT, 0]);
        assert_eq!(
            [before, failed, next, dependant].map(status),
            [CL_COMPLETE, CL_OUT_OF_RESOURCES, follower, DEPENDANT]
        );
        assert_eq!([0, 1].map(|half| read(rig.queue, rig.half(half))), [byte, 1]);
    }
}

#[test]
fn finish_can_report_a_failure_once() {
    let rig = Rig::new();
    rig.control("finish=reports fail-command=*");
    marker(rig.queue, &[]);
    assert_eq!([finish(rig.queue), finish(rig.queue)], [CL_OUT_OF_RESOURCES, 0]);
}

#[test]
fn a_failed_events_callback_gets_its_status_or_never_comes() {
    for (way, expected) in [("always", vec![-6, 0]), ("success", vec![0])] {
        let rig = Rig::new();
        rig.control(&format!("callbacks={way} fail-command=*:1:-6"));
        let (sender, statuses) = std::sync::mpsc::channel();
        for sender in [sender.clone(), sender] {
            on_end(marker(rig.queue, &[]), move |status| sender.send(status).unwrap());
        }
        finish(rig.queue);
        assert_eq!(Vec::from_iter(statuses.iter().take(expected.len())), expected);
    }
}

#[test]
fn a_lost_context_fails_all_its_commands_and_calls() {
    let rig = Rig::new();
    let bystander = Rig::new();
    let gated = marker(rig.other, &[rig.gate()]);
    rig.control("context=lost fail-command=*");
    fill(rig.queue, rig.buffer, 7, &[]);
    assert_eq!(
        [finish(rig.queue), finish(rig.other), try_buffer(&rig).1],
        [CL_OUT_OF_RESOURCES, -9999, -9999]
    );
    assert!(status(gated) < 0);
    assert_eq!(cl!(clReleaseMemObject(rig.buffer)), 0);
    assert_eq!(read(bystander.queue, bystander.buffer), 1);
}

#[test]
fn an_allocation_fails_at_the_chosen_moment() {
    const NO_MEMORY: i32 = CL_MEM_OBJECT_ALLOCATION_FAILURE;
    let rig = Rig::new();
    rig.control("fail-allocation=2");
    assert_eq!([(); 3].map(|()| try_buffer(&rig).1), [0, NO_MEMORY, 0]);

    rig.control("allocate=enqueue fail-allocation=1");
    let buffer = try_buffer(&rig).0;
    let try_fill = || {
        cl!(clEnqueueFillBuffer(
            rig.queue,
            buffer,
            [7_u8].as_ptr().cast(),
            1,
            0,
            1,
            0,
            null(),
            null_mut()
        ))
    };
    assert_eq!([try_fill(), try_fill()], [NO_MEMORY, 0]);

    rig.control("allocate=run fail-allocation=1");
    let filled = fill(rig.queue, try_buffer(&rig).0, 7, &[]);
    assert_eq!([wait(filled), status(filled)], [DEPENDANT, NO_MEMORY]);
}

#[test]
fn a_budget_counts_live_memory() {
    let rig = Rig::new();
    rig.control(&format!("budget={}", 2 * LEN));
    let second = try_buffer(&rig).0;
    assert_eq!([rig.control("bytes"), rig.control("live=memory")], [2 * LEN as u64, 2]);
    assert!(try_buffer(&rig).0.is_null() && rig.svm(0).is_null());
    cl!(clReleaseMemObject(second));
    assert!(!rig.svm(0).is_null());
    assert_eq!([rig.control("live=memory"), rig.control("live=*")], [1, 4]);
}

#[test]
fn it_can_claim_to_be_a_gpu_with_memory_of_its_own() {
    if std::env::var("STRICT_DRIVER").as_deref() != Ok("gpu") {
        let mut child = std::process::Command::new(std::env::current_exe().unwrap());
        child.args([std::thread::current().name().unwrap(), "--exact"]).env("STRICT_DRIVER", "gpu");
        let output = child.output().unwrap();
        return assert!(String::from_utf8_lossy(&output.stdout).contains("1 passed"), "{output:?}");
    }
    let mut device = null_mut();
    assert_eq!(cl!(clGetDeviceIDs(platform(), CL_DEVICE_TYPE_GPU, 1, &mut device, null_mut())), 0);
    let mut is_unified = 1_u32;
    cl!(clGetDeviceInfo(
        device,
        CL_DEVICE_HOST_UNIFIED_MEMORY,
        4,
        (&raw mut is_unified).cast(),
        null_mut()
    ));
    assert_eq!(is_unified, 0);
}
