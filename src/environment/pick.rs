//! Which devices an environment may run on.

use super::{Choice, rank};
use crate::{Device, DeviceInfo, Error, ErrorKind, Result, Selector, discover};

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

/// The devices that meet `requirements`, the best first: `given` if there is one, else this
/// machine's. There is at least one.
pub(super) fn devices(
    given: Option<Device>,
    requirements: &[Requirement],
) -> Result<Choice<Vec<Device>>> {
    let (mut fit, mut rejected, is_given) = (Vec::new(), String::new(), given.is_some());
    for (place, listed) in given.map_or_else(candidates, |it| Ok(vec![(String::new(), Ok(it))]))? {
        let device = match listed {
            Ok(device) => device,
            Err(why) => {
                rejected += &format!("\n  {place}{why}");
                continue;
            }
        };
        let mut faults = Vec::new();
        for check in requirements {
            faults.extend(check(&device));
        }
        faults.extend((!rank::is_available(&device)).then(|| "it is not available".to_owned()));
        if faults.is_empty() {
            fit.push(device);
        } else {
            rejected += &format!("\n  {place}{}: {}", name(&device), faults.join("; "));
        }
    }
    if fit.is_empty() {
        let unloadable = if is_given { String::new() } else { discover::unloadable_drivers() };
        let message = format!("no device will do:{rejected}{unloadable}");
        return Err(Error::new(ErrorKind::NoDevice, message));
    }
    if !rejected.is_empty() {
        log::debug!("devices that are passed over:{rejected}");
    }
    if fit.len() == 1 {
        let reason = if is_given { "it was given" } else { "it is the only one that will do" };
        return Ok(Choice { value: fit, reason: reason.to_owned() });
    }
    let Choice { value: order, reason } =
        rank::ranked(&Vec::from_iter(fit.iter().map(|device| &**device)));
    Ok(Choice { value: order.iter().map(|index| fit[*index].clone()).collect(), reason })
}

pub(super) fn name(device: &DeviceInfo) -> std::borrow::Cow<'_, str> {
    cl_core::escape(device.name().unwrap_or("(no name)"))
}

/// Each place on this machine, with its device or why it offers none.
fn candidates() -> Result<Vec<(String, Result<Device, String>)>> {
    let (selector, mut found) = (device_override()?, Vec::new());
    for (at, platform) in crate::platforms()?.iter().enumerate() {
        match platform.devices() {
            Err(error) => found.push((format!("{at}: "), Err(error.to_string()))),
            Ok(devices) if devices.is_empty() => {
                let hint =
                    crate::platform::no_device_hint(platform).map(|hint| format!("; {hint}"));
                let why = format!("the platform has no device{}", hint.unwrap_or_default());
                found.push((format!("{at}: "), Err(why)));
            }
            Ok(devices) => found.extend(devices.into_iter().enumerate().map(|(index, device)| {
                let listed = match &selector {
                    Some(selector) if !selector.matches(at, index, &device) => Err(format!(
                        "{}{}: {VARIABLE}={selector} does not pick it",
                        name(&device),
                        selector.remark(at, index, &device)
                    )),
                    _ => Ok(device),
                };
                (format!("{at}:{index} "), listed)
            })),
        }
    }
    Ok(found)
}
