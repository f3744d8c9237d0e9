//! What reports import to.

use crate::*;
use cl_info::ErrorKind;
use cl_info::profile::{Import, SIZE_LIMIT};
use cl_info::spec::{DeviceEnqueueCapabilities, FpConfig, QueueFlags};
use serde_json::json;

/// A device's `info`, less the prefix of its names.
fn info(device: &Value) -> Value {
    let all = device["info"].as_object().unwrap().iter();
    all.map(|(name, value)| (name.replacen("CL_DEVICE_", "", 1), value.clone())).collect()
}

#[test]
fn text_imports_to_exactly_what_it_shows() {
    let profile = imported(VENDORS);
    assert_eq!(profile["partial"], true);
    let platforms = profile["platforms"].as_array().unwrap();
    let layout: Vec<_> = platforms
        .iter()
        .map(|one| {
            (
                one["info"]["CL_PLATFORM_VENDOR"].as_str().unwrap(),
                one["devices"].as_array().unwrap().len(),
            )
        })
        .collect();
    assert_eq!(layout, [("First Vendor", 2), ("Second Vendor", 0), ("Third Vendor", 1)]);
    assert_eq!(platforms[0]["info"]["CL_PLATFORM_EXTENSIONS"], json!([]));
    let alpha = json!({
        "NAME": "Alpha : rev 2", "VERSION": "OpenCL 3.0", "NUMERIC_VERSION": "3.0.0",
        "OPENCL_C_ALL_VERSIONS": [{"name": "OpenCL C", "version": "1.2.0"}, {"name": "OpenCL C", "version": "3.0.0"}],
        "LATEST_CONFORMANCE_VERSION_PASSED": "v2020-01-01-00", "TYPE": ["CL_DEVICE_TYPE_GPU"],
        "PCI_BUS_INFO_KHR": {"domain": 1, "bus": 42, "device": 3, "function": 1},
        "MAX_COMPUTE_UNITS": 48, "COMPUTE_UNITS_BITFIELD_ARM": 0x10007, "MAX_WORK_ITEM_SIZES": [512, 256, 64],
        "PREFERRED_VECTOR_WIDTH_HALF": 8, "NATIVE_VECTOR_WIDTH_HALF": 2,
        "ADDRESS_BITS": 32, "ENDIAN_LITTLE": false, "GLOBAL_MEM_SIZE": 6_u64 << 30,
        "IMAGE_SUPPORT": true, "IMAGE2D_MAX_WIDTH": 32768, "IMAGE2D_MAX_HEIGHT": 16384,
        "PLANAR_YUV_MAX_HEIGHT_INTEL": 4000, "QUEUE_ON_HOST_PROPERTIES": ["CL_QUEUE_PROFILING_ENABLE"],
        "MAX_ON_DEVICE_QUEUES": 0, "SIMULTANEOUS_INTEROPS_INTEL": [0x2008, 0x200B, 0x4026, 0],
        "EXTENSIONS": ["cl_khr_fp16", "cl_khr_subgroup_named_barrier", "cl_intel_command_queue_families"],
    });
    assert_eq!(info(&platforms[0]["devices"][0]), alpha);
    let beta = json!({
        "NAME": "Beta", "VERSION": "OpenCL 1.2 beta", "TYPE": ["CL_DEVICE_TYPE_ACCELERATOR"],
        "PCI_BUS_ID_NV": 0x41, "PCI_SLOT_ID_NV": 19, "MAX_COMPUTE_UNITS": 3,
        "TOPOLOGY_AMD": {"kind": "CL_DEVICE_TOPOLOGY_TYPE_PCIE_AMD", "bus": 0xC1, "device": 0, "function": 0},
        "COMPUTE_CAPABILITY_MAJOR_NV": 7, "COMPUTE_CAPABILITY_MINOR_NV": 5, "PARTITION_PROPERTIES": [],
        "GLOBAL_FREE_MEMORY_AMD": [2048, 1024], "LOCAL_MEM_SIZE_PER_COMPUTE_UNIT_AMD": 32768,
        "IMAGE_SUPPORT": false, "EXTENSIONS": ["cl_khr_fp64"],
    });
    assert_eq!(info(&platforms[0]["devices"][1]), beta);
}

