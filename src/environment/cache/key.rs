//! What tells one cached thing from another.

use super::variables::Variables;
use crate::program::snapshot::Found;
use crate::program::unit::{self, Units};
use crate::{DeviceInfo, Result};
use std::path::Path;
use xxhash_rust::xxh3::xxh3_128;

/// A hash of everything that an entry depends on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Key(pub u128);

impl Key {
    /// Each part follows its length, so that no two lists of parts run together alike.
    fn of(parts: &[&[u8]]) -> Self {
        let mut bytes = Vec::with_capacity(parts.iter().map(|part| 8 + part.len()).sum());
        for part in parts {
            bytes.extend_from_slice(&(part.len() as u64).to_le_bytes());
            bytes.extend_from_slice(part);
        }
        Self(xxh3_128(&bytes))
    }

    /// What a binary is good for. It fails where the device does not say what it is.
    pub(super) fn device(device: &DeviceInfo, variables: &Variables) -> Result<Self> {
        let platform = device.platform_info();
        let extensions = device.extensions()?.to_string();
        let parts = [
            platform.name()?,
            platform.version()?.as_str(),
            device.vendor()?,
            device.name()?,
            device.version()?.as_str(),
            device.driver_version()?,
            &extensions,
            &format!("{} {}", std::env::consts::OS, std::env::consts::ARCH),
            &variables.spelling(),
        ];
        Ok(Self::of(&parts.map(str::as_bytes)))
    }

    /// As [`device`](Self::device). An emulated one's binaries depend on the real one too.
    pub(super) fn live_device(device: &DeviceInfo, variables: &Variables) -> Result<Self> {
        let seen = Self::device(device, variables)?;
        let Some(real) = device.behind_emulation() else { return Ok(seen) };
        Ok(Self::of(&[&seen.0.to_le_bytes(), &Self::device(&real, variables)?.0.to_le_bytes()]))
    }

    /// The key of a program for this device, leaving out the files that it reads.
    pub fn program(self, units: &Units) -> Self {
        if let Some(unit) = unit::single(units) {
            return self.derive("program", unit.given_options(), &unit.source);
        }
        units.iter().fold(self, |key, unit| {
            let key = key.derive("unit", unit.given_options(), &unit.source);
            unit.headers.iter().fold(key, |key, (name, text)| key.derive("header", name, text))
        })
    }

    /// The key of the paths that this program last looked at.
    pub fn listing(self) -> Self {
        self.derive("listing", "", "")
    }

    /// The key of this program with its files, each of which is then added by `with_file`.
    pub fn of_files(self) -> Self {
        self.derive("files", "", "")
    }

    pub(super) fn with_file(self, path: &Path, found: Option<&Found>) -> Self {
        let digest = found.map(|file| xxh3_128(&file.bytes).to_le_bytes());
        let contents = digest.as_ref().map_or(&[][..], |digest| digest);
        Self::of(&[&self.0.to_le_bytes(), path.as_os_str().as_encoded_bytes(), contents])
    }

    /// The key of a tuning result for a kernel of this program.
    pub fn tuning(self, kernel: &str, search: &str) -> Self {
        self.derive("tuning", kernel, search)
    }

    pub(super) fn derive(self, kind: &str, first: &str, second: &str) -> Self {
        Self::of(&[&self.0.to_le_bytes(), kind.as_bytes(), first.as_bytes(), second.as_bytes()])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn device_source_and_options_each_change_the_key() {
        let keys =
            [(0, "ab", "-c"), (0, "b", "-ca"), (0, "-c", "-ab"), (0, "ab", ""), (1, "ab", "-c")]
                .map(|(device, source, options)| {
                    Key(device).program(&unit::Unit::alone(source, options).unwrap())
                });
        assert_eq!(std::collections::BTreeSet::from(keys).len(), keys.len());
    }

    #[cfg(feature = "profile")]
    #[test]
    fn each_name_and_version_changes_the_device_key() {
        let text = r#"{"format": 1, "platforms": [{
            "info": {"CL_PLATFORM_NAME": "<0>", "CL_PLATFORM_VERSION": "<1>"},
            "devices": [{"info": {"CL_DEVICE_VENDOR": "<2>", "CL_DEVICE_NAME": "<3>",
                "CL_DEVICE_VERSION": "<4>", "CL_DRIVER_VERSION": "<5>",
                "CL_DEVICE_EXTENSIONS": ["<6>"]}}]}]}"#;
        let keys = [0, 1, 2, 3, 4, 5, 6, 7].map(|changed| {
            let profile: crate::profile::Profile =
                text.replace(&format!("<{changed}>"), "other").parse().unwrap();
            Key::device(profile.devices().next().unwrap(), &Variables::default()).unwrap()
        });
        assert_eq!(std::collections::BTreeSet::from(keys).len(), keys.len());
    }
}
