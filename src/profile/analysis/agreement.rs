//! Answers that must agree with each other.

use super::findings::{FindingKind::*, Inspection};
use crate::spec::{device::*, *};
use std::collections::BTreeSet;

/// Extensions that became core and must still be listed: from which version, and up to which.
const REQUIRED_EXTENSIONS: [((u16, u16), Option<u16>, &str); 3] = [
    (
        (1, 1),
        None,
        "cl_khr_byte_addressable_store cl_khr_global_int32_base_atomics cl_khr_global_int32_extended_atomics \
         cl_khr_local_int32_base_atomics cl_khr_local_int32_extended_atomics",
    ),
    ((2, 0), Some(3), "cl_khr_3d_image_writes cl_khr_depth_images cl_khr_image2d_from_buffer"),
    (
        (3, 1),
        None,
        "cl_khr_device_uuid cl_khr_extended_bit_ops cl_khr_integer_dot_product cl_khr_spirv_queries \
         cl_khr_subgroup_extended_types cl_khr_subgroup_rotate cl_khr_subgroup_shuffle \
         cl_khr_subgroup_shuffle_relative cl_khr_suggested_local_work_size",
    ),
];

pub(super) fn platform(inspection: &mut Inspection<'_>) {
    versions(inspection, platform::VERSION, platform::NUMERIC_VERSION);
    extension_lists(inspection, platform::EXTENSIONS, platform::EXTENSIONS_WITH_VERSION);
}

pub(super) fn device(inspection: &mut Inspection<'_>) {
    versions(inspection, VERSION, NUMERIC_VERSION);
    if inspection.get(COMPILER_AVAILABLE) == Some(true) {
        versions(inspection, OPENCL_C_VERSION, OPENCL_C_NUMERIC_VERSION_KHR);
    }
    extension_lists(inspection, EXTENSIONS, EXTENSIONS_WITH_VERSION);
    let kernels = inspection.get(BUILT_IN_KERNELS);
    same_items(
        inspection,
        BUILT_IN_KERNELS.param(),
        kernels,
        BUILT_IN_KERNELS_WITH_VERSION,
        |item| item.name,
    );
    let languages = inspection.get(IL_VERSION);
    same_items(inspection, IL_VERSION.param(), languages, ILS_WITH_VERSION, |item| {
        format!("{}_{}", item.name, short(item.version))
    });
    floating_point(inspection);

    if let Some((count, sizes)) =
        inspection.get(MAX_WORK_ITEM_DIMENSIONS).zip(inspection.get(MAX_WORK_ITEM_SIZES))
        && usize::try_from(count) != Ok(sizes.len())
    {
        let rule = format!("CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS says that there are {count}");
        inspection.report_value(Contradiction, MAX_WORK_ITEM_SIZES.param(), &rule);
    }
}

/// What a version obliges a device to list.
pub(super) fn requirements(inspection: &mut Inspection<'_>) {
    let view = inspection.view.clone();
    // Atomics were optional in early embedded profiles, and the second row is about images.
    let is_bound = |&&((major, minor), before, _): &&((u16, u16), Option<u16>, &str)| {
        view.is_at_least(major, minor)
            && (view.is_at_least(2, 0) || !view.is_embedded())
            && before.is_none_or(|before| {
                !view.is_at_least(before, 0) && view.get(IMAGE_SUPPORT) == Some(true)
            })
    };
    let required =
        REQUIRED_EXTENSIONS.iter().filter(is_bound).flat_map(|row| row.2.split_whitespace());
    let listed = view.extensions.as_ref().map(|all| all.iter().map(str::to_owned).collect());
    must_list(inspection, EXTENSIONS.param(), listed, required.map(str::to_owned).collect());

    let c_name = |version| format!("OpenCL C {}", short(version));
    let all = inspection.get(OPENCL_C_ALL_VERSIONS);
    let listed: Option<Vec<_>> =
        all.map(|all| all.iter().map(|item| c_name(item.version)).collect());
    let required: Vec<_> = view.required_c_versions().into_iter().map(c_name).collect();
    if let Some(version) = inspection.get(OPENCL_C_VERSION).and_then(|text| text.number()) {
        if let Some(least) = view.required_c_version().filter(|least| version < *least) {
            let rule = format!("{} requires at least {}", inspection.version(), c_name(least));
            inspection.report_value(BelowMinimum, OPENCL_C_VERSION.param(), &rule);
        }
        let name = c_name(version);
        if !required.is_empty()
            && !required.contains(&name)
            && listed.as_ref().is_some_and(|all| !all.contains(&name))
        {
            let rule = "it must include the version in CL_DEVICE_OPENCL_C_VERSION";
            inspection.report(
                Contradiction,
                OPENCL_C_ALL_VERSIONS.param(),
                &format!("lacks {name}"),
                rule,
            );
        }
    }
    must_list(inspection, OPENCL_C_ALL_VERSIONS.param(), listed, required);

    let spirv_versions = match view.version.map(|version| (version.major(), version.minor())) {
        _ if view.get(COMPILER_AVAILABLE) != Some(true) => 0,
        _ if view.is_at_least(3, 1) => 5,
        Some((2, 2)) => 3,
        Some((2, 1)) => 1,
        _ => 0,
    };
    let required = (0..spirv_versions).map(|minor| format!("SPIR-V_1.{minor}")).collect();
    must_list(inspection, IL_VERSION.param(), inspection.get(IL_VERSION), required);
    let lacks_first = |all: Vec<String>| !all.iter().any(|name| name == "SPIR-V_1.0");
    if spirv_versions == 0
        && view.lists("cl_khr_il_program")
        && view.get(IL_VERSION).is_some_and(lacks_first)
    {
        let rule = "cl_khr_il_program requires it";
        inspection.report(BelowMinimum, IL_VERSION.param(), "lacks SPIR-V_1.0", rule);
    }
}

