//! Host memory that a device reaches directly.

use super::buffer::Untyped;
use super::host::allocation_size;
use super::map::{READ_WRITE, Window};
use crate::spec::MemFlags;
use crate::{Queue, Result};
use bytemuck::Pod;
use std::fmt;
use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};

const PAGE: usize = if cfg!(target_vendor = "apple") { 16 << 10 } else { 4 << 10 };

/// A slice in page-locked, page-aligned host memory, which transfers read and write with no
/// staging copy. It is slow to allocate, so keep it, and produce your data in it.
///
/// ```
/// # use cl_info::*;
/// # let device = platforms()?[0].devices()?.remove(0);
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
    pages: Pages,
    len: usize,
    element: PhantomData<T>,
}

/// A buffer that is mapped for all its life, and that no command is ever given.
struct Pages {
    window: Window,
    /// The bytes ahead of the first aligned one.
    skip: usize,
}

impl<T: Pod> Pinned<T> {
    /// `len` zeroed elements, for transfers on any queue of this queue's context.
    pub fn zeros(queue: &Queue, len: usize) -> Result<Self> {
        let bytes = allocation_size(queue.own_context(), len, size_of::<T>())?;
        Ok(Self {
            pages: Pages::new(queue, bytes, align_of::<T>().max(PAGE))?,
            len,
            element: PhantomData,
        })
    }
}

impl Pages {
    fn new(queue: &Queue, bytes: usize, alignment: usize) -> Result<Self> {
        let (size, flags) = (bytes.saturating_add(alignment), MemFlags::ALLOC_HOST_PTR);
        // SAFETY: no host memory is named, and the range is the whole of the new buffer.
        let window = unsafe {
            let buffer = Untyped::new(queue.own_context(), size, 1, flags, std::ptr::null())?;
            Window::open(queue.into(), &buffer.memory, READ_WRITE, 0..size)?
        };
        let pages = Self { skip: window.start.addr().get().wrapping_neg() % alignment, window };
        // SAFETY: the window has `bytes` bytes after those skipped.
        unsafe { pages.start().write_bytes(0, bytes) };
        Ok(pages)
    }

    fn start(&self) -> *mut u8 {
        self.window.start.as_ptr().cast::<u8>().wrapping_add(self.skip)
    }
}

impl Drop for Pages {
    fn drop(&mut self) {
        // SAFETY: this is the one call, and no borrow is left. The driver frees the buffer afterwards.
        let _ = unsafe { self.window.close() };
    }
}

impl<T> Deref for Pinned<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        // SAFETY: the pages hold `len` aligned, initialised `Pod` elements that only `self` reaches.
        unsafe { std::slice::from_raw_parts(self.pages.start().cast(), self.len) }
    }
}

impl<T> DerefMut for Pinned<T> {
    fn deref_mut(&mut self) -> &mut [T] {
        // SAFETY: as for `deref`.
        unsafe { std::slice::from_raw_parts_mut(self.pages.start().cast(), self.len) }
    }
}

impl<T> fmt::Debug for Pinned<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Pinned<{}>({} elements)", std::any::type_name::<T>(), self.len)
    }
}
