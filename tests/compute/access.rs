//! A buffer's access, against what its parameter allows.

use crate::*;
use cl_info::kernel::{Arg, Held};
use cl_info::memory::Access;

const SOURCE: &str = "
typedef const uint fixed;
typedef global const uint* input;
kernel void sum(global uint* out, global const uint* a, constant uint* b, global fixed* c, input d,
                global uint* const restrict e) {
    *e = *out = *a + *b + *c + *d;
}";

#[test]
fn a_buffer_is_refused_where_the_kernel_could_only_use_it_against_its_access() -> Outcome {
    let rig = Rig::new();
    let with = |access| Buffer::builder(&rig.context).access(access).from_slice(&[1_u32]);
    let (input, output) = (with(Access::ReadOnly)?, with(Access::WriteOnly)?);
    let mut kernel = rig.kernel(SOURCE, "sum");
    let right: [&dyn Arg; 6] = [&output, &input, &input, &input, &input, &output];
    for at in 0..right.len() {
        rig.run(&kernel, 1, right)?;
        let (mut wrong, writes) = (right, at % 5 == 0);
        wrong[at] = if writes { &input } else { &output };
        let kind = if writes { "read-only" } else { "write-only" };
        refused(rig.run(&kernel, 1, wrong), &format!("argument {at}: the buffer is {kind}"));
    }
    assert_eq!(output.to_vec(&rig.queue)?, [4]);
    refused(kernel.set_arg("out", &input), "may write it: make the pointer `const`");
    refused(kernel.set_arg("a", output.sub_buffer(..)?), "`global const uint* a` can only read it");
    kernel.set_arg("out", &*input)?;
    Ok(())
}

#[test]
fn a_launch_reads_what_is_mapped_for_reading() -> Outcome {
    let rig = Rig::new();
    let (mut kernel, x, out) = (rig.kernel(SOURCE, "sum"), rig.counting(2), rig.counting(1));
    x.write(&rig.queue, 0, &[5])?;
    let mapped = x.map(&rig.queue, ..)?;
    for (name, buffer) in
        ["out", "a", "b", "c", "d", "e"].into_iter().zip([&out, &x, &x, &x, &x, &out])
    {
        kernel.set_arg(name, buffer)?;
    }
    rig.run(&kernel, 1, Held)?;
    assert_eq!(out.to_vec(&rig.queue)?, [4 * mapped[0]]);
    refused(rig.run(kernel.set_arg("e", &x)?, 1, Held), "mapped");
    Ok(())
}
