//! Reads, writes, copies and fills. The host's memory is touched only when the command runs.

use crate::boundary::{In, Outcome, require};
use crate::handles::Handle;
use crate::image::{self, Image};
use crate::memory::Memory;
use crate::queue::Submit;
use crate::rows::{GARBAGE, Rows};
use crate::work::{Access, Action, Blocking, Work};
use opencl_sys::*;
use std::sync::Arc;

type Triple = In<[usize; 3]>;
type Object = Handle<Memory>;

/// Some bytes of an object.
struct Part {
    memory: Arc<Memory>,
    rows: Rows,
}

impl Part {
    fn range(buffer: Object, offset: usize, size: usize) -> Outcome<Self> {
        let memory = buffer.get()?;
        Ok(Self { rows: memory.range(offset, size)?, memory })
    }

    fn rect(buffer: Object, origin: Triple, region: Triple, pitches: [usize; 2]) -> Outcome<Self> {
        let memory = buffer.get()?;
        let rows = memory.rect(triple(origin)?, triple(region)?, pitches)?;
        require(rows.slice_pitch % rows.row_pitch == 0, CL_INVALID_VALUE)?;
        Ok(Self { rows, memory })
    }

    fn pixels(image: Object, origin: Triple, region: Triple) -> Outcome<Self> {
        let memory = image.get()?;
        Ok(Self { rows: image::rows(&memory, origin, region)?, memory })
    }

    /// As many packed bytes of `buffer` as this has.
    fn packed_in(&self, buffer: Object, offset: usize) -> Outcome<Self> {
        let memory = buffer.get()?;
        let is_own_buffer = self.memory.parent.as_ref().is_some_and(|it| Arc::ptr_eq(it, &memory));
        require(!is_own_buffer, CL_INVALID_MEM_OBJECT)?;
        Ok(Self { rows: memory.rect([offset, 0, 0], self.rows.size, [0, 0])?, memory })
    }

    fn access(&self, writes: bool) -> Access {
        self.memory.access(self.rows, writes)
    }

    /// The host's side of a transfer of these pixels.
    fn host_pixels(&self, host: usize, pitches: [usize; 2]) -> Outcome<Rows> {
        require(pitches[1] == 0 || Image::of(&self.memory)?.has_slices(), CL_INVALID_VALUE)?;
        Rows::new(host, [0; 3], self.rows.size, pitches)
    }
}

fn triple(given: Triple) -> Outcome<[usize; 3]> {
    given.get().ok_or(CL_INVALID_VALUE)
}

fn host_rect(host: usize, origin: Triple, region: Triple, pitches: [usize; 2]) -> Outcome<Rows> {
    let rows = Rows::new(host, triple(origin)?, triple(region)?, pitches)?;
    require(rows.slice_pitch % rows.row_pitch == 0, CL_INVALID_VALUE)?;
    Ok(rows)
}

fn read(submit: Submit, kind: u32, blocks: u32, from: Part, to: Rows) -> Outcome {
    require(to.start != 0, CL_INVALID_VALUE)?;
    from.memory.require_host_access(false)?;
    let action = Action::Copy { from: from.rows, to, host_sees_it: true };
    let blocking = Blocking::when(blocks, Blocking::Yes);
    submit.enqueue(Work { kind, accesses: vec![from.access(false)], action, blocking })
}

fn write(submit: Submit, kind: u32, blocks: u32, to: Part, from: Rows) -> Outcome {
    require(from.start != 0, CL_INVALID_VALUE)?;
    to.memory.require_host_access(true)?;
    let action = Action::Copy { from, to: to.rows, host_sees_it: false };
    let blocking = Blocking::when(blocks, Blocking::Write);
    submit.enqueue(Work { kind, accesses: vec![to.access(true)], action, blocking })
}

