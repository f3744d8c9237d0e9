//! Objects dropped while a launch that uses them is still waiting.

use crate::images::FLOATS;
use crate::*;
use cl_info::event::UserEvent;
use cl_info::memory::ImageDesc;
use cl_info::spec::{AddressingMode, FilterMode};
use cl_info::{Image, Sampler};

/// Gives 0 under `CLAMP`, and the image's only red plus `offset` under `CLAMP_TO_EDGE`.
const PEEK: &str = "
kernel void peek(read_only image2d_t from, sampler_t how, global float* offset, global float* to, uint at) {
    float red = read_imagef(from, how, (int2)(1, 0)).x;
    to[at] = red == 0 ? 0 : red + *offset;
}";

const MODES: [AddressingMode; 2] = [AddressingMode::CLAMP, AddressingMode::CLAMP_TO_EDGE];

fn sampler(rig: &Rig, turn: usize) -> Result<Sampler, Error> {
    Sampler::new(&rig.context, MODES[turn % 2], FilterMode::NEAREST)
}

fn image(rig: &Rig, red: f32) -> Result<Image, Error> {
    Image::from_slice(&rig.context, ImageDesc::new_2d(FLOATS, 1, 1), &[[red; 4]])
}

/// PoCL does not retain samplers. Each new object takes the memory of the one before, if that is free.
#[test]
fn arguments_and_the_kernel_may_be_dropped_before_the_launch_runs() -> Outcome {
    const LAUNCHES: usize = 30;
    let rig = Rig::new();
    let (peek, to) = (rig.kernel(PEEK, "peek"), Buffer::<f32>::zeros(&rig.context, LAUNCHES)?);
    let gate = UserEvent::new(&rig.context)?;
    for turn in 0..LAUNCHES {
        let (from, how) = (image(&rig, 100.0)?, sampler(&rig, turn)?);
        let offset = Buffer::from_slice(&rig.context, &[turn as f32])?;
        let arguments = (&from, &how, &offset, &to, turn as u32);
        // SAFETY: `to` has an element for each launch.
        unsafe { peek.launch(rig.queue.after(&[&gate]), 1, arguments) }?;
    }
    drop(peek);
    let _others = (0..LAUNCHES).map(|_| sampler(&rig, 0)).collect::<Result<Vec<_>, _>>()?;
    gate.complete()?;
    let expected: Vec<f32> = (0..LAUNCHES).map(|turn| (turn % 2 * (100 + turn)) as f32).collect();
    assert_eq!(to.to_vec(&rig.queue)?, expected);
    Ok(())
}

#[test]
fn a_sampler_lasts_for_each_queue_that_it_went_to() -> Outcome {
    let rig = Rig::new();
    let (peek, to) = (rig.kernel(PEEK, "peek"), Buffer::<f32>::zeros(&rig.context, 2)?);
    let (from, how) = (image(&rig, 7.0)?, sampler(&rig, 1)?);
    let offset = Buffer::<f32>::zeros(&rig.context, 1)?;
    let (gate, second) = (UserEvent::new(&rig.context)?, rig.second_queue());
    // SAFETY: `to` has an element for each launch.
    let late = unsafe {
        peek.launch_with_event(&rig.queue, 1, (&from, &how, &offset, &to, 0_u32))?.wait()?;
        peek.launch_with_event(second.after(&[&gate]), 1, (&from, &how, &offset, &to, 1_u32))?
    };
    drop((peek, how, second));
    let _others = (0..30).map(|_| sampler(&rig, 0)).collect::<Result<Vec<_>, _>>()?;
    gate.complete()?;
    late.wait()?;
    assert_eq!(to.to_vec(&rig.queue)?, [7.0, 7.0]);
    Ok(())
}
