//! Mappings, which are copies, and the rules of "Accessing Mapped Regions of a Memory Object".
//!
//! A mapping is open from the time that its map command runs until its unmap command does.

use crate::boundary::{In, Out, Outcome, breach, breach_by, require};
use crate::faults::Mapped;
use crate::handles::Handle;
use crate::hidden::Hidden;
use crate::image::{self, Image};
use crate::memory::Memory;
use crate::queue::Submit;
use crate::rows::{GARBAGE, Rows};
use crate::storage::{ALIGNMENT, Block, Storage};
use crate::work::{Access, Action, Blocking, Work};
use opencl_sys::*;
use std::ops::Range;
use std::sync::{Arc, Weak};

const ACCESSING: &str = "Accessing Mapped Regions";
const UNMAPPING: &str = "Unmapping Mapped Memory Objects";

#[derive(Clone, Copy, PartialEq)]
enum Stage {
    Enqueued,
    Open,
    /// The specification does not say whether the program should still unmap it, so it may.
    Failed,
}

struct Mapping {
    map: u64,
    unmap: Option<u64>,
    stage: Stage,
    queue: usize,
    storage: Weak<Storage>,
    storage_id: u64,
    object: Option<Weak<Memory>>,
    /// Empty for shared virtual memory.
    lineage: Vec<usize>,
    device: Rows,
    host: Rows,
    /// None if the specification says where the mapping must be.
    copy: Option<Block>,
    flags: u64,
}

impl Mapping {
    fn writes(&self) -> bool {
        self.flags != CL_MAP_READ
    }

    /// Its object's handle, or zero for shared virtual memory.
    fn owner(&self) -> usize {
        self.lineage.first().copied().unwrap_or(0)
    }

    fn describe(&self) -> String {
        let way = if self.writes() { "writing" } else { "reading" };
        let unmap =
            if self.unmap.is_some() { ", whose unmap is enqueued but has not run" } else { "" };
        format!("a mapping for {way}{unmap}")
    }
}

#[derive(Default)]
pub struct Mappings(Vec<Mapping>);

impl Mappings {
    fn open_on(&self, storage: u64) -> impl Iterator<Item = &Mapping> {
        self.0.iter().filter(move |it| it.stage == Stage::Open && it.storage_id == storage)
    }

    pub fn count(&self, owner: usize) -> usize {
        self.0.iter().filter(|it| it.owner() == owner && it.stage != Stage::Failed).count()
    }

    /// Whether any of these bytes are those of a mapping.
    pub fn show(&self, host: &Rows) -> bool {
        self.0.iter().any(|it| it.stage == Stage::Open && it.host.overlaps(host))
    }

    pub fn mapped_storage(&self) -> Vec<u64> {
        self.0.iter().filter(|it| it.stage == Stage::Open).map(|it| it.storage_id).collect()
    }

    /// Drops the mappings of memory that has been released.
    pub fn forget_released(&mut self, hidden: &mut Hidden) {
        let is_released = |it: &mut Mapping| {
            it.storage.strong_count() == 0
                || it.object.as_ref().is_some_and(|it| it.strong_count() == 0)
        };
        self.0.extract_if(.., is_released).for_each(|it| hidden.forget_command(it.map));
    }

    /// For a command that is about to run, and is neither a map nor an unmap.
    pub fn check_command(&self, call: &str, access: &Access) {
        let lineage = access.object.as_ref().map_or_else(Vec::new, |object| object.lineage());
        for mapping in self.open_on(access.storage.id).filter(|it| it.writes() || access.writes) {
            let whose = if lineage.first() == Some(&mapping.owner()) {
                "an object that has"
            } else if lineage.contains(&mapping.owner()) {
                "an object whose parent has"
            } else if lineage.first().is_some_and(|it| mapping.lineage.contains(it)) {
                "a buffer whose sub-buffer or image has"
            } else if mapping.device.overlaps(&access.rows) {
                "bytes that are in"
            } else {
                continue;
            };
            let verb = if access.writes { "writes" } else { "reads" };
            breach_by(call, ACCESSING, &format!("it {verb} {whose} {}", mapping.describe()));
        }
    }

