//! The `raw` module on drivers with what no CPU driver has.

use crate::mock;
use cl_info::raw::{Functions, sys::*};
use cl_info::spec::{ContextProperties, Handle, device::*};
use cl_info::{Context, ErrorKind, Status};
use std::ptr::{null, null_mut, without_provenance_mut};

#[test]
fn an_extension_function_is_that_of_the_devices_platform() {
    let status = |platform| {
        let device = mock::device_on(platform).text(EXTENSIONS, "cl_khr_semaphore").open();
        // SAFETY: the mock does not look at the handle.
        let error =
            unsafe { Functions::new(&device).clReleaseSemaphoreKHR(null_mut()) }.unwrap_err();
        assert!(error.to_string().starts_with("clReleaseSemaphoreKHR failed with"), "{error}");
        error.status().unwrap()
    };
    let statuses = [mock::GOOD, mock::OLD, mock::GOOD].map(status);
    assert_eq!(statuses.map(Status::raw), [-6, -5, -6]);
}

#[test]
fn a_function_that_cannot_be_called_says_why() {
    let cause = |driver: &'static mock::Object, call: fn(&Functions) -> cl_info::Result<()>| {
        format!("{:?}", call(&Functions::new(&driver.open())).unwrap_err())
    };
    // SAFETY: it never reaches the driver.
    let semaphore = |cl: &Functions| unsafe { cl.clRetainSemaphoreKHR(null_mut()) };
    // SAFETY: as above.
    let pipe = |cl: &Functions| unsafe { cl.clCreatePipe(null_mut(), 0, 4, 4, null()) }.map(drop);
    let queue = |cl: &Functions| {
        // SAFETY: as above.
        unsafe { cl.clCreateCommandQueueWithProperties(null_mut(), null_mut(), null()) }.map(drop)
    };
    let causes = [
        cause(mock::device(), semaphore),
        cause(mock::device().text(EXTENSIONS, "cl_khr_semaphore"), semaphore),
        cause(mock::device(), pipe),
        cause(mock::device_on(mock::OLD), pipe),
        cause(mock::device().text(VERSION, "OpenCL 1.2"), queue),
    ];
    let expected = [
        "Unsupported: clRetainSemaphoreKHR needs cl_khr_semaphore, which the device does not list",
        "BadAnswer: the driver lists cl_khr_semaphore, but does not give clRetainSemaphoreKHR",
        "Unsupported: the OpenCL library is too old to have clCreatePipe",
        "Unsupported: clCreatePipe needs OpenCL 2.0, and the driver has OpenCL 1.2",
        "Unsupported: clCreateCommandQueueWithProperties needs OpenCL 2.0, and the device has OpenCL 1.2",
    ];
    assert_eq!(causes, expected);
}

#[test]
fn a_context_shares_buffers_with_opengl() {
    let handle = |address| Handle::from_raw(without_provenance_mut(address));
    let list = ContextProperties::new()
        .with(ContextProperties::GL_CONTEXT_KHR, handle(0x10))
        .with(ContextProperties::EGL_DISPLAY_KHR, handle(0x20));
    let devices = [mock::device().text(EXTENSIONS, "cl_khr_gl_sharing").open()];
    let cl = Functions::new(&devices[0]);
    // SAFETY: the mock looks at no handle of another API.
    unsafe {
        let context = Context::with_shared_handles(&devices, list).unwrap();
        let platform = devices[0].platform().unwrap().as_raw().addr() as u64;
        assert_eq!(mock::list_of(&context), [0x2008, 0x10, 0x2009, 0x20, 0x1084, platform, 0]);
        let share = |name| cl.clCreateFromGLBuffer(context.as_raw(), CL_MEM_READ_WRITE, name);
        assert_eq!(share(7).unwrap().addr(), 7);
        assert_eq!(share(0).unwrap_err().status(), Some(Status::INVALID_GL_OBJECT));

        let error = Context::with_shared_handles(&[mock::device().open()], list).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Unsupported);
    }
    assert!(cl.has("clCreateFromGLBuffer") && !cl.has("clCreateFromD3D11BufferKHR"));
}

#[test]
fn a_context_shares_buffers_with_direct3d() {
    let list = ContextProperties::new()
        .with(ContextProperties::D3D11_DEVICE_KHR, Handle::from_raw(without_provenance_mut(0x10)));
    let devices = [mock::device().text(EXTENSIONS, "cl_khr_d3d11_sharing").open()];
    let error = Context::with_properties(&devices, list).unwrap_err();
    assert!(error.to_string().contains("with_shared_handles"), "{error}");
    let (cl, resource) = (Functions::new(&devices[0]), without_provenance_mut(9));
    // SAFETY: the mock looks at no handle of another API.
    unsafe {
        let context = Context::with_shared_handles(&devices, list).unwrap();
        assert_eq!(mock::list_of(&context)[..2], [0x401D, 0x10]);
        let shared = cl.clCreateFromD3D11BufferKHR(context.as_raw(), CL_MEM_READ_ONLY, resource);
        assert_eq!(shared.unwrap().addr(), 9);
    }
}
