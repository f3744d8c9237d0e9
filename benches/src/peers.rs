//! One device, as each peer sees it.

use crate::Result;
use cl_info::Device;

pub fn opencl3_device(device: &Device) -> opencl3::device::Device {
    opencl3::device::Device::new(device.as_raw())
}

pub fn ocl_device(device: &Device) -> ocl::Device {
    // SAFETY: a root device stays valid.
    unsafe { ocl::core::DeviceId::from_raw(device.as_raw()) }.into()
}

/// All contenders share one context and one queue, so that none has better ones.
pub struct Shared {
    pub opencl3_context: opencl3::context::Context,
    pub opencl3_queue: opencl3::command_queue::CommandQueue,
    pub ocl_context: ocl::Context,
    pub ocl_queue: ocl::Queue,
    pub context: cl_info::Context,
    pub queue: cl_info::Queue,
}

impl Shared {
    pub fn new(device: &Device) -> Result<Self> {
        // ocl panics on a context with no properties.
        let platform =
            [cl_info::spec::ContextKey::PLATFORM.raw(), device.platform()?.as_raw() as isize, 0];
        let opencl3_context = opencl3::context::Context::from_devices(
            &[device.as_raw()],
            &platform,
            None,
            std::ptr::null_mut(),
        )?;
        // SAFETY: each handle is valid, and each adopter takes or is given a reference of its own.
        unsafe {
            let ocl_context: ocl::Context =
                ocl::core::Context::from_raw_copied_ptr(opencl3_context.get()).into();
            let ocl_queue = ocl::Queue::new(&ocl_context, ocl_device(device), None)?;
            let (context, queue) = (
                cl_info::Context::from_raw(opencl3_context.get())?,
                cl_info::Queue::from_raw(ocl_queue.as_ptr())?,
            );
            assert_eq!(ocl::ffi::clRetainCommandQueue(queue.as_raw()), 0);
            let opencl3_queue = opencl3::command_queue::CommandQueue::new(queue.as_raw(), 3);
            Ok(Self { opencl3_context, opencl3_queue, ocl_context, ocl_queue, context, queue })
        }
    }
}
