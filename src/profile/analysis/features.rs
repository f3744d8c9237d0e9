//! What one optional feature of a device implies about its other answers.

use super::findings::{FindingKind::*, Inspection};
use crate::spec::{device::*, *};

pub(super) fn device(inspection: &mut Inspection<'_>) {
    prerequisites(inspection);
    atomics(inspection);
    sub_groups(inspection);
    images(inspection);
    partitions(inspection);
    language(inspection);
    extensions(inspection);
}

impl Inspection<'_> {
    /// Reports the answer to `key` if it `contradicts` the rule.
    fn forbid<F, T: Info>(&mut self, key: Key<F, T>, rule: &str, contradicts: impl Fn(T) -> bool) {
        if self.get(key).is_some_and(contradicts) {
            self.report_value(Contradiction, key.param(), rule);
        }
    }
}

fn prerequisites(inspection: &mut Inspection<'_>) {
    type Enqueue = DeviceEnqueueCapabilities;
    let rule = "that flag needs CL_DEVICE_QUEUE_SUPPORTED";
    inspection.forbid(DEVICE_ENQUEUE_CAPABILITIES, rule, |enqueue| {
        enqueue.contains(Enqueue::REPLACEABLE_DEFAULT) && !enqueue.contains(Enqueue::SUPPORTED)
    });
    let enqueue = inspection.get(DEVICE_ENQUEUE_CAPABILITIES).unwrap_or(Enqueue::empty());
    let is_true = |key| inspection.get(key) == Some(true);
    // In the full profile, the linker has a minimum of its own.
    let embedded_compiler = is_true(COMPILER_AVAILABLE) && inspection.view.is_embedded();
    for (key, is_needed, cause) in [
        (GENERIC_ADDRESS_SPACE_SUPPORT, is_true(PIPE_SUPPORT), "pipes"),
        (GENERIC_ADDRESS_SPACE_SUPPORT, enqueue.contains(Enqueue::SUPPORTED), "on-device queues"),
        (LINKER_AVAILABLE, embedded_compiler, "a compiler"),
    ] {
        let rule = format!("it must be true on a device with {cause}");
        inspection.forbid(key, &rule, |has| is_needed && !has);
    }
}

fn atomics(inspection: &mut Inspection<'_>) {
    type Atomic = AtomicCapabilities;
    // The work-item scope stands apart from the others.
    let ladders = [
        ([Atomic::ORDER_RELAXED, Atomic::ORDER_ACQ_REL, Atomic::ORDER_SEQ_CST], "weaker order"),
        (
            [Atomic::SCOPE_WORK_GROUP, Atomic::SCOPE_DEVICE, Atomic::SCOPE_ALL_DEVICES],
            "narrower scope",
        ),
    ];
    for key in [ATOMIC_MEMORY_CAPABILITIES, ATOMIC_FENCE_CAPABILITIES] {
        let Some(has) = inspection.get(key) else { continue };
        for (ladder, lesser) in ladders {
            let gap =
                ladder.windows(2).find(|pair| has.contains(pair[1]) && !has.contains(pair[0]));
            if let Some([missing, stronger]) = gap {
                let rule = format!("{stronger} needs every {lesser}, and {missing} is missing");
                inspection.report_value(Contradiction, key.param(), &rule);
            }
        }
    }
}

fn sub_groups(inspection: &mut Inspection<'_>) {
    let (progress, most) = (SUB_GROUP_INDEPENDENT_FORWARD_PROGRESS, MAX_NUM_SUB_GROUPS);
    if inspection.view.lists("cl_khr_subgroups") {
        inspection
            .forbid(progress, "it must be true on a device with cl_khr_subgroups", |has| !has);
        // Where the version requires sub-groups, the minimum says so.
        let is_optional = inspection.view.floor(most.param()) == Some(0);
        let rule = "it must be at least 1 on a device with cl_khr_subgroups";
        inspection.forbid(most, rule, |count| is_optional && count == 0);
    } else if inspection.get(most) == Some(0) {
        inspection.forbid(progress, "it must be false on a device without sub-groups", |has| has);
    }
}

fn images(inspection: &mut Inspection<'_>) {
    let view = inspection.view.clone();
    let (has_images, is_open) = (view.get(IMAGE_SUPPORT), !view.is_at_least(3, 0));
    let is_listed = view.lists("cl_khr_image2d_from_buffer");
    let is_required = has_images == Some(true) && (is_listed || is_open && view.is_at_least(2, 0));
    let is_absent = has_images == Some(false) || view.extensions.is_some() && !is_listed;
    for key in [IMAGE_PITCH_ALIGNMENT, IMAGE_BASE_ADDRESS_ALIGNMENT] {
        let rule = "it must be a power of 2 on a device that makes 2D images from buffers";
        inspection.forbid(key, rule, |alignment| is_required && alignment == 0);
        let rule = "it must be 0 on a device without images or cl_khr_image2d_from_buffer";
        inspection.forbid(key, rule, |alignment| !is_open && is_absent && alignment != 0);
    }
    let rule = "it must be 0 where CL_DEVICE_IMAGE_SUPPORT reports no support";
    inspection.forbid(MAX_READ_WRITE_IMAGE_ARGS, rule, |count| {
        !is_open && has_images == Some(false) && count != 0
    });
}

