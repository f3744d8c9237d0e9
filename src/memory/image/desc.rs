//! Describing an image, and asking whether a device can make it.

use super::format::pixel_size;
use crate::calls::{Footprint, ImageLayout, RawMemory};
use crate::loader::{Owned, call};
use crate::memory::buffer::Untyped;
use crate::memory::flags::Access;
use crate::memory::region::{Region, product};
use crate::spec::{ChannelOrder, ChannelType, ImageFormat, MemFlags, MemObjectType, Version};
use crate::{Context, DeviceInfo, Error, Result};
use std::ptr::null_mut;

/// The kind, format and size of an [`Image`](crate::Image) to make.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ImageDesc {
    pub(crate) kind: MemObjectType,
    pub(crate) format: ImageFormat,
    pub(crate) extent: [usize; 3],
    pub(crate) access: Access,
    pub(crate) row_pitch: Option<usize>,
}

impl ImageDesc {
    pub(crate) fn new(kind: MemObjectType, format: ImageFormat, extent: [usize; 3]) -> Self {
        Self { kind, format, extent, access: Access::ReadWrite, row_pitch: None }
    }

    /// An `image1d_t`.
    pub fn new_1d(format: ImageFormat, width: usize) -> Self {
        Self::new(MemObjectType::IMAGE1D, format, [width, 1, 1])
    }

    /// An `image1d_array_t`. The second axis of its regions is the layer.
    pub fn new_1d_array(format: ImageFormat, width: usize, layers: usize) -> Self {
        Self::new(MemObjectType::IMAGE1D_ARRAY, format, [width, layers, 1])
    }

    /// An `image1d_buffer_t`.
    pub fn new_1d_buffer(format: ImageFormat, width: usize) -> Self {
        Self::new(MemObjectType::IMAGE1D_BUFFER, format, [width, 1, 1])
    }

    /// An `image2d_t`.
    #[doc(alias = "cl_image_desc")]
    pub fn new_2d(format: ImageFormat, width: usize, height: usize) -> Self {
        Self::new(MemObjectType::IMAGE2D, format, [width, height, 1])
    }

    /// An `image2d_array_t`.
    pub fn new_2d_array(format: ImageFormat, width: usize, height: usize, layers: usize) -> Self {
        Self::new(MemObjectType::IMAGE2D_ARRAY, format, [width, height, layers])
    }

    /// An `image3d_t`.
    pub fn new_3d(format: ImageFormat, width: usize, height: usize, depth: usize) -> Self {
        Self::new(MemObjectType::IMAGE3D, format, [width, height, depth])
    }

    /// Narrows what kernels may do with it.
    #[must_use]
    pub fn access(self, access: Access) -> Self {
        Self { access, ..self }
    }

    /// The pixels from one row to the next, in the data of [`from_slice`](crate::Image::from_slice) or
    /// in the buffer that a 2D image is made [over](crate::Image::over_buffer). In a buffer, it must be a multiple of the device's
    /// [`image_pitch_alignment`](DeviceInfo::image_pitch_alignment).
    #[must_use]
    pub fn row_pitch(self, pixels: usize) -> Self {
        Self { row_pitch: Some(pixels), ..self }
    }

    pub(crate) fn of(layout: &ImageLayout) -> Self {
        let access = [Access::ReadOnly, Access::WriteOnly]
            .into_iter()
            .find(|it| layout.flags.contains(it.flags()));
        let row_pitch =
            (layout.row_pitch > 0).then(|| (layout.row_pitch / layout.pixel).max(layout.extent[0]));
        Self {
            row_pitch,
            access: access.unwrap_or_default(),
            ..Self::new(layout.kind, layout.format, layout.extent)
        }
    }

    /// What the driver is told of an image that is over no buffer.
    fn layout(&self) -> Result<ImageLayout> {
        let Self { kind, format, extent, access, .. } = *self;
        Ok(ImageLayout {
            kind,
            format,
            extent,
            pixel: pixel_size(format)?,
            row_pitch: 0,
            flags: access.flags(),
        })
    }

