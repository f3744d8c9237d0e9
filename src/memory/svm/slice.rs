//! Typed slices of shared memory.

use super::Kind;
use super::view::View;
use crate::calls::HostBytes;
use crate::event::Submit;
use crate::memory::buffer::bounds;
use crate::memory::host::fresh;
use crate::zeroed::zeroed;
use crate::{Event, Queue, Result};
use bytemuck::Pod;
use std::fmt;
use std::marker::PhantomData;
use std::ops::RangeBounds;

/// An array of `T` that has one address on the host and on the device, so that it can hold
/// [pointers](Self::pointer_to). Clones refer to the same memory. The manual has
/// [a guide](crate::guide::shared_memory).
///
/// A kernel takes it as it does a [`Buffer`](crate::Buffer). Whatever the host does with it comes
/// after every command that may use it, on any queue. Dropping it frees it once those have ended.
///
/// ```
/// # use cl_info::*;
/// # let device = cl_info::test_device()?;
/// # let context = Context::new(&device)?;
/// # let queue = Queue::builder(&context, &device).build()?;
/// match Svm::from_slice(&queue, svm::Kind::Coarse, &[3, 1, 2]) {
///     Ok(numbers) => {
///         numbers.map_mut(&queue)?.sort();
///         assert_eq!(numbers.to_vec(&queue)?, [1, 2, 3]);
///     }
///     Err(error) => assert!(error.is_unsupported()),
/// }
/// # Ok::<(), Error>(())
/// ```
///
/// # Limits
/// - It is made for the device of the queue that you give. The context's other devices can use it if
///   they have its kind. But `UsmDevice` serves only that device and its sub-devices, and so does
///   `UsmShared` unless the other device reports access across devices.
/// - No copy goes between SVM and USM. Ordinary host memory is never an argument, even on a device with
///   fine-grained system SVM.
/// - After a launch on an in-order queue, a call from the host may also wait for the next launches on
///   that queue.
/// - A launch takes time in proportion to the number of allocations that it reaches through pointers.
///   Pointers within one allocation cost nothing. A pointer has 64 bits, so `pointer_to` is
///   `Unsupported` on a 32-bit device.
/// - A driver's kernel cannot always forget the shared memory of an earlier launch. That happens when it
///   no longer follows any pointer, and on NVIDIA also when the memory that it reaches changes, or a
///   parameter goes from an `Svm` to a buffer or null. The launch then makes a new `cl_kernel`, so keep
///   a `try_clone` for each case that alternates. If other code has the kernel's handle, the launch is
///   `Unsupported`.
pub struct Svm<T> {
    view: View,
    element: PhantomData<fn() -> T>,
}

impl<T: Pod> Svm<T> {
    fn typed(view: View) -> Self {
        Self { view, element: PhantomData }
    }

    /// A copy of `data`, for the device of `queue`. It blocks on that queue.
    ///
    /// # Errors
    /// [`Unsupported`](crate::ErrorKind::Unsupported) if the device lacks this kind.
    pub fn from_slice(queue: &Queue, kind: Kind, data: &[T]) -> Result<Self> {
        // SAFETY: it is written here.
        let view =
            unsafe { View::uninit(queue, kind, data.len(), (size_of::<T>(), align_of::<T>())) }?;
        // SAFETY: the host's memory has the size of the view, and is borrowed for the call.
        unsafe { view.transfer(queue.into(), HostBytes::source(data)) }?;
        Ok(Self::typed(view))
    }

    /// As [`from_slice`](Self::from_slice), with `len` zeroed elements.
    #[doc(alias("clSVMAlloc", "clSVMFree", "clHostMemAllocINTEL"))]
    #[doc(alias("clDeviceMemAllocINTEL", "clSharedMemAllocINTEL", "clMemFreeINTEL"))]
    pub fn zeros(queue: &Queue, kind: Kind, len: usize) -> Result<Self> {
        // SAFETY: it is written here.
        let view = unsafe { View::uninit(queue, kind, len, (size_of::<T>(), align_of::<T>())) }?;
        view.fill(queue.into(), &[0])?.wait()?;
        Ok(Self::typed(view))
    }

