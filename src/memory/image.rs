//! Images.

use super::buffer::{Untyped, bounds};
use super::create::Contents;
use super::flags::Flags;
use super::format::pixel_size;
use super::host::{HostBytes, allocation_size};
use super::passage::Passage;
use super::storage::Storage;
use super::uses::Purpose;
use super::{Access, Color, ImageDesc, Region};
use crate::event::Submit;
use crate::event::submit::enqueue;
use crate::handle::answers;
use crate::in_flight::Footprint;
use crate::loader::identified_by_handle;
use crate::query::{Cache, Query, among, bad_answer};
use crate::quirks::Quirk;
use crate::spec::{self, *};
use crate::zeroed::zeroed;
use crate::{Buffer, Context, Error, Event, Memory, Result};
use bytemuck::Pod;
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
/// # let device = platforms()?[0].devices()?.remove(0);
/// # let context = Context::new(&device)?;
/// # let queue = Queue::builder(&context, &device).build()?;
/// let format = ImageFormat { order: ChannelOrder::RGBA, channel_type: ChannelType::FLOAT };
/// let image = Image::zeros(&context, ImageDesc::new_2d(format, 2, 2))?;
/// image.write(&queue, Region::new([1, 1], [1, 1]), &[0.5_f32; 4])?;
/// assert_eq!(image.to_vec::<[f32; 4]>(&queue)?[3], [0.5; 4]);
/// # Ok::<(), Error>(())
/// ```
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
answers!(Image, image, |this| this.driver(), this.0.cache, clGetImageInfo(this.cl_mem()), parent: among(&[this.parent_memory()?]));

impl Image {
    /// An image whose bytes are all zero.
    pub fn zeros(context: &Context, desc: ImageDesc) -> Result<Self> {
        desc.check(context).and(desc.require_no_pitch())?;
        Self::create(context, desc, Contents::Zeros)
    }

    /// An image with a copy of `data`, which holds exactly its pixels, or rows of its
    /// [pitch](ImageDesc::row_pitch).
    pub fn from_slice<T: Pod>(context: &Context, desc: ImageDesc, data: &[T]) -> Result<Self> {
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
        let device = context.members().iter().find(|device| super::desc::has_images(device));
        let queue = context.private_queue(device.unwrap_or(&context.members()[0]))?;
        image.write(&*queue, image.region().host_row_pitch(pitch), data).map(|()| image)
    }

