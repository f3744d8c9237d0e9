//! The life of a mapping: the right to some bytes, and the memory that shows them.

use super::buffer::Untyped;
use super::flags::Home;
use super::host::has_own_memory;
use super::shadow::Shadowing;
use super::storage::Claim;
use super::uses::Purpose;
use super::window::{OVERWRITE, Part, READ, WRITE, Window};
use crate::event::Submit;
use crate::in_flight::{self, Footprint, Touch};
use crate::quirks::Quirk;
use crate::spec::{MemFlags, MemObjectType};
use crate::{Error, Event, Memory, Result};
use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;

/// What the host will do with the bytes.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Intent {
    Read,
    Change,
    /// Write them without looking.
    Replace,
}

/// How a mapping is made.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Way {
    /// By the driver, blocking.
    Now,
    /// By the driver, with an event.
    Later,
    /// Blocking, and through a shadow where that suits the device.
    Fastest,
    /// As `Fastest`, but a shadow is written while the queue's earlier commands still run.
    Overlapping,
}

enum View {
    Window(Window),
    Shadow(Shadowing),
}

/// Dropping it ends the mapping.
pub(super) struct Guard {
    view: Option<View>,
    start: *mut u8,
    touch: Touch,
    writes: bool,
    /// Its end writes every byte of the allocation, even if it only reads.
    is_copied: bool,
    /// The command that maps it, until that has been waited for.
    pub(super) mapping: Option<Event>,
    claim: Claim,
}

// SAFETY: the pointer is into the view, which may be sent and shared.
unsafe impl Send for Guard {}
// SAFETY: as above.
unsafe impl Sync for Guard {}

impl Guard {
    /// For these `bytes`, which `buffer` has, as elements of this `alignment`.
    pub(super) fn of_bytes(
        on: Submit<'_>,
        buffer: &Untyped,
        bytes: Range<usize>,
        alignment: usize,
        intent: Intent,
        way: Way,
    ) -> Result<Self> {
        if bytes.is_empty() {
            return Err(Error::invalid("OpenCL cannot map an empty range"));
        }
        let memory = &buffer.memory;
        let mut guard = Self::claim(on, memory, bytes.clone().into(), intent, way)?;
        let (storage, stager) = (memory.storage(), &memory.own_context().resources().stager);
        let is_shadowed = match way {
            Way::Now => false,
            Way::Later => {
                storage.has_abandoned_mapping.load(Relaxed)
                    && (memory.driver().has(Quirk::AbandonedMappingLosesBytes)
                        || stager.is_forced())
            }
            Way::Fastest | Way::Overlapping => {
                storage.flags.home == Home::DriversChoice && stager.suits(on.queue.own_device())
            }
        };
        match is_shadowed.then(|| Shadowing::begin(on.queue, buffer, bytes.clone())) {
            Some(Ok(shadowing)) => guard.show(on, shadowing, intent, way)?,
            Some(Err(error)) if way == Way::Later => return Err(error),
            // SAFETY: the range and the context have been checked.
            _ => unsafe { guard.open(on, memory, &Part::Bytes(bytes), intent, way) }.map(drop)?,
        }
        guard.require_aligned(alignment, &[]).map(|()| guard)
    }

    fn show(
        &mut self,
        on: Submit<'_>,
        mut shadowing: Shadowing,
        intent: Intent,
        way: Way,
    ) -> Result<()> {
        match (way, intent) {
            (Way::Later, _) => {
                let earlier = self.earlier_commands(on)?;
                self.mapping = Some(on.also_after(&earlier, |on| shadowing.start_copy(on, false))?);
            }
            (Way::Overlapping, Intent::Replace) => on.wait_for_list()?,
            (_, Intent::Replace) => on.wait_for_turn()?,
            _ => shadowing.download(on)?,
        }
        self.settle(on, shadowing.start(), View::Shadow(shadowing));
        Ok(())
    }

    /// What a mapping that does not block must come after.
    fn earlier_commands(&self, on: Submit<'_>) -> Result<Vec<Event>> {
        let context = on.queue.own_context();
        let commands = in_flight::flushed_commands_on(context.as_raw(), &self.touch)?;
        Ok(Vec::from_iter(commands.into_iter().map(|it| Event::of(it, context))))
    }

    fn settle(&mut self, on: Submit<'_>, start: *mut u8, view: View) {
        (self.start, self.view) = (start, Some(view));
        if let Some(mapping) = &self.mapping {
            on.queue.in_flight().record(mapping.command(), self.touch);
        }
        self.claim.set_resting(true);
    }

