//! What buffers and images have in common.

use super::Access;
use super::flags::Flags;
use super::image::adopt::layout_of;
use super::storage::{Block, Source, Storage};
use crate::calls::{Footprint, ImageLayout, MemoryHandle, Operation, RawMemory, serial};
use crate::context::same_context;
use crate::event::{Submit, Target};
use crate::handle::adopt;
use crate::query::{Adopt, Cache, Query, among, ask};
use crate::spec::{self, *};
use crate::track::{Effect, Part, Role, Touch, TrackedEvent};
use crate::{Context, Error, Event, Result, sys};
use std::ffi::c_void;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::ops::Range;
use std::sync::{Arc, OnceLock};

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
    raw: Arc<RawMemory>,
    /// All its bytes.
    whole: Part,
    /// What it was made over.
    parent: Option<Memory>,
    /// It goes after the handles, since it may own the memory.
    storage: Arc<Storage>,
    context: Context,
    given_address: OnceLock<usize>,
    cache: Cache,
}

impl Drop for Inner {
    fn drop(&mut self) {
        if self.raw.image.is_some()
            && self.parent.is_some()
            && !self.context.tracker().remedies().launch_retains_all_arguments()
        {
            self.storage.allocation.keep(self.raw.clone());
        }
    }
}

/// The longest chain of parents: an image of an image of a sub-buffer of a buffer.
const MOST_ANCESTORS: usize = 3;

/// Making one.
impl Memory {
    fn wrap(
        raw: RawMemory,
        parent: Option<&Self>,
        storage: Arc<Storage>,
        context: &Context,
    ) -> Self {
        let Range { start, end } = raw.bytes.span();
        let whole = Part { bytes: raw.bytes, object: serial(), object_span: [start, end] };
        let (raw, parent, context) = (Arc::new(raw), parent.cloned(), context.clone());
        let (given_address, cache) = (OnceLock::new(), Cache::default());
        Self(Arc::new(Inner { raw, whole, parent, storage, context, given_address, cache }))
    }

    /// An object with memory of its own.
    pub(crate) fn new(raw: RawMemory, context: &Context, flags: Flags, source: Source) -> Self {
        let block = Block::new(context, &raw.handle, raw.bytes.len());
        Self::wrap(raw, None, Storage::new(context, block, flags, source), context)
    }

    /// A buffer of the first `size` bytes of a pool's block.
    pub(crate) fn in_block(block: Block, size: usize, context: &Context, source: Source) -> Self {
        let handle = block.handle.clone();
        let raw = RawMemory { handle, parent: None, bytes: (0..size).into(), image: None };
        Self::wrap(raw, None, Storage::new(context, block, Flags::default(), source), context)
    }

    /// An object that was made over these `bytes` of this one.
    pub(crate) fn view(
        &self,
        handle: Arc<MemoryHandle>,
        bytes: Footprint,
        image: Option<ImageLayout>,
    ) -> Self {
        self.storage().allocation.note_alias();
        let (parent, bytes) = (Some(self.0.raw.clone()), bytes.shifted(self.raw().bytes.start));
        let raw = RawMemory { handle, parent, bytes, image };
        Self::wrap(raw, Some(self), self.0.storage.clone(), self.own_context())
    }

    /// A sub-buffer of these `bytes` of a buffer that has no parent.
    pub(crate) fn cut(&self, bytes: Range<usize>) -> Result<Self> {
        let Storage { allocation, sub_buffers, .. } = &**self.storage();
        allocation.wait_for_private_leaders();
        let remedies = self.own_context().tracker().remedies();
        let handle =
            remedies.sub_buffer(&self.raw().handle, sub_buffers, bytes.clone(), &**allocation)?;
        Ok(self.view(handle, bytes.into(), None))
    }

