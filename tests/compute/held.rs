//! Arguments that a kernel holds, optional ones, device queues, and kernels that threads share.

use crate::*;
use cl_info::kernel::{Arg, Held};
use cl_info::memory::Access;
use cl_info::{DeviceQueue, Local};

const MIX: &str = "
typedef struct { uint parts[5]; } five;
kernel void mix_in(global uint* out, global const uint* extra, uint length, five big, local uint* room) {
    room[0] = length;
    out[0] = room[0] + big.parts[4] + (extra ? extra[1] : 1000);
}";

fn holding_all(rig: &Rig, out: &Buffer<u32>) -> Result<Kernel, Error> {
    let mut kernel = rig.kernel(MIX, "mix_in");
    kernel.set_arg("out", out)?.set_arg(1, rig.counting(2))?.set_arg("length", 10_u32)?;
    kernel.set_arg("big", [100_u32; 5])?.set_arg("room", Local::<u32>::new(1))?;
    Ok(kernel)
}

#[test]
fn held_arguments_stay_until_they_are_set_again() -> Outcome {
    let rig = Rig::new();
    let out = rig.counting(1);
    let mut kernel = holding_all(&rig, &out)?;
    let result = |kernel: &Kernel| rig.run(kernel, 1, Held).and_then(|()| out.to_vec(&rig.queue));
    assert_eq!(result(&kernel)?, [111]);
    assert_eq!(result(kernel.set_arg("length", 20_u32)?)?, [121]);
    assert_eq!(result(kernel.set_arg("big", [200_u32; 5])?)?, [221]);
    assert_eq!(result(kernel.set_arg("extra", None::<&Buffer<u32>>)?)?, [1220]);
    assert_eq!(result(kernel.set_arg("extra", Some(&rig.counting(2)))?)?, [221]);

    // A launch's own arguments are for that launch alone.
    rig.run(&kernel, 1, (Held, Held, 30_u32, [300_u32; 5], Held))?;
    assert_eq!(out.to_vec(&rig.queue)?, [331]);
    rig.run(&kernel, 1, (Held, Held, 30_u32, [400_u32; 5], Held))?;
    assert_eq!(out.to_vec(&rig.queue)?, [431]);
    assert_eq!(result(&kernel)?, [221]);

    let mut copy = kernel.try_clone()?;
    assert_eq!(result(copy.set_arg(2, 40_u32)?)?, [241]);
    assert_eq!(result(&kernel)?, [221]);
    Ok(())
}

/// After a few launches the driver is given each change at once, and a launch looks at none.
#[test]
fn changes_between_many_launches_arrive_and_a_mapping_is_still_noticed() -> Outcome {
    let rig = Rig::new();
    let source = "kernel void sum(global long* out, long a_long_name, long o_long_name, int3 v) {
        *out = a_long_name + 10 * o_long_name + v.z;
    }";
    let (mut kernel, zeros) = (rig.kernel(source, "sum"), || Buffer::<i64>::zeros(&rig.context, 1));
    let outs = [zeros()?, zeros()?];
    let mut values = (0, 0_i64, 0_i64, 0);
    kernel.set_arg(0, &outs[0])?.set_arg(1, 0_i64)?.set_arg(2, 0_i64)?.set_arg(3, [0; 3])?;
    for step in 0..90 {
        match step % 9 {
            0 | 4 => values.0 = 1 - values.0,
            1 | 5 => values.1 = -1 - values.1,
            2 => values.2 += 1,
            3 => {
                values.3 += 100;
                kernel.set_arg("v", [0, 0, values.3])?;
            }
            6 if step % 2 == 0 => rig.run(&kernel, 1, (Held, 7_i64, Held, Held))?,
            7 if step > 70 => _ = kernel.as_raw(),
            _ => {}
        }
        let out = &outs[values.0];
        kernel.set_arg("out", out)?.set_arg("a_long_name", values.1)?;
        kernel.set_arg("o_long_name", values.2)?;
        // SAFETY: it writes one element.
        let launch = || unsafe { kernel.launch(&rig.queue, 1, Held) };
        launch()?;
        assert_eq!(out.to_vec(&rig.queue)?, [values.1 + 10 * values.2 + i64::from(values.3)]);
        if step % 18 == 11 {
            let _mapped = out.map(&rig.queue, ..)?;
            refused(launch(), "is mapped");
        }
    }
    refused(kernel.set_arg("e_long_name", 0_i64), "no parameter `e_long_name`");
    Ok(())
}