    /// An image that any queue may use, and that has no pitch. A copy has exactly its size.
    pub(super) fn create(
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
            let handle = unsafe { desc.create_from(context, data) }?;
            Self::wrap(Memory::new(handle, context, Storage::default(), None), desc)
        };
        let queue =
            contents.queue(context, bytes).filter(|it| super::desc::has_images(it.own_device()));
        let Some(queue) = queue else { return contents.passed(bytes, make) };
        let image = make(None)?;
        match contents {
            Contents::Copy(data) => image.write(&*queue, image.region(), data),
            _ => image
                .fill_bits((&*queue).into(), image.region(), [0; 4])
                .and_then(|fill| image.leave_clearing(fill, bytes)),
        }
        .map(|()| image)
    }

    fn over(buffer: &Untyped, desc: ImageDesc) -> Result<Self> {
        // A driver may read the buffer as it makes the image.
        buffer.memory.await_private_clearing()?;
        let _claim =
            buffer.memory.storage().claim(buffer.memory.whole(), false, Purpose::Command)?;
        let handle = desc.create_over(buffer)?;
        let bytes = desc.footprint(Region::new([0; 3], desc.extent), pixel_size(desc.format)?);
        Self::wrap(buffer.memory.view(handle, bytes), desc)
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
        let desc = ImageDesc::of(&memory)?;
        Self::wrap(memory, desc)
    }

    pub(crate) fn kind_and_access(&self) -> (MemObjectType, Access) {
        (self.0.desc.kind, self.0.desc.access)
    }

    pub(crate) fn own_format(&self) -> ImageFormat {
        self.0.desc.format
    }

    pub(crate) fn require_fit_for_kernels(&self) -> Result<()> {
        match self.root() {
            (_, start @ 1..) if self.driver().has(Quirk::KernelsTakeNoImageOverSubBuffer) => {
                Err(Error::unsupported(format!(
                    "{} gives kernels no image over a sub-buffer that starts at byte {start} of its parent",
                    self.driver().name()
                )))
            }
            _ => Ok(()),
        }
    }

    pub(super) fn desc(&self) -> &ImageDesc {
        &self.0.desc
    }

    /// The whole image.
    pub fn region(&self) -> Region {
        Region::new([0; 3], self.0.desc.extent)
    }

    pub(super) fn bytes(&self, region: Region) -> Result<usize> {
        region.bytes_within(self.0.desc.extent, self.0.pixel)
    }

    pub(super) fn footprint(&self, checked: Region) -> Footprint {
        self.0.desc.footprint(checked, self.0.pixel)
    }

    /// Where a checked region lies in `linear`, if the image has that.
    pub(super) fn linear(&self, region: Region) -> Option<(&Untyped, Range<usize>)> {
        let bytes = self.0.linear.as_ref()?;
        let start = region.origin[0] * self.0.pixel;
        Some((bytes, start..start + region.size[0] * self.0.pixel))
    }

    /// Reads the whole image, and blocks until that is done.
    pub fn to_vec<'a, T: Pod>(&self, queue: impl Into<Submit<'a>>) -> Result<Vec<T>> {
        let mut data = zeroed(self.bytes(self.region())?.checked_div(size_of::<T>()).unwrap_or(0))?;
        // SAFETY: the command is over before the borrow is.
        unsafe { self.transfer_region(queue.into(), self.region(), HostBytes::fresh(&mut data)) }
            .map(|()| data)
    }

    /// Reads `region` into `data`, which has exactly its size, or its [pitches](Region::host_row_pitch). Blocks until that is done.
    pub fn read<'a, T: Pod>(
        &self,
        queue: impl Into<Submit<'a>>,
        region: Region,
        data: &mut [T],
    ) -> Result<()> {
        // SAFETY: the command is over before the borrow is.
        unsafe { self.transfer_region(queue.into(), region, HostBytes::target(data)) }
    }

    /// Writes `region` from `data`, which has exactly its size, or its [pitches](Region::host_row_pitch). Blocks until that is done.
    pub fn write<'a, T: Pod>(
        &self,
        queue: impl Into<Submit<'a>>,
        region: Region,
        data: &[T],
    ) -> Result<()> {
        // SAFETY: the command is over before the borrow is.
        unsafe { self.transfer_region(queue.into(), region, HostBytes::source(data)) }
    }

    /// # Safety
    /// `host` is borrowed until this returns.
    unsafe fn transfer_region(
        &self,
        on: Submit<'_>,
        region: Region,
        host: HostBytes,
    ) -> Result<()> {
        let (bytes, passage) = self.passage(region, host)?;
        // SAFETY: both have the region, and the command is over before the borrow is.
        unsafe { self.commanded().transfer_now(on, bytes, &passage) }
    }

    /// The object that transfers go to.
    pub(super) fn commanded(&self) -> &Memory {
        self.0.linear.as_ref().map_or(self, |buffer| &buffer.memory)
    }

    /// The bytes of `region` in [that object](Self::commanded), and the way between them and `host`.
    pub(super) fn passage(&self, region: Region, host: HostBytes) -> Result<(Footprint, Passage)> {
        let Inner { desc, pixel, .. } = *self.0;
        let host_pitch = region.match_host(desc.extent, pixel, host.len())?;
        if let Some((buffer, bytes)) = self.linear(region) {
            return buffer.passage(bytes.start, host.first(bytes.len()));
        }
        Ok((
            self.footprint(region),
            Passage::image((self, desc.kind, pixel), region, host, host_pitch),
        ))
    }

    /// Enqueues setting `region` to `color`.
    pub fn fill<'a>(
        &self,
        queue: impl Into<Submit<'a>>,
        region: Region,
        color: impl Into<Color>,
    ) -> Result<Event> {
        self.fill_with(queue.into(), region, color.into())
    }

    fn fill_with(&self, on: Submit<'_>, region: Region, color: Color) -> Result<Event> {
        self.bytes(region)?;
        if let Some((bytes, range)) = self.linear(region) {
            return bytes.fill(on, bounds(range), &color.pixel(self.0.desc.format)?);
        }
        if self.driver().has(Quirk::VolumeFillHangs)
            && self.0.desc.kind == MemObjectType::IMAGE3D
            && let Ok(pixel) = color.pixel(self.0.desc.format)
        {
            return self.start(on, self.footprint(region), true, &mut || {
                let pixels = Untyped::scratch(self.own_context(), self.bytes(region)?)?;
                let filled = pixels.fill(on, bounds(..), &pixel)?;
                self.exchange(on.queue.after(&[&filled]), region, &pixels, 0, false)
            });
        }
        self.fill_bits(on, region, color.bits_for(self.0.desc.format.channel_type)?)
    }

    fn fill_bits(&self, on: Submit<'_>, region: Region, color: [u32; 4]) -> Result<Event> {
        super::desc::require_image_commands(on.queue)?;
        let (raw, origin, size) = (self.cl_mem(), region.origin.as_ptr(), region.size.as_ptr());
        // SAFETY: the region is inside the image, and the driver copies the colour at once.
        self.start(on, self.footprint(region), true, &mut || unsafe {
            enqueue!(on, clEnqueueFillImage(raw, color.as_ptr().cast(), origin, size))
        })
    }

    /// The answer to a key of [`spec::image`].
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
