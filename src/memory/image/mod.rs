//! Images.

pub(crate) mod adopt;
mod copy;
pub(crate) mod desc;
pub(crate) mod format;

use super::buffer::{Untyped, bounds};
use super::contents::Contents;
use super::flags::Flags;
use super::host::{allocation_size, fresh};
use super::storage::Source;
use super::{Access, Color, ImageDesc, Region};
use crate::calls::{Footprint, HostBytes, HostCopy, ImageBox, MemoryHandle, Operation};
use crate::event::{Submit, Target};
use crate::handle::answers;
use crate::loader::identified_by_handle;
use crate::query::{Cache, Query, among, bad_answer};
use crate::spec::{self, *};
use crate::track::{Effect, Role, TrackedEvent};
use crate::zeroed::zeroed;
use crate::{Buffer, Context, Error, Event, Memory, Result};
use bytemuck::Pod;
use format::{pixel_size, require_element};
use std::ffi::c_void;
use std::ops::Range;
use std::sync::Arc;

/// Pixels in device memory. Clones refer to the same image.
///
/// On the host, pixels are packed row after row in a slice of any [`Pod`] with the right number of
/// bytes: a pixel of four floats is one `[f32; 4]` or four `f32`s.
///
/// ```
/// # use cl_info::{*, memory::*, spec::*};
/// # let device = cl_info::test_device()?;
/// # let context = Context::new(&device)?;
/// # let queue = Queue::builder(&context, &device).build()?;
/// let format = ImageFormat { order: ChannelOrder::RGBA, channel_type: ChannelType::FLOAT };
/// let image = Image::zeros(&context, ImageDesc::new_2d(format, 2, 2))?;
/// image.write(&queue, Region::new([1, 1], [1, 1]), &[0.5_f32; 4])?;
/// assert_eq!(image.to_vec::<[f32; 4]>(&queue)?[3], [0.5; 4]);
/// # Ok::<(), Error>(())
/// ```
///
/// For padded rows on the host, give the [`Region`] a `host_row_pitch` or `host_slice_pitch`, or for
/// `from_slice` give the [`ImageDesc`] a `row_pitch`. Floats are refused as the elements of a format
/// that does not hold them. Planar formats, vendors' formats and unpacked RGB are unsupported.
///
/// On NVIDIA, an image over a sub-buffer is made again for each launch, so one over a whole buffer is
/// faster.
#[derive(Clone)]
pub struct Image(Arc<Inner>);

struct Inner {
    memory: Memory,
    desc: ImageDesc,
    pixel: usize,
    /// A 1D buffer image's bytes. Commands go to them, since drivers get such images wrong.
    linear: Option<Untyped>,
    cache: Cache,
}

identified_by_handle!(Image, cl_mem);
answers!(Image, image, |this| this.own_context().driver(), this.0.cache, clGetImageInfo(this.cl_mem()), parent: among(&[this.parent_memory()?]));

impl Image {
    /// An image whose bytes are all zero.
    #[doc(alias("clCreateImage", "clCreateImage2D", "clCreateImage3D"))]
    pub fn zeros(context: &Context, desc: ImageDesc) -> Result<Self> {
        desc.check(context).and(desc.require_no_pitch())?;
        Self::create(context, desc, Contents::Zeros)
    }

    /// An image with a copy of `data`, which holds exactly its pixels, or rows of its
    /// [pitch](ImageDesc::row_pitch).
    #[doc(alias = "clCreateImage")]
    pub fn from_slice<T: Pod>(context: &Context, desc: ImageDesc, data: &[T]) -> Result<Self> {
        require_element::<T>(desc.format)?;
        Self::from_bytes(context, desc, bytemuck::cast_slice(data))
    }

    /// A 1D buffer image or a 2D image that shares the memory of a buffer or sub-buffer.
    pub fn over_buffer<T: Pod>(buffer: &Buffer<T>, desc: ImageDesc) -> Result<Self> {
        Self::over(&buffer.raw, desc)
    }

    fn from_bytes(context: &Context, mut desc: ImageDesc, data: &[u8]) -> Result<Self> {
        let (bytes, extent, given) = (desc.check(context)?, desc.extent, data.len());
        let Some(pitch) = desc.row_pitch.take() else {
            if given != bytes {
                return Err(Error::invalid(format!(
                    "an image of {extent:?} takes {bytes} bytes, and the data has {given}"
                )));
            }
            return Self::create(context, desc, Contents::Copy(data));
        };
        let image = Self::create(context, desc, Contents::Unwritten)?;
        image.write_first(image.region().host_row_pitch(pitch), data).map(|()| image)
    }

