//! The emulation that this process is part of, loaded at its first call.

use super::ledger::Ledger;
use super::limits::Limits;
use super::next::{self, call, query};
use crate::boundary::{Outcome, Raw};
use cl_emulation::{DEVICE_FILE, HOST_FILE, Lowered, PLAN_FILE, Plan};
use cl_info::driver::Answers;
use cl_info::profile::Profile;
use cl_info::spec::{Handle, SvmCapabilities, VersionText, device, platform};
use cl_info::{DeviceInfo, Status, Version};
use opencl_sys::{CL_DEVICE_NAME, CL_DEVICE_TYPE_ALL, CL_DEVICE_TYPE_CUSTOM};
use opencl_sys::{CL_PLATFORM_NAME, CL_PLATFORM_VERSION};
use std::error::Error;
use std::path::Path;
use std::sync::LazyLock;

pub const V1_0: Version = Version::new(1, 0, 0);
pub const V1_1: Version = Version::new(1, 1, 0);
pub const V1_2: Version = Version::new(1, 2, 0);
pub const V2_0: Version = Version::new(2, 0, 0);
pub const V3_0: Version = Version::new(3, 0, 0);
pub const V3_1: Version = Version::new(3, 1, 0);

pub struct Session {
    /// The device that the program sees.
    pub device: &'static DeviceInfo,
    /// The device that runs its kernels.
    pub host: &'static DeviceInfo,
    pub platform_handle: Handle,
    pub device_handle: Handle,
    pub platform_answers: Answers<platform::Family>,
    pub device_answers: Answers<device::Family>,
    /// The platform's version, which says which calls exist.
    pub version: Version,
    pub host_version: Version,
    pub limits: Limits,
    /// Violations are reported, and not refused.
    pub warns: bool,
    /// By parameter, what the profile has where the host has less.
    pub lowered: Lowered,
    pub ledger: Ledger,
}

/// If there is none, the program finds no platform.
#[inline]
pub fn session() -> Outcome<&'static Session> {
    static SESSION: LazyLock<Option<Session>> = LazyLock::new(|| {
        let folder = super::folder()?;
        let loaded = load(&folder);
        loaded.inspect_err(|cause| Ledger::new(&folder).fault(&cause.to_string())).ok()
    });
    SESSION.as_ref().ok_or(Status::PLATFORM_NOT_FOUND_KHR)
}

fn load(folder: &Path) -> Result<Session, Box<dyn Error>> {
    let plan: Plan = serde_json::from_slice(&std::fs::read(folder.join(PLAN_FILE))?)?;
    let open = |name| Profile::load(folder.join(name)).map(|it| &*Box::leak(Box::new(it)));
    let (seen, real) = (open(DEVICE_FILE)?, open(HOST_FILE)?);
    let (device, host) =
        seen.devices().next().zip(real.devices().next()).ok_or("a profile has no device")?;
    let (platform_handle, device_handle) = find(host, plan.index).ok_or_else(|| {
        format!("this process's loader does not list the host, {}", host.name().unwrap_or("?"))
    })?;
    let platform = &seen.platforms()[0];
    let ledger = Ledger::new(folder);
    ledger.start();
    Ok(Session {
        device,
        host,
        platform_handle,
        device_handle,
        platform_answers: platform.answers().build()?,
        device_answers: platform.device_answers(0, platform_handle, &[device_handle])?.build()?,
        version: platform_version(device),
        host_version: platform_version(host),
        limits: Limits::of(device),
        warns: plan.warn,
        lowered: plan.lowered,
        ledger,
    })
}

pub fn platform_version(device: &DeviceInfo) -> Version {
    let stated = device.platform_info().version().ok().and_then(VersionText::number);
    stated.or(device.api_version().ok()).unwrap_or(V1_2)
}

/// The host's platform and device, by their names: loaders order platforms in their own ways.
/// `index` tells twin devices apart.
fn find(host: &DeviceInfo, index: usize) -> Option<(Handle, Handle)> {
    let (name, version) = (host.platform_info().name(), host.platform_info().version());
    let (name, version) = (name.unwrap_or_default(), version.map_or("", VersionText::as_str));
    // SAFETY: `handles` passes room for as many as it says.
    let platforms =
        next::handles(&|room, out, count| unsafe { call!(clGetPlatformIDs(room, out, count)) });
    platforms.into_iter().find_map(|platform| {
        // SAFETY: the loader has just listed the platform.
        let ask = |param| next::text(unsafe { query!(clGetPlatformInfo(platform, param)) });
        if ask(CL_PLATFORM_NAME) != name || ask(CL_PLATFORM_VERSION) != version {
            return None;
        }
        let is_host = |device: &&Raw| {
            // SAFETY: the driver has just listed the device.
            let name = next::text(unsafe { query!(clGetDeviceInfo(**device, CL_DEVICE_NAME)) });
            name == host.name().unwrap_or_default()
        };
        [CL_DEVICE_TYPE_ALL, CL_DEVICE_TYPE_CUSTOM].into_iter().find_map(|kinds| {
            // SAFETY: as for the platforms.
            let devices = next::handles(&|room, out, count| unsafe {
                call!(clGetDeviceIDs(platform, kinds, room, out, count))
            });
            let device = devices.get(index).into_iter().chain(&devices).find(is_host)?;
            Some((Handle::from_raw(platform), Handle::from_raw(*device)))
        })
    })
}

/// What the device has, however its version says so.
impl Session {
    pub fn device_version(&self) -> Version {
        self.device.api_version().unwrap_or(self.version)
    }

    /// OpenCL 2.x requires much that 3.0 makes optional.
    pub fn is_2_x(&self) -> bool {
        (V2_0..V3_0).contains(&self.device_version())
    }

    /// The profile's extensions, with those that the program does not get because the host lacks them.
    pub fn profile_extensions(&self) -> impl Iterator<Item = &str> {
        let given = self.device.extensions().into_iter().flat_map(|all| all.iter());
        let lowered = self.lowered.get(device::EXTENSIONS.param().name());
        let missing = lowered.into_iter().flat_map(|change| change.missing.iter().flatten());
        given.chain(missing.map(String::as_str))
    }

    pub fn has_images(&self) -> bool {
        self.device.image_support().unwrap_or(false)
    }

    pub fn has_pipes(&self) -> bool {
        self.device.pipe_support().unwrap_or(self.is_2_x())
            && self.device.max_pipe_args().is_ok_and(|count| count > 0)
    }

    pub fn has_sub_groups(&self) -> bool {
        ["cl_khr_subgroups", "cl_intel_subgroups"].iter().any(|name| self.device.supports(name))
            || self.device.max_num_sub_groups().is_ok_and(|count| count > 0)
    }

    pub fn svm(&self) -> SvmCapabilities {
        let stated = self.device.svm_capabilities().ok();
        stated.filter(|_| self.device_version() >= V2_0).unwrap_or(SvmCapabilities::empty())
    }
}