    /// Adopts a memory object of any kind from other code. It takes a reference of its own.
    ///
    /// # Safety
    /// `raw` is null or a valid `cl_mem`.
    #[doc(alias("clRetainMemObject", "clReleaseMemObject"))]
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
        let handle = MemoryHandle::new(handle);
        let place = place_in_parent(&handle).filter(|_| most > 0);
        let image = layout_of(&handle, place.is_some()).ok();
        if let Some((parent, bytes)) = place {
            // SAFETY: a live object keeps the one that it was made over valid.
            let parent = unsafe { Self::with_ancestors(parent.as_raw(), most - 1) }?;
            return Ok(parent.view(handle, image.map_or(bytes, |it| it.footprint()), image));
        }
        let size =
            handle.ask(spec::mem::SIZE).ok().filter(|size| (1..usize::MAX / 2).contains(size));
        let bytes = image.map_or((0..size.unwrap_or(usize::MAX / 2)).into(), |it| it.footprint());
        let root = RawMemory { handle, parent: None, bytes, image };
        Ok(match Storage::of_root(&context, raw) {
            Some(storage) => Self::wrap(root, None, storage, &context),
            None => Self::new(root, &context, Flags::default(), Source::Driver),
        })
    }
}

impl Memory {
    #[inline]
    pub(crate) fn raw(&self) -> &RawMemory {
        &self.0.raw
    }

    #[inline]
    pub(crate) fn storage(&self) -> &Arc<Storage> {
        &self.0.storage
    }

    #[inline]
    pub(crate) fn own_context(&self) -> &Context {
        &self.0.context
    }

    pub(crate) fn parent_memory(&self) -> Option<&Self> {
        self.0.parent.as_ref()
    }

    /// The object that owns the memory.
    pub(crate) fn root(&self) -> &Self {
        self.parent_memory().map_or(self, Self::root)
    }

    pub(crate) fn uses_given_memory(&self) -> bool {
        self.root().flags().is_ok_and(|flags| flags.contains(MemFlags::USE_HOST_PTR))
    }

    /// Where it starts in the program's own memory, if it was made over that. Else it is 0: a driver aligns its
    /// memory for every type.
    #[inline]
    pub(crate) fn given_address(&self) -> usize {
        *self.0.given_address.get_or_init(|| match self.uses_given_memory() {
            true => self.host_ptr().ok().flatten().map_or(1, |pointer| pointer.as_raw().addr()),
            false => 0,
        })
    }

    /// What its buffer was built to allow.
    #[inline]
    pub(crate) fn kernel_access(&self) -> Access {
        self.0.storage.flags.access
    }

    #[inline]
    pub(crate) fn whole(&self) -> &Part {
        &self.0.whole
    }

    /// These `bytes` of it, for a command that goes to `target`.
    pub(crate) fn part(&self, target: &Target<'_>, bytes: Footprint) -> Result<Part> {
        same_context(target.context, self.own_context(), "the memory object")?;
        Ok(Part { bytes: bytes.shifted(self.raw().bytes.start), ..self.0.whole })
    }

    #[inline]
    pub(crate) fn touch<'a>(&'a self, part: &'a Part, effect: Effect) -> Touch<'a> {
        Touch { allocation: &self.0.storage.allocation, part, effect }
    }

    /// Enqueues `operation`, which writes these `bytes`.
    ///
    /// # Safety
    /// The object has the bytes, and the operation uses no other memory.
    pub(crate) unsafe fn fill_bytes(
        &self,
        target: &Target<'_>,
        bytes: Footprint,
        operation: Operation<'_>,
        role: Role<'_>,
    ) -> Result<TrackedEvent> {
        let part = self.part(target, bytes)?;
        // SAFETY: passed on from the caller.
        unsafe { target.submit(operation, role, &[self.touch(&part, Effect::Overwrite)]) }
    }

    /// Enqueues `operation`, which copies these `bytes` to `sink_bytes` in `sink`.
    ///
    /// # Safety
    /// Each object has its bytes, and the operation uses no other memory.
    pub(crate) unsafe fn copy_bytes(
        &self,
        target: &Target<'_>,
        bytes: Footprint,
        sink: &Self,
        sink_bytes: Footprint,
        operation: Operation<'_>,
    ) -> Result<TrackedEvent> {
        let (from, to) = (self.part(target, bytes)?, sink.part(target, sink_bytes)?);
        // Drivers see only some overlaps.
        if Arc::ptr_eq(self.storage(), sink.storage()) && from.bytes.overlaps(&to.bytes) {
            return Err(Error::invalid("the source and the target of the copy overlap"));
        }
        if bytes.len() == 0 {
            return target.marker();
        }
        let touches = [self.touch(&from, Effect::Read), sink.touch(&to, Effect::Overwrite)];
        // SAFETY: passed on from the caller.
        unsafe { target.submit(operation, Role::Plain, &touches) }
    }

