//! The driver-side table, called as C calls it.

use crate::allocations::allocations_in;
use cl_info::driver::{Answers, AnswersBuilder};
use cl_info::spec::device::{self, *};
use cl_info::spec::{
    DeviceEnqueueCapabilities, Family as _, Key, Param, Status, Version, platform,
};
use std::ptr::null_mut;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering::SeqCst};

type Table = Answers<device::Family>;

const UNTOUCHED: u8 = 0xEE;
const SIZE_UNTOUCHED: usize = 999;

fn builder() -> AnswersBuilder<device::Family> {
    Answers::builder()
}

/// The status, the buffer afterwards, and the size afterwards.
fn call(table: &Table, number: u32, room: usize) -> (i32, Vec<u8>, usize) {
    let (mut buffer, mut size) = (vec![UNTOUCHED; room], SIZE_UNTOUCHED);
    // SAFETY: the buffer has `room` bytes.
    let status = unsafe { table.get_info(number, room, buffer.as_mut_ptr().cast(), &mut size) };
    (status, buffer, size)
}

fn bytes_of(table: &Table, param: &Param) -> Result<Vec<u8>, i32> {
    match call(table, param.number(), 1024) {
        (0, buffer, size) => Ok(buffer[..size].to_vec()),
        (status, ..) => Err(status),
    }
}

fn bytes<T>(table: &Table, key: Key<device::Family, T>) -> Result<Vec<u8>, i32> {
    bytes_of(table, key.param())
}

#[test]
fn the_calling_contract() {
    let fixed = builder().set(NAME, "GPU".to_owned()).set(OPENCL_C_FEATURES, Vec::new());
    let lazy = builder().lazy(NAME, || "GPU".to_owned()).lazy(OPENCL_C_FEATURES, Vec::new);
    let live = builder().live(NAME, || "GPU".to_owned()).live(OPENCL_C_FEATURES, Vec::new);
    for table in [fixed, lazy, live].map(|builder| builder.build().unwrap()) {
        let name = NAME.param().number();
        assert_eq!(call(&table, name, 4), (0, b"GPU\0".to_vec(), 4));
        assert_eq!(call(&table, name, 5), (0, b"GPU\0\xEE".to_vec(), 4));
        for short in [0, 3] {
            assert_eq!(call(&table, name, short), (-30, vec![UNTOUCHED; short], SIZE_UNTOUCHED));
        }
        for unanswered in [0, 0x7777, VENDOR.param().number(), platform::NAME.param().number()] {
            assert_eq!(call(&table, unanswered, 2), (-30, vec![UNTOUCHED; 2], SIZE_UNTOUCHED));
        }
        for room in [0, 2] {
            assert_eq!(
                call(&table, OPENCL_C_FEATURES.param().number(), room),
                (0, vec![UNTOUCHED; room], 0)
            );
        }
        let mut size = SIZE_UNTOUCHED;
        // SAFETY: null pointers are allowed, whatever the size.
        unsafe {
            assert_eq!(table.get_info(0x7777, 0, null_mut(), &mut size), -30);
            assert_eq!(size, SIZE_UNTOUCHED);
            assert_eq!(table.get_info(name, 1, null_mut(), &mut size), 0);
            assert_eq!(table.get_info(name, usize::MAX, null_mut(), null_mut()), 0);
        }
        assert_eq!(size, 4);
    }
}

#[test]
fn every_parameter_of_intels_driver_can_be_served() {
    let names: Vec<&str> = include_str!("intel-2020.txt").split_whitespace().collect();
    assert_eq!(names.len(), 126);
    let find =
        |name: &&str| device::Family::PARAMS.iter().find(|param| param.is_named(name)).expect(name);
    let params: Vec<&Param> = names.iter().map(find).collect();
    let own_bytes = |param: &Param| param.number().to_ne_bytes().to_vec();
    let table = params
        .iter()
        .fold(builder(), |builder, param| {
            builder.bytes(Key::<_, ()>::new(device::Family::PARAMS, param.index), own_bytes(param))
        })
        .set(
            EXTENSIONS,
            params.iter().flat_map(|param| param.extensions().iter().copied()).collect(),
        )
        .set(SIMULTANEOUS_INTEROPS_INTEL, vec![0x2008, 0x200B, 0])
        .build()
        .unwrap();
    let set_above = [
        EXTENSIONS.param(),
        SIMULTANEOUS_INTEROPS_INTEL.param(),
        NUM_SIMULTANEOUS_INTEROPS_INTEL.param(),
    ];
    for param in params {
        let answer = bytes_of(&table, param).unwrap_or_else(|status| panic!("{param:?}: {status}"));
        assert!(set_above.contains(&param) || answer == own_bytes(param), "{param:?}");
    }
}

