//! A `kernels!` module with a header, ready from the cache on disk.

use crate::Result;
use crate::measure::{batch, compare};
use cl_info::environment::{CacheSettings, ProgramCache};
use cl_info::{Context, Device};
use ocl::ffi;
use std::ptr::null_mut;

cl_info::kernels!(mod gravity = "../examples/nbody.cl");

pub fn run(device: &Device) -> Result {
    let (context, folder) = (Context::new(device)?, tempfile::tempdir()?);
    let cache =
        || ProgramCache::new(&context, device, CacheSettings::in_dir(folder.path().join("cache")));
    let binary = folder.path().join("binary");
    let first = cache()?;
    std::fs::write(
        &binary,
        gravity::Kernels::new(&first)?.advance_kernel()?.program()?.binary(device)?,
    )?;
    first.flush()?;
    let from_binary = || {
        let (mut statuses, raw, bytes) = ([0; 3], device.as_raw(), std::fs::read(&binary).unwrap());
        // SAFETY: each list has one entry, and the binary is the driver's own.
        let made = unsafe {
            let (len, bytes) = (bytes.len(), bytes.as_ptr());
            let program = ffi::clCreateProgramWithBinary(
                context.as_raw(),
                1,
                &raw,
                &len,
                &bytes,
                null_mut(),
                &mut statuses[0],
            );
            statuses[1] = ffi::clBuildProgram(program, 1, &raw, c"".as_ptr(), None, null_mut());
            (ffi::clCreateKernel(program, c"advance".as_ptr(), &mut statuses[2]), program)
        };
        assert_eq!(statuses, [0; 3]);
        made
    };
    // Each releases what it made, after its clock has stopped.
    compare(
        "The n-body example's kernel ready, in a warm process",
        101,
        &mut [
            ("C, from a binary", &mut || {
                let mut made = (null_mut(), null_mut());
                let sample = batch(1, |_| made = from_binary());
                // SAFETY: both are live, and not used again.
                unsafe {
                    assert_eq!(ffi::clReleaseKernel(made.0) | ffi::clReleaseProgram(made.1), 0)
                };
                sample
            }),
            ("cl-info, typed, from its cache", &mut || {
                let (cache, mut made) = (cache().unwrap(), None);
                let sample = batch(1, |_| {
                    made.insert(gravity::Kernels::new(&cache).unwrap())
                        .advance_kernel()
                        .map(drop)
                        .unwrap()
                });
                assert_eq!(cache.stats().loaded, 1);
                sample
            }),
        ],
    );
    Ok(())
}