#[test]
#[allow(clippy::needless_borrows_for_generic_args)]
fn an_option_is_its_buffer_or_null() -> Outcome {
    let rig = Rig::new();
    let (kernel, out, extra) = (rig.kernel(MIX, "mix_in"), rig.counting(1), rig.counting(2));
    let (big, room) = ([0_u32; 5], Local::<u32>::new(1));
    for (extra, expected) in [(Some(&extra), 6), (None, 1005), (Some(&extra), 6)] {
        rig.run(&kernel, 1, (&out, extra, 5_u32, big, room))?;
        assert_eq!(out.to_vec(&rig.queue)?, [expected]);
        let both = (Some(&*out), extra, 6_u32, big, room);
        rig.run(&kernel, 1, &both)?;
        assert_eq!(out.to_vec(&rig.queue)?, [expected + 1]);
    }
    refused(rig.run(&kernel, 1, (&out, &out, None::<&Buffer<u32>>, big, room)), "argument 2");
    Ok(())
}

#[test]
fn a_mistake_with_held_arguments_is_named() -> Outcome {
    let rig = Rig::new();
    let (out, mut kernel) = (rig.counting(1), rig.kernel(MIX, "mix_in"));
    kernel.set_arg("out", &out)?;
    refused(rig.run(&kernel, 1, Held), "kernel `mix_in`, argument 1: `extra` has not been set");
    refused(rig.run(&kernel, 1, (Held, &out, Held, Held, Held)), "`length` has not been set");
    refused(kernel.set_arg("len", 1_u32), "no parameter `len`, but out, extra, length, big, room");
    refused(kernel.set_arg(5, 1_u32), "it has 5 parameters, and none at 5");

    let mut kernel = holding_all(&rig, &out)?;
    refused(kernel.set_arg("length", 1_f32), "argument 2: expected `uint");
    refused(kernel.set_arg("big", [0_u32; 4]), "20 bytes in OpenCL C");
    refused(kernel.set_arg("extra", Some(&out.cast::<f32>()?)), "got `Buffer<f32>`");
    refused(
        kernel.set_arg("out", Buffer::<u32>::zeros(&rig.foreign_queue().0, 1)?),
        "another context",
    );
    rig.run(&kernel, 1, Held)?;
    let mapped = out.map(&rig.queue, ..)?;
    assert_eq!(mapped[0], 111);
    refused(rig.run(&kernel, 1, Held), "mapped");
    drop(mapped);
    refused(rig.run(kernel.set_arg("room", Local::<u32>::new(1 << 28))?, 1, Held), "local memory");
    Ok(())
}

#[test]
fn a_mapping_waits_for_a_launch_that_holds_its_buffer() -> Outcome {
    let rig = Rig::new();
    for queue in rig.queue_of_each_order() {
        let out = rig.counting(1);
        let mut kernel = holding_all(&rig, &out)?;
        for length in 0..20_u32 {
            // SAFETY: it writes the one element, and the mapping is on the same queue.
            unsafe { kernel.set_arg("length", length)?.launch(&queue, 1, Held) }?;
            assert_eq!(out.map(&queue, ..)?[0], 101 + length);
        }
    }
    Ok(())
}

#[test]
fn any_number_of_arguments_arrives() -> Outcome {
    let rig = Rig::new();
    let names = Vec::from_iter((0..100).map(|index| format!("a{index}")));
    let (parameters, sum) = (names.join(", uint "), names.join(" + "));
    let source =
        format!("kernel void sum(uint {parameters}, global uint* out) {{ *out = {sum}; }}");
    let (mut kernel, out, ones) = (rig.kernel(&source, "sum"), rig.counting(1), [1_u32; 100]);
    let mut listed = Vec::from_iter(ones.iter().map(|one| one as &dyn Arg));
    listed.push(&out);
    rig.run(&kernel, 1, &listed)?;
    assert_eq!(out.to_vec(&rig.queue)?, [100]);
    for (name, value) in names.iter().zip(0_u32..) {
        kernel.set_arg(name, value)?;
    }
    rig.run(kernel.set_arg(100, &out)?, 1, Held)?;
    assert_eq!(out.to_vec(&rig.queue)?, [4950]);
    Ok(())
}

