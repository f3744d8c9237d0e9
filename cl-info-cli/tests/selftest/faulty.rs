//! An OpenCL library over the machine's own. It has the fault that the variable `FAULT` names.

#![allow(non_snake_case)]

use std::ffi::{CStr, c_char, c_void};

type Raw = *mut c_void;

const CL_IMAGE_DEPTH: u32 = 0x1116;
const CL_OUT_OF_RESOURCES: i32 = -5;
const RTLD_NEXT: isize = -1;

unsafe extern "C" {
    fn dlsym(library: isize, name: *const c_char) -> Raw;
    fn atexit(handler: extern "C" fn()) -> i32;
    fn _exit(status: i32) -> !;
    fn clGetImageInfo(image: Raw, name: u32, room: usize, value: *mut usize, size: Raw) -> i32;
    fn clEnqueueMarkerWithWaitList(queue: Raw, count: u32, after: Raw, event: Raw) -> i32;
}

fn fault() -> String {
    std::env::var("FAULT").unwrap_or_default()
}

/// # Safety
/// The loader has a function of this name and type.
unsafe fn real<F>(name: &CStr) -> F {
    // SAFETY: passed on from the caller.
    unsafe { std::mem::transmute_copy(&dlsym(RTLD_NEXT, name.as_ptr())) }
}

extern "C" fn crash() {
    eprintln!("the driver's last words");
    std::process::abort();
}

/// Only a 3D image meets the fault, and not as it is zeroed, unless the fault is `refuse-all`.
#[unsafe(no_mangle)]
unsafe extern "system" fn clEnqueueFillImage(
    queue: Raw,
    image: Raw,
    color: Raw,
    origin: Raw,
    size: Raw,
    count: u32,
    after: Raw,
    event: Raw,
) -> i32 {
    type Fill = extern "system" fn(Raw, Raw, Raw, Raw, Raw, u32, Raw, Raw) -> i32;
    let mut depth = 0;
    // SAFETY: the arguments are the caller's, a colour has 16 bytes, and `depth` has room for the answer.
    unsafe {
        clGetImageInfo(image, CL_IMAGE_DEPTH, size_of::<usize>(), &mut depth, std::ptr::null_mut());
        match fault().as_str() {
            "refuse-all" => return CL_OUT_OF_RESOURCES,
            _ if depth == 0 || color.cast::<[u8; 16]>().read() == [0; 16] => {}
            "refuse" => return CL_OUT_OF_RESOURCES,
            "ignore" => return clEnqueueMarkerWithWaitList(queue, count, after, event),
            "crash" => crash(),
            "crash-at-exit" => drop(atexit(crash)),
            "exit" => _exit(0),
            "hang" => {
                std::fs::write(std::env::var("PID_FILE").unwrap(), std::process::id().to_string())
                    .unwrap();
                loop {
                    std::thread::park();
                }
            }
            _ => {}
        }
        real::<Fill>(c"clEnqueueFillImage")(queue, image, color, origin, size, count, after, event)
    }
}
