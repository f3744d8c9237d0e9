//! Keeping a plug-in loaded once it has used OpenCL.
//!
//! From then on, our threads, the callbacks that drivers hold and our exit handlers may run its code
//! at any time. So unloading it must leave it in memory.

/// Keeps the executable or shared library that holds this code loaded until the process ends.
#[cfg(unix)]
pub(super) fn this_module() {
    let Some(name) = super::open::file_at(this_module as *const _) else { return };
    // SAFETY: the name ends with a NUL, and only a module that is already loaded is opened. The
    // reference is never given back. For an executable the call fails, and its error is cleared.
    unsafe {
        if libc::dlopen(name.as_ptr(), libc::RTLD_LAZY | libc::RTLD_NOLOAD).is_null() {
            libc::dlerror();
        }
    }
}

/// Keeps the executable or DLL that holds this code loaded until the process ends.
#[cfg(windows)]
pub(super) fn this_module() {
    use std::ffi::c_void;
    const PIN: u32 = 1;
    const FROM_ADDRESS: u32 = 4;
    #[link(name = "kernel32")]
    unsafe extern "system" {
        fn GetModuleHandleExW(flags: u32, name: *const u16, module: *mut *mut c_void) -> i32;
    }
    let mut module = std::ptr::null_mut();
    // SAFETY: with that flag, the name is any address in the module.
    if unsafe { GetModuleHandleExW(PIN | FROM_ADDRESS, this_module as *const u16, &mut module) }
        == 0
    {
        log::warn!("this module must not be unloaded: {}", std::io::Error::last_os_error());
    }
}
