//! What tells one cached thing from another.

use crate::{DeviceInfo, Result};
use xxhash_rust::xxh3::xxh3_128;

/// Variables from which drivers take further compiler options.
const OPTION_VARIABLES: [&str; 6] = [
    "POCL_EXTRA_BUILD_FLAGS",
    "OCLGRIND_BUILD_OPTIONS",
    "AMD_OCL_BUILD_OPTIONS",
    "AMD_OCL_BUILD_OPTIONS_APPEND",
    "CLOVER_EXTRA_BUILD_OPTIONS",
    "CLOVER_EXTRA_COMPILE_OPTIONS",
];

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
    pub fn device(device: &DeviceInfo) -> Result<Self> {
        let platform = device.platform_info();
        let extensions = device.extensions()?.to_string();
        let set = |name| Some(format!("{name}={}", std::env::var_os(name)?.display()));
        let options = Vec::from_iter(OPTION_VARIABLES.into_iter().filter_map(set)).join("\n");
        let parts = [
            platform.name()?,
            platform.version()?.as_str(),
            device.vendor()?,
            device.name()?,
            device.version()?.as_str(),
            device.driver_version()?,
            &extensions,
            &format!("{} {}", std::env::consts::OS, std::env::consts::ARCH),
            &options,
        ];
        Ok(Self::of(&parts.map(str::as_bytes)))
    }

    /// The key of a program for this device, unless files that only the compiler sees go into it.
    pub fn program(self, source: &str, options: &str) -> Option<Self> {
        (!source_reads_files(source) && !options_read_files(options))
            .then(|| self.derive("program", options, source))
    }

    /// The key of a tuning result for a kernel of this program.
    pub fn tuning(self, kernel: &str, search: &str) -> Self {
        self.derive("tuning", kernel, search)
    }

    fn derive(self, kind: &str, first: &str, second: &str) -> Self {
        Self::of(&[&self.0.to_le_bytes(), kind.as_bytes(), first.as_bytes(), second.as_bytes()])
    }
}

fn options_read_files(options: &str) -> bool {
    options.split_whitespace().map(|word| word.trim_start_matches(['"', '\''])).any(|word| {
        let named = ["include", "imacros", "fmodule"].iter().any(|flag| word.contains(flag));
        word.starts_with('@') || named && word.starts_with('-') && !word.starts_with("-I")
    })
}

/// Errs towards yes: a directive inside a comment or a dead branch counts.
fn source_reads_files(source: &str) -> bool {
    let spliced;
    let mut source = source;
    if source.contains('\\') || source.contains("??/") {
        spliced = without_splices(source);
        source = &spliced;
    }
    ["include", "import", "embed"].iter().flat_map(|word| source.match_indices(word)).any(
        |(at, _)| {
            let before = source.get(..at).unwrap_or_default();
            let before = before.trim_end_matches(|it: char| it.is_whitespace() || it == '\0');
            // `#` has two other spellings, and a comment may follow it.
            ["#", "%:", "??=", "*/", "__has_"].iter().any(|lead| before.ends_with(lead))
        },
    )
}

/// Joins the lines that end in a backslash, as the preprocessor does before anything else.
fn without_splices(source: &str) -> String {
    source.replace("??/", "\\").split('\\').map(str::trim_start).collect()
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
            Key::device(profile.devices().next().unwrap()).unwrap()
        });
        assert_eq!(std::collections::BTreeSet::from(keys).len(), keys.len());
    }
}
