//! Profiles as files: shipped, edited by hand, and from other releases.

use crate::arbitrary::{self, runner};
use cl_core::{Layout, Shape};
use cl_info::profile::{Profile, SIZE_LIMIT};
use cl_info::spec::{DeviceType, Family, Value, device};
use cl_info::{ErrorKind, Status};
use serde_json::json;
use std::path::Path;

fn shipped(name: &str) -> String {
    std::fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join("profiles").join(name))
        .unwrap()
        .replace("\r\n", "\n")
}

fn with_device(device: serde_json::Value) -> cl_info::Result<Profile> {
    json!({"format": 1, "platforms": [{"info": {}, "devices": [device]}]}).to_string().parse()
}

fn written_device(profile: &Profile) -> serde_json::Value {
    serde_json::from_str::<serde_json::Value>(&profile.to_json()).unwrap()["platforms"][0]["devices"][0].take()
}

#[test]
fn partly_shown_answers_are_kept_whether_or_not_they_can_be_read() {
    let partly = json!({
        "CL_DEVICE_HALF_FP_CONFIG": {"shown": ["CL_FP_FMA"], "hidden": ["CL_FP_DENORM"], "later": 1},
        "CL_DEVICE_DOUBLE_FP_CONFIG": {"shown": 7, "hidden": []},
        "CL_DEVICE_LATER": {"shown": [], "hidden": []},
    });
    for (partly, warnings) in [(partly, 2), (json!(["of a later form"]), 0)] {
        let device = json!({"info": {}, "partly": partly});
        let profile = with_device(device.clone()).unwrap();
        assert_eq!((written_device(&profile), profile.warnings().len()), (device, warnings));
    }
}

#[test]
fn an_error_gives_its_underlying_cause() {
    use std::error::Error;
    let folder = tempfile::tempdir().unwrap();
    let absent = folder.path().join("absent/profile.json");
    let profile: Profile = shipped("oclgrind.json").parse().unwrap();
    for error in [Profile::load(&absent).unwrap_err(), profile.save(&absent).unwrap_err()] {
        let cause = error.source().unwrap().downcast_ref::<std::io::Error>().unwrap();
        assert_eq!(cause.kind(), std::io::ErrorKind::NotFound);
    }
    let error = r#"{"format": 1,, }"#.parse::<Profile>().unwrap_err();
    assert!(error.source().unwrap().downcast_ref::<serde_json::Error>().unwrap().is_syntax());
}

#[test]
fn shipped_profiles_open_whole_and_name_no_machine() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("profiles");
    let names: Vec<_> = folder
        .read_dir()
        .unwrap()
        .map(|file| file.unwrap().file_name().into_string().unwrap())
        .collect();
    assert!(names.len() >= 6);
    for name in names {
        let profile: Profile = shipped(&name).parse().unwrap();
        assert!(profile.warnings().is_empty() && profile.devices().count() == 1, "{name}");
        assert!(profile.to_json() == shipped(&name), "{name} changed on the way");
        assert!(profile.anonymized().to_json() == shipped(&name), "{name} identifies a machine");
    }
}

#[test]
fn a_recorded_gpu_has_the_getters_of_a_live_one() {
    let profile: Profile = shipped("nvidia-h100.json").parse().unwrap();
    let gpu = profile.devices().next().unwrap();
    assert_eq!(
        (gpu.max_compute_units().unwrap(), gpu.device_type().unwrap()),
        (132, DeviceType::GPU)
    );
    assert_eq!(gpu.platform_info().name().unwrap(), "NVIDIA CUDA");
    assert!(gpu.board_name_amd().unwrap_err().is_unsupported());
    let broken_promise = gpu.semaphore_types_khr().unwrap_err();
    assert_eq!(
        (broken_promise.kind(), broken_promise.status()),
        (ErrorKind::Driver, Some(Status::INVALID_VALUE))
    );
    assert_eq!(gpu.opencl_c_numeric_version_khr().unwrap_err().kind(), ErrorKind::BadAnswer);
}

#[test]
fn every_encoding_that_an_editor_saves_loads() {
    let original = shipped("oclgrind.json");
    let crlf = original.replace('\n', "\r\n");
    let utf16 = |text: &str, order: fn(u16) -> [u8; 2]| {
        text.encode_utf16().flat_map(order).collect::<Vec<u8>>()
    };
    let marked = format!("\u{feff}{crlf}");
    let forms = [
        utf16(&marked, u16::to_le_bytes),
        utf16(&marked, u16::to_be_bytes),
        utf16(&crlf, u16::to_le_bytes),
        utf16(&crlf, u16::to_be_bytes),
        marked.into_bytes(),
    ];
    for bytes in forms {
        assert!(Profile::from_bytes(&bytes).unwrap().to_json() == original);
    }
}