    /// How many elements it has.
    pub fn len(&self) -> usize {
        self.view.len
    }

    /// Whether it has no elements. A kernel then gets a null pointer.
    pub fn is_empty(&self) -> bool {
        self.view.is_empty()
    }

    /// The kind that it was made as.
    pub fn kind(&self) -> Kind {
        self.view.storage.kind
    }

    /// A `range` of the same memory, which may start at any element. As an argument it is a pointer to that,
    /// or null if it is empty.
    pub fn slice(&self, range: impl RangeBounds<usize>) -> Result<Self> {
        self.view.part(bounds(range)).map(Self::typed)
    }

    /// Reads all of it, and blocks until that is done.
    pub fn to_vec<'a>(&self, queue: impl Into<Submit<'a>>) -> Result<Vec<T>> {
        let mut data = zeroed(self.len())?;
        // SAFETY: the host's memory has the size of the view, and is borrowed for the call.
        unsafe { self.view.transfer(queue.into(), fresh(&mut data)) }.map(|()| data)
    }

    /// Fills `data` with the elements from `offset` on, and blocks until that is done.
    pub fn read<'a>(
        &self,
        queue: impl Into<Submit<'a>>,
        offset: usize,
        data: &mut [T],
    ) -> Result<()> {
        // SAFETY: the host's memory has the size of the view, and is borrowed for the call.
        unsafe {
            self.view.span(offset, data.len())?.transfer(queue.into(), HostBytes::target(data))
        }
    }

    /// Copies `data` to the elements from `offset` on, and blocks until that is done.
    pub fn write<'a>(&self, queue: impl Into<Submit<'a>>, offset: usize, data: &[T]) -> Result<()> {
        // SAFETY: the host's memory has the size of the view, and is borrowed for the call.
        unsafe {
            self.view.span(offset, data.len())?.transfer(queue.into(), HostBytes::source(data))
        }
    }

    /// Enqueues setting `range` to `value`.
    ///
    /// OpenCL fills only with sizes that are a power of two up to 128 bytes. Other elements are
    /// written from the host, which blocks.
    #[doc(alias("clEnqueueSVMMemFill", "clEnqueueMemFillINTEL"))]
    pub fn fill<'a>(
        &self,
        queue: impl Into<Submit<'a>>,
        range: impl RangeBounds<usize>,
        value: T,
    ) -> Result<Event> {
        self.view.part(bounds(range))?.fill(queue.into(), bytemuck::bytes_of(&value))
    }

    /// Enqueues copying `range` to the elements of `target` from `offset` on. The two may not
    /// overlap, and are both shared virtual memory or both Intel's.
    #[doc(alias("clEnqueueSVMMemcpy", "clEnqueueMemcpyINTEL"))]
    pub fn copy_to<'a>(
        &self,
        queue: impl Into<Submit<'a>>,
        range: impl RangeBounds<usize>,
        target: &Self,
        offset: usize,
    ) -> Result<Event> {
        self.view.part(bounds(range))?.copy_to(queue.into(), &target.view, offset)
    }

    /// The address of its first element, for other code and for atomics that the host shares with
    /// a running kernel. It is valid while `self` lives, and nothing guards what is done through it.
    pub fn as_ptr(&self) -> *mut T {
        self.view.start().cast()
    }

    #[inline]
    pub(crate) fn view(&self) -> &View {
        &self.view
    }
}

impl<T> Clone for Svm<T> {
    fn clone(&self) -> Self {
        Self { view: self.view.clone(), element: PhantomData }
    }
}

impl<T> fmt::Debug for Svm<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (name, View { storage, len, .. }) = (std::any::type_name::<T>(), &self.view);
        write!(f, "Svm<{name}>({:?}, {len} elements at {:p})", storage.kind, self.view.start())
    }
}
