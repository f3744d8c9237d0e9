//! As much of an OpenCL library as an environment needs, with a CPU and an Adreno. A context's
//! reference count is the last performance hint that it was given. Handles are small numbers.

#![allow(non_snake_case)]

use std::ffi::{CStr, c_char};
use std::sync::atomic::{AtomicU32, Ordering::SeqCst};

const CPU: usize = 1;
const ADRENO: usize = 2;
const CONTEXT: usize = 3;
const INVALID_VALUE: i32 = -30;

static HINT: AtomicU32 = AtomicU32::new(0);

fn answer<T: Copy>(items: &[T], room: usize, to: *mut T, count: Option<&mut usize>) -> i32 {
    if let Some(count) = count {
        *count = items.len();
    }
    if !to.is_null() {
        if room < items.len() {
            return INVALID_VALUE;
        }
        // SAFETY: the caller has that much room.
        unsafe { to.copy_from(items.as_ptr(), items.len()) };
    }
    0
}

fn list(handles: &[usize], room: u32, to: *mut usize, count: Option<&mut u32>) -> i32 {
    if let Some(count) = count {
        *count = handles.len() as u32;
    }
    answer(handles, room as usize, to, None)
}

extern "system" fn set_hint(context: usize, hint: u32) -> i32 {
    HINT.store(hint, SeqCst);
    if context == CONTEXT { 0 } else { INVALID_VALUE }
}

macro_rules! export {
    ($(fn $name:ident($($argument:tt: $type:ty),*) -> $result:ty $body:block)*) => {$(
        #[unsafe(no_mangle)]
        extern "system" fn $name($($argument: $type),*) -> $result $body
    )*};
}

export! {
    fn clGetPlatformIDs(room: u32, to: *mut usize, count: Option<&mut u32>) -> i32 {
        list(&[9], room, to, count)
    }
    fn clGetDeviceIDs(_: usize, _: u64, room: u32, to: *mut usize, count: Option<&mut u32>) -> i32 {
        list(&[CPU, ADRENO], room, to, count)
    }
    fn clGetPlatformInfo(_: usize, _: u32, _: usize, _: usize, _: usize) -> i32 {
        INVALID_VALUE
    }
    fn clGetDeviceInfo(device: usize, name: u32, room: usize, to: *mut u8, size: Option<&mut usize>) -> i32 {
        let bytes: &[u8] = match (name, device) {
            (0x1000, CPU) => &2_u64.to_ne_bytes(),
            (0x1000, _) => &4_u64.to_ne_bytes(),
            (0x102A, _) => &2_u64.to_ne_bytes(),
            (0x102B, CPU) => b"CPU\0",
            (0x102B, _) => b"Adreno(TM) 650\0",
            (0x102F, _) => b"OpenCL 1.2\0",
            (0x1030, _) => b"cl_qcom_perf_hint\0",
            _ => return INVALID_VALUE,
        };
        answer(bytes, room, to, size)
    }
    fn clCreateContext(_: usize, _: u32, _: usize, _: usize, _: usize, _: usize) -> usize {
        CONTEXT
    }
    fn clGetContextInfo(_: usize, _: u32, room: usize, to: *mut u8, size: Option<&mut usize>) -> i32 {
        answer(&HINT.load(SeqCst).to_ne_bytes(), room, to, size)
    }
    fn clCreateCommandQueue(_: usize, _: usize, flags: u64, _: usize) -> usize {
        0x100 + flags as usize
    }
    fn clGetCommandQueueInfo(queue: usize, _: u32, room: usize, to: *mut u8, size: Option<&mut usize>) -> i32 {
        answer(&(queue as u64 - 0x100).to_ne_bytes(), room, to, size)
    }
    fn clReleaseContext(_: usize) -> i32 {
        0
    }
    fn clReleaseCommandQueue(_: usize) -> i32 {
        0
    }
    fn clGetExtensionFunctionAddressForPlatform(_: usize, name: *const c_char) -> *const () {
        // SAFETY: the name ends with a NUL.
        let known = unsafe { CStr::from_ptr(name) } == c"clSetPerfHintQCOM";
        if known { set_hint as *const () } else { std::ptr::null() }
    }
}
