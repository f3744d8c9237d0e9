//! Remedies for compilers and linkers.

use super::drivers::Identity;
use super::table::Quirk;
use crate::error::{Error, Result};
use crate::loader::Driver;
use crate::spec::Status;
use std::hash::{BuildHasher, RandomState};

/// Variables from which drivers take further compiler options.
pub(crate) const OPTION_VARIABLES: [&str; 6] = [
    "POCL_EXTRA_BUILD_FLAGS",
    "OCLGRIND_BUILD_OPTIONS",
    "AMD_OCL_BUILD_OPTIONS",
    "AMD_OCL_BUILD_OPTIONS_APPEND",
    "CLOVER_EXTRA_BUILD_OPTIONS",
    "CLOVER_EXTRA_COMPILE_OPTIONS",
];

/// Whether the options in this variable take the place of the given ones. Others are appended.
pub(crate) fn replaces_options(variable: &str) -> bool {
    variable == "AMD_OCL_BUILD_OPTIONS"
}

/// Whether a proof that rests on a loop's condition holds for the code that the driver makes.
pub(crate) fn keeps_loop_exits(driver: &Driver) -> bool {
    !driver.has(Quirk::LoopExitIsDropped)
}

/// Fails on a word of the options that the driver would cut up. Rusticl starts a new word at a quote.
pub(crate) fn check_option(driver: &Driver, word: &str) -> Result<()> {
    let unquoted = word.strip_prefix('"').and_then(|word| word.strip_suffix('"'));
    let path = word.strip_prefix("-I").map(|path| path.trim_matches('"'));
    if driver.has(Quirk::OptionsAreSplitAtQuotes) && unquoted.or(path).unwrap_or(word).contains('"')
    {
        let driver = driver.name();
        let message = format!("{driver} cannot take the quotes inside `{word}`: use #define");
        return Err(Error::unsupported(message));
    }
    Ok(())
}

/// What stands between a vendor's option and its value. NVIDIA's driver refuses a space. Oclgrind and
/// rusticl do not know such options, would take the value for a stray word, and crash.
pub(crate) fn option_value_separator(driver: &Driver) -> &'static str {
    let joins =
        driver.has(Quirk::StrayOptionCrashes) || driver.has(Quirk::OptionValueNeedsEqualsSign);
    if joins { "=" } else { " " }
}

/// Whether the driver's own cache would give an old kernel after a header changes, as rusticl's does.
pub(crate) fn own_cache_overlooks_headers(driver: &Driver) -> bool {
    driver.has(Quirk::OwnCacheOverlooksHeaders)
}

/// A change to a build that the driver failed through no fault of the source.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Retry {
    /// NVIDIA's compiler emits bad PTX if asked to describe a kernel that has no parameters.
    WithoutArgumentInfo,
    /// Rusticl gives each unit the lowest SPIR-V version that it needs, and cannot link two versions.
    WithOneSpirvVersion,
}

impl Retry {
    /// The change that may mend `failure`, if one is known.
    pub(crate) fn after(driver: &Driver, failure: &Error) -> Option<Self> {
        let log = failure.build_log().unwrap_or_default();
        // A link that fails need not leave a log.
        let is_unexplained =
            log.is_empty() && failure.status() == Some(Status::LINK_PROGRAM_FAILURE);
        let retry = if driver.has(Quirk::ArgumentInfoBreaksEmptyKernels)
            && (log.contains("Parsing error near '}'") || is_unexplained)
        {
            Self::WithoutArgumentInfo
        } else if driver.has(Quirk::LinkerWantsOneSpirvVersion)
            && log.contains("Conflicting SPIR-V versions")
        {
            Self::WithOneSpirvVersion
        } else {
            return None;
        };
        log::warn!("{} failed a build; trying the workaround {retry:?}", driver.name());
        Some(retry)
    }

    pub(crate) fn allows_argument_info(self) -> bool {
        self != Self::WithoutArgumentInfo
    }

    /// Text to append to each unit that is compiled by itself.
    pub(crate) fn source_suffix(self) -> String {
        if self != Self::WithOneSpirvVersion {
            return String::new();
        }
        // A signed addition needs the highest version. No two units may define one name.
        let name = format!("cl_info_{:x}", RandomState::new().hash_one(()));
        format!("\n\nint {name}(int _x);\nint {name}(int _x) {{ return _x + 1; }}\n")
    }
}

/// Whether `clCompileProgram` and `clLinkProgram` work on the device with this `CL_DEVICE_VERSION`.
/// They crash the client of PoCL-Remote.
pub(crate) fn compiles_separately(device_version: &str) -> bool {
    !Identity::of_device(device_version).has(Quirk::SeparateCompilationCrashes)
}

/// Whether a program without kernels can be asked for its binary. Rusticl aborts.
pub(crate) fn empty_program_has_binary(driver: &Driver) -> bool {
    !driver.has(Quirk::EmptyProgramIsNotBuilt)
}
