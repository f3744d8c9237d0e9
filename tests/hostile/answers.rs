//! Whatever comes back, the caller gets the right value or an error that says what came.

use crate::allocations::allocations_in;
use crate::mock::{self, give};
use cl_info::spec::{self, device::*};
use cl_info::spec::{DeviceEnqueueCapabilities, FpConfig, Key, LocalMemType, PartitionScheme};
use cl_info::{Device, Error, ErrorKind, Status, Version};
use std::sync::atomic::Ordering::SeqCst;

fn answering<T>(key: Key<Family, T>, bytes: impl Into<Vec<u8>>) -> Device {
    mock::device().bytes(key, bytes).open()
}

fn words(words: &[isize]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_ne_bytes()).collect()
}

#[track_caller]
fn assert_error(error: Error, kind: ErrorKind, message: &str) {
    assert_eq!((error.kind(), error.to_string().as_str()), (kind, message));
    assert!(message.starts_with(error.param().unwrap().name()));
}

#[test]
fn strings_read_the_same_however_they_end() {
    let forms: [&[u8]; 5] = [b"GPU\0", b"GPU", b"GPU\0\0\0\0", b"GPU\0stale\xff", b"   GPU  \0"];
    for bytes in forms {
        assert_eq!(answering(NAME, bytes).name().unwrap(), "GPU", "{bytes:?}");
    }
    assert_eq!(answering(NAME, b"").name().unwrap(), "");
    assert_eq!(answering(NAME, b"\0").name().unwrap(), "");
    assert_eq!(answering(NAME, b"GPU\xae 2\0").name().unwrap(), "GPU\u{fffd} 2");
    let long = "x".repeat(100_000);
    assert_eq!(answering(NAME, long.clone()).name().unwrap(), long);
}

#[test]
fn a_name_may_fill_its_64_bytes() {
    let entry =
        |name: &[u8]| [&(1_u32 << 22).to_ne_bytes(), name, &[b'#'; 64][name.len()..]].concat();
    let device =
        answering(EXTENSIONS_WITH_VERSION, [entry(&[b'a'; 64]), entry(b"cl_b\0")].concat());
    let listed = device.extensions_with_version().unwrap();
    assert_eq!((&listed[0].name, listed[0].version), (&"a".repeat(64), Version::new(1, 0, 0)));
    assert_eq!(listed[1].name, "cl_b");
}

#[test]
fn numbers_of_another_width_keep_their_value() {
    let narrow = answering(DEVICE_ENQUEUE_CAPABILITIES, 1_u32.to_ne_bytes());
    assert_eq!(narrow.device_enqueue_capabilities().unwrap(), DeviceEnqueueCapabilities::SUPPORTED);
    assert_eq!(
        answering(GLOBAL_MEM_SIZE, u32::MAX.to_ne_bytes()).global_mem_size().unwrap(),
        0xFFFF_FFFF
    );
    assert_eq!(answering(MAX_COMPUTE_UNITS, 8_u64.to_ne_bytes()).max_compute_units().unwrap(), 8);
    assert_eq!(
        answering(CORE_TEMPERATURE_ALTERA, (-5_i64).to_ne_bytes())
            .core_temperature_altera()
            .unwrap(),
        -5
    );
    assert_error(
        answering(MAX_COMPUTE_UNITS, (1_u64 << 32).to_ne_bytes()).max_compute_units().unwrap_err(),
        ErrorKind::BadAnswer,
        "CL_DEVICE_MAX_COMPUTE_UNITS: expected an integer that fits 4 bytes, got 4294967296 in 8 bytes",
    );
    assert_error(
        answering(MAX_COMPUTE_UNITS, [1, 2, 3]).max_compute_units().unwrap_err(),
        ErrorKind::BadAnswer,
        "CL_DEVICE_MAX_COMPUTE_UNITS: expected an integer of 4 bytes, got 3 bytes (010203)",
    );
}