    /// Runs a map command, and gives the bytes that it wrote.
    pub fn begin(&mut self, id: u64, call: &str, hidden: &mut Hidden) -> Vec<Range<usize>> {
        // It is gone if its unmap has failed already.
        let Some(index) = self.0.iter().position(|it| it.map == id) else { return Vec::new() };
        let mapping = &self.0[index];
        let mut shares_bytes = false;
        for other in
            self.open_on(mapping.storage_id).filter(|it| it.device.overlaps(&mapping.device))
        {
            if mapping.writes() || other.writes() {
                breach_by(
                    call,
                    ACCESSING,
                    &format!("{} overlaps {}", mapping.describe(), other.describe()),
                );
            }
            shares_bytes |= mapping.copy.is_none();
        }
        let Mapping { device, host, flags, .. } = *mapping;
        self.0[index].stage = Stage::Open;
        hidden.reveal_bytes(&host.span());
        if flags == CL_MAP_WRITE_INVALIDATE_REGION {
            // SAFETY: the mapping or the command keeps the memory.
            unsafe { host.fill(&[GARBAGE]) };
            return Vec::new();
        }
        // SAFETY: as above, for both.
        unsafe { device.copy_to(host) };
        host.each().filter(|_| !shares_bytes).collect()
    }

    /// Runs an unmap command.
    pub fn finish(&mut self, id: u64, call: &str, hidden: &mut Hidden) {
        let Some(mut index) = self.0.iter().position(|it| it.unmap == Some(id)) else { return };
        if self.0[index].stage == Stage::Enqueued {
            // Mappings at one address cannot be told apart, so the program may have meant another.
            let meant = &self.0[index];
            let is_twin = |it: &Mapping| {
                it.stage == Stage::Open
                    && it.owner() == meant.owner()
                    && it.host.start == meant.host.start
            };
            let Some(twin) = self.0.iter().position(is_twin) else {
                breach_by(call, UNMAPPING, "it runs before the command that maps its pointer");
            };
            self.0[index].unmap = self.0[twin].unmap;
            index = twin;
        }
        let mapping = self.0.remove(index);
        if mapping.stage == Stage::Failed {
            return;
        }
        hidden.reveal_bytes(&mapping.host.span());
        if mapping.writes() {
            // SAFETY: the mapping or the command keeps both.
            unsafe { mapping.host.copy_to(mapping.device) };
        }
        let is_last_of_svm =
            mapping.object.is_none() && self.open_on(mapping.storage_id).next().is_none();
        if mapping.copy.is_some() || is_last_of_svm {
            // SAFETY: as above.
            unsafe { mapping.host.fill(&[GARBAGE]) };
        }
    }

    /// A map that fails opens nothing. An unmap that fails ends its mapping, and writes nothing back.
    pub fn note_failure(&mut self, id: u64, hidden: &mut Hidden) {
        self.0.iter_mut().filter(|it| it.map == id).for_each(|it| it.stage = Stage::Failed);
        self.0
            .extract_if(.., |it| it.unmap == Some(id))
            .for_each(|it| hidden.forget_command(it.map));
    }
}

/// Checks a map call's flags, and says whether they write.
pub fn flags_write(flags: u64) -> Outcome<bool> {
    require(flags <= CL_MAP_WRITE_INVALIDATE_REGION, CL_INVALID_VALUE)?;
    Ok(flags != CL_MAP_READ)
}

/// Enqueues a map command that shows the bytes of `access` at `host`.
pub fn enqueue_map(
    submit: Submit,
    kind: u32,
    blocks: u32,
    flags: u64,
    access: Access,
    host: Rows,
    copy: Option<Block>,
) -> Outcome<usize> {
    if let Some(object) = &access.object {
        if flags & CL_MAP_READ != 0 {
            object.require_host_access(false)?;
        }
        if access.writes {
            object.require_host_access(true)?;
        }
    }
    let mapping = Mapping {
        map: 0,
        unmap: None,
        stage: Stage::Enqueued,
        queue: submit.queue.identity.address(),
        storage: Arc::downgrade(&access.storage),
        storage_id: access.storage.id,
        object: access.object.as_ref().map(Arc::downgrade),
        lineage: access.object.as_ref().map_or_else(Vec::new, |object| object.lineage()),
        device: access.rows,
        host,
        copy,
        flags,
    };
    let blocking = Blocking::when(blocks, Blocking::Yes);
    let work = Work { kind, accesses: vec![access], action: Action::Map, blocking };
    submit
        .enqueue_with(work, |schedule, map| schedule.mappings.0.push(Mapping { map, ..mapping }))?;
    Ok(host.start)
}

