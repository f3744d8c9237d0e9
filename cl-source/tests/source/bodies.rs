//! What is read beyond declarations: uses of images, words, and the guesses behind includes.

use crate::*;
use cl_source::Pixels::{Floats, Integers};
use cl_source::Vocabulary;

#[test]
fn an_images_pixels_are_known_only_if_every_use_agrees() {
    let helpers = "
        typedef read_only image2d_t input;
        float4 later(int n, image2d_t p);
        float4 first(input p, int2 at) { return later(1, p); }
        float4 elsewhere(image2d_t p);
        int4 __attribute__((overloadable)) both(image2d_t p, int n) { return read_imagei(p, n); }
        #define READ(p) read_imageui((p), 0)\n";
    for (body, expected) in [
        ("read_imagef(a, CLK_FILTER_LINEAR, (int2)(0, 1));", Some(Floats)),
        ("first(a, (int2)(get_image_width(a), 0));", Some(Floats)),
        ("READ(a); read_imagef(b, 0); s.a = 1;", Some(Integers)),
        ("first(b, 0);", None),
        ("READ(a); first(a, 0);", None),
        ("if (get_image_channel_data_type(a) == 1) READ(a);", None),
        ("READ(a); elsewhere(a);", None),
        ("both(a, 0);", None),
        ("READ(a); read_imagef(n ? a : b, 0);", None),
        ("\n#ifdef __GPU__\nfirst(a, 0);\n#endif\nREAD(a);", None),
        ("\n#ifndef __GPU__\nREAD(a);\n#endif\n", None),
    ] {
        let source = read(format!(
            "{helpers} kernel void k(input b, input a) {{ {body} }}
            float4 later(int n, image2d_t p) {{ return n ? later(0, p) : read_imagef(p, 0); }}"
        ));
        assert_eq!(source.kernels[0].parameters[1].pixels, expected, "{body}");
    }
}

#[test]
fn a_word_is_seen_wherever_a_compiler_could_meet_it() {
    for (text, expected) in [
        ("#if 0\n__asm\n#endif", true),
        ("__a\\\nsm", true),
        ("JOIN(__a, sm)", true),
        ("_Pragma(\"x __asm\")", true),
        ("#warning /*\n__asm */", true),
        ("__asm(\".text\")", true),
        ("__asm(\"nop\" TEXT)", true),
        ("#define volatile X\n__asm volatile(\"nop\")", true),
        ("__asm volatile(\"nop\\n\" : :)", false),
        ("/* __asm */ my__asm // __asm", false),
    ] {
        assert_eq!(Vocabulary::of(text.as_bytes()).may_spell("__asm"), expected, "{text}");
    }
}

#[test]
fn only_guesses_that_may_choose_inputs_need_confirming() {
    for (text, expected) in [
        ("#ifndef GUARD\n#include \"a.h\"\n#endif", ""),
        ("#ifdef EXTRA\nint x;\n#endif", ""),
        ("#ifdef EXTRA\n#include \"b.h\"\n#endif", "EXTRA"),
        ("#if LEVEL\n__TIME__\n#endif", "LEVEL"),
        ("#define TEXT(x) #x\n#define NAME(x) TEXT(x)\n#include NAME(a.h)", "a h"),
    ] {
        let source = read_with(text, "", &[("a.h", "")]);
        assert_eq!(Vec::from_iter(source.guesses_behind_inputs()).join(" "), expected, "{text}");
    }
}

#[test]
fn a_kernels_local_variables_are_summed_only_if_all_are_understood() {
    let types = "#define TILE 16\ntypedef struct { char tag; float x; } cell; enum { FEW = 3 };";
    for (body, expected) in [
        ("int n = 0;", Some(0)),
        ("local float a[TILE][TILE + 1]; volatile __local cell b[FEW], c;", Some(1088 + 32)),
        (
            "const local float* p = given; local float *q = f(1, 2), b[2]; g((local int*)p);",
            Some(8),
        ),
        ("if (1) { local int* p; } local float3 v; barrier(CLK_LOCAL_MEM_FENCE);", Some(16)),
        ("float local a[4];", None),
        ("const int n = 4; local float a[n];", None),
        ("local struct inner { int x; } a;", None),
        ("typedef double cell; local cell a;", None),
        ("local missing a[2];", None),
        ("\n#ifdef __GPU__\nlocal int a[9];\n#endif\n", None),
        ("\n#ifdef __GPU__\n#define N 9\n#else\n#define N 1\n#endif\nlocal int a[N];", None),
    ] {
        let source = read(format!(
            "{types} kernel void k(local float* given) {{ {body} }} kernel void next() {{ local int a; }}"
        ));
        let sums = Vec::from_iter(source.kernels.iter().map(|kernel| source.local_bytes(kernel)));
        assert_eq!(sums, [expected, Some(4)], "{body}");
        assert!(source.problems.is_empty() && source.lookup("struct inner").is_none(), "{body}");
    }
    let sum = |text: &str| Some(read(text)).and_then(|it| it.local_bytes(&it.kernels[0]));
    assert_eq!(sum("typedef local int shared; kernel void k() { shared a[4]; }"), None);
    assert_eq!(sum("kernel void k() {\n#ifdef __GPU__\nint a;\n#endif\n}"), Some(0));
}
