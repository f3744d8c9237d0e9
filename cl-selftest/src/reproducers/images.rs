//! Images, and images over buffers.

use super::rig::{Outcome, PIXEL, Rig, counting, require};
use cl_info::environment::{CacheSettings, Environment, Precision, Shape, Storage, Tensor};
use cl_info::event::UserEvent;
use cl_info::memory::{Aligned, ImageDesc, Region};
use cl_info::spec::MemObjectType as Kind;
use cl_info::{Buffer, Image};

/// A pixel whose first channel is `value`.
fn red(value: u8) -> u32 {
    u32::from_ne_bytes([value, 0, 0, 0])
}

pub fn drop_image_before_its_launch(rig: &Rig) -> Outcome {
    let image = rig.image(Kind::IMAGE1D_BUFFER, [1, 1, 1])?;
    image.write(&rig.queue, image.region(), &[red(7)])?;
    let (look, seen, gate) = (rig.kernel("look")?, rig.counting(1)?, UserEvent::new(&rig.context)?);
    // SAFETY: the kernel reads one pixel and writes one element.
    unsafe { look.launch(rig.queue.after(&[&gate]), 1, (&image, &seen)) }?;
    drop(image);
    // These would take the place of an image that had been freed too soon.
    let others = (0..8).map(|_| rig.image(Kind::IMAGE1D_BUFFER, [1, 1, 1]));
    let _others = others.collect::<Outcome<Vec<_>>>()?;
    gate.complete()?;
    assert_eq!(seen.to_vec(&rig.queue)?, [7]);
    Ok(())
}

pub fn make_image_over_sub_buffer(rig: &Rig) -> Outcome {
    let step = rig.step()?;
    let image = rig.image_over(&rig.counting(2 * step)?.sub_buffer(step..)?)?;
    assert_eq!(image.to_vec::<u32>(&rig.queue)?, [step as u32]);
    Ok(())
}

pub fn launch_on_image_over_sub_buffer(rig: &Rig) -> Outcome {
    let step = rig.step()?;
    let whole = rig.counting(2 * step)?;
    let image = rig.image_over(&whole.sub_buffer(step..)?)?;
    // SAFETY: the kernel writes the one pixel.
    unsafe { rig.launch(&rig.kernel("paint")?, (&image, 7_u32, &rig.counting(1)?)) }?;
    let seen = whole.to_vec(&rig.queue)?;
    assert_eq!([seen[0], seen[step]], [0, red(7)]);
    Ok(())
}

pub fn launch_on_buffer_image_alone(rig: &Rig) -> Outcome {
    let buffer = rig.counting(1)?;
    let image = rig.image_over(&buffer)?;
    // SAFETY: the kernel writes the one pixel.
    unsafe { rig.launch(&rig.kernel("paint_alone")?, (&image, 7_u32)) }?;
    assert_eq!(buffer.to_vec(&rig.queue)?, [red(7)]);
    Ok(())
}

pub fn make_image_over_given_memory(rig: &Rig) -> Outcome {
    let mut memory = Aligned::<u32>::zeros(1024)?;
    memory[0] = red(7);
    let image = rig.image_over(&Buffer::builder(&rig.context).over(memory)?)?;
    let seen = rig.counting(1)?;
    // SAFETY: the kernel reads one pixel and writes one element.
    unsafe { rig.launch(&rig.kernel("look")?, (&image, &seen)) }?;
    assert_eq!(seen.to_vec(&rig.queue)?, [7]);
    Ok(())
}

pub fn write_beside_mapping(rig: &Rig) -> Outcome {
    let image = rig.image(Kind::IMAGE2D, [1, 2, 1])?;
    let row = |y| Region::new([0, y], [1, 1]);
    let mut mapped = image.map_mut::<u32>(&rig.queue, row(0))?;
    mapped.rows_mut().for_each(|row| row.fill(5));
    image.write(&rig.queue, row(1), &[7_u32])?;
    mapped.unmap()?;
    assert_eq!(image.to_vec::<u32>(&rig.queue)?, [5, 7]);
    Ok(())
}

pub fn map_later_layers(rig: &Rig) -> Outcome {
    let image = rig.image(Kind::IMAGE1D_ARRAY, [4, 3, 1])?;
    let mapped = image.map::<u32>(&rig.queue, Region::new([1, 1], [2, 2]))?;
    assert_eq!(Vec::from_iter(mapped.rows().flatten().copied()), [5, 6, 9, 10]);
    Ok(())
}

pub fn copy_to_offset_in_buffer(rig: &Rig) -> Outcome {
    // It is long enough for a driver that takes the offset for a number of pixels.
    let (image, buffer) = (rig.image(Kind::IMAGE2D, [2, 2, 1])?, rig.counting(32)?);
    image.copy_to_buffer(&rig.queue, image.region(), &buffer, 4)?;
    assert_eq!(buffer.to_vec(&rig.queue)?, [0..4, 0..4, 8..32].map(counting).concat());
    Ok(())
}

