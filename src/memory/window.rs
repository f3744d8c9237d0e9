//! Memory that a driver has mapped into the host's address space.

use super::Region;
use super::buffer::Untyped;
use super::create::Contents;
use super::flags::Flags;
use crate::event::Submit;
use crate::event::submit::{Call, enqueue};
use crate::in_flight::wait_at_exit;
use crate::loader::create;
use crate::queue::RetainedQueue;
use crate::quirks::Quirk;
use crate::sync::lock;
use crate::{Event, Memory, Queue, Result, sys};
use std::ffi::c_void;
use std::ops::Range;
use std::ptr::NonNull;
use std::sync::Mutex;

pub(super) const READ: u64 = sys::CL_MAP_READ as u64;
pub(super) const WRITE: u64 = sys::CL_MAP_WRITE as u64;
pub(super) const OVERWRITE: u64 = sys::CL_MAP_WRITE_INVALIDATE_REGION as u64;

/// The addresses of the open windows that are large enough to be staged from.
static LARGE_WINDOWS: Mutex<Vec<Range<usize>>> = Mutex::new(Vec::new());
const LARGE: usize = 4 << 20;

/// Whether `address` is in a large window. Drivers pin those, so staging would only add a copy.
pub(super) fn is_mapped(address: *const u8) -> bool {
    lock(&LARGE_WINDOWS).iter().any(|window| window.contains(&address.addr()))
}

/// The part of an object to map.
#[derive(Clone)]
pub(super) enum Part {
    Bytes(Range<usize>),
    Pixels(Region),
}

/// Dropping it enqueues the end of the mapping, unless that has been done.
pub(super) struct Window {
    start: NonNull<c_void>,
    /// Zero for an image.
    len: usize,
    /// An image's bytes from row to row and from slice to slice, as the driver gave them.
    pub(super) pitch: [usize; 2],
    memory: Memory,
    /// Until it is closed.
    queue: Option<RetainedQueue>,
    /// The queue that asked for it, if that is another.
    asker: Option<RetainedQueue>,
}

// SAFETY: the memory belongs to no thread, and its owners hand it out by Rust's borrowing rules.
unsafe impl Send for Window {}
// SAFETY: as above.
unsafe impl Sync for Window {}

impl Window {
    /// `bytes` of pinned memory, not yet written: a buffer that no command is ever given.
    pub(super) fn pin(queue: &Queue, bytes: usize) -> Result<Self> {
        let buffer = Untyped::create(
            queue.own_context(),
            bytes,
            1,
            Flags::HOST_ALLOCATED,
            Contents::Unwritten,
        )?;
        // SAFETY: the range is the whole of the new buffer.
        unsafe {
            Self::open(queue.into(), &buffer.memory, READ | WRITE, &Part::Bytes(0..bytes), true)
        }
        .map(|it| it.0)
    }

    /// Unless it `waits`, it gives the event after which the memory may be used.
    ///
    /// # Safety
    /// `memory` has that part, and is of the queue's context.
    pub(super) unsafe fn open(
        on: Submit<'_>,
        memory: &Memory,
        flags: u64,
        part: &Part,
        waits: bool,
    ) -> Result<(Self, Option<Event>)> {
        let (context, device) = (memory.own_context(), on.queue.own_device());
        let only_mapper = context
            .members()
            .first()
            .filter(|_| memory.driver().has(Quirk::MappingFromTwoDevicesCorruptsMemory));
        let Some(mapper) = only_mapper.filter(|first| *first != device) else {
            // SAFETY: passed on from the caller.
            return unsafe { Self::open_here(on, memory, flags, part, waits) };
        };
        let other = Queue::builder(context, mapper).build()?;
        let turn =
            if waits { on.wait_for_turn().map(|()| None) } else { on.turn_marker().map(Some) }?;
        // SAFETY: passed on from the caller.
        let (mut window, mapping) = unsafe {
            Self::open_here(other.after(turn.as_ref().as_slice()), memory, flags, part, waits)
        }?;
        window.asker = Some(on.queue.retained());
        Ok((window, mapping.map(|it| on.queue.after(&[&it]).marker()).transpose()?))
    }