    fn write_first(&self, region: Region, data: &[u8]) -> Result<()> {
        let context = self.own_context();
        let device = context.members().iter().find(|device| desc::has_images(device));
        let queue = context.borrow_queue(device.unwrap_or(&context.members()[0]))?;
        // SAFETY: the command is over before the borrow is.
        unsafe { self.transfer_region(queue.target(), region, HostBytes::source(data)) }
    }

    fn cl_mem(&self) -> *mut c_void {
        self.raw().raw()
    }

    /// An image that any queue may use, and that has no pitch. A copy has exactly its size.
    pub(crate) fn create(
        context: &Context,
        desc: ImageDesc,
        contents: Contents<'_>,
    ) -> Result<Self> {
        let bytes = allocation_size(context, desc.check(context)?, 1)?;
        if desc.kind == MemObjectType::IMAGE1D_BUFFER {
            return Self::over(
                &Untyped::create(context, bytes, 1, Flags::default(), contents)?,
                desc,
            );
        }
        let make = |data: Option<&[u8]>| {
            // SAFETY: `data` is as large as the image.
            let raw = unsafe { desc.create_from(context, data) }?;
            Self::wrap(Memory::new(raw, context, Flags::default(), Source::Driver), desc)
        };
        if !contents.take_a_command(context, bytes) || !desc::has_images(&context.members()[0]) {
            return contents.passed(bytes, make);
        }
        let image = make(None)?;
        match contents {
            Contents::Copy(data) => image.write_first(image.region(), data),
            _ => context.zero_new_object(bytes, |target| {
                image.fill_on_device(target, image.region(), [0; 4], None, Role::ZeroFill)
            }),
        }
        .map(|()| image)
    }

    fn over(buffer: &Untyped, desc: ImageDesc) -> Result<Self> {
        // A driver may read the buffer as it makes the image.
        let (memory, allocation) = (&buffer.memory, &buffer.memory.storage().allocation);
        allocation.wait_for_private_leaders();
        allocation.require_unmapped(&memory.touch(memory.whole(), Effect::Read))?;
        let (handle, layout) = desc.create_over(buffer)?;
        Self::wrap(memory.view(MemoryHandle::new(handle), layout.footprint(), Some(layout)), desc)
    }

    fn wrap(memory: Memory, desc: ImageDesc) -> Result<Self> {
        let pixel = pixel_size(desc.format)?;
        let buffer = memory.parent_memory().filter(|_| desc.kind == MemObjectType::IMAGE1D_BUFFER);
        let linear = buffer.map(|buffer| Untyped::adopt(buffer.clone(), 1)).transpose()?;
        let image = Self(Arc::new(Inner { memory, desc, pixel, linear, cache: Cache::default() }));
        match image.element_size() {
            // Such a driver would run past the end of host memory.
            Ok(size) if size > pixel => {
                let cause = format!("expected {pixel} for this format, got {size}");
                Err(bad_answer(spec::image::ELEMENT_SIZE.param(), &cause))
            }
            _ => Ok(image),
        }
    }

    /// Adopts an image from other code. It takes a reference of its own. [`Memory::as_raw`] is the
    /// way back.
    ///
    /// # Safety
    /// As for [`Buffer::from_raw`].
    pub unsafe fn from_raw(raw: *mut c_void) -> Result<Self> {
        // SAFETY: passed on from the caller.
        let memory = unsafe { Memory::from_raw(raw) }?;
        let layout = adopt::layout_of(&memory.raw().handle, memory.parent_memory().is_some())?;
        if memory.raw().image.is_none() {
            return Err(Error::new(
                crate::ErrorKind::BadAnswer,
                "the driver's answers about the image differ",
            ));
        }
        Self::wrap(memory, ImageDesc::of(&layout))
    }

    pub(crate) fn kind_and_access(&self) -> (MemObjectType, Access) {
        (self.0.desc.kind, self.0.desc.access)
    }

    pub(crate) fn own_format(&self) -> ImageFormat {
        self.0.desc.format
    }

    pub(crate) fn desc(&self) -> &ImageDesc {
        &self.0.desc
    }

    /// The whole image.
    pub fn region(&self) -> Region {
        Region::new([0; 3], self.0.desc.extent)
    }

    pub(crate) fn bytes(&self, region: Region) -> Result<usize> {
        region.bytes_within(self.0.desc.extent, self.0.pixel)
    }

    pub(crate) fn footprint(&self, checked: Region) -> Footprint {
        self.0.desc.footprint(checked, self.0.pixel)
    }

    /// Where a checked region lies in `linear`, if the image has that.
    pub(crate) fn linear(&self, region: Region) -> Option<(&Untyped, Range<usize>)> {
        let bytes = self.0.linear.as_ref()?;
        let start = region.origin[0] * self.0.pixel;
        Some((bytes, start..start + region.size[0] * self.0.pixel))
    }

