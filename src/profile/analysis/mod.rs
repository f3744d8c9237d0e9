//! Comparing profiles, and checking devices against the specification.

mod agreement;
mod check;
mod diff;
mod features;
mod findings;
mod shapes;
pub(super) mod view;

pub use diff::{Comparison, Difference};
pub use findings::{Finding, FindingKind};

use super::Profile;
use super::document::Entry;
use crate::Result;
use crate::spec::{Family, Param, Value, device, platform};
use std::fmt;

/// A platform or a device in a profile. It displays as `Platform 0` or `Device 0:1`, and its name.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Place {
    /// The platform's index.
    pub platform: usize,
    /// The device's index on that platform, or `None` for the platform itself.
    pub device: Option<usize>,
    /// Its name, if that was recorded.
    pub name: Option<String>,
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = cl_core::escape(self.name.as_deref().unwrap_or("(no name)"));
        match self.device {
            Some(device) => write!(f, "Device {}:{device}  {name}", self.platform),
            None => write!(f, "Platform {}  {name}", self.platform),
        }
    }
}

/// A platform or a device: its answers as the getters give them, and as they were recorded.
struct Subject<'a> {
    place: Place,
    params: &'static [Param],
    entry: &'a Entry,
    value: Box<dyn Fn(&'static Param) -> Result<Value> + 'a>,
}

/// Each platform, with its devices.
fn subjects(profile: &Profile) -> Vec<(Subject<'_>, Vec<Subject<'_>>)> {
    let mut subjects = Vec::new();
    let platforms = profile.platforms().iter().zip(&profile.0.document.platforms);
    for (index, (info, recorded)) in platforms.enumerate() {
        let place = |device, name: Result<&str>| Place {
            platform: index,
            device,
            name: name.ok().map(str::to_owned),
        };
        let devices = info.devices().unwrap_or_default().iter().zip(&recorded.devices);
        let devices = devices.enumerate().map(|(index, (info, entry))| Subject {
            place: place(Some(index), info.name()),
            params: device::Family::PARAMS,
            entry,
            value: Box::new(|param| info.value(param)),
        });
        let platform = Subject {
            place: place(None, info.name()),
            params: platform::Family::PARAMS,
            entry: &recorded.entry,
            value: Box::new(|param| info.value(param)),
        };
        subjects.push((platform, devices.collect()));
    }
    subjects
}
