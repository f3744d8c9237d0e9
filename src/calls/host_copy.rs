//! One move of bytes between the host and a buffer or an image.

use super::{Enqueue, Footprint, RawMemory};
use crate::error::Result;
use crate::loader::call;
use crate::spec::MemObjectType;
use bytemuck::Pod;

/// A function like [`std::ptr::copy_nonoverlapping`].
pub(crate) type Copier = unsafe fn(*const u8, *mut u8, usize);

/// The host's end of a transfer.
#[derive(Clone, Copy)]
pub(crate) enum HostBytes {
    Target(*mut [u8]),
    /// A target whose pages the system has yet to supply.
    Fresh(*mut [u8]),
    Source(*const [u8]),
}

/// A box in a memory object, and as many bytes on the host. It keeps neither alive.
#[derive(Clone, Copy)]
pub(crate) struct HostCopy {
    /// The bytes from row to row and from slice to slice, for a rectangle in a buffer.
    rect_pitch: Option<[usize; 2]>,
    origin: [usize; 3],
    size: [usize; 3],
    /// The bytes of one step along a row.
    unit: usize,
    pub host: HostBytes,
    host_pitch: [usize; 2],
    /// Whether the driver's call blocks.
    blocks: bool,
}

// SAFETY: it only holds addresses, and each use of them is `unsafe`.
unsafe impl Send for HostCopy {}
// SAFETY: as above.
unsafe impl Sync for HostCopy {}

impl HostBytes {
    pub(crate) fn target<T: Pod>(data: &mut [T]) -> Self {
        Self::Target(bytemuck::cast_slice_mut::<T, u8>(data))
    }

    pub(crate) fn source<T: Pod>(data: &[T]) -> Self {
        Self::Source(bytemuck::cast_slice::<T, u8>(data))
    }

    fn bytes(self) -> *mut [u8] {
        match self {
            Self::Target(bytes) | Self::Fresh(bytes) => bytes,
            Self::Source(bytes) => bytes.cast_mut(),
        }
    }

    pub(crate) fn len(self) -> usize {
        self.bytes().len()
    }

    pub(crate) fn start(self) -> *mut u8 {
        self.bytes().cast()
    }

    pub(crate) fn first(self, len: usize) -> Self {
        if len == self.len() { self } else { self.at(self.start(), len) }
    }

    /// Other bytes, which go the same way.
    fn at(self, start: *mut u8, len: usize) -> Self {
        let bytes = std::ptr::slice_from_raw_parts_mut(start, len);
        if let Self::Source(_) = self { Self::Source(bytes) } else { Self::Target(bytes) }
    }
}

impl HostCopy {
    /// A buffer's bytes from `start` on.
    pub(crate) fn linear(start: usize, host: HostBytes) -> Self {
        Self::pixels([start, 0, 0], [host.len(), 1, 1], 1, host, [host.len(); 2])
    }

    pub(crate) fn rect(bytes: Footprint, host: HostBytes, host_pitch: [usize; 2]) -> Self {
        let rect_pitch = Some([bytes.row_pitch, bytes.slice_pitch]);
        Self { rect_pitch, ..Self::pixels(bytes.origin(), bytes.size, 1, host, host_pitch) }
    }

    /// An image's pixels, each of `pixel` bytes.
    pub(crate) fn pixels(
        origin: [usize; 3],
        size: [usize; 3],
        pixel: usize,
        host: HostBytes,
        host_pitch: [usize; 2],
    ) -> Self {
        Self { rect_pitch: None, origin, size, unit: pixel, host, host_pitch, blocks: false }
    }

    pub(crate) fn blocking(self) -> Self {
        Self { blocks: true, ..self }
    }

    pub(crate) fn bytes(&self) -> usize {
        self.size.iter().product::<usize>() * self.unit
    }

    /// Whether it writes the memory object.
    pub(crate) fn writes(&self) -> bool {
        matches!(self.host, HostBytes::Source(_))
    }

    /// If it is a rectangle, the same one in a buffer that starts `offset` bytes earlier.
    pub(crate) fn rect_shifted(&self, offset: usize) -> Option<Self> {
        let [row_pitch, slice_pitch] = self.rect_pitch?;
        let [x, y, z] = self.origin;
        let start = offset + x + y * row_pitch + z * slice_pitch;
        let bytes = Footprint { start, size: self.size, row_pitch, slice_pitch };
        Some(Self::rect(bytes, self.host, self.host_pitch))
    }

    pub(crate) fn size(&self) -> [usize; 3] {
        self.size
    }

    /// In the unit of its width.
    pub(crate) fn host_row_pitch(&self) -> usize {
        self.host_pitch[0] / self.unit
    }

    /// The first row of each slice, and the other rows. It has two at least.
    pub(crate) fn first_row_and_rest(&self) -> [Self; 2] {
        let (mut first, mut rest, row) = (*self, *self, self.host_pitch[0]);
        first.size[1] = 1;
        rest.size[1] -= 1;
        rest.origin[1] += 1;
        rest.host = self.host.at(self.host.start().wrapping_add(row), self.host.len() - row);
        [first, rest]
    }

