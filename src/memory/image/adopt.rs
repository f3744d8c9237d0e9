//! What the driver says of an image that other code has made.

use super::format::pixel_size;
use crate::calls::{ImageLayout, MemoryHandle};
use crate::memory::region::product;
use crate::query::bad_answer;
use crate::spec::{self, MemFlags, MemObjectType};
use crate::{Error, Result};

/// It fails unless `object` is an image. `has_parent` is whether it was made over another object.
pub(crate) fn layout_of(object: &MemoryHandle, has_parent: bool) -> Result<ImageLayout> {
    let kind = object.ask(spec::mem::MEM_TYPE)?;
    if !kind.name().is_some_and(|name| name.contains("IMAGE")) {
        return Err(Error::invalid(format!("expected an image, got {kind}")));
    }
    let (format, width) = (object.ask(spec::image::FORMAT)?, object.ask(spec::image::WIDTH)?);
    let height = || object.ask(spec::image::HEIGHT);
    let layers = || object.ask(spec::image::ARRAY_SIZE);
    let extent = match kind {
        MemObjectType::IMAGE1D_ARRAY => [width, layers()?, 1],
        MemObjectType::IMAGE2D => [width, height()?, 1],
        MemObjectType::IMAGE2D_ARRAY => [width, height()?, layers()?],
        MemObjectType::IMAGE3D => [width, height()?, object.ask(spec::image::DEPTH)?],
        _ => [width, 1, 1],
    };
    let pixel = pixel_size(format)?;
    let row_pitch = match kind == MemObjectType::IMAGE2D && has_parent {
        true => object.ask(spec::image::ROW_PITCH)?,
        false => 0,
    };
    let widest = width.max(row_pitch.div_ceil(pixel));
    if !product([widest, extent[1], extent[2]], pixel)
        .is_some_and(|size| (1..usize::MAX / 2).contains(&size))
    {
        return Err(bad_answer(
            spec::image::WIDTH.param(),
            &format!("no image has a size of {extent:?}"),
        ));
    }
    let access = MemFlags::READ_WRITE | MemFlags::READ_ONLY | MemFlags::WRITE_ONLY;
    let flags = object.ask(spec::mem::FLAGS)? & access;
    Ok(ImageLayout { kind, format, extent, pixel, row_pitch, flags })
}