#[test]
fn a_mistake_is_named_with_its_place() {
    let cases = [
        (
            json!({"info": {"CL_DEVICE_MAX_COMPUTE_UNITS": "8"}}),
            ".info.CL_DEVICE_MAX_COMPUTE_UNITS: expected a whole number, got \"8\"",
        ),
        (
            json!({"info": {"CL_DEVICE_MAX_COMPUTE_UNITS": -1}}),
            ".info.CL_DEVICE_MAX_COMPUTE_UNITS: -1 is not between 0 and 4294967295",
        ),
        (
            json!({"info": {"CL_DEVICE_MAX_WORK_ITEM_SIZES": [1, 2.5]}}),
            ".info.CL_DEVICE_MAX_WORK_ITEM_SIZES[1]: expected a whole number, got 2.5",
        ),
        (
            json!({"info": {"CL_DEVICE_TYPE": ["CL_DEVICE_TYPE_GUP"]}}),
            ".info.CL_DEVICE_TYPE[0]: unknown name \"CL_DEVICE_TYPE_GUP\"; did you mean CL_DEVICE_TYPE_GPU?",
        ),
        (
            json!({"info": {"CL_DEVICE_EXTENSIONS": ["cl_a cl_b"]}}),
            ".info.CL_DEVICE_EXTENSIONS: \"cl_a cl_b\" is not one item of a list separated by ' '",
        ),
        (
            json!({"info": {"CL_DEVICE_ILS_WITH_VERSION": [{"name": "x"}]}}),
            ".info.CL_DEVICE_ILS_WITH_VERSION[0]: the field \"version\" is missing",
        ),
        (
            json!({"info": {"CL_DEVICE_PARENT_DEVICE": "platform"}}),
            ".info.CL_DEVICE_PARENT_DEVICE: expected cl_device_id, got \"platform\"",
        ),
        (
            json!({"info": {}, "raw": {"CL_DEVICE_NAME": "abc"}}),
            ".raw.CL_DEVICE_NAME: expected pairs of hex digits, got \"abc\"",
        ),
        (
            json!({"info": {}, "raw": {"CL_DEVICE_SPIRV_EXTENSIONS": "00"}}),
            ".raw.CL_DEVICE_SPIRV_EXTENSIONS: this answer is made of addresses, which a profile cannot give as bytes",
        ),
        (json!({"inof": {}}), ": the key \"info\" is missing; is \"inof\" a misspelling of it?"),
    ];
    for (device, message) in cases {
        let error = with_device(device).unwrap_err();
        assert_eq!(
            (error.kind(), error.to_string()),
            (ErrorKind::InvalidData, format!("platforms[0].devices[0]{message}"))
        );
    }
    let whole = |text: &str| text.parse::<Profile>().unwrap_err().to_string();
    assert_eq!(
        whole(r#"{"format": 2, "platforms": 7}"#),
        "format: 2 is newer than this cl-info reads, which is 1: upgrade cl-info"
    );
    assert_eq!(
        whole("{\"format\": 1,\n \"platforms\": [],}"),
        "not valid JSON: trailing comma at line 2 column 18"
    );
    assert!(
        whole(r#"{"format": 1, "format": 1, "platforms": []}"#)
            .contains("\"format\" is given twice at line 1")
    );
}

#[test]
fn aliases_are_read_and_unknown_keys_kept() {
    let given = json!({"info": {"CL_DEVICE_QUEUE_PROPERTIES": ["0x102"], "CL_DEVICE_NAEM": "x", "CL_FUTURE": {"a": [1.5]}},
                       "raw": {"CL_FUTURE": "00"}, "note": "mine"});
    let profile = with_device(given).unwrap();
    let expected = json!({"info": {"CL_DEVICE_QUEUE_ON_HOST_PROPERTIES": ["CL_QUEUE_PROFILING_ENABLE", "0x100"],
                                   "CL_DEVICE_NAEM": "x", "CL_FUTURE": {"a": [1.5]}}, "raw": {"CL_FUTURE": "00"}, "note": "mine"});
    assert_eq!(written_device(&profile), expected);
    assert_eq!(
        profile.warnings()[0],
        "platforms[0].devices[0].info: unknown parameter \"CL_DEVICE_NAEM\" is kept but not used; did you mean CL_DEVICE_NAME?"
    );
}

#[test]
fn an_edit_outranks_raw_bytes_and_errors() {
    let device =
        |name| json!({"info": {"CL_DEVICE_NAME": name}, "raw": {"CL_DEVICE_NAME": "412000"}});
    assert_eq!(written_device(&with_device(device("A")).unwrap()), device("A"));
    assert_eq!(
        written_device(&with_device(device("B")).unwrap()),
        json!({"info": {"CL_DEVICE_NAME": "B"}})
    );
    let mended = with_device(
        json!({"info": {"CL_DEVICE_NAME": "B"}, "errors": {"CL_DEVICE_NAME": {"code": -6}}}),
    )
    .unwrap();
    assert_eq!(mended.devices().next().unwrap().name().unwrap(), "B");
}

#[test]
fn a_partial_profile_tells_unrecorded_from_unsupported() {
    let profile: Profile =
        r#"{"format": 1, "partial": true, "platforms": [{"info": {}, "devices": [{"info": {}}]}]}"#
            .parse()
            .unwrap();
    assert_eq!(
        profile.devices().next().unwrap().name().unwrap_err().kind(),
        ErrorKind::NotRecorded
    );
}

#[test]
fn any_value_of_any_parameter_survives_json() {
    for param in device::Family::PARAMS
        .iter()
        .filter(|param| !param.shape.holds_addresses() || param.shape == Shape::Strings)
    {
        let survived = runner(6).run(&arbitrary::value(&param.shape, Layout::HOST), |value| {
            let first =
                with_device(json!({"info": {param.name(): as_documented(&value)}})).unwrap();
            let second: Profile = first.to_json().parse().unwrap();
            proptest::prop_assert_eq!(
                second.devices().next().unwrap().value(param).unwrap(),
                value
            );
            Ok(())
        });
        survived.unwrap_or_else(|failure| panic!("{param:?}: {failure}"));
    }
}

fn as_documented(value: &Value) -> serde_json::Value {
    match value {
        Value::None => json!(null),
        Value::Bool(flag) => json!(flag),
        Value::Integer(number) => json!(number),
        Value::Flags(flags) => json!([format!("{:#x}", flags.number())]),
        Value::List(items) => items.iter().map(as_documented).collect(),
        Value::Record(fields) => {
            fields.iter().map(|(name, value)| (*name, as_documented(value))).collect()
        }
        text => json!(text.to_string()),
    }
}

#[test]
fn anonymizing_blanks_values_bytes_and_messages() {
    let profile = with_device(json!({
        "info": {"CL_DEVICE_UUID": "77777777-7777-7777-7777-777777777777", "CL_DEVICE_PCI_BUS_ID_NV": 77, "CL_DEVICE_VENDOR_ID": 5,
                 "CL_DEVICE_PCI_BUS_INFO_KHR": {"domain": 77, "bus": 77, "device": 77, "function": 77}},
        "errors": {"CL_DEVICE_LUID": {"code": 0, "message": "got 777777"}},
        "raw": {"CL_DEVICE_LUID": "777777", "CL_DEVICE_PCI_BUS_ID_NV": "4d"}}));
    let blanked = profile.unwrap().anonymized();
    assert!(
        !blanked.to_json().contains("77") && !blanked.to_json().contains("4d"),
        "{}",
        blanked.to_json()
    );
    assert_eq!(blanked.devices().next().unwrap().vendor_id().unwrap(), 5);
}

#[test]
fn selecting_renumbers_references_to_devices() {
    let device = |name| json!({"info": {"CL_DEVICE_NAME": name, "CL_DEVICE_P2P_DEVICES_AMD": ["device 0", "device 2"]}});
    let text = json!({"format": 1, "platforms": [{"info": {}, "devices": []}, {"info": {}, "devices": [device("a"), device("b1"), device("b2")]}]});
    let selected =
        text.to_string().parse::<Profile>().unwrap().select(&"B".parse().unwrap()).unwrap();
    assert_eq!((selected.platforms().len(), selected.devices().count()), (1, 2));
    assert_eq!(
        written_device(&selected)["info"]["CL_DEVICE_P2P_DEVICES_AMD"],
        json!(["other", "device 1"])
    );
}

#[test]
fn files_that_cannot_be_read_or_written_are_named() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("huge.json");
    assert_eq!(Profile::load(&path).unwrap_err().kind(), ErrorKind::Io);
    std::fs::File::create(&path).unwrap().set_len(SIZE_LIMIT as u64 + 1).unwrap();
    let expected =
        format!("{}: it is larger than 16 MiB, the limit for a profile or report", path.display());
    assert_eq!(Profile::load(&path).unwrap_err().to_string(), expected);

    let profile = with_device(json!({"info": {}})).unwrap();
    assert_eq!(
        profile.save(folder.path().join("absent/a.json")).unwrap_err().kind(),
        ErrorKind::Io
    );
    profile.save(&path).unwrap();
    assert_eq!(
        (std::fs::read_to_string(&path).unwrap(), folder.path().read_dir().unwrap().count()),
        (profile.to_json(), 1)
    );
}