fn copy(submit: Submit, kind: u32, from: Part, to: Part) -> Outcome {
    require(!from.rows.overlaps(&to.rows), CL_MEM_COPY_OVERLAP)?;
    let action = Action::Copy { from: from.rows, to: to.rows, host_sees_it: false };
    submit.enqueue(Work::new(kind, vec![from.access(false), to.access(true)], action))
}

fn fill(submit: Submit, kind: u32, to: Part, pattern: Vec<u8>) -> Outcome {
    let action = Action::Fill { to: to.rows, pattern, host_sees_it: false };
    submit.enqueue(Work::new(kind, vec![to.access(true)], action))
}

/// A fill's pattern, which must fit evenly into `offset` and `size`.
pub fn pattern(given: In<u8>, len: usize, offset: usize, size: usize) -> Outcome<Vec<u8>> {
    let is_valid = !given.is_null() && len.is_power_of_two() && len <= 128;
    require(is_valid && offset.is_multiple_of(len) && size.is_multiple_of(len), CL_INVALID_VALUE)?;
    Ok(given.list(len))
}

pub fn read_buffer(
    submit: Submit,
    buffer: Object,
    blocks: u32,
    offset: usize,
    size: usize,
    host: usize,
) -> Outcome {
    read(
        submit,
        CL_COMMAND_READ_BUFFER,
        blocks,
        Part::range(buffer, offset, size)?,
        Rows::line(host, size),
    )
}

pub fn write_buffer(
    submit: Submit,
    buffer: Object,
    blocks: u32,
    offset: usize,
    size: usize,
    host: usize,
) -> Outcome {
    write(
        submit,
        CL_COMMAND_WRITE_BUFFER,
        blocks,
        Part::range(buffer, offset, size)?,
        Rows::line(host, size),
    )
}

pub fn copy_buffer(
    submit: Submit,
    source: Object,
    target: Object,
    from: usize,
    to: usize,
    size: usize,
) -> Outcome {
    copy(
        submit,
        CL_COMMAND_COPY_BUFFER,
        Part::range(source, from, size)?,
        Part::range(target, to, size)?,
    )
}

pub fn fill_buffer(
    submit: Submit,
    buffer: Object,
    given: In<u8>,
    len: usize,
    offset: usize,
    size: usize,
) -> Outcome {
    fill(
        submit,
        CL_COMMAND_FILL_BUFFER,
        Part::range(buffer, offset, size)?,
        pattern(given, len, offset, size)?,
    )
}

pub fn read_rect(
    submit: Submit,
    buffer: Object,
    blocks: u32,
    origin: Triple,
    host_origin: Triple,
    region: Triple,
    row_pitch: usize,
    slice_pitch: usize,
    host_row_pitch: usize,
    host_slice_pitch: usize,
    host: usize,
) -> Outcome {
    let from = Part::rect(buffer, origin, region, [row_pitch, slice_pitch])?;
    let to = host_rect(host, host_origin, region, [host_row_pitch, host_slice_pitch])?;
    read(submit, CL_COMMAND_READ_BUFFER_RECT, blocks, from, to)
}

pub fn write_rect(
    submit: Submit,
    buffer: Object,
    blocks: u32,
    origin: Triple,
    host_origin: Triple,
    region: Triple,
    row_pitch: usize,
    slice_pitch: usize,
    host_row_pitch: usize,
    host_slice_pitch: usize,
    host: usize,
) -> Outcome {
    let to = Part::rect(buffer, origin, region, [row_pitch, slice_pitch])?;
    let from = host_rect(host, host_origin, region, [host_row_pitch, host_slice_pitch])?;
    write(submit, CL_COMMAND_WRITE_BUFFER_RECT, blocks, to, from)
}

