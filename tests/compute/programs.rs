#[path = "builder.rs"]
mod builder;
#[path = "startup_code.rs"]
mod startup_code;

use crate::*;

const PUT: &str = "kernel void put(global uint* out, uint value) { *out = value; }";

fn puts(rig: &Rig, program: &Program) -> Outcome {
    let (put, out) = (program.kernel("put")?, rig.counting(1));
    rig.run(&put, 1, (&out, 42_u32))?;
    assert_eq!(out.to_vec(&rig.queue)?, [42]);
    refused(rig.run(&put, 1, (&out,)), "expected 2 arguments");
    Ok(())
}

#[test]
fn a_build_error_shows_the_log_with_the_users_line() {
    let rig = Rig::new();
    let source = format!("kernel void broken() {{{}missing_name = 1;\n}}", "\n".repeat(36));
    let error = Program::from_source(&rig.context, &source, "").unwrap_err();
    let log = error.to_string();
    assert_eq!(error.kind(), ErrorKind::Build);
    assert!(
        log.contains("missing_name") && (log.contains(":37:") || log.contains("(37)")),
        "{log}"
    );
    let alone = error.build_log().unwrap();
    assert!(alone.contains("missing_name") && !alone.contains("did not build"), "{alone}");
    assert_eq!(Program::from_source(&rig.context, "\0", "").unwrap_err().build_log(), None);
}

#[test]
fn bad_text_never_reaches_the_compiler() {
    let rig = Rig::new();
    let build = |source, options| Program::from_source(&rig.context, source, options);
    refused(build("\n\n\0", ""), "NUL character on line 3");
    refused(build(PUT, "-DA=\0"), "NUL");
    refused(build(PUT, "-DA=1 -D "), "needs a value");
    refused(build(PUT, "-I"), "needs a value");
    refused(build(PUT, "-DA = 1"), "`=` in the build options is no option");
    refused(build(PUT, "-w -"), "`-` in the build options is no option");
    refused(build(PUT, "-I \"a b"), "quote");
    fails(build(PUT, "-no-such-option"), ErrorKind::Build, "-no-such-option");
}

#[test]
fn options_may_span_lines() -> Outcome {
    let rig = Rig::new();
    let source = "kernel void put(global T* out, T value) { *out = value + N; }";
    puts(&rig, &Program::from_source(&rig.context, source, "\n\t-D T=uint\r\n\t-DN=0\n")?)
}

#[test]
fn a_missing_kernel_lists_the_others() -> Outcome {
    let rig = Rig::new();
    let program = Program::from_source(&rig.context, PUT, "")?;
    refused(program.kernel("get"), "no kernel \"get\": it has put");
    refused(program.kernel("put\0"), "no kernel");
    refused(program.kernel(""), "no kernel");
    Ok(())
}

#[test]
fn a_binary_loads_and_runs() -> Outcome {
    let rig = Rig::new();
    let binary = Program::from_source(&rig.context, PUT, "")?.binary(&rig.device)?;
    // SAFETY: the binary is this driver's, and an empty one is refused.
    let load = |binary| unsafe { Program::from_binary(&rig.context, &rig.device, binary, "") };
    refused(load(&[]), "empty");
    puts(&rig, &load(&binary)?)
}

/// `PUT` as SPIR-V 1.0, for 64-bit addresses.
fn put_module() -> Vec<u8> {
    let (void, uint, pointer, signature, put, out, value, label) = (1, 2, 3, 4, 5, 6, 7, 8);
    let instructions: [(u32, &[u32]); 15] = [
        (17, &[4]),                                     // Capability Addresses
        (17, &[6]),                                     // Capability Kernel
        (14, &[2, 2]),                                  // MemoryModel Physical64 OpenCL
        (15, &[6, put, u32::from_le_bytes(*b"put\0")]), // EntryPoint Kernel
        (19, &[void]),                                  // TypeVoid
        (21, &[uint, 32, 0]),                           // TypeInt
        (32, &[pointer, 5, uint]),                      // TypePointer CrossWorkgroup
        (33, &[signature, void, pointer, uint]),        // TypeFunction
        (54, &[void, put, 0, signature]),               // Function
        (55, &[pointer, out]),                          // FunctionParameter
        (55, &[uint, value]),                           // FunctionParameter
        (248, &[label]),                                // Label
        (62, &[out, value]),                            // Store
        (253, &[]),                                     // Return
        (56, &[]),                                      // FunctionEnd
    ];
    let mut words = vec![0x0723_0203, 0x0001_0000, 0, label + 1, 0];
    for (opcode, operands) in instructions {
        words.push((operands.len() as u32 + 1) << 16 | opcode);
        words.extend(operands);
    }
    words.into_iter().flat_map(u32::to_le_bytes).collect()
}

#[test]
fn spirv_runs_or_is_unsupported() -> Outcome {
    let rig = Rig::new();
    // SAFETY: the module is valid, and what is not a module is refused.
    let load = |il: &[u8]| unsafe { Program::from_il(&rig.context, il, "") };
    for junk in [&[][..], PUT.as_bytes(), &put_module()[..16], &put_module()[..41]] {
        refused(load(junk), "expected a SPIR-V module");
    }
    if rig.device.il_version().is_ok_and(|versions| !versions.is_empty()) {
        return puts(&rig, &load(&put_module())?);
    }
    fails(load(&put_module()), ErrorKind::Unsupported, "SPIR-V");
    skip("the device takes no SPIR-V");
    Ok(())
}

