//! What the host makes of a checked launch's arguments.

use crate::{Outcome, assert_error, blas, environment, host};
use cl_info::ErrorKind::{InvalidArgument, KernelFault};
use cl_info::kernel::Null;
use cl_info::memory::Access;
use cl_info::{Buffer, DeviceType, Grid, Local, Queue};

/// Whether launches can be proven on this driver.
pub fn has_proofs() -> bool {
    let has = !crate::device::works_around("loop-exit-is-dropped");
    if !has {
        crate::skip::skip("the driver keeps every check");
    }
    has
}

#[test]
fn a_buffer_needs_only_the_access_that_the_kernel_makes() -> Outcome {
    let env = environment();
    let (kernels, queue) = (host::Kernels::new(&env)?, env.queue());
    let with = |access| Buffer::builder(env.context()).access(access).from_slice(&[1, 0]);
    let (read_only, write_only) = (with(Access::ReadOnly)?, with(Access::WriteOnly)?);
    kernels.gather(queue, 2, &write_only, &read_only, &read_only)?;
    assert_eq!(write_only.to_vec(queue)?, [0, 1]);
    assert_error(kernels.put(queue, 1, &read_only, 0, 1), InvalidArgument, "read-only");
    assert_error(
        kernels.put_kernel()?.launch(queue, 1, (&*read_only, 0, 1)),
        InvalidArgument,
        "read-only",
    );
    assert_error(blas_reading(&env, Access::WriteOnly), InvalidArgument, "write-only");
    Ok(())
}

fn blas_reading(env: &cl_info::Environment, access: Access) -> Outcome {
    let y = Buffer::builder(env.context()).access(access).from_slice(&[1.0])?;
    blas::Kernels::new(env)?.saxpy(env.queue(), 1, 1.0, &env.buffer(&[1.0])?, &y)
}

#[test]
fn an_argument_of_another_kind_or_a_mapped_one_is_refused() -> Outcome {
    let env = environment();
    let (kernels, queue, out) = (host::Kernels::new(&env)?, env.queue(), env.buffer(&[0])?);
    let put = kernels.put_kernel()?;
    assert_error(
        put.launch(queue, 1, (1_u64, 0, 1)),
        InvalidArgument,
        "expected `global int* out`",
    );
    assert_error(put.launch(queue, 1, (&out, &out, 1)), InvalidArgument, "expected `int at`");
    assert_error(put.launch(queue, 1, (&out, 0_i16, 1)), InvalidArgument, "expected `int at`");
    assert_error(put.launch(queue, 1, (&out, 0)), InvalidArgument, "expected 3 arguments");
    assert_error(put.launch(queue, 1, cl_info::kernel::Held), InvalidArgument, "has not been set");
    let too_short = kernels.optional_kernel()?.launch(queue, 1, (&out, &*out, 0));
    assert_error(too_short, InvalidArgument, "smaller than one `int4`");
    let mapping = out.map(queue, ..)?;
    assert_error(put.launch(queue, 1, (&out, 0, 1)), InvalidArgument, "mapped");
    drop(mapping);
    Ok(())
}

#[test]
fn null_and_empty_have_no_elements() -> Outcome {
    let env = environment();
    let (kernels, queue, out) = (host::Kernels::new(&env)?, env.queue(), env.buffer(&[0])?);
    kernels.optional(queue, 1, &out, &env.buffer(&[[1, 2, 3, 4]])?, 0)?;
    assert_eq!(out.to_vec(queue)?, [2]);
    kernels.optional(queue, 1, &out, Null, 0)?;
    assert_eq!(out.to_vec(queue)?, [-1]);
    kernels.optional(queue, 1, &out, Null, 3)?;
    assert_error(queue.finish(), KernelFault, "extra[3] is outside extra, which has 0 elements");
    kernels.put(queue, 1, &env.buffer(&[])?, 0, -1)?;
    assert_error(queue.finish(), KernelFault, "out[0] is outside out, which has 0 elements");
    Ok(())
}

