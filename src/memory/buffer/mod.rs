//! Typed buffers.

pub(crate) mod builder;
pub(crate) mod create;
mod empty;
pub(crate) mod fill;
pub(crate) mod given;
pub(crate) mod rect;

use super::host::fresh;
use crate::calls::{BufferBox, Footprint, HostBytes, HostCopy, Operation};
use crate::event::{Submit, Target};
use crate::spec::MemObjectType;
use crate::track::TrackedEvent;
use crate::zeroed::zeroed;
use crate::{Context, Error, Event, Memory, Result};
use builder::require_aligned;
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
/// It may be empty. A kernel then gets a null pointer.
///
/// ```
/// # use cl_info::*;
/// # let device = cl_info::test_device()?;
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
///
/// # What waits
/// Small first contents are passed as the buffer is created: up to 64 KiB, but 16 KiB for `zeros` on a
/// GPU, and 2 MiB for `from_slice` on most CPU drivers. Larger ones are written on a private queue,
/// which is faster. On NVIDIA all are, since the first use would otherwise wait for unrelated kernels. A
/// context of several GPUs always passes the contents, so there it is faster to use `uninit` or a pool,
/// and write on your own queue.
///
/// `zeros` does not wait for its fill. Every command on the buffer comes after the fill, and gives its
/// error if it failed. `as_raw`, `sub_buffer` and `Image::over_buffer` do wait for it. So does `zeros`
/// itself in a context of several devices, on Intel's CPU runtime, and once about 512 MiB of older fills
/// are unfinished.
///
/// Dropping a buffer does not wait. NVIDIA's driver waits for every running kernel when memory is freed,
/// so there it is freed once the context is idle, or when 1,024 objects or a quarter of the device's
/// memory are waiting.
///
/// On Linux, `to_vec` asks for huge pages, which are several times faster to supply. In a virtual
/// machine that gives free pages back to its host, their first use can be several times slower instead.
pub struct Buffer<T> {
    pub(crate) raw: Untyped,
    element: PhantomData<fn() -> T>,
}

/// All of a buffer's logic, compiled once for every element type.
#[derive(Clone)]
pub(crate) struct Untyped {
    pub(crate) memory: Memory,
    pub(crate) len: usize,
    /// The size of an element. It is not zero, and `len` times it does not overflow.
    pub(crate) element: usize,
}

pub(crate) type Bounds = (Bound<usize>, Bound<usize>);

pub(crate) fn bounds(range: impl RangeBounds<usize>) -> Bounds {
    (range.start_bound().cloned(), range.end_bound().cloned())
}

impl<T: Pod> Buffer<T> {
    pub(crate) fn typed(raw: Untyped) -> Self {
        Self { raw, element: PhantomData }
    }

    /// A buffer with a copy of `data`.
    #[doc(alias = "clCreateBuffer")]
    pub fn from_slice(context: &Context, data: &[T]) -> Result<Self> {
        Self::builder(context).from_slice(data)
    }

    /// A buffer of `len` zeroed elements.
    #[doc(alias = "clCreateBuffer")]
    pub fn zeros(context: &Context, len: usize) -> Result<Self> {
        Self::builder(context).zeros(len)
    }

    /// A buffer of `len` elements, without the cost of clearing them.
    ///
    /// # Safety
    /// No element is read by the host or mapped before something has written it.
    pub unsafe fn uninit(context: &Context, len: usize) -> Result<Self> {
        // SAFETY: passed on from the caller.
        unsafe { Self::builder(context).uninit(len) }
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

    /// How many elements it has.
    pub fn len(&self) -> usize {
        self.raw.len
    }

    /// Whether it has no elements.
    pub fn is_empty(&self) -> bool {
        self.raw.len == 0
    }

    /// The same memory as elements of another type, whose size must divide the buffer's.
    pub fn cast<U: Pod>(&self) -> Result<Buffer<U>> {
        Untyped::divide(self.raw.memory.clone(), self.raw.bytes(), size_of::<U>())
            .map(Buffer::typed)
    }

    /// A buffer that shares `range` of this one's memory. It must start at a multiple of the
    /// device's [`mem_base_addr_align`](crate::DeviceInfo::mem_base_addr_align). An empty range may start
    /// anywhere in the buffer, and gives an empty buffer that has no parent.
    ///
    /// On NVIDIA, making a sub-buffer that overlaps another waits for the unfinished commands on that
    /// memory. It is refused while one of them waits for a `UserEvent`.
    #[doc(alias = "clCreateSubBuffer")]
    pub fn sub_buffer(&self, range: impl RangeBounds<usize>) -> Result<Self> {
        self.raw.sub_buffer(bounds(range)).map(Self::typed)
    }

    /// Reads the whole buffer, and blocks until that is done.
    pub fn to_vec<'a>(&self, queue: impl Into<Submit<'a>>) -> Result<Vec<T>> {
        let mut data = zeroed(self.len())?;
        // SAFETY: the command is over before the borrow is.
        unsafe { self.raw.transfer_now(queue.into().target()?, 0, fresh(&mut data)) }.map(|()| data)
    }

