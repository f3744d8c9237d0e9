//! Which builds there are, and when each is made.

use crate::allocations::allocations_in;
use crate::arguments::has_proofs;
use crate::{Outcome, assert_error, blas, environment, host};
use cl_info::ErrorKind::{Build, InvalidArgument, KernelFault, Unsupported};
use cl_info::environment::{CacheSettings, ProgramCache};

#[test]
fn each_is_made_when_it_is_first_needed_and_a_hit_loads_one() -> Outcome {
    if !has_proofs() {
        return Ok(());
    }
    let (env, folder) = (environment(), tempfile::tempdir().unwrap());
    let cache = || {
        ProgramCache::new(
            env.context(),
            env.device(),
            CacheSettings::in_dir(folder.path().join("cache")),
        )
    };
    let (queue, x, y) = (env.queue(), env.buffer(&[1.0; 4])?, env.buffer(&[0.0; 4])?);
    let first = cache()?;
    let blas = blas::Kernels::new(&first)?;
    assert_eq!(first.stats().built, 1);
    for items in [4, 3] {
        blas.saxpy(queue, items, 1.0, &x, &y)?;
        assert_eq!(first.stats().built, 2);
    }
    blas.saxpy(queue, 5, 1.0, &x, &env.buffer(&[0.0; 4])?)?;
    assert_eq!(first.stats().built, 3);
    assert_error(queue.finish(), KernelFault, "x[4]");
    first.flush()?;

    let second = cache()?;
    let blas = blas::Kernels::new(&second)?.clone();
    blas.saxpy(queue, 2, 1.0, &x, &y)?;
    assert_eq!((second.stats().built, second.stats().loaded), (0, 1));
    // SAFETY: there is an element for the work-item.
    unsafe { blas.unchecked().saxpy(queue, 1, 1.0, &x, &y) }?;
    assert_eq!((second.stats().built, second.stats().loaded), (0, 2));
    assert_eq!(blas.program().kernel("saxpy")?.num_args()?, 3);
    assert_eq!(y.to_vec(queue)?, [4.0, 3.0, 2.0, 1.0]);
    Ok(())
}

#[test]
fn a_proof_allocates_nothing() -> Outcome {
    let env = environment();
    let (kernels, queue, out) = (host::Kernels::new(&env)?, env.queue(), env.buffer(&[0; 8])?);
    let (put, has_proofs) = (kernels.put_kernel()?, has_proofs());
    put.is_proven(queue, 1, (&out, 0, 0))?;
    let tests = || {
        (-2..10).for_each(|at| {
            assert_eq!(
                put.is_proven(queue, 1, (&out, at, 0)).unwrap(),
                (0..8).contains(&at) || !has_proofs
            )
        })
    };
    assert_eq!(allocations_in(tests), 0);
    Ok(())
}

#[test]
fn options_at_run_time_are_checked_too() -> Outcome {
    let env = environment();
    let (queue, out) = (env.queue(), env.buffer(&[0])?);
    let with = |options| host::Kernels::with_options(&env, options);
    with("-DCOUNT=3 -cl-fast-relaxed-math")?.counted(queue, 1, &out)?;
    assert_eq!(out.to_vec(queue)?, [3]);
    let forging = with("-DFORGE=8")?;
    assert_error(
        forging.counted(queue, 1, &out),
        Unsupported,
        "host.cl:28: a pointer that is made from a number",
    );
    forging.put(queue, 1, &out, 0, 4)?;
    assert_eq!(out.to_vec(queue)?, [4]);
    Ok(())
}

#[test]
fn a_kernel_may_have_the_name_of_a_built_in() -> Outcome {
    let source = "kernel void clamp(global int* x) { global int* p = x + x[0] * get_global_size(0); *p = 3; }
        kernel void step(global int* x) { x[1] += abs(x[0]); }";
    let env = environment();
    let (program, x) = (env.checked_program(source, "")?, env.buffer(&[1, 0])?);
    ["clamp", "step"]
        .iter()
        .try_for_each(|name| program.kernel(name)?.launch(env.queue(), 1, (&x,)))?;
    assert_eq!(x.to_vec(env.queue())?, [1, 4]);
    Ok(())
}

#[test]
fn what_cannot_be_checked_says_why() -> Outcome {
    let env = environment();
    let source =
        "kernel void fine(global int* x) { *x = 1; }\nkernel void jumps() { goto end; end:; }";
    let program = env.checked_program(source, "")?;
    assert_eq!(Vec::from_iter(program.kernel_names()), ["fine"]);
    assert_error(program.kernel("jumps"), Unsupported, "<source>:2: `goto` is not supported");
    assert_error(program.kernel("absent"), InvalidArgument, "it can check fine");
    assert_error(
        env.checked_program(source, "-Xclang -fwhatever"),
        Unsupported,
        "`-Xclang` is not known to be safe",
    );
    assert_error(env.checked_program("\n\nkernel void k() { int a = b; }", ""), Build, ":3:");
    Ok(())
}
