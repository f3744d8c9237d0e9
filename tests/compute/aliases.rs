//! An image over a buffer. The self-test's reproducers check that the two see one another's commands.

use crate::*;
use cl_info::Image;
use cl_info::memory::ImageDesc;
use cl_info::spec::{ChannelOrder, ChannelType, ImageFormat};

const SOURCE: &str = "
kernel void paint_alone(write_only image1d_buffer_t image) {
    write_imageui(image, 0, (uint4)(7));
}";

const BYTES: ImageFormat =
    ImageFormat { order: ChannelOrder::RGBA, channel_type: ChannelType::UNSIGNED_INT8 };

#[test]
fn an_image_over_a_buffer_can_be_a_launchs_only_memory_or_is_refused() -> Outcome {
    let rig = Rig::new();
    let (paint, buffer) = (rig.kernel(SOURCE, "paint_alone"), Buffer::zeros(&rig.context, 4)?);
    let image = Image::over_buffer::<u8>(&buffer, ImageDesc::new_1d_buffer(BYTES, 1))?;
    let would_crash = device::works_around("lone-buffer-image-crashes");
    // SAFETY: it writes the image's one pixel.
    let typed = || unsafe { paint.launch(&rig.queue, 1, (&image,)) };
    // SAFETY: as above.
    let untyped = || unsafe { paint.launch(&rig.queue, 1, (&*image,)) };
    for launched in [typed(), typed(), untyped(), untyped()] {
        match would_crash {
            true => fails(launched, ErrorKind::Unsupported, "only memory object"),
            false => launched?,
        }
    }
    assert_eq!(buffer.to_vec(&rig.queue)?, [if would_crash { 0 } else { 7 }; 4]);
    Ok(())
}
