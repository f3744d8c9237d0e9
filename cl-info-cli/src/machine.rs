//! The platforms and devices that a command works on: this machine's or a profile's, all or some.

use crate::output::{self, Failure};
use cl_info::profile::Profile;
use cl_info::{Device, DeviceInfo, Platform, PlatformInfo, Result, Selector};
use std::path::{Path, PathBuf};

#[derive(clap::Args)]
pub struct Source {
    /// Only these devices: `platform:device` indices, a type such as `gpu`, or part of a name
    #[arg(long, short, global = true, value_name = "SELECTOR")]
    pub device: Option<Selector>,
    /// Read a profile or a clinfo report instead of this machine's drivers
    #[arg(long, short, global = true, value_name = "FILE")]
    pub profile: Option<PathBuf>,
}

/// Loads a profile or report, and passes its warnings on.
pub fn load(path: &Path) -> Result<Profile> {
    let profile = Profile::load(path)?;
    profile
        .warnings()
        .iter()
        .for_each(|warning| output::warn(format_args!("{}: {warning}", path.display())));
    Ok(profile)
}

impl Source {
    pub fn open(&self) -> Result<Machine> {
        let platforms = match &self.profile {
            Some(path) => {
                let profile = load(path)?;
                self.select(&profile)?;
                Platforms::Recorded(profile)
            }
            None => {
                self.device.as_ref().map(Selector::devices).transpose()?;
                let with_devices = |platform: Platform| (platform.devices(), platform);
                Platforms::Live(cl_info::platforms()?.into_iter().map(with_devices).collect())
            }
        };
        Ok(Machine { platforms, selector: self.device.clone() })
    }

    /// The selected devices as a profile: the one named, or a fresh recording.
    pub fn as_profile(&self) -> Result<Profile> {
        self.select(&self.profile.as_deref().map_or_else(Profile::record, load)?)
    }

    /// `profile` with only the selected devices.
    pub fn select(&self, profile: &Profile) -> Result<Profile> {
        self.device
            .as_ref()
            .map_or_else(|| Ok(profile.clone()), |selector| profile.select(selector))
    }

    /// For a command that cannot work on `--profile`.
    pub fn refuse_profile(&self, instead: &str) -> Result<(), Failure> {
        match self.profile {
            Some(_) => Err(Failure::Usage(format!("--profile does not apply here: {instead}"))),
            None => Ok(()),
        }
    }
}

pub struct Machine {
    platforms: Platforms,
    selector: Option<Selector>,
}

enum Platforms {
    Live(Vec<(Result<Vec<Device>>, Platform)>),
    Recorded(Profile),
}

pub struct PlatformView<'a> {
    pub index: usize,
    pub info: &'a PlatformInfo,
    pub devices: Result<Vec<DeviceView<'a>>>,
}

pub struct DeviceView<'a> {
    /// `platform:device`, as `--device` takes it.
    pub place: String,
    pub info: &'a DeviceInfo,
    pub live: Option<&'a Device>,
}

impl Machine {
    /// Every platform; with a selector, only those that have a selected device.
    pub fn platforms(&self) -> Vec<PlatformView<'_>> {
        let views: Vec<_> = match &self.platforms {
            Platforms::Live(all) => (all.iter().enumerate())
                .map(|(index, (devices, platform))| {
                    let devices = devices.as_ref().map_err(Clone::clone);
                    self.view(
                        index,
                        platform,
                        devices.map(|all| all.iter().map(|device| (&**device, Some(device)))),
                    )
                })
                .collect(),
            Platforms::Recorded(profile) => (profile.platforms().iter().enumerate())
                .map(|(index, platform)| {
                    self.view(
                        index,
                        platform,
                        platform.devices().map(|all| all.iter().map(|device| (device, None))),
                    )
                })
                .collect(),
        };
        let has_devices = |view: &PlatformView<'_>| {
            view.devices.as_ref().is_ok_and(|devices| !devices.is_empty())
        };
        views.into_iter().filter(|view| self.selector.is_none() || has_devices(view)).collect()
    }

    /// The selected devices. There is at least one.
    pub fn devices(&self) -> Result<Vec<DeviceView<'_>>, Failure> {
        let (mut devices, mut causes) = (Vec::new(), String::new());
        for platform in self.platforms() {
            let cause = platform
                .devices
                .as_ref()
                .map_or_else(ToString::to_string, |_| "it lists none".to_owned());
            causes += &format!(
                "\n  platform {}, {}: {cause}",
                platform.index,
                output::name(platform.info.name())
            );
            devices.extend(platform.devices.into_iter().flatten());
        }
        if devices.is_empty() {
            Err(Failure::Failed(format!("there is no OpenCL device{causes}")))
        } else {
            Ok(devices)
        }
    }

    fn view<'a>(
        &self,
        index: usize,
        info: &'a PlatformInfo,
        devices: Result<impl Iterator<Item = (&'a DeviceInfo, Option<&'a Device>)>>,
    ) -> PlatformView<'a> {
        let selected = |(device, (info, live)): (usize, (&'a DeviceInfo, _))| {
            let picked =
                self.selector.as_ref().is_none_or(|selector| selector.matches(index, device, info));
            picked.then(|| DeviceView { place: format!("{index}:{device}"), info, live })
        };
        PlatformView {
            index,
            info,
            devices: devices.map(|all| all.enumerate().filter_map(selected).collect()),
        }
    }
}
