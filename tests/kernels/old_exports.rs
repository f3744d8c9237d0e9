//! An export from before a workaround is a hit, unless its source needs that workaround.

use crate::{Outcome, child, environment};
use std::path::Path;

const EXPORT: &str = "CL_INFO_TEST_EXPORT";

/// Passes an export of both `sources` through three processes, the first without `quirk`.
/// Only the second source needs it.
fn check(quirk: &str, sources: [&str; 2]) -> Outcome {
    if let Some(path) = std::env::var_os(EXPORT) {
        return renew(path.as_ref(), sources);
    } else if environment().device().platform()?.name()? != "Portable Computing Language" {
        crate::skip::skip("the workarounds are switched on PoCL alone");
        return Ok(());
    }
    let folder = tempfile::tempdir().unwrap();
    let export = folder.path().join("export");
    for (switch, expected) in [('-', "built 2"), ('+', "built 1"), ('+', "built 0")] {
        let quirks = format!("{switch}{quirk}");
        let variables = [(EXPORT, export.as_os_str()), ("CL_INFO_QUIRKS", quirks.as_ref())];
        let output = child::rerun(None, &variables);
        assert!(output.contains(expected), "{quirks}: {output}");
    }
    Ok(())
}

/// Imports `export` if it exists, gets the programs, and writes it anew.
fn renew(export: &Path, sources: [&str; 2]) -> Outcome {
    let env = environment();
    if let Ok(bytes) = std::fs::read(export) {
        // SAFETY: this test made it.
        unsafe { env.cache().import(&bytes) }?;
    }
    for source in sources {
        assert!(env.program(source, "")?.kernel("k")?.checks_arguments());
    }
    assert!(env.cache().last_problem().is_none());
    println!("built {}", env.cache().stats().built);
    std::fs::write(export, env.cache().export()?).unwrap();
    Ok(())
}

#[test]
fn one_is_built_again_only_if_its_layouts_were_wrong() -> Outcome {
    let sources = [
        "typedef struct { float8 a, b; } s; kernel void k(global s* x) {}",
        "typedef struct { char a; float8 b; } s; kernel void k(global s* x) {}",
    ];
    check("vector-alignment-is-capped", sources)
}

#[test]
fn one_is_built_again_only_if_a_struct_was_misplaced() -> Outcome {
    let sources = [
        "typedef struct { int a; } s; kernel void k(s x) {}",
        "typedef struct __attribute__((aligned(32))) { int a; } s; kernel void k(s x) {}",
    ];
    check("aligned-struct-by-value-is-misplaced", sources)
}

#[test]
fn one_is_built_again_only_if_a_function_took_an_image() -> Outcome {
    let sources = [
        "kernel void k(image2d_t a, global int* x) { *x = get_image_width(a); }",
        "int width(image2d_t a) { return get_image_width(a); }
        kernel void k(image2d_t a, global int* x) { *x = width(a); }",
    ];
    check("images-are-lost-in-functions", sources)
}
