//! The life of a mapping: a claim on some bytes, and the memory that shows them.
//!
//! OpenCL allows no command on an object while any of it is mapped, and we promise that its other
//! bytes are free. So the driver makes a mapping only if it covers its whole allocation, or if the driver
//! is known to bear commands beside it. Any other is a copy in host memory: it is read at the start,
//! and written back at the end.

pub(crate) mod host_area;
pub(crate) mod pending;
pub(crate) mod rows;
pub(crate) mod slices;

use super::flags::Home;
use super::host_allocated::HostAllocated;
use super::pinned::PinnedRange;
use crate::calls::{Area, DriverMapping, Footprint, HostBytes, HostCopy, Operation};
use crate::event::{Submit, Target};
use crate::queue::RetainedQueue;
use crate::quirks::MapRequest;
use crate::quirks::exit::before_first_launch;
use crate::track::{Claim, Effect, Part, Role, TrackedEvent};
use crate::{Error, Event, Memory, Result, sys};
use host_area::HostArea;
use std::cell::Cell;
use std::sync::Arc;

/// What the host will do with the bytes.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Intent {
    Read,
    Change,
    /// Write them without looking.
    Replace,
}

/// How a mapping is made.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Way {
    Blocking,
    /// With an event.
    Later,
    /// Blocking, and a copy wherever that is faster than the driver's mapping.
    Fastest,
    /// As `Fastest`, but a copy is written while the queue's earlier commands still run.
    Overlapping,
}

/// A mapping to make.
#[derive(Clone, Copy)]
pub(crate) struct Wanted {
    pub area: Area,
    /// The same, as bytes of the object.
    pub bytes: Footprint,
    /// That of its elements.
    pub alignment: usize,
    pub intent: Intent,
    pub way: Way,
}

enum Backing {
    /// Large ones are noted, since drivers pin them.
    Driver {
        _range: Option<PinnedRange>,
    },
    Copy(Arc<HostArea>),
}

/// Dropping it ends the mapping.
pub(crate) struct Guard {
    /// Until it has ended.
    backing: Option<Backing>,
    view: DriverMapping,
    wanted: Wanted,
    part: Part,
    /// The command that maps it, until that has been waited for.
    beginning: Option<Event>,
    /// Whether the program has been shown the bytes.
    is_shown: bool,
    began_in_panic: bool,
    claim: Claim,
    memory: Memory,
    queue: RetainedQueue,
}

impl Guard {
    /// # Safety
    /// `memory` has the wanted area.
    pub(crate) unsafe fn new(on: Submit<'_>, memory: &Memory, wanted: Wanted) -> Result<Self> {
        let (mut target, storage) = (on.target()?, memory.storage());
        let (part, writes) = (memory.part(&target, wanted.bytes)?, wanted.intent != Intent::Read);
        storage.flags.host_access.require(writes)?;
        storage.flags.host_access.require(wanted.intent == Intent::Replace)?;
        let mut guard = Self {
            backing: None,
            view: DriverMapping::NONE,
            wanted,
            part,
            beginning: None,
            is_shown: false,
            began_in_panic: std::thread::panicking(),
            claim: storage.allocation.claim(part.bytes, writes)?,
            memory: memory.clone(),
            queue: on.queue.retained(),
        };
        if part.bytes.len() == 0 {
            // OpenCL cannot map nothing, and an empty slice needs only an aligned address.
            guard.view.start = std::ptr::without_provenance_mut(wanted.alignment);
            match wanted.way {
                Way::Later => guard.beginning = Some(Event::of_queue(target.marker()?, on.queue)),
                _ => target.wait_for_turn()?,
            }
            return Ok(guard);
        }
        let touch = memory.touch(&part, if writes { Effect::Modify } else { Effect::Read });
        let is_in_place = guard.is_made_in_place(&target);
        if wanted.way == Way::Later {
            target.follow_conflicts(&touch)?;
            guard.beginning = Some(Event::of_queue(guard.begin(&target, is_in_place)?, on.queue));
            return Ok(guard);
        }
        if !is_in_place && wanted.intent == Intent::Replace {
            target.wait_for_conflicts(&touch)?;
            match wanted.way {
                Way::Overlapping => target.wait_for_list()?,
                _ => target.wait_for_turn()?,
            }
            guard.make_copy(&target)?;
        } else {
            let timeline = target.timeline;
            target.blocking(&touch, |target| {
                guard.begin(&target, is_in_place)?.command.wait_alone()
            })?;
            if wanted.intent != Intent::Replace {
                storage.allocation.require_intact(&part, timeline)?;
            }
        }
        guard.is_shown = true;
        Ok(guard)
    }

