//! Each way to give the macro its source, and `types`.

use crate::{Outcome, environment};
use cl_info::ErrorKind;

const INLINE_LINE: u32 = line!() + 3;
cl_info::kernels!(mod inline = inline(r#"
    kernel void store(int at, global int* x) {
        x[at] = VALUE;
    }
"#));

const ESCAPED_LINE: u32 = line!() + 1;
cl_info::kernels!(mod escaped = inline("kernel void store(global int* x) {\nx[1] = '\x41';\n}"));

cl_info::kernels!(mod joined = [
    "tests/kernels/cl/parts/first.cl",
    inline("#include \"tests/kernels/cl/parts/once.h\""),
    include_str!("cl/parts/second.cl"),
]);

macro_rules! passed_on {
    ($source:expr) => {
        cl_info::kernels!(mod by_variable = $source, REAL = float);
    };
}
passed_on!(::core::concat!(env!("CARGO_MANIFEST_DIR"), "/examples/", "saxpy.cl",));
cl_info::kernels!(mod by_path = "examples/saxpy.cl", REAL = float);

cl_info::kernels!(
    mod untyped = inline(r#"
        struct inner { INNER x; };
        struct one { char tag; struct inner inner; };
        struct other { int tag; };
        typedef struct CHOSEN settings;
        union spare { SPARE x; };
        kernel void get(global void* raw, global float* out) { *out = ((global settings*)raw)->tag; }
    "#),
    INNER = float, SPARE = float, CHOSEN = one,
    types = [settings, spare],
);

#[test]
fn inline_text_has_the_rust_files_lines() -> Outcome {
    let env = environment();
    let (kernels, x) = (inline::Kernels::with_options(&env, "-DVALUE=7")?, env.buffer(&[0])?);
    kernels.store(env.queue(), 1, 0, &x)?;
    assert_eq!(x.to_vec(env.queue())?, [7]);

    let place = format!("tests/kernels/sources.rs:{INLINE_LINE}:");
    kernels.store(env.queue(), 1, 1, &x)?;
    let fault = x.to_vec(env.queue()).unwrap_err().to_string();
    assert!(fault.starts_with(&place), "{fault}");
    let error = inline::Kernels::new(&env).unwrap_err().to_string();
    assert!(error.contains(&place), "{error}");
    Ok(())
}

#[test]
fn escaped_text_counts_its_own_lines() -> Outcome {
    let env = environment();
    let (kernels, x) = (escaped::Kernels::new(&env)?, env.buffer(&[0, 0])?);
    kernels.store(env.queue(), 1, &x)?;
    assert_eq!(x.to_vec(env.queue())?, [0, 65]);

    let short = env.buffer(&[0])?;
    kernels.store(env.queue(), 1, &short)?;
    let fault = short.to_vec(env.queue()).unwrap_err().to_string();
    let place = format!("tests/kernels/sources.rs (text at line {ESCAPED_LINE}):2:");
    assert!(fault.starts_with(&place), "{fault}");
    Ok(())
}

#[test]
fn parts_are_joined_in_order_and_keep_their_lines() -> Outcome {
    let env = environment();
    let (kernels, x) = (joined::Kernels::new(&env)?, env.buffer(&[joined::cell::new(2)])?);
    kernels.triple(env.queue(), 1, &x)?;
    assert_eq!(x.to_vec(env.queue())?, [joined::cell::new(6)]);

    kernels.triple(env.queue(), 2, &x)?;
    let fault = x.to_vec(env.queue()).unwrap_err().to_string();
    assert!(fault.starts_with("tests/kernels/cl/parts/first.cl:3:"), "{fault}");
    let error = joined::Kernels::with_options(&env, "-DFACTOR=missing").unwrap_err().to_string();
    assert!(error.contains("tests/kernels/cl/parts/second.cl:6:"), "{error}");
    Ok(())
}

#[test]
fn the_way_to_a_file_does_not_change_the_caches_key() -> Outcome {
    let env = environment();
    let (first, second) = (by_path::Kernels::new(&env)?, by_variable::Kernels::new(&env)?);
    assert_eq!(first.program().source()?, second.program().source()?);
    Ok(())
}

#[test]
fn a_named_type_is_guarded() -> Outcome {
    let env = environment();
    let settings = env.buffer(&[untyped::settings::new(5, untyped::inner::new(0.0))])?;
    let out = env.buffer(&[0.0])?;
    untyped::Kernels::new(&env)?.get(env.queue(), 1, &settings, &out)?;
    assert_eq!(out.to_vec(env.queue())?, [5.0]);
    for (options, words) in [
        ("-DINNER=int", "`x` in `inner` is not a `float`"),
        ("-DSPARE=int", "`x` in `spare` is not a `float`"),
        ("-DCHOSEN=other", "`settings` is not `struct one`"),
    ] {
        let error = untyped::Kernels::with_options(&env, options).unwrap_err();
        assert!(error.kind() == ErrorKind::Build && error.to_string().contains(words), "{error}");
    }
    Ok(())
}
