//! What tells one cached thing from another.

use super::variables::Variables;
use crate::program::snapshot::HeaderFile;
use crate::program::unit::{self, Units};
use crate::{DeviceInfo, Result};
use std::fmt;
use std::path::{Component, Path, PathBuf};
use xxhash_rust::xxh3::xxh3_128;

/// A hash of everything that an entry depends on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct CacheKey(pub u128);

impl fmt::Display for CacheKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // Formatting 128 bits at once is slow.
        write!(f, "{:016x}{:016x}", (self.0 >> 64) as u64, self.0 as u64)
    }
}

impl CacheKey {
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

    /// The key of this program with what is at each of these paths.
    pub(super) fn with_files(self, files: &[(&Path, Option<&HeaderFile>)]) -> Self {
        let mut key = self.derive("files", "", "");
        for (index, (path, found)) in files.iter().enumerate() {
            let digest = found.map(|file| xxh3_128(&file.bytes).to_le_bytes());
            let contents = digest.as_ref().map_or(&[][..], |digest| digest);
            key = Self::of(&[&key.0.to_le_bytes(), path.as_os_str().as_encoded_bytes(), contents]);
            let Some(found) = found else { continue };
            for (other_index, (other_path, other)) in files[..index].iter().enumerate() {
                if let Some(kind) =
                    other.and_then(|other| kinship((path, found), (other_path, other)))
                {
                    key = key.derive(kind, &other_index.to_string(), "");
                }
            }
        }
        key
    }

    /// The key of a tuning result for a kernel of this program.
    pub fn tuning(self, kernel: &str, search: &str) -> Self {
        self.derive("tuning", kernel, search)
    }

    pub(super) fn derive(self, kind: &str, first: &str, second: &str) -> Self {
        Self::of(&[&self.0.to_le_bytes(), kind.as_bytes(), first.as_bytes(), second.as_bytes()])
    }
}

/// How two headers with the same bytes are related, where their paths do not show it. `#pragma once`
/// hides a link to a file that was already read, and does not hide a copy.
fn kinship(first: (&Path, &HeaderFile), second: (&Path, &HeaderFile)) -> Option<&'static str> {
    let ((first_path, first), (second_path, second)) = (first, second);
    if first.bytes != second.bytes {
        return None;
    }
    let has_once = || first.bytes.windows(4).any(|word| word == b"once");
    match (first.id == second.id, lexical(first_path) == lexical(second_path)) {
        (true, true) => None,
        (true, false) => Some("link"),
        (false, true) => Some("copy"),
        (false, false) => has_once().then_some("copy"),
    }
}

/// The absolute path that `path` would be if there were no links.
fn lexical(path: &Path) -> PathBuf {
    let mut plain = PathBuf::new();
    for part in std::path::absolute(path).unwrap_or_else(|_| path.to_owned()).components() {
        if part != Component::ParentDir || !plain.pop() {
            plain.push(part);
        }
    }
    plain
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn device_source_and_options_each_change_the_key() {
        let keys =
            [(0, "ab", "-c"), (0, "b", "-ca"), (0, "-c", "-ab"), (0, "ab", ""), (1, "ab", "-c")]
                .map(|(device, source, options)| {
                    CacheKey(device).program(&unit::Unit::alone(source, options).unwrap())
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
            CacheKey::device(profile.devices().next().unwrap(), &Variables::default()).unwrap()
        });
        assert_eq!(std::collections::BTreeSet::from(keys).len(), keys.len());
    }
}
