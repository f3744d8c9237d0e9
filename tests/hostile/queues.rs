//! The exact list and function that reach the driver.

use crate::allocations::allocations_in;
use crate::mock::{self, Object};
use cl_info::spec::{ContextProperties, Handle, QueueFlags, QueueProperties, device::*};
use cl_info::{
    Context, DeviceQueue, ErrorKind, Preferred, Priority, Queue, QueueBuilder, Result, Status,
    Throttle,
};
use std::sync::atomic::Ordering::SeqCst;

const HINTS: &str = "cl_khr_priority_hints cl_khr_throttle_hints";

type Request = (&'static str, Vec<u64>);

/// The outcome, and all that the driver was asked.
fn build(
    driver: &'static Object,
    settings: impl FnOnce(QueueBuilder<'_>) -> QueueBuilder<'_>,
) -> (Result<Queue>, Vec<Request>) {
    let device = driver.open();
    let context = Context::new(&device).unwrap();
    let queue = settings(Queue::builder(&context, &device)).build();
    (queue, std::mem::take(&mut driver.requests.lock().unwrap()))
}

#[track_caller]
fn assert_stopped<T: std::fmt::Debug>((queue, requests): (Result<T>, Vec<Request>), cause: &str) {
    let error = queue.unwrap_err();
    assert!(error.is_unsupported() && error.to_string().contains(cause), "{error:?}");
    assert_eq!(requests, []);
}

#[test]
fn every_combination_of_flags_and_hints_on_every_entry_point() {
    let priorities =
        [None, Some((Priority::High, 1)), Some((Priority::Medium, 2)), Some((Priority::Low, 4))];
    let throttles =
        [None, Some((Throttle::High, 1)), Some((Throttle::Medium, 2)), Some((Throttle::Low, 4))];
    let with_khr = format!("{HINTS} cl_khr_create_command_queue");
    let drivers = [
        ("core", mock::device().text(EXTENSIONS, &with_khr)),
        ("khr", mock::device().text(VERSION, "OpenCL 1.2").text(EXTENSIONS, &with_khr)),
        ("khr", mock::device_on(mock::OLD).text(EXTENSIONS, &with_khr)),
        ("flags", mock::device_on(mock::OLD).text(VERSION, "OpenCL 1.1").text(EXTENSIONS, HINTS)),
    ];
    for (function, driver) in drivers {
        for case in 0..64 {
            let (flags, priority, throttle) =
                (case as u64 % 4, priorities[case / 4 % 4], throttles[case / 16]);
            let outcome = build(driver, |mut builder| {
                builder = throttle.iter().fold(builder, |builder, level| builder.throttle(level.0));
                builder = priority.iter().fold(builder, |builder, level| builder.priority(level.0));
                builder.out_of_order(flags & 1 != 0).profiling(flags & 2 != 0)
            });
            if function == "flags" && case >= 4 {
                assert_stopped(outcome, "needs OpenCL 2.0 or cl_khr_create_command_queue");
                continue;
            }
            let pairs = [
                (flags != 0 || function == "flags").then_some([0x1093, flags]),
                priority.map(|level| [0x1096, level.1]),
                throttle.map(|level| [0x1097, level.1]),
            ];
            let expected: Vec<u64> = pairs.into_iter().flatten().flatten().chain([0]).collect();
            assert!(outcome.0.unwrap().dropped().is_empty());
            assert_eq!(outcome.1, [(function, expected)]);
        }
        assert_eq!(driver.live_queues.load(SeqCst), 0);
    }
}

fn vendor_device() -> &'static Object {
    let family = |flags: u64, count: u32| {
        let mut record = [&flags.to_ne_bytes()[..], &[0; 8], &count.to_ne_bytes(), b"ccs"].concat();
        record.resize(84_usize.next_multiple_of(align_of::<u64>()), 0);
        record
    };
    let extensions = "cl_intel_command_queue_families cl_arm_job_slot_selection cl_arm_scheduling_controls \
                      cl_intel_exec_by_local_thread cl_intel_queue_no_sync_operations";
    mock::device()
        .text(EXTENSIONS, extensions)
        .bytes(QUEUE_FAMILY_PROPERTIES_INTEL, [family(0, 1), family(3, 4)].concat())
        .bytes(JOB_SLOTS_ARM, 0b101_u32.to_ne_bytes())
        .bytes(SCHEDULING_CONTROLS_CAPABILITIES_ARM, (1_u64 | 8 | 128).to_ne_bytes())
        .bytes(MAX_COMPUTE_UNITS, 8_u32.to_ne_bytes())
        .bytes(DRIVER_VERSION_INTEL, 0x454E_4831_u32.to_ne_bytes())
        .bytes(SLICE_COUNT_INTEL, 2_usize.to_ne_bytes())
}

type Setter = for<'a> fn(QueueBuilder<'a>) -> QueueBuilder<'a>;

