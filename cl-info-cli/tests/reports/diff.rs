//! Comparing profiles.

use crate::*;
use cl_info::profile::Comparison;
use serde_json::json;

fn differing(comparisons: &[Comparison]) -> Vec<&'static str> {
    comparisons.iter().flat_map(|one| &one.differences).map(|one| one.param().name()).collect()
}

#[test]
fn order_spacing_changing_values_and_blanked_identifiers_do_not_count() {
    let a = edited(
        "nvidia-h100",
        json!({"NAME": "A  GPU", "EXTENSIONS": ["a", "b"], "UUID": "01".repeat(16)}),
    );
    let b = json!({"NAME": "A GPU", "EXTENSIONS": ["b", "a"], "REFERENCE_COUNT": 7, "LUID": "02".repeat(8)});
    assert_eq!(differing(&a.diff(&edited("nvidia-h100", b))), [""; 0]);
}

#[test]
fn sets_differ_by_their_items_and_ordered_lists_as_a_whole() {
    let side = |sizes, flags, names: [&str; 2], version| {
        let versioned = names.map(|name| json!({"name": name, "version": version}));
        edited(
            "pocl-3.1",
            json!({
                "MAX_WORK_ITEM_SIZES": sizes, "SINGLE_FP_CONFIG": flags, "EXTENSIONS": names, "EXTENSIONS_WITH_VERSION": versioned,
            }),
        )
    };
    let a = side([1, 2, 3], ["CL_FP_FMA"], ["old", "kept"], "1.0.0");
    let b = side([3, 2, 1], ["CL_FP_DENORM"], ["kept", "new"], "2.0.0");
    let changes: Vec<_> = (a.diff(&b).iter().flat_map(|one| &one.differences))
        .map(|one| format!("{:?} -{:?} +{:?}", one.param(), one.removed, one.added))
        .collect();
    let expected = [
        r#"CL_DEVICE_MAX_WORK_ITEM_SIZES -[] +[]"#,
        r#"CL_DEVICE_SINGLE_FP_CONFIG -["CL_FP_FMA"] +["CL_FP_DENORM"]"#,
        r#"CL_DEVICE_EXTENSIONS -["old"] +["new"]"#,
        r#"CL_DEVICE_EXTENSIONS_WITH_VERSION -["kept 1.0.0"] +["kept 2.0.0"]"#,
    ];
    assert_eq!(changes, expected);
}

#[test]
fn flags_that_a_report_shows_in_part_are_compared_in_that_part() {
    let (text, json) = (TEXT.parse::<Profile>().unwrap(), JSON.parse::<Profile>().unwrap());
    assert_eq!(differing(&text.diff(&json)), [""; 0]);
    let (before, after) =
        JSON.split_once("\"CL_DEVICE_DOUBLE_FP_CONFIG\" : { \"raw\" : 191").unwrap();
    let changed = format!("{before}\"CL_DEVICE_DOUBLE_FP_CONFIG\" : {{ \"raw\" : 190{after}");
    assert_eq!(text.diff(&changed.parse().unwrap())[1].differences[0].removed, ["CL_FP_DENORM"]);
}

#[test]
fn devices_are_paired_by_name_then_by_type() {
    let report = |devices: &[(&str, &str)]| {
        let lines = devices
            .iter()
            .map(|(name, kind)| format!("Device Name   {name}\nDevice Type   {kind}\n"));
        lines.collect::<String>().parse::<Profile>().unwrap()
    };
    let a = report(&[("one", "CPU"), ("two", "GPU"), ("three", "GPU")]);
    let b = report(&[("three", "GPU"), ("four", "GPU")]);
    let name = |place: &Option<cl_info::profile::Place>| {
        place.clone().and_then(|place| place.name).unwrap_or_default()
    };
    let pairs: Vec<_> =
        a.diff(&b)[..].iter().map(|one| format!("{}/{}", name(&one.a), name(&one.b))).collect();
    assert_eq!(pairs, ["one/", "/", "two/four", "three/three"]);
}

#[test]
fn the_command_keeps_not_recorded_apart_from_unsupported() {
    let gpu = shipped("nvidia-h100");
    let report = "Device Name   NVIDIA H100 80GB HBM3\nMax compute units   132\n";
    let out = printed(PROGRAM, &["diff", "-", &gpu], report);
    assert!(out.contains("Not recorded in A") && out.contains("CL_DEVICE_WARP_SIZE_NV"), "{out}");

    let refusing =
        format!("{report}Warp size (NV)   <f:1: get CL_DEVICE_WARP_SIZE_NV : error -30>\n");
    let (status, out, _) =
        run(PROGRAM, &["diff", "-", "--profile", &gpu, "--json"], refusing.as_bytes());
    let device = &serde_json::from_str::<Value>(&out).unwrap()["comparisons"][1];
    let expected = json!([{
        "param": "CL_DEVICE_WARP_SIZE_NV", "a": {"state": "unsupported"}, "b": {"state": "value", "value": 32},
        "added": [], "removed": [],
    }]);
    assert_eq!((status, &device["differences"]), (1, &expected));
    assert_eq!(device["not_recorded"][0]["a"]["state"], "not recorded");
}

#[test]
fn the_command_honours_the_selector_and_keeps_places() {
    let (status, out, errors) = run(
        PROGRAM,
        &["diff", &fixture("vendors.txt"), &fixture("pocl.txt"), "--device", "gamma"],
        b"",
    );
    assert!(
        status == 1 && out.contains("A: Device 2:0  Gamma\n") && !out.contains("Beta"),
        "{out}"
    );
    assert!(errors.contains("matches nothing"), "{errors}");
    assert_eq!(run(PROGRAM, &["diff"], b"").0, 2);
}
