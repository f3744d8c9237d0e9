//! Copies to and from images.

use super::buffer::{Untyped, bounds};
use super::create::Contents;
use super::{ImageDesc, Region};
use crate::axes::three_axes;
use crate::event::Submit;
use crate::event::submit::enqueue;
use crate::quirks::Quirk;
use crate::spec::{MemObjectType, Status};
use crate::{Buffer, Error, Event, Image, Result};
use bytemuck::Pod;

impl Image {
    /// Enqueues copying `region` to `origin` in `target`, which has the same format.
    pub fn copy_to<'a, const N: usize>(
        &self,
        queue: impl Into<Submit<'a>>,
        region: Region,
        target: &Self,
        origin: [usize; N],
    ) -> Result<Event> {
        self.copy(queue.into(), region, target, Region::new(three_axes(origin, 0), region.size))
    }

    fn copy(&self, on: Submit<'_>, from: Region, target: &Self, to: Region) -> Result<Event> {
        if self.desc().format != target.desc().format {
            return Err(Error::invalid("the images of a copy must have the same format"));
        }
        self.bytes(from).and(target.bytes(to))?;
        if let Some((bytes, range)) = target.linear(to) {
            return self.exchange(on, from, bytes, range.start, true);
        }
        if let Some((bytes, range)) = self.linear(from) {
            return target.exchange(on, to, bytes, range.start, false);
        }
        super::desc::require_image_commands(on.queue)?;
        let (from_bytes, to_bytes) = (self.footprint(from), target.footprint(to));
        let (source, sink) = (self.cl_mem(), target.cl_mem());
        let (start, end, size) = (from.origin.as_ptr(), to.origin.as_ptr(), from.size.as_ptr());
        // SAFETY: each region is inside its image.
        let copy = || unsafe { enqueue!(on, clEnqueueCopyImage(source, sink, start, end, size)) };
        let has_layers = [self, target].iter().any(|image| image.desc().has_layers());
        let mistakes_layers = has_layers && self.driver().has(Quirk::ImageCopiesMistakeLayers);
        self.start_copy(on, from_bytes, (target, to_bytes), &mut || {
            match (!mistakes_layers).then(copy) {
                Some(Err(error)) if error.status() == Some(Status::MEM_COPY_OVERLAP) => {}
                Some(outcome) => return outcome,
                None => {}
            }
            let between = Untyped::scratch(self.own_context(), self.bytes(from)?)?;
            let half_way = self.exchange(on, from, &between, 0, true)?;
            target.exchange(on.queue.after(&[&half_way]), to, &between, 0, false)
        })
    }

    /// Enqueues copying `region`, packed, to the elements of `target` from `offset` on.
    pub fn copy_to_buffer<'a, T: Pod>(
        &self,
        queue: impl Into<Submit<'a>>,
        region: Region,
        target: &Buffer<T>,
        offset: usize,
    ) -> Result<Event> {
        self.exchange(queue.into(), region, &target.raw, offset, true)
    }

    /// Enqueues filling `region` with the packed pixels in `source`, from the element `offset` on.
    pub fn copy_from_buffer<'a, T: Pod>(
        &self,
        queue: impl Into<Submit<'a>>,
        region: Region,
        source: &Buffer<T>,
        offset: usize,
    ) -> Result<Event> {
        self.exchange(queue.into(), region, &source.raw, offset, false)
    }

    pub(super) fn exchange(
        &self,
        on: Submit<'_>,
        region: Region,
        buffer: &Untyped,
        offset: usize,
        to_buffer: bool,
    ) -> Result<Event> {
        let span = buffer.span(offset, self.bytes(region)?)?;
        if let Some((bytes, range)) = self.linear(region) {
            return match to_buffer {
                true => bytes.copy_to(on, bounds(range), &buffer.as_bytes(), span.start),
                false => buffer.as_bytes().copy_to(on, bounds(span), bytes, range.start),
            };
        }
        super::desc::require_image_commands(on.queue)?;
        let by_layers = self.desc().kind == MemObjectType::IMAGE1D_ARRAY
            && self.driver().has(Quirk::NoCopiesBetweenBuffersAnd1dArrays);
        let (named, shift) = buffer.memory.for_shaped_copies();
        let (image, raw, start) = (self.cl_mem(), named.cl_mem(), shift + span.start);
        let (origin, size) = (region.origin.as_ptr(), region.size.as_ptr());
        // SAFETY: the region is inside the image, and packed it is inside the buffer.
        let mut copy = || unsafe {
            match to_buffer {
                _ if by_layers => self.exchange_by_layers(on, region, (buffer, offset), to_buffer),
                true => enqueue!(on, clEnqueueCopyImageToBuffer(image, raw, origin, size, start)),
                false => enqueue!(on, clEnqueueCopyBufferToImage(raw, image, start, origin, size)),
            }
        };
        let (pixels, bytes) = ((&**self, self.footprint(region)), (&buffer.memory, span.into()));
        let ((source, from), to) = if to_buffer { (pixels, bytes) } else { (bytes, pixels) };
        source.start_copy(on, from, to, &mut copy)
    }

    /// An exchange with a 1D array by way of a 2D image, which takes a command for each layer.
    fn exchange_by_layers(
        &self,
        on: Submit<'_>,
        region: Region,
        (buffer, offset): (&Untyped, usize),
        to_buffer: bool,
    ) -> Result<Event> {
        let ([x, first, _], [width, layers, _]) = (region.origin, region.size);
        let desc = ImageDesc::new_2d(self.desc().format, width, layers).access(self.desc().access);
        let flat = Self::create(self.own_context(), desc, Contents::Unwritten)?;
        let exchange = |on: Submit<'_>| flat.exchange(on, flat.region(), buffer, offset, to_buffer);
        let mut last = if to_buffer { on.turn_marker() } else { exchange(on) }?;
        for layer in 0..layers {
            let (ours, theirs, size) = (
                (self.cl_mem(), [x, first + layer, 0]),
                (flat.cl_mem(), [0, layer, 0]),
                [width, 1, 1],
            );
            let ((source, from), (sink, to)) =
                if to_buffer { (ours, theirs) } else { (theirs, ours) };
            let after = [&last];
            let on = on.queue.after(&after);
            // SAFETY: the row is inside both images.
            last = unsafe {
                enqueue!(
                    on,
                    clEnqueueCopyImage(source, sink, from.as_ptr(), to.as_ptr(), size.as_ptr())
                )
            }?;
        }
        let last = if to_buffer { exchange(on.queue.after(&[&last]))? } else { last };
        on.queue.in_flight().keep(last.command(), Box::new(flat));
        Ok(last)
    }
}
