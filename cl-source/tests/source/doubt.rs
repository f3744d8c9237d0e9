//! What a device's own macros could change is not sure, and all else is.

use crate::{memory, read, read_with};
use cl_source::{Assumption, Definition, Options, Reader};

fn is_sure(text: &str) -> bool {
    read(text).lookup("t").expect(text).is_sure
}

#[test]
fn what_rests_on_a_devices_macro_is_not_sure() {
    for text in [
        "#ifdef cl_khr_fp64\ntypedef double t;\n#else\ntypedef float t;\n#endif",
        "#ifdef __NV_CL_C_VERSION\ntypedef double t;\n#else\ntypedef float t;\n#endif",
        "#define R float\n#if AMD\n#undef R\n#define R int\n#endif\ntypedef R r; typedef r t;",
        "#ifdef __AMD__\n#define WIDE\n#endif\n#ifdef WIDE\n#else\ntypedef int t;\n#endif",
        "typedef\n#ifdef cl_x\nunsigned\n#endif\nint t;",
        "typedef struct { int a;\n#ifdef cl_x\nint b;\n#endif\n} t;",
        "typedef struct { int a[__OPENCL_VERSION__]; } t;",
        "#if __OPENCL_C_VERSION__ >= 200\n#define N 1\n#else\n#define N 2\n#endif\nenum { M = N }; typedef int t[M];",
        "#ifdef cl_x\n#pragma pack(1)\n#endif\ntypedef struct { char a; int b; } t;",
        "#ifdef cl_x\n#define P __attribute__((packed))\n#else\n#define P\n#endif\nstruct s { int b; } P; typedef struct s t;",
        "#ifdef cl_x\n#define U unsigned\n#else\n#define U\n#endif\n#define F(a) int a\ntypedef F(U) t;",
        "typedef struct s t;\n#ifndef cl_x\nstruct s { int a; };\n#endif",
        "#ifdef cl_x\n#include \"other.h\"\n#endif\ntypedef int t;",
        "#include \"missing.h\"\ntypedef int t;",
    ] {
        assert!(!is_sure(text), "{text}");
    }
    assert!(
        !read_with("typedef int t;", "-Xclang -fpack-struct", &[]).lookup("t").unwrap().is_sure
    );
}

#[test]
fn all_else_is_sure() {
    for text in [
        "#ifndef __TYPES_H__\n#define __TYPES_H__\ntypedef float t;\n#endif",
        "#ifdef USE_DOUBLE\ntypedef double t;\n#else\ntypedef float t;\n#endif",
        "#ifdef cl_khr_fp64\n#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n#else\n#error\n#endif\ntypedef double t;",
        "#ifdef __OPENCL_VERSION__\ntypedef uint t;\n#else\n#include <stdint.h>\n#endif",
        "#ifdef __cplusplus\nextern \"C\" {\n#endif\ntypedef int t;",
        "#ifdef cl_x\nvoid f() {}\n#endif\ntypedef int t;",
        "void f() {\n#ifdef cl_x\ng();\n#endif\nh(NULL); }\ntypedef int t;",
        "#ifndef M_PI_F\n#define M_PI_F 3.f\n#endif\ntypedef int t[CHAR_BIT];",
    ] {
        assert!(is_sure(text), "{text}");
    }
}

#[test]
fn guesses_are_listed_and_the_caller_can_settle_them() {
    let text =
        "#if defined(cl_khr_fp64) && !MINE && !defined cl_x\nkernel void k(double a) {}\n#endif";
    let guess = |name: &str, is_defined, may_differ| Assumption {
        name: name.into(),
        is_defined,
        may_differ,
    };
    let source = read(text);
    assert_eq!(
        source.assumptions,
        [guess("cl_khr_fp64", true, true), guess("MINE", false, false), guess("cl_x", false, true)]
    );
    assert!(!source.kernels[0].is_sure);

    let options = Options::default();
    let reader = Reader::new(&options).predefined(Definition::new("cl_khr_fp64"));
    let source = reader.predefined(Definition::removing("cl_x")).read(
        None,
        text.as_bytes(),
        &mut memory(&[]),
    );
    assert!(source.kernels[0].is_sure);
}

#[test]
fn headers_are_known_unless_a_device_could_read_another() {
    let headers = [("a.h", ""), ("b.h", ""), ("folder/a.h", "")];
    for (text, is_known) in [
        ("#ifdef cl_khr_fp64\n#include \"a.h\"\n#endif", true),
        ("#ifdef MINE\n#include \"a.h\"\n#endif", true),
        ("#ifdef cl_x\n#include \"a.h\"\n#endif", false),
        ("#define H \"a.h\"\n#ifdef cl_x\n#define H \"b.h\"\n#endif\n#include H", false),
        ("#include <missing.h>", false),
    ] {
        assert_eq!(read_with(text, "", &headers).headers_are_known, is_known, "{text}");
    }
    // Of two headers that a string could mean, drivers take different ones.
    let options = Options::parse("-Ifolder").unwrap();
    for (text, is_known) in [("#include \"a.h\"", false), ("#include \"b.h\"", true)] {
        let source = Reader::new(&options).read(None, text.as_bytes(), &mut memory(&headers));
        assert_eq!(source.headers_are_known, is_known, "{text}");
    }
}

#[test]
fn the_clock_counts_wherever_it_can_be_expanded() {
    for (text, uses_clock) in [
        ("void f() { g(__TIME__); }", true),
        ("#define CAT(a, b) a##b\nvoid f() { g(CAT(__DA, TE__)); }", true),
        ("#ifdef cl_x\nconstant char s[] = __TIMESTAMP__;\n#endif", true),
        ("// __TIME__\n#define UNUSED __DATE__\n#if 0\n__TIME__\n#endif", false),
    ] {
        assert_eq!(read(text).uses_clock, uses_clock, "{text}");
    }
}
