//! Platforms, devices, contexts and queues on the real driver. Without one, every test fails.

#[path = "../support/child.rs"]
mod child;
#[path = "../support/device.rs"]
mod device;
#[cfg(all(feature = "compute", feature = "raw"))]
mod functions;
#[path = "../support/raw.rs"]
mod raw;
#[path = "../support/skip.rs"]
mod skip;
#[cfg(feature = "environment")]
mod sub_devices;

use cl_info::spec::{self, ContextKey, Family, QueueFlags, QueueProperties};
use cl_info::{
    Context, Device, DeviceQueue, ErrorKind, Preferred, Priority, Queue, Throttle, Version,
};
use device::device;
use skip::skip;
use std::sync::Barrier;

#[test]
fn first_discovery_from_eight_threads_at_once() {
    if !child::is_child() {
        let expected = format!("found {}", device().name().unwrap());
        return (0..10)
            .for_each(|_| assert_eq!(child::rerun(None, &[]).matches(&expected).count(), 8));
    }
    let start = Barrier::new(8);
    std::thread::scope(|scope| {
        for _ in 0..8 {
            scope.spawn(|| {
                start.wait();
                println!("found {}", device().name().unwrap());
            });
        }
    });
}

#[test]
fn a_wrong_name_among_the_quirks_is_an_error() {
    if !child::is_child() {
        child::rerun(None, &[("CL_INFO_QUIRKS", "none, +pocl, -no-such-fault".as_ref())]);
        return;
    }
    let error = cl_info::platforms().unwrap_err();
    let message = error.to_string();
    assert_eq!(error.kind(), ErrorKind::InvalidArgument);
    assert!(message.starts_with("CL_INFO_QUIRKS") && message.contains("no-such-fault"), "{error}");
}

/// The workaround for rusticl refuses a quote inside an option.
#[test]
#[cfg(feature = "compute")]
fn a_quirk_is_turned_on_and_off() {
    const QUIRK: &str = "options-are-split-at-quotes";
    if !child::is_child() {
        let rerun = |list: String| child::rerun(None, &[("CL_INFO_QUIRKS", list.as_ref())]);
        rerun(format!("+{QUIRK}"));
        if device().platform_info().name().unwrap() == "rusticl" {
            skip("rusticl aborts with that workaround off");
        } else {
            rerun(format!("+{QUIRK},-{QUIRK}"));
        }
        return;
    }
    let context = Context::new(&device()).unwrap();
    let built = cl_info::Program::from_source(&context, "kernel void k() {}", "-DX=\"1\"");
    let is_on = !std::env::var("CL_INFO_QUIRKS").unwrap().contains(",-");
    assert_eq!(built.is_err_and(|error| error.is_unsupported()), is_on);
}

#[test]
fn the_table_agrees_with_the_sizes_that_the_driver_returns() {
    let device = device();
    let families = [
        (spec::platform::Family::PARAMS, "clGetPlatformInfo", device.platform().unwrap().as_raw()),
        (spec::device::Family::PARAMS, "clGetDeviceInfo", device.as_raw()),
    ];
    let (mut checked, mut wrong) = (0, Vec::new());
    for (params, function, handle) in families {
        for param in params {
            let Ok(Some(bytes)) = raw::answer(function, handle, param.number()) else { continue };
            let (shape, layout) = (param.shape, cl_core::Layout::HOST);
            let fits = match shape.is_array() {
                true => {
                    bytes.len().is_multiple_of(shape.size(layout).max(shape.element_size(layout)))
                }
                false => bytes.len() == shape.size(layout),
            };
            checked += 1;
            wrong.extend((!fits).then_some((param.name(), bytes.len())));
        }
    }
    // PoCL and NVIDIA give the first at its draft size, and NVIDIA gives the second as text.
    let known = [
        ("CL_DEVICE_DEVICE_ENQUEUE_CAPABILITIES", 4),
        ("CL_DEVICE_OPENCL_C_NUMERIC_VERSION_KHR", 14),
    ];
    wrong.retain(|found| !known.contains(found));
    assert_eq!(wrong, []);
    assert!(checked > 100, "{checked}");
    assert!(device.device_enqueue_capabilities().is_ok());
}

#[test]
fn objects_refer_to_each_other() {
    let device = device();
    let platform = device.platform().unwrap();
    assert!(platform.devices().unwrap().contains(&device));
    assert_eq!(platform.is_replayed(), std::env::var_os("CL_REPLAY_PROFILE").is_some());
    assert_eq!(device.parent_device().unwrap(), None);

    let context = Context::new(&device).unwrap();
    assert_eq!(
        (context.devices().unwrap(), context.num_devices().unwrap()),
        (vec![device.clone()], 1)
    );
    assert_eq!(
        context.properties().unwrap().get(ContextKey::PLATFORM),
        Some(platform.as_raw().addr() as u64)
    );

    let queue = Queue::builder(&context, &device).profiling(true).build().unwrap();
    assert_eq!((queue.context().unwrap(), queue.device().unwrap()), (context, device));
    assert_eq!(queue.properties().unwrap(), QueueFlags::PROFILING_ENABLE);
    queue.flush().and_then(|()| queue.finish()).unwrap();
}

