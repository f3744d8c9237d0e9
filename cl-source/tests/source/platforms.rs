//! Which layouts depend on the platform.

use crate::read;

#[test]
fn a_limit_on_alignment_matters_only_where_it_moves_something() {
    for (text, under_8, under_16) in [
        ("kernel void k(global float8* x) {}", false, false),
        ("struct s { float4 a, b; };", false, false),
        ("struct s { float2 a; char b; }; float8 f(struct s x) { struct s y = x; }", false, false),
        ("struct s { float a, b, c; float4 d; };", false, false),
        ("struct s { char a; global float8* b; };", false, false),
        ("struct s { float3 a; float b; };", true, false),
        ("struct s { char a; float8 b[2]; };", true, true),
        ("struct s { float8 a; }; struct t { int a; struct s b; };", true, true),
        ("union u { float8 a; char b[33]; };", true, true),
        // These are not read, so their words decide.
        ("void f() { struct { char a; float4 b; } x; }", true, false),
        ("struct s { int a; }; void f() { struct s { char a; long4 b; } x; }", true, true),
        ("#ifdef __arm__\nstruct s { char a; float8 b; };\n#endif", true, true),
        ("#ifdef __arm__\nstruct s { char a; float2 b; };\n#endif", false, false),
    ] {
        let found = [8, 16].map(|limit| read(text).may_depend_on_vector_alignment(limit));
        assert_eq!(found, [under_8, under_16], "{text}");
    }
}

#[test]
fn pointers_and_sizes_depend_on_the_address_bits() {
    for (fields, depends) in [
        ("ulong a;", false),
        ("size_t a[2];", true),
        ("atomic_uintptr_t a;", true),
        ("struct { global int* a; } b;", true),
    ] {
        let source = read(format!("typedef struct {{ {fields} }} s;"));
        let ty = source.lookup("s").unwrap().ty;
        assert_eq!(source.depends_on_address_bits(&ty), depends, "{fields}");
    }
}
