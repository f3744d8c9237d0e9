//! Checking against the specification.

use crate::*;
use serde_json::json;

fn findings(profile: &Profile) -> Vec<String> {
    let short = |name: &str| name.replacen("CL_DEVICE_", "", 1);
    profile
        .check()
        .iter()
        .map(|one| format!("{:?} {}", one.kind, short(one.param.name())))
        .collect()
}

#[test]
fn the_shipped_profiles_have_these_findings_and_no_others() {
    let short_enqueue = "Malformed DEVICE_ENQUEUE_CAPABILITIES";
    for (name, expected) in [
        ("intel-cpu", &[][..]),
        ("rusticl-llvmpipe", &[]),
        ("oclgrind", &["Malformed TYPE", "BelowMinimum PRINTF_BUFFER_SIZE"]),
        ("pocl-3.1", &[short_enqueue]),
        (
            "pocl-7.1",
            &[
                "BelowMinimum MAX_GLOBAL_VARIABLE_SIZE",
                short_enqueue,
                "Malformed COMMAND_BUFFER_SYNC_DEVICES_KHR",
            ],
        ),
        (
            "nvidia-h100",
            &[
                "Refused CL_PLATFORM_SEMAPHORE_TYPES_KHR",
                "BelowMinimum MAX_WRITE_IMAGE_ARGS",
                short_enqueue,
                "Refused SEMAPHORE_TYPES_KHR",
            ],
        ),
    ] {
        let profile = Profile::load(shipped(name)).unwrap();
        assert_eq!(findings(&profile), expected, "{name}");
        assert_eq!(findings(&profile.anonymized()), expected, "{name}");
    }
}

#[test]
fn each_rule_finds_its_fault_in_a_sound_device() {
    let one = |name, version| json!([{"name": name, "version": version}]);
    for (edits, expected) in [
        (json!({"MAX_SAMPLERS": null}), &["Refused MAX_SAMPLERS"][..]),
        (json!({"LOCAL_MEM_SIZE": 32767}), &["BelowMinimum LOCAL_MEM_SIZE"]),
        (json!({"LOCAL_MEM_SIZE": 1024, "PROFILE": "EMBEDDED_PROFILE"}), &[]),
        (
            json!({"LOCAL_MEM_SIZE": 1023, "PROFILE": "EMBEDDED_PROFILE"}),
            &["BelowMinimum LOCAL_MEM_SIZE"],
        ),
        (json!({"LOCAL_MEM_SIZE": 0, "TYPE": ["CL_DEVICE_TYPE_CUSTOM"]}), &[]),
        (json!({"IMAGE2D_MAX_WIDTH": 8192}), &["BelowMinimum IMAGE2D_MAX_WIDTH"]),
        (json!({"IMAGE2D_MAX_WIDTH": 8192, "VERSION": "OpenCL 1.2 x"}), &[]),
        (json!({"MAX_WORK_ITEM_SIZES": [1, 0, 1]}), &["BelowMinimum MAX_WORK_ITEM_SIZES"]),
        (json!({"MAX_WORK_ITEM_SIZES": [1, 1]}), &["Contradiction MAX_WORK_ITEM_SIZES"]),
        (
            json!({"GLOBAL_MEM_SIZE": 1 << 30, "MAX_MEM_ALLOC_SIZE": 255 << 20}),
            &["BelowMinimum MAX_MEM_ALLOC_SIZE"],
        ),
        (json!({"GLOBAL_MEM_SIZE": 1_u64 << 40, "MAX_MEM_ALLOC_SIZE": 1 << 30}), &[]),
        (json!({"QUEUE_ON_HOST_PROPERTIES": []}), &["BelowMinimum QUEUE_ON_HOST_PROPERTIES"]),
        (
            json!({"SINGLE_FP_CONFIG": [], "PROFILE": "EMBEDDED_PROFILE"}),
            &["BelowMinimum SINGLE_FP_CONFIG"],
        ),
        (json!({"LINKER_AVAILABLE": false}), &["BelowMinimum LINKER_AVAILABLE"]),
        (json!({"MAX_PIPE_ARGS": 16}), &["Contradiction MAX_PIPE_ARGS"]),
        (json!({"NUMERIC_VERSION": "2.1.0"}), &["Contradiction NUMERIC_VERSION"]),
        (json!({"NUMERIC_VERSION": "3.0.14"}), &[]),
        (json!({"VERSION": "three"}), &["Malformed VERSION"]),
        (
            json!({"EXTENSIONS_WITH_VERSION": one("cl_x", "1.0.0")}),
            &["Contradiction EXTENSIONS_WITH_VERSION"],
        ),
        (json!({"ILS_WITH_VERSION": one("SPIR-V", "1.0.0")}), &["Contradiction ILS_WITH_VERSION"]),
        (json!({"EXTENSIONS": [], "EXTENSIONS_WITH_VERSION": []}), &["BelowMinimum EXTENSIONS"]),
        (
            json!({"OPENCL_C_ALL_VERSIONS": one("OpenCL C", "3.0.0")}),
            &["BelowMinimum OPENCL_C_ALL_VERSIONS"],
        ),
        (json!({"NATIVE_VECTOR_WIDTH_DOUBLE": 2}), &["Contradiction NATIVE_VECTOR_WIDTH_DOUBLE"]),
        (
            json!({"DOUBLE_FP_CONFIG": ["CL_FP_FMA"]}),
            &["BelowMinimum DOUBLE_FP_CONFIG", "Contradiction DOUBLE_FP_CONFIG"],
        ),
    ] {
        assert_eq!(findings(&edited("rusticl-llvmpipe", edits.clone())), expected, "{edits}");
    }
    assert_eq!(
        findings(&edited("intel-cpu", json!({"DOUBLE_FP_CONFIG": []}))),
        ["Contradiction DOUBLE_FP_CONFIG"]
    );
    let no_generic = edited("intel-cpu", json!({"GENERIC_ADDRESS_SPACE_SUPPORT": false}));
    assert_eq!(findings(&no_generic), ["Contradiction GENERIC_ADDRESS_SPACE_SUPPORT"; 2]);
}

