//! What a launch may ask of a device.

use crate::*;
use cl_info::{Grid, Local};

#[test]
fn own_and_given_local_memory_count_together() -> Outcome {
    let rig = Rig::new();
    let quarter = rig.device.local_mem_size()? as usize / 16;
    let source = format!(
        "kernel void k(global uint* x, local uint* given) {{ local uint own[{}];
            own[x[1]] = 1; given[0] = 2; barrier(CLK_LOCAL_MEM_FENCE); x[0] = own[x[2]] + given[0]; }}",
        2 * quarter
    );
    let (kernel, x) = (rig.kernel(&source, "k"), Buffer::<u32>::zeros(&rig.context, 3)?);
    let run = |kernel: &Kernel, len| rig.run(kernel, 1, (&x, Local::<u32>::new(len)));
    refused(run(&kernel, 3 * quarter), "the kernel itself declares");
    run(&kernel, quarter * 3 / 2)?;
    // The argument that is already set is not the kernel's own.
    // SAFETY: the handle is live, and no other thread has it.
    run(&unsafe { Kernel::from_raw(kernel.as_raw()) }?, quarter * 3 / 2)?;
    assert_eq!(x.to_vec(&rig.queue)?[0], 3);
    Ok(())
}

#[test]
fn too_much_own_local_memory_is_an_error() -> Outcome {
    let rig = Rig::new();
    let source = format!(
        "kernel void k(global uint* x) {{ local uint own[{}];
            own[x[1]] = 1; barrier(CLK_LOCAL_MEM_FENCE); x[0] = own[x[2]]; }}",
        rig.device.local_mem_size()? / 2
    );
    match Program::from_source(&rig.context, &source, "") {
        Ok(program) => {
            refused(rig.run(&program.kernel("k")?, 1, (&rig.counting(3),)), "local memory")
        }
        Err(error) => assert_eq!(error.kind(), ErrorKind::Build),
    }
    Ok(())
}

#[test]
fn own_local_memory_counts_however_the_program_came_about() -> Outcome {
    let rig = Rig::new();
    let half = rig.device.local_mem_size()? as usize / 8;
    let x = Buffer::<u32>::zeros(&rig.context, 3)?;
    // Only a compiler follows the second.
    for declaration in ["local uint own[HALF]", "enum { LEN = HALF }; uint local own[LEN]"] {
        let source = format!(
            "kernel void small(global uint* x, local uint* given) {{ given[x[1]] = 1; x[0] = given[x[2]]; }}
            kernel void k(global uint* x, local uint* given) {{ {declaration};
                own[x[1]] = 1; given[0] = 2; barrier(CLK_LOCAL_MEM_FENCE); x[0] = own[x[2]] + given[0]; }}"
        );
        let built = Program::from_source(&rig.context, &source, &format!("-DHALF={half}"))?;
        let check = |program: &Program| -> Outcome {
            let run = |name, len| rig.run(&program.kernel(name)?, 1, (&x, Local::<u32>::new(len)));
            refused(run("k", half * 3 / 2), "the kernel itself declares");
            run("small", half * 3 / 2)?;
            run("k", half / 2)?;
            assert_eq!(x.to_vec(&rig.queue)?[0], 3);
            Ok(())
        };
        check(&built)?;
        let binary = built.binary(&rig.device)?;
        // SAFETY: the binary is this driver's.
        check(&unsafe { Program::from_binary(&rig.context, &rig.device, &binary, "") }?)?;
    }
    Ok(())
}

#[test]
fn a_required_work_group_is_used_when_none_is_given() -> Outcome {
    let rig = Rig::new();
    let source = "__attribute__((reqd_work_group_size(4, 2, 1))) kernel void k(global uint* x) {
        if (get_global_id(0) + get_global_id(1) == 0) { x[0] = get_local_size(0); x[1] = get_local_size(1); } }";
    let built = Program::from_source(&rig.context, source, "")?;
    // SAFETY: the binary is this driver's.
    let loaded = unsafe {
        Program::from_binary(&rig.context, &rig.device, &built.binary(&rig.device)?, "")
    }?;
    for program in [built, loaded] {
        let (kernel, x) = (program.kernel("k")?, rig.counting(2));
        rig.run(&kernel, [8, 4], (&x,))?;
        assert_eq!(x.to_vec(&rig.queue)?, [4, 2]);
        refused(rig.run(&kernel, 8, (&x,)), "[4, 2, 1] that the source requires has more axes");
        let driver_refuses =
            |grid, words| fails(rig.run(&kernel, grid, (&x,)), ErrorKind::Driver, words);
        driver_refuses(
            Grid::new([8, 4]).local([2, 2]),
            "is not the [4, 2, 1] that the source requires",
        );
        driver_refuses(Grid::new([6, 4]), "[4, 2] does not divide the grid of [6, 4]");
    }
    Ok(())
}

#[test]
fn all_of_local_memory_can_be_asked_for() -> Outcome {
    let rig = Rig::new();
    let source = "kernel void k(global uint* x, local uint* given) {
        given[x[1]] = 7; barrier(CLK_LOCAL_MEM_FENCE); x[0] = given[x[1]]; }";
    // NVIDIA's driver takes one byte for itself.
    let (len, x) = (rig.device.local_mem_size()? as usize / 4 - 1, rig.counting(2));
    rig.run(&rig.kernel(source, "k"), 1, (&x, Local::<u32>::new(len)))?;
    assert_eq!(x.to_vec(&rig.queue)?[0], 7);
    Ok(())
}
