//! What buffers and images have in common.

use super::Access;
use super::pool::Loan;
use super::storage::{Storage, any_needs_care};
use super::sub_buffers::SubBuffers;
use crate::handle::{adopt, answers, serial};
use crate::in_flight::{self, Footprint, Touch};
use crate::loader::{Driver, Owned, identified_by_handle};
use crate::query::{Adopt, Cache, Query, among, ask, typed};
use crate::quirks::Quirk;
use crate::spec::{self, *};
use crate::{Context, Result};
use std::ffi::c_void;
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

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

/// In this order, `near` is beside the count of references.
#[repr(C)]
struct Inner {
    near: Near,
    /// It goes before the handle, which the driver may then give to another buffer.
    sub_buffers: SubBuffers,
    handle: Arc<Owned>,
    /// What it was made over.
    parent: Option<Memory>,
    /// Its bytes within the root.
    extent: Footprint,
    /// It goes after the handle, since it may own the memory.
    storage: Arc<Storage>,
    loan: Option<Loan>,
    context: Context,
    cache: Cache,
}

/// What every launch reads, with copies of what would be a load further away.
struct Near {
    /// Tells it from every other object.
    serial: u64,
    handle: Handle,
    class: usize,
    /// Its storage had a clearing when it last looked.
    may_be_clearing: AtomicBool,
}

impl Near {
    fn new(handle: &Owned, context: &Context, storage: &Storage, may_be_clearing: bool) -> Self {
        // A handle is the address of at least a pointer, so two are further apart than these.
        let class = context.as_raw().addr() + storage.flags.access as usize;
        Self {
            serial: serial(),
            handle: Handle::from_raw(handle.raw()),
            class,
            may_be_clearing: may_be_clearing.into(),
        }
    }
}

impl Drop for Inner {
    fn drop(&mut self) {
        if let Some(loan) = &self.loan {
            loan.repay(&self.context, &self.handle);
        }
        let (Some(parent), context) = (&self.parent, self.context.as_raw()) else { return };
        parent.root().0.0.sub_buffers.note_dropped(context, &self.handle);
        if self.handle.driver().has(Quirk::LaunchDoesNotRetainAllArguments)
            && answer(&self.handle, spec::mem::MEM_TYPE) != Some(MemObjectType::BUFFER)
        {
            in_flight::keep_for_commands(context, self.handle.clone());
        }
    }
}

/// The longest chain of parents: an image of an image of a sub-buffer of a buffer.
const MOST_ANCESTORS: usize = 3;

identified_by_handle!(Memory, cl_mem);
answers!(
    Memory,
    mem,
    |this| this.driver(),
    this.0.cache,
    clGetMemObjectInfo(this.cl_mem()),
    parent: among(&[&this.0.context]).or_else(|| among(&[this.parent_memory()?]))
);

impl Memory {
    /// An object with storage of its own.
    pub(super) fn new(
        handle: impl Into<Arc<Owned>>,
        context: &Context,
        storage: Storage,
        loan: Option<Loan>,
    ) -> Self {
        let (extent, context) = (Footprint::from(0..isize::MAX as usize), context.clone());
        let (handle, storage, (parent, cache)): (Arc<Owned>, _, _) =
            (handle.into(), Arc::new(storage), Default::default());
        let sub_buffers = SubBuffers::of(&handle);
        Self(Arc::new(Inner {
            near: Near::new(&handle, &context, &storage, false),
            handle,
            parent,
            extent,
            storage,
            loan,
            sub_buffers,
            context,
            cache,
        }))
    }

    /// An object that was made over these `bytes` of this one.
    pub(super) fn view(&self, handle: impl Into<Arc<Owned>>, bytes: Footprint) -> Self {
        let handle = handle.into();
        self.0.storage.has_aliases.store(true, Relaxed);
        Self(Arc::new(Inner {
            near: Near::new(&handle, &self.0.context, &self.0.storage, self.may_be_clearing()),
            handle,
            sub_buffers: SubBuffers::default(),
            parent: Some(self.clone()),
            extent: bytes.shifted(self.0.extent.start),
            storage: self.0.storage.clone(),
            loan: None,
            context: self.0.context.clone(),
            cache: Cache::default(),
        }))
    }

    /// A sub-buffer of these `bytes` of a buffer that has no parent.
    pub(super) fn cut(&self, bytes: Range<usize>) -> Result<Self> {
        self.await_private_clearing()?;
        let Inner { sub_buffers, context, handle, storage, .. } = &*self.0;
        let part = sub_buffers.make(context, (handle, storage), bytes.clone())?;
        Ok(self.view(part, bytes.into()))
    }

    pub(super) fn parent_memory(&self) -> Option<&Self> {
        self.0.parent.as_ref()
    }

    /// The object that owns the storage, and where in it this one starts.
    pub(super) fn root(&self) -> (&Self, usize) {
        (self.parent_memory().map_or(self, |parent| parent.root().0), self.0.extent.start)
    }

    /// The buffer to name in a rectangle or image copy, and the offset to add.
    pub(super) fn for_shaped_copies(&self) -> (&Self, usize) {
        if self.driver().has(Quirk::SubBufferOffsetIsWrongInCopies) {
            self.root()
        } else {
            (self, 0)
        }
    }

    /// Whether the two objects have bytes in common, whichever a command uses.
    pub(super) fn aliases(&self, other: &Self) -> bool {
        self.whole().overlaps(&other.whole())
    }

    /// These `bytes` of it, as part of its root.
    pub(super) fn touch(&self, bytes: Footprint) -> Touch {
        Touch { bytes: bytes.shifted(self.0.extent.start), ..self.whole() }
    }