    /// Enqueues moving it to the queue's device, so that a later command there need not wait for that.
    /// Its contents stay as they are. It needs OpenCL 1.2.
    #[doc(alias = "clEnqueueMigrateMemObjects")]
    pub fn migrate<'a>(&self, queue: impl Into<Submit<'a>>) -> Result<Event> {
        self.migrate_with(queue.into(), 0)
    }

    /// As [`migrate`](Self::migrate), to the host's memory.
    pub fn migrate_to_host<'a>(&self, queue: impl Into<Submit<'a>>) -> Result<Event> {
        self.migrate_with(queue.into(), sys::CL_MIGRATE_MEM_OBJECT_HOST.into())
    }

    fn migrate_with(&self, on: Submit<'_>, flags: u64) -> Result<Event> {
        on.event(|target| {
            same_context(target.context, self.own_context(), "the memory object")?;
            if self.has_no_object() {
                return target.marker();
            }
            let migration = Operation::Migrate { memory: self.raw(), flags };
            // SAFETY: it names only this object.
            unsafe {
                target.submit(migration, Role::Plain, &[self.touch(self.whole(), Effect::Hold)])
            }
        })
    }

    /// The `cl_mem`, valid while `self` lives. If `zeros` has only just made the object, this waits
    /// until it is filled, so that other code may use it on any queue. An empty buffer's is null.
    #[doc(alias = "cl_mem")]
    pub fn as_raw(&self) -> *mut c_void {
        self.storage().allocation.wait_for_private_leaders();
        self.raw().handle.fix()
    }

    /// The answer to a key of [`spec::mem`].
    #[doc(alias = "clGetMemObjectInfo")]
    pub fn get<T: Info>(&self, key: Key<spec::mem::Family, T>) -> Result<T> {
        self.owned(key)
    }

    mem_getters!();
    mem_object_getters!();
}

/// What the driver says that `object` was made over, and which bytes of that it takes.
fn place_in_parent(object: &MemoryHandle) -> Option<(Handle, Footprint)> {
    let kind = object.ask(spec::mem::MEM_TYPE).ok()?;
    let is_buffer_image = kind == MemObjectType::IMAGE1D_BUFFER;
    let buffer = is_buffer_image.then(|| object.ask(spec::image::BUFFER).ok()?).flatten();
    let parent = buffer.or_else(|| object.ask(spec::mem::ASSOCIATED_MEMOBJECT).ok()?)?;
    let start =
        if kind == MemObjectType::BUFFER { object.ask(spec::mem::OFFSET).ok()? } else { 0 };
    let end = start.checked_add(object.ask(spec::mem::SIZE).ok()?)?;
    (parent.as_raw() != object.raw() && end < usize::MAX / 2).then(|| (parent, (start..end).into()))
}

impl Query<spec::mem::Family> for Memory {
    fn cache(&self) -> &Cache {
        &self.0.cache
    }

    fn read(&self, param: &'static Param) -> Result<Value> {
        if self.has_no_object() {
            return self.answer_without_object(param);
        }
        let driver = self.own_context().driver();
        // This keeps a sub-buffer's handle from being replaced.
        let _lock = driver.lock_commands();
        // SAFETY: the object is live.
        unsafe { ask!(driver, param, clGetMemObjectInfo(self.raw().raw())) }
    }

    fn parent<O: Adopt>(&self) -> Option<O> {
        among(&[&self.0.context]).or_else(|| among(&[self.parent_memory()?]))
    }
}

impl Adopt for Memory {
    unsafe fn adopt(raw: *mut c_void) -> Result<Self> {
        // SAFETY: a live object keeps the one that it was made over valid.
        unsafe { Self::from_raw(raw) }
    }
}

impl PartialEq for Memory {
    fn eq(&self, other: &Self) -> bool {
        if self.has_no_object() || other.has_no_object() {
            return Arc::ptr_eq(&self.0, &other.0);
        }
        let _lock = self.own_context().driver().lock_commands();
        self.raw().raw() == other.raw().raw()
    }
}

impl Eq for Memory {}

impl Hash for Memory {
    /// A sub-buffer's own handle can be replaced.
    fn hash<H: Hasher>(&self, state: &mut H) {
        (self.raw().root().raw(), self.raw().bytes.start).hash(state);
    }
}

impl fmt::Debug for Memory {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Memory({:p})", self.raw().raw())
    }
}
