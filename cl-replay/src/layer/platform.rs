//! The one platform and the one device that the program sees.

use super::next::call;
use super::partition;
use super::session::{Session, session};
use crate::boundary::{self, Outcome, Raw, Request};
use cl_info::{DeviceType, Status};

/// Tells a program that the platform is emulated: "EMUL" in ASCII.
const IS_EMULATED: u32 = 0x454D_554C;
/// Added to a parameter's number, it asks the real platform or device.
const OF_THE_HOST: u32 = 0x454D_0000;

fn of_the_host(param: u32) -> Option<u32> {
    param.checked_sub(OF_THE_HOST).filter(|&plain| plain <= 0xFFFF)
}

/// A null handle means ours, not the loader's default.
pub fn session_of(platform: Raw) -> Outcome<&'static Session> {
    let is_ours = |it: &&Session| platform.is_null() || platform == it.platform_handle.as_raw();
    session().ok().filter(is_ours).ok_or(Status::INVALID_PLATFORM)
}

pub unsafe extern "C" fn platform_ids(room: u32, out: *mut Raw, count_out: *mut u32) -> i32 {
    boundary::status(|| {
        let ours = session().map(|session| session.platform_handle.as_raw()).ok();
        let none = Status::PLATFORM_NOT_FOUND_KHR;
        // SAFETY: OpenCL requires valid pointers of the caller.
        unsafe { boundary::list(ours.as_slice(), none, room, out, count_out) }
    })
}

pub unsafe extern "C" fn platform_info(
    platform: Raw,
    param: u32,
    size: usize,
    value: Raw,
    size_out: *mut usize,
) -> i32 {
    boundary::status(|| {
        let (session, request) = (session_of(platform)?, Request(param, size, value, size_out));
        let platform = session.platform_handle.as_raw();
        // SAFETY: OpenCL requires valid pointers of the caller.
        unsafe {
            match of_the_host(param) {
                _ if param == IS_EMULATED => request.give(&1_u32.to_ne_bytes()),
                Some(plain) => call!(clGetPlatformInfo(platform, plain, size, value, size_out)),
                None => request.answer(&session.platform_answers),
            }
        }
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
        let device = session_of(platform)?.device_of_type(kinds)?;
        // SAFETY: OpenCL requires valid pointers of the caller.
        unsafe { boundary::list(device.as_slice(), Status::DEVICE_NOT_FOUND, room, out, count_out) }
    })
}

pub unsafe extern "C" fn device_info(
    device: Raw,
    param: u32,
    size: usize,
    value: Raw,
    size_out: *mut usize,
) -> i32 {
    boundary::status(|| {
        let session = session()?;
        session.require_device(device)?;
        let is_its_own = device != session.device_handle.as_raw() && partition::describes(param);
        // SAFETY: the device is one that was shown, and OpenCL requires valid pointers of the caller.
        unsafe {
            match of_the_host(param).or(is_its_own.then_some(param)) {
                Some(plain) => call!(clGetDeviceInfo(device, plain, size, value, size_out)),
                None => Request(param, size, value, size_out).answer(&session.device_answers),
            }
        }
    })
}

impl Session {
    /// The device, if the profile's type is among `kinds`.
    pub fn device_of_type(&self, kinds: u64) -> Outcome<Option<Raw>> {
        let own = self.device.device_type().unwrap_or(DeviceType::empty()) | DeviceType::DEFAULT;
        let wanted = match kinds as u32 {
            u32::MAX => Some(DeviceType::all()),
            _ => DeviceType::from_bits(kinds).filter(|wanted| !wanted.is_empty()),
        };
        let wanted = wanted.ok_or(Status::INVALID_DEVICE_TYPE)?;
        Ok(own.intersects(wanted).then(|| self.device_handle.as_raw()))
    }

    pub fn require_device(&self, device: Raw) -> Outcome {
        let was_shown = device == self.device_handle.as_raw() || partition::is_sub_device(device);
        if was_shown { Ok(()) } else { Err(Status::INVALID_DEVICE) }
    }
}
