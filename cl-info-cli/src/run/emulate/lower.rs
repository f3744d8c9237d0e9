//! Lowering what a profile claims to what the host can do.

use super::answers::Answers;
use cl_emulation::{Change, Lowered};
use cl_info::Version;
use cl_info::spec::{Family, device, platform};
use serde_json::{Value, json};

/// Device parameters of which the host needs at least as much: numbers, booleans, and sets.
const AT_MOST: &str = "\
    MAX_WORK_GROUP_SIZE MAX_WORK_ITEM_DIMENSIONS MAX_NUM_SUB_GROUPS MAX_PARAMETER_SIZE \
    PRINTF_BUFFER_SIZE GLOBAL_MEM_SIZE MAX_MEM_ALLOC_SIZE LOCAL_MEM_SIZE MAX_CONSTANT_BUFFER_SIZE \
    MAX_CONSTANT_ARGS MAX_GLOBAL_VARIABLE_SIZE IMAGE_SUPPORT IMAGE2D_MAX_WIDTH IMAGE2D_MAX_HEIGHT \
    IMAGE3D_MAX_WIDTH IMAGE3D_MAX_HEIGHT IMAGE3D_MAX_DEPTH IMAGE_MAX_BUFFER_SIZE IMAGE_MAX_ARRAY_SIZE \
    MAX_READ_IMAGE_ARGS MAX_WRITE_IMAGE_ARGS MAX_READ_WRITE_IMAGE_ARGS MAX_SAMPLERS \
    QUEUE_ON_HOST_PROPERTIES DEVICE_ENQUEUE_CAPABILITIES QUEUE_ON_DEVICE_PROPERTIES \
    QUEUE_ON_DEVICE_PREFERRED_SIZE QUEUE_ON_DEVICE_MAX_SIZE MAX_ON_DEVICE_QUEUES MAX_ON_DEVICE_EVENTS \
    PIPE_SUPPORT MAX_PIPE_ARGS PIPE_MAX_ACTIVE_RESERVATIONS PIPE_MAX_PACKET_SIZE SVM_CAPABILITIES \
    ATOMIC_MEMORY_CAPABILITIES ATOMIC_FENCE_CAPABILITIES EXECUTION_CAPABILITIES COMPILER_AVAILABLE \
    LINKER_AVAILABLE NON_UNIFORM_WORK_GROUP_SUPPORT WORK_GROUP_COLLECTIVE_FUNCTIONS_SUPPORT \
    GENERIC_ADDRESS_SPACE_SUPPORT SUB_GROUP_INDEPENDENT_FORWARD_PROGRESS OPENCL_C_FEATURES \
    BUILT_IN_KERNELS PARTITION_MAX_SUB_DEVICES PARTITION_PROPERTIES PARTITION_AFFINITY_DOMAIN \
    SUB_GROUP_SIZES_INTEL HOST_MEM_CAPABILITIES_INTEL DEVICE_MEM_CAPABILITIES_INTEL \
    SINGLE_DEVICE_SHARED_MEM_CAPABILITIES_INTEL CROSS_DEVICE_SHARED_MEM_CAPABILITIES_INTEL \
    SHARED_SYSTEM_MEM_CAPABILITIES_INTEL COMMAND_BUFFER_CAPABILITIES_KHR \
    SINGLE_FP_ATOMIC_CAPABILITIES_EXT DOUBLE_FP_ATOMIC_CAPABILITIES_EXT HALF_FP_ATOMIC_CAPABILITIES_EXT";

/// Those for which the larger number is the stricter.
const ALIGNMENTS: &str = "MEM_BASE_ADDR_ALIGN IMAGE_PITCH_ALIGNMENT IMAGE_BASE_ADDRESS_ALIGNMENT";

/// Extensions that ask nothing of the host: queries, hints, and what the layer does itself.
const FREE: &str = "\
    cl_khr_icd cl_khr_icd_unloadable cl_khr_extended_versioning cl_khr_device_uuid cl_khr_pci_bus_info \
    cl_nv_device_attribute_query cl_amd_device_attribute_query cl_intel_device_attribute_query \
    cl_altera_device_temperature cl_khr_create_command_queue cl_khr_suggested_local_work_size \
    cl_khr_priority_hints cl_khr_throttle_hints cl_qcom_perf_hint cl_qcom_priority_hint cles_khr_int64 \
    cl_nv_compiler_options";

/// How the names start of extensions through which a program could pass a limit unseen.
const UNCHECKABLE: &str = "\
    cl_khr_command_buffer_mutable cl_khr_unified_svm cl_ext_device_fission cl_arm_import_memory \
    cl_arm_shared_virtual_memory cl_intel_create_buffer_with_properties cl_qcom_recordable_queues \
    cl_qcom_create_buffer_from_image cl_pocl_command_buffer cl_exp_";

