//! `cl-info kernels`

use serde_json::{Value, json};
use std::process::{Command, Output};

/// Runs it in a folder with these files, where no OpenCL library can be opened.
fn kernels(files: &[(&str, &str)], args: &[&str]) -> Output {
    let folder = tempfile::tempdir().unwrap();
    std::fs::create_dir(folder.path().join("inc")).unwrap();
    files.iter().for_each(|(name, text)| std::fs::write(folder.path().join(name), text).unwrap());
    let mut command = Command::new(env!("CARGO_BIN_EXE_cl-info"));
    command
        .current_dir(&folder)
        .env("CL_INFO_LIBRARY", "none")
        .arg("kernels")
        .args(args)
        .output()
        .unwrap()
}

#[test]
fn json_has_the_kernels_and_the_types_that_they_reach() {
    let header = "typedef enum { A = -1 } mode; struct unused { int a; };
        typedef struct { VECTOR(3) at; union { mode m; char bytes[5]; } u; } body;";
    let main = "#include <body.h>\n#ifndef cl_x\nkernel void advance(global const body* all, const unsigned n) {}\n#endif";
    let args = ["main.cl", "-D", "VECTOR(n)=float##n", "-Iinc", "--json"];
    let output = kernels(&[("main.cl", main), ("inc/body.h", header)], &args);
    let field = |name, ty, offset| json!({"name": name, "type": ty, "offset": offset});
    assert_eq!(
        serde_json::from_slice::<Value>(&output.stdout).unwrap(),
        json!({
            "kernels": [{"name": "advance", "checked": true, "parameters": [
                {"name": "all", "type": "global const body*"}, {"name": "n", "type": "uint"}]}],
            "structs": [
                {"name": "body", "size": 32, "align": 16, "fields": [field("at", "float3", 0), field("u", "body.u", 16)]},
                {"name": "body.u", "size": 8, "align": 4, "union": true, "fields": [field("m", "mode", 0), field("bytes", "char[5]", 0)]}],
            "enums": [{"name": "mode", "type": "int", "values": [{"name": "A", "value": -1}]}],
            "assumed": [{"name": "cl_x", "defined": false}],
        })
    );
}

/// `scripts/check-sources` holds the same listing to Clang's.
#[test]
fn the_corners_of_the_language_read_as_in_clang() {
    let corners = concat!(env!("CARGO_MANIFEST_DIR"), "/../cl-source/tests/corners");
    let output = kernels(&[], &[&format!("{corners}.cl")]);
    assert_eq!(String::from_utf8_lossy(&output.stderr), "");
    let expected = std::fs::read_to_string(format!("{corners}.txt")).unwrap();
    let listing = String::from_utf8(output.stdout).unwrap();
    // Clang has no say in whether a kernel is checked.
    let lines = listing.lines().map(|line| match line.split_once(": ") {
        Some((kernel, _)) if line.starts_with("kernel ") => kernel,
        _ => line,
    });
    assert_eq!(Vec::from_iter(lines), Vec::from_iter(expected.lines()));
}

#[test]
fn it_says_which_kernels_are_checked_and_shows_the_checks() {
    let source = "kernel void plain(global int* x) { x[get_global_id(0)] = 1; }
        kernel void forged(ulong address) { *(global int*)address = 1; }";
    let run = |args: &[&str]| {
        let output = kernels(&[("a.cl", source)], &[&["a.cl"], args].concat());
        [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap())
    };
    let [listing, _] = run(&[]);
    assert!(listing.contains("kernel plain: checked\n"), "{listing}");
    assert!(listing.contains("kernel forged: not checked: a.cl:2: "), "{listing}");

    let json = serde_json::from_str::<Value>(&run(&["--json"])[0]).unwrap();
    assert_eq!(json["kernels"][1]["checked"], false);
    assert!(listing.contains(json["kernels"][1]["why"].as_str().unwrap()), "{json}");

    let [complete, warning] = run(&["--rewritten"]);
    assert!(complete.contains("cl_info_report") && !complete.contains("forged"), "{complete}");
    assert!(warning.contains("the kernel `forged` is left out"), "{warning}");
    let [proven, _] = run(&["--rewritten", "--proven"]);
    assert!(proven.contains("void plain(") && !proven.contains("cl_info_report"), "{proven}");
}

#[test]
fn a_fault_is_named_and_nothing_is_listed() {
    let files =
        [("a.cl", "kernel void k() {}\n#include \"gone.h\""), ("b.cl", "#include \"b.cl\"")];
    for (args, code, message) in [
        (&["a.cl"][..], 1, "a.cl:2: the header `gone.h` was not found"),
        (&["b.cl"], 1, "b.cl:1: includes nest past the limit of 200"),
        (&["c.cl"], 1, "cannot read c.cl"),
        (&["a.cl", "--options", "-D"], 2, "needs a value"),
        (&["a.cl", "--device", "gpu"], 2, "do not apply here"),
    ] {
        let output = kernels(&files, args);
        let said = String::from_utf8_lossy(&output.stderr);
        assert!(said.contains(message), "{said}");
        assert_eq!((output.status.code(), output.stdout.len()), (Some(code), 0));
    }
}
