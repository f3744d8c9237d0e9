//! Where a fault shows, and what goes on after it.

use crate::{Outcome, assert_error, blas, environment, host};
use cl_info::ErrorKind::KernelFault;
use cl_info::kernel::Held;
use cl_info::{Grid, Queue};

#[test]
fn a_grid_that_is_too_large_names_the_line_and_the_queue_works_on() -> Outcome {
    let env = environment();
    let (blas, queue) = (blas::Kernels::new(&env)?, env.queue());
    let (x, y) = (env.buffer(&[1.0; 1000])?, env.buffer(&[2.0; 1000])?);
    blas.saxpy(queue, 1500, 2.0, &x, &y)?;
    let message = "examples/saxpy.cl:4: x[1000] is outside x, which has 1000 elements (kernel saxpy, work-item 1000)";
    assert_eq!(y.to_vec(queue).unwrap_err().to_string(), message);
    assert_eq!(queue.finish().unwrap_err().to_string(), message);
    queue.finish()?;
    assert_eq!(x.to_vec(queue)?, [1.0; 1000]);

    assert_error(y.map(queue, ..), KernelFault, message);
    y.write(queue, 0, &[3.0; 1000])?;
    blas.saxpy(queue, 1000, 2.0, &x, &y)?;
    assert_eq!(y.to_vec(queue)?, [5.0; 1000]);
    Ok(())
}

#[test]
fn the_first_fault_of_a_run_is_reported_and_earlier_launches_stand() -> Outcome {
    let env = environment();
    let (kernels, queue) = (host::Kernels::new(&env)?, env.queue());
    let put = kernels.put_kernel()?.with_every_check()?;
    let (good, bad) = (env.buffer(&[0; 4])?, env.buffer(&[0; 4])?);
    // More than one batch has.
    (0..300).try_for_each(|value| put.launch(queue, 1, (&good, 1, value)))?;
    kernels.put(queue, 1, &bad, 4, 1)?;
    kernels.put(queue, 1, &bad, 5, 1)?;
    assert_error(queue.finish(), KernelFault, "out[4] is outside");
    assert_eq!(good.to_vec(queue)?, [0, 299, 0, 0]);
    assert_error(bad.to_vec(queue), KernelFault, "out[4] is outside");
    Ok(())
}

#[test]
fn every_kind_of_wait_reports_it() -> Outcome {
    let env = environment();
    let (kernels, queue, out) = (host::Kernels::new(&env)?, env.queue(), env.buffer(&[0; 6])?);
    assert_error(kernels.put_with_event(queue, 1, &out, 6, 1)?.wait(), KernelFault, "out[6]");
    assert_error(
        pollster::block_on(kernels.put_with_event(queue, 1, &out, 7, 1)?.into_future()),
        KernelFault,
        "out[7]",
    );
    assert_error(queue.finish(), KernelFault, "out[6]");

    let (other, out) = (Queue::builder(env.context(), env.device()).build()?, env.buffer(&[0; 6])?);
    kernels.put_held()?.set_out(&out)?.set_at(8)?.set_value(1)?.launch(queue, 1, Held)?;
    assert_error(out.to_vec(&other), KernelFault, "out[8]");

    let (corner, arguments) = kernels.corner_bound(&out)?;
    let grids = [Grid::new([4, 4]).local([1, 1]), Grid::new([4, 4]).local([2, 2])];
    corner.profile(env.profiling_queue(), "corner", 3, grids[0], &arguments)?;
    assert_error(env.profiling_queue().report(), KernelFault, "work-item [3, 2]");
    assert_error(queue.finish(), KernelFault, "out[8]");
    assert_error(corner.tune(&env, &grids, &arguments), KernelFault, "out[6]");
    Ok(())
}

#[test]
fn a_fault_behind_a_user_event_waits_for_it() -> Outcome {
    let env = environment();
    let (kernels, queue, out) = (host::Kernels::new(&env)?, env.queue(), env.buffer(&[0])?);
    let gate = cl_info::event::UserEvent::new(env.context())?;
    let launch = kernels.put_with_event(queue.after(&[&gate]), 1, &out, 1, 1)?;
    assert_error(launch.wait_timeout(std::time::Duration::ZERO), cl_info::ErrorKind::TimedOut, "");
    drop(kernels);
    gate.complete()?;
    assert_error(launch.wait(), KernelFault, "out[1]");
    Ok(())
}
