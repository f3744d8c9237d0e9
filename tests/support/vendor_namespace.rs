//! Stands in for Android's `libvndksupport.so`. Its namespace is the folder `vendor` beside it.
//! A copy in that folder is also as much of an OpenCL library as it takes to be chosen.

use std::ffi::{CStr, CString, c_char, c_int, c_void};
use std::path::Path;

unsafe extern "C" {
    fn dladdr(address: *const c_void, info: *mut [*const c_char; 4]) -> c_int;
    fn dlopen(name: *const c_char, flags: c_int) -> *mut c_void;
}

#[unsafe(no_mangle)]
unsafe extern "C" fn android_load_sphal_library(name: *const c_char, flags: c_int) -> *mut c_void {
    static HERE: u8 = 0;
    let mut info = [std::ptr::null(); 4];
    // SAFETY: the address is in this file, so the first field is its name. The caller passes a C string.
    let [this, name] = unsafe {
        dladdr((&raw const HERE).cast(), &mut info);
        [info[0], name].map(|text| Path::new(CStr::from_ptr(text).to_str().unwrap()))
    };
    let path = CString::new(this.with_file_name("vendor").join(name).to_str().unwrap()).unwrap();
    // SAFETY: the name ends with a NUL.
    unsafe { dlopen(path.as_ptr(), flags) }
}

#[unsafe(export_name = "clGetPlatformIDs")]
extern "C" fn no_platforms() -> i32 {
    -1001
}