    /// # Safety
    /// As for `open`.
    unsafe fn open_here(
        on: Submit<'_>,
        memory: &Memory,
        flags: u64,
        part: &Part,
        waits: bool,
    ) -> Result<(Self, Option<Event>)> {
        let (driver, raw, mut window) = (memory.driver(), memory.cl_mem(), None);
        let mut map = |call: Call<'_>| {
            if matches!(part, Part::Pixels(_)) {
                super::desc::require_image_commands(call.queue)?;
            }
            let Call { count, list, event, .. } = call;
            let (queue, blocks) = (call.queue.as_raw(), call.blocks.into());
            let (mut row, mut slice) = (0, 0);
            // SAFETY: the caller vouches for the part, and each array has three numbers.
            let (start, len) = unsafe {
                match part {
                    Part::Bytes(bytes) => (
                        create!(
                            driver,
                            clEnqueueMapBuffer(
                                queue,
                                raw,
                                blocks,
                                flags,
                                bytes.start,
                                bytes.len(),
                                count,
                                list,
                                event
                            )
                        )?,
                        bytes.len(),
                    ),
                    Part::Pixels(Region { origin, size, .. }) => (
                        create!(
                            driver,
                            clEnqueueMapImage(
                                queue,
                                raw,
                                blocks,
                                flags,
                                origin.as_ptr(),
                                size.as_ptr(),
                                &mut row,
                                &mut slice,
                                count,
                                list,
                                event
                            )
                        )?,
                        0,
                    ),
                }
            };
            let (memory, queue) = (memory.clone(), Some(call.queue.retained()));
            window = Some(Self { start, len, pitch: [row, slice], memory, queue, asker: None });
            Ok(())
        };
        let event = if waits {
            on.completed(false, &mut map).map(|()| None)
        } else {
            on.started(&mut map).map(Some)
        }?;
        let window = window
            .ok_or_else(|| crate::Error::invalid("the driver was not asked for the mapping"))?;
        if let Some(addresses) = window.large() {
            lock(&LARGE_WINDOWS).push(addresses);
        }
        Ok((window, event))
    }

    pub(super) fn start(&self) -> *mut u8 {
        self.start.as_ptr().cast()
    }

    pub(super) fn memory(&self) -> &Memory {
        &self.memory
    }

    fn large(&self) -> Option<Range<usize>> {
        (self.len >= LARGE).then(|| self.start().addr()..self.start().addr() + self.len)
    }

    /// Enqueues the end of the mapping, behind `after`.
    pub(super) fn close(mut self, after: &[&Event]) -> Result<Event> {
        self.unmap(after).unwrap_or_else(|| Err(crate::Error::invalid("the mapping has ended")))
    }

    fn unmap(&mut self, after: &[&Event]) -> Option<Result<Event>> {
        let queue = self.queue.take()?.to_queue();
        if let Some(addresses) = self.large() {
            let mut windows = lock(&LARGE_WINDOWS);
            windows.iter().position(|it| *it == addresses).map(|at| windows.swap_remove(at));
        }
        let (on, raw) = (queue.after(after), self.memory.cl_mem());
        // It may be the last thing that a process does, so the exit must find it as it does a launch.
        wait_at_exit(queue.driver());
        // SAFETY: the pointer came from mapping this object, and the window is going away.
        let ending = unsafe { enqueue!(on, clEnqueueUnmapMemObject(raw, self.start.as_ptr())) };
        queue.in_flight().launched();
        Some(match self.asker.take() {
            Some(asker) => ending.and_then(|ending| asker.to_queue().after(&[&ending]).marker()),
            None => ending,
        })
    }
}

impl Drop for Window {
    fn drop(&mut self) {
        // A failure leaves nothing to do.
        drop(self.unmap(&[]));
    }
}
