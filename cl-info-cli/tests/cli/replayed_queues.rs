//! The queue builder through a real loader, on devices that no driver here is like.

use crate::{PROGRAM, Saved, cl_info, edited_gpu, outcome, under_replay};
use cl_info::{Context, Device, DeviceQueue, Priority, Queue, Throttle};
use serde_json::json;

fn open() -> (Context, Device) {
    let device = cl_info::platforms().unwrap()[0].devices().unwrap().remove(0);
    (Context::new(&device).unwrap(), device)
}

/// The list as the driver received it.
fn received(queue: &Queue) -> Vec<(u64, u64)> {
    queue.properties_array().unwrap().0.iter().map(|(key, value)| (key.raw(), *value)).collect()
}

fn assert_hints_with_flags(function: &str) {
    let (context, device) = open();
    let builder = Queue::builder(&context, &device).profiling(true).out_of_order(true);
    let queue = builder.priority(Priority::High).throttle(Throttle::Low).build().unwrap();
    assert_eq!(queue.created_by(), Some(function));
    assert_eq!(received(&queue), [(0x1093, 3), (0x1096, 1), (0x1097, 4)]);
}

#[test]
fn hints_with_flags_on_a_3_0_device() {
    if under_replay(|| {
        edited_gpu(
            json!({}),
            json!({"CL_DEVICE_EXTENSIONS": ["cl_khr_priority_hints", "cl_khr_throttle_hints"]}),
        )
    }) {
        assert_hints_with_flags("clCreateCommandQueueWithProperties");
    }
}

#[test]
fn the_khr_function_on_a_1_2_device() {
    let extensions =
        ["cl_khr_priority_hints", "cl_khr_throttle_hints", "cl_khr_create_command_queue"];
    let device = json!({"CL_DEVICE_VERSION": "OpenCL 1.2 old", "CL_DEVICE_EXTENSIONS": extensions});
    if under_replay(|| edited_gpu(json!({"CL_PLATFORM_VERSION": "OpenCL 1.2 old"}), device)) {
        assert_hints_with_flags("clCreateCommandQueueWithPropertiesKHR");
    }
}

#[test]
fn intel_queue_families() {
    let family = |name, count| json!({"name": name, "count": count, "properties": ["CL_QUEUE_PROFILING_ENABLE"], "capabilities": []});
    let device = json!({"CL_DEVICE_EXTENSIONS": ["cl_intel_command_queue_families"],
                        "CL_DEVICE_QUEUE_FAMILY_PROPERTIES_INTEL": [family("ccs", 1), family("bcs", 4)]});
    if under_replay(|| edited_gpu(json!({}), device)) {
        let (context, device) = open();
        let queue =
            Queue::builder(&context, &device).profiling(true).family_intel((1, 3)).build().unwrap();
        assert_eq!((queue.family_intel().unwrap(), queue.index_intel().unwrap()), (1, 3));
        assert!(
            Queue::builder(&context, &device)
                .family_intel((0, 1))
                .build()
                .unwrap_err()
                .is_unsupported()
        );
    }
}

#[test]
fn arm_keys() {
    let device = json!({"CL_DEVICE_EXTENSIONS": ["cl_arm_job_slot_selection", "cl_arm_scheduling_controls"],
                        "CL_DEVICE_JOB_SLOTS_ARM": 6, "CL_DEVICE_SCHEDULING_CONTROLS_CAPABILITIES_ARM": ["0x89"]});
    if under_replay(|| edited_gpu(json!({}), device)) {
        let (context, device) = open();
        let builder = Queue::builder(&context, &device).job_slot_arm(2).kernel_batching_arm(false);
        let queue = builder.deferred_flush_arm(true).compute_unit_limit_arm(4).build().unwrap();
        assert_eq!(received(&queue), [(0x41E1, 2), (0x41E7, 0), (0x41EC, 1), (0x41F3, 4)]);
    }
}

#[test]
fn references_are_counted_and_a_device_has_one_default_queue() {
    let device = json!({"CL_DEVICE_DEVICE_ENQUEUE_CAPABILITIES": ["CL_DEVICE_QUEUE_SUPPORTED"], "CL_DEVICE_QUEUE_ON_DEVICE_PROPERTIES": ["0x3"],
                        "CL_DEVICE_QUEUE_ON_DEVICE_PREFERRED_SIZE": 512, "CL_DEVICE_QUEUE_ON_DEVICE_MAX_SIZE": 1024});
    if under_replay(|| edited_gpu(json!({}), device)) {
        let (context, device) = open();
        let host = Queue::builder(&context, &device).build().unwrap();
        assert_eq!((context.reference_count().unwrap(), host.device_default().unwrap()), (2, None));
        assert_eq!(host.size().unwrap_err().status(), Some(cl_info::Status::INVALID_COMMAND_QUEUE));

        let [first, second] = [(); 2].map(|()| {
            DeviceQueue::builder(&context, &device).device_default(true).build().unwrap()
        });
        assert_eq!(
            (&first, first.reference_count().unwrap(), first.size().unwrap()),
            (&second, 2, 512)
        );
        assert_eq!(host.device_default().unwrap().as_ref(), Some(&first));
        drop((host, first, second));
        assert_eq!(context.reference_count().unwrap(), 1);
    }
}

#[test]
fn the_command_fails_on_a_missing_hint_or_drops_it() {
    let saved = Saved::new(edited_gpu(
        json!({}),
        json!({"CL_DEVICE_EXTENSIONS": ["cl_khr_throttle_hints"]}),
    ));
    let run = |extra: &[&str]| {
        outcome(
            cl_info(&[
                "replay",
                saved.path(),
                "--",
                PROGRAM,
                "queue",
                "--priority",
                "high",
                "--throttle",
                "medium",
            ])
            .args(extra),
        )
    };
    let missing =
        "CL_QUEUE_PRIORITY_KHR needs cl_khr_priority_hints, which the device does not list\n";
    assert_eq!(run(&[]), (1, String::new(), format!("error: {missing}")));
    assert!(
        run(&["--prefer"]).1.ends_with(&format!("Words   [0x1097, 0x2, 0x0]\nDropped {missing}"))
    );
}

/// A real 1.0 driver has empty slots for these, and replay would answer `CL_INVALID_OPERATION`.
#[test]
fn functions_newer_than_the_platform_are_not_called() {
    let version = "OpenCL 1.0 old";
    if under_replay(|| {
        edited_gpu(json!({"CL_PLATFORM_VERSION": version}), json!({"CL_DEVICE_VERSION": version}))
    }) {
        let (context, device) = open();
        assert!(device.platform().unwrap().is_replayed());
        let queue = Queue::builder(&context, &device).build().unwrap();
        queue.finish().unwrap();
        let marker = queue.marker().unwrap_err().to_string();
        assert!(marker.starts_with("clEnqueueMarker failed"), "{marker}");
        let barrier = queue.barrier().unwrap_err();
        assert!(barrier.is_unsupported());
        assert_eq!(
            barrier.to_string(),
            "clEnqueueBarrierWithWaitList needs OpenCL 1.2, and the driver has OpenCL 1.0"
        );
        assert!(cl_info::event::UserEvent::new(&context).unwrap_err().is_unsupported());
    }
}
