//! Copies on sub-buffers, and within one allocation.

use crate::*;
use cl_info::Image;
use cl_info::memory::{ImageDesc, Region};
use cl_info::spec::{ChannelOrder, ChannelType, ImageFormat};

const BYTES: ImageFormat =
    ImageFormat { order: ChannelOrder::RGBA, channel_type: ChannelType::UNSIGNED_INT8 };

#[test]
fn rectangles_and_images_find_a_sub_buffer_in_both_directions() -> Outcome {
    let rig = Rig::new();
    let (Rig { queue, context, .. }, step) = (&rig, rig.step());
    for is_adopted in [false, true] {
        let (whole, other) = (rig.counting(3 * step), rig.counting(4));
        let part = whole.sub_buffer(step..step + 4)?;
        let part =
            // SAFETY: the handle is live, and nothing is mapped.
            if is_adopted { unsafe { Buffer::<u32>::from_raw(part.as_raw()) }? } else { part };
        let own = Vec::from_iter(step as u32..step as u32 + 4);
        let image = Image::zeros(context, ImageDesc::new_2d(BYTES, 2, 2))?;
        let (square, mut read) = (Region::new([0, 0], [2, 2]).within([2, 2]), [0; 4]);

        part.read_rect(queue, square, &mut read)?;
        image.copy_from_buffer(queue, image.region(), &part, 0)?;
        other.copy_rect_to(queue, square, &part, square)?;
        assert_eq!((&read[..], image.to_vec::<u32>(queue)?), (&own[..], own.clone()));
        assert_eq!(whole.to_vec(queue)?[step..][..4], [0, 1, 2, 3]);

        image.copy_to_buffer(queue, image.region(), &part, 0)?;
        part.copy_rect_to(queue, square, &other, square)?;
        assert_eq!(other.to_vec(queue)?, own);
        part.write_rect(queue, square, &own)?;
        assert_eq!(whole.to_vec(queue)?, Vec::from_iter(0..3 * step as u32));
    }
    Ok(())
}

#[test]
fn rectangles_overlap_only_if_they_share_an_element() -> Outcome {
    let rig = Rig::new();
    let (matrix, queue) = (rig.counting(6), &rig.queue);
    let columns = |x, width| Region::new([x, 0], [width, 2]).within([3, 2]);
    matrix.copy_rect_to(queue, columns(0, 1), &matrix, columns(2, 1))?;
    assert_eq!(matrix.to_vec(queue)?, [0, 1, 0, 3, 4, 3]);
    refused(matrix.copy_rect_to(queue, columns(0, 2), &matrix, columns(1, 2)), "overlap");
    Ok(())
}

#[test]
fn pitches_may_differ_between_sub_buffers_but_not_within_one_buffer() -> Outcome {
    let rig = Rig::new();
    let (queue, step) = (&rig.queue, rig.step());
    let whole = rig.counting(2 * step);
    let column = |y, width| Region::new([0, y], [1, 2]).within([width, y + 2]);
    refused(
        whole.copy_rect_to(queue, column(0, 2), &whole, column(2, 3)),
        "one pitch, not 8 and 12 bytes",
    );
    let (first, second) = (whole.sub_buffer(..step)?, whole.sub_buffer(step..)?);
    first.copy_rect_to(queue, column(0, 2), &second, column(0, 3))?;
    let at = step as u32;
    assert_eq!(second.to_vec(queue)?[..4], [0, at + 1, at + 2, 2]);
    Ok(())
}

#[test]
fn images_over_one_buffer_overlap_only_if_they_share_a_byte() -> Outcome {
    let rig = Rig::new();
    let (whole, queue) = (rig.counting(2048), &rig.queue);
    let (pitch, is_2d) = (256, rig.device.supports("cl_khr_image2d_from_buffer"));
    let desc = match is_2d {
        true => ImageDesc::new_2d(BYTES, 4, 2).row_pitch(pitch),
        false => ImageDesc::new_1d_buffer(BYTES, 4),
    };
    let over = |start| Image::over_buffer(&whole.sub_buffer(start..)?, desc);
    let (first, again) = (over(0)?, over(0)?);
    if rig.device.platform_info().name()? == "Portable Computing Language" {
        fails(
            over(1024),
            ErrorKind::Unsupported,
            "no image over a sub-buffer that starts at byte 4096",
        );
        first.copy_to_buffer(queue, first.region(), &whole.sub_buffer(1024..)?, 0)?;
    } else {
        first.copy_to(queue, first.region(), &over(1024)?, [0])?;
    }
    refused(first.copy_to(queue, first.region(), &again, [0]), "overlap");
    first.copy_to_buffer(queue, first.region(), &whole, 4)?;
    refused(first.copy_to_buffer(queue, first.region(), &whole, 3), "overlap");
    let seen = whole.to_vec(queue)?;
    assert_eq!([&seen[1024..1028], &seen[4..8]], [[0, 1, 2, 3]; 2]);
    Ok(())
}

