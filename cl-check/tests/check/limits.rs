//! Deep and huge sources meet a limit, and those below it are checked.

use crate::{kernel, plan};
use cl_check::limits::{CALL_DEPTH, HEIGHT, NESTING};

/// `count` functions, of which each calls the one before with `body`.
fn chain(count: usize, body: &str) -> String {
    let functions = (1..count).map(|at| {
        format!("int f{at}(int x) {{ return {}; }}", body.replace('F', &format!("f{}", at - 1)))
    });
    kernel(
        &format!("int f0(int x) {{ return x; }} {}", String::from_iter(functions)),
        &format!("out[f{}(n)] = 1;", count - 1),
    )
}

fn nested(open: &str, inside: &str, close: &str, depth: usize) -> String {
    [open.repeat(depth), inside.into(), close.repeat(depth)].concat()
}

#[test]
fn each_is_named() {
    let deep = 20_000;
    let types = String::from_iter((0..200).map(|at| format!("typedef t{at} t{}[1];", at + 1)));
    let doubling =
        String::from_iter((0..22).map(|at| format!("#define M{} M{at} M{at}\n", at + 1)));
    for source in [
        kernel("", &nested("{", "", "}", deep)),
        kernel("", &nested("if (n) ", ";", "", deep)),
        kernel("", &(nested("(", "n", ")", deep) + ";")),
        kernel("", &(nested("- ", "n", "", deep) + ";")),
        kernel("", &(nested("n ? 1 : ", "n", "", deep) + ";")),
        kernel("", &(nested("in[", "0", "]", deep) + ";")),
        kernel("", &(nested("n + ", "n", "", deep) + ";")),
        kernel("", &nested("struct {", "int a;", "} a;", deep)),
        kernel("", &format!("int a = {};", nested("{", "1", "}", deep))),
        kernel("", "int sparse[] = {[3000000] = 1};"),
        kernel("typedef struct { int a[1 << 20]; } large;", "((global large*)out)->a[i] = 1;"),
        kernel("", "int huge[1 << 20][1 << 20];"),
        kernel(&format!("typedef int t0; {types}"), "t200 x;"),
        chain(CALL_DEPTH + 2, "F(x)"),
        kernel(&format!("#define M0 ;\n{doubling}"), "M22"),
    ] {
        let plan = plan(&source);
        assert!(plan.verdict("k").unwrap_err().contains("limit of"), "{:?}", plan.verdict("k"));
    }
}

#[test]
fn sources_just_below_them_are_checked() {
    let branches =
        String::from_iter((0..2000).map(|at| format!("if (n == {at}) out[{at}] = 1; else ")));
    for source in [
        kernel("", &nested("for (int j = 0; j < n; j++) ", "out[i] = 1;", "", NESTING / 2 - 2)),
        kernel("", &format!("out[{}] = 1;", nested("in[i] + ", "n", "", HEIGHT as usize - 10))),
        kernel("", &(branches + ";")),
        // No walk may follow every call of these.
        chain(CALL_DEPTH - 1, "F(x) + F(x + 1)"),
    ] {
        assert_eq!(plan(&source).verdict("k"), Ok(0));
    }
}
