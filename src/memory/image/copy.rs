//! Copies to and from images.

use crate::axes::three_axes;
use crate::calls::{BufferBox, Operation};
use crate::event::{Submit, Target};
use crate::memory::Region;
use crate::memory::buffer::{Untyped, bounds};
use crate::track::TrackedEvent;
use crate::{Buffer, Error, Event, Image, Result};
use bytemuck::Pod;

impl Image {
    /// Enqueues copying `region` to `origin` in `target`, which has the same format.
    #[doc(alias = "clEnqueueCopyImage")]
    pub fn copy_to<'a, const N: usize>(
        &self,
        queue: impl Into<Submit<'a>>,
        region: Region,
        target: &Self,
        origin: [usize; N],
    ) -> Result<Event> {
        let to = Region::new(three_axes(origin, 0), region.size);
        queue.into().event(|on| self.copy(&on, region, target, to))
    }

    /// Enqueues copying `region`, packed, to the elements of `target` from `offset` on.
    #[doc(alias = "clEnqueueCopyImageToBuffer")]
    pub fn copy_to_buffer<'a, T: Pod>(
        &self,
        queue: impl Into<Submit<'a>>,
        region: Region,
        target: &Buffer<T>,
        offset: usize,
    ) -> Result<Event> {
        queue.into().event(|on| self.to_buffer(&on, region, &target.raw, offset))
    }

    /// Enqueues filling `region` with the packed pixels in `source`, from the element `offset` on.
    #[doc(alias = "clEnqueueCopyBufferToImage")]
    pub fn copy_from_buffer<'a, T: Pod>(
        &self,
        queue: impl Into<Submit<'a>>,
        region: Region,
        source: &Buffer<T>,
        offset: usize,
    ) -> Result<Event> {
        queue.into().event(|on| self.fill_from_buffer(&on, region, &source.raw, offset))
    }

    fn copy(
        &self,
        target: &Target<'_>,
        from: Region,
        sink: &Self,
        to: Region,
    ) -> Result<TrackedEvent> {
        if self.desc().format != sink.desc().format {
            return Err(Error::invalid("the images of a copy must have the same format"));
        }
        self.bytes(from).and(sink.bytes(to))?;
        if let Some((bytes, range)) = sink.linear(to) {
            return self.to_buffer(target, from, bytes, range.start);
        }
        if let Some((bytes, range)) = self.linear(from) {
            return sink.fill_from_buffer(target, to, bytes, range.start);
        }
        let copy =
            Operation::CopyImage { source: self.image_box(from), target: sink.image_box(to) };
        // SAFETY: each region is inside its image.
        unsafe { self.copy_bytes(target, self.footprint(from), sink, sink.footprint(to), copy) }
    }

    fn to_buffer(
        &self,
        target: &Target<'_>,
        region: Region,
        sink: &Untyped,
        offset: usize,
    ) -> Result<TrackedEvent> {
        let span = sink.span(offset, self.bytes(region)?)?;
        if let Some((bytes, range)) = self.linear(region) {
            return bytes.copy_to(target, bounds(range), &sink.as_bytes(), span.start);
        }
        let packed = BufferBox { buffer: sink.memory.raw(), bytes: span.into() };
        let copy = Operation::CopyImageToBuffer { source: self.image_box(region), target: packed };
        // SAFETY: the region is inside the image, and packed it is inside the buffer.
        unsafe { self.copy_bytes(target, self.footprint(region), &sink.memory, packed.bytes, copy) }
    }

    fn fill_from_buffer(
        &self,
        target: &Target<'_>,
        region: Region,
        source: &Untyped,
        offset: usize,
    ) -> Result<TrackedEvent> {
        let span = source.span(offset, self.bytes(region)?)?;
        if let Some((bytes, range)) = self.linear(region) {
            return source.as_bytes().copy_to(target, bounds(span), bytes, range.start);
        }
        let packed = BufferBox { buffer: source.memory.raw(), bytes: span.into() };
        let copy = Operation::CopyBufferToImage { source: packed, target: self.image_box(region) };
        // SAFETY: the region is inside the image, and packed it is inside the buffer.
        unsafe {
            source.memory.copy_bytes(target, packed.bytes, self, self.footprint(region), copy)
        }
    }
}
