//! An OpenCL library over the machine's own, whose launches succeed and give no event.

use std::ffi::{c_char, c_void};

type Raw = *mut c_void;
type Launch = extern "system" fn(Raw, Raw, u32, Raw, Raw, Raw, u32, Raw, Raw) -> i32;

const RTLD_NEXT: isize = -1;

unsafe extern "C" {
    fn dlsym(library: isize, name: *const c_char) -> Launch;
}

#[unsafe(export_name = "clEnqueueNDRangeKernel")]
extern "system" fn launch(
    queue: Raw,
    kernel: Raw,
    axes: u32,
    offset: Raw,
    global: Raw,
    local: Raw,
    count: u32,
    list: Raw,
    _event: Raw,
) -> i32 {
    // SAFETY: the loader has a function of this name and type.
    let real = unsafe { dlsym(RTLD_NEXT, c"clEnqueueNDRangeKernel".as_ptr()) };
    real(queue, kernel, axes, offset, global, local, count, list, std::ptr::null_mut())
}
