//! Buffers as slices.

use super::buffer::{Untyped, bounds};
use super::storage::Exclusive;
use crate::compute::event::Submit;
use crate::compute::event::submit::enqueue;
use crate::in_flight::Fence;
use crate::loader::create;
use crate::queue::RetainedQueue;
use crate::{Buffer, Error, Event, Memory, Result, sys};
use bytemuck::Pod;
use std::ffi::c_void;
use std::fmt;
use std::marker::PhantomData;
use std::ops::{Deref, DerefMut, Range, RangeBounds};
use std::ptr::NonNull;

pub(super) const READ: u64 = sys::CL_MAP_READ as u64;
pub(super) const READ_WRITE: u64 = READ | sys::CL_MAP_WRITE as u64;

/// Part of a buffer in the host's address space. Its owner must end it.
pub(super) struct Window {
    pub(super) start: NonNull<c_void>,
    pub(super) memory: Memory,
    pub(super) queue: RetainedQueue,
}

// SAFETY: the memory belongs to no thread, and its owners hand it out by Rust's borrowing rules.
unsafe impl Send for Window {}
// SAFETY: as above.
unsafe impl Sync for Window {}

impl Window {
    /// # Safety
    /// `range` is inside the buffer `memory`, which is of the queue's context.
    pub(super) unsafe fn open(
        on: Submit<'_>,
        memory: &Memory,
        flags: u64,
        range: Range<usize>,
    ) -> Result<Self> {
        let (raw, offset, size) = (memory.as_raw(), range.start, range.len());
        let (mut start, mut queue) = (NonNull::dangling(), on.queue.retained());
        // SAFETY: the caller vouches for the range, and the call gives an event.
        on.to_the_end(&mut |on, block| unsafe {
            queue = on.queue.retained();
            on.command(Fence::NONE, &mut |queue, count, list, event| {
                create!(
                    memory.driver(),
                    clEnqueueMapBuffer(
                        queue,
                        raw,
                        block.into(),
                        flags,
                        offset,
                        size,
                        count,
                        list,
                        event
                    )
                )
                .map(|mapped| start = mapped)
            })
        })?;
        Ok(Self { start, memory: memory.clone(), queue })
    }

    /// # Safety
    /// It is called once, and the memory is not used afterwards.
    pub(super) unsafe fn close(&self) -> Result<Event> {
        let queue = self.queue.to_queue();
        let (on, raw) = (Submit::from(&queue), self.memory.as_raw());
        // SAFETY: the pointer came from mapping this buffer.
        unsafe { enqueue!(on, clEnqueueUnmapMemObject(raw, self.start.as_ptr())) }
    }
}

/// A window with the sole right to its storage.
struct Guard {
    window: Window,
    exclusive: Option<Exclusive>,
    len: usize,
}

impl Guard {
    fn new(
        on: Submit<'_>,
        buffer: &Untyped,
        flags: u64,
        range: Range<usize>,
        alignment: usize,
    ) -> Result<Self> {
        if range.is_empty() {
            return Err(Error::invalid("OpenCL cannot map an empty range"));
        }
        buffer.memory.require_context_of(on)?;
        let (exclusive, len) =
            (buffer.memory.storage().begin_mapping()?, range.len() / buffer.element);
        buffer.memory.wait_for_commands_on(range.clone().into())?;
        // SAFETY: the range and the context have been checked.
        let window = unsafe { Window::open(on, &buffer.memory, flags, range) }?;
        let guard = Self { window, exclusive: Some(exclusive), len };
        if !guard.window.start.addr().get().is_multiple_of(alignment) {
            let message =
                format!("the driver's mapping is not aligned to the element's {alignment} bytes");
            return Err(Error::unsupported(message));
        }
        Ok(guard)
    }

    fn unmap(&mut self) -> Result<()> {
        let Some(_exclusive) = self.exclusive.take() else { return Ok(()) };
        // SAFETY: taking `exclusive` happens once, as the guard goes away.
        unsafe { self.window.close() }?.wait()
    }
}

