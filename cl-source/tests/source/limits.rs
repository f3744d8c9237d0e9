//! Runaway input meets a limit, and large input below it is read.

use crate::{listed, read, read_with};
use cl_source::{Severity, limits};

/// On half the stack that a new thread gets.
fn problem(text: String, headers: &[(&str, &str)]) -> String {
    let source = std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(1 << 20);
        thread.spawn_scoped(scope, || read_with(&text, "", headers)).unwrap().join().unwrap()
    });
    let last = source.problems.last().unwrap_or_else(|| panic!("none in {:.80}", text));
    assert_eq!(last.severity, Severity::Limit, "{last}");
    assert!(!source.headers_are_known);
    last.message.clone()
}

#[test]
fn runaway_macros_stop() {
    let doubling: String = (0..60).map(|n| format!("#define M{n} M{0} M{0}\n", n + 1)).collect();
    let nested = |body: &str| format!("{body}\nint {}x{};", "F(".repeat(60), ")".repeat(60));
    for text in [
        format!("{doubling}#define M60\nM0"),
        nested("#define F(a) a a a a"),
        nested("#define F(a) G(a)\n#define G(a) a##a"),
        nested("#define F(a) G(a)\n#define G(a) #a"),
    ] {
        assert!(problem(text, &[]).contains("macros expand past the limit"));
    }
}

#[test]
fn deep_nesting_stops() {
    let deep =
        |open: &str, middle: &str, close: &str| open.repeat(2000) + middle + &close.repeat(2000);
    let chain: String = (0..2000).map(|n| format!("typedef t{n}* t{};", n + 1)).collect();
    for text in [
        format!("#define F(a) a\n{}", deep("F(", "x", ")")),
        format!("#if {}", deep("(", "1", ")")),
        format!("#if {}", deep("!", "1", "")),
        format!("#if {}", deep("1?1:", "1", "")),
        format!("#if {}", deep("__has_include(", "x", ")")),
        deep("_Pragma(", "\"\"", ")").replace("_Pragma(", "F(_Pragma(\"pack\") ").replacen(
            "F",
            "#define F(a) a\nF",
            1,
        ),
        format!("int a[{}];", deep("(", "1", ")")),
        format!("int a[{}];", deep("sizeof(int[", "1", "])")),
        format!("int a[{}];", deep("(int)", "1", "")),
        format!("int {};", deep("(", "a", ")")),
        format!("int {};", deep("*", "a", "")),
        format!("int {};", deep("", "a", "[1]")),
        deep("struct {", "int a;", "} a;"),
        deep("__typeof__(", "int", ")"),
        deep("int _Alignas(", "int", ")"),
        deep("enum :", "int", "{ A }"),
        deep("int __attribute__((aligned(sizeof(", "int", "))))"),
        chain,
        format!("struct {};", "a".repeat(2000)),
    ] {
        assert!(problem(text, &[]).contains("past the limit"));
    }
}

#[test]
fn include_loops_and_floods_stop() {
    let text = || "#include \"0.h\"".to_owned();
    let looped = [("0.h", "#include \"1.h\""), ("1.h", "#include \"0.h\"")];
    assert!(problem(text(), &looped).contains("include itself?"));
    let tree = (0..40).map(|n| (format!("{n}.h"), format!("#include \"{}.h\"\n", n + 1).repeat(2)));
    let tree: Vec<(String, String)> = tree.chain([("40.h".into(), String::new())]).collect();
    let tree: Vec<(&str, &str)> = tree.iter().map(|(path, text)| (&**path, &**text)).collect();
    assert!(problem(text(), &tree).contains("includes"));
    assert!(problem(" ".repeat(limits::SOURCE_BYTES + 1), &[]).contains("64 MiB"));
}

#[test]
fn what_is_long_but_not_deep_is_read() {
    let count = 20_000;
    let chain: String = (0..count).map(|n| format!("#define M{n} M{}\n", n + 1)).collect();
    let structs: String =
        (0..count).map(|n| format!("typedef struct {{ s{n} a; }} s{};", n + 1)).collect();
    for text in [
        format!("{chain}#define M{count} int\nkernel void k(M0 a) {{}}"),
        format!(
            "{}kernel void k(int a) {{}}\n{}",
            "#if 1\n".repeat(count),
            "#endif\n".repeat(count)
        ),
        format!("kernel void k(int a) {}{}", "{".repeat(count), "}".repeat(count)),
        format!("#if 0{}\nkernel void k(int a) {{}}\n#endif", "+1".repeat(count)),
    ] {
        assert_eq!(listed(&read(text)), "k(int a)");
    }
    let source = read(format!("typedef int s0; {structs} kernel void k(s{count} a) {{}}"));
    assert_eq!(source.records_reached(source.parameter_types()).len(), count);

    // A guarded header counts once, however often it is included.
    let header = format!("#ifndef A\n#define A\n/*{}*/\n#endif", " ".repeat(1 << 20));
    let text = "#include \"a.h\"\n".repeat(100) + "kernel void k(int a) {}";
    assert_eq!(listed(&read_with(text, "", &[("a.h", &header)])), "k(int a)");
}
