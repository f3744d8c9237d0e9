//! Images and samplers.

use crate::{Outcome, assert_error, environment};
use cl_info::ErrorKind::{InvalidArgument, KernelFault};
use cl_info::memory::ImageDesc;
use cl_info::spec::{AddressingMode, ChannelOrder, ChannelType, FilterMode, ImageFormat};
use cl_info::{Image, Sampler};

const FLOATS: ImageFormat =
    ImageFormat { order: ChannelOrder::RGBA, channel_type: ChannelType::FLOAT };

const SOURCE: &str = "
    constant sampler_t anywhere = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_NONE | CLK_FILTER_NEAREST;
    kernel void copy(read_only image2d_t from, write_only image2d_t to, int shift) {
        int2 at = (int2)(get_global_id(0), get_global_id(1));
        write_imagef(to, at, read_imagef(from, anywhere, at + (int2)(0, shift)));
    }
    kernel void loose(read_only image2d_t from, global float* out, float x) {
        out[0] = read_imagef(from, anywhere, (float2)(x, 0.5f)).x;
    }";

/// Rusticl 22's compiler aborts on a source that has both a constant sampler and a sampler parameter.
const WITH_PARAMETER: &str = "
    kernel void sample(read_only image2d_t from, sampler_t how, global float* out, float x) {
        out[0] = read_imagef(from, how, (float2)(x, 0.25f)).x;
    }";

#[test]
fn pixels_and_samplers_are_checked() -> Outcome {
    let env = environment();
    if !env.device().image_support()? {
        crate::skip::skip("the device has no images");
        return Ok(());
    }
    let (program, queue, context) = (env.checked_program(SOURCE, "")?, env.queue(), env.context());
    let pixels = Vec::from_iter((0..8).map(|index| [index as f32; 4]));
    let image = || Image::from_slice(context, ImageDesc::new_2d(FLOATS, 4, 2), &pixels);
    let (copy, from, to) = (program.kernel("copy")?, image()?, image()?);
    copy.launch(queue, [4, 1], (&from, &to, 1))?;
    assert_eq!(to.to_vec::<[f32; 4]>(queue)?[..4], pixels[4..]);
    assert_error(
        copy.launch(queue, [4, 2], (&from, &from, 0)),
        InvalidArgument,
        "an image cannot be both",
    );
    copy.launch(queue, [4, 2], (&from, &to, 1))?;
    assert_error(
        queue.finish(),
        KernelFault,
        "<source>:5: the pixel at y = 2 is outside from, which has 2 along y",
    );
    let small = Image::zeros(context, ImageDesc::new_2d(FLOATS, 3, 2))?;
    copy.launch(queue, [4, 2], (&from, &small, 0))?;
    assert_error(queue.finish(), KernelFault, "the pixel at x = 3 is outside to");

    let sample = env.checked_program(WITH_PARAMETER, "")?.kernel("sample")?;
    let out = env.buffer(&[0.0_f32])?;
    let unclamped = Sampler::new(context, AddressingMode::NONE, FilterMode::NEAREST)?;
    assert_error(
        sample.launch(queue, 1, (&from, &unclamped, &out, 0.0_f32)),
        InvalidArgument,
        "clamp it",
    );
    let repeating = Sampler::normalized(context, AddressingMode::REPEAT, FilterMode::NEAREST)?;
    for x in [f32::NAN, f32::INFINITY, 1.375] {
        sample.launch(queue, 1, (&from, &repeating, &out, x))?;
    }
    assert_eq!(out.to_vec(queue)?, [1.0]);
    program.kernel("loose")?.launch(queue, 1, (&from, &out, 9.5_f32))?;
    assert_error(queue.finish(), KernelFault, "the pixel at x = 9 is outside from");
    Ok(())
}