impl Drop for Guard {
    fn drop(&mut self) {
        // `unmap` is there for those who want the error.
        let _ = self.unmap();
    }
}

/// Part of a buffer as a slice to read: see [`Buffer::map`]. Dropping it ends the mapping.
///
/// ```compile_fail,E0594
/// fn change(mapped: &mut cl_info::memory::Mapped<u8>) {
///     mapped[0] = 1;
/// }
/// ```
///
/// The slice cannot outlive it:
///
/// ```compile_fail,E0505
/// fn first(mapped: cl_info::memory::Mapped<u8>) -> u8 {
///     let slice: &[u8] = &mapped;
///     drop(mapped);
///     slice[0]
/// }
/// ```
pub struct Mapped<T>(Guard, PhantomData<T>);

/// Part of a buffer as a slice to change: see [`Buffer::map_mut`]. Dropping it ends the mapping,
/// and the changes are then in the buffer.
pub struct MappedMut<T>(Guard, PhantomData<T>);

impl<T: Pod> Buffer<T> {
    /// Shows `range` as a slice, without a copy where the device shares the host's memory.
    ///
    /// It first waits for the transfers, fills and copies that touch `range`, on every queue, and for
    /// such launches on out-of-order queues. Until the mapping
    /// is dropped, any other use of the memory is an error, through whichever clone,
    /// sub-buffer, parent or image. A forgotten mapping leaves it so for good.
    pub fn map<'a>(
        &self,
        queue: impl Into<Submit<'a>>,
        range: impl RangeBounds<usize>,
    ) -> Result<Mapped<T>> {
        let range = self.raw.range(bounds(range))?;
        Ok(Mapped(Guard::new(queue.into(), &self.raw, READ, range, align_of::<T>())?, PhantomData))
    }

    /// As [`map`](Self::map), for reading and writing.
    ///
    /// ```
    /// # use cl_info::*;
    /// # let device = platforms()?[0].devices()?.remove(0);
    /// # let context = Context::new(&device)?;
    /// # let queue = Queue::builder(&context, &device).build()?;
    /// let buffer = Buffer::from_slice(&context, &[3, 1, 2])?;
    /// buffer.map_mut(&queue, ..)?.sort();
    /// assert_eq!(buffer.to_vec(&queue)?, [1, 2, 3]);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn map_mut<'a>(
        &self,
        queue: impl Into<Submit<'a>>,
        range: impl RangeBounds<usize>,
    ) -> Result<MappedMut<T>> {
        let range = self.raw.range(bounds(range))?;
        let guard = Guard::new(queue.into(), &self.raw, READ_WRITE, range, align_of::<T>())?;
        Ok(MappedMut(guard, PhantomData))
    }
}

macro_rules! mapping {
    ($($type:ident)*) => {$(
        impl<T> $type<T> {
            /// Ends the mapping as dropping does, and reports a failure.
            pub fn unmap(mut self) -> Result<()> {
                self.0.unmap()
            }
        }

        impl<T> Deref for $type<T> {
            type Target = [T];

            fn deref(&self) -> &[T] {
                // SAFETY: the window holds `len` aligned `Pod` elements, and nothing else reaches them.
                unsafe { std::slice::from_raw_parts(self.0.window.start.as_ptr().cast(), self.0.len) }
            }
        }

        impl<T: fmt::Debug> fmt::Debug for $type<T> {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                self.deref().fmt(f)
            }
        }
    )*};
}

mapping!(Mapped MappedMut);

impl<T> DerefMut for MappedMut<T> {
    fn deref_mut(&mut self) -> &mut [T] {
        // SAFETY: as for `deref`, and the window was opened for writing.
        unsafe { std::slice::from_raw_parts_mut(self.0.window.start.as_ptr().cast(), self.0.len) }
    }
}
