//! Filling what a profile leaves out. What follows from its other answers comes first; the rest is
//! the host's, as far as the profile's own figures allow.

use super::answers::Answers;
use cl_info::ErrorKind;
use cl_info::profile::Profile;
use cl_info::spec::{Family, device};
use serde_json::Value;

const FEATURES: &str = "CL_DEVICE_OPENCL_C_FEATURES";

/// A limit from the host is cut to the other one of its pair, in this order.
const BOUNDS: [(&str, &str); 6] = [
    ("CL_DEVICE_MAX_MEM_ALLOC_SIZE", "CL_DEVICE_GLOBAL_MEM_SIZE"),
    ("CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE", "CL_DEVICE_MAX_MEM_ALLOC_SIZE"),
    ("CL_DEVICE_LOCAL_MEM_SIZE", "CL_DEVICE_GLOBAL_MEM_SIZE"),
    ("CL_DEVICE_MAX_WORK_GROUP_SIZE", "CL_DEVICE_MAX_WORK_ITEM_SIZES"),
    ("CL_DEVICE_MAX_WORK_ITEM_SIZES", "CL_DEVICE_MAX_WORK_GROUP_SIZE"),
    ("CL_DEVICE_PREFERRED_WORK_GROUP_SIZE_MULTIPLE", "CL_DEVICE_MAX_WORK_GROUP_SIZE"),
];

/// The answers, and the parameters that the host had to give.
pub fn filled(profile: &Profile, host: &Answers) -> cl_info::Result<(Answers, Vec<&'static str>)> {
    let (mut answers, mut borrowed) = (Answers::of(profile), Vec::new());
    // All else is worked out from these.
    let has_version = ["CL_DEVICE_VERSION", "CL_DEVICE_NUMERIC_VERSION", "CL_PLATFORM_VERSION"]
        .iter()
        .any(|name| !answers.get(name).is_null());
    if let Some(version) = host.version("CL_DEVICE_VERSION").filter(|_| !has_version) {
        answers.set("CL_DEVICE_VERSION", format!("OpenCL {}.{}", version.major(), version.minor()));
        borrowed.push("CL_DEVICE_VERSION");
    }
    let has_image_sizes =
        answers.get("CL_DEVICE_IMAGE2D_MAX_WIDTH").as_u64().map(|width| width > 0);
    for (name, implied) in [
        ("CL_DEVICE_TYPE", None),
        ("CL_DEVICE_COMPILER_AVAILABLE", None),
        ("CL_DEVICE_IMAGE_SUPPORT", has_image_sizes),
    ] {
        if answers.get(name).is_null() {
            answers.set(name, implied.map_or_else(|| host.get(name).clone(), Value::from));
            borrowed.extend(implied.is_none().then_some(name));
        }
    }

    let completed = answers.to_profile()?.completed();
    let mut answers = Answers::of(&completed);
    let version = answers.version("CL_DEVICE_VERSION");
    let is_gap = |answers: &Answers, name: &str| answers.get(name).is_null();
    for (extension, of) in [("cl_khr_fp64", "DOUBLE"), ("cl_khr_fp16", "HALF")] {
        if !answers.supports(extension) {
            answers.zero_vector_widths(of, is_gap);
        }
    }
    for param in device::Family::PARAMS {
        let is_promised = param.since().is_some() && param.since() <= version
            || param.extensions().iter().any(|extension| answers.supports(extension));
        let name = param.name();
        let is_unrecorded = completed.devices().any(|device| {
            device.value(param).is_err_and(|error| error.kind() == ErrorKind::NotRecorded)
        });
        if !is_promised || !is_unrecorded || !is_gap(&answers, name) {
            continue;
        }
        // The host's names would be those of another vendor.
        let value = match (name, host.get(name)) {
            ("CL_DEVICE_VENDOR", _) => answers.get("CL_PLATFORM_VENDOR").clone(),
            ("CL_DEVICE_PROFILE", _) => answers.get("CL_PLATFORM_PROFILE").clone(),
            ("CL_DEVICE_VENDOR_ID", _) => 0.into(),
            (_, Value::String(_)) if param.rust_type() == "String" => "".into(),
            _ if param.identifies => Value::Null,
            (_, of_host) => {
                borrowed.extend((!of_host.is_null()).then_some(name));
                of_host.clone()
            }
        };
        answers.set(name, value);
    }
    for (name, bound) in BOUNDS.into_iter().filter(|(name, _)| borrowed.contains(name)) {
        let sides = answers.list(bound).iter().filter_map(Value::as_u64);
        if let Some(most) = answers.get(bound).as_u64().or(sides.max()) {
            answers.set(name, at_most(answers.get(name), most));
        }
    }
    if borrowed.contains(&FEATURES) {
        let features = answers.list(FEATURES).iter().filter(|it| agrees(&answers, it));
        answers.set(FEATURES, features.cloned().collect::<Value>());
    }
    Ok((answers, borrowed))
}

/// Whether the other answers allow one of the compiler's features.
fn agrees(answers: &Answers, feature: &Value) -> bool {
    let has = |name: &str| *answers.get(&format!("CL_DEVICE_{name}")) == true;
    let name = feature["name"].as_str().unwrap_or_default();
    let conditions = [
        ("fp64", answers.supports("cl_khr_fp64")),
        ("fp16", answers.supports("cl_khr_fp16")),
        (
            "int64",
            answers.get("CL_DEVICE_PROFILE") != "EMBEDDED_PROFILE"
                || answers.supports("cles_khr_int64"),
        ),
        ("image", has("IMAGE_SUPPORT")),
        ("3d_image", answers.supports("cl_khr_3d_image_writes")),
        ("pipes", has("PIPE_SUPPORT")),
        ("generic", has("GENERIC_ADDRESS_SPACE_SUPPORT")),
        ("collective", has("WORK_GROUP_COLLECTIVE_FUNCTIONS_SUPPORT")),
        ("subgroups", answers.get("CL_DEVICE_MAX_NUM_SUB_GROUPS").as_u64() > Some(0)),
        ("enqueue", answers.get("CL_DEVICE_MAX_ON_DEVICE_QUEUES").as_u64() > Some(0)),
        ("global_variables", answers.get("CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE").as_u64() > Some(0)),
    ];
    conditions.iter().all(|(word, is_met)| *is_met || !name.contains(word))
}

fn at_most(value: &Value, most: u64) -> Value {
    match value {
        Value::Array(items) => items.iter().map(|item| at_most(item, most)).collect(),
        _ => value.as_u64().map_or(Value::Null, |number| number.min(most).into()),
    }
}
