use crate::*;
use cl_info::memory::{Access, Color, ImageDesc, Region};
use cl_info::spec::{
    AddressingMode, ChannelOrder, ChannelType, FilterMode, ImageFormat, MemObjectType, Version,
};
use cl_info::{Half, Image, Sampler};

pub const FLOATS: ImageFormat = rgba(ChannelType::FLOAT);

const fn rgba(channel_type: ChannelType) -> ImageFormat {
    ImageFormat { order: ChannelOrder::RGBA, channel_type }
}

fn pixels(count: usize) -> Vec<[f32; 4]> {
    (0..count).map(|index| [index as f32, 1.0, 2.0, 3.0]).collect()
}

fn kinds() -> [ImageDesc; 6] {
    [
        ImageDesc::new_1d(FLOATS, 24),
        ImageDesc::new_1d_array(FLOATS, 6, 4),
        ImageDesc::new_1d_buffer(FLOATS, 24),
        ImageDesc::new_2d(FLOATS, 6, 4),
        ImageDesc::new_2d_array(FLOATS, 4, 3, 2),
        ImageDesc::new_3d(FLOATS, 4, 3, 2),
    ]
}

#[test]
fn every_kind_round_trips() -> Outcome {
    let Rig { queue, context, .. } = &Rig::new();
    for desc in kinds() {
        let (full, blank) =
            (Image::from_slice(context, desc, &pixels(24))?, Image::zeros(context, desc)?);
        assert_eq!(full.to_vec::<[f32; 4]>(queue)?, pixels(24), "{desc:?}");
        assert_eq!(blank.to_vec::<f32>(queue)?, [0.0; 96], "{desc:?}");
        blank.write_async(queue, blank.region(), pixels(24))?.wait()?;
        let pair = blank.read_async(queue, Region::new([1], [2]), vec![[0.0; 4]; 2])?.wait()?;
        assert_eq!(pair, pixels(3)[1..], "{desc:?}");
        // SAFETY: the image is live, and nothing maps it.
        let adopted = unsafe { Image::from_raw(full.as_raw()) }?;
        assert_eq!(adopted.region(), full.region());
        adopted.fill(queue, full.region(), [5.0; 4])?;
        assert_eq!(full.to_vec::<f32>(queue)?, [5.0; 96], "{desc:?}");
    }
    Ok(())
}

#[test]
fn every_kind_fills_and_copies() -> Outcome {
    let Rig { queue, context, .. } = &Rig::new();
    for desc in kinds() {
        let (source, target) =
            (Image::from_slice(context, desc, &pixels(24))?, Image::zeros(context, desc)?);
        target.fill(queue, target.region(), [9.0; 4])?;
        source.copy_to(queue, Region::new([2], [2]), &target, [1])?;
        let mut expected = vec![[9.0; 4]; 24];
        expected[1..3].copy_from_slice(&pixels(4)[2..]);
        assert_eq!(target.to_vec::<[f32; 4]>(queue)?, expected, "{desc:?}");

        let buffer = Buffer::<[f32; 4]>::zeros(context, 25)?;
        source.copy_to_buffer(queue, source.region(), &buffer, 1)?;
        assert_eq!(buffer.to_vec(queue)?[1..], pixels(24), "{desc:?}");
        target.copy_from_buffer(queue, target.region(), &buffer, 1)?;
        assert_eq!(target.to_vec::<[f32; 4]>(queue)?, pixels(24), "{desc:?}");
    }
    Ok(())
}

#[test]
fn every_listed_format_round_trips_or_is_unsupported() -> Outcome {
    let Rig { queue, context, .. } = &Rig::new();
    let formats = context.image_formats(MemObjectType::IMAGE2D, Access::ReadOnly)?;
    assert!(formats.contains(&FLOATS));
    for format in formats {
        match Image::zeros(context, ImageDesc::new_2d(format, 3, 2).access(Access::ReadOnly)) {
            Ok(image) => {
                let bytes: Vec<u8> = (0..6 * image.element_size()? as u8).collect();
                image.write(queue, image.region(), &bytes)?;
                assert_eq!(image.to_vec::<u8>(queue)?, bytes, "{format:?}");
            }
            failed => fails(failed, ErrorKind::Unsupported, "is not known"),
        }
    }
    Ok(())
}

