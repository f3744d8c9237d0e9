//! What is refused, and what only looks like it.

use crate::{kernel, plan, plan_with};
use cl_check::Input;
use cl_source::{Disk, Options};

const BARRIER: &str = "reach this barrier";

/// What stands before the kernel, its body, and words of the reason.
const REFUSED: &[(&str, &str, &str)] = &[
    ("", "*(global int*)(size_t)n = 1;", "made from a number"),
    ("", "global int* all[2] = {out, out};", "kept in memory"),
    ("", "global int** to = &out;", "kept in memory"),
    ("typedef struct { global int* p; } box;", "*((global box*)out)->p = 1;", "kept in memory"),
    ("", "int* generic_one = out;", "becomes one to private memory"),
    ("", "*(global int*)in = 1;", "`in`, which is `const`"),
    ("constant int one = 1;", "*(constant int*)&one = 2;", "cannot be assigned"),
    ("", "const int fixed = 1; *(int*)&fixed = 2;", "`fixed`, which is `const`"),
    ("", "int* p; { int inner; p = &inner; } *p = 1;", "`inner` outlives it"),
    ("int* own(void) { int x; return &x; }", "*own() = 1;", "`x` outlives it"),
    ("", "union { int a; bool b; } u;", "neither true nor false"),
    ("", "out[*(bool*)&n] = 1;", "neither true nor false"),
    ("", "global bool* p = 0; out[*p] = 1;", "neither true nor false"),
    (
        "struct s; struct s* f(int* x) { return (struct s*)x; } struct s { bool b; };",
        "out[f(&n)->b] = 1;",
        "neither true",
    ),
    ("", "struct { int a; bool b; } s; int* p = &s.a;", "has a `bool`"),
    ("int f(int x) { return x ? f(x - 1) : 0; }", "f(n);", "recursive"),
    ("int f(int x) { if (x) return 1; }", "f(n);", "without returning a value"),
    ("int f(int x);", "f(n);", "`f` is not defined"),
    ("", "out[i++] = i;", "no fixed order"),
    ("", "int j = j + 1;", "its own initialiser"),
    ("", "goto end; end:;", "`goto`"),
    ("", "__asm__(\"nop\");", "`__asm__`"),
    ("", "switch (n) { case 0: { case 1: break; } }", "directly inside"),
    ("", "__builtin_assume(n < 4);", "`__builtin_assume`"),
    ("__attribute__((noreturn)) void f(void) {}", "f();", "`noreturn`"),
    ("global int counter;", "counter++;", "must be `constant`"),
    ("", "out[0] = as_int4((int3)(n)).w;", "fourth lane"),
    ("", "printf(\"%s\", n);", "does not fit"),
    ("", "printf(\"%d %d\", n);", "one argument for each"),
    ("", "printf(\"%n\", n);", "literal format"),
    ("", "printf(\"%.99d\", n);", "literal format"),
    ("", "if (i < n) barrier(CLK_LOCAL_MEM_FENCE);", BARRIER),
    ("", "if (in[0]) return; barrier(CLK_LOCAL_MEM_FENCE);", BARRIER),
    (
        "",
        "for (int j = 0; j < n; j++) { barrier(CLK_LOCAL_MEM_FENCE); if (i == j) break; }",
        BARRIER,
    ),
    ("", "for (int j = 0; j < n; j++) { if (i) continue; barrier(CLK_LOCAL_MEM_FENCE); }", BARRIER),
    ("", "int m = 0; if (i) m = 2; while (m--) barrier(CLK_LOCAL_MEM_FENCE);", BARRIER),
    (
        "",
        "int a = 0, b = 0; while (a < n) { a += b + 1; b = i; barrier(CLK_LOCAL_MEM_FENCE); }",
        BARRIER,
    ),
    ("int sync(void) { barrier(CLK_LOCAL_MEM_FENCE); return 1; }", "i && sync();", BARRIER),
    (
        "int own(void) { if (get_local_id(0)) return 1; return 0; }",
        "if (own()) barrier(CLK_LOCAL_MEM_FENCE);",
        BARRIER,
    ),
    ("", "switch (i) { case 0: sub_group_reduce_add(n); }", BARRIER),
    ("", "sub_group_broadcast(n, i);", "the same one"),
];

