//! Picking devices by a short text.

use crate::spec::DeviceType;
use crate::{Device, DeviceInfo, Error, ErrorKind, Result};
use std::fmt;
use std::str::FromStr;

/// Picks devices, as the command's `--device` does.
///
/// | Text | Picks |
/// |---|---|
/// | `0:1` | device 1 of platform 0 |
/// | `0:` | every device of platform 0 |
/// | `gpu`, `cpu`, `accelerator`, `custom` | every device of that type |
/// | anything else | every device with that text in its own or its platform's name, in any case |
///
/// ```
/// let first = "0:0".parse::<cl_info::Selector>()?.devices()?;
/// assert_eq!(first.len(), 1);
/// # Ok::<(), cl_info::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Selector {
    text: String,
    rule: Rule,
}

#[derive(Clone, Debug, PartialEq, Eq)]
enum Rule {
    Place(usize, Option<usize>),
    Type(DeviceType),
    Name(String),
}

impl Selector {
    /// Whether this picks `info`, which is device `device` of platform `platform`.
    pub fn matches(&self, platform: usize, device: usize, info: &DeviceInfo) -> bool {
        match &self.rule {
            Rule::Place(wanted, index) => {
                *wanted == platform && index.is_none_or(|index| index == device)
            }
            Rule::Type(wanted) => info.device_type().is_ok_and(|kind| kind.contains(*wanted)),
            Rule::Name(part) => {
                let platform = info.platform_info();
                // The suffix is the short name that people know some drivers by, such as POCL.
                let names = [info.name(), platform.name(), platform.icd_suffix_khr()];
                names.into_iter().flatten().any(|name| name.to_lowercase().contains(part))
            }
        }
    }

    /// The devices on this machine that this picks. If there are none, the error lists those there are.
    pub fn devices(&self) -> Result<Vec<Device>> {
        let (mut picker, mut picked) = (self.picker(), Vec::new());
        for (index, platform) in crate::platforms()?.iter().enumerate() {
            let devices = platform.devices();
            let infos = devices.as_ref().map(|all| all.iter().map(|device| &**device).collect());
            let places = picker.pick(index, infos.map_err(Error::clone));
            picked.extend(
                places.iter().filter_map(|&place| devices.as_ref().ok()?.get(place).cloned()),
            );
        }
        picker.finish().map(|()| picked)
    }

    pub(crate) fn picker(&self) -> Picker<'_> {
        Picker { selector: self, found: false, others: String::new() }
    }
}

/// Goes through platforms, live or recorded, and notes what it passes over.
pub(crate) struct Picker<'a> {
    selector: &'a Selector,
    found: bool,
    others: String,
}

impl Picker<'_> {
    /// The places of the devices picked on one platform.
    pub(crate) fn pick(
        &mut self,
        platform: usize,
        devices: Result<Vec<&DeviceInfo>>,
    ) -> Vec<usize> {
        let devices = devices.unwrap_or_else(|error| {
            self.others += &format!("\n  {platform}: {error}");
            Vec::new()
        });
        let mut places = Vec::new();
        for (index, device) in devices.into_iter().enumerate() {
            if self.selector.matches(platform, index, device) {
                places.push(index);
            } else {
                let name = cl_core::escape(device.name().unwrap_or("(no name)"));
                self.others += &format!("\n  {platform}:{index} {name}");
            }
        }
        self.found |= !places.is_empty();
        places
    }

    pub(crate) fn finish(self) -> Result<()> {
        if self.found {
            return Ok(());
        }
        let others = if self.others.is_empty() { " none" } else { &self.others };
        let message = format!("no device matches {:?}. There are:{others}", self.selector.text);
        Err(Error::new(ErrorKind::NoDevice, message))
    }
}

impl FromStr for Selector {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let text = text.trim();
        let place = text.split_once(':').and_then(|(platform, device)| {
            let device = if device.is_empty() { None } else { Some(device.parse().ok()?) };
            Some(Rule::Place(platform.parse().ok()?, device))
        });
        let rule = match text.to_lowercase().as_str() {
            "" => {
                let message =
                    "a device selector is `platform:device`, a type or part of a name, not nothing";
                return Err(Error::invalid(message));
            }
            "gpu" => Rule::Type(DeviceType::GPU),
            "cpu" => Rule::Type(DeviceType::CPU),
            "accelerator" => Rule::Type(DeviceType::ACCELERATOR),
            "custom" => Rule::Type(DeviceType::CUSTOM),
            part => place.unwrap_or_else(|| Rule::Name(part.to_owned())),
        };
        Ok(Self { text: text.to_owned(), rule })
    }
}

impl fmt::Display for Selector {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}