#[test]
fn adopting_takes_a_reference_of_its_own() {
    let device = device();
    let context = Context::new(&device).unwrap();
    let queue = Queue::builder(&context, &device).profiling(true).build().unwrap();
    let before = queue.reference_count().unwrap();
    // SAFETY: each handle is valid, or null.
    let adopted = unsafe {
        assert_eq!(Device::from_raw(device.as_raw()).unwrap(), device);
        assert_eq!(
            Context::from_raw(std::ptr::null_mut()).unwrap_err().kind(),
            ErrorKind::InvalidArgument
        );
        assert_eq!(
            DeviceQueue::from_raw(queue.as_raw()).unwrap_err().kind(),
            ErrorKind::InvalidArgument
        );
        Queue::from_raw(queue.as_raw()).unwrap()
    };
    assert_eq!(queue.reference_count().unwrap(), before + 1);
    // SAFETY: the handle is valid.
    drop(unsafe { Queue::from_raw(queue.as_raw()) }.unwrap());
    assert_eq!(queue.reference_count().unwrap(), before + 1);
    drop((queue, context));
    assert_eq!(
        adopted.granted().get(QueueProperties::PROPERTIES),
        Some(QueueFlags::PROFILING_ENABLE)
    );
}

#[test]
fn preferred_settings_always_give_a_queue_that_is_as_it_says() {
    let device = device();
    let context = Context::new(&device).unwrap();
    for (profiling, out_of_order) in [(false, false), (true, false), (false, true), (true, true)] {
        let queue = Queue::builder(&context, &device)
            .profiling(profiling)
            .out_of_order(Preferred(out_of_order))
            .priority(Preferred(Priority::High))
            .throttle(Preferred(Throttle::Low))
            .build()
            .unwrap();
        let granted = queue.granted();
        let flags = granted.get(QueueProperties::PROPERTIES).unwrap_or(QueueFlags::empty());
        assert_eq!(flags.contains(QueueFlags::PROFILING_ENABLE), profiling);
        let kept = [
            !out_of_order || flags.contains(QueueFlags::OUT_OF_ORDER_EXEC_MODE_ENABLE),
            granted.get(QueueProperties::PRIORITY_KHR).is_some(),
            granted.get(QueueProperties::THROTTLE_KHR).is_some(),
        ];
        assert_eq!(queue.dropped().len(), kept.iter().filter(|kept| !**kept).count());
        if device.api_version().unwrap() >= Version::new(3, 0, 0) && granted.as_slice() != [0] {
            let read_back = queue
                .properties_array()
                .unwrap()
                .0
                .iter()
                .flat_map(|(key, value)| [key.raw(), *value]);
            assert_eq!(read_back.chain([0]).collect::<Vec<_>>(), granted.as_slice());
        }
    }
}

/// PoCL 3.1 ends the process if asked for one.
#[test]
fn an_on_device_queue_is_made_or_called_unsupported() {
    let device = device();
    let context = Context::new(&device).unwrap();
    let capable = device.api_version().unwrap().major() >= 2
        && !device.device_enqueue_capabilities().unwrap().is_empty();
    match DeviceQueue::builder(&context, &device).device_default(true).size(16 << 10).build() {
        Ok(queue) => {
            assert!(capable && queue.size().unwrap() >= 16 << 10);
            assert_eq!(queue.device_default().unwrap(), Some(queue));
        }
        Err(error) => {
            assert!(!capable && error.is_unsupported(), "{error}");
            skip("the device has no on-device queues");
        }
    }
}

#[test]
#[cfg(feature = "profile")]
fn a_loaded_device_answers_as_the_live_one() {
    use cl_info::profile::Profile;
    let (live, folder) = (device(), tempfile::tempdir().unwrap());
    let path = folder.path().join("here.json");
    Profile::record().unwrap().save(&path).unwrap();
    let profile = Profile::load(&path).unwrap();
    let profile = profile.select(&device::place().parse().unwrap()).unwrap();
    let recorded = profile.devices().next().unwrap();
    let readings = live.readings().chain(live.platform_info().readings());
    for (live, recorded) in
        readings.zip(recorded.readings().chain(recorded.platform_info().readings()))
    {
        assert_eq!(format!("{:?}", live.value), format!("{:?}", recorded.value));
    }
}
