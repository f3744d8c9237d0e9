//! What OpenCL 3.1 added. An older device must say that it lacks each.

use crate::*;
use cl_info::kernel::Held;
use cl_info::{Grid, Local, Version};

fn has_3_1(rig: &Rig) -> bool {
    device::driver_is(&["intel"]) || rig.device.api_version().unwrap() >= Version::new(3, 1, 0)
}

#[test]
fn a_local_argument_may_be_empty_from_3_1_on() -> Outcome {
    const SOURCE: &str = "
        kernel void reverse(uint len, local uint* unused, local uint* room, global uint* x) {
            uint i = get_local_id(0);
            if (len > 0) room[i] = x[i];
            barrier(CLK_LOCAL_MEM_FENCE);
            x[i] = len > 0 ? room[len - 1 - i] : x[i] + 10;
        }";
    let rig = Rig::new();
    let (mut reverse, x) = (rig.kernel(SOURCE, "reverse"), rig.counting(4));
    let (empty, grid) = (Local::<u32>::new(0), Grid::new([4]).local([4]));
    let run = |len: u32| rig.run(&reverse, grid, (len, empty, Local::<u32>::new(len as usize), &x));
    if !has_3_1(&rig) {
        let cause = "argument 1: local memory cannot be empty before OpenCL 3.1";
        refused(run(0), cause);
        refused(reverse.set_arg(1, empty), cause);
        skip("the device is older than OpenCL 3.1");
        return Ok(());
    }
    for (len, expected) in [(0, [10, 11, 12, 13]), (4, [13, 12, 11, 10]), (0, [23, 22, 21, 20])] {
        run(len)?;
        assert_eq!(x.to_vec(&rig.queue)?, expected);
    }
    reverse.set_arg(2, empty)?;
    rig.run(&reverse, grid, (0_u32, empty, Held, &x))?;
    assert_eq!(x.to_vec(&rig.queue)?, [33, 32, 31, 30]);
    Ok(())
}

#[test]
#[cfg(feature = "raw")]
fn the_suggested_work_group_is_the_one_that_a_launch_gets() -> Outcome {
    const NAME: &str = "clGetKernelSuggestedLocalWorkSize";
    const SOURCE: &str = "
        kernel void sides(global uint* out) {
            if (get_global_id(0) + get_global_id(1) > 0) return;
            for (int i = 0; i < 2; i++) out[i] = get_local_size(i);
        }";
    let rig = Rig::new();
    let (sides, out) = (rig.kernel(SOURCE, "sides"), rig.counting(2));
    let (cl, global, mut local) = (cl_info::raw::Functions::new(&rig.device), [96, 10], [0; 2]);
    let (queue, kernel, argument) = (rig.queue.as_raw(), sides.as_raw(), out.as_raw());
    // SAFETY: the objects are live, and each array has a size for both axes.
    let asked = unsafe {
        cl.clSetKernelArg(kernel, 0, size_of_val(&argument), (&raw const argument).cast())?;
        let (offset, global, local) = (std::ptr::null(), global.as_ptr(), local.as_mut_ptr());
        cl.clGetKernelSuggestedLocalWorkSize(queue, kernel, 2, offset, global, local)
    };
    assert_eq!(cl.has(NAME), has_3_1(&rig));
    if !has_3_1(&rig) {
        fails(asked, ErrorKind::Unsupported, &format!("{NAME} needs OpenCL 3.1, and the"));
        skip("the device is older than OpenCL 3.1");
        return Ok(());
    }
    asked?;
    rig.run(&sides, global, (&out,))?;
    assert_eq!(out.to_vec(&rig.queue)?, local.map(|side| side as u32));
    Ok(())
}
