//! Typed buffers.

use super::host::{HostBytes, Until, allocation_size, zeroed};
use crate::compute::event::Submit;
use crate::compute::event::submit::enqueue;
use crate::loader::own;
use crate::spec::{MemFlags, MemObjectType};
use crate::{Context, Error, Event, Memory, Result};
use bytemuck::Pod;
use std::ffi::c_void;
use std::fmt;
use std::marker::PhantomData;
use std::ops::{Bound, Range, RangeBounds};

/// An array of `T` in device memory. Clones refer to the same memory.
///
/// Lengths, offsets and ranges count elements. `T` is any [`Pod`]: a number, an array such as
/// `[f32; 4]` for a vector type, or a `#[repr(C)]` struct.
///
/// ```
/// # use cl_info::*;
/// # let device = platforms()?[0].devices()?.remove(0);
/// # let context = Context::new(&device)?;
/// # let queue = Queue::builder(&context, &device).build()?;
/// let buffer = Buffer::from_slice(&context, &[1, 2, 3, 4])?;
/// buffer.write(&queue, 2, &[30, 40])?;
/// assert_eq!(buffer.to_vec(&queue)?, [1, 2, 30, 40]);
/// assert!(buffer.write(&queue, 3, &[0, 0]).is_err());
/// # Ok::<(), Error>(())
/// ```
///
/// A device can leave any bits in a buffer, so a type with invalid values is no element:
///
/// ```compile_fail,E0277
/// fn flags(context: &cl_info::Context) {
///     cl_info::Buffer::from_slice(context, &[true, false]);
/// }
/// ```
pub struct Buffer<T> {
    pub(super) raw: Untyped,
    element: PhantomData<fn() -> T>,
}

/// All of a buffer's logic, compiled once for every element type.
#[derive(Clone)]
pub(super) struct Untyped {
    pub(super) memory: Memory,
    pub(super) len: usize,
    /// The size of an element. It is not zero, and `len` times it does not overflow.
    pub(super) element: usize,
}

type Bounds = (Bound<usize>, Bound<usize>);

pub(super) fn bounds(range: impl RangeBounds<usize>) -> Bounds {
    (range.start_bound().cloned(), range.end_bound().cloned())
}

impl<T: Pod> Buffer<T> {
    fn typed(raw: Untyped) -> Self {
        Self { raw, element: PhantomData }
    }

    /// A buffer with a copy of `data`, which may not be empty.
    pub fn from_slice(context: &Context, data: &[T]) -> Result<Self> {
        let (flags, host) = (MemFlags::COPY_HOST_PTR, data.as_ptr().cast());
        // SAFETY: `data` holds that many elements.
        unsafe { Untyped::new(context, data.len(), size_of::<T>(), flags, host) }.map(Self::typed)
    }

    /// A buffer of `len` zeroed elements.
    pub fn zeros(context: &Context, len: usize) -> Result<Self> {
        allocation_size(context, len, size_of::<T>())?;
        Self::from_slice(context, &zeroed(len)?)
    }

    /// A buffer of `len` elements, without the cost of clearing them.
    ///
    /// # Safety
    /// No element is read by the host or mapped before something has written it.
    pub unsafe fn uninit(context: &Context, len: usize) -> Result<Self> {
        let (flags, host) = (MemFlags::empty(), std::ptr::null());
        // SAFETY: no host memory is named.
        unsafe { Untyped::new(context, len, size_of::<T>(), flags, host) }.map(Self::typed)
    }

    /// Adopts a buffer from other code. It takes a reference of its own. [`Memory::as_raw`] is the
    /// way back.
    ///
    /// # Safety
    /// `raw` is null or a valid `cl_mem`, and what the host reads of it has been written. While its
    /// storage is mapped, here or elsewhere, it is not used through any other wrapper. Host memory
    /// that it was made over outlives it and is not borrowed meanwhile.
    pub unsafe fn from_raw(raw: *mut c_void) -> Result<Self> {
        // SAFETY: passed on from the caller.
        Untyped::adopt(unsafe { Memory::from_raw(raw) }?, size_of::<T>()).map(Self::typed)
    }

    /// How many elements it has: at least one.
    #[allow(clippy::len_without_is_empty)]
    pub fn len(&self) -> usize {
        self.raw.len
    }

    /// The same memory as elements of another type, whose size must divide the buffer's.
    pub fn cast<U: Pod>(&self) -> Result<Buffer<U>> {
        Untyped::divide(self.raw.memory.clone(), self.raw.bytes(), size_of::<U>())
            .map(Buffer::typed)
    }

    /// A buffer that shares `range` of this one's memory. It must start at a multiple of the
    /// device's [`mem_base_addr_align`](crate::DeviceInfo::mem_base_addr_align).
    pub fn sub_buffer(&self, range: impl RangeBounds<usize>) -> Result<Self> {
        self.raw.sub_buffer(bounds(range)).map(Self::typed)
    }

