//! Listing platforms and devices, one thread at a time.

mod elevation;
mod installed;
mod loader;

pub use installed::Installed;
pub(crate) use installed::unloadable_drivers;
pub use loader::Loader;

use crate::loader::{Driver, Presence, call, process_lock};
use crate::quirks::exit;
use crate::spec::{DeviceType, Handle, Status};
use crate::{Error, ErrorKind, Result, sys};
use std::ffi::c_void;
use std::sync::OnceLock;

/// The most platforms, or devices on one platform, that a driver is believed to have.
const COUNT_LIMIT: u32 = 4096;

/// The list in `cell`, found on first use.
///
/// Drivers start up inside their first listing call, and some crash or find nothing if two threads
/// make it at once, even through two copies of this library. A failure is not kept.
pub(crate) fn once<T: Clone>(
    cell: &OnceLock<Vec<T>>,
    find: impl FnOnce() -> Result<Vec<T>>,
) -> Result<Vec<T>> {
    if let Some(found) = cell.get() {
        return Ok(found.clone());
    }
    exit::watch_this_process();
    let _presence = Presence::begin();
    let _alone = process_lock::DISCOVERY.lock();
    let found = cell.get().cloned().map_or_else(find, Ok)?;
    Ok(cell.get_or_init(|| found).clone())
}

pub(crate) fn platforms() -> Result<Vec<Handle>> {
    let found =
        list("clGetPlatformIDs", Status::PLATFORM_NOT_FOUND_KHR, &|room, handles, count| {
            // SAFETY: `list` passes room for `room` handles, or none.
            unsafe { call!(Driver::any()?, clGetPlatformIDs(room, handles, count)) }
        })?;
    if found.is_empty() { Err(installed::no_platform()) } else { Ok(found) }
}

/// # Safety
/// `platform` is a live platform.
pub(crate) unsafe fn devices(platform: sys::cl_platform_id) -> Result<Vec<Handle>> {
    let of_type = |device_type: u64| {
        list("clGetDeviceIDs", Status::DEVICE_NOT_FOUND, &|room, handles, count| {
            // SAFETY: the platform is live, and `list` passes room for `room` handles, or none.
            unsafe {
                call!(Driver::any()?, clGetDeviceIDs(platform, device_type, room, handles, count))
            }
        })
    };
    let mut found = of_type(sys::CL_DEVICE_TYPE_ALL.into())?;
    // "All" leaves out custom devices. Drivers before OpenCL 1.2 refuse their bit, and asking for them
    // alone would be an error in a driver's log wherever there are none.
    let every_type = DeviceType::all() - DeviceType::DEFAULT;
    let custom = of_type(every_type.bits()).unwrap_or_default();
    for handle in custom {
        if !found.contains(&handle) {
            found.push(handle);
        }
    }
    Ok(found)
}

fn list(
    function: &str,
    none_found: Status,
    call: &dyn Fn(u32, *mut *mut c_void, &mut u32) -> Result<()>,
) -> Result<Vec<Handle>> {
    let mut count = 0;
    match call(0, std::ptr::null_mut(), &mut count) {
        Err(error) if error.status() == Some(none_found) => return Ok(Vec::new()),
        outcome => outcome?,
    }
    if count > COUNT_LIMIT {
        let message = format!("{function}: expected a count of at most {COUNT_LIMIT}, got {count}");
        return Err(Error::new(ErrorKind::BadAnswer, message));
    }
    let mut handles = vec![std::ptr::null_mut(); count as usize];
    if count > 0 {
        call(count, handles.as_mut_ptr(), &mut count)?;
    }
    handles.truncate(count as usize);
    Ok(handles.iter().filter(|raw| !raw.is_null()).map(|raw| Handle::from_raw(*raw)).collect())
}