/// Each vendor setting, with the flag or pairs that it adds and what a plain device lacks for it.
const VENDOR: [(Setter, u64, &[u64], &str); 9] = [
    (|b| b.thread_local_intel(true), 1 << 31, &[], "cl_intel_exec_by_local_thread"),
    // SAFETY: the mock runs no commands.
    (|b| unsafe { b.no_sync_intel(true) }, 1 << 29, &[], "cl_intel_queue_no_sync_operations"),
    (|b| b.family_intel((1, 3)), 0, &[0x418C, 1, 0x418D, 3], "cl_intel_command_queue_families"),
    (|b| b.job_slot_arm(2), 0, &[0x41E1, 2], "cl_arm_job_slot_selection"),
    (|b| b.kernel_batching_arm(false), 0, &[0x41E7, 0], "cl_arm_scheduling_controls"),
    (|b| b.deferred_flush_arm(true), 0, &[0x41EC, 1], "cl_arm_scheduling_controls"),
    (|b| b.compute_unit_limit_arm(8), 0, &[0x41F3, 8], "cl_arm_scheduling_controls"),
    (|b| b.slice_count_intel(2), 0, &[0x10021, 2], "Intel's GPU driver"),
    (|b| b.counters_intel(true), 0, &[0x425E, 1, 0x425F, 0], "Intel's GPU driver"),
];

#[test]
fn every_combination_of_vendor_settings() {
    let driver = vendor_device();
    for case in 0..1 << VENDOR.len() {
        let chosen: Vec<_> = VENDOR
            .iter()
            .enumerate()
            .filter(|(bit, _)| case >> bit & 1 == 1)
            .map(|pair| pair.1)
            .collect();
        let (queue, requests) = build(driver, |builder| {
            chosen.iter().fold(builder.profiling(true), |builder, row| row.0(builder))
        });
        let flags = chosen.iter().fold(2, |flags, row| flags | row.1);
        let expected: Vec<u64> = [0x1093, flags]
            .into_iter()
            .chain(chosen.iter().flat_map(|row| row.2.to_vec()))
            .chain([0])
            .collect();
        assert_eq!(queue.unwrap().granted().as_slice(), expected);
        assert_eq!(requests, [("core", expected)]);
    }
}

#[test]
fn what_the_device_lacks_never_reaches_the_driver() {
    for (setter, _, _, missing) in VENDOR {
        assert_stopped(build(mock::device(), setter), missing);
    }
    assert_stopped(build(mock::device(), |b| b.priority(Priority::Low)), "cl_khr_priority_hints");
    assert_stopped(build(mock::device(), |b| b.throttle(Throttle::Low)), "cl_khr_throttle_hints");
    let in_order = mock::device().bytes(QUEUE_ON_HOST_PROPERTIES, 2_u64.to_ne_bytes());
    assert_stopped(
        build(in_order, |b| b.out_of_order(true)),
        "CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE is not among",
    );

    let out_of_range: [(Setter, &str); 8] = [
        (|b| b.family_intel((2, 0)), "the device has 2 families"),
        (|b| b.family_intel((1, 4)), "family 1 has 4 queues"),
        (|b| b.family_intel((0, 0)).profiling(true), "flags of queue family 0"),
        (|b| b.job_slot_arm(1), "job slots are 0b101"),
        (|b| b.job_slot_arm(64), "job slots are 0b101"),
        (|b| b.compute_unit_limit_arm(0), "takes 1 to 8"),
        (|b| b.compute_unit_limit_arm(9), "takes 1 to 8"),
        (|b| b.slice_count_intel(3), "takes 0 to 2"),
    ];
    for (setter, cause) in out_of_range {
        assert_stopped(build(vendor_device(), setter), cause);
    }
    let batching_only =
        vendor_device().bytes(SCHEDULING_CONTROLS_CAPABILITIES_ARM, 1_u64.to_ne_bytes());
    assert_stopped(
        build(batching_only, |b| b.deferred_flush_arm(true)),
        "CL_DEVICE_SCHEDULING_DEFERRED_FLUSH_ARM",
    );
}

#[test]
fn a_preferred_setting_that_is_unsupported_is_dropped_unsent() {
    let driver = mock::device().text(EXTENSIONS, "cl_khr_throttle_hints");
    let (queue, requests) =
        build(driver, |b| b.priority(Preferred(Priority::High)).throttle(Preferred(Throttle::Low)));
    let queue = queue.unwrap();
    assert_eq!(requests, [("core", vec![0x1097, 4, 0])]);
    assert_eq!(queue.granted().get(QueueProperties::THROTTLE_KHR), Some(Throttle::Low));
    assert_eq!(queue.granted().get(QueueProperties::PRIORITY_KHR), None);
    assert!(
        matches!(queue.dropped(), [reason] if reason.to_string().contains("cl_khr_priority_hints"))
    );
}