    fn is_made_in_place(&self, target: &Target<'_>) -> bool {
        let Wanted { area, intent, way, .. } = self.wanted;
        let (context, home) = (target.context, self.memory.storage().flags.home);
        // A driver would fetch the bytes that are to be replaced, or else show another buffer's.
        let is_far = (home == Home::DriversChoice
            || home == Home::Given && intent == Intent::Replace)
            && context.shared().stager.suits(target.device);
        let is_slow =
            || home != Home::Given && context.host_allocated(target.device) == HostAllocated::Slow;
        let is_copy_faster =
            matches!(way, Way::Fastest | Way::Overlapping) && (is_far || is_slow());
        let request = MapRequest {
            memory: self.memory.raw(),
            area,
            writes: intent != Intent::Read,
            blocks: way != Way::Later,
            is_alone_and_whole: self.claim.is_alone
                && self.part.bytes.len() == self.memory.root().whole().bytes.len(),
            is_given: self.memory.uses_given_memory(),
            is_on_first_device: *target.device == context.members()[0],
        };
        !is_copy_faster && context.tracker().remedies().may_map_in_place(&request)
    }

    /// Enqueues the command that makes the bytes visible.
    fn begin(&mut self, target: &Target<'_>, is_in_place: bool) -> Result<TrackedEvent> {
        let (memory, part) = (self.memory.clone(), self.part);
        let effect =
            if self.wanted.intent == Intent::Replace { Effect::Hold } else { Effect::Read };
        // SAFETY: `new` was promised the area. A copy is kept, and is not shown, until its command has ended.
        let submit = |operation: Operation<'_>| unsafe {
            target.submit(operation, Role::MappingBegins, &[memory.touch(&part, effect)])
        };
        if !is_in_place {
            let area = self.make_copy(target)?;
            let event = submit(Operation::Transfer(memory.raw(), self.host_copy(false)))?;
            event.command.keep(Box::new(area));
            return Ok(event);
        }
        let flags = match self.wanted.intent {
            Intent::Read => sys::CL_MAP_READ,
            Intent::Change => sys::CL_MAP_READ | sys::CL_MAP_WRITE,
            Intent::Replace => sys::CL_MAP_WRITE,
        };
        let (area, mapped) = (self.wanted.area, Cell::new(DriverMapping::NONE));
        let event = submit(Operation::Map {
            memory: memory.raw(),
            area,
            flags: flags.into(),
            mapped: &mapped,
        })?;
        self.view = mapped.get();
        let len = if memory.raw().image.is_none() { part.bytes.len() } else { 0 };
        let _range = target.context.shared().pinned_ranges.add(self.view.start, len);
        self.backing = Some(Backing::Driver { _range });
        Ok(event)
    }

    fn make_copy(&mut self, target: &Target<'_>) -> Result<Arc<HostArea>> {
        let packed = Footprint::packed(self.part.bytes.size);
        let area = HostArea::for_mapping(
            target,
            self.memory.storage(),
            packed.len(),
            self.wanted.alignment,
        )?;
        self.view =
            DriverMapping { start: area.start(), pitch: [packed.row_pitch, packed.slice_pitch] };
        self.backing = Some(Backing::Copy(area.clone()));
        Ok(area)
    }

    /// The transfer from a copy to the object if it `writes`, and else the other way.
    fn host_copy(&self, writes: bool) -> HostCopy {
        let bytes = std::ptr::slice_from_raw_parts_mut(self.view.start, self.part.bytes.len());
        let host = if writes { HostBytes::Source(bytes) } else { HostBytes::Target(bytes) };
        match self.wanted.area {
            Area::Bytes { start, .. } => HostCopy::linear(start, host),
            Area::Pixels { origin, size } => HostCopy::pixels(
                origin,
                size,
                self.part.bytes.size[0] / size[0],
                host,
                self.view.pitch,
            ),
        }
    }

    #[inline]
    pub(crate) fn start(&self) -> *mut u8 {
        self.view.start
    }

    pub(crate) fn require_aligned(&self, pitches: &[usize]) -> Result<()> {
        let alignment = self.wanted.alignment;
        if pitches.iter().chain([&self.start().addr()]).all(|it| it.is_multiple_of(alignment)) {
            return Ok(());
        }
        Err(Error::unsupported(format!(
            "the driver's mapping is not aligned to the element's {alignment} bytes"
        )))
    }
}