#[test]
fn any_non_zero_boolean_is_true() {
    for bytes in [&[1][..], &[0, 0, 0, 1], &[0xFF; 4], &[0, 0, 0, 0, 0, 0, 0, 2]] {
        assert!(answering(IMAGE_SUPPORT, bytes).image_support().unwrap(), "{bytes:?}");
    }
    assert!(!answering(IMAGE_SUPPORT, [0; 4]).image_support().unwrap());
}

#[test]
fn success_with_nothing_written_is_an_error() {
    let silent = mock::device().answer(NAME, |_, _| 0).answer(IMAGE_SUPPORT, |_, _| 0).open();
    assert_eq!(silent.name().unwrap_err().kind(), ErrorKind::BadAnswer);
    assert_eq!(silent.image_support().unwrap_err().kind(), ErrorKind::BadAnswer);

    let size_only = |_: Option<&mut [u8]>, size: &mut usize| {
        *size = 4;
        0
    };
    assert_error(
        mock::device().answer(MAX_SAMPLERS, size_only).open().max_samplers().unwrap_err(),
        ErrorKind::BadAnswer,
        "CL_DEVICE_MAX_SAMPLERS: expected the 4 bytes announced, got success with 0 written",
    );
    assert_eq!(
        answering(MAX_SAMPLERS, []).max_samplers().unwrap_err().kind(),
        ErrorKind::BadAnswer
    );
}

#[test]
fn an_answer_shorter_than_announced_is_not_made_up() {
    let short = |bytes: Vec<u8>, announced| {
        move |buffer: Option<&mut [u8]>, size: &mut usize| {
            let status = give(&bytes, buffer, size);
            *size = announced;
            status
        }
    };
    let device = mock::device()
        .answer(NAME, short(b"GPU\0".to_vec(), 256))
        .answer(MAX_WORK_ITEM_SIZES, short(words(&[64]), 3 * size_of::<usize>()))
        .open();
    assert_eq!(device.name().unwrap(), "GPU");
    assert_eq!(device.max_work_item_sizes().unwrap_err().kind(), ErrorKind::BadAnswer);
}

#[test]
fn an_answer_that_looks_like_our_filler_is_believed() {
    assert_eq!(answering(VENDOR_ID, [0xA5; 4]).vendor_id().unwrap(), 0xA5A5_A5A5);
    assert_eq!(answering(VENDOR_ID, [0x5A; 4]).vendor_id().unwrap(), 0x5A5A_5A5A);
}

#[test]
fn drivers_that_are_strict_or_sloppy_about_sizes_are_read() {
    let exact_only = |buffer: Option<&mut [u8]>, size: &mut usize| match buffer {
        Some(buffer) if buffer.len() != 4 => -30,
        buffer => give(&7_u32.to_ne_bytes(), buffer, size),
    };
    let size_only_alone = |buffer: Option<&mut [u8]>, size: &mut usize| match buffer {
        None => give(b"GPU\0", None, size),
        buffer => give(b"GPU\0", buffer, &mut 0),
    };
    let device =
        mock::device().answer(MAX_SAMPLERS, exact_only).answer(NAME, size_only_alone).open();
    assert_eq!((device.max_samplers().unwrap(), device.name().unwrap()), (7, "GPU"));
}

#[test]
fn a_ragged_array_is_an_error() {
    assert_error(
        answering(OPENCL_C_FEATURES, [0; 70]).opencl_c_features().unwrap_err(),
        ErrorKind::BadAnswer,
        "CL_DEVICE_OPENCL_C_FEATURES: expected a multiple of 68 bytes, got 70 bytes",
    );
    assert_eq!(answering(UUID, [1; 15]).uuid().unwrap_err().kind(), ErrorKind::BadAnswer);
    assert_eq!(
        answering(PCI_BUS_INFO_KHR, [1; 12]).pci_bus_info_khr().unwrap_err().kind(),
        ErrorKind::BadAnswer
    );
}