#[test]
fn local_memory_starts_as_zero_and_has_its_own_length() -> Outcome {
    let env = environment();
    let (kernels, queue, out) = (host::Kernels::new(&env)?, env.queue(), env.buffer(&[0])?);
    for _ in 0..2 {
        kernels.staged(queue, 1, &out, Local::new(16), 0)?;
        assert_eq!(out.to_vec(queue)?, [5]);
    }
    kernels.staged(queue, 1, &out, Local::new(15), 0)?;
    assert_error(queue.finish(), KernelFault, "bytes 0..16 is outside bytes, which has 15 bytes");
    assert_error(
        kernels.staged(queue, 1, &out, Local::new(1 << 30), 0),
        InvalidArgument,
        "local memory",
    );
    Ok(())
}

#[test]
fn a_work_groups_private_memory_fits_a_stack() -> Outcome {
    let env = environment();
    if !env.device().device_type()?.contains(DeviceType::CPU)
        || crate::device::driver_is(&["rusticl", "oclgrind"])
    {
        crate::skip::skip("the driver keeps private memory on no thread's stack");
        return Ok(());
    }
    let (kernels, queue, out) = (host::Kernels::new(&env)?, env.queue(), env.buffer(&[0; 64])?);
    assert_error(
        kernels.large(queue, Grid::new([64]).local([64]), &out, 0),
        InvalidArgument,
        "262144 bytes of private memory",
    );
    kernels.large(queue, 64, &out, 0)?;
    assert_eq!(out.to_vec(queue)?, [7; 64]);
    Ok(())
}

#[test]
fn indices_do_not_change_under_a_proven_launch() -> Outcome {
    let env = environment();
    let (kernels, queue) = (host::Kernels::new(&env)?, env.queue());
    let (out, from, indices) = (env.buffer(&[0; 2])?, env.buffer(&[5, 6])?, env.buffer(&[1, 0])?);
    let gather = kernels.gather_kernel()?;
    if !has_proofs() {
        return Ok(());
    }
    assert!(gather.is_proven(queue, 2, (&out, &from, &indices))?);
    assert!(!gather.is_proven(queue, 2, (&indices, &from, &indices))?);

    // No wait list orders these, and the strict driver would run the newest first.
    let other = Queue::builder(env.context(), env.device()).build()?;
    kernels.put(&other, 1, &indices, 1, 1)?;
    kernels.gather(queue, 2, &out, &from, &indices)?;
    indices.fill(&other, .., 0)?.wait()?;
    assert_eq!(out.to_vec(queue)?, [6, 6]);

    // Such a wait could last for ever behind a user event.
    let gate = cl_info::event::UserEvent::new(env.context())?;
    indices.fill(other.after(&[&gate]), .., 1)?;
    assert!(!gather.is_proven(queue, 2, (&out, &from, &indices))?);
    gate.complete()?;
    other.finish()
}

#[cfg(feature = "svm")]
#[test]
fn shared_memory_has_its_own_length_and_alignment() -> Outcome {
    let env = environment();
    let whole = match cl_info::Svm::from_slice(env.queue(), cl_info::svm::Kind::Coarse, &[1_i32; 8])
    {
        Err(error) if error.is_unsupported() => {
            crate::skip::skip(error);
            return Ok(());
        }
        made => made?,
    };
    let source = "kernel void k(global int* x) { ((global int4*)x)[0] += 1; }";
    let (kernel, queue) = (env.checked_program(source, "")?.kernel("k")?, env.queue());
    kernel.launch(queue, 1, (&whole.slice(4..)?,))?;
    assert_eq!(whole.to_vec(queue)?, [1, 1, 1, 1, 2, 2, 2, 2]);
    kernel.launch(queue, 1, (&whole.slice(1..)?,))?;
    assert_error(queue.finish(), KernelFault, "not aligned to 16 bytes");
    kernel.launch(queue, 1, (&whole.slice(..3)?,))?;
    assert_error(queue.finish(), KernelFault, "which has 12 bytes");
    Ok(())
}
