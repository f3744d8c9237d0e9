//! Pinned memory that stands for part of a buffer on a device with memory of its own.
//!
//! A driver's mapping that discards shows whatever its memory held before, even another buffer's
//! bytes. A shadow is as fast, and shows zeros or bytes that were once in the same allocation.

use super::buffer::Untyped;
use super::host::HostBytes;
use super::passage::Passage;
use crate::compute::event::Submit;
use crate::compute::event::submit::Call;
use crate::in_flight::lock;
use crate::{Event, Memory, Pinned, Queue, Result};
use cl_info_derive::on_demand;
use std::ops::Range;

/// An allocation keeps its largest.
pub(super) struct Shadow {
    area: Option<Pinned<u8>>,
    /// The command that last read it.
    upload: Option<Event>,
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

#[on_demand]
impl Shadow {
    fn len(&self) -> usize {
        self.area.as_ref().map_or(0, |area| area.len())
    }
}

impl Drop for Shadow {
    fn drop(&mut self) {
        if let Some(upload) = &self.upload
            && let Some(record) = upload.in_flight()
        {
            record.keep(upload.command(), Box::new(self.area.take()));
        }
    }
}

#[on_demand]
impl Shadowing {
    /// For these `bytes`, which `buffer` has, unless no memory can be pinned.
    pub(super) fn begin(queue: &Queue, buffer: &Untyped, bytes: Range<usize>) -> Option<Self> {
        let memory = buffer.memory.clone();
        let kept = lock(&memory.storage().shadow).take();
        let is_free = |it: &Shadow| it.upload.as_ref().is_none_or(|it| it.command().has_ended());
        let mut shadow =
            kept.filter(|it| it.len() >= bytes.len() && is_free(it)).or_else(|| {
                let private = memory.own_context().private_queue(queue.own_device()).ok()?;
                Some(Shadow {
                    area: Some(Pinned::zeros(&private, bytes.len()).ok()?),
                    upload: None,
                })
            })?;
        shadow.upload = None;
        let start = shadow.area.as_mut()?.as_mut_ptr();
        Some(Self { shadow, start, memory, bytes, queue: queue.clone() })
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

    /// Gives the shadow back, with a command that copies it to the buffer if it `writes`.
    pub(super) fn end(mut self, writes: bool) -> Result<Option<Event>> {
        if writes {
            // SAFETY: both have the bytes, and the shadow is kept and left alone until the command ends.
            let upload = &mut |call: Call<'_>| unsafe { self.passage(true).enqueue(call) };
            match Submit::from(&self.queue).started(upload) {
                Ok(event) => self.shadow.upload = Some(event),
                Err(error) => {
                    // The driver may have taken the command all the same.
                    std::mem::forget(
                        self.shadow.area.take_if(|_| error.kind() == crate::ErrorKind::BadAnswer),
                    );
                    return Err(error);
                }
            }
        }
        let upload = self.shadow.upload.clone();
        let mut kept = lock(&self.memory.storage().shadow);
        let is_larger = kept.as_ref().is_none_or(|kept| kept.len() < self.shadow.len());
        let spare = if is_larger { kept.replace(self.shadow) } else { Some(self.shadow) };
        drop((kept, spare));
        Ok(upload)
    }
}