fn partitions(inspection: &mut Inspection<'_>) {
    if let Some(units) = inspection.get(MAX_COMPUTE_UNITS) {
        let rule = format!("it cannot exceed CL_DEVICE_MAX_COMPUTE_UNITS, which is {units}");
        inspection.forbid(PARTITION_MAX_SUB_DEVICES, &rule, |most| most > units.max(1));
    }
    let schemes = inspection.get(PARTITION_PROPERTIES).unwrap_or_default();
    let most = inspection.get(PARTITION_MAX_SUB_DEVICES);
    let rule = "it must be empty where CL_DEVICE_PARTITION_MAX_SUB_DEVICES is less than 2";
    inspection
        .forbid(PARTITION_PROPERTIES, rule, |all| !all.is_empty() && most.is_some_and(|it| it < 2));
    let rule = "CL_DEVICE_PARTITION_PROPERTIES lists partitioning by affinity domain";
    inspection.forbid(PARTITION_AFFINITY_DOMAIN, rule, |domains| {
        domains.is_empty() && schemes.contains(&PartitionScheme::BY_AFFINITY_DOMAIN)
    });

    let view = inspection.view.clone();
    if view.value(PARENT_DEVICE.param()) == Some(Value::None) {
        inspection.forbid(REFERENCE_COUNT, "it must be 1 for a root device", |count| count != 1);
        inspection.forbid(PARTITION_TYPE, "a root device has none", |how| how.is_some());
    }
    if view.value(PLATFORM.param()).is_some_and(|it| it != Value::Object(Object::Platform)) {
        let rule = "it must be the platform that lists the device";
        inspection.report_value(Contradiction, PLATFORM.param(), rule);
    }
}

/// An OpenCL 3.0 device may claim OpenCL C 2.0 only with all that 3.0 made optional.
fn language(inspection: &mut Inspection<'_>) {
    let lacks = |key| inspection.get(key) == Some(false);
    let lacking = [
        (lacks(PIPE_SUPPORT), "pipes"),
        (lacks(GENERIC_ADDRESS_SPACE_SUPPORT), "the generic address space"),
        (lacks(WORK_GROUP_COLLECTIVE_FUNCTIONS_SUPPORT), "work-group collective functions"),
        (
            inspection.get(DEVICE_ENQUEUE_CAPABILITIES).is_some_and(|it| it.is_empty()),
            "on-device queues",
        ),
    ];
    let lacking: Vec<_> = lacking.iter().filter(|row| row.0).map(|row| row.1).collect();
    let rule = format!("that version needs {}, which the device lacks", lacking.join(", "));
    inspection.forbid(OPENCL_C_VERSION, &rule, |text| {
        !lacking.is_empty() && text.number().is_some_and(|version| version.major() == 2)
    });
}

fn extensions(inspection: &mut Inspection<'_>) {
    let versions = inspection.get(EXTENSIONS_WITH_VERSION).unwrap_or_default();
    let is_second =
        |it: &NameVersion| it.name == "cl_khr_integer_dot_product" && it.version.major() >= 2;
    let rule = "version 2 of cl_khr_integer_dot_product takes unpacked 4x8-bit inputs";
    inspection.forbid(INTEGER_DOT_PRODUCT_CAPABILITIES, rule, |inputs| {
        versions.iter().any(is_second) && !inputs.contains(DotProductCapabilities::INPUT_4X8BIT)
    });
    if let Some(required) = inspection.get(COMMAND_BUFFER_REQUIRED_QUEUE_PROPERTIES_KHR) {
        let rule = format!("it must include the required properties, {required}");
        let key = COMMAND_BUFFER_SUPPORTED_QUEUE_PROPERTIES_KHR;
        inspection.forbid(key, &rule, |supported| !supported.contains(required));
    }
    if let Some(Value::List(listed)) =
        inspection.view.value(COMMAND_BUFFER_SYNC_DEVICES_KHR.param())
    {
        let rule = format!("CL_DEVICE_COMMAND_BUFFER_SYNC_DEVICES_KHR lists {}", listed.len());
        inspection
            .forbid(COMMAND_BUFFER_NUM_SYNC_DEVICES_KHR, &rule, |it| it as usize != listed.len());
    }
    if let Some(all) = inspection.get(EXTERNAL_MEMORY_IMPORT_HANDLE_TYPES_KHR) {
        let all: std::collections::HashSet<_> = all.into_iter().collect();
        let rule = "it must be a subset of CL_DEVICE_EXTERNAL_MEMORY_IMPORT_HANDLE_TYPES_KHR";
        let key = EXTERNAL_MEMORY_IMPORT_ASSUME_LINEAR_IMAGES_HANDLE_TYPES_KHR;
        inspection.forbid(key, rule, |linear| linear.iter().any(|kind| !all.contains(kind)));
    }
}
