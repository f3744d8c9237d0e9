//! Repeated queries, and the driver calls behind a first one.

use crate::measure::{batch, compare};
use crate::{Result, peers};
use cl_info::Device;
use cl_info::spec::device;
use ocl::enums::DeviceInfo;
use std::ffi::c_void;
use std::hint::black_box;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

const ROUNDS: usize = 51;
const COUNT: usize = 2000;

/// The least that C can do: one call into a buffer that it already has.
fn raw<'a>(device: &Device, param: u32, buffer: &'a mut [u8]) -> &'a [u8] {
    let mut size = 0;
    // SAFETY: the device is live, and the buffer has the size given.
    let status = unsafe {
        ocl::ffi::clGetDeviceInfo(
            device.as_raw(),
            param,
            buffer.len(),
            buffer.as_mut_ptr().cast(),
            &mut size,
        )
    };
    assert_eq!(status, 0);
    &buffer[..size]
}

pub fn run(device: &Device) -> Result {
    let (opencl3, ocl) = (peers::opencl3_device(device), peers::ocl_device(device));
    let mut buffer = vec![0; 1 << 16];
    let [units, name, extensions] =
        [device::MAX_COMPUTE_UNITS.param(), device::NAME.param(), device::EXTENSIONS.param()]
            .map(|param| param.number());

    compare(
        "Repeated query: a scalar",
        ROUNDS,
        &mut [
            ("C", &mut || batch(COUNT, |_| raw(device, units, &mut buffer[..4])[0])),
            ("cl-info", &mut || batch(COUNT, |_| black_box(device).max_compute_units().unwrap())),
            ("opencl3", &mut || batch(COUNT, |_| opencl3.max_compute_units().unwrap())),
            ("ocl", &mut || batch(COUNT, |_| ocl.info(DeviceInfo::MaxComputeUnits).unwrap())),
        ],
    );
    compare(
        "Repeated query: the name",
        ROUNDS,
        &mut [
            ("C", &mut || batch(COUNT, |_| raw(device, name, &mut buffer[..256]).len())),
            ("cl-info", &mut || batch(COUNT, |_| black_box(device).name().unwrap())),
            ("opencl3", &mut || batch(COUNT, |_| opencl3.name().unwrap())),
            ("ocl", &mut || batch(COUNT, |_| ocl.name().unwrap())),
        ],
    );
    let wanted = || black_box("cl_khr_fp64");
    // The peers get the fastest search, a substring one, although it can match a prefix.
    compare(
        "Repeated query: has an extension",
        ROUNDS,
        &mut [
            ("C", &mut || {
                batch(COUNT, |_| {
                    str::from_utf8(raw(device, extensions, &mut buffer)).unwrap().contains(wanted())
                })
            }),
            ("cl-info", &mut || {
                batch(COUNT, |_| black_box(device).extensions().unwrap().contains(wanted()))
            }),
            ("opencl3", &mut || batch(COUNT, |_| opencl3.extensions().unwrap().contains(wanted()))),
            ("ocl", &mut || {
                batch(COUNT, |_| match ocl.info(DeviceInfo::Extensions).unwrap() {
                    ocl::enums::DeviceInfoResult::Extensions(all) => all.contains(wanted()),
                    _ => unreachable!(),
                })
            }),
        ],
    );

    println!("\nDriver calls in a first query: a scalar, a short string");
    let row = |who: &str, scalar: &dyn Fn(), string: &dyn Fn()| {
        println!(
            "  {who:34}{:>8}{:>8}",
            driver_calls(device, scalar),
            driver_calls(device, string)
        );
    };
    row("cl-info", &|| drop(device.max_samplers()), &|| drop(device.profile()));
    row("opencl3", &|| drop(opencl3.max_device_samples()), &|| drop(opencl3.profile()));
    row("ocl", &|| drop(ocl.info(DeviceInfo::MaxSamplers)), &|| {
        drop(ocl.info(DeviceInfo::Profile))
    });
    Ok(())
}

type GetInfo = unsafe extern "system" fn(*mut c_void, u32, usize, *mut c_void, *mut usize) -> i32;

/// Counts calls by standing in the device's dispatch table, whose fourth slot is `clGetDeviceInfo`.
fn driver_calls(device: &Device, query: &dyn Fn()) -> usize {
    static CALLS: AtomicUsize = AtomicUsize::new(0);
    static ORIGINAL: OnceLock<GetInfo> = OnceLock::new();
    unsafe extern "system" fn counting(
        device: *mut c_void,
        name: u32,
        size: usize,
        value: *mut c_void,
        out: *mut usize,
    ) -> i32 {
        CALLS.fetch_add(1, Relaxed);
        // SAFETY: the loader's call is passed on unchanged.
        unsafe { ORIGINAL.get().unwrap()(device, name, size, value, out) }
    }
    let header = device.as_raw().cast::<*const [GetInfo; 4]>();
    // SAFETY: an ICD's object starts with a pointer to its table, and until that is put back only
    // this thread uses the device, and only for this slot.
    unsafe {
        let table = header.read();
        let mut ours = table.read();
        ORIGINAL.get_or_init(|| ours[3]);
        ours[3] = counting;
        header.write(&ours);
        query();
        header.write(table);
    }
    CALLS.swap(0, Relaxed)
}