    /// Fills `data` with the elements from `offset` on, and blocks until that is done.
    #[doc(alias = "clEnqueueReadBuffer")]
    pub fn read<'a>(
        &self,
        queue: impl Into<Submit<'a>>,
        offset: usize,
        data: &mut [T],
    ) -> Result<()> {
        // SAFETY: the command is over before the borrow is.
        unsafe { self.raw.transfer_now(queue.into().target()?, offset, HostBytes::target(data)) }
    }

    /// Copies `data` to the elements from `offset` on, and blocks until that is done.
    #[doc(alias = "clEnqueueWriteBuffer")]
    pub fn write<'a>(&self, queue: impl Into<Submit<'a>>, offset: usize, data: &[T]) -> Result<()> {
        // SAFETY: the command is over before the borrow is.
        unsafe { self.raw.transfer_now(queue.into().target()?, offset, HostBytes::source(data)) }
    }

    /// Enqueues setting `range` to `value`.
    ///
    /// OpenCL fills only with sizes that are a power of two up to 128 bytes. Other elements are
    /// written from the host, which blocks.
    #[doc(alias = "clEnqueueFillBuffer")]
    pub fn fill<'a>(
        &self,
        queue: impl Into<Submit<'a>>,
        range: impl RangeBounds<usize>,
        value: T,
    ) -> Result<Event> {
        queue.into().event(|on| self.raw.fill(on, bounds(range), bytemuck::bytes_of(&value)))
    }

    /// Enqueues copying `range` to the elements of `target` from `offset` on. The two may not overlap.
    #[doc(alias = "clEnqueueCopyBuffer")]
    pub fn copy_to<'a>(
        &self,
        queue: impl Into<Submit<'a>>,
        range: impl RangeBounds<usize>,
        target: &Self,
        offset: usize,
    ) -> Result<Event> {
        queue.into().event(|on| self.raw.copy_to(&on, bounds(range), &target.raw, offset))
    }
}

impl Untyped {
    pub(crate) fn adopt(memory: Memory, element: usize) -> Result<Self> {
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

    pub(crate) fn as_bytes(&self) -> Self {
        Self { memory: self.memory.clone(), len: self.bytes(), element: 1 }
    }

    pub(crate) fn bytes(&self) -> usize {
        self.len * self.element
    }

    /// The bytes of a range of elements, if the buffer has them.
    pub(crate) fn range(&self, (start, end): Bounds) -> Result<Range<usize>> {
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
    pub(crate) fn span(&self, offset: usize, bytes: usize) -> Result<Range<usize>> {
        let end = offset.saturating_add(bytes.div_ceil(self.element));
        let range = self.range(bounds(offset..end))?;
        Ok(range.start..range.start + bytes)
    }

    fn sub_buffer(&self, range: Bounds) -> Result<Self> {
        let range = self.range(range)?;
        if range.is_empty() {
            let (context, flags) = (self.memory.own_context(), self.memory.storage().flags);
            return Ok(Self::empty(context, self.element, flags));
        }
        // OpenCL does not nest sub-buffers, so this one is cut from the root.
        let (root, origin) = (self.memory.root(), self.memory.raw().bytes.start + range.start);
        require_aligned(root.own_context(), origin, "a sub-buffer")?;
        let memory = root.cut(origin..origin + range.len())?;
        Ok(Self { memory, len: range.len() / self.element, element: self.element })
    }

    /// The bytes from the element `offset` on that `host` is for, and the copy between them.
    pub(crate) fn host_copy(
        &self,
        offset: usize,
        host: HostBytes,
    ) -> Result<(Footprint, HostCopy)> {
        let range = self.span(offset, host.len())?;
        Ok((range.clone().into(), HostCopy::linear(range.start, host)))
    }

    /// # Safety
    /// `host` is borrowed until this returns.
    pub(crate) unsafe fn transfer_now(
        &self,
        target: Target<'_>,
        offset: usize,
        host: HostBytes,
    ) -> Result<()> {
        let (bytes, copy) = self.host_copy(offset, host)?;
        // SAFETY: the range is inside the buffer, and the command is over before the borrow is.
        unsafe { self.memory.transfer_now(target, bytes, copy) }
    }

    pub(crate) fn copy_to(
        &self,
        target: &Target<'_>,
        range: Bounds,
        sink: &Self,
        offset: usize,
    ) -> Result<TrackedEvent> {
        let from = self.range(range)?;
        let to = sink.span(offset, from.len())?;
        // SAFETY: each range is inside its buffer.
        unsafe { self.copy_box_to(target, from.into(), sink, to.into()) }
    }

    /// # Safety
    /// Each box is inside its buffer, and they have one size.
    unsafe fn copy_box_to(
        &self,
        target: &Target<'_>,
        from: Footprint,
        sink: &Self,
        to: Footprint,
    ) -> Result<TrackedEvent> {
        let copy = Operation::CopyBuffer {
            source: BufferBox { buffer: self.memory.raw(), bytes: from },
            target: BufferBox { buffer: sink.memory.raw(), bytes: to },
        };
        // SAFETY: passed on from the caller.
        unsafe { self.memory.copy_bytes(target, from, &sink.memory, to, copy) }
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
        write!(f, "Buffer<{element}>({:p}, {len} elements)", self.raw.memory.raw().raw())
    }
}