    /// Reads the whole image, and blocks until that is done.
    pub fn to_vec<'a, T: Pod>(&self, queue: impl Into<Submit<'a>>) -> Result<Vec<T>> {
        require_element::<T>(self.0.desc.format)?;
        let mut data = zeroed(self.bytes(self.region())?.checked_div(size_of::<T>()).unwrap_or(0))?;
        // SAFETY: the command is over before the borrow is.
        unsafe { self.transfer_region(queue.into().target()?, self.region(), fresh(&mut data)) }
            .map(|()| data)
    }

    /// Reads `region` into `data`, which has exactly its size, or its [pitches](Region::host_row_pitch). Blocks until that is done.
    #[doc(alias = "clEnqueueReadImage")]
    pub fn read<'a, T: Pod>(
        &self,
        queue: impl Into<Submit<'a>>,
        region: Region,
        data: &mut [T],
    ) -> Result<()> {
        require_element::<T>(self.0.desc.format)?;
        // SAFETY: the command is over before the borrow is.
        unsafe { self.transfer_region(queue.into().target()?, region, HostBytes::target(data)) }
    }

    /// Writes `region` from `data`, which has exactly its size, or its [pitches](Region::host_row_pitch). Blocks until that is done.
    #[doc(alias = "clEnqueueWriteImage")]
    pub fn write<'a, T: Pod>(
        &self,
        queue: impl Into<Submit<'a>>,
        region: Region,
        data: &[T],
    ) -> Result<()> {
        require_element::<T>(self.0.desc.format)?;
        // SAFETY: the command is over before the borrow is.
        unsafe { self.transfer_region(queue.into().target()?, region, HostBytes::source(data)) }
    }

    /// # Safety
    /// `host` is borrowed until this returns.
    unsafe fn transfer_region(
        &self,
        target: Target<'_>,
        region: Region,
        host: HostBytes,
    ) -> Result<()> {
        let (bytes, copy) = self.host_copy(region, host)?;
        // SAFETY: both have the region, and the command is over before the borrow is.
        unsafe { self.commanded().transfer_now(target, bytes, copy) }
    }

    /// The object that transfers go to.
    pub(crate) fn commanded(&self) -> &Memory {
        self.0.linear.as_ref().map_or(self, |buffer| &buffer.memory)
    }

    /// The bytes of `region` in [that object](Self::commanded), and the copy between them and `host`.
    pub(crate) fn host_copy(
        &self,
        region: Region,
        host: HostBytes,
    ) -> Result<(Footprint, HostCopy)> {
        let Inner { desc, pixel, .. } = *self.0;
        let host_pitch = region.match_host(desc.extent, pixel, host.len())?;
        if let Some((buffer, bytes)) = self.linear(region) {
            return buffer.host_copy(bytes.start, host.first(bytes.len()));
        }
        Ok((
            self.footprint(region),
            HostCopy::pixels(region.origin, region.size, pixel, host, host_pitch),
        ))
    }

    /// Enqueues setting `region` to `color`.
    #[doc(alias = "clEnqueueFillImage")]
    pub fn fill<'a>(
        &self,
        queue: impl Into<Submit<'a>>,
        region: Region,
        color: impl Into<Color>,
    ) -> Result<Event> {
        queue.into().event(|target| self.fill_with(target, region, color.into()))
    }

    fn fill_with(&self, target: Target<'_>, region: Region, color: Color) -> Result<TrackedEvent> {
        self.bytes(region)?;
        let format = self.0.desc.format;
        if let Some((bytes, range)) = self.linear(region) {
            return bytes.fill(target, bounds(range), &color.pixel(format)?);
        }
        let (bits, pixel) = (color.bits_for(format.channel_type)?, color.pixel(format).ok());
        self.fill_on_device(&target, region, bits, pixel.as_deref(), Role::Plain)
    }

    /// The region has been checked.
    fn fill_on_device(
        &self,
        target: &Target<'_>,
        region: Region,
        color: [u32; 4],
        pixel: Option<&[u8]>,
        role: Role<'_>,
    ) -> Result<TrackedEvent> {
        let fill = Operation::FillImage { target: self.image_box(region), color, pixel };
        // SAFETY: the region is inside the image.
        unsafe { self.fill_bytes(target, self.footprint(region), fill, role) }
    }

    fn image_box(&self, region: Region) -> ImageBox<'_> {
        ImageBox { image: self.raw(), origin: region.origin, size: region.size }
    }

    /// The answer to a key of [`spec::image`].
    #[doc(alias = "clGetImageInfo")]
    pub fn get<T: Info>(&self, key: Key<spec::image::Family, T>) -> Result<T> {
        self.owned(key)
    }

    image_getters!();
    image_object_getters!();
}

impl std::ops::Deref for Image {
    type Target = Memory;

    #[inline]
    fn deref(&self) -> &Memory {
        &self.0.memory
    }
}