#[test]
fn a_driver_may_refuse_together_what_it_takes_alone() {
    let driver = mock::device().text(EXTENSIONS, HINTS);
    *driver.verdict.lock().unwrap() =
        Some(Box::new(|list| if list[0] == 0x1093 && list.len() > 3 { -35 } else { 0 }));

    let queue = build(driver, |b| b.profiling(true).priority(Preferred(Priority::High))).0.unwrap();
    assert_eq!(queue.granted().as_slice(), [0x1093, 2, 0]);
    assert_eq!(queue.dropped()[0].status(), Some(Status::INVALID_QUEUE_PROPERTIES));
    let other = build(driver, |b| {
        b.profiling(Preferred(true)).priority(Priority::High).throttle(Preferred(Throttle::Low))
    });
    assert_eq!(other.0.unwrap().granted().as_slice(), [0x1096, 1, 0x1097, 4, 0]);
    assert_eq!(driver.live_queues.load(SeqCst), 1);

    let (refused, requests) = build(driver, |b| {
        b.profiling(true).out_of_order(Preferred(false)).priority(Priority::High)
    });
    assert_eq!(requests.len(), 1);
    assert_eq!(
        refused.unwrap_err().to_string(),
        "creating a queue with [CL_QUEUE_PROPERTIES, CL_QUEUE_PROFILING_ENABLE, CL_QUEUE_PRIORITY_KHR, \
         CL_QUEUE_PRIORITY_HIGH_KHR, 0]: clCreateCommandQueueWithProperties failed with CL_INVALID_QUEUE_PROPERTIES (-35)"
    );
}

#[test]
fn a_flag_that_the_driver_ignores_is_not_called_granted() {
    let driver = mock::device();
    *driver.verdict.lock().unwrap() = Some(Box::new(|_| mock::DROP_FLAGS));
    assert_eq!(build(driver, |b| b.profiling(true)).0.unwrap_err().kind(), ErrorKind::BadAnswer);
    assert_eq!(
        build(driver, |b| b.profiling(Preferred(true))).0.unwrap().granted().as_slice(),
        [0]
    );
}

#[test]
fn on_device_queues() {
    let capable = || {
        mock::device()
            .bytes(DEVICE_ENQUEUE_CAPABILITIES, 1_u64.to_ne_bytes())
            .bytes(QUEUE_ON_DEVICE_PROPERTIES, 3_u64.to_ne_bytes())
            .bytes(QUEUE_ON_DEVICE_MAX_SIZE, 4096_u32.to_ne_bytes())
    };
    let build = |driver: &'static Object, profiling, default, size: Option<u32>| {
        let device = driver.open();
        let context = Context::new(&device).unwrap();
        let builder =
            DeviceQueue::builder(&context, &device).profiling(profiling).device_default(default);
        let queue = size.into_iter().fold(builder, |builder, size| builder.size(size)).build();
        (queue, std::mem::take(&mut *driver.requests.lock().unwrap()))
    };
    for (profiling, default, flags) in
        [(false, false, 5), (true, false, 7), (false, true, 13), (true, true, 15)]
    {
        assert_eq!(
            build(capable(), profiling, default, None).1,
            [("core", vec![0x1093, flags, 0])]
        );
        assert_eq!(
            build(capable(), profiling, default, Some(4096)).1,
            [("core", vec![0x1093, flags, 0x1094, 4096, 0])]
        );
    }
    assert_stopped(build(capable(), false, false, Some(4097)), "takes 1 to 4096");
    assert_stopped(
        build(capable().text(VERSION, "OpenCL 1.2"), false, false, None),
        "needs OpenCL 2.0",
    );
    let incapable = || capable().bytes(DEVICE_ENQUEUE_CAPABILITIES, [0; 4]);
    assert_stopped(build(incapable(), false, false, None), "CL_DEVICE_QUEUE_SUPPORTED");
    assert!(build(incapable().text(VERSION, "OpenCL 2.1"), false, false, None).0.is_ok());
}

#[test]
fn contexts_refuse_what_cannot_work() {
    let (device, other, foreign) =
        (mock::device().open(), mock::device().open(), mock::device_on(mock::OLD).open());
    let kind = |devices: &[_], list| Context::with_properties(devices, list).unwrap_err().kind();
    let (plain, alone) = (ContextProperties::new(), std::slice::from_ref(&device));
    assert_eq!(kind(&[], plain), ErrorKind::InvalidArgument);
    assert_eq!(kind(&[device.clone(), foreign], plain), ErrorKind::InvalidArgument);
    assert_eq!(
        kind(alone, plain.with(ContextProperties::TERMINATE_KHR, true)),
        ErrorKind::Unsupported
    );
    let pointer = Handle::from_raw(std::ptr::dangling_mut());
    assert_eq!(
        kind(alone, plain.with(ContextProperties::GL_CONTEXT_KHR, pointer)),
        ErrorKind::InvalidArgument
    );
    let outside = Queue::builder(&Context::new(&device).unwrap(), &other).build();
    assert_eq!(outside.unwrap_err().kind(), ErrorKind::InvalidArgument);
}

#[test]
fn a_list_holds_each_key_once_and_needs_no_heap() {
    let made = allocations_in(|| {
        let list = QueueProperties::new()
            .with(QueueProperties::PRIORITY_KHR, Priority::Low)
            .with(QueueProperties::PROPERTIES, QueueFlags::PROFILING_ENABLE)
            .with(QueueProperties::PRIORITY_KHR, Priority::High);
        assert_eq!(list.as_slice(), [0x1096, 1, 0x1093, 2, 0]);
    });
    assert_eq!(made, 0);
}
