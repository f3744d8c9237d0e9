//! Host memory that a device reaches directly.

use super::Aligned;
use super::host::{PAGE, allocation_size};
use super::host_allocated::HostAllocated;
use crate::calls::{Area, DriverMapping, Operation, RawMemory};
use crate::queue::PrivateQueue;
use crate::spec::MemFlags;
use crate::track::{FreedOnDrop, Lock, Rank};
use crate::{Queue, Result, sys};
use bytemuck::Pod;
use std::cell::Cell;
use std::fmt;
use std::ops::{Deref, DerefMut, Range};
use std::sync::Arc;

/// A slice in page-locked, page-aligned host memory, which transfers read and write with no
/// staging copy. It is slow to allocate, so keep it, and produce your data in it.
///
/// It is ordinary memory on a driver whose own is measured to be slow, or to take a
/// card's memory for no gain.
///
/// ```
/// # use cl_info::*;
/// # let device = cl_info::test_device()?;
/// # let context = Context::new(&device)?;
/// # let queue = Queue::builder(&context, &device).build()?;
/// let buffer = Buffer::<f32>::zeros(&context, 1024)?;
/// let mut host = Pinned::zeros(&queue, 1024)?;
/// host.fill(1.5);
/// buffer.write(&queue, 0, &host)?;
/// host.fill(0.0);
/// buffer.read(&queue, 0, &mut host)?;
/// assert_eq!(host[1023], 1.5);
/// # Ok::<(), Error>(())
/// ```
pub struct Pinned<T> {
    pages: Pages<T>,
    len: usize,
}

enum Pages<T> {
    Pinned(PinnedMemory),
    Ordinary(Aligned<T>),
}

/// A host-allocated buffer that stays mapped, and that no command is ever given.
pub(crate) struct PinnedMemory {
    buffer: RawMemory,
    mapping: DriverMapping,
    /// The bytes ahead of the first aligned one.
    skip: usize,
    queue: PrivateQueue,
    _range: Option<PinnedRange>,
    _last_reference: FreedOnDrop,
}

/// What it takes to pin memory for a context. It does not keep the context's wrappers alive.
#[derive(Clone)]
pub(crate) struct Pinner {
    pub queue: PrivateQueue,
    pub ranges: Arc<PinnedRanges>,
}

/// The addresses that a context's driver has mapped, where there are enough to be staged from. Drivers
/// pin those, so staging would only add a copy.
pub(crate) struct PinnedRanges(Lock<Vec<Range<usize>>>);

/// One of those, until it is dropped.
pub(crate) struct PinnedRange(Arc<PinnedRanges>, Range<usize>);

impl<T: Pod> Pinned<T> {
    /// `len` zeroed elements, for transfers on any queue of this queue's context.
    pub fn zeros(queue: &Queue, len: usize) -> Result<Self> {
        let (context, device) = (queue.own_context(), queue.own_device());
        let bytes = allocation_size(context, len, size_of::<T>())?;
        let is_worth_it = match context.host_allocated(device) {
            HostAllocated::Slow => false,
            HostAllocated::Ordinary => !device.has_own_memory(),
            HostAllocated::Pinned => true,
        };
        let pages = if is_worth_it && bytes > 0 {
            let alignment = align_of::<T>().max(PAGE);
            Pages::Pinned(PinnedMemory::zeros(&context.pinner(device)?, bytes, alignment)?)
        } else {
            Pages::Ordinary(Aligned::zeros(len)?)
        };
        Ok(Self { pages, len })
    }
}

impl<T> Pinned<T> {
    /// The host-allocated `cl_mem` that it is a mapping of, valid while `self` lives. The buffer stays
    /// mapped, so no command may use it. It is null where this is ordinary memory.
    pub fn as_raw(&self) -> *mut std::ffi::c_void {
        match &self.pages {
            Pages::Pinned(memory) => memory.buffer.raw(),
            Pages::Ordinary(_) => std::ptr::null_mut(),
        }
    }

    /// The byte of [that buffer](Self::as_raw) at which the elements start.
    pub fn raw_offset(&self) -> usize {
        match &self.pages {
            Pages::Pinned(memory) => memory.skip,
            Pages::Ordinary(_) => 0,
        }
    }
}

