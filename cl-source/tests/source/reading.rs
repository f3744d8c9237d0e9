//! Options, files as people save them, headers, comments, and mistakes.

use crate::{listed, memory, read, read_with};
use cl_source::{Options, Reader, Severity};
use std::path::Path;

#[test]
fn options_give_definitions_folders_and_the_language() {
    let text = r#"-DA -D B=2 "-DC=unsigned int" -DS=\"s\" -UA -I "a b" -isystem z -Ic -include x.h
        -cl-std=CL2.0 -cl-nv-maxrregcount 32 -Werror -fshort-enums"#;
    let options = Options::parse(text).unwrap();
    let directives: Vec<String> = options.definitions.iter().map(|it| it.directive()).collect();
    assert_eq!(
        directives,
        ["#define A 1", "#define B 2", "#define C unsigned int", "#define S \"s\"", "#undef A"]
    );
    assert_eq!(options.include_folders, ["a b", "c", "z"].map(Path::new));
    assert_eq!(options.forced_includes, [Path::new("x.h")]);
    assert_eq!((options.language, options.unfollowed), (Some(200), vec!["-fshort-enums".into()]));
    for (text, fault) in
        [("-D", "needs a value"), ("-w 32", "is no option"), ("-DA=\"", "not closed")]
    {
        assert!(Options::parse(text).unwrap_err().contains(fault), "{text}");
    }
}

#[test]
fn a_file_reads_the_same_however_it_was_saved() {
    let clean =
        "// café\n#define T \\\n  float\nkernel void k(global T* x, /* é */ uint n) {}\n#error end";
    let latin_1: Vec<u8> = clean.chars().map(|letter| letter as u8).collect();
    let saved = [
        clean.replace('\n', "\r\n").into_bytes(),
        clean.replace('\n', "\r").into_bytes(),
        clean.replace('\n', " \t\n").into_bytes(),
        clean.replace(' ', "\u{a0}").into_bytes(),
        format!("\u{feff}{clean}").into_bytes(),
        latin_1,
    ];
    for text in saved {
        let mut source = read(&text);
        assert_eq!(source.problems.remove(0).to_string(), "main.cl:5: #error end");
        assert_eq!(listed(&source), "k(global float* x, uint n)");
    }
    let utf_16: Vec<u8> = clean.encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert!(listed(&read(utf_16)).contains("save it as UTF-8"));
}

#[test]
fn headers_are_found_beside_their_includer_and_then_in_the_folders() {
    let headers = [
        ("sub/a.h", "#pragma once\n#include \"b.h\"\nstruct s { real x; };"),
        ("sub/b.h", "#include <c.h>"),
        ("c.h", "#error wrong folder"),
        ("second/c.h", "typedef FORCED real;"),
        ("forced.h", "#define FORCED double"),
    ];
    let text = "#include M2S(DIR/a.h)\n#include \"./sub/../sub/a.h\"\nkernel void k(real x) {}";
    let options = "-DXM2S(x)=#x -DM2S(x)=XM2S(x) -DDIR=sub -Ifirst -Isecond -include forced.h";
    let source = read_with(text, options, &headers);
    assert_eq!(listed(&source), "k(double x)");
    assert_eq!(source.absent, [Path::new("first/c.h")]);
    assert!(source.headers().any(|file| file.path == Path::new("second/c.h")));
    assert_eq!(source.header_macros, ["M2S", "DIR", "XM2S"]);
    assert!(source.headers_are_known);
}

#[test]
fn a_source_that_insists_on_an_extension_is_taken_to_have_it() {
    for name in ["cl_khr_fp64", "cl_khr_fp16", "cl_intel_subgroups"] {
        let text = format!("#if !defined({name})\n#error needed\n#endif\nkernel void k() {{}}");
        assert_eq!(listed(&read(&text)), "k()");
        assert_eq!(
            listed(&read_with(&text, &format!("-U{name}"), &[])),
            "main.cl:2: #error needed"
        );
    }
}

#[test]
fn pointers_have_the_devices_width() {
    let (options, text) = (Options::default(), b"struct s { char a; size_t b; global int* c; };");
    for (bits, size) in [(32, 12), (64, 24)] {
        let source = Reader::new(&options).address_bits(bits).read(None, text, &mut memory(&[]));
        assert_eq!(source.layout(&source.lookup("struct s").unwrap().ty).unwrap().size, size);
    }
}

#[test]
fn a_mistake_is_named_with_its_line() {
    for (text, message) in [
        ("\n#include \"gone.h\"", "main.cl:2: the header `gone.h` was not found"),
        ("kernel void k(\nglobal real* x) {}", "main.cl:2: the type `real` is not defined"),
        ("kernel void k(GLOBAL float* x) {}", "main.cl:1: the type `GLOBAL` is not defined"),
        (
            "struct s { int a[\nN]; };\nkernel void k(struct s x) {}",
            "main.cl:2: `N` is not defined as a constant",
        ),
        (
            "struct s { int a : 3; };\nkernel void k(struct s x) {}",
            "main.cl:1: OpenCL C has no bit-fields",
        ),
        ("kernel void k(int a int b) {}", "main.cl:1: expected `,` or `)` after `a`, found `int`"),
        ("void f() {\nkernel void k() {}", "main.cl:1: this `{` is not closed"),
        (
            "struct s { int a; }\nkernel void k() {}",
            "main.cl:2: expected `;` after `void`, found `k`",
        ),
        (
            "constant int a = 1\nkernel void k() {}",
            "main.cl:2: expected `;` after `1`, found `kernel`",
        ),
        ("kernel void k() {}\nkernel void k() {}", "main.cl:2: the kernel `k` is defined twice"),
        ("\n#if 1\nkernel void k() {}", "main.cl:2: this #if has no #endif"),
        ("#if 1 +\n#endif", "main.cl:1: expected an integer in this condition, found the end"),
        ("#define F(a) a\nF(1, 2)", "main.cl:2: the macro `F` takes 1 arguments, and is given 2"),
        ("kernel void k() {}\n/* open", "main.cl:2: this comment is not closed"),
    ] {
        assert_eq!(listed(&read(text)), message);
    }
}

#[test]
fn what_no_kernel_needs_may_be_beyond_us() {
    let source = read(
        "struct s { vendor_t a; }; vendor_t f(vendor_t a) {} int x y;\nkernel void k(int a) {}",
    );
    assert_eq!(listed(&source), "k(int a)");
    assert_eq!(Vec::from_iter(source.problems.iter().map(|it| it.severity)), [Severity::Skipped]);
    assert_eq!(source.layout(&source.lookup("struct s").unwrap().ty), None);
}

#[test]
fn comments_go_with_their_declarations() {
    let source = read(
        "// Licence\n\n/**\n * First.\n *\n * More.\n */\nkernel void a() {} // not b's\nkernel void b() {}
        #define EMPTY\n/// One\n/// two\nEMPTY kernel void c() {}
        // A struct\ntypedef struct {\n  int x; // kg\n  // Above\n  int y;\n  int z;\n} s;",
    );
    let kernels = source.kernels.iter().map(|kernel| source.comment_above(kernel.place));
    assert_eq!(
        Vec::from_iter(kernels),
        [Some("First.\n\nMore.".into()), None, Some("One\ntwo".into())]
    );
    let record = &source.records[0];
    let fields = record.fields.iter().map(|field| source.comment_beside(field.place));
    assert_eq!(Vec::from_iter(fields), [Some("kg".into()), Some("Above".into()), None]);
    assert_eq!(source.comment_above(record.place).as_deref(), Some("A struct"));
}
