//! Pinned memory that stands for part of a buffer on a device with memory of its own.
//!
//! A driver's mapping that discards shows whatever its memory held before, even another buffer's
//! bytes. A shadow is as fast, and shows zeros or bytes that were once in the same allocation.

use super::buffer::Untyped;
use super::host::HostBytes;
use super::passage::Passage;
use crate::event::Submit;
use crate::sync::lock;
use crate::{ErrorKind, Event, Memory, Pinned, Queue, Result};
use std::ops::Range;

/// An allocation keeps its largest.
pub(super) struct Shadow {
    area: Option<Pinned<u8>>,
    /// The latest command that was given it and not waited for.
    latest: Option<Event>,
}

/// A shadow in use.
pub(super) struct Shadowing {
    shadow: Shadow,
    start: *mut u8,
    pub(super) memory: Memory,
    bytes: Range<usize>,
    queue: Queue,
}

// SAFETY: the pointer is into the shadow, which belongs to no thread.
unsafe impl Send for Shadowing {}
// SAFETY: as above.
unsafe impl Sync for Shadowing {}

impl Shadow {
    fn len(&self) -> usize {
        self.area.as_ref().map_or(0, |area| area.len())
    }
}

impl Drop for Shadow {
    fn drop(&mut self) {
        if let (Some(latest), Some(_)) = (&self.latest, &self.area)
            && let Some(record) = latest.in_flight()
        {
            record.keep(latest.command(), Box::new(self.area.take()));
        }
    }
}

impl Shadowing {
    /// For these `bytes`, which `buffer` has.
    pub(super) fn begin(queue: &Queue, buffer: &Untyped, bytes: Range<usize>) -> Result<Self> {
        let memory = buffer.memory.clone();
        let kept = lock(&memory.storage().shadow).take();
        let is_free = |it: &Shadow| it.latest.as_ref().is_none_or(|it| it.command().has_ended());
        let kept = kept.filter(|it| it.len() >= bytes.len() && is_free(it));
        let mut area = match kept.and_then(|mut it| it.area.take()) {
            Some(area) => area,
            None => {
                let private = memory.own_context().private_queue(queue.own_device())?;
                Pinned::zeros(&private, bytes.len())?
            }
        };
        let (start, shadow) = (area.as_mut_ptr(), Shadow { area: Some(area), latest: None });
        Ok(Self { shadow, start, memory, bytes, queue: queue.clone() })
    }

    pub(super) fn start(&self) -> *mut u8 {
        self.start
    }

    fn passage(&self, writes: bool) -> Passage {
        let area = std::ptr::slice_from_raw_parts_mut(self.start, self.bytes.len());
        let host = if writes { HostBytes::Source(area) } else { HostBytes::Target(area) };
        Passage::linear(&self.memory, self.bytes.start, host)
    }

    /// Fills it from the buffer.
    pub(super) fn download(&mut self, on: Submit<'_>) -> Result<()> {
        // SAFETY: both have the bytes, and the command ends within this borrow.
        on.completed(false, &mut |call| unsafe { self.passage(false).enqueue(call) })
    }

    /// Enqueues a copy of it to the buffer if that `writes`, and else the other way.
    pub(super) fn start_copy(&mut self, on: Submit<'_>, writes: bool) -> Result<Event> {
        // SAFETY: both have the bytes, and the shadow is kept and left alone until the command ends.
        let copy = on.started(&mut |call| unsafe { self.passage(writes).enqueue(call) });
        match &copy {
            Ok(event) => self.shadow.latest = Some(event.clone()),
            // The driver may have taken the command all the same.
            Err(error) if error.kind() == ErrorKind::BadAnswer => {
                std::mem::forget(self.shadow.area.take())
            }
            Err(_) => {}
        }
        copy
    }

    /// Gives the shadow back, with a command that copies it to the buffer if it `writes`.
    pub(super) fn end(mut self, writes: bool) -> Result<Option<Event>> {
        if writes {
            self.start_copy((&self.queue.clone()).into(), true)?;
        }
        let latest = self.shadow.latest.clone();
        let mut kept = lock(&self.memory.storage().shadow);
        let is_larger = kept.as_ref().is_none_or(|kept| kept.len() < self.shadow.len());
        let spare = if is_larger { kept.replace(self.shadow) } else { Some(self.shadow) };
        drop((kept, spare));
        Ok(latest)
    }
}