    /// Reads the whole buffer, and blocks until that is done.
    pub fn to_vec<'a>(&self, queue: impl Into<Submit<'a>>) -> Result<Vec<T>> {
        let mut data = zeroed(self.len())?;
        self.read(queue, 0, &mut data).map(|()| data)
    }

    /// Fills `data` with the elements from `offset` on, and blocks until that is done.
    pub fn read<'a>(
        &self,
        queue: impl Into<Submit<'a>>,
        offset: usize,
        data: &mut [T],
    ) -> Result<()> {
        // SAFETY: the command is over before the borrow is.
        unsafe { self.raw.transfer_now(queue.into(), offset, HostBytes::target(data)) }
    }

    /// Copies `data` to the elements from `offset` on, and blocks until that is done.
    pub fn write<'a>(&self, queue: impl Into<Submit<'a>>, offset: usize, data: &[T]) -> Result<()> {
        // SAFETY: the command is over before the borrow is.
        unsafe { self.raw.transfer_now(queue.into(), offset, HostBytes::source(data)) }
    }

    /// Enqueues setting `range` to `value`.
    ///
    /// OpenCL fills only with sizes that are a power of two up to 128 bytes. Other elements are
    /// written from the host, which blocks.
    pub fn fill<'a>(
        &self,
        queue: impl Into<Submit<'a>>,
        range: impl RangeBounds<usize>,
        value: T,
    ) -> Result<Event> {
        self.raw.fill(queue.into(), bounds(range), bytemuck::bytes_of(&value))
    }

    /// Enqueues copying `range` to the elements of `target` from `offset` on. The two may not overlap.
    pub fn copy_to<'a>(
        &self,
        queue: impl Into<Submit<'a>>,
        range: impl RangeBounds<usize>,
        target: &Self,
        offset: usize,
    ) -> Result<Event> {
        self.raw.copy_to(queue.into(), bounds(range), &target.raw, offset)
    }
}

impl Untyped {
    /// # Safety
    /// `host` is null or holds `len` elements, as `flags` say.
    pub(super) unsafe fn new(
        context: &Context,
        len: usize,
        element: usize,
        flags: MemFlags,
        host: *const c_void,
    ) -> Result<Self> {
        let bytes = allocation_size(context, len, element)?;
        let (flags, host) = ((flags | MemFlags::READ_WRITE).bits(), host.cast_mut());
        // SAFETY: the context is live, and the driver only reads `host`.
        let handle = unsafe {
            own!(
                context.driver(),
                clCreateBuffer(context.as_raw(), flags, bytes, host),
                clReleaseMemObject
            )
        }
        .map_err(|error| error.context(format_args!("allocating {bytes} bytes")))?;
        Ok(Self { memory: Memory::new(handle, context), len, element })
    }

    pub(super) fn adopt(memory: Memory, element: usize) -> Result<Self> {
        let (kind, bytes) = (memory.mem_type()?, memory.size()?);
        if kind != MemObjectType::BUFFER {
            return Err(Error::invalid(format!("expected a buffer, got {kind}")));
        }
        Self::divide(memory, bytes, element)
    }

    fn divide(memory: Memory, bytes: usize, element: usize) -> Result<Self> {
        if bytes.checked_rem(element) != Some(0) {
            return Err(Error::invalid(format!(
                "{bytes} bytes do not divide into elements of {element}"
            )));
        }
        Ok(Self { memory, len: bytes / element, element })
    }

    pub(super) fn as_bytes(&self) -> Self {
        Self { memory: self.memory.clone(), len: self.bytes(), element: 1 }
    }

    pub(super) fn bytes(&self) -> usize {
        self.len * self.element
    }

    /// The bytes of a range of elements, if the buffer has them.
    pub(super) fn range(&self, (start, end): Bounds) -> Result<Range<usize>> {
        // Saturating is safe: no buffer is that long.
        let start = match start {
            Bound::Included(start) => start,
            Bound::Excluded(start) => start.saturating_add(1),
            Bound::Unbounded => 0,
        };
        let end = match end {
            Bound::Included(end) => end.saturating_add(1),
            Bound::Excluded(end) => end,
            Bound::Unbounded => self.len,
        };
        if start > end || end > self.len {
            let len = self.len;
            return Err(Error::invalid(format!(
                "elements {start}..{end} are outside a buffer of {len}"
            )));
        }
        Ok(start * self.element..end * self.element)
    }

    /// As `range`, for `bytes` bytes from the element `offset` on.
    pub(super) fn span(&self, offset: usize, bytes: usize) -> Result<Range<usize>> {
        let end = offset.saturating_add(bytes.div_ceil(self.element));
        let range = self.range(bounds(offset..end))?;
        Ok(range.start..range.start + bytes)
    }

    fn sub_buffer(&self, range: Bounds) -> Result<Self> {
        let range = self.range(range)?;
        if range.is_empty() {
            return Err(Error::invalid("OpenCL has no empty sub-buffers"));
        }
        // OpenCL does not nest sub-buffers, so this one is cut from the root.
        let (root, start) = self.memory.root();
        let origin = start + range.start;
        for device in root.own_context().members() {
            let alignment = (device.mem_base_addr_align()? as usize / 8).max(1);
            if !origin.is_multiple_of(alignment) {
                return Err(Error::invalid(format!(
                    "a sub-buffer must start at a multiple of {alignment} bytes, not at byte {origin}"
                )));
            }
        }
        let memory = root.cut(origin..origin + range.len())?;
        Ok(Self { memory, len: range.len() / self.element, element: self.element })
    }