    /// The right to these `bytes`, with nothing mapped yet.
    pub(super) fn claim(
        on: Submit<'_>,
        memory: &Memory,
        bytes: Footprint,
        intent: Intent,
        way: Way,
    ) -> Result<Self> {
        let (touch, writes, storage) =
            (memory.touch(bytes), intent != Intent::Read, memory.storage());
        memory.require_context_of(on)?;
        storage.flags.host_access.require(writes)?;
        storage.flags.host_access.require(intent == Intent::Replace)?;
        let is_alone = memory.driver().has(Quirk::OtherDevicesCorruptMappedMemory)
            && memory.own_context().members().len() > 1;
        let is_copied =
            memory.driver().has(Quirk::MappingsCopyWholeObjects) && is_copied(on, memory);
        let touch = if is_alone || is_copied { memory.root().0.whole() } else { touch };
        let claim = storage.claim(touch, writes || is_alone, Purpose::Mapping)?;
        if way != Way::Later {
            in_flight::wait_for(memory.own_context().as_raw(), &touch)?;
        }
        memory.follow_clearing(on.queue)?;
        Ok(Self {
            view: None,
            start: std::ptr::null_mut(),
            touch,
            writes,
            is_copied,
            mapping: None,
            claim,
        })
    }

    /// Has the driver map `part`, and gives its pitches.
    ///
    /// # Safety
    /// `part` is the claimed bytes of `memory`.
    pub(super) unsafe fn open(
        &mut self,
        on: Submit<'_>,
        memory: &Memory,
        part: &Part,
        intent: Intent,
        way: Way,
    ) -> Result<[usize; 2]> {
        let flags = match intent {
            Intent::Read => READ,
            Intent::Change => READ | WRITE,
            // Only memory that the program gave is known to hold nothing but the buffer's own bytes.
            Intent::Replace
                if memory.storage().flags.home == Home::Given
                    && memory.driver().maps_to_overwrite() =>
            {
                OVERWRITE
            }
            Intent::Replace => WRITE,
        };
        let earlier = if way == Way::Later { self.earlier_commands(on)? } else { Vec::new() };
        // SAFETY: passed on from the caller.
        let (window, mapping) = on.also_after(&earlier, |on| unsafe {
            Window::open(on, memory, flags, part, way != Way::Later)
        })?;
        let pitch = window.pitch;
        self.mapping = mapping;
        self.settle(on, window.start(), View::Window(window));
        Ok(pitch)
    }

    pub(super) fn require_aligned(&self, alignment: usize, pitches: &[usize]) -> Result<()> {
        if pitches.iter().chain([&self.start.addr()]).all(|it| it.is_multiple_of(alignment)) {
            return Ok(());
        }
        Err(Error::unsupported(format!(
            "the driver's mapping is not aligned to the element's {alignment} bytes"
        )))
    }

    #[inline]
    pub(super) fn start(&self) -> *mut u8 {
        self.start
    }

    /// Enqueues the end of the mapping, if that takes a command. Later mappings wait for it.
    fn close(&mut self) -> Result<Option<Event>> {
        self.claim.set_resting(false);
        let has_begun = self.mapping.is_none();
        let (_memory, ending) = match self.view.take() {
            Some(View::Window(window)) => {
                if self.writes && !has_begun {
                    window.memory().storage().has_abandoned_mapping.store(true, Relaxed);
                }
                (window.memory().clone(), Some(window.close(self.mapping.as_ref().as_slice())?))
            }
            Some(View::Shadow(shadowing)) => {
                (shadowing.memory.clone(), shadowing.end(self.writes && has_begun)?)
            }
            None => return Ok(None),
        };
        // `_memory` keeps a pool from taking the object back before the command is on record.
        if let Some(ending) = &ending
            && let Some(record) = ending.in_flight()
        {
            record.record(ending.command(), self.touch);
        }
        Ok(ending)
    }

    /// Ends the mapping, without waiting if other commands cannot be harmed by that.
    pub(super) fn release(mut self) -> Result<Option<Event>> {
        let ending = self.close()?;
        let send = if self.is_copied { Event::wait } else { Event::flush };
        ending.as_ref().map_or(Ok(()), send).map(|()| ending)
    }

    /// Ends the mapping, and waits for that unless it had not even begun.
    pub(super) fn unmap(&mut self) -> Result<()> {
        let Some(ending) = self.close()? else { return Ok(()) };
        if self.mapping.is_some() { ending.flush() } else { ending.wait() }
    }
}

/// Whether a driver that cannot map everything in place maps a copy of it.
fn is_copied(on: Submit<'_>, memory: &Memory) -> bool {
    let is_plain_buffer = memory.mem_type().is_ok_and(|kind| kind == MemObjectType::BUFFER)
        && memory.root().0.flags().is_ok_and(|flags| !flags.contains(MemFlags::USE_HOST_PTR));
    !is_plain_buffer || has_own_memory(on.queue.own_device())
}

impl Drop for Guard {
    fn drop(&mut self) {
        // `unmap` is there for those who want the error.
        let _ = self.unmap();
    }
}
