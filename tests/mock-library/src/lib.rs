//! An OpenCL library whose functions are supplied by the test that opens it, so that a test can
//! misbehave in ways that no loader would pass on.
//!
//! Tests also compile it as two other libraries. `--cfg loader_1_2` leaves out what OpenCL 2.0 added.
//! With `--cfg pixel` it is a Pixel phone's, which exports no OpenCL function.

#![allow(non_snake_case, unexpected_cfgs)]

use std::ffi::{c_char, c_void};
use std::sync::OnceLock;

type Raw = *mut c_void;

/// Finds the test's function of a given name.
type Lookup = fn(&str) -> *const ();

static LOOKUP: OnceLock<Lookup> = OnceLock::new();

/// Sets where calls go.
#[unsafe(no_mangle)]
pub fn install(lookup: Lookup) {
    LOOKUP.get_or_init(|| lookup);
}

macro_rules! forward {
    ($($(#[$only:meta])? $name:ident($($argument:ident: $type:ty),*) -> $output:ty;)*) => {$(
        $(#[$only])?
        #[cfg_attr(not(pixel), unsafe(no_mangle))]
        unsafe extern "system" fn $name($($argument: $type),*) -> $output {
            let function = LOOKUP.get().expect("`install` comes first")(stringify!($name));
            // SAFETY: the test supplies a function of this name's type.
            unsafe { std::mem::transmute::<*const (), unsafe fn($($type),*) -> $output>(function)($($argument),*) }
        })*

        #[cfg(pixel)]
        #[unsafe(no_mangle)]
        unsafe extern "C" fn loadOpenCLPointer(name: *const c_char) -> Raw {
            // SAFETY: the caller passes a C string.
            match ENABLED.get().and(unsafe { std::ffi::CStr::from_ptr(name) }.to_str().ok()) {
                $(Some(stringify!($name)) => $name as Raw,)*
                _ => std::ptr::null_mut(),
            }
        }
    };
}

#[cfg(pixel)]
static ENABLED: OnceLock<()> = OnceLock::new();

#[cfg(pixel)]
#[unsafe(no_mangle)]
extern "C" fn enableOpenCL() {
    ENABLED.set(()).expect("it is enabled once");
}

/// The clock of a Mac with Apple's processor.
#[cfg(target_os = "linux")]
#[unsafe(no_mangle)]
extern "C" fn mach_timebase_info(tick: &mut [u32; 2]) -> i32 {
    *tick = [125, 3];
    0
}

forward! {
    clGetPlatformIDs(room: u32, out: *mut Raw, count: *mut u32) -> i32;
    clGetDeviceIDs(platform: Raw, kinds: u64, room: u32, out: *mut Raw, count: *mut u32) -> i32;
    clGetPlatformInfo(object: Raw, name: u32, size: usize, value: Raw, out: *mut usize) -> i32;
    clGetDeviceInfo(object: Raw, name: u32, size: usize, value: Raw, out: *mut usize) -> i32;
    clGetContextInfo(object: Raw, name: u32, size: usize, value: Raw, out: *mut usize) -> i32;
    clGetCommandQueueInfo(object: Raw, name: u32, size: usize, value: Raw, out: *mut usize) -> i32;
    clGetExtensionFunctionAddressForPlatform(platform: Raw, name: *const c_char) -> Raw;
    clCreateContext(list: *const isize, count: u32, devices: *const Raw, notify: Raw, data: Raw, status: *mut i32) -> Raw;
    clCreateCommandQueue(context: Raw, device: Raw, flags: u64, status: *mut i32) -> Raw;
    #[cfg(not(loader_1_2))]
    clCreateCommandQueueWithProperties(context: Raw, device: Raw, list: *const u64, status: *mut i32) -> Raw;
    clCreateSubDevices(parent: Raw, list: *const isize, room: u32, out: *mut Raw, count: *mut u32) -> i32;
    clRetainDevice(object: Raw) -> i32;
    clReleaseDevice(object: Raw) -> i32;
    clGetEventInfo(object: Raw, name: u32, size: usize, value: Raw, out: *mut usize) -> i32;
    clGetEventProfilingInfo(object: Raw, name: u32, size: usize, value: Raw, out: *mut usize) -> i32;
    clRetainEvent(object: Raw) -> i32;
    clReleaseEvent(object: Raw) -> i32;
    clRetainContext(object: Raw) -> i32;
    clReleaseContext(object: Raw) -> i32;
    clReleaseCommandQueue(object: Raw) -> i32;
}
