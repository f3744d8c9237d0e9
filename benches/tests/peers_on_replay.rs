//! Other OpenCL libraries work on a replayed device.

#[path = "../../tests/support/child.rs"]
mod child;

use std::env::consts::{DLL_PREFIX, DLL_SUFFIX};

/// Runs the calling test again with the replay driver alone, and says whether this is that run.
fn under_replay() -> bool {
    if !child::is_child() {
        let library = std::env::current_exe()
            .unwrap()
            .with_file_name(format!("{DLL_PREFIX}cl_replay{DLL_SUFFIX}"));
        let vendors = tempfile::tempdir().unwrap();
        std::fs::write(vendors.path().join("replay.icd"), library.to_str().unwrap()).unwrap();
        let profile = concat!(env!("CARGO_MANIFEST_DIR"), "/../profiles/nvidia-h100.json");
        child::rerun(
            None,
            &[
                ("OCL_ICD_VENDORS", vendors.path().as_ref()),
                ("CL_REPLAY_PROFILE", profile.as_ref()),
            ],
        );
    }
    child::is_child()
}

#[test]
fn opencl3_finds_the_gpu_and_makes_a_queue() {
    use opencl3::command_queue::{CL_QUEUE_PROFILING_ENABLE, CommandQueue};
    use opencl3::device::{CL_DEVICE_TYPE_GPU, Device, get_all_devices};
    if under_replay() {
        let device = Device::new(get_all_devices(CL_DEVICE_TYPE_GPU).unwrap()[0]);
        assert_eq!(device.name().unwrap(), "NVIDIA H100 80GB HBM3");
        let context = opencl3::context::Context::from_device(&device).unwrap();
        let queue =
            CommandQueue::create_default_with_properties(&context, CL_QUEUE_PROFILING_ENABLE, 0)
                .unwrap();
        assert_eq!(
            (queue.properties().unwrap(), queue.device().unwrap()),
            (CL_QUEUE_PROFILING_ENABLE, device.id())
        );
    }
}

#[test]
fn ocl_finds_the_gpu_and_makes_a_queue() {
    if under_replay() {
        let platform = ocl::Platform::first().unwrap();
        let device = ocl::Device::first(platform).unwrap();
        assert_eq!(device.name().unwrap(), "NVIDIA H100 80GB HBM3");
        let context = ocl::Context::builder().platform(platform).devices(device).build().unwrap();
        let queue =
            ocl::Queue::new(&context, device, Some(ocl::flags::QUEUE_PROFILING_ENABLE)).unwrap();
        queue.finish().unwrap();
        assert_eq!(queue.device(), device);
    }
}