    /// # Safety
    /// `host` is borrowed until this returns.
    unsafe fn transfer_now(&self, on: Submit<'_>, offset: usize, host: HostBytes) -> Result<()> {
        if host.len() == 0 && on.queue.in_flight().is_out_of_order() {
            // The marker that stands for an empty transfer would wait for the whole queue.
            self.span(offset, 0).and_then(|_| self.memory.require_context_of(on))?;
            return on.after.iter().try_for_each(|event| event.wait());
        }
        // SAFETY: the command is over before the borrow is.
        unsafe { self.transfer(on, offset, host, Until::Ended) }.map(drop)
    }

    /// Moves `host` to or from the elements from `offset` on.
    ///
    /// # Safety
    /// Until the command is over, `host` stays valid, and nothing else writes it or reads a target.
    pub(super) unsafe fn transfer(
        &self,
        on: Submit<'_>,
        offset: usize,
        host: HostBytes,
        until: Until,
    ) -> Result<Event> {
        let (raw, range) = (self.memory.as_raw(), self.span(offset, host.len())?);
        let (start, size) = (range.start, range.len());
        // SAFETY: the range is inside the buffer and as long as `host`.
        self.memory.transfer(on, range.into(), until, &mut |on, block| unsafe {
            match host {
                _ if size == 0 => on.marker(),
                HostBytes::Target(to) => {
                    enqueue!(on, clEnqueueReadBuffer(raw, block.into(), start, size, to.cast()))
                }
                HostBytes::Source(from) => {
                    enqueue!(on, clEnqueueWriteBuffer(raw, block.into(), start, size, from.cast()))
                }
            }
        })
    }

    pub(super) fn fill(&self, on: Submit<'_>, range: Bounds, pattern: &[u8]) -> Result<Event> {
        let (raw, range) = (self.memory.as_raw(), self.range(range)?);
        let (start, size, width) = (range.start, range.len(), pattern.len());
        let can_fill = width.is_power_of_two()
            && width <= 128
            && on.queue.driver().clEnqueueFillBuffer().is_ok();
        if !can_fill && size > 0 {
            let mut data = zeroed::<u8>(size)?;
            data.chunks_exact_mut(width).for_each(|element| element.copy_from_slice(pattern));
            // SAFETY: the command is over before `data` is dropped.
            return unsafe {
                self.transfer(on, start / self.element, HostBytes::source(&data), Until::Ended)
            };
        }
        self.memory.start(on, range.into(), &mut || match size {
            0 => on.marker(),
            // SAFETY: the range is inside the buffer, and the driver copies the pattern at once.
            _ => unsafe {
                enqueue!(on, clEnqueueFillBuffer(raw, pattern.as_ptr().cast(), width, start, size))
            },
        })
    }

    pub(super) fn copy_to(
        &self,
        on: Submit<'_>,
        range: Bounds,
        target: &Self,
        offset: usize,
    ) -> Result<Event> {
        let from = self.range(range)?;
        let (to, size) = (target.span(offset, from.len())?, from.len());
        let (source, sink) = (&self.memory, &target.memory);
        let copy = |on: Submit<'_>, source: &Memory, from, sink: &Memory, to| {
            // SAFETY: each range is inside its buffer.
            unsafe {
                enqueue!(on, clEnqueueCopyBuffer(source.as_raw(), sink.as_raw(), from, to, size))
            }
        };
        source.start_copy(on, from.clone().into(), (sink, to.clone().into()), &mut || match size {
            0 => on.marker(),
            _ if source == sink || !source.aliases(sink) => {
                copy(on, source, from.start, sink, to.start)
            }
            // A copy between a buffer and its sub-buffer is undefined.
            _ => {
                let between = Self::scratch(source.own_context(), size)?.memory;
                let half_way = source.start(on, from.clone().into(), &mut || {
                    copy(on, source, from.start, &between, 0)
                })?;
                copy(on.queue.after(&[&half_way]), &between, 0, sink, to.start)
            }
        })
    }

    /// Room for bytes on their way elsewhere, which the host never sees.
    pub(super) fn scratch(context: &Context, bytes: usize) -> Result<Self> {
        // SAFETY: no host memory is named.
        unsafe { Self::new(context, bytes, 1, MemFlags::empty(), std::ptr::null()) }
    }
}

impl<T> std::ops::Deref for Buffer<T> {
    type Target = Memory;

    #[inline]
    fn deref(&self) -> &Memory {
        &self.raw.memory
    }
}

impl<T> Clone for Buffer<T> {
    fn clone(&self) -> Self {
        Self { raw: self.raw.clone(), element: PhantomData }
    }
}

impl<T> fmt::Debug for Buffer<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (element, len) = (std::any::type_name::<T>(), self.raw.len);
        write!(f, "Buffer<{element}>({:p}, {len} elements)", self.as_raw())
    }
}
