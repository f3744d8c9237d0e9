//! Picking devices by a short text.

mod identity;

pub(crate) use identity::{PciSlot, uuid};

use crate::query::Source;
use crate::spec::DeviceType;
use crate::{Device, DeviceInfo, Error, ErrorKind, PlatformInfo, Result, discover};
use identity::UuidDigits;
use std::fmt;
use std::str::FromStr;

/// Picks devices, as the command's `--device` does.
///
/// | Text | Picks |
/// |---|---|
/// | `1`, or any one or two digits | the device at that position among all devices, counted from 0 |
/// | `0:1` | device 1 of platform 0 |
/// | `0:` | every device of platform 0 |
/// | `gpu`, `cpu`, `accelerator`, `custom` | every device of that type |
/// | `0000:01:00.0`, `01:00.0` | the device at that PCI address |
/// | 32 hex digits, with or without dashes; `GPU-` and at least the first 8 | the device with that UUID |
/// | anything else | every device with that text in its own or its platform's name, in any case |
///
/// ```
/// let first = "0:0".parse::<cl_info::Selector>()?.devices()?;
/// assert_eq!(first.len(), 1);
/// # Ok::<(), cl_info::Error>(())
/// ```
///
/// Addresses are as `lspci` and `nvidia-smi` print them, and UUIDs as `nvidia-smi -L` and `rocminfo` do.
/// An address needs no Khronos extension, since NVIDIA's and AMD's own queries give it, though AMD's
/// lacks the domain.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Selector {
    text: String,
    rule: Rule,
}

#[derive(Clone, Debug, PartialEq, Eq)]
enum Rule {
    Position(usize),
    Place(usize, Option<usize>),
    Slot(PciSlot),
    Uuid(UuidDigits),
    Type(DeviceType),
    Name(String),
}

impl Selector {
    /// Whether this picks `info`, which is device `device` of platform `platform`.
    pub fn matches(&self, platform: usize, device: usize, info: &DeviceInfo) -> bool {
        match &self.rule {
            Rule::Position(wanted) => *wanted == position(platform, device, info),
            Rule::Slot(wanted) => PciSlot::of(info).is_some_and(|slot| slot.agrees_with(*wanted)),
            Rule::Uuid(wanted) => wanted.matches(info),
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
            let places = picker.pick(index, platform, infos.map_err(Error::clone));
            picked.extend(
                places.iter().filter_map(|&place| devices.as_ref().ok()?.get(place).cloned()),
            );
        }
        if picked.is_empty() {
            picker.others += &discover::unloadable_drivers();
        }
        picker.finish().map(|()| picked)
    }

    /// What this goes by in `info`, to stand after the name of a device that it does not pick.
    pub(crate) fn remark(&self, platform: usize, device: usize, info: &DeviceInfo) -> String {
        let remark = match self.rule {
            Rule::Position(_) => format!("position {}", position(platform, device, info)),
            Rule::Slot(_) => PciSlot::of(info).map_or("no PCI address".into(), |at| at.to_string()),
            Rule::Uuid(_) => uuid(info).map_or("no UUID".into(), |uuid| uuid.to_string()),
            _ => return String::new(),
        };
        format!(" ({remark})")
    }

    pub(crate) fn picker(&self) -> Picker<'_> {
        Picker { selector: self, found: false, others: String::new() }
    }
}

/// The device that this crate's tests and examples run on: the first that `CL_INFO_DEVICE` picks, or
/// else the machine's first. It is no part of the public API.
#[doc(hidden)]
pub fn test_device() -> Result<Device> {
    let text = std::env::var_os("CL_INFO_DEVICE").unwrap_or_default();
    let text = text.to_string_lossy();
    let selector: Selector = if text.trim().is_empty() { "0" } else { &text }.parse()?;
    Ok(selector.devices()?.swap_remove(0))
}

/// How many devices stand before this one on its machine, live or recorded.
fn position(platform: usize, device: usize, info: &DeviceInfo) -> usize {
    match &info.source {
        Source::Recorded(record) => record.position,
        Source::Live(..) => {
            let all = crate::platforms().unwrap_or_default();
            let count = |it: &crate::Platform| it.devices().map_or(0, |devices| devices.len());
            all.iter().take(platform).map(count).fold(device, usize::saturating_add)
        }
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
        info: &PlatformInfo,
        devices: Result<Vec<&DeviceInfo>>,
    ) -> Vec<usize> {
        let is_empty = devices.as_ref().is_ok_and(Vec::is_empty);
        if let Some(hint) = crate::platform::no_device_hint(info).filter(|_| is_empty) {
            self.others += &format!("\n  {platform}: no device; {hint}");
        }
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
                let remark = self.selector.remark(platform, index, device);
                self.others += &format!("\n  {platform}:{index} {name}{remark}");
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
        // Longer numbers are models, such as 3090.
        let is_short = text.len() <= 2 && text.bytes().all(|byte| byte.is_ascii_digit());
        let position = text.parse().ok().filter(|_| is_short);
        let rule = match text.to_lowercase().as_str() {
            "" => {
                let message = "a device selector is a position, `platform:device`, a type, a PCI address, \
                     a UUID or part of a name, not nothing";
                return Err(Error::invalid(message));
            }
            "gpu" => Rule::Type(DeviceType::GPU),
            "cpu" => Rule::Type(DeviceType::CPU),
            "accelerator" => Rule::Type(DeviceType::ACCELERATOR),
            "custom" => Rule::Type(DeviceType::CUSTOM),
            part => (place.or_else(|| position.map(Rule::Position)))
                .or_else(|| PciSlot::parse(part).map(Rule::Slot))
                .or_else(|| UuidDigits::parse(part).map(Rule::Uuid))
                .unwrap_or_else(|| Rule::Name(part.to_owned())),
        };
        Ok(Self { text: text.to_owned(), rule })
    }
}

impl fmt::Display for Selector {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}
