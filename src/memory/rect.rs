//! Boxes within buffers.

use super::Region;
use super::buffer::Untyped;
use super::host::HostBytes;
use super::passage::Passage;
use super::region::product;
use crate::axes::three_axes;
use crate::event::Submit;
use crate::event::submit::enqueue;
use crate::in_flight::Footprint;
use crate::spec::Status;
use crate::{Buffer, Error, Event, Memory, Result};
use bytemuck::Pod;

/// A [`Region`] of a buffer that holds a matrix or a volume, row after row.
///
/// ```
/// # use cl_info::{*, memory::*};
/// # let device = platforms()?[0].devices()?.remove(0);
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
    pub fn copy_rect_to<'a>(
        &self,
        queue: impl Into<Submit<'a>>,
        from: Rect,
        target: &Self,
        to: Rect,
    ) -> Result<Event> {
        self.raw.copy_rect_to(queue.into(), from, &target.raw, to)
    }
}

impl Untyped {
    /// # Safety
    /// `host` is borrowed until this returns.
    unsafe fn transfer_rect(&self, on: Submit<'_>, rect: Rect, host: HostBytes) -> Result<()> {
        let bytes = rect.footprint(self)?;
        let host_pitch = rect.region.match_host(rect.extent, self.element, host.len())?;
        let (buffer, offset) = self.memory.for_shaped_copies();
        let passage = Passage::rect(buffer, bytes.shifted(offset), host, host_pitch);
        // SAFETY: both have the box, and the command is over before the borrow is.
        unsafe { self.memory.transfer_now(on, bytes, &passage) }
    }

    fn copy_rect_to(&self, on: Submit<'_>, from: Rect, target: &Self, to: Rect) -> Result<Event> {
        if from.region.size != to.region.size {
            let (from, to) = (from.region.size, to.region.size);
            return Err(Error::invalid(format!(
                "a region of {from:?} cannot be copied to one of {to:?}"
            )));
        }
        let (from, to) = (from.footprint(self)?, to.footprint(target)?);
        let (source, sink) = (&self.memory, &target.memory);
        source.start_copy(on, from, (sink, to), &mut || {
            if source == sink && from.size[1] > 1 && from.row_pitch != to.row_pitch {
                return Err(Error::invalid(format!(
                    "within one buffer, OpenCL copies only between rows of one pitch, not {} and {} bytes: \
                     copy through another buffer",
                    from.row_pitch, to.row_pitch
                )));
            }
            let [from, to] = [(source, from), (sink, to)].map(|(memory, bytes)| {
                let (buffer, offset) = memory.for_shaped_copies();
                Side { buffer, bytes: bytes.shifted(offset) }
            });
            from.copy_to(on, to)
        })
    }
}

/// One end of a copy, whose box is inside its buffer.
#[derive(Clone, Copy)]
struct Side<'a> {
    buffer: &'a Memory,
    bytes: Footprint,
}

impl Side<'_> {
    /// The two have one size and share no byte.
    fn copy_to(self, on: Submit<'_>, target: Self) -> Result<Event> {
        let pitches = |side: Self| (side.bytes.row_pitch, side.bytes.slice_pitch);
        let is_undefined = match self.buffer == target.buffer {
            true => pitches(self) != pitches(target),
            false => self.buffer.aliases(target.buffer),
        };
        if is_undefined {
            return self.copy_through_another(on, target);
        }
        match self.enqueue_copy(on, target) {
            Err(error) if error.status() == Some(Status::MEM_COPY_OVERLAP) => {
                self.copy_through_another(on, target)
            }
            outcome => outcome,
        }
    }

    fn copy_through_another(self, on: Submit<'_>, target: Self) -> Result<Event> {
        let size @ [width, rows, slices] = self.bytes.size;
        let packed = Untyped::scratch(self.buffer.own_context(), width * rows * slices)?;
        let bytes = Footprint { start: 0, size, row_pitch: width, slice_pitch: width * rows };
        let between = Side { buffer: &packed.memory, bytes };
        let half_way =
            self.buffer.start(on, self.bytes, false, &mut || self.enqueue_copy(on, between))?;
        between.enqueue_copy(on.queue.after(&[&half_way]), target)
    }

    fn enqueue_copy(self, on: Submit<'_>, target: Side<'_>) -> Result<Event> {
        let (source, sink, from, to) =
            (self.buffer.cl_mem(), target.buffer.cl_mem(), self.bytes, target.bytes);
        let origins = [from.origin(), to.origin()];
        // SAFETY: each box is inside its buffer.
        unsafe {
            enqueue!(
                on,
                clEnqueueCopyBufferRect(
                    source,
                    sink,
                    origins[0].as_ptr(),
                    origins[1].as_ptr(),
                    from.size.as_ptr(),
                    from.row_pitch,
                    from.slice_pitch,
                    to.row_pitch,
                    to.slice_pitch,
                )
            )
        }
    }
}
