//! Build options that only one vendor's compiler takes. Most are hints that change no result, so
//! the host builds without those of the device's vendor.

use crate::layer::session::Session;
use crate::layer::violation::{Site, Violation};
use cl_info::Status;
use cl_info::spec::device;
use cl_source::Options;
use std::ffi::CString;

/// It lets kernels in OpenCL C 1.x have work-groups that do not divide the global size.
pub const ARM_UNEVEN_EXTENSION: &str = "cl_arm_non_uniform_work_group_size";
const ARM_UNEVEN_OPTION: &str = "-cl-arm-non-uniform-work-group-size";

struct Family {
    /// How its options start.
    starts: &'static [&'static str],
    /// The extension that brings them, or how the names of all of their vendor's extensions start.
    extension: &'static str,
    /// Their names hold no vendor's, so another compiler may take them too.
    is_shared: bool,
}

const fn own(starts: &'static [&'static str], extension: &'static str) -> Family {
    Family { starts, extension, is_shared: false }
}

const fn shared(starts: &'static [&'static str], extension: &'static str) -> Family {
    Family { starts, extension, is_shared: true }
}

/// An option belongs to the first family that it fits.
static FAMILIES: [Family; 10] = [
    own(&[ARM_UNEVEN_OPTION], ARM_UNEVEN_EXTENSION),
    own(&["-cl-nv-", "-nv-"], "cl_nv_"),
    own(&["-cl-arm-"], "cl_arm_"),
    own(&["-cl-amd-"], "cl_amd_"),
    own(&["-cl-img-"], "cl_img_"),
    own(&["-cl-intel-", "-ze-", "-igc_opts"], "cl_intel_"),
    own(&["-cl-qcom-", "-qcom-"], "cl_qcom_"),
    shared(&["-fregister-allocation"], "cl_arm_scheduling_controls"),
    shared(
        &[
            "-fkernel-vectorizer",
            "-fno-kernel-vectorizer",
            "-fkernel-unroller",
            "-fno-kernel-unroller",
        ],
        "cl_arm_",
    ),
    shared(&["-O", "-fbin-", "-fno-bin-", "-save-temps"], "cl_amd_"),
];

/// How each vendor's extensions start, and how its name does.
const VENDORS: [(&str, &str); 6] = [
    ("cl_nv_", "nvidia"),
    ("cl_arm_", "arm"),
    ("cl_amd_", "advanced micro devices"),
    ("cl_img_", "imagination"),
    ("cl_intel_", "intel"),
    ("cl_qcom_", "qualcomm"),
];

impl Family {
    fn of(word: &str) -> Option<&'static Self> {
        let word = word.trim_start_matches('"');
        FAMILIES.iter().find(|family| family.starts.iter().any(|start| word.starts_with(start)))
    }

    /// A report may lack the extensions, and then the vendor's name decides.
    fn is_the_devices(&self, session: &Session) -> bool {
        let vendor = session.device.vendor().unwrap_or_default().to_lowercase();
        let is_named =
            |&(start, name): &(&str, &str)| start == self.extension && vendor.starts_with(name);
        session.profile_extensions().any(|name| name.starts_with(self.extension))
            || VENDORS.iter().any(is_named)
    }
}

fn words(options: &[u8]) -> Vec<String> {
    let text = String::from_utf8_lossy(options);
    let plainly = |_| text.split_whitespace().map(str::to_owned).collect();
    Options::parse(&text).map_or_else(plainly, |options| options.words)
}

/// The options of other vendors than the device's.
pub fn violations<'a>(
    session: &Session,
    site: Site<'a>,
    options: &[u8],
    status: Status,
) -> Vec<Violation<'a>> {
    let foreign = |word: &String| {
        let family = Family::of(word).filter(|it| !it.is_shared && !it.is_the_devices(session))?;
        let more = if family.extension.ends_with('_') { "*" } else { "" };
        let asked = format!("the build option {word} ({}{more})", family.extension);
        Some(session.violation(site, device::EXTENSIONS.param(), &asked, status))
    };
    words(options).iter().filter_map(foreign).collect()
}

/// `options` without the vendors' own, and without their values. `None` if it has none.
pub fn removed(session: &Session, options: &[u8]) -> Option<CString> {
    let mut words = words(options);
    let (count, mut is_removed) = (words.len(), false);
    words.retain(|word| {
        // A word without a dash is the value of the option before it.
        if word.trim_start_matches('"').starts_with('-') {
            is_removed = Family::of(word).is_some_and(|family| {
                !session.host.supports(family.extension)
                    && (!family.is_shared || family.is_the_devices(session))
            });
        }
        !is_removed
    });
    CString::new(words.join(" ")).ok().filter(|_| words.len() < count)
}

pub fn ask_for_uneven_groups(options: &[u8]) -> bool {
    words(options).iter().any(|word| word == ARM_UNEVEN_OPTION)
}
