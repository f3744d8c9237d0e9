//! What buffers and images have in common.

use super::storage::Storage;
use crate::compute::event::Submit;
use crate::compute::handle::{adopt, answers, serial};
use crate::compute::same_context;
use crate::loader::{Driver, Owned, identified_by_handle};
use crate::query::{Adopt, Cache, Query};
use crate::spec::{self, *};
use crate::{Context, Error, ErrorKind, Event, Result};
use std::ffi::c_void;
use std::ops::Range;
use std::sync::Arc;

/// A memory object of any kind. [`Buffer`](crate::Buffer) and [`Image`](crate::Image) deref to it
/// for its getters. As a kernel argument it fits any `global` or `constant` parameter.
///
/// It cannot be read, written or turned into a buffer, so one that a getter returns is no way round
/// a mapping:
///
/// ```compile_fail,E0599
/// fn write(part: cl_info::Buffer<u8>, queue: &cl_info::Queue) -> cl_info::Result<()> {
///     part.associated_memobject()?.unwrap().write(queue, 0, &[1])
/// }
/// ```
#[derive(Clone)]
pub struct Memory(Arc<Inner>);

struct Inner {
    handle: Owned,
    /// The buffer that owns the storage, and where in it this starts.
    root: Option<(Memory, usize)>,
    context: Context,
    storage: Arc<Storage>,
    serial: u64,
    cache: Cache,
}

identified_by_handle!(Memory);
answers!(Memory, mem, |this| this.driver(), this.0.cache, clGetMemObjectInfo(this.as_raw()));

impl Memory {
    pub(super) fn new(handle: Owned, context: &Context) -> Self {
        let (context, storage, cache) = (context.clone(), Arc::default(), Cache::default());
        Self(Arc::new(Inner { handle, root: None, context, storage, serial: serial(), cache }))
    }

    /// An object over this one's storage, from `offset` on.
    pub(super) fn view(&self, handle: Owned, offset: usize) -> Self {
        let (root, start) = self.root();
        Self(Arc::new(Inner {
            handle,
            root: Some((root.clone(), start + offset)),
            context: self.0.context.clone(),
            storage: self.0.storage.clone(),
            serial: serial(),
            cache: Cache::default(),
        }))
    }

    pub(super) fn root(&self) -> (&Self, usize) {
        self.0.root.as_ref().map_or((self, 0), |(root, start)| (root, *start))
    }

    pub(super) fn driver(&self) -> &'static Driver {
        self.0.handle.driver()
    }

    pub(super) fn storage(&self) -> &Arc<Storage> {
        &self.0.storage
    }

    #[inline]
    pub(in crate::compute) fn own_context(&self) -> &Context {
        &self.0.context
    }

    /// The number that tells it from every other object, if it may be passed to a kernel.
    #[inline]
    pub(in crate::compute) fn unmapped_serial(&self) -> Result<u64> {
        self.0.storage.require_unmapped().map(|()| self.0.serial)
    }

    pub(super) fn require_context_of(&self, on: Submit<'_>) -> Result<()> {
        same_context(on.queue.own_context(), &self.0.context, "the memory object")
    }

    /// Runs `enqueue`, whose command uses this object, unless the object is foreign or mapped.
    pub(super) fn start(
        &self,
        on: Submit<'_>,
        enqueue: &mut dyn FnMut() -> Result<Event>,
    ) -> Result<Event> {
        self.require_context_of(on)?;
        let using = self.0.storage.begin_use()?;
        enqueue().inspect(|event| using.record(event))
    }

    /// As `start`, for a blocking command. Its event is waited for too, in case the call came back early.
    pub(super) fn complete(
        &self,
        on: Submit<'_>,
        enqueue: &mut dyn FnMut() -> Result<Event>,
    ) -> Result<()> {
        self.require_context_of(on)?;
        let _using = self.0.storage.begin_use()?;
        enqueue()?.wait()
    }

    /// Refuses a copy between byte ranges that are the same memory, which drivers see only in part.
    pub(super) fn require_apart(
        &self,
        ours: Range<usize>,
        other: &Self,
        theirs: Range<usize>,
    ) -> Result<()> {
        let ((root, start), (other_root, other_start)) = (self.root(), other.root());
        let first = (start + ours.start).max(other_start + theirs.start);
        let end = start.saturating_add(ours.end).min(other_start.saturating_add(theirs.end));
        if root == other_root && first < end {
            return Err(Error::invalid("the source and the target of the copy overlap"));
        }
        Ok(())
    }

    /// The `cl_mem`, valid while `self` lives.
    #[inline]
    pub fn as_raw(&self) -> *mut c_void {
        self.0.handle.raw()
    }

    /// Adopts a memory object of any kind from other code. It takes a reference of its own.
    ///
    /// # Safety
    /// `raw` is null or a valid `cl_mem`.
    pub unsafe fn from_raw(raw: *mut c_void) -> Result<Self> {
        // SAFETY: the caller vouches for the handle, which keeps its context valid.
        let (handle, context) = unsafe {
            adopt!(
                raw,
                "memory object",
                mem,
                clGetMemObjectInfo,
                clRetainMemObject,
                clReleaseMemObject
            )
        }?;
        Ok(Self::new(handle, &context))
    }

    /// The answer to a key of [`spec::mem`].
    pub fn get<T: Info>(&self, key: Key<spec::mem::Family, T>) -> Result<T> {
        self.owned(key)
    }

    mem_getters!();
    mem_object_getters!();
}

impl Adopt for Memory {
    unsafe fn adopt(raw: *mut c_void) -> Result<Self> {
        // SAFETY: a live object keeps the one that it was made over valid.
        unsafe { Self::from_raw(raw) }
    }
}

/// The size of an allocation of `len` elements, if a device of `context` allows it.
pub(super) fn allocation_size(context: &Context, len: usize, element: usize) -> Result<usize> {
    let bytes = len.checked_mul(element).filter(|bytes| isize::try_from(*bytes).is_ok());
    let bytes = bytes.ok_or_else(|| {
        Error::invalid(format!("{len} elements of {element} bytes exceed the address space"))
    })?;
    if bytes == 0 {
        return Err(Error::invalid("OpenCL has no empty memory objects"));
    }
    // NVIDIA's driver allocates more than its stated limit, so only the whole memory is a sure bound.
    let sizes = context.members().iter().map(|device| device.global_mem_size().unwrap_or(u64::MAX));
    match sizes.max() {
        Some(most) if bytes as u64 > most => Err(Error::unsupported(format!(
            "{bytes} bytes exceed the device's memory of {most} bytes"
        ))),
        _ => Ok(bytes),
    }
}

/// `len` zeroed elements, or an error where `vec!` would abort.
pub(in crate::compute) fn zeroed<T: bytemuck::Pod>(len: usize) -> Result<Vec<T>> {
    let layout = std::alloc::Layout::array::<T>(len).map_err(|_| out_of_memory())?;
    if layout.size() == 0 {
        return Ok(Vec::new());
    }
    // SAFETY: the size is not zero.
    let start = unsafe { std::alloc::alloc_zeroed(layout) }.cast::<T>();
    if start.is_null() {
        return Err(out_of_memory());
    }
    // SAFETY: the global allocator gave room for `len` elements, and zeros are a valid `Pod`.
    Ok(unsafe { Vec::from_raw_parts(start, len, len) })
}

fn out_of_memory() -> Error {
    Error::new(ErrorKind::Driver, "the host is out of memory")
        .with_status(Status::OUT_OF_HOST_MEMORY)
}
