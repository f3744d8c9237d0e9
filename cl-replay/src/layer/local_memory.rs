//! How the host counts a kernel's own local arrays. Some drivers add bytes of their own, and one
//! doubles the size, which would refuse a kernel that is just within the limit.

use super::next::{self, call, create, query};
use super::program;
use crate::boundary::{Outcome, Raw};
use opencl_sys as sys;
use std::ptr::null_mut;
use std::sync::OnceLock;

const STEP: u64 = 1024;

/// The true size of arrays that the host reports as `reported` bytes. The first call builds two
/// kernels whose sizes are known.
///
/// # Safety
/// `program` is live.
pub unsafe fn true_size(program: Raw, reported: u64) -> u64 {
    static SCALE_AND_EXTRA: OnceLock<(u64, u64)> = OnceLock::new();
    let (scale, extra) = *SCALE_AND_EXTRA.get_or_init(|| {
        // SAFETY: passed on from the caller.
        match [STEP, 2 * STEP].map(|bytes| unsafe { measure(program, bytes) }) {
            [Ok(small), Ok(large)] if large >= small + STEP => {
                let scale = (large - small) / STEP;
                (scale, small.saturating_sub(scale * STEP))
            }
            _ => (1, 0),
        }
    });
    reported.saturating_sub(extra) / scale
}

/// What the host reports for an array of `bytes`.
///
/// # Safety
/// `beside` is a live program.
unsafe fn measure(beside: Raw, bytes: u64) -> Outcome<u64> {
    let source = format!(
        "kernel void k(global int* x) {{ local int a[{}]; a[x[0]] = x[1]; \
         barrier(CLK_LOCAL_MEM_FENCE); x[0] = a[x[2]]; }}\0",
        bytes / 4
    );
    // SAFETY: the source and the name end with a NUL, and each object is released once, after its last use.
    unsafe {
        let (context, device) = (program::context_of(beside)?, program::device_of(beside)?);
        let program = create!(clCreateProgramWithSource(
            context,
            1,
            &mut source.as_ptr().cast(),
            std::ptr::null()
        ))?;
        let built = call!(clBuildProgram(program, 1, &device, std::ptr::null(), None, null_mut()));
        let size = built.and_then(|()| {
            let kernel = create!(clCreateKernel(program, c"k".as_ptr()))?;
            let size = next::number(query!(clGetKernelWorkGroupInfo(
                kernel,
                device,
                sys::CL_KERNEL_LOCAL_MEM_SIZE
            )));
            call!(clReleaseKernel(kernel)).and(size)
        });
        call!(clReleaseProgram(program)).and(size)
    }
}