    /// The bytes of a region that is inside the image, as they would lie in a buffer.
    pub(crate) fn footprint(&self, region: Region, pixel: usize) -> Footprint {
        let row = self.row_pitch.unwrap_or(self.extent[0]) * pixel;
        region.footprint(pixel, row, row * self.extent[1])
    }

    /// The bytes that it takes, if `context` can make it.
    pub(crate) fn check(&self, context: &Context) -> Result<usize> {
        let Self { kind, format, extent, access, row_pitch } = *self;
        require_images(context)?;
        if extent.contains(&0) {
            return Err(Error::invalid(format!("an image of {extent:?} is empty")));
        }
        for device in context.members().iter().filter(|device| has_images(device)) {
            let most = self.largest(device)?;
            if extent.iter().zip(most).any(|(size, most)| *size > most) {
                return Err(Error::unsupported(format!(
                    "{kind} of {extent:?} exceeds the device's {most:?}"
                )));
            }
        }
        if !context.image_formats(kind, access)?.contains(&format) {
            let ImageFormat { order, channel_type } = format;
            return Err(Error::unsupported(format!(
                "the device has no {access:?} {kind} of {order} and {channel_type}"
            )));
        }
        context.tracker().remedies().check_image(&self.layout()?)?;
        let pitch = row_pitch.unwrap_or(extent[0]);
        if pitch < extent[0] {
            return Err(Error::invalid(format!(
                "a row pitch of {pitch} is less than the width of {}",
                extent[0]
            )));
        }
        product([pitch, extent[1], extent[2]], pixel_size(format)?).ok_or_else(|| {
            Error::invalid(format!("an image of {extent:?} exceeds the address space"))
        })
    }

    fn largest(&self, device: &DeviceInfo) -> Result<[usize; 3]> {
        let plane =
            |layers| Ok([device.image2d_max_width()?, device.image2d_max_height()?, layers]);
        match self.kind {
            MemObjectType::IMAGE1D_BUFFER => Ok([device.image_max_buffer_size()?, 1, 1]),
            MemObjectType::IMAGE1D => Ok([device.image2d_max_width()?, 1, 1]),
            MemObjectType::IMAGE1D_ARRAY => {
                Ok([device.image2d_max_width()?, device.image_max_array_size()?, 1])
            }
            MemObjectType::IMAGE2D => plane(1),
            MemObjectType::IMAGE2D_ARRAY => plane(device.image_max_array_size()?),
            _ => Ok([
                device.image3d_max_width()?,
                device.image3d_max_height()?,
                device.image3d_max_depth()?,
            ]),
        }
    }

    /// Makes a checked image that has no pitch, with a copy of `data` if there is any.
    ///
    /// # Safety
    /// `data` holds every pixel.
    pub(crate) unsafe fn create_from(
        &self,
        context: &Context,
        data: Option<&[u8]>,
    ) -> Result<RawMemory> {
        let host = data.map_or(null_mut(), |data| data.as_ptr().cast_mut().cast());
        let (tracker, mut layout) = (context.tracker(), self.layout()?);
        layout.flags = tracker.remedies().creation_flags(layout.flags, layout.footprint().len());
        layout.flags.set(MemFlags::COPY_HOST_PTR, data.is_some());
        // SAFETY: the context is live, and the caller vouches for the data, which is only read.
        tracker.with_room(|| unsafe {
            RawMemory::image(context.driver(), context.as_raw(), layout, host)
        })
    }