#[test]
fn amds_layout_imports_to_exactly_what_it_shows() {
    let profile = imported(AMD);
    assert_eq!(profile["platforms"].as_array().unwrap().len(), 1);
    let devices = &profile["platforms"][0]["devices"];
    let delta = json!({
        "NAME": "Delta", "VERSION": "OpenCL 2.0", "TYPE": ["CL_DEVICE_TYPE_GPU"], "VENDOR_ID": 0x1ABC,
        "TOPOLOGY_AMD": {"kind": "CL_DEVICE_TOPOLOGY_TYPE_PCIE_AMD", "bus": 193, "device": 2, "function": 1},
        "MAX_COMPUTE_UNITS": 22, "MAX_WORK_ITEM_DIMENSIONS": 3, "MAX_WORK_ITEM_SIZES": [512, 128, 32],
        "MAX_CLOCK_FREQUENCY": 1234, "GLOBAL_MEM_SIZE": 3_000_000_000_u64, "LOCAL_MEM_TYPE": "CL_LOCAL",
        "HOST_UNIFIED_MEMORY": true, "ENDIAN_LITTLE": true, "EXTENSIONS": ["cl_khr_fp64", "cl_khr_icd"],
        "QUEUE_ON_HOST_PROPERTIES": ["CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE", "CL_QUEUE_PROFILING_ENABLE"],
    });
    assert_eq!(info(&devices[0]), delta);
    let epsilon = json!({
        "NAME": "Epsilon", "VERSION": "OpenCL 1.2", "VENDOR_ID": 0x77, "MAX_COMPUTE_UNITS": 6, "EXTENSIONS": ["cl_khr_icd"],
    });
    assert_eq!(info(&devices[1]), epsilon);
}

#[test]
fn the_three_forms_agree_and_survive_saving() {
    assert!(assert_within(&imported(TEXT), &imported(JSON), "the text") >= 100);
    assert!(assert_within(&imported(RAW), &imported(JSON), "--raw") >= 100);
    for report in REPORTS {
        let json = report.parse::<Profile>().unwrap().to_json();
        assert_eq!(json.parse::<Profile>().unwrap().to_json(), json);
    }
}

#[test]
fn placeholders_keep_unsupported_failed_and_not_recorded_apart() {
    let profile: Profile = VENDORS.parse().unwrap();
    let alpha = profile.devices().next().unwrap();
    assert_eq!(alpha.warp_size_nv().unwrap_err().kind(), ErrorKind::Unsupported);
    assert_eq!(alpha.max_named_barrier_count_khr().unwrap_err().kind(), ErrorKind::Driver);
    assert_eq!(alpha.pipe_max_packet_size().unwrap_err().kind(), ErrorKind::BadAnswer);
    assert_eq!(alpha.built_in_kernels().unwrap_err().kind(), ErrorKind::NotRecorded);
    assert_eq!(alpha.half_fp_config().unwrap_err().kind(), ErrorKind::NotRecorded);
}

#[test]
fn a_list_is_refused_only_if_asking_its_size_failed() {
    let kind = |step: &str| {
        let line = |line: &str| match line.contains("CL_DEVICE_BUILT_IN_KERNELS ") {
            true => format!(
                "[POCL/0]  CL_DEVICE_BUILT_IN_KERNELS  <f:1: get CL_DEVICE_BUILT_IN_KERNELS{step} : error -30>\n"
            ),
            false => format!("{line}\n"),
        };
        let profile: Profile = crate::RAW.lines().map(line).collect::<String>().parse().unwrap();
        profile.devices().next().unwrap().built_in_kernels().unwrap_err().kind()
    };
    assert_eq!([kind(" size"), kind("")], [ErrorKind::Driver, ErrorKind::NotRecorded]);
}

#[test]
fn completion_adds_what_follows_and_changes_nothing() {
    let profile: Profile = VENDORS.parse().unwrap();
    let completed = profile.completed();
    assert_within(&as_json(&profile), &as_json(&completed), "the completed profile");
    let [alpha, beta, _] = completed.devices().collect::<Vec<_>>()[..] else { panic!() };
    assert_eq!(alpha.half_fp_config().unwrap(), FpConfig::INF_NAN | FpConfig::ROUND_TO_NEAREST);
    assert_eq!(alpha.double_fp_config().unwrap(), FpConfig::empty());
    assert_eq!(alpha.extensions_with_version().unwrap().len(), 3);
    assert_eq!(alpha.device_enqueue_capabilities().unwrap(), DeviceEnqueueCapabilities::empty());
    assert_eq!(alpha.queue_on_device_max_size().unwrap(), 0);
    let families = alpha.queue_family_properties_intel().unwrap().iter();
    let families: Vec<_> = families.map(|one| (&*one.name, one.count, one.properties)).collect();
    assert_eq!(
        families,
        [("main", 2, QueueFlags::PROFILING_ENABLE), ("linked copy", 1, QueueFlags::empty())]
    );
    assert_eq!(alpha.platform_info().numeric_version().unwrap().to_string(), "3.0.0");

    assert_eq!((beta.reference_count().unwrap(), beta.image2d_max_width().unwrap()), (1, 0));
    assert!(beta.double_fp_config().unwrap().contains(FpConfig::FMA | FpConfig::DENORM));
    // A 1.2 device has no such query, and nothing implies a size.
    assert!(beta.numeric_version().is_err() && beta.global_mem_size().is_err());

    let whole = Profile::load(shipped("oclgrind")).unwrap();
    assert_eq!(whole.completed().to_json(), whole.to_json());
}