#[test]
fn a_kernel_samples_one_image_into_another() -> Outcome {
    let rig = Rig::new();
    let source =
        "kernel void shift(read_only image2d_t from, sampler_t how, write_only image2d_t to) {
        int2 at = (int2)(get_global_id(0), get_global_id(1));
        write_imagef(to, at, read_imagef(from, how, at + (int2)(1, 0)));
    }";
    let (shift, context) = (rig.kernel(source, "shift"), &rig.context);
    let from = Image::from_slice(context, ImageDesc::new_2d(FLOATS, 2, 2), &pixels(4))?;
    let to = Image::zeros(context, ImageDesc::new_2d(rgba(ChannelType::HALF_FLOAT), 2, 2))?;
    for (mode, reds) in [
        (AddressingMode::CLAMP, [1.0, 0.0, 3.0, 0.0]),
        (AddressingMode::CLAMP_TO_EDGE, [1.0, 1.0, 3.0, 3.0]),
    ] {
        let sampler = Sampler::new(context, mode, FilterMode::NEAREST)?;
        // SAFETY: the grid is the size of the target.
        unsafe { shift.launch(&rig.queue, [2, 2], (&from, &sampler, &to)) }?;
        drop(sampler);
        let result = to.to_vec::<[Half; 4]>(&rig.queue)?;
        assert_eq!(result.iter().map(|pixel| pixel[0].to_f32()).collect::<Vec<_>>(), reds);
    }
    Ok(())
}

#[test]
fn a_kernel_may_pass_its_images_to_functions() -> Outcome {
    let rig = Rig::new();
    for attribute in ["", "static", "__attribute__((noinline))"] {
        let source = format!(
            "{attribute} float4 get(read_only image2d_t from) {{ return read_imagef(from, (int2)(0)); }}
            {attribute} void put(write_only image2d_t to, float4 v) {{ write_imagef(to, (int2)(0), v); }}
            kernel void k(read_only image2d_t from, write_only image2d_t to) {{ put(to, 2 * get(from)); }}
            // No line ends the source."
        );
        let program = Program::from_source(&rig.context, &source, "-Werror")?;
        assert_eq!(program.source()?, source);
        let desc = ImageDesc::new_2d(FLOATS, 1, 1);
        let from = Image::from_slice(&rig.context, desc, &pixels(1))?;
        let to = Image::zeros(&rig.context, desc)?;
        rig.run(&program.kernel("k")?, 1, (&from, &to))?;
        assert_eq!(to.to_vec::<[f32; 4]>(&rig.queue)?, [[0.0, 2.0, 4.0, 6.0]], "{attribute}");
    }
    Ok(())
}

#[test]
fn an_image_over_a_buffer_shares_its_memory_and_its_lock() -> Outcome {
    let Rig { queue, context, .. } = &Rig::new();
    let buffer = Buffer::from_slice(context, &pixels(8))?;
    let image = Image::over_buffer(&buffer, ImageDesc::new_1d_buffer(FLOATS, 4))?;
    buffer.write(queue, 0, &[[7.0; 4]])?;
    assert_eq!(image.to_vec::<[f32; 4]>(queue)?[..2], [[7.0; 4], pixels(2)[1]]);
    refused(image.copy_to_buffer(queue, image.region(), &buffer, 0), "overlap");
    refused(Image::over_buffer(&buffer, ImageDesc::new_1d_buffer(FLOATS, 9)), "the buffer has 128");
    refused(Image::over_buffer(&buffer, ImageDesc::new_3d(FLOATS, 2, 2, 2)), "over a buffer");
    let _mapped = buffer.map(queue, ..)?;
    refused(image.fill(queue, image.region(), [0.0; 4]), "mapped");
    Ok(())
}

#[test]
fn a_2d_image_sits_on_a_sub_buffer_where_the_device_allows() -> Outcome {
    let Rig { queue, context, device, .. } = &Rig::new();
    let pitch = device.image_pitch_alignment().unwrap_or(0).max(4) as usize;
    let data = pixels(4096 + 2 * pitch);
    let part = Buffer::from_slice(context, &data)?.sub_buffer(4096..)?;
    let image = Image::over_buffer(&part, ImageDesc::new_2d(FLOATS, 1, 2).row_pitch(pitch));
    let version = device.api_version()?;
    if device.supports("cl_khr_image2d_from_buffer")
        || (Version::new(2, 0, 0)..Version::new(3, 0, 0)).contains(&version)
    {
        assert_eq!(image?.to_vec::<[f32; 4]>(queue)?, [data[4096], data[4096 + pitch]]);
    } else {
        fails(image, ErrorKind::Unsupported, "cl_khr_image2d_from_buffer");
        skip("the device has no 2D images over buffers");
    }
    Ok(())
}

