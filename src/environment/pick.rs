//! Which device an environment runs on.

use super::{Choice, gpu};
use crate::{Device, DeviceInfo, Error, ErrorKind, Result, Selector};
use std::cmp::Reverse;

const VARIABLE: &str = "CL_INFO_DEVICE";

/// Says why a device will not do, if it will not.
pub(super) type Requirement = Box<dyn Fn(&DeviceInfo) -> Option<String>>;

/// The selector in `CL_INFO_DEVICE`, unless that is unset or blank.
pub fn device_override() -> Result<Option<Selector>> {
    let text = std::env::var_os(VARIABLE).unwrap_or_default();
    let text = text.to_str().ok_or_else(|| {
        Error::new(ErrorKind::InvalidArgument, format!("{VARIABLE} is not Unicode: {text:?}"))
    })?;
    if text.trim().is_empty() { Ok(None) } else { text.parse().map(Some) }
}

/// What makes one device better than another, the weightiest first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Rank {
    compiles: bool,
    gpu: bool,
    /// Vendors count compute units so differently that a built-in GPU can outnumber a card.
    own_memory: bool,
    speed: u64,
}

impl Rank {
    fn of(device: &DeviceInfo) -> Self {
        let gpu = device.device_type().is_ok_and(gpu::is_gpu);
        let at_least_one = |answer: Result<u32>| u64::from(answer.unwrap_or(1).max(1));
        Self {
            compiles: device.compiler_available().unwrap_or(true),
            gpu,
            own_memory: gpu && !device.host_unified_memory().unwrap_or(false),
            speed: at_least_one(device.max_compute_units())
                * at_least_one(device.max_clock_frequency()),
        }
    }
}

fn is_available(device: &DeviceInfo) -> bool {
    device.available().unwrap_or(true)
}

/// The index of the device that an environment would pick from `devices`, live or recorded.
///
/// Of the available devices it prefers, in this order: one with a compiler, a GPU, a GPU with
/// memory of its own, the most compute units times clock, the first.
pub fn best_device(devices: &[&DeviceInfo]) -> Choice<Option<usize>> {
    let available = devices.iter().enumerate().filter(|(_, device)| is_available(device));
    let mut ranked: Vec<_> =
        available.map(|(at, device)| (Reverse(Rank::of(device)), at)).collect();
    let mut take_best = || {
        let (place, _) = ranked.iter().enumerate().min_by_key(|(_, entry)| *entry)?;
        Some(ranked.remove(place))
    };
    let Some((Reverse(best), index)) = take_best() else {
        return Choice::new(None, "no device is available");
    };
    let reason = match take_best() {
        None => "it is the only one to choose from",
        Some((Reverse(next), _)) if best.compiles != next.compiles => "no other has a compiler",
        Some((Reverse(next), _)) if best.gpu != next.gpu => "a GPU goes before other devices",
        Some((Reverse(next), _)) if best.own_memory != next.own_memory => {
            "a GPU with memory of its own goes before those that share the host's"
        }
        Some((Reverse(next), _)) if best.speed != next.speed => {
            "of its kind, it has the most compute units times clock"
        }
        Some(_) => "it is the first of equals",
    };
    Choice::new(Some(index), reason)
}

/// The best device that meets `requirements`: `given` if there is one, else one of this machine's.
pub(super) fn device(given: Option<Device>, requirements: &[Requirement]) -> Result<Device> {
    let (mut fit, mut rejected) = (Vec::new(), String::new());
    for (place, listed) in given.map_or_else(candidates, |it| Ok(vec![(String::new(), Ok(it))]))? {
        let device = match listed {
            Ok(device) => device,
            Err(why) => {
                rejected += &format!("\n  {place}{why}");
                continue;
            }
        };
        let mut faults: Vec<_> = requirements.iter().filter_map(|check| check(&device)).collect();
        faults.extend((!is_available(&device)).then(|| "it is not available".to_owned()));
        if faults.is_empty() {
            fit.push(device);
        } else {
            rejected += &format!("\n  {place}{}: {}", name(&device), faults.join("; "));
        }
    }
    let best = best_device(&Vec::from_iter(fit.iter().map(|device| &**device))).value;
    best.and_then(|index| fit.get(index).cloned())
        .ok_or_else(|| Error::new(ErrorKind::NoDevice, format!("no device will do:{rejected}")))
}

pub(super) fn name(device: &DeviceInfo) -> std::borrow::Cow<'_, str> {
    cl_core::escape(device.name().unwrap_or("(no name)"))
}

/// Each place on this machine, with its device or why it offers none.
fn candidates() -> Result<Vec<(String, Result<Device, String>)>> {
    let (selector, mut found) = (device_override()?, Vec::new());
    for (platform, devices) in crate::platforms()?.iter().map(|it| it.devices()).enumerate() {
        let devices = devices.map_err(|error| error.to_string()).and_then(|devices| {
            if devices.is_empty() {
                Err("the platform has no device".to_owned())
            } else {
                Ok(devices)
            }
        });
        match devices {
            Err(why) => found.push((format!("{platform}: "), Err(why))),
            Ok(devices) => found.extend(devices.into_iter().enumerate().map(|(index, device)| {
                let listed = match &selector {
                    Some(selector) if !selector.matches(platform, index, &device) => {
                        Err(format!("{}: {VARIABLE}={selector} does not pick it", name(&device)))
                    }
                    _ => Ok(device),
                };
                (format!("{platform}:{index} "), listed)
            })),
        }
    }
    Ok(found)
}