#[test]
fn a_kernel_submits_to_the_device_queue_that_it_is_given() -> Outcome {
    let rig = Rig::new();
    let on_device = match DeviceQueue::builder(&rig.context, &rig.device).build() {
        Err(error) if rig.device.max_on_device_queues().unwrap_or(0) == 0 => {
            assert!(error.is_unsupported(), "{error}");
            skip("the device has no on-device queues");
            return Ok(());
        }
        built => built?,
    };
    let source = "kernel void parent(queue_t queue, global uint* out) {
        enqueue_kernel(queue, CLK_ENQUEUE_FLAGS_WAIT_KERNEL, ndrange_1D(4), ^{ out[get_global_id(0)] += 10; });
    }";
    let mut parent =
        Program::from_source(&rig.context, source, "-cl-std=CL2.0")?.kernel("parent")?;
    let out = rig.counting(4);
    refused(rig.run(&parent, 1, (&out, &out)), "expected `queue_t queue`");
    refused(rig.run(&parent, 1, (&on_device, &on_device)), "got `DeviceQueue`");
    rig.run(&parent, 1, (&on_device, &out))?;
    parent.set_arg("queue", on_device)?.set_arg("out", &out)?;
    let gate = cl_info::event::UserEvent::new(&rig.context)?;
    // SAFETY: there is one work-item of the child for each element.
    unsafe { parent.launch(rig.queue.after(&[&gate]), 1, Held) }?;
    drop(parent);
    gate.complete()?;
    assert_eq!(out.to_vec(&rig.queue)?, [20, 21, 22, 23]);
    Ok(())
}

#[test]
fn threads_launch_one_kernel_with_their_own_arguments() -> Outcome {
    const ADD: &str =
        "kernel void add(global uint* sum, uint a, uint times) { *sum += a * times; }";
    let rig = Rig::new();
    for is_exposed in [false, true] {
        let mut kernel = rig.kernel(ADD, "add");
        kernel.set_arg("times", 2_u32)?;
        assert!(!is_exposed || !kernel.as_raw().is_null());
        let (kernel, start) = (&kernel, &std::sync::Barrier::new(8));
        let work = Vec::from_iter((0..8).map(|_| (rig.second_queue(), rig.counting(1))));
        std::thread::scope(|scope| {
            for (thread, (queue, sum)) in (0_u32..).zip(&work) {
                scope.spawn(move || {
                    start.wait();
                    for step in 0..100 {
                        // SAFETY: it touches the one element.
                        unsafe { kernel.launch(queue, 1, (sum, thread + step, Held)) }.unwrap();
                    }
                    assert_eq!(sum.to_vec(queue).unwrap(), [2 * (100 * thread + 4950)]);
                });
            }
        });
    }
    Ok(())
}

#[test]
fn an_argument_like_the_last_is_still_checked() -> Outcome {
    let rig = Rig::new();
    let kernel = rig.kernel("kernel void put(global uint* out, uint x) { *out = x; }", "put");
    let (first, second) = (rig.counting(1), rig.counting(1));
    let foreign = Buffer::<u32>::zeros(&rig.foreign_queue().0, 1)?;
    let read_only = Buffer::<u32>::builder(&rig.context).access(Access::ReadOnly).zeros(1)?;
    for (value, (wrong, words)) in
        (1_u32..).zip([(&foreign, "another context"), (&read_only, "read-only")])
    {
        rig.run(&kernel, 1, (&first, value))?;
        // The second refusal must not take the first for a success.
        (0..2).for_each(|_| refused(rig.run(&kernel, 1, (wrong, value)), words));
        rig.run(&kernel, 1, (&second, value + 10))?;
        assert_eq!(
            [first.to_vec(&rig.queue)?, second.to_vec(&rig.queue)?],
            [[value], [value + 10]]
        );
    }
    let mapped = second.map(&rig.queue, ..)?;
    refused(rig.run(&kernel, 1, (&second, 1_u32)), "mapped");
    refused(rig.run(&kernel, 1, (&first, 1_f32)), "argument 1");
    assert_eq!(*mapped, [12]);
    Ok(())
}
