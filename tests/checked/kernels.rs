//! What the checks do to kernels: nothing to right ones, and a fault for each kind of mistake.

use crate::{Outcome, environment};
use cl_info::{Buffer, ErrorKind, Grid};

const ITEMS: usize = 64;

fn group() -> Grid {
    Grid::new([ITEMS]).local([ITEMS])
}

#[test]
fn right_kernels_give_the_same_bytes() -> Outcome {
    let (env, source) = (environment(), include_str!("right.cl"));
    let (original, checked) = (env.program(source, "")?, env.checked_program(source, "")?);
    let (queue, input) = (env.queue(), env.buffer(&Vec::from_iter(0..ITEMS as i32))?);
    assert_eq!(checked.kernel_names().count(), original.num_kernels()?);
    for name in checked.kernel_names() {
        let expected = Buffer::<i32>::zeros(env.context(), ITEMS)?;
        // SAFETY: these kernels have no mistake.
        unsafe { original.kernel(name)?.launch(queue, group(), (&expected, &input, 64)) }?;
        let kernel = checked.kernel(name)?;
        for kernel in [&kernel, &kernel.with_every_check()?] {
            let out = Buffer::<i32>::zeros(env.context(), ITEMS)?;
            kernel.launch(queue, group(), (&out, &input, 64))?;
            assert_eq!(out.to_vec(queue)?, expected.to_vec(queue)?, "{name}");
        }
    }
    Ok(())
}

#[test]
fn each_mistake_is_named_and_harms_nothing() -> Outcome {
    let (env, source) = (environment(), include_str!("wrong.cl"));
    let (program, queue) = (env.checked_program(source, "")?, env.queue());
    let input = env.buffer(&Vec::from_iter(0..ITEMS as i32))?;
    let guard = env.device().mem_base_addr_align()? as usize / 8;
    let mut tested = 0;
    for (line, text) in (1..).zip(source.lines()) {
        let Some((name, expected)) = text
            .split_once("KERNEL(")
            .and_then(|(_, rest)| Some((rest.split_once(')')?.0, rest.split_once("} // ")?.1)))
        else {
            continue;
        };
        let whole = Buffer::<i32>::zeros(env.context(), 2 * guard + ITEMS)?;
        let out = whole.sub_buffer(guard..guard + ITEMS)?;
        program.kernel(name)?.launch(queue, group(), (&out, &input, 64))?;
        match (out.to_vec(queue), expected.parse::<i32>()) {
            (Ok(values), Ok(value)) => assert_eq!(values, [value; ITEMS], "{name}"),
            (Err(error), Err(_)) => {
                let message = error.to_string();
                assert_eq!(error.kind(), ErrorKind::KernelFault, "{message}");
                assert!(
                    message.starts_with(&format!("<source>:{line}: "))
                        && message.contains(expected),
                    "{name}: {message}"
                );
            }
            (outcome, _) => panic!("{name} gave {outcome:?}, and not {expected}"),
        }
        for start in [0, guard + ITEMS] {
            let mut around = vec![1; guard];
            whole.read(queue, start, &mut around)?;
            assert_eq!(around, vec![0; guard], "{name}");
        }
        tested += 1;
    }
    assert_eq!(tested, program.kernel_names().count());
    Ok(())
}

#[test]
fn the_compilers_own_macros_choose_the_same_branch() -> Outcome {
    let source = "kernel void k(global int* out) {
            out[0] = __OPENCL_VERSION__ + __OPENCL_C_VERSION__;
        #if defined(cl_khr_3d_image_writes) || defined(__NV_CL_C_VERSION)
            out[0] += 1000;
        #endif
        #ifdef cl_no_such_extension
            out[0] = 0;
        #endif
        }";
    let env = environment();
    let (expected, out) = (env.buffer(&[0])?, env.buffer(&[0])?);
    // SAFETY: it writes one element.
    unsafe { env.program(source, "")?.kernel("k")?.launch(env.queue(), 1, (&expected,)) }?;
    env.checked_program(source, "")?.kernel("k")?.launch(env.queue(), 1, (&out,))?;
    assert_eq!(out.to_vec(env.queue())?, expected.to_vec(env.queue())?);
    Ok(())
}

#[test]
fn sub_groups_exchange_values() -> Outcome {
    let env = environment();
    if !env.device().extensions()?.contains("cl_khr_subgroup_shuffle")
        || crate::device::driver_is(&["pocl", "pocl7", "rusticl", "strict"])
    {
        crate::skip::skip("the device has no sub-group shuffles of its own");
        return Ok(());
    }
    let source = "kernel void k(global int* out) {
            int own = get_sub_group_local_id();
            if (get_sub_group_id() > 0) return;
            out[own] = sub_group_broadcast(own, 1) + (sub_group_shuffle_xor(own, 1) ^ own) + sub_group_reduce_min(own + 5);
            out[own] += sub_group_shuffle(0, 1000);
        }";
    let out = env.buffer(&[7; 64])?;
    env.checked_program(source, "-cl-std=CL3.0")?.kernel("k")?.launch(
        env.queue(),
        group(),
        (&out,),
    )?;
    assert_eq!(out.to_vec(env.queue())?, [7; 64]);
    Ok(())
}

#[test]
fn each_work_item_has_its_own_struct_argument() -> Outcome {
    let source = "typedef struct { int table[8]; } eight;
        kernel void k(global int* out, eight own, int n) {
            int i = get_global_id(0);
            out[i + own.table[0]] = 1;
            own.table[n % 5] = 100;
            out[i] += own.table[i % 7];
        }";
    let env = environment();
    let (kernel, out) = (env.checked_program(source, "")?.kernel("k")?, env.buffer(&[0; 8])?);
    kernel.launch(env.queue(), Grid::new([8]).local([4]), (&out, [0_i32; 8], 5))?;
    assert_eq!(out.to_vec(env.queue())?, [101, 1, 1, 1, 1, 1, 1, 101]);
    Ok(())
}
