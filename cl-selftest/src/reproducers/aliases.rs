//! A buffer, its sub-buffer and an image over either all see one another's commands.

use super::rig::{Outcome, PIXEL, Rig};
use cl_info::memory::{ImageDesc, Staging};
use cl_info::spec::MemObjectType;
use cl_info::{Buffer, Image};

const SOURCE: &str = "
kernel void paint(write_only image1d_buffer_t image, int at, uint value, global uchar* unused) {
    write_imageui(image, at, (uint4)(value));
}
kernel void look(read_only image1d_buffer_t image, int at, global uchar* seen) {
    *seen = read_imageui(image, at).x;
}
kernel void put(global uchar* bytes, uint at, uint value) { bytes[at] = value; }";

/// Something done to one byte. The number picks the buffer or its sub-buffer.
#[derive(Clone, Copy, Debug)]
enum Step {
    Paint,
    Look,
    Fill(usize),
    Read(usize),
    Put(usize),
}

/// Every order of three steps, each on a new buffer, since drivers place one at its first use.
fn every_order_agrees(rig: &Rig, under_image: usize) -> Outcome {
    use Step::*;
    let Rig { queue, context, .. } = rig;
    let program = rig.build(SOURCE)?;
    let [paint, look, put] = ["paint", "look", "put"].map(|name| program.kernel(name).unwrap());
    let (starts, seen) = ([4 * rig.step()?, 0], Buffer::<u8>::zeros(context, 1)?);
    let steps = [Paint, Look, Fill(0), Fill(1), Read(0), Read(1), Put(0), Put(1)];
    for code in 0..steps.len().pow(3) {
        let order = [0, 1, 2].map(|place| steps[code / steps.len().pow(place) % steps.len()]);
        let whole = Buffer::<u8>::zeros(context, starts[0] + 64)?;
        let buffers = [whole.clone(), whole.sub_buffer(starts[0]..)?];
        let desc = ImageDesc::new_1d_buffer(PIXEL, buffers[under_image].len() / 4);
        let image = Image::over_buffer(&buffers[under_image], desc)?;
        let (pixel, mut expected) = (starts[under_image] as i32 / 4, 0);
        for (step, value) in order.into_iter().chain([Read(0), Look]).zip(1_u8..) {
            let mut found = [value];
            // SAFETY: each kernel touches one element, which its memory has.
            unsafe {
                match step {
                    Paint => paint.launch(queue, 1, (&image, pixel, u32::from(value), &seen))?,
                    Put(of) => {
                        put.launch(queue, 1, (&buffers[of], starts[of] as u32, u32::from(value)))?
                    }
                    Fill(of) => drop(buffers[of].fill(queue, starts[of]..=starts[of], value)?),
                    Read(of) => buffers[of].read(queue, starts[of], &mut found)?,
                    Look => {
                        look.launch(queue, 1, (&*image, pixel, &seen))?;
                        seen.read(queue, 0, &mut found)?
                    }
                }
            }
            match step {
                Read(_) | Look => assert_eq!(found, [expected], "step {value} of {order:?}"),
                _ => expected = value,
            }
        }
    }
    Ok(())
}

pub fn mix_images_and_buffers(rig: &Rig) -> Outcome {
    rig.require_images(MemObjectType::IMAGE1D_BUFFER)?;
    every_order_agrees(rig, 0)?;
    every_order_agrees(rig, 1)?;
    rig.context.set_staging(Staging::default().forced());
    every_order_agrees(rig, 1)
}