    pub(crate) fn whole(&self) -> Touch {
        let (allocation, object) = (self.root().0.cl_mem().addr(), self.cl_mem().addr());
        let Range { start, end } = self.0.extent.span();
        let has_aliases = self.0.storage.has_aliases.load(Relaxed);
        Touch { allocation, bytes: self.0.extent, object, object_bytes: [start, end], has_aliases }
    }

    pub(super) fn driver(&self) -> &'static Driver {
        self.0.handle.driver()
    }

    pub(super) fn storage(&self) -> &Arc<Storage> {
        &self.0.storage
    }

    #[inline]
    pub(crate) fn own_context(&self) -> &Context {
        &self.0.context
    }

    /// Its bytes, as its own commands count them.
    pub(super) fn own_bytes(&self) -> Footprint {
        Footprint { start: 0, ..self.0.extent }
    }

    /// The number that tells it from every other object, if a launch may read it, and
    /// write it if it `writes`.
    pub(crate) fn serial_for_launch(&self, writes: bool) -> Result<u64> {
        if self.0.storage.needs_care() {
            let writes = writes && self.kernel_access() != Access::ReadOnly;
            self.0.storage.admit_launch(self.whole(), writes)?;
        }
        Ok(self.0.near.serial)
    }

    /// The same number, if any launch may use it as it likes.
    #[inline]
    pub(crate) fn serial_if_free(&self) -> Option<u64> {
        let needs_care = self.may_be_clearing() || any_needs_care() && self.0.storage.needs_care();
        (!needs_care).then_some(self.0.near.serial)
    }

    /// The same number, whatever a launch may do.
    #[inline]
    pub(crate) fn serial(&self) -> u64 {
        self.0.near.serial
    }

    #[inline]
    pub(crate) fn handle(&self) -> &Handle {
        &self.0.near.handle
    }

    /// One word for its context and its `kernel_access`.
    #[inline]
    pub(crate) fn class(&self) -> usize {
        self.0.near.class
    }

    /// What its buffer was built to allow.
    pub(crate) fn kernel_access(&self) -> Access {
        self.0.storage.flags.access
    }

    #[inline]
    pub(super) fn clearing_flag(&self) -> &AtomicBool {
        &self.0.near.may_be_clearing
    }

    /// The handle, for our own calls.
    #[inline]
    pub(crate) fn cl_mem(&self) -> *mut c_void {
        self.0.near.handle.as_raw()
    }

    /// The `cl_mem`, valid while `self` lives. If `zeros` has only just made the object, this waits
    /// until it is filled, so that other code may use it on any queue.
    #[inline]
    pub fn as_raw(&self) -> *mut c_void {
        if self.may_be_clearing() {
            // A failure is kept for the next call that can report it.
            let _ = self.await_private_clearing();
        }
        self.cl_mem()
    }

    /// Adopts a memory object of any kind from other code. It takes a reference of its own.
    ///
    /// # Safety
    /// `raw` is null or a valid `cl_mem`.
    pub unsafe fn from_raw(raw: *mut c_void) -> Result<Self> {
        // SAFETY: passed on from the caller.
        unsafe { Self::with_ancestors(raw, MOST_ANCESTORS) }
    }

    /// # Safety
    /// `raw` is null or a valid `cl_mem`.
    unsafe fn with_ancestors(raw: *mut c_void, most: usize) -> Result<Self> {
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
        let Some((parent, bytes)) = place_in_parent(&handle).filter(|_| most > 0) else {
            return Ok(Self::new(handle, &context, Storage::default(), None));
        };
        // SAFETY: a live object keeps the one that it was made over valid.
        Ok(unsafe { Self::with_ancestors(parent.as_raw(), most - 1) }?.view(handle, bytes))
    }

    /// The answer to a key of [`spec::mem`].
    pub fn get<T: Info>(&self, key: Key<spec::mem::Family, T>) -> Result<T> {
        self.owned(key)
    }

    mem_getters!();
    mem_object_getters!();
}

/// What a memory object answers, if anything. Only an image may be asked an image's parameter.
fn answer<F, T: Info>(object: &Owned, key: Key<F, T>) -> Option<T> {
    let (driver, raw, param) = (object.driver(), object.raw(), key.param());
    // SAFETY: the object is live, and of the kind that the function takes.
    let value = unsafe {
        match param.family() {
            "image" => ask!(driver, param, clGetImageInfo(raw)),
            _ => ask!(driver, param, clGetMemObjectInfo(raw)),
        }
    };
    typed(param, value.ok()?).ok()
}

/// What the driver says that `object` was made over, and which bytes of that it takes.
fn place_in_parent(object: &Owned) -> Option<(Handle, Footprint)> {
    let kind = answer(object, spec::mem::MEM_TYPE)?;
    let is_buffer_image = kind == MemObjectType::IMAGE1D_BUFFER;
    let buffer = is_buffer_image.then(|| answer(object, spec::image::BUFFER)).flatten().flatten();
    let parent = buffer.or_else(|| answer(object, spec::mem::ASSOCIATED_MEMOBJECT)?)?;
    let start = if kind == MemObjectType::BUFFER { answer(object, spec::mem::OFFSET)? } else { 0 };
    let end = start.checked_add(answer(object, spec::mem::SIZE)?)?;
    (parent.as_raw() != object.raw() && end < usize::MAX / 2).then(|| (parent, (start..end).into()))
}

impl Adopt for Memory {
    unsafe fn adopt(raw: *mut c_void) -> Result<Self> {
        // SAFETY: a live object keeps the one that it was made over valid.
        unsafe { Self::from_raw(raw) }
    }
}
