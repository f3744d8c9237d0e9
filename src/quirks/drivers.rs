//! The drivers that the table names, and how each is recognised.

/// Who really runs the work. What the driver does not answer is empty.
#[derive(Default)]
pub(crate) struct Identity {
    /// `CL_PLATFORM_NAME`.
    pub platform: String,
    /// `CL_PLATFORM_VENDOR`.
    pub vendor: String,
    /// `CL_PLATFORM_VERSION`.
    pub version: String,
    /// The first device's `CL_DRIVER_VERSION`.
    pub release: String,
    /// Whether the first device is a CPU.
    pub is_cpu: bool,
}

impl Identity {
    /// For the faults of a device that its platform's other devices do not share, from its
    /// `CL_DEVICE_VERSION`.
    pub(crate) fn of_device(version: &str) -> Self {
        let platform = if version.contains("pocl-remote") { POCL_REMOTE.name } else { "" };
        Self { platform: platform.to_owned(), ..Self::default() }
    }

    /// The release in a platform version such as "OpenCL 3.0 PoCL 6.0+debian". Variables can change
    /// PoCL's platform name and driver version, but not this.
    fn pocl_release(&self) -> Option<&str> {
        self.version.split(' ').skip_while(|word| !word.eq_ignore_ascii_case("pocl")).nth(1)
    }

    fn major_release(&self) -> Option<u32> {
        self.pocl_release().unwrap_or(&self.release).split('.').next()?.parse().ok()
    }

    fn has_name_and_vendor(&self, name: &str, vendor: &str) -> Likeness {
        match (self.platform == name, self.vendor.contains(vendor)) {
            (true, true) => Likeness::Sure,
            (true, false) => Likeness::NameOnly,
            (false, _) => Likeness::None,
        }
    }
}

/// How far a platform looks like one driver's.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub(super) enum Likeness {
    None,
    /// It may be a layer over that driver, or another driver. That is enough for a workaround, which
    /// does no harm, but not for a shortcut.
    NameOnly,
    Sure,
}

/// Some releases of one driver.
#[derive(Clone, Copy)]
pub(super) struct Drivers {
    /// Its name in the manual and, in lower case, in `CL_INFO_QUIRKS`.
    pub name: &'static str,
    recognise: fn(&Identity) -> Likeness,
    /// The first major release that may have the fault.
    pub since: u32,
    /// The first major release that is known not to have the fault.
    pub mended_in: Option<u32>,
}

pub(super) const APPLE: Drivers =
    Drivers::new("Apple", |it| it.has_name_and_vendor("Apple", "Apple"));
/// The CPU runtime. Intel's GPU driver takes the same name inside some programs, such as Premiere Pro.
pub(super) const INTEL: Drivers =
    Drivers::new("Intel", |it| match it.has_name_and_vendor("Intel(R) OpenCL", "Intel") {
        likeness if it.is_cpu => likeness,
        _ => Likeness::None,
    });
pub(super) const NVIDIA: Drivers =
    Drivers::new("NVIDIA", |it| it.has_name_and_vendor("NVIDIA CUDA", "NVIDIA"));
/// Its vendor's name has changed between releases.
pub(super) const OCLGRIND: Drivers = Drivers::new("Oclgrind", |it| match &*it.platform {
    _ if it.version.contains("(Oclgrind ") => Likeness::Sure,
    "Oclgrind" => Likeness::NameOnly,
    _ => Likeness::None,
});
pub(super) const POCL: Drivers = Drivers::new("PoCL", |it| match it.pocl_release() {
    Some(_) => Likeness::Sure,
    None => it.has_name_and_vendor("Portable Computing Language", "pocl"),
});
pub(super) const POCL_ON_ARM: Drivers = Drivers::new("PoCL-ARM", |it| {
    if cfg!(any(target_arch = "aarch64", target_arch = "arm")) {
        POCL.likeness(it)
    } else {
        Likeness::None
    }
});
pub(super) const POCL_REMOTE: Drivers =
    Drivers::new("PoCL-Remote", |it| it.has_name_and_vendor("PoCL-Remote", ""));
pub(super) const RUSTICL: Drivers =
    Drivers::new("rusticl", |it| it.has_name_and_vendor("rusticl", "Mesa"));
/// Every driver that we have not run. It gets the workarounds that most of the others need.
pub(super) const UNTESTED: Drivers = Drivers::new("untested", |it| {
    let tested = [INTEL, NVIDIA, OCLGRIND, POCL, RUSTICL];
    let is_tested = tested.iter().any(|some| some.likeness(it) != Likeness::None);
    // A device's identity has no platform's name.
    if is_tested || it.platform.is_empty() { Likeness::None } else { Likeness::Sure }
});

