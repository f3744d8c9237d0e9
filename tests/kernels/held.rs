//! Typed kernels that hold their arguments, optional arguments, and device queues.

use crate::arguments::whole;
use crate::{Outcome, environment};
use cl_info::kernel::Held;
use cl_info::{Buffer, DeviceQueue, Grid, Half, Local};

cl_info::kernels!(mod nested = "tests/kernels/cl/nested.cl", options = "-cl-std=CL2.0");

#[test]
fn each_holder_has_its_own_arguments() -> Outcome {
    let env = environment();
    let (kernels, queue) = (whole::Kernels::new(&env)?, env.queue());
    let (x, y) = (env.buffer(&[1, 2])?, env.buffer(&[5, 6])?);
    let (mut first, mut second) = (kernels.scale_held()?, kernels.scale_held()?);
    first.set_x(&x)?.set_a(2)?;
    second.set_x(&y)?;
    drop(kernels);
    // SAFETY: there is one work-item for each element.
    unsafe {
        let unset = second.launch(queue, 2, Held).unwrap_err();
        assert_eq!(unset.to_string(), "kernel `scale`, argument 1: `a` has not been set");
        first.launch(queue, 2, Held)?;
        second.set_a(10)?.launch(queue, 2, Held)?;
        first.set_a(3)?.launch_with_event(queue, 2, Held)?.wait()?;
        env.profiling_queue().repeat("scale", 2, &first, 2, Held)?;
    }
    env.profiling_queue().report()?;
    assert_eq!((x.to_vec(queue)?, y.to_vec(queue)?), (vec![54, 108], vec![50, 60]));

    let (mut vectors, out) =
        (whole::Kernels::new(&env)?.vectors_held()?, env.buffer(&[[0.0; 4]; 2])?);
    vectors
        .set_out(&out)?
        .set_three([1.0, 2.0, 3.0])?
        .set_four([4; 4])?
        .set_small(5)?
        .set_large(0)?;
    vectors.launch(queue, 1, Held)?;
    assert_eq!(out.to_vec(queue)?[0][..3], [1.0, 2.0, 3.0]);
    Ok(())
}

#[test]
fn an_option_is_its_buffer_or_null() -> Outcome {
    let env = environment();
    let (kernels, queue, grid) =
        (whole::Kernels::new(&env)?, env.queue(), Grid::new([1]).local([1]));
    let (from, to) = (env.buffer(&[7])?, env.buffer(&[0_u32])?);
    let flag = Buffer::<Half>::zeros(env.context(), 1)?;
    let mut held = kernels.reverse_held()?;
    held.set_from(&from)?.set_to(Some(&to))?.set_room(Local::new(1))?;
    for (flag, expected) in [(Some(&flag), 107), (None, 7)] {
        kernels.reverse(queue, grid, &from, &to, Local::new(1), flag)?;
        assert_eq!(to.to_vec(queue)?, [expected]);
        to.write(queue, 0, &[0])?;
        held.set_unused(flag)?.launch(queue, grid, Held)?;
        assert_eq!(to.to_vec(queue)?, [expected]);
    }
    Ok(())
}

#[test]
fn a_device_queue_is_an_argument() -> Outcome {
    let env = environment();
    let built = DeviceQueue::builder(env.context(), env.device()).build();
    if env.device().max_on_device_queues().unwrap_or(0) == 0 {
        assert!(built.unwrap_err().is_unsupported());
        crate::skip::skip("the device has no device queues");
        return Ok(());
    }
    let out = env.buffer(&[1, 2])?;
    // SAFETY: there is one work-item of the child for each element.
    unsafe { nested::Kernels::new(&env)?.parent(env.queue(), 1, &built?, &out) }?;
    assert_eq!(out.to_vec(env.queue())?, [11, 12]);
    Ok(())
}
