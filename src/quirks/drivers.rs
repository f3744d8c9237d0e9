//! The drivers that the table names, and how each is recognised.

/// Who really runs the work.
#[derive(Default)]
pub(crate) struct Identity {
    /// `CL_PLATFORM_NAME`.
    pub platform: String,
    /// `CL_DRIVER_VERSION`.
    pub release: String,
}

impl Identity {
    /// For the faults of a device that its platform's other devices do not share, from its
    /// `CL_DEVICE_VERSION`.
    pub(crate) fn of_device(version: &str) -> Self {
        let platform = if version.contains("pocl-remote") { POCL_REMOTE.platform } else { "" };
        Self { platform: platform.to_owned(), ..Self::default() }
    }
}

/// Some releases of one driver.
#[derive(Clone, Copy)]
pub(super) struct Drivers {
    /// Its name in the manual and, in lower case, in `CL_INFO_QUIRKS`.
    pub name: &'static str,
    platform: &'static str,
    /// The first major release that may have the fault.
    pub since: u32,
    /// The first major release that is known not to have the fault.
    pub mended_in: Option<u32>,
}

pub(super) const APPLE: Drivers = Drivers::new("Apple", "Apple");
pub(super) const INTEL: Drivers = Drivers::new("Intel", "Intel(R) OpenCL");
pub(super) const NVIDIA: Drivers = Drivers::new("NVIDIA", "NVIDIA CUDA");
pub(super) const OCLGRIND: Drivers = Drivers::new("Oclgrind", "Oclgrind");
pub(super) const POCL: Drivers = Drivers::new("PoCL", "Portable Computing Language");
pub(super) const POCL_ON_ARM: Drivers = Drivers::new(
    "PoCL-ARM",
    if cfg!(any(target_arch = "aarch64", target_arch = "arm")) { POCL.platform } else { "-" },
);
pub(super) const POCL_REMOTE: Drivers = Drivers::new("PoCL-Remote", "PoCL-Remote");
pub(super) const RUSTICL: Drivers = Drivers::new("rusticl", "rusticl");

impl Drivers {
    const fn new(name: &'static str, platform: &'static str) -> Self {
        Self { name, platform, since: 0, mended_in: None }
    }

    pub(super) const fn since(self, major: u32) -> Self {
        Self { since: major, ..self }
    }

    pub(super) const fn before(self, major: u32) -> Self {
        Self { mended_in: Some(major), ..self }
    }

    /// A release whose number cannot be read counts as one of these.
    pub(super) fn include(&self, driver: &Identity) -> bool {
        let major = driver.release.split('.').next().and_then(|major| major.parse::<u32>().ok());
        let releases = self.since..self.mended_in.unwrap_or(u32::MAX);
        self.platform == driver.platform && major.is_none_or(|major| releases.contains(&major))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_fault_ends_with_the_release_that_mends_it() {
        let has = |platform: &str, release: &str| {
            let driver = Identity { platform: platform.to_owned(), release: release.to_owned() };
            POCL.before(7).include(&driver)
        };
        let releases = ["3.1+debian", "6.0", "7.1", "10.0", ""];
        assert_eq!(releases.map(|it| has(POCL.platform, it)), [true, true, false, false, true]);
        assert!(!has(NVIDIA.platform, "3.1"));
    }
}
