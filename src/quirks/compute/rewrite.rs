//! Commands that a driver gets wrong, and the commands that take their place.
//!
//! Every function here is `unsafe` for the reasons of [`RawQueue::enqueue`](crate::calls::RawQueue::enqueue).
//! Each names only the caller's bytes, and those of temporary objects that are made to fit.

use super::sequence::Sequence;
use super::{Quirk, Remedies};
use crate::calls::{BufferBox, Footprint, HostCopy, ImageBox, ImageLayout, Operation, RawMemory};
use crate::error::{Error, Result};
use crate::spec::{MemFlags, MemObjectType, Status};
use std::ops::Range;

impl Remedies {
    pub(super) unsafe fn rewrite(
        &self,
        to: &mut Sequence<'_>,
        operation: Operation<'_>,
    ) -> Result<()> {
        if self.has(Quirk::ImageCommandsCrashOnSubDevices)
            && to.queue.is_on_sub_device
            && is_on_image(operation)
        {
            let message = "the driver has no image commands for a sub-device: use its root's queue";
            return Err(Error::unsupported(message));
        }
        // SAFETY: passed on from the caller.
        unsafe {
            match operation {
                Operation::Transfer(memory, copy) => self.transfer(to, memory, copy),
                Operation::FillBuffer { target, pattern } => self.fill_buffer(to, target, pattern),
                Operation::FillShared { bytes, pattern_size, fill } => {
                    pieces(0..bytes, self.fill_limit(pattern_size)).try_for_each(|piece| {
                        to.then(Operation::Other(&|call| fill(call, piece.clone())))
                    })
                }
                // NVIDIA can hang on filling a 3D image behind a closed user event.
                Operation::FillImage { target, pixel: Some(pixel), .. }
                    if self.has(Quirk::VolumeFillHangs)
                        && target.image.image_kind() == Some(MemObjectType::IMAGE3D) =>
                {
                    self.fill_through_buffer(to, target, pixel)
                }
                Operation::FillImage { target, color, pixel }
                    if self.has(Quirk::ImageFillIgnoresSubBufferOffset)
                        && target.image.bytes.start > 0 =>
                {
                    let Some(layout) = target.image.image else { return to.then(operation) };
                    let apart = to.temporary_image(flat_layout(layout, target.size))?;
                    let apart = ImageBox { image: &apart, origin: [0; 3], size: target.size };
                    to.then(Operation::FillImage { target: apart, color, pixel })?;
                    self.copy_image(to, apart, target)
                }
                Operation::CopyBuffer { source, target } => self.copy_buffer(to, source, target),
                Operation::CopyImage { source, target } => self.copy_image(to, source, target),
                Operation::CopyImageToBuffer { source, target } => {
                    self.image_to_buffer(to, source, target)
                }
                Operation::CopyBufferToImage { source, target } => {
                    self.buffer_to_image(to, source, target)
                }
                Operation::Migrate { .. } => self.migrate(to, operation),
                _ => to.then(operation),
            }
        }
    }

    unsafe fn transfer(
        &self,
        to: &mut Sequence<'_>,
        memory: &RawMemory,
        copy: HostCopy,
    ) -> Result<()> {
        if self.mistakes_row_pitch(copy.size(), copy.host_row_pitch()) {
            let halves = copy.first_row_and_rest();
            // SAFETY: passed on from the caller.
            return halves.into_iter().try_for_each(|it| unsafe { self.transfer(to, memory, it) });
        }
        // SAFETY: passed on from the caller.
        let mut transfer = |memory, copy| unsafe { to.then(Operation::Transfer(memory, copy)) };
        if self.has(Quirk::SubBufferOffsetIsWrongInCopies)
            && let Some(in_root) = copy.rect_shifted(memory.bytes.start)
        {
            return transfer(memory.root(), in_root);
        }
        transfer(memory, copy)
    }

    /// Whether a box may be copied wrongly if one end has this `row_pitch`, in the unit of its width.
    /// Rusticl compares the pitch with the height, and not the width, to see whether rows have gaps.
    /// Neither the first row alone nor the rest has that height.
    fn mistakes_row_pitch(&self, [width, rows, _]: [usize; 3], row_pitch: usize) -> bool {
        self.has(Quirk::RowPitchEqualToHeightIsIgnored) && rows == row_pitch && width < rows
    }

