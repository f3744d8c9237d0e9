//! Properties of the codecs, for every entry.

use crate::arbitrary::{self, runner};
use cl_core::{Layout, decode, encode, scrub};
use cl_info::spec::{self, Info, Key, Value, device};
use proptest::prelude::*;

const LAYOUTS: [Layout; 4] = [
    Layout::HOST,
    Layout::foreign(8, true),
    Layout::foreign(4, true),
    Layout { pointer: 4, big_endian: false, long_align: 4 },
];

#[test]
fn decoding_inverts_encoding() {
    for (param, layout) in spec::params().flat_map(|param| LAYOUTS.map(|layout| (param, layout))) {
        let inverted = runner(8).run(&arbitrary::value(&param.shape, layout), |value| {
            let bytes = encode(&param.shape, &value, layout).unwrap();
            prop_assert_eq!(decode(&param.shape, &bytes, layout), Ok(value));
            Ok(())
        });
        inverted.unwrap_or_else(|failure| panic!("{param:?} on {layout:?}: {failure}"));
    }
}

#[test]
fn scrubbing_any_bytes_changes_no_answer() {
    let sizes = prop_oneof![0..26_usize, Just(68), Just(88), Just(136)];
    let bytes = sizes
        .prop_flat_map(|size| proptest::collection::vec(prop_oneof![Just(0), any::<u8>()], size));
    let scrubbed = runner(48).run(&bytes, |bytes| {
        for param in spec::params() {
            let mut clean = bytes.clone();
            scrub(&param.shape, &mut clean, Layout::HOST);
            prop_assert_eq!(
                decode(&param.shape, &clean, Layout::HOST).ok(),
                decode(&param.shape, &bytes, Layout::HOST).ok()
            );
        }
        Ok(())
    });
    scrubbed.unwrap();
}

#[test]
fn rust_types_lose_nothing() {
    fn check<F, T: Info>(key: Key<F, T>) {
        let same = runner(32).run(&arbitrary::value(&key.param().shape, Layout::HOST), |value| {
            prop_assert_eq!(
                T::from_value(value.clone()).map(|typed| typed.to_value()),
                Some(value)
            );
            Ok(())
        });
        same.unwrap_or_else(|failure| panic!("{key:?}: {failure}"));
    }
    macro_rules! check_each {
        ($($family:ident::$key:ident)*) => { $(check(spec::$family::$key);)* };
    }
    check_each! {
        device::NAME device::VERSION device::NUMERIC_VERSION device::AVAILABLE device::VENDOR_ID
        device::GLOBAL_MEM_SIZE device::MAX_WORK_ITEM_SIZES device::CORE_TEMPERATURE_ALTERA device::UUID
        device::LUID device::DEVICE_TYPE device::LOCAL_MEM_TYPE device::EXTENSIONS device::IL_VERSION
        device::OPENCL_C_FEATURES device::SPIRV_EXTENSIONS device::PARTITION_PROPERTIES device::PARTITION_TYPE
        device::PARTITION_STYLE_EXT device::PARENT_DEVICE device::P2P_DEVICES_AMD device::PCI_BUS_INFO_KHR
        device::TOPOLOGY_AMD device::QUEUE_FAMILY_PROPERTIES_INTEL context::PROPERTIES queue::PROPERTIES_ARRAY
        device::INTEGER_DOT_PRODUCT_ACCELERATION_PROPERTIES_8BIT program::IL image::FORMAT
        event::COMMAND_EXECUTION_STATUS kernel_work_group::ALLOCATIONS_INFO_INTEL
    }
}

#[test]
fn structs_lie_as_in_c() {
    let family = device::QUEUE_FAMILY_PROPERTIES_INTEL.param().shape;
    assert_eq!(
        LAYOUTS[1..].iter().map(|layout| family.element_size(*layout)).collect::<Vec<_>>(),
        [88, 88, 84]
    );

    let mut topology = [0; 24];
    (topology[3], topology[21], topology[22], topology[23]) = (1, 0xC1, 2, 3);
    let decoded: Value =
        decode(&device::TOPOLOGY_AMD.param().shape, &topology, LAYOUTS[1]).unwrap();
    assert_eq!(
        decoded.to_string(),
        "kind=CL_DEVICE_TOPOLOGY_TYPE_PCIE_AMD, bus=193, device=2, function=3"
    );
}
