//! Choices, on devices that are described and not present.

use cl_info::environment::{
    Choices, Generation, PerformanceControl, Precision, Storage, Vendor, best_device,
};
use cl_info::profile::Profile;
use proptest::prelude::*;
use serde_json::{Value, json};

/// An OpenCL 2.0 GPU with every image feature.
fn gpu(name: &str, vendor: &str) -> Value {
    json!({
        "CL_DEVICE_NAME": name, "CL_DEVICE_VENDOR": vendor, "CL_DEVICE_TYPE": ["CL_DEVICE_TYPE_GPU"],
        "CL_DEVICE_VERSION": "OpenCL 2.0", "CL_DEVICE_OPENCL_C_VERSION": "OpenCL C 2.0",
        "CL_DRIVER_VERSION": "1.0", "CL_DEVICE_IMAGE_SUPPORT": true,
        "CL_DEVICE_EXTENSIONS": ["cl_khr_fp16", "cl_khr_3d_image_writes"],
        "CL_DEVICE_IMAGE_PITCH_ALIGNMENT": 64, "CL_DEVICE_IMAGE_BASE_ADDRESS_ALIGNMENT": 64,
    })
}

fn with(mut info: Value, key: &str, value: impl Into<Value>) -> Value {
    info[format!("CL_{key}")] = value.into();
    info
}

fn unaligned(info: Value) -> Value {
    with(info, "DEVICE_IMAGE_PITCH_ALIGNMENT", 0)
}

fn bare(info: Value) -> Value {
    with(info, "DEVICE_EXTENSIONS", json!([]))
}

fn adreno(model: &str) -> Value {
    let version = format!("OpenCL C 2.0 Adreno(TM) {model}");
    with(gpu("QUALCOMM Adreno(TM)", "QUALCOMM"), "DEVICE_OPENCL_C_VERSION", version)
}

fn profile(devices: &[Value]) -> Profile {
    let devices = Value::from_iter(devices.iter().map(|info| json!({"info": info})));
    let platforms = json!([{"info": {}, "devices": devices}]);
    json!({"format": 1, "partial": true, "platforms": platforms}).to_string().parse().unwrap()
}