struct Lowering<'a> {
    answers: &'a mut Answers,
    host: &'a Answers,
    lowered: Lowered,
}

pub fn to_host(answers: &mut Answers, host: &Answers) -> Lowered {
    let mut lowering = Lowering { answers, host, lowered: Lowered::new() };
    lowering.extensions();
    lowering.versions();
    lowering.languages();
    lowering.limits();
    lowering.lowered
}

/// An item of a list, as a message names it.
fn label(item: &Value) -> String {
    match (item.as_str().or(item["name"].as_str()), number(item)) {
        (Some(name @ "OpenCL C"), Some(version)) => format!("{name} {}", short(version)),
        (Some(name), _) => name.to_owned(),
        _ => item.to_string(),
    }
}

fn number(versioned: &Value) -> Option<Version> {
    versioned["version"].as_str()?.parse().ok()
}

fn short(version: Version) -> String {
    format!("{}.{}", version.major(), version.minor())
}

impl Lowering<'_> {
    /// Also removes the answers that `follow` from it, to be worked out again.
    fn give(&mut self, name: &str, given: Value, follow: &[&str]) {
        let claimed = self.answers.get(name);
        if claimed.is_null() || *claimed == given {
            return;
        }
        let kept = given.as_array().filter(|_| name != "CL_DEVICE_MAX_WORK_ITEM_SIZES");
        let missing = kept.map(|kept| {
            let gone = self.answers.list(name).iter().filter(|item| !kept.contains(item));
            gone.map(label).collect()
        });
        let change = Change { profile: claimed.clone(), given: given.clone(), missing };
        self.lowered.insert(name.to_owned(), change);
        self.answers.set(name, given);
        follow.iter().for_each(|name| self.answers.set(name, Value::Null));
    }

    fn keep(&mut self, name: &str, is_kept: impl Fn(&Value) -> bool, follow: &[&str]) {
        let kept = self.answers.list(name).iter().filter(|item| is_kept(item)).cloned().collect();
        self.give(name, kept, follow);
    }

    fn limits(&mut self) {
        let host = self.host;
        for name in AT_MOST.split_whitespace().map(|name| format!("CL_DEVICE_{name}")) {
            let has = host.get(&name);
            match self.answers.get(&name) {
                Value::Number(claim) if claim.as_u64() > Some(has.as_u64().unwrap_or(0)) => {
                    self.give(&name, has.as_u64().unwrap_or(0).into(), &[]);
                }
                Value::Bool(true) => self.give(&name, (*has == true).into(), &[]),
                Value::Array(_) => {
                    let is_there =
                        |item: &Value| host.list(&name).iter().any(|it| label(it) == label(item));
                    let versioned = format!("{name}_WITH_VERSION");
                    self.keep(&name, is_there, &[&versioned]);
                }
                _ => {}
            }
        }
        let name = "CL_DEVICE_MAX_WORK_ITEM_SIZES";
        let sides = self.answers.list(name).iter().zip(host.list(name));
        self.give(name, sides.map(|(claim, has)| claim.as_u64().min(has.as_u64())).collect(), &[]);
        for name in ALIGNMENTS.split(' ').map(|name| format!("CL_DEVICE_{name}")) {
            // Zero says that the device has no images to align.
            let claim = self.answers.get(&name).as_u64();
            if claim > Some(0) && claim < host.get(&name).as_u64() {
                self.give(&name, host.get(&name).clone(), &[]);
            }
        }
        let name = "CL_DEVICE_ENDIAN_LITTLE";
        self.give(name, host.get(name).as_bool().unwrap_or(true).into(), &[]);
        // Sub-devices are made of the host's own units.
        let name = "CL_DEVICE_MAX_COMPUTE_UNITS";
        if !self.answers.list("CL_DEVICE_PARTITION_PROPERTIES").is_empty()
            && self.answers.get(name).as_u64() > host.get(name).as_u64()
        {
            self.give(name, host.get(name).clone(), &[]);
        }
        let (name, exact) = ("CL_DEVICE_SINGLE_FP_CONFIG", "CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT");
        self.keep(name, |flag| flag != exact || host.list(name).contains(flag), &[]);
    }

    fn extensions(&mut self) {
        let host = self.host;
        let is_kept = |name: &str| {
            let is_uncheckable = name == "cl_khr_spir"
                || UNCHECKABLE.split_whitespace().any(|start| name.starts_with(start));
            // The layer provides this extension itself, with a newer version of OpenCL C.
            let is_carried_out = name == "cl_arm_non_uniform_work_group_size"
                && (*host.get("CL_DEVICE_NON_UNIFORM_WORK_GROUP_SUPPORT") == true
                    || host.version("CL_DEVICE_VERSION").is_some_and(|it| it.major() == 2));
            FREE.split_whitespace().any(|free| free == name)
                || is_carried_out
                || host.supports(name) && !is_uncheckable
        };
        let is_lost = |name: &&str| self.answers.supports(name) && !is_kept(name);
        let params = device::Family::PARAMS.iter().chain(platform::Family::PARAMS);
        let orphans = params.filter(|param| param.since().is_none()).filter(|param| {
            let stays = |name: &&str| self.answers.supports(name) && is_kept(name);
            param.extensions().iter().any(is_lost) && !param.extensions().iter().any(stays)
        });
        let orphans = Vec::from_iter(orphans.map(|param| param.name()));
        let (loses_double, loses_half) = (is_lost(&"cl_khr_fp64"), is_lost(&"cl_khr_fp16"));

        for owner in ["CL_DEVICE", "CL_PLATFORM"] {
            let (plain, versioned) =
                (format!("{owner}_EXTENSIONS"), format!("{owner}_EXTENSIONS_WITH_VERSION"));
            self.keep(&plain, |item| is_kept(&label(item)), &[]);
            // This provisional extension's functions differ from one version to the next.
            let version_to_show = |item: &Value| {
                let of_host = host.list(&versioned).iter().find(|it| it["name"] == item["name"]);
                of_host
                    .filter(|_| label(item).starts_with("cl_khr_command_buffer"))
                    .unwrap_or(item)
                    .clone()
            };
            if let Some(items) = self.answers.get(&versioned).as_array() {
                let kept: Value =
                    items.iter().filter(|it| is_kept(&label(it))).map(version_to_show).collect();
                self.answers.set(&versioned, kept);
            }
        }
        orphans.iter().for_each(|name| self.answers.set(name, Value::Null));
        for (is_lost, of) in [(loses_double, "DOUBLE"), (loses_half, "HALF")] {
            self.answers
                .zero_vector_widths(of, |answers, name| is_lost && !answers.get(name).is_null());
        }
        if loses_double {
            self.give("CL_DEVICE_DOUBLE_FP_CONFIG", json!([]), &[]);
        }
    }

    /// Puts `version` in place of the number in a text such as `OpenCL 2.0 …`, if it is older.
    fn version_at_most(&mut self, name: &str, version: Option<Version>, numeric: &str) {
        let claim = self.answers.version(name);
        if let Some((claim, version)) =
            claim.zip(version).filter(|(claim, version)| claim > version)
        {
            let text = self.answers.get(name).as_str().unwrap_or_default();
            self.give(name, text.replacen(&short(claim), &short(version), 1).into(), &[numeric]);
        }
    }

    fn versions(&mut self) {
        for owner in ["CL_DEVICE", "CL_PLATFORM"] {
            let name = format!("{owner}_VERSION");
            self.version_at_most(
                &name,
                self.host.version(&name),
                &format!("{owner}_NUMERIC_VERSION"),
            );
        }
        let name = "CL_PLATFORM_HOST_TIMER_RESOLUTION";
        if self.host.get(name).as_u64().unwrap_or(0) == 0 {
            self.give(name, 0.into(), &[]);
        }
    }

    fn languages(&mut self) {
        let (host, all, newest) =
            (self.host, "CL_DEVICE_OPENCL_C_ALL_VERSIONS", "CL_DEVICE_OPENCL_C_VERSION");
        let mut known = Vec::from_iter(host.list(all).iter().filter_map(number));
        known.extend(host.version(newest));
        // Each version of OpenCL C up to 2.0 includes those before it.
        let takes = |wanted: Version| {
            known.iter().any(|&has| short(has) == short(wanted) || wanted < has && has.major() < 3)
        };
        self.keep(all, |item| number(item).is_some_and(takes), &[]);
        let claim = self.answers.version(newest);
        if !claim.is_some_and(takes) {
            let next = known.iter().copied().filter(|&has| Some(has) < claim).max();
            self.version_at_most(newest, next, "CL_DEVICE_OPENCL_C_NUMERIC_VERSION_KHR");
        }

        let name = "CL_DEVICE_IL_VERSION";
        let claims = Vec::from_iter(self.answers.list(name).iter().map(label));
        if !claims.iter().all(|claim| host.list(name).iter().any(|it| it == claim)) {
            // A device that takes one version of SPIR-V takes the earlier ones.
            let newest = claims.into_iter().filter(|claim| claim.starts_with("SPIR-V_")).max();
            let shared = host.list(name).iter().filter(|&it| Some(label(it)) <= newest).cloned();
            self.give(name, shared.collect(), &["CL_DEVICE_ILS_WITH_VERSION"]);
        }
    }
}
