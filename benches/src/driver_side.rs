//! The driver-side table against a hand-written C switch.

use crate::Result;
use crate::measure::{batch, compare};
use cl_info::driver::Answers;
use cl_info::spec::{DeviceType, device};
use std::ffi::c_void;
use std::hint::black_box;

type GetInfo = unsafe extern "C" fn(*const c_void, u32, usize, *mut c_void, *mut usize) -> i32;

unsafe extern "C" {
    safe fn switch_device() -> *const c_void;
    fn switch_get_info(
        device: *const c_void,
        param: u32,
        size: usize,
        value: *mut c_void,
        out: *mut usize,
    ) -> i32;
}

unsafe extern "C" fn table_get_info(
    device: *const c_void,
    param: u32,
    size: usize,
    value: *mut c_void,
    out: *mut usize,
) -> i32 {
    // SAFETY: the device is the table, and the caller passes valid pointers.
    unsafe { (*device.cast::<Answers<device::Family>>()).get_info(param, size, value, out) }
}

pub fn run(_: &cl_info::Device) -> Result {
    let table = Answers::builder()
        .set(device::DEVICE_TYPE, DeviceType::GPU)
        .set(device::NAME, "A device's name".to_owned())
        .set(device::PIPE_SUPPORT, true)
        .set(device::EXTENSIONS, "cl_intel_planar_yuv".into())
        .set(device::PLANAR_YUV_MAX_WIDTH_INTEL, 16384)
        .set(device::SLICE_COUNT_INTEL, 1)
        .build()?;
    // From the lowest number to the highest.
    let params = [
        device::DEVICE_TYPE.param(),
        device::NAME.param(),
        device::PIPE_SUPPORT.param(),
        device::PLANAR_YUV_MAX_WIDTH_INTEL.param(),
        device::SLICE_COUNT_INTEL.param(),
    ];
    for param in params {
        // Through a pointer, as a loader calls it.
        let ask = |function: GetInfo, device: *const c_void| {
            let (function, mut value, mut size) = (black_box(function), [0_u64; 8], 0);
            let value = (&raw mut value).cast();
            batch(20_000, |_| {
                // SAFETY: the device is this function's, and the buffer has 64 bytes.
                let status = unsafe { function(device, param.number(), 64, value, &mut size) };
                assert_eq!(status, 0);
            })
        };
        compare(
            &format!("Driver-side answer: {}", param.name()),
            101,
            &mut [
                ("C switch", &mut || ask(switch_get_info, switch_device())),
                ("cl-info", &mut || ask(table_get_info, (&raw const table).cast())),
            ],
        );
    }
    Ok(())
}