#[test]
fn a_kernel_moves_to_another_thread_and_outlives_its_program() -> Outcome {
    let rig = Rig::new();
    let (put, out, queue) = (rig.kernel(PUT, "put"), rig.counting(1), rig.second_queue());
    let thread = std::thread::spawn(move || {
        // SAFETY: the kernel writes the one element.
        unsafe { put.launch(&queue, 1, (&out, 5_u32)) }?;
        drop(put);
        out.to_vec(&queue)
    });
    assert_eq!(thread.join().unwrap()?, [5]);
    Ok(())
}

#[test]
fn odd_text_builds_or_is_an_error() -> Outcome {
    let rig = Rig::new();
    let long = "x".repeat(20_000);
    let options = [
        format!("-DLONG={long}"),
        format!("-I \"{long} y\""),
        format!("-{long}"),
        "-DA=1 ".repeat(2000),
        "-DA=\"é b\"".to_owned(),
        "\"\"".to_owned(),
        "-".to_owned(),
        "-D=".to_owned(),
        "-cl-std=".to_owned(),
        "-cl-std=CL9.9".to_owned(),
        "-x".to_owned(),
        "-DA=\\\"s\\\"".to_owned(),
        "\"-DA=a b\"".to_owned(),
        "-I\"a b\"".to_owned(),
        "-D A=\"a b\"".to_owned(),
    ];
    for options in options {
        match Program::from_source(&rig.context, PUT, &options) {
            Ok(program) => assert_eq!(program.kernel("put")?.num_args()?, 2),
            Err(error) => assert!(error.kind() != ErrorKind::Driver, "{error}"),
        }
    }
    assert!(
        Program::from_source(&rig.context, "", "").and_then(|empty| empty.kernel("put")).is_err()
    );
    Ok(())
}

/// NVIDIA's driver crashes if asked for the names.
#[test]
fn a_program_may_have_no_kernels() -> Outcome {
    let rig = Rig::new();
    let program = Program::from_source(&rig.context, "int helper(void) { return 1; }", "")?;
    assert_eq!((program.num_kernels()?, program.kernel_names()?), (0, Vec::new()));
    refused(program.kernel("helper"), "it has none");
    let sizes = program.binary_sizes()?;
    assert_eq!(program.get(cl_info::spec::program::BINARY_SIZES)?, sizes);
    match program.binary(&rig.device) {
        Ok(binary) => assert_eq!(sizes, [binary.len()]),
        refusal => fails(refusal, ErrorKind::Unsupported, "without kernels"),
    }
    Ok(())
}

#[test]
fn an_option_with_a_separate_value_is_the_compilers_to_judge() -> Outcome {
    let rig = Rig::new();
    for options in [
        "-cl-nv-maxrregcount 32",
        "-cl-nv-opt-level 2 -w",
        "-cl-intel-reqd-eu-thread-count 4",
        "-s put.cl",
        "-Xclang word",
        "-target word",
        "-iquote folder",
        "-idirafter folder",
        "-isystem folder",
    ] {
        match Program::from_source(&rig.context, PUT, options) {
            Ok(program) => puts(&rig, &program)?,
            refusal => fails(refusal, ErrorKind::Build, options),
        }
    }
    if rig.device.supports("cl_nv_compiler_options") {
        puts(&rig, &Program::from_source(&rig.context, PUT, "-cl-nv-maxrregcount 32")?)?;
    }
    for options in ["-cl-nv-maxrregcount 32 64", "-cl-nv-maxrregcount=32 64", "-cl-mad-enable 64"] {
        refused(Program::from_source(&rig.context, PUT, options), "`64` in the build options");
    }
    Ok(())
}

#[test]
fn a_call_to_an_undefined_function_is_a_build_error() {
    let rig = Rig::new();
    if rig.device.platform_info().name().unwrap() == "Oclgrind" {
        return skip("Oclgrind builds such a kernel, and then denies that it exists");
    }
    let source = "int absent(int x); kernel void k(global int* x) { *x = absent(*x); }";
    let made = Program::from_source(&rig.context, source, "").and_then(|it| it.kernel("k"));
    fails(made, ErrorKind::Build, "absent");
}

#[test]
fn deeply_nested_source_does_not_overflow_the_callers_stack() -> Outcome {
    let rig = Rig::new();
    let branches =
        String::from_iter((100..700).map(|n| format!("if (value == {n}) *out = {}; else ", 3 * n)));
    let chain =
        format!("kernel void put(global uint* out, uint value) {{ {branches} *out = value; }}");
    // A short text, whose macros give 4,096 operators.
    let operators = "#define A(x) x x x x x x x x\n#define MANY A(A(A(A(~))))
        kernel void put(global uint* out, uint value) { *out = MANY value; }";
    let brackets = format!("enum {{ DEEP = {}1{} }}; {PUT}", "(".repeat(120), ")".repeat(120));
    for source in [&chain, operators, &brackets] {
        let (context, device) = (&rig.context, &rig.device);
        let make = || {
            let built = Program::from_source(context, source, "")?;
            let compiled = Program::builder().source(source).compile(context)?;
            Program::builder().link_compiled(&compiled).build(context)?;
            // SAFETY: the binary is this driver's.
            let loaded =
                unsafe { Program::from_binary(context, device, &built.binary(device)?, "") }?;
            loaded.kernel("put").and(built.kernel("put"))?.program()
        };
        let small = std::thread::Builder::new().stack_size(256 << 10);
        let program = std::thread::scope(|scope| small.spawn_scoped(scope, make).unwrap().join());
        let program = program.unwrap()?;
        if source == chain && rig.device.platform_info().name()? == "rusticl" {
            skip("running the chain, since llvmpipe ignores conditions more than 80 deep");
        } else {
            puts(&rig, &program)?;
        }
    }
    Ok(())
}