impl Drivers {
    const fn new(name: &'static str, recognise: fn(&Identity) -> Likeness) -> Self {
        Self { name, recognise, since: 0, mended_in: None }
    }

    pub(super) const fn since(self, major: u32) -> Self {
        Self { since: major, ..self }
    }

    pub(super) const fn before(self, major: u32) -> Self {
        Self { mended_in: Some(major), ..self }
    }

    /// A release whose number cannot be read counts as one of these.
    pub(super) fn likeness(&self, driver: &Identity) -> Likeness {
        let releases = self.since..self.mended_in.unwrap_or(u32::MAX);
        match driver.major_release() {
            Some(major) if !releases.contains(&major) => Likeness::None,
            _ => (self.recognise)(driver),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::quirks::set::Quirks;
    use crate::quirks::table::Quirk;

    fn identity([platform, vendor, version, release]: [&str; 4], is_cpu: bool) -> Identity {
        let [platform, vendor, version, release] =
            [platform, vendor, version, release].map(str::to_owned);
        Identity { platform, vendor, version, release, is_cpu }
    }

    fn pocl(name: &str, version: &str, release: &str) -> Identity {
        let version = format!("OpenCL 3.0 PoCL {version}  Linux, RELOC");
        identity([name, "The pocl project", &version, release], true)
    }

    fn recognised_as(driver: &Identity) -> Vec<&'static str> {
        let all = [APPLE, INTEL, NVIDIA, OCLGRIND, POCL, POCL_REMOTE, RUSTICL].into_iter();
        all.filter(|it| it.likeness(driver) == Likeness::Sure).map(|it| it.name).collect()
    }

    #[test]
    fn each_driver_is_taken_for_itself_alone() {
        for (answers, is_cpu, expected) in [
            (
                ["Intel(R) OpenCL", "Intel(R) Corporation", "OpenCL 3.1 LINUX", "2026.22"],
                true,
                "Intel",
            ),
            (
                ["NVIDIA CUDA", "NVIDIA Corporation", "OpenCL 3.0 CUDA 13.0", "580.178"],
                false,
                "NVIDIA",
            ),
            (
                ["Oclgrind", "Oclgrind", "OpenCL 1.2 (Oclgrind 21.10)", "Oclgrind 21.10"],
                true,
                "Oclgrind",
            ),
            (
                [
                    "Portable Computing Language",
                    "The pocl project",
                    "OpenCL 1.2 pocl 1.4, None",
                    "1.4",
                ],
                true,
                "PoCL",
            ),
            (["rusticl", "Mesa/X.org", "OpenCL 3.0 ", "25.0.7-2"], false, "rusticl"),
        ] {
            assert_eq!(recognised_as(&identity(answers, is_cpu)), [expected]);
        }
    }

    #[test]
    fn intels_gpu_driver_is_untested_under_the_cpu_runtimes_name() {
        let answers = ["Intel(R) OpenCL", "Intel(R) Corporation", "OpenCL 3.0 ", "32.0.101.6078"];
        assert_eq!(
            Quirks::listed_for(&identity(answers, false)).names(),
            [
                "exit-crashes-pending-launches",
                "exit-crashes-other-threads",
                "builds-crash-after-exit"
            ]
        );
        assert!(Quirks::listed_for(&identity(answers, true)).contains(Quirk::NewBuffersAreSlow));
    }

    #[test]
    fn pocl_is_known_under_another_name_and_release() {
        let plain = pocl("Portable Computing Language", "6.0+debian", "6.0+debian");
        let disguised = pocl("Other", "6.0+debian", "2023.16.7.0");
        assert_eq!(Quirks::listed_for(&disguised), Quirks::listed_for(&plain));
        assert_eq!(recognised_as(&pocl("Intel(R) OpenCL", "7.1", "7.1")), ["PoCL"]);
    }

    #[test]
    fn a_name_alone_brings_workarounds_but_no_shortcut() {
        let quirks = |vendor| Quirks::listed_for(&identity(["NVIDIA CUDA", vendor, "", ""], false));
        for (vendor, is_sure) in [("NVIDIA Corporation", true), ("Other", false), ("", false)] {
            assert!(quirks(vendor).contains(Quirk::MigrationCrashes));
            assert_eq!(quirks(vendor).contains(Quirk::BearsCommandsWhileMapped), is_sure);
        }
    }

    #[test]
    fn a_fault_lasts_until_the_release_that_mends_it() {
        let has = |release: &str| {
            POCL.since(4).before(7).likeness(&pocl("Other", release, release)) == Likeness::Sure
        };
        let releases = ["3.1+debian", "5.0+debian", "6.0", "7.1", "10.0", "unknown"];
        assert_eq!(releases.map(has), [false, true, true, false, false, true]);
    }
}
