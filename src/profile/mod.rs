//! Recorded machines.
//!
//! 1. Record a machine with [`Profile::record`], or with `cl-info --json`.
//! 2. Load the profile anywhere, with no OpenCL installed. Its devices are [`DeviceInfo`]s, with the
//!    same getters as live ones.
//!
//! ```
//! use cl_info::{DeviceInfo, profile::Profile};
//!
//! fn can_use_half(device: &DeviceInfo) -> cl_info::Result<bool> {
//!     Ok(device.extensions()?.contains("cl_khr_fp16"))
//! }
//!
//! let profile: Profile = r#"{"format": 1, "platforms": [{"info": {}, "devices": [
//!     {"info": {"CL_DEVICE_EXTENSIONS": ["cl_khr_fp16"]}}]}]}"#.parse()?;
//! for device in profile.devices() {
//!     assert!(can_use_half(device)?);
//! }
//! # Ok::<(), cl_info::Error>(())
//! ```
//!
//! The manual describes [the format](crate::guide::profiles).

mod analysis;
mod document;
mod import;
mod json;
mod limits;
mod partly;
mod read;
mod record;
mod schema;
mod serve;
mod text;
mod values;
mod write;

#[doc(hidden)]
pub use crate::discover::{Installed, Loader};
pub use crate::platform::no_device_hint;
pub use analysis::*;
pub use import::*;
#[doc(hidden)]
pub use record::Recording;
pub use schema::json_schema;
pub use text::SIZE_LIMIT;

use crate::query::Source;
use crate::{DeviceInfo, Error, PlatformInfo, Result, Selector};
use document::{Document, Entry};
use std::path::Path;
use std::sync::Arc;

/// What every platform and device of one machine answered. Clones share their contents.
#[derive(Clone)]
pub struct Profile(Arc<Inner>);

struct Inner {
    document: Document,
    platforms: Vec<RecordedPlatform>,
    warnings: Vec<String>,
}

impl Profile {
    fn new(document: Document, warnings: Vec<String>) -> Self {
        let source = |entry: &Entry, position| Source::Recorded(entry.record(&document, position));
        let mut positions = 0..;
        let platforms = document.platforms.iter().map(|platform| {
            let info = Arc::new(PlatformInfo::new(source(&platform.entry, 0)));
            let device = |(entry, at)| DeviceInfo::new(source(entry, at), Arc::clone(&info));
            let devices = match &platform.listing_fault {
                None => Ok(platform.devices.iter().zip(&mut positions).map(device).collect()),
                Some(fault) => Err(document::listing_error(fault)),
            };
            RecordedPlatform { devices, info }
        });
        Self(Arc::new(Inner { platforms: platforms.collect(), document, warnings }))
    }

    /// Asks every platform and device on this machine everything. Failed queries are recorded too.
    pub fn record() -> Result<Self> {
        Recording::make(&|_| true, &|_| ()).map(Recording::into_profile)
    }

    /// Reads a profile, or a `clinfo` report, from a file.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        text::read_file(path)
            .and_then(|bytes| Self::from_bytes(&bytes))
            .map_err(|error| error.context(path.display()))
    }

    /// Reads a profile, or a `clinfo` report, in UTF-8 or UTF-16, of at most [`SIZE_LIMIT`] bytes.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let text = text::decode(bytes)?;
        import::unless_profile(&text).unwrap_or_else(|| read::profile(&text))
    }

    /// The profile as JSON, in the newest format.
    pub fn to_json(&self) -> String {
        write::document(&self.0.document).pretty()
    }

    /// Writes the profile to a file. If that fails, a file already there is left whole.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        let path = path.as_ref();
        text::write_file(path, &self.to_json())
            .map_err(|error| text::io_error(error).context(path.display()))
    }

    /// The platforms, in the order recorded.
    pub fn platforms(&self) -> &[RecordedPlatform] {
        &self.0.platforms
    }

    /// The devices of every platform.
    pub fn devices(&self) -> impl Iterator<Item = &DeviceInfo> {
        self.platforms().iter().flat_map(|platform| platform.devices.as_deref().unwrap_or_default())
    }

    /// Whether it came from a report, so that a missing answer means "not recorded".
    pub fn is_partial(&self) -> bool {
        self.0.document.partial
    }

    /// What was odd in the text that it was read from, such as a name that looks misspelt.
    pub fn warnings(&self) -> &[String] {
        &self.0.warnings
    }

    /// The profile with only the devices that `selector` picks, and their platforms.
    pub fn select(&self, selector: &Selector) -> Result<Self> {
        let mut document = self.0.document.clone();
        let mut picker = selector.picker();
        for (index, (kept, platform)) in
            document.platforms.iter_mut().zip(self.platforms()).enumerate()
        {
            let devices = platform.devices().map(|devices| devices.iter().collect());
            kept.retain_devices(&picker.pick(index, platform, devices));
        }
        picker.finish()?;
        document.platforms.retain(|platform| !platform.devices.is_empty());
        Ok(Self::new(document, self.0.warnings.clone()))
    }

    /// The profile with zeros for what identifies one machine: UUIDs, LUIDs and PCI addresses.
    #[must_use]
    pub fn anonymized(&self) -> Self {
        let mut document = self.0.document.clone();
        document
            .platforms
            .iter_mut()
            .flat_map(|platform| &mut platform.devices)
            .for_each(Entry::anonymize);
        Self::new(document, self.0.warnings.clone())
    }
}

impl std::str::FromStr for Profile {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        Self::from_bytes(text.as_bytes())
    }
}

impl std::fmt::Debug for Profile {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("Profile").field(&self.platforms()).finish()
    }
}

/// A platform in a [`Profile`]. It has every getter of [`PlatformInfo`].
#[derive(Debug)]
pub struct RecordedPlatform {
    info: Arc<PlatformInfo>,
    devices: Result<Vec<DeviceInfo>>,
}

impl RecordedPlatform {
    /// Its devices, or the error that listing them gave.
    pub fn devices(&self) -> Result<&[DeviceInfo]> {
        self.devices.as_deref().map_err(Error::clone)
    }
}

impl std::ops::Deref for RecordedPlatform {
    type Target = PlatformInfo;

    fn deref(&self) -> &PlatformInfo {
        &self.info
    }
}