#[test]
fn each_rule_of_the_device_table_finds_its_fault() {
    let atomics = |names: &str| {
        Value::from_iter(names.split(' ').map(|name| format!("CL_DEVICE_ATOMIC_{name}")))
    };
    let (memory, fence) = ("ATOMIC_MEMORY_CAPABILITIES", "ATOMIC_FENCE_CAPABILITIES");
    let progress = "SUB_GROUP_INDEPENDENT_FORWARD_PROGRESS";
    let with = |extension: &str, more: Value| {
        let listed = ["cl_khr_byte_addressable_store", extension];
        let mut edits = json!({"EXTENSIONS": listed});
        edits.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
        edits
    };
    let sound = findings(&edited("rusticl-llvmpipe", json!({})));
    for (edits, expected) in [
        (json!({"TYPE": ["CL_DEVICE_TYPE_CPU", "CL_DEVICE_TYPE_DEFAULT"]}), "Malformed TYPE"),
        (json!({"TYPE": ["CL_DEVICE_TYPE_DEFAULT"]}), "Malformed TYPE"),
        (json!({"TYPE": []}), "Malformed TYPE"),
        (json!({"PROFILE": "HALF_PROFILE"}), "Malformed PROFILE"),
        (json!({"VERSION": "OpenCL 1.4 x"}), "Malformed VERSION"),
        (json!({"ADDRESS_BITS": 48}), "Malformed ADDRESS_BITS"),
        (json!({"LOCAL_MEM_TYPE": "CL_NONE"}), "Malformed LOCAL_MEM_TYPE"),
        (json!({"GLOBAL_MEM_CACHE_TYPE": "0x7"}), "Malformed GLOBAL_MEM_CACHE_TYPE"),
        (json!({"MEM_BASE_ADDR_ALIGN": 1536}), "Malformed MEM_BASE_ADDR_ALIGN"),
        (json!({"IMAGE_PITCH_ALIGNMENT": 48}), "Malformed IMAGE_PITCH_ALIGNMENT"),
        (json!({"IMAGE_PITCH_ALIGNMENT": 64}), "Contradiction IMAGE_PITCH_ALIGNMENT"),
        (
            with("cl_khr_image2d_from_buffer", json!({})),
            "Contradiction IMAGE_BASE_ADDRESS_ALIGNMENT",
        ),
        (
            json!({memory: atomics("ORDER_RELAXED ORDER_SEQ_CST SCOPE_WORK_GROUP")}),
            "Contradiction ATOMIC_MEMORY_CAPABILITIES",
        ),
        (
            json!({fence: atomics("ORDER_RELAXED ORDER_ACQ_REL SCOPE_WORK_GROUP SCOPE_ALL_DEVICES")}),
            "Contradiction ATOMIC_FENCE_CAPABILITIES",
        ),
        (json!({progress: true}), "Contradiction SUB_GROUP_INDEPENDENT_FORWARD_PROGRESS"),
        (
            with("cl_khr_subgroups", json!({})),
            "Contradiction SUB_GROUP_INDEPENDENT_FORWARD_PROGRESS",
        ),
        (with("cl_khr_subgroups", json!({progress: true})), "Contradiction MAX_NUM_SUB_GROUPS"),
        (json!({"PARTITION_MAX_SUB_DEVICES": 9999}), "Contradiction PARTITION_MAX_SUB_DEVICES"),
        (
            json!({"PARTITION_PROPERTIES": ["CL_DEVICE_PARTITION_EQUALLY"]}),
            "Contradiction PARTITION_PROPERTIES",
        ),
        (json!({"PARTITION_PROPERTIES": ["0x1234"]}), "Malformed PARTITION_PROPERTIES"),
        (
            json!({"PARTITION_PROPERTIES": ["CL_DEVICE_PARTITION_BY_AFFINITY_DOMAIN"]}),
            "Contradiction PARTITION_AFFINITY_DOMAIN",
        ),
        (json!({"REFERENCE_COUNT": 2}), "Contradiction REFERENCE_COUNT"),
        (json!({"PLATFORM": "other"}), "Contradiction PLATFORM"),
        (json!({"IL_VERSION": ["SPIR-V"]}), "Malformed IL_VERSION"),
        (with("cl_khr_il_program", json!({"IL_VERSION": []})), "BelowMinimum IL_VERSION"),
        (json!({"OPENCL_C_VERSION": "OpenCL C 2.0 x"}), "Contradiction OPENCL_C_VERSION"),
        (
            json!({"OPENCL_C_ALL_VERSIONS": [{"name": "C", "version": "3.0.0"}]}),
            "Malformed OPENCL_C_ALL_VERSIONS",
        ),
        (
            with("cl_khr_device_uuid", json!({"LUID_VALID": true, "NODE_MASK": 3})),
            "Malformed NODE_MASK",
        ),
        (
            with("cl_khr_semaphore", json!({"SEMAPHORE_TYPES_KHR": []})),
            "BelowMinimum SEMAPHORE_TYPES_KHR",
        ),
        (
            with("cl_khr_integer_dot_product", json!({"INTEGER_DOT_PRODUCT_CAPABILITIES": []})),
            "BelowMinimum INTEGER_DOT_PRODUCT_CAPABILITIES",
        ),
        (
            with(
                "cles_khr_int64",
                json!({"PROFILE": "EMBEDDED_PROFILE", "MEM_BASE_ADDR_ALIGN": 512}),
            ),
            "BelowMinimum MEM_BASE_ADDR_ALIGN",
        ),
    ] {
        let found = findings(&edited("rusticl-llvmpipe", edits.clone()));
        let expected = expected.to_owned();
        assert!(found.contains(&expected) && !sound.contains(&expected), "{edits}: {found:?}");
    }
    let no_work_item = json!({memory: atomics("ORDER_RELAXED SCOPE_WORK_GROUP SCOPE_DEVICE")});
    assert_eq!(findings(&edited("rusticl-llvmpipe", no_work_item)), sound);
}

