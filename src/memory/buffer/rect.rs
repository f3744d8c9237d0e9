//! Boxes within buffers.

use super::Untyped;
use crate::axes::three_axes;
use crate::calls::{Footprint, HostBytes, HostCopy};
use crate::event::{Submit, Target};
use crate::memory::region::{Region, product};
use crate::track::TrackedEvent;
use crate::{Buffer, Error, Event, Result};
use bytemuck::Pod;

/// A [`Region`] of a buffer that holds a matrix or a volume, row after row.
///
/// ```
/// # use cl_info::{*, memory::*};
/// # let device = cl_info::test_device()?;
/// # let context = Context::new(&device)?;
/// # let queue = Queue::builder(&context, &device).build()?;
/// let matrix = Buffer::from_slice(&context, &[1, 2, 3, 4, 5, 6])?;
/// let mut column = [0; 2];
/// matrix.read_rect(&queue, Region::new([1, 0], [1, 2]).within([3, 2]), &mut column)?;
/// assert_eq!(column, [2, 5]);
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Rect {
    region: Region,
    extent: [usize; 3],
}

impl Region {
    /// This region of a buffer whose width, height and depth in elements are `extent`.
    pub fn within<const N: usize>(self, extent: [usize; N]) -> Rect {
        Rect { region: self, extent: three_axes(extent, 1) }
    }
}

impl Rect {
    /// Its bytes, if `buffer` has them.
    fn footprint(self, buffer: &Untyped) -> Result<Footprint> {
        let Self { region, extent } = self;
        if product(extent, 1).is_none_or(|len| len > buffer.len) {
            return Err(Error::invalid(format!(
                "{extent:?} elements are outside a buffer of {}",
                buffer.len
            )));
        }
        region.bytes_within(extent, buffer.element)?;
        let row = extent[0] * buffer.element;
        Ok(region.footprint(buffer.element, row, row * extent[1]))
    }
}

impl<T: Pod> Buffer<T> {
    /// Reads `rect` into `data`, which has exactly its size, or its [pitches](Region::host_row_pitch). Blocks until that is done.
    #[doc(alias = "clEnqueueReadBufferRect")]
    pub fn read_rect<'a>(
        &self,
        queue: impl Into<Submit<'a>>,
        rect: Rect,
        data: &mut [T],
    ) -> Result<()> {
        // SAFETY: the borrow lasts for the call.
        unsafe { self.raw.transfer_rect(queue.into(), rect, HostBytes::target(data)) }
    }

    /// Writes `rect` from `data`, which has exactly its size, or its [pitches](Region::host_row_pitch). Blocks until that is done.
    #[doc(alias = "clEnqueueWriteBufferRect")]
    pub fn write_rect<'a>(
        &self,
        queue: impl Into<Submit<'a>>,
        rect: Rect,
        data: &[T],
    ) -> Result<()> {
        // SAFETY: the borrow lasts for the call.
        unsafe { self.raw.transfer_rect(queue.into(), rect, HostBytes::source(data)) }
    }

    /// Enqueues copying `from` to `to` in `target`. The two have one size and share no element.
    /// Within one buffer, OpenCL also wants their matrices equally wide.
    #[doc(alias = "clEnqueueCopyBufferRect")]
    pub fn copy_rect_to<'a>(
        &self,
        queue: impl Into<Submit<'a>>,
        from: Rect,
        target: &Self,
        to: Rect,
    ) -> Result<Event> {
        queue.into().event(|on| self.raw.copy_rect_to(&on, from, &target.raw, to))
    }
}

impl Untyped {
    /// # Safety
    /// `host` is borrowed until this returns.
    unsafe fn transfer_rect(&self, on: Submit<'_>, rect: Rect, host: HostBytes) -> Result<()> {
        let bytes = rect.footprint(self)?;
        let host_pitch = rect.region.match_host(rect.extent, self.element, host.len())?;
        // SAFETY: both have the box, and the command is over before the borrow is.
        unsafe {
            self.memory.transfer_now(on.target()?, bytes, HostCopy::rect(bytes, host, host_pitch))
        }
    }

    fn copy_rect_to(
        &self,
        target: &Target<'_>,
        from: Rect,
        sink: &Self,
        to: Rect,
    ) -> Result<TrackedEvent> {
        if from.region.size != to.region.size {
            let (from, to) = (from.region.size, to.region.size);
            return Err(Error::invalid(format!(
                "a region of {from:?} cannot be copied to one of {to:?}"
            )));
        }
        let (from, to) = (from.footprint(self)?, to.footprint(sink)?);
        if from.size[1] > 1
            && from.row_pitch != to.row_pitch
            && self.memory == sink.memory
            && !from.overlaps(&to)
        {
            return Err(Error::invalid(format!(
                "within one buffer, OpenCL copies only between rows of one pitch, not {} and {} bytes: \
                 copy through another buffer",
                from.row_pitch, to.row_pitch
            )));
        }
        // SAFETY: each box is inside its buffer.
        unsafe { self.copy_box_to(target, from, sink, to) }
    }
}