    /// # Safety
    /// `memory` has the box. Until the command has ended, the host's memory stays valid, and nothing
    /// else writes it or reads a target.
    pub(super) unsafe fn enqueue(&self, memory: &RawMemory, to: Enqueue) -> Result<()> {
        let Enqueue { driver, queue, count, list, event } = to;
        let (raw, host, blocks) = (memory.raw(), self.host.start().cast(), self.blocks.into());
        let (origin, size) = (self.origin.as_ptr(), self.size.as_ptr());
        macro_rules! either {
            ($read:ident, $write:ident, $($argument:expr),*) => {
                match self.writes() {
                    false => call!(driver, $read(queue, raw, blocks, $($argument,)* host, count, list, event)),
                    true => call!(driver, $write(queue, raw, blocks, $($argument,)* host, count, list, event)),
                }
            };
        }
        let host_origin = [0; 3];
        let [host_row, host_slice] = self.host_pitch;
        // SAFETY: the caller vouches for both ends, and each array has three numbers.
        unsafe {
            match (memory.image_kind(), self.rect_pitch) {
                (Some(kind), _) => {
                    let [row, slice] = self.image_pitches(kind);
                    either!(clEnqueueReadImage, clEnqueueWriteImage, origin, size, row, slice)
                }
                (None, Some([row, slice])) => either!(
                    clEnqueueReadBufferRect,
                    clEnqueueWriteBufferRect,
                    origin,
                    host_origin.as_ptr(),
                    size,
                    row,
                    slice,
                    host_row,
                    host_slice
                ),
                (None, None) => {
                    either!(clEnqueueReadBuffer, clEnqueueWriteBuffer, self.origin[0], self.size[0])
                }
            }
        }
    }

    fn image_pitches(&self, kind: MemObjectType) -> [usize; 2] {
        match kind {
            _ if self.is_packed() => [0; 2],
            // Drivers differ in which of the two they take for a layer's.
            MemObjectType::IMAGE1D_ARRAY => [self.host_pitch[0]; 2],
            MemObjectType::IMAGE2D_ARRAY | MemObjectType::IMAGE3D => self.host_pitch,
            _ => [self.host_pitch[0], 0],
        }
    }

    fn packed_pitch(&self) -> [usize; 2] {
        [self.size[0] * self.unit, self.size[0] * self.unit * self.size[1]]
    }

    fn is_packed(&self) -> bool {
        self.host_pitch == self.packed_pitch()
    }

    /// The size of its pieces: as many whole slices or rows as fit in `chunk` bytes, or part of a row.
    fn tile(&self, chunk: usize) -> [usize; 3] {
        let mut room = chunk / self.unit;
        self.size.map(|whole| {
            let part = room.clamp(1, whole);
            room /= whole;
            part
        })
    }

    /// How many pieces of at most `chunk` bytes it has. A piece has a pixel at least.
    pub(crate) fn pieces(&self, chunk: usize) -> usize {
        self.size.iter().zip(self.tile(chunk)).map(|(whole, part)| whole.div_ceil(part)).product()
    }

    pub(crate) fn piece(&self, chunk: usize, mut index: usize) -> Self {
        let (mut piece, mut skipped) = (*self, 0);
        let steps = [self.unit, self.host_pitch[0], self.host_pitch[1]];
        for (axis, part) in self.tile(chunk).into_iter().enumerate() {
            let count = self.size[axis].div_ceil(part);
            let offset = index % count * part;
            index /= count;
            piece.origin[axis] += offset;
            piece.size[axis] = part.min(self.size[axis] - offset);
            skipped += offset * steps[axis];
        }
        piece.host =
            self.host.at(self.host.start().wrapping_add(skipped), self.host.len() - skipped);
        piece
    }

    /// Where this piece of `whole` starts, if that is packed.
    pub(crate) fn offset_in(&self, whole: &Self) -> usize {
        let [x, y, z] = [0, 1, 2].map(|axis| self.origin[axis] - whole.origin[axis]);
        let [row, slice] = whole.packed_pitch();
        x * self.unit + y * row + z * slice
    }

    /// The same box, with its host's end packed at `chunk`.
    pub(crate) fn through(&self, chunk: *mut u8) -> Self {
        Self { host: self.host.at(chunk, self.bytes()), host_pitch: self.packed_pitch(), ..*self }
    }

    /// Copies a source to `chunk`, or `chunk` to a target.
    ///
    /// # Safety
    /// `chunk` has room for its bytes, and nothing else is using either memory.
    pub(crate) unsafe fn copy_with(&self, chunk: *mut u8, copy: Copier) {
        let ([_, rows, slices], [row, slice]) = (self.size, self.host_pitch);
        let is_packed = self.is_packed() || rows * slices == 1;
        let (runs, len) =
            if is_packed { (1, self.bytes()) } else { (rows * slices, self.packed_pitch()[0]) };
        for run in 0..runs {
            let host = self.host.start().wrapping_add(run % rows * row + run / rows * slice);
            let chunk = chunk.wrapping_add(run * len);
            let (from, to) = if self.writes() { (host, chunk) } else { (chunk, host) };
            // SAFETY: the run is inside both, and a source is only read.
            unsafe { copy(from, to, len) };
        }
    }
}