#[test]
fn an_answer_may_grow_between_calls_but_not_for_ever() {
    let growing = |limit: usize, truncates: bool| {
        let mut length = 5000;
        move |buffer: Option<&mut [u8]>, size: &mut usize| {
            length = limit.min(length + 1000);
            match buffer {
                Some(buffer) if truncates && buffer.len() < length => {
                    buffer.fill(b'x');
                    give(&vec![b'x'; length], None, size)
                }
                buffer => give(&vec![b'x'; length], buffer, size),
            }
        }
    };
    for truncates in [false, true] {
        assert_eq!(
            mock::device().answer(NAME, growing(10_000, truncates)).open().name().unwrap().len(),
            10_000
        );
        assert_error(
            mock::device().answer(NAME, growing(usize::MAX, truncates)).open().name().unwrap_err(),
            ErrorKind::BadAnswer,
            "CL_DEVICE_NAME: expected an answer of a steady size, got one that grew 8 times",
        );
    }
}

#[test]
fn an_absurd_size_is_refused_without_a_buffer_for_it() {
    for absurd in [(16 << 20) + 1, usize::MAX / 2] {
        let device = mock::device().answer(NAME, move |buffer, size| {
            assert!(buffer.is_none_or(|buffer| buffer.len() <= 4096));
            *size = absurd;
            0
        });
        let message =
            format!("CL_DEVICE_NAME: expected at most 16777216 bytes, got a size of {absurd}");
        assert_error(device.open().name().unwrap_err(), ErrorKind::BadAnswer, &message);
    }
}

#[test]
fn unknown_values_bits_and_codes_are_kept() {
    let kind = answering(LOCAL_MEM_TYPE, 9_u32.to_ne_bytes()).local_mem_type().unwrap();
    assert_eq!(
        (kind, kind.name(), kind.to_string()),
        (LocalMemType::from_raw(9), None, "0x9".to_owned())
    );
    let config =
        answering(SINGLE_FP_CONFIG, (1_u64 << 40 | 1).to_ne_bytes()).single_fp_config().unwrap();
    assert!(config.contains(FpConfig::DENORM));
    assert_eq!(
        (config.bits(), config.to_string().as_str()),
        (1 << 40 | 1, "CL_FP_DENORM 0x10000000000")
    );
    let error = mock::device().answer(NAME, |_, _| -9999).open().name().unwrap_err();
    assert_eq!(error.status(), Some(Status::from_raw(-9999)));
    assert_error(
        error,
        ErrorKind::Driver,
        "CL_DEVICE_NAME: expected char[], got an unknown status (-9999)",
    );
}

#[test]
fn odd_version_strings_keep_their_text() {
    let cases = [
        ("OpenCL 1.2", Some((1, 2))),
        ("OpenCL 3.0 CUDA 12.4", Some((3, 0))),
        ("OpenCL 2.1 AMD-APP (3380.4)", Some((2, 1))),
        ("OpenCL1.1-vendor", Some((1, 1))),
        ("opencl  2.10.7", Some((2, 10))),
        ("OpenCL C 1.2", Some((1, 2))),
        ("OpenCL build 4.5", None),
        ("OpenCL 99999999.1", None),
        ("", None),
    ];
    for (text, number) in cases {
        let device = answering(VERSION, text);
        let version = device.version().unwrap();
        assert_eq!(
            (version.as_str(), version.number()),
            (text, number.map(|(major, minor)| Version::new(major, minor, 0)))
        );
        assert_eq!(device.api_version().is_ok(), number.is_some());
    }
}