/// Enqueues the unmap command for `pointer`. `whole` is all of the object or the allocation.
pub fn enqueue_unmap(submit: Submit, kind: u32, whole: Access, pointer: usize) -> Outcome {
    let owner = whole.object.as_ref().map_or(0, |object| object.identity.address());
    let queue = submit.queue.identity.address();
    let storage = whole.storage.id;
    let find = |mappings: &Mappings| {
        let fits = |it: &Mapping| {
            it.owner() == owner
                && it.storage_id == storage
                && it.host.start == pointer
                && it.unmap.is_none()
        };
        let candidates = mappings.0.iter().enumerate().filter(|it| fits(it.1));
        match candidates.min_by_key(|(_, it)| (it.stage == Stage::Failed, it.queue != queue)) {
            Some((index, _)) => index,
            None => breach(
                UNMAPPING,
                &format!("{pointer:#x} is not a mapping of this memory, or is unmapped already"),
            ),
        }
    };
    let schedule = crate::schedule::get();
    let mapping = &schedule.mappings.0[find(&schedule.mappings)];
    let access = Access { rows: mapping.device, writes: mapping.writes(), ..whole };
    drop(schedule);
    submit.enqueue_with(Work::new(kind, vec![access], Action::Unmap), |schedule, id| {
        let index = find(&schedule.mappings);
        schedule.mappings.0[index].unmap = Some(id);
    })
}

/// Memory for a mapping of this shape, which is no better aligned than the device's bytes are.
fn new_copy(access: &Access, pitches: [usize; 2]) -> Outcome<(Rows, Option<Block>)> {
    let device = access.rows;
    let shape = Rows {
        start: device.start % ALIGNMENT,
        size: device.size,
        row_pitch: pitches[0],
        slice_pitch: pitches[1],
    };
    let block = match access.storage.context.faults().settings.mapped {
        Mapped::Slow => Block::slow(shape.span().end),
        _ => Block::new(shape.span().end, ALIGNMENT),
    };
    let block = block.map_err(|_| CL_MAP_FAILURE)?;
    Ok((Rows { start: block.rows().start + shape.start, ..shape }, Some(block)))
}

pub fn map_buffer(
    submit: Submit,
    buffer: Handle<Memory>,
    blocks: u32,
    flags: u64,
    offset: usize,
    size: usize,
) -> Outcome<usize> {
    let buffer = buffer.get()?;
    let access = buffer.access(buffer.range(offset, size)?, flags_write(flags)?);
    let (host, copy) = match buffer.host {
        0 => new_copy(&access, [size, size])?,
        own => (Rows::line(own + offset, size), None),
    };
    enqueue_map(submit, CL_COMMAND_MAP_BUFFER, blocks, flags, access, host, copy)
}

pub fn map_image(
    submit: Submit,
    memory: Handle<Memory>,
    blocks: u32,
    flags: u64,
    origin: In<[usize; 3]>,
    region: In<[usize; 3]>,
    row_pitch: Out<usize>,
    slice_pitch: Out<usize>,
) -> Outcome<usize> {
    let memory = memory.get()?;
    let image = Image::of(&memory)?;
    require(
        !(row_pitch.is_null() || slice_pitch.is_null() && image.has_slices()),
        CL_INVALID_VALUE,
    )?;
    let access = memory.access(image::rows(&memory, origin, region)?, flags_write(flags)?);
    let [width, height, _] = access.rows.size;
    let padded = width + 3 * image.pixel;
    let (host, copy) = match memory.host {
        0 => new_copy(&access, [padded, padded * (height + 1)])?,
        own => (image.rows_at(own, image.host_pitches, origin, region)?, None),
    };
    row_pitch.set(host.row_pitch);
    slice_pitch.set(if image.has_slices() { host.slice_pitch } else { 0 });
    enqueue_map(submit, CL_COMMAND_MAP_IMAGE, blocks, flags, access, host, copy)
}

pub fn unmap(submit: Submit, memory: Handle<Memory>, pointer: usize) -> Outcome {
    let memory = memory.get()?;
    enqueue_unmap(
        submit,
        CL_COMMAND_UNMAP_MEM_OBJECT,
        memory.access(memory.whole(), false),
        pointer,
    )
}
