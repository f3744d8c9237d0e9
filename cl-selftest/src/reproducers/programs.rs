//! Compilers, linkers, and what they say of a kernel.

use super::rig::{Outcome, Rig, Stop, require};
use cl_info::environment::{CacheSettings, ProgramCache};
use cl_info::{Buffer, CheckedKernel, ErrorKind, Grid, Program};

const PUT: &str = "kernel void put(global uint* x) { *x = 7; }";

/// What the program's kernel `put` writes.
pub fn value(rig: &Rig, program: &Program) -> Outcome<u32> {
    let out = rig.counting(1)?;
    // SAFETY: every `put` writes one element.
    unsafe { rig.launch(&program.kernel("put")?, (&out,)) }?;
    Ok(out.to_vec(&rig.queue)?[0])
}

pub fn use_most_local_memory(rig: &Rig) -> Outcome {
    use_local_memory(rig, rig.device.local_mem_size()? / 4 * 5 / 8)
}

/// The build or the launch may give any error, but the process must live.
pub fn use_too_much_local_memory(rig: &Rig) -> Outcome {
    let outcome = use_local_memory(rig, rig.device.local_mem_size()? / 2);
    assert!(outcome.is_err(), "a kernel with twice the device's local memory was not refused");
    Ok(())
}

fn use_local_memory(rig: &Rig, len: u64) -> Outcome {
    let source = format!(
        "kernel void k(global uint* x) {{ local uint own[{len}];
            own[x[1]] = 7; barrier(CLK_LOCAL_MEM_FENCE); x[0] = own[x[2]]; }}"
    );
    let out = Buffer::<u32>::zeros(&rig.context, 3)?;
    // SAFETY: the buffer has three elements, and both indices are 0.
    unsafe { rig.launch(&rig.build(&source)?.kernel("k")?, (&out,)) }?;
    assert_eq!(out.to_vec(&rig.queue)?[0], 7);
    Ok(())
}

fn checked(rig: &Rig, source: &str) -> Outcome<CheckedKernel> {
    let cache = ProgramCache::new(&rig.context, &rig.device, CacheSettings::in_memory())?;
    Ok(cache.checked_program(source, "")?.kernel("k")?)
}

pub fn wait_on_a_small_stack(rig: &Rig) -> Outcome {
    let source = "kernel void k(global uint* x) { uint own[1 << 14]; own[x[0]] = 7; x[1 + get_global_id(0)] = own[x[0]]; }";
    let (kernel, x) = (checked(rig, source)?, Buffer::<u32>::zeros(&rig.context, 65)?);
    let run = || {
        kernel
            .launch(&rig.queue, Grid::new([64]).local([16]), (&x,))
            .and_then(|()| rig.queue.finish())
    };
    // Some drivers compile at the first launch, on the caller's stack.
    run()?;
    let small = std::thread::Builder::new().stack_size(512 << 10);
    std::thread::scope(|scope| {
        small.spawn_scoped(scope, || (0..50).try_for_each(|_| run())).unwrap().join().unwrap()
    })?;
    assert_eq!(x.to_vec(&rig.queue)?[64], 7);
    Ok(())
}

/// The loop may go on too long, but the guard behind the buffer must stay as it is.
pub fn leave_loop_by_its_first_exit(rig: &Rig) -> Outcome {
    let source =
        "kernel void k(global uint* x, int n) { for (long j = 0; j < n && j < 20; j++) x[j] = 0; }";
    let (kernel, whole) = (checked(rig, source)?, rig.counting(20)?);
    kernel.launch(&rig.queue, 1, (&whole.sub_buffer(..5)?, 5))?;
    rig.queue.finish().or_else(|error| {
        if error.kind() == ErrorKind::KernelFault { Ok(()) } else { Err(error) }
    })?;
    let mut guard = [0; 15];
    whole.read(&rig.queue, 5, &mut guard)?;
    assert!(!guard.contains(&0), "a checked kernel wrote behind its buffer");
    Ok(())
}

pub fn launch_at_far_offset(rig: &Rig) -> Outcome {
    let source = "kernel void k(global uint* x) { *x = get_global_id(0) >> 16 >> 15; }";
    let (kernel, out) = (rig.build(source)?.kernel("k")?, rig.counting(1)?);
    // SAFETY: the buffer has the one element.
    match unsafe { kernel.launch(&rig.queue, cl_info::Grid::new([1]).offset([1 << 31]), (&out,)) } {
        Err(error) if error.kind() == ErrorKind::Unsupported => return Ok(()),
        outcome => outcome?,
    };
    assert_eq!(out.to_vec(&rig.queue)?, [1]);
    Ok(())
}

pub fn pass_packed_struct(rig: &Rig) -> Outcome {
    let source = "typedef struct __attribute__((packed)) { char a; uint b; } odd;
        kernel void k(global uint* x, odd s) { *x = s.b; }";
    let (out, mut odd) = (rig.counting(1)?, [7_u8; 5]);
    odd[1..].copy_from_slice(&9_u32.to_ne_bytes());
    // SAFETY: the buffer has the one element.
    unsafe { rig.launch(&rig.build(source)?.kernel("k")?, (&out, odd)) }?;
    assert_eq!(out.to_vec(&rig.queue)?, [9]);
    Ok(())
}

