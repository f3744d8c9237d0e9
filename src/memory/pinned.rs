//! Host memory that a device reaches directly.

use super::host::{PAGE, allocation_size};
use super::window::Window;
use crate::{Queue, Result};
use bytemuck::Pod;
use std::fmt;
use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};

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

impl<T> Pinned<T> {
    /// The host-allocated `cl_mem` that it is a mapping of, valid while `self` lives. The buffer stays
    /// mapped, so no command may use it.
    pub fn as_raw(&self) -> *mut std::ffi::c_void {
        self.pages.window.memory().as_raw()
    }

    /// The byte of [that buffer](Self::as_raw) at which the elements start.
    pub fn raw_offset(&self) -> usize {
        self.pages.skip
    }
}

impl Pages {
    fn new(queue: &Queue, bytes: usize, alignment: usize) -> Result<Self> {
        let window = Window::pin(queue, bytes.saturating_add(alignment))?;
        let pages = Self { skip: window.start().addr().wrapping_neg() % alignment, window };
        // SAFETY: the window has `bytes` bytes after those skipped.
        unsafe { pages.start().write_bytes(0, bytes) };
        Ok(pages)
    }

    fn start(&self) -> *mut u8 {
        self.window.start().wrapping_add(self.skip)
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
