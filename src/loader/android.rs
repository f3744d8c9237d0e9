//! Opening a library in Android's vendor namespace.
//!
//! A phone's OpenCL library belongs to its vendor. A process in the linker's default namespace, such
//! as one that an app has started, reaches it only through a function of the system's.

use libloading::os::unix::{Library, RTLD_LAZY, RTLD_LOCAL};
use std::ffi::{CString, OsStr, c_char, c_int, c_void};
use std::mem::ManuallyDrop;

/// The system's library that has the function.
pub(super) const SUPPORT_LIBRARY: &str = "libvndksupport.so";

type Load = unsafe extern "C" fn(name: *const c_char, flags: c_int) -> *mut c_void;

/// Opens `name` with the function in `support`, if both are there.
pub(super) fn open_in_vendor_namespace(
    support: &OsStr,
    name: &OsStr,
) -> Option<libloading::Library> {
    let name = CString::new(name.as_encoded_bytes()).ok()?;
    // SAFETY: it is the system's own library.
    let support = ManuallyDrop::new(unsafe { Library::new(support) }.ok()?);
    // SAFETY: that is the function's type, and the name ends with a NUL. An OpenCL library's
    // initialisers are as trusted as its functions.
    let handle = unsafe {
        support.get::<Load>("android_load_sphal_library").ok()?(
            name.as_ptr(),
            RTLD_LAZY | RTLD_LOCAL,
        )
    };
    // SAFETY: the handle is one of `dlopen`'s, and ours alone.
    (!handle.is_null()).then(|| unsafe { Library::from_raw(handle) }.into())
}
