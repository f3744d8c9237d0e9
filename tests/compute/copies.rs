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

#[test]
fn a_copy_between_layers_uses_those_layers() -> Outcome {
    let rig = Rig::new();
    let desc = ImageDesc::new_2d_array(BYTES, 2, 1, 3);
    let image = Image::from_slice(&rig.context, desc, &[0_u32, 1, 2, 3, 4, 5])?;
    image.copy_to(&rig.queue, Region::new([1, 0, 1], [1, 1, 1]), &image, [0, 0, 2])?;
    assert_eq!(image.to_vec::<u32>(&rig.queue)?, [0, 1, 2, 3, 3, 5]);
    Ok(())
}