/// What `width` columns of a square matrix with rows of `pitch` hold after a copy from `from` onto `onto`.
fn with_columns_of<T: Copy>(from: &[T], onto: &[T], width: usize, pitch: usize) -> Vec<T> {
    (0..onto.len()).map(|at| if at % pitch < width { from[at] } else { onto[at] }).collect()
}

#[test]
fn a_rectangle_that_is_as_tall_as_its_pitch_keeps_its_gaps() -> Outcome {
    let rig = Rig::new();
    let Rig { queue, context, .. } = &rig;
    for (side, slices) in [(2, 1), (5, 1), (5, 3)] {
        let len = side * side * slices;
        let (numbers, zeros) = (Vec::from_iter(1..=len as u8), vec![0_u8; len]);
        let expected = with_columns_of(&numbers, &zeros, side - 1, side);
        let region = Region::new([0; 3], [side - 1, side, slices]);
        let rect = region.within([side, side, slices]);
        let pitched = region.host_row_pitch(side).within([side, side, slices]);
        let source = Buffer::from_slice(context, &numbers)?;
        let (copied, written) = (Buffer::zeros(context, len)?, Buffer::zeros(context, len)?);
        let mut read = zeros.clone();
        source.copy_rect_to(queue, rect, &copied, rect)?;
        written.write_rect(queue, pitched, &numbers)?;
        source.read_rect(queue, pitched, &mut read)?;
        for seen in [copied.to_vec(queue)?, written.to_vec(queue)?, read] {
            assert_eq!(seen, expected);
        }
    }
    Ok(())
}

#[test]
fn an_image_region_that_is_as_tall_as_its_pitch_keeps_its_gaps() -> Outcome {
    const SIDE: usize = 64;
    let rig = Rig::new();
    let Rig { queue, context, .. } = &rig;
    let (numbers, zeros) = (Vec::from_iter(0..(SIDE * SIDE) as u32), vec![0; SIDE * SIDE]);
    let expected = with_columns_of(&numbers, &zeros, 3, SIDE);
    let columns = Region::new([0, 0], [3, SIDE]);
    let image = Image::from_slice(context, ImageDesc::new_2d(BYTES, SIDE, SIDE), &numbers)?;
    let mut read = zeros.clone();
    image.read(queue, columns.host_row_pitch(SIDE), &mut read)?;
    assert_eq!(read, expected);

    if !rig.device.supports("cl_khr_image2d_from_buffer") {
        skip("the device has no 2D images over buffers");
        return Ok(());
    }
    let narrow = ImageDesc::new_2d(BYTES, 3, SIDE).row_pitch(SIDE);
    let [copied, written] = [(); 2].map(|()| Buffer::from_slice(context, &zeros).unwrap());
    image.copy_to(queue, columns, &Image::over_buffer(&copied, narrow)?, [0, 0])?;
    Image::over_buffer(&written, narrow)?.write(queue, columns.host_row_pitch(SIDE), &numbers)?;
    assert_eq!(copied.to_vec(queue)?, expected);
    assert_eq!(written.to_vec(queue)?, expected);
    Ok(())
}

#[test]
fn a_fill_of_an_image_over_a_sub_buffer_stays_inside_it() -> Outcome {
    let rig = Rig::new();
    if !rig.device.supports("cl_khr_image2d_from_buffer") {
        skip("the device has no 2D images over buffers");
        return Ok(());
    }
    let start = rig.step().max(rig.device.image_base_address_alignment()? as usize);
    let pitch = (rig.device.image_pitch_alignment()? as usize).max(4);
    let whole = rig.counting(start + 2 * pitch);
    let desc = ImageDesc::new_2d(BYTES, 3, 2).row_pitch(pitch);
    let image = match Image::over_buffer(&whole.sub_buffer(start..)?, desc) {
        Err(error) if error.is_unsupported() && !device::driver_is(&["rusticl"]) => {
            skip("the driver has no images over sub-buffers");
            return Ok(());
        }
        image => image?,
    };
    image.fill(&rig.queue, Region::new([1, 0], [2, 2]), [9_u32; 4])?;
    let mut expected = Vec::from_iter(0..whole.len() as u32);
    for row in [start, start + pitch] {
        expected[row + 1..row + 3].fill(0x0909_0909);
    }
    assert_eq!(whole.to_vec(&rig.queue)?, expected);
    Ok(())
}
