//! Entry points for platforms and devices.

use crate::boundary::{self, Outcome, Raw, Request, get_info, text};
use crate::machine::{self, Device, Platform};
use crate::queue;
use cl_info::{DeviceType, Status};
use std::ffi::c_char;

get_info!(recorded_platform_info, machine::platform);
get_info!(device_info, machine::device);

/// The one parameter of our own, which tells a program that the platform is replayed.
const IS_REPLAY: u32 = 0x5250_4C59;

pub unsafe extern "C" fn platform_info(
    platform: Raw,
    param: u32,
    size: usize,
    value: Raw,
    size_out: *mut usize,
) -> i32 {
    if param != IS_REPLAY {
        // SAFETY: passed on from the caller.
        return unsafe { recorded_platform_info(platform, param, size, value, size_out) };
    }
    // SAFETY: OpenCL requires valid pointers of the caller.
    boundary::status(|| unsafe { Request(param, size, value, size_out).give(&1_u32.to_ne_bytes()) })
}

pub unsafe extern "C" fn platform_ids(room: u32, out: *mut Raw, count_out: *mut u32) -> i32 {
    boundary::status(|| {
        let handles: Vec<Raw> =
            machine::platforms().iter().map(|platform| platform.header.raw()).collect();
        // SAFETY: OpenCL requires valid pointers of the caller.
        unsafe { boundary::list(&handles, Status::PLATFORM_NOT_FOUND_KHR, room, out, count_out) }
    })
}

pub unsafe extern "C" fn device_ids(
    platform: Raw,
    kinds: u64,
    room: u32,
    out: *mut Raw,
    count_out: *mut u32,
) -> i32 {
    boundary::status(|| {
        let devices = devices_of_type(machine::platform(platform)?, kinds)?;
        let handles: Vec<Raw> = devices.iter().map(|device| device.header.raw()).collect();
        // SAFETY: OpenCL requires valid pointers of the caller.
        unsafe { boundary::list(&handles, Status::DEVICE_NOT_FOUND, room, out, count_out) }
    })
}

pub fn devices_of_type(platform: &'static Platform, kinds: u64) -> Outcome<Vec<&'static Device>> {
    let devices = platform.devices.as_ref().map_err(|&status| status)?;
    let kind = |device: &Device| device.info.device_type().unwrap_or(DeviceType::empty());
    if kinds as u32 == u32::MAX {
        return Ok(devices.iter().collect());
    }
    let wanted = DeviceType::from_bits(kinds)
        .filter(|wanted| !wanted.is_empty())
        .ok_or(Status::INVALID_DEVICE_TYPE)?;
    let marked = devices.iter().find(|device| kind(device).contains(DeviceType::DEFAULT));
    let ordinary = devices.iter().find(|device| !kind(device).contains(DeviceType::CUSTOM));
    let default = marked.or(ordinary).filter(|_| wanted.contains(DeviceType::DEFAULT));
    let is_default = |device: &Device| default.is_some_and(|default| std::ptr::eq(default, device));
    Ok(devices
        .iter()
        .filter(|device| {
            kind(device).intersects(wanted - DeviceType::DEFAULT) || is_default(device)
        })
        .collect())
}

/// Retains or releases a device, which for a root device changes nothing.
pub extern "C" fn count_device(device: Raw) -> i32 {
    boundary::status(|| machine::device(device).map(drop))
}

pub unsafe extern "C" fn function(name: *const c_char) -> Raw {
    // SAFETY: OpenCL requires a C string of the caller.
    match unsafe { text(name) } {
        b"clIcdGetPlatformIDsKHR" => platform_ids as Raw,
        b"clGetPlatformInfo" => platform_info as Raw,
        _ => std::ptr::null_mut(),
    }
}

pub unsafe extern "C" fn function_for_platform(platform: Raw, name: *const c_char) -> Raw {
    let found = boundary::guarded(|| {
        let mut devices = machine::platform(platform)?.devices.iter().flatten();
        // SAFETY: OpenCL requires a C string of the caller.
        Ok(match unsafe { text(name) } {
            b"clCreateCommandQueueWithPropertiesKHR" if devices.any(queue::has_khr_function) => {
                queue::create_khr as Raw
            }
            // SAFETY: as above.
            _ => unsafe { function(name) },
        })
    });
    found.unwrap_or(std::ptr::null_mut())
}