#[test]
fn bad_descriptions_are_refused() {
    let Rig { context, .. } = &Rig::new();
    let zeros = |desc| Image::zeros(context, desc);
    refused(zeros(ImageDesc::new_2d(FLOATS, 0, 2)), "empty");
    refused(zeros(ImageDesc::new_2d(FLOATS, 2, 2).row_pitch(4)), "row pitch");
    refused(
        Image::from_slice(context, ImageDesc::new_2d(FLOATS, 2, 2), &pixels(3)),
        "takes 64 bytes",
    );
    refused(
        Image::from_slice(context, ImageDesc::new_1d_buffer(FLOATS, 2), &[(); 2]),
        "takes 32 bytes",
    );
    fails(zeros(ImageDesc::new_3d(FLOATS, usize::MAX, 2, 2)), ErrorKind::Unsupported, "exceeds");
    let nonsense = ImageDesc::new_2d(rgba(ChannelType::from_raw(1)), 2, 2);
    fails(zeros(nonsense), ErrorKind::Unsupported, "the device has no");
    refused(context.image_formats(MemObjectType::BUFFER, Access::ReadWrite), "no kind of image");
    refused(Sampler::new(context, AddressingMode::REPEAT, FilterMode::NEAREST), "normalized");
    refused(
        Sampler::new(context, AddressingMode::from_raw(1), FilterMode::NEAREST),
        "no sampler mode",
    );
}

#[test]
fn a_region_cannot_pass_its_slice_or_its_image() -> Outcome {
    let Rig { queue, context, .. } = &Rig::new();
    let image = Image::zeros(context, ImageDesc::new_2d(FLOATS, 2, 2))?;
    let (all, small) = (image.region(), Buffer::<f32>::zeros(context, 15)?);
    refused(image.read(queue, all, &mut [0_f32; 15]), "host memory has 60");
    refused(image.write(queue, all, &[0_f32; 15]), "host memory has 60");
    refused(image.read_async(queue, all, vec![0_u8; 1]), "host memory has 1");
    refused(image.to_vec::<[u8; 5]>(queue), "host memory");
    refused(image.to_vec::<()>(queue), "host memory");
    refused(image.copy_to_buffer(queue, all, &small, 0), "outside a buffer");
    refused(image.copy_from_buffer(queue, all, &small, usize::MAX), "outside a buffer");
    for region in [
        Region::new([1, 1], [2, 1]),
        Region::new([0, 0, 1], [1; 3]),
        Region::new([usize::MAX], [2]),
    ] {
        refused(image.fill(queue, region, [0.0; 4]), "outside");
    }
    refused(image.fill(queue, all, [1_u32; 4]), "filled with [f32; 4]");
    refused(image.copy_to(queue, Region::new([0], [2]), &image, [1]), "outside");
    refused(image.copy_to(queue, all, &image, [0]), "overlap");
    let bytes = Image::zeros(context, ImageDesc::new_2d(rgba(ChannelType::UNSIGNED_INT8), 2, 2))?;
    refused(image.copy_to(queue, all, &bytes, [0]), "same format");
    bytes.fill(queue, Region::new([0], [2]), [1_u32, 2, 3, 4])?;
    bytes.copy_to(queue, Region::new([0], [1]), &bytes, [1, 1])?;
    assert_eq!(bytes.to_vec::<[u8; 4]>(queue)?, [[1, 2, 3, 4], [1, 2, 3, 4], [0; 4], [1, 2, 3, 4]]);
    Ok(())
}

#[test]
fn a_1d_buffer_image_copies_to_and_from_other_kinds() -> Outcome {
    let Rig { queue, context, .. } = &Rig::new();
    let line = Image::from_slice(context, ImageDesc::new_1d_buffer(FLOATS, 4), &pixels(4))?;
    let plane = Image::zeros(context, ImageDesc::new_2d(FLOATS, 2, 2))?;
    line.copy_to(queue, Region::new([2], [2]), &plane, [0, 1])?;
    plane.copy_to(queue, Region::new([1, 1], [1, 1]), &line, [0])?;
    line.copy_to(queue, Region::new([2], [1]), &line, [1])?;
    assert_eq!(line.to_vec::<[f32; 4]>(queue)?, [3, 2, 2, 3].map(|index| pixels(4)[index]));
    Ok(())
}

#[test]
fn a_1d_buffer_image_is_filled_as_the_driver_fills_a_2d_one() -> Outcome {
    use ChannelType as T;
    let Rig { queue, context, .. } = &Rig::new();
    let mut formats = context.image_formats(MemObjectType::IMAGE1D_BUFFER, Access::ReadWrite)?;
    formats.retain(|format| {
        [ChannelOrder::R, ChannelOrder::RGBA, ChannelOrder::BGRA].contains(&format.order)
    });
    assert!(formats.contains(&FLOATS));
    for format in formats {
        let color: Color = match format.channel_type {
            T::SIGNED_INT8 | T::SIGNED_INT16 | T::SIGNED_INT32 => [-1, 2, -3, 100].into(),
            T::UNSIGNED_INT8 | T::UNSIGNED_INT16 | T::UNSIGNED_INT32 => [1_u32, 2, 3, 200].into(),
            T::UNORM_INT8 | T::UNORM_INT16 => [0.2, 0.0, 1.0, 2.0].into(),
            T::SNORM_INT8 | T::SNORM_INT16 | T::HALF_FLOAT | T::FLOAT => {
                [1.0, 0.0, -1.0, 1.0].into()
            }
            _ => continue,
        };
        let filled = |desc| {
            let image = Image::zeros(context, desc)?;
            image.fill(queue, Region::new([1], [2]), color)?;
            image.to_vec::<u8>(queue)
        };
        assert_eq!(
            filled(ImageDesc::new_1d_buffer(format, 4))?,
            filled(ImageDesc::new_2d(format, 4, 1))?,
            "{format:?}"
        );
    }
    Ok(())
}