pub fn copy_rect(
    submit: Submit,
    source: Object,
    target: Object,
    source_origin: Triple,
    target_origin: Triple,
    region: Triple,
    source_row_pitch: usize,
    source_slice_pitch: usize,
    target_row_pitch: usize,
    target_slice_pitch: usize,
) -> Outcome {
    let from = Part::rect(source, source_origin, region, [source_row_pitch, source_slice_pitch])?;
    let to = Part::rect(target, target_origin, region, [target_row_pitch, target_slice_pitch])?;
    let shares_a_pitch =
        from.rows.row_pitch == to.rows.row_pitch || from.rows.slice_pitch == to.rows.slice_pitch;
    require(source.address() != target.address() || shares_a_pitch, CL_INVALID_VALUE)?;
    copy(submit, CL_COMMAND_COPY_BUFFER_RECT, from, to)
}

pub fn read_image(
    submit: Submit,
    image: Object,
    blocks: u32,
    origin: Triple,
    region: Triple,
    row_pitch: usize,
    slice_pitch: usize,
    host: usize,
) -> Outcome {
    let from = Part::pixels(image, origin, region)?;
    let to = from.host_pixels(host, [row_pitch, slice_pitch])?;
    read(submit, CL_COMMAND_READ_IMAGE, blocks, from, to)
}

pub fn write_image(
    submit: Submit,
    image: Object,
    blocks: u32,
    origin: Triple,
    region: Triple,
    row_pitch: usize,
    slice_pitch: usize,
    host: usize,
) -> Outcome {
    let to = Part::pixels(image, origin, region)?;
    let from = to.host_pixels(host, [row_pitch, slice_pitch])?;
    write(submit, CL_COMMAND_WRITE_IMAGE, blocks, to, from)
}

pub fn copy_image(
    submit: Submit,
    source: Object,
    target: Object,
    source_origin: Triple,
    target_origin: Triple,
    region: Triple,
) -> Outcome {
    let from = Part::pixels(source, source_origin, region)?;
    let to = Part::pixels(target, target_origin, region)?;
    require(
        Image::of(&from.memory)?.format == Image::of(&to.memory)?.format,
        CL_IMAGE_FORMAT_MISMATCH,
    )?;
    copy(submit, CL_COMMAND_COPY_IMAGE, from, to)
}

pub fn fill_image(
    submit: Submit,
    image: Object,
    color: In<u8>,
    origin: Triple,
    region: Triple,
) -> Outcome {
    let to = Part::pixels(image, origin, region)?;
    let pixel = Image::of(&to.memory)?.pixel_of(color)?;
    fill(submit, CL_COMMAND_FILL_IMAGE, to, pixel)
}

pub fn image_to_buffer(
    submit: Submit,
    image: Object,
    buffer: Object,
    origin: Triple,
    region: Triple,
    offset: usize,
) -> Outcome {
    let from = Part::pixels(image, origin, region)?;
    let to = from.packed_in(buffer, offset)?;
    copy(submit, CL_COMMAND_COPY_IMAGE_TO_BUFFER, from, to)
}

pub fn buffer_to_image(
    submit: Submit,
    buffer: Object,
    image: Object,
    offset: usize,
    origin: Triple,
    region: Triple,
) -> Outcome {
    let to = Part::pixels(image, origin, region)?;
    copy(submit, CL_COMMAND_COPY_BUFFER_TO_IMAGE, to.packed_in(buffer, offset)?, to)
}

pub fn migrate(submit: Submit, count: u32, objects: In<Object>, flags: u64) -> Outcome {
    let discards = flags & CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED != 0;
    let access =
        |object: Object| object.get().map(|memory| memory.access(memory.whole(), discards));
    let accesses =
        objects.list(count as usize).into_iter().map(access).collect::<Outcome<Vec<_>>>()?;
    let first = accesses.first().ok_or(CL_INVALID_VALUE)?.rows;
    let action = match discards {
        true => Action::Fill { to: first, pattern: vec![GARBAGE], host_sees_it: false },
        false => Action::Nothing,
    };
    submit.enqueue(Work::new(CL_COMMAND_MIGRATE_MEM_OBJECTS, accesses, action))
}
