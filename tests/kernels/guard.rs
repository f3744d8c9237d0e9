//! A driver that sees other declarations builds nothing, and its errors have the user's lines.

use crate::{Outcome, environment};
use cl_info::environment::CacheSettings;
use cl_info::{Environment, ErrorKind};

cl_info::kernels!(mod changing = "tests/kernels/cl/changing.cl");
cl_info::kernels!(mod lacking = "tests/kernels/cl/device.cl");
cl_info::kernels!(mod broken = "tests/kernels/cl/broken.cl");

#[test]
fn each_difference_is_put_in_words() -> Outcome {
    if !crate::has_64_bits() {
        return Ok(());
    }
    let folder = tempfile::tempdir().unwrap();
    let environment = || Environment::builder().cache(CacheSettings::in_dir(folder.path())).build();
    let env = environment()?;
    for options in ["", "-Werror", "-cl-std=CL1.1 -Werror", "-DUNRELATED"] {
        changing::Kernels::with_options(&env, options)?;
    }
    let mut unexplained = Vec::new();
    for (options, words) in [
        ("-DINTEGER -w", "parameter `a` of `second` is `int`, not `float`"),
        ("-Dfloat=int", "parameter `from` of `second` is `global int*`, not `global float*`"),
        ("-DSPACE=local", "parameter `r` of `first` is `local record*`"),
        ("-DACCESS=write_only", "is `write_only image2d_t`, not `read_only image2d_t`"),
        ("-DONE_MORE", "the parameters of `first` are not `(global record* r, mode m,"),
        ("-DSCALAR=int", "`x` in `inner` is not a `float`"),
        ("-DFIELD=int4", "`vector` in `record` is not a `float4`"),
        ("-DFIELD=float8", "the size of `record` is not 48 bytes"),
        ("-DLENGTH=1", "`unnamed.cells` in `record` is not a `short[2]`"),
        ("-DALIGN=2", "`inner` is not aligned to 4 bytes"),
        ("-DSWAP_FIELDS", "`a` in `record` is not at byte 16"),
        ("-DHIDE_IN_PADDING", "`record` has more than 6 fields"),
        ("-DPOINTEE=int", "`to` in `links` is not a `global const target*[2]`"),
        ("-DTARGET=float", "`y` in `target` is not a `int`"),
        ("-DSECOND=2", "`TWO` is not 1"),
        ("-DSECOND=-1", "the enum `mode` is not held in a `uint`"),
        ("-DSWAP_PARAMETERS", "`second` has `to` in the place of `from`"),
        ("-DLEFT_OUT", "there is no kernel `second`"),
        ("-DPLAIN -w", "there is no kernel `second`"),
        ("-DOVERLOADED", "`second`"),
    ] {
        match changing::Kernels::with_options(&env, options) {
            Err(error) if error.kind() == ErrorKind::Build && error.to_string().contains(words) => {
            }
            other => unexplained.push(format!("{options}: {other:?}")),
        }
    }
    assert!(unexplained.is_empty(), "{}", unexplained.join("\n"));

    // These build, so they come from the cache the next time.
    env.cache().flush()?;
    let env = environment()?;
    for options in ["-DSWAP_PARAMETERS", "-DLEFT_OUT"] {
        assert_eq!(
            changing::Kernels::with_options(&env, options).unwrap_err().kind(),
            ErrorKind::Build
        );
    }
    assert_eq!(env.cache().stats().loaded, 2);
    Ok(())
}

/// Builds the file on a compiler that the usual guard does not suit.
fn check_plain_guard(options: &str) -> Outcome {
    let env = environment();
    crate::layouts::check_fields(&env, options)?;
    if !crate::has_64_bits() {
        return Ok(());
    }
    let kernels = changing::Kernels::with_options(&env, &format!("{options} -Werror"))?;
    let source = kernels.program().source()?;
    assert!(!["__builtin", "__typeof", "__alignof"].iter().any(|word| source.contains(word)));
    for (change, words) in [
        ("-DSCALAR=int", "`x` in `inner` is not a `float`"),
        ("-DALIGN=2", "`inner` is not aligned to 4 bytes"),
        ("-DSWAP_FIELDS", "`a` in `record` is not at byte 16"),
        ("-DSECOND=-1", "the enum `mode` is not held in a `uint`"),
    ] {
        let error = changing::Kernels::with_options(&env, &format!("{options} {change}"));
        let error = error.unwrap_err().to_string();
        assert!(error.contains(&format!("types to:\n- {words}")), "{error}");
    }
    Ok(())
}

#[test]
fn a_compiler_needs_no_built_ins() -> Outcome {
    check_plain_guard("-D__builtin_types_compatible_p=missing -D__builtin_offsetof=missing")
}

#[test]
fn a_compiler_may_have_macros_for_types() -> Outcome {
    if crate::child::is_child() {
        return check_plain_guard("");
    } else if environment().device().platform()?.name()? != "Portable Computing Language" {
        crate::skip::skip("only PoCL can be given macros of its own");
        return Ok(());
    }
    // PoCL's header then declares the second names, so the first are only macros.
    let macros = "-Duint=vendor_uint -Dulong=vendor_ulong -Duchar=vendor_uchar";
    crate::child::rerun(None, &[("POCL_EXTRA_BUILD_FLAGS", macros.as_ref())]);
    Ok(())
}

#[test]
fn a_devices_own_macro_is_noticed() -> Outcome {
    let env = environment();
    let out = env.buffer(&[0])?;
    let source = "kernel void has(global int* out) {\n#ifdef cl_khr_fp16\n*out = 1;\n#endif\n}";
    // SAFETY: it writes one element.
    unsafe { env.program(source, "")?.kernel("has")?.launch(env.queue(), 1, (&out,)) }?;
    let built = lacking::Kernels::new(&env);
    if out.to_vec(env.queue())? == [1] {
        let message = built.unwrap_err().to_string();
        assert!(message.contains("the parameters of `size` are not"), "{message}");
    } else {
        built?.size(env.queue(), 1, &out, 0)?;
        assert_eq!(out.to_vec(env.queue())?, [4]);
    }
    Ok(())
}

#[test]
fn a_build_error_has_the_users_file_and_line() -> Outcome {
    let env = environment();
    broken::Kernels::with_options(&env, "-DIN_SOURCE=1 -DIN_HEADER=2 -Werror")?;
    for (options, position) in [
        ("-DIN_HEADER=2", "tests/kernels/cl/broken.cl:9:12:"),
        ("-DIN_SOURCE=1", "tests/kernels/cl/include/broken.h:3:27:"),
    ] {
        let error = broken::Kernels::with_options(&env, options).unwrap_err();
        assert!(error.to_string().contains(position), "{error}");
        assert!(error.build_log().is_some_and(|log| log.contains(position)), "{error}");
    }
    let error = broken::Kernels::with_options(&env, "-DHEADER=other").unwrap_err();
    assert!(error.to_string().contains("`HEADER` chose which headers"), "{error}");
    Ok(())
}
