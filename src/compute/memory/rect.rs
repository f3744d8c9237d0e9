//! Boxes within buffers.

use super::Region;
use super::buffer::Untyped;
use super::region::product;
use crate::compute::event::Submit;
use crate::compute::event::submit::enqueue;
use crate::compute::three_axes;
use crate::{Buffer, Error, Event, Result};
use bytemuck::Pod;
use std::ops::Range;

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

/// A checked [`Rect`], in the units that OpenCL takes.
struct Layout {
    origin: [usize; 3],
    size: [usize; 3],
    row: usize,
    slice: usize,
}

impl Layout {
    fn new(buffer: &Untyped, Rect { region, extent }: Rect) -> Result<Self> {
        if product(extent, 1).is_none_or(|len| len > buffer.len) {
            return Err(Error::invalid(format!(
                "{extent:?} elements are outside a buffer of {}",
                buffer.len
            )));
        }
        region.bytes_within(extent, buffer.element)?;
        let in_bytes = |[x, y, z]: [usize; 3]| [x * buffer.element, y, z];
        let row = extent[0] * buffer.element;
        Ok(Self {
            origin: in_bytes(region.origin),
            size: in_bytes(region.size),
            row,
            slice: row * extent[1],
        })
    }

    /// From its first byte to its last.
    fn span(&self) -> Range<usize> {
        let at = |[x, y, z]: [usize; 3]| x + y * self.row + z * self.slice;
        let [width, height, depth] = self.size;
        at(self.origin)..at(self.origin) + at([width, height - 1, depth - 1])
    }
}

impl<T: Pod> Buffer<T> {
    /// Reads `rect` into `data`, which has exactly its size. Blocks until that is done.
    pub fn read_rect<'a>(
        &self,
        queue: impl Into<Submit<'a>>,
        rect: Rect,
        data: &mut [T],
    ) -> Result<()> {
        self.raw.read_rect(queue.into(), rect, bytemuck::cast_slice_mut(data))
    }

    /// Writes `rect` from `data`, which has exactly its size. Blocks until that is done.
    pub fn write_rect<'a>(
        &self,
        queue: impl Into<Submit<'a>>,
        rect: Rect,
        data: &[T],
    ) -> Result<()> {
        self.raw.write_rect(queue.into(), rect, bytemuck::cast_slice(data))
    }

    /// Enqueues copying `from` to `to` in `target`. The two have one size, and within one
    /// allocation one must end before the other begins.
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

/// A blocking transfer between a rectangle and packed host memory.
macro_rules! transfer_rect {
    ($buffer:expr, $on:expr, $rect:expr, $function:ident, $host:expr, $bytes:expr) => {{
        let Layout { origin, size, row, slice } = Layout::new($buffer, $rect)?;
        $rect.region.match_host($rect.extent, $buffer.element, $bytes)?;
        let (raw, zero, host) = ($buffer.memory.as_raw(), [0; 3], $host.cast());
        let (host_row, host_slice) = (size[0], size[0] * size[1]);
        // SAFETY: the box is inside the buffer and fills the host memory, whose borrow outlasts the command.
        $buffer.memory.complete($on, &mut || unsafe {
            let (origin, zero, size) = (origin.as_ptr(), zero.as_ptr(), size.as_ptr());
            enqueue!($on, $function(raw, 1, origin, zero, size, row, slice, host_row, host_slice, host))
        })
    }};
}

impl Untyped {
    fn read_rect(&self, on: Submit<'_>, rect: Rect, data: &mut [u8]) -> Result<()> {
        transfer_rect!(self, on, rect, clEnqueueReadBufferRect, data.as_mut_ptr(), data.len())
    }

    fn write_rect(&self, on: Submit<'_>, rect: Rect, data: &[u8]) -> Result<()> {
        transfer_rect!(self, on, rect, clEnqueueWriteBufferRect, data.as_ptr(), data.len())
    }

    fn copy_rect_to(&self, on: Submit<'_>, from: Rect, target: &Self, to: Rect) -> Result<Event> {
        if from.region.size != to.region.size {
            let (from, to) = (from.region.size, to.region.size);
            return Err(Error::invalid(format!(
                "a region of {from:?} cannot be copied to one of {to:?}"
            )));
        }
        let (from, to) = (Layout::new(self, from)?, Layout::new(target, to)?);
        self.memory.require_apart(from.span(), &target.memory, to.span())?;
        // SAFETY: each box is inside its buffer.
        let mut copy = || unsafe {
            enqueue!(
                on,
                clEnqueueCopyBufferRect(
                    self.memory.as_raw(),
                    target.memory.as_raw(),
                    from.origin.as_ptr(),
                    to.origin.as_ptr(),
                    from.size.as_ptr(),
                    from.row,
                    from.slice,
                    to.row,
                    to.slice,
                )
            )
        };
        self.memory.start(on, &mut || target.memory.start(on, &mut copy))
    }
}
