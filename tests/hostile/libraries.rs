//! OpenCL libraries that give their functions in unusual ways.

use crate::{child, mock};
use cl_info::spec::{QueueFlags, device::*};
use cl_info::{Context, DeviceQueue, Preferred, Priority, Queue};

/// Whether this process has the library that `kind` names. If not, the test has run in one that had.
fn has_library(kind: &str) -> bool {
    if !child::is_child() {
        // Other tests' threads must not read the environment while `start` writes it.
        mock::start();
        let folder = tempfile::tempdir().unwrap();
        let library = folder.path().join(format!("{kind}{}", std::env::consts::DLL_SUFFIX));
        let source = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/mock-library/src/lib.rs");
        crate::library::compile(source, &["--cfg", kind], &library);
        child::rerun(None, &[(mock::OTHER_LIBRARY, library.as_os_str())]);
    }
    child::is_child()
}

fn is_exported(name: &str) -> bool {
    let path = std::env::var_os(mock::OTHER_LIBRARY).unwrap();
    // SAFETY: this is our own library, and only an address is taken.
    unsafe { libloading::Library::new(path).unwrap().get::<*const ()>(name).is_ok() }
}

#[test]
fn a_pixel_phone_is_enabled_and_then_asked_for_each_function() {
    if !has_library("pixel") {
        return;
    }
    let driver = mock::device();
    assert!(!is_exported("clGetPlatformIDs") && is_exported("loadOpenCLPointer"));
    let root = cl_info::platforms().unwrap()[mock::GOOD].devices().unwrap().remove(0);
    assert_eq!(root.name().unwrap(), "Root");

    let device = driver.open();
    let queue = Queue::builder(&Context::new(&device).unwrap(), &device).build().unwrap();
    assert_eq!(queue.created_by(), Some("clCreateCommandQueueWithProperties"));
    assert_eq!(
        queue.flush().unwrap_err().to_string(),
        "the OpenCL library is too old to have clFlush"
    );
}

#[test]
fn a_1_2_loader_over_a_3_0_driver_makes_queues() {
    if !has_library("loader_1_2") {
        return;
    }
    const TOO_OLD: &str =
        "the OpenCL library is too old to have clCreateCommandQueueWithProperties";
    let driver = mock::device()
        .text(EXTENSIONS, "cl_khr_priority_hints")
        .bytes(DEVICE_ENQUEUE_CAPABILITIES, 3_u64.to_ne_bytes());
    assert!(!is_exported("clCreateCommandQueueWithProperties"));
    let device = driver.open();
    let context = Context::new(&device).unwrap();
    let builder = || Queue::builder(&context, &device).profiling(true);

    let queue = builder().priority(Preferred(Priority::High)).build().unwrap();
    assert_eq!(queue.properties().unwrap(), QueueFlags::PROFILING_ENABLE);
    let refusals = [
        queue.dropped()[0].clone(),
        builder().priority(Priority::High).build().unwrap_err(),
        DeviceQueue::builder(&context, &device).build().unwrap_err(),
    ];
    for error in refusals {
        assert!(error.is_unsupported() && error.to_string().contains(TOO_OLD), "{error:?}");
    }
    assert_eq!(*driver.requests.lock().unwrap(), [("flags", vec![0x1093, 2, 0])]);

    // The extension's function comes from the platform, past the loader.
    let driver =
        mock::device().text(EXTENSIONS, "cl_khr_priority_hints cl_khr_create_command_queue");
    let device = driver.open();
    let context = Context::new(&device).unwrap();
    Queue::builder(&context, &device).priority(Priority::High).build().unwrap();
    assert_eq!(*driver.requests.lock().unwrap(), [("khr", vec![0x1096, 1, 0])]);
}
