//! The smallest OpenCL driver that a loader accepts: one platform, one device, and no contexts.
//!
//! ```text
//! cargo build --example minimal_driver
//! OCL_ICD_VENDORS=$PWD/target/debug/examples/libminimal_driver.so clinfo --list
//! ```

use cl_info::driver::Answers;
use cl_info::spec::{DeviceType, Handle, Status, device, platform};
use opencl_sys::cl_icd::cl_icd_dispatch;
use std::ffi::{CStr, c_char, c_void};
use std::sync::LazyLock;

type Raw = *mut c_void;

/// The loader finds the dispatch table at the start of every object.
#[repr(C)]
struct Object<F> {
    dispatch: &'static cl_icd_dispatch,
    answers: Answers<F>,
}

static PLATFORM: LazyLock<Object<platform::Family>> = LazyLock::new(|| {
    let answers = Answers::builder()
        .set(platform::NAME, "Minimal platform".to_owned())
        .set(platform::VENDOR, "cl-info".to_owned())
        .set(platform::VERSION, "OpenCL 1.2 minimal".into())
        .set(platform::PROFILE, "EMBEDDED_PROFILE".to_owned())
        .set(platform::EXTENSIONS, "cl_khr_icd".into())
        .set(platform::ICD_SUFFIX_KHR, "MIN".to_owned());
    Object { dispatch: &DISPATCH, answers: answers.build().expect("these values hold no NUL") }
});

static DEVICE: LazyLock<Object<device::Family>> = LazyLock::new(|| {
    let cores = || std::thread::available_parallelism().map_or(1, |cores| cores.get() as u32);
    let answers = Answers::builder()
        .set(device::NAME, "Minimal device".to_owned())
        .set(device::DEVICE_TYPE, DeviceType::ACCELERATOR)
        .set(device::VERSION, "OpenCL 1.2 minimal".into())
        .set(device::PLATFORM, Handle::from_raw(handle(&PLATFORM)))
        .set(device::EXTENSIONS, "cl_khr_byte_addressable_store".into())
        // Every image limit now reads 0.
        .set(device::IMAGE_SUPPORT, false)
        .lazy(device::MAX_COMPUTE_UNITS, cores)
        .live(device::AVAILABLE, || false);
    // `missing` on the result lists what a finished 1.2 driver would have to add.
    Object { dispatch: &DISPATCH, answers: answers.build().expect("these values hold no NUL") }
});

unsafe extern "C" fn platform_info(
    _: Raw,
    name: u32,
    size: usize,
    value: Raw,
    out: *mut usize,
) -> i32 {
    // SAFETY: OpenCL requires valid pointers of the caller.
    unsafe { PLATFORM.answers.get_info(name, size, value, out) }
}

unsafe extern "C" fn device_info(
    _: Raw,
    name: u32,
    size: usize,
    value: Raw,
    out: *mut usize,
) -> i32 {
    // SAFETY: OpenCL requires valid pointers of the caller.
    unsafe { DEVICE.answers.get_info(name, size, value, out) }
}

// The rest is what any driver needs in order to be found.

static DISPATCH: LazyLock<cl_icd_dispatch> = LazyLock::new(|| {
    const SLOTS: usize = size_of::<cl_icd_dispatch>() / size_of::<usize>();
    extern "C" fn refuse() -> i32 {
        Status::INVALID_OPERATION.raw()
    }
    // SAFETY: every slot is a pointer that only C calls through, and C's convention lets a function
    // ignore its arguments. The slots that return no status and can be reached are replaced below.
    let refusing: cl_icd_dispatch =
        unsafe { std::mem::transmute([refuse as extern "C" fn() -> i32; SLOTS]) };
    cl_icd_dispatch {
        clGetPlatformInfo: Some(platform_info),
        clGetDeviceIDs: Some(device_ids),
        clGetDeviceInfo: Some(device_info),
        clCreateContext: Some(context),
        clCreateContextFromType: Some(context_from_type),
        clGetExtensionFunctionAddressForPlatform: Some(no_function),
        ..refusing
    }
});

fn handle<F>(object: &'static Object<F>) -> Raw {
    std::ptr::from_ref(object).cast_mut().cast()
}

unsafe fn list_one(object: Raw, room: u32, out: *mut Raw, count: *mut u32) -> i32 {
    // SAFETY: OpenCL requires null or valid pointers of the caller.
    unsafe {
        out.as_mut().filter(|_| room > 0).into_iter().for_each(|out| *out = object);
        count.as_mut().into_iter().for_each(|count| *count = 1);
    }
    0
}

unsafe extern "C" fn platform_ids(room: u32, out: *mut Raw, count: *mut u32) -> i32 {
    // SAFETY: passed on from the caller.
    unsafe { list_one(handle(&PLATFORM), room, out, count) }
}

unsafe extern "C" fn device_ids(
    _: Raw,
    kinds: u64,
    room: u32,
    out: *mut Raw,
    count: *mut u32,
) -> i32 {
    if !DeviceType::from_bits_retain(kinds)
        .intersects(DeviceType::ACCELERATOR | DeviceType::DEFAULT)
    {
        return Status::DEVICE_NOT_FOUND.raw();
    }
    // SAFETY: passed on from the caller.
    unsafe { list_one(handle(&DEVICE), room, out, count) }
}

type Notify = Option<unsafe extern "C" fn(*const c_char, *const c_void, usize, Raw)>;

unsafe extern "C" fn context(
    list: *const isize,
    _: u32,
    _: *const Raw,
    notify: Notify,
    data: Raw,
    status: *mut i32,
) -> Raw {
    // SAFETY: passed on from the caller.
    unsafe { context_from_type(list, 0, notify, data, status) }
}

unsafe extern "C" fn context_from_type(
    _: *const isize,
    _: u64,
    _: Notify,
    _: Raw,
    status: *mut i32,
) -> Raw {
    // SAFETY: OpenCL requires null or a valid pointer of the caller.
    if let Some(status) = unsafe { status.as_mut() } {
        *status = Status::DEVICE_NOT_AVAILABLE.raw();
    }
    std::ptr::null_mut()
}

extern "C" fn no_function(_: Raw, _: *const c_char) -> Raw {
    std::ptr::null_mut()
}

/// The one symbol that a loader looks for.
///
/// # Safety
/// `name` is a C string.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn clGetExtensionFunctionAddress(name: *const c_char) -> Raw {
    // SAFETY: passed on from the caller.
    match unsafe { CStr::from_ptr(name) }.to_bytes() {
        b"clIcdGetPlatformIDsKHR" => platform_ids as Raw,
        b"clGetPlatformInfo" => platform_info as Raw,
        _ => std::ptr::null_mut(),
    }
}
