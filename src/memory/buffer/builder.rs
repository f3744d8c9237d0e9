//! Buffers with flags.

use super::Untyped;
use super::given::Owner;
use crate::memory::TransferError;
use crate::memory::contents::Contents;
use crate::memory::flags::{Access, Flags, Home, HostAccess};
use crate::memory::host_allocated::HostAllocated;
use crate::spec::Version;
use crate::{Buffer, Context, Error, Result};
use bytemuck::Pod;
use std::marker::PhantomData;
use std::ops::DerefMut;
use std::ptr::NonNull;
use std::sync::Arc;

/// Makes a [`Buffer`] with flags. Launches and the host's calls are checked against them.
///
/// ```
/// # use cl_info::{*, memory::*};
/// # let device = cl_info::test_device()?;
/// # let context = Context::new(&device)?;
/// # let queue = Queue::builder(&context, &device).build()?;
/// let weights = Buffer::builder(&context)
///     .access(Access::ReadOnly)
///     .host_access(HostAccess::None)
///     .from_slice(&[0.25_f32, 0.5, 0.25])?;
/// assert!(weights.to_vec(&queue).is_err());
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct BufferBuilder<'a, T> {
    context: &'a Context,
    flags: Flags,
    element: PhantomData<fn() -> T>,
}

impl<T: Pod> Buffer<T> {
    /// Starts a buffer that kernels and the host may read and write, wherever the driver puts it.
    pub fn builder(context: &Context) -> BufferBuilder<'_, T> {
        BufferBuilder { context, flags: Flags::default(), element: PhantomData }
    }
}

impl<T: Pod> BufferBuilder<'_, T> {
    /// Narrows what kernels may do with it.
    pub fn access(mut self, access: Access) -> Self {
        self.flags.access = access;
        self
    }

    /// Narrows what the host may do with it, once it has its first contents. It needs OpenCL 1.2.
    pub fn host_access(mut self, access: HostAccess) -> Self {
        self.flags.host_access = access;
        self
    }

    /// Has the driver allocate memory that the host can reach: `CL_MEM_ALLOC_HOST_PTR`. On a device
    /// with memory of its own, kernels may then be slower.
    pub fn host_allocated(mut self) -> Self {
        self.flags.home = Home::HostAllocated;
        self
    }

    /// Puts it where [`write_with`](Buffer::write_with) and [`read_with`](Buffer::read_with) are
    /// fastest: it is host-allocated if the devices share the host's memory and the host reads that at
    /// full speed, and else on the device.
    pub fn in_place(self) -> Self {
        let is_shared = |device: &crate::Device| {
            !device.has_own_memory() && self.context.host_allocated(device) != HostAllocated::Slow
        };
        if self.context.members().iter().all(is_shared) { self.host_allocated() } else { self }
    }

    /// A buffer of `len` zeroed elements.
    pub fn zeros(self, len: usize) -> Result<Buffer<T>> {
        self.build(len, Contents::Zeros)
    }

    /// A buffer with a copy of `data`.
    pub fn from_slice(self, data: &[T]) -> Result<Buffer<T>> {
        self.build(data.len(), Contents::of(data))
    }

    /// A buffer of `len` elements, without the cost of clearing them.
    ///
    /// # Safety
    /// No element is read by the host or mapped before something has written it.
    pub unsafe fn uninit(self, len: usize) -> Result<Buffer<T>> {
        self.build(len, Contents::Unwritten)
    }

    fn build(self, len: usize, contents: Contents<'_>) -> Result<Buffer<T>> {
        require_flags(self.context, self.flags)?;
        Untyped::create(self.context, len, size_of::<T>(), self.flags, contents).map(Buffer::typed)
    }

    /// A buffer whose storage is `host`: `CL_MEM_USE_HOST_PTR`. Map the buffer to reach the elements.
    ///
    /// They must start at a multiple of the device's
    /// [`mem_base_addr_align`](crate::DeviceInfo::mem_base_addr_align), as those of an
    /// [`Aligned`](crate::memory::Aligned) or a mapped file do. `host` is dropped, on any thread, once the
    /// buffer has been and the driver is done with it. An error gives it back.
    ///
    /// ```
    /// # use cl_info::{*, memory::*};
    /// # let device = cl_info::test_device()?;
    /// # let context = Context::new(&device)?;
    /// # let queue = Queue::builder(&context, &device).build()?;
    /// let mut frame = Aligned::<u8>::zeros(640 * 480)?;
    /// frame[0] = 7;
    /// let frame = Buffer::builder(&context).over(frame)?;
    /// assert_eq!(frame.map(&queue, ..1)?[0], 7);
    /// # Ok::<(), Error>(())
    /// ```
    #[doc(alias = "clSetMemObjectDestructorCallback")]
    pub fn over<H>(self, host: H) -> Result<Buffer<T>, TransferError<H>>
    where
        H: DerefMut<Target = [T]> + Send + 'static,
    {
        let boxed = NonNull::from(Box::leak(Box::new(host)));
        // SAFETY: the box is not touched again until its owner drops it, after the buffer.
        let (elements, owner) =
            unsafe { (NonNull::from(&mut **boxed.as_ptr()), Arc::new(Owner::new(boxed))) };
        let (len, start) = (elements.len(), elements.as_ptr().cast());
        let flags = Flags { home: Home::Given, ..self.flags };
        let made = require_flags(self.context, flags)
            // SAFETY: `owner` keeps those elements, which nothing else reaches.
            .and_then(|()| unsafe {
                Untyped::over(self.context, len, size_of::<T>(), flags, start, &owner)
            });
        made.map(Buffer::typed).map_err(|error| {
            let host = Arc::into_inner(owner).map(|owner| {
                std::mem::forget(owner);
                // SAFETY: the box has no other owner, and no buffer is left over it.
                *unsafe { Box::from_raw(boxed.as_ptr()) }
            });
            TransferError::new(error, host)
        })
    }
}

fn require_flags(context: &Context, flags: Flags) -> Result<()> {
    let is_old =
        |device: &crate::Device| device.api_version().is_ok_and(|it| it < Version::new(1, 2, 0));
    if flags.host_access != HostAccess::ReadWrite && context.members().iter().any(is_old) {
        return Err(Error::unsupported("narrowing the host's access needs OpenCL 1.2"));
    }
    Ok(())
}

/// Kernels assume this of a buffer's start.
pub(crate) fn require_aligned(context: &Context, start: usize, what: &str) -> Result<()> {
    for device in context.members() {
        let alignment = (device.mem_base_addr_align()? as usize / 8).max(1);
        if !start.is_multiple_of(alignment) {
            return Err(Error::invalid(format!(
                "{what} must start at a multiple of {alignment} bytes, not at byte {start}"
            )));
        }
    }
    Ok(())
}
