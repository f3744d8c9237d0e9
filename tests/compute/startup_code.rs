//! Sources with code that would run when the program is loaded.

use crate::*;
use cl_info::kernel::ProgramBuilder;
use cl_info::spec::DeviceType;

const KERNEL: &str = "kernel void one(global int* x) { *x = 1; }";
const REFUSAL: &str = "without a launch";

fn with_kernel(text: &str) -> ProgramBuilder {
    Program::builder().source(text).source(KERNEL)
}

/// A function with this attribute, which the optimiser cannot remove.
fn marked(attribute: &str) -> String {
    format!("{attribute} void early(void) {{ printf(\"early\\n\"); }}")
}

#[test]
fn a_constructor_is_refused_however_it_is_spelt() {
    let rig = Rig::new();
    let by_macro = marked("__attribute__((NAME))");
    for builder in [
        with_kernel(&marked("__attribute__((constructor))")),
        with_kernel(&marked("__attribute((noinline, __destructor__(101)))")),
        with_kernel(&marked("__attribute__((con\\\nstructor))")),
        with_kernel(&by_macro).options("-DNAME=constructor"),
        with_kernel(&by_macro).define("JOIN(a, b)", "a##b").define("NAME", "JOIN(const, ructor)"),
        with_kernel("#include \"a.h\"").header("a.h", marked("__attribute__((constructor))")),
        with_kernel("").link(Program::builder().source(marked("__attribute__((constructor))"))),
    ] {
        fails(builder.build(&rig.context), ErrorKind::Build, REFUSAL);
        fails(builder.compile(&rig.context), ErrorKind::Build, REFUSAL);
    }
}

#[test]
fn what_only_the_driver_can_see_is_refused_on_a_cpu() -> Outcome {
    let rig = Rig::new();
    let platform = rig.device.platform_info().name()?;
    if !rig.device.device_type()?.contains(DeviceType::CPU) || platform == "rusticl" {
        skip("this driver loads no code of a source's into the process");
        return Ok(());
    }
    let folder = tempfile::tempdir().unwrap();
    let constructor = marked("__attribute__((constructor))");
    std::fs::write(folder.path().join("early.h"), &constructor).unwrap();
    // Our reader takes this for false.
    let hidden = |text: &str| with_kernel(&format!("#ifdef __VERSION__\n{text}\n#endif"));
    let pragma = "#pragma clang attribute push(__attribute__((constructor)), apply_to = function)";
    let pasted = "#define JOIN(a, b) a##b\n__attribute__((JOIN(sec, tion)(\".init_array\"))) constant int n = 1;";
    let mut builders = vec![
        hidden(&constructor),
        hidden(&marked("#define JOIN(a, b) a##b\n__attribute__((JOIN(de, structor)))")),
        hidden("#include \"early.h\"").options(format!("-I{}", folder.path().display())),
        with_kernel(&format!("{pragma}\n{}\n#pragma clang attribute pop", marked(""))),
        with_kernel("__attribute__((section(\".init_array\"))) constant ulong address = 1;"),
        with_kernel(pasted),
        with_kernel(&format!("#undef section\n{pasted}")),
        with_kernel("constant int n ASM(\"llvm.global_ctors\") = 1;").options("-DASM=__asm__"),
        with_kernel("constant int n __asm__(\"llvm\\056used\") = 1;"),
    ];
    if platform == "Intel(R) OpenCL" {
        builders.push(with_kernel(&marked("[[gnu::constructor]]")));
        let global = "int start() { return printf(\"early\"); } int n = start();";
        builders.push(with_kernel(global).options("-cl-std=CLC++"));
        with_kernel("template<class T> T same(T x) { return x; } int n = 1;")
            .options("-cl-std=CLC++")
            .build(&rig.context)?;
    }
    if platform == "Portable Computing Language" {
        builders.push(with_kernel(
            "void* pick(void) { return 0; } void f(void) __attribute__((ifunc(\"pick\")));",
        ));
        builders.push(hidden(
            "void f(void) { __asm__ volatile(\".pushsection .init_array\\n.popsection\"); }",
        ));
        with_kernel("void f(void) { __asm__ volatile(\"\" ::: \"memory\"); }")
            .build(&rig.context)?;
    }
    for builder in builders {
        let outcome = builder.build(&rig.context);
        let is_refused = outcome.as_ref().is_err_and(|it| it.to_string().contains(REFUSAL));
        assert!(is_refused, "{builder:?} gave {outcome:?}");
    }
    Ok(())
}

#[test]
fn ordinary_uses_of_the_same_words_build() -> Outcome {
    let rig = Rig::new();
    let names =
        "\u{feff}int constructor(int section, int destructor) { return section + destructor; }";
    let options = "-cl-fast-relaxed-math -cl-denorms-are-zero -cl-std=CL1.2 -w";
    Program::from_source(&rig.context, &format!("{names}{KERNEL}"), options)?.kernel("one")?;
    for text in [
        "// __attribute__((constructor))\nconstant char text[] = \"__attribute__((destructor))\";",
        "#ifdef __NO_SUCH_DEVICE__\n__attribute__((constructor)) void f(void) { __asm__(\"a.b\"); }\n#endif",
        "#ifdef cl_khr_fp64\nfloat f(float section, int i, int func) { return section + i + func; }\n#endif",
    ] {
        with_kernel(text).build(&rig.context)?.kernel("one")?;
    }
    let mistaken = with_kernel("int f(int section) { return missing_name; }").build(&rig.context);
    let error = mistaken.unwrap_err().to_string();
    assert!(error.contains("missing_name") && !error.contains(REFUSAL), "{error}");
    Ok(())
}
