//! Programs from several parts.

use crate::*;
use cl_info::Version;
use cl_info::kernel::ProgramBuilder;

const PUT: &str = "kernel void put(global long* x) { *x = VALUE; }";

fn value(rig: &Rig, builder: ProgramBuilder) -> Result<i64, Error> {
    let x = Buffer::zeros(&rig.context, 1)?;
    rig.run(&builder.build(&rig.context)?.kernel("put")?, 1, (&x,))?;
    Ok(x.to_vec(&rig.queue)?[0])
}

fn put() -> ProgramBuilder {
    Program::builder().source(PUT)
}

#[test]
fn sources_stay_apart_however_they_start_and_end() -> Outcome {
    let rig = Rig::new();
    let parts =
        ["\u{feff}#define A 1 // \\", "", "\u{feff}#define B 2\r\n", "#define VALUE A + B", PUT];
    assert_eq!(value(&rig, parts.into_iter().fold(Program::builder(), ProgramBuilder::source))?, 3);
    refused(Program::builder().build(&rig.context), "no source");
    refused(put().source("\n\0").build(&rig.context), "source 2 has a NUL character on line 2");
    Ok(())
}

#[test]
fn a_definition_is_the_value_that_was_given() -> Outcome {
    let rig = Rig::new();
    let of = |expression: &str| put().define("VALUE", expression);
    let cases = [
        (put().define("VALUE", 1).define("VALUE", -7), -7),
        (put().define("VALUE", i64::MIN), i64::MIN),
        (put().define("VALUE", u64::MAX), -1),
        (put().define("VALUE", true), 1),
        (of("1 / X * 8").define("X", 2_f32), 4),
        (of("as_int(X)").define("X", 1e-7_f32), 1e-7_f32.to_bits().into()),
        (of("(X < 0 && isinf(X))").define("X", f32::NEG_INFINITY), 1),
        (of("sizeof(X)").define("X", r#""a  \"b\" -w /* é""#), 16),
        (of("TIMES(2, 3) X").define("TIMES(a, b)", "a * b // c").define("X", ""), 6),
        (of("__OPENCL_C_VERSION__").language(Version::new(1, 1, 0)), 110),
        (of("A + B").options("-DA=1").options("-D B=2"), 3),
    ];
    for (builder, expected) in cases {
        let description = format!("{builder:?}");
        assert_eq!(value(&rig, builder)?, expected, "{description}");
    }
    Ok(())
}

#[test]
fn text_that_would_reach_past_its_place_is_refused() {
    let rig = Rig::new();
    let build = |builder: ProgramBuilder| builder.build(&rig.context);
    for name in ["", "1A", "A B", "A=1", "A -w", "A(", "A(x) x", "A\n"] {
        refused(build(put().define(name, 1)), "not the name of a macro");
    }
    for text in ["1\n#error", "1 /* 2", "\"a", "'\\'", "1 \\", "1\0"] {
        refused(build(put().define("VALUE", text)), "the value of the macro VALUE");
    }
    for name in ["", "/a.h", "../a.h", "a/../../b.h", "a\\b.h", "c:a.h", "a\0"] {
        refused(build(put().header(name, "")), "cannot name a header");
    }
    refused(build(put().options("-D").define("VALUE", 1)), "needs a value");
}

#[test]
fn headers_come_from_memory_and_explain_types() -> Outcome {
    let rig = Rig::new();
    let source = "#include \"sub/a.h\"\n#include \"empty.h\"\nkernel void take(real x) {}";
    let builder = Program::builder().source(source).source(PUT).header("empty.h", "");
    let builder = builder.header("sub/a.h", "#include \"b.h\"\n#define VALUE sizeof(real)");
    for (real, size) in [("char", 1), ("float", 4)] {
        let builder = builder.clone().header("sub/b.h", format!("\u{feff}typedef {real} real;"));
        let take = builder.build(&rig.context)?.kernel("take")?;
        refused(rig.run(&take, 1, (0,)), &format!("`real` is `{real}`"));
        assert_eq!(value(&rig, builder)?, size);
    }
    fails(builder.header("sub/b.h", "\n\nmistake").build(&rig.context), ErrorKind::Build, "b.h");
    Ok(())
}

#[test]
fn units_are_compiled_apart_and_linked() -> Outcome {
    let rig = Rig::new();
    let library = Program::builder()
        .source("typedef T item; int seven(void) { return N; } kernel void theirs(item x) {} kernel void idle(void) {}")
        .define("N", 7)
        .define("T", "float");
    let main = Program::builder()
        .source("typedef T item; int seven(void); kernel void ours(item x) {}")
        .source(PUT)
        .define("VALUE", "seven() + N")
        .define("N", 1)
        .define("T", "int");
    assert_eq!(value(&rig, main.clone().link(library.clone()))?, 8);
    let compiled = library.compile(&rig.context)?;
    for n in [2, 3] {
        let twice = main.clone().define("N", n).link_compiled(&compiled).link_compiled(&compiled);
        assert_eq!(value(&rig, twice)?, 7 + n);
    }
    let both = main.clone().link_compiled(&compiled).compile(&rig.context)?;
    let program = Program::builder().link_compiled(&both).build(&rig.context)?;
    let (ours, theirs) = (program.kernel("ours")?, program.kernel("theirs")?);
    rig.run(&ours, 1, (0,))?;
    rig.run(&theirs, 1, (0_f32,))?;
    // NVIDIA describes nothing beside a kernel without parameters.
    if ours.checks_arguments() || !rig.device.supports("cl_nv_compiler_options") {
        refused(rig.run(&ours, 1, (0_f32,)), "`item` is `int`");
        refused(rig.run(&theirs, 1, (0,)), "`item` is `float`");
    }
    refused(main.link_compiled(&compiled).build(&rig.foreign_queue().0), "another context");
    Ok(())
}

#[test]
fn a_failed_compile_or_link_is_a_build_error() {
    let rig = Rig::new();
    let unit = |text: &str| Program::builder().source(text);
    let one = || unit("int one(void) { return 1; }");
    let error = unit("int f(void) { return missing_name; }").compile(&rig.context).unwrap_err();
    assert!(error.build_log().unwrap().contains("missing_name"), "{error:?}");
    let calls = unit("int two(void); kernel void put(global long* x) { *x = two(); }");
    fails(value(&rig, calls.link(one())), ErrorKind::Build, "");
}

#[test]
fn a_name_that_two_units_define_is_a_build_error() -> Outcome {
    let rig = Rig::new();
    let twice = |text: &str| {
        let other =
            Program::builder().source(text).source("int other(int x) { return VALUE + x; }");
        let expression = if text.contains("table") { "table[0]" } else { "one()" };
        let [main, other] = [Program::builder().source(text).source(PUT), other]
            .map(|it| it.define("VALUE", expression));
        value(&rig, main.link(other))
    };
    assert_eq!(twice("static int one(void) { return 1; }")?, 1);
    if rig.device.platform_info().name()? == "Oclgrind" {
        skip("two definitions of a name, on which Oclgrind's linker ends the process");
        return Ok(());
    }
    for text in ["int one(void) { return 1; }", "constant int table[] = {1};"] {
        match twice(text) {
            // It takes the first.
            Ok(1) if rig.device.platform_info().name()? == "rusticl" => {}
            outcome => fails(outcome, ErrorKind::Build, "did not"),
        }
    }
    Ok(())
}
