//! Describing an image, and asking whether a device can make it.

use super::buffer::Untyped;
use super::flags::Access;
use super::format::pixel_size;
use super::region::{Region, product};
use crate::in_flight::Footprint;
use crate::loader::{Owned, call, own};
use crate::quirks::Quirk;
use crate::spec::{ChannelOrder, ChannelType, ImageFormat, MemFlags, MemObjectType, Version};
use crate::{Context, DeviceInfo, Error, Result, sys};
use std::ffi::c_void;
use std::ptr::null_mut;

/// The kind, format and size of an [`Image`](crate::Image) to make.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ImageDesc {
    pub(super) kind: MemObjectType,
    pub(super) format: ImageFormat,
    pub(super) extent: [usize; 3],
    pub(super) access: Access,
    pub(super) row_pitch: Option<usize>,
}

impl ImageDesc {
    pub(super) fn new(kind: MemObjectType, format: ImageFormat, extent: [usize; 3]) -> Self {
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

    pub(super) fn has_layers(&self) -> bool {
        [MemObjectType::IMAGE1D_ARRAY, MemObjectType::IMAGE2D_ARRAY].contains(&self.kind)
    }

    /// The bytes of a region that is inside the image, as they would lie in a buffer.
    pub(super) fn footprint(&self, region: Region, pixel: usize) -> Footprint {
        let row = self.row_pitch.unwrap_or(self.extent[0]) * pixel;
        region.footprint(pixel, row, row * self.extent[1])
    }

    /// The bytes that it takes, if `context` can make it.
    pub(super) fn check(&self, context: &Context) -> Result<usize> {
        let Self { kind, format, extent, access, row_pitch } = *self;
        require_images(context)?;
        if self.has_layers() && context.has_device_with(Quirk::ImageLayersAreLost) {
            return Err(Error::unsupported("the driver loses the layers of an image array"));
        }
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
    pub(super) unsafe fn create_from(
        &self,
        context: &Context,
        data: Option<&[u8]>,
    ) -> Result<Owned> {
        let host = data.map_or(null_mut(), |data| data.as_ptr().cast_mut().cast());
        // SAFETY: passed on from the caller.
        unsafe { self.create(context, 0, null_mut(), host) }
    }

    /// Makes the image over the start of `buffer`.
    pub(super) fn create_over(&self, buffer: &Untyped) -> Result<Owned> {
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
                let start = buffer.memory.root().1;
                context
                    .members()
                    .iter()
                    .try_for_each(|device| self.check_2d_over(device, start))?;
                bytes / self.extent[1]
            }
            kind => return Err(Error::invalid(format!("{kind} cannot be made over a buffer"))),
        };
        let driver = context.driver();
        if driver.has(Quirk::NoImagesOverGivenMemory)
            && buffer.memory.root().0.flags()?.contains(MemFlags::USE_HOST_PTR)
        {
            let driver = driver.name();
            return Err(Error::unsupported(format!(
                "{driver} makes no image over a buffer that is over the program's own memory"
            )));
        }
        let faults = [Quirk::NoImagesOverSubBuffers, Quirk::KernelsTakeNoImageOverSubBuffer];
        let named = match buffer.memory.root() {
            (root, 0) if driver.has_any(faults) => root,
            (_, start) if driver.has(Quirk::NoImagesOverSubBuffers) => {
                return Err(Error::unsupported(format!(
                    "{} makes no image over a sub-buffer that starts at byte {start} of its parent",
                    driver.name()
                )));
            }
            _ => &buffer.memory,
        };
        // SAFETY: the buffer is live and holds every row.
        unsafe { self.create(context, row, named.cl_mem(), null_mut()) }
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

    pub(super) fn require_no_pitch(&self) -> Result<()> {
        self.row_pitch.map_or(Ok(()), |_| {
            Err(Error::invalid(
                "only a 2D image over a buffer, or the data for a new image, has a row pitch",
            ))
        })
    }

    /// # Safety
    /// `buffer` or `host` is null, and what is not holds the whole image.
    unsafe fn create(
        &self,
        context: &Context,
        row_bytes: usize,
        buffer: *mut c_void,
        host: *mut c_void,
    ) -> Result<Owned> {
        let format = sys::cl_image_format {
            image_channel_order: self.format.order.raw(),
            image_channel_data_type: self.format.channel_type.raw(),
        };
        let [width, height, depth] = self.extent;
        // SAFETY: the struct is numbers and a pointer.
        let mut desc: sys::cl_image_desc = unsafe { std::mem::zeroed() };
        desc.image_type = self.kind.raw();
        desc.image_width = width;
        match self.kind {
            MemObjectType::IMAGE1D_ARRAY => desc.image_array_size = height,
            MemObjectType::IMAGE2D => desc.image_height = height,
            MemObjectType::IMAGE2D_ARRAY => {
                (desc.image_height, desc.image_array_size) = (height, depth)
            }
            MemObjectType::IMAGE3D => (desc.image_height, desc.image_depth) = (height, depth),
            _ => {}
        }
        desc.image_row_pitch = row_bytes;
        desc.__bindgen_anon_1.buffer = buffer;
        let mut flags = self.access.flags();
        flags.set(MemFlags::COPY_HOST_PTR, !host.is_null());
        // SAFETY: the context is live, the caller vouches for the storage, and `host` is only read.
        context.with_room(&mut || unsafe {
            own!(
                context.driver(),
                clCreateImage(context.as_raw(), flags.bits(), &format, &desc, host),
                clReleaseMemObject
            )
        })
    }
}

impl Context {
    /// The formats that images of this kind can have. A device without images has none.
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

pub(super) fn has_images(device: &DeviceInfo) -> bool {
    device.image_support().unwrap_or(false)
}

#[inline]
pub(super) fn require_image_commands(queue: &crate::Queue) -> Result<()> {
    if queue.driver().has(Quirk::ImageCommandsCrashOnSubDevices)
        && matches!(queue.own_device().parent_device(), Ok(Some(_)))
    {
        let message = "the driver has no image commands for a sub-device: use its root's queue";
        return Err(Error::unsupported(message));
    }
    Ok(())
}

pub(super) fn require_images(context: &Context) -> Result<()> {
    match context.members().iter().any(|device| has_images(device)) {
        true => Ok(()),
        false => Err(Error::unsupported("the device has no image support")),
    }
}