/// Ending it.
impl Guard {
    /// What the end of the mapping does to the object's bytes.
    fn ending_effect(&self) -> Effect {
        // After a panic, a slice that was to be replaced may still hold bytes from elsewhere.
        let is_cut_short = self.wanted.intent == Intent::Replace
            && std::thread::panicking()
            && !self.began_in_panic;
        match self.wanted.intent {
            Intent::Read => Effect::Read,
            _ if self.is_shown && !is_cut_short => Effect::Overwrite,
            _ => Effect::Hold,
        }
    }

    /// Enqueues and flushes the end of the mapping, if that takes a command.
    fn end(&mut self, mut target: Target<'_>) -> Result<Option<TrackedEvent>> {
        let (effect, memory) = (self.ending_effect(), self.memory.raw());
        let beginning = self.beginning.as_ref().map(|event| &event.tracked().command);
        let operation = match &self.backing {
            Some(Backing::Driver { .. }) => Operation::Unmap(memory, self.view),
            Some(Backing::Copy(_)) if effect == Effect::Overwrite => {
                Operation::Transfer(memory, self.host_copy(true))
            }
            _ => {
                self.backing = None;
                return beginning.map_or(Ok(()), |command| command.send()).map(|()| None);
            }
        };
        if let Some(command) = beginning.filter(|command| !command.poll()) {
            target.after.extend(command.with_event()?);
        }
        // It may be the last thing that a process does, so the exit must wait for it as for a launch.
        before_first_launch(target.context.driver());
        // SAFETY: the operation undoes the one that began the mapping, and a copy is kept until its end.
        let event = unsafe {
            target.submit(operation, Role::MappingEnds, &[self.memory.touch(&self.part, effect)])
        }?;
        if let Some(Backing::Copy(area)) = self.backing.take() {
            event.command.keep(Box::new(area));
        }
        event.command.send().map(|()| Some(event))
    }

    /// Ends the mapping, and does not wait for that. Gives the event, if it takes a command.
    pub(crate) fn release(&mut self) -> Result<Option<Event>> {
        let queue = self.queue.to_queue();
        let ending = self.end(Submit::from(&queue).target()?)?;
        Ok(ending.map(|event| Event::of_queue(event, &queue)))
    }

    pub(crate) fn unmap_async(mut self) -> Result<Event> {
        self.release()?.map_or_else(|| self.queue.to_queue().marker(), Ok)
    }

    /// Ends the mapping, and waits for that unless it had not even begun.
    pub(crate) fn unmap(&mut self) -> Result<()> {
        if self.backing.is_none() {
            return Ok(());
        }
        if self.beginning.is_some() {
            return self.release().map(drop);
        }
        let queue = self.queue.to_queue();
        Submit::from(&queue).target()?.unhindered(|target| {
            self.end(target)?.map_or(Ok(()), |event| event.command.wait_alone())
        })
    }
}

impl Drop for Guard {
    /// `unmap` is there for those who want the error.
    fn drop(&mut self) {
        let Err(error) = self
            .unmap()
            .or_else(|error| if self.backing.is_some() { self.unmap() } else { Err(error) })
        else {
            return;
        };
        log::warn!("a dropped mapping was not ended: {error}");
        if self.backing.is_some() && self.ending_effect() == Effect::Overwrite {
            self.memory.own_context().tracker().note_failure();
            self.memory.storage().allocation.damage(&self.part, &error.context("ending a mapping"));
        }
    }
}