fn ask<T>(info: &Value, question: impl FnOnce(Choices<'_>) -> T) -> T {
    question(Choices::new(profile(std::slice::from_ref(info)).devices().next().unwrap()))
}

#[test]
fn real_names_give_vendor_and_generation() {
    use Generation as G;
    const AMD: &str = "Advanced Micro Devices, Inc.";
    const IMG: &str = "Imagination Technologies";
    let table = [
        ("QUALCOMM Adreno(TM)", "QUALCOMM", Vendor::Adreno, None),
        ("QUALCOMM Adreno(TM) 830", "QUALCOMM", Vendor::Adreno, Some(G::Adreno(8))),
        ("Qualcomm(R) Adreno(TM) X1-85 GPU", "QUALCOMM", Vendor::Adreno, Some(G::Adreno(7))),
        ("Mali-T628", "ARM", Vendor::Mali, Some(G::Midgard)),
        ("Mali-G71", "ARM", Vendor::Mali, Some(G::Bifrost(1))),
        ("Mali-G72", "ARM", Vendor::Mali, Some(G::Bifrost(2))),
        ("Mali-G76", "ARM", Vendor::Mali, Some(G::Bifrost(3))),
        ("Mali-G57 (Panfrost)", "Mesa", Vendor::Mali, Some(G::Valhall(1))),
        ("Mali-G68 MC4 r1p1", "ARM", Vendor::Mali, Some(G::Valhall(2))),
        ("Mali-G310", "ARM", Vendor::Mali, Some(G::Valhall(3))),
        ("Mali-G610 MC6 r0p0", "ARM", Vendor::Mali, Some(G::Valhall(3))),
        ("Mali-G615 MC6 r1p3", "ARM", Vendor::Mali, Some(G::Valhall(4))),
        ("Mali-G720-Immortalis r0p0", "ARM", Vendor::Mali, Some(G::MaliFifth)),
        ("Immortalis-G925", "ARM", Vendor::Mali, Some(G::MaliFifth)),
        ("Mali-LODX r0p0", "ARM", Vendor::Mali, None),
        ("PowerVR B-Series BXE-4-32", IMG, Vendor::PowerVr, Some(G::PowerVr('B'))),
        ("PowerVR Rogue GE8320", IMG, Vendor::PowerVr, Some(G::RogueGe8)),
        ("PowerVR GM9446", IMG, Vendor::PowerVr, Some(G::Rogue)),
        ("Apple A12X", "Apple", Vendor::Apple, Some(G::Apple(5))),
        ("Apple M1", "Apple", Vendor::Apple, Some(G::Apple(7))),
        ("Apple M2 Max", "Apple", Vendor::Apple, Some(G::Apple(8))),
        ("Apple M4 Pro", "Apple", Vendor::Apple, Some(G::Apple(9))),
        ("Apple M12", "Apple", Vendor::Apple, Some(G::Apple(10))),
        ("gfx1012:xnack-", AMD, Vendor::Amd, Some(G::Gfx(10))),
        ("gfx90c", AMD, Vendor::Amd, Some(G::Gfx(9))),
        ("gfx902", AMD, Vendor::Amd, Some(G::Gfx(9))),
        ("AMD Radeon RX 6800 XT", "AMD", Vendor::Amd, None),
        ("Oland", AMD, Vendor::Amd, None),
        ("Samsung Xclipse 920", "Samsung", Vendor::Amd, None),
        ("Intel(R) Arc(TM) A770 Graphics", "Intel(R) Corporation", Vendor::Intel, None),
        ("Iris Pro", "Intel", Vendor::Intel, None),
        ("NVIDIA GeForce RTX 4090", "NVIDIA Corporation", Vendor::Nvidia, None),
        ("Tesla T4", "NVIDIA Corporation", Vendor::Nvidia, None),
        ("A100-PCIE-40GB", "NVIDIA Corporation", Vendor::Nvidia, None),
    ];
    for (name, maker, vendor, generation) in table {
        let found = ask(&gpu(name, maker), |it| (it.vendor().value, it.generation().value));
        assert_eq!(found, (Some(vendor), generation), "{name}");
    }
    for (model, series) in [("330", 3), ("642L", 6), ("644", 6), ("710", 7), ("735", 7), ("825", 8)]
    {
        assert_eq!(ask(&adreno(model), |it| it.generation().value), Some(G::Adreno(series)));
    }
    let arc = with(gpu("Arc A770", "Intel"), "DEVICE_IP_VERSION_INTEL", "12.220.8");
    assert_eq!(ask(&arc, |it| it.generation().value), Some(G::Intel(12)));
    let nameless = with(gpu("NV168", "Mesa"), "DEVICE_VENDOR_ID", 0x10de);
    assert_eq!(ask(&nameless, |it| it.vendor().value), Some(Vendor::Nvidia));
}

#[test]
fn a_vendors_name_alone_makes_no_gpu() {
    let cpu = |name, vendor| with(gpu(name, vendor), "DEVICE_TYPE", json!(["CL_DEVICE_TYPE_CPU"]));
    let devices = [
        cpu("AMD EPYC", "Intel(R) Corporation"),
        cpu("AMD Ryzen 7 with Radeon Graphics", "AuthenticAMD"),
        cpu("pthread-cortex-a55", "ARM"),
        gpu("POWER9 Normalizer", "Pineapple Intelligence"),
        gpu("VideoCore IV GPU", "Broadcom"),
        json!({"CL_DEVICE_NAME": "AMD EPYC"}),
    ];
    for device in devices {
        assert_eq!(ask(&device, |it| it.vendor().value), None, "{device}");
    }
}

#[test]
fn half_precision_follows_the_extension_except_on_power_vr() {
    let table = [
        (gpu("Mali-G76", "ARM"), true),
        (bare(gpu("Mali-G76", "ARM")), false),
        (gpu("PowerVR Rogue GE8320", ""), false),
        (bare(gpu("PowerVR Unheard-Of", "")), true),
    ];
    for (device, half) in table {
        let expected = if half { Precision::ALL } else { &[Precision::F32] };
        assert_eq!(ask(&device, |it| it.precisions()), expected, "{device}");
    }
}

#[test]
fn supported_storages() {
    use Storage::*;
    let flat = [Buffer, Texture2d, TextureArray, SingleTexture2d];
    let table: [(Value, &[Storage]); 9] = [
        (adreno("650"), Storage::ALL),
        (bare(adreno("430")), Storage::ALL),
        (bare(gpu("Tesla T4", "NVIDIA")), Storage::ALL),
        (gpu("gfx1012", "AMD"), &[Buffer, ImageBuffer]),
        (gpu("Mali-T628", "ARM"), &flat),
        (bare(gpu("Apple M1", "Apple")), &flat),
        (gpu("Mali-G76", "ARM"), &[Buffer, Texture2d, TextureArray, Texture3d, SingleTexture2d]),
        (
            with(bare(adreno("330")), "DEVICE_OPENCL_C_VERSION", "OpenCL C 1.1"),
            &[Buffer, Texture2d, SingleTexture2d],
        ),
        (with(adreno("650"), "DEVICE_IMAGE_SUPPORT", false), &[Buffer]),
    ];
    for (device, storages) in table {
        assert_eq!(ask(&device, |it| it.storages()), storages, "{device}");
    }
    let clamping = |device| ask(&device, |it| it.zero_clamping_storages());
    assert_eq!(clamping(adreno("650")), [Texture2d, TextureArray, Texture3d]);
    assert_eq!(clamping(gpu("gfx1012", "AMD")), []);
}

#[test]
fn fastest_and_smallest_storages() {
    use Storage::*;
    let power_vr = |driver| with(gpu("PowerVR BXE-4-32", ""), "DRIVER_VERSION", driver);
    let table = [
        (adreno("430"), Texture2d, Buffer),
        (adreno("650"), Texture2d, Texture2d),
        (unaligned(adreno("540")), Texture2d, ImageBuffer),
        (unaligned(adreno("630")), Texture2d, ImageBuffer),
        (unaligned(adreno("642L")), TextureArray, ImageBuffer),
        (unaligned(adreno("830")), TextureArray, ImageBuffer),
        (gpu("Mali-G72", "ARM"), Texture2d, Buffer),
        (gpu("Mali-G720-Immortalis r0p0", "ARM"), Texture2d, Texture2d),
        (with(gpu("Mali-G610", "ARM"), "DEVICE_VERSION", "OpenCL 3.0"), Texture2d, Buffer),
        (with(gpu("Mali-G610", "ARM"), "DEVICE_IMAGE_SUPPORT", false), Buffer, Buffer),
        (power_vr("1.15@6133110"), Texture2d, Buffer),
        (power_vr("24.2@6603887"), Texture2d, Texture2d),
        (gpu("Tesla T4", "NVIDIA"), ImageBuffer, ImageBuffer),
        (gpu("Oland", "AMD"), ImageBuffer, ImageBuffer),
        (with(gpu("AMD RAVEN", "AMD"), "DEVICE_VERSION", "OpenCL 1.1 Mesa"), Buffer, Buffer),
        (gpu("Iris Pro", "Intel"), Buffer, Buffer),
        (gpu("Apple M1", "Apple"), Buffer, Buffer),
    ];
    for (device, fastest, smallest) in table {
        let found = ask(&device, |it| (it.fastest_storage().value, it.smallest_storage().value));
        assert_eq!(found, (fastest, smallest), "{device}");
    }
}

#[test]
fn workarounds() {
    let on_sub_buffer = |device| ask(&device, |it| it.image_on_sub_buffer().value);
    assert!(on_sub_buffer(adreno("650")) && on_sub_buffer(gpu("Mali-G615", "ARM")));
    for device in [gpu("Tesla T4", "NVIDIA"), gpu("Mali-T880", "ARM"), unaligned(adreno("650"))] {
        assert!(!on_sub_buffer(device));
    }
    for (model, pads) in [("330", true), ("540", true), ("", true), ("605", false), ("830", false)]
    {
        assert_eq!(ask(&adreno(model), |it| it.pads_one_layer_arrays().value), pads, "{model}");
    }
    assert!(!ask(&gpu("Mali-T880", "ARM"), |it| it.pads_one_layer_arrays().value));
}

#[test]
fn the_context_hint_goes_before_queue_hints() {
    let control = |extensions: &[&str]| {
        ask(&with(adreno("650"), "DEVICE_EXTENSIONS", extensions), |it| {
            it.performance_control().value
        })
    };
    let both = ["cl_khr_priority_hints", "cl_qcom_perf_hint"];
    assert_eq!(control(&both), Some(PerformanceControl::ContextHint));
    assert_eq!(control(&both[..1]), Some(PerformanceControl::QueueHints));
    assert_eq!(control(&[]), None);
}

#[test]
fn nothing_is_offered_that_the_version_cannot_make() {
    let of_version = |device, version, extensions: &[&str]| {
        with(with(device, "DEVICE_VERSION", version), "DEVICE_EXTENSIONS", extensions)
    };
    let all = ["cl_khr_image2d_from_buffer", "cl_khr_3d_image_writes", "cl_qcom_perf_hint"];
    let others = [("Mali-G610", "ARM"), ("PowerVR GM9446", ""), ("Tesla T4", "NVIDIA")];
    let devices = others.map(|(name, vendor)| gpu(name, vendor));
    for device in devices.into_iter().chain([adreno("330"), adreno("650")]) {
        ask(&of_version(device.clone(), "OpenCL 1.1", &all), |it| {
            assert_eq!(it.storages(), [Storage::Buffer], "{device}");
            let (fastest, smallest) = (it.fastest_storage(), it.smallest_storage());
            assert_eq!([fastest.value, smallest.value], [Storage::Buffer; 2]);
            assert!(fastest.reason.contains("needs OpenCL 1.2"), "{fastest:?}");
            assert!(!it.image_on_buffer().value && !it.image_on_sub_buffer().value);
            assert_eq!(it.performance_control().value, None);
        });
        let newer = of_version(device, "OpenCL 1.2", &all);
        assert!(ask(&newer, |it| it.supports_storage(Storage::Texture2d).value));
    }

    let hints = ["cl_khr_priority_hints", "cl_khr_create_command_queue"];
    let control = |extensions| {
        ask(&of_version(adreno("650"), "OpenCL 1.2", extensions), |it| it.performance_control())
    };
    assert_eq!(control(&hints).value, Some(PerformanceControl::QueueHints));
    let without = control(&hints[..1]);
    assert!(without.value.is_none() && without.reason.contains(hints[1]), "{without:?}");
}

#[test]
fn what_is_not_recorded_is_named_and_not_relied_on() {
    let fastest = ask(&json!({"CL_DEVICE_NAME": "Mali-G76"}), |it| it.fastest_storage());
    assert_eq!(fastest.value, Storage::Buffer);
    assert!(fastest.reason.contains("CL_DEVICE_IMAGE_SUPPORT is not recorded"), "{fastest:?}");
    let half = ask(&json!({}), |it| it.supports_precision(Precision::F16));
    assert!(!half.value && half.reason.contains("CL_DEVICE_EXTENSIONS is not recorded"));
}

#[test]
fn the_best_device() {
    let device = |kinds: &[&str], units: u32, clock: u32| {
        let kinds = Value::from_iter(kinds.iter().map(|kind| format!("CL_DEVICE_TYPE_{kind}")));
        json!({"CL_DEVICE_TYPE": kinds, "CL_DEVICE_MAX_COMPUTE_UNITS": units,
               "CL_DEVICE_MAX_CLOCK_FREQUENCY": clock})
    };
    let (cpu, card) = (device(&["CPU"], 64, 3000), device(&["GPU"], 20, 1500));
    let built_in = with(device(&["GPU"], 96, 1300), "DEVICE_HOST_UNIFIED_MEMORY", true);
    let table = [
        (vec![cpu.clone(), card.clone()], Some(1)),
        (vec![built_in, card.clone()], Some(1)),
        (vec![card.clone(), card.clone()], Some(0)),
        (vec![card.clone(), device(&["GPU"], u32::MAX, u32::MAX)], Some(1)),
        (vec![device(&["GPU"], 2, 0), device(&["GPU"], 3, 0)], Some(1)),
        (vec![device(&["CPU", "GPU"], 1, 1), cpu.clone()], Some(1)),
        (vec![with(card.clone(), "DEVICE_AVAILABLE", false), cpu.clone()], Some(1)),
        (vec![with(card.clone(), "DEVICE_COMPILER_AVAILABLE", false), cpu], Some(1)),
        (vec![with(card, "DEVICE_AVAILABLE", false)], None),
    ];
    for (devices, best) in table {
        let profile = profile(&devices);
        assert_eq!(best_device(&Vec::from_iter(profile.devices())).value, best, "{devices:?}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: proptest::test_runner::RngSeed::Fixed(4),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_recommended_storage_is_supported(
        name in "(Adreno |Adreno X|Mali-G|Mali-T|PowerVR GE|gfx|NVIDIA |Apple A|é)([0-9]{0,4}|4294967295)",
        version in "OpenCL [0-3]\\.[0-2]",
        images: bool,
        missing in proptest::collection::vec(proptest::bool::weighted(0.15), 10),
    ) {
        let mut device = with(with(gpu(&name, ""), "DEVICE_VERSION", version), "DEVICE_IMAGE_SUPPORT", images);
        let mut missing = missing.into_iter();
        device.as_object_mut().unwrap().retain(|_, _| !missing.next().unwrap());
        ask(&device, |it| {
            assert!(it.storages().contains(&it.fastest_storage().value));
            assert!(it.storages().contains(&it.smallest_storage().value));
            assert!(images || it.storages() == [Storage::Buffer]);
        });
    }
}
