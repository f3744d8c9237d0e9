//! An OpenCL library whose functions are supplied by the test that opens it, so that a test can
//! misbehave in ways that no loader would pass on.

#![allow(non_snake_case)]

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
    ($($name:ident($($argument:ident: $type:ty),*) -> $output:ty;)*) => {$(
        #[unsafe(no_mangle)]
        unsafe extern "system" fn $name($($argument: $type),*) -> $output {
            let function = LOOKUP.get().expect("`install` comes first")(stringify!($name));
            // SAFETY: the test supplies a function of this name's type.
            unsafe { std::mem::transmute::<*const (), unsafe fn($($type),*) -> $output>(function)($($argument),*) }
        }
    )*};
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
    clCreateCommandQueueWithProperties(context: Raw, device: Raw, list: *const u64, status: *mut i32) -> Raw;
    clRetainDevice(object: Raw) -> i32;
    clReleaseDevice(object: Raw) -> i32;
    clReleaseContext(object: Raw) -> i32;
    clReleaseCommandQueue(object: Raw) -> i32;
}
