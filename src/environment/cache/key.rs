//! What tells one cached thing from another.

use super::variables::Variables;
use crate::compute::kernel::includes::{reads_clock, reads_files};
use crate::{DeviceInfo, Result};
use xxhash_rust::xxh3::xxh3_128;

/// A hash of everything that an entry depends on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Key(pub u128);

impl Key {
    /// Each part follows its length, so that no two lists of parts run together alike.
    fn of(parts: &[&[u8]]) -> Self {
        let mut bytes = Vec::new();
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

    /// The key of a program for this device, unless files or the time go into it.
    pub fn program(self, source: &str, options: &str) -> Option<Self> {
        let varies = reads_files(source, options) || reads_clock(source) || reads_clock(options);
        (!varies).then(|| self.derive("program", options, source))
    }

    /// The key of a tuning result for a kernel of this program.
    pub fn tuning(self, kernel: &str, search: &str) -> Self {
        self.derive("tuning", kernel, search)
    }

    fn derive(self, kind: &str, first: &str, second: &str) -> Self {
        Self::of(&[&self.0.to_le_bytes(), kind.as_bytes(), first.as_bytes(), second.as_bytes()])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_of_an_include_keeps_a_program_out() {
        let sources = [
            "#include \"a.h\"",
            "  #  \tinclude <a.h>",
            "#/* why */include \"a.h\"",
            "#inc\\\nlude \"a.h\"",
            "#inc\\ \r\nlude \"a.h\"",
            "#inc??/\nlude \"a.h\"",
            "%:include \"a.h\"",
            "??=include \"a.h\"",
            "#include_next <a.h>",
            "#import \"a.h\"",
            "#embed \"a.bin\"",
            "#if __has_include(\"a.h\")",
        ];
        for source in sources {
            assert_eq!(Key(0).program(source, ""), None, "{source}");
        }
        for options in
            ["-include a.h", "-DA --include=a.h", "-imacros a.h", "@flags", "-Wp,-include,a"]
        {
            assert_eq!(Key(0).program("", options), None, "{options}");
        }
        assert!(
            Key(0).program("// sums include the edge\nint important;", "-I/usr/include").is_some()
        );
    }

    #[test]
    fn device_source_and_options_each_change_the_key() {
        let keys = [(0, "ab", "c"), (0, "a", "bc"), (0, "c", "ab"), (0, "ab", ""), (1, "ab", "c")]
            .map(|(device, source, options)| Key(device).program(source, options));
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
