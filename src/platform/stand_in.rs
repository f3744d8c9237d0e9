//! Platforms that stand in for another: replayed and emulated ones. Each answers parameters of its
//! own, which real drivers refuse.

use super::{DeviceInfo, PlatformInfo};
use crate::loader::{Driver, call};
use crate::query::Source;
use crate::quirks::Identity;
use crate::spec::{DeviceType, Handle, Status};
use std::ffi::c_void;
use std::sync::Arc;

/// "RPLY" and "EMUL" in ASCII.
const IS_REPLAYED: u32 = 0x5250_4C59;
const IS_EMULATED: u32 = 0x454D_554C;
/// Added to a parameter's number, it asks the platform or device behind an emulated one.
const OF_THE_HOST: u32 = 0x454D_0000;

/// Some drivers log every parameter that they refuse, so only a likely stand-in is asked.
pub(super) fn is_replayed(platform: &PlatformInfo) -> bool {
    std::env::var_os("CL_REPLAY_PROFILE").is_some() && answers_true(platform, IS_REPLAYED)
}

pub(super) fn is_emulated(platform: &PlatformInfo) -> bool {
    std::env::var_os("CL_INFO_EMULATION").is_some() && answers_true(platform, IS_EMULATED)
}

fn answers_true(platform: &PlatformInfo, param: u32) -> bool {
    let Source::Live(handle, _) = platform.source else { return false };
    let (mut answer, no_size) = (0_u32, std::ptr::null_mut());
    // SAFETY: the platform is live, and `answer` has the 4 bytes that the call is told of.
    let asked = Driver::any().and_then(|any| unsafe {
        call!(any, clGetPlatformInfo(handle.as_raw(), param, 4, (&raw mut answer).cast(), no_size))
    });
    asked.is_ok() && answer == 1
}

macro_rules! ask_the_host {
    ($function:ident) => {{
        unsafe extern "system" fn ask(
            object: *mut c_void,
            param: u32,
            size: usize,
            value: *mut c_void,
            size_out: *mut usize,
        ) -> i32 {
            match Driver::any().and_then(Driver::$function) {
                // SAFETY: passed on from the caller. The answer has the plain parameter's type.
                Ok(ask) => unsafe { ask(object, OF_THE_HOST + param, size, value, size_out) },
                Err(_) => Status::INVALID_OPERATION.raw(),
            }
        }
        ask
    }};
}

impl DeviceInfo {
    /// The device that really runs this one's kernels, if this one is emulated.
    /// It must not outlive `self`, whose handle it uses.
    pub(crate) fn behind_emulation(&self) -> Option<Self> {
        let platform = Some(self.platform_info()).filter(|platform| is_emulated(platform))?;
        let handle = |source: &Source| Handle::from_raw(source.handle());
        let platform = Source::Live(handle(&platform.source), ask_the_host!(clGetPlatformInfo));
        let device = Source::Live(handle(&self.source), ask_the_host!(clGetDeviceInfo));
        Some(Self::new(device, Arc::new(PlatformInfo::new(platform))))
    }

    /// The width of pointers and `size_t` in kernels, which emulation cannot change.
    pub(crate) fn kernel_address_bits(&self) -> u32 {
        self.behind_emulation().as_ref().unwrap_or(self).address_bits().unwrap_or(64)
    }
}

impl PlatformInfo {
    /// Who really runs the work of `device`, one of this platform's.
    pub(crate) fn identity(&self, device: &DeviceInfo) -> Identity {
        if is_replayed(self) {
            crate::error::replay::note_in_use();
        }
        let host = device.behind_emulation();
        let real = host.as_ref().unwrap_or(device);
        let platform = real.platform_info();
        Identity {
            platform: platform.name().unwrap_or_default().to_owned(),
            vendor: platform.vendor().unwrap_or_default().to_owned(),
            version: platform.version().map(|it| it.as_str().to_owned()).unwrap_or_default(),
            release: real.driver_version().unwrap_or_default().to_owned(),
            is_cpu: real.device_type().is_ok_and(|it| it.contains(DeviceType::CPU)),
        }
    }
}