#[test]
fn what_a_report_lacks_is_no_finding() {
    for end in TEXT.match_indices('\n').map(|(at, _)| at + 1) {
        assert_eq!(findings(&TEXT[..end].parse().unwrap()), [""; 0], "cut at {end}");
    }
    assert_eq!(
        findings(&VENDORS.parse().unwrap()),
        ["Refused MAX_NAMED_BARRIER_COUNT_KHR", "Malformed PIPE_MAX_PACKET_SIZE"]
    );
}

#[test]
fn the_command_gives_the_parameter_the_answer_and_the_rule() {
    let (status, out, _) =
        run(PROGRAM, &["check", "--json", "--profile", &shipped("pocl-3.1")], b"");
    let finding = &serde_json::from_str::<Value>(&out).unwrap()["findings"][0];
    assert_eq!((status, &finding["param"]), (1, &json!("CL_DEVICE_DEVICE_ENQUEUE_CAPABILITIES")));
    assert_eq!(finding["answer"], "4 bytes (00000000)");
    assert_eq!(finding["rule"], "cl_device_device_enqueue_capabilities has 8 bytes");

    let out = run(PROGRAM, &["check", &shipped("nvidia-h100")], b"").1;
    let refusal = "CL_DEVICE_SEMAPHORE_TYPES_KHR\n    answer: refused with CL_INVALID_VALUE (-30)\n    \
        rule:   it must be answered, since cl_khr_semaphore is listed\n";
    assert!(out.contains(refusal), "{out}");
    assert_eq!(
        printed(PROGRAM, &["check", &fixture("vendors.txt"), "--device", "beta"], ""),
        "0 findings on 1 device\n"
    );
}