    /// PoCL and rusticl misplace a sub-buffer in rectangle and image copies, so they get its root.
    fn for_shaped_copy<'a>(&self, side: BufferBox<'a>) -> BufferBox<'a> {
        if !self.has(Quirk::SubBufferOffsetIsWrongInCopies) {
            return side;
        }
        BufferBox { buffer: side.buffer.root(), bytes: side.bytes.shifted(side.buffer.bytes.start) }
    }

    /// How far into its memory one fill may reach, in bytes. NVIDIA keeps both the offset and the
    /// length in an `int`, as a number of patterns.
    fn fill_limit(&self, pattern_size: usize) -> usize {
        match self.has(Quirk::LongFillsGoAstray) {
            true => pattern_size.saturating_mul(1 << 30),
            false => usize::MAX,
        }
    }

    unsafe fn fill_buffer(
        &self,
        to: &mut Sequence<'_>,
        target: BufferBox<'_>,
        pattern: &[u8],
    ) -> Result<()> {
        const PIECE: usize = 16 << 20;
        let bytes = target.bytes.start..target.bytes.start + target.bytes.len();
        // SAFETY: passed on from the caller.
        unsafe {
            if target.buffer.bytes.start + bytes.end <= self.fill_limit(pattern.len()) {
                return to.then(Operation::FillBuffer { target, pattern });
            }
            let size = bytes.len().min(PIECE);
            let buffer = to.temporary_buffer(size)?;
            let start = |len: usize| BufferBox { buffer: &buffer, bytes: (0..len).into() };
            to.then(Operation::FillBuffer { target: start(size), pattern })?;
            pieces(bytes, PIECE).try_for_each(|piece| {
                let source = start(piece.len());
                let target = BufferBox { bytes: piece.into(), ..target };
                to.then(Operation::CopyBuffer { source, target })
            })
        }
    }

    unsafe fn fill_through_buffer(
        &self,
        to: &mut Sequence<'_>,
        target: ImageBox<'_>,
        pixel: &[u8],
    ) -> Result<()> {
        let size = packed_size(target);
        let buffer = to.temporary_buffer(size)?;
        let pixels = BufferBox { buffer: &buffer, bytes: (0..size).into() };
        // SAFETY: passed on from the caller.
        unsafe {
            self.fill_buffer(to, pixels, pixel)?;
            self.buffer_to_image(to, pixels, target)
        }
    }

    unsafe fn copy_buffer(
        &self,
        to: &mut Sequence<'_>,
        mut source: BufferBox<'_>,
        mut target: BufferBox<'_>,
    ) -> Result<()> {
        if self.mistakes_row_pitch(source.bytes.size, source.bytes.row_pitch) {
            let mut halves = first_row_and_rest(source).into_iter().zip(first_row_and_rest(target));
            // SAFETY: passed on from the caller.
            return halves.try_for_each(|(from, onto)| unsafe { self.copy_buffer(to, from, onto) });
        }
        let is_rect = source.bytes.size[1..] != [1, 1];
        if is_rect {
            (source, target) = (self.for_shaped_copy(source), self.for_shaped_copy(target));
        }
        let pitches = |side: BufferBox<'_>| [side.bytes.row_pitch, side.bytes.slice_pitch];
        // OpenCL has no copy between a buffer and its sub-buffer, nor between two pitches in one buffer.
        let is_defined = match source.buffer.raw() == target.buffer.raw() {
            true => !is_rect || pitches(source) == pitches(target),
            false => !source.buffer.overlaps(target.buffer),
        };
        // SAFETY: passed on from the caller.
        unsafe {
            if is_defined && copy_directly(to, Operation::CopyBuffer { source, target })? {
                return Ok(());
            }
            let buffer = to.temporary_buffer(source.bytes.len())?;
            let between =
                BufferBox { buffer: &buffer, bytes: Footprint::packed(source.bytes.size) };
            to.then(Operation::CopyBuffer { source, target: between })?;
            to.then(Operation::CopyBuffer { source: between, target })
        }
    }

    unsafe fn copy_image(
        &self,
        to: &mut Sequence<'_>,
        source: ImageBox<'_>,
        target: ImageBox<'_>,
    ) -> Result<()> {
        // The driver copies row by row only if one of the images is over a buffer.
        let mistakes_pitch = |side: ImageBox<'_>| {
            let layout = side.image.image.filter(|_| side.image.parent.is_some());
            layout.is_some_and(|it| self.mistakes_row_pitch(side.size, it.row_pitch / it.pixel))
        };
        let has_layers = |side: ImageBox<'_>| side.image.image.is_some_and(|it| it.has_layers());
        // NVIDIA and rusticl copy the wrong layers.
        let is_wrong = self.has(Quirk::ImageCopiesMistakeLayers)
            && (has_layers(source) || has_layers(target))
            || mistakes_pitch(source)
            || mistakes_pitch(target);
        // SAFETY: passed on from the caller.
        unsafe {
            if !is_wrong && copy_directly(to, Operation::CopyImage { source, target })? {
                return Ok(());
            }
            let size = packed_size(source);
            let buffer = to.temporary_buffer(size)?;
            let between = BufferBox { buffer: &buffer, bytes: (0..size).into() };
            self.image_to_buffer(to, source, between)?;
            self.buffer_to_image(to, between, target)
        }
    }

    unsafe fn image_to_buffer(
        &self,
        to: &mut Sequence<'_>,
        source: ImageBox<'_>,
        target: BufferBox<'_>,
    ) -> Result<()> {
        let target = self.for_shaped_copy(target);
        // SAFETY: passed on from the caller.
        unsafe {
            if self.has(Quirk::ImageToBufferOffsetCountsPixels) && target.bytes.start > 0 {
                let buffer = to.temporary_buffer(target.bytes.len())?;
                let between = BufferBox { buffer: &buffer, bytes: (0..target.bytes.len()).into() };
                self.image_to_buffer(to, source, between)?;
                return to.then(Operation::CopyBuffer { source: between, target });
            }
            let Some(layout) = self.flat_stand_in(source) else {
                return to.then(Operation::CopyImageToBuffer { source, target });
            };
            let flat = to.temporary_image(layout)?;
            let flat = ImageBox { image: &flat, origin: [0; 3], size: source.size };
            for (source, target) in rows(source).zip(rows(flat)) {
                to.then(Operation::CopyImage { source, target })?;
            }
            to.then(Operation::CopyImageToBuffer { source: flat, target })
        }
    }

    unsafe fn buffer_to_image(
        &self,
        to: &mut Sequence<'_>,
        source: BufferBox<'_>,
        target: ImageBox<'_>,
    ) -> Result<()> {
        let source = self.for_shaped_copy(source);
        // SAFETY: passed on from the caller.
        unsafe {
            let Some(layout) = self.flat_stand_in(target) else {
                return to.then(Operation::CopyBufferToImage { source, target });
            };
            let flat = to.temporary_image(layout)?;
            let flat = ImageBox { image: &flat, origin: [0; 3], size: target.size };
            to.then(Operation::CopyBufferToImage { source, target: flat })?;
            (rows(flat).zip(rows(target)))
                .try_for_each(|(source, target)| to.then(Operation::CopyImage { source, target }))
        }
    }

    /// NVIDIA refuses every copy between a buffer and a 1D array. This is a 2D image to go through,
    /// with a row for each layer.
    fn flat_stand_in(&self, array: ImageBox<'_>) -> Option<ImageLayout> {
        let layout = array.image.image.filter(|layout| {
            layout.kind == MemObjectType::IMAGE1D_ARRAY
                && self.has(Quirk::NoCopiesBetweenBuffersAnd1dArrays)
        })?;
        Some(flat_layout(layout, array.size))
    }

    unsafe fn migrate(&self, to: &mut Sequence<'_>, migration: Operation<'_>) -> Result<()> {
        // PoCL frees an event twice if another thread enqueues a command on the object meanwhile.
        let races = self.has(Quirk::MigrationRacesWithCommands);
        // A driver moves memory anyway when a command needs it.
        let is_skipped =
            self.has(Quirk::MigrationCrashes) || races && !self.devices.have_own_memory;
        let _lock = (races && !is_skipped).then(|| self.driver.serialize_commands());
        // SAFETY: passed on from the caller.
        unsafe { to.then(if is_skipped { Operation::Marker } else { migration }) }
    }
}

