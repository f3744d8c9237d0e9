//! One move of bytes between the host and a buffer or an image.

use super::Region;
use super::host::{Copier, HostBytes};
use crate::event::submit::Call;
use crate::in_flight::Footprint;
use crate::loader::call;
use crate::quirks::Quirk;
use crate::spec::{Handle, MemObjectType};
use crate::{Memory, Result};

/// A box in a memory object, and as many bytes on the host. It keeps neither alive.
#[derive(Clone, Copy)]
pub(super) struct Passage {
    object: Handle,
    layout: Layout,
    origin: [usize; 3],
    size: [usize; 3],
    /// The bytes of one step along a row.
    unit: usize,
    pub(super) host: HostBytes,
    /// The bytes from row to row, and from slice to slice.
    host_pitch: [usize; 2],
}

#[derive(Clone, Copy)]
enum Layout {
    Linear,
    Rect { row: usize, slice: usize },
    Image(MemObjectType),
}

// SAFETY: it only holds addresses, and each use of them is `unsafe`.
unsafe impl Send for Passage {}
// SAFETY: as above.
unsafe impl Sync for Passage {}

impl Passage {
    pub(super) fn linear(buffer: &Memory, start: usize, host: HostBytes) -> Self {
        let (object, len) = (Handle::from_raw(buffer.cl_mem()), host.len());
        let (origin, size) = ([start, 0, 0], [len, 1, 1]);
        Self { object, layout: Layout::Linear, origin, size, unit: 1, host, host_pitch: [len; 2] }
    }

    pub(super) fn rect(
        buffer: &Memory,
        bytes: Footprint,
        host: HostBytes,
        host_pitch: [usize; 2],
    ) -> Self {
        let (object, layout) = (
            Handle::from_raw(buffer.cl_mem()),
            Layout::Rect { row: bytes.row_pitch, slice: bytes.slice_pitch },
        );
        Self { object, layout, origin: bytes.origin(), size: bytes.size, unit: 1, host, host_pitch }
    }

    pub(super) fn image(
        (image, kind, pixel): (&Memory, MemObjectType, usize),
        Region { origin, size, .. }: Region,
        host: HostBytes,
        host_pitch: [usize; 2],
    ) -> Self {
        let object = Handle::from_raw(image.cl_mem());
        Self { object, layout: Layout::Image(kind), origin, size, unit: pixel, host, host_pitch }
    }

    pub(super) fn bytes(&self) -> usize {
        self.size.iter().product::<usize>() * self.unit
    }

    /// Whether it writes the memory object.
    pub(super) fn writes(&self) -> bool {
        matches!(self.host, HostBytes::Source(_))
    }

    /// # Safety
    /// The object is live and has the box. Until the command is over, the host's memory stays valid,
    /// and nothing else writes it or reads a target.
    pub(super) unsafe fn enqueue(&self, call: Call<'_>) -> Result<()> {
        let Self { size: [_, rows, slices], host_pitch: [row, slice], .. } = *self;
        let has_gaps = matches!(self.layout, Layout::Image(_)) && slices > 1 && slice != rows * row;
        if !has_gaps || !call.queue.driver().has(Quirk::HostSlicePitchIsIgnored) {
            // SAFETY: passed on from the caller.
            return unsafe { self.enqueue_whole(call) };
        }
        // That driver's queues are in order, so the last command stands for all.
        (0..slices).try_for_each(|index| {
            let call = if index + 1 == slices {
                call
            } else {
                Call { event: std::ptr::null_mut(), ..call }
            };
            // SAFETY: passed on from the caller. After a failure, no earlier slice is left running.
            unsafe { self.piece(self.packed_pitch()[1], index).enqueue_whole(call) }.or_else(
                |error| if index > 0 { call.queue.finish().and(Err(error)) } else { Err(error) },
            )
        })
    }

    /// # Safety
    /// As for `enqueue`.
    unsafe fn enqueue_whole(&self, call: Call<'_>) -> Result<()> {
        let Call { count, list, event, .. } = call;
        let (driver, queue, blocks) =
            (call.queue.driver(), call.queue.as_raw(), call.blocks.into());
        let (raw, host, zero) = (self.object.as_raw(), self.host.start().cast(), [0; 3]);
        let (origin, size, zero) = (self.origin.as_ptr(), self.size.as_ptr(), zero.as_ptr());
        macro_rules! either {
            ($read:ident, $write:ident, $($argument:expr),*) => {
                match self.writes() {
                    false => call!(driver, $read(queue, raw, blocks, $($argument,)* host, count, list, event)),
                    true => call!(driver, $write(queue, raw, blocks, $($argument,)* host, count, list, event)),
                }
            };
        }
        let [host_row, host_slice] = self.host_pitch;
        // SAFETY: the caller vouches for both ends, and each array has three numbers.
        unsafe {
            match self.layout {
                Layout::Linear => {
                    either!(clEnqueueReadBuffer, clEnqueueWriteBuffer, self.origin[0], self.size[0])
                }
                Layout::Rect { row, slice } => either!(
                    clEnqueueReadBufferRect,
                    clEnqueueWriteBufferRect,
                    origin,
                    zero,
                    size,
                    row,
                    slice,
                    host_row,
                    host_slice
                ),
                Layout::Image(kind) => {
                    super::desc::require_image_commands(call.queue)?;
                    let [row, slice] = self.image_pitches(kind);
                    either!(clEnqueueReadImage, clEnqueueWriteImage, origin, size, row, slice)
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
    pub(super) fn pieces(&self, chunk: usize) -> usize {
        self.size.iter().zip(self.tile(chunk)).map(|(whole, part)| whole.div_ceil(part)).product()
    }

    pub(super) fn piece(&self, chunk: usize, mut index: usize) -> Self {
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
    pub(super) fn offset_in(&self, whole: &Self) -> usize {
        let [x, y, z] = [0, 1, 2].map(|axis| self.origin[axis] - whole.origin[axis]);
        let [row, slice] = whole.packed_pitch();
        x * self.unit + y * row + z * slice
    }

    /// The same box, with its host's end packed at `slot`.
    pub(super) fn through(&self, slot: *mut u8) -> Self {
        Self { host: self.host.at(slot, self.bytes()), host_pitch: self.packed_pitch(), ..*self }
    }

    /// Copies a source to `slot`, or `slot` to a target.
    ///
    /// # Safety
    /// `slot` has room for its bytes, and nothing else is using either memory.
    pub(super) unsafe fn copy_with(&self, slot: *mut u8, copy: Copier) {
        let ([_, rows, slices], [row, slice]) = (self.size, self.host_pitch);
        let is_packed = self.is_packed() || rows * slices == 1;
        let (runs, len) =
            if is_packed { (1, self.bytes()) } else { (rows * slices, self.packed_pitch()[0]) };
        for run in 0..runs {
            let host = self.host.start().wrapping_add(run % rows * row + run / rows * slice);
            let slot = slot.wrapping_add(run * len);
            let (from, to) = if self.writes() { (host, slot) } else { (slot, host) };
            // SAFETY: the run is inside both, and a source is only read.
            unsafe { copy(from, to, len) };
        }
    }
}
