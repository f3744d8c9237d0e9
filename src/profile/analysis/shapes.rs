//! Answers that the specification's device table confines to certain values.

use super::findings::{FindingKind::*, Inspection};
use crate::spec::{device::*, *};

/// Khronos numbers the vendors that have no PCI ID from 0x10000 up, and has come nowhere near this.
const LAST_VENDOR_ID: u32 = 0x1_ffff;

impl Inspection<'_> {
    /// Reports the answer to `key` unless it is `allowed`.
    fn confine<F, T: Info>(&mut self, key: Key<F, T>, rule: &str, allowed: impl Fn(T) -> bool) {
        if self.get(key).is_some_and(|answer| !allowed(answer)) {
            self.report_value(Malformed, key.param(), rule);
        }
    }
}

pub(super) fn device(inspection: &mut Inspection<'_>) {
    let view = inspection.view.clone();
    let rule = "a device has a single type, which is not CL_DEVICE_TYPE_DEFAULT";
    inspection.confine(DEVICE_TYPE, rule, |kind| {
        kind.bits().is_power_of_two() && kind != DeviceType::DEFAULT
    });
    // Earlier versions ask only for a unique number.
    if view.is_at_least(3, 0) {
        let rule = "it must be a PCI vendor ID or one of Khronos's, which start at 0x10000";
        inspection.confine(VENDOR_ID, rule, |id| id <= LAST_VENDOR_ID);
    }
    inspection.confine(PROFILE, "it must be FULL_PROFILE or EMBEDDED_PROFILE", |profile| {
        profile == "FULL_PROFILE" || profile == "EMBEDDED_PROFILE"
    });
    inspection.confine(VERSION, "OpenCL has no such version", |text| {
        let number = text.number().map(|version| (version.major(), version.minor()));
        !matches!(number, Some((0, _) | (1 | 2, 3..)))
    });
    inspection.confine(ADDRESS_BITS, "it must be 32 or 64", |bits| bits == 32 || bits == 64);

    let rule = "it must be CL_NONE, CL_READ_ONLY_CACHE or CL_READ_WRITE_CACHE";
    inspection.confine(GLOBAL_MEM_CACHE_TYPE, rule, |kind| kind.name().is_some());
    let may_be_custom = view.get(DEVICE_TYPE).is_none_or(|it| it.contains(DeviceType::CUSTOM));
    let rule = "it must be CL_LOCAL or CL_GLOBAL, or CL_NONE on a custom device";
    inspection.confine(LOCAL_MEM_TYPE, rule, |kind| {
        kind.name().is_some() && (kind != LocalMemType::NONE || may_be_custom)
    });
    // Whether one may be 0 is a matter of its minimum.
    for key in [MEM_BASE_ADDR_ALIGN, IMAGE_PITCH_ALIGNMENT, IMAGE_BASE_ADDRESS_ALIGNMENT] {
        inspection.confine(key, "it must be a power of 2", |number| number.count_ones() <= 1);
    }

    let rule = "it may list only the ways to partition that OpenCL or an extension defines";
    inspection.confine(PARTITION_PROPERTIES, rule, |schemes| {
        schemes.iter().all(|scheme| scheme.name().is_some())
    });
    inspection.confine(IL_VERSION, "each must have the form NAME_MAJOR.MINOR", |languages| {
        languages.iter().all(|language| {
            let version = language.rsplit_once('_').and_then(|parts| parts.1.split_once('.'));
            version.is_some_and(|it| it.0.parse::<u32>().is_ok() && it.1.parse::<u32>().is_ok())
        })
    });
    inspection.confine(OPENCL_C_ALL_VERSIONS, "each must be named OpenCL C", |versions| {
        versions.iter().all(|version| version.name == "OpenCL C")
    });
    // An anonymized profile has neither a LUID nor a mask.
    if view.get(LUID_VALID) == Some(true) && view.get(LUID) != Some(Luid::default()) {
        inspection.confine(
            NODE_MASK,
            "with a valid LUID it has exactly one bit",
            u32::is_power_of_two,
        );
    }
}
