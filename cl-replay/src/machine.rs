//! The recorded machine, loaded once and kept until the process ends.

use crate::boundary::{Outcome, Raw};
use crate::registry::Header;
use cl_info::driver::Answers;
use cl_info::profile::{Profile, RecordedPlatform};
use cl_info::spec::{Handle, device, platform};
use cl_info::{DeviceInfo, Status};
use std::io::Write;
use std::sync::{LazyLock, OnceLock};

const VARIABLE: &str = "CL_REPLAY_PROFILE";

pub struct Platform {
    pub header: Header,
    pub answers: Answers<platform::Family>,
    pub devices: Outcome<Vec<Device>>,
}

pub struct Device {
    pub header: Header,
    pub answers: Answers<device::Family>,
    pub info: &'static DeviceInfo,
    pub platform: Handle,
}

/// Whether this process has been given a profile to replay.
pub fn is_named() -> bool {
    std::env::var_os(VARIABLE).is_some()
}

pub fn platforms() -> &'static [Platform] {
    static PLATFORMS: LazyLock<Vec<Platform>> = LazyLock::new(|| {
        load().unwrap_or_else(|cause| {
            // The loader has no way to pass a reason on: it only skips the driver.
            let _ = writeln!(std::io::stderr(), "cl-replay: {cause}");
            Vec::new()
        })
    });
    &PLATFORMS
}

/// A null handle means the first platform, as it does to loaders.
pub fn platform(raw: Raw) -> Outcome<&'static Platform> {
    let mut all = platforms().iter();
    all.find(|platform| raw.is_null() || platform.header.raw() == raw)
        .ok_or(Status::INVALID_PLATFORM)
}

pub fn device(raw: Raw) -> Outcome<&'static Device> {
    let mut all = platforms().iter().flat_map(|platform| platform.devices.iter().flatten());
    all.find(|device| device.header.raw() == raw).ok_or(Status::INVALID_DEVICE)
}

fn load() -> Result<Vec<Platform>, Box<dyn std::error::Error>> {
    static PROFILE: OnceLock<Profile> = OnceLock::new();
    let Some(path) = std::env::var_os(VARIABLE) else {
        if crate::layer::note_loader() {
            return Ok(Vec::new());
        }
        return Err(format!("set {VARIABLE} to a profile, or use `cl-info replay`").into());
    };
    let profile = Profile::load(path)?.completed();
    Ok(PROFILE.get_or_init(|| profile).platforms().iter().map(serve).collect::<Result<_, _>>()?)
}

fn serve(recorded: &'static RecordedPlatform) -> cl_info::Result<Platform> {
    let header = Header::new();
    let devices = match recorded.devices() {
        Ok(infos) => Ok(serve_devices(recorded, infos, header.handle())?),
        Err(error) => Err(crate::boundary::refusal(error)),
    };

    // Loaders skip a platform without these two, which phones' and Apple's have no need of.
    let mut answers = recorded.answers();
    let extensions = recorded.extensions().cloned().unwrap_or_default();
    if !extensions.contains("cl_khr_icd") {
        answers =
            answers.set(platform::EXTENSIONS, extensions.iter().chain(["cl_khr_icd"]).collect());
    }
    if recorded.icd_suffix_khr().is_err() {
        answers = answers.set(platform::ICD_SUFFIX_KHR, "REPLAY".to_owned());
    }
    // Khronos's loader skips one that lists this extension and does not answer for it.
    if extensions.contains("cl_khr_icd_unloadable") && recorded.unloadable_khr().is_err() {
        answers = answers.set(platform::UNLOADABLE_KHR, false);
    }
    Ok(Platform { header, answers: answers.build()?, devices })
}

fn serve_devices(
    recorded: &RecordedPlatform,
    infos: &'static [DeviceInfo],
    platform: Handle,
) -> cl_info::Result<Vec<Device>> {
    let headers: Vec<Header> = infos.iter().map(|_| Header::new()).collect();
    let handles: Vec<Handle> = headers.iter().map(Header::handle).collect();
    let device = |(index, (header, info))| {
        let answers = recorded.device_answers(index, platform, &handles)?.build()?;
        Ok(Device { header, answers, info, platform })
    };
    headers.into_iter().zip(infos).enumerate().map(device).collect()
}