#[test]
fn host_rows_may_have_a_pitch() -> Outcome {
    let Rig { queue, context, .. } = &Rig::new();
    let (all, desc) = (pixels(8), ImageDesc::new_2d(FLOATS, 2, 3));
    let image = Image::from_slice(context, desc.row_pitch(3), &all)?;
    assert_eq!(image.to_vec::<[f32; 4]>(queue)?, [0, 1, 3, 4, 6, 7].map(|at| all[at]));
    let spread =
        image.read_async(queue, image.region().host_row_pitch(3), vec![all[5]; 9])?.wait()?;
    assert_eq!(spread, [0, 1, 5, 3, 4, 5, 6, 7, 5].map(|at| all[at]));

    refused(Image::from_slice(context, desc.row_pitch(3), &all[..7]), "takes 128 bytes");
    refused(image.write(queue, image.region().host_row_pitch(1), &all), "too small");
    refused(image.write(queue, image.region().host_row_pitch(usize::MAX), &all), "address space");
    Ok(())
}

#[test]
fn every_kind_can_be_mapped() -> Outcome {
    let Rig { queue, context, .. } = &Rig::new();
    for desc in kinds() {
        let image = Image::from_slice(context, desc, &pixels(24))?;
        let mut mapped = image.map_mut::<[f32; 4]>(queue, image.region())?;
        assert_eq!(Vec::from_iter(mapped.rows().flatten().copied()), pixels(24));
        let rows = mapped.rows().len();
        assert_eq!(mapped.row(rows), None);
        *mapped.row_mut(rows - 1).unwrap().last_mut().unwrap() = [9.0; 4];
        refused(image.to_vec::<f32>(queue), "is mapped");
        mapped.unmap()?;
        assert_eq!(image.to_vec::<[f32; 4]>(queue)?[23], [9.0; 4]);
        refused(image.map::<[u8; 7]>(queue, image.region()), "does not divide");
    }
    Ok(())
}

#[test]
fn kernels_read_1d_images_and_arrays() -> Outcome {
    let rig = Rig::new();
    let source = "kernel void pick(read_only image1d_t line, read_only image1d_array_t lines, global float* to) {
        to[0] = read_imagef(line, 5).x;
        to[1] = read_imagef(lines, (int2)(1, 2)).x;
    }";
    let [line, lines, ..] =
        kinds().map(|desc| Image::from_slice(&rig.context, desc, &pixels(24)).unwrap());
    let to = Buffer::<f32>::zeros(&rig.context, 2)?;
    rig.run(&rig.kernel(source, "pick"), 1, (&line, &lines, &to))?;
    assert_eq!(to.to_vec(&rig.queue)?, [5.0, 13.0]);
    Ok(())
}

#[test]
fn the_host_cannot_take_integer_pixels_for_floats() -> Outcome {
    const WORDS: &str = "convert nothing";
    let rig = Rig::new();
    let format =
        ImageFormat { order: ChannelOrder::RGBA, channel_type: ChannelType::UNSIGNED_INT32 };
    let (queue, desc) = (&rig.queue, ImageDesc::new_2d(format, 1, 1));
    refused(Image::from_slice(&rig.context, desc, &[1.0_f32; 4]), WORDS);
    let image = Image::from_slice(&rig.context, desc, &[1_u32; 4])?;
    let all = image.region();
    refused(image.to_vec::<[f32; 4]>(queue), WORDS);
    refused(image.read(queue, all, &mut [0.0_f32; 4]), WORDS);
    refused(image.write(queue, all, &[0.0_f64; 2]), WORDS);
    refused(image.read_async(queue, all, vec![0.0_f32; 4]), WORDS);
    refused(image.write_async(queue, all, vec![0.0_f32; 4]), WORDS);
    refused(image.map::<f32>(queue, all), WORDS);
    assert_eq!(image.to_vec::<u32>(queue)?, [1; 4]);
    Ok(())
}