const ACCEPTED: &[(&str, &str)] = &[
    ("", "if (get_group_id(0) >= n) return; barrier(CLK_LOCAL_MEM_FENCE);"),
    (
        "",
        "int j; for (j = i; j < n; j += 64) out[j] = 0; for (j = 0; j < n; j++) barrier(CLK_LOCAL_MEM_FENCE);",
    ),
    (
        "",
        "for (int j = 0; j < n; j++) { switch (i) { case 0: break; } barrier(CLK_LOCAL_MEM_FENCE); }",
    ),
    ("void some(int i) { if (i) return; }", "some(i); barrier(CLK_LOCAL_MEM_FENCE);"),
    ("", "if (get_sub_group_id() == 0) out[i] = sub_group_reduce_add(i);"),
    ("", "out[i] = *(global int*)in;"),
    ("", "int a[2], b[2], *p = a, *q = b; { int* kept = p; p = q; q = kept; } *p = *q;"),
    ("int f(int x) { for (;;) if (x--) return 1; }", "f(n);"),
    ("void unused(void) { goto end; end:; } event_t odd(void);", "out[i] = 1;"),
    ("", "printf(\"%5.2f %#x %v2hld %s %%\\n\", 1.0f, get_global_id(0), (int2)(n), \"text\");"),
];

#[test]
fn each_hazard_is_refused_with_its_line() {
    for (before, body, words) in REFUSED {
        let plan = plan(&kernel(before, body));
        let why = plan.verdict("k").err().unwrap_or_else(|| panic!("accepted: {body}"));
        assert!(why.contains(words), "{body}: {why}");
        assert!(
            why.starts_with("<source>:2: ")
                || !before.is_empty() && why.starts_with("<source>:1: "),
            "{body}: {why}"
        );
    }
}

#[test]
fn their_harmless_neighbours_are_not() {
    for (before, body) in ACCEPTED {
        assert_eq!(plan(&kernel(before, body)).verdict("k"), Ok(0), "{body}");
    }
}

#[test]
fn a_parameter_or_a_sampler_can_be_the_cause() {
    let repeating = "read_imagef(from, CLK_ADDRESS_REPEAT, (float2)(0));";
    for (parameter, body, words) in [
        ("global bool* flags", "", "`flags` has a `bool`"),
        ("queue_t queue", "", "`queue_t`"),
        ("image2d_t from", repeating, "normalized"),
    ] {
        let plan = plan(&format!("kernel void k({parameter}) {{ {body} }}"));
        assert!(plan.verdict("k").unwrap_err().contains(words), "{plan:?}");
    }
}

#[test]
fn options_that_promise_too_much_do_not_reach_the_driver() {
    let with = |options| plan_with(&kernel("", ""), options);
    assert_eq!(
        with("-cl-fast-relaxed-math -cl-finite-math-only -Werror -DA -cl-std=CL2.0").options,
        "-w -cl-unsafe-math-optimizations -cl-std=CL2.0"
    );
    for options in ["-cl-std=CLC++", "-fno-builtin", "-mllvm -anything", "-cl-unknown"] {
        assert!(
            with(options).verdict("k").unwrap_err().contains("not known to be safe"),
            "{options}"
        );
    }
}

#[test]
fn a_kernel_is_foreseen_as_checked_only_if_every_compiler_sees_it_so() {
    let is_checked = |before, body| {
        let source = kernel(before, body);
        Input { path: None, text: source.as_bytes(), options: &Options::default() }
            .foresee(&mut Disk)
            .verdict("k")
            .is_ok()
    };
    assert!(is_checked("", "int later[SIZE - 20]; out[i / SIZE] = 1;"));
    assert!(is_checked(
        "#ifndef __guard__\n#define __guard__\ntypedef int real;\n#endif\n",
        "real x;"
    ));
    assert!(!is_checked("", "#ifdef __NV_CL_C_VERSION\nasm(\"exit;\");\n#endif\n"));
}
