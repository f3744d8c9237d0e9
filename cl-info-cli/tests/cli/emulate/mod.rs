//! `cl-info emulate`. Most tests run again under it, and call OpenCL as a C program would.

pub mod client;
mod command;
mod compiler;
mod languages;
mod launches;
mod memory;
mod opencl_3_1;
mod options;
mod routes;

use crate::{Saved, child, cl_info, outcome, read_json};
use serde_json::{Value, json};

/// An OpenCL 1.2 device that every driver can stand in for, with these answers in place of its own.
fn tiny(edits: Value) -> Value {
    let mut device = json!({
        "CL_DEVICE_NAME": "Tiny GPU", "CL_DEVICE_TYPE": ["CL_DEVICE_TYPE_GPU"],
        "CL_DEVICE_VERSION": "OpenCL 1.2 tiny", "CL_DEVICE_ADDRESS_BITS": 32,
        "CL_DEVICE_MAX_WORK_GROUP_SIZE": 12, "CL_DEVICE_MAX_WORK_ITEM_SIZES": [12, 6, 2],
        "CL_DEVICE_LOCAL_MEM_SIZE": 4096, "CL_DEVICE_MAX_PARAMETER_SIZE": 64,
        "CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE": 1024, "CL_DEVICE_MAX_CONSTANT_ARGS": 2,
        "CL_DEVICE_GLOBAL_MEM_SIZE": 1 << 20, "CL_DEVICE_MAX_MEM_ALLOC_SIZE": 1 << 19,
        "CL_DEVICE_MEM_BASE_ADDR_ALIGN": 8192, "CL_DEVICE_HOST_UNIFIED_MEMORY": true,
        "CL_DEVICE_QUEUE_ON_HOST_PROPERTIES": [], "CL_DEVICE_IMAGE_SUPPORT": false,
        "CL_DEVICE_EXTENSIONS": ["cl_khr_global_int32_base_atomics"],
    });
    device.as_object_mut().unwrap().extend(edits.as_object().unwrap().clone());
    json!({"format": 1, "partial": true, "platforms": [{
        "info": {"CL_PLATFORM_NAME": "Tiny platform"}, "devices": [{"info": device}],
    }]})
}

struct Run {
    status: i32,
    errors: String,
    report: Value,
}

impl Run {
    /// Each violation's call and limit, sorted.
    fn violations(&self) -> Vec<String> {
        let text = |it: &Value| format!("{} {}", it["call"], it["limit"]).replace('"', "");
        let all = self.report["violations"].as_array().unwrap().iter().map(text);
        Vec::from_iter(std::collections::BTreeSet::from_iter(all))
    }

    fn peak(&self, limit: &str) -> u64 {
        let mut limits = self.report["limits"].as_array().unwrap().iter();
        limits.find(|it| it["limit"] == limit).expect(limit)["peak"].as_u64().unwrap()
    }

    #[track_caller]
    fn assert_says(&self, text: &str) {
        assert!(self.errors.contains(text), "{}", self.errors);
    }
}

/// Runs the calling test again under `emulate`, where this returns `None`. That run must pass.
fn emulated(profile: Value, flags: &[&str], variables: &[(&str, &str)]) -> Option<Run> {
    if child::is_child() {
        return None;
    }
    let saved = Saved::new(profile);
    let report = saved.0.with_file_name("report.json");
    let test = std::thread::current().name().unwrap().to_owned();
    let mut command = cl_info(&["emulate", saved.path(), "--report", report.to_str().unwrap()]);
    command.args(flags).arg("--").arg(std::env::current_exe().unwrap());
    command.args([&test, "--exact", "--nocapture"]).env("CL_INFO_TEST_CHILD", "1");
    let (status, out, errors) = outcome(command.envs(variables.iter().copied()));
    assert!(out.contains("1 passed"), "{out}\n{errors}");
    crate::skip::pass_on(&errors);
    Some(Run { status, errors, report: read_json(report) })
}
