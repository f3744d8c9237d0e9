//! Queries made as C makes them, with none of the library's care.

use std::ffi::c_void;
use std::sync::LazyLock;

type GetInfo = unsafe extern "system" fn(*mut c_void, u32, usize, *mut c_void, *mut usize) -> i32;

/// The bytes, or `None` if the driver reports success and gives no size, or else the status.
pub fn answer(function: &str, handle: *mut c_void, param: u32) -> Result<Option<Vec<u8>>, i32> {
    static LOADER: LazyLock<libloading::Library> = LazyLock::new(|| {
        let name = match std::env::consts::OS {
            "windows" => "OpenCL.dll",
            "macos" => "/System/Library/Frameworks/OpenCL.framework/OpenCL",
            _ => "libOpenCL.so.1",
        };
        // SAFETY: the library under test has opened the same one.
        unsafe { libloading::Library::new(name) }.unwrap()
    });
    let checked = |status| if status == 0 { Ok(()) } else { Err(status) };
    // SAFETY: the caller names the get-info function for this handle, and the buffer has `size` bytes.
    unsafe {
        let get_info = LOADER.get::<GetInfo>(function).unwrap();
        let mut size = usize::MAX;
        checked(get_info(handle, param, 0, std::ptr::null_mut(), &mut size))?;
        if size == usize::MAX {
            return Ok(None);
        }
        let mut bytes = vec![0_u8; size];
        if size > 0 {
            checked(get_info(
                handle,
                param,
                size,
                bytes.as_mut_ptr().cast(),
                std::ptr::null_mut(),
            ))?;
        }
        Ok(Some(bytes))
    }
}
