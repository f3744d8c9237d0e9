//! Headers that are given at run time.

use crate::{Outcome, environment};
use cl_info::environment::CacheSettings;
use cl_info::{Environment, ErrorKind, Result};
use template::{Kernels, cell};

cl_info::kernels!(mod template = "tests/kernels/cl/template.cl", headers = ["lens.h", "finish.h"]);

const DOUBLE: &str = "int distort(global cell* cells, int i) {\n    return 2 * cells[i].value;\n}";

fn build(env: &Environment, lens: &str) -> Result<Kernels> {
    Kernels::with_headers(env, &[("lens.h", lens), ("finish.h", "result += 1;")], "")
}

/// What `warp` makes of 10.
fn warp(env: &Environment, kernels: &Kernels) -> Result<i32> {
    let cells = env.buffer(&[cell::new(10)])?;
    kernels.warp(env.queue(), 1, &cells, 1.0)?;
    Ok(cells.to_vec(env.queue())?[0].value)
}

#[test]
fn each_text_has_its_own_entries_in_the_cache() -> Outcome {
    let folder = tempfile::tempdir().unwrap();
    for is_warm in [false, true] {
        let env = Environment::builder().cache(CacheSettings::in_dir(folder.path())).build()?;
        for (lens, expected) in [(DOUBLE, 21), (&DOUBLE.replace('2', "3"), 31)] {
            assert_eq!(warp(&env, &build(&env, lens)?)?, expected);
        }
        assert_eq!(env.cache().stats().built == 0, is_warm);
        env.cache().flush()?;
    }
    Ok(())
}

#[test]
fn faults_and_errors_have_the_headers_name_and_line() -> Outcome {
    let env = environment();
    let fault = warp(&env, &build(&env, &DOUBLE.replace("[i]", "[i + 1]"))?).unwrap_err();
    assert_eq!(fault.kind(), ErrorKind::KernelFault);
    assert!(fault.to_string().starts_with("lens.h:2:"), "{fault}");
    for (lens, finish, place) in [
        (&*DOUBLE.replace('2', "missing"), "", "lens.h:2:12:"),
        (DOUBLE, "\n\nresult = missing;", "finish.h:3:10:"),
        (DOUBLE, "\n#define result missing\n\n\n", "template.cl:10:"),
    ] {
        let headers = [("lens.h", lens), ("finish.h", finish)];
        let error = Kernels::with_headers(&env, &headers, "").unwrap_err();
        assert!(error.kind() == ErrorKind::Build && error.to_string().contains(place), "{error}");
    }
    Ok(())
}

#[test]
fn a_header_that_cannot_be_checked_concerns_only_its_callers() -> Outcome {
    let env = environment();
    let kernels = build(&env, &DOUBLE.replace("cells[i]", "((global cell*)(size_t)cells)[i]"))?;
    let error = warp(&env, &kernels).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Unsupported);
    assert!(error.to_string().contains("lens.h:2:"), "{error}");

    let cells = env.buffer(&[cell::new(10)])?;
    kernels.clear(env.queue(), 1, &cells)?;
    // SAFETY: there is one work-item for each cell.
    unsafe { kernels.unchecked().warp(env.queue(), 1, &cells, 1.0) }?;
    assert_eq!(cells.to_vec(env.queue())?, [cell::new(1)]);
    Ok(())
}

#[test]
fn a_header_is_under_the_guard() {
    let error = build(&environment(), &format!("#define REAL int\n{DOUBLE}")).unwrap_err();
    assert!(error.to_string().contains("`strength` of `warp` is `int`, not `float`"), "{error}");
}

#[test]
fn headers_are_read_as_files_would_be() -> Outcome {
    let env = environment();
    // Its macro has the name of a field that the guard looks at.
    let lens = "\u{feff}#pragma once\r\n#include \"math/twice.h\"\r\n#define value 5\r\n// \\";
    let twice = format!("#pragma once\n{DOUBLE}");
    let finish = "#include \"math/twice.h\"\nresult += value; // No line break follows.";
    let headers = [("lens.h", lens), ("math/twice.h", &twice), ("finish.h", finish)];
    assert_eq!(warp(&env, &Kernels::with_headers(&env, &headers, "")?)?, 25);
    Ok(())
}

#[test]
fn a_wrong_set_of_headers_is_refused() {
    let (env, finish) = (environment(), ("finish.h", ""));
    for (headers, words) in [
        (&[finish][..], "the header \"lens.h\" is not given"),
        (&[finish, finish], "the header \"finish.h\" is given twice"),
        (&[finish, ("lens.h", ""), ("spare.h", "")], "\"spare.h\" is given, but has no place"),
        (&[finish, ("lens.h", "\n/* open")], "lens.h:2: this comment has no end"),
        (&[finish, ("lens.h", "#define A /* open")], "lens.h:1: this comment has no end"),
        (&[finish, ("lens.h", "#if 0\n")], "lens.h:1: this #if has no #endif"),
        (&[finish, ("lens.h", "\n#endif\n#if 0")], "lens.h:2: this directive has no #if"),
    ] {
        let error = Kernels::with_headers(&env, headers, "").unwrap_err();
        assert_eq!(error.kind(), ErrorKind::InvalidArgument);
        assert!(error.to_string().contains(words), "{error}");
    }
}