#[test]
fn extensions_match_whole_whatever_the_spacing() {
    let device = answering(
        EXTENSIONS,
        " cl_khr_fp64\t\tcl_khr_semaphore_sync_fd \n cl_khr_fp64 cl_a \0cl_stale",
    );
    let extensions = device.extensions().unwrap();
    assert_eq!(
        extensions.iter().collect::<Vec<_>>(),
        ["cl_khr_fp64", "cl_khr_semaphore_sync_fd", "cl_a"]
    );
    assert!(extensions.iter().all(|name| extensions.contains(name)));
    assert!(
        ["cl_khr_semaphore", "cl_khr_fp6", "cl_b", "cl_stale", ""]
            .iter()
            .all(|name| !extensions.contains(name))
    );
}

#[test]
fn partition_lists_read_with_or_without_a_terminator() {
    for bytes in [words(&[]), words(&[0])] {
        assert_eq!(answering(PARTITION_TYPE, bytes.clone()).partition_type().unwrap(), None);
        assert_eq!(answering(PARTITION_PROPERTIES, bytes).partition_properties().unwrap(), []);
    }
    for bytes in [words(&[0x1086]), words(&[0x1086, 0])] {
        assert_eq!(
            answering(PARTITION_PROPERTIES, bytes).partition_properties().unwrap(),
            [PartitionScheme::EQUALLY]
        );
    }
    let device = answering(PARTITION_TYPE, words(&[0x1086, 4, 0]));
    let partition = device.partition_type().unwrap().unwrap();
    assert_eq!(
        (partition.scheme, partition.arguments.as_slice()),
        (PartitionScheme::EQUALLY, &[4][..])
    );
}

#[test]
fn string_pointers_are_followed_but_not_null_ones() {
    let pointer = |string: &'static std::ffi::CStr| string.as_ptr().expose_provenance() as isize;
    let device =
        answering(SPIRV_EXTENSIONS, words(&[pointer(c"SPV_A"), pointer(c""), pointer(c"SPV_B")]));
    assert_eq!(device.spirv_extensions_khr().unwrap(), ["SPV_A", "", "SPV_B"]);
    assert_eq!(
        answering(SPIRV_EXTENSIONS, words(&[0])).spirv_extensions().unwrap_err().kind(),
        ErrorKind::BadAnswer
    );
    assert_eq!(
        answering(SPIRV_EXTENSIONS, [1; 7]).spirv_extensions().unwrap_err().kind(),
        ErrorKind::BadAnswer
    );
}

#[test]
fn handles_become_objects_only_if_known() {
    let parent = mock::device();
    let child = mock::device()
        .bytes(PARENT_DEVICE, parent.raw().addr().to_ne_bytes())
        .bytes(P2P_DEVICES_AMD, words(&[0x1234]))
        .open();
    assert_eq!(child.parent_device().unwrap(), Some(parent.open()));
    assert_eq!(child.platform().unwrap(), cl_info::platforms().unwrap()[mock::GOOD]);
    assert_eq!(child.p2p_devices_amd().unwrap_err().kind(), ErrorKind::BadAnswer);
    assert_eq!(child.get(PLATFORM).unwrap_err().kind(), ErrorKind::InvalidArgument);
    assert_eq!(child.value(P2P_DEVICES_AMD.param()).unwrap().to_string(), "other");
}

#[test]
fn a_refusal_is_unsupported_unless_an_answer_was_promised() {
    assert_error(
        mock::device().open().half_fp_config().unwrap_err(),
        ErrorKind::Unsupported,
        "CL_DEVICE_HALF_FP_CONFIG is not supported: it needs cl_khr_fp16",
    );
    assert_error(
        answering(EXTENSIONS, "cl_khr_fp16").half_fp_config().unwrap_err(),
        ErrorKind::Driver,
        "CL_DEVICE_HALF_FP_CONFIG: expected cl_device_fp_config, got CL_INVALID_VALUE (-30), although cl_khr_fp16 is listed",
    );
    assert!(answering(VERSION, "OpenCL 1.2").svm_capabilities().unwrap_err().is_unsupported());
    assert_eq!(mock::device().open().svm_capabilities().unwrap_err().kind(), ErrorKind::Driver);
    assert_eq!(
        answering(HALF_FP_CONFIG, 1_u64.to_ne_bytes()).half_fp_config().unwrap(),
        FpConfig::DENORM
    );
}

