//! Images that are known only as memory objects: adopted ones, and kernels' arguments.

use super::buffer::Untyped;
use super::format::pixel_size;
use super::{Access, ImageDesc};
use crate::handle::answers;
use crate::query::{Cache, Query};
use crate::quirks::Quirk;
use crate::spec::{self, MemFlags, MemObjectType};
use crate::{Error, Memory, Result};

/// An image, while its size is being read.
struct Unchecked<'a>(&'a Memory, Cache);

answers!(Unchecked<'_>, image, |this| this.0.driver(), this.1, clGetImageInfo(this.0.cl_mem()));

impl ImageDesc {
    /// What the driver says of `memory`, which must be an image.
    pub(super) fn of(memory: &Memory) -> Result<Self> {
        let (kind, flags) = (memory.mem_type()?, memory.flags()?);
        if !kind.name().is_some_and(|name| name.contains("IMAGE")) {
            return Err(Error::invalid(format!("expected an image, got {kind}")));
        }
        let image = Unchecked(memory, Cache::default());
        let size = |key| image.copied(key);
        let (width, height) = (size(spec::image::WIDTH)?, spec::image::HEIGHT);
        let extent = match kind {
            MemObjectType::IMAGE1D_ARRAY => [width, size(spec::image::ARRAY_SIZE)?, 1],
            MemObjectType::IMAGE2D => [width, size(height)?, 1],
            MemObjectType::IMAGE2D_ARRAY => [width, size(height)?, size(spec::image::ARRAY_SIZE)?],
            MemObjectType::IMAGE3D => [width, size(height)?, size(spec::image::DEPTH)?],
            _ => [width, 1, 1],
        };
        let mut desc = Self::new(kind, image.copied(spec::image::FORMAT)?, extent);
        if flags.contains(MemFlags::READ_ONLY) {
            desc = desc.access(Access::ReadOnly);
        } else if flags.contains(MemFlags::WRITE_ONLY) {
            desc = desc.access(Access::WriteOnly);
        }
        if kind == MemObjectType::IMAGE2D && memory.parent_memory().is_some() {
            desc = desc
                .row_pitch((size(spec::image::ROW_PITCH)? / pixel_size(desc.format)?).max(width));
        }
        Ok(desc)
    }
}

impl Memory {
    /// Whether each launch must be given a [`renewed`](Self::renewed) one.
    pub(crate) fn goes_stale(&self) -> bool {
        self.parent_memory().is_some_and(|it| it.parent_memory().is_some() && it.is_buffer())
            && (self.driver().has(Quirk::ImagesLoseTheirSubBuffer)
                || self.own_context().resources().stager.is_forced())
    }

    /// Whether a launch must have another memory object beside it.
    pub(crate) fn needs_company(&self) -> bool {
        self.parent_memory().is_some()
            && self.driver().has(Quirk::LoneBufferImageCrashes)
            && !self.is_buffer()
    }

    fn is_buffer(&self) -> bool {
        self.mem_type().is_ok_and(|kind| kind == MemObjectType::BUFFER)
    }

    /// Another image of the same bytes, if it is one over a buffer.
    pub(crate) fn renewed(&self) -> Result<Self> {
        let Some(parent) = self.parent_memory() else { return Ok(self.clone()) };
        let handle = ImageDesc::of(self)?.create_over(&Untyped::adopt(parent.clone(), 1)?)?;
        Ok(parent.view(handle, self.own_bytes()))
    }
}