    /// Makes the image over the start of `buffer`.
    pub(crate) fn create_over(&self, buffer: &Untyped) -> Result<(Owned, ImageLayout)> {
        let context = buffer.memory.own_context();
        let (bytes, has) = (self.check(context)?, buffer.bytes());
        if bytes > has {
            let extent = self.extent;
            return Err(Error::invalid(format!(
                "an image of {extent:?} takes {bytes} bytes, and the buffer has {has}"
            )));
        }
        let allowed = buffer.memory.kernel_access();
        if allowed != Access::ReadWrite && allowed != self.access {
            return Err(Error::invalid(format!(
                "an image over a buffer that has Access::{allowed:?} must have it too"
            )));
        }
        let row = match self.kind {
            MemObjectType::IMAGE1D_BUFFER => self.require_no_pitch().map(|()| 0)?,
            MemObjectType::IMAGE2D => {
                let start = buffer.memory.raw().bytes.start;
                context
                    .members()
                    .iter()
                    .try_for_each(|device| self.check_2d_over(device, start))?;
                bytes / self.extent[1]
            }
            kind => return Err(Error::invalid(format!("{kind} cannot be made over a buffer"))),
        };
        let (tracker, layout) =
            (context.tracker(), ImageLayout { row_pitch: row, ..self.layout()? });
        let named = tracker
            .remedies()
            .buffer_for_image(buffer.memory.raw(), buffer.memory.uses_given_memory())?;
        // SAFETY: the context is live, and the buffer holds every row.
        let create = || unsafe {
            layout.create(context.driver(), context.as_raw(), named.handle.fix(), null_mut())
        };
        Ok((tracker.with_room(create)?, layout))
    }

    fn check_2d_over(&self, device: &DeviceInfo, start: usize) -> Result<()> {
        let version = device.api_version()?;
        let core = (Version::new(2, 0, 0)..Version::new(3, 0, 0)).contains(&version);
        if !core && !device.supports("cl_khr_image2d_from_buffer") {
            return Err(Error::unsupported(
                "a 2D image over a buffer needs cl_khr_image2d_from_buffer",
            ));
        }
        let pitch = self.row_pitch.unwrap_or(self.extent[0]);
        let step = device.image_pitch_alignment()?.max(1) as usize;
        if !pitch.is_multiple_of(step) {
            return Err(Error::invalid(format!(
                "the row pitch must be a multiple of {step} pixels, not {pitch}"
            )));
        }
        let pixels = device.image_base_address_alignment()?.max(1) as usize;
        let step = pixels.saturating_mul(pixel_size(self.format)?);
        if !start.is_multiple_of(step) {
            return Err(Error::invalid(format!(
                "an image must start at a multiple of {step} bytes, not at byte {start}"
            )));
        }
        Ok(())
    }

    pub(crate) fn require_no_pitch(&self) -> Result<()> {
        self.row_pitch.map_or(Ok(()), |_| {
            Err(Error::invalid(
                "only a 2D image over a buffer, or the data for a new image, has a row pitch",
            ))
        })
    }
}

impl Context {
    /// The formats that images of this kind can have. A device without images has none.
    #[doc(alias = "clGetSupportedImageFormats")]
    pub fn image_formats(&self, kind: MemObjectType, access: Access) -> Result<Vec<ImageFormat>> {
        if !kind.name().is_some_and(|name| name.contains("IMAGE")) {
            return Err(Error::invalid(format!("{kind} is no kind of image")));
        }
        if require_images(self).is_err() {
            return Ok(Vec::new());
        }
        let (raw, flags, kind, mut count) = (self.as_raw(), access.flags().bits(), kind.raw(), 0);
        // SAFETY: the context is live, and only the count is asked for.
        unsafe {
            call!(
                self.driver(),
                clGetSupportedImageFormats(raw, flags, kind, 0, null_mut(), &mut count)
            )
        }?;
        // Far more than there are pairs of order and type.
        let room = count.min(1 << 16);
        let mut formats = vec![[0_u32; 2]; room as usize];
        if room > 0 {
            let list = formats.as_mut_ptr().cast();
            // SAFETY: the list has room for that many formats, each two `cl_uint`s.
            unsafe {
                call!(
                    self.driver(),
                    clGetSupportedImageFormats(raw, flags, kind, room, list, null_mut())
                )
            }?;
        }
        let format = |[order, channel]: [u32; 2]| ImageFormat {
            order: ChannelOrder::from_raw(order),
            channel_type: ChannelType::from_raw(channel),
        };
        Ok(formats.into_iter().filter(|pair| *pair != [0; 2]).map(format).collect())
    }
}

pub(crate) fn has_images(device: &DeviceInfo) -> bool {
    device.image_support().unwrap_or(false)
}

pub(crate) fn require_images(context: &Context) -> Result<()> {
    match context.members().iter().any(|device| has_images(device)) {
        true => Ok(()),
        false => Err(Error::unsupported("the device has no image support")),
    }
}