#[test]
fn image_limits_read_zero_without_images() {
    let with_images = |support| {
        builder()
            .set(IMAGE_SUPPORT, support)
            .set(IMAGE2D_MAX_WIDTH, 64)
            .set(PLANAR_YUV_MAX_WIDTH_INTEL, 32)
    };
    let table = with_images(false).build().unwrap();
    for key in [
        MAX_READ_IMAGE_ARGS,
        MAX_WRITE_IMAGE_ARGS,
        MAX_READ_WRITE_IMAGE_ARGS,
        IMAGE_PITCH_ALIGNMENT,
        IMAGE_BASE_ADDRESS_ALIGNMENT,
    ] {
        assert_eq!(bytes(&table, key), Ok(vec![0; 4]));
    }
    let zero = Ok(0_usize.to_ne_bytes().to_vec());
    for key in [
        IMAGE2D_MAX_WIDTH,
        IMAGE2D_MAX_HEIGHT,
        IMAGE3D_MAX_WIDTH,
        IMAGE3D_MAX_HEIGHT,
        IMAGE3D_MAX_DEPTH,
        IMAGE_MAX_ARRAY_SIZE,
        IMAGE_MAX_BUFFER_SIZE,
    ] {
        assert_eq!(bytes(&table, key), zero);
    }
    assert_eq!(
        bytes(&with_images(true).build().unwrap(), IMAGE2D_MAX_WIDTH),
        Ok(64_usize.to_ne_bytes().to_vec())
    );

    let yuv = |support, extensions: &str| {
        bytes(
            &with_images(support).set(EXTENSIONS, extensions.into()).build().unwrap(),
            PLANAR_YUV_MAX_WIDTH_INTEL,
        )
    };
    assert_eq!([yuv(true, ""), yuv(false, "")], [Err(-30), Err(-30)]);
    assert_eq!(yuv(false, "cl_intel_planar_yuv"), zero);
    assert_eq!(yuv(true, "cl_intel_planar_yuv"), Ok(32_usize.to_ne_bytes().to_vec()));
}

#[test]
fn interops_need_their_extension_and_a_list() {
    let answers = |extensions: &str, keys| {
        let table = builder()
            .set(EXTENSIONS, extensions.into())
            .set(SIMULTANEOUS_INTEROPS_INTEL, keys)
            .build()
            .unwrap();
        (bytes(&table, SIMULTANEOUS_INTEROPS_INTEL), bytes(&table, NUM_SIMULTANEOUS_INTEROPS_INTEL))
    };
    assert_eq!(answers("", vec![7, 0]), (Err(-30), Err(-30)));
    assert_eq!(answers("cl_intel_simultaneous_sharing", vec![0]), (Err(-30), Err(-30)));
    let expected =
        (Ok([7_u32, 8, 0].map(u32::to_ne_bytes).concat()), Ok(1_u32.to_ne_bytes().to_vec()));
    assert_eq!(answers("cl_intel_simultaneous_sharing", vec![7, 8]), expected);
}

#[test]
fn empty_partition_lists_are_one_zero() {
    let table =
        builder().set(PARTITION_PROPERTIES, Vec::new()).set(PARTITION_TYPE, None).build().unwrap();
    let zero = Ok(0_isize.to_ne_bytes().to_vec());
    assert_eq!(
        [bytes(&table, PARTITION_PROPERTIES), bytes(&table, PARTITION_TYPE)],
        [zero.clone(), zero]
    );
}

#[test]
fn live_answers_are_asked_each_time_and_lazy_ones_once() {
    let counter = || {
        let count = Arc::new(AtomicU32::new(0));
        move || count.fetch_add(1, SeqCst) + 1
    };
    let table =
        builder().live(REFERENCE_COUNT, counter()).lazy(MAX_SAMPLERS, counter()).build().unwrap();
    for round in 1..=3_u32 {
        assert_eq!(bytes(&table, REFERENCE_COUNT), Ok(round.to_ne_bytes().to_vec()));
        assert_eq!(bytes(&table, MAX_SAMPLERS), Ok(1_u32.to_ne_bytes().to_vec()));
    }
    assert_eq!(
        bytes(&builder().build().unwrap(), REFERENCE_COUNT),
        Ok(1_u32.to_ne_bytes().to_vec())
    );
}

#[test]
fn device_enqueue_has_a_four_byte_form() {
    let table = builder()
        .set(DEVICE_ENQUEUE_CAPABILITIES, DeviceEnqueueCapabilities::all())
        .build()
        .unwrap();
    assert_eq!(call(&table, 0x1070, 8), (0, 3_u64.to_ne_bytes().to_vec(), 8));
    assert_eq!(call(&table, 0x1070, 4), (0, 1_u32.to_ne_bytes().to_vec(), 4));
    assert_eq!([1, 3, 5, 7].map(|room| call(&table, 0x1070, room).0), [-30; 4]);
    let mut size = 0;
    // SAFETY: a null buffer is allowed, whatever the size.
    assert_eq!((unsafe { table.get_info(0x1070, 4, null_mut(), &mut size) }, size), (0, 4));
}