pub fn fill_image_over_sub_buffer(rig: &Rig) -> Outcome {
    rig.require_images(Kind::IMAGE2D)?;
    let has_them = rig.device.supports("cl_khr_image2d_from_buffer");
    require(has_them, "the device has no 2D images over buffers")?;
    let start = rig.step()?.max(rig.device.image_base_address_alignment()? as usize);
    let pitch = (rig.device.image_pitch_alignment()? as usize).max(1);
    let whole = rig.counting(start + pitch)?;
    let desc = ImageDesc::new_2d(PIXEL, 1, 1).row_pitch(pitch);
    let image = Image::over_buffer(&whole.sub_buffer(start..)?, desc)?;
    image.fill(&rig.queue, image.region(), [7_u32, 0, 0, 0])?;
    let seen = whole.to_vec(&rig.queue)?;
    assert_eq!([seen[0], seen[start]], [0, red(7)]);
    Ok(())
}

/// One pixel goes from each layer or row to each other, between every two kinds of image, and within one.
pub fn copy_between_layers(rig: &Rig) -> Outcome {
    // Each has three lines of two pixels, along the axis that is given.
    let shapes = [
        (Kind::IMAGE2D_ARRAY, [2, 1, 3], 2),
        (Kind::IMAGE1D_ARRAY, [2, 3, 1], 1),
        (Kind::IMAGE3D, [2, 1, 3], 2),
        (Kind::IMAGE2D, [2, 3, 1], 1),
    ];
    let corner = |x: usize, axis: usize, line: usize| {
        let mut corner = [x, 0, 0];
        corner[axis] = line;
        corner
    };
    for (source_kind, source_size, source_axis) in shapes {
        let source = rig.image(source_kind, source_size)?;
        for (kind, size, axis) in shapes {
            for (from, to) in [(1, 2), (2, 0), (0, 1)] {
                let target = rig.image(kind, size)?;
                let pixel = Region::new(corner(1, source_axis, from), [1; 3]);
                source.copy_to(&rig.queue, pixel, &target, corner(0, axis, to))?;
                let mut expected = counting(0..6);
                expected[2 * to] = 2 * from as u32 + 1;
                assert_eq!(target.to_vec::<u32>(&rig.queue)?, expected, "{source_kind} to {kind}");
            }
        }
        let pixel = Region::new(corner(1, source_axis, 1), [1; 3]);
        source.copy_to(&rig.queue, pixel, &source, corner(0, source_axis, 2))?;
        assert_eq!(source.to_vec::<u32>(&rig.queue)?, [0, 1, 2, 3, 3, 5], "within a {source_kind}");
    }
    Ok(())
}

pub fn copy_between_buffer_and_1d_array(rig: &Rig) -> Outcome {
    let image = rig.image(Kind::IMAGE1D_ARRAY, [2, 3, 1])?;
    let buffer = rig.counting(4)?;
    image.copy_to_buffer(&rig.queue, Region::new([0, 1], [2, 2]), &buffer, 0)?;
    assert_eq!(buffer.to_vec(&rig.queue)?, [2, 3, 4, 5]);
    image.copy_from_buffer(&rig.queue, Region::new([0, 0], [2, 2]), &buffer, 0)?;
    assert_eq!(image.to_vec::<u32>(&rig.queue)?, [2, 3, 4, 5, 4, 5]);
    Ok(())
}

pub fn transfer_all_layers(rig: &Rig) -> Outcome {
    for (kind, size) in [(Kind::IMAGE2D_ARRAY, [2, 1, 3]), (Kind::IMAGE1D_ARRAY, [2, 3, 1])] {
        let image = rig.image(kind, size)?;
        assert_eq!(image.to_vec::<u32>(&rig.queue)?, counting(0..6), "{kind}");
    }
    Ok(())
}

pub fn read_tensor_in_image(rig: &Rig) -> Outcome {
    let builder = Environment::builder().device(&rig.device);
    let env = builder.cache(CacheSettings::in_memory()).build()?;
    let tensor = Tensor::zeros(&env, Shape::new(1, 1, 1), Storage::ImageBuffer, Precision::F32)?;
    tensor.write(env.queue(), &[7.0])?;
    let source = tensor.source("a")?
        + "kernel void k(a_input a, global float* x) { *x = a_read(a, get_global_id(0), 0, 0, 0, 0).x; }";
    let (kernel, seen) = (env.program(&source, "")?.kernel("k")?, env.buffer(&[0.0_f32])?);
    // SAFETY: the kernel reads one pixel and writes one element.
    unsafe { kernel.launch(env.queue(), 1, &[tensor.arg(), &seen][..]) }?;
    assert_eq!(seen.to_vec(env.queue())?, [7.0]);
    Ok(())
}
