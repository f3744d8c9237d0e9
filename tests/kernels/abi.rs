//! Structs arrive whole on every processor, or are refused.
//!
//! `scripts/check-platform` compiles this file alone, so it uses nothing but the library. Under an
//! emulator each program takes many seconds, so there are few.

use abi::{mixed, raised, spaced, wide};
use cl_info::environment::CacheSettings;
use cl_info::{Buffer, Environment, ErrorKind, Program, Result};

cl_info::kernels!(mod abi = "tests/kernels/cl/abi.cl", options = "-Werror");
cl_info::kernels!(mod linked = "tests/kernels/cl/linked.cl");

const SOURCE: &str = include_str!("cl/abi.cl");

fn environment() -> Result<Environment> {
    Environment::builder().cache(CacheSettings::in_memory()).build()
}

fn filled(a: i8, b: f32, d: i64) -> wide {
    wide::new(a, [b; 8], a, [d; 16], [spaced::default(), spaced::new(0, [b; 3], b)])
}

/// Checks what `launch` makes of a buffer, given the other arguments of the kernel `add`.
fn check_sum(
    env: &Environment,
    launch: impl FnOnce(&Buffer<wide>, mixed, raised, spaced, wide) -> Result<()>,
) -> Result<()> {
    let all = env.buffer(&[filled(1, 1.0, 1); 2])?;
    let (small, numbers) = (spaced::new(4, [4.0; 3], 4.0), mixed::new(4, 4 << 32, 4, 8 << 32, 0));
    launch(&all, numbers, raised::new(16 << 32), small, filled(2, 2.0, 2))?;
    assert_eq!(all.to_vec(env.queue())?, [filled(1, 1.0, 1), filled(7, 7.0, (28 << 32) + 3)]);
    Ok(())
}

#[test]
fn a_typed_kernel_sees_rusts_layout() -> Result<()> {
    let env = environment()?;
    let kernels = abi::Kernels::new(&env)?;
    check_sum(&env, |all, numbers, last, small, given| {
        kernels.add(env.queue(), 1, all, numbers, last, small, given)
    })
}

#[test]
fn so_does_an_untyped_one_from_a_header() -> Result<()> {
    let (env, source) = (environment()?, "#include \"tests/kernels/cl/abi.cl\"\n");
    let program = Program::from_source(env.context(), source, "-I .")?;
    assert_eq!(program.source()?, source);
    let add = program.kernel("add")?;
    // SAFETY: it writes the second of two elements.
    check_sum(&env, |all, numbers, last, small, given| unsafe {
        add.launch(env.queue(), 1, (all, numbers, last, small, given))
    })
}

#[test]
fn an_error_keeps_its_line() -> Result<()> {
    let error = environment()?.program(SOURCE, "-DBROKEN").unwrap_err();
    assert!(error.build_log().is_some_and(|log| log.contains(":22:10:")), "{error}");
    Ok(())
}

#[test]
fn a_device_with_32_bits_is_named_as_the_cause() -> Result<()> {
    let env = environment()?;
    // With 64 bits it is as large as `mixed`.
    let source = "typedef struct { global int* to[5]; } links; kernel void k(global links* all) {}";
    let mut kernel = env.program(source, "")?.kernel("k")?;
    let untyped = kernel.set_arg("all", env.buffer(&[mixed::default()])?).map(drop);
    let typed = linked::Kernels::new(&env).map(drop);
    if env.device().address_bits()? == 64 {
        return untyped.and(typed);
    }
    for (outcome, kind) in [(untyped, ErrorKind::InvalidArgument), (typed, ErrorKind::Build)] {
        let error = outcome.unwrap_err();
        assert!(
            error.kind() == kind && error.to_string().contains("device has 32 bits"),
            "{error}"
        );
    }
    Ok(())
}
