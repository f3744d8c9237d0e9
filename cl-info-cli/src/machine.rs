//! The platforms and devices that a command works on: this machine's or a profile's, all or some.

use crate::drivers::{self, Job, Survey};
use crate::output::{self, Failure};
use cl_info::profile::{Profile, no_device_hint};
use cl_info::spec::{Family, Param, device, platform};
use cl_info::{DeviceInfo, PlatformInfo, Result, Selector};
use std::path::{Path, PathBuf};
use std::time::Duration;

#[derive(clap::Args)]
pub struct Source {
    /// Only these devices: a position in `--list` from 0, `platform:device` indices, a type such as
    /// `gpu`, a PCI address, a UUID, or part of a name
    #[arg(long, short, global = true, value_name = "SELECTOR")]
    pub device: Option<Selector>,
    /// Read a profile or a clinfo report instead of this machine's drivers
    #[arg(long, short, global = true, value_name = "FILE")]
    pub profile: Option<PathBuf>,
    /// How long to wait for a driver to list and describe itself
    #[arg(long, global = true, value_name = "SECONDS", default_value = "60", value_parser = seconds)]
    pub timeout: Duration,
}

pub fn seconds(text: &str) -> Result<Duration, &'static str> {
    let duration = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    duration.filter(|duration| !duration.is_zero()).ok_or("expected a number of seconds above 0")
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
    /// The same timeout, for other devices.
    pub fn with(&self, device: Option<Selector>, profile: Option<PathBuf>) -> Self {
        Self { device, profile, timeout: self.timeout }
    }

    /// With every answer of every device.
    pub fn open(&self) -> Result<Machine, Failure> {
        self.open_for(&Job::default())
    }

    /// With names, what the selector goes by, and `wanted`. A driver may crash on any other query.
    pub fn open_briefly(&self, wanted: Option<&Param>) -> Result<Machine, Failure> {
        let basics = [
            platform::NAME.param(),
            platform::VERSION.param(),
            platform::EXTENSIONS.param(),
            platform::ICD_SUFFIX_KHR.param(),
            device::NAME.param(),
            device::DEVICE_TYPE.param(),
            device::VERSION.param(),
            device::EXTENSIONS.param(),
        ];
        let identifiers = device::Family::PARAMS.iter().filter(|it| it.identifies);
        let identifiers = identifiers.filter(|_| self.device.is_some());
        let params = basics.into_iter().chain(identifiers).map(Param::name);
        let only = params.chain(wanted.map(Param::name)).map(str::to_owned).collect();
        self.open_for(&Job { only: Some(only), ..Job::default() })
    }

    pub fn open_for(&self, job: &Job) -> Result<Machine, Failure> {
        let survey = match &self.profile {
            Some(path) => Survey::of(load(path)?),
            None => drivers::survey(job, self.timeout)?,
        };
        survey.select(self.device.as_ref()).map_err(Failure::Failed)?;
        Ok(Machine { survey, selector: self.device.clone() })
    }

    /// A fresh recording of all of this machine.
    pub fn survey(&self) -> Result<Survey, Failure> {
        drivers::survey(&Job::default(), self.timeout)
    }

    /// The selected devices as a profile: the one named, or a fresh recording.
    pub fn as_profile(&self) -> Result<Profile, Failure> {
        let whole = match &self.profile {
            Some(path) => Survey::of(load(path)?),
            None => self.survey()?,
        };
        whole.select(self.device.as_ref()).map_err(Failure::Failed)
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
    pub survey: Survey,
    selector: Option<Selector>,
}

pub struct PlatformView<'a> {
    pub index: usize,
    pub info: &'a PlatformInfo,
    pub devices: Result<Vec<DeviceView<'a>>>,
}

pub struct DeviceView<'a> {
    /// `platform:device`, as `--device` takes it.
    pub place: String,
    /// The same as numbers.
    pub indices: (usize, usize),
    pub info: &'a DeviceInfo,
}

impl Machine {
    /// Every platform; with a selector, only those that have a selected device.
    pub fn platforms(&self) -> Vec<PlatformView<'_>> {
        let views = self.survey.platforms().map(|(index, platform)| {
            let devices = platform.devices().map(|all| self.selected(index, all));
            PlatformView { index, info: platform, devices }
        });
        let has_devices = |view: &PlatformView<'_>| {
            view.devices.as_ref().is_ok_and(|devices| !devices.is_empty())
        };
        views.filter(|view| self.selector.is_none() || has_devices(view)).collect()
    }

    /// The selected devices. There is at least one.
    pub fn devices(&self) -> Result<Vec<DeviceView<'_>>, Failure> {
        let (mut devices, mut causes) = (Vec::new(), String::new());
        for platform in self.platforms() {
            let cause = match (&platform.devices, no_device_hint(platform.info)) {
                (Err(error), _) => error.to_string(),
                (Ok(_), Some(hint)) => format!("it lists none; {hint}"),
                (Ok(_), None) => "it lists none".to_owned(),
            };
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

    fn selected<'a>(&self, platform: usize, devices: &'a [DeviceInfo]) -> Vec<DeviceView<'a>> {
        let is_picked = |(index, info): &(usize, &DeviceInfo)| {
            self.selector.as_ref().is_none_or(|selector| selector.matches(platform, *index, info))
        };
        let view = |(index, info)| DeviceView {
            place: format!("{platform}:{index}"),
            indices: (platform, index),
            info,
        };
        devices.iter().enumerate().filter(is_picked).map(view).collect()
    }
}
