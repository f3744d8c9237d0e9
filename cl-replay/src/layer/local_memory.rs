//! How the host counts a kernel's own local arrays. Some drivers add bytes of their own, and one
//! doubles the size, which would refuse a kernel that is just within the limit. PoCL 5 and 6 give zero.

use super::next::{self, call, create, query};
use super::program;
use crate::boundary::{Outcome, Raw};
use cl_source::Source;
use opencl_sys as sys;
use std::collections::BTreeMap;
use std::ptr::null_mut;
use std::sync::OnceLock;

const STEP: u64 = 1024;

/// By kernel, the bytes of its arrays, if it has any and the source leaves no doubt of them.
pub type LocalBytes = BTreeMap<String, u64>;

pub fn declared_in(source: &Source) -> LocalBytes {
    let of = |kernel: &cl_source::Kernel| Some((kernel.name.clone(), source.local_bytes(kernel)?));
    source.kernels.iter().filter_map(of).filter(|(_, bytes)| *bytes > 0).collect()
}

/// The size of a kernel's arrays where the host reports none. Some hosts always say that, and others
/// only if their compiler has removed the arrays.
///
/// # Safety
/// `program` is live.
pub unsafe fn unreported_size(program: Raw, kernel: &str) -> u64 {
    static IS_ALWAYS_ZERO: OnceLock<bool> = OnceLock::new();
    // SAFETY: passed on from the caller.
    let is_always_zero = || unsafe { measure(program, STEP) } == Ok(0);
    let declared = program::local_bytes(program, kernel);
    declared.filter(|_| *IS_ALWAYS_ZERO.get_or_init(is_always_zero)).unwrap_or(0)
}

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