#[test]
fn a_fixed_answer_costs_one_call_and_then_nothing() {
    let driver = mock::device().text(NAME, "GPU").bytes(MAX_COMPUTE_UNITS, 8_u32.to_ne_bytes());
    let device = driver.open();
    let ask = || {
        assert_eq!(
            (device.name().unwrap(), device.clone().max_compute_units().unwrap()),
            ("GPU", 8)
        );
        assert!(!device.extensions().unwrap().contains("cl_khr_fp16"));
    };
    driver.calls.store(0, SeqCst);
    ask();
    assert_eq!(driver.calls.load(SeqCst), 3);
    assert!(device.warp_size_nv().is_err());

    driver.calls.store(0, SeqCst);
    assert_eq!(allocations_in(ask), 0);
    assert_eq!(allocations_in(|| assert!(device.warp_size_nv().is_err())), 0);
    assert_eq!(driver.calls.load(SeqCst), 0);
}

#[test]
fn what_can_change_or_pass_is_asked_again() {
    let driver = mock::device().bytes(AVAILABLE, [1; 4]).answer(NAME, |_, _| -6);
    let device = driver.open();
    assert!(device.available().unwrap());
    assert_eq!(device.name().unwrap_err().status(), Some(Status::OUT_OF_HOST_MEMORY));
    driver.bytes(AVAILABLE, [0; 4]).text(NAME, "GPU");
    assert_eq!((device.available().unwrap(), device.name().unwrap()), (false, "GPU"));
}

#[test]
fn a_summary_shows_every_line_whatever_fails() {
    let summary = answering(MAX_CLOCK_FREQUENCY, 900_u32.to_ne_bytes()).summary();
    assert_eq!(summary.readings().len(), 14);
    assert!(summary.to_string().contains("Max clock frequency       900 MHz\n"), "{summary}");
    assert!(
        summary.to_string().contains("(error: CL_DEVICE_GLOBAL_MEM_SIZE: expected cl_ulong"),
        "{summary}"
    );
    assert!(mock::device().open().value(spec::platform::NAME.param()).is_err());
}

#[test]
#[cfg(feature = "compute")]
fn a_forged_key_never_reaches_the_driver() {
    let driver = mock::device().bytes(GLOBAL_MEM_SIZE, 8_u64.to_ne_bytes());
    let device = driver.open();
    let as_pointers =
        cl_core::private::ParamRow { shape: cl_core::Shape::Strings, ..**GLOBAL_MEM_SIZE.param() }
            .into_param();
    let programs = <spec::program::Family as spec::Family>::PARAMS;
    let writes_through_pointers =
        programs.iter().position(|param| param.name() == "CL_PROGRAM_BINARIES").unwrap();
    driver.calls.store(0, SeqCst);
    assert_eq!(
        device.value(Box::leak(Box::new(as_pointers))).unwrap_err().kind(),
        ErrorKind::InvalidArgument
    );
    // SAFETY: the closure calls no driver.
    let raw = unsafe {
        cl_info::query_raw(
            Key::<Family, u32>::new(programs, writes_through_pointers),
            |_, _, _, _| 0,
        )
    };
    assert_eq!(
        (raw.unwrap_err().kind(), driver.calls.load(SeqCst)),
        (ErrorKind::InvalidArgument, 0)
    );
}

#[test]
fn an_invalid_luid_shows_no_stale_memory() {
    let luid = |valid| {
        mock::device().bytes(LUID_VALID, [valid; 4]).bytes(LUID, [7; 8]).open().luid().unwrap()
    };
    assert_eq!((luid(0).as_bytes(), luid(1).as_bytes()), (&[0; 8], &[7; 8]));
}