#[test]
fn versioned_extensions_follow_the_extensions_on_any_thread() {
    let table = builder().set(EXTENSIONS, "cl_a  cl_b".into()).build().unwrap();
    let entry = |name: &[u8]| [&(1_u32 << 22).to_ne_bytes(), name, &[0; 60]].concat();
    std::thread::scope(|scope| {
        for _ in 0..8 {
            scope.spawn(|| {
                assert_eq!(
                    bytes(&table, EXTENSIONS_WITH_VERSION),
                    Ok([entry(b"cl_a"), entry(b"cl_b")].concat())
                )
            });
        }
    });
}

#[test]
fn string_pointers_outlive_the_call() {
    let table = builder()
        .live(SPIRV_EXTENSIONS, || vec!["SPV_A".to_owned(), "SPV_B".to_owned()])
        .build()
        .unwrap();
    let pointers = bytes(&table, SPIRV_EXTENSIONS).unwrap();
    assert_eq!(bytes(&table, SPIRV_EXTENSIONS).unwrap(), pointers);
    let addresses = pointers
        .chunks(size_of::<usize>())
        .map(|word| usize::from_ne_bytes(word.try_into().unwrap()));
    // SAFETY: the table is alive, and owns these strings.
    let strings = addresses.map(|address| unsafe {
        std::ffi::CStr::from_ptr(std::ptr::with_exposed_provenance(address))
    });
    assert_eq!(strings.collect::<Vec<_>>(), [c"SPV_A", c"SPV_B"]);
}

#[test]
fn answering_allocates_nothing() {
    let table = builder()
        .set(NAME, "GPU".to_owned())
        .live(REFERENCE_COUNT, || 2)
        .set(DEVICE_ENQUEUE_CAPABILITIES, DeviceEnqueueCapabilities::all())
        .build()
        .unwrap();
    let mut buffer = [0_u64; 4];
    // SAFETY: the buffer has 32 bytes.
    let ask =
        |number| unsafe { table.get_info(number, 32, buffer.as_mut_ptr().cast(), null_mut()) };
    assert_eq!(
        allocations_in(|| assert_eq!([0x102B, 0x1047, 0x1070, 0x7777].map(ask), [0, 0, 0, -30])),
        0
    );
}

#[test]
fn bad_values_and_panics_become_errors() {
    let error = builder().set(NAME, "a\0b".to_owned()).build().unwrap_err();
    assert_eq!(
        error.to_string(),
        "CL_DEVICE_NAME: \"a\\0b\" holds a NUL, which would end it early"
    );
    let table = builder()
        .live(VENDOR, || panic!("on purpose"))
        .lazy(NAME, || "a\0b".to_owned())
        .refuse(PROFILE, Status::OUT_OF_HOST_MEMORY)
        .build()
        .unwrap();
    assert_eq!([VENDOR, NAME, PROFILE].map(|key| bytes(&table, key)), [Err(-5), Err(-5), Err(-6)]);
}

#[test]
fn missing_follows_the_version_and_the_extensions() {
    let table = builder()
        .set(NAME, "GPU".to_owned())
        .set(EXTENSIONS, "cl_khr_fp16".into())
        .build()
        .unwrap();
    let lacks = |minor, param| table.missing(Version::new(1, minor, 0)).contains(&param);
    assert!(
        lacks(0, VENDOR.param())
            && lacks(0, HALF_FP_CONFIG.param())
            && lacks(2, LINKER_AVAILABLE.param())
    );
    assert!(
        !lacks(2, NAME.param())
            && !lacks(1, LINKER_AVAILABLE.param())
            && !lacks(2, WARP_SIZE_NV.param())
    );
}

#[test]
#[cfg(target_os = "linux")]
fn a_loader_accepts_the_example_driver() {
    let program = std::env::current_exe().unwrap();
    let library = program.ancestors().nth(2).unwrap().join("examples/libminimal_driver.so");
    assert!(library.exists(), "run `cargo build --example minimal_driver` first");
    let vendors = tempfile::tempdir().unwrap();
    std::fs::write(vendors.path().join("minimal.icd"), library.to_str().unwrap()).unwrap();
    let output = std::process::Command::new("clinfo")
        .arg("--list")
        .env("OCL_ICD_VENDORS", vendors.path())
        .output()
        .unwrap();
    let listed = String::from_utf8_lossy(&output.stdout);
    assert!(
        listed.contains("Minimal platform") && listed.contains("Device #0: Minimal device"),
        "{output:?}"
    );
}
