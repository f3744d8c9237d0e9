//! The lists that cut a device, and drivers that cut badly.

use crate::mock::{self, Object};
use cl_info::spec::{AffinityDomain, device::*};
use cl_info::{Device, ErrorKind, Result};
use std::sync::atomic::Ordering::SeqCst;

/// A device of 8 compute units, which gives `parts` however it is cut.
fn cuttable(parts: &[&Object]) -> &'static Object {
    let schemes = [0x1086_isize, 0x1087, 0x1088, 0x4052].map(isize::to_ne_bytes).concat();
    let driver = mock::device()
        .bytes(MAX_COMPUTE_UNITS, 8_u32.to_ne_bytes())
        .bytes(PARTITION_MAX_SUB_DEVICES, 4_u32.to_ne_bytes())
        .bytes(PARTITION_PROPERTIES, schemes)
        .bytes(PARTITION_AFFINITY_DOMAIN, (1_u64 | 4).to_ne_bytes());
    *driver.parts.lock().unwrap() = parts.iter().map(|part| part.raw().addr()).collect();
    driver
}

#[test]
fn each_way_of_cutting_sends_its_list() {
    let driver = cuttable(&[mock::device()]);
    let device = driver.open();
    device.partition_equally(2).unwrap();
    device.partition_by_counts(&[3, 5]).unwrap();
    device.partition_by_affinity(AffinityDomain::L3_CACHE).unwrap();
    device.partition_by_names_intel(&[7, 0]).unwrap();
    let lists = Vec::from_iter(driver.requests.lock().unwrap().iter().map(|it| it.1.clone()));
    assert_eq!(lists, [&[0x1086, 2][..], &[0x1087, 3, 5], &[0x1088, 4], &[0x4052, 7, 0]]);
}

#[test]
fn what_cannot_be_done_never_reaches_the_driver() {
    use ErrorKind::{InvalidArgument, Unsupported};
    let driver = cuttable(&[]);
    let device = driver.open();
    let by_names = |names| device.partition_by_names_intel(names).map(|part| vec![part]);
    let two_domains = AffinityDomain::NUMA | AffinityDomain::L3_CACHE;
    let only_equally = cuttable(&[]).bytes(PARTITION_PROPERTIES, 0x1086_isize.to_ne_bytes()).open();
    let cases: [(Result<Vec<Device>>, _, _); 13] = [
        (device.partition_equally(0), InvalidArgument, "needs a compute unit"),
        (device.partition_equally(9), Unsupported, "takes 9 compute units, and the device has 8"),
        (device.partition_by_counts(&[]), InvalidArgument, "needs a sub-device"),
        (device.partition_by_counts(&[1, 0, 1]), InvalidArgument, "needs a compute unit"),
        (device.partition_by_counts(&[u32::MAX, 2]), Unsupported, "takes 4294967297"),
        (device.partition_by_counts(&[1; 5]), Unsupported, "makes 5 sub-devices"),
        (device.partition_by_affinity(two_domains), InvalidArgument, "one affinity domain, got 2"),
        (device.partition_by_affinity(AffinityDomain::empty()), InvalidArgument, "got 0"),
        (device.partition_by_affinity(AffinityDomain::L1_CACHE), Unsupported, "L1_CACHE"),
        (by_names(&[]), InvalidArgument, "needs compute units"),
        (by_names(&[1, 1]), InvalidArgument, "named once"),
        (by_names(&[8]), Unsupported, "the device has 8"),
        (only_equally.partition_by_counts(&[1]), Unsupported, "it has CL_DEVICE_PARTITION_EQUALLY"),
    ];
    for (outcome, kind, words) in cases {
        let error = outcome.unwrap_err();
        assert!(error.kind() == kind && error.to_string().contains(words), "{error:?}");
    }
    assert_eq!(*driver.requests.lock().unwrap(), []);
}

#[test]
fn a_sub_device_reads_its_own_answers_once_and_keeps_its_parent() {
    let part = mock::device().bytes(MAX_COMPUTE_UNITS, 2_u32.to_ne_bytes());
    let parent = cuttable(&[part]);
    part.bytes(PARENT_DEVICE, parent.raw().addr().to_ne_bytes());
    let device = parent.open().partition_equally(2).unwrap().remove(0);
    assert_eq!(device.max_compute_units().unwrap(), 2);
    let calls = part.calls.load(SeqCst);
    assert_eq!((device.clone().max_compute_units().unwrap(), part.calls.load(SeqCst)), (2, calls));
    assert_eq!(device.parent_device().unwrap().unwrap().max_compute_units().unwrap(), 8);

    let releases = || [part, parent].map(|object| object.releases.load(SeqCst));
    assert_eq!(releases(), [0, 0]);
    drop(device);
    assert_eq!(releases(), [1, 1]);
}

#[test]
fn nonsense_for_sub_devices_is_an_error_and_leaks_nothing() {
    let (part, driver) = (mock::device(), cuttable(&[]));
    let (good, own, device) = (part.raw().addr(), driver.raw().addr(), driver.open());
    let answers = [vec![], vec![0; 100_000], vec![good, 0], vec![good, good], vec![own, good]];
    for parts in answers {
        let usable = usize::from(parts.contains(&good));
        *driver.parts.lock().unwrap() = parts;
        assert_eq!(device.partition_equally(4).unwrap_err().kind(), ErrorKind::BadAnswer);
        assert_eq!((part.releases.swap(0, SeqCst), driver.releases.load(SeqCst)), (usable, 0));
    }
}