#[test]
fn queue_families_are_read_from_raw_and_json_too() {
    let raw = "CL_DEVICE_NAME  A\nCL_DEVICE_MAX_COMPUTE_UNITS  1\nCL_DEVICE_QUEUE_FAMILY_PROPERTIES_INTEL  \
        main:2:CL_QUEUE_PROFILING_ENABLE:CL_QUEUE_CAPABILITY_CREATE_CROSS_QUEUE_EVENTS_INTEL linked copy:1::\n";
    let json = r#"{"devices": [{"online": [{"CL_DEVICE_QUEUE_FAMILY_PROPERTIES_INTEL": {
        "main": {"count": 2, "proprerties": {"raw": 2}}, "linked copy": {"count": 1, "proprerties": {"raw": 0}}}}]}]}"#;
    let families = |report| {
        imported(report)["platforms"][0]["devices"][0]["partly"]["CL_DEVICE_QUEUE_FAMILY_PROPERTIES_INTEL"].clone()
    };
    assert_eq!(families(VENDORS)["hidden"], json!(["capabilities"]));
    assert_eq!([families(raw), families(json)], [families(VENDORS), families(VENDORS)]);
}

#[test]
fn json_that_lost_repeated_keys_records_no_shortened_list() {
    let pretty = format!("{:#}\n", serde_json::from_str::<Value>(JSON).unwrap());
    let [sorted, original] = [&*pretty, JSON].map(|text| text.parse::<Profile>().unwrap());
    let device = sorted.diff(&original).remove(1);
    let lost: Vec<_> = device.not_recorded.iter().map(|one| one.param().name()).collect();
    assert_eq!((device.differs(), lost), (false, vec!["CL_DEVICE_OPENCL_C_ALL_VERSIONS"]));
}

#[test]
fn reports_of_no_platforms_are_reports() {
    for report in [
        "Number of platforms    0\n",
        "#PLATFORMS  0\n",
        "{ \"platforms\" : [ ] }\n",
        r#"{"platforms": [], "icd_loader": {}}"#,
    ] {
        assert_eq!(imported(report)["platforms"], json!([]), "{report}");
    }
}

#[test]
fn other_text_gets_a_message_that_names_the_cause() {
    for (text, cause) in [
        ("", "it is empty"),
        ("Dear all,\nit crashes.\n", "not a clinfo report"),
        ("Name: Ada\nVersion: 3\nVendor: Someone\nDevice Type: GPU\n", "not a clinfo report"),
        ("Platform #0: Example\n `-- Device #0: Alpha\n", "clinfo -l"),
        (r#"{"fromat": 1, "platforms": []}"#, "\"fromat\" a misspelling"),
        ("Here:\n```json\n{\"fromat\": 1, \"platforms\": []}\n```\n", "\"fromat\" a misspelling"),
        ("Here:\n```\n{\"format\": 1,\n\"platforms\": [,]}\n```\n", "line 4"),
        (&"Device Name   A\n".repeat(5000), "more than 4096"),
    ] {
        let error = Import::from_bytes(text.as_bytes()).unwrap_err();
        assert!(error.to_string().contains(cause), "{text:.60}: {error}");
    }
}

#[test]
fn the_command_counts_unread_lines_and_lists_them_on_request() {
    let (status, out, errors) = run(PROGRAM, &["import"], VENDORS.as_bytes());
    assert_eq!((status, imported(&out)), (0, imported(VENDORS)));
    assert!(
        errors.contains("2 lines were not understood") && !errors.contains("libexample"),
        "{errors}"
    );
    let errors = run(PROGRAM, &["import", "--unread", &fixture("vendors.txt")], b"").2;
    assert!(
        errors.contains("line 19: libexample: release 4, ready\n") && errors.contains("1.5GiB\n"),
        "{errors}"
    );

    let units =
        ["get", "max_compute_units", "--device", "gamma", "--profile", &fixture("vendors.txt")];
    assert_eq!(printed(PROGRAM, &units, ""), "5\n");
    let (status, out, errors) = run(PROGRAM, &["import"], &vec![b'\n'; SIZE_LIMIT + 1]);
    assert!(status == 1 && out.is_empty() && errors.contains("16 MiB"), "{errors}");
}