impl PinnedMemory {
    /// `len` bytes that have not been written.
    pub(crate) fn new(pinner: &Pinner, len: usize) -> Result<Self> {
        let timeline = pinner.queue.timeline();
        let (tracker, mapped) = (timeline.tracker(), Cell::new(DriverMapping::NONE));
        let pin = || {
            let (context, flags) =
                (tracker.context().raw(), MemFlags::READ_WRITE | MemFlags::ALLOC_HOST_PTR);
            // SAFETY: the tracker keeps the context, and no host memory is named.
            let buffer = unsafe {
                RawMemory::buffer(tracker.driver(), context, len, flags, std::ptr::null_mut())
            }?;
            let (area, flags) =
                (Area::Bytes { start: 0, len }, (sys::CL_MAP_READ | sys::CL_MAP_WRITE).into());
            // SAFETY: the area is the whole of the new buffer.
            let mapping = unsafe {
                timeline.start_untracked(Operation::Map {
                    memory: &buffer,
                    area,
                    flags,
                    mapped: &mapped,
                })
            }?;
            let pinned = Self {
                mapping: mapped.get(),
                skip: 0,
                queue: pinner.queue.clone(),
                _range: pinner.ranges.add(mapped.get().start, len),
                _last_reference: tracker.freed_on_drop(len, buffer.handle.clone()),
                buffer,
            };
            timeline.wait_untracked(mapping).map(|()| pinned)
        };
        tracker.with_room(pin).map_err(|error| error.context(format_args!("pinning {len} bytes")))
    }

    pub(crate) fn zeros(pinner: &Pinner, len: usize, alignment: usize) -> Result<Self> {
        let mut memory = Self::new(pinner, len.saturating_add(alignment))?;
        memory.skip = memory.start().addr().wrapping_neg() % alignment;
        // SAFETY: the mapping has `len` bytes after those skipped.
        unsafe { memory.start().write_bytes(0, len) };
        Ok(memory)
    }

    pub(crate) fn start(&self) -> *mut u8 {
        self.mapping.start.wrapping_add(self.skip)
    }
}

impl Drop for PinnedMemory {
    fn drop(&mut self) {
        let timeline = self.queue.timeline();
        let unmap = || {
            // SAFETY: the mapping is this buffer's, and its owner has let go of it.
            let unmapping =
                unsafe { timeline.start_untracked(Operation::Unmap(&self.buffer, self.mapping)) };
            unmapping.map(|unmapping| timeline.wait_untracked(unmapping))
        };
        // Once it has been accepted it must not be repeated, however it ends.
        if let Err(error) | Ok(Err(error)) = unmap().or_else(|_| unmap()) {
            log::warn!("pinned memory was not unmapped: {error}");
        }
    }
}

impl PinnedRanges {
    pub(crate) fn new() -> Self {
        Self(Lock::with_default(Rank::List))
    }

    pub(crate) fn add(self: &Arc<Self>, start: *mut u8, len: usize) -> Option<PinnedRange> {
        let addresses = (len >= super::transfer::staging::SMALLEST)
            .then(|| start.addr()..start.addr() + len)?;
        self.0.lock().push(addresses.clone());
        Some(PinnedRange(self.clone(), addresses))
    }

    pub(crate) fn contains(&self, address: *const u8) -> bool {
        self.0.lock().iter().any(|range| range.contains(&address.addr()))
    }
}

impl Drop for PinnedRange {
    fn drop(&mut self) {
        let Self(ranges, addresses) = self;
        let mut ranges = ranges.0.lock();
        if let Some(at) = ranges.iter().position(|range| range == addresses) {
            ranges.swap_remove(at);
        }
    }
}

impl<T> Deref for Pinned<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        let start = match &self.pages {
            Pages::Pinned(memory) => memory.start(),
            Pages::Ordinary(memory) => memory.bytes().as_ptr(),
        };
        // SAFETY: the pages hold `len` aligned, initialised `Pod` elements that only `self` reaches.
        unsafe { std::slice::from_raw_parts(start.cast(), self.len) }
    }
}

impl<T> DerefMut for Pinned<T> {
    fn deref_mut(&mut self) -> &mut [T] {
        let start = match &mut self.pages {
            Pages::Pinned(memory) => memory.start(),
            Pages::Ordinary(memory) => memory.bytes_mut().as_mut_ptr(),
        };
        // SAFETY: as for `deref`.
        unsafe { std::slice::from_raw_parts_mut(start.cast(), self.len) }
    }
}

impl<T> fmt::Debug for Pinned<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Pinned<{}>({} elements)", std::any::type_name::<T>(), self.len)
    }
}