fn must_list(
    inspection: &mut Inspection<'_>,
    param: &'static Param,
    listed: Option<Vec<String>>,
    mut required: Vec<String>,
) {
    required.retain(|name| listed.as_ref().is_some_and(|listed| !listed.contains(name)));
    if !required.is_empty() {
        let rule = format!(
            "{} requires {}",
            inspection.version(),
            if required.len() == 1 { "it" } else { "them" }
        );
        inspection.report(BelowMinimum, param, &format!("lacks {}", required.join(", ")), &rule);
    }
}

fn short(version: Version) -> String {
    format!("{}.{}", version.major(), version.minor())
}

fn versions<F>(
    inspection: &mut Inspection<'_>,
    text: Key<F, VersionText>,
    numeric: Key<F, Version>,
) {
    let Some(written) = inspection.get(text) else { return };
    let Some(version) = written.number() else {
        return inspection.report_value(
            Malformed,
            text.param(),
            "it must start with OpenCL and a version",
        );
    };
    if inspection.get(numeric).is_some_and(|numeric| short(numeric) != short(version)) {
        let rule = format!("it must match {}, which says {}", text.param().name, short(version));
        inspection.report_value(Contradiction, numeric.param(), &rule);
    }
}

fn extension_lists<F>(
    inspection: &mut Inspection<'_>,
    plain: Key<F, Extensions>,
    versioned: Key<F, Vec<NameVersion>>,
) {
    let names = inspection.get(plain).map(|all| all.iter().map(str::to_owned).collect());
    same_items(inspection, plain.param(), names, versioned, |item| item.name);
}

fn same_items<F>(
    inspection: &mut Inspection<'_>,
    plain: &Param,
    names: Option<Vec<String>>,
    versioned: Key<F, Vec<NameVersion>>,
    name: fn(NameVersion) -> String,
) {
    let Some(items) = inspection.get(versioned) else { return };
    let mut seen = BTreeSet::new();
    let repeated: BTreeSet<_> =
        items.into_iter().map(name).filter(|name| !seen.insert(name.clone())).collect();
    let part = |verb: &str, names: Vec<&String>| {
        let names: Vec<&str> = names.into_iter().map(String::as_str).collect();
        (!names.is_empty()).then(|| format!("{verb} {}", names.join(", ")))
    };
    if let Some(answer) = part("repeats", repeated.iter().collect()) {
        inspection.report(
            Contradiction,
            versioned.param(),
            &answer,
            "each may be listed only once",
        );
    }
    let Some(names) = names.map(BTreeSet::from_iter) else { return };
    let parts = [
        part("lacks", names.difference(&seen).collect()),
        part("adds", seen.difference(&names).collect()),
    ];
    let answer = parts.into_iter().flatten().collect::<Vec<_>>().join(" and ");
    if !answer.is_empty() {
        inspection.report(
            Contradiction,
            versioned.param(),
            &answer,
            &format!("it must match {}", plain.name),
        );
    }
}

fn floating_point(inspection: &mut Inspection<'_>) {
    let view = inspection.view.clone();
    if view.extensions.is_none() {
        return;
    }
    let (is_listed, config) = (view.lists("cl_khr_fp64"), inspection.get(DOUBLE_FP_CONFIG));
    let is_vendors = view.lists("cl_amd_fp64") || view.lists("cl_APPLE_fp64_basic_ops");
    let is_configured = config.is_some_and(|config| !config.is_empty());
    if is_listed && config.is_some() && !is_configured {
        inspection.report_value(Contradiction, DOUBLE_FP_CONFIG.param(), "cl_khr_fp64 is listed");
    } else if is_configured && !is_listed && !is_vendors {
        let rule = "a device with double precision must list cl_khr_fp64";
        inspection.report_value(Contradiction, DOUBLE_FP_CONFIG.param(), rule);
    }
    let has_double = is_listed || is_vendors || is_configured;
    for (keys, is_supported, what) in [
        (
            [PREFERRED_VECTOR_WIDTH_DOUBLE, NATIVE_VECTOR_WIDTH_DOUBLE],
            has_double,
            "double precision",
        ),
        (
            [PREFERRED_VECTOR_WIDTH_HALF, NATIVE_VECTOR_WIDTH_HALF],
            view.lists("cl_khr_fp16"),
            "cl_khr_fp16",
        ),
    ] {
        for key in keys {
            if !is_supported && inspection.get(key).is_some_and(|width| width != 0) {
                inspection.report_value(
                    Contradiction,
                    key.param(),
                    &format!("it must be 0 without {what}"),
                );
            }
        }
    }
}