/// Gives false if the driver takes the two ends to overlap. They do not, but Intel's runtime may say so.
unsafe fn copy_directly(to: &mut Sequence<'_>, copy: Operation<'_>) -> Result<bool> {
    // SAFETY: passed on from the caller.
    match unsafe { to.then(copy) } {
        Err(error) if error.status() == Some(Status::MEM_COPY_OVERLAP) => Ok(false),
        outcome => outcome.map(|()| true),
    }
}

fn pieces(bytes: Range<usize>, size: usize) -> impl Iterator<Item = Range<usize>> {
    let end = bytes.end;
    bytes.step_by(size).map(move |start| start..end.min(start.saturating_add(size)))
}

fn is_on_image(operation: Operation<'_>) -> bool {
    match operation {
        Operation::Transfer(memory, _) | Operation::Map { memory, .. } => memory.image.is_some(),
        Operation::FillImage { .. }
        | Operation::CopyImage { .. }
        | Operation::CopyImageToBuffer { .. }
        | Operation::CopyBufferToImage { .. } => true,
        _ => false,
    }
}

/// A 2D image with memory of its own, and the format of `like`.
fn flat_layout(like: ImageLayout, extent: [usize; 3]) -> ImageLayout {
    let flags = like.flags & (MemFlags::READ_WRITE | MemFlags::READ_ONLY | MemFlags::WRITE_ONLY);
    ImageLayout { kind: MemObjectType::IMAGE2D, extent, row_pitch: 0, flags, ..like }
}

fn packed_size(pixels: ImageBox<'_>) -> usize {
    pixels.size.iter().product::<usize>() * pixels.image.image.map_or(1, |layout| layout.pixel)
}

/// The first row of each slice, and the other rows.
fn first_row_and_rest(whole: BufferBox<'_>) -> [BufferBox<'_>; 2] {
    let [width, rows, slices] = whole.bytes.size;
    let first = Footprint { size: [width, 1, slices], ..whole.bytes };
    let rest = Footprint { size: [width, rows - 1, slices], ..first.shifted(first.row_pitch) };
    [first, rest].map(|bytes| BufferBox { bytes, ..whole })
}

fn rows(pixels: ImageBox<'_>) -> impl Iterator<Item = ImageBox<'_>> {
    let [x, y, _] = pixels.origin;
    let size = [pixels.size[0], 1, 1];
    (y..y + pixels.size[1]).map(move |y| ImageBox { origin: [x, y, 0], size, ..pixels })
}