pub fn pass_aligned_struct(rig: &Rig) -> Outcome {
    // The first struct takes the second off its alignment on a stack.
    let source = "typedef struct { uint a[5]; } plain;
        typedef struct __attribute__((aligned(32))) { uint a[8]; } raised;
        kernel void k(global uint* x, plain p, raised r, uint last) {
            x[0] = p.a[4]; x[1] = r.a[0]; x[2] = r.a[7]; x[3] = last;
        }";
    let (out, plain, raised) = (rig.counting(4)?, [5_u32; 5], [6_u32, 0, 0, 0, 0, 0, 0, 7]);
    // SAFETY: the buffer has the four elements.
    unsafe { rig.launch(&rig.build(source)?.kernel("k")?, (&out, plain, raised, 8_u32)) }?;
    assert_eq!(out.to_vec(&rig.queue)?, [5, 6, 7, 8]);
    Ok(())
}

pub fn lay_out_vectors(rig: &Rig) -> Outcome {
    let source = "typedef struct { char a; float16 b; } wide;
        kernel void put(global uint* x) { *x = sizeof(wide); }";
    assert_eq!(value(rig, &rig.build(source)?)?, 128, "a vector is aligned to its size");
    Ok(())
}

pub fn pass_unknown_option_with_value(rig: &Rig) -> Outcome {
    for options in ["-cl-nv-opt-level 2", "-s put.cl", "-target word"] {
        match Program::from_source(&rig.context, PUT, options) {
            Err(refusal) if refusal.kind() == ErrorKind::Build => {}
            built => drop(built?),
        }
    }
    Ok(())
}

pub fn fail_after_line_directive(rig: &Rig) -> Outcome {
    let source = "#line 7041\nkernel void put(global uint* x) { *x = undeclared; }";
    let error = Program::from_source(&rig.context, source, "").expect_err("the source is wrong");
    assert!(error.build_log().is_some_and(|log| log.contains("7041")), "{error}");
    Ok(())
}

pub fn overrun_after_line_directive(rig: &Rig) -> Outcome {
    require(rig.device.name()?.contains("Oclgrind"), "only Oclgrind reports an invalid access")?;
    let path = rig.process.folder.join("reports");
    // SAFETY: the process is this reproducer's own, and Oclgrind has no thread at work. It reads the
    // variable for each new context.
    unsafe { std::env::set_var("OCLGRIND_LOG", &path) };
    let rig = Rig::on(rig.device.clone(), rig.process.clone())?;
    let source = "#line 1 \"a.cl\"\nkernel void k(global uint* x) {\n  x[9] = 7;\n}";
    // SAFETY: Oclgrind leaves the invalid access out.
    unsafe { rig.launch(&rig.build(source)?.kernel("k")?, (&rig.counting(1)?,)) }?;
    rig.queue.finish()?;
    let reports = std::fs::read_to_string(path).expect("Oclgrind makes its log");
    assert!(reports.contains("x[9] = 7;"), "{reports}");
    Ok(())
}

pub fn limit_registers(rig: &Rig) -> Outcome {
    require(rig.device.supports("cl_nv_compiler_options"), "the device has no NVIDIA options")?;
    let program = Program::from_source(&rig.context, PUT, "-cl-nv-maxrregcount 32")?;
    assert_eq!(value(rig, &program)?, 7);
    Ok(())
}

pub fn pass_option_with_quotes(rig: &Rig) -> Outcome {
    let source = "kernel void put(global uint* x) { *x = VALUE; }";
    match Program::from_source(&rig.context, source, "-DVALUE=\"3 + 4\"") {
        // OpenCL does not say what quotes mean, so a compiler may refuse them.
        Err(refusal) if refusal.kind() == ErrorKind::Build => {
            return Err(Stop::Skipped("the compiler takes no quotes inside an option".to_owned()));
        }
        built => assert_eq!(value(rig, &built?)?, 7),
    }
    Ok(())
}

pub fn build_kernel_without_parameters(rig: &Rig) -> Outcome {
    let program = rig.build(&format!("{PUT}\nkernel void idle(void) {{}}"))?;
    assert_eq!(program.kernel("idle")?.num_args()?, 0);
    assert_eq!(value(rig, &program)?, 7);
    Ok(())
}

/// One part has a signed addition, which needs a later SPIR-V than the other.
pub fn link_two_parts(rig: &Rig) -> Outcome {
    let library = Program::builder().source("int three(void) { return 3; }");
    let main = "int three(void); kernel void put(global uint* x) { *x = three() + 4; }";
    let program = Program::builder().source(main).link(library).build(&rig.context)?;
    assert_eq!(value(rig, &program)?, 7);
    Ok(())
}

pub fn ask_program_without_kernels(rig: &Rig) -> Outcome {
    for source in ["int helper(void) { return 1; }", ""] {
        let program = match Program::from_source(&rig.context, source, "") {
            // A driver need not take an empty text.
            Err(_) if source.is_empty() => break,
            built => built?,
        };
        assert_eq!(program.num_kernels()?, 0);
        // Nor need it have a binary. It must only survive the question.
        let _ = program.binary(&rig.device);
    }
    Ok(())
}
